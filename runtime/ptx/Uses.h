// Whether one launch touches some memory that it has a pointer to.

#ifndef UMGUARD_RUNTIME_PTX_USES_H
#define UMGUARD_RUNTIME_PTX_USES_H

#include "runtime/ptx/Explorer.h"

namespace umguard::ptx {

enum class Use : std::uint8_t {
  Never,
  Maybe,
  /// Some thread touches it on each path to the end of the kernel.
  Surely,
};

struct Target {
  /// The words that count as pointers to it.
  Range Pointers;
  /// Accesses through those count only if they touch these bytes.
  Range Bytes = {0, Value::Any};
  /// Memory may hold such a pointer when the kernel starts.
  bool Stored = false;
};

/// The memory that a kernel finds when it starts.
class Surroundings {
public:
  virtual ~Surroundings() = default;

  /// The allocation of any kind that the word points to. Empty if none.
  virtual Range allocationAt(Address Word) = 0;
  /// Up to 8 bytes. Nothing if they are unknown, or if other work may change
  /// them.
  virtual std::optional<std::uint64_t> read(Address At, unsigned Bytes) = 0;
};

struct Judgement {
  Use Verdict = Use::Maybe;
  /// With other contents of memory, the same launch could get another verdict.
  bool AskedMemory = false;
};

/// Counts `Steps` down, and gives `Maybe` if they run out.
Judgement judgeUse(const KnownLaunch &Of, const Target &Asked,
                   Surroundings &Memory, std::int64_t &Steps);

} // namespace umguard::ptx

#endif
