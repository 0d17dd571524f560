// Evaluates and prints the values of Footprint.h.

#include "passes/footprint/Footprint.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <algorithm>

namespace umguard {
namespace {

std::optional<std::int64_t> apply(LaunchExpr::Kind Op, std::int64_t A,
                                  std::int64_t B) {
  switch (Op) {
  case LaunchExpr::Add:
    return llvm::checkedAdd(A, B);
  case LaunchExpr::Sub:
    return llvm::checkedSub(A, B);
  case LaunchExpr::Mul:
    return llvm::checkedMul(A, B);
  case LaunchExpr::Div:
    if (B == 0 || (B == -1 && A == INT64_MIN))
      return std::nullopt;
    return A / B;
  case LaunchExpr::Min:
    return std::min(A, B);
  default:
    return std::max(A, B);
  }
}

bool hasNegativePart(const LaunchExpr &Expr, LeafValues Leaf) {
  if (Expr.Op == LaunchExpr::Argument)
    return Leaf(Expr).value_or(0) < 0;
  if (Expr.Op == LaunchExpr::Div &&
      evaluate(Expr.Operands[1], Leaf).value_or(0) < 0)
    return true;
  return std::ranges::any_of(Expr.Operands, [&](const LaunchExpr &Part) {
    return hasNegativePart(Part, Leaf);
  });
}

std::string operand(const LaunchExpr &Expr, bool Parenthesize) {
  return Parenthesize ? "(" + toString(Expr) + ")" : toString(Expr);
}

bool isSum(const LaunchExpr &Expr) {
  return Expr.Op == LaunchExpr::Add || Expr.Op == LaunchExpr::Sub;
}

std::string binaryToString(const LaunchExpr &Expr) {
  const LaunchExpr &A = Expr.Operands[0];
  const LaunchExpr &B = Expr.Operands[1];
  switch (Expr.Op) {
  case LaunchExpr::Add:
    return toString(A) + " + " + toString(B);
  case LaunchExpr::Sub:
    return toString(A) + " - " + operand(B, isSum(B));
  case LaunchExpr::Mul:
  case LaunchExpr::Div:
    return operand(A, isSum(A)) + (Expr.Op == LaunchExpr::Mul ? " * " : " / ") +
           operand(B, B.Op >= LaunchExpr::Add && B.Op <= LaunchExpr::Div);
  default:
    return (Expr.Op == LaunchExpr::Min ? "min(" : "max(") + toString(A) + ", " +
           toString(B) + ")";
  }
}

} // namespace

std::optional<std::int64_t> evaluate(const LaunchExpr &Expr, LeafValues Leaf) {
  if (Expr.Op == LaunchExpr::Constant)
    return Expr.Value;
  if (Expr.Operands.empty())
    return Leaf(Expr);
  const std::optional<std::int64_t> A = evaluate(Expr.Operands[0], Leaf);
  const std::optional<std::int64_t> B = evaluate(Expr.Operands[1], Leaf);
  return A && B ? apply(Expr.Op, *A, *B) : std::nullopt;
}

bool breaksAssumptions(const LaunchRange &Range, LeafValues Leaf) {
  return hasNegativePart(Range.Begin, Leaf) || hasNegativePart(Range.End, Leaf);
}

std::string toString(const AccessPath &Path) {
  std::string Text = Path.Variable.empty()
                         ? "arg" + std::to_string(Path.Parameter)
                         : Path.Variable;
  auto Element = Path.Elements.begin();
  for (const std::optional<std::int64_t> &Step : Path.Steps) {
    Text += '[';
    if (Step) {
      Text += std::to_string(*Step);
    } else if (Element != Path.Elements.end()) {
      Text += std::to_string(Element->Stride) + "k+" +
              std::to_string(Element->Offset);
      ++Element;
    }
    Text += ']';
  }
  return Text;
}

std::string toString(const LaunchExpr &Expr) {
  switch (Expr.Op) {
  case LaunchExpr::Constant:
    return std::to_string(Expr.Value);
  case LaunchExpr::Argument:
    return toString(Expr.Path);
  case LaunchExpr::GridDim:
    return std::string("gridDim.") + "xyz"[Expr.Value];
  case LaunchExpr::BlockDim:
    return std::string("blockDim.") + "xyz"[Expr.Value];
  default:
    return binaryToString(Expr);
  }
}

std::string toString(const PointerUse &Use) {
  std::string Text = toString(Use.Pointer) + ":";
  Text += !Use.Reads ? "" : Use.ReadsFirst ? " read" : " reread";
  Text += Use.Writes ? " write" : "";
  if (Use.Range)
    Text += " [" + toString(Use.Range->Begin) + ", " +
            toString(Use.Range->End) + ")";
  Text += Use.Indirect ? " indirect" : "";
  Text += Use.Overwrites ? " overwrites" : "";
  Text += Use.Polls ? " polls" : "";
  Text += Use.Optional ? " optional" : "";
  return Text;
}

std::string toString(const Footprint &Print) {
  std::string Text;
  for (const PointerUse &Use : Print.Uses)
    Text += toString(Use) + "\n";
  Text += Print.StoresPointers ? "stores pointers\n" : "";
  Text += Print.Complete ? "" : "incomplete\n";
  return Text;
}

} // namespace umguard
