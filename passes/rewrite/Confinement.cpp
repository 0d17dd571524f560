#include "passes/rewrite/Confinement.h"

#include "passes/rewrite/Extent.h"
#include "passes/rewrite/HiddenUses.h"
#include "passes/rewrite/Naming.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// Bytes that a kernel takes as something larger.
bool isRetyped(const Snapshot &Now, const Flow &Events,
               AllocationIndex Memory) {
  const std::optional<SiteIndex> Site = Events.allocation(Memory).Site;
  if (!Site ||
      Now.callsAt(Events.stack(*Site).front(),
                  [](const Call &C) { return C.IsSystem && C.YieldsBytes; })
          .empty())
    return false;
  return llvm::any_of(gpuUses(Events, Memory), [&](EventIndex Index) {
    const std::optional<PointerUse> &Through =
        useOf(Events[Index], Memory)->Through;
    return Through && Events[Index].IsKernel &&
           llvm::any_of(callsOf(Now, Events, Events[Index]),
                        [&](const Call *C) {
                          const Part *Pointer = findPart(*C, Through->Pointer);
                          return Pointer && Pointer->ElementSize > 1;
                        });
  });
}

/// Whether the memory's attachment may exclude some GPU work.
bool mayExclude(const Flow &Events, AllocationIndex Memory, EventIndex Work) {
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

std::vector<EventIndex> gpuUses(const Flow &Events, AllocationIndex Memory) {
  std::vector<EventIndex> Work = Events.eventsOn(Memory);
  std::erase_if(Work, [&](EventIndex E) { return !isGpuWork(Events[E]); });
  return Work;
}

bool hasAttach(const Flow &Events, AllocationIndex Memory) {
  return llvm::any_of(Events.eventsOn(Memory), [&](EventIndex E) {
    return Events[E].Kind == EventKind::Attach;
  });
}

bool isPool(const Snapshot &Now, const Flow &Events, AllocationIndex Memory) {
  for (const EventIndex Index : gpuUses(Events, Memory)) {
    // Pieces that do not overlap, in one launch. A stencil's pointers overlap.
    const Use *First = useOf(Events[Index], Memory);
    for (const Use &Other : Events[Index].Uses) {
      if (Other.Allocation != Memory || Other.Offset == First->Offset)
        continue;
      // A library's algorithm takes the two ends of one range.
      if (extentOf(Other) && extentOf(*First)
              ? *Other.Begin >= *First->End || *First->Begin >= *Other.End
              : Events[Index].IsKernel)
        return true;
    }
  }
  return isRetyped(Now, Events, Memory);
}

std::string whyOutOfView(const Snapshot &Now, const Flow &Events,
                         AllocationIndex Memory) {
  const trace::Allocation &A = Events.allocation(Memory);
  if (!Now.isComplete())
    return "part of the program was not analysed";
  if (!A.Site)
    return "it is a __managed__ variable";
  if (A.Escaped)
    return "code that was not analysed may use it";
  const bool InOperatorNew = llvm::any_of(
      Events.facts().Sites[*A.Site].Frames, [](const trace::Frame &F) {
        return llvm::StringRef(F.Function).starts_with("operator new");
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
  return whyUsesMayHide(Now, Events, Memory);
}

std::string whyUnconfined(const Snapshot &Now, const Flow &Events,
                          AllocationIndex Memory) {
  if (std::string Why = whyOutOfView(Now, Events, Memory); !Why.empty())
    return Why;
  if (Events.allocation(Memory).Merged)
    return "the analysis cannot tell it from other allocations";
  for (const EventIndex Index : gpuUses(Events, Memory))
    if (const Event &Work = Events[Index];
        !Work.Stream || Events.facts().Streams[*Work.Stream].Merged)
      return "the stream of " + inQuotes(Work.Name) + " is not known";
  return "";
}

std::vector<AllocationIndex> allocatedByCall(const Flow &Events,
                                             SiteIndex Site) {
  std::vector<AllocationIndex> All;
  for (AllocationIndex I = 0; I < Events.facts().Allocations.size(); ++I)
    if (const std::optional<SiteIndex> Own = Events.allocation(I).Site;
        Own && Events.stack(*Own).front() == Events.stack(Site).front())
      All.push_back(I);
  return All;
}

std::optional<Replacement> allocateForHost(const Snapshot &Now,
                                           const Position &Allocation) {
  const std::vector<const Call *> Calls =
      Now.callsAt(Allocation, [](const Call &C) {
        return C.Callee == "cudaMallocManaged";
      });
  if (Calls.empty() || !Now.request().MayEdit(Allocation.File->path()))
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
  const Flow &Events = After.limited()->Events;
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
    if (std::string Why = whyUnconfined(After, Events, Memory); !Why.empty())
      return Why;
    for (const EventIndex Work : gpuUses(Events, Memory))
      if (mayExclude(Events, Memory, Work))
        return inQuotes(Events[Work].Name) + " could lose its access to " +
               inQuotes(Events.allocation(Memory).Name);
  }
  return "";
}

} // namespace umguard::rewrite
