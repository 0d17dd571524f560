#include "passes/rewrite/placement/SyncPoints.h"

#include "passes/rewrite/placement/Naming.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

namespace {

/// Whether the caller's file also calls the point's function with nothing that
/// the trace records, as with ordinary memory.
bool hasUntracedCall(const Snapshot &Now, const EventGraph &Events,
                     const InsertionPoint &At) {
  const FileDraft *File = At.Frames[1].File;
  auto IsQuiet = [&](const Call &C) {
    return C.Callee == At.In->Name && !C.IsSystem &&
           llvm::all_of(std::array{C.Offset, C.Spelt}, [&](unsigned Offset) {
             return Events.sitesInside(File, {Offset, Offset + 1}).empty();
           });
  };
  return File &&
         llvm::any_of(Now.index(*File).Functions, [&](const auto &Entry) {
           return llvm::any_of(Entry.second.Calls, IsQuiet);
         });
}

/// Accessors, callbacks and helpers also run where no wait is needed.
bool isSharedHelper(const Snapshot &Now, const EventGraph &Events,
                    const InsertionPoint &At) {
  if (At.Frames.size() == 1)
    return false;
  const Outline &Text = At.file()->current();
  return At.In->IsLambda || At.In->Statements.size() == 1 ||
         Text.lineEnd(At.In->Range.Begin) >= At.In->Range.End ||
         hasUntracedCall(Now, Events, At) ||
         llvm::any_of(otherCallers(Events, At), [&](SiteIndex Site) {
           return llvm::all_of(Events.eventsAt(Site), [&](EventIndex E) {
             return Events[E].Conflicts.empty();
           });
         });
}

/// `cudaEventElapsedTime` fails until the work ends, so it needs the wait too.
std::optional<InsertionPoint> beforeTimer(const Snapshot &Now,
                                          const InsertionPoint &At) {
  for (const unsigned Offset : llvm::reverse(At.In->Timers)) {
    if (Offset >= At.offset())
      continue;
    Stack Frames = At.Frames;
    Frames.front().Offset = Offset;
    for (const InsertionPoint &Timer :
         allPointsAround(Now, Frames, Side::Before, Api::Driver))
      if (Timer.In == At.In && Timer.At->SequenceEnd > At.offset() &&
          Timer.Loops <= At.Loops)
        return Timer;
    break;
  }
  return std::nullopt;
}

/// Leaves a framework's headers alone, if the user's code has a point.
void preferOwnCode(const Snapshot &Now, std::vector<InsertionPoint> &Points) {
  auto IsForeign = [&](const InsertionPoint &At) {
    return Now.isInFramework(At.Frames);
  };
  if (!llvm::all_of(Points, IsForeign))
    std::erase_if(Points, IsForeign);
}

} // namespace

std::vector<InsertionPoint> pointsBeforeAccess(const Snapshot &Now,
                                               const EventGraph &Events,
                                               const SyncCoverage &Coverage,
                                               const Violation &V,
                                               const EventSet &Pending) {
  if (llvm::any_of(V.Accesses, [&](EventIndex Access) {
        return Events[Access].InHostFunction;
      }))
    return {};
  auto Covers = [&](const InsertionPoint &At) {
    return Coverage.covers(At.region(Now), V, Pending);
  };
  std::vector<InsertionPoint> Points;
  for (const InsertionPoint &At :
       allPointsAround(Now, Events.stack(V.Site), Side::Before, Api::Driver)) {
    if (!Covers(At))
      continue;
    if (std::optional<InsertionPoint> Timer = beforeTimer(Now, At);
        Timer && Covers(*Timer))
      Points.push_back(std::move(*Timer));
    Points.push_back(At);
  }
  preferOwnCode(Now, Points);
  if (Points.size() > 1)
    std::stable_partition(Points.begin(), Points.end(),
                          [&](const InsertionPoint &At) {
                            return !isSharedHelper(Now, Events, At);
                          });
  std::ranges::stable_sort(Points, {}, &InsertionPoint::Loops);
  return Points;
}

std::vector<InsertionPoint> pointsAfterLaunch(const Snapshot &Now,
                                              const EventGraph &Events,
                                              const Violation &V,
                                              SiteIndex Launch) {
  std::vector<InsertionPoint> Points =
      allPointsAround(Now, Events.stack(Launch), Side::After, Api::Driver);
  std::erase_if(Points, [&](const InsertionPoint &At) {
    const bool IsLaunch =
        At.Frames == Events.stack(Launch) && At.At->Is == Statement::Simple;
    return !IsLaunch && holds(Events, At, V.Site);
  });
  preferOwnCode(Now, Points);
  std::ranges::stable_sort(Points, {}, &InsertionPoint::Loops);
  return Points;
}

std::optional<Expr> soleStream(const Snapshot &Now, const EventGraph &Events,
                               const EventSet &Pending,
                               const InsertionPoint &At) {
  const Event &Last = Events[*Pending.rbegin()];
  const bool Adjacent = At.Where == Side::After &&
                        At.Frames == Events.stack(*Last.Site) &&
                        At.Loops == loopsAround(Now, At.Frames);
  if (!Last.Stream ||
      (!Adjacent && (Events.facts().Streams[*Last.Stream].Merged ||
                     llvm::any_of(Pending, [&](EventIndex E) {
                       return Events[E].Stream != Last.Stream;
                     }))))
    return std::nullopt;
  const trace::StreamInfo &Info = Events.facts().Streams[*Last.Stream];
  if (Info.Model.Kind == StreamKind::Legacy && !Info.Merged) {
    // Where there is no other stream, a device sync is the usual way to say it.
    return Events.facts().Streams.size() == 1 ? std::nullopt
                                              : std::optional(Expr::number(0));
  }
  std::optional<Rematerialized> Name = nameStream(Now, Events, Last, At);
  return Name ? std::optional(std::move(Name->Value)) : std::nullopt;
}

std::optional<Expr> preconditionAt(const Snapshot &Now,
                                   const InsertionPoint &At) {
  const unsigned Offset = At.Frames.front().Offset;
  if (At.Loops == 0 || At.Where != Side::Before ||
      At.At->Is == Statement::Loop ||
      At.At != At.In->statementsAt(Offset).front())
    return std::nullopt;
  for (const Precondition &P : At.In->Preconditions)
    if (P.Range.contains(Offset))
      if (std::optional<Rematerialized> Test =
              rematerialize(Now, {P.Test, At.Frames, true}, At))
        return std::move(Test->Value);
  return std::nullopt;
}

Span nearbyStatements(const InsertionPoint &At) {
  constexpr unsigned MaxStatements = 4;
  Span Near{At.offset(), At.offset()};
  unsigned Count = 0;
  for (const Statement &S : At.In->statementsFrom(Near.End)) {
    if (S.Range.Begin < Near.End || S.Range.End > At.At->SequenceEnd)
      continue;
    Near.End = S.Range.End;
    if (++Count == MaxStatements || S.Is == Statement::Loop ||
        At.In->callsUserCode(S.Range))
      break;
  }
  return Near;
}

} // namespace umguard::rewrite
