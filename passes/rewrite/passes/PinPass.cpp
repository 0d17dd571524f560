// Repairs a host access that no sync can, by allocating pinned memory instead
// of managed memory on a device without concurrent access.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/program/Violation.h"
#include "passes/rewrite/safety/AttachSafety.h"
#include "passes/rewrite/safety/UncompiledCode.h"
#include "passes/rewrite/safety/UntracedUses.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

namespace {

/// Room for flags and parameters. Arrays would slow their kernels down.
constexpr std::uint64_t LargestPinnedByDefault = 4096;

class PinPlanner {
public:
  PinPlanner(Plan &Out, const PlatformView &Limited)
      : Out(Out), Now(Out.Now), Events(Limited.Events),
        Violations(findViolations(Now, Limited)) {}

  void run();

private:
  bool racesEverywhere(const Violation &V) const;
  bool isSmall(AllocationIndex Memory) const;
  bool renameCall(const Position &At,
                  llvm::function_ref<bool(const Call &)> Test,
                  llvm::StringRef From, llvm::StringRef To, Change &C) const;
  std::string renameReleases(AllocationIndex Memory, Change &C) const;
  std::string offer(AllocationIndex Memory);

  Plan &Out;
  const Snapshot &Now;
  const EventGraph &Events;
  const std::vector<Violation> Violations;
};

/// Pinned memory would hide such a race, and not repair it.
bool PinPlanner::racesEverywhere(const Violation &V) const {
  const PlatformView *Concurrent = Now.concurrent();
  return !Concurrent ||
         countConflicts(Concurrent->Events, {Events.siteKey(V.Site)}) > 0;
}

bool PinPlanner::isSmall(AllocationIndex Memory) const {
  const std::optional<std::uint64_t> Size = Events.allocation(Memory).Size;
  return Size && *Size <= LargestPinnedByDefault;
}

/// Fails unless the text at the position spells the callee as `From`.
bool PinPlanner::renameCall(const Position &At,
                            llvm::function_ref<bool(const Call &)> Test,
                            llvm::StringRef From, llvm::StringRef To,
                            Change &C) const {
  const std::vector<const Call *> Calls = Now.callsAt(At, Test);
  if (Calls.empty() || !Now.request().MayEdit(At.File->path()) ||
      Now.index(*At.File).Sees != Api::Runtime)
    return false;
  for (const Call *Made : Calls) {
    if (!Made->NameRange ||
        At.File->current()
                .text()
                .slice(Made->NameRange->Begin, Made->NameRange->End)
                .ltrim(':') != From)
      return false;
    C.Replacements.push_back({At.File, *Made->NameRange, To.str()});
  }
  return true;
}

/// `cudaFree` fails on pinned memory, so each call that may get it is renamed.
/// Returns why that cannot be done, or "".
std::string PinPlanner::renameReleases(AllocationIndex Memory,
                                       Change &C) const {
  const std::vector<const Reach *> Pointers = reachesOf(Now, Events, Memory);
  if (Events.allocation(Memory).Escaped || Pointers.empty())
    return "code that was not analysed may free it";
  std::vector<Position> Releases;
  for (const EventIndex Index : Events.eventsOn(Memory))
    if (Events[Index].Kind == EventKind::Free)
      Releases.push_back(Events.stack(*Events[Index].Site).front());
  for (const Reach *Pointer : Pointers) {
    if (std::string Why = whyOutsidersMayGet(Now, Events, Memory, *Pointer);
        !Why.empty())
      return Why;
    if (Pointer->MayBeAttached)
      return "the program attaches it itself";
    if (Pointer->IsInspected)
      return "the program asks CUDA about it, and may expect managed memory";
    for (const Location &Release : Pointer->Releases)
      Releases.push_back(positionOf(Now.files(), Release));
  }
  for (const Position &At : Releases)
    if (!renameCall(At, std::mem_fn(&Call::freesMemory), "cudaFree",
                    "umguard::freeManagedOrPinned", C))
      return "it is freed by a call that cannot be renamed";
  return UncompiledCode(Now).mentions([](llvm::StringRef Word) {
    const libraries::Description &Callee = describeFunction(Word);
    return Callee.has(libraries::Role::Freed) &&
           Callee.Frees == libraries::Resource::Managed;
  })
             ? "code that this build leaves out may free it"
             : "";
}

std::string PinPlanner::offer(AllocationIndex Memory) {
  const trace::Allocation &A = Events.allocation(Memory);
  if (!A.Site)
    return "it is a __managed__ variable";
  const std::vector<AllocationIndex> Siblings =
      allocatedByCall(Events, *A.Site);
  const bool AllSmall =
      llvm::all_of(Siblings, [&](AllocationIndex One) { return isSmall(One); });
  if (!AllSmall && !Out.runs(Pass::PinLarge))
    return "it may be larger than 4 KiB, and kernels reach pinned memory more "
           "slowly; --passes=+pin-large accepts that";
  Change C;
  C.By = AllSmall && Out.runs(Pass::Pin) ? Pass::Pin : Pass::PinLarge;
  C.Summary =
      "pin " + inQuotes(A.Name) + " on a device without concurrent access";
  auto AllocatesWithoutFlags = [](const Call &Made) {
    return Made.allocates(libraries::Resource::Managed) &&
           Made.ArgumentRanges.size() == 2;
  };
  if (!renameCall(Events.stack(*A.Site).front(), AllocatesWithoutFlags,
                  "cudaMallocManaged", "umguard::mallocManagedOrPinned", C))
    return "it comes from no plain call of cudaMallocManaged";
  for (const AllocationIndex One : Siblings)
    if (std::string Why = renameReleases(One, C); !Why.empty())
      return Why;

  std::set<std::string> Sites;
  for (const Violation &V : Violations)
    if (llvm::any_of(V.Accesses,
                     [&](EventIndex E) { return useOf(Events[E], Memory); })) {
      Sites.insert(Events.siteKey(V.Site));
      C.Repairs.push_back(Events.stack(V.Site).front().location());
    }
  C.Verify = [Sites, Before = countConflicts(Events, Sites)](
                 const Snapshot &After, ChangeId) {
    return countConflicts(After.limited()->Events, Sites) < Before
               ? ""
               : "pinned memory would not repair the access";
  };
  return Out.propose(std::move(C)) ? "" : "the edit was withdrawn";
}

void PinPlanner::run() {
  std::set<Location> Settled;
  for (const Violation &V : Violations) {
    if (racesEverywhere(V))
      continue;
    for (const EventIndex Access : V.Accesses)
      for (const Use &U : Events[Access].Uses) {
        const trace::Allocation &A = Events.allocation(U.Allocation);
        if (!Settled
                 .insert(
                     Events.stack(A.Site.value_or(V.Site)).front().location())
                 .second)
          continue;
        if (const std::string Why = offer(U.Allocation); !Why.empty())
          Out.refuse(Pass::Pin, Events.stack(V.Site).front(),
                     "cannot pin " + inQuotes(A.Name), Why);
      }
  }
}

} // namespace

void planPins(Plan &Out) {
  if (const PlatformView *Limited = Out.Now.limited();
      Limited && Limited->Selected)
    PinPlanner(Out, *Limited).run();
}

} // namespace umguard::rewrite
