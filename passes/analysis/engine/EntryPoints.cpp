#include "passes/analysis/engine/EntryPoints.h"

#include "passes/analysis/engine/EntryRunner.h"
#include "passes/analysis/engine/OpenCalls.h"
#include "passes/analysis/engine/OpenEntries.h"
#include "passes/analysis/engine/UnitTests.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace umguard {

/// The functions of `llvm.global_ctors` or `llvm.global_dtors`.
static llvm::SmallVector<const llvm::Function *>
listedIn(const llvm::Module &Code, llvm::StringRef Name) {
  llvm::SmallVector<const llvm::Function *> Listed;
  const llvm::GlobalVariable *List = Code.getNamedGlobal(Name);
  if (!List || !List->hasInitializer())
    return Listed;
  for (const llvm::Value *Entry : List->getInitializer()->operands())
    // Clang's own only register the device code.
    if (const auto *F = llvm::dyn_cast<llvm::Function>(
            llvm::cast<llvm::Constant>(Entry)->getAggregateElement(1));
        F && !F->getName().starts_with("__cuda"))
      Listed.push_back(F);
  return Listed;
}

/// The states in which `main` may begin. There is at least one.
static Outcomes runInitializers(Engine &E) {
  const EntryRunner Runner(E);
  Outcomes States{{E.initialState(), {}}};
  E.observers().announce(&Observer::onEntry, States.front().After,
                         EntryKind::Direct);
  for (const llvm::Function *F :
       listedIn(E.program().Code, "llvm.global_dtors"))
    E.callbacks().addExitHandler(States.front().After,
                                 {Runner.addressOf(*F), {}});
  for (const llvm::Function *F :
       listedIn(E.program().Code, "llvm.global_ctors")) {
    if (Outcomes After = Runner.then(States, Runner.addressOf(*F));
        !After.empty())
      States = std::move(After);
  }
  return States;
}

/// `argc` and `argv`.
static llvm::SmallVector<Value, 2> commandLine(Engine &E, State &S) {
  Memory &Mem = E.memory();
  if (!E.options().PlainStart) {
    const Value List = E.values().unknown();
    Mem.markPageable(List);
    return {E.values().unknown({1, Range::Max}), List};
  }
  auto Zeroed = [&](std::int64_t Index, std::int64_t Size) {
    const ObjectId Id =
        Mem.name(Digest(&E.options(), Index), {.Kind = ObjectKind::Heap});
    Mem.create(S, Id, Value::constant(Size), Value::constant(0));
    return Value::address(Id);
  };
  std::vector<std::string> Words{"a"};
  llvm::append_range(Words, E.options().Arguments);
  const std::int64_t Count = std::ssize(Words);
  const Value List = Zeroed(Count, (Count + 1) * PointerSize);
  for (std::int64_t Index = 0; Index < Count; ++Index) {
    const Value Word = Zeroed(Index, std::ssize(Words[Index]) + 1);
    for (std::int64_t At = 0; At < std::ssize(Words[Index]); ++At)
      Mem.store(S, Value::address(Word.Base, At),
                Value::constant(Words[Index][At]), 1);
    Mem.storeAt(S, List, Index * PointerSize, Word);
  }
  return {Value::constant(Count), List};
}

/// Latest first. A path joins at the last handler that it has seen registered.
static void runExitHandlers(Engine &E) {
  const EntryRunner Runner(E);
  ExitsByHandlers Exits = E.callbacks().takeExits();
  Outcomes Ends;
  for (std::vector<ExitHandler> Left = E.callbacks().takeExitHandlers();
       !Left.empty(); Left.pop_back()) {
    for (Outcome &End : Exits[Left.size()])
      E.paths().add(Ends, std::move(End));
    const auto &[Handler, Argument] = Left.back();
    if (const auto *F = llvm::dyn_cast_or_null<llvm::Function>(
            E.memory().declarationOf(Handler));
        F && !F->isDeclaration())
      Ends = Runner.then(std::move(Ends), Handler, Argument);
  }
}

static void runMain(Engine &E, const llvm::Function &Main, State Start) {
  const EntryRunner Runner(E);
  const llvm::SmallVector<Value, 2> Arguments = commandLine(E, Start);
  Outcomes Ends =
      Runner.enter(std::move(Start), Runner.addressOf(Main), Arguments);
  for (Outcome &End : Ends)
    E.observers().announce(&Observer::onExit, End.After,
                           End.After.Path.truth(End.Result) == true
                               ? ExitKind::Failure
                               : ExitKind::Success);
  for (Outcome &End : Ends)
    E.paths().add(E.callbacks().exitsLike(End.After), {End.After, {}});
  runExitHandlers(E);
}

/// The memory that `main` has set up for its callbacks, with the GPU idle.
static State stateForCallbacks(Engine &E, const State &Initial) {
  State S =
      whenIdle(E.callbacks().stateAfterSetUp().value_or(Initial), Initial);
  // One callback may replace what is freed, ahead of another.
  S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &Object) {
    if (!Object->Freed.isNull())
      E.memory().editObject(S, Id).Freed = E.values().unknown({0, 1});
  });
  return S;
}

static void runOtherEntries(Engine &E, const State &Initial) {
  const State SetUp = E.program().Code.getFunction("main")
                          ? stateForCallbacks(E, Initial)
                          : Initial;
  runUnitTests(E, SetUp);
  runOpenEntries(E, Initial, SetUp);
}

void runProgram(Engine &E) {
  const Outcomes Ready = runInitializers(E);
  const llvm::Function *Main = E.program().Code.getFunction("main");
  if (Main && !Main->isDeclaration())
    for (const Outcome &Start : Ready)
      runMain(E, *Main, Start.After);
  // The other entry points would only repeat what they did in the full run.
  if (!E.options().PlainStart)
    runOtherEntries(E, Ready.front().After);
  E.interleavings().finish();
  E.observers().announceGlobally(&Observer::onEnd);
}

} // namespace umguard
