// The part of an object that has been discarded, and not written since.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_DISCARDEDBYTES_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_DISCARDEDBYTES_H

#include "common/support/Confidence.h"
#include "passes/analysis/domain/PathCondition.h"

#include <vector>

namespace umguard {

struct DiscardedBytes {
  struct Piece {
    Range Bytes;
    /// "May" after a write that may or may not have reached them.
    Confidence Trust = {};

    bool operator==(const Piece &) const = default;
  };

  /// A write whose extent depends on the input, or that skips elements. It
  /// reaches no more than those of `Bytes` from `Begin` up to `End` that lie
  /// within `Size` after a multiple of `Stride`, counted from `Phase`.
  struct Write {
    Range Bytes;
    /// Undefined where `Bytes` say it all.
    Value Begin = {};
    Value End = {};
    std::int64_t Stride = 1;
    std::int64_t Phase = 0;
    std::int64_t Size = 1;

    bool operator==(const Write &) const = default;
  };

  bool empty() const { return Pieces.empty(); }
  void add(const Range &Bytes, Confidence Trust);
  void remove(const Range &Bytes);
  /// Makes those among `Bytes` only possibly discarded.
  void doubt(const Range &Bytes);
  void write(const Write &New);
  /// Narrows `Path` to the inputs for which no write reaches the offset `Byte`
  /// in one of the pieces. Returns false if there are none.
  bool assumeLeft(ValueTable &Values, PathCondition &Path, const Piece &In,
                  const Value &Byte) const;
  /// Keeps what `Other` has too.
  void intersect(const DiscardedBytes &Other);

  bool operator==(const DiscardedBytes &) const = default;

  /// Disjoint. One that ends at an offset which is not known has no bound.
  std::vector<Piece> Pieces;
  /// That offset.
  Value End;
  /// The pieces still include what these have refilled.
  std::vector<Write> Writes;
};

/// The greatest value of `Offset` in any iteration of a summarised loop, as far
/// as a test on this path bounds it. In `for (i = 0; i < n; ++i)`, that of
/// `4 * i` is `4 * n - 4`. Undefined if there is no such test.
Value boundInLoop(ValueTable &Values, const PathCondition &Path,
                  const Value &Offset, ValueTable::Mark SummaryBegan);

} // namespace umguard

#endif
