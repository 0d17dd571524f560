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

template <typename Node> Node adapt(Runtime &, const Node &Given) {
  return Given;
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

NodeReader reader(Runtime &R) {
  return {R.kernels(), R.modules(), R.transfers()};
}

// What the runtime makes of a node's new parameters.

template <typename Work>
void changed(Runtime &R, cu::GraphExec Exec, cu::GraphNode In,
             const Work &Given) {
  R.graphs().setWork(Exec, In, reader(R).read(Given));
}

void changed(Runtime &R, cu::GraphExec Exec, cu::GraphNode In,
             const cu::OldKernelNode &Given) {
  changed(R, Exec, In, cu::KernelNode{Given, nullptr, nullptr});
}

void changed(Runtime &R, cu::GraphExec Exec, cu::GraphNode In,
             const cu::HostNode &Given) {
  R.graphs().setHost(Exec, In, Given);
}

void changed(Runtime &R, cu::GraphExec Exec, cu::GraphNode In,
             cu::Event Given) {
  R.graphs().setEvent(Exec, In, Given);
}

void changed(Runtime &R, cu::GraphExec Exec, cu::GraphNode In,
             cu::Graph Given) {
  R.graphs().setChild(Exec, In, reader(R).read(Given));
}

void changed(Runtime &R, cu::GraphExec Exec, cu::GraphNode In,
             unsigned Enabled) {
  R.graphs().setEnabled(Exec, In, Enabled);
}

void changed(Runtime &R, cu::GraphExec Exec, cu::GraphNode In,
             const cu::AnyNode &Given) {
  switch (Given.Type) {
  case cu::NodeType::Kernel:
    return changed(R, Exec, In, Given.Kernel);
  case cu::NodeType::Memcpy:
    return changed(R, Exec, In, Given.Memcpy.Copy);
  case cu::NodeType::Memset:
    return changed(R, Exec, In, Given.Memset);
  case cu::NodeType::Host:
    return changed(R, Exec, In, Given.Host);
  case cu::NodeType::Child:
    return changed(R, Exec, In, Given.Child);
  case cu::NodeType::WaitEvent:
  case cu::NodeType::RecordEvent:
    return changed(R, Exec, In, Given.RecordedOrAwaited);
  default:
    return;
  }
}

template <typename Node, typename... Rest>
cu::Result setInExec(Call C, cu::GraphExec Exec, cu::GraphNode In, Node *Given,
                     Rest... Others) {
  return withAdapted<Node>(C.R, Given, [&](Node *Adapted) {
    const cu::Result Status = C(Exec, In, Adapted, Others...);
    if (Status == cu::Success)
      changed(C.R, Exec, In, *Adapted);
    return Status;
  });
}

template <typename Value>
cu::Result setValueInExec(Call C, cu::GraphExec Exec, cu::GraphNode In,
                          Value Given) {
  const cu::Result Status = C(Exec, In, Given);
  if (Status == cu::Success)
    changed(C.R, Exec, In, Given);
  return Status;
}

cu::Result getAnyNode(Call C, cu::GraphNode In, cu::AnyNode *Out) {
  const cu::Result Status = C(In, Out);
  if (Status == cu::Success && Out->Type == cu::NodeType::Host)
    Out->Host = Graphs::unwrap(Out->Host);
  return Status;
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
  if (Status == cu::Success) {
    C.R.graphs().forget(*Out);
    C.R.graphs().describe(*Out, reader(C.R).read(Source));
  }
  return Status;
}

template <typename... Rest>
cu::Result update(Call C, cu::GraphExec Exec, cu::Graph Source,
                  Rest... Others) {
  const cu::Result Status = C(Exec, Source, Others...);
  if (Status == cu::Success)
    C.R.graphs().describe(Exec, reader(C.R).read(Source));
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
using cu::AnyNode, cu::Copy3D, cu::HostNode, cu::KernelNode, cu::MemsetNode,
    cu::OldKernelNode;
using cu::Event, cu::Graph;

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
  ONE(cuGraphExecNodeSetParams, 12020, , 3, setInExec<AnyNode>)                \
  ONE(cuGraphExecKernelNodeSetParams, 10010, , 3, setInExec<OldKernelNode>)    \
  ONE(cuGraphExecKernelNodeSetParams, 12000, _v2, 3, setInExec<KernelNode>)    \
  ONE(cuGraphExecMemsetNodeSetParams, 10020, , 4, setInExec<MemsetNode, P>)    \
  ONE(cuGraphExecChildGraphNodeSetParams, 11010, , 3, setValueInExec<Graph>)   \
  ONE(cuGraphExecEventRecordNodeSetEvent, 11010, , 3, setValueInExec<Event>)   \
  ONE(cuGraphExecEventWaitNodeSetEvent, 11010, , 3, setValueInExec<Event>)     \
  ONE(cuGraphNodeSetEnabled, 11060, , 3, setValueInExec<unsigned>)             \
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
