#include "runtime/core/Graphs.h"

#include <utility>

namespace umguard {

/// Does nothing unless the two are equally long.
template <typename T, typename Fn>
static void forEachPair(const std::vector<T> &Old, std::vector<T> &New,
                        Fn Visit) {
  for (std::size_t I = 0; Old.size() == New.size() && I < Old.size(); ++I)
    Visit(Old[I], New[I]);
}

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

void Graphs::complete(WrappedHostNode::Launch Proof) {
  if (Proof.Function)
    model().completeHostFunction(Proof.Function);
  else
    model().synchronizeEvent(Proof.Event);
}

void Graphs::runHostNode(WrappedHostNode &Node) {
  std::vector<WorkTag> Beside;
  {
    const std::lock_guard Guard(Now.Lock);
    for (const std::size_t Part : Node.PartsBeside)
      if (const WorkTag Site = (*Node.Sites)[Part])
        Beside.push_back(Site);
  }
  PartsBesideHostNode = Beside;
  auto Finish = [&] {
    PartsBesideHostNode = {};
    if (Node.Launches.empty()) {
      ++Node.EarlyRuns;
      return;
    }
    complete(Node.Launches.front());
    Node.Launches.pop_front();
  };
  Callbacks.runNode([&] { Node.Own.Function(Node.Own.Data); }, Finish);
}

/// A graph that the hooks never saw being made is taken to run kernels.
Graphs::Executable &Graphs::find(cu::GraphExec Exec) {
  Executable &Graph = Known[Exec];
  if (!Graph.Plan) {
    Graph.Finished = Now.Queued.handles().privateEvent();
    Graph.Plan = std::make_shared<GraphPlan>(GraphPlan::unknown());
    Graph.LatestSites = std::make_shared<std::vector<WorkTag>>(1);
  }
  return Graph;
}

GraphPlan &Graphs::change(cu::GraphExec Exec) {
  Executable &Graph = find(Exec);
  Graph.Parts.reset();
  if (Graph.Plan.use_count() > 1)
    Graph.Plan = std::make_shared<GraphPlan>(*Graph.Plan);
  return *Graph.Plan;
}

void Graphs::connectHostNodes(const Executable &Graph) {
  for (const MarkNode &Mark : Graph.Plan->Marks)
    if (Mark.Host) {
      Mark.Host->PartsBeside = Mark.PartsBeside;
      Mark.Host->Sites = Graph.LatestSites;
    }
}

void Graphs::describe(cu::GraphExec Exec, GraphPlan Plan) {
  if (Plan.HasHostNodes)
    Callbacks.expectNodes();
  if (Plan.HasUnknownOrder)
    Now.Reports.gap(GapKind::Unobserved,
                    "a graph orders work in ways that are unknown",
                    captureStack());
  const std::lock_guard Guard(Now.Lock);
  const bool IsUpdate = Known.contains(Exec);
  Executable &Graph = find(Exec);
  if (IsUpdate) {
    // Later calls still name the nodes of the graph that it was first made
    // from.
    auto KeepName = [](const auto &Old, auto &New) { New.Node = Old.Node; };
    forEachPair(Graph.Plan->Waits, Plan.Waits, KeepName);
    forEachPair(Graph.Plan->Marks, Plan.Marks, KeepName);
    forEachPair(Graph.Plan->Work, Plan.Work,
                [](const WorkNode &Old, WorkNode &New) {
                  New.Node = Old.Node;
                  New.Enabled = Old.Enabled;
                });
  }
  Graph.HostNodes =
      Plan.HasHostNodes ? Now.Queued.newHostFunctionTag() | GraphBit : 0;
  Graph.LatestSites = std::make_shared<std::vector<WorkTag>>(Plan.PartCount);
  Graph.Parts.reset();
  Graph.Plan = std::make_shared<GraphPlan>(std::move(Plan));
  connectHostNodes(Graph);
}

void Graphs::setWork(cu::GraphExec Exec, cu::GraphNode Node, NodeWork Does) {
  const std::lock_guard Guard(Now.Lock);
  std::vector<WorkNode> &Work = change(Exec).Work;
  if (const auto Found = std::ranges::find(Work, Node, &WorkNode::Node);
      Found != Work.end())
    Found->Does = std::move(Does);
  else
    // It lies within a child graph, so any node's arguments may be out of date.
    for (WorkNode &Each : Work)
      Each.Does = GraphPlan::unknown().Work[0].Does;
}

void Graphs::setChild(cu::GraphExec Exec, cu::GraphNode Node, GraphPlan Child) {
  const std::lock_guard Guard(Now.Lock);
  GraphPlan &Plan = change(Exec);
  // The driver demands the same nodes in the same order.
  auto Replace = [&](auto &All, const auto &New, auto Assign) {
    auto Next = New.begin();
    for (auto &Each : All)
      if (Each.Node == Node && Next != New.end())
        Assign(Each, *Next++);
  };
  Replace(Plan.Work, Child.Work,
          [](WorkNode &Old, const WorkNode &New) { Old.Does = New.Does; });
  Replace(Plan.Waits, Child.Waits,
          [](WaitNode &Old, const WaitNode &New) { Old.Event = New.Event; });
  Replace(Plan.Marks, Child.Marks, [](MarkNode &Old, const MarkNode &New) {
    Old.Event = New.Event;
    Old.Host = New.Host;
  });
  connectHostNodes(find(Exec));
}

void Graphs::setHost(cu::GraphExec Exec, cu::GraphNode Node,
                     cu::HostNode Wrapped) {
  const std::lock_guard Guard(Now.Lock);
  for (MarkNode &Each : change(Exec).Marks)
    if (Each.Node == Node && Wrapped.Function == WrappedHostNode::run)
      Each.Host = static_cast<WrappedHostNode *>(Wrapped.Data);
  connectHostNodes(find(Exec));
}

void Graphs::setEvent(cu::GraphExec Exec, cu::GraphNode Node, cu::Event Event) {
  const std::lock_guard Guard(Now.Lock);
  GraphPlan &Plan = change(Exec);
  for (WaitNode &Each : Plan.Waits)
    if (Each.Node == Node)
      Each.Event = Event;
  for (MarkNode &Each : Plan.Marks)
    if (Each.Node == Node)
      Each.Event = Event;
}

void Graphs::setEnabled(cu::GraphExec Exec, cu::GraphNode Node, bool Enabled) {
  const std::lock_guard Guard(Now.Lock);
  for (WorkNode &Each : change(Exec).Work)
    if (Each.Node == Node)
      Each.Enabled = Enabled;
}

void Graphs::forget(cu::GraphExec Exec) {
  const std::lock_guard Guard(Now.Lock);
  Known.erase(Exec);
}

/// Lets the node's return complete what `Proof` stands for.
void Graphs::awaitHostNode(WrappedHostNode &Node,
                           WrappedHostNode::Launch Proof) {
  if (Node.EarlyRuns == 0)
    return Node.Launches.push_back(Proof);
  --Node.EarlyRuns;
  complete(Proof);
}

/// A private event that stands for what `Event` does now, since the graph may
/// record the very event that it waits for.
HandleId Graphs::copyOfEvent(cu::Event Event) {
  Handles &Names = Now.Queued.handles();
  const HandleId Copy = Names.privateEvent();
  model().markEvent(Copy, Names.event(Event));
  return Copy;
}

/// Makes each event record and each host node stand for what is ahead of it.
void Graphs::placeMarks(const Executable &Graph, Stream On,
                        const LaunchEvents &Events) {
  const GraphPlan &Plan = *Graph.Plan;
  Handles &Names = Now.Queued.handles();
  const std::size_t HostNodes = std::ranges::count_if(
      Plan.Marks, [](const MarkNode &Mark) { return Mark.Host; });
  std::vector<HandleId> Reached;
  std::vector<std::vector<HandleId>> Behind(Plan.PartCount);
  for (const MarkNode &Mark : Plan.Marks) {
    const HandleId Event = Reached.emplace_back(Names.privateEvent());
    model().markEvent(Event, Events.Start);
    for (const std::size_t Wait : Mark.WaitsAhead)
      model().markEvent(Event, Events.Awaited[Wait]);
    // The host nodes count as behind every wait.
    if (Mark.HostNodesAhead >= HostNodes &&
        Mark.WaitsAhead.size() >= Plan.Waits.size())
      model().markEvent(Event, Events.HostNodes);
    for (const std::size_t Part : Mark.PartsAhead)
      Behind[Part].push_back(Event);
  }
  for (std::size_t Part = 0; Part < Plan.PartCount; ++Part)
    if (const WorkTag Site = (*Graph.LatestSites)[Part])
      Now.Queued.markWork(Site, On, Behind[Part]);

  for (std::size_t I = 0; I < Plan.Marks.size(); ++I) {
    const MarkNode &Mark = Plan.Marks[I];
    if (Mark.Host && I != Plan.Last) {
      awaitHostNode(*Mark.Host, {.Event = Reached[I]});
      continue;
    }
    if (!Mark.Host) {
      model().destroyEvent(Names.event(Mark.Event));
      model().markEvent(Names.event(Mark.Event), Reached[I]);
    }
    model().destroyEvent(Reached[I]);
  }
}

cu::Result Graphs::submit(const Executable &Graph, StreamArgument On,
                          Forward Launch) {
  std::vector<Submission> Active;
  bool Complete = true;
  for (unsigned I = 0; I < Graph.Parts->size(); ++I) {
    const NodeWork &Part = (*Graph.Parts)[I];
    for (const Address To : Part.Destinations)
      Now.Stored.overwritten(To, StoredPointers::Transfer::GraphCopy);
    Complete &= Part.ArgumentsComplete;
    WorkTag &Site = (*Graph.LatestSites)[I];
    if (!Part.Active)
      Site = 0;
    else
      Active.push_back({.On = On,
                        .What = "a graph",
                        .RunsKernels = Part.RunsKernels,
                        .Part = I,
                        .Kernels = Part.Kernels,
                        .Launches = Part.Launches,
                        .Arguments = Part.Arguments,
                        .ArgumentsComplete = Part.ArgumentsComplete,
                        .SiteOut = &Site});
  }
  const bool Matters = !Complete && Now.Memory.anyLive();
  return withoutLock(Now.Lock, [&] {
    const cu::Result Status = Active.empty() ? Order.enqueuePassive(On, Launch)
                                             : Submitter.submit(Active, Launch);
    if (Status == cu::Success && Matters)
      Now.Reports.gap(GapKind::Unobserved,
                      "the arguments of a graph's conditional nodes, or of "
                      "others that the driver does not describe",
                      captureStack());
    return Status;
  });
}

cu::Result Graphs::launch(cu::GraphExec Exec, StreamArgument On,
                          Forward Launch) {
  const std::lock_guard Guard(Now.Lock);
  if (Now.Queued.isCapturing(On))
    return withoutLock(Now.Lock, Launch);
  if (Executable &Own = find(Exec); !Own.Parts)
    Own.Parts =
        std::make_shared<const std::vector<NodeWork>>(Own.Plan->parts());
  // A copy, since another thread may change or destroy the graph meanwhile.
  const Executable Graph = find(Exec);
  const GraphPlan &Plan = *Graph.Plan;
  if (Plan.Last)
    Callbacks.awaitRoom();

  const Stream S = Now.Queued.streamForWork(On);
  model().waitEvent(S, Graph.Finished);
  Handles &Names = Now.Queued.handles();
  LaunchEvents Events{Names.privateEvent(), Names.privateEvent()};
  if (!Plan.Marks.empty()) {
    // Waiting for such an event must complete something, as a kernel ahead of
    // it has ended.
    model().enqueue(S, /*Tag=*/0, WorkKind::Passive);
    model().recordEvent(Events.Start, S);
  }
  for (const WaitNode &Wait : Plan.Waits)
    Events.Awaited.push_back(copyOfEvent(Wait.Event));
  auto WaitForAll = [&] {
    for (const HandleId Event : Events.Awaited)
      model().waitEvent(S, Event);
  };
  // One tag stands for all host nodes, so they count as behind every wait.
  if (Graph.HostNodes) {
    WaitForAll();
    model().enqueue(S, Graph.HostNodes, WorkKind::HostFunction);
    model().recordEvent(Events.HostNodes, S);
  }

  const cu::Result Status = submit(Graph, On, Launch);
  if (Status == cu::Success) {
    placeMarks(Graph, S, Events);
    WaitForAll();
    if (Plan.Last) {
      const WorkTag Tag = Now.Queued.newHostFunctionTag();
      model().enqueue(S, Tag, WorkKind::HostFunction);
      awaitHostNode(*Plan.Marks[*Plan.Last].Host, {.Function = Tag});
    }
    model().recordEvent(Graph.Finished, S);
  }
  model().destroyEvent(Events.Start);
  model().destroyEvent(Events.HostNodes);
  for (const HandleId Event : Events.Awaited)
    model().destroyEvent(Event);
  return Status;
}

} // namespace umguard
