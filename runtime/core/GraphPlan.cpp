#include "runtime/core/GraphPlan.h"

#include "runtime/core/GraphOrder.h"
#include "runtime/driver/Driver.h"

#include <map>
#include <set>
#include <unordered_map>

namespace umguard {
namespace {

/// What one of the driver's functions lists for `Owner`. Nothing if it fails.
template <typename Lister, typename Handle>
std::optional<std::vector<cu::GraphNode>> listNodes(Lister &List,
                                                    Handle Owner) {
  std::size_t Count = 0;
  if (List(Owner, nullptr, &Count) != cu::Success)
    return std::nullopt;
  std::vector<cu::GraphNode> Nodes(Count);
  if (Count && List(Owner, Nodes.data(), &Count) != cu::Success)
    return std::nullopt;
  return Nodes;
}

std::optional<GraphOrder> orderOf(std::span<const cu::GraphNode> Nodes) {
  std::unordered_map<cu::GraphNode, std::size_t> Numbers;
  for (const cu::GraphNode Node : Nodes)
    Numbers.emplace(Node, Numbers.size());
  GraphOrder Order(Nodes.size());
  for (const cu::GraphNode Node : Nodes) {
    const auto Ahead = listNodes(cu::GraphNodeGetDependencies, Node);
    if (!Ahead)
      return std::nullopt;
    for (const cu::GraphNode Dependency : *Ahead)
      Order.addEdge(Numbers[Dependency], Numbers[Node]);
  }
  return Order;
}

template <typename T>
void append(std::vector<T> &To, const std::vector<T> &More) {
  To.insert(To.end(), More.begin(), More.end());
}

NodeWork unknownWork() {
  return {.Active = true, .RunsKernels = true, .ArgumentsComplete = false};
}

/// What a node holds, or a whole graph, as indices into the lists of the plan.
struct Members {
  std::vector<std::size_t> Work = {}, Waits = {}, Marks = {};
  /// The host node that follows all the rest, if there is one.
  std::optional<std::size_t> Last = {};
};

class GraphReader {
public:
  explicit GraphReader(NodeReader &Nodes) : Nodes(Nodes) {}

  /// `Outer` is the node of the outermost graph that holds `Source`, if any.
  Members read(cu::Graph Source, cu::GraphNode Outer);
  /// Until this is called, the marks list work nodes in place of parts.
  void formParts();

  GraphPlan Plan;

private:
  void placeMarks(const GraphOrder &Order, std::span<const Members> All,
                  std::size_t Of);
  void addAhead(MarkNode &Mark, const Members &Ahead) const;
  Members readNode(cu::GraphNode Node, cu::GraphNode Outer);
  Members readHostNode(cu::GraphNode Node, cu::GraphNode Outer);

  template <typename Parameters, typename Getter>
  Members readWork(Getter &Get, cu::GraphNode Node, cu::GraphNode Outer) {
    Parameters Given{};
    return addWork(Outer,
                   Get(Node, &Given) ? unknownWork() : Nodes.read(Given));
  }
  Members addWork(cu::GraphNode Node, NodeWork Does) {
    Plan.Work.push_back({Node, std::move(Does)});
    return {.Work = {Plan.Work.size() - 1}};
  }

  NodeReader &Nodes;
};

Members GraphReader::read(cu::Graph Source, cu::GraphNode Outer) {
  const auto Handles = listNodes(cu::GraphGetNodes, Source);
  if (!Handles) {
    Plan.HasHostNodes = true;
    return addWork(Outer, unknownWork());
  }
  Members Whole;
  std::vector<Members> All;
  for (const cu::GraphNode Node : *Handles) {
    const Members &Each =
        All.emplace_back(readNode(Node, Outer ? Outer : Node));
    append(Whole.Work, Each.Work);
    append(Whole.Waits, Each.Waits);
    append(Whole.Marks, Each.Marks);
  }
  if (Whole.Marks.empty())
    return Whole;
  const std::optional<GraphOrder> Order = orderOf(*Handles);
  if (!Order) {
    Plan.HasUnknownOrder = true;
    for (const std::size_t Mark : Whole.Marks)
      addAhead(Plan.Marks[Mark], Whole);
    return Whole;
  }
  for (std::size_t I = 0; I < All.size(); ++I)
    if (!All[I].Marks.empty())
      placeMarks(*Order, All, I);
  if (const std::optional<std::size_t> Last = Order->last())
    Whole.Last = All[*Last].Last;
  return Whole;
}

void GraphReader::addAhead(MarkNode &Mark, const Members &Ahead) const {
  append(Mark.PartsAhead, Ahead.Work);
  append(Mark.WaitsAhead, Ahead.Waits);
  for (const std::size_t Other : Ahead.Marks)
    Mark.HostNodesAhead += Plan.Marks[Other].Host != nullptr;
}

/// Works out what is ahead of the marks within node `Of`, and beside them.
void GraphReader::placeMarks(const GraphOrder &Order,
                             std::span<const Members> All, std::size_t Of) {
  const std::vector<bool> Ahead = Order.aheadOf(Of);
  for (const std::size_t Index : All[Of].Marks) {
    MarkNode &Mark = Plan.Marks[Index];
    for (std::size_t I = 0; I < All.size(); ++I)
      if (Ahead[I])
        addAhead(Mark, All[I]);
    if (Mark.Host)
      for (const std::size_t I : Order.beside(Of))
        append(Mark.PartsBeside, All[I].Work);
  }
}

void GraphReader::formParts() {
  std::vector<std::vector<std::size_t> *> Lists;
  for (MarkNode &Mark : Plan.Marks)
    append(Lists, {&Mark.PartsAhead, &Mark.PartsBeside});
  // For each node, the lists that hold it.
  std::vector<std::vector<std::size_t>> Places(Plan.Work.size());
  for (std::size_t I = 0; I < Lists.size(); ++I)
    for (const std::size_t Node : *Lists[I])
      Places[Node].push_back(I);
  std::map<std::vector<std::size_t>, std::size_t> Parts;
  for (std::size_t I = 0; I < Places.size(); ++I)
    Plan.Work[I].Part = Parts.emplace(Places[I], Parts.size()).first->second;
  Plan.PartCount = Parts.size();
  for (std::vector<std::size_t> *List : Lists) {
    std::set<std::size_t> Own;
    for (const std::size_t Node : *List)
      Own.insert(Plan.Work[Node].Part);
    List->assign(Own.begin(), Own.end());
  }
}

Members GraphReader::readNode(cu::GraphNode Node, cu::GraphNode Outer) {
  cu::NodeType Type = cu::NodeType::Conditional;
  cu::GraphNodeGetType(Node, &Type);
  switch (Type) {
  case cu::NodeType::Kernel:
    return readWork<cu::KernelNode>(cu::GraphKernelNodeGetParams, Node, Outer);
  case cu::NodeType::Memcpy:
    return readWork<cu::Copy3D>(cu::GraphMemcpyNodeGetParams, Node, Outer);
  case cu::NodeType::Memset:
    return readWork<cu::MemsetNode>(cu::GraphMemsetNodeGetParams, Node, Outer);
  case cu::NodeType::Host:
    return readHostNode(Node, Outer);
  case cu::NodeType::Child:
    if (cu::Graph Child{}; !cu::GraphChildGraphNodeGetGraph(Node, &Child))
      return read(Child, Outer);
    [[fallthrough]];
  case cu::NodeType::Conditional:
    return addWork(Outer, unknownWork());
  case cu::NodeType::WaitEvent:
    Plan.Waits.push_back({Outer});
    cu::GraphEventWaitNodeGetEvent(Node, &Plan.Waits.back().Event);
    return {.Waits = {Plan.Waits.size() - 1}};
  case cu::NodeType::RecordEvent:
    Plan.Marks.push_back({Outer});
    cu::GraphEventRecordNodeGetEvent(Node, &Plan.Marks.back().Event);
    return {.Marks = {Plan.Marks.size() - 1}};
  case cu::NodeType::SignalSemaphore:
  case cu::NodeType::WaitSemaphore:
  case cu::NodeType::MemoryOperations:
    Plan.HasUnknownOrder = true;
    return {};
  default:
    return {};
  }
}

Members GraphReader::readHostNode(cu::GraphNode Node, cu::GraphNode Outer) {
  Plan.HasHostNodes = true;
  cu::HostNode Host{};
  if (cu::GraphHostNodeGetParams(Node, &Host) ||
      Host.Function != WrappedHostNode::run)
    return {};
  const std::size_t Index = Plan.Marks.size();
  Plan.Marks.push_back(
      {Outer, nullptr, static_cast<WrappedHostNode *>(Host.Data)});
  return {.Marks = {Index}, .Last = Index};
}

} // namespace

void NodeWork::add(const NodeWork &More) {
  Active |= More.Active;
  RunsKernels |= More.RunsKernels;
  ArgumentsComplete &= More.ArgumentsComplete;
  for (const Kernel *Code : More.Kernels)
    if (!std::ranges::count(Kernels, Code))
      Kernels.push_back(Code);
  append(Launches, More.Launches);
  append(Arguments, More.Arguments);
  append(Destinations, More.Destinations);
}

GraphPlan GraphPlan::unknown() {
  GraphPlan Plan;
  Plan.Work.push_back({nullptr, unknownWork()});
  Plan.PartCount = 1;
  return Plan;
}

std::vector<NodeWork> GraphPlan::parts() const {
  std::vector<NodeWork> Parts(PartCount);
  for (const WorkNode &Node : Work)
    if (Node.Enabled)
      Parts[Node.Part].add(Node.Does);
  return Parts;
}

GraphPlan NodeReader::read(cu::Graph Source) {
  GraphReader Reader(*this);
  Reader.Plan.Last = Reader.read(Source, nullptr).Last;
  Reader.formParts();
  return std::move(Reader.Plan);
}

NodeWork NodeReader::read(const cu::KernelNode &Launch) {
  // The driver makes a function of a library's kernel by itself.
  if (Launch.Function && Launch.Kernel && Modules.knows(Launch.Kernel))
    Modules.derived(Launch.Function, Launch.Kernel);
  const Kernel &Code =
      Kernels.find(Launch.Function ? Launch.Function : Launch.Kernel);
  const LaunchArguments Given(Code, sizesOf(Launch), Launch.Arguments,
                              Launch.Extra);
  return {.Active = true,
          .RunsKernels = true,
          .ArgumentsComplete = Code.described(),
          .Kernels = {&Code},
          .Launches = {Given.Launch},
          .Arguments = Given.Words};
}

NodeWork NodeReader::read(const cu::Copy3D &Copy) {
  auto AddressOf = [](const cu::Side3D &Side) {
    return Side.Type == cu::MemoryType::Host ? Side.Host : Side.Device;
  };
  NodeWork Does;
  readOperand(AddressOf(Copy.From), /*Write=*/false, Does);
  readOperand(AddressOf(Copy.To), /*Write=*/true, Does);
  Does.Destinations = {
      Copies.managedAddress(AddressOf(Copy.To)).value_or(AddressOf(Copy.To))};
  return Does;
}

NodeWork NodeReader::read(const cu::MemsetNode &Memset) {
  NodeWork Does;
  readOperand(Memset.To, /*Write=*/true, Does);
  // Unlike a copy, it is certain to be the GPU's work.
  for (PointerArgument &Word : Does.Arguments)
    Word.Declared = true;
  return Does;
}

void NodeReader::readOperand(Address At, bool Write, NodeWork &Into) {
  if (const std::optional<Address> Own = Copies.managedAddress(At)) {
    Into.Active = true;
    Into.Arguments.push_back(
        {.Value = *Own, .ReadOnly = !Write, .Plain = true});
  }
}

} // namespace umguard
