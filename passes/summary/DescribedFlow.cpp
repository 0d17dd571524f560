#include "passes/summary/DescribedFlow.h"

#include "common/ownership/Ownership.h"
#include "passes/frontend/parse/Attributes.h"
#include "passes/limits/Limits.h"

#include "llvm/IR/Module.h"

namespace umguard {

namespace {

using libraries::Handler;
using libraries::Resource;
using libraries::Role;

/// The member in which an object holds the pointers that it is given to keep.
constexpr std::int64_t KeptMember = std::numeric_limits<std::int64_t>::min();

/// Whether `V` is the constant `N`, or a wrapper's parameter that every caller
/// gives it for.
bool isAlways(const llvm::Value &V, std::uint64_t N, unsigned Depth = 0) {
  if (const auto *Known = llvm::dyn_cast<llvm::ConstantInt>(&V))
    return Known->equalsInt(N);
  const auto *Parameter = llvm::dyn_cast<llvm::Argument>(&V);
  return Parameter && Depth < most(Limit::Wrappers) &&
         llvm::all_of(
             Parameter->getParent()->uses(),
             [&](const llvm::Use &U) {
               const auto *Caller = llvm::dyn_cast<llvm::CallBase>(U.getUser());
               return Caller && Caller->isCallee(&U) &&
                      isAlways(*Caller->getArgOperand(Parameter->getArgNo()), N,
                               Depth + 1);
             });
}

class DescribedFlow {
public:
  DescribedFlow(PointerGraph &Graph, const llvm::CallBase &Call,
                const FunctionInfo &Callee)
      : Graph(Graph), Call(Call), Described(*Callee.Model),
        Bound(Callee.bind(Call)) {}

  void add() {
    switch (Described.HandledBy) {
    case Handler::ListInsert:
    case Handler::ListErase:
    case Handler::ListSplice:
    case Handler::TreeInsert:
    case Handler::TreeErase:
    case Handler::TreeNext:
    case Handler::TreePrevious:
      return linkNodes();
    case Handler::Throw:
      return Graph.assign(Graph.exception(), at(0));
    case Handler::Reallocate:
      Graph.classes().unify(Graph[&Call].Target, at(0).Target);
      break;
    default:
      break;
    }
    copyBytes();
    keep();
    deliver();
  }

private:
  Tracked at(unsigned Index) { return Graph[Call.getArgOperand(Index)]; }
  bool isPointer(unsigned Index) const {
    return Call.getArgOperand(Index)->getType()->isPointerTy();
  }

  /// The nodes of a list or a tree are one class, and link to each other.
  void linkNodes() {
    const Tracked Node = Graph.allocate(Origins::None);
    for (unsigned I = 0; I < Call.arg_size(); ++I)
      if (isPointer(I))
        Graph.assign(Node, at(I));
    const bool IsList = Described.HandledBy == Handler::ListInsert ||
                        Described.HandledBy == Handler::ListErase ||
                        Described.HandledBy == Handler::ListSplice;
    for (std::int64_t Link = IsList ? 0 : 8; Link <= (IsList ? 8 : 24);
         Link += 8) {
      const Tracked Stored =
          Graph.storedAt(Graph.classes().member(Node.Target, Link));
      Graph.assign(Stored, Node);
      Graph.assign(Graph[&Call], Stored, *Call.getType());
    }
  }

  void copyBytes() {
    const auto To = Bound.find(Role::Destination);
    const auto From = Bound.find(Role::Source);
    if (To && From && Described.HandledBy != Handler::WriteText)
      Graph.classes().unify(at(*To).Target, at(*From).Target);
    if (To || !Described.has(Role::Size))
      return;
    // Bytes that are written to a file or a pipe may come back as a pointer.
    for (const libraries::ArgumentAccess &Access : Bound.listedCpuAccesses()) {
      const ValueFlow::Node Bytes =
          ValueFlow::contents(at(Access.Index).Target);
      if (Access.Writes)
        Graph.flow().addEdge(PointerGraph::unseen().Flow, Bytes);
      else if (Described.HandledBy == Handler::None ||
               Described.HandledBy == Handler::WriteOut)
        Graph.flow().addEdge(Bytes, PointerGraph::unseen().Flow);
    }
  }

  /// What the object in argument `Index` keeps. A key or another number stands
  /// for storage of the library's.
  Tracked keptBy(unsigned Index) {
    return isPointer(Index) ? Graph.storedAt(Graph.classes().member(
                                  at(Index).Target, KeptMember))
                            : PointerGraph::unseen();
  }

  void keep() {
    // Handlers and GPU work hand no pointer back to the CPU.
    if (Described.HandledBy != Handler::None || Described.Launches ||
        Described.has(Role::Callback))
      return;
    for (unsigned Kept : Bound.kept()) {
      if (!isPointer(Kept) || Kept == Bound.find(Role::Allocated))
        continue;
      if (Described.KeptBy.empty())
        Graph.assign(PointerGraph::unseen(), at(Kept));
      for (unsigned Keeper : Bound.find(Described.KeptBy))
        Graph.assign(keptBy(Keeper), at(Kept));
    }
  }

  bool isAttachedGlobally() const {
    const auto Flags = Bound.find(Role::Flags);
    return !Flags || isAlways(*Call.getArgOperand(*Flags),
                              static_cast<std::uint64_t>(AttachKind::Global));
  }

  /// The pointer that the call hands to its caller.
  Tracked product() {
    if (Described.HandledBy == Handler::DynamicCast)
      if (const auto Base = llvm::cast<llvm::ConstantInt>(Call.getArgOperand(3))
                                ->getSExtValue();
          Base > 0)
        return {at(0).Flow, Graph.shifted(at(0).Target, -Base)};
    for (Role Same : {Role::ResultIs, Role::ResultWithin})
      if (const auto Index = Bound.find(Same))
        return at(*Index);
    if (Described.HandledBy == Handler::LookUpFunction)
      if (const llvm::GlobalVariable *Known =
              Call.getModule()->getNamedGlobal(LookedUpFunctions))
        return Graph.storedAt(Graph[Known].Target);
    if (const auto Index = Bound.find(Role::ResultKeptBy))
      return keptBy(*Index);
    if (Described.Allocates == Resource::Managed && isAttachedGlobally())
      return Graph.allocate(Origins::Managed);
    if (Described.mayAllocateManaged())
      return Graph.allocate(Origins::Managed | Origins::Other);
    if (Described.Allocates == Resource::None && !Described.Keeps &&
        Described.HandledBy == Handler::None)
      return PointerGraph::unseen();
    return Graph.allocate(Described.usesGpu() ? Origins::Other
                                              : Origins::Pageable);
  }

  void deliver() {
    std::optional<unsigned> Through = Bound.find(Role::Allocated);
    if (!Through &&
        (Described.has(Role::ResultIs) || Described.has(Role::ResultKeptBy) ||
         Described.HandledBy == Handler::LookUpFunction))
      Through = Bound.find(Role::Output);
    if (!Through && Call.hasStructRetAttr())
      Through = 0;
    if (Through)
      Graph.assign(Graph.storedAt(Graph.classes().member(
                       at(*Through).Target, Described.OutputOffset)),
                   product());
    else if (Call.getType()->isPointerTy() || Described.mayAllocateManaged())
      Graph.assign(Graph[&Call], product());
  }

  PointerGraph &Graph;
  const llvm::CallBase &Call;
  const libraries::Description &Described;
  const libraries::BoundCall Bound;
};

} // namespace

void addDescribedFlow(PointerGraph &Graph, const llvm::CallBase &Call,
                      const FunctionInfo &Callee) {
  DescribedFlow(Graph, Call, Callee).add();
}

} // namespace umguard
