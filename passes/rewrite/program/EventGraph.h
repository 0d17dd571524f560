// The trace of the analysis, with its locations resolved to offsets in the
// current text, and searches along its paths.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_EVENTGRAPH_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_EVENTGRAPH_H

#include "passes/rewrite/source/Draft.h"
#include "passes/rewrite/source/SourceIndex.h"
#include "passes/trace/Trace.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>
#include <set>
#include <vector>

namespace umguard::rewrite {

using trace::AllocationIndex;
using trace::Event;
using trace::EventIndex;
using trace::EventKind;
using trace::SiteIndex;
using trace::Use;

using EventSet = std::set<EventIndex>;

/// An offset in the current version of a file.
struct Position {
  /// Null if the file cannot be read.
  const FileDraft *File = nullptr;
  unsigned Offset = 0;

  bool operator==(const Position &) const = default;
  /// In the file as it was saved.
  Location location() const;
};

Position positionOf(const Draft &Files, const Location &Loc);

/// A position and its callers, innermost first.
using Stack = std::vector<Position>;

/// The code that a statement inserted at `Range.Begin` would dominate.
struct Region {
  const FileDraft *File = nullptr;
  Span Range;
  const Function *In = nullptr;
  /// The lambdas in it, which are not dominated: they may run at any time.
  std::vector<Span> Lambdas;

  bool holds(const Position &At) const;
};

/// Regions whose beginnings end a search.
class Barriers {
public:
  Barriers() = default;
  explicit Barriers(Region Only) { add(std::move(Only)); }

  void add(Region New);
  bool empty() const { return Regions.empty(); }
  /// The innermost that holds the position, or null. A path that passes the
  /// beginning of one around it passes its beginning too.
  const Region *innermostAt(const Position &At) const;

private:
  /// By their beginnings.
  std::vector<Region> Regions;
};

/// The keys of two sites: an access, and work that conflicts with it.
using Conflict = std::pair<std::string, std::string>;

class EventGraph {
public:
  /// `Files` must outlive it.
  EventGraph(trace::Trace Facts, const Draft &Files);

  const trace::Trace &facts() const { return Facts; }
  const Event &operator[](EventIndex Index) const {
    return Facts.Events[Index];
  }
  const trace::Allocation &allocation(AllocationIndex Index) const {
    return Facts.Allocations[Index];
  }
  const Stack &stack(SiteIndex Site) const;
  /// The events at a site, in order.
  const std::vector<EventIndex> &eventsAt(SiteIndex Site) const {
    return BySite[Site];
  }
  /// The events that use an allocation, in order.
  const std::vector<EventIndex> &eventsOn(AllocationIndex Memory) const {
    return ByAllocation[Memory];
  }
  /// The sites that have events, in the order of their first.
  const std::vector<SiteIndex> &sites() const { return SiteOrder; }

  /// Identify a site or an allocation across versions of the files, whose
  /// traces number them differently.
  std::string siteKey(SiteIndex Site) const;
  std::string allocationKey(AllocationIndex Memory) const;

  /// Whether the site, or a call that leads to it, lies in a range of a file.
  bool isInside(SiteIndex Site, const FileDraft *File, Span Range) const;
  /// The sites for which that holds, in order.
  std::vector<SiteIndex> sitesInside(const FileDraft *File, Span Range) const;
  /// The events of the code that a change wrote.
  llvm::ArrayRef<EventIndex> eventsOf(ChangeId Id) const;
  /// One for each access and each piece of work that makes it a violation.
  /// Those of two versions of the files can be compared.
  const std::multiset<Conflict> &conflicts() const;

  /// Visits what can precede the events `From`, and goes on behind each event
  /// for which `Passes` is true. No path is followed across the beginning of
  /// one of the `Stops`. Returns whether one led to an entry point.
  bool walkBack(llvm::ArrayRef<EventIndex> From, const Barriers &Stops,
                llvm::function_ref<bool(EventIndex)> Passes) const;

private:
  bool crosses(const Region &R, const Event *Earlier, SiteIndex Later) const;

  trace::Trace Facts;
  const Draft *Files;
  std::vector<std::vector<EventIndex>> BySite, ByAllocation;
  std::vector<SiteIndex> SiteOrder;

  // Each is computed on first use.
  mutable std::vector<Stack> Stacks;
  mutable llvm::DenseMap<const trace::Frame *, Position> Positions;
  using SitesByOffset = std::map<unsigned, std::vector<SiteIndex>>;
  mutable std::map<const FileDraft *, SitesByOffset> ByPosition;
  mutable std::optional<std::map<ChangeId, std::vector<EventIndex>>> ByChange;
  mutable std::optional<std::multiset<Conflict>> Conflicts;
};

/// The launches, copies and memsets that use the memory.
std::vector<EventIndex> gpuUses(const EventGraph &Events,
                                AllocationIndex Memory);

bool hasAttach(const EventGraph &Events, AllocationIndex Memory);

/// A launch, a copy or a memset.
bool isGpuWork(const Event &E);
/// Null if the event does not use it.
const Use *useOf(const Event &E, AllocationIndex Memory);
/// The bytes touched, if known.
std::optional<std::int64_t> extentOf(const Use &U);

} // namespace umguard::rewrite

#endif
