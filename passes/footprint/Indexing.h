// Reads a flattened kernel's integers, pointers and branches as polynomials.

#ifndef UMGUARD_PASSES_FOOTPRINT_INDEXING_H
#define UMGUARD_PASSES_FOOTPRINT_INDEXING_H

#include "passes/footprint/PointsTo.h"
#include "passes/footprint/Symbols.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

namespace umguard::footprint {

/// A test with its outcome.
struct Condition {
  const llvm::Value *Test = nullptr;
  bool Holds = true;

  bool operator==(const Condition &) const = default;
};

/// The condition on a block's two-way branch, or null.
const llvm::Value *branchTest(const llvm::BasicBlock &Block);

/// A test made of `!`, `&&` or `||`, with a given outcome, in terms of its
/// operands. It has that outcome if all of them do, or else if any does.
struct Compound {
  llvm::SmallVector<Condition, 2> Parts;
  bool NeedsAll = true;
};
std::optional<Compound> split(Condition C);

/// Adds the simple tests whose outcome follows from `C`.
void addLeaves(Condition C, std::vector<Condition> &Leaves);

/// Narrower integers wrap too easily to be taken as numbers.
bool isIndexType(const llvm::Type *T);

/// The least or greatest of two values, however the kernel spells it.
struct Extremum {
  const llvm::Value *A = nullptr, *B = nullptr;
  bool IsMin = false;
  bool IsUnsigned = false;
};
std::optional<Extremum> asExtremum(const llvm::Value *V);

/// The special register that `V` reads, such as "tid.x". Empty if none.
llvm::StringRef specialRegister(const llvm::Value *V);

class Indexing {
public:
  Indexing(llvm::Function &Kernel, const PointsTo &Pointers);

  /// An integer's value, or a pointer's offset in the region that it leads to.
  Polynomial valueOf(const llvm::Value *V);
  /// Of a binary operator. For a shift, the power of two that it stands for.
  Polynomial secondOperand(const llvm::Instruction &I);

  /// Simple tests whose outcome is known in `Block`, outermost first.
  std::vector<Condition> conditionsAt(const llvm::BasicBlock &Block) const;
  /// Polynomials that are at least 0 under `C`.
  std::vector<Polynomial> factsOf(Condition C);

  /// Whether an unsigned value may be meant to wrap, as in `i - 1 < n`.
  bool mayWrap(const Polynomial &P) const;

  SymbolTable Symbols;
  const PointsTo &Pointers;
  const llvm::DominatorTree Dominators;
  const llvm::LoopInfo Loops;

private:
  Polynomial translate(const llvm::Value &V);
  Polynomial translatePointer(const llvm::Value &V);
  Polynomial translateCall(const llvm::Instruction &Call);
  Polynomial translateArithmetic(const llvm::Instruction &I);
  Polynomial translateInduction(const llvm::PHINode &Phi);
  Polynomial offsetOf(const llvm::GEPOperator &Gep);
  Polynomial distance(const llvm::Value *To, const llvm::PHINode &From);
  bool changesIn(const llvm::Loop &L, Symbol S) const;
  void addFactOfLoopEnd(const llvm::ICmpInst &Test,
                        std::vector<Polynomial> &Facts);
  bool areComparable(const llvm::Value *A, const llvm::Value *B) const;
  void addFacts(const llvm::ICmpInst &Test, bool Holds,
                std::vector<Polynomial> &Facts);

  const llvm::DataLayout &DL;
  llvm::DenseMap<const llvm::Value *, Polynomial> Values;
  unsigned Depth = 0;
};

} // namespace umguard::footprint

#endif
