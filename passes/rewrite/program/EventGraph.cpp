#include "passes/rewrite/program/EventGraph.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace umguard::rewrite {
namespace {

/// The outermost frame that lies in the region.
std::optional<std::size_t> frameIn(const Region &R, const Stack &Frames) {
  for (std::size_t I = Frames.size(); I-- > 0;)
    if (Frames[I].File == R.File && R.Range.contains(Frames[I].Offset) &&
        llvm::none_of(R.Lambdas, [&](const Span &Lambda) {
          return Lambda.contains(Frames[I].Offset);
        }))
      return I;
  return std::nullopt;
}

} // namespace

Location Position::location() const {
  return File ? File->locate(File->origin(Offset)) : Location();
}

Position positionOf(const Draft &Files, const Location &Loc) {
  const FileDraft *File = Loc.File.empty() ? nullptr : Files.file(Loc.File);
  return {File, File ? File->current().offsetOf(Loc.Line, Loc.Column) : 0};
}

EventGraph::EventGraph(trace::Trace Trace, const Draft &Files)
    : Facts(std::move(Trace)), BySite(Facts.Sites.size()),
      ByAllocation(Facts.Allocations.size()) {
  for (const trace::Site &Site : Facts.Sites) {
    Stack &Frames = Stacks.emplace_back();
    for (const trace::Frame &Frame : Site.Frames)
      Frames.push_back(positionOf(Files, Frame.Loc));
    if (Frames.empty())
      Frames.emplace_back();
  }
  for (EventIndex I = 0; I < Facts.Events.size(); ++I) {
    const Event &E = Facts.Events[I];
    if (E.Site && BySite[*E.Site].empty())
      SiteOrder.push_back(*E.Site);
    if (E.Site)
      BySite[*E.Site].push_back(I);
    for (const Use &U : E.Uses)
      if (std::vector<EventIndex> &Users = ByAllocation[U.Allocation];
          Users.empty() || Users.back() != I)
        Users.push_back(I);
  }
}

std::string EventGraph::siteKey(SiteIndex Site) const {
  std::string Key;
  for (const Position &At : Stacks[Site])
    if (At.File)
      Key += At.File->path() + ":" +
             std::to_string(At.File->origin(At.Offset)) + ";";
  return Key;
}

std::string EventGraph::allocationKey(AllocationIndex Memory) const {
  const trace::Allocation &A = allocation(Memory);
  return A.Site ? siteKey(*A.Site) : A.Name;
}

bool EventGraph::isInside(SiteIndex Site, const FileDraft *File,
                          Span Range) const {
  return llvm::any_of(Stacks[Site], [&](const Position &At) {
    return At.File == File && Range.contains(At.Offset);
  });
}

std::vector<EventIndex> EventGraph::eventsOf(ChangeId Id) const {
  std::vector<EventIndex> Events;
  for (const SiteIndex Site : SiteOrder)
    if (llvm::any_of(Stacks[Site], [&](const Position &At) {
          return At.File && At.File->owners(At.Offset).contains(Id);
        }))
      llvm::append_range(Events, BySite[Site]);
  return Events;
}

/// Whether control passes the region's beginning between two events that follow
/// each other. `Earlier` is null for an entry point.
bool EventGraph::crosses(const Region &R, const Event *Earlier,
                         SiteIndex Later) const {
  const llvm::ArrayRef<Position> To = Stacks[Later];
  const std::optional<std::size_t> ToFrame = frameIn(R, Stacks[Later]);
  if (!ToFrame || !Earlier)
    return ToFrame.has_value();
  const llvm::ArrayRef<Position> From = Stacks[*Earlier->Site];
  const std::optional<std::size_t> FromFrame =
      frameIn(R, Stacks[*Earlier->Site]);
  if (!FromFrame ||
      From.drop_front(*FromFrame + 1) != To.drop_front(*ToFrame + 1))
    return true;
  auto StatementOf = [&](const Position &At) {
    return std::ranges::upper_bound(R.Statements, std::pair(At.Offset, true));
  };
  const auto Left = StatementOf(From[*FromFrame]);
  const auto Entered = StatementOf(To[*ToFrame]);
  if (Left != Entered)
    return Left > Entered;
  // A launch is the last thing that its own statement does.
  return Earlier->IsKernel && *FromFrame == 0 && Left != R.Statements.begin() &&
         Left[-1].second;
}

bool EventGraph::walkBack(llvm::ArrayRef<EventIndex> From,
                          llvm::ArrayRef<Region> Barriers,
                          llvm::function_ref<bool(EventIndex)> Passes) const {
  // An event, with the site of the nearest event behind it that has one.
  using Step = std::pair<EventIndex, SiteIndex>;
  std::vector<Step> Pending;
  llvm::DenseSet<Step> Joins;
  llvm::DenseSet<EventIndex> Visited;
  for (const EventIndex Start : From)
    Pending.emplace_back(Start, *Facts.Events[Start].Site);
  auto Blocked = [&](const Event *Earlier, SiteIndex Later) {
    return llvm::any_of(
        Barriers, [&](const Region &R) { return crosses(R, Earlier, Later); });
  };
  bool ReachedEntry = false;
  while (!Pending.empty()) {
    const auto [Index, Later] = Pending.back();
    Pending.pop_back();
    const std::vector<EventIndex> &Before = Facts.Events[Index].Predecessors;
    ReachedEntry |= Before.empty() && !Blocked(nullptr, Later);
    for (const EventIndex Previous : Before) {
      const Event &E = Facts.Events[Previous];
      if (!E.Site) {
        if (Joins.insert({Previous, Barriers.empty() ? 0 : Later}).second)
          Pending.emplace_back(Previous, Later);
      } else if (!Blocked(&E, Later) && Visited.insert(Previous).second &&
                 Passes(Previous)) {
        Pending.emplace_back(Previous, *E.Site);
      }
    }
  }
  return ReachedEntry;
}

void appendTrace(trace::Trace &To, trace::Trace From) {
  auto Shift = [](std::optional<std::uint32_t> &Index, std::size_t By) {
    if (Index)
      *Index += By;
  };
  for (trace::Allocation &A : From.Allocations)
    Shift(A.Site, To.Sites.size());
  for (trace::StreamInfo &S : From.Streams)
    Shift(S.Site, To.Sites.size());
  for (Event &E : From.Events) {
    Shift(E.Site, To.Sites.size());
    Shift(E.Stream, To.Streams.size());
    for (EventIndex &Other :
         llvm::concat<EventIndex>(E.Predecessors, E.Conflicts))
      Other += To.Events.size();
    for (Use &U : E.Uses)
      U.Allocation += To.Allocations.size();
  }
  std::ranges::move(From.Sites, std::back_inserter(To.Sites));
  std::ranges::move(From.Allocations, std::back_inserter(To.Allocations));
  std::ranges::move(From.Streams, std::back_inserter(To.Streams));
  std::ranges::move(From.Events, std::back_inserter(To.Events));
  To.Complete &= From.Complete;
}

std::vector<EventIndex> gpuUses(const EventGraph &Events,
                                AllocationIndex Memory) {
  std::vector<EventIndex> Work = Events.eventsOn(Memory);
  std::erase_if(Work, [&](EventIndex E) { return !isGpuWork(Events[E]); });
  return Work;
}

bool hasAttach(const EventGraph &Events, AllocationIndex Memory) {
  return llvm::any_of(Events.eventsOn(Memory), [&](EventIndex E) {
    return Events[E].Kind == EventKind::Attach;
  });
}

bool isGpuWork(const Event &E) {
  return E.Kind == EventKind::Launch || E.Kind == EventKind::Transfer;
}

const Use *useOf(const Event &E, AllocationIndex Memory) {
  const auto It = std::ranges::find(E.Uses, Memory, &Use::Allocation);
  return It == E.Uses.end() ? nullptr : &*It;
}

std::optional<std::int64_t> extentOf(const Use &U) {
  return U.Begin && U.End ? std::optional(*U.End - *U.Begin) : std::nullopt;
}

} // namespace umguard::rewrite
