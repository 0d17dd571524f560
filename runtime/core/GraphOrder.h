// The order in which the nodes of one graph run.

#ifndef UMGUARD_RUNTIME_CORE_GRAPHORDER_H
#define UMGUARD_RUNTIME_CORE_GRAPHORDER_H

#include <cstddef>
#include <optional>
#include <vector>

namespace umguard {

/// Nodes are numbered from 0.
class GraphOrder {
public:
  explicit GraphOrder(std::size_t Nodes) : Earlier(Nodes), Later(Nodes) {}

  void addEdge(std::size_t From, std::size_t To);

  /// The node that follows all others, if there is one.
  std::optional<std::size_t> last() const;
  /// For each node, whether it must end before `Node` starts.
  std::vector<bool> aheadOf(std::size_t Node) const {
    return reach(Earlier, Node);
  }
  /// The nodes that are neither ahead of `Node` nor behind it.
  std::vector<std::size_t> beside(std::size_t Node) const;

private:
  using Edges = std::vector<std::vector<std::size_t>>;

  static std::vector<bool> reach(const Edges &Along, std::size_t From);

  Edges Earlier, Later;
};

} // namespace umguard

#endif
