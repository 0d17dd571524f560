#include "passes/analysis/Arithmetic.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace umguard {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

bool isScale(std::int64_t N) { return llvm::isInt<31>(N); }

std::int64_t wrap(std::uint64_t N, unsigned Bits) {
  return Bits == 1 ? static_cast<std::int64_t>(N & 1)
                   : llvm::SignExtend64(N, std::min(Bits, 64U));
}

std::uint64_t unsignedOf(std::int64_t N, unsigned Bits) {
  return N & llvm::maskTrailingOnes<std::uint64_t>(std::min(Bits, 64U));
}

std::int64_t wrappingAdd(std::int64_t A, std::int64_t Factor, std::int64_t B) {
  return wrap(unsignedOf(A, 64) + (unsignedOf(Factor, 64) * B), 64);
}

std::optional<std::uint64_t> fold(unsigned Opcode, std::int64_t A,
                                  std::int64_t B, unsigned Bits) {
  const std::uint64_t UA = unsignedOf(A, Bits);
  const std::uint64_t UB = unsignedOf(B, Bits);
  if ((Instruction::isIntDivRem(Opcode) && (B == 0 || A == Range::Min)) ||
      (Instruction::isShift(Opcode) && UB >= 64) || Bits > 64)
    return std::nullopt;
  switch (Opcode) {
  case Instruction::Add:
    return UA + UB;
  case Instruction::Sub:
    return UA - UB;
  case Instruction::Mul:
    return UA * UB;
  case Instruction::UDiv:
    return UA / UB;
  case Instruction::SDiv:
    return A / B;
  case Instruction::URem:
    return UA % UB;
  case Instruction::SRem:
    return A % B;
  case Instruction::Shl:
    return UA << UB;
  case Instruction::LShr:
    return UA >> UB;
  case Instruction::AShr:
    return A >> UB;
  case Instruction::And:
    return UA & UB;
  case Instruction::Or:
    return UA | UB;
  case Instruction::Xor:
    return UA ^ UB;
  default:
    return std::nullopt;
  }
}

Value negate(const Value &Truth) {
  return {Value::Affine, -Truth.Scale, 0, Truth.Symbol, 1 - Truth.Offset};
}

} // namespace

void Progression::add(const Value &V, const Range &Offsets) {
  if (Bounds.empty())
    Phase = V.Offset;
  const std::int64_t Apart = wrappingAdd(V.Offset, -1, Phase);
  Stride = isScale(Apart) ? std::gcd(std::gcd(Stride, V.Scale), Apart) : 1;
  Bounds = Bounds.unite(Offsets);
}

Value Progression::value(llvm::function_ref<SymbolId(Range)> Name) const {
  if (std::optional<std::int64_t> Only = Bounds.single())
    return Value::address(Base, *Only);
  const std::int64_t Step = std::max<std::int64_t>(Stride, 1);
  return {Value::Affine, static_cast<std::int32_t>(Step), Base,
          Name(Bounds.preimage(Step, Phase % Step)), Phase % Step};
}

Progression &progressionOf(llvm::SmallVectorImpl<Progression> &All,
                           ObjectId Base) {
  auto *At = llvm::partition_point(
      All, [&](const Progression &P) { return P.Base < Base; });
  if (At == All.end() || At->Base != Base)
    At = All.insert(At, Progression{.Base = Base});
  return *At;
}

Value Arithmetic::cover(llvm::ArrayRef<Value> Candidates, const Digest &Key) {
  llvm::SmallVector<Value, 4> Flat;
  for (const Value &Candidate : Candidates)
    for (const Value &Alternative : Path.alternatives(Candidate))
      Flat.push_back(affine(Alternative));
  if (Flat.empty() || llvm::all_equal(Flat))
    return Flat.empty() ? Value() : Flat.front();

  llvm::SmallVector<Progression, 4> Groups;
  for (const Value &V : Flat)
    progressionOf(Groups, V.Base).add(V, Path.range(V));
  if (Groups.size() > MaxAlternatives) {
    for (const Progression &Group : llvm::drop_begin(Groups, MaxAlternatives))
      Values.lose(Value::address(Group.Base));
    Groups.truncate(MaxAlternatives);
  }
  Flat.clear();
  for (const Progression &Group : Groups)
    Flat.push_back(Group.value([&](Range Bounds) {
      return Values.internSymbol(
          Digest(Key, Group.Base, Bounds.low(), Bounds.high()),
          {.Bounds = Bounds});
    }));
  const auto Last = static_cast<std::int64_t>(Flat.size()) - 1;
  if (Last == 0)
    return Flat.front();
  return Values.choice(
      Values.internSymbol(Digest(Key, Last),
                          {.Bounds = {0, Last}, .Is = SymbolInfo::Selector}),
      Flat);
}

Value Arithmetic::map(const Value &V,
                      llvm::function_ref<Value(const Value &)> Operation) {
  if (V.Is != Value::Choice)
    return Operation(V);
  const llvm::ArrayRef<Value> All = Values.alternatives(V);
  llvm::SmallVector<Value, 4> Results(All.size());
  llvm::SmallVector<Value, 4> Possible;
  bool Nested = false;
  for (unsigned I : Path.feasible(V)) {
    Value Result = All[I].defined() ? Operation(All[I]) : Value();
    if (Result.Is == Value::Choice && Result.Symbol == V.Symbol)
      Result = Values.alternatives(Result)[I];
    Nested |= Result.defined() && Result.Is != Value::Affine;
    Results[I] = Result;
    if (Result.defined())
      Possible.push_back(Result);
  }
  if (llvm::all_equal(Possible))
    return Possible.empty() ? Value() : Possible.front();
  if (!Nested)
    return Values.choice(V.Symbol, Results);
  Digest Key(V);
  for (const Value &Result : Possible)
    Key.add(Result);
  return cover(Possible, Key);
}

Value Arithmetic::affine(const Value &V) {
  if (V.Is == Value::Affine)
    return V;
  Values.lose(V);
  return V.defined() ? Values.derived(Digest(V)) : Values.unknown();
}

Value Arithmetic::zip(const Value &A, const Value &B, const Digest &Key,
                      Operation Apply) {
  if (A.Is == Value::Affine && B.Is == Value::Affine)
    return Apply(A, B);
  if (A.Is == Value::Choice && B.Is == Value::Choice && A.Symbol == B.Symbol) {
    const Value *First = Values.alternatives(A).data();
    return map(A, [&](const Value &X) {
      return Apply(X, affine(Values.alternatives(B)[&X - First]));
    });
  }
  // Unrelated choices would multiply, so the second is summarised.
  const bool Large =
      Values.alternatives(A).size() * Values.alternatives(B).size() >
      MaxAlternatives;
  if (Large && Values.holdsAddress(B))
    return Values.derived(Digest(Key, A, B));
  const Value Right = Large ? cover(B, Digest(B)) : B;
  return map(A, [&](const Value &X) {
    return map(Right,
               [&](const Value &Y) { return Apply(affine(X), affine(Y)); });
  });
}

Value Arithmetic::scale(const Value &V, std::int64_t Factor) {
  if (Factor == 0)
    return Value::constant(0);
  if (V.Symbol && !(isScale(Factor) && isScale(V.Scale * Factor)))
    return Values.derived(Digest(Instruction::Mul, V, Factor));
  return {Value::Affine,
          static_cast<std::int32_t>(V.Symbol ? V.Scale * Factor : 0), 0,
          V.Symbol, wrappingAdd(0, Factor, V.Offset)};
}

/// `A + Factor * B`, for a factor of 1 or -1.
Value Arithmetic::combine(const Value &A, std::int64_t Factor, const Value &B) {
  if (B.Base && A.Base != (Factor < 0 ? B.Base : 0))
    return Values.derived(Digest(Instruction::Add, A, Factor, B));
  Value Result = Value::address(Factor < 0 ? A.Base - B.Base : A.Base + B.Base,
                                wrappingAdd(A.Offset, Factor, B.Offset));
  if (!B.Symbol) {
    Result.Symbol = A.Symbol;
    Result.Scale = A.Scale;
    return Result;
  }

  using Term = std::pair<SymbolId, std::int64_t>;
  auto Collect = [&](bool Expand) {
    llvm::SmallVector<Term, 4> Terms;
    auto Add = [&](SymbolId S, std::int64_t Scale) {
      auto *At = llvm::lower_bound(Terms, Term(S, Range::Min));
      if (At == Terms.end() || At->first != S)
        At = Terms.insert(At, {S, 0});
      At->second += Scale;
    };
    for (auto [S, Scale] :
         {Term(A.Symbol, A.Scale), Term(B.Symbol, Factor * B.Scale)}) {
      const SymbolInfo &Info = Values.info(S);
      if (Expand && Info.Is == SymbolInfo::Linear) {
        Add(Info.A, Scale * Info.First);
        Add(Info.B, Scale * Info.Second);
      } else {
        Add(S, Scale);
      }
    }
    llvm::erase_if(Terms, [](const Term &T) { return T.second == 0; });
    return Terms;
  };
  llvm::SmallVector<Term, 4> Terms = Collect(true);
  if (Terms.size() > 2)
    Terms = Collect(false);
  if (Terms.empty())
    return Result;
  if (!llvm::all_of(Terms, [](const Term &T) { return isScale(T.second); }))
    Terms = {{Values.derived(Digest(A, Factor, B)).Symbol, 1}};

  auto [Symbol, Scale] = Terms.front();
  if (Terms.size() == 2) {
    const std::int64_t Common =
        std::gcd(Scale, Terms[1].second) * (Scale < 0 ? -1 : 1);
    const SymbolInfo Sum{.Bounds = {},
                         .Is = SymbolInfo::Linear,
                         .A = Symbol,
                         .B = Terms[1].first,
                         .First = Scale / Common,
                         .Second = Terms[1].second / Common};
    Symbol =
        Values.internSymbol(Digest(Sum.A, Sum.B, Sum.First, Sum.Second), Sum);
    Scale = Common;
  }
  Result.Symbol = Symbol;
  Result.Scale = static_cast<std::int32_t>(Scale);
  return Result;
}

Value Arithmetic::add(const Value &A, const Value &B) {
  if (B.isNull())
    return A;
  return zip(A, B, Digest(Instruction::Add),
             [&](const Value &X, const Value &Y) { return combine(X, 1, Y); });
}

Value Arithmetic::multiply(const Value &A, const Value &B) {
  return binary(Instruction::Mul, A, B, 64);
}

/// Returns an undefined value if no rule applies.
Value Arithmetic::withConstant(unsigned Opcode, const Value &A,
                               std::int64_t N) {
  const Range Bounds = Values.info(A.Symbol).Bounds.image(A.Scale, A.Offset);
  const bool Divides = N > 0 && A.Scale % N == 0 && A.Offset % N == 0;
  switch (Opcode) {
  case Instruction::Mul:
    return scale(A, N);
  case Instruction::Shl:
    return N >= 0 && N < 31 ? scale(A, std::int64_t{1} << N) : Value();
  case Instruction::LShr:
  case Instruction::AShr:
    return N >= 0 && N < 31
               ? withConstant(Instruction::SDiv, A, std::int64_t{1} << N)
               : Value();
  case Instruction::UDiv:
  case Instruction::SDiv:
    return Divides
               ? Value{Value::Affine, static_cast<std::int32_t>(A.Scale / N), 0,
                       A.Symbol, A.Offset / N}
               : Value();
  case Instruction::And:
    if (Bounds.boolean())
      return N & 1 ? A : Value::constant(0);
    if (N >= 0 && N < Range::Max && llvm::isPowerOf2_64(N + 1))
      return withConstant(Instruction::URem, A, N + 1);
    return N >= 0 ? Values.derived(Digest(Opcode, A, N), {0, N}) : Value();
  case Instruction::URem:
  case Instruction::SRem: {
    if (Divides || N <= 0)
      return Divides ? Value::constant(0) : Value();
    const bool Natural = Opcode == Instruction::URem || Bounds.low() >= 0;
    const Range Result(Natural ? 0 : 1 - N, N - 1);
    if (A.Scale != 1 || Bounds.low() < 0)
      return Values.derived(Digest(Opcode, A, N), Result);
    return Value::symbol(
        Values.internSymbol(Digest(A, N), {.Bounds = Result,
                                           .Is = SymbolInfo::Remainder,
                                           .A = A.Symbol,
                                           .First = A.Offset,
                                           .Second = N}));
  }
  case Instruction::Or:
  case Instruction::Xor:
    if (N == 1 && Bounds.boolean())
      return Opcode == Instruction::Or ? Value::constant(1) : negate(A);
    return N == 0 ? A : Value();
  default:
    return {};
  }
}

Value Arithmetic::binaryAffine(unsigned Opcode, const Value &A, const Value &B,
                               unsigned Bits) {
  if (A.isConstant() && B.isConstant()) {
    std::optional<std::uint64_t> Result =
        fold(Opcode, A.Offset, B.Offset, Bits);
    return Result ? Value::constant(wrap(*Result, Bits)) : Values.unknown();
  }
  if (Opcode == Instruction::Add || Opcode == Instruction::Sub)
    return combine(A, Opcode == Instruction::Add ? 1 : -1, B);
  if (A.isConstant() && Instruction::isCommutative(Opcode))
    return binaryAffine(Opcode, B, A, Bits);
  if (A.isNull())
    return A;

  const Digest Key(Opcode, A, B);
  if (A.Base) {
    // Objects are aligned, so low bits come from the offset alone.
    const bool Masks = Opcode == Instruction::And && B.isConstant();
    if (Masks && B.Offset >= -256 && B.Offset < 256) {
      Value Low = binaryAffine(Opcode, A.displacement(), B, Bits);
      Low.Base = B.Offset < 0 ? A.Base : 0;
      return Low;
    }
    if (Opcode == Instruction::And || Opcode == Instruction::Or)
      return {Value::Affine, 1, A.Base, Values.derived(Key).Symbol, 0};
    if (Opcode != Instruction::URem)
      Values.lose(A);
    return B == Value::constant(1) && Opcode == Instruction::URem
               ? Value::constant(0)
               : Values.derived(Key);
  }
  if (B.isConstant())
    if (Value Result = withConstant(Opcode, A, B.Offset); Result.defined())
      return Result;

  const Range Left = Path.range(A);
  const Range Right = Path.range(B);
  if (Instruction::isBitwiseLogicOp(Opcode) && Left.boolean() &&
      Right.boolean()) {
    const Value Sum = combine(A, 1, B);
    if (Opcode == Instruction::Or)
      return negate(test(Sum, {Range::Min, 0}));
    return test(Sum, Range::exactly(Opcode == Instruction::And ? 2 : 1));
  }
  return Values.derived(Key);
}

Value Arithmetic::binary(unsigned Opcode, const Value &A, const Value &B,
                         unsigned Bits) {
  return zip(A, B, Digest(Opcode), [&](const Value &X, const Value &Y) {
    return binaryAffine(Opcode, X, Y, Bits);
  });
}

/// `Passing` is one value, or all up to one.
Value Arithmetic::test(const Value &V, Range Passing) {
  if (!V.Symbol)
    return Value::constant(Passing.contains(V.Offset));
  Passing = Passing.preimage(V.Scale, V.Offset);
  const Range Bounds = Values.info(V.Symbol).Bounds;
  if (Passing.contains(Bounds) || Passing.intersect(Bounds).empty())
    return Value::constant(Passing.contains(Bounds));
  const Value Operand = Value::symbol(V.Symbol);
  if (Bounds.boolean())
    return Passing.contains(1) ? Operand : negate(Operand);
  if (Passing.high() == Range::Max && !Passing.single())
    return negate(test(Operand, {Range::Min, Passing.low() - 1}));
  return Value::symbol(
      Values.internSymbol(Digest(V.Symbol, Passing.low(), Passing.high()),
                          {.Bounds = {0, 1},
                           .Is = SymbolInfo::Test,
                           .A = V.Symbol,
                           .First = Passing.low(),
                           .Second = Passing.high()}));
}

Value Arithmetic::compareAffine(unsigned Predicate, const Value &A,
                                const Value &B) {
  const auto Test = static_cast<CmpInst::Predicate>(Predicate);
  if (Test == CmpInst::ICMP_NE || Test == CmpInst::ICMP_SGE ||
      Test == CmpInst::ICMP_UGE || Test == CmpInst::ICMP_SLE ||
      Test == CmpInst::ICMP_ULE)
    return negate(compareAffine(CmpInst::getInversePredicate(Test), A, B));
  if (Test == CmpInst::ICMP_SGT || Test == CmpInst::ICMP_UGT)
    return compareAffine(CmpInst::getSwappedPredicate(Test), B, A);

  const bool Equality = Test == CmpInst::ICMP_EQ;
  if (A.isConstant() && B.isConstant() && !Equality)
    return Value::constant(Test == CmpInst::ICMP_SLT
                               ? A.Offset < B.Offset
                               : unsignedOf(A.Offset, 64) <
                                     unsignedOf(B.Offset, 64));
  if (A.Base != B.Base) {
    const bool Distinct = (A.Base || !A.Symbol) && (B.Base || !B.Symbol);
    if (Equality && Distinct)
      return Value::constant(0);
    return Values.derived(Equality && A.Base < B.Base ? Digest(Test, B, A)
                                                      : Digest(Test, A, B),
                          {0, 1});
  }
  // Symbols are taken to be far below limits such as `max_size()` and `npos`.
  auto Huge = [&](const Value &V) {
    return V.isConstant() && (V.Offset > (std::int64_t{1} << 56) ||
                              (Test == CmpInst::ICMP_ULT && V.Offset < 0));
  };
  if (!Equality && (Huge(A) || Huge(B)))
    return Value::constant(Huge(B));
  if (Test == CmpInst::ICMP_ULT && A.isNull())
    return negate(test(B, Range::exactly(0)));
  if (Test == CmpInst::ICMP_ULT && B.isNull())
    return B;
  return test(combine(A, -1, B),
              Equality ? Range::exactly(0) : Range(Range::Min, -1));
}

Value Arithmetic::compare(unsigned Predicate, const Value &A, const Value &B) {
  return zip(A, B, Digest(Predicate), [&](const Value &X, const Value &Y) {
    return compareAffine(Predicate, X, Y);
  });
}

Value Arithmetic::resize(const Value &V, unsigned From, unsigned To,
                         bool Signed) {
  if (V.Is == Value::Packed && To < From && !Values.cells(V).empty())
    if (const Cell &Low = Values.cells(V).front();
        Low.Offset == 0 && Low.Size * 8 == To)
      return Low.Content;
  return map(V, [&](const Value &X) {
    if (From == 1 && Signed)
      return scale(affine(X), -1);
    if (X.isConstant())
      return Value::constant(
          wrap(Signed ? X.Offset : unsignedOf(X.Offset, From), To));
    return To == 1
               ? compareAffine(CmpInst::ICMP_NE, affine(X), Value::constant(0))
               : affine(X);
  });
}

Value Arithmetic::select(const Value &Condition, const Value &A,
                         const Value &B) {
  if (std::optional<bool> Truth = Path.truth(Condition))
    return *Truth ? A : B;
  const Digest Key(Instruction::Select, Condition, A, B);
  if (Condition.Is == Value::Choice)
    return map(Condition, [&](const Value &C) { return select(C, A, B); });
  if (Condition.Is != Value::Affine || A.Is != Value::Affine ||
      B.Is != Value::Affine)
    return cover({A, B}, Key);
  auto When = [&](const Range &Outcome) {
    return Guard{{Condition.Symbol,
                  Outcome.preimage(Condition.Scale, Condition.Offset)}};
  };
  return Values.choice(
      Values.addSelector({When(Range().without(0)), When(Range::exactly(0))},
                         true),
      {A, B});
}

} // namespace umguard
