// A function's registers, blocks and loops, numbered for the interpreter.

#ifndef UMGUARD_PASSES_ANALYSIS_FUNCTIONBODY_H
#define UMGUARD_PASSES_ANALYSIS_FUNCTIONBODY_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace umguard {

struct FunctionInfo;

struct FunctionBody {
  explicit FunctionBody(const llvm::Function &F);
  /// Builds it on first use.
  static FunctionBody &of(const llvm::Function &F, FunctionInfo &Info);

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
  /// Loops that wait for another thread, as far as they have been examined.
  llvm::DenseMap<const llvm::Loop *, bool> Waiting;

  /// Calls of it that are in progress, and the counters when the first began.
  unsigned Active = 0;
  std::uint64_t FirstStep = 0;
  std::uint64_t FirstFork = 0;
  /// A call in progress stands for all deeper recursion.
  bool Summarizing = false;
};

} // namespace umguard

#endif
