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
    Graph.Finished = Now.Queued.handles().privateEvent();
    auto Unknown = std::make_shared<GraphPlan>();
    Unknown->HasKernels = true;
    Graph.Plan = std::move(Unknown);
  }
  return Graph;
}

void Graphs::describe(cu::GraphExec Exec, GraphPlan Plan) {
  if (Plan.HasHostNodes)
    Callbacks.expectNodes();
  if (Plan.HasUnknownOrder)
    Now.Reports.gap(GapKind::Unobserved,
                    "a graph orders work in ways that are unknown",
                    captureStack());
  const std::lock_guard Guard(Now.Lock);
  Executable &Graph = find(Exec);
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

void Graphs::setEvent(cu::GraphExec Exec, cu::GraphNode Node, cu::Event Event) {
  const std::lock_guard Guard(Now.Lock);
  Executable &Graph = find(Exec);
  auto Changed = std::make_shared<GraphPlan>(*Graph.Plan);
  for (std::vector<EventNode> *Nodes : {&Changed->Waits, &Changed->Records})
    for (EventNode &Each : *Nodes)
      if (Each.Node == Node)
        Each.Event = Event;
  Graph.Plan = std::move(Changed);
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

/// A private event that stands for what `Event` does now, since the graph may
/// record the very event that it waits for.
HandleId Graphs::copyOfEvent(cu::Event Event) {
  Handles &Names = Now.Queued.handles();
  const HandleId Copy = Names.privateEvent();
  model().markEvent(Copy, Names.event(Event));
  return Copy;
}

/// `Start` stands for what preceded the launch, and `Awaited` for the events of
/// the wait nodes.
void Graphs::recordEvents(const GraphPlan &Plan, Stream On, HandleId Start,
                          std::span<const HandleId> Awaited) {
  for (const EventNode &Record : Plan.Records) {
    const HandleId Event = Now.Queued.handles().event(Record.Event);
    if (Record.BehindAllWork) {
      model().recordEvent(Event, On);
    } else {
      model().destroyEvent(Event);
      model().markEvent(Event, Start);
    }
    for (const std::size_t Wait : Record.WaitsAhead)
      model().markEvent(Event, Awaited[Wait]);
  }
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

  const Stream S = Now.Queued.streamForWork(On);
  model().waitEvent(S, Graph.Finished);
  const HandleId Start = Now.Queued.handles().privateEvent();
  if (!Plan.Records.empty()) {
    // Waiting for such an event must complete something, as a kernel ahead of
    // it has ended.
    model().enqueue(S, /*Tag=*/0, WorkKind::Passive);
    model().recordEvent(Start, S);
  }
  std::vector<HandleId> Awaited;
  for (const EventNode &Wait : Plan.Waits)
    Awaited.push_back(copyOfEvent(Wait.Event));
  auto WaitForAll = [&] {
    for (const HandleId Event : Awaited)
      model().waitEvent(S, Event);
  };
  // One tag stands for all host nodes, so they count as behind every wait.
  if (Graph.HostNodes) {
    WaitForAll();
    model().enqueue(S, Graph.HostNodes, WorkKind::HostFunction);
  }

  const Submission Work{.On = On,
                        .What = "a graph",
                        .RunsKernels = Plan.HasKernels,
                        .Arguments = Plan.Arguments,
                        .SiteOut = Graph.LatestSite.get()};
  const cu::Result Status = withoutLock(Now.Lock, [&] {
    return Plan.HasKernels || Plan.CopiesManagedMemory
               ? Submitter.submit(Work, Launch)
               : Order.enqueuePassive(On, Launch);
  });
  if (Status == cu::Success) {
    recordEvents(Plan, S, Start, Awaited);
    WaitForAll();
    if (Plan.Last)
      awaitLastNode(*Plan.Last, S);
    model().recordEvent(Graph.Finished, S);
  }
  model().destroyEvent(Start);
  for (const HandleId Event : Awaited)
    model().destroyEvent(Event);
  return Status;
}

} // namespace umguard
