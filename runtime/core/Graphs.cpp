#include "runtime/core/Graphs.h"

#include <utility>

namespace umguard {

void WrappedHostNode::run(void *Self) {
  WrappedHostNode &Node = *static_cast<WrappedHostNode *>(Self);
  Node.Owner.runHostNode(Node);
}

cu::HostNode Graphs::wrap(cu::HostNode Own) {
  if (!Own.Function || Own.Function == WrappedHostNode::run)
    return Own;
  return {WrappedHostNode::run, new WrappedHostNode{*this, Own}};
}

cu::HostNode Graphs::unwrap(cu::HostNode Wrapped) {
  return Wrapped.Function == WrappedHostNode::run
             ? static_cast<WrappedHostNode *>(Wrapped.Data)->Own
             : Wrapped;
}

void Graphs::runHostNode(WrappedHostNode &Node) {
  {
    const std::lock_guard Guard(Now.Lock);
    GraphBesideHostNode = Node.GraphBeside ? *Node.GraphBeside : 0;
  }
  auto Finish = [&] {
    GraphBesideHostNode = 0;
    if (Node.Launches.empty()) {
      ++Node.EarlyRuns;
      return;
    }
    model().completeHostFunction(Node.Launches.front());
    Node.Launches.pop_front();
  };
  Callbacks.runNode([&] { Node.Own.Function(Node.Own.Data); }, Finish);
}

/// A graph that the hooks never saw being made is taken to run kernels.
Graphs::Executable &Graphs::find(cu::GraphExec Exec) {
  Executable &Graph = Known[Exec];
  if (!Graph.Plan) {
    auto Unknown = std::make_shared<GraphPlan>();
    Unknown->HasKernels = true;
    Graph.Plan = std::move(Unknown);
  }
  return Graph;
}

void Graphs::describe(cu::GraphExec Exec, GraphPlan Plan) {
  if (Plan.HasHostNodes)
    Callbacks.expectNodes();
  const std::lock_guard Guard(Now.Lock);
  Executable &Graph = Known[Exec];
  Graph.HostNodes =
      Plan.HasHostNodes ? Now.Queued.newHostFunctionTag() | GraphBit : 0;
  Graph.LatestSite = std::make_shared<WorkTag>();
  for (WrappedHostNode *Node : Plan.HostNodes)
    Node->GraphBeside =
        Plan.BesideWork.contains(Node) ? Graph.LatestSite : nullptr;
  Graph.Plan = std::make_shared<GraphPlan>(std::move(Plan));
}

void Graphs::forgetArguments(cu::GraphExec Exec) {
  const std::lock_guard Guard(Now.Lock);
  Executable &Graph = find(Exec);
  auto Changed = std::make_shared<GraphPlan>(*Graph.Plan);
  Changed->Arguments.clear();
  Changed->CopiesManagedMemory = true;
  Graph.Plan = std::move(Changed);
  // The work beside a host node may have been switched off.
  *std::exchange(Graph.LatestSite, std::make_shared<WorkTag>()) = 0;
}

void Graphs::forget(cu::GraphExec Exec) {
  const std::lock_guard Guard(Now.Lock);
  Known.erase(Exec);
}

/// Lets the graph's last node complete this launch.
void Graphs::awaitLastNode(WrappedHostNode &Last, Stream On) {
  const WorkTag Tag = Now.Queued.newHostFunctionTag();
  model().enqueue(On, Tag, WorkKind::HostFunction);
  if (Last.EarlyRuns == 0)
    return Last.Launches.push_back(Tag);
  --Last.EarlyRuns;
  model().completeHostFunction(Tag);
}

cu::Result Graphs::launch(cu::GraphExec Exec, StreamArgument On,
                          Forward Launch) {
  const std::lock_guard Guard(Now.Lock);
  if (Now.Queued.isCapturing(On))
    return withoutLock(Now.Lock, Launch);
  // A copy, since another thread may change or destroy the graph meanwhile.
  const Executable Graph = find(Exec);
  const GraphPlan &Plan = *Graph.Plan;
  if (Plan.Last)
    Callbacks.awaitRoom();

  Handles &Names = Now.Queued.handles();
  const Stream S = Now.Queued.stream(On);
  for (const cu::Event Event : Plan.Waits)
    model().waitEvent(S, Names.event(Event));
  if (Graph.HostNodes)
    model().enqueue(S, Graph.HostNodes, WorkKind::HostFunction);

  const Submission Work{.On = On,
                        .What = "a graph",
                        .RunsKernels = Plan.HasKernels,
                        .Arguments = Plan.Arguments,
                        .SiteOut = Graph.LatestSite.get()};
  if (const cu::Result Status = withoutLock(Now.Lock, [&] {
        return Plan.HasKernels || Plan.CopiesManagedMemory
                   ? Submitter.submit(Work, Launch)
                   : Order.enqueuePassive(On, Launch);
      }))
    return Status;

  for (const cu::Event Event : Plan.Records)
    model().recordEvent(Names.event(Event), S);
  if (Plan.Last)
    awaitLastNode(*Plan.Last, S);
  return cu::Success;
}

} // namespace umguard
