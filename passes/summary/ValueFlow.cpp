#include "passes/summary/ValueFlow.h"

namespace umguard {

std::vector<Origins> ValueFlow::solve(const AliasClasses &Classes) const {
  auto IndexOf = [&](Node N) {
    return N.IsMemory ? Registers + Classes.find(N.Index) : N.Index;
  };
  std::vector<Origins> Result(Registers + Classes.size(), Origins::None);
  std::vector<llvm::SmallVector<std::uint32_t, 2>> Successors(Result.size());
  for (auto [From, To] : Edges)
    Successors[IndexOf(From)].push_back(IndexOf(To));

  std::vector<std::uint32_t> Changed;
  auto Add = [&](std::uint32_t At, Origins New) {
    if ((Result[At] | New) == Result[At])
      return;
    Result[At] |= New;
    Changed.push_back(At);
  };
  for (auto [At, From] : Sources)
    Add(IndexOf(At), From);
  while (!Changed.empty()) {
    const std::uint32_t At = Changed.back();
    Changed.pop_back();
    for (std::uint32_t Next : Successors[At])
      Add(Next, Result[At]);
  }
  Result.resize(Registers);
  return Result;
}

} // namespace umguard
