// Decides whether one launch of a kernel touches given bytes of one object.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_LAUNCHEDACCESSES_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_LAUNCHEDACCESSES_H

#include "passes/analysis/domain/Contents.h"
#include "passes/footprint/KernelModel.h"

namespace umguard {

/// `Size` bytes at `Offset`, from the start of an object.
struct ByteSpan {
  Value Offset;
  /// Absent if it is not known.
  std::optional<std::int64_t> Size;
};

/// A kernel's accesses through one pointer, with the values of one launch.
struct LaunchedAccesses {
  /// `Now` is the path on which the answer is wanted, which may know more than
  /// that of the launch did. `Never` holds for every input of the program, and
  /// `Surely` for some.
  Touches touches(ValueTable &Values, const PathCondition &Now, Probe::Kind For,
                  const ByteSpan &Bytes) const;
  /// Whether the bounds of the accesses may well reach as far as `End`.
  bool mayReach(ValueTable &Values, const Value &End) const;
  Digest digest() const;

  const KernelModel *Kernel = nullptr;
  /// Null for the pointers that the footprint could not follow.
  std::shared_ptr<const PointerUse> Through;
  /// The condition of the path at the launch.
  PathCondition Path;
  /// The pointer's offset, and the values of `Kernel->inputs()`. One that is
  /// not known is undefined.
  Value Start = {};
  llvm::SmallVector<Value, 8> Inputs = {};
};

} // namespace umguard

#endif
