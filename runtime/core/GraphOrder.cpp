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

std::vector<std::size_t> GraphOrder::beside(std::size_t Node) const {
  std::vector<bool> Ordered(Later.size());
  for (const Edges *Direction : {&Earlier, &Later})
    for (std::vector Open{Node}; !Open.empty();) {
      const std::size_t Next = Open.back();
      Open.pop_back();
      for (const std::size_t Neighbour : (*Direction)[Next])
        if (!Ordered[Neighbour]) {
          Ordered[Neighbour] = true;
          Open.push_back(Neighbour);
        }
    }
  std::vector<std::size_t> Others;
  for (std::size_t I = 0; I < Ordered.size(); ++I)
    if (!Ordered[I] && I != Node)
      Others.push_back(I);
  return Others;
}

} // namespace umguard
