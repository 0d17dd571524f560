// The bytes of one object.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_CONTENTS_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_CONTENTS_H

#include "passes/analysis/domain/Arithmetic.h"

#include <vector>

namespace umguard {

/// The offsets `Stride * k + Phase` that lie within `Bounds`.
struct Offsets {
  Range Bounds;
  std::int64_t Stride = 0;
  std::int64_t Phase = 0;

  static Offsets at(std::int64_t Offset) {
    return {Range::exactly(Offset), 0, Offset};
  }
  static Offsets anywhere(Range Bounds = {}) { return {Bounds, 1, 0}; }
  static Offsets of(const Value &Address, const PathCondition &Path);

  /// Whether `Size` bytes here may overlap `OtherSize` bytes at `Other`.
  bool overlaps(std::int64_t Size, const Offsets &Other,
                std::int64_t OtherSize) const;
  bool operator==(const Offsets &) const = default;
};

/// A pointer that is at some of the offsets `Where`. It is what `rows[i] = p`
/// leaves when `i` is not known: a *weak update*, which adds a possible value
/// and removes none.
struct WeakCell {
  Offsets Where;
  Value Content;

  bool operator==(const WeakCell &) const = default;
};

/// What an object holds. Pointers are kept with more care than numbers, since
/// they decide which memory an access touches.
struct Contents {
  /// Sorted and disjoint. A cell takes precedence over the rest.
  std::vector<Cell> Cells;
  std::vector<WeakCell> WeakCells;
  /// All other bytes: undefined, the constant 0 or unknown bytes.
  Value Fill;

  bool operator==(const Contents &) const = default;

  /// The value of `Size` bytes. It is an aggregate if several cells hold it.
  Value read(ValueTable &Values, const PathCondition &Path, std::int64_t Offset,
             std::int64_t Size) const;
  /// A value that may be what is at any of `Where`. `Key` names the read.
  Value readAny(ValueTable &Values, const PathCondition &Path,
                const Offsets &Where, std::int64_t Size,
                const Digest &Key) const;
  /// The cells of a range, with offsets from its start. They leave out only
  /// what is undefined.
  llvm::SmallVector<Cell, 4> slice(ValueTable &Values,
                                   const PathCondition &Path,
                                   std::int64_t Offset,
                                   std::int64_t Size) const;

  /// A strong update: replaces what was there.
  void write(ValueTable &Values, std::int64_t Offset, std::int64_t Size,
             const Value &V);
  /// A weak update: writes at one of `Where`, or perhaps nowhere.
  void writeAny(ValueTable &Values, const PathCondition &Path,
                const Offsets &Where, std::int64_t Size, const Value &V);
  /// Makes the numbers at `Where` unknown. Pointers stay.
  void forgetNumbers(ValueTable &Values,
                     const Offsets &Where = Offsets::anywhere(),
                     std::int64_t Size = 1);

  /// Calls `Visit` with each address stored from `Begin` up to `End`.
  void forEachAddress(const ValueTable &Values, std::int64_t Begin,
                      std::int64_t End,
                      llvm::function_ref<void(const Value &)> Visit) const;

private:
  /// Numbers beside a pointer may describe it, as a length or a `busy` flag
  /// does, so dropping them counts as forgetting. Elsewhere they are mere data.
  bool holdsPointers(const ValueTable &Values) const;
  /// What is at a place that no cell covers.
  Value background(ValueTable &Values, const PathCondition &Path,
                   std::int64_t Offset, std::int64_t Size) const;
};

inline Value unknownBytes(ValueTable &Values) {
  return {Value::Bytes, 0, 0, Values.freshSymbol(), 0};
}

inline Value forgottenBytes(ValueTable &Values) {
  return {Value::Bytes, 0, 0,
          Values.addSymbol({.Trust = Confidence::forgotten()}), 0};
}

} // namespace umguard

#endif
