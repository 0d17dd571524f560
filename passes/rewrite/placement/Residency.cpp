#include "passes/rewrite/placement/Residency.h"

#include "passes/rewrite/placement/Operand.h"
#include "passes/rewrite/placement/Window.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

bool startsAtPointer(const Use &U) {
  return !U.Through || !U.Through->Range ||
         U.Through->Range->Begin.Op == LaunchExpr::Constant;
}

/// Whether the range is short whatever the launch's arguments are, as that of
/// `p[at]` is. It tries two sets of large values, and compares the lengths.
bool isAlwaysSmall(const LaunchRange &Range) {
  auto Length = [&](std::int64_t Scale) -> std::int64_t {
    constexpr std::int64_t LargestBlock = 1024;
    std::map<std::string, std::int64_t> Values;
    auto ValueOf = [&](const LaunchExpr &Leaf) -> std::optional<std::int64_t> {
      if (Leaf.Op == LaunchExpr::BlockDim)
        return LargestBlock;
      return Values
          .try_emplace(toString(Leaf), (std::ssize(Values) + 1) * Scale)
          .first->second;
    };
    const std::optional<std::int64_t> Begin = evaluate(Range.Begin, ValueOf);
    const std::optional<std::int64_t> End = evaluate(Range.End, ValueOf);
    return Begin && End ? *End - *Begin : 0;
  };
  const std::int64_t Bytes = Length(LeastWorthMoving);
  return 0 < Bytes && Bytes < LeastWorthMoving &&
         Bytes == Length(3 * LeastWorthMoving);
}

} // namespace

std::set<AllocationIndex> Demand::allocations() const {
  std::set<AllocationIndex> All;
  for (const auto &[Index, U] : Uses)
    All.insert(U->Allocation);
  return All;
}

bool shareLoop(const EventGraph &Events, SiteIndex First, SiteIndex Second,
               bool Innermost) {
  const auto Firsts = Events.facts().Sites[First].frames();
  const auto Seconds = Events.facts().Sites[Second].frames();
  const llvm::ArrayRef Other = Seconds;
  for (llvm::ArrayRef Own = Firsts; !Own.empty(); Own = Own.drop_front())
    for (const Location &Loop : Own.front()->Loops) {
      if (Other.size() >= Own.size() &&
          llvm::is_contained(Other.take_back(Own.size()).front()->Loops, Loop))
        return true;
      if (Innermost)
        return false;
    }
  return false;
}

bool overlapsGpuWork(const EventGraph &Events, const Demand &D) {
  std::vector<EventIndex> Accesses;
  for (const auto &[Access, U] : D.Uses)
    Accesses.push_back(Access);
  const std::set<AllocationIndex> Memory = D.allocations();
  bool Overlaps = false;
  Events.walkBack(Accesses, {}, [&](EventIndex Index) {
    const Event &E = Events[Index];
    Overlaps |= E.Kind == EventKind::Launch && !E.Captured &&
                llvm::any_of(E.Uses, [&](const Use &U) {
                  return Memory.contains(U.Allocation);
                });
    return !Overlaps && E.Kind != EventKind::Sync &&
           E.Kind != EventKind::Transfer && E.Kind != EventKind::Free;
  });
  return Overlaps;
}

Residency::Residency(const Snapshot &Now, const EventGraph &Events)
    : Now(Now), Events(Events) {
  findSweeps();
  findDemands();
  for (const Event &E : Events.facts().Events)
    if (E.Kind == EventKind::Hint && E.Hint == HintKind::ReadMostly)
      for (const Use &U : E.Uses)
        recordCopies(U.Allocation);
}

void Residency::findSweeps() {
  for (AllocationIndex Memory = 0; Memory < Events.facts().Allocations.size();
       ++Memory) {
    std::set<SiteIndex> Launches, Candidates;
    for (const EventIndex Index : Events.eventsOn(Memory)) {
      const Event &E = Events[Index];
      if (E.Kind == EventKind::Launch)
        Launches.insert(*E.Site);
      else if (E.Sweep && !isSmall(*useOf(E, Memory)))
        Candidates.insert(*E.Site);
    }
    // In the loop of a launch, an index that follows only that loop is one
    // element in each round. A window there does not pay for moving all of the
    // buffer twice in each round.
    for (const SiteIndex Site : Candidates)
      if (isBulkCall(Now, Events, Site) ||
          llvm::none_of(Launches, [&](SiteIndex Launch) {
            return shareLoop(Events, Site, Launch, /*Innermost=*/true) ||
                   (shareLoop(Events, Site, Launch, /*Innermost=*/false) &&
                    windowAt(Now, Events.stack(Site).front()));
          }))
        Sweeps.emplace(Site, Memory);
  }
}

void Residency::findDemands() {
  for (const SiteIndex Site : Events.sites()) {
    std::map<std::string, std::size_t> ByPointer;
    for (const EventIndex Index : Events.eventsAt(Site)) {
      const Event &E = Events[Index];
      for (const Use &U : E.Uses) {
        const bool ByHost = isSweep(E, U.Allocation);
        if (!ByHost && (!isGpuWork(E) || E.Captured))
          continue;
        const bool Direct = ByHost && !isBulkCall(Now, Events, Site);
        const std::string Pointer = U.Through ? toString(U.Through->Pointer)
                                    : Direct
                                        ? ""
                                        : Events.allocationKey(U.Allocation);
        const auto [It, IsNew] = ByPointer.try_emplace(Pointer, Demands.size());
        if (IsNew)
          Demands.push_back({Site, ByHost, {}});
        Demands[It->second].Uses.emplace_back(Index, &U);
      }
    }
  }
}

bool Residency::isSweep(const Event &E, AllocationIndex Memory) const {
  return E.Kind == EventKind::HostAccess && Sweeps.contains({*E.Site, Memory});
}

bool Residency::isSmall(const Use &U) const {
  const std::optional<std::uint64_t> Size =
      Events.allocation(U.Allocation).Size;
  return (Size && *Size < LeastWorthMoving) ||
         extentOf(U).value_or(LeastWorthMoving) < LeastWorthMoving ||
         (!extentOf(U) && U.Through && U.Through->Range &&
          isAlwaysSmall(*U.Through->Range));
}

bool Residency::hasHint(AllocationIndex Memory,
                        llvm::function_ref<bool(HintKind)> Test) const {
  return llvm::any_of(Events.eventsOn(Memory), [&](EventIndex E) {
    return Events[E].Kind == EventKind::Hint && Test(Events[E].Hint);
  });
}

/// Whether an earlier use by the same side has brought the wanted bytes over.
bool Residency::covers(const Event &Earlier, const Use &Own, const Demand &D,
                       const Use &Wanted) const {
  const bool SameSite = Earlier.Site == D.Site;
  if (D.ByHost && SameSite)
    return false;
  if (Own.Through && Own.Through->Indirect)
    return false;
  if (!extentOf(Own) || !extentOf(Wanted))
    return !isSmall(Own) &&
           (!SameSite || (Own.Offset && Own.Offset == Wanted.Offset &&
                          startsAtPointer(Own)));
  // Another site that works in chunks counts with all of them.
  std::int64_t Begin = *Own.Begin, End = *Own.End;
  for (const EventIndex Index : Events.eventsAt(*Earlier.Site))
    if (const Use *Chunk = useOf(Events[Index], Own.Allocation);
        !SameSite && Chunk) {
      Begin = std::min(Begin, Chunk->Begin.value_or(0));
      End = std::max(End, Chunk->End.value_or(INT64_MAX));
    }
  // A stencil's rim is not worth a hint of its own.
  return Begin - *Wanted.Begin < LeastWorthMoving &&
         *Wanted.End - std::min(End, *Wanted.End) < LeastWorthMoving;
}

/// Whether a planned hint further down the launch's block brings the memory
/// back before the demand. The trace cannot show that, as it also has a path on
/// which the loop after that hint makes no round, and so leaves no event.
bool Residency::isFollowedByMove(const Event &Launch, const Demand &D,
                                 AllocationIndex Memory) const {
  return llvm::any_of(Moves, [&](const Move &M) {
    return M.Serves.ByHost && M.Whole &&
           M.Serves.allocations() == std::set{Memory} &&
           llvm::any_of(Events.stack(*Launch.Site), [&](const Position &At) {
             return At.File == M.After.File && M.Before.contains(At.Offset) &&
                    !Events.isInside(D.Site, At.File,
                                     {At.Offset, M.Before.End});
           });
  });
}

Barriers Residency::barriers(const Demand &D, const Use &Wanted) const {
  Barriers Regions;
  for (const Move &M : Moves)
    if (M.Serves.ByHost == D.ByHost &&
        llvm::any_of(M.Serves.Uses, [&](const auto &Served) {
          const auto &[Index, Own] = Served;
          return Own->Allocation == Wanted.Allocation &&
                 (M.Serves.Site == D.Site
                      // Of pointers that a loop swaps, a hint takes only one.
                      ? M.Whole && M.Serves.allocations().size() == 1
                      : M.Whole || covers(Events[Index], *Own, D, Wanted));
        }))
      Regions.add(M.After);
  return Regions;
}

std::optional<EventSet> Residency::sources(const Demand &D) const {
  // Events that want the same bytes share one search.
  using Bytes = std::tuple<AllocationIndex, std::optional<std::int64_t>,
                           std::optional<std::int64_t>>;
  std::map<Bytes, std::pair<const Use *, std::vector<EventIndex>>> Searches;
  for (const auto &[Index, U] : D.Uses) {
    auto &[Wanted, Starts] =
        Searches[D.ByHost ? Bytes(U->Allocation, 0, 0)
                          : Bytes(U->Allocation, U->Offset, U->Begin)];
    if (!Wanted || extentOf(*U).value_or(INT64_MAX) >
                       extentOf(*Wanted).value_or(INT64_MAX))
      Wanted = U;
    Starts.push_back(Index);
  }
  EventSet Found;
  bool Unplaced = false;
  for (const auto &[Key, Search] : Searches) {
    const Use &Wanted = *Search.first;
    const AllocationIndex Memory = Wanted.Allocation;
    auto Passes = [&](EventIndex Index) {
      const Event &E = Events[Index];
      bool Goes = true;
      for (const Use &Own : E.Uses) {
        const bool OnHost = isSweep(E, Memory);
        const bool OnGpu = E.Kind == EventKind::Launch && !E.Captured;
        const bool Fresh = E.Kind == EventKind::Allocate;
        if (Own.Allocation != Memory || !(OnHost || OnGpu || Fresh))
          continue;
        if (D.ByHost ? OnHost : OnGpu) {
          Goes &= !covers(E, Own, D, Wanted);
        } else if (Fresh || ((Own.Writes || !Copied.contains(Memory)) &&
                             !(OnGpu && isSmall(Own)))) {
          if (!D.ByHost || !(Fresh || isFollowedByMove(E, D, Memory)))
            Found.insert(Index);
          Goes = false;
        }
      }
      return Goes;
    };
    Unplaced |= Events.walkBack(Search.second, barriers(D, Wanted), Passes) &&
                !D.ByHost && !Events.allocation(Memory).Site;
  }
  return Unplaced || !Found.empty() ? std::optional(Found) : std::nullopt;
}

void Residency::recordMove(const Demand &D, const InsertionPoint &At,
                           bool Whole) {
  const auto First = llvm::find_if(At.In->Statements, [&](const Statement &S) {
    return S.SequenceEnd == At.At->SequenceEnd;
  });
  Moves.push_back(
      {At.region(Now), {First->Range.Begin, At.offset()}, D, Whole});
}

} // namespace umguard::rewrite
