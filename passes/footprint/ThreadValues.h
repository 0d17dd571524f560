// Works out a flattened kernel's values and branches for a group of threads.

#ifndef UMGUARD_PASSES_FOOTPRINT_THREADVALUES_H
#define UMGUARD_PASSES_FOOTPRINT_THREADVALUES_H

#include "passes/footprint/Control.h"
#include "passes/footprint/KernelModel.h"

#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/ConstantRange.h"

namespace umguard::footprint {

/// What is known of a kernel whatever the launch.
struct ThreadCode {
  ThreadCode(llvm::Function &Kernel, llvm::ArrayRef<Access> Accesses,
             Indexing &Index, const Control &Flow);

  Indexing &Index;
  const Control &Flow;
  const llvm::PostDominatorTree PostDominators;
  /// As `KernelModel::inputs`, and the place in it of each value that is one.
  std::vector<LaunchExpr> Inputs;
  llvm::DenseMap<const llvm::Value *, unsigned> InputOf;
};

/// A group of threads and iterations has an interval for each *coordinate*:
/// three for the block's index, three for the thread's, and then one for each
/// loop.
using Coordinate = unsigned;
inline constexpr Coordinate FirstLoopCoordinate = 6;
using Group = llvm::SmallVector<Interval, 8>;

/// The values that an integer has in a group, or the offsets of a pointer.
struct Numbers {
  llvm::ConstantRange Range;
  OffsetPattern Steps = AnyOffset;
  /// Only loaded data makes it vary, so it may really be any of these.
  bool ByData = false;
  /// The coordinate that does most to make it vary.
  std::optional<Coordinate> Widest = {};
  /// Where a pointer leads, if that is known.
  std::optional<RegionId> In = {};

  bool isExact() const { return Range.isSingleElement(); }
  bool operator==(const Numbers &) const = default;
};

/// Whether the threads of a group get to some place.
struct Arrival {
  /// A conjunction takes the least, and a disjunction the greatest.
  enum Kind : std::uint8_t { None, Unsure, ByData, All } Is = All;
  /// If `Unsure`: a coordinate whose halves may tell.
  std::optional<Coordinate> Widest = {};
};
Arrival both(Arrival A, Arrival B);

/// The loops that a group is inside of.
struct Iterations {
  /// The values of their headers' phis, and whether each gets to this
  /// iteration.
  llvm::DenseMap<const llvm::Value *, Numbers> Phis;
  llvm::DenseMap<const llvm::Loop *, Arrival> Running;
};

/// Evaluates on demand. What depends on another loop than those of `Within` is
/// not known.
class ThreadValues {
public:
  /// Each value costs one of `Fuel`. Without any, nothing more is known.
  ThreadValues(const ThreadCode &Code, llvm::ArrayRef<Interval> Inputs,
               const Group &Threads, const Iterations &Within,
               std::uint64_t &Fuel)
      : Code(Code), Inputs(Inputs), Threads(Threads), Within(Within),
        Fuel(Fuel) {}

  Numbers valueOf(const llvm::Value *V);
  Numbers unknown(const llvm::Value &V) const;
  Numbers coordinate(Coordinate Which, unsigned Bits) const;
  /// The value of a phi, over the edges from the blocks that are `Chosen`.
  Numbers merged(const llvm::PHINode &Phi,
                 llvm::function_ref<bool(const llvm::BasicBlock *)> Chosen);

  Arrival at(const llvm::BasicBlock *Block);
  Arrival along(const llvm::BasicBlock *From, const llvm::BasicBlock *To);

private:
  Numbers evaluate(const llvm::Value &V);
  Numbers evaluateCall(const llvm::CallBase &Call);
  Numbers evaluatePointer(const llvm::Value &V);
  Numbers compare(const llvm::ICmpInst &Test);
  Numbers select(const llvm::SelectInst &Choice);
  Arrival holds(const llvm::Value *Test, bool Outcome);
  Arrival takes(const llvm::Instruction &Branch, const llvm::BasicBlock *To);
  Arrival enter(const llvm::BasicBlock *Block);
  const llvm::Loop *loopLeft(const llvm::BasicBlock *From,
                             const llvm::BasicBlock *To) const;

  const ThreadCode &Code;
  llvm::ArrayRef<Interval> Inputs;
  const Group &Threads;
  const Iterations &Within;
  std::uint64_t &Fuel;
  unsigned Depth = 0;
  llvm::DenseMap<const llvm::Value *, Numbers> Values;
  llvm::DenseMap<const llvm::BasicBlock *, Arrival> Arrivals;
};

/// The signed integers of `Bits` bits that lie in `Allowed`.
Numbers numbersIn(Interval Allowed, unsigned Bits);
/// `Opcode` is an `llvm::Instruction::BinaryOps`. `NoWrap` is as LLVM has it.
Numbers combine(unsigned Opcode, const Numbers &A, const Numbers &B,
                unsigned NoWrap = 0);
Numbers resized(Numbers Given, unsigned Bits, bool Signed = true);

} // namespace umguard::footprint

#endif
