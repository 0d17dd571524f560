#include "passes/summary/ValueFlow.h"

namespace umguard {

ValueFlow::Search::Search(const ValueFlow &Flow, const AliasClasses &Classes)
    : Classes(Classes), Registers(Flow.Registers),
      Successors(Registers + Classes.size()) {
  for (auto [From, To] : Flow.Edges)
    Successors[indexOf(From)].push_back(indexOf(To));
}

std::pair<llvm::BitVector, llvm::BitVector>
ValueFlow::Search::from(Node Start) const {
  llvm::BitVector InRegisters(Registers), InMemory(Classes.size());
  llvm::SmallVector<std::uint32_t> Pending = {indexOf(Start)};
  while (!Pending.empty()) {
    const std::uint32_t At = Pending.pop_back_val();
    auto Reached = At < Registers ? InRegisters[At] : InMemory[At - Registers];
    if (!Reached)
      Pending.append(Successors[At]);
    Reached = true;
  }
  return {std::move(InRegisters), std::move(InMemory)};
}

std::vector<Origins> ValueFlow::solve(const AliasClasses &Classes) const {
  const Search Graph(*this, Classes);
  std::vector<Origins> Result(Graph.Successors.size(), Origins::None);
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
    for (std::uint32_t Next : Graph.Successors[At])
      Add(Next, Result[At]);
  }
  Result.resize(Registers);
  return Result;
}

} // namespace umguard
