// Operations on abstract values.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_ARITHMETIC_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_ARITHMETIC_H

#include "passes/analysis/domain/PathCondition.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace umguard {

/// `Opcode` is an `llvm::Instruction::BinaryOps`. Absent if the result is
/// undefined.
std::optional<std::int64_t> foldIntegers(unsigned Opcode, std::int64_t A,
                                         std::int64_t B, unsigned Bits);

/// Constants are exact, and kept sign-extended, except that true is 1. The same
/// operation on the same operands gives the same symbol, so a condition that a
/// program evaluates twice has one outcome. An operation that ranges cannot
/// follow gives a symbol with a `Definition`.
///
/// Unknown sums and products of 32 bits or more do not wrap here, except in a
/// hash; `Overflows` makes up for that. They may fall below zero, though, and
/// are then huge as unsigned numbers.
class Arithmetic {
public:
  Arithmetic(ValueTable &Values, const PathCondition &Path)
      : Values(Values), Path(Path) {}

  Value add(const Value &A, const Value &B);
  Value add(const Value &A, std::int64_t N) {
    return add(A, Value::constant(N));
  }
  Value multiply(const Value &A, const Value &B);
  /// `Opcode` is an `llvm::Instruction::BinaryOps` on integers of `Bits` bits.
  Value binary(unsigned Opcode, const Value &A, const Value &B, unsigned Bits);
  /// `Predicate` is an integer `llvm::CmpInst::Predicate`.
  /// Unsigned operands are taken for sizes, which never fall below zero.
  Value compare(unsigned Predicate, const Value &A, const Value &B);
  /// Likewise, but also right where they do, as in `v - low <= high - low`.
  Value compareExactly(unsigned Predicate, const Value &A, const Value &B,
                       unsigned Bits);
  Value resize(const Value &V, unsigned From, unsigned To, bool Signed);
  Value select(const Value &Condition, const Value &A, const Value &B);

  /// A value that may be any of `Candidates`, with no record of when it is
  /// which. It is the same for one `Key`. For a number, `Exactly` may give
  /// that record to the solver, as a choice among the candidates.
  Value anyOf(llvm::ArrayRef<Value> Candidates, const Digest &Key,
              llvm::function_ref<Value()> Exactly = nullptr);
  /// Applies `Operation` to each possible alternative, keeping the selector.
  Value map(const Value &V, llvm::function_ref<Value(const Value &)> Operation);

private:
  Value asNumber(const Value &Aggregate);
  using Operation = llvm::function_ref<Value(const Value &, const Value &)>;
  /// Applies an operation to the pairs of alternatives that can occur together.
  Value zip(const Value &A, const Value &B, const Digest &Key, Operation Apply);
  Value zipRelated(const Value &A, const Value &B, Operation Apply);
  Value affine(const Value &V);
  Value combine(const Value &A, std::int64_t Factor, const Value &B);
  using Term = std::pair<SymbolId, std::int64_t>;
  using Terms = llvm::SmallVector<Term, 4>;
  void collect(Terms &Into, Term New, unsigned Depth) const;
  Term sum(const Term &A, const Term &B);
  Value quotient(const Value &A, std::int64_t N);
  Value scale(const Value &V, std::int64_t Factor);
  Value test(const Value &V, Range Passing);
  Value binaryAffine(unsigned Opcode, const Value &A, const Value &B,
                     unsigned Bits);
  Value withConstant(unsigned Opcode, const Value &A, std::int64_t N,
                     unsigned Bits);
  Value narrow(const Value &V, unsigned Bits);
  bool subtracts(SymbolId S, unsigned Depth) const;
  bool takeAsSize(const Value &V);
  Value compareAffine(unsigned Predicate, const Value &A, const Value &B);

  ValueTable &Values;
  const PathCondition &Path;
};

/// The capacity that a vector of plain memory is given, so that it never has to
/// move. An offset that is not known is taken to stay below it.
inline constexpr std::int64_t EndlessCapacity = std::int64_t{1} << 40;

} // namespace umguard

#endif
