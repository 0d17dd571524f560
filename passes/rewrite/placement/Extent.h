// A kernel's range as an expression of its launch.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_EXTENT_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_EXTENT_H

#include "passes/footprint/Footprint.h"
#include "passes/rewrite/source/SourceIndex.h"

namespace umguard::rewrite {

/// A stencil leaves out a few elements at each end of an array, its halo. Fewer
/// than this share a page with the rest, so a hint may as well include them.
inline constexpr std::int64_t MaxHalo = 64;

/// Part of an array, counted from a pointer.
struct Extent {
  Expr Begin, End;
  /// Otherwise in elements.
  bool InBytes = false;
};

/// What the call passes for a footprint's path. Null if it cannot be spelt.
const ArgumentPart *findPart(const Call &Launch, const AccessPath &Path);

/// Unless it is `Exact`, the result may be wider, and so reads better: of `n`
/// and the size of the grid it keeps `n`.
std::optional<Extent> extentAt(const Call &Launch, const PointerUse &Through,
                               bool Exact = false);

/// The elements that `Index` runs through, if it goes down by one in each round
/// of the loop.
std::optional<Extent> extentBackwards(const Expr &Index,
                                      const CountedLoop &Loop);

/// As an argument for `umguard/hints.h`.
std::string printRange(const Expr &Pointer, const std::optional<Extent> &Range);

} // namespace umguard::rewrite

#endif
