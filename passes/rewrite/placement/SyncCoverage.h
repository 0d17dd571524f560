// Tracks which of the pending work the syncs that are planned so far wait for.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCCOVERAGE_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCCOVERAGE_H

#include "passes/rewrite/program/Violation.h"

namespace umguard::rewrite {

/// A sync that stands before a region, or else after a launch.
struct PlannedWait {
  std::optional<Region> Before;
  std::optional<SiteIndex> Behind;
  /// It waits on a device with concurrent access too.
  bool Always = false;
  /// The stream that it then waits for. Absent for the whole device.
  std::optional<trace::StreamIndex> AlwaysFor;
};

class SyncCoverage {
public:
  SyncCoverage(const Snapshot &Now, const PlatformView &On);

  void add(const PlannedWait &Wait);

  /// The violation's conflicts that no planned sync covers.
  EventSet uncovered(const Violation &V) const;
  /// The part of `Pending` that races with the access even on a device with
  /// concurrent access. A sync for it must not be conditional.
  EventSet racing(const Violation &V, const EventSet &Pending) const;
  /// Whether each path from `Pending` to the access enters the region first.
  bool covers(const Region &After, const Violation &V,
              const EventSet &Pending) const;

private:
  struct Waits {
    Barriers Before;
    std::set<SiteIndex> Behind;

    void add(const PlannedWait &Wait);
  };

  EventSet reaching(const Violation &V, EventSet Open, const Waits &Past) const;

  const PlatformView *On;
  /// May be null.
  const PlatformView *Concurrent;
  Waits Planned;
  /// Those that wait for a stream even with concurrent access. A stream without
  /// an entry has those for the whole device.
  std::map<trace::StreamIndex, Waits> AlwaysForStream;
  Waits AlwaysForDevice;
};

} // namespace umguard::rewrite

#endif
