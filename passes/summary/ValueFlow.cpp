#include "passes/summary/ValueFlow.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

namespace umguard {

ValueFlow::Search::Search(const ValueFlow &Flow, const AliasClasses &Classes)
    : Classes(Classes), Registers(Flow.Registers),
      Successors(Flow.Edges.size()), Starts(Registers + Classes.size() + 1) {
  for (auto [From, To] : Flow.Edges)
    ++Starts[indexOf(From)];
  std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
  for (auto [From, To] : Flow.Edges)
    Successors[--Starts[indexOf(From)]] = indexOf(To);
}

std::pair<llvm::BitVector, llvm::BitVector>
ValueFlow::Search::from(Node Start) const {
  llvm::BitVector InRegisters(Registers), InMemory(Classes.size());
  llvm::SmallVector<std::uint32_t> Pending = {indexOf(Start)};
  while (!Pending.empty()) {
    const std::uint32_t At = Pending.pop_back_val();
    auto Reached = At < Registers ? InRegisters[At] : InMemory[At - Registers];
    if (!Reached)
      llvm::append_range(Pending, successorsOf(At));
    Reached = true;
  }
  return {std::move(InRegisters), std::move(InMemory)};
}

std::vector<Origins> ValueFlow::solve(const AliasClasses &Classes) const {
  const Search Graph(*this, Classes);
  std::vector<Origins> Result(Graph.Starts.size(), Origins::None);
  std::vector<std::uint32_t> Changed;
  auto Add = [&](std::uint32_t At, Origins New) {
    if ((Result[At] | New) == Result[At])
      return;
    Result[At] |= New;
    Changed.push_back(At);
  };
  for (auto [At, From] : Sources)
    Add(Graph.indexOf(At), From);
  while (!Changed.empty()) {
    const std::uint32_t At = Changed.back();
    Changed.pop_back();
    for (std::uint32_t Next : Graph.successorsOf(At))
      Add(Next, Result[At]);
  }
  Result.resize(Registers);
  return Result;
}

} // namespace umguard
