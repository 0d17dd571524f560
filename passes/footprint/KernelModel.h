// A kernel's code, kept so that it can be asked about the very bytes that one
// launch touches. A footprint only bounds those.

#ifndef UMGUARD_PASSES_FOOTPRINT_KERNELMODEL_H
#define UMGUARD_PASSES_FOOTPRINT_KERNELMODEL_H

#include "passes/footprint/Footprint.h"

#include "llvm/ADT/ArrayRef.h"

#include <memory>

namespace umguard {

/// The integers from `Low` to `High`.
struct Interval {
  std::int64_t Low = 0, High = 0;
};

/// Asks whether a launch touches some bytes through one pointer.
struct Probe {
  enum Kind : std::uint8_t {
    Writes,
    ReadsOrWrites,
    /// A read of what the memory held when the launch began.
    ReadsFirst,
  };
  Kind For = ReadsOrWrites;
  /// Null stands for the pointers that the footprint could not follow.
  const AccessPath *Pointer = nullptr;
  /// From that pointer, `Size` bytes at each `Stride * K + Phase` in `Starts`.
  Interval Starts = {};
  std::int64_t Stride = 1;
  std::int64_t Phase = 0;
  std::int64_t Size = 1;
  /// What each of the model's inputs may be. A pointer is 0 if null, else 1.
  std::vector<Interval> Inputs = {};
};

/// The answers, weakest first.
enum class Touches : std::uint8_t {
  Never,
  Undecided,
  /// At an index that it loads, so it depends on the data.
  ByData,
  /// Some thread does. A test of loaded data is taken to go either way.
  Surely,
};

class KernelModel {
public:
  /// It must not outlive the kernel's `LLVMContext`.
  explicit KernelModel(const llvm::Function &DeviceKernel);
  /// Without code, so it must not be asked `inputs` or `touches`.
  explicit KernelModel(std::shared_ptr<const Footprint> Print);
  ~KernelModel();

  const std::shared_ptr<const Footprint> &footprint() const { return Print; }
  /// If the footprint is incomplete only by pointers that it could not follow,
  /// as along a list: what the kernel does through those.
  const std::optional<PointerUse> &unfollowed() const { return Unfollowed; }

  /// The values that decide the kernel's addresses and branches: the grid's
  /// three sizes, the block's three, and then arguments.
  llvm::ArrayRef<LaunchExpr> inputs() const;
  Touches touches(const Probe &Question) const;

private:
  class Analysis;

  std::unique_ptr<Analysis> Code;
  std::shared_ptr<const Footprint> Print;
  std::optional<PointerUse> Unfollowed;
};

} // namespace umguard

#endif
