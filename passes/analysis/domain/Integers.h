// Machine integers, as values hold them.
#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_INTEGERS_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_INTEGERS_H

#include "passes/analysis/domain/Value.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace umguard {

/// Whether `N` fits `Value::Scale`.
inline bool isScale(std::int64_t N) { return llvm::isInt<31>(N); }

inline std::int64_t wrap(std::uint64_t N, unsigned Bits) {
  return Bits == 1 ? static_cast<std::int64_t>(N & 1)
                   : llvm::SignExtend64(N, std::min(Bits, 64U));
}

inline std::uint64_t unsignedOf(std::int64_t N, unsigned Bits) {
  return N & llvm::maskTrailingOnes<std::uint64_t>(std::min(Bits, 64U));
}

/// `A + Factor * B`.
inline std::int64_t wrappingAdd(std::int64_t A, std::int64_t Factor,
                                std::int64_t B) {
  return wrap(unsignedOf(A, 64) + (unsignedOf(Factor, 64) * B), 64);
}

/// Logical not, for a value that is 0 or 1.
inline Value negate(const Value &Truth) {
  return {Value::Affine, -Truth.Scale, 0, Truth.Symbol, 1 - Truth.Offset};
}

} // namespace umguard

#endif
