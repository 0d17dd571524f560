// Drops the old contents of a buffer that the next kernel overwrites, in place
// of copying them to the GPU. Unlike the other hints, a wrong one loses data.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/HintPlacement.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// Why the launch's statement may need the old contents, in any of its callers.
std::string obstacle(const EventGraph &Events, const InsertionPoint &At,
                     const PointerUse &Through) {
  for (const SiteIndex Site : Events.sites()) {
    if (!holds(Events, At, Site))
      continue;
    for (const EventIndex Index : Events.eventsAt(Site)) {
      const Event &E = Events[Index];
      if (!E.IsKernel || Events.stack(Site).front() != At.Frames.front())
        return "the launch's statement does more than launch";
      if (E.InCapture || E.Threaded)
        return "a capture or another thread may be under way";
      if (!E.Stream ||
          Events.facts().Streams[*E.Stream].Model.Kind == StreamKind::Legacy)
        return "the legacy stream cannot discard";
      const auto Own = llvm::find_if(E.Uses, [&](const Use &U) {
        return U.Through && U.Through->Pointer == Through.Pointer;
      });
      if (!E.FootprintComplete || Own == E.Uses.end() || Own->Ambiguous ||
          !Own->Through->Overwrites || Own->Through->Optional ||
          llvm::count_if(E.Uses, [&](const Use &U) {
            return U.Allocation == Own->Allocation;
          }) != 1)
        return "some launch here may need the old contents";
    }
  }
  return "";
}

bool fillsAllocation(const EventGraph &Events, const Demand &D) {
  return llvm::all_of(D.Uses, [&](const auto &Entry) {
    const Use &U = *Entry.second;
    const std::optional<std::uint64_t> Size =
        Events.allocation(U.Allocation).Size;
    return U.Begin == 0 && Size && U.End >= static_cast<std::int64_t>(*Size);
  });
}

/// The range and the stream as the arguments of a hint, or nothing. All of the
/// instantiations of a template must agree on them.
std::string argumentsAt(const Snapshot &Now, const EventGraph &Events,
                        const Demand &D, const InsertionPoint &At) {
  const auto &[Index, U] = D.Uses.front();
  const bool Exact =
      !fillsAllocation(Events, D) || !otherCallers(Events, At).empty();
  const std::optional<Rematerialized> Stream =
      nameStream(Now, Events, Events[Index], At);
  std::set<std::string> Spellings;
  for (const Call *C : callsOf(Now, Events, Events[Index])) {
    const ArgumentPart *Pointer = findPart(*C, U->Through->Pointer);
    const std::optional<Extent> Range = extentAt(*C, *U->Through, Exact);
    if (!Stream || !Range || C->MayBeSkipped ||
        !llvm::all_of(std::array{Pointer->Value, Range->Begin, Range->End},
                      [&](const Expr &Value) {
                        const auto Same =
                            rematerialize(Now, {Value, At.Frames}, At);
                        return Same && print(Same->Value) == print(Value);
                      }))
      return "";
    Spellings.insert(printRange(Pointer->Value, Range) + ", " +
                     print(Stream->Value));
  }
  return Spellings.size() == 1 ? *Spellings.begin() : "";
}

std::string offer(Plan &Out, Residency &Where, const Demand &D) {
  const EventGraph &Events = Where.events();
  const auto &[Index, U] = D.Uses.front();
  const std::vector<InsertionPoint> Points =
      insertionPointsAround(Out.Now, Events.stack(D.Site), Side::Before);
  if (!Out.Now.isComplete() || Events.allocation(U->Allocation).Escaped)
    return "code that was not analysed may use it";
  if (Points.empty() || Points.front().Frames != Events.stack(D.Site) ||
      Points.front().At->Is != Statement::Simple)
    return "no statement can go right in front of the launch";
  const InsertionPoint &At = Points.front();
  if (std::string Why = obstacle(Events, At, *U->Through); !Why.empty())
    return Why;
  const std::string Arguments = argumentsAt(Out.Now, Events, D, At);
  Change C;
  C.By = Pass::Discard;
  const std::string Reason = inQuotes(Events[Index].Name) + " overwrites " +
                             inQuotes(Events.allocation(U->Allocation).Name);
  C.Summary = "discard the old contents, since " + Reason;
  C.Insertions = {At.insert("umguard::discardAndPrefetch(" + Arguments + ");",
                            Reason + ", so the old contents need not move.")};
  C.Verify =
      reachesMemory(Events, {At, {}, std::nullopt, D.allocations(), false});
  if (Arguments.empty() || !Out.propose(std::move(C)))
    return "its exact range cannot be spelt in front of the launch";
  Where.recordMove(D, At, /*Whole=*/true);
  return "";
}

} // namespace

void planDiscards(Plan &Out, Residency &Where) {
  const EventGraph &Events = Where.events();
  for (const Demand &D : Where.demands()) {
    const Use &First = *D.Uses.front().second;
    if (D.ByHost || !First.Through || !First.Through->Overwrites ||
        Where.isSmall(First) ||
        Where.hasHint(First.Allocation, [](HintKind) { return true; }))
      continue;
    // It pays only where the host holds contents, and in each round of a loop.
    const bool InLoop = shareLoop(Events, D.Site, D.Site, /*Innermost=*/true);
    if (llvm::none_of(Where.sources(D).value_or(EventSet()),
                      [&](EventIndex Source) {
                        const Event &E = Events[Source];
                        return E.Kind == EventKind::HostAccess &&
                               (!InLoop || shareLoop(Events, D.Site, *E.Site,
                                                     /*Innermost=*/true));
                      }))
      continue;
    if (const std::string Why = offer(Out, Where, D); !Why.empty())
      Out.refuse(Pass::Discard, Events.stack(D.Site).front(),
                 "no discard of " +
                     inQuotes(Events.allocation(First.Allocation).Name),
                 Why);
  }
}

} // namespace umguard::rewrite
