// What the instructions of a loop reveal about its length.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_LOOPHINTS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_LOOPHINTS_H

#include <cstdint>
#include <optional>

namespace umguard {

/// Any instruction may leave these, also in a callee such as an iterator's
/// `operator!=`. They decide how a loop is unrolled and summarised.
struct LoopHints {
  /// How far apart the operands of the latest comparison were, if that is
  /// known. At `i < 10` with `i` at 7, it is 3. How fast it shrinks gives the
  /// length.
  std::optional<std::uint64_t> Distance;
  /// Its operands were pointers, as at the end of a container.
  bool ComparedPointers = false;
  /// The largest small modulus in the innermost loop so far. A loop that uses
  /// `slots[i % 3]` first reuses a slot in its fourth iteration.
  std::uint64_t Period = 0;
  /// That loop has tested a remainder, or the low bits of a number.
  bool TestsRemainder = false;
};

} // namespace umguard

#endif
