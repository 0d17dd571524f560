#include "passes/analysis/solver/Formula.h"

#include "passes/analysis/domain/Floats.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

#include <cfloat>
#include <charconv>
#include <cmath>
#include <map>

namespace umguard {
namespace {

using llvm::Instruction;
using z3::expr;

/// Room for sums of 64-bit numbers, so that vectors of bits act as integers.
constexpr unsigned VectorWidth = 80;

/// Use this for `To = From`. In Z3 4.8.12, moving into an `expr` leaks its old
/// term, and ending a context with chains of those takes quadratic time.
void assign(expr &To, const expr &From) { To = From; }

/// In Z3 4.8.12, `z3::abs` uses a term after freeing it.
expr magnitude(const expr &X) { return z3::ite(X >= 0, X, -X); }

/// The shortest decimal that reads back as `Number`, which is what the
/// programmer wrote: 0.1, and not the nearest multiple of a power of two.
std::string decimalOf(double Number) {
  constexpr double Largest = std::numeric_limits<double>::max();
  Number = std::clamp(Number, -Largest, Largest);
  std::array<char, 512> Text{};
  auto Print = [&](auto Exact) {
    return std::string(Text.data(),
                       std::to_chars(Text.data(), Text.data() + Text.size(),
                                     Exact, std::chars_format::fixed)
                           .ptr);
  };
  return std::abs(Number) <= std::numeric_limits<float>::max() &&
                 static_cast<float>(Number) == Number
             ? Print(static_cast<float>(Number))
             : Print(Number);
}

/// Each symbol is a variable, and its *meaning* is a formula that ties it to
/// its operands. A meaning is stated beside each use and not once for all, as
/// it holds only on the paths that computed the symbol: `a / b` says that `b`
/// is not 0.
class Translation {
public:
  Translation(z3::context &Z, const ValueTable &Values, const Question &Asked)
      : Z(Z), Values(Values), Asked(Asked),
        AsVectors(Asked.HasBitOperations && !Asked.HasProducts &&
                  !Asked.HasFloats),
        Integer(AsVectors ? Z.bv_sort(VectorWidth) : Z.int_sort()) {}

  expr formula() {
    expr All = holds(Asked.Constraints);
    for (const auto &[Symbol, Unused] : Meanings) {
      Range Ordinary = Values.presumed(Symbol);
      if (const auto Bits = Widths.find(Symbol);
          Bits != Widths.end() && !Asked.IsExtreme)
        Ordinary = Ordinary.intersect(
            {llvm::minIntN(Bits->second), llvm::maxIntN(Bits->second)});
      if (!Asked.seeksOther(Values, Symbol, Ordinary))
        assign(All, All && within(variable(Symbol), Ordinary));
    }
    return All;
  }

private:
  /// A number, and what must hold for it to have been computed.
  struct Term {
    expr Number;
    expr Given;
  };

  expr constant(std::int64_t N) const {
    return {Z, Z3_mk_int64(Z, N, Integer)};
  }
  expr powerOfTwo(unsigned Exponent) const {
    return Exponent < 63 ? constant(std::int64_t{1} << Exponent)
                         : (powerOfTwo(Exponent - 2) * 4).simplify();
  }
  expr fresh(const z3::sort &Sort) const {
    return {Z, Z3_mk_fresh_const(Z, "", Sort)};
  }
  expr variable(SymbolId S) const {
    return Z.constant(("i" + std::to_string(S)).c_str(), Integer);
  }
  expr truth(const expr &Holds) const {
    return z3::ite(Holds, constant(1), constant(0));
  }
  /// The low bits of `X`, as an unsigned number and as a signed one.
  expr asUnsigned(const expr &X, unsigned Bits) const {
    return AsVectors ? z3::zext(X.extract(Bits - 1, 0), VectorWidth - Bits)
                     : z3::mod(X, powerOfTwo(Bits));
  }
  expr asSigned(const expr &X, unsigned Bits) const {
    return AsVectors ? z3::sext(X.extract(Bits - 1, 0), VectorWidth - Bits)
                     : asUnsigned(X + powerOfTwo(Bits - 1), Bits) -
                           powerOfTwo(Bits - 1);
  }

  expr within(const expr &X, const Range &Allowed) const {
    expr Inside = Z.bool_val(true);
    if (Allowed.low() != Range::Min)
      assign(Inside, Inside && X >= constant(Allowed.low()));
    if (Allowed.high() != Range::Max)
      assign(Inside, Inside && X <= constant(Allowed.high()));
    for (std::int64_t Hole : Allowed.holes())
      assign(Inside, Inside && X != constant(Hole));
    return Inside;
  }

  expr holds(const Guard &G) {
    z3::expr_vector All(Z);
    for (const Constraint &C : G)
      All.push_back(meaning(C.Symbol) && within(variable(C.Symbol), C.Allowed));
    return z3::mk_and(All);
  }

  Term anyCase(const Value &Choice, const z3::sort &Sort,
               llvm::function_ref<Term(const Value &)> Translate) {
    Term Result{fresh(Sort), meaning(Choice.Symbol)};
    for (auto [Index, Alternative] :
         llvm::enumerate(Values.alternatives(Choice))) {
      const Term Case = Translate(Alternative);
      assign(Result.Given,
             Result.Given &&
                 z3::implies(variable(Choice.Symbol) == constant(Index),
                             Case.Given && Result.Number == Case.Number));
    }
    return Result;
  }

  Term integer(const Value &V) {
    if (V.Is == Value::Choice)
      return anyCase(V, Integer, [&](const Value &X) { return integer(X); });
    if (V.Is != Value::Affine || V.Base)
      return {fresh(Integer), Z.bool_val(true)};
    if (!V.Symbol)
      return {constant(V.Offset), Z.bool_val(true)};
    return {(constant(V.Scale) * variable(V.Symbol)) + constant(V.Offset),
            meaning(V.Symbol)};
  }

  /// An operand whose width matters.
  Term integer(const Value &V, unsigned Bits) {
    if (Bits > 1 && V == Value::symbol(V.Symbol))
      Widths[V.Symbol] = std::max(Widths[V.Symbol], Bits);
    return integer(V);
  }

  Term real(const Value &V, unsigned Bits) {
    if (V.Is == Value::Choice)
      return anyCase(V, Z.real_sort(),
                     [&](const Value &X) { return real(X, Bits); });
    if (const auto Known = floatOf(V, Bits); Known && !std::isnan(*Known))
      return {Z.real_val(decimalOf(*Known).c_str()), Z.bool_val(true)};
    if (V.Is != Value::Affine || !V.Symbol)
      return {fresh(Z.real_sort()), Z.bool_val(true)};
    const std::uint64_t Key = Digest(V).key();
    if (const auto Known = Reals.find(Key); Known != Reals.end())
      return Known->second;
    const Definition *Operation = definitionOf(V.Symbol);
    const Term Result = Operation && Operation->Result == V
                            ? realResult(*Operation, Bits)
                            : real({}, Bits);
    return Reals.emplace(Key, Result).first->second;
  }

  const Definition *definitionOf(SymbolId S) const {
    return Asked.Explained.contains(S) ? Values.definitionOf(S) : nullptr;
  }

  expr meaning(SymbolId S) {
    if (const auto Known = Meanings.find(S); Known != Meanings.end())
      return Known->second;
    const expr X = variable(S);
    expr Result = within(X, Values.info(S).Bounds);
    if (const Definition *Operation = definitionOf(S)) {
      const Term Computed = integerResult(*Operation);
      const Value &Form = Operation->Result;
      assign(Result, Result && Computed.Given &&
                         (constant(Form.Scale) * X) + constant(Form.Offset) ==
                             Computed.Number);
    } else if (Asked.Explained.contains(S)) {
      assign(Result, Result && derivation(S));
    } else if (AsVectors) {
      assign(Result, Result && X == asSigned(X, 64));
    }
    return Meanings.emplace(S, Result).first->second;
  }

  expr derivation(SymbolId S) {
    const SymbolInfo &Info = Values.info(S);
    const expr X = variable(S);
    if (Info.Is == SymbolInfo::Selector) {
      z3::expr_vector Cases(Z);
      for (unsigned Index = 0; Index < Values.guards(S).size(); ++Index)
        Cases.push_back(X == constant(Index) &&
                        holds(Values.wholeGuard(S, Index)));
      return z3::mk_or(Cases);
    }
    const expr A = variable(Info.A);
    if (Info.Is == SymbolInfo::Linear)
      return meaning(Info.A) && meaning(Info.B) &&
             X == (constant(Info.First) * A) +
                      (constant(Info.Second) * variable(Info.B));
    if (Info.Is == SymbolInfo::Test)
      return meaning(Info.A) &&
             X == truth(within(A, {Info.First, Info.Second}));
    const Term Result = divide(A + constant(Info.First), constant(Info.Second),
                               Info.Is == SymbolInfo::Remainder);
    return meaning(Info.A) && Result.Given && X == Result.Number;
  }

  /// As C does, toward zero.
  Term divide(const expr &A, const expr &B, bool ForRemainder) const {
    if (AsVectors)
      return {ForRemainder ? z3::srem(A, B) : A / B, B != 0};
    // The quotient and the remainder of the same numbers share their variables.
    const std::string Name =
        std::to_string(A.id()) + "/" + std::to_string(B.id());
    const expr Quotient = Z.int_const(("q" + Name).c_str());
    const expr Rest = Z.int_const(("r" + Name).c_str());
    const expr Most = z3::ite(B < 0, -B, B) - 1;
    return {ForRemainder ? Rest : Quotient,
            A == (Quotient * B) + Rest &&
                z3::ite(A >= 0, Rest >= 0 && Rest <= Most,
                        Rest <= 0 && Rest >= -Most)};
  }

  expr shift(const expr &A, const expr &Distance, bool Left,
             unsigned Bits) const {
    if (AsVectors)
      return Left ? z3::shl(A, Distance) : z3::ashr(A, Distance);
    expr Result = fresh(Integer);
    for (unsigned N = 0; N < Bits; ++N)
      assign(Result,
             z3::ite(Distance == constant(N),
                     Left ? A * powerOfTwo(N) : A / powerOfTwo(N), Result));
    return Result;
  }

  expr logic(unsigned Opcode, const expr &A, const expr &B,
             unsigned Bits) const {
    const expr X = AsVectors ? A : z3::int2bv(Bits, A);
    const expr Y = AsVectors ? B : z3::int2bv(Bits, B);
    const expr Result = Opcode == Instruction::And  ? X & Y
                        : Opcode == Instruction::Or ? X | Y
                                                    : X ^ Y;
    return AsVectors ? Result : z3::bv2int(Result, /*is_signed=*/true);
  }

  Term applyToIntegers(const Definition &Operation, const expr &A,
                       const expr &B) const {
    const unsigned Opcode = Operation.Opcode;
    const unsigned Bits = Operation.Bits;
    const expr Always = Z.bool_val(true);
    // Z3 does better with this than with a modulus. It needs an operand that
    // fits its width.
    auto Unsigned = [&](const expr &X) {
      return z3::ite(X < 0, X + powerOfTwo(Bits), X);
    };
    switch (Opcode) {
    case Instruction::Mul:
      return {A * B, Always};
    case Instruction::SDiv:
    case Instruction::SRem:
      return divide(A, B, Opcode == Instruction::SRem);
    case Instruction::UDiv:
    case Instruction::URem:
      return divide(Unsigned(A), Unsigned(B), Opcode == Instruction::URem);
    case Instruction::Shl:
      return {AsVectors ? asSigned(shift(A, B, true, Bits), Bits)
                        : shift(A, B, true, Bits),
              B >= 0 && B < constant(Bits)};
    case Instruction::LShr:
    case Instruction::AShr:
      return {z3::ite(B == 0, A,
                      shift(Opcode == Instruction::LShr ? Unsigned(A) : A, B,
                            false, Bits)),
              B >= 0 && B < constant(Bits)};
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      return {logic(Opcode, A, B, Bits), Always};
    case Instruction::Trunc:
      return {asSigned(A, Operation.Detail), Always};
    case Instruction::ZExt:
      return {Unsigned(A), Always};
    case Instruction::ICmp: {
      // `Overflows` writes the other tests as the opposites of these.
      const auto Test = static_cast<llvm::CmpInst::Predicate>(Operation.Detail);
      const expr X = llvm::CmpInst::isUnsigned(Test) ? Unsigned(A) : A;
      const expr Y = llvm::CmpInst::isUnsigned(Test) ? Unsigned(B) : B;
      return {truth(Test == llvm::CmpInst::ICMP_NE ? X != Y
                    : llvm::ICmpInst::isLT(Test)   ? X < Y
                                                   : X > Y),
              Always};
    }
    default:
      return {fresh(Integer), Always};
    }
  }

  expr floor(const expr &X) const { return {Z, Z3_mk_real2int(Z, X)}; }
  expr towardZero(const expr &X) const {
    return z3::ite(X >= 0, floor(X), -floor(-X));
  }

  Term integerResult(const Definition &Operation) {
    const unsigned Opcode = Operation.Opcode;
    if (Opcode == Instruction::PHI)
      return integer(Operation.A);
    if (Opcode == Definition::UnlessExtreme)
      return integer(Asked.IsExtreme ? Operation.B : Operation.A);
    if (Operation.Bits > 64)
      return integer({});
    if (!Operation.OnFloats) {
      const bool Sized =
          Opcode != Instruction::Mul && Opcode != Instruction::Trunc;
      const Term A = integer(Operation.A, Sized ? Operation.Bits : 0);
      const Term B = integer(Operation.B, Sized ? Operation.Bits : 0);
      const Term Result = applyToIntegers(Operation, A.Number, B.Number);
      return {Result.Number, A.Given && B.Given && Result.Given};
    }
    const Term A = real(Operation.A, Operation.Bits);
    if (Opcode == Instruction::FPToSI || Opcode == Instruction::FPToUI)
      return {towardZero(A.Number), A.Given};
    if (Opcode != Instruction::FCmp)
      return integer({});
    const Term B = real(Operation.B, Operation.Bits);
    // `Floats::compare` writes the other tests as the opposites of these.
    auto When = [&](llvm::CmpInst::Predicate Part, const expr &Holds) {
      return Operation.Detail & Part ? Holds : Z.bool_val(false);
    };
    return {truth((When(llvm::CmpInst::FCMP_OEQ, A.Number == B.Number) ||
                   When(llvm::CmpInst::FCMP_OGT, A.Number > B.Number) ||
                   When(llvm::CmpInst::FCMP_OLT, A.Number < B.Number)) &&
                  !isNan(Operation.A) && !isNan(Operation.B)),
            A.Given && B.Given};
  }

  /// NaN comes from an input, a quotient or a function, and spreads to all that
  /// is computed from it.
  expr isNan(const Value &V) {
    if (!Asked.IsExtreme || !V.Symbol)
      return Z.bool_val(false);
    const std::uint64_t Key = Digest(V).key();
    if (const auto Known = Nans.find(Key); Known != Nans.end())
      return Known->second;
    z3::expr_vector Causes(Z);
    const Definition *Operation = definitionOf(V.Symbol);
    if (V.Is == Value::Choice) {
      for (auto [Index, One] : llvm::enumerate(Values.alternatives(V)))
        Causes.push_back(variable(V.Symbol) == constant(Index) && isNan(One));
    } else if (!Operation) {
      Causes.push_back(fresh(Z.bool_sort()));
    } else if (Operation->OnFloats || Operation->Opcode == Instruction::PHI) {
      Causes.push_back(isNan(Operation->A) || isNan(Operation->B));
      if (Operation->Opcode == Instruction::Call ||
          (Operation->Opcode == Instruction::FDiv && Operation->B.Symbol))
        Causes.push_back(fresh(Z.bool_sort()));
    }
    return Nans.emplace(Key, z3::mk_or(Causes)).first->second;
  }

  /// Any number within the error of `Operation`, whose exact result is given.
  Term rounded(const Definition &Operation, const Term &Exact) const {
    const unsigned Opcode = Operation.Opcode;
    auto IsPowerOfTwo = [&](const Value &V) {
      int Exponent = 0;
      return std::abs(std::frexp(floatOf(V, Operation.Bits).value_or(0),
                                 &Exponent)) == 0.5;
    };
    const bool Scales =
        (Opcode == Instruction::FMul && IsPowerOfTwo(Operation.A)) ||
        ((Opcode == Instruction::FMul || Opcode == Instruction::FDiv) &&
         IsPowerOfTwo(Operation.B));
    if (!Asked.IsExtreme || Scales ||
        !(Instruction::isBinaryOp(Opcode) || Opcode == Instruction::FPTrunc))
      return Exact;
    const bool IsDouble =
        Operation.Bits == 64 && Opcode != Instruction::FPTrunc;
    const expr Near = fresh(Z.real_sort());
    const expr Error =
        magnitude(Exact.Number) /
        z3::to_real(powerOfTwo(IsDouble ? DBL_MANT_DIG : FLT_MANT_DIG));
    return {Near, Exact.Given && Near >= Exact.Number - Error &&
                      Near <= Exact.Number + Error};
  }

  Term applyFunction(unsigned Intrinsic, const expr &A, const expr &B) const {
    const expr Always = Z.bool_val(true);
    const expr Half = Z.real_val(1, 2);
    switch (Intrinsic) {
    case llvm::Intrinsic::fabs:
      return {z3::ite(A < 0, -A, A), Always};
    case llvm::Intrinsic::floor:
      return {z3::to_real(floor(A)), Always};
    case llvm::Intrinsic::ceil:
      return {-z3::to_real(floor(-A)), Always};
    case llvm::Intrinsic::trunc:
      return {z3::to_real(towardZero(A)), Always};
    case llvm::Intrinsic::round:
      return {z3::to_real(towardZero(A + z3::ite(A < 0, -Half, Half))), Always};
    case llvm::Intrinsic::minnum:
      return {z3::ite(A < B, A, B), Always};
    case llvm::Intrinsic::maxnum:
      return {z3::ite(A < B, B, A), Always};
    default: {
      const expr Root = fresh(Z.real_sort());
      return {Root, Root >= 0 && Root * Root == A};
    }
    }
  }

  Term applyToReals(const Definition &Operation, const expr &A,
                    const expr &B) const {
    const expr Always = Z.bool_val(true);
    const expr Any = fresh(Z.real_sort());
    switch (Operation.Opcode) {
    case Instruction::FAdd:
      return {A + B, Always};
    case Instruction::FSub:
      return {A - B, Always};
    case Instruction::FMul:
      return {A * B, Always};
    case Instruction::FDiv:
      // Dividing by 0 gives an infinity, with the sign of the dividend.
      return {Any, z3::ite(B == 0, (A > 0) == (Any > 0), Any * B == A)};
    case Instruction::FNeg:
      return {-A, Always};
    case Instruction::FPExt:
    case Instruction::FPTrunc:
      return {A, Always};
    case Instruction::Call:
      if (isKnownFunction(Operation))
        return applyFunction(Operation.Detail, A, B);
      [[fallthrough]];
    default:
      return {Any, Always};
    }
  }

  Term realResult(const Definition &Operation, unsigned Bits) {
    if (Operation.Opcode == Instruction::PHI)
      return real(Operation.A, Bits);
    if (Operation.Opcode == Instruction::SIToFP ||
        Operation.Opcode == Instruction::UIToFP) {
      const Term A = integer(Operation.A);
      return {z3::to_real(A.Number), Operation.Opcode == Instruction::SIToFP
                                         ? A.Given
                                         : A.Given && A.Number >= 0};
    }
    if (!Operation.OnFloats)
      return real({}, Bits);
    const Term A = real(Operation.A, Operation.Bits);
    const Term B = real(Operation.B, Operation.Bits);
    const Term Result =
        rounded(Operation, applyToReals(Operation, A.Number, B.Number));
    return {Result.Number, A.Given && B.Given && Result.Given};
  }

  z3::context &Z;
  const ValueTable &Values;
  const Question &Asked;
  const bool AsVectors;
  const z3::sort Integer;
  std::map<SymbolId, expr> Meanings;
  std::map<std::uint64_t, Term> Reals;
  std::map<std::uint64_t, expr> Nans;
  /// The greatest width at which each symbol is used, which it is taken to fit.
  std::map<SymbolId, unsigned> Widths;
};

} // namespace

expr formulaOf(z3::context &Context, const ValueTable &Values,
               const Question &Asked) {
  return Translation(Context, Values, Asked).formula();
}

} // namespace umguard
