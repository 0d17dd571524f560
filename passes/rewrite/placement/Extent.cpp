#include "passes/rewrite/placement/Extent.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <algorithm>
#include <cstddef>
#include <set>

namespace umguard::rewrite {
namespace {

/// A sum of products, in which `(n - 1 + 1) * 4` is plainly `4 n`.
class SumOfProducts {
public:
  explicit SumOfProducts(const Expr &Atom) {
    if (Atom.Op == Expr::Literal && Atom.Value)
      add({*Atom.Value, {}});
    else
      add({1, {Atom}});
  }

  SumOfProducts plus(const SumOfProducts &Other, std::int64_t Sign) const {
    SumOfProducts Sum = *this;
    Sum.Valid &= Other.Valid;
    for (Term T : Other.Terms) {
      T.Coefficient = Sum.checked(llvm::checkedMul(T.Coefficient, Sign));
      Sum.add(std::move(T));
    }
    return Sum;
  }

  SumOfProducts times(const SumOfProducts &Other) const {
    SumOfProducts Product(Expr::number(0));
    Product.Valid = Valid && Other.Valid;
    for (const Term &Left : Terms)
      for (const Term &Right : Other.Terms) {
        Term T = Left;
        T.Coefficient = Product.checked(
            llvm::checkedMul(Left.Coefficient, Right.Coefficient));
        llvm::append_range(T.Factors, Right.Factors);
        Product.add(std::move(T));
      }
    return Product;
  }

  bool isConstant() const {
    return llvm::all_of(Terms, [](const Term &T) { return T.Factors.empty(); });
  }
  /// Whether it is below 0 where all its factors are above.
  bool isNegative() const {
    return !Terms.empty() &&
           llvm::all_of(Terms, [](const Term &T) { return T.Coefficient < 0; });
  }
  bool isMultipleOf(std::int64_t Unit) const {
    return llvm::all_of(
        Terms, [&](const Term &T) { return T.Coefficient % Unit == 0; });
  }

  /// Opaque if it overflowed or has grown too long to read.
  Expr toExpr(std::int64_t Unit = 1) const {
    constexpr std::size_t MaxTerms = 4;
    if (!Valid || Terms.size() > MaxTerms)
      return {};
    std::vector<Term> Ordered = Terms;
    std::ranges::stable_sort(Ordered, {}, [](const Term &T) {
      return std::pair(T.Coefficient < 0, T.Factors.empty());
    });
    Expr Sum = Expr::number(0);
    for (const Term &T : Ordered) {
      Expr Product = Expr::number(1);
      for (const Expr &Factor : T.Factors)
        Product = Expr::binary("*", Product, Factor);
      Product = Expr::binary("*", Product,
                             Expr::number(std::abs(T.Coefficient / Unit)));
      Sum = Expr::binary(T.Coefficient < 0 ? "-" : "+", Sum, Product);
    }
    return Sum;
  }

private:
  struct Term {
    std::int64_t Coefficient;
    std::vector<Expr> Factors;

    std::multiset<std::string> key() const {
      std::multiset<std::string> Key;
      for (const Expr &Factor : Factors)
        Key.insert(print(Factor));
      return Key;
    }
  };

  std::int64_t checked(std::optional<std::int64_t> Value) {
    Valid &= Value && *Value != INT64_MIN;
    return Valid ? *Value : 0;
  }

  void add(Term New) {
    Valid &= llvm::none_of(New.Factors,
                           [](const Expr &E) { return E.Op == Expr::Opaque; });
    const auto Same = llvm::find_if(
        Terms, [&](const Term &T) { return T.key() == New.key(); });
    if (Same == Terms.end())
      Terms.push_back(std::move(New));
    else
      Same->Coefficient =
          checked(llvm::checkedAdd(Same->Coefficient, New.Coefficient));
    std::erase_if(Terms, [](const Term &T) { return T.Coefficient == 0; });
  }

  std::vector<Term> Terms;
  bool Valid = true;
};

SumOfProducts expand(const Expr &E) {
  if (E.Op != Expr::Binary || !llvm::is_contained({"+", "-", "*"}, E.Text))
    return SumOfProducts(E);
  const SumOfProducts Left = expand(E.Operands[0]);
  const SumOfProducts Right = expand(E.Operands[1]);
  return E.Text == "*" ? Left.times(Right)
                       : Left.plus(Right, E.Text == "+" ? 1 : -1);
}

/// Turns the bounds in a footprint into expressions over a launch's arguments.
class RangeTranslator {
public:
  RangeTranslator(const Call &Launch, bool Exact, std::int64_t Element)
      : Launch(Launch), Exact(Exact), Element(Element) {}

  SumOfProducts translate(const LaunchExpr &E, bool IsEnd) const {
    // A larger number may have been folded from a macro in the kernel, and
    // would be wrong once that changes. That matters little for a stencil's
    // rim. A factor may be the length of a short vector.
    constexpr std::int64_t LongestVector = 4;
    const bool Scales = E.Op == LaunchExpr::Mul || E.Op == LaunchExpr::Div;
    const std::int64_t Largest = Element * (Exact    ? 1
                                            : Scales ? LongestVector
                                                     : MaxHalo);
    auto IsFolded = [&](const LaunchExpr &Part) {
      return Part.Op == LaunchExpr::Constant && std::abs(Part.Value) > Largest;
    };
    auto Operand = [&](unsigned I) {
      return IsFolded(E.Operands[I]) ? SumOfProducts(Expr())
                                     : translate(E.Operands[I], IsEnd);
    };
    switch (E.Op) {
    case LaunchExpr::Constant:
      return SumOfProducts(IsFolded(E) ? Expr() : Expr::number(E.Value));
    case LaunchExpr::Argument: {
      // To read a size out of managed memory would pull its page to the host.
      const ArgumentPart *P = findPart(Launch, E.Path);
      return SumOfProducts(P && !P->IsPointer && P->Steps.size() == 1 ? P->Value
                                                                      : Expr());
    }
    case LaunchExpr::GridDim:
      return SumOfProducts(Launch.Grid.empty() ? Expr() : Launch.Grid[E.Value]);
    case LaunchExpr::BlockDim:
      return SumOfProducts(Launch.Block.empty() ? Expr()
                                                : Launch.Block[E.Value]);
    case LaunchExpr::Add:
    case LaunchExpr::Sub:
      return Operand(0).plus(Operand(1), E.Op == LaunchExpr::Add ? 1 : -1);
    case LaunchExpr::Mul:
      return Operand(0).times(Operand(1));
    case LaunchExpr::Div:
      return SumOfProducts(
          Expr::binary("/", Operand(0).toExpr(), Operand(1).toExpr()));
    case LaunchExpr::Min:
    case LaunchExpr::Max:
      return choose(E.Op == LaunchExpr::Min, IsEnd, Operand(0), Operand(1));
    }
    return SumOfProducts(Expr());
  }

private:
  SumOfProducts choose(bool Least, bool IsEnd, const SumOfProducts &A,
                       const SumOfProducts &B) const {
    if (Exact) {
      Expr Choice =
          Expr::verbatim(Least ? "umguard::least" : "umguard::greatest");
      Choice.Op = Expr::Call;
      Choice.Operands = {A.toExpr(), B.toExpr()};
      return SumOfProducts(Choice);
    }
    const SumOfProducts Gap = A.plus(B, -1);
    if (const std::optional<std::int64_t> Known = constantValue(Gap.toExpr());
        Known && Gap.isConstant())
      return (*Known < 0) == Least ? A : B;
    // Sizes, strides and offsets are taken to be positive.
    if (Gap.isNegative() || B.plus(A, -1).isNegative())
      return Gap.isNegative() == Least ? A : B;
    // Either operand bounds the range. The kernel's own test comes first.
    if (Least == IsEnd)
      return isPrintable(A.toExpr()) ? A : B;

    if (!A.isConstant() && !B.isConstant())
      return SumOfProducts(Expr());
    return A.isConstant() == Least ? A : B;
  }

  const Call &Launch;
  bool Exact;
  /// The size of one, in bytes.
  std::int64_t Element;
};

} // namespace

const ArgumentPart *findPart(const Call &Launch, const AccessPath &Path) {
  if (!Path.Variable.empty() || Path.Parameter >= Launch.Arguments.size())
    return nullptr;
  for (const ArgumentPart &P : Launch.Arguments[Path.Parameter].Parts)
    if (std::ranges::equal(P.Steps, Path.Steps, std::equal_to<>()))
      return &P;
  return nullptr;
}

std::optional<Extent> extentAt(const Call &Launch, const PointerUse &Through,
                               bool Exact) {
  const ArgumentPart *Pointer = findPart(Launch, Through.Pointer);
  if (!Pointer || !Through.Range)
    return std::nullopt;
  const auto Size = static_cast<std::int64_t>(Pointer->ElementSize);
  const std::int64_t Element = Size == 0 ? alignof(std::max_align_t) : Size;
  const RangeTranslator Reader(Launch, Exact, Element);
  const SumOfProducts Begin = Reader.translate(Through.Range->Begin, false);
  const SumOfProducts End = Reader.translate(Through.Range->End, true);
  const bool InBytes =
      Size == 0 || !Begin.isMultipleOf(Size) || !End.isMultipleOf(Size);
  const std::int64_t Unit = InBytes ? 1 : Size;
  Extent Range{Begin.toExpr(Unit), End.toExpr(Unit), InBytes};
  if (!Exact && Range.Begin.Op == Expr::Literal &&
      std::abs(Range.Begin.Value.value_or(MaxHalo)) < MaxHalo)
    Range.Begin = Expr::number(0);
  return Range;
}

std::optional<Extent> extentBackwards(const Expr &Index,
                                      const CountedLoop &Loop) {
  // The index is this, less the counter.
  const Expr Top = expand(Index).plus(SumOfProducts(Loop.Counter), 1).toExpr();
  if (!isPrintable(Top) || dependsOn(Top, Loop.Counter))
    return std::nullopt;
  const SumOfProducts Past =
      expand(Top).plus(SumOfProducts(Expr::number(1)), 1);
  return Extent{Past.plus(expand(Loop.Limit), -1).toExpr(),
                Past.plus(expand(Loop.First), -1).toExpr(), false};
}

std::string printRange(const Expr &Pointer,
                       const std::optional<Extent> &Range) {
  if (!Range)
    return print(Pointer);
  return (Range->InBytes ? "umguard::bytes(" : "umguard::elements(") +
         print(Pointer) + ", " +
         (Range->Begin.isNumber(0) ? "" : print(Range->Begin) + ", ") +
         print(Range->End) + ")";
}

} // namespace umguard::rewrite
