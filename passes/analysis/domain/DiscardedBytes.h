// The part of an object that has been discarded, and not written since.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_DISCARDEDBYTES_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_DISCARDEDBYTES_H

#include "common/support/Confidence.h"
#include "passes/analysis/domain/Range.h"
#include "passes/analysis/domain/Value.h"

#include <vector>

namespace umguard {

struct DiscardedBytes {
  struct Piece {
    Range Bytes;
    /// "May" after a write that may or may not have reached them.
    Confidence Trust = {};

    bool operator==(const Piece &) const = default;
  };

  bool empty() const { return Pieces.empty(); }
  void add(const Range &Bytes, Confidence Trust);
  void remove(const Range &Bytes);
  /// Makes those among `Bytes` only possibly discarded.
  void doubt(const Range &Bytes);
  /// Keeps what `Other` has too.
  void intersect(const DiscardedBytes &Other);

  bool operator==(const DiscardedBytes &) const = default;

  /// Disjoint. One that ends at an offset which is not known has no bound.
  std::vector<Piece> Pieces;
  /// That offset.
  Value End;
};

} // namespace umguard

#endif
