// Chooses the entry points, and runs them.

#include "passes/analysis/Calls.h"
#include "passes/analysis/Join.h"
#include "passes/analysis/Machine.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace umguard {
namespace {

class Driver {
public:
  explicit Driver(Machine &M) : M(M) {}

  void run() {
    Outcomes Ready = initialize();
    if (Main && !Main->isDeclaration())
      for (const Outcome &Start : Ready)
        runMain(Start.After);
    const State Initial =
        Ready.empty() ? M.initialState() : Ready.front().After;
    const State SetUp = afterSetUp(Initial);
    for (const UnitTest &Test : std::exchange(M.Callbacks.Tests, {}))
      runTest(Test, SetUp);
    // Tests with parameters are registered out of view.
    for (const llvm::Function &F : M.Module)
      if (M.Code[F].Name.Qualified ==
          "testing::internal::ParameterizedTestFactory::CreateTest")
        runTest({.Create = addressOf(F)}, SetUp);
    runOthers(Initial, SetUp);
  }

private:
  /// Runs `Function` from each of `Starts` that has not thrown.
  Outcomes then(Outcomes Starts, const Value &Function,
                llvm::ArrayRef<Value> Arguments = {}) {
    Outcomes Result;
    for (Outcome &Start : Starts)
      for (Outcome &End : enter(std::move(Start.After), Function, Arguments))
        addOutcome(M, Result, {std::move(End.After), Start.Result});
    return Result;
  }

  Outcomes enter(State S, const Value &Function,
                 llvm::ArrayRef<Value> Arguments) {
    const bool HadBudget = !M.exhausted();
    Outcomes Ends = call(M, std::move(S), Function, Arguments);
    std::erase_if(Ends, [&](Outcome &End) {
      if (End.Threw)
        M.Hints.terminate(End.After, /*Failure=*/true);
      return End.Threw;
    });
    const auto *F =
        llvm::dyn_cast_or_null<llvm::Function>(M.Mem.declarationOf(Function));
    if (M.exhausted() && F && isUserCode(*F)) {
      M.Trace.markIncomplete();
      M.Log.gap(locationOf(*F),
                quoted(M.Code[*F].Name.Qualified) + " was " +
                    (HadBudget ? "analysed only in part" : "not analysed") +
                    ": the budget of " + std::to_string(M.Options.Budget) +
                    " steps ran out; raise --budget");
    }
    return Ends;
  }

  Value addressOf(const llvm::Constant &C) {
    return M.Mem.valueOf(C, PathCondition(M.Values));
  }

  Outcomes initialize() {
    Outcomes States{{M.initialState(), {}}};
    M.Trace.beginLoop(States.front().After);
    const llvm::GlobalVariable *List =
        M.Module.getNamedGlobal("llvm.global_ctors");
    if (!List || !List->hasInitializer())
      return States;
    for (const llvm::Value *Entry : List->getInitializer()->operands()) {
      const auto *F = llvm::dyn_cast<llvm::Function>(
          llvm::cast<llvm::Constant>(Entry)->getAggregateElement(1));
      if (!F || F->getName().starts_with("__cuda"))
        continue;
      if (Outcomes After = then(States, addressOf(*F)); !After.empty())
        States = std::move(After);
    }
    return States;
  }

  void runMain(const State &Start) {
    Outcomes Ends =
        enter(Start, addressOf(*Main), {M.Values.unknown({1, Range::Max})});
    for (Outcome &End : Ends)
      M.Hints.terminate(End.After, End.After.Path.truth(End.Result) == true);
    const auto Handlers = std::exchange(M.ExitHandlers, {});
    for (auto [Handler, Argument] : llvm::reverse(Handlers))
      if (mayMatter(Handler))
        Ends = then(std::move(Ends), Handler, Argument);
  }

  /// The memory that `main` has set up for its callbacks, with the GPU idle.
  State afterSetUp(const State &Initial) {
    if (!M.Callbacks.Ready || !Main)
      return Initial;
    State S = *M.Callbacks.Ready;
    S.Now = Initial.Now;
    // One callback may replace what is freed, ahead of another.
    S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &Object) {
      if (!Object->Freed.isNull())
        M.Mem.editObject(S, Id).Freed = M.Values.unknown({0, 1});
    });
    return S;
  }

  void runTest(const UnitTest &Test, State S) {
    // The places of GoogleTest's virtual functions in their tables.
    enum : std::uint8_t { Delete = 1, SetUp, TearDown, Body };
    M.Trace.beginLoop(S);
    Outcomes Starts{{std::move(S), {}}};
    if (Test.SetUpSuite.isAddress())
      Starts = then(std::move(Starts), Test.SetUpSuite);
    for (const Outcome &Start : Starts)
      for (const Outcome &Made : enter(Start.After, Test.Create, {})) {
        Outcomes States{Made};
        for (unsigned Step : {SetUp, Body, TearDown, Delete})
          States = then(std::move(States),
                        M.Mem.virtualFunction(Made.After, Made.Result, Step),
                        Made.Result);
      }
  }

  bool mayMatter(const Value &Handler) {
    const auto *F =
        llvm::dyn_cast_or_null<llvm::Function>(M.Mem.declarationOf(Handler));
    return F && !F->isDeclaration();
  }

  bool isCandidate(const llvm::Function &F) {
    return !F.isDeclaration() && isUserCode(F) && !M.Code[F].Model &&
           has(M.Code[F].All, Traits::Gpu);
  }

  /// All methods of a class get the same object, so that what its constructor
  /// allocates is known in the others.
  llvm::SmallVector<Value, 1> receiver(const llvm::Function &F) {
    const FunctionName &Name = M.Code[F].Name;
    llvm::SmallVector<Value, 1> Arguments;
    for (const llvm::Argument &Parameter : F.args()) {
      if (Parameter.getName() != "this") {
        Arguments.emplace_back();
        continue;
      }
      const std::string Class =
          Name.Qualified.substr(0, Name.Qualified.size() - Name.Base.size());
      Arguments.push_back(Value::address(
          M.Mem.name(Digest(std::hash<std::string>()(Class)), {})));
    }
    return Arguments;
  }

  /// What a caller may have done before: anything to the variables, and each of
  /// the calls that set memory or streams up.
  State prepare(State S, llvm::ArrayRef<const llvm::Function *> Entries) {
    for (const llvm::Function *F : Entries) {
      const Traits All = M.Code[*F].All;
      const bool Constructs = M.Code[*F].Name.Qualified.ends_with(
          M.Code[*F].Name.Base + "::" + M.Code[*F].Name.Base);
      const bool Keeps =
          !M.Code.variablesOf(*F).empty() ||
          llvm::any_of(receiver(*F), std::mem_fn(&Value::defined));
      if (!Keeps || !has(All, Traits::Allocates) ||
          (has(All, Traits::Frees) && !Constructs))
        continue;
      // Its objects must not be those of the same function as an entry point.
      const CallStack::Scope Earlier(M.Stack, 0);
      Outcomes Idle;
      for (Outcome &End : enter(S, addressOf(*F), receiver(*F))) {
        End.After.Now = S.Now;
        addOutcome(M, Idle, {std::move(End.After), {}});
      }
      if (!Idle.empty())
        S = std::move(Idle.front().After);
    }
    S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &) {
      const ObjectKind Kind = M.Mem.kind(Id);
      if (Kind == ObjectKind::External || Kind == ObjectKind::Global)
        forgetNumbers(S, Id);
      // Another entry point may have attached it since.
      if (Kind == ObjectKind::Managed &&
          has(M.Code.anywhere(), Traits::Attaches))
        M.Mem.editObject(S, Id).VagueAttachment = true;
    });
    for (const llvm::GlobalVariable &Variable : M.Module.globals())
      if (!Variable.isConstant() && !Variable.getName().starts_with("llvm.") &&
          !Variable.getName().starts_with("_ZGV") && mayChange(Variable) &&
          !S.Heap.get(addressOf(Variable).Base))
        M.Mem.scramble(S, addressOf(Variable));
    return S;
  }

  bool mayChange(const llvm::GlobalVariable &Variable) const {
    return (!Variable.hasLocalLinkage() && !Main) ||
           !llvm::all_of(Variable.users(), llvm::IsaPred<llvm::LoadInst>);
  }

  /// Keeps what the platform fixed, such as a cached device attribute, by
  /// keeping the constants that the set-up stored.
  void forgetNumbers(State &S, ObjectId Id) {
    if (!M.Mem.isConstant(Id))
      M.Mem.editBytes(S, Id).Fill = unknownBytes(M.Values);
  }

  void runEntry(const llvm::Function &F, const State &Start) {
    State S = Start;
    M.Trace.beginLoop(S);
    for (Outcome &End : enter(std::move(S), addressOf(F), receiver(F))) {
      M.Hints.survive(End.After);
      End.After.Heap.forEach(
          [&](ObjectId Id, const Shared<ObjectState> &Object) {
            if (M.Mem.kind(Id) == ObjectKind::Managed &&
                End.After.Path.truth(Object->Freed) != true)
              M.Mem.info(Id).Escaped = true;
          });
    }
  }

  /// The visible functions that nothing calls, and then the callbacks that code
  /// out of view may reach.
  void runOthers(const State &Initial, const State &SetUp) {
    std::vector<const llvm::Function *> Entries;
    for (const llvm::Function &F : M.Module)
      if (isCandidate(F) && F.getName() != "main" && !M.Code[F].Reached &&
          !F.hasLocalLinkage() && (Main ? F.use_empty() : !isCalled(F)))
        Entries.push_back(&F);
    std::optional<State> Start;
    if (!Entries.empty())
      Start = prepare(Initial, Entries);
    for (const llvm::Function *F : Entries)
      runEntry(*F, *Start);

    M.Hints.Enabled = false;
    if (Main)
      Start.reset();
    const auto HandedOver = M.Callbacks.handedOver();
    for (const llvm::Function &F : M.Module) {
      if ((!M.Callbacks.Lost && !HandedOver.contains(&F)) || !isCandidate(F) ||
          M.Code[F].Reached || !isCallback(F))
        continue;
      if (!Start)
        Start = prepare(SetUp, {});
      runEntry(F, *Start);
    }
  }

  static bool isCalled(const llvm::Function &F) {
    return llvm::any_of(F.users(), [&](const llvm::User *U) {
      const auto *Caller = llvm::dyn_cast<llvm::Instruction>(U);
      return Caller && Caller->getFunction() != &F;
    });
  }

  /// A lambda is called by a library template, and not through its address.
  static bool isCallback(const llvm::Function &F) {
    return F.hasAddressTaken() ||
           llvm::any_of(F.users(), [](const llvm::User *U) {
             const auto *Caller = llvm::dyn_cast<llvm::Instruction>(U);
             return Caller && isSystem(*Caller->getFunction());
           });
  }

  Machine &M;
  /// Null in a library.
  const llvm::Function *const Main = M.Module.getFunction("main");
};

} // namespace

void runEntryPoints(Machine &M) { Driver(M).run(); }

} // namespace umguard
