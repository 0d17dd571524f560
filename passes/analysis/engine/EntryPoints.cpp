#include "passes/analysis/engine/EntryPoints.h"

#include "passes/analysis/engine/EntryRunner.h"
#include "passes/analysis/engine/OpenEntries.h"
#include "passes/analysis/engine/UnitTests.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace umguard {

/// The states in which `main` may begin. There is at least one.
static Outcomes runInitializers(Engine &E) {
  const EntryRunner Runner(E);
  Outcomes States{{E.initialState(), {}}};
  E.observers().announce(&Observer::onEntry, States.front().After,
                         EntryKind::Direct);
  const llvm::GlobalVariable *List =
      E.program().Code.getNamedGlobal("llvm.global_ctors");
  if (!List || !List->hasInitializer())
    return States;
  for (const llvm::Value *Entry : List->getInitializer()->operands()) {
    const auto *F = llvm::dyn_cast<llvm::Function>(
        llvm::cast<llvm::Constant>(Entry)->getAggregateElement(1));
    // Clang's own initialiser only registers the device code.
    if (!F || F->getName().starts_with("__cuda"))
      continue;
    if (Outcomes After = Runner.then(States, Runner.addressOf(*F));
        !After.empty())
      States = std::move(After);
  }
  return States;
}

static void runMain(Engine &E, const llvm::Function &Main, const State &Start) {
  const EntryRunner Runner(E);
  Outcomes Ends = Runner.enter(Start, Runner.addressOf(Main),
                               {E.values().unknown({1, Range::Max})});
  for (Outcome &End : Ends)
    E.observers().announce(&Observer::onExit, End.After,
                           End.After.Path.truth(End.Result) == true
                               ? ExitKind::Failure
                               : ExitKind::Success);
  const std::vector<ExitHandler> Handlers = E.callbacks().takeExitHandlers();
  for (const auto &[Handler, Argument] : llvm::reverse(Handlers))
    if (const auto *F = llvm::dyn_cast_or_null<llvm::Function>(
            E.memory().declarationOf(Handler));
        F && !F->isDeclaration())
      Ends = Runner.then(std::move(Ends), Handler, Argument);
}

/// The memory that `main` has set up for its callbacks, with the GPU idle.
static State stateForCallbacks(Engine &E, const State &Initial) {
  State S = E.callbacks().stateAfterSetUp().value_or(Initial);
  S.Now = Initial.Now;
  S.Facts.takeThreadFacts(Initial.Facts);
  // One callback may replace what is freed, ahead of another.
  S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &Object) {
    if (!Object->Freed.isNull())
      E.memory().editObject(S, Id).Freed = E.values().unknown({0, 1});
  });
  return S;
}

void runProgram(Engine &E) {
  const Outcomes Ready = runInitializers(E);
  const llvm::Function *Main = E.program().Code.getFunction("main");
  if (Main && !Main->isDeclaration())
    for (const Outcome &Start : Ready)
      runMain(E, *Main, Start.After);
  const State &Initial = Ready.front().After;
  const State SetUp = Main ? stateForCallbacks(E, Initial) : Initial;
  runUnitTests(E, SetUp);
  runOpenEntries(E, Initial, SetUp);
  E.interleavings().finish();
  E.observers().announceGlobally(&Observer::onEnd);
}

} // namespace umguard
