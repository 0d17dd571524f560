#include "passes/rewrite/program/EventGraph.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace umguard::rewrite {
namespace {

/// The outermost frame that lies in the region.
std::optional<std::size_t> frameIn(const Region &R, const Stack &Frames) {
  for (std::size_t I = Frames.size(); I-- > 0;)
    if (R.holds(Frames[I]))
      return I;
  return std::nullopt;
}

/// The statement of the region's own block that holds the offset, or null.
const Statement *statementIn(const Region &R, unsigned Offset) {
  const std::vector<const Statement *> Chain = R.In->statementsAt(Offset);
  for (const Statement *S : llvm::reverse(Chain))
    if (S->Range.Begin >= R.Range.Begin)
      return S;
  return nullptr;
}

} // namespace

bool Region::holds(const Position &At) const {
  return At.File == File && Range.contains(At.Offset) &&
         llvm::none_of(Lambdas, [&](const Span &Lambda) {
           return Lambda.contains(At.Offset);
         });
}

static unsigned beginningOf(const Region &R) { return R.Range.Begin; }

void Barriers::add(Region New) {
  Regions.insert(
      std::ranges::upper_bound(Regions, New.Range.Begin, {}, beginningOf),
      std::move(New));
}

const Region *Barriers::innermostAt(const Position &At) const {
  for (auto It = std::ranges::upper_bound(Regions, At.Offset, {}, beginningOf);
       It != Regions.begin();)
    if ((--It)->holds(At))
      return &*It;
  return nullptr;
}

Location Position::location() const {
  return File ? File->locate(File->origin(Offset)) : Location();
}

Position positionOf(const Draft &Files, const Location &Loc) {
  const FileDraft *File = Loc.File.empty() ? nullptr : Files.file(Loc.File);
  return {File, File ? File->current().offsetOf(Loc.Line, Loc.Column) : 0};
}

EventGraph::EventGraph(trace::Trace Trace, const Draft &Files)
    : Facts(std::move(Trace)), Files(&Files), BySite(Facts.Sites.size()),
      ByAllocation(Facts.Allocations.size()), Stacks(Facts.Sites.size()) {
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

const Stack &EventGraph::stack(SiteIndex Site) const {
  Stack &Resolved = Stacks[Site];
  if (!Resolved.empty())
    return Resolved;
  const auto Frames = Facts.Sites[Site].frames();
  Resolved.resize(std::max<std::size_t>(Frames.size(), 1));
  for (auto [Frame, At] : llvm::zip(Frames, Resolved)) {
    const auto [Known, IsNew] = Positions.try_emplace(Frame);
    if (IsNew)
      Known->second = positionOf(*Files, Frame->Loc);
    At = Known->second;
  }
  return Resolved;
}

std::string EventGraph::siteKey(SiteIndex Site) const {
  std::string Key;
  for (const Position &At : stack(Site))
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
  return llvm::any_of(stack(Site), [&](const Position &At) {
    return At.File == File && Range.contains(At.Offset);
  });
}

std::vector<SiteIndex> EventGraph::sitesInside(const FileDraft *File,
                                               Span Range) const {
  const auto [Known, IsNew] = ByPosition.try_emplace(File);
  SitesByOffset &ByOffset = Known->second;
  if (IsNew)
    for (const SiteIndex Site : SiteOrder)
      for (const Position &At : stack(Site))
        if (At.File == File)
          ByOffset[At.Offset].push_back(Site);
  std::vector<SiteIndex> Found;
  for (auto It = ByOffset.lower_bound(Range.Begin);
       It != ByOffset.end() && It->first < Range.End; ++It)
    llvm::append_range(Found, It->second);
  std::ranges::sort(Found, {}, [&](SiteIndex Site) { return BySite[Site][0]; });
  Found.erase(llvm::unique(Found), Found.end());
  return Found;
}

llvm::ArrayRef<EventIndex> EventGraph::eventsOf(ChangeId Id) const {
  if (!ByChange) {
    ByChange.emplace();
    for (const SiteIndex Site : SiteOrder) {
      std::set<ChangeId> Authors;
      for (const Position &At : stack(Site))
        if (At.File && At.File->isEdited())
          for (const ChangeId Author : At.File->owners(At.Offset))
            if (Authors.insert(Author).second)
              llvm::append_range((*ByChange)[Author], BySite[Site]);
    }
  }
  return (*ByChange)[Id];
}

const std::multiset<Conflict> &EventGraph::conflicts() const {
  if (!Conflicts) {
    Conflicts.emplace();
    for (const Event &Access : Facts.Events)
      for (const EventIndex Work : Access.Conflicts)
        Conflicts->emplace(siteKey(*Access.Site),
                           siteKey(*Facts.Events[Work].Site));
  }
  return *Conflicts;
}

/// Whether control passes the region's beginning between two events that follow
/// each other. `Earlier` is null for an entry point.
bool EventGraph::crosses(const Region &R, const Event *Earlier,
                         SiteIndex Later) const {
  const llvm::ArrayRef<Position> To = stack(Later);
  const std::optional<std::size_t> ToFrame = frameIn(R, stack(Later));
  if (!ToFrame || !Earlier)
    return ToFrame.has_value();
  const llvm::ArrayRef<Position> From = stack(*Earlier->Site);
  const std::optional<std::size_t> FromFrame =
      frameIn(R, stack(*Earlier->Site));
  if (!FromFrame ||
      From.drop_front(*FromFrame + 1) != To.drop_front(*ToFrame + 1))
    return true;
  const Statement *Left = statementIn(R, From[*FromFrame].Offset);
  const Statement *Entered = statementIn(R, To[*ToFrame].Offset);
  if (!Left || !Entered)
    return false;
  if (Left != Entered)
    return Left->Range.Begin > Entered->Range.Begin;
  // A launch is the last thing that its own statement does.
  return Earlier->IsKernel && *FromFrame == 0 && Left->Is == Statement::Simple;
}

bool EventGraph::walkBack(llvm::ArrayRef<EventIndex> From,
                          const Barriers &Stops,
                          llvm::function_ref<bool(EventIndex)> Passes) const {
  // An event, with the site of the nearest event behind it that has one.
  using Step = std::pair<EventIndex, SiteIndex>;
  std::vector<Step> Pending;
  llvm::DenseSet<Step> Joins;
  llvm::DenseSet<EventIndex> Visited;
  for (const EventIndex Start : From)
    Pending.emplace_back(Start, *Facts.Events[Start].Site);
  auto Blocked = [&](const Event *Earlier, SiteIndex Later) {
    return !Stops.empty() &&
           llvm::any_of(stack(Later), [&](const Position &At) {
             const Region *R = Stops.innermostAt(At);
             return R && crosses(*R, Earlier, Later);
           });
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
        if (Joins.insert({Previous, Stops.empty() ? 0 : Later}).second)
          Pending.emplace_back(Previous, Later);
      } else if (!Blocked(&E, Later) && Visited.insert(Previous).second &&
                 Passes(Previous)) {
        Pending.emplace_back(Previous, *E.Site);
      }
    }
  }
  return ReachedEntry;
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
