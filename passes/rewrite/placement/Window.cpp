#include "passes/rewrite/placement/Window.h"

#include "passes/rewrite/placement/Operand.h"

namespace umguard::rewrite {
namespace {

/// The factor of a part of the index in which `Row` is multiplied.
Expr strideOf(const Expr &Index, const Expr &Row) {
  Expr Stride;
  Index.any([&](const Expr &E) {
    if (E.Op != Expr::Binary || E.Text != "*" || !dependsOn(E, Row))
      return false;
    Stride = E.Operands[dependsOn(E.Operands[0], Row) ? 1 : 0];
    return true;
  });
  return Stride;
}

/// Whether the index is `Row * Stride + Column`, in any order.
bool isPlainIndex(const Expr &Index, const Expr &Row) {
  auto IsRowOffset = [&](const Expr &E) {
    return E.Op == Expr::Binary && E.Text == "*" &&
           llvm::any_of(E.Operands, [&](const Expr &Factor) {
             return print(Factor) == print(Row);
           });
  };
  return Index.Op == Expr::Binary && Index.Text == "+" &&
         llvm::any_of(Index.Operands, IsRowOffset) &&
         llvm::any_of(Index.Operands,
                      [](const Expr &E) { return E.Op == Expr::Name; });
}

} // namespace

std::optional<Window> windowAt(const Snapshot &Now, const Position &At) {
  const Access *Element = accessAt(Now, At);
  if (!Element)
    return std::nullopt;
  // The loops whose counters make up the index, innermost first.
  std::vector<const Statement *> Loops;
  for (const Statement *S : Now.functionAt(At)->statementsAt(Element->Offset))
    if (S->Counts && dependsOn(Element->Index, S->Counts->Counter))
      Loops.push_back(S);
  if (Loops.size() < 2)
    return std::nullopt;
  const CountedLoop &Columns = *Loops[0]->Counts;
  const Expr &Row = Loops[1]->Counts->Counter;
  const Expr Stride = strideOf(Element->Index, Row);
  const std::optional<std::int64_t> First = constantValue(Columns.First);
  const std::optional<std::int64_t> Last = constantValue(Columns.Limit);
  const std::int64_t Length = constantValue(Stride).value_or(0);
  // A triangle starts at the row's number, and covers half of the array.
  const bool IsPart =
      First ? Last && Length > MaxHalo && *Last - *First < Length / 2
            : !dependsOn(Columns.First, Row);
  if (!IsPart)
    return std::nullopt;
  return Window{Element, Loops[1],
                isPlainIndex(Element->Index, Row) ? Stride : Expr()};
}

} // namespace umguard::rewrite
