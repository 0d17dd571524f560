// Graphs. Copy nodes are translated as copies are, and host nodes are wrapped.

#include "runtime/interpose/Descriptors.h"
#include "runtime/interpose/Hook.h"

namespace umguard {
namespace {

// A node's parameters as the driver should have them.

cu::Copy3D adapt(Runtime &R, const cu::Copy3D &Given) {
  CopyDescriptor Copy(Given);
  for (Operand &O : Copy.Operands)
    R.transfers().translate(O);
  return *Copy.updated();
}

cu::HostNode adapt(Runtime &R, const cu::HostNode &Given) {
  return R.graphs().wrap(Given);
}

/// Calls `Use` with the adapted parameters. Other kinds of `AnyNode` have
/// results among theirs, and are passed as they are.
template <typename Node>
cu::Result withAdapted(Runtime &R, Node *Given,
                       FunctionRef<cu::Result(Node *)> Use) {
  if (!Given)
    return Use(Given);
  Node Adapted = *Given;
  if constexpr (!std::is_same_v<Node, cu::AnyNode>)
    Adapted = adapt(R, *Given);
  else if (Given->Type == cu::NodeType::Memcpy)
    Adapted.Memcpy.Copy = adapt(R, Given->Memcpy.Copy);
  else if (Given->Type == cu::NodeType::Host)
    Adapted.Host = adapt(R, Given->Host);
  else
    return Use(Given);
  return Use(&Adapted);
}

template <typename Node, typename... Rest>
cu::Result add(Call C, cu::GraphNode *Out, cu::Graph To, void *After,
               std::size_t Count, Node *Given, Rest... Others) {
  return withAdapted<Node>(C.R, Given, [&](Node *Adapted) {
    return C(Out, To, After, Count, Adapted, Others...);
  });
}

cu::Result addWithEdges(Call C, cu::GraphNode *Out, cu::Graph To, void *After,
                        void *Edges, std::size_t Count, cu::AnyNode *Given) {
  return withAdapted<cu::AnyNode>(C.R, Given, [&](cu::AnyNode *Adapted) {
    return C(Out, To, After, Edges, Count, Adapted);
  });
}

template <typename Node> cu::Result set(Call C, cu::GraphNode In, Node *Given) {
  return withAdapted<Node>(C.R, Given,
                           [&](Node *Adapted) { return C(In, Adapted); });
}

template <typename Node, typename... Rest>
cu::Result setInExec(Call C, cu::GraphExec Exec, cu::GraphNode In, Node *Given,
                     Rest... Others) {
  C.R.graphs().forgetArguments(Exec);
  return withAdapted<Node>(C.R, Given, [&](Node *Adapted) {
    return C(Exec, In, Adapted, Others...);
  });
}

cu::Result setEventInExec(Call C, cu::GraphExec Exec, cu::GraphNode In,
                          cu::Event Event) {
  const cu::Result Status = C(Exec, In, Event);
  if (Status == cu::Success)
    C.R.graphs().setEvent(Exec, In, Event);
  return Status;
}

cu::Result setAnyInExec(Call C, cu::GraphExec Exec, cu::GraphNode In,
                        cu::AnyNode *Given) {
  if (!Given || (Given->Type != cu::NodeType::WaitEvent &&
                 Given->Type != cu::NodeType::RecordEvent))
    return setInExec(C, Exec, In, Given);
  const cu::Result Status = C(Exec, In, Given);
  if (Status == cu::Success)
    C.R.graphs().setEvent(Exec, In, Given->RecordedOrAwaited);
  return Status;
}

cu::Result getAnyNode(Call C, cu::GraphNode In, cu::AnyNode *Out) {
  const cu::Result Status = C(In, Out);
  if (Status == cu::Success && Out->Type == cu::NodeType::Host)
    Out->Host = Graphs::unwrap(Out->Host);
  return Status;
}

template <typename... Rest>
cu::Result changeExec(Call C, cu::GraphExec Exec, Rest... Others) {
  C.R.graphs().forgetArguments(Exec);
  return C(Exec, Others...);
}

cu::Result getHostNode(Call C, cu::GraphNode In, cu::HostNode *Out) {
  const cu::Result Status = C(In, Out);
  if (Status == cu::Success)
    *Out = Graphs::unwrap(*Out);
  return Status;
}

template <typename... Rest>
cu::Result instantiate(Call C, cu::GraphExec *Out, cu::Graph Source,
                       Rest... Others) {
  const cu::Result Status = viaLocal(C, Out, Source, Others...);
  if (Status == cu::Success)
    C.R.graphs().describe(*Out,
                          readGraph(Source, C.R.kernels(), C.R.transfers()));
  return Status;
}

template <typename... Rest>
cu::Result update(Call C, cu::GraphExec Exec, cu::Graph Source,
                  Rest... Others) {
  const cu::Result Status = C(Exec, Source, Others...);
  if (Status == cu::Success)
    C.R.graphs().describe(Exec,
                          readGraph(Source, C.R.kernels(), C.R.transfers()));
  return Status;
}

cu::Result destroy(Call C, cu::GraphExec Exec) {
  C.R.graphs().forget(Exec);
  return C(Exec);
}

cu::Result launch(Call C, cu::GraphExec Exec, cu::StreamHandle On) {
  return C.R.graphs().launch(Exec, C.stream(On), [&] { return C(Exec, On); });
}

using P = void *;
using Size = std::size_t;
using cu::AnyNode, cu::Copy3D, cu::HostNode;

} // namespace

// clang-format off
#define GRAPH_HOOKS(ONE, BOTH)                                                 \
  ONE(cuGraphAddMemcpyNode, 10000, , 6, add<Copy3D, P>)                        \
  ONE(cuGraphAddHostNode, 10000, , 5, add<HostNode>)                           \
  ONE(cuGraphAddNode, 12020, , 5, add<AnyNode>)                                \
  ONE(cuGraphAddNode, 12030, _v2, 6, addWithEdges)                             \
  ONE(cuGraphMemcpyNodeSetParams, 10000, , 2, set<Copy3D>)                     \
  ONE(cuGraphHostNodeSetParams, 10000, , 2, set<HostNode>)                     \
  ONE(cuGraphNodeSetParams, 12020, , 2, set<AnyNode>)                          \
  ONE(cuGraphHostNodeGetParams, 10000, , 2, getHostNode)                       \
  ONE(cuGraphNodeGetParams, 13020, , 2, getAnyNode)                            \
  ONE(cuGraphExecMemcpyNodeSetParams, 10020, , 4, setInExec<Copy3D, P>)        \
  ONE(cuGraphExecHostNodeSetParams, 10020, , 3, setInExec<HostNode>)           \
  ONE(cuGraphExecNodeSetParams, 12020, , 3, setAnyInExec)                      \
  ONE(cuGraphExecKernelNodeSetParams, 10010, , 3, changeExec<P, P>)            \
  ONE(cuGraphExecKernelNodeSetParams, 12000, _v2, 3, changeExec<P, P>)         \
  ONE(cuGraphExecMemsetNodeSetParams, 10020, , 4, changeExec<P, P, P>)         \
  ONE(cuGraphExecChildGraphNodeSetParams, 11010, , 3, changeExec<P, P>)        \
  ONE(cuGraphExecEventRecordNodeSetEvent, 11010, , 3, setEventInExec)          \
  ONE(cuGraphExecEventWaitNodeSetEvent, 11010, , 3, setEventInExec)            \
  ONE(cuGraphNodeSetEnabled, 11060, , 3, changeExec<P, unsigned>)              \
  ONE(cuGraphInstantiate, 10000, , 5, instantiate<P, P, Size>)                 \
  ONE(cuGraphInstantiate, 11000, _v2, 5, instantiate<P, P, Size>)              \
  ONE(cuGraphInstantiateWithFlags, 11040, , 3, instantiate<std::uint64_t>)     \
  BOTH(cuGraphInstantiateWithParams, 12000, , _ptsz, 3, instantiate<P>)        \
  ONE(cuGraphExecUpdate, 10020, , 4, update<P, P>)                             \
  ONE(cuGraphExecUpdate, 12000, _v2, 3, update<P>)                             \
  ONE(cuGraphExecDestroy, 10000, , 1, destroy)                                 \
  BOTH(cuGraphUpload, 11010, , _ptsz, 2, passive<1, P, cu::StreamHandle>)      \
  BOTH(cuGraphLaunch, 10000, , _ptsz, 2, launch)
UMGUARD_DEFINE_HOOKS(graphHooks, GRAPH_HOOKS)
// clang-format on

} // namespace umguard
