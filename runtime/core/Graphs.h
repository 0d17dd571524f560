// Executable graphs. The kernels and copies of one count as few pieces of work
// as its events and host nodes can tell apart: mostly one.

#ifndef UMGUARD_RUNTIME_CORE_GRAPHS_H
#define UMGUARD_RUNTIME_CORE_GRAPHS_H

#include "runtime/core/GraphPlan.h"
#include "runtime/core/HostFunctions.h"
#include "runtime/core/Launches.h"
#include "runtime/core/Ordering.h"

#include <map>
#include <memory>

namespace umguard {

class Graphs : Operation {
public:
  Graphs(State &Now, Observers &Rules, Ordering &Order, Launches &Submitter,
         HostFunctions &Callbacks)
      : Operation(Now, Rules), Order(Order), Submitter(Submitter),
        Callbacks(Callbacks) {}

  /// The host node to give to the driver in place of the program's own.
  cu::HostNode wrap(cu::HostNode Own);
  /// The program's own node again. Any other is returned as it is.
  static cu::HostNode unwrap(cu::HostNode Wrapped);
  void runHostNode(WrappedHostNode &Node);

  /// After `Exec` was made or updated.
  void describe(cu::GraphExec Exec, GraphPlan Plan);
  // These follow a change to one node of `Exec`.
  void setWork(cu::GraphExec Exec, cu::GraphNode Node, NodeWork Does);
  void setChild(cu::GraphExec Exec, cu::GraphNode Node, GraphPlan Child);
  void setHost(cu::GraphExec Exec, cu::GraphNode Node, cu::HostNode Wrapped);
  void setEvent(cu::GraphExec Exec, cu::GraphNode Node, cu::Event Event);
  void setEnabled(cu::GraphExec Exec, cu::GraphNode Node, bool Enabled);
  void forget(cu::GraphExec Exec);

  cu::Result launch(cu::GraphExec Exec, StreamArgument On, Forward Launch);

private:
  struct Executable {
    /// A launch in progress may share these two, and then keeps the old ones.
    std::shared_ptr<GraphPlan> Plan;
    /// Those of the plan. Null after a change.
    std::shared_ptr<const std::vector<NodeWork>> Parts;
    /// The tag that stands for all of its host nodes, or 0.
    WorkTag HostNodes = 0;
    /// For each part, its site in the latest launch, or 0 if it is not active.
    std::shared_ptr<std::vector<WorkTag>> LatestSites;
    /// An event behind that launch. The next one waits for it, on any stream.
    HandleId Finished = 0;
  };

  /// Private events, which last for one launch.
  struct LaunchEvents {
    /// What preceded the launch, and that with the graph's host nodes.
    HandleId Start = 0, HostNodes = 0;
    /// What each wait node waits for.
    std::vector<HandleId> Awaited = {};
  };

  Executable &find(cu::GraphExec Exec);
  GraphPlan &change(cu::GraphExec Exec);
  static void connectHostNodes(const Executable &Graph);
  HandleId copyOfEvent(cu::Event Event);
  cu::Result submit(const Executable &Graph, StreamArgument On, Forward Launch);
  void placeMarks(const Executable &Graph, Stream On,
                  const LaunchEvents &Events);
  void awaitHostNode(WrappedHostNode &Node, WrappedHostNode::Launch Proof);
  void complete(WrappedHostNode::Launch Proof);

  Ordering &Order;
  Launches &Submitter;
  HostFunctions &Callbacks;
  std::map<cu::GraphExec, Executable> Known;
};

} // namespace umguard

#endif
