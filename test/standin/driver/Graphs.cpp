// Building graphs, and turning commands into tasks.

#include "test/standin/driver/Command.h"

#include <algorithm>

struct CUgraphExec_st {
  CUgraph_st Graph;
  /// Launches of one graph never overlap.
  standin::TaskPtr LastLaunch;
};

CUgraphNode CUgraph_st::add(standin::Command Does,
                            std::span<const CUgraphNode> After) {
  CUgraphNode Node = Nodes.emplace_back(new CUgraphNode_st()).get();
  Node->Does = std::move(Does);
  Node->Dependencies.assign(After.begin(), After.end());
  return Node;
}

namespace standin {
namespace {

using Graphs = Handles<CUgraph_st>;
using Executables = Handles<CUgraphExec_st>;

TaskPtr start(const CUgraph_st &G, const CUstream_st &On, const Tasks &Before);

TaskPtr start(const Command &C, const CUstream_st &On, const Tasks &Before) {
  return std::visit(
      [&]<typename T>(const T &Does) {
        if constexpr (std::is_same_v<T, CUgraph>)
          return start(*Does, On, Before);
        else if constexpr (std::is_same_v<T, std::monostate>)
          return schedule({}, Before);
        else if constexpr (std::is_same_v<T, WaitCommand>)
          return schedule({}, {schedule({}, Before), Does.Event->Recorded});
        else if constexpr (std::is_same_v<T, RecordCommand>)
          return Does.Event->Recorded = schedule({}, Before);
        else
          return schedule(taskFor(Does, On), Before);
      },
      C);
}

TaskPtr startNode(CUgraphNode Node, const CUstream_st &On, Tasks Before,
                  std::map<CUgraphNode, TaskPtr> &Started) {
  if (Started.contains(Node))
    return Started[Node];
  for (CUgraphNode Earlier : Node->Dependencies)
    Before.push_back(startNode(Earlier, On, Before, Started));
  return Started[Node] =
             start(Node->Enabled ? Node->Does : Command(std::monostate()), On,
                   Before);
}

TaskPtr start(const CUgraph_st &G, const CUstream_st &On, const Tasks &Before) {
  std::map<CUgraphNode, TaskPtr> Started;
  Tasks All = Before;
  for (const auto &Node : G.Nodes)
    All.push_back(startNode(Node.get(), On, Before, Started));
  return schedule({}, All);
}

CUgraphNode copyOf(CUgraphNode Original, const CUgraph_st &In) {
  const auto Found = std::ranges::find(
      In.Nodes, Original, [](const auto &N) { return N->Original; });
  require(Found != In.Nodes.end());
  return Found->get();
}

CUgraph clone(CUgraph From);

void copyInto(CUgraph_st &To, CUgraph From) {
  To.Nodes.clear();
  for (const auto &Node : Graphs::find(From).Nodes) {
    const CUgraph *Child = std::get_if<CUgraph>(&Node->Does);
    To.add(Child ? clone(*Child) : Node->Does, Node->Dependencies)->Original =
        Node.get();
  }
  for (const auto &Node : To.Nodes)
    for (CUgraphNode &Earlier : Node->Dependencies)
      Earlier = copyOf(Earlier, To);
}

CUgraph clone(CUgraph From) {
  CUgraph To = Graphs::create();
  copyInto(*To, From);
  return To;
}

void instantiate(CUgraphExec *Out, CUgraph From) {
  Graphs::find(From);
  *Out = Executables::create();
  copyInto((*Out)->Graph, From);
}

template <typename T> T &commandOf(CUgraphNode Node) {
  require(Node && std::holds_alternative<T>(Node->Does));
  return std::get<T>(Node->Does);
}

template <typename T> T &commandOf(CUgraphExec Executable, CUgraphNode Node) {
  return commandOf<T>(copyOf(Node, Executables::find(Executable).Graph));
}

/// Fills `Out`, or counts the nodes if it is null.
void giveNodes(const std::vector<CUgraphNode> &Nodes, CUgraphNode *Out,
               std::size_t *Count) {
  *Count = Out ? std::min(*Count, Nodes.size()) : Nodes.size();
  if (Out)
    std::copy_n(Nodes.begin(), *Count, Out);
}

} // namespace

void submit(CUstream_st &On, const Command &C) {
  if (const auto Capturing = On.Captured.In.lock())
    On.Captured.Nodes = {Capturing->Graph->add(C, On.Captured.Nodes)};
  else
    On.setTail(start(C, On, On.predecessors()));
}

ENTRY(cuGraphCreate, 10000, "")(CUgraph *Out, unsigned) {
  give(Out, Graphs::create());
}

ENTRY(cuGraphClone, 10000, "")(CUgraph *Out, CUgraph From) {
  give(Out, clone(From));
}

ENTRY(cuGraphNodeFindInClone, 10000, "")
(CUgraphNode *Out, CUgraphNode Original, CUgraph Clone) {
  give(Out, copyOf(Original, Graphs::find(Clone)));
}

ENTRY(cuGraphDestroy, 10000, "")(CUgraph Graph) { Graphs::destroy(Graph); }

ENTRY(cuGraphAddKernelNode, 12000, "_v2")
(CUgraphNode *Out, CUgraph Graph, const CUgraphNode *After, std::size_t Count,
 const CUDA_KERNEL_NODE_PARAMS *Params) {
  give(Out, Graphs::find(Graph).add(KernelCommand(*Params), {After, Count}));
}

ENTRY(cuGraphAddMemcpyNode, 10000, "")
(CUgraphNode *Out, CUgraph Graph, const CUgraphNode *After, std::size_t Count,
 const CUDA_MEMCPY3D *Params, CUcontext) {
  give(Out, Graphs::find(Graph).add(*Params, {After, Count}));
}

ENTRY(cuGraphAddMemsetNode, 10000, "")
(CUgraphNode *Out, CUgraph Graph, const CUgraphNode *After, std::size_t Count,
 const CUDA_MEMSET_NODE_PARAMS *Params, CUcontext) {
  give(Out, Graphs::find(Graph).add(*Params, {After, Count}));
}

ENTRY(cuGraphAddHostNode, 10000, "")
(CUgraphNode *Out, CUgraph Graph, const CUgraphNode *After, std::size_t Count,
 const CUDA_HOST_NODE_PARAMS *Params) {
  give(Out, Graphs::find(Graph).add(*Params, {After, Count}));
}

ENTRY(cuGraphAddChildGraphNode, 10000, "")
(CUgraphNode *Out, CUgraph Graph, const CUgraphNode *After, std::size_t Count,
 CUgraph Child) {
  give(Out, Graphs::find(Graph).add(clone(Child), {After, Count}));
}

ENTRY(cuGraphAddEmptyNode, 10000, "")
(CUgraphNode *Out, CUgraph Graph, const CUgraphNode *After, std::size_t Count) {
  give(Out, Graphs::find(Graph).add(std::monostate(), {After, Count}));
}

ENTRY(cuGraphAddEventWaitNode, 11010, "")
(CUgraphNode *Out, CUgraph Graph, const CUgraphNode *After, std::size_t Count,
 CUevent Event) {
  give(Out, Graphs::find(Graph).add(WaitCommand{Event}, {After, Count}));
}

ENTRY(cuGraphEventWaitNodeGetEvent, 11010, "")(CUgraphNode Node, CUevent *Out) {
  give(Out, commandOf<WaitCommand>(Node).Event);
}

ENTRY(cuGraphExecEventWaitNodeSetEvent, 11010, "")
(CUgraphExec Executable, CUgraphNode Node, CUevent Event) {
  commandOf<WaitCommand>(Executable, Node).Event = Event;
}

ENTRY(cuGraphAddEventRecordNode, 11010, "")
(CUgraphNode *Out, CUgraph Graph, const CUgraphNode *After, std::size_t Count,
 CUevent Event) {
  give(Out, Graphs::find(Graph).add(RecordCommand{Event}, {After, Count}));
}

ENTRY(cuGraphEventRecordNodeGetEvent, 11010, "")(CUgraphNode Node,
                                                 CUevent *Out) {
  give(Out, commandOf<RecordCommand>(Node).Event);
}

ENTRY(cuGraphExecEventRecordNodeSetEvent, 11010, "")
(CUgraphExec Executable, CUgraphNode Node, CUevent Event) {
  commandOf<RecordCommand>(Executable, Node).Event = Event;
}

ENTRY(cuGraphGetNodes, 10000, "")
(CUgraph Graph, CUgraphNode *Out, std::size_t *Count) {
  std::vector<CUgraphNode> Nodes;
  for (const auto &Node : Graphs::find(Graph).Nodes)
    Nodes.push_back(Node.get());
  giveNodes(Nodes, Out, Count);
}

ENTRY(cuGraphNodeGetDependencies, 10000, "")
(CUgraphNode Node, CUgraphNode *Out, std::size_t *Count) {
  giveNodes(Node->Dependencies, Out, Count);
}

ENTRY(cuGraphNodeGetType, 10000, "")(CUgraphNode Node, CUgraphNodeType *Out) {
  give(Out, Node->Does.index());
}

ENTRY(cuGraphChildGraphNodeGetGraph, 10000, "")(CUgraphNode Node,
                                                CUgraph *Out) {
  give(Out, commandOf<CUgraph>(Node));
}

ENTRY(cuGraphKernelNodeGetParams, 12000, "_v2")
(CUgraphNode Node, CUDA_KERNEL_NODE_PARAMS *Out) {
  give(Out, commandOf<KernelCommand>(Node).Params);
}

ENTRY(cuGraphMemcpyNodeGetParams, 10000, "")
(CUgraphNode Node, CUDA_MEMCPY3D *Out) {
  give(Out, commandOf<CUDA_MEMCPY3D>(Node));
}

ENTRY(cuGraphMemsetNodeGetParams, 10000, "")
(CUgraphNode Node, CUDA_MEMSET_NODE_PARAMS *Out) {
  give(Out, commandOf<CUDA_MEMSET_NODE_PARAMS>(Node));
}

ENTRY(cuGraphHostNodeGetParams, 10000, "")
(CUgraphNode Node, CUDA_HOST_NODE_PARAMS *Out) {
  give(Out, commandOf<CUDA_HOST_NODE_PARAMS>(Node));
}

ENTRY(cuGraphMemcpyNodeSetParams, 10000, "")
(CUgraphNode Node, const CUDA_MEMCPY3D *Params) {
  commandOf<CUDA_MEMCPY3D>(Node) = *Params;
}

ENTRY(cuGraphHostNodeSetParams, 10000, "")
(CUgraphNode Node, const CUDA_HOST_NODE_PARAMS *Params) {
  commandOf<CUDA_HOST_NODE_PARAMS>(Node) = *Params;
}

ENTRY(cuGraphInstantiateWithFlags, 11040, "")
(CUgraphExec *Out, CUgraph Graph, unsigned long long) {
  instantiate(Out, Graph);
}

STREAM_ENTRY(cuGraphInstantiateWithParams, 12000, "", "_ptsz")
(CUgraphExec *Out, CUgraph Graph, CUDA_GRAPH_INSTANTIATE_PARAMS *) {
  instantiate(Out, Graph);
}

ENTRY(cuGraphExecUpdate, 12000, "_v2")
(CUgraphExec Executable, CUgraph Graph, CUgraphExecUpdateResultInfo *Result) {
  copyInto(Executables::find(Executable).Graph, Graph);
  give(Result, CUgraphExecUpdateResultInfo{});
}

ENTRY(cuGraphExecKernelNodeSetParams, 12000, "_v2")
(CUgraphExec Executable, CUgraphNode Node,
 const CUDA_KERNEL_NODE_PARAMS *Params) {
  commandOf<KernelCommand>(Executable, Node) = KernelCommand(*Params);
}

ENTRY(cuGraphExecHostNodeSetParams, 10020, "")
(CUgraphExec Executable, CUgraphNode Node,
 const CUDA_HOST_NODE_PARAMS *Params) {
  commandOf<CUDA_HOST_NODE_PARAMS>(Executable, Node) = *Params;
}

ENTRY(cuGraphExecMemcpyNodeSetParams, 10020, "")
(CUgraphExec Executable, CUgraphNode Node, const CUDA_MEMCPY3D *Params,
 CUcontext) {
  commandOf<CUDA_MEMCPY3D>(Executable, Node) = *Params;
}

ENTRY(cuGraphNodeSetEnabled, 11060, "")
(CUgraphExec Executable, CUgraphNode Node, unsigned Enabled) {
  copyOf(Node, Executables::find(Executable).Graph)->Enabled = Enabled;
}

ENTRY(cuGraphExecDestroy, 10000, "")(CUgraphExec Executable) {
  Executables::destroy(Executable);
}

STREAM_ENTRY(cuGraphLaunch, 10000, "", "_ptsz")
(CUgraphExec Executable, CUstream Handle) {
  CUgraphExec_st &E = Executables::find(Executable);
  const CUstream_st &S = streamOutsideCapture(Handle);
  Tasks Before = S.predecessors();
  Before.push_back(E.LastLaunch);
  S.setTail(E.LastLaunch = start(E.Graph, S, Before));
}

} // namespace standin
