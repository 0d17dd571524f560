// What `check` and `rewrite` advise where a sync cannot repair an access.

#ifndef UMGUARD_COMMON_REPORT_ADVICE_H
#define UMGUARD_COMMON_REPORT_ADVICE_H

namespace umguard::advice {

inline constexpr const char *AcrossThreads =
    "another thread may launch after any sync; hold one lock from the launch "
    "until its sync, and around the access";

/// A lock is no remedy here: CUDA forbids a host function to wait for GPU work,
/// even through another thread.
inline constexpr const char *InHostFunction =
    "a host function cannot wait for the GPU; order its stream and the other "
    "work with an event";

/// Follows either of those if the work owns the memory without racing for it.
inline constexpr const char *OrAvoidOwnership =
    "; or attach the memory to a stream of its own, or use pinned memory";

} // namespace umguard::advice

#endif
