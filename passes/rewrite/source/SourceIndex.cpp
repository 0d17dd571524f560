#include "passes/rewrite/source/SourceIndex.h"

#include <algorithm>

namespace umguard::rewrite {

bool Call::freesMemory() const {
  using libraries::Resource;
  return Does->has(libraries::Role::Freed) &&
         (Does->Frees == Resource::Managed || Does->Frees == Resource::Host);
}

std::vector<const Statement *> Function::statementsAt(unsigned Offset) const {
  const unsigned Begun = Statements.size() - statementsFrom(Offset + 1).size();
  std::vector<const Statement *> Chain;
  for (auto At = Begun ? std::optional(Begun - 1) : std::nullopt; At;
       At = Statements[*At].Parent)
    if (Statements[*At].Range.contains(Offset))
      Chain.push_back(&Statements[*At]);
  return Chain;
}

llvm::ArrayRef<Statement> Function::statementsFrom(unsigned Offset) const {
  const auto First = std::ranges::partition_point(
      Statements, [&](const Statement &S) { return S.Range.Begin < Offset; });
  return llvm::ArrayRef(Statements).drop_front(First - Statements.begin());
}

bool Function::callsUserCode(Span Within) const {
  const auto Next = std::ranges::lower_bound(UserCalls, Within.Begin);
  return Next != UserCalls.end() && Within.contains(*Next);
}

void Function::finish() {
  for (const Call &C : Calls)
    if (!C.IsSystem)
      UserCalls.push_back(C.Offset);
  std::ranges::sort(UserCalls);

  auto Key = [](const Statement &S) {
    return std::pair(S.Range.Begin, ~S.Range.End);
  };
  std::ranges::stable_sort(Statements, {}, Key);
  const auto Repeats = std::ranges::unique(Statements, {}, Key);
  Statements.erase(Repeats.begin(), Repeats.end());
  std::optional<unsigned> Open;
  for (unsigned Index = 0; Index < Statements.size(); Open = Index++) {
    Statement &S = Statements[Index];
    while (Open && !Statements[*Open].Range.contains(S.Range.Begin))
      Open = Statements[*Open].Parent;
    S.Parent = Open;
  }
}

void Function::absorb(Function Other) {
  auto Take = [&](auto... Lists) {
    (std::ranges::move(Other.*Lists, std::back_inserter(this->*Lists)), ...);
  };
  Take(&Function::Statements, &Function::Calls, &Function::Accesses,
       &Function::Writes, &Function::ListedMembers, &Function::Dereferences,
       &Function::Locals, &Function::Checkers, &Function::Timers,
       &Function::DeadBranches, &Function::Preconditions);
  Spins |= Other.Spins;
  IsExported |= Other.IsExported;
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
