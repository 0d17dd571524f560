#include "passes/rewrite/source/SourceIndex.h"

#include <algorithm>

namespace umguard::rewrite {

bool Call::freesMemory() const {
  using libraries::Resource;
  return Does->has(libraries::Role::Freed) &&
         (Does->Frees == Resource::Managed || Does->Frees == Resource::Host);
}

std::vector<const Statement *> Function::statementsAt(unsigned Offset) const {
  std::vector<const Statement *> Chain;
  for (const Statement &S : Statements) {
    if (S.Range.Begin > Offset)
      break;
    if (S.Range.contains(Offset))
      Chain.push_back(&S);
  }
  std::ranges::reverse(Chain);
  return Chain;
}

bool Function::changes(const Expr &E, Span Within) const {
  return std::ranges::any_of(Writes, [&](const LocatedExpr &Write) {
    return Within.contains(Write.Offset) && dependsOn(E, Write.Of);
  });
}

bool Function::dominates(unsigned Earlier, unsigned Later) const {
  return Earlier < Later && std::ranges::none_of(
                                statementsAt(Earlier),
                                [&](const Statement *S) {
                                  return S->MayBeSkipped &&
                                         Later > S->SequenceEnd;
                                });
}

const Function *FileIndex::functionAt(unsigned Offset) const {
  for (auto It = Functions.upper_bound({Offset, ~0U}); It != Functions.begin();)
    if ((--It)->first.contains(Offset))
      return &It->second;
  return nullptr;
}

} // namespace umguard::rewrite
