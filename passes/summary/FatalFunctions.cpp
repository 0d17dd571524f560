#include "passes/summary/FatalFunctions.h"

#include "passes/summary/BottomUp.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

/// Whether some path through `F` gets to an instruction that `Leaves`, with
/// none before it that `Stops`.
static bool mayLeave(const Function &F,
                     function_ref<bool(const CallBase &)> Stops,
                     function_ref<bool(const Instruction &)> Leaves) {
  SmallSetVector<const BasicBlock *, 16> Reached;
  Reached.insert(&F.getEntryBlock());
  auto Run = [&](const BasicBlock &Block) {
    for (const Instruction &I : Block) {
      if (const auto *Call = dyn_cast<CallBase>(&I); Call && Stops(*Call))
        return false;
      if (Leaves(I))
        return true;
    }
    Reached.insert(succ_begin(&Block), succ_end(&Block));
    return false;
  };
  for (std::size_t Next = 0; Next < Reached.size(); ++Next)
    if (Run(*Reached[Next]))
      return true;
  return false;
}

void markFatalFunctions(const Module &Code, const PointsTo &Pointers,
                        FunctionTable &Table) {
  auto IsFatal = [&](const CallBase &Call) {
    const Function *Callee = directCallee(Call);
    return (Callee && Table.at(Callee).IsFatal) ||
           (Call.doesNotReturn() && Call.doesNotThrow());
  };
  // A cleanup does not count, as it only passes on what something else threw.
  auto ReturnsOrThrows = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return isa<ReturnInst>(I) || (Call && Call->doesNotReturn());
  };
  for (auto &[F, Info] : Table)
    Info.IsFatal =
        hasOwnBody(*F, Info) || (F->doesNotReturn() && F->doesNotThrow());
  solveBottomUp(Code, Table, [&](const Function &F) {
    FunctionInfo &Info = Table[&F];
    if (!Info.IsFatal || !hasOwnBody(F, Info) ||
        !mayLeave(F, IsFatal, ReturnsOrThrows))
      return false;
    Info.IsFatal = false;
    return true;
  });

  solveBottomUp(Code, Table, [&](const Function &F) {
    FunctionInfo &Info = Table[&F];
    auto NeverGoesOn = [&](const Function *Callee) {
      return Callee && (Table.at(Callee).IsFatal || Table.at(Callee).GivesUp);
    };
    auto Ends = [&](const CallBase &Call) {
      return NeverGoesOn(directCallee(Call));
    };
    auto EndsWithAnyHook = [&](const CallBase &Call) {
      return Ends(Call) || (Call.isIndirectCall() &&
                            all_of(Pointers.targetsOf(Call), NeverGoesOn));
    };
    auto IsEnd = [&](const Instruction &I) {
      return isa<CallBase>(I) && Ends(cast<CallBase>(I));
    };
    // It must be able to end the program without going through a hook.
    if (Info.GivesUp || !hasOwnBody(F, Info) ||
        mayLeave(F, EndsWithAnyHook, IsaPred<ReturnInst>) ||
        !mayLeave(F, std::mem_fn(&CallBase::isIndirectCall), IsEnd))
      return false;
    return Info.GivesUp = true;
  });
}

} // namespace umguard
