// Decides where a sync can go, and which stream it names there.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCPOINTS_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCPOINTS_H

#include "passes/rewrite/placement/InsertionPoint.h"
#include "passes/rewrite/placement/SyncCoverage.h"

namespace umguard::rewrite {

/// The points before the access at which one sync covers all of `Pending`. The
/// best come first: those in the fewest loops, and then those outside shared
/// helpers.
std::vector<InsertionPoint> pointsBeforeAccess(const Snapshot &Now,
                                               const EventGraph &Events,
                                               const SyncCoverage &Coverage,
                                               const Violation &V,
                                               const EventSet &Pending);

/// The points between a launch and the access, for an access that has none of
/// its own, as in the test of a loop.
std::vector<InsertionPoint> pointsAfterLaunch(const Snapshot &Now,
                                              const EventGraph &Events,
                                              const Violation &V,
                                              SiteIndex Launch);

/// The one stream that has all of `Pending`. Absent if a device sync is needed.
std::optional<Expr> soleStream(const Snapshot &Now, const EventGraph &Events,
                               const EventSet &Pending,
                               const InsertionPoint &At);

/// A condition for a sync in a loop. Before `if (due && *flag)` that is `due`,
/// since the other rounds make no access.
std::optional<Expr> preconditionAt(const Snapshot &Now,
                                   const InsertionPoint &At);

/// The point's statement, and the few after it up to one that may take time.
/// Their accesses may as well share the sync.
Span nearbyStatements(const InsertionPoint &At);

} // namespace umguard::rewrite

#endif
