// The modes of stream capture, which say what calls a capture forbids.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_CAPTURES_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_CAPTURES_H

#include "common/ownership/Calls.h"
#include "passes/analysis/domain/State.h"

namespace umguard {

struct OpenCaptures : PathFact {
  struct Capture {
    /// It is on one of these.
    llvm::SmallVector<HandleId, 1> Streams;
    /// The call that began it.
    ContextId At = 0;
    ThreadId Thread = 0;
    /// Absent if it is not known.
    std::optional<CaptureMode> Mode;

    bool mayBeOn(const Stream &S) const {
      return llvm::is_contained(Streams, S.Id);
    }
    bool operator==(const Capture &) const = default;
  };
  /// Oldest first.
  std::vector<Capture> All;

  /// So that a capture whose mode depends on the path has one on each.
  static constexpr bool KeepsPathsApart = true;
  bool operator==(const OpenCaptures &) const = default;
};

/// What `cudaThreadExchangeStreamCaptureMode` sets.
struct ThreadCaptureMode : PathFact {
  std::optional<CaptureMode> Mode = CaptureMode::Global;

  static constexpr bool KeepsPathsApart = true;
  static constexpr bool PerThread = true;
  bool operator==(const ThreadCaptureMode &) const = default;
};

} // namespace umguard

#endif
