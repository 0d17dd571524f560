// Host accesses that need a repair.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_VIOLATION_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_VIOLATION_H

#include "passes/rewrite/program/Snapshot.h"

namespace umguard::rewrite {

struct Violation {
  SiteIndex Site = 0;
  std::vector<EventIndex> Accesses;
  /// The GPU work that may be pending at any of them.
  EventSet Conflicts;
};

/// The rule under which the view reports them.
Rule brokenRule(const PlatformView &On);

/// Those that the user wants repaired, in the order of execution.
std::vector<Violation> findViolations(const Snapshot &Now,
                                      const PlatformView &On);

/// How many of the conflicts have their access at one of the sites.
std::size_t countConflicts(const EventGraph &Events,
                           const std::set<std::string> &Sites);

/// Whether a sync means the same, and is allowed, under any caller: there is
/// one thread and one device, and no host function or capture.
bool isPlain(const EventGraph &Events);

/// Whether any GPU work may be waiting for the host.
bool anyKernelPolls(const EventGraph &Events);

} // namespace umguard::rewrite

#endif
