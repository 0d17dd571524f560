// What a kernel reads and writes, in terms of its launch.

#ifndef UMGUARD_PASSES_FOOTPRINT_FOOTPRINT_H
#define UMGUARD_PASSES_FOOTPRINT_FOOTPRINT_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace umguard {

/// The offsets `Offset + K * Stride`, for any integer `K`. A `Stride` of 0
/// leaves one offset. Otherwise `Offset` is in `[0, Stride)`.
struct OffsetPattern {
  std::int64_t Offset = 0;
  std::int64_t Stride = 0;

  auto operator<=>(const OffsetPattern &) const = default;
};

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
  /// One for each step without an offset, in order. It tells `items[i].data`
  /// from `items[i].name`.
  std::vector<OffsetPattern> Elements;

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

/// Bytes from `Begin` up to `End`, counted from the pointer. It is empty unless
/// `End` is the greater, and it may reach outside the allocation.
///
/// It holds if index arithmetic does not overflow, divisors are positive, and
/// unsigned arguments fit the signed type of their size.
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
  /// Every access has an index that comes from loaded data, so they may be
  /// sparse. A walk along each row of a compressed matrix does not count.
  bool Indirect = false;
  /// Every launch writes each byte of `Range`, and reads none of them through
  /// this pointer. Another pointer of the launch may still alias it.
  bool Overwrites = false;
  /// The kernel may be waiting for the host: a volatile or atomic read decides
  /// whether a loop ends, or a loop can end only if this memory changes.
  bool Polls = false;
  /// Each of those reads retries a compare-and-swap that the kernel's other
  /// threads compete for: a lock that it also releases, or a table's free slot.
  bool Contends = false;
  /// The accesses happen only if a test of the launch's arguments passes, as
  /// with `if (flag)` or `switch (mode)`. A bound on an index is not such a
  /// test, nor is one that this pointer is not null.
  bool Optional = false;
  /// Some read comes before all of its thread's writes through this pointer, so
  /// the kernel depends on what the memory held.
  bool ReadsFirst = false;
  /// The kernel calls a function that it reads here, as it does with a table of
  /// virtual functions.
  bool HoldsCallee = false;
  /// Some write through it stores a pointer.
  bool StoresPointers = false;
};

/// A kernel constructs an object with virtual functions.
struct Construction {
  AccessPath Pointer;
  /// From that pointer, where the object's table is.
  OffsetPattern At;
  /// The object is on the device's heap, and only its address is put there.
  bool OnHeap = false;

  bool operator==(const Construction &) const = default;
};

struct Footprint {
  /// Pointers that the kernel never dereferences are absent.
  std::vector<PointerUse> Uses;
  /// If false, the kernel may also read and write anything that it can reach.
  bool Complete = false;
  /// The kernel leaves a pointer in memory, where later work may follow it.
  bool StoresPointers = false;
  std::vector<Construction> Constructions = {};
  /// It calls a function without a body, which may do anything, such as wait.
  bool CallsUnseenCode = false;
};

/// Footprints that outlive the IR of one program, by each kernel's name and its
/// number among those of that name. Null for a kernel without device code.
using KnownFootprints = std::map<std::pair<std::string, std::size_t>,
                                 std::shared_ptr<const Footprint>>;

/// Analyses a kernel's unoptimised NVPTX code, in bounded time. It works on a
/// copy in the same `LLVMContext`, and leaves the kernel's module as it was.
Footprint computeFootprint(const llvm::Function &DeviceKernel);

/// Gives the value of an `Argument`, a `GridDim` or a `BlockDim`, if it is
/// known.
using LeafValues =
    llvm::function_ref<std::optional<std::int64_t>(const LaunchExpr &)>;

/// There is no result if `Leaf` gives none, on overflow, or on division by
/// zero.
std::optional<std::int64_t> evaluate(const LaunchExpr &Expr, LeafValues Leaf);
/// Whether a launch has a negative argument or divisor in `Range`, which may
/// then be too small.
bool breaksAssumptions(const LaunchRange &Range, LeafValues Leaf);

/// As in `arg1[0][16k+8]`: the root, and the offset of each step.
std::string toString(const AccessPath &Path);
std::string toString(const LaunchExpr &Expr);
/// As in `arg0[0]: read write [0, arg1[0] * 4) optional`.
std::string toString(const PointerUse &Use);
/// A line for each use, and one for each flag that is out of the ordinary.
std::string toString(const Footprint &Print);

} // namespace umguard

#endif
