// The machine that a program is checked for.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_TARGET_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_TARGET_H

#include "common/ownership/Platform.h"
#include "passes/analysis/domain/ValueTable.h"

#include <optional>

namespace umguard {

struct Target {
  Platform Profile = defaultPlatform();
  /// Trust only the waits that CUDA guarantees, and not the customary ones.
  bool Strict = false;
  /// The bytes of each device, if the user has said.
  std::optional<std::uint64_t> GpuMemory = {};

  /// That number, or else one symbol for it.
  Value deviceSize(ValueTable &Values) const {
    constexpr std::int64_t Least = std::int64_t{256} << 20;
    return GpuMemory ? Value::constant(static_cast<std::int64_t>(*GpuMemory))
                     : Values.derived(Digest(this), {Least, Range::Max});
  }
};

} // namespace umguard

#endif
