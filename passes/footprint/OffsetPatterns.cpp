#include "passes/footprint/OffsetPatterns.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

namespace umguard::footprint {

OffsetPattern pattern(std::int64_t Offset, std::int64_t Stride) {
  if (Offset < -MaxOffset || Offset > MaxOffset || Stride > MaxOffset)
    return AnyOffset;
  return {Stride ? (Offset % Stride + Stride) % Stride : Offset, Stride};
}

OffsetPattern operator+(OffsetPattern A, OffsetPattern B) {
  return pattern(A.Offset + B.Offset, std::gcd(A.Stride, B.Stride));
}

OffsetPattern operator-(OffsetPattern A, OffsetPattern B) {
  return A + OffsetPattern{-B.Offset, B.Stride};
}

OffsetPattern operator*(OffsetPattern A, OffsetPattern B) {
  const auto Offset = llvm::checkedMul(A.Offset, B.Offset);
  const auto First = llvm::checkedMul(A.Stride, std::gcd(B.Offset, B.Stride));
  const auto Second = llvm::checkedMul(B.Stride, A.Offset);
  return Offset && First && Second ? pattern(*Offset, std::gcd(*First, *Second))
                                   : AnyOffset;
}

OffsetPattern either(OffsetPattern A, OffsetPattern B) {
  return pattern(A.Offset,
                 std::gcd(std::gcd(A.Stride, B.Stride), A.Offset - B.Offset));
}

bool overlap(OffsetPattern A, std::int64_t SizeA, OffsetPattern B,
             std::int64_t SizeB) {
  const auto [Gap, Stride] = B - A;
  if (Stride == 0)
    return -SizeB < Gap && Gap < SizeA;
  return Gap < SizeA || Stride - Gap < SizeB;
}

} // namespace umguard::footprint
