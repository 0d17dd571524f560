// Executable graphs. The kernels and copies of one count as a single piece of
// work.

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
  /// After a node of `Exec` was changed, so that its arguments are out of date.
  void forgetArguments(cu::GraphExec Exec);
  void setEvent(cu::GraphExec Exec, cu::GraphNode Node, cu::Event Event);
  void forget(cu::GraphExec Exec);

  cu::Result launch(cu::GraphExec Exec, StreamArgument On, Forward Launch);

private:
  struct Executable {
    std::shared_ptr<const GraphPlan> Plan;
    /// The tag that stands for all of its host nodes, or 0.
    WorkTag HostNodes = 0;
    /// The site of its latest launch, or 0.
    std::shared_ptr<WorkTag> LatestSite = std::make_shared<WorkTag>();
    /// An event behind that launch. The next one waits for it, on any stream.
    HandleId Finished = 0;
  };

  Executable &find(cu::GraphExec Exec);
  HandleId copyOfEvent(cu::Event Event);
  void recordEvents(const GraphPlan &Plan, Stream On, HandleId Start,
                    std::span<const HandleId> Awaited);
  void awaitLastNode(WrappedHostNode &Last, Stream On);

  Ordering &Order;
  Launches &Submitter;
  HostFunctions &Callbacks;
  std::map<cu::GraphExec, Executable> Known;
};

} // namespace umguard

#endif
