#include "runtime/core/GraphOrder.h"

#include <algorithm>

namespace umguard {

void GraphOrder::addEdge(std::size_t From, std::size_t To) {
  Later[From].push_back(To);
  Earlier[To].push_back(From);
}

std::optional<std::size_t> GraphOrder::last() const {
  auto IsLeaf = [](const auto &Dependents) { return Dependents.empty(); };
  if (std::ranges::count_if(Later, IsLeaf) != 1)
    return std::nullopt;
  return std::ranges::find_if(Later, IsLeaf) - Later.begin();
}

std::vector<bool> GraphOrder::reach(const Edges &Along, std::size_t From) {
  std::vector<bool> Reached(Along.size());
  for (std::vector Open{From}; !Open.empty();) {
    const std::size_t Next = Open.back();
    Open.pop_back();
    for (const std::size_t Neighbour : Along[Next])
      if (!Reached[Neighbour]) {
        Reached[Neighbour] = true;
        Open.push_back(Neighbour);
      }
  }
  return Reached;
}

std::vector<std::size_t> GraphOrder::beside(std::size_t Node) const {
  const std::vector<bool> Ahead = reach(Earlier, Node),
                          Behind = reach(Later, Node);
  std::vector<std::size_t> Others;
  for (std::size_t I = 0; I < Ahead.size(); ++I)
    if (!Ahead[I] && !Behind[I] && I != Node)
      Others.push_back(I);
  return Others;
}

} // namespace umguard
