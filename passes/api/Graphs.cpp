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
  for (const Value &Graph : C.S.Path.alternatives(C.arg(Role::Graph)))
    if (const std::vector<GpuWork> *Known = nodesOf(C, Graph))
      llvm::append_range(Nodes, *Known);
    else if (!Graph.isNull())
      Nodes.push_back(unknownNode(C));
  WorkQueue::submitPassive(C.S, On);

  Outcomes States{{C.S, {}}};
  for (const GpuWork &Node : Nodes) {
    Outcomes Next;
    for (Outcome &Start : States) {
      if (Node.Is != GpuWork::HostFunction) {
        C.E.queue().submit(Start.After, Node, On);
        Next.push_back(std::move(Start));
        continue;
      }
      for (Outcome &End :
           runHostFunction(C.E, std::move(Start.After), Node, On))
        C.E.paths().add(Next, std::move(End));
    }
    States = std::move(Next);
  }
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

} // namespace umguard::api
