#include "passes/rewrite/reach/Reach.h"

#include "passes/frontend/parse/Attributes.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/rewrite/reach/CallCopies.h"
#include "passes/summary/PointerGraph.h"
#include "passes/summary/PointsTo.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace umguard::rewrite {
namespace {

using libraries::Handler;
using libraries::Role;

/// The call, and then each that has the function of the last one to itself.
llvm::SmallSetVector<const llvm::CallBase *, 8>
chainOf(const llvm::CallBase &Innermost) {
  llvm::SmallSetVector<const llvm::CallBase *, 8> Chain;
  for (const llvm::CallBase *Call = &Innermost; Call && Chain.insert(Call);)
    Call = soleCaller(*Call->getFunction());
  return Chain;
}

CallPath pathTo(const llvm::CallBase &Innermost) {
  CallPath Path;
  for (const llvm::CallBase *Call : chainOf(Innermost))
    if (isUserCode(*Call->getFunction()))
      Path.push_back(locationOf(*Call));
  return Path;
}

const llvm::Function *rootOf(const llvm::CallBase &Call) {
  return chainOf(Call).back()->getFunction();
}

/// "table" for `ns::table`, and for a static local of that name.
std::string unqualifiedName(const llvm::GlobalVariable &Variable) {
  const std::string Name = llvm::demangle(Variable.getName().split('.').first);
  const llvm::StringRef Untagged = llvm::StringRef(Name).split("[abi:").first;
  return Untagged.substr(Untagged.rfind(':') + 1).str();
}

/// Whether the GPU may use what the call is given, now or later.
bool givesToGpu(const libraries::Description &Callee) {
  return Callee.Launches || Callee.has(Role::Graph) ||
         (Callee.usesGpu() && (!Callee.Keeps || !Callee.Keeps->empty()));
}

/// Whether the call does no more than look at the address that it is given.
bool inspects(const libraries::Description &Callee) {
  return Callee.usesGpu() && !givesToGpu(Callee) && !Callee.has(Role::Freed) &&
         !Callee.has(Role::Callback) && Callee.Hints == libraries::Hint::None;
}

/// The operands of a subtraction of two addresses in the user's code.
using Difference = std::array<const llvm::Value *, 2>;

std::optional<Difference> asDifference(const llvm::Instruction &I) {
  using namespace llvm::PatternMatch;
  const llvm::Value *A = nullptr, *B = nullptr;
  if (match(&I, m_Sub(m_PtrToInt(m_Value(A)), m_PtrToInt(m_Value(B)))) &&
      isUserCode(*I.getFunction()))
    return Difference{A, B};
  return std::nullopt;
}

class ReachFinder {
public:
  ReachFinder(const llvm::Module &Code, const FunctionTable &Table);

  std::vector<Reach> run();

private:
  /// A call of a kernel, or of a described function.
  struct KnownCall {
    const llvm::CallBase *At;
    /// Null for a kernel.
    const FunctionInfo *Callee;
  };

  void addCall(const llvm::CallBase &Call, const llvm::Function &Callee);
  void openEntryPoints(const llvm::DenseSet<const llvm::Function *> &Called);
  ValueFlow::Node productOf(const KnownCall &Allocation);
  void findContainers();
  void follow(ValueFlow::Node Pointer);
  bool mayPointToIt(const llvm::Value &V) const;
  bool mayLeadToIt(const llvm::Value &V) const;
  void addCallsOnIt(const llvm::CallBase &Allocation, bool InDeviceVariable,
                    Reach &Into) const;
  bool isWrittenOut(const KnownCall &Output) const;
  Reach describe(const llvm::CallBase &Allocation) const;

  const llvm::Module &Code;
  const FunctionTable &Table;
  PointerGraph Graph;
  std::vector<KnownCall> Calls;
  /// The bodies of OpenMP regions.
  llvm::DenseSet<const llvm::Function *> Regions;
  bool AsksThreadNumber = false;
  std::vector<Difference> Differences;

  // The graph's edges, once its classes are final.
  std::optional<ValueFlow::Search> Flow;
  /// For each class, those that have it as a member or point to it.
  std::vector<llvm::SmallVector<Place, 2>> Containers;

  // The results of `follow`.
  llvm::BitVector Registers;
  /// The classes from which loads may lead to the pointer.
  llvm::BitVector Places;
};

ReachFinder::ReachFinder(const llvm::Module &Code, const FunctionTable &Table)
    : Code(Code), Table(Table), Graph(Code.getDataLayout()) {
  const PointsTo Pointers(Code, Table, Graph);
  llvm::DenseSet<const llvm::Function *> Called;
  for (const llvm::Function &F : Code) {
    if (!hasOwnBody(F, Table.at(&F)))
      continue;
    for (const llvm::Instruction &I : llvm::instructions(F)) {
      if (const std::optional<Difference> Found = asDifference(I))
        Differences.push_back(*Found);
      const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
      if (!Call)
        continue;
      auto Callees = llvm::to_vector(Pointers.targetsOf(*Call));
      Callees.append({directCallee(*Call), declaredCallee(*Call)});
      for (const llvm::Function *Callee : Callees)
        if (Callee) {
          Called.insert(Callee);
          addCall(*Call, *Callee);
        }
    }
  }
  openEntryPoints(Called);
}

void ReachFinder::addCall(const llvm::CallBase &Call,
                          const llvm::Function &Callee) {
  const FunctionInfo &Info = Table.at(&Callee);
  if (!Info.Model && !isKernel(Callee))
    return;
  Calls.push_back({&Call, isKernel(Callee) ? nullptr : &Info});
  // The first tier looks at no argument that it has no use for.
  for (const llvm::Value *Given : Call.args())
    Graph[Given];
  const Handler Does = Info.Model ? Info.Model->HandledBy : Handler::None;
  AsksThreadNumber |= Does == Handler::ThreadNumber;
  if (Does == Handler::ForkTeam)
    Regions.insert(llvm::dyn_cast<llvm::Function>(
        Call.getArgOperand(*Info.bind(Call).find(Role::Callback))));
}

/// Whoever calls a function from outside may pass it anything that they have.
void ReachFinder::openEntryPoints(
    const llvm::DenseSet<const llvm::Function *> &Called) {
  for (const llvm::Function &F : Code) {
    if (!isUserCode(F) || Called.contains(&F) || F.getName() == "main")
      continue;
    for (const llvm::Argument &Parameter : F.args())
      Graph.assign(Graph[&Parameter], PointerGraph::unseen(),
                   *Parameter.getType());
    Graph.assign(PointerGraph::unseen(), Graph.resultOf(F), *F.getReturnType());
  }
}

/// Where the call leaves the new pointer.
ValueFlow::Node ReachFinder::productOf(const KnownCall &Allocation) {
  const llvm::CallBase &Call = *Allocation.At;
  std::optional<unsigned> Through =
      Allocation.Callee->bind(Call).find(Role::Allocated);
  if (!Through && !Call.hasStructRetAttr())
    return Graph[&Call].Flow;
  return ValueFlow::contents(Graph.classes().member(
      Graph[Call.getArgOperand(Through.value_or(0))].Target,
      Allocation.Callee->Model->OutputOffset));
}

void ReachFinder::findContainers() {
  const AliasClasses &Classes = Graph.classes();
  Containers.resize(Classes.size());
  for (Place Outer = AliasClasses::Unseen; Outer < Classes.size(); ++Outer)
    for (const Place Inner : Classes.successors(Outer))
      Containers[Inner].push_back(Outer);
}

void ReachFinder::follow(ValueFlow::Node Pointer) {
  std::tie(Registers, Places) = Flow->from(Pointer);
  llvm::SmallVector<Place> Pending(Places.set_bits());
  while (!Pending.empty())
    for (const Place Outer : Containers[Pending.pop_back_val()])
      if (!Places[Outer]) {
        Places.set(Outer);
        Pending.push_back(Outer);
      }
}

bool ReachFinder::mayPointToIt(const llvm::Value &V) const {
  const auto Known = Graph.values().find(&V);
  return Known != Graph.values().end() && Registers[Known->second.Flow.Index];
}

bool ReachFinder::mayLeadToIt(const llvm::Value &V) const {
  const auto Known = Graph.values().find(&V);
  return Known != Graph.values().end() &&
         (Registers[Known->second.Flow.Index] ||
          Places[Graph.classes().find(Known->second.Target)]);
}

/// Whether the call formats the pointer, or sends on bytes that hold it.
bool ReachFinder::isWrittenOut(const KnownCall &Output) const {
  const llvm::CallBase &Call = *Output.At;
  const libraries::Description &Does = *Output.Callee->Model;
  if (Does.has(Role::Size) && !Does.has(Role::Destination) && !Does.usesGpu())
    return llvm::any_of(Output.Callee->bind(Call).find(Does.CpuReads),
                        [&](unsigned Index) {
                          const llvm::Value &Bytes = *Call.getArgOperand(Index);
                          return mayLeadToIt(Bytes) && !mayPointToIt(Bytes);
                        });
  return !Does.has(Role::Callback) &&
         llvm::any_of(llvm::drop_begin(Call.args(),
                                       Call.getFunctionType()->getNumParams()),
                      [&](const llvm::Value *V) { return mayPointToIt(*V); });
}

void ReachFinder::addCallsOnIt(const llvm::CallBase &Allocation,
                               bool InDeviceVariable, Reach &Into) const {
  for (const auto &[Call, Callee] : Calls) {
    const libraries::Description *Does = Callee ? Callee->Model : nullptr;
    const bool IsGiven = llvm::any_of(
        Call->args(), [&](const llvm::Value *V) { return mayLeadToIt(*V); });
    const bool RunsKernel = !Does || (Does->Launches && !Does->transfers());
    if (IsGiven ? !Does || givesToGpu(*Does) : InDeviceVariable && RunsKernel) {
      Into.Work.insert(pathTo(*Call));
      Into.SharedByTeam |= AsksThreadNumber &&
                           Regions.contains(rootOf(*Call)) &&
                           rootOf(*Call) != rootOf(Allocation);
    }
    if (!Does)
      continue;
    const std::optional<unsigned> Freed = Callee->bind(*Call).find(Role::Freed);
    if (Freed && Does->usesGpu() &&
        ((Into.Leaks && Does->Frees == libraries::Resource::Managed) ||
         mayPointToIt(*Call->getArgOperand(*Freed))))
      Into.Releases.insert(pathTo(*Call).empty() ? Location()
                                                 : pathTo(*Call).front());
    Into.BesideCopies |= Does->transfers();
    Into.MayBeAttached |= IsGiven && Does->Hints == libraries::Hint::Attach;
    Into.IsInspected |= inspects(*Does) &&
                        llvm::any_of(Call->args(), [&](const llvm::Value *V) {
                          return mayPointToIt(*V);
                        });
  }
}

Reach ReachFinder::describe(const llvm::CallBase &Allocation) const {
  Reach Found;
  Found.Allocation = pathTo(Allocation);
  Found.Leaks = Places[AliasClasses::Unseen] ||
                llvm::any_of(Calls, [&](const KnownCall &Call) {
                  return Call.Callee && isWrittenOut(Call);
                });
  Found.IsMeasured = llvm::any_of(Differences, [&](const auto &Operands) {
    return mayPointToIt(*Operands[0]) != mayPointToIt(*Operands[1]);
  });
  bool InDeviceVariable = false;
  llvm::DenseSet<const llvm::Function *> Holders;
  for (const llvm::Value *V : llvm::make_first_range(Graph.values())) {
    if (!mayLeadToIt(*V))
      continue;
    if (const auto *I = llvm::dyn_cast<llvm::Instruction>(V)) {
      Holders.insert(I->getFunction());
    } else if (const auto *Parameter = llvm::dyn_cast<llvm::Argument>(V)) {
      Holders.insert(Parameter->getParent());
    } else if (const auto *Global = llvm::dyn_cast<llvm::GlobalVariable>(V);
               Global && !Global->isConstant()) {
      InDeviceVariable |= Global->hasAttribute(attr::ManagedVariable) ||
                          Global->hasAttribute(attr::DeviceVariable);
      Found.Globals.insert(unqualifiedName(*Global));
      if (!Global->hasLocalLinkage())
        Found.ExportedGlobals.insert(unqualifiedName(*Global));
    }
  }
  Holders.insert(Allocation.getFunction());
  for (const llvm::Function *F : Holders)
    if (isUserCode(*F))
      Found.Holders.insert(locationOf(*F));
  addCallsOnIt(Allocation, InDeviceVariable, Found);
  return Found;
}

std::vector<Reach> ReachFinder::run() {
  std::vector<std::pair<const llvm::CallBase *, ValueFlow::Node>> Products;
  for (const KnownCall &Call : Calls)
    if (Call.Callee && Call.Callee->Model->mayAllocateManaged())
      Products.emplace_back(Call.At, productOf(Call));
  Flow.emplace(Graph.flow(), Graph.classes());
  findContainers();
  std::vector<Reach> All;
  for (const auto &[Allocation, Pointer] : Products) {
    follow(Pointer);
    All.push_back(describe(*Allocation));
  }
  return All;
}

} // namespace

bool takesDistances(const llvm::Module &Code) {
  return llvm::any_of(Code, [](const llvm::Function &F) {
    return llvm::any_of(llvm::instructions(F), asDifference);
  });
}

std::vector<Reach> findReaches(const llvm::Module &Code,
                               const libraries::Catalog &Descriptions) {
  const std::unique_ptr<llvm::Module> Expanded = llvm::CloneModule(Code);
  FunctionTable Table = describeFunctions(*Expanded, Descriptions);
  copyCallees(*Expanded, Table);
  return ReachFinder(*Expanded, Table).run();
}

} // namespace umguard::rewrite
