// A range of bytes in a file.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_SPAN_H
#define UMGUARD_PASSES_REWRITE_SOURCE_SPAN_H

#include <compare>

namespace umguard::rewrite {

/// Offsets in a file's text, from `Begin` up to `End`.
struct Span {
  unsigned Begin = 0;
  unsigned End = 0;

  bool contains(unsigned Offset) const {
    return Begin <= Offset && Offset < End;
  }
  unsigned size() const { return End - Begin; }
  auto operator<=>(const Span &) const = default;
};

inline constexpr Span WholeFile = {0, ~0U};

} // namespace umguard::rewrite

#endif
