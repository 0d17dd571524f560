// Gives advice in the two cases where it spares a migration in every round: a
// table that both sides keep reading, and a flag that passes between them.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/HintPlacement.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

class Advisor {
public:
  Advisor(Plan &Out, Residency &Where, AllocationIndex Memory)
      : Out(Out), Where(Where), Events(Where.events()), Memory(Memory),
        Name(inQuotes(Events.allocation(Memory).Name)),
        Work(gpuUses(Events, Memory)) {}

  void run();

private:
  std::vector<EventIndex>
  hostAccesses(llvm::function_ref<bool(const Event &)> Test) const;
  bool follows(llvm::ArrayRef<EventIndex> Later,
               llvm::ArrayRef<EventIndex> Earlier) const;
  bool anyGpuUse(llvm::function_ref<bool(const Use &)> Test) const;
  bool keepsBeingRead() const;
  bool bounces() const;
  bool offer(const HintSite &S, const std::string &Function,
             const std::string &Reason);
  void adviseReadMostly();
  void adviseKeepOnHost();

  Plan &Out;
  Residency &Where;
  const EventGraph &Events;
  AllocationIndex Memory;
  std::string Name;
  std::vector<EventIndex> Work;
};

std::vector<EventIndex>
Advisor::hostAccesses(llvm::function_ref<bool(const Event &)> Test) const {
  std::vector<EventIndex> Accesses = Events.eventsOn(Memory);
  std::erase_if(Accesses, [&](EventIndex E) {
    return Events[E].Kind != EventKind::HostAccess || !Test(Events[E]);
  });
  return Accesses;
}

/// Within one life of the allocation. `Earlier` is sorted.
bool Advisor::follows(llvm::ArrayRef<EventIndex> Later,
                      llvm::ArrayRef<EventIndex> Earlier) const {
  bool Found = false;
  Events.walkBack(Later, {}, [&](EventIndex Index) {
    Found |= std::ranges::binary_search(Earlier, Index);
    return !Found && !(Events[Index].Kind == EventKind::Allocate &&
                       useOf(Events[Index], Memory));
  });
  return Found;
}

bool Advisor::anyGpuUse(llvm::function_ref<bool(const Use &)> Test) const {
  return llvm::any_of(Work, [&](EventIndex Index) {
    return llvm::any_of(Events[Index].Uses, [&](const Use &U) {
      return U.Allocation == Memory && Test(U);
    });
  });
}

/// The GPU reads it, then the host, then the GPU again, and nobody writes.
bool Advisor::keepsBeingRead() const {
  const std::vector<EventIndex> Writes =
      hostAccesses([&](const Event &E) { return useOf(E, Memory)->Writes; });
  std::vector<EventIndex> Reads = hostAccesses([&](const Event &E) {
    return Where.isSweep(E, Memory) && !useOf(E, Memory)->Writes;
  });
  std::erase_if(Reads, [&](EventIndex Read) { return !follows(Read, Work); });
  return !anyGpuUse([](const Use &U) { return U.Writes; }) &&
         !follows(Writes, Work) && follows(Work, Reads);
}

/// A sum that every thread adds to must stay on the GPU, so it does not count.
bool Advisor::bounces() const {
  if (anyGpuUse([](const Use &U) { return U.Reads && U.Writes; }))
    return false;
  const bool GpuWrites = anyGpuUse([](const Use &U) { return U.Writes; });
  return llvm::any_of(hostAccesses([&](const Event &E) {
                        return GpuWrites || useOf(E, Memory)->Writes;
                      }),
                      [&](EventIndex Access) {
                        return llvm::any_of(Work, [&](EventIndex Launch) {
                          return shareLoop(Events, *Events[Access].Site,
                                           *Events[Launch].Site,
                                           /*Innermost=*/false) &&
                                 follows(Launch, Access) &&
                                 follows(Access, Launch);
                        });
                      });
}

bool Advisor::offer(const HintSite &S, const std::string &Function,
                    const std::string &Reason) {
  Change C;
  C.By = Pass::Advise;
  C.Summary = "advise the driver: " + Reason;
  C.Insertions = {S.At.insert(
      "umguard::" + Function + "(" + print(S.Pointer) + ");",
      static_cast<char>(std::toupper(Reason[0])) + Reason.substr(1) + ".")};
  C.Verify = reachesMemory(Events, S, /*Exclusively=*/true);
  return Out.propose(std::move(C));
}

void Advisor::adviseReadMostly() {
  const auto First = llvm::find_if(Where.demands(), [&](const Demand &D) {
    return !D.ByHost && D.allocations() == std::set{Memory};
  });
  if (First == Where.demands().end())
    return;
  EventSet Writes;
  for (const EventIndex Index : Events.eventsOn(Memory))
    if (Events[Index].Kind == EventKind::Allocate ||
        useOf(Events[Index], Memory)->Writes)
      Writes.insert(Index);
  const std::string Why =
      placeHint(Out.Now, Where, *First, Writes, [&](const HintSite &S) {
        return !S.Range &&
               offer(S, "adviseReadMostly",
                     "both sides only read " + Name + " from here on");
      });
  if (Why.empty())
    Where.recordCopies(Memory);
  else
    Out.refuse(Pass::Advise, Events.stack(First->Site).front(),
               "no advice for " + Name, Why);
}

void Advisor::adviseKeepOnHost() {
  const Stack &Frames = Events.stack(*Events.allocation(Memory).Site);
  for (const InsertionPoint &At :
       insertionPointsAround(Out.Now, Frames, Side::After))
    for (const Expr &Pointer : nameAllocation(Out.Now, Events, Memory, At))
      if (offer(
              {At, Pointer, std::nullopt, {Memory}, false}, "adviseKeepOnHost",
              "both sides touch " + Name + " in every round, so it stays put"))
        return;
  Out.refuse(Pass::Advise, Frames.front(), "no advice for " + Name,
             "no place near its allocation can name it");
}

void Advisor::run() {
  // More than a few values are too slow to reach across the bus.
  constexpr std::uint64_t LargestFlag = 256;
  const trace::Allocation &A = Events.allocation(Memory);
  if (Work.empty() || A.Escaped ||
      Where.hasHint(Memory, [](HintKind) { return true; }))
    return;
  if (A.Site && A.Size && *A.Size <= LargestFlag && bounces())
    adviseKeepOnHost();
  else if (keepsBeingRead())
    adviseReadMostly();
}

} // namespace

void planAdvice(Plan &Out, Residency &Where) {
  // Advice against writes needs every write in view.
  if (!Out.Now.isComplete())
    return;
  for (AllocationIndex Memory = 0;
       Memory < Where.events().facts().Allocations.size(); ++Memory)
    Advisor(Out, Where, Memory).run();
}

} // namespace umguard::rewrite
