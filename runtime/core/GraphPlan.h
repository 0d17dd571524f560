// What the runtime needs to know of an executable graph, read from the nodes of
// the graph that it was made from.

#ifndef UMGUARD_RUNTIME_CORE_GRAPHPLAN_H
#define UMGUARD_RUNTIME_CORE_GRAPHPLAN_H

#include "runtime/core/HostFunctions.h"
#include "runtime/core/Transfers.h"
#include "runtime/state/Kernels.h"

#include <deque>
#include <memory>
#include <set>
#include <vector>

namespace umguard {

class Graphs;

/// A host node that tells the runtime when it runs. It lives for ever, since
/// graphs are cloned and updated out of sight.
struct WrappedHostNode {
  Graphs &Owner;
  cu::HostNode Own;
  /// Where this node ends a graph, its return proves that a launch is complete.
  /// The count is of runs that ended before their launch call did.
  std::deque<WorkTag> Launches = {};
  unsigned EarlyRuns = 0;
  /// Where its own graph has work that may run beside it: that graph's
  /// `LatestSite`.
  std::shared_ptr<const WorkTag> GraphBeside = nullptr;

  /// What the driver is given to call, with the node as its argument.
  static void run(void *Self);
};

/// A node that waits for an event, or records one.
struct EventNode {
  cu::GraphNode Node = nullptr;
  cu::Event Event = nullptr;
  // These say what a recorded event stands for, beside all that preceded the
  // launch: the graph's kernels and copies, and some of `GraphPlan::Waits`.
  bool BehindAllWork = true;
  std::vector<std::size_t> WaitsAhead = {};
};

struct GraphPlan {
  bool HasKernels = false;
  bool CopiesManagedMemory = false;
  bool HasHostNodes = false;
  std::vector<PointerArgument> Arguments;
  std::vector<EventNode> Waits;
  std::vector<EventNode> Records;
  /// It has semaphores, stream memory operations, or edges that cannot be read.
  bool HasUnknownOrder = false;

  std::vector<WrappedHostNode *> HostNodes;
  /// Those that active work is neither ahead of nor behind.
  std::set<WrappedHostNode *> BesideWork;
  /// The one that follows all other nodes, if there is one.
  WrappedHostNode *Last = nullptr;
};

/// Asks the driver, so call it without the runtime's lock.
GraphPlan readGraph(cu::Graph Source, KernelTable &Kernels, Transfers &Copies);

} // namespace umguard

#endif
