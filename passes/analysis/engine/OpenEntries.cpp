#include "passes/analysis/engine/OpenEntries.h"

#include "passes/analysis/engine/CallOrders.h"
#include "passes/analysis/engine/EntryRunner.h"
#include "passes/frontend/parse/Attributes.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

namespace {

std::string classOf(const FunctionName &Name) {
  return Name.Qualified.substr(0, Name.Qualified.size() - Name.Base.size());
}

/// Whether `F` has chosen to return the kind of value that reports a failure:
/// false, null, or a status that is neither 0 nor 1, either of which may mean
/// success.
bool reportsFailure(const llvm::Function &F, const Outcome &End) {
  const bool HasChoice = llvm::any_of(F, [](const llvm::BasicBlock &Block) {
    const auto *Return =
        llvm::dyn_cast<llvm::ReturnInst>(Block.getTerminator());
    return Return &&
           llvm::isa_and_present<llvm::PHINode>(Return->getReturnValue());
  });
  const std::optional<bool> IsSet = End.After.Path.truth(End.Result);
  if (!HasChoice || !IsSet)
    return false;
  if (F.getReturnType()->isIntegerTy(32))
    return *IsSet && End.Result != Value::constant(1);
  return !*IsSet && (F.getReturnType()->isPointerTy() ||
                     F.getReturnType()->isIntegerTy(1));
}

class OpenEntries {
public:
  explicit OpenEntries(Engine &E) : E(E) {}

  void run(const State &Initial, const State &SetUp) {
    std::vector<const llvm::Function *> Uncalled;
    for (const llvm::Function &F : E.program().Code)
      if (isVisible(F) && (Main ? F.use_empty() : !isCalled(F)))
        Uncalled.push_back(&F);
    if (!Main)
      addTheirPeers(Uncalled);
    const std::optional<State> Start = runUncalled(Initial, Uncalled);
    // Nothing calls those of a program, so their order is of no concern.
    if (Main)
      Orders.clear();
    runCallbacks(Main || !Start ? SetUp : *Start);
    Orders.run();
  }

private:
  bool isVisible(const llvm::Function &F) const {
    return isOwn(F) && &F != Main && !E.calls().reached(F) &&
           !F.hasLocalLinkage() && !isBorrowed(F);
  }

  /// A library may call its own exported functions. Those stand beside the ones
  /// that it does not call, in their class or namespace and their file.
  void addTheirPeers(std::vector<const llvm::Function *> &Uncalled) const {
    auto PlaceOf = [&](const llvm::Function &F) {
      return std::pair(classOf(E.functions()[F].Name), locationOf(F).File);
    };
    std::set<std::pair<std::string, std::string>> Places;
    for (const llvm::Function *F : Uncalled)
      if (!E.functions()[*F].Name.Base.starts_with('~'))
        Places.insert(PlaceOf(*F));
    for (const llvm::Function &F : E.program().Code)
      if (isVisible(F) && isCalled(F) && F.hasFnAttribute(attr::Interface) &&
          !F.hasLinkOnceLinkage() && Places.contains(PlaceOf(F)))
        Uncalled.push_back(&F);
  }

  /// Returns the state that they started from, if any reaches CUDA.
  std::optional<State>
  runUncalled(const State &Initial,
              llvm::ArrayRef<const llvm::Function *> Uncalled) {
    const llvm::SaveAndRestore<bool> Dead(E.stack().enclosing().NeverCalled,
                                          Main != nullptr);
    std::optional<State> Start;
    if (llvm::any_of(Uncalled, [&](const auto *F) { return reachesGpu(*F); })) {
      std::vector<const llvm::Function *> SetUp = constructorsFor(Uncalled);
      std::erase_if(SetUp, [](const auto *F) { return !isCallback(*F); });
      llvm::append_range(SetUp, Uncalled);
      Start = prepare(Initial, SetUp);
    }
    for (const llvm::Function *F : Uncalled) {
      const OpenCall Call = openCallOf(E, *F, EntryKind::Direct);
      if (reachesGpu(*F)) {
        Orders.add(Call, runEntry(Call, *Start));
      } else if (!Main) {
        E.callbacks().noteUnseenCaller(*F);
        if (!initializesModule(*F))
          Orders.add(Call, {});
      }
    }
    if (Start)
      Orders.startFrom(*Start);
    if (!Main)
      for (const llvm::GlobalVariable &Table : E.program().Code.globals())
        if (Table.hasExternalLinkage() && Table.hasInitializer())
          E.callbacks().noteExport(Start.value_or(Initial),
                                   Runner.addressOf(Table));
    return Start;
  }

  /// Whether `F`, which cannot reach CUDA, is the first to name a function that
  /// can. Then it does no more than register that, and is called once.
  bool initializesModule(const llvm::Function &F) {
    std::size_t Next = Named.size();
    bool Registers = false;
    for (Named.insert(&F); Next < Named.size(); ++Next) {
      const auto *Other = llvm::dyn_cast<llvm::Function>(Named[Next]);
      if (Other && reachesGpu(*Other))
        Registers = true;
      else
        addNamedBy(*Named[Next], Named);
    }
    return Registers;
  }

  void runCallbacks(State S) {
    std::vector<OpenCall> Calls =
        bindCallbacks(E, S, E.callbacks().registrations(S));
    const std::size_t Bound = Calls.size();
    // These were handed over in some way that was not followed, or perhaps only
    // called through a pointer that was lost.
    const auto HandedOver = E.callbacks().handedOver();
    for (const llvm::Function &F : E.program().Code)
      if (((E.callbacks().sawUnknownTarget() && !isBorrowed(F)) ||
           HandedOver.contains(&F)) &&
          (Main ? reachesGpu(F) : isOwn(F)) && !E.calls().reached(F) &&
          isCallback(F))
        Calls.push_back(callOfUnbound(S, F));
    if (llvm::none_of(Calls, [&](const OpenCall &Call) {
          return usesGpu(*Call.Function);
        })) {
      // They may still meet the work of an exported function.
      for (const OpenCall &Call : Calls)
        Orders.add(Call, {});
      return;
    }

    const std::vector<const llvm::Function *> SetUp = setUpFor(Calls);
    S = prepare(std::move(S), SetUp);
    for (const auto &[Index, Call] : llvm::enumerate(Calls)) {
      // It has turned out to be a part of an earlier one.
      if (Index >= Bound && E.calls().reached(*Call.Function) &&
          !llvm::is_contained(SetUp, Call.Function))
        continue;
      Outcomes Ends = usesGpu(*Call.Function) ? runEntry(Call, S) : Outcomes();
      if (Index < Bound || HandedOver.contains(Call.Function))
        Orders.add(Call, std::move(Ends));
    }
    Orders.startFrom(S);
  }

  /// A method gets an object of its class that the program has handed over.
  OpenCall callOfUnbound(const State &S, const llvm::Function &F) {
    OpenCall Call = openCallOf(E, F, EntryKind::Callback);
    if (const Value Object = E.handed().find(S, classOfThis(F));
        Main && Object.defined())
      Call.Arguments[F.hasStructRetAttr()] = Object;
    return Call;
  }

  /// What runs before `Calls`. A plug-in allocates in a callback of its own.
  std::vector<const llvm::Function *>
  setUpFor(llvm::ArrayRef<OpenCall> Calls) const {
    const auto Callbacks =
        llvm::map_to_vector(Calls, std::mem_fn(&OpenCall::Function));
    std::vector<const llvm::Function *> SetUp = constructorsFor(Callbacks);
    for (const llvm::Function *F : Callbacks)
      if (!Main && isOwn(*F) && setsUp(E.functions()[*F]) &&
          !llvm::is_contained(SetUp, F))
        SetUp.push_back(F);
    return SetUp;
  }

  /// Those of the classes that have `Methods`, which a binding such
  /// as pybind11's may be the only caller of.
  std::vector<const llvm::Function *>
  constructorsFor(llvm::ArrayRef<const llvm::Function *> Methods) const {
    std::set<std::string> Classes;
    for (const llvm::Function *Method : Methods)
      Classes.insert(classOf(E.functions()[*Method].Name));
    std::vector<const llvm::Function *> Found;
    for (const llvm::Function &F : E.program().Code)
      if (const FunctionName &Name = E.functions()[F].Name;
          (isOwn(F) || isImplicitDefault(F)) && isConstructor(Name) &&
          !E.calls().reached(F) && Classes.contains(classOf(Name)))
        Found.push_back(&F);
    return Found;
  }

  /// It runs the initialisers of the members, which the user wrote.
  static bool isImplicitDefault(const llvm::Function &Constructor) {
    return Constructor.hasFnAttribute(attr::Implicit) &&
           !isSystem(Constructor) && Constructor.arg_size() == 1;
  }

  bool isOwn(const llvm::Function &F) const {
    return umguard::isOwn(E.functions(), F);
  }

  bool usesGpu(const llvm::Function &F) const {
    return has(E.functions()[F].All, Traits::Gpu);
  }

  bool reachesGpu(const llvm::Function &F) const {
    return isOwn(F) && usesGpu(F);
  }

  /// What a caller may have done before: anything to the variables, and each of
  /// the calls that set memory or streams up.
  State prepare(State S, std::vector<const llvm::Function *> Entries) {
    // What returns a handle comes before what takes one.
    std::ranges::stable_partition(Entries, [&](const llvm::Function *F) {
      return isConstructor(E.functions()[*F].Name) ||
             F->getReturnType()->isPointerTy();
    });
    bool MayAttach = attachesOutsideConstructors();
    for (const llvm::Function *F : Entries) {
      const Traits All = E.functions()[*F].All;
      const bool Constructs = isConstructor(E.functions()[*F].Name);
      const bool Keeps = !E.functions().variables().namedBy(*F).empty() ||
                         isMethod(*F) ||
                         (!Main && setsUp(E.functions()[*F]) &&
                          canKeepState(E.functions(), *F));
      if (!Keeps || !has(All, Traits::Allocates) ||
          (has(All, Traits::Frees) && !Constructs))
        continue;
      // Its objects must not be those of the same function as an entry point.
      const CallStack::Scope Earlier(E.stack(), 0);
      Outcomes Idle;
      for (Outcome &End :
           runOpenCall(E, S, openCallOf(E, *F, EntryKind::Direct)))
        E.paths().add(Idle, {whenIdle(std::move(End.After), S), {}});
      MayAttach |= Idle.size() > 1 && has(All, Traits::Attaches);
      if (!Idle.empty())
        S = std::move(Idle.front().After);
    }
    S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &) {
      const ObjectKind Kind = E.memory().kind(Id);
      if (Kind == ObjectKind::External || Kind == ObjectKind::Global)
        havocUnwritten(S, Id);
      // Another entry point may have attached it since.
      if (Kind == ObjectKind::Managed && MayAttach)
        E.memory().editObject(S, Id).Attachment = Confidence::may();
    });
    for (const llvm::GlobalVariable &Variable : E.program().Code.globals())
      if (!Variable.isConstant() && !Variable.getName().starts_with("llvm.") &&
          !isStaticGuard(Variable) && mayChange(Variable) &&
          !S.Heap.get(Runner.addressOf(Variable).Base))
        E.memory().havoc(S, Runner.addressOf(Variable));
    return S;
  }

  bool attachesOutsideConstructors() const {
    return llvm::any_of(E.program().Code, [&](const llvm::Function &F) {
      const FunctionInfo &Info = E.functions()[F];
      return isOwn(F) && has(Info.All, Traits::Attaches) &&
             !isConstructor(Info.Name) && (!isCalled(F) || isCallback(F));
    });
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

  Outcomes runEntry(const OpenCall &Call, State S) {
    const llvm::Function &F = *Call.Function;
    E.observers().announce(&Observer::onEntry, S, Call.Kind);
    Outcomes Ends = runOpenCall(E, std::move(S), Call);
    if (E.budget().exhausted() && !isOwn(F))
      E.gaps().add({Call.Loc,
                    Call.Name + " was not analysed in full: " +
                        E.budget().explainExhaustion(),
                    GapKind::Budget});
    // One that only gives a hint has no work to give up.
    const bool HasWork =
        has(E.functions()[F].All, Traits::Launches | Traits::Allocates);
    for (Outcome &End : Ends) {
      E.observers().announce(&Observer::onExit, End.After,
                             HasWork && reportsFailure(F, End)
                                 ? ExitKind::Failure
                                 : ExitKind::Return);
      if (!Main)
        E.callbacks().noteExport(End.After, End.Result);
      End.After.Heap.forEach(
          [&](ObjectId Id, const Shared<ObjectState> &Object) {
            if (E.memory().kind(Id) == ObjectKind::Managed &&
                End.After.Path.truth(Object->Freed) != true)
              E.memory().info(Id).Escaped = true;
            if (!Main && E.memory().kind(Id) == ObjectKind::External)
              E.callbacks().noteExport(End.After, Value::address(Id));
          });
    }
    return Ends;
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
  CallOrders Orders{E};
  /// What the exported functions that cannot reach CUDA mention.
  llvm::SetVector<const llvm::Value *> Named;
  /// Null in a library.
  const llvm::Function *const Main = E.program().Code.getFunction("main");
};

} // namespace

void runOpenEntries(Engine &E, const State &Initial, const State &SetUp) {
  OpenEntries(E).run(Initial, SetUp);
}

} // namespace umguard
