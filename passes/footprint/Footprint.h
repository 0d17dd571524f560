// What a kernel reads and writes, in terms of its launch.

#ifndef UMGUARD_PASSES_FOOTPRINT_FOOTPRINT_H
#define UMGUARD_PASSES_FOOTPRINT_FOOTPRINT_H

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace umguard {

/// A value that a kernel finds by starting at a root and loading.
///
/// A root is an address: that of a parameter's bytes, or that of a variable.
/// Each step loads from the address so far plus an offset. So the pointer
/// parameter `p` has the steps {0}, `s.data` has {offsetof(data)}, `p->data`
/// has {0, offsetof(data)}, and the address of a variable has none.
struct AccessPath {
  /// The index in the source's parameter list, unless `Variable` is set.
  unsigned Parameter = 0;
  /// The device-side name of a `__managed__` or `__device__` variable.
  std::string Variable;
  /// No offset means any element, as in `rows[i]`.
  std::vector<std::optional<std::int64_t>> Steps;

  auto operator<=>(const AccessPath &) const = default;
};

/// An integer expression over a launch's arguments and dimensions.
struct LaunchExpr {
  enum Kind : std::uint8_t {
    Constant, ///< `Value`.
    Argument, ///< The signed integer of `Value` bytes that `Path` loads.
    GridDim,  ///< Along axis `Value`: 0, 1 or 2.
    BlockDim,
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
  };
  Kind Op = Constant;
  std::int64_t Value = 0;
  AccessPath Path;
  /// Two, for `Add` and those after it.
  std::vector<LaunchExpr> Operands;

  bool operator==(const LaunchExpr &) const = default;
};

/// Bytes from `Begin` up to `End`, counted from the pointer.
struct LaunchRange {
  LaunchExpr Begin;
  LaunchExpr End;
};

/// All that a kernel does through one pointer.
struct PointerUse {
  AccessPath Pointer;
  bool Reads = false;
  bool Writes = false;
  /// Bounds every access. Absent if unknown.
  std::optional<LaunchRange> Range;
  /// An index comes from loaded data, so the accesses may be sparse.
  bool Indirect = false;
  /// Every launch writes each byte of `Range`, and reads none of them.
  bool Overwrites = false;
  /// The kernel reads it in a volatile or atomic way that decides whether a
  /// loop ends, so it may be waiting for the host.
  bool Polls = false;
  /// The accesses happen only if a test of the launch's arguments passes, as
  /// with `if (flag)`, `if (p)` or `switch (mode)`. A bound on an index is not
  /// such a test.
  bool Optional = false;
};

struct Footprint {
  /// Pointers that the kernel never dereferences are absent.
  std::vector<PointerUse> Uses;
  /// If false, the kernel may also read and write anything that it can reach.
  bool Complete = false;
};

Footprint computeFootprint(const llvm::Function &DeviceKernel);

} // namespace umguard

#endif
