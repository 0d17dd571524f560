// Moves the rows of a window to the CPU and back, in a loop whose launches use
// the whole matrix.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/HintPlacement.h"
#include "passes/rewrite/placement/Window.h"
#include "passes/rewrite/program/Violation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace umguard::rewrite {
namespace {

/// The window's rows as an argument for `umguard/hints.h`, or "".
std::string spellRows(const Snapshot &Now, const Window &Part,
                      const Stack &Frames, const InsertionPoint &At) {
  const CountedLoop &Rows = *Part.Rows->Counts;
  std::vector<std::string> Arguments;
  for (const Expr &Value :
       {Part.Element->Pointer, Part.RowLength, Rows.First, Rows.Limit}) {
    const std::optional<Rematerialized> Here =
        rematerialize(Now, {Value, Frames, Part.Element->MayBeSkipped}, At);
    if (!Here)
      return "";
    Arguments.push_back(print(Here->Value));
  }
  return "umguard::matrixRows(" + llvm::join(Arguments, ", ") + ")";
}

/// The first launch on the memory in a loop around the site.
std::optional<SiteIndex> launchInLoop(const EventGraph &Events, SiteIndex Site,
                                      AllocationIndex Memory) {
  for (const EventIndex Index : Events.eventsOn(Memory))
    if (const Event &E = Events[Index];
        E.Kind == EventKind::Launch && !E.Captured &&
        shareLoop(Events, Site, *E.Site, /*Innermost=*/false))
      return E.Site;
  return std::nullopt;
}

void offerRows(Plan &Out, const EventGraph &Events, const Demand &D,
               const Window &Part, SiteIndex Launch) {
  const Stack &Frames = Events.stack(D.Site);
  const std::vector<InsertionPoint> Around =
      insertionPointsAround(Out.Now, Frames, Side::Before);
  const auto Fetch = llvm::find_if(
      Around, [&](const InsertionPoint &At) { return At.At == Part.Rows; });
  if (Fetch == Around.end() || !otherCallers(Events, *Fetch).empty())
    return;
  const std::vector<InsertionPoint> AtLaunch =
      insertionPointsAround(Out.Now, Events.stack(Launch), Side::Before);
  const auto Return = llvm::find_if(AtLaunch, [&](const InsertionPoint &At) {
    return At.In == Fetch->In && At.Loops == Fetch->Loops;
  });
  if (Return == AtLaunch.end())
    return;
  Insertion ToHost = Fetch->insert(
      "umguard::moveToHost(", "Bring back only the rows that the CPU uses.");
  Insertion ToDevice = Return->insert("umguard::prefetchToDevice(",
                                      "Return the rows that the CPU has used.");
  ToHost.Item = spellRows(Out.Now, Part, Frames, *Fetch);
  ToDevice.Item = spellRows(Out.Now, Part, Frames, *Return);
  if (ToHost.Item.empty() || ToDevice.Item.empty())
    return;
  ToHost.Tail = ToDevice.Tail = ");";
  Change C;
  C.By = Pass::Prefetch;
  C.Summary = "move the rows of " + inQuotes(print(Part.Element->Pointer)) +
              " that the CPU uses, and no others";
  C.Insertions = {std::move(ToHost), std::move(ToDevice)};
  C.Verify = reachesMemory(Events, {*Fetch, {}, std::nullopt, D.allocations()});
  Out.propose(std::move(C));
}

} // namespace

void planWindows(Plan &Out, const Residency &Where) {
  const EventGraph &Events = Where.events();
  // A hint on the default stream would hold up any other.
  if (Events.facts().Streams.size() > 1 || anyKernelPolls(Events))
    return;
  for (AllocationIndex Memory = 0; Memory < Events.facts().Allocations.size();
       ++Memory) {
    if (Where.hasHint(Memory, [](HintKind) { return true; }) ||
        Where.isCopied(Memory))
      continue;
    std::map<SiteIndex, Demand> Looks;
    for (const EventIndex Index : Events.eventsOn(Memory))
      if (const Event &E = Events[Index];
          E.Kind == EventKind::HostAccess && !Where.isSweep(E, Memory) &&
          E.Sweep && !Where.isSmall(*useOf(E, Memory)))
        Looks.try_emplace(*E.Site, Demand{*E.Site, /*ByHost=*/true, {}})
            .first->second.Uses.emplace_back(Index, useOf(E, Memory));
    std::set<const Statement *> Served;
    for (const auto &[Site, D] : Looks) {
      const std::optional<Window> Part =
          windowAt(Out.Now, Events.stack(Site).front());
      const std::optional<SiteIndex> Launch =
          launchInLoop(Events, Site, Memory);
      if (Part && Launch && !overlapsGpuWork(Events, D) &&
          Served.insert(Part->Rows).second)
        offerRows(Out, Events, D, *Part, *Launch);
    }
  }
}

} // namespace umguard::rewrite
