#include "passes/rewrite/safety/AttachSafety.h"

#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/placement/Pools.h"
#include "passes/rewrite/safety/UntracedUses.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// Whether, on some path, the memory is attached so that `Work` may not use it.
bool mayExclude(const EventGraph &Events, AllocationIndex Memory,
                EventIndex Work) {
  bool Excluded = false;
  bool Destroyed = false;
  const bool ForHost = Events.allocation(Memory).Initial == AttachKind::Host;
  const bool FromEntry = Events.walkBack(Work, {}, [&](EventIndex Index) {
    const Event &E = Events[Index];
    Destroyed |=
        E.Kind == EventKind::DestroyStream && E.Stream == Events[Work].Stream;
    const Use *U = useOf(E, Memory);
    if (U && E.Kind == EventKind::Allocate) {
      Excluded |= ForHost;
      return false;
    }
    if (!U || E.Kind != EventKind::Attach)
      return true;
    Excluded |=
        E.Attach == AttachKind::Host ||
        (E.Attach == AttachKind::Single && E.Stream != Events[Work].Stream);
    return U->Ambiguous;
  });
  return Excluded || (ForHost && (FromEntry || Destroyed));
}

} // namespace

std::string whyUsesAreUnknown(const Snapshot &Now, const EventGraph &Events,
                              AllocationIndex Memory) {
  const trace::Allocation &A = Events.allocation(Memory);
  if (!Now.isComplete())
    return "part of the program was not analysed";
  if (!A.Site)
    return "it is a __managed__ variable";
  if (A.Escaped) {
    const std::string Why = whyUsesMayBeUntraced(Now, Events, Memory);
    return Why.empty() ? "code that was not analysed may use it" : Why;
  }
  const bool InOperatorNew =
      llvm::any_of(Events.facts().Sites[*A.Site].frames(), [](const auto &F) {
        return llvm::StringRef(F->Function).starts_with("operator new");
      });
  if (InOperatorNew || isPool(Now, Events, Memory))
    return "it serves as a pool for other objects";
  for (const EventIndex Index : gpuUses(Events, Memory)) {
    const Event &Work = Events[Index];
    if (Work.Captured)
      return "a graph uses it";
    if (Work.IsKernel && !Work.FootprintComplete)
      return "what " + inQuotes(Work.Name) + " does with it is not known";
  }
  return whyUsesMayBeUntraced(Now, Events, Memory);
}

std::string whyStreamsAreUnknown(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory) {
  if (std::string Why = whyUsesAreUnknown(Now, Events, Memory); !Why.empty())
    return Why;
  if (Events.allocation(Memory).Merged)
    return "the analysis cannot tell it from other allocations";
  if (llvm::any_of(reachesOf(Now, Events, Memory),
                   std::mem_fn(&Reach::SharedByTeam)))
    return "any thread of an OpenMP team may use it, on a stream of its own";
  for (const EventIndex Index : gpuUses(Events, Memory))
    if (const Event &Work = Events[Index];
        !Work.Stream || Events.facts().Streams[*Work.Stream].Merged)
      return "the stream of " + inQuotes(Work.Name) + " is not known";
  return "";
}

std::vector<AllocationIndex> allocatedByCall(const EventGraph &Events,
                                             SiteIndex Site) {
  std::vector<AllocationIndex> All;
  for (AllocationIndex I = 0; I < Events.facts().Allocations.size(); ++I)
    if (const std::optional<SiteIndex> Own = Events.allocation(I).Site;
        Own && Events.stack(*Own).front() == Events.stack(Site).front())
      All.push_back(I);
  return All;
}

std::optional<Replacement> allocateForHost(const Snapshot &Now,
                                           const Stack &Frames) {
  const Position &Allocation = Frames.front();
  const std::vector<const Call *> Calls =
      Now.callsAt(Allocation, [](const Call &C) {
        return C.allocates(libraries::Resource::Managed);
      });
  if (Calls.empty() || !Now.request().MayEdit(Allocation.File->path()) ||
      Now.isInFramework(Frames))
    return std::nullopt;
  auto TextOf = [&](const std::optional<Span> &Range) {
    return Range ? Allocation.File->current().text().slice(Range->Begin,
                                                           Range->End)
                 : "";
  };
  const std::optional<Span> &Last = Calls.front()->ArgumentRanges.back();
  if (!Last ||
      !TextOf(Calls.front()->NameRange).starts_with("cudaMallocManaged"))
    return std::nullopt;
  if (Calls.front()->ArgumentRanges.size() == 2)
    return Replacement{
        Allocation.File, {Last->End, Last->End}, ", cudaMemAttachHost"};
  if (TextOf(Last) == "cudaMemAttachGlobal")
    return Replacement{Allocation.File, *Last, "cudaMemAttachHost"};
  return std::nullopt;
}

std::string verifyAttaches(const Snapshot &After, ChangeId Self,
                           const std::optional<Location> &ForHost) {
  const EventGraph &Events = After.limited()->Events;
  std::set<AllocationIndex> Touched;
  for (const EventIndex Index : Events.eventsOf(Self)) {
    const Event &E = Events[Index];
    if (E.Kind != EventKind::Attach)
      continue;
    if (E.Uses.empty() ||
        llvm::any_of(E.Uses, [](const Use &U) { return U.Offset != 0; }))
      return "the pointer that is at hand may not be the allocation's start";
    for (const Use &U : E.Uses)
      Touched.insert(U.Allocation);
  }
  for (AllocationIndex I = 0; I < Events.facts().Allocations.size(); ++I)
    if (const std::optional<SiteIndex> Site = Events.allocation(I).Site;
        Site && Events.stack(*Site).front().location() == ForHost)
      Touched.insert(I);
  if (Touched.empty())
    return "the attach would not reach the memory";
  for (const AllocationIndex Memory : Touched) {
    if (std::string Why = whyStreamsAreUnknown(After, Events, Memory);
        !Why.empty())
      return Why;
    for (const EventIndex Work : gpuUses(Events, Memory))
      if (mayExclude(Events, Memory, Work))
        return inQuotes(Events[Work].Name) + " could lose its access to " +
               inQuotes(Events.allocation(Memory).Name);
  }
  return "";
}

} // namespace umguard::rewrite
