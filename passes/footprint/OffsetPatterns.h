// Arithmetic on sets of evenly spaced offsets.

#ifndef UMGUARD_PASSES_FOOTPRINT_OFFSETPATTERNS_H
#define UMGUARD_PASSES_FOOTPRINT_OFFSETPATTERNS_H

#include "passes/footprint/Footprint.h"

namespace umguard::footprint {

inline constexpr OffsetPattern AnyOffset{0, 1};
/// No real offset is this large, and sums of smaller ones cannot overflow.
inline constexpr std::int64_t MaxOffset = std::int64_t{1} << 48;

OffsetPattern pattern(std::int64_t Offset, std::int64_t Stride);
OffsetPattern operator+(OffsetPattern A, OffsetPattern B);
OffsetPattern operator-(OffsetPattern A, OffsetPattern B);
OffsetPattern operator*(OffsetPattern A, OffsetPattern B);
/// The least pattern that holds both.
OffsetPattern either(OffsetPattern A, OffsetPattern B);
/// Whether `SizeA` bytes at one of `A` may meet `SizeB` bytes at one of `B`.
bool overlap(OffsetPattern A, std::int64_t SizeA, OffsetPattern B,
             std::int64_t SizeB);

} // namespace umguard::footprint

#endif
