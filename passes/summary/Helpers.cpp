#include "passes/summary/Helpers.h"

#include "passes/limits/Limits.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

DenseSet<const Function *> findHelpers(const Module &Code,
                                       const FunctionTable &Table) {
  struct Tally {
    /// Its instructions, and those of the callees that have been measured.
    std::uint64_t Size = 0;
    unsigned UnmeasuredCalls = 0;
    SmallVector<const Function *, 2> Callers;
  };
  DenseMap<const Function *, Tally> Tallies;
  std::vector<const Function *> Measured;
  for (const Function &F : Code) {
    if (!hasOwnBody(F, Table.at(&F)))
      continue;
    Tallies[&F].Size = F.getInstructionCount();
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (const Function *Callee = Call ? directCallee(*Call) : nullptr;
          Callee && hasOwnBody(*Callee, Table.at(Callee))) {
        Tallies[Callee].Callers.push_back(&F);
        ++Tallies[&F].UnmeasuredCalls;
      }
    }
    if (!Tallies[&F].UnmeasuredCalls)
      Measured.push_back(&F);
  }

  // A caller of a large function, or one on a cycle, never gets its turn.
  DenseSet<const Function *> Helpers;
  while (!Measured.empty()) {
    const Function *F = Measured.back();
    Measured.pop_back();
    const Tally &Done = Tallies.at(F);
    if (Done.Size > most(Limit::HelperSize))
      continue;
    Helpers.insert(F);
    for (const Function *Caller : Done.Callers) {
      Tally &Outer = Tallies[Caller];
      Outer.Size += Done.Size;
      if (--Outer.UnmeasuredCalls == 0)
        Measured.push_back(Caller);
    }
  }
  return Helpers;
}

} // namespace umguard
