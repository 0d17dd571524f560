// Sets of integers.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_RANGE_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_RANGE_H

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace umguard {

/// An interval, less some holes that lie within 64 of each other. That is
/// enough for `x != 0` and for the cases of a `switch`. An operation whose
/// exact result does not fit gives a superset. The extreme values stand for no
/// bound.
class Range {
public:
  static constexpr std::int64_t Min = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t Max = std::numeric_limits<std::int64_t>::max();

  constexpr Range() = default;
  constexpr Range(std::int64_t Low, std::int64_t High) : Low(Low), High(High) {}
  static constexpr Range exactly(std::int64_t V) { return {V, V}; }
  static constexpr Range none() { return {1, 0}; }

  std::int64_t low() const { return Low; }
  std::int64_t high() const { return High; }
  bool empty() const { return Low > High; }
  bool full() const { return *this == Range(); }
  bool boolean() const { return Low >= 0 && High <= 1; }
  std::optional<std::int64_t> single() const {
    return Low == High ? std::optional(Low) : std::nullopt;
  }
  std::vector<std::int64_t> holes() const;
  bool contains(std::int64_t V) const;
  bool contains(const Range &Other) const;

  Range without(std::int64_t V) const;
  Range intersect(const Range &Other) const;
  Range unite(const Range &Other) const;
  /// Whether `unite` adds no number that neither has.
  bool unitesExactly(const Range &Other) const;

  /// All `Scale * x + Offset` for `x` in this.
  Range image(std::int64_t Scale, std::int64_t Offset) const;
  /// All `x` with `Scale * x + Offset` in this.
  Range preimage(std::int64_t Scale, std::int64_t Offset) const;
  Range operator+(const Range &Other) const;

  bool operator==(const Range &) const = default;

private:
  template <typename Visitor> void forEachHole(Visitor Visit) const;

  std::int64_t Low = Min;
  std::int64_t High = Max;
  /// Bit `i` of `Holes` removes `FirstHole + i`.
  std::int64_t FirstHole = 0;
  std::uint64_t Holes = 0;
};

} // namespace umguard

#endif
