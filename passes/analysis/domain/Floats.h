// Operations on floating-point values, which are held as their bits.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_FLOATS_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_FLOATS_H

#include "passes/analysis/domain/ValueTable.h"

namespace llvm {
class Type;
} // namespace llvm

namespace umguard {

/// The number that `V` encodes, if it is a constant of 32 or 64 bits.
std::optional<double> floatOf(const Value &V, unsigned Bits);
Value encodeFloat(double Number, unsigned Bits);
/// `Opcode` is that of an arithmetic `llvm::Instruction`.
double foldFloats(unsigned Opcode, double X, double Y);

/// Constants are folded. Any other result is an unknown with a `Definition`.
class Floats {
public:
  /// `Operands` is the type of the operands.
  Floats(ValueTable &Values, const llvm::Type &Operands);

  /// `Opcode` is that of an arithmetic `llvm::Instruction`.
  Value arithmetic(unsigned Opcode, const Value &A, const Value &B = {});
  /// `Predicate` is a floating-point `llvm::CmpInst::Predicate`.
  Value compare(unsigned Predicate, const Value &A, const Value &B);
  /// 1 if `V` is in one of `Classes`, which is an `llvm::FPClassTest`.
  Value classify(const Value &V, unsigned Classes);
  /// One of the two types may be an integer's.
  Value cast(unsigned Opcode, const Value &V, const llvm::Type &To);
  /// A function such as `fabs`, by its `llvm::Intrinsic::ID`.
  Value call(unsigned Intrinsic, const Value &A, const Value &B = {});

private:
  Value compute(unsigned Opcode, const Value &A, const Value &B,
                unsigned Detail = 0, Range Bounds = {});

  ValueTable &Values;
  /// 0 for a type whose operations are not followed, such as a vector.
  const unsigned Bits;
  const bool OnFloats;
};

} // namespace umguard

#endif
