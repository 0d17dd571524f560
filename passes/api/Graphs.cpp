// Making graphs, and launching them.

#include "passes/analysis/engine/RunThreads.h"
#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

/// Queues the nodes of a graph one after another on the launch's stream. Then
/// it checks each host node against the work that no edge orders it with.
class GraphRun {
public:
  GraphRun(Call &C, const Graph &Launched, const StreamSet &On)
      : C(C), Launched(Launched), On(On) {}

  /// Where a test has decided whether the graph gets a node or an edge, each
  /// outcome is run by itself. `Choices` counts those tests.
  void run(State S, Outcomes &Ends, unsigned Choices = 0) {
    Value Undecided;
    const std::vector<ScheduledNode> Nodes =
        schedule(Launched, [&](const Value &Switch) {
          const Value Now = C.Mem.load(S, Switch);
          const std::optional<bool> IsOn = S.Path.truth(Now);
          if (!IsOn && Now.Is == Value::Choice &&
              C.Values.info(Now.Symbol).Trust.certain())
            Undecided = Now;
          return IsOn.value_or(true);
        });
    if (!Undecided.defined() ||
        C.E.budget().exceeds(Limit::GraphChoices, Choices + 1))
      return queue(std::move(S), Nodes, Ends);
    for (const bool IsOn : {true, false})
      if (State Case = S; Case.Path.assumeTruth(Undecided, IsOn))
        run(std::move(Case), Ends, Choices + 1);
  }

private:
  void queue(State S, llvm::ArrayRef<ScheduledNode> Nodes, Outcomes &Ends) {
    std::vector<std::optional<WorkTag>> Tags(Nodes.size());
    Outcomes States{{std::move(S), {}}};
    for (auto [Node, Tag] : llvm::zip(Nodes, Tags))
      for (Outcome &Start : std::exchange(States, {}))
        Tag = queueNode(std::move(Start.After), Node.What, States);
    for (auto [Node, Tag] : llvm::zip(Nodes, Tags))
      for (const auto &[Other, Unordered] : Node.Beside)
        if (Tag && Tags[Other] &&
            Nodes[Other].What.Work->Is != GpuWork::HostFunction)
          C.E.interleavings().pairWithHostFunction(
              *Tag, *Tags[Other], On.Streams.front(), Unordered);
    for (Outcome &End : States)
      C.E.paths().add(Ends, std::move(End));
  }

  /// Returns the tag of the work that it leaves pending.
  std::optional<WorkTag> queueNode(State S, const Graph::Node &Node,
                                   Outcomes &Ends) {
    const GpuWork &What = *Node.Work;
    std::optional<WorkTag> Tag;
    if (What.Is == GpuWork::HostFunction) {
      const bool Captured = C.E.queue().captureOf(S, On);
      for (Outcome &End : runHostFunction(C.E, std::move(S), What, On)) {
        if (!Captured)
          Tag = End.After.gpu().pending().back().Tag;
        C.E.paths().add(Ends, std::move(End));
      }
      return Tag;
    }
    if (What.Is == GpuWork::EventRecord)
      recordEvent(C, S, What.Arguments.front(), On);
    else if (What.Is == GpuWork::EventWait)
      waitForEventOnStream(C, S, What.Arguments.front(), On);
    else if (Node.Launch)
      Tag = C.E.queue().submit(S,
                               C.E.kernels().describe(Node.Launch->restore(S),
                                                      Node.Launch->launch(),
                                                      std::nullopt),
                               On);
    else if (What.Is != GpuWork::Transfer || !What.Uses.empty())
      Tag = C.E.queue().submit(S, What, On);
    Ends.push_back({std::move(S), {}});
    return Tag;
  }

  Call &C;
  const Graph &Launched;
  const StreamSet &On;
};

} // namespace

void handleCreateGraph(Call &C) {
  const ObjectId Made = C.create({.Kind = ObjectKind::Handle});
  C.E.queue().graphs()[Made] = {};
  C.output(Value::address(Made));
}

/// A clone is made in the same way, but only it can be changed as a graph.
void handleInstantiateGraph(Call &C) {
  const Graph *Source = findGraph(C, C.arg(Role::Graph));
  const Value Instance =
      C.has(Role::Allocated)
          ? Value::address(C.create({.Kind = ObjectKind::Handle}))
          : C.arg(Role::Subject);
  C.havocArguments();
  if (Source && Instance.isAddress()) {
    Graph &Copy = C.E.queue().graphs()[Instance.Base] = *Source;
    Copy.IsExecutable = !llvm::StringRef(C.name()).ends_with("Clone");
  }
  if (C.has(Role::Allocated))
    C.output(Instance);
}

void handleLaunchGraph(Call &C) {
  const StreamSet On = C.stream();
  const Value Handle = C.arg(Role::Graph);
  // Each graph that the handle may name is run, one after another.
  Graph Launched;
  for (const Value &One : C.S.Path.alternatives(Handle))
    if (const Graph *Known = findGraph(C, One))
      Launched.capture({.Child = std::make_shared<Graph>(*Known)}, On.Streams);
    else if (!One.isNull())
      Launched.capture({unknownGraphWork(C)}, On.Streams);
  WorkQueue::submitPassive(C.S, On);
  // Launches of one graph run in order, whatever their streams. It is as if
  // each waited for an event, and then recorded it. The graph stands for that
  // event.
  const bool IsOrdered =
      Handle.isAddress() && !C.Mem.object(C.S, Handle.Base).IsSummary;
  if (IsOrdered)
    waitForEventOnStream(C, C.S, Handle, On);
  Outcomes Ends;
  GraphRun(C, Launched, On).run(C.S, Ends);
  if (IsOrdered)
    for (Outcome &End : Ends)
      recordEvent(C, End.After, Handle, On);
  C.continueFrom(std::move(Ends));
}

} // namespace umguard::api
