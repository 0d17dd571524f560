#include "passes/summary/BottomUp.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"

#include <set>

using namespace llvm;

namespace umguard {

/// Callees before their callers, apart from recursion.
static std::vector<const Function *> postOrder(const Module &Code,
                                               const FunctionTable &Table) {
  std::vector<const Function *> Sorted;
  DenseSet<const Function *> Seen;
  std::vector<std::pair<const Function *, std::size_t>> Stack;
  for (const Function &Root : Code) {
    if (Seen.insert(&Root).second)
      Stack.emplace_back(&Root, 0);
    while (!Stack.empty()) {
      auto &[F, Next] = Stack.back();
      const std::vector<const Function *> &Callees = Table.at(F).Callees;
      if (Next == Callees.size()) {
        Sorted.push_back(F);
        Stack.pop_back();
      } else if (const Function *Callee = Callees[Next++];
                 Seen.insert(Callee).second) {
        Stack.emplace_back(Callee, 0);
      }
    }
  }
  return Sorted;
}

void solveBottomUp(const Module &Code, const FunctionTable &Table,
                   function_ref<bool(const Function &)> Update) {
  const std::vector<const Function *> Sorted = postOrder(Code, Table);
  DenseMap<const Function *, SmallVector<unsigned, 2>> Callers;
  std::set<unsigned> Stale;
  for (auto [Position, F] : enumerate(Sorted)) {
    Stale.insert(Stale.end(), Position);
    for (const Function *Callee : Table.at(F).Callees)
      Callers[Callee].push_back(Position);
  }
  while (!Stale.empty()) {
    const Function *F = Sorted[Stale.extract(Stale.begin()).value()];
    if (Update(*F))
      Stale.insert(Callers[F].begin(), Callers[F].end());
  }
}

} // namespace umguard
