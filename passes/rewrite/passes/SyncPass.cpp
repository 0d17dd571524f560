// Repairs a host access with the narrowest wait that covers it, outside as many
// loops as possible.

#include "common/report/Advice.h"
#include "passes/rewrite/passes/Passes.h"
#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/placement/SyncHabit.h"
#include "passes/rewrite/placement/SyncPoints.h"
#include "passes/rewrite/placement/SyncSpelling.h"
#include "passes/rewrite/safety/SyncSafety.h"
#include "passes/rewrite/safety/UntracedUses.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// Whether the stream is the default one, or a local that has its last value
/// before the point is first reached.
bool isSettledAt(const Snapshot &Now, const Expr &Stream,
                 const InsertionPoint &At) {
  if (Stream.Op != Expr::Name || !Stream.Var || Stream.Var->Global)
    return Stream.isNumber(0);
  Stack Declared = At.Frames;
  Declared.front().Offset = Stream.Var->Scope.Begin;
  const Statement &Outermost = *At.In->statementsAt(At.At->Range.Begin).back();
  return loopsAround(Now, Declared) == 0 &&
         !At.In->changes(Stream, {Outermost.Range.Begin, At.In->Range.End});
}

class SyncPlanner {
public:
  SyncPlanner(Plan &Out, const PlatformView &On)
      : Out(Out), Now(Out.Now), On(On), Events(On.Events),
        Violations(findViolations(Now, On)), Coverage(Now, On),
        Likely(Coverage), Deadlocks(Now, Events), Habits(Now, Events),
        Speller(Now), IsPlainProgram(isPlain(Events)) {}

  void run();

private:
  std::string obstacle(const Violation &V);
  bool isMeasured(const Violation &V) const;
  EventSet racingNear(const Violation &V, const InsertionPoint &At,
                      const EventSet &Pending) const;
  bool waitBefore(const Violation &V, llvm::ArrayRef<InsertionPoint> Points,
                  const EventSet &Pending);
  bool waitByHabit(const Violation &V, const EventSet &Pending,
                   unsigned MostLoops);
  bool waitAfter(const Violation &V, SiteIndex Launch, const EventSet &Pending);
  bool canFollowInOwnCode(const Violation &V, const EventSet &Pending) const;
  bool offer(const Violation &V, const InsertionPoint &At,
             const EventSet &Pending, bool ByStream);
  bool isEvident(const Violation &V, const InsertionPoint &At,
                 const std::optional<Expr> &Stream);
  bool offerCode(Change C, const InsertionPoint &At, const std::string &Code,
                 const std::string &Reason, const PlannedWait &Record);
  void record(PlannedWait Wait, const InsertionPoint &At);
  Change describe(const Violation &V, const InsertionPoint &At,
                  const EventSet &Pending) const;
  void repair(const Violation &V);
  void refuse(const Violation &V, const std::string &Why);

  Plan &Out;
  const Snapshot &Now;
  const PlatformView &On;
  const EventGraph &Events;
  std::vector<Violation> Violations;
  llvm::DenseMap<SiteIndex, const Violation *> BySite;
  SyncCoverage Coverage;
  /// Also counts a wait for the callers of its function, early exits aside.
  SyncCoverage Likely;
  DeadlockCheck Deadlocks;
  SyncHabits Habits;
  SyncSpeller Speller;
  const bool IsPlainProgram;
};

/// Why no sync can repair the violation, wherever it goes, or "".
std::string SyncPlanner::obstacle(const Violation &V) {
  std::set<SiteIndex> Checked;
  for (const EventIndex Pending : llvm::reverse(V.Conflicts))
    if (Checked.insert(*Events[Pending].Site).second)
      if (std::string Why = Deadlocks.whyWorkMayStall(Pending); !Why.empty())
        return Why;
  return whyLaunchMayIntervene(Now, Events, V);
}

/// Whether the program takes the distance of the accessed memory from other
/// memory. Then a kernel may get to it through a pointer to that.
bool SyncPlanner::isMeasured(const Violation &V) const {
  if (!Now.takesDistances())
    return false;
  std::set<AllocationIndex> Accessed;
  for (const EventIndex Access : V.Accesses)
    for (const Use &U : Events[Access].Uses)
      Accessed.insert(U.Allocation);
  return llvm::any_of(Accessed, [&](AllocationIndex Memory) {
    return Events.allocation(Memory).Site &&
           llvm::any_of(reachesOf(Now, Events, Memory),
                        std::mem_fn(&Reach::IsMeasured));
  });
}

/// The pending work that races with this access, or with those that come right
/// after it. One unconditional sync then serves them all.
EventSet SyncPlanner::racingNear(const Violation &V, const InsertionPoint &At,
                                 const EventSet &Pending) const {
  if (isMeasured(V))
    return Pending;
  EventSet Found = Coverage.racing(V, Pending);
  for (const SiteIndex Site :
       Events.sitesInside(At.file(), nearbyStatements(At)))
    if (const Violation *Next = BySite.lookup(Site))
      for (const EventIndex Index : Coverage.racing(*Next, Next->Conflicts))
        if (Pending.contains(Index))
          Found.insert(Index);
  return Found;
}

Change SyncPlanner::describe(const Violation &V, const InsertionPoint &At,
                             const EventSet &Pending) const {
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
  std::set<Conflict> Pairs;
  for (const EventIndex Index : Pending)
    Pairs.emplace(Events.siteKey(V.Site), Events.siteKey(*Events[Index].Site));
  const std::size_t Which = &On - Now.views().data();
  const char *Failure =
      Access.InHostFunction           ? advice::InHostFunction
      : Access.ConflictsAcrossThreads ? advice::AcrossThreads
      : Events.stack(V.Site) == Events.stack(*Events[*Pending.rbegin()].Site)
          ? "the launch and the access are in the body of one macro"
          : "no sync that can be inserted covers every path";
  C.Verify = [Pairs, Which, Failure](const Snapshot &After, ChangeId) {
    const auto &Left = After.views()[Which].Events.conflicts();
    return llvm::any_of(Pairs, [&](const auto &P) { return Left.contains(P); })
               ? Failure
               : "";
  };
  return C;
}

/// See `Change::IsEvident`. A point before the access is known to cover it.
bool SyncPlanner::isEvident(const Violation &V, const InsertionPoint &At,
                            const std::optional<Expr> &Stream) {
  return IsPlainProgram && !Deadlocks.mayAnyWorkStall() && !At.In->IsTemplate &&
         !At.In->IsLambda && (!Stream || isSettledAt(Now, *Stream, At)) &&
         (At.Where == Side::Before ||
          (At.At->Is == Statement::Simple && !holds(Events, At, V.Site)));
}

/// Puts the wait in front of the change's other insertions.
bool SyncPlanner::offerCode(Change C, const InsertionPoint &At,
                            const std::string &Code, const std::string &Reason,
                            const PlannedWait &Record) {
  C.Insertions.insert(C.Insertions.begin(), At.insert(Code, Reason));
  if (const std::optional<Expr> Test = preconditionAt(Now, At);
      Test && C.Insertions.size() == 1) {
    Change Rarer = C;
    Rarer.IsEvident = false;
    Rarer.Insertions.front().Condition = print(*Test);
    if (Out.propose(std::move(Rarer)))
      return true;
  }
  if (!Out.propose(std::move(C)))
    return false;
  record(Record, At);
  return true;
}

void SyncPlanner::record(PlannedWait Wait, const InsertionPoint &At) {
  Coverage.add(Wait);
  Likely.add(Wait);
  if (!Wait.Before)
    return;
  Stack Frames = At.Frames;
  Frames.front().Offset = At.At->Range.Begin;
  for (const InsertionPoint &Outer :
       allPointsAround(Now, Stack(Frames.begin() + 1, Frames.end()),
                       Side::Before, Api::None))
    if (Outer.At == Outer.In->statementsAt(Outer.Frames[0].Offset).front() &&
        surelyRuns(Now,
                   llvm::ArrayRef(Frames).drop_back(Outer.Frames.size()))) {
      Wait.Before = Outer.region(Now);
      Likely.add(Wait);
    }
}

bool SyncPlanner::offer(const Violation &V, const InsertionPoint &At,
                        const EventSet &Pending, bool ByStream) {
  const EventSet Always =
      Now.index(*At.file()).Sees != Api::Runtime || Now.request().SelfContained
          ? Pending
          : racingNear(V, At, Pending);
  const std::optional<Expr> Stream =
      ByStream ? soleStream(Now, Events, Always.empty() ? Pending : Always, At)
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
  C.IsEvident = isEvident(V, At, Stream);
  if (Always.empty()) {
    C.Summary += ", on a device without concurrent access";
    return offerCode(C, At, waitIfLimited(Stream),
                     "Without concurrent access, wait for " +
                         inQuotes(Last.Name) + " first.",
                     Record);
  }
  C.Summary = describe(V, At, Always).Summary;
  if (Stream && !soleStream(Now, Events, Pending, At))
    C.Insertions = {At.insert(waitIfLimited(std::nullopt))};
  return llvm::any_of(
      Speller.plainWaits(At, Stream), [&](const SpeltWait &Wait) {
        C.SurelyCompiles = Wait.SurelyCompiles && C.Insertions.empty();
        return offerCode(C, At, Wait.Code, "W" + C.Summary.substr(1) + ".",
                         Record);
      });
}

bool SyncPlanner::waitBefore(const Violation &V,
                             llvm::ArrayRef<InsertionPoint> Points,
                             const EventSet &Pending) {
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

bool SyncPlanner::waitAfter(const Violation &V, SiteIndex Launch,
                            const EventSet &Pending) {
  EventSet Own;
  for (const EventIndex Index : Pending)
    if (Events[Index].Site == Launch)
      Own.insert(Index);
  return llvm::any_of(pointsAfterLaunch(Now, Events, V, Launch),
                      [&](const InsertionPoint &At) {
                        return offer(V, At, Own, /*ByStream=*/true) ||
                               offer(V, At, Own, /*ByStream=*/false);
                      });
}

bool SyncPlanner::canFollowInOwnCode(const Violation &V,
                                     const EventSet &Pending) const {
  return llvm::all_of(Pending, [&](EventIndex Work) {
    const std::vector<InsertionPoint> Points =
        pointsAfterLaunch(Now, Events, V, *Events[Work].Site);
    return !Points.empty() && !Now.isInFramework(Points.front().Frames);
  });
}

/// In a file that waits right after its other launches, this one's wait was
/// most likely forgotten there.
bool SyncPlanner::waitByHabit(const Violation &V, const EventSet &Pending,
                              unsigned MostLoops) {
  const SiteIndex Launch = *Events[*Pending.rbegin()].Site;
  if (llvm::any_of(Pending,
                   [&](EventIndex E) { return Events[E].Site != Launch; }) ||
      (!Now.request().SelfContained && Coverage.racing(V, Pending).empty()))
    return false;
  for (const InsertionPoint &At : pointsAfterLaunch(Now, Events, V, Launch)) {
    const bool IsCall = At.At == At.In->statementsAt(At.Frames[0].Offset)[0];
    if (!IsCall || At.Loops > MostLoops || Now.isInFramework(At.Frames) ||
        !otherCallers(Events, At).empty())
      continue;
    if (const libraries::Wait Usual = Habits.usualWait(At);
        Usual != libraries::Wait::None &&
        offer(V, At, Pending, /*ByStream=*/Usual == libraries::Wait::Stream))
      return true;
  }
  return false;
}

void SyncPlanner::refuse(const Violation &V, const std::string &Why) {
  Out.refuse(Pass::Sync, Events.stack(V.Site).front(),
             "cannot repair this access with a sync", Why);
}

void SyncPlanner::repair(const Violation &V) {
  if (const std::string Why = obstacle(V); !Why.empty())
    return refuse(V, Why);
  const EventSet Pending = Coverage.uncovered(V);
  if (Pending.empty())
    return;
  // The trial will tell, and leave it to the next round if it remains.
  if (Likely.uncovered(V).empty()) {
    Out.Changes.back().IsEvident = false;
    return;
  }
  std::vector<InsertionPoint> Points =
      pointsBeforeAccess(Now, Events, Coverage, V, Pending);
  if (!Points.empty() && Now.isInFramework(Points.front().Frames) &&
      canFollowInOwnCode(V, Pending))
    Points.clear();
  if (waitByHabit(V, Pending, Points.empty() ? ~0U : Points.front().Loops) ||
      waitBefore(V, Points, Pending))
    return;

  const std::size_t Changes = Out.Changes.size();
  const std::pair CoveredBefore(Coverage, Likely);
  std::set<SiteIndex> Awaited;
  for (const EventIndex Index : Pending) {
    const SiteIndex Launch = *Events[Index].Site;
    if (!Awaited.insert(Launch).second || waitAfter(V, Launch, Pending))
      continue;
    // Waits for only some of the launches would cost time and repair nothing.
    Out.Changes.resize(Changes);
    std::tie(Coverage, Likely) = CoveredBefore;
    return refuse(V, "no statement can go between " +
                         inQuotes(Events[Index].Name) + " and the access: " +
                         whyNoInsertionPoint(Now, Events.stack(Launch)));
  }
}

void SyncPlanner::run() {
  // A wait behind a launch may make others needless, so those come first.
  std::ranges::stable_partition(Violations, [&](const Violation &V) {
    return pointsBeforeAccess(Now, Events, Coverage, V, V.Conflicts).empty();
  });
  for (const Violation &V : Violations)
    BySite[V.Site] = &V;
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
