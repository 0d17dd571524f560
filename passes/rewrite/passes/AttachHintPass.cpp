// A Jetson without concurrent access has no prefetch, but takes an attach as
// one. This hands memory to the host for a sweep, and back for the next launch.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/HintPlacement.h"
#include "passes/rewrite/program/Violation.h"
#include "passes/rewrite/safety/AttachSafety.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

std::string obstacle(const Snapshot &Now, const EventGraph &Events,
                     AllocationIndex Memory) {
  if (std::string Why = whyStreamsAreUnknown(Now, Events, Memory); !Why.empty())
    return Why;
  if (anyKernelPolls(Events) ||
      llvm::any_of(Events.eventsOn(Memory), [&](EventIndex Index) {
        const Event &E = Events[Index];
        return E.Threaded || E.InHostFunction || !E.Conflicts.empty();
      }))
    return "the CPU and the GPU may be at work together";
  return "";
}

/// An attach on the work's own stream needs no wait, if no other uses the data.
std::optional<Rematerialized> soleStream(const Snapshot &Now,
                                         const EventGraph &Events,
                                         const Demand &D,
                                         const InsertionPoint &At) {
  const Event &First = Events[D.Uses.front().first];
  for (const AllocationIndex Memory : D.allocations())
    for (const EventIndex Work : gpuUses(Events, Memory))
      if (Events[Work].Stream != First.Stream)
        return std::nullopt;
  return nameStream(Now, Events, First, At);
}

/// An attach to the GPU is of no use to memory that is never the host's.
std::string verifyAttachHint(const Snapshot &After, ChangeId Self) {
  const EventGraph &Events = After.limited()->Events;
  for (const EventIndex Index : Events.eventsOf(Self))
    for (const Use &U : Events[Index].Uses)
      if (Events[Index].Kind == EventKind::Attach &&
          Events.allocation(U.Allocation).Initial != AttachKind::Host &&
          llvm::none_of(Events.eventsOn(U.Allocation), [&](EventIndex Other) {
            return Events[Other].Attach == AttachKind::Host;
          }))
        return "it cannot be handed to the host";
  return verifyAttaches(After, Self, std::nullopt);
}

bool offerAttachHint(Plan &Out, Residency &Where, const Demand &D,
                     const HintSite &S) {
  const EventGraph &Events = Where.events();
  const std::optional<Rematerialized> Stream =
      D.ByHost ? std::nullopt : soleStream(Out.Now, Events, D, S.At);
  const std::string To = D.ByHost ? "CPU" : "GPU";
  Change C;
  C.By = Pass::AttachHint;
  C.Summary = "hand " + inQuotes(print(S.Pointer)) + " to the " + To;
  const std::string Reason =
      "On a Jetson, this moves the data to the " + To + ".";
  C.Insertions = {S.At.insert(
      (D.ByHost ? "umguard::attachToHost(" : "umguard::attachGlobal(") +
          print(S.Pointer) + streamArgument(Stream) + ");",
      Reason)};
  if (!Stream)
    C.Insertions.push_back(S.At.insert("umguard::syncStreamIfLimited();"));
  C.Verify = verifyAttachHint;
  if (S.Range || !Out.propose(std::move(C)))
    return false;
  Where.recordMove(D, S.At, /*Whole=*/true);
  return true;
}

void offerFlag(Plan &Out, const EventGraph &Events, AllocationIndex Memory) {
  const trace::Allocation &A = Events.allocation(Memory);
  const Position &At = Events.stack(*A.Site).front();
  const std::optional<Replacement> Flag =
      allocateForHost(Out.Now, Events.stack(*A.Site));
  if (!Flag)
    return;
  Change C;
  C.By = Pass::AttachHint;
  C.Summary = "allocate " + inQuotes(A.Name) + " for the host";
  C.Replacements = {*Flag};
  C.Verify = [Loc = At.location()](const Snapshot &After, ChangeId Self) {
    return verifyAttaches(After, Self, Loc);
  };
  Out.propose(std::move(C));
}

} // namespace

void planAttachHints(Plan &Out) {
  if (!Out.Now.limited())
    return;
  const EventGraph &Events = Out.Now.limited()->Events;
  Residency Where(Out.Now, Events);
  std::set<AllocationIndex> Swept, Handed;
  for (const Demand &D : Where.demands())
    if (D.ByHost)
      Swept.merge(D.allocations());
  for (const Demand &D : Where.demands()) {
    const std::set<AllocationIndex> Memory = D.allocations();
    const std::optional<EventSet> Sources = Where.sources(D);
    if (!Sources || llvm::any_of(Memory, [&](AllocationIndex One) {
          return !Swept.contains(One) || hasAttach(Events, One) ||
                 Events.allocation(One).Initial == AttachKind::Host;
        }))
      continue;
    std::string Why;
    for (const AllocationIndex One : Memory)
      if (Why.empty())
        Why = obstacle(Out.Now, Events, One);
    if (Why.empty())
      Why = placeHint(Out.Now, Where, D, *Sources, [&](const HintSite &S) {
        return offerAttachHint(Out, Where, D, S);
      });
    if (!Why.empty())
      Out.refuse(Pass::AttachHint, Events.stack(D.Site).front(),
                 "no attach of " +
                     inQuotes(Events.allocation(*Memory.begin()).Name),
                 Why);
    else if (!D.ByHost)
      Handed.insert(Memory.begin(), Memory.end());
  }
  for (const AllocationIndex Memory : Handed)
    offerFlag(Out, Events, Memory);
}

} // namespace umguard::rewrite
