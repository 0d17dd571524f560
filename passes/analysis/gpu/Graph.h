// A CUDA graph, and the order in which its nodes may run.

#ifndef UMGUARD_PASSES_ANALYSIS_GPU_GRAPH_H
#define UMGUARD_PASSES_ANALYSIS_GPU_GRAPH_H

#include "passes/analysis/gpu/Kernels.h"

namespace umguard {

/// A graph holds what any path has put into it. A node or an edge that the
/// program names has a *switch*: the address of a number in the heap, which
/// says whether the current path has it.
struct Graph {
  struct Node {
    /// Absent if the node only passes ordering on, or is a child graph.
    std::optional<GpuWork> Work = {};
    /// A kernel's, from which its work is worked out anew at each run.
    std::optional<SavedLaunch> Launch = {};
    std::shared_ptr<const Graph> Child = {};
    /// A node that was captured has neither.
    ObjectId Handle = 0;
    Value Switch = {};
  };
  /// It joins two indices into `Nodes`.
  struct Edge {
    unsigned From = 0, To = 0;
    Value Switch = {};
    /// The program named a node that the analysis has lost.
    bool Guessed = false;

    bool operator==(const Edge &) const = default;
  };

  std::optional<unsigned> find(ObjectId Handle) const;
  /// It takes the place of any node with the same handle.
  unsigned add(Node New);
  void connect(const Edge &New);

  /// Adds a node behind all that has been captured on `Streams`.
  void capture(Node New, llvm::ArrayRef<Stream> Streams);
  /// Puts the stream or event `To` behind all that `From` is behind.
  void orderBehind(HandleId To, HandleId From);

  std::vector<Node> Nodes;
  std::vector<Edge> Edges;
  /// In a capture, the latest nodes of each stream and event.
  std::map<HandleId, llvm::SmallVector<unsigned, 2>> Latest;
  bool IsExecutable = false;
};

/// A node that does work, in a list that puts each behind its dependencies.
struct ScheduledNode {
  Graph::Node What;
  /// For a host node: the indices of those that are neither ahead of it nor
  /// behind it. That only may be so if a guessed edge orders the two.
  std::vector<std::pair<unsigned, Confidence>> Beside = {};
};

/// `IsOn` reads a switch. Child graphs are expanded.
std::vector<ScheduledNode>
schedule(const Graph &Whole, llvm::function_ref<bool(const Value &)> IsOn);

} // namespace umguard

#endif
