#include "passes/rewrite/placement/HintPlacement.h"

#include "passes/rewrite/placement/Operand.h"
#include "passes/rewrite/placement/Pools.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// Whether a range would say no more than the pointer alone.
bool usesAll(const EventGraph &Events, const Demand &D) {
  return llvm::all_of(D.Uses, [&](const auto &Entry) {
    const Use &U = *Entry.second;
    const std::optional<std::uint64_t> Size =
        Events.allocation(U.Allocation).Size;
    // A sweep's first rounds are events of their own, of one element each.
    return (D.ByHost && !Events[Entry.first].Sweep) ||
           (Size && extentOf(U) &&
            static_cast<std::int64_t>(*Size) - *extentOf(U) < LeastWorthMoving);
  });
}

class HintPlacer {
public:
  HintPlacer(const Snapshot &Now, const Residency &Where, const Demand &D,
             const EventSet &Sources,
             llvm::function_ref<bool(const HintSite &)> Accept)
      : Now(Now), Where(Where), Events(Where.events()), D(D), Sources(Sources),
        Accept(Accept), Memory(D.allocations()),
        Own(operandOf(Now, Events, Events[D.Uses[0].first],
                      *D.Uses[0].second)) {}

  std::string run();

private:
  bool mustStayIn(const InsertionPoint &At) const;
  bool isSwapped() const;
  bool pointerVaries() const;
  std::uint64_t advancingLoops(llvm::ArrayRef<InsertionPoint> Points) const;
  std::optional<HintSite> partAt(const Demand &Of, const Operand &Spelt,
                                 HintSite S) const;
  std::optional<HintSite> partOnDevice(const HintSite &S) const;
  static constexpr unsigned Unfit = 3;
  unsigned siteCost(const InsertionPoint &At) const;
  std::vector<Expr> namesAt(const InsertionPoint &At) const;
  bool offerAt(const InsertionPoint &At, bool Widen,
               std::optional<Expr> OnlyIf = std::nullopt);
  bool isTouchedOnHost(const InsertionPoint &In, unsigned Before) const;
  bool offerInFirstRound(llvm::ArrayRef<InsertionPoint> Points, unsigned Loops,
                         bool Widen);
  bool offerBehindSources(unsigned Loops);
  bool offerBehind(SiteIndex Source, const std::set<AllocationIndex> &Reached,
                   unsigned Loops);

  const Snapshot &Now;
  const Residency &Where;
  const EventGraph &Events;
  const Demand &D;
  const EventSet &Sources;
  llvm::function_ref<bool(const HintSite &)> Accept;
  const std::set<AllocationIndex> Memory;
  const std::optional<Operand> Own;
  /// Moving all of the allocation would take along data that is in use.
  bool NeedsRange = false;
};

/// Whether a hint must not be hoisted out of the statement: that moves the data
/// back, or has the sync before which the GPU is still at work.
bool HintPlacer::mustStayIn(const InsertionPoint &At) const {
  return llvm::any_of(Sources,
                      [&](EventIndex Source) {
                        const Stack &Frames =
                            Events.stack(*Events[Source].Site);
                        return holds(Events, At, *Events[Source].Site) &&
                               Frames.size() >= At.Frames.size();
                      }) ||
         (D.ByHost && llvm::any_of(Events.sites(), [&](SiteIndex Site) {
            return Events[Events.eventsAt(Site)[0]].Kind == EventKind::Sync &&
                   holds(Events, At, Site);
          }));
}

/// Whether a loop swaps the launch's buffers, as in double buffering. Then each
/// allocation also comes through another of the launch's pointers.
bool HintPlacer::isSwapped() const {
  return Memory.size() > 1 && llvm::all_of(Memory, [&](AllocationIndex One) {
           return llvm::any_of(Where.demands(), [&](const Demand &Other) {
             return Other.Site == D.Site && Other.allocations().contains(One) &&
                    llvm::none_of(Other.Uses, [&](const auto &Entry) {
                      return llvm::is_contained(D.Uses, Entry);
                    });
           });
         });
}

bool HintPlacer::pointerVaries() const {
  const Use &First = *D.Uses.front().second;
  return llvm::any_of(D.Uses, [&](const auto &Entry) {
    const Use &U = *Entry.second;
    return Events.allocation(U.Allocation).Merged ||
           (U.Allocation != First.Allocation && !isSwapped()) ||
           (Events[Entry.first].Kind != EventKind::HostAccess &&
            (!U.Offset || U.Offset != First.Offset));
  });
}

/// The part of the allocation that a demand uses, if that is less than all and
/// the same in every round of the loops that the point is outside of.
std::optional<HintSite>
HintPlacer::partAt(const Demand &Of, const Operand &Spelt, HintSite S) const {
  if (!Spelt.Range || (!NeedsRange && usesAll(Events, Of)))
    return std::nullopt;
  S.Pointer = Spelt.Pointer.Value;
  S.Range = Spelt.Range;
  for (Expr *Value : {&S.Pointer, &S.Range->Begin, &S.Range->End}) {
    std::optional<Rematerialized> Moved = rematerialize(
        Now, {*Value, Spelt.Pointer.Frames, Spelt.Pointer.MayBeSkipped}, S.At);
    const bool MayVary = NeedsRange || (Value == &S.Pointer && S.Swapped);
    if (!Moved || (!MayVary && (Moved->VariesIn >> S.At.Loops) != 0))
      return std::nullopt;
    *Value = std::move(Moved->Value);
  }
  if (!NeedsRange &&
      spellsAllocation(Now, Events, *Memory.begin(), *S.Range, S.At))
    return std::nullopt;
  return S;
}

/// Only what the GPU has used needs to come back.
std::optional<HintSite> HintPlacer::partOnDevice(const HintSite &S) const {
  const Demand *Only = nullptr;
  for (const Demand &Other : Where.demands())
    if (!Other.ByHost && Other.allocations().contains(*Memory.begin()) &&
        std::exchange(Only, &Other))
      return std::nullopt;
  if (!Only || Only->allocations() != Memory)
    return std::nullopt;
  const std::optional<Operand> Spelt = operandOf(
      Now, Events, Events[Only->Uses[0].first], *Only->Uses[0].second);
  return Spelt ? partAt(*Only, *Spelt, S) : std::nullopt;
}

/// Bit N is set if each round of the loop at depth N takes other data.
std::uint64_t
HintPlacer::advancingLoops(llvm::ArrayRef<InsertionPoint> Points) const {
  if (!Own)
    return pointerVaries() ? std::uint64_t{1} << Points.front().Loops >> 1 : 0;
  auto Variation = [&](const Expr &Value) {
    std::uint64_t Loops = 0;
    std::optional<unsigned> Reached;
    for (const InsertionPoint &At : Points)
      if (const auto Moved = rematerialize(
              Now, {Value, Own->Pointer.Frames, Own->Pointer.MayBeSkipped},
              At)) {
        Loops = Moved->VariesIn;
        Reached = At.Loops;
      }
    // It cannot be spelt outside that loop, as with the item of a range `for`.
    if (Reached && *Reached > Points.back().Loops)
      Loops |= std::uint64_t{1} << (*Reached - 1);
    return Loops;
  };
  // `*(cells + i)` moves through the same data, as `cells[i]` does.
  const bool IsElement = D.ByHost && !isBulkCall(Now, Events, D.Site);
  std::uint64_t Loops = !pointerVaries() ? 0
                        : IsElement ? Variation(basePointer(Own->Pointer.Value))
                                    : Variation(Own->Pointer.Value);
  if (Own->Range && !D.ByHost)
    Loops |= Variation(Own->Range->Begin) & Variation(Own->Range->End);
  return Loops;
}

/// How badly a hint would sit in the point's function: 1 in a helper that only
/// computes, 2 in one that has other callers, and `Unfit` if they could lose by
/// it.
unsigned HintPlacer::siteCost(const InsertionPoint &At) const {
  const std::vector<SiteIndex> Others = otherCallers(Events, At);
  if (!Others.empty()) {
    const unsigned Own = loopsAround(Now, Events.stack(D.Site));
    return llvm::any_of(Others,
                        [&](SiteIndex Site) {
                          return D.ByHost ||
                                 loopsAround(Now, Events.stack(Site)) > Own;
                        })
               ? Unfit
               : 2;
  }
  return At.Frames.size() > 1 &&
         llvm::none_of(Events.sites(), [&](SiteIndex Site) {
           return Events[Events.eventsAt(Site)[0]].Kind !=
                      EventKind::HostAccess &&
                  Events.isInside(Site, At.file(), At.In->Range);
         });
}

bool HintPlacer::offerAt(const InsertionPoint &At, bool Widen,
                         std::optional<Expr> OnlyIf) {
  HintSite S{At, {}, std::nullopt, Memory, isSwapped(), std::move(OnlyIf)};
  std::optional<HintSite> Part =
      Own && !Widen ? partAt(D, *Own, S) : std::nullopt;
  if (!Part && D.ByHost && !NeedsRange)
    Part = partOnDevice(S);
  if (Part && Accept(*Part))
    return true;
  return !NeedsRange && llvm::any_of(namesAt(At), [&](const Expr &Name) {
    S.Pointer = Name;
    return Accept(S);
  });
}

/// Whether the CPU touches the memory in the statement, ahead of the offset.
bool HintPlacer::isTouchedOnHost(const InsertionPoint &In,
                                 unsigned Before) const {
  return llvm::any_of(
      Events.sitesInside(In.file(), {In.offset(), Before}),
      [&](SiteIndex Site) {
        return llvm::any_of(Events.eventsAt(Site), [&](EventIndex Index) {
          return Events[Index].Kind == EventKind::HostAccess &&
                 useOf(Events[Index], *Memory.begin());
        });
      });
}

/// Ahead of a loop whose rounds begin with a look at the data, a hint would
/// move what the CPU then has to fetch back. So it follows the first look.
bool HintPlacer::offerInFirstRound(llvm::ArrayRef<InsertionPoint> Points,
                                   unsigned Loops, bool Widen) {
  const auto *Loop = llvm::find_if(
      Points, [&](const InsertionPoint &At) { return At.Loops == Loops; });
  if (D.ByHost || Loop == Points.end() || !Loop->At->Counts)
    return false;
  const CountedLoop &Counts = *Loop->At->Counts;
  const Expr IsFirst = Expr::binary("==", Counts.Counter, Counts.First);
  if (!isPrintable(IsFirst) || Loop->In->changes(Counts.First, Loop->At->Range))
    return false;
  for (const InsertionPoint &At :
       llvm::reverse(llvm::ArrayRef(Points.begin(), Loop)))
    if (At.In == Loop->In && At.Loops == Loops + 1 &&
        isTouchedOnHost(*Loop, At.offset()))
      return offerAt(At, Widen, IsFirst);
  return false;
}

/// As the demand, the allocation and the GPU's other uses spell the data.
std::vector<Expr> HintPlacer::namesAt(const InsertionPoint &At) const {
  std::vector<Expr> Names;
  auto Add = [&](const std::optional<Operand> &Spelt) {
    ExprInContext From = Spelt ? Spelt->Pointer : ExprInContext();
    From.Value = basePointer(From.Value);
    if (const auto Name = Spelt ? rematerialize(Now, From, At) : std::nullopt)
      Names.push_back(basePointer(Name->Value));
  };
  Add(Own);
  llvm::append_range(Names, nameAllocation(Now, Events, *Memory.begin(), At));
  for (const Demand &Other : Where.demands())
    if (D.ByHost && !Other.ByHost &&
        Other.allocations().contains(*Memory.begin()))
      Add(operandOf(Now, Events, Events[Other.Uses[0].first],
                    *Other.Uses[0].second));
  return Names;
}

bool HintPlacer::offerBehind(SiteIndex Source,
                             const std::set<AllocationIndex> &Reached,
                             unsigned Loops) {
  const Event &E = Events[Events.eventsAt(Source).front()];
  const bool Fresh = E.Kind == EventKind::Allocate;
  const std::optional<Operand> Written =
      Fresh ? std::nullopt : operandOf(Now, Events, E, E.Uses.front());
  std::vector<InsertionPoint> Points =
      insertionPointsAround(Now, Events.stack(Source), Side::After);
  std::erase_if(Points, [&](const InsertionPoint &At) {
    const bool InSweep = !Fresh && !isBulkCall(Now, Events, Source) &&
                         At.Loops == loopsAround(Now, Events.stack(Source));
    return InSweep || holds(Events, At, D.Site) ||
           !otherCallers(Events, At).empty();
  });
  std::ranges::stable_sort(Points, {}, [&](const InsertionPoint &At) {
    return std::max(At.Loops, Loops);
  });
  for (const InsertionPoint &At : Points) {
    std::vector<Expr> Names = nameAllocation(Now, Events, *Reached.begin(), At);
    if (Written) {
      ExprInContext From = Written->Pointer;
      From.Value = basePointer(From.Value);
      if (const auto Name = rematerialize(Now, From, At))
        Names.insert(Names.begin(), Name->Value);
    }
    for (const Expr &Name : Names)
      if (Accept({At, Name, std::nullopt, Reached, false}))
        return true;
  }
  return false;
}

/// If no expression names the data before its use, the hint can still follow
/// the code that last wrote it.
bool HintPlacer::offerBehindSources(unsigned Loops) {
  std::map<SiteIndex, std::set<AllocationIndex>> Producers;
  std::set<AllocationIndex> Swept;
  for (const EventIndex Index : llvm::reverse(Sources))
    for (const Use &U : Events[Index].Uses) {
      const bool Fresh = Events[Index].Kind == EventKind::Allocate;
      if (Memory.contains(U.Allocation) &&
          (Swept.insert(U.Allocation).second || !Fresh))
        Producers[*Events[Index].Site].insert(U.Allocation);
    }
  bool Any = false;
  for (const auto &[Site, Reached] : Producers)
    Any |= offerBehind(Site, Reached, Loops);
  return Any;
}

std::string HintPlacer::run() {
  const Stack &Frames = Events.stack(D.Site);
  std::vector<InsertionPoint> Points =
      insertionPointsAround(Now, Frames, Side::Before);
  if (Points.empty())
    return whyNoInsertionPoint(Now, Frames);
  Points.erase(llvm::find_if(Points, [&](auto &At) { return mustStayIn(At); }),
               Points.end());
  if (Points.empty())
    return "the other side touches it in the same statement";

  llvm::for_each(Points, std::mem_fn(&InsertionPoint::repeatConditions));
  const std::uint64_t Advancing = advancingLoops(Points);
  unsigned Loops = Points.back().Loops;
  while (Loops < Points.front().Loops && (Advancing >> Loops & 1) != 0)
    ++Loops;
  if (D.ByHost && !isBulkCall(Now, Events, D.Site) &&
      Loops == loopsAround(Now, Frames))
    return "the CPU takes one element at a time";
  const bool Widen = (Advancing >> Loops) != 0;
  const bool Pool = llvm::any_of(
      Memory, [&](AllocationIndex One) { return isPool(Now, Events, One); });
  const bool InChunks =
      Loops > 0 && Memory.size() == 1 && !usesAll(Events, D) &&
      !Events.allocation(*Memory.begin()).Merged &&
      (D.ByHost ? llvm::any_of(Sources,
                               [&](EventIndex Source) {
                                 const Use &U =
                                     *useOf(Events[Source], *Memory.begin());
                                 return U.Offset != 0 ||
                                        U.Begin.value_or(0) >= LeastWorthMoving;
                               })
                : (Advancing >> (Loops - 1) & 1) != 0);
  NeedsRange = Pool || InChunks;

  if (offerInFirstRound(Points, Loops, Widen))
    return "";
  std::multimap<unsigned, const InsertionPoint *> Ranked;
  for (const InsertionPoint &At : Points)
    if (At.Loops == Loops)
      Ranked.emplace(siteCost(At), &At);
  for (const auto &[Rank, At] : Ranked)
    if (Rank != Unfit && offerAt(*At, Widen))
      return "";
  if (Pool)
    return "it is part of a pool, and its range is not known";
  if (!D.ByHost && offerBehindSources(Loops))
    return "";
  return InChunks ? "a loop takes it in pieces whose bounds are not known"
                  : "no expression names it at the place for the hint";
}

} // namespace

std::string placeHint(const Snapshot &Now, const Residency &Where,
                      const Demand &D, const EventSet &Sources,
                      llvm::function_ref<bool(const HintSite &)> Accept) {
  return HintPlacer(Now, Where, D, Sources, Accept).run();
}

std::function<std::string(const Snapshot &, ChangeId)>
reachesMemory(const EventGraph &Events, const HintSite &S, bool Exclusively) {
  std::multiset<std::string> Wanted;
  for (const AllocationIndex Memory : S.Memory)
    Wanted.insert(Events.allocationKey(Memory));
  return [=, Swapped = S.Swapped](const Snapshot &After, ChangeId Self) {
    const EventGraph &Edited = After.concurrent()->Events;
    std::set<AllocationIndex> Hinted;
    for (const EventIndex Index : Edited.eventsOf(Self))
      for (const Use &U : Edited[Index].Uses)
        if (Edited[Index].Kind == EventKind::Hint)
          Hinted.insert(U.Allocation);
    std::multiset<std::string> Reached;
    for (const AllocationIndex Memory : Hinted)
      Reached.insert(Edited.allocationKey(Memory));
    auto Has = [&](const std::string &Key) { return Reached.contains(Key); };
    if (!(Swapped ? llvm::any_of(Wanted, Has)
                  : std::ranges::includes(Reached, Wanted)))
      return "no expression names it at the place for the hint";
    return Exclusively && !std::ranges::includes(Wanted, Reached)
               ? "the hint would reach other memory too"
               : "";
  };
}

std::string streamArgument(const std::optional<Rematerialized> &Stream) {
  return Stream && !Stream->Value.isNumber(0) ? ", " + print(Stream->Value)
                                              : "";
}

} // namespace umguard::rewrite
