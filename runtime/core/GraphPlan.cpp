#include "runtime/core/GraphPlan.h"

#include "runtime/core/GraphOrder.h"
#include "runtime/driver/Driver.h"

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

/// What a node holds, or a whole graph.
struct GraphPart {
  /// It makes the GPU active.
  bool Active = false;
  std::vector<WrappedHostNode *> Hosts = {};
  /// The host node that follows all the rest, if there is one.
  WrappedHostNode *Last = nullptr;
  /// Indices into those of the plan.
  std::vector<std::size_t> Waits = {}, Records = {};
};

class GraphReader {
public:
  GraphReader(KernelTable &Kernels, Transfers &Copies)
      : Kernels(Kernels), Copies(Copies) {}

  GraphPart read(cu::Graph Source);

  GraphPlan Plan;

private:
  void placeRecords(const GraphOrder &Order, std::span<const GraphPart> Parts,
                    std::size_t Of);
  GraphPart readNode(cu::GraphNode Node);
  GraphPart readHostNode(cu::GraphNode Node);
  void readKernel(cu::GraphNode Node);
  /// Whether it is managed.
  bool readOperand(Address At);

  KernelTable &Kernels;
  Transfers &Copies;
};

GraphPart GraphReader::read(cu::Graph Source) {
  const auto Nodes = listNodes(cu::GraphGetNodes, Source);
  if (!Nodes) {
    Plan.HasKernels = Plan.HasHostNodes = true;
    return {};
  }
  GraphPart Whole;
  std::vector<GraphPart> Parts;
  for (const cu::GraphNode Node : *Nodes) {
    const GraphPart &Part = Parts.emplace_back(readNode(Node));
    Whole.Active |= Part.Active;
    append(Whole.Hosts, Part.Hosts);
    append(Whole.Waits, Part.Waits);
    append(Whole.Records, Part.Records);
  }
  if (Whole.Hosts.empty() && Whole.Records.empty())
    return Whole;
  const std::optional<GraphOrder> Order = orderOf(*Nodes);
  if (!Order) {
    Plan.HasUnknownOrder = true;
    for (const std::size_t Record : Whole.Records)
      append(Plan.Records[Record].WaitsAhead, Whole.Waits);
    return Whole;
  }
  for (std::size_t I = 0; I < Parts.size(); ++I)
    if (!Parts[I].Records.empty())
      placeRecords(*Order, Parts, I);
  auto IsActive = [&](std::size_t I) { return Parts[I].Active; };
  for (std::size_t I = 0; I < Parts.size(); ++I)
    if (!Parts[I].Hosts.empty() &&
        std::ranges::any_of(Order->beside(I), IsActive))
      Plan.BesideWork.insert(Parts[I].Hosts.begin(), Parts[I].Hosts.end());
  if (const std::optional<std::size_t> Last = Order->last())
    Whole.Last = Parts[*Last].Last;
  return Whole;
}

/// Works out what is ahead of the event records within part `Of`.
void GraphReader::placeRecords(const GraphOrder &Order,
                               std::span<const GraphPart> Parts,
                               std::size_t Of) {
  const std::vector<bool> Ahead = Order.aheadOf(Of);
  for (const std::size_t Index : Parts[Of].Records) {
    EventNode &Record = Plan.Records[Index];
    for (std::size_t I = 0; I < Parts.size(); ++I)
      if (Ahead[I])
        append(Record.WaitsAhead, Parts[I].Waits);
      else if (I != Of && Parts[I].Active)
        Record.BehindAllWork = false;
  }
}

GraphPart GraphReader::readNode(cu::GraphNode Node) {
  cu::NodeType Type = cu::NodeType::Conditional;
  cu::GraphNodeGetType(Node, &Type);
  GraphPart Part;
  switch (Type) {
  case cu::NodeType::Kernel:
    readKernel(Node);
    return {.Active = true};
  case cu::NodeType::Memcpy:
    if (cu::Copy3D Copy{}; !cu::GraphMemcpyNodeGetParams(Node, &Copy))
      for (const cu::Side3D &Side : {Copy.From, Copy.To})
        Part.Active |= readOperand(
            Side.Type == cu::MemoryType::Host ? Side.Host : Side.Device);
    break;
  case cu::NodeType::Memset:
    if (cu::MemsetNode Memset{}; !cu::GraphMemsetNodeGetParams(Node, &Memset))
      Part.Active = readOperand(Memset.To);
    break;
  case cu::NodeType::Host:
    return readHostNode(Node);
  case cu::NodeType::Child:
    if (cu::Graph Child{}; !cu::GraphChildGraphNodeGetGraph(Node, &Child))
      return read(Child);
    break;
  case cu::NodeType::WaitEvent:
    Part.Waits = {Plan.Waits.size()};
    Plan.Waits.push_back({Node});
    cu::GraphEventWaitNodeGetEvent(Node, &Plan.Waits.back().Event);
    break;
  case cu::NodeType::RecordEvent:
    Part.Records = {Plan.Records.size()};
    Plan.Records.push_back({Node});
    cu::GraphEventRecordNodeGetEvent(Node, &Plan.Records.back().Event);
    break;
  case cu::NodeType::SignalSemaphore:
  case cu::NodeType::WaitSemaphore:
  case cu::NodeType::MemoryOperations:
    Plan.HasUnknownOrder = true;
    break;
  case cu::NodeType::Conditional:
    Plan.HasKernels = Part.Active = true;
    break;
  default:
    break;
  }
  return Part;
}

GraphPart GraphReader::readHostNode(cu::GraphNode Node) {
  Plan.HasHostNodes = true;
  cu::HostNode Host{};
  if (cu::GraphHostNodeGetParams(Node, &Host) ||
      Host.Function != WrappedHostNode::run)
    return {};
  auto *Wrapped = static_cast<WrappedHostNode *>(Host.Data);
  return {.Hosts = {Wrapped}, .Last = Wrapped};
}

void GraphReader::readKernel(cu::GraphNode Node) {
  Plan.HasKernels = true;
  cu::KernelNode Launch{};
  if (cu::GraphKernelNodeGetParams(Node, &Launch) != cu::Success)
    return;
  const LaunchArguments Arguments(
      Kernels.find(Launch.Function ? Launch.Function : Launch.Kernel),
      Launch.Arguments, Launch.Extra);
  Plan.Arguments.insert(Plan.Arguments.end(), Arguments.Words.begin(),
                        Arguments.Words.end());
}

bool GraphReader::readOperand(Address At) {
  const std::optional<Address> Own = Copies.managedAddress(At);
  if (!Own)
    return false;
  Plan.CopiesManagedMemory = true;
  Plan.Arguments.push_back({.Value = *Own});
  return true;
}

} // namespace

GraphPlan readGraph(cu::Graph Source, KernelTable &Kernels, Transfers &Copies) {
  GraphReader Reader(Kernels, Copies);
  GraphPart Whole = Reader.read(Source);
  Reader.Plan.HostNodes = std::move(Whole.Hosts);
  Reader.Plan.Last = Whole.Last;
  return std::move(Reader.Plan);
}

} // namespace umguard
