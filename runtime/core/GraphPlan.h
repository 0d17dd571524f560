// What the runtime needs to know of an executable graph, read from the nodes of
// the graph that it was made from.

#ifndef UMGUARD_RUNTIME_CORE_GRAPHPLAN_H
#define UMGUARD_RUNTIME_CORE_GRAPHPLAN_H

#include "runtime/core/HostFunctions.h"
#include "runtime/core/Transfers.h"
#include "runtime/state/Kernels.h"

#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace umguard {

class Graphs;

/// A host node that tells the runtime when it runs. It lives for ever, since
/// graphs are cloned and updated out of sight.
struct WrappedHostNode {
  Graphs &Owner;
  cu::HostNode Own;
  /// One for each launch that has yet to run the node, whose return proves that
  /// work is complete. Where the node ends a graph, that is all of the launch,
  /// and this is the tag of a host function. Elsewhere it is an event.
  struct Launch {
    WorkTag Function = 0;
    HandleId Event = 0;
  };
  std::deque<Launch> Launches = {};
  /// The runs that ended before their launch call did.
  unsigned EarlyRuns = 0;
  /// The parts of its own graph that may run beside it, and that graph's
  /// `LatestSites`.
  std::vector<std::size_t> PartsBeside = {};
  std::shared_ptr<const std::vector<WorkTag>> Sites = nullptr;

  /// What the driver is given to call, with the node as its argument.
  static void run(void *Self);
};

/// What a kernel, a copy or a memset does.
struct NodeWork {
  /// It makes the GPU active.
  bool Active = false;
  bool RunsKernels = false;
  /// False for the body of a conditional node, which cannot be read.
  bool ArgumentsComplete = true;
  std::vector<const Kernel *> Kernels = {};
  std::vector<KernelLaunchRef> Launches = {};
  std::vector<PointerArgument> Arguments = {};
  /// Where copies write.
  std::vector<Address> Destinations = {};

  void add(const NodeWork &More);
};

struct WorkNode {
  /// The node itself, or the child graph's that holds it.
  cu::GraphNode Node = nullptr;
  NodeWork Does;
  bool Enabled = true;
  /// Nodes are of one part if no event and no host node tells them apart.
  std::size_t Part = 0;
};

/// A node that waits for an event.
struct WaitNode {
  cu::GraphNode Node = nullptr;
  cu::Event Event = nullptr;
};

/// A node that tells the CPU how far the graph has got: an event record, or a
/// host node.
struct MarkNode {
  cu::GraphNode Node = nullptr;
  /// One of these is set.
  cu::Event Event = nullptr;
  WrappedHostNode *Host = nullptr;
  // What is ahead of it, beside all that preceded the launch.
  std::vector<std::size_t> PartsAhead = {}, WaitsAhead = {};
  std::size_t HostNodesAhead = 0;
  /// For a host node, the parts that are neither ahead of it nor behind it.
  std::vector<std::size_t> PartsBeside = {};
};

struct GraphPlan {
  std::vector<WorkNode> Work;
  std::size_t PartCount = 0;
  std::vector<WaitNode> Waits;
  std::vector<MarkNode> Marks;
  bool HasHostNodes = false;
  /// It has semaphores, stream memory operations, or edges that cannot be read.
  bool HasUnknownOrder = false;
  /// The index of the host node among `Marks` that follows all other nodes.
  std::optional<std::size_t> Last;

  /// A plan for a graph of which nothing is known.
  static GraphPlan unknown();
  /// What the enabled nodes of each part do together.
  std::vector<NodeWork> parts() const;
};

/// Asks the driver, so call it without the runtime's lock.
class NodeReader {
public:
  NodeReader(KernelTable &Kernels, ModuleTable &Modules, Transfers &Copies)
      : Kernels(Kernels), Modules(Modules), Copies(Copies) {}

  GraphPlan read(cu::Graph Source);
  NodeWork read(const cu::KernelNode &Launch);
  NodeWork read(const cu::Copy3D &Copy);
  NodeWork read(const cu::MemsetNode &Memset);

private:
  void readOperand(Address At, bool Write, NodeWork &Into);

  KernelTable &Kernels;
  ModuleTable &Modules;
  Transfers &Copies;
};

} // namespace umguard

#endif
