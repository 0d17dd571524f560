#include "passes/rewrite/source/Expr.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <algorithm>

namespace umguard::rewrite {
namespace {

Expr node(Expr::Kind Op, std::string Text, std::vector<Expr> Operands) {
  Expr E;
  E.Op = Op;
  E.Text = std::move(Text);
  E.Operands = std::move(Operands);
  return E;
}

bool isUnary(const Expr &E, llvm::StringRef Operator) {
  return E.Op == Expr::Unary && E.Text == Operator;
}

std::optional<std::int64_t> compute(llvm::StringRef Operator, std::int64_t A,
                                    std::int64_t B) {
  if (Operator == "/" || Operator == "%") {
    if (B <= 0)
      return std::nullopt;
    return Operator == "/" ? A / B : A % B;
  }
  return llvm::StringSwitch<std::optional<std::int64_t>>(Operator)
      .Case("+", llvm::checkedAdd(A, B))
      .Case("-", llvm::checkedSub(A, B))
      .Case("*", llvm::checkedMul(A, B))
      .Case("&", A & B)
      .Case("^", A ^ B)
      .Case("==", A == B)
      .Case("!=", A != B)
      .Default(std::nullopt);
}

enum Precedence : std::uint8_t {
  Loosest,
  Logical,
  Additive,
  Multiplicative,
  Prefix,
  Postfix
};

/// Operators that readers confuse share a level, so that they get parentheses.
Precedence precedence(const Expr &E) {
  switch (E.Op) {
  case Expr::Conditional:
    return Loosest;
  case Expr::Binary:
    if (E.Text == "+" || E.Text == "-")
      return Additive;
    return E.Text == "*" || E.Text == "/" || E.Text == "%" ? Multiplicative
                                                           : Logical;
  case Expr::Unary:
  case Expr::Cast:
    return Prefix;
  default:
    return E.Op == Expr::Literal && E.Value.value_or(0) < 0 ? Prefix : Postfix;
  }
}

std::string operand(const Expr &E, int Least) {
  return precedence(E) < Least ? "(" + print(E) + ")" : print(E);
}

std::string printBinary(const Expr &E) {
  const Precedence Own = precedence(E);
  const int Left = Own == Logical ? Prefix : Own;
  const int Right = Own == Logical ? Prefix : Own + 1;
  return operand(E.Operands[0], Left) + " " + E.Text + " " +
         operand(E.Operands[1], Right);
}

/// Whether both may name one object. Any two subscripts may be equal.
bool sameObject(const Expr &A, const Expr &B) {
  if (A.Op != B.Op)
    return false;
  switch (A.Op) {
  case Expr::This:
    return true;
  case Expr::Name:
    return A.Var && B.Var && A.Var->isSame(*B.Var);
  case Expr::Member:
  case Expr::Unary:
  case Expr::Subscript:
    return A.Text == B.Text && sameObject(A.Operands[0], B.Operands[0]);
  default:
    return false;
  }
}

Expr fold(Expr E) {
  std::vector<Expr> &Parts = E.Operands;
  switch (E.Op) {
  case Expr::Unary:
    return Expr::unary(E.Text, std::move(Parts[0]));
  case Expr::Binary:
    return Expr::binary(E.Text, std::move(Parts[0]), std::move(Parts[1]));
  case Expr::Member:
    return Expr::member(std::move(Parts[0]), E.Text, E.Arrow, E.Visibility);
  case Expr::Conditional:
    if (Parts[0].Op == Expr::Literal && Parts[0].Value)
      return Parts[*Parts[0].Value != 0 ? 1 : 2];
    return E;
  default:
    return E;
  }
}

} // namespace

Expr Expr::number(std::int64_t Value) {
  Expr E = verbatim(std::to_string(Value));
  E.Value = Value;
  return E;
}

Expr Expr::verbatim(std::string Text) {
  return node(Literal, std::move(Text), {});
}

Expr Expr::unary(std::string Operator, Expr Operand) {
  if ((Operator == "*" && isUnary(Operand, "&")) ||
      (Operator == "&" && isUnary(Operand, "*")))
    return std::move(Operand.Operands[0]);
  if (Operator == "!" && Operand.Op == Literal && Operand.Value)
    return number(*Operand.Value == 0);
  if (Operator == "*" && Operand.Op == Cast && Operand.Text == "void **")
    return unary("*", std::move(Operand.Operands[0]));
  return node(Unary, std::move(Operator), {std::move(Operand)});
}

Expr Expr::binary(std::string Operator, Expr Left, Expr Right) {
  if (Left.Op == Literal && Right.Op == Literal && Left.Value && Right.Value)
    if (std::optional<std::int64_t> Result =
            compute(Operator, *Left.Value, *Right.Value))
      return number(*Result);
  const bool Times = Operator == "*";
  const bool Plus = Operator == "+";
  if ((Times && (Left.isNumber(0) || Right.isNumber(1))) ||
      ((Plus || Operator == "-") && Right.isNumber(0)) ||
      (Operator == "/" && Right.isNumber(1)))
    return Left;
  if ((Times && (Right.isNumber(0) || Left.isNumber(1))) ||
      (Plus && Left.isNumber(0)))
    return Right;
  return node(Binary, std::move(Operator), {std::move(Left), std::move(Right)});
}

Expr Expr::member(Expr Base, std::string Name, bool Arrow, Access Visibility) {
  if (Arrow && isUnary(Base, "&"))
    return member(std::move(Base.Operands[0]), Name, false, Visibility);
  if (!Arrow && isUnary(Base, "*"))
    return member(std::move(Base.Operands[0]), Name, true, Visibility);
  if (Base.Op == Aggregate)
    for (Expr &Part : Base.Operands)
      if (Part.Text == Name)
        return std::move(Part.Operands[0]);
  Expr E = node(Member, std::move(Name), {std::move(Base)});
  E.Arrow = Arrow;
  E.Visibility = Visibility;
  return E;
}

bool Expr::any(llvm::function_ref<bool(const Expr &)> Test) const {
  return Test(*this) || std::ranges::any_of(Operands, [&](const Expr &Part) {
           return Part.any(Test);
         });
}

Expr transform(const Expr &E, llvm::function_ref<Expr(Expr)> Replace) {
  Expr Result = E;
  for (Expr &Part : Result.Operands)
    Part = transform(Part, Replace);
  Expr Folded = fold(std::move(Result));
  // A node that folded away has left one that `Replace` has seen.
  const bool Survived = Folded.Op == E.Op && Folded.Text == E.Text;
  return Survived ? Replace(std::move(Folded)) : Folded;
}

bool isPrintable(const Expr &E) {
  return !E.any([](const Expr &Part) {
    return Part.Op == Expr::Opaque || Part.Op == Expr::Aggregate ||
           Part.Visibility == Expr::Access::Denied;
  });
}

std::string print(const Expr &E) {
  const std::vector<Expr> &Parts = E.Operands;
  switch (E.Op) {
  case Expr::This:
    return "this";
  case Expr::Member:
    if (Parts[0].Op == Expr::This && Parts[0].Direct)
      return E.Text;
    return operand(Parts[0], Postfix) + (E.Arrow ? "->" : ".") + E.Text;
  case Expr::Subscript:
    return operand(Parts[0], Postfix) + "[" + print(Parts[1]) + "]";
  case Expr::Unary:
    return E.Text + operand(Parts[0], E.Text == "*" ? Prefix : Postfix);
  case Expr::Binary:
    return printBinary(E);
  case Expr::Conditional:
    return operand(Parts[0], Logical) + " ? " + operand(Parts[1], Logical) +
           " : " + operand(Parts[2], Logical);
  case Expr::Cast:
    return "(" + E.Text + ")" + operand(Parts[0], Prefix);
  case Expr::Call: {
    std::vector<std::string> Arguments;
    for (const Expr &Part : Parts)
      Arguments.push_back(print(Part));
    return E.Text + "(" + llvm::join(Arguments, ", ") + ")";
  }
  default:
    return E.Text;
  }
}

std::optional<std::int64_t> constantValue(const Expr &E) {
  if (E.Value)
    return E.Value;
  if (E.Op == Expr::Cast)
    return constantValue(E.Operands[0]);
  if (E.Op != Expr::Binary)
    return std::nullopt;
  const std::optional<std::int64_t> Left = constantValue(E.Operands[0]);
  const std::optional<std::int64_t> Right = constantValue(E.Operands[1]);
  return Left && Right ? compute(E.Text, *Left, *Right) : std::nullopt;
}

bool dependsOn(const Expr &E, const Expr &Target) {
  return E.any([&](const Expr &Part) { return sameObject(Part, Target); });
}

const Expr &arrayOf(const Expr &E) {
  const Expr *Array = &E;
  while (Array->Op == Expr::Subscript)
    Array = Array->Operands.data();
  return *Array;
}

Expr basePointer(const Expr &Pointer) {
  if (Pointer.Op == Expr::Cast ||
      (Pointer.Op == Expr::Binary && precedence(Pointer) == Additive))
    return basePointer(Pointer.Operands[0]);
  if (isUnary(Pointer, "&") && Pointer.Operands[0].Op == Expr::Subscript &&
      Pointer.Operands[0].Text.empty())
    return basePointer(Pointer.Operands[0].Operands[0]);
  return Pointer;
}

} // namespace umguard::rewrite
