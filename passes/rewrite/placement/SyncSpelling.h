// How a wait for the GPU is spelt at a point. Without a stream, it is a wait
// for the device.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCSPELLING_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCSPELLING_H

#include "passes/rewrite/placement/InsertionPoint.h"

namespace umguard::rewrite {

/// Statements that wait on any device, best first: inside the user's checking
/// macro, and then bare.
std::vector<std::string> plainWaits(const Snapshot &Now,
                                    const InsertionPoint &At,
                                    const std::optional<Expr> &Stream);

/// A statement that waits only on a device without concurrent access.
std::string waitIfLimited(const std::optional<Expr> &Stream);

} // namespace umguard::rewrite

#endif
