// The part of a matrix that the CPU goes through, as in
//   for (y = top; y < bottom; ++y)
//     for (x = left; x < right; ++x) sum += image[y * width + x];

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_WINDOW_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_WINDOW_H

#include "passes/rewrite/program/Snapshot.h"

namespace umguard::rewrite {

struct Window {
  const Access *Element = nullptr;
  /// The outer of its two loops.
  const Statement *Rows = nullptr;
  /// What the index multiplies the row's number by. Opaque if not known.
  Expr RowLength;
};

/// Absent unless the access there takes only part of each row.
std::optional<Window> windowAt(const Snapshot &Now, const Position &At);

} // namespace umguard::rewrite

#endif
