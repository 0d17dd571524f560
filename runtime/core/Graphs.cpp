#include "runtime/core/Graphs.h"

#include "runtime/core/GraphOrder.h"
#include "runtime/driver/Driver.h"

#include <unordered_map>
#include <utility>

namespace umguard {

struct WrappedHostNode {
  Runtime &R;
  cu::HostNode Own;
  /// Where this node ends a graph, its return proves that a launch is complete.
  /// The count is of runs that ended before their launch call did.
  std::deque<WorkTag> Launches = {};
  unsigned EarlyRuns = 0;
  /// Where its own graph has work that may run beside it: that graph's
  /// `LaunchSite`.
  std::shared_ptr<const WorkTag> Rival = nullptr;
};

struct GraphPlan {
  bool HasKernels = false;
  bool CopiesManagedMemory = false;
  /// Stands for all host nodes, or is 0 if there are none.
  WorkTag HostNodes = 0;
  /// The host node that follows all other nodes, if there is one.
  WrappedHostNode *Last = nullptr;
  /// Of the latest launch, or 0.
  std::shared_ptr<WorkTag> LaunchSite = std::make_shared<WorkTag>();
  std::vector<Passed> Words;
  std::vector<cu::Event> Waits;
  std::vector<cu::Event> Records;
};

namespace {

void runHostNode(void *Data) {
  WrappedHostNode &Node = *static_cast<WrappedHostNode *>(Data);
  {
    const std::lock_guard Guard(Node.R.Lock);
    RivalOfHostNode = Node.Rival ? *Node.Rival : 0;
  }
  runHostFunction(
      Node.R, HostFunctionBit | GraphBit,
      [&] { Node.Own.Function(Node.Own.Data); },
      [&] {
        RivalOfHostNode = 0;
        if (Node.Launches.empty()) {
          ++Node.EarlyRuns;
          return;
        }
        Node.R.Model.completeHostFunction(Node.Launches.front());
        Node.Launches.pop_front();
      });
}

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

/// What a node holds, or a whole graph.
struct GraphPart {
  /// It makes the GPU active.
  bool Active = false;
  std::vector<WrappedHostNode *> Hosts = {};
  /// The host node that follows all the rest, if there is one.
  WrappedHostNode *Last = nullptr;
};

class GraphReader {
public:
  explicit GraphReader(Runtime &R) : R(R) {}

  GraphPart read(cu::Graph Source);

  GraphPlan Plan;
  bool HasHostNodes = false;
  /// The host nodes that active work is neither ahead of nor behind.
  std::set<WrappedHostNode *> BesideWork;

private:
  GraphPart readNode(cu::GraphNode Node);
  GraphPart readHostNode(cu::GraphNode Node);
  void readKernel(cu::GraphNode Node);
  /// Whether it is managed.
  bool readOperand(Address At);

  Runtime &R;
};

GraphPart GraphReader::read(cu::Graph Source) {
  const auto Nodes = listNodes(cu::GraphGetNodes, Source);
  if (!Nodes) {
    Plan.HasKernels = HasHostNodes = true;
    return {};
  }
  GraphPart Whole;
  std::vector<GraphPart> Parts;
  for (const cu::GraphNode Node : *Nodes) {
    const GraphPart &Part = Parts.emplace_back(readNode(Node));
    Whole.Active |= Part.Active;
    Whole.Hosts.insert(Whole.Hosts.end(), Part.Hosts.begin(), Part.Hosts.end());
  }
  const auto Order = Whole.Hosts.empty() ? std::nullopt : orderOf(*Nodes);
  if (!Order)
    return Whole;
  auto IsActive = [&](std::size_t I) { return Parts[I].Active; };
  for (std::size_t I = 0; I < Parts.size(); ++I)
    if (!Parts[I].Hosts.empty() &&
        std::ranges::any_of(Order->beside(I), IsActive))
      BesideWork.insert(Parts[I].Hosts.begin(), Parts[I].Hosts.end());
  if (const std::optional<std::size_t> Last = Order->last())
    Whole.Last = Parts[*Last].Last;
  return Whole;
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
    cu::GraphEventWaitNodeGetEvent(Node, &Plan.Waits.emplace_back());
    break;
  case cu::NodeType::RecordEvent:
    cu::GraphEventRecordNodeGetEvent(Node, &Plan.Records.emplace_back());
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
  HasHostNodes = true;
  cu::HostNode Host{};
  if (cu::GraphHostNodeGetParams(Node, &Host) || Host.Function != runHostNode)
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
      R.Kernels.find(Launch.Function ? Launch.Function : Launch.Kernel),
      Launch.Arguments, Launch.Extra);
  Plan.Words.insert(Plan.Words.end(), Arguments.Words.begin(),
                    Arguments.Words.end());
}

bool GraphReader::readOperand(Address At) {
  const std::lock_guard Guard(R.Lock);
  const auto Translated = R.CopyAddresses.find(At);
  At = Translated == R.CopyAddresses.end() ? At : Translated->second;
  if (!R.Memory.find(At))
    return false;
  Plan.CopiesManagedMemory = true;
  Plan.Words.push_back({.Value = At});
  return true;
}

/// Lets the graph's last node complete this launch.
void awaitLastNode(Runtime &R, WrappedHostNode &Last, Stream On) {
  const WorkTag Tag = HostFunctionBit | ++R.HostFunctionCount;
  R.Model.enqueue(On, Tag, WorkKind::HostFunction);
  if (Last.EarlyRuns == 0)
    return Last.Launches.push_back(Tag);
  --Last.EarlyRuns;
  R.Model.completeHostFunction(Tag);
}

} // namespace

cu::HostNode wrapHostNode(Runtime &R, cu::HostNode Own) {
  if (!Own.Function || Own.Function == runHostNode)
    return Own;
  return {runHostNode, new WrappedHostNode{R, Own}};
}

cu::HostNode unwrapHostNode(cu::HostNode Wrapped) {
  return Wrapped.Function == runHostNode
             ? static_cast<WrappedHostNode *>(Wrapped.Data)->Own
             : Wrapped;
}

void describeGraph(Runtime &R, cu::GraphExec Exec, cu::Graph Source) {
  GraphReader Reader(R);
  const GraphPart Whole = Reader.read(Source);
  Reader.Plan.Last = Whole.Last;
  if (Reader.HasHostNodes)
    R.Store->expectHostFunctions();

  const std::lock_guard Guard(R.Lock);
  if (Reader.HasHostNodes)
    Reader.Plan.HostNodes = HostFunctionBit | GraphBit | ++R.HostFunctionCount;
  for (WrappedHostNode *Node : Whole.Hosts)
    Node->Rival =
        Reader.BesideWork.contains(Node) ? Reader.Plan.LaunchSite : nullptr;
  R.Graphs[Exec] = std::make_shared<GraphPlan>(std::move(Reader.Plan));
}

void forgetGraphArguments(Runtime &R, cu::GraphExec Exec) {
  const std::lock_guard Guard(R.Lock);
  const auto Known = R.Graphs.find(Exec);
  if (Known == R.Graphs.end())
    return;
  GraphPlan Changed = *Known->second;
  Changed.Words.clear();
  // The work beside a host node may have been switched off.
  *std::exchange(Changed.LaunchSite, std::make_shared<WorkTag>()) = 0;
  Changed.CopiesManagedMemory = true;
  Known->second = std::make_shared<GraphPlan>(std::move(Changed));
}

void forgetGraph(Runtime &R, cu::GraphExec Exec) {
  const std::lock_guard Guard(R.Lock);
  R.Graphs.erase(Exec);
}

cu::Result launchGraph(Runtime &R, cu::GraphExec Exec, StreamArgument On,
                       Forward Launch) {
  if (isCapturing(R, On))
    return Launch();
  std::unique_lock Guard(R.Lock);
  std::shared_ptr<const GraphPlan> &Known = R.Graphs[Exec];
  if (!Known) {
    GraphPlan Unknown;
    Unknown.HasKernels = true;
    Known = std::make_shared<GraphPlan>(Unknown);
  }
  const std::shared_ptr<const GraphPlan> Plan = Known;
  if (Plan->Last)
    awaitRoomForHostFunction(R, Guard);
  const Stream S = R.Names.stream(On);
  for (const cu::Event Event : Plan->Waits)
    R.Model.waitEvent(S, R.Names.event(Event));
  if (Plan->HostNodes)
    R.Model.enqueue(S, Plan->HostNodes, WorkKind::HostFunction);
  Guard.unlock();

  const Submission Work{.On = On,
                        .What = "a graph",
                        .RunsKernels = Plan->HasKernels,
                        .Words = Plan->Words,
                        .SiteOut = Plan->LaunchSite.get()};
  if (const cu::Result Status = Plan->HasKernels || Plan->CopiesManagedMemory
                                    ? submit(R, Work, Launch)
                                    : enqueuePassive(R, On, Launch))
    return Status;

  Guard.lock();
  for (const cu::Event Event : Plan->Records)
    R.Model.recordEvent(R.Names.event(Event), S);
  if (Plan->Last)
    awaitLastNode(R, *Plan->Last, S);
  return cu::Success;
}

} // namespace umguard
