// Ranges of addresses.

#ifndef UMGUARD_RUNTIME_SUPPORT_RANGE_H
#define UMGUARD_RUNTIME_SUPPORT_RANGE_H

#include <algorithm>
#include <compare>
#include <cstdint>

#include <unistd.h>

namespace umguard {

using Address = std::uint64_t;

inline constexpr std::uint64_t KiB = 1024;
inline constexpr std::uint64_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = 1024 * MiB;

inline Address addressOf(const volatile void *Pointer) {
  return reinterpret_cast<Address>(Pointer);
}

inline char *pointerTo(Address At) { return reinterpret_cast<char *>(At); }

inline std::uint64_t pageSize() { return getpagesize(); }

constexpr Address roundDown(Address At, std::uint64_t Unit) {
  return At - At % Unit;
}

constexpr Address roundUp(Address At, std::uint64_t Unit) {
  return roundDown(At + Unit - 1, Unit);
}

/// From `Begin` up to, but without, `End`.
struct Range {
  Address Begin = 0;
  Address End = 0;

  /// Stops at the end of the address space, however large `Bytes` is.
  static constexpr Range sized(Address Begin, std::uint64_t Bytes) {
    return {Begin, Begin + std::min(Bytes, ~Begin)};
  }

  constexpr bool empty() const { return End <= Begin; }
  constexpr std::uint64_t size() const { return empty() ? 0 : End - Begin; }
  constexpr bool contains(Address At) const { return Begin <= At && At < End; }
  constexpr bool overlaps(Range Other) const { return !within(Other).empty(); }

  constexpr Range within(Range Other) const {
    return {std::max(Begin, Other.Begin), std::min(End, Other.End)};
  }

  /// Grown to multiples of `Unit` at both ends.
  constexpr Range widened(std::uint64_t Unit) const {
    return {roundDown(Begin, Unit), roundUp(End, Unit)};
  }

  auto operator<=>(const Range &) const = default;
};

} // namespace umguard

#endif
