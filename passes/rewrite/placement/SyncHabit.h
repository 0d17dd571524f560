// How a file waits for its launches, so that a missing wait can look the same.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCHABIT_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCHABIT_H

#include "passes/rewrite/placement/InsertionPoint.h"

namespace umguard::rewrite {

/// What most of the file's other launching statements wait for right away.
/// `None` if most do not. `Behind` is the point after one such statement.
libraries::Wait habitBehindLaunches(const Snapshot &Now,
                                    const EventGraph &Events,
                                    const InsertionPoint &Behind);

} // namespace umguard::rewrite

#endif
