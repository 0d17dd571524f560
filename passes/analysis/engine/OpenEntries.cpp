#include "passes/analysis/engine/OpenEntries.h"

#include "passes/analysis/engine/CallOrders.h"
#include "passes/analysis/engine/EntryRunner.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/ir/TypeInfo.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

namespace {

bool isConstructor(const FunctionName &Name) {
  return Name.Qualified.ends_with(Name.Base + "::" + Name.Base);
}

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
      if (isOwn(F) && F.getName() != "main" && !E.calls().reached(F) &&
          !F.hasLocalLinkage() && !isBorrowed(F) &&
          (Main ? F.use_empty() : !isCalled(F)))
        Uncalled.push_back(&F);
    std::optional<State> Start = runUncalled(Initial, Uncalled);
    // Nothing calls those of a program, so their order is of no concern.
    if (Main) {
      Returns.clear();
      Followers.clear();
    }
    runCallbacks(Main || !Start ? SetUp : *Start);
    if (Main || !offersWait(E.functions(), Followers))
      runCallOrders(E, Returns, Followers);
  }

private:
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
      const OpenCall Call = callOf(*F, EntryKind::Direct);
      addFollower(Call);
      if (reachesGpu(*F))
        runEntry(Call, *Start);
      // A module's initialiser may do no more than register its functions.
      else if (!Main)
        E.callbacks().noteUnseenCaller(*F);
    }
    if (!Main)
      for (const llvm::GlobalVariable &Table : E.program().Code.globals())
        if (Table.hasExternalLinkage() && Table.hasInitializer())
          E.callbacks().noteExport(Start.value_or(Initial),
                                   Runner.addressOf(Table));
    return Start;
  }

  void runCallbacks(State S) {
    std::vector<OpenCall> Calls = bindCallbacks(S);
    const std::size_t Bound = Calls.size();
    // These were handed over in some way that was not followed, or perhaps only
    // called through a pointer that was lost.
    const auto HandedOver = E.callbacks().handedOver();
    for (const llvm::Function &F : E.program().Code)
      if (((E.callbacks().sawUnknownTarget() && !isBorrowed(F)) ||
           HandedOver.contains(&F)) &&
          (Main ? reachesGpu(F) : isOwn(F)) && !E.calls().reached(F) &&
          isCallback(F))
        Calls.push_back(callOf(F, EntryKind::Callback));
    if (llvm::none_of(Calls, [&](const OpenCall &Call) {
          return usesGpu(*Call.Function);
        }))
      return;

    S = prepare(std::move(S), constructorsFor(llvm::to_vector(llvm::map_range(
                                  Calls, std::mem_fn(&OpenCall::Function)))));
    for (const auto &[Index, Call] : llvm::enumerate(Calls)) {
      if (Index >= Bound && E.calls().reached(*Call.Function))
        continue;
      const bool IsRegistered =
          Index < Bound || HandedOver.contains(Call.Function);
      const std::size_t Known = Returns.size();
      if (usesGpu(*Call.Function))
        runEntry(Call, S);
      if (IsRegistered)
        addFollower(Call);
      else
        Returns.erase(Returns.begin() + static_cast<std::ptrdiff_t>(Known),
                      Returns.end());
    }
  }

  /// The calls of the callbacks whose context is known. Adds to `S` the copies
  /// that the library has kept.
  std::vector<OpenCall> bindCallbacks(State &S) {
    std::vector<OpenCall> Calls;
    for (const auto &[Handed, Loc, Then] : E.callbacks().registrations(S)) {
      const llvm::Function &F = *Handed.Function;
      const llvm::Function *Own = findOwnCallee(F);
      // What the program calls itself has been checked with its real arguments.
      if (!Own || E.calls().reached(*Own) ||
          E.functions()[F].Name.Base.starts_with('~'))
        continue;
      // A library's table is as good as its exported functions.
      OpenCall &Call = Calls.emplace_back(
          callOf(F, Main ? EntryKind::Callback : EntryKind::Direct));
      if (isFunctionInvoker(F)) {
        Call.Name = "this callback";
        Call.Loc = Loc.File.empty() ? locationOf(*Own) : Loc;
      }
      if (Handed.Context.defined())
        Call.Arguments[Handed.Parameter] = keepAlive(S, Then, Handed);
    }
    return Calls;
  }

  /// Brings back what the context led to when it was registered, and what has
  /// since been destroyed: the library holds a copy or a reference. Returns the
  /// context as the library has it.
  Value keepAlive(State &S, const State &Then, const Closure &Handed) {
    Memory &Mem = E.memory();
    for (const Value &Address : Mem.reachable(Then, Handed.Context))
      if (const auto &Now = S.Heap.get(Address.Base);
          !Now || !Now->Freed.isNull())
        S.Heap.edit(Address.Base) = Then.Heap.get(Address.Base);
    if (!isFunctionInvoker(*Handed.Function))
      return Handed.Context;
    // The variable that held it may have been given another target.
    const ObjectId Copy = Mem.name(Digest(Handed.Function, Handed.Context),
                                   {.Kind = ObjectKind::Heap});
    S.Heap.edit(Copy) =
        Shared<ObjectState>(Mem.object(Then, Handed.Context.Base));
    return Value::address(Copy, Handed.Context.Offset);
  }

  /// `F` if it is the user's, or else the nearest such function that it calls.
  const llvm::Function *findOwnCallee(const llvm::Function &F) const {
    llvm::SetVector<const llvm::Function *> Seen;
    Seen.insert(&F);
    const llvm::Function *Own = nullptr;
    for (std::size_t Next = 0; Next < Seen.size(); ++Next) {
      if (!isOwn(*Seen[Next]))
        Seen.insert(E.functions()[*Seen[Next]].Callees.begin(),
                    E.functions()[*Seen[Next]].Callees.end());
      // A call through a pointer has many possible targets.
      else if (!Own || E.calls().reached(*Own))
        Own = Seen[Next];
    }
    return Own;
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
          isOwn(F) && isConstructor(Name) && !E.calls().reached(F) &&
          Classes.contains(classOf(Name)))
        Found.push_back(&F);
    return Found;
  }

  OpenCall callOf(const llvm::Function &F, EntryKind Kind) {
    return {&F, receiver(F), Kind, quoted(E.functions()[F].Name.Qualified),
            locationOf(F)};
  }

  /// What only sets up is called before the work begins.
  void addFollower(const OpenCall &Call) {
    const FunctionInfo &Info = E.functions()[*Call.Function];
    if (!isConstructor(Info.Name) &&
        (has(Info.All, Traits::Launches) || !has(Info.All, Traits::Allocates)))
      Followers.push_back(Call);
  }

  bool isOwn(const llvm::Function &F) const {
    return !F.isDeclaration() && isUserCode(F) && !E.functions()[F].Model;
  }

  bool usesGpu(const llvm::Function &F) const {
    return has(E.functions()[F].All, Traits::Gpu);
  }

  bool reachesGpu(const llvm::Function &F) const {
    return isOwn(F) && usesGpu(F);
  }

  /// All methods of a class get the same object, so that what its constructor
  /// allocates is known in the others.
  llvm::SmallVector<Value, 4> receiver(const llvm::Function &F) {
    llvm::SmallVector<Value, 4> Arguments;
    for (const llvm::Argument &Parameter : F.args()) {
      Arguments.push_back(Parameter.getName() == "this"
                              ? Value::address(objectOf(exactScopeOf(F)))
                              : Value());
    }
    return Arguments;
  }

  /// Its members are unknown. Its virtual functions are the class's own, unless
  /// it may be a part of some other class.
  ObjectId objectOf(const std::string &Class) {
    Memory &Mem = E.memory();
    const ObjectId Id = Mem.name(Digest(std::hash<std::string>()(Class)), {});
    if (Mem.info(Id).Initial)
      return Id;
    ObjectState Object;
    Object.Bytes.Fill = unknownBytes(E.values());
    if (const auto *Table = findLeafTable(E.program().Code, Class))
      Object.Bytes.write(
          E.values(), 0, PointerSize,
          Value::address(Runner.addressOf(*Table).Base, 2 * PointerSize));
    Mem.info(Id).Initial = Shared<ObjectState>(std::move(Object));
    return Id;
  }

  /// What a caller may have done before: anything to the variables, and each of
  /// the calls that set memory or streams up.
  State prepare(State S, llvm::ArrayRef<const llvm::Function *> Entries) {
    bool MayAttach = attachesOutsideConstructors();
    for (const llvm::Function *F : Entries) {
      const Traits All = E.functions()[*F].All;
      const bool Constructs = isConstructor(E.functions()[*F].Name);
      const bool Keeps =
          !E.functions().variables().namedBy(*F).empty() ||
          llvm::any_of(receiver(*F), std::mem_fn(&Value::defined));
      if (!Keeps || !has(All, Traits::Allocates) ||
          (has(All, Traits::Frees) && !Constructs))
        continue;
      // Its objects must not be those of the same function as an entry point.
      const CallStack::Scope Earlier(E.stack(), 0);
      Outcomes Idle;
      for (Outcome &End : Runner.enter(S, Runner.addressOf(*F), receiver(*F))) {
        // Its work is over, and what it attached stays so.
        Ownership Gpu = End.After.gpu();
        Gpu.assumeComplete([](const Work &) { return true; });
        End.After.Now = S.Now;
        End.After.editGpu() = std::move(Gpu);
        End.After.Facts.takeThreadFacts(S.Facts);
        E.paths().add(Idle, {std::move(End.After), {}});
      }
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

  void runEntry(const OpenCall &Call, State S) {
    const llvm::Function &F = *Call.Function;
    E.observers().announce(&Observer::onEntry, S, Call.Kind);
    Outcomes Ends =
        Runner.enter(std::move(S), Runner.addressOf(F), Call.Arguments);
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
      // Work on a stream that the caller gave is the caller's to wait for.
      if (llvm::any_of(End.After.gpu().pending(), [&](const Work &W) {
            return W.Kind == WorkKind::Active && (Main || !isForeign(W.On.Id));
          }))
        Returns.push_back({Call, End.After});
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
  std::vector<PendingReturn> Returns;
  /// What may be called after one of `Returns`.
  std::vector<OpenCall> Followers;
  /// Null in a library.
  const llvm::Function *const Main = E.program().Code.getFunction("main");
};

} // namespace

void runOpenEntries(Engine &E, const State &Initial, const State &SetUp) {
  OpenEntries(E).run(Initial, SetUp);
}

} // namespace umguard
