// Repairs a host access with the narrowest wait that covers it, outside as many
// loops as possible.

#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/placement/SyncSpelling.h"
#include "passes/rewrite/program/Violation.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

using Work = std::set<EventIndex>;

/// Whether the two would race even on a device with concurrent access.
bool races(const EventGraph &Events, const Event &Access,
           const Event &Pending) {
  for (const Use &Host : Access.Uses) {
    if (Events.allocation(Host.Allocation).Escaped &&
        Pending.Kind == EventKind::Launch && !Pending.FootprintComplete)
      return true;
    for (const Use &Gpu : Pending.Uses) {
      const bool Apart = extentOf(Host) && extentOf(Gpu) &&
                         (*Host.End <= *Gpu.Begin || *Gpu.End <= *Host.Begin);
      if (Host.Allocation == Gpu.Allocation && (Host.Writes || Gpu.Writes) &&
          !Apart)
        return true;
    }
  }
  return false;
}

/// The place's statement, and the few after it up to one that may take time.
Span nearby(const InsertionPoint &At) {
  constexpr unsigned MaxStatements = 4;
  Span Near{At.offset(), At.offset()};
  unsigned Count = 0;
  for (const Statement &S : At.In->Statements) {
    if (S.Range.Begin < Near.End || S.Range.End > At.At->SequenceEnd)
      continue;
    Near.End = S.Range.End;
    if (++Count == MaxStatements || S.Is == Statement::Loop ||
        llvm::any_of(At.In->Calls, [&](const Call &C) {
          return !C.IsSystem && S.Range.contains(C.Offset);
        }))
      break;
  }
  return Near;
}

/// In a loop, `if (due && *flag)` needs the wait only in the rounds that are
/// due.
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

bool mayHoldLock(const Snapshot &Now, const Stack &Frames) {
  return llvm::any_of(Frames, [&](const Position &At) {
    const Function *In = Now.functionAt(At);
    return In && llvm::any_of(In->Calls, [&](const Call &C) {
             return C.IsSystem && C.Offset < At.Offset &&
                    (C.Callee.ends_with("_lock") ||
                     C.Callee.starts_with("lock"));
           });
  });
}

/// Whether the caller's file also calls the place's function with nothing that
/// the trace records, as with ordinary memory.
bool hasQuietCall(const Snapshot &Now, const EventGraph &Events,
                  const InsertionPoint &At) {
  const FileDraft *File = At.Frames[1].File;
  auto IsQuiet = [&](const Call &C) {
    return C.Callee == At.In->Name && !C.IsSystem &&
           llvm::none_of(Events.sites(), [&](SiteIndex Site) {
             return llvm::any_of(Events.stack(Site), [&](const Position &P) {
               return P.File == File && C.isAt(P.Offset);
             });
           });
  };
  return File &&
         llvm::any_of(Now.index(*File).Functions, [&](const auto &Entry) {
           return llvm::any_of(Entry.second.Calls, IsQuiet);
         });
}

/// A wait that has been planned: in front of a region, or behind a launch.
struct PlannedWait {
  std::optional<Region> Before;
  std::optional<SiteIndex> Behind;
  /// It waits on a device with concurrent access too, for one stream or all.
  bool Always = false;
  std::optional<trace::StreamIndex> AlwaysFor;
};

class SyncPlanner {
public:
  SyncPlanner(Plan &Out, const PlatformView &On)
      : Out(Out), Now(Out.Now), On(On), Events(On.Events),
        Violations(findViolations(Now, On)) {
    if (const PlatformView *Concurrent = Now.concurrent())
      Races = conflictingSites(Concurrent->Events);
  }

  void run();

private:
  std::string obstacle(const Violation &V) const;
  Work reaching(const Violation &V, Work Open,
                llvm::ArrayRef<PlannedWait> Waits) const;
  Work uncovered(const Violation &V) const;
  Work racingNear(const Violation &V, const InsertionPoint &At,
                  const Work &Pending) const;
  Work racing(const Violation &V, const Work &Pending) const;
  bool isSharedHelper(const InsertionPoint &At) const;
  std::optional<InsertionPoint> beforeTimer(const InsertionPoint &At) const;
  std::vector<InsertionPoint> pointsBefore(const Violation &V,
                                           const Work &Pending) const;
  bool waitBefore(const Violation &V, llvm::ArrayRef<InsertionPoint> Points,
                  const Work &Pending);
  bool waitAfter(const Violation &V, SiteIndex Launch, const Work &Pending);
  std::optional<Expr> soleStream(const Work &Pending,
                                 const InsertionPoint &At) const;
  bool offer(const Violation &V, const InsertionPoint &At, const Work &Pending,
             bool ByStream);
  bool offerCode(Change C, const InsertionPoint &At, const std::string &Code,
                 const std::string &Reason, PlannedWait Record);
  Change describe(const Violation &V, const InsertionPoint &At,
                  const Work &Pending) const;
  void repair(const Violation &V);
  void refuse(const Violation &V, const std::string &Why);

  Plan &Out;
  const Snapshot &Now;
  const PlatformView &On;
  const EventGraph &Events;
  std::multiset<std::pair<std::string, std::string>> Races;
  std::vector<Violation> Violations;
  std::vector<PlannedWait> Planned;
};

std::string SyncPlanner::obstacle(const Violation &V) const {
  for (const EventIndex Index : V.Conflicts) {
    const Event &Pending = Events[Index];
    if (Pending.PollsHost)
      return inQuotes(Pending.Name) +
             " may be waiting for the CPU, so a sync could hang; keep all that "
             "the CPU touches meanwhile in pinned memory (cudaHostAlloc)";
    // A lock that both sides take may keep the other thread from launching.
    if (Pending.Threaded &&
        llvm::any_of(V.Accesses,
                     [&](EventIndex Access) {
                       return Events[Access].ConflictsAcrossThreads &&
                              Events[Access].Threaded;
                     }) &&
        !(mayHoldLock(Now, Events.stack(V.Site)) &&
          mayHoldLock(Now, Events.stack(*Pending.Site))))
      return "another thread may launch " + inQuotes(Pending.Name) +
             " at any time; give each thread its own memory and stream, or use "
             "pinned memory";
  }
  return "";
}

/// The part of `Open` from which a path leads to the access past no wait.
Work SyncPlanner::reaching(const Violation &V, Work Open,
                           llvm::ArrayRef<PlannedWait> Waits) const {
  std::vector<Region> Barriers;
  for (const PlannedWait &Wait : Waits) {
    if (Wait.Before)
      Barriers.push_back(*Wait.Before);
    std::erase_if(Open,
                  [&](EventIndex E) { return Events[E].Site == Wait.Behind; });
  }
  if (Barriers.empty())
    return Open;
  Work Reached;
  Events.walkBack(V.Accesses, Barriers, [&](EventIndex Earlier) {
    if (Open.contains(Earlier))
      Reached.insert(Earlier);
    return Reached.size() < Open.size();
  });
  return Reached;
}

Work SyncPlanner::racing(const Violation &V, const Work &Pending) const {
  Work Found;
  for (const EventIndex Index : Pending)
    if (On.Target.ConcurrentAccess ||
        Races.contains(
            {Events.siteKey(V.Site), Events.siteKey(*Events[Index].Site)}) ||
        llvm::any_of(V.Accesses, [&](EventIndex Access) {
          return races(Events, Events[Access], Events[Index]);
        }))
      Found.insert(Index);
  return Found;
}

/// A wait that a device with concurrent access skips does not cover a race.
Work SyncPlanner::uncovered(const Violation &V) const {
  Work Open = reaching(V, V.Conflicts, Planned);
  std::map<std::optional<trace::StreamIndex>, Work> Racing;
  for (const EventIndex Index : racing(V, V.Conflicts))
    Racing[Events[Index].Stream].insert(Index);
  for (const auto &[Stream, Own] : Racing) {
    std::vector<PlannedWait> Waits = Planned;
    std::erase_if(Waits, [&, On = Stream](const PlannedWait &Wait) {
      return !Wait.Always || (Wait.AlwaysFor && Wait.AlwaysFor != On);
    });
    Open.merge(reaching(V, Own, Waits));
  }
  return Open;
}

/// With the races of the accesses that come next, so that one wait serves all.
Work SyncPlanner::racingNear(const Violation &V, const InsertionPoint &At,
                             const Work &Pending) const {
  Work Found = racing(V, Pending);
  const Span Near = nearby(At);
  for (const Violation &Next : Violations)
    if (Events.isInside(Next.Site, At.file(), Near))
      for (const EventIndex Index : racing(Next, Next.Conflicts))
        if (Pending.contains(Index))
          Found.insert(Index);
  return Found;
}

/// Accessors, callbacks and helpers also run where no wait is needed.
bool SyncPlanner::isSharedHelper(const InsertionPoint &At) const {
  if (At.Frames.size() == 1)
    return false;
  const Outline &Text = At.file()->current();
  return At.In->IsLambda || At.In->Statements.size() == 1 ||
         Text.lineEnd(At.In->Range.Begin) >= At.In->Range.End ||
         hasQuietCall(Now, Events, At) ||
         llvm::any_of(otherCallers(Events, At), [&](SiteIndex Site) {
           return llvm::all_of(Events.eventsAt(Site), [&](EventIndex E) {
             return Events[E].Conflicts.empty();
           });
         });
}

/// `cudaEventElapsedTime` fails until the work ends, so it needs the wait too.
std::optional<InsertionPoint>
SyncPlanner::beforeTimer(const InsertionPoint &At) const {
  for (const Call &C : llvm::reverse(At.In->Calls)) {
    if (C.Offset >= At.offset() ||
        !llvm::StringRef(C.Callee).contains("EventElapsedTime"))
      continue;
    Stack Frames = At.Frames;
    Frames.front().Offset = C.Offset;
    for (const InsertionPoint &Timer :
         insertionPointsAround(Now, Frames, Side::Before, Api::Driver))
      if (Timer.In == At.In && Timer.At->SequenceEnd > At.offset() &&
          Timer.Loops <= At.Loops)
        return Timer;
    break;
  }
  return std::nullopt;
}

/// Those that cover all the pending work, best first.
std::vector<InsertionPoint>
SyncPlanner::pointsBefore(const Violation &V, const Work &Pending) const {
  if (llvm::any_of(V.Accesses, [&](EventIndex Access) {
        return Events[Access].InHostFunction;
      }))
    return {};
  auto Covers = [&](const InsertionPoint &At) {
    return reaching(V, Pending, PlannedWait{At.region(Now), {}, false, {}})
        .empty();
  };
  std::vector<InsertionPoint> Points;
  for (const InsertionPoint &At : insertionPointsAround(
           Now, Events.stack(V.Site), Side::Before, Api::Driver)) {
    if (!Covers(At))
      continue;
    if (std::optional<InsertionPoint> Timer = beforeTimer(At);
        Timer && Covers(*Timer))
      Points.push_back(std::move(*Timer));
    Points.push_back(At);
  }
  std::ranges::stable_sort(Points, {}, [&](const InsertionPoint &At) {
    return std::pair(At.Loops, isSharedHelper(At));
  });
  return Points;
}

std::optional<Expr> SyncPlanner::soleStream(const Work &Pending,
                                            const InsertionPoint &At) const {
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
    const bool Alone = llvm::all_of(Events.facts().Events, [&](const Event &E) {
      return !E.Stream || E.Stream == Last.Stream;
    });
    return Alone ? std::nullopt : std::optional(Expr::number(0));
  }
  std::optional<Rematerialized> Name = nameStream(Now, Events, Last, At);
  return Name ? std::optional(std::move(Name->Value)) : std::nullopt;
}

Change SyncPlanner::describe(const Violation &V, const InsertionPoint &At,
                             const Work &Pending) const {
  const Event &Access = Events[V.Accesses.front()];
  const Use &Touched = Access.Uses.front();
  // The allocation's name may be that of a local in some allocator.
  const std::string &Name = Events.allocation(Touched.Allocation).Name;
  const bool Known = At.file()->current().mentions(At.In->Range, Name);
  Change C;
  C.By = Pass::Sync;
  C.Summary = "wait for " + inQuotes(Events[*Pending.rbegin()].Name) +
              " before the CPU " + (Touched.Writes ? "writes " : "reads ") +
              (Known ? inQuotes(Name) : "managed memory");
  C.Repairs = {Events.stack(V.Site).front().location()};
  std::set<std::pair<std::string, std::string>> Pairs;
  for (const EventIndex Index : Pending)
    Pairs.emplace(Events.siteKey(V.Site), Events.siteKey(*Events[Index].Site));
  const std::size_t Which = &On - Now.views().data();
  const char *Failure =
      Access.ConflictsAcrossThreads
          ? "another thread may launch after any sync; hold one lock from the "
            "launch to the end of the access"
      : Events.stack(V.Site) == Events.stack(*Events[*Pending.rbegin()].Site)
          ? "the launch and the access are in the body of one macro"
          : "no sync that can be inserted covers every path";
  C.Verify = [Pairs, Which, Failure](const Snapshot &After, ChangeId) {
    const auto Left = conflictingSites(After.views()[Which].Events);
    return llvm::any_of(Pairs, [&](const auto &P) { return Left.contains(P); })
               ? Failure
               : "";
  };
  return C;
}

/// Puts the wait in front of the change's other insertions.
bool SyncPlanner::offerCode(Change C, const InsertionPoint &At,
                            const std::string &Code, const std::string &Reason,
                            PlannedWait Record) {
  C.Insertions.insert(C.Insertions.begin(), At.insert(Code, Reason));
  if (const std::optional<Expr> Test = preconditionAt(Now, At);
      Test && C.Insertions.size() == 1) {
    Change Rarer = C;
    Rarer.Insertions.front().Condition = print(*Test);
    if (Out.propose(std::move(Rarer)))
      return true;
  }
  if (!Out.propose(std::move(C)))
    return false;
  Planned.push_back(std::move(Record));
  return true;
}

bool SyncPlanner::offer(const Violation &V, const InsertionPoint &At,
                        const Work &Pending, bool ByStream) {
  const Work Always =
      Now.index(*At.file()).Sees != Api::Runtime || Now.request().SelfContained
          ? Pending
          : racingNear(V, At, Pending);
  const std::optional<Expr> Stream =
      ByStream ? soleStream(Always.empty() ? Pending : Always, At)
               : std::nullopt;
  if (ByStream && !Stream)
    return false;
  const Event &Last = Events[*(Always.empty() ? Pending : Always).rbegin()];
  PlannedWait Record{
      {}, {}, !Always.empty(), Stream ? Last.Stream : std::nullopt};
  if (At.Where == Side::After)
    Record.Behind = Last.Site;
  else
    Record.Before = At.region(Now);

  Change C = describe(V, At, Pending);
  if (Always.empty()) {
    C.Summary += ", on a device without concurrent access";
    return offerCode(C, At, waitIfLimited(Stream),
                     "Without concurrent access, wait for " +
                         inQuotes(Last.Name) + " first.",
                     Record);
  }
  C.Summary = describe(V, At, Always).Summary;
  if (Stream && !soleStream(Pending, At))
    C.Insertions = {At.insert(waitIfLimited(std::nullopt))};
  return llvm::any_of(
      plainWaits(Now, At, Stream), [&](const std::string &Code) {
        return offerCode(C, At, Code, "W" + C.Summary.substr(1) + ".", Record);
      });
}

bool SyncPlanner::waitBefore(const Violation &V,
                             llvm::ArrayRef<InsertionPoint> Points,
                             const Work &Pending) {
  // A device sync waits for the current device alone.
  const bool OneDevice = llvm::all_of(Pending, [&](EventIndex Index) {
    return Events[Index].Device == Events[V.Accesses.front()].Device;
  });
  while (!Points.empty()) {
    const llvm::ArrayRef<InsertionPoint> Level =
        Points.take_while([&](const InsertionPoint &At) {
          return At.Loops == Points.front().Loops;
        });
    for (const bool ByStream : {true, false})
      for (const InsertionPoint &At : Level)
        if ((ByStream || OneDevice) && offer(V, At, Pending, ByStream))
          return true;
    Points = Points.drop_front(Level.size());
  }
  return false;
}

/// For an access that has no statement in front of it, as in a loop's test.
bool SyncPlanner::waitAfter(const Violation &V, SiteIndex Launch,
                            const Work &Pending) {
  Work Own;
  for (const EventIndex Index : Pending)
    if (Events[Index].Site == Launch)
      Own.insert(Index);
  std::vector<InsertionPoint> Points = insertionPointsAround(
      Now, Events.stack(Launch), Side::After, Api::Driver);
  std::erase_if(Points, [&](const InsertionPoint &At) {
    const bool IsLaunch =
        At.Frames == Events.stack(Launch) && At.At->Is == Statement::Simple;
    return !IsLaunch && holds(Events, At, V.Site);
  });
  std::ranges::stable_sort(Points, {}, &InsertionPoint::Loops);
  return llvm::any_of(Points, [&](const InsertionPoint &At) {
    return offer(V, At, Own, /*ByStream=*/true) ||
           offer(V, At, Own, /*ByStream=*/false);
  });
}

void SyncPlanner::refuse(const Violation &V, const std::string &Why) {
  Out.refuse(Pass::Sync, Events.stack(V.Site).front(),
             "cannot repair this access with a sync", Why);
}

void SyncPlanner::repair(const Violation &V) {
  if (const std::string Why = obstacle(V); !Why.empty())
    return refuse(V, Why);
  const Work Pending = uncovered(V);
  if (Pending.empty() || waitBefore(V, pointsBefore(V, Pending), Pending))
    return;
  const std::size_t Changes = Out.Changes.size(), Waits = Planned.size();
  std::set<SiteIndex> Awaited;
  for (const EventIndex Index : Pending) {
    const SiteIndex Launch = *Events[Index].Site;
    if (!Awaited.insert(Launch).second || waitAfter(V, Launch, Pending))
      continue;
    // Waits for only some of the launches would cost time and repair nothing.
    Out.Changes.resize(Changes);
    Planned.resize(Waits);
    return refuse(V, "no statement can go between " +
                         inQuotes(Events[Index].Name) + " and the access: " +
                         whyNoInsertionPoint(Now, Events.stack(Launch)));
  }
}

void SyncPlanner::run() {
  // A wait behind a launch may make others needless, so those come first.
  std::ranges::stable_partition(Violations, [&](const Violation &V) {
    return pointsBefore(V, V.Conflicts).empty();
  });
  for (const Violation &V : Violations)
    repair(V);
}

} // namespace

void planSyncs(Plan &Out) {
  // What one platform needs often serves the next, so they take turns.
  for (const PlatformView &On : Out.Now.views())
    if (On.Selected && Out.Changes.empty())
      SyncPlanner(Out, On).run();
}

} // namespace umguard::rewrite
