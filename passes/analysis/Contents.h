// The bytes of one object.

#ifndef UMGUARD_PASSES_ANALYSIS_CONTENTS_H
#define UMGUARD_PASSES_ANALYSIS_CONTENTS_H

#include "passes/analysis/Arithmetic.h"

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

/// A pointer that was stored at an offset that is not known exactly.
struct Smear {
  Offsets Where;
  Value Content;

  bool operator==(const Smear &) const = default;
};

struct Contents {
  /// Sorted and disjoint. A cell takes precedence over the rest.
  std::vector<Cell> Cells;
  std::vector<Smear> Smears;
  /// All other bytes: undefined, the constant 0 or a blob.
  Value Fill;

  bool operator==(const Contents &) const = default;

  /// The value of `Size` bytes. It is `Packed` if several cells hold it.
  Value read(ValueTable &Values, const PathCondition &Path, std::int64_t Offset,
             std::int64_t Size) const;
  /// Covers what is at any of `Where`. `Key` names the read.
  Value readAny(ValueTable &Values, const PathCondition &Path,
                const Offsets &Where, std::int64_t Size,
                const Digest &Key) const;
  /// The cells of a range, with offsets from its start. They leave out only
  /// what is undefined.
  llvm::SmallVector<Cell, 4> slice(ValueTable &Values,
                                   const PathCondition &Path,
                                   std::int64_t Offset,
                                   std::int64_t Size) const;

  void write(ValueTable &Values, std::int64_t Offset, std::int64_t Size,
             const Value &V);
  /// Writes at one of `Where`, or perhaps nowhere.
  void writeAny(ValueTable &Values, const PathCondition &Path,
                const Offsets &Where, std::int64_t Size, const Value &V);
  /// Forgets the numbers at `Where`. Pointers stay.
  void blur(ValueTable &Values, const Offsets &Where = Offsets::anywhere(),
            std::int64_t Size = 1);

  /// Calls `Visit` with each address stored from `Begin` up to `End`.
  void forEachAddress(const ValueTable &Values, std::int64_t Begin,
                      std::int64_t End,
                      llvm::function_ref<void(const Value &)> Visit) const;

private:
  /// Whether it holds pointers, so that its numbers may say what those are.
  bool keepsBooks(const ValueTable &Values) const;
  Value background(ValueTable &Values, const PathCondition &Path,
                   std::int64_t Offset, std::int64_t Size) const;
};

inline constexpr std::int64_t PointerSize = 8;

inline Value unknownBytes(ValueTable &Values) {
  return {Value::Blob, 0, 0, Values.freshSymbol(), 0};
}

inline Value forgottenBytes(ValueTable &Values) {
  return {Value::Blob, 0, 0, Values.addSymbol({.Forgotten = true}), 0};
}

} // namespace umguard

#endif
