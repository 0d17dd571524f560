// CUDA graphs. A graph is a list of work, which its launch queues in order.

#include "passes/analysis/engine/RunThreads.h"
#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

void addNode(Call &C, const GpuWork &Node) {
  if (Node.Is != GpuWork::Transfer || !Node.Uses.empty())
    for (const Value &Graph : C.Mem.targets(C.S, C.arg(Role::Graph)).Addresses)
      C.E.queue().graphs()[Graph.Base].push_back(Node);
  C.output(C.Values.unknown());
}

/// Null if the program got the graph from outside.
const std::vector<GpuWork> *nodesOf(Call &C, const Value &Graph) {
  auto Known = C.E.queue().graphs().find(Graph.isAddress() ? Graph.Base : 0);
  return Known == C.E.queue().graphs().end() ? nullptr : &Known->second;
}

GpuWork unknownNode(Call &C) {
  return {.Is = GpuWork::Library, .Name = C.name(), .AllTargetsKnown = false};
}

void addEventNode(Call &C, GpuWork::Kind Is) {
  addNode(C, {.Is = Is, .Name = C.name(), .Arguments = {C.arg(Role::Event)}});
}

void queueNode(Call &C, State &S, const GpuWork &Node, const StreamSet &On) {
  if (Node.Is == GpuWork::EventRecord)
    recordEvent(C, S, Node.Arguments.front(), On);
  else if (Node.Is == GpuWork::EventWait)
    waitForEventOnStream(C, S, Node.Arguments.front(), On);
  else
    C.E.queue().submit(S, Node, On);
}

} // namespace

void handleCreateGraph(Call &C) {
  const ObjectId Graph = C.create({.Kind = ObjectKind::Handle});
  C.E.queue().graphs()[Graph].clear();
  C.output(Value::address(Graph));
}

void handleAddKernelNode(Call &C) {
  // The offsets in `cudaKernelNodeParams` and in its twin in the driver.
  const Value Node = C.arg(Role::Parameters);
  const KernelLaunch Launch{C.Mem.load(C.S, Node), C.Mem.loadAt(C.S, Node, 40),
                            dimensionsAt(C, Node, 8),
                            dimensionsAt(C, Node, 20)};
  addNode(C, C.E.kernels().describe(C.S, Launch, std::nullopt));
}

void handleAddHostNode(Call &C) {
  addNode(C, describeHostFunction(
                 C, C.Mem.load(C.S, C.arg(Role::Parameters)),
                 C.Mem.loadAt(C.S, C.arg(Role::Parameters), PointerSize)));
}

void handleAddCopyNode(Call &C) {
  addNode(C, describeTransfer(
                 C, C.has(Role::Parameters)
                        ? copyFromParameters(C, C.arg(Role::Parameters))
                        : copyFromArguments(C)));
}

void handleAddDriverCopyNode(Call &C) {
  addNode(C, describeTransfer(C, copyFromDriverParameters3D(C)));
}

void handleAddRecordNode(Call &C) { addEventNode(C, GpuWork::EventRecord); }

void handleAddWaitNode(Call &C) { addEventNode(C, GpuWork::EventWait); }

void handleAddMemsetNode(Call &C) {
  addNode(
      C, describeTransfer(C, {.To = C.Mem.load(C.S, C.arg(Role::Parameters))}));
}

void handleAddChildGraph(Call &C) {
  const std::vector<GpuWork> *Nodes = nodesOf(C, C.arg(Role::Subject));
  for (const GpuWork &Node : Nodes ? *Nodes : std::vector{unknownNode(C)})
    addNode(C, Node);
}

void handleInstantiateGraph(Call &C) {
  const std::vector<GpuWork> *Nodes = nodesOf(C, C.arg(Role::Graph));
  const Value Instance =
      C.has(Role::Allocated)
          ? Value::address(C.create({.Kind = ObjectKind::Handle}))
          : C.arg(Role::Subject);
  C.havocArguments();
  if (Nodes && Instance.isAddress())
    C.E.queue().graphs()[Instance.Base] = *Nodes;
  if (C.has(Role::Allocated))
    C.output(Instance);
}

/// A graph's nodes run one after another, in the order in which they were
/// added.
void handleLaunchGraph(Call &C) {
  const StreamSet On = C.stream();
  std::vector<GpuWork> Nodes;
  for (const Value &One : C.S.Path.alternatives(C.arg(Role::Graph)))
    if (const std::vector<GpuWork> *Known = nodesOf(C, One))
      llvm::append_range(Nodes, *Known);
    else if (!One.isNull())
      Nodes.push_back(unknownNode(C));
  WorkQueue::submitPassive(C.S, On);
  // Launches of one graph run in order, whatever their streams. It is as if
  // each waited for an event, and then recorded it. The graph stands for that
  // event.
  const Value Graph = C.arg(Role::Graph);
  const bool IsOrdered =
      Graph.isAddress() && !C.Mem.object(C.S, Graph.Base).IsSummary;
  if (IsOrdered)
    waitForEventOnStream(C, C.S, Graph, On);

  Outcomes States{{C.S, {}}};
  for (const GpuWork &Node : Nodes) {
    Outcomes Next;
    for (Outcome &Start : States) {
      if (Node.Is != GpuWork::HostFunction) {
        queueNode(C, Start.After, Node, On);
        Next.push_back(std::move(Start));
        continue;
      }
      for (Outcome &End :
           runHostFunction(C.E, std::move(Start.After), Node, On))
        C.E.paths().add(Next, std::move(End));
    }
    States = std::move(Next);
  }
  if (IsOrdered)
    for (Outcome &End : States)
      recordEvent(C, End.After, Graph, On);
  C.continueFrom(std::move(States));
}

/// After an update, what the nodes touch is no longer known.
void handleChangeNode(Call &C) {
  for (auto &[Handle, Nodes] : C.E.queue().graphs())
    for (GpuWork &Node : Nodes)
      if (Node.Is != GpuWork::HostFunction &&
          (!C.has(Role::Graph) || Handle == C.arg(Role::Graph).Base)) {
        Node.Uses.clear();
        Node.AllTargetsKnown = Node.FootprintComplete = false;
      }
  C.Mem.escape(C.S, C.Args);
}

/// A capture may add to an existing graph. The stream remembers which.
void handleBeginCapture(Call &C) {
  const std::vector<GpuWork> *Existing = nodesOf(C, C.arg(Role::Graph));
  for (const Stream &One : C.stream().Streams) {
    C.S.editGpu().beginCapture(One);
    C.E.queue().graphs()[One.Id] =
        Existing ? *Existing : std::vector<GpuWork>();
  }
  if (Existing && C.streamHandle().isAddress())
    C.Mem.store(C.S, C.streamHandle(), C.arg(Role::Graph));
}

void handleEndCapture(Call &C) {
  const Value Captured = C.streamHandle();
  Value Graph = Captured.isAddress() ? C.Mem.load(C.S, Captured) : Value();
  if (Graph.isAddress())
    C.Mem.store(C.S, Captured, {});
  else
    Graph = Value::address(C.create({.Kind = ObjectKind::Handle}));
  for (const Stream &One : C.stream().Streams) {
    C.S.editGpu().endCapture(One);
    C.E.queue().graphs()[Graph.Base] = C.E.queue().graphs()[One.Id];
  }
  C.output(Graph);
}

void handleCaptureStatus(Call &C) {
  const HandleId Id = C.stream().Streams.front().Id;
  C.havocArguments();
  C.output(Value::constant(C.S.gpu().captureOf(Id).has_value()), 4);
}

} // namespace umguard::api
