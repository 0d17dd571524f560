#include "passes/summary/PointsTo.h"

#include "passes/frontend/parse/Attributes.h"
#include "passes/ir/CxxAbi.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/summary/DescribedFlow.h"
#include "passes/summary/Helpers.h"
#include "passes/summary/PlainStrings.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

/// Connects each call with its targets. A new target can reveal more, so that
/// is repeated for the indirect calls until none is found.
class PointsTo::Solver {
public:
  Solver(const Module &Code, const FunctionTable &Table, PointsTo &Result,
         PointerGraph &Graph, DenseSet<const Function *> Copied)
      : Code(Code), Table(Table), Result(Result), Graph(Graph),
        Copied(std::move(Copied)) {}

  void run() {
    for (const GlobalVariable &Variable : Code.globals())
      if (Variable.hasInitializer() && !isTypeData(Variable))
        Graph.initialize(Graph[&Variable].Target, *Variable.getInitializer());
    for (const Function &F : Code)
      if (hasOwnBody(F, info(F)))
        addBody(F);
    while (connectNewTargets()) {
    }
    for (const Function &F : Code)
      if (hasOwnBody(F, info(F)) && !Called.contains(&F) &&
          F.getName() != "main")
        for (const Argument &Parameter : F.args())
          Graph.flow().addEdge(PointerGraph::unseen().Flow,
                               Graph[&Parameter].Flow);
    const std::vector<ValueFlow::Node> Passed = gatherLaunchArguments();
    const std::vector<Origins> Solved = Graph.flow().solve(Graph.classes());
    for (auto [Launch, All] : zip(Launches, Passed))
      if ((Solved[All.Index] & Origins::Pageable) != Origins::None)
        Result.PassPageable.insert(Launch.Call);
    auto ForEachRegister = [&](auto Visit) {
      for (const auto &[V, Node] : Graph.values())
        Visit(V, Solved[Node.Flow.Index]);
      for (const auto &[V, Within, Flow] : Graph.copiedValues())
        Visit(V, Solved[Flow.Index]);
    };
    ForEachRegister([&](const llvm::Value *V, Origins From) {
      if ((From & Origins::Managed) != Origins::None)
        Result.Known[V] = Origins::Managed;
    });
    ForEachRegister([&](const llvm::Value *V, Origins From) {
      if (const auto Found = Result.Known.find(V); Found != Result.Known.end())
        Found->second |= From;
    });
    findCallsApart(Solved);
  }

private:
  struct CallSite {
    const CallBase *Call;
    Reading Within;
  };

  /// A call through a pointer, by the program or by a library on its behalf.
  struct IndirectCall : CallSite {
    Place Callee;
    /// For a callback: the pointers that it may be given, in any position.
    std::optional<SmallVector<Tracked, 2>> Context = {};
    /// The functions of the class that have been looked at.
    std::size_t Examined = 0;
    bool IsOpen = false;
  };

  const FunctionInfo &info(const Function &F) const {
    return Table.find(&F)->second;
  }

  CallSite siteOf(const CallBase &Call) const {
    return {&Call, Graph.reading()};
  }

  /// The call for which `R` was begun.
  const CallSite &callerOf(Reading R) const {
    return Callers[llvm::to_underlying(R)];
  }

  /// Notes that `R`, and so the readings that led to it, may meet managed
  /// memory.
  void noteMeeting(Reading R) {
    for (; R != Reading::Shared && !Meeting.test(llvm::to_underlying(R));
         R = callerOf(R).Within)
      Meeting.set(llvm::to_underlying(R));
  }

  void findCallsApart(ArrayRef<Origins> Solved) {
    // A helper can name a variable without taking it into a register.
    if (any_of(Code.globals(), [](const GlobalVariable &Variable) {
          return Variable.hasAttribute(attr::ManagedVariable);
        }))
      return;
    for (const auto &[V, Within, Flow] : Graph.copiedValues())
      if (V->getType()->isPointerTy() &&
          (Solved[Flow.Index] & Origins::Managed) != Origins::None)
        noteMeeting(Within);
    for (const IndirectCall &Site : Indirect)
      noteMeeting(Site.Within);
    for (const CallSite &Site : drop_begin(Callers))
      Result.Apart.insert(Site.Call);
    for (const unsigned Index : Meeting.set_bits())
      Result.Apart.erase(Callers[Index].Call);
  }

  Reading beginReading(const CallBase &Call) {
    Callers.push_back(siteOf(Call));
    Meeting.push_back(false);
    return Graph.newReading();
  }

  /// For each launch, a register that receives all the pointers that it passes.
  std::vector<ValueFlow::Node> gatherLaunchArguments() {
    std::vector<ValueFlow::Node> Passed;
    for (const auto [Launch, Within] : Launches) {
      const auto Scope = Graph.enter(Within);
      const ValueFlow::Node All =
          Passed.emplace_back(Graph.flow().createRegister());
      for (const Use &Given : Launch->args())
        if (Launch->isByValArgument(Given.getOperandNo()) ||
            Given->getType()->isAggregateType())
          for (Place Part : Graph.classes().partsOf(Graph[Given].Target))
            Graph.flow().addEdge(ValueFlow::contents(Part), All);
        else if (Given->getType()->isPointerTy())
          Graph.flow().addEdge(Graph[Given].Flow, All);
    }
    return Passed;
  }

  void addCharacters(const Instruction &I) {
    if (const auto *Load = dyn_cast<LoadInst>(&I)) {
      Result.CharacterLoads.insert(Load);
      Graph.assign(Graph[Load], Characters);
      Graph.flow().addEdge(Graph[Load->getPointerOperand()].Flow,
                           Graph[Load].Flow);
    }
  }

  void addBody(const Function &F) {
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);

      if (Strings.movesPointer(I))
        addCharacters(I);
      else if (!Call)
        // The visitor takes mutable instructions, though it changes none.
        Graph.visit(const_cast<Instruction &>(I));
      else if (const Function *Callee = directCallee(*Call))
        connect(*Call, *Callee);
      else if (Call->isIndirectCall())
        Indirect.push_back(
            {siteOf(*Call), Graph[Call->getCalledOperand()].Target});
    }
  }

  void connectIntrinsic(const CallBase &Call) {
    if (const auto *Copy = dyn_cast<MemTransferInst>(&Call))
      Graph.copyBytes(*Copy);
    else if (isa<VAStartInst>(Call))
      Graph.escape(Call.getArgOperand(0));
    else if (Call.arg_size() &&
             Call.getType() == Call.getArgOperand(0)->getType())
      Graph.assign(Graph[&Call], Graph[Call.getArgOperand(0)], *Call.getType());
  }

  void connectUnseen(const CallBase &Call) {
    for (const llvm::Value *Given : Call.args())
      Graph.escape(Given);
    Graph.assign(Graph[&Call], PointerGraph::unseen(), *Call.getType());
  }

  void connectBody(const CallBase &Call, const Function &Callee) {
    Called.insert(&Callee);
    const Reading Inner = Copied.contains(&Callee) && directCallee(Call)
                              ? beginReading(Call)
                              : Reading::Shared;
    for (unsigned I = 0; I < Call.arg_size(); ++I) {
      const llvm::Value *Given = Call.getArgOperand(I);
      if (I >= Callee.arg_size()) {
        Graph.escape(Given);
      } else if (const Argument *Parameter = Callee.getArg(I);
                 Parameter->hasByValAttr()) {
        Graph.assign(
            registerIn(Inner, *Parameter),
            {Graph.allocate(Origins::Pageable).Flow, Graph[Given].Target});
      } else if (Strings.isReference(*Parameter)) {
        Graph.flow().addEdge(Graph[Given].Flow,
                             registerIn(Inner, *Parameter).Flow);
      } else if (!isa<ConstantData>(Given) &&
                 PointerGraph::canHoldAddress(*Given->getType())) {
        Graph.assign(registerIn(Inner, *Parameter), Graph[Given],
                     *Given->getType());
      }
    }
    if (PointerGraph::canHoldAddress(*Call.getType())) {
      const Tracked Returned = Graph[&Call];
      const auto Scope = Graph.enter(Inner);
      Graph.assign(Returned, Graph.resultOf(Callee), *Call.getType());
    }
    if (Inner == Reading::Shared)
      return;
    const auto Scope = Graph.enter(Inner);
    const std::size_t Deferred = Indirect.size() + Launches.size();
    addBody(Callee);
    if (Deferred == Indirect.size() + Launches.size())
      Graph.close(Inner);
  }

  Tracked registerIn(Reading Within, const Argument &Parameter) {
    const auto Scope = Graph.enter(Within);
    return Graph[&Parameter];
  }

  void addCallback(const CallBase &Call, const FunctionInfo &Callee) {
    using libraries::Role;
    const libraries::BoundCall Bound = Callee.bind(Call);
    AliasClasses &Classes = Graph.classes();
    if (Callee.Model->HandledBy == libraries::Handler::StartThread) {
      // The body is the third virtual function of what a `unique_ptr` owns.
      const Tracked Closure = Graph.storedAt(
          Graph[Call.getArgOperand(*Bound.find(Role::CallbackData))].Target);
      const Place Body = Classes.member(Classes.pointee(Closure.Target), 16);
      Indirect.push_back({siteOf(Call), Classes.pointee(Body), {{Closure}}});
      return;
    }
    const std::optional<unsigned> Index = Bound.find(Role::Callback);
    if (!Index)
      return;
    const llvm::Value *Callback = Call.getArgOperand(*Index);
    if (const auto *Outlined = dyn_cast<Function>(Callback);
        Outlined && Callee.Model->HandledBy == libraries::Handler::ForkTeam) {
      // After two numbers, a parallel region gets the rest of the arguments.
      for (auto [Parameter, Given] : zip(drop_begin(Outlined->args(), 2),
                                         drop_begin(Call.args(), *Index + 1)))
        Graph.assign(registerIn(Reading::Shared, Parameter), Graph[Given],
                     *Given->getType());
      noteTarget(Call, *Outlined);
      Called.insert(Outlined);
      return;
    }
    SmallVector<Tracked, 2> Context;
    for (unsigned I = 0; I < Call.arg_size(); ++I)
      if (I != *Index && Call.getArgOperand(I)->getType()->isPointerTy() &&
          Bound.find(Role::CallbackData).value_or(I) == I)
        Context.push_back(Graph[Call.getArgOperand(I)]);
    Indirect.push_back(
        {siteOf(Call), Graph[Callback].Target, std::move(Context)});
  }

  void connect(const CallBase &Call, const Function &Callee) {
    if (isKernel(Callee)) {
      Launches.push_back(siteOf(Call));
    } else if (Callee.isIntrinsic()) {
      connectIntrinsic(Call);
    } else if (const FunctionInfo &Info = info(Callee); Info.Model) {
      addDescribedFlow(Graph, Call, Info);
      addCallback(Call, Info);
      if (!Info.Model->CpuReaches.empty())
        noteMeeting(Graph.reading());
    } else if (hasOwnBody(Callee, Info)) {
      connectBody(Call, Callee);
    } else if (!Call.doesNotReturn()) {
      connectUnseen(Call);
    }
  }

  void noteTarget(const CallBase &Call, const Function &Target) {
    if (auto &Known = Result.Targets[&Call]; !is_contained(Known, &Target))
      Known.push_back(&Target);
  }

  /// Returns whether `Target` is new.
  bool addTarget(const IndirectCall &Site, const Function &Target) {
    const CallBase &Call = *Site.Call;
    if ((!Site.Context && !Result.Filter.allows(Call, Target)) ||
        !Connected.insert({&Call, Site.Within, &Target}).second)
      return false;
    noteTarget(Call, Target);
    if (!Site.Context) {
      const auto Scope = Graph.enter(Site.Within);
      connect(Call, Target);
      return true;
    }
    if (const GlobalVariable *Real = holderOfOnceFunction(&Target))
      Indirect.push_back({{&Call, Site.Within},
                          Graph.classes().pointee(Graph[Real].Target),
                          SmallVector<Tracked, 2>()});
    Called.insert(&Target);
    for (const Argument &Parameter : Target.args())
      for (const Tracked &Given : *Site.Context)
        Graph.assign(Graph[&Parameter], Given, *Parameter.getType());
    return true;
  }

  bool connectNewTargets() {
    bool Found = false;
    // Connecting a call can add to the list.
    for (std::size_t I = 0; I < Indirect.size(); ++I) {
      const IndirectCall Site = Indirect[I];
      // A system library that calls what another part of it made, such as a
      // locale's facet, does not get to the user's functions that way.
      if (!Site.Context && isSystem(*Site.Call->getFunction()) &&
          isVirtualCall(*Site.Call) &&
          Graph.classes().find(Site.Callee) == AliasClasses::Unseen)
        continue;
      const std::size_t Count = Graph.classes().functions(Site.Callee).size();
      if (std::exchange(Indirect[I].Examined, Count) != Count)
        for (const Function *F :
             to_vector(Graph.classes().functions(Site.Callee)))
          Found |= addTarget(Site, *F);
    }
    return Found || Graph.classes().linkContainers() || connectOpenCalls();
  }

  /// A pointer that came from out of view, or that nothing in view sets, may
  /// lead anywhere.
  bool connectOpenCalls() {
    bool Found = false;
    for (std::size_t I = 0, Count = Indirect.size(); I < Count; ++I) {
      IndirectCall &Site = Indirect[I];
      const CallBase &Call = *Site.Call;
      if (Site.Context || Site.IsOpen ||
          (Graph.classes().find(Site.Callee) != AliasClasses::Unseen &&
           Result.Targets.contains(&Call)))
        continue;
      Found = Site.IsOpen = true;
      Result.Open.insert(&Call);
      const auto Scope = Graph.enter(Site.Within);
      if (const Function *Named = declaredCallee(Call);
          Named && info(*Named).Model)
        connect(Call, *Named);
      else
        connectUnseen(Call);
    }
    return Found;
  }

  const Module &Code;
  const FunctionTable &Table;
  PointsTo &Result;
  PointerGraph &Graph;
  /// These are read anew for each direct call.
  const DenseSet<const Function *> Copied;
  const PlainStrings Strings{Code, Table};
  /// Those of all plain strings.
  const Tracked Characters = Graph.allocate(Origins::Pageable);
  std::vector<IndirectCall> Indirect;
  std::vector<CallSite> Launches;
  /// These two are indexed by the reading.
  std::vector<CallSite> Callers{1};
  BitVector Meeting{1};
  DenseSet<std::tuple<const CallBase *, Reading, const Function *>> Connected;
  DenseSet<const Function *> Called;
};

PointsTo::PointsTo(const Module &Code, const FunctionTable &Table)
    : Filter(Code) {
  PointerGraph Graph(Code.getDataLayout());
  Solver(Code, Table, *this, Graph, findHelpers(Code, Table)).run();
}

PointsTo::PointsTo(const Module &Code, const FunctionTable &Table,
                   PointerGraph &Graph)
    : Filter(Code) {
  Solver(Code, Table, *this, Graph, {}).run();
}

ArrayRef<const Function *> PointsTo::targetsOf(const CallBase &Call) const {
  const auto Found = Targets.find(&Call);
  return Found == Targets.end() ? ArrayRef<const Function *>() : Found->second;
}

} // namespace umguard
