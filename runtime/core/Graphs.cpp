#include "runtime/core/Graphs.h"

#include "runtime/driver/Driver.h"

namespace umguard {

struct WrappedHostNode {
  Runtime &R;
  cu::HostNode Own;
  /// Where this node ends a graph, its return proves that a launch is complete.
  /// The count is of runs that ended before their launch call did.
  std::deque<WorkTag> Launches = {};
  unsigned EarlyRuns = 0;
};

struct GraphPlan {
  bool HasKernels = false;
  bool CopiesManagedMemory = false;
  /// Stands for all host nodes, or is 0 if there are none.
  WorkTag HostNodes = 0;
  /// The host node that follows all other nodes, if there is one.
  WrappedHostNode *Last = nullptr;
  std::vector<Passed> Words;
  std::vector<cu::Event> Waits;
  std::vector<cu::Event> Records;
};

namespace {

void runHostNode(void *Data) {
  WrappedHostNode &Node = *static_cast<WrappedHostNode *>(Data);
  runHostFunction(
      Node.R, HostFunctionBit | GraphBit,
      [&] { Node.Own.Function(Node.Own.Data); },
      [&] {
        if (Node.Launches.empty()) {
          ++Node.EarlyRuns;
          return;
        }
        Node.R.Model.completeHostFunction(Node.Launches.front());
        Node.Launches.pop_front();
      });
}

class GraphReader {
public:
  explicit GraphReader(Runtime &R) : R(R) {}

  /// Returns the graph's only leaf, or null.
  cu::GraphNode read(cu::Graph Source);

  GraphPlan Plan;
  bool HasHostNodes = false;

private:
  void readNode(cu::GraphNode Node);
  void readKernel(cu::GraphNode Node);
  void readOperand(Address At);

  Runtime &R;
};

cu::GraphNode GraphReader::read(cu::Graph Source) {
  std::size_t Count = 0;
  cu::Result Status = cu::GraphGetNodes(Source, nullptr, &Count);
  std::vector<cu::GraphNode> Nodes(Count), Leaves;
  if (Count)
    Status = cu::GraphGetNodes(Source, Nodes.data(), &Count);
  if (Status != cu::Success) {
    Plan.HasKernels = HasHostNodes = true;
    return nullptr;
  }
  for (const cu::GraphNode Node : Nodes) {
    readNode(Node);
    std::size_t Dependents = 1;
    cu::GraphNodeGetDependentNodes(Node, nullptr, &Dependents);
    if (Dependents == 0)
      Leaves.push_back(Node);
  }
  return Leaves.size() == 1 ? Leaves[0] : nullptr;
}

void GraphReader::readNode(cu::GraphNode Node) {
  cu::NodeType Type = cu::NodeType::Conditional;
  cu::GraphNodeGetType(Node, &Type);
  switch (Type) {
  case cu::NodeType::Kernel:
    return readKernel(Node);
  case cu::NodeType::Memcpy:
    if (cu::Copy3D Copy{}; !cu::GraphMemcpyNodeGetParams(Node, &Copy))
      for (const cu::Side3D &Side : {Copy.From, Copy.To})
        readOperand(Side.Type == cu::MemoryType::Host ? Side.Host
                                                      : Side.Device);
    return;
  case cu::NodeType::Memset:
    if (cu::MemsetNode Memset{}; !cu::GraphMemsetNodeGetParams(Node, &Memset))
      readOperand(Memset.To);
    return;
  case cu::NodeType::Host:
    HasHostNodes = true;
    return;
  case cu::NodeType::Child:
    if (cu::Graph Child{}; !cu::GraphChildGraphNodeGetGraph(Node, &Child))
      read(Child);
    return;
  case cu::NodeType::WaitEvent:
    cu::GraphEventWaitNodeGetEvent(Node, &Plan.Waits.emplace_back());
    return;
  case cu::NodeType::RecordEvent:
    cu::GraphEventRecordNodeGetEvent(Node, &Plan.Records.emplace_back());
    return;
  case cu::NodeType::Conditional:
    Plan.HasKernels = true;
    return;
  default:
    return;
  }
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

void GraphReader::readOperand(Address At) {
  const std::lock_guard Guard(R.Lock);
  const auto Translated = R.CopyAddresses.find(At);
  At = Translated == R.CopyAddresses.end() ? At : Translated->second;
  if (!R.Memory.find(At))
    return;
  Plan.CopiesManagedMemory = true;
  Plan.Words.push_back({.Value = At});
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
  const cu::GraphNode Leaf = Reader.read(Source);
  cu::NodeType Type{};
  cu::HostNode Last{};
  if (Leaf && !cu::GraphNodeGetType(Leaf, &Type) &&
      Type == cu::NodeType::Host && !cu::GraphHostNodeGetParams(Leaf, &Last) &&
      Last.Function == runHostNode)
    Reader.Plan.Last = static_cast<WrappedHostNode *>(Last.Data);
  if (Reader.HasHostNodes)
    R.Store->expectHostFunctions();

  const std::lock_guard Guard(R.Lock);
  if (Reader.HasHostNodes)
    Reader.Plan.HostNodes = HostFunctionBit | GraphBit | ++R.HostFunctionCount;
  R.Graphs[Exec] = std::make_shared<GraphPlan>(std::move(Reader.Plan));
}

void forgetGraphArguments(Runtime &R, cu::GraphExec Exec) {
  const std::lock_guard Guard(R.Lock);
  const auto Known = R.Graphs.find(Exec);
  if (Known == R.Graphs.end())
    return;
  GraphPlan Changed = *Known->second;
  Changed.Words.clear();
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
  const Stream S = R.Names.stream(On);
  for (const cu::Event Event : Plan->Waits)
    R.Model.waitEvent(S, R.Names.event(Event));
  if (Plan->HostNodes)
    R.Model.enqueue(S, Plan->HostNodes, WorkKind::HostFunction);
  Guard.unlock();

  const Submission Work{.On = On,
                        .What = "a graph",
                        .RunsKernels = Plan->HasKernels,
                        .Words = Plan->Words};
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
