// A function's registers, blocks and loops, numbered for the interpreter.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_FUNCTIONBODY_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_FUNCTIONBODY_H

#include "common/report/Report.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

#include <memory>

namespace umguard {

struct FunctionBody {
  explicit FunctionBody(const llvm::Function &F);

  /// Whether a register may be read after the phis of `Block`, or, if `Inside`,
  /// anywhere in it.
  bool isLive(unsigned Register, const llvm::BasicBlock *Block,
              bool Inside) const;

  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  llvm::DenseMap<const llvm::Value *, unsigned> Registers;
  /// By register. Null for an argument.
  std::vector<const llvm::Instruction *> Definitions;
  /// The position in reverse post-order.
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Order;
};

/// Makes each body on first use. The runs of one program share it.
class FunctionBodies {
public:
  const FunctionBody &of(const llvm::Function &F);
  /// Where the loops around `I` begin, innermost first.
  std::vector<Location> loopsAround(const llvm::Instruction &I);

private:
  llvm::DenseMap<const llvm::Function *, std::unique_ptr<FunctionBody>> Known;
};

} // namespace umguard

#endif
