// Repairs a host access without a wait, by telling the driver that the pending
// work has no claim on the memory.

#include "passes/rewrite/passes/PairedAttach.h"
#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/passes/TaskAttach.h"
#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/program/Violation.h"
#include "passes/rewrite/safety/AttachSafety.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

class AttachPlanner {
public:
  AttachPlanner(Plan &Out, const PlatformView &Limited)
      : Out(Out), Now(Out.Now), Events(Limited.Events),
        Violations(findViolations(Now, Limited)) {}

  void run();

private:
  /// Null if only the CPU uses the memory.
  const Event *firstWork(AllocationIndex Memory) const;
  std::string obstacle(AllocationIndex Memory) const;
  bool helps(const Violation &V, AllocationIndex Memory) const;
  bool followsNeededSync(const Violation &V) const;
  Change describe(AllocationIndex Memory, std::string Summary,
                  bool ForHost) const;
  bool offerFlag(AllocationIndex Memory);
  bool offerAttach(AllocationIndex Memory, const InsertionPoint &At);
  bool offer(AllocationIndex Memory);

  Plan &Out;
  const Snapshot &Now;
  const EventGraph &Events;
  const std::vector<Violation> Violations;
};

const Event *AttachPlanner::firstWork(AllocationIndex Memory) const {
  const std::vector<EventIndex> Work = gpuUses(Events, Memory);
  return Work.empty() ? nullptr : &Events[Work.front()];
}

std::string AttachPlanner::obstacle(AllocationIndex Memory) const {
  if (std::string Why = whyStreamsAreUnknown(Now, Events, Memory); !Why.empty())
    return Why;
  if (Events.allocation(Memory).Initial != AttachKind::Global)
    return "the program manages its attachment itself";
  for (const EventIndex Index : gpuUses(Events, Memory)) {
    const Event &Work = Events[Index];
    if (!Events.facts().Streams[*Work.Stream].Site)
      return inQuotes(Work.Name) + " uses it on the default stream";
    if (Work.Stream != firstWork(Memory)->Stream)
      return "several streams use it";
  }
  return "";
}

/// Work on the memory's own stream goes on excluding the CPU. A sync can deal
/// with that, but not with other threads or inside a host function.
bool AttachPlanner::helps(const Violation &V, AllocationIndex Memory) const {
  const Event *Own = firstWork(Memory);
  auto IsForeign = [&](EventIndex Work) {
    return !Own || Events[Work].Stream != Own->Stream;
  };
  return llvm::any_of(V.Accesses, [&](EventIndex Index) {
    const Event &Access = Events[Index];
    if (!useOf(Access, Memory))
      return false;
    return Access.ConflictsAcrossThreads || Access.InHostFunction
               ? llvm::any_of(Access.Conflicts, IsForeign)
               : llvm::all_of(Access.Conflicts, IsForeign);
  });
}

/// An earlier access races with the same work, so a sync has to come first.
bool AttachPlanner::followsNeededSync(const Violation &V) const {
  const Event &Access = Events[V.Accesses.front()];
  if (Access.ConflictsAcrossThreads || Access.InHostFunction ||
      !Out.runs(Pass::Sync))
    return false;
  return llvm::any_of(Violations, [&](const Violation &Earlier) {
    const Event &First = Events[Earlier.Accesses.front()];
    return Earlier.Accesses.front() < V.Accesses.front() &&
           std::ranges::includes(Earlier.Conflicts, V.Conflicts) &&
           !First.ConflictsAcrossThreads &&
           llvm::all_of(
               V.Conflicts,
               [&](EventIndex Work) {
                 const Use *Shared =
                     useOf(Events[Work], First.Uses.front().Allocation);
                 return Shared && Earlier.Accesses.size() == 1 &&
                        !Shared->Ambiguous;
               });
  });
}

Change AttachPlanner::describe(AllocationIndex Memory, std::string Summary,
                               bool ForHost) const {
  Change C;
  C.By = Pass::Attach;
  C.Summary = std::move(Summary);
  std::set<std::string> Sites;
  for (const Violation &V : Violations)
    if (helps(V, Memory)) {
      Sites.insert(Events.siteKey(V.Site));
      C.Repairs.push_back(Events.stack(V.Site).front().location());
    }
  const Location Allocation =
      Events.stack(*Events.allocation(Memory).Site).front().location();
  C.Verify = [=, Before = countConflicts(Events, Sites)](const Snapshot &After,
                                                         ChangeId Self) {
    const std::string Why = verifyAttaches(
        After, Self, ForHost ? std::optional(Allocation) : std::nullopt);
    return Why.empty() &&
                   countConflicts(After.limited()->Events, Sites) >= Before
               ? "an attach would not repair the access"
               : Why;
  };
  return C;
}

/// Enough where no GPU work uses the memory, or the program attaches it first.
bool AttachPlanner::offerFlag(AllocationIndex Memory) {
  const trace::Allocation &A = Events.allocation(Memory);
  std::optional<Replacement> Flag = allocateForHost(Now, Events.stack(*A.Site));
  if (!Flag || llvm::any_of(allocatedByCall(Events, *A.Site),
                            [&](AllocationIndex Other) {
                              return firstWork(Other) &&
                                     !hasAttach(Events, Other);
                            }))
    return false;
  const std::string Why = firstWork(Memory) ? "the CPU's until it is attached"
                                            : "only the CPU uses it";
  Change C = describe(
      Memory, "allocate " + inQuotes(A.Name) + " for the host: " + Why, true);
  Flag->Text += " /* " + Why + " */";
  C.Replacements = {std::move(*Flag)};
  return Out.propose(std::move(C));
}

bool AttachPlanner::offerAttach(AllocationIndex Memory,
                                const InsertionPoint &At) {
  const trace::Allocation &A = Events.allocation(Memory);
  const Event *Work = firstWork(Memory);
  const std::optional<Rematerialized> Stream =
      Work ? nameStream(Now, Events, *Work, At) : std::nullopt;
  const std::vector<Expr> Names = nameAllocation(Now, Events, Memory, At);
  if (Names.empty() || (Work && !Stream) ||
      !surelyPrecedes(Now, Events.stack(*A.Site), At))
    return false;
  // A helper that serves other memory too cannot take the attach.
  bool SolePath = true;
  for (const AllocationIndex Other : allocatedByCall(Events, *A.Site)) {
    const SiteIndex Site = *Events.allocation(Other).Site;
    const Stack &Frames = Events.stack(Site);
    const bool Shares = llvm::any_of(Frames, [&](const Position &Frame) {
      return Now.functionAt(Frame) == At.In &&
             llvm::is_contained(Events.stack(*A.Site), Frame);
    });
    if (Shares && (!obstacle(Other).empty() || !firstWork(Other) != !Work))
      return false;
    SolePath &= Shares;
  }
  const std::string Name = print(Names.front());
  const std::string On = Stream ? print(Stream->Value) : "";
  const std::string Why =
      "nly " + (Work ? inQuotes(On) : "the CPU") + " uses " + inQuotes(Name);
  // Until the attach, another thread's kernel would own the new memory.
  const std::optional<Replacement> Flag =
      SolePath ? allocateForHost(Now, Events.stack(*A.Site)) : std::nullopt;
  for (const bool ForHost : {Flag.has_value(), false}) {
    Change C = describe(Memory, "attach the memory, since o" + Why, ForHost);
    C.Insertions = {
        At.insert(Work ? "umguard::attachToStream(" + Name + ", " + On + ");"
                       : "umguard::attachToHost(" + Name + ");",
                  "O" + Why + ", so other GPU work need not block the CPU."),
        At.insert("umguard::syncStreamIfLimited(" + On + ");")};
    if (ForHost)
      C.Replacements = {*Flag};
    if (Out.propose(std::move(C)))
      return true;
  }
  return false;
}

bool AttachPlanner::offer(AllocationIndex Memory) {
  if (offerFlag(Memory))
    return true;
  if (hasAttach(Events, Memory) || anyKernelPolls(Events))
    return false;
  // As soon as both the memory and its stream exist.
  std::vector<SiteIndex> Creations = {*Events.allocation(Memory).Site};
  if (const Event *Work = firstWork(Memory))
    Creations.push_back(*Events.facts().Streams[*Work->Stream].Site);
  for (const SiteIndex Created : Creations)
    for (const InsertionPoint &At :
         insertionPointsAround(Now, Events.stack(Created), Side::After))
      if (At.Loops == loopsAround(Now, Events.stack(Creations.front())) &&
          offerAttach(Memory, At))
        return true;
  return false;
}

void AttachPlanner::run() {
  std::set<std::string> Settled;
  for (const Violation &V : Violations)
    for (const EventIndex Access : V.Accesses)
      for (const Use &U : Events[Access].Uses) {
        const AllocationIndex Memory = U.Allocation;
        if (!helps(V, Memory) || followsNeededSync(V) ||
            !Settled.insert(Events.allocationKey(Memory)).second)
          continue;
        const std::string Why = obstacle(Memory);
        if ((Why.empty() && offer(Memory)) ||
            offerPairedAttach(Out, Events, Violations, Memory) ||
            offerTaskAttach(Out, Events, Violations, Memory))
          continue;
        Out.refuse(Pass::Attach, Events.stack(V.Site).front(),
                   "cannot attach " + inQuotes(Events.allocation(Memory).Name),
                   !Why.empty() ? Why
                   : hasAttach(Events, Memory)
                       ? "the program attaches it itself"
                       : "no place near its allocation can spell the attach");
      }
}

} // namespace

void planAttaches(Plan &Out) {
  if (const PlatformView *Limited = Out.Now.limited();
      Limited && Limited->Selected)
    AttachPlanner(Out, *Limited).run();
}

} // namespace umguard::rewrite
