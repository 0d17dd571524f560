#include "passes/analysis/engine/OpenEntries.h"

#include "passes/analysis/engine/EntryRunner.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace umguard {

namespace {

class OpenEntries {
public:
  explicit OpenEntries(Engine &E) : E(E) {}

  void run(const State &Initial, const State &SetUp) {
    std::vector<const llvm::Function *> Entries;
    for (const llvm::Function &F : E.program().Code)
      if (reachesGpu(F) && F.getName() != "main" && !E.calls().reached(F) &&
          !F.hasLocalLinkage() && (Main ? F.use_empty() : !isCalled(F)))
        Entries.push_back(&F);
    std::optional<State> Start;
    if (!Entries.empty())
      Start = prepare(Initial, Entries);
    for (const llvm::Function *F : Entries)
      runEntry(*F, *Start, EntryKind::Direct);

    if (Main)
      Start.reset();
    const auto HandedOver = E.callbacks().handedOver();
    for (const llvm::Function &F : E.program().Code) {
      if ((!E.callbacks().sawUnknownTarget() && !HandedOver.contains(&F)) ||
          !reachesGpu(F) || E.calls().reached(F) || !isCallback(F))
        continue;
      if (!Start)
        Start = prepare(SetUp, {});
      runEntry(F, *Start, EntryKind::Callback);
    }
  }

private:
  bool reachesGpu(const llvm::Function &F) {
    return !F.isDeclaration() && isUserCode(F) && !E.functions()[F].Model &&
           has(E.functions()[F].All, Traits::Gpu);
  }

  /// All methods of a class get the same object, so that what its constructor
  /// allocates is known in the others.
  llvm::SmallVector<Value, 1> receiver(const llvm::Function &F) {
    const FunctionName &Name = E.functions()[F].Name;
    llvm::SmallVector<Value, 1> Arguments;
    for (const llvm::Argument &Parameter : F.args()) {
      if (Parameter.getName() != "this") {
        Arguments.emplace_back();
        continue;
      }
      const std::string Class =
          Name.Qualified.substr(0, Name.Qualified.size() - Name.Base.size());
      Arguments.push_back(Value::address(
          E.memory().name(Digest(std::hash<std::string>()(Class)), {})));
    }
    return Arguments;
  }

  /// What a caller may have done before: anything to the variables, and each of
  /// the calls that set memory or streams up.
  State prepare(State S, llvm::ArrayRef<const llvm::Function *> Entries) {
    for (const llvm::Function *F : Entries) {
      const Traits All = E.functions()[*F].All;
      const bool Constructs = E.functions()[*F].Name.Qualified.ends_with(
          E.functions()[*F].Name.Base + "::" + E.functions()[*F].Name.Base);
      const bool Keeps =
          !E.functions().variablesOf(*F).empty() ||
          llvm::any_of(receiver(*F), std::mem_fn(&Value::defined));
      if (!Keeps || !has(All, Traits::Allocates) ||
          (has(All, Traits::Frees) && !Constructs))
        continue;
      // Its objects must not be those of the same function as an entry point.
      const CallStack::Scope Earlier(E.stack(), 0);
      Outcomes Idle;
      for (Outcome &End : Runner.enter(S, Runner.addressOf(*F), receiver(*F))) {
        End.After.Now = S.Now;
        End.After.Facts.takeThreadFacts(S.Facts);
        E.paths().add(Idle, {std::move(End.After), {}});
      }
      if (!Idle.empty())
        S = std::move(Idle.front().After);
    }
    S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &) {
      const ObjectKind Kind = E.memory().kind(Id);
      if (Kind == ObjectKind::External || Kind == ObjectKind::Global)
        havocUnwritten(S, Id);
      // Another entry point may have attached it since.
      if (Kind == ObjectKind::Managed &&
          has(E.functions().anywhere(), Traits::Attaches))
        E.memory().editObject(S, Id).Attachment = Confidence::may();
    });
    for (const llvm::GlobalVariable &Variable : E.program().Code.globals())
      if (!Variable.isConstant() && !Variable.getName().starts_with("llvm.") &&
          !isStaticGuard(Variable) && mayChange(Variable) &&
          !S.Heap.get(Runner.addressOf(Variable).Base))
        E.memory().havoc(S, Runner.addressOf(Variable));
    return S;
  }

  bool mayChange(const llvm::GlobalVariable &Variable) const {
    return (!Variable.hasLocalLinkage() && !Main) ||
           !llvm::all_of(Variable.users(), llvm::IsaPred<llvm::LoadInst>);
  }

  /// Keeps what the platform fixed, such as a cached device attribute, by
  /// keeping the constants that the set-up stored.
  void havocUnwritten(State &S, ObjectId Id) {
    if (!E.memory().isConstant(Id))
      E.memory().editBytes(S, Id).Fill = unknownBytes(E.values());
  }

  void runEntry(const llvm::Function &F, State S, EntryKind Kind) {
    E.observers().announce(&Observer::onEntry, S, Kind);
    for (Outcome &End :
         Runner.enter(std::move(S), Runner.addressOf(F), receiver(F))) {
      E.observers().announce(&Observer::onExit, End.After, ExitKind::Return);
      End.After.Heap.forEach(
          [&](ObjectId Id, const Shared<ObjectState> &Object) {
            if (E.memory().kind(Id) == ObjectKind::Managed &&
                End.After.Path.truth(Object->Freed) != true)
              E.memory().info(Id).Escaped = true;
          });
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

  Engine &E;
  const EntryRunner Runner{E};
  /// Null in a library.
  const llvm::Function *const Main = E.program().Code.getFunction("main");
};

} // namespace

void runOpenEntries(Engine &E, const State &Initial, const State &SetUp) {
  OpenEntries(E).run(Initial, SetUp);
}

} // namespace umguard
