// Repairs a host access with the narrowest wait that covers it, outside as many
// loops as possible.

#include "passes/rewrite/Naming.h"
#include "passes/rewrite/Plan.h"
#include "passes/rewrite/Violation.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

using Work = std::set<EventIndex>;

/// Whether the two would race even on a device with concurrent access.
bool races(const Event &Access, const Event &Pending) {
  for (const Use &Host : Access.Uses)
    for (const Use &Gpu : Pending.Uses) {
      const bool Apart = extentOf(Host) && extentOf(Gpu) &&
                         (*Host.End <= *Gpu.Begin || *Gpu.End <= *Host.Begin);
      if (Host.Allocation == Gpu.Allocation && (Host.Writes || Gpu.Writes) &&
          !Apart)
        return true;
    }
  return false;
}

/// The user's checking macro, where it can be used without changing how the
/// function ends.
std::string checkerAt(const Snapshot &Now, const Place &At) {
  if (!At.In->Checkers.empty()) {
    const auto Later = llvm::find_if(At.In->Checkers, [&](const Checker &C) {
      return C.Offset > At.offset();
    });
    return (Later == At.In->Checkers.begin() ? Later : Later - 1)->Name;
  }
  std::string Name;
  for (const auto &[Range, Other] : Now.index(*At.file()).Functions)
    if (At.In->MayThrow && Range.Begin < At.offset() && !Other.Checkers.empty())
      Name = Other.Checkers.back().Name;
  return Name;
}

std::string plainWait(Api Sees, const std::optional<Expr> &Stream) {
  const std::string Prefix = Sees == Api::Maca     ? "mc"
                             : Sees == Api::Driver ? "cu"
                                                   : "cuda";
  if (Stream)
    return Prefix + "StreamSynchronize(" + print(*Stream) + ")";
  return Prefix + (Sees == Api::Driver ? "Ctx" : "Device") + "Synchronize()";
}

std::string waitIfLimited(const std::optional<Expr> &Stream) {
  if (!Stream)
    return "umguard::syncDeviceIfLimited();";
  return "umguard::syncStreamIfLimited(" +
         (Stream->isNumber(0) ? "" : print(*Stream)) + ");";
}

class SyncPlanner {
public:
  SyncPlanner(Plan &Out, const View &On)
      : Out(Out), Now(Out.Now), On(On), Events(On.Events) {
    if (const View *Concurrent = Now.concurrent())
      Races = conflictingSites(Concurrent->Events);
  }

  void run();

private:
  std::string obstacle(const Violation &V) const;
  Work reaching(const Violation &V, llvm::ArrayRef<Region> Barriers) const;
  Work racing(const Violation &V, const Work &Pending) const;
  bool isBusyPlace(const Place &At) const;
  std::optional<Place> beforeTimer(const Place &At) const;
  std::vector<Place> placesBefore(const Violation &V,
                                  const Work &Pending) const;
  bool waitBefore(const Violation &V, llvm::ArrayRef<Place> Places,
                  const Work &Pending);
  bool waitAfter(const Violation &V, SiteIndex Launch, const Work &Pending);
  std::optional<Expr> soleStream(const Work &Pending, const Place &At) const;
  bool offer(const Violation &V, const Place &At, const Work &Pending,
             bool ByStream);
  Change describe(const Violation &V, const Work &Pending) const;
  void refuse(const Violation &V, const std::string &Why);

  Plan &Out;
  const Snapshot &Now;
  const View &On;
  const Flow &Events;
  std::multiset<std::pair<std::string, std::string>> Races;
  /// The waits planned so far: in front of regions, and behind launches.
  std::vector<Region> Guarded;
  std::set<SiteIndex> Awaited;
};

std::string SyncPlanner::obstacle(const Violation &V) const {
  for (const EventIndex Index : V.Conflicts) {
    const Event &Pending = Events[Index];
    if (Pending.PollsHost)
      return inQuotes(Pending.Name) +
             " may be waiting for the CPU, so a sync could hang; keep the flag "
             "in pinned memory (cudaHostAlloc)";
    if (Pending.Threaded && llvm::any_of(V.Accesses, [&](EventIndex Access) {
          return Events[Access].ConflictsAcrossThreads &&
                 Events[Access].Threaded;
        }))
      return "another thread may launch " + inQuotes(Pending.Name) +
             " at any time; attach the memory to a stream, or use pinned "
             "memory";
  }
  return "";
}

/// The conflicts from which a path leads to the access past no barrier.
Work SyncPlanner::reaching(const Violation &V,
                           llvm::ArrayRef<Region> Barriers) const {
  Work Open;
  for (const EventIndex Index : V.Conflicts)
    if (!Awaited.contains(*Events[Index].Site))
      Open.insert(Index);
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
          return races(Events[Access], Events[Index]);
        }))
      Found.insert(Index);
  return Found;
}

/// Accessors, callbacks and helpers also run where no wait is needed.
bool SyncPlanner::isBusyPlace(const Place &At) const {
  if (At.Frames.size() == 1)
    return false;
  return At.In->IsLambda || At.In->Statements.size() == 1 ||
         llvm::any_of(otherCallers(Events, At), [&](SiteIndex Site) {
           return llvm::all_of(Events.eventsAt(Site), [&](EventIndex E) {
             return Events[E].Conflicts.empty();
           });
         });
}

/// `cudaEventElapsedTime` fails until the work ends, so it needs the wait too.
std::optional<Place> SyncPlanner::beforeTimer(const Place &At) const {
  for (const Call &C : llvm::reverse(At.In->Calls)) {
    if (C.Offset >= At.offset() ||
        !llvm::StringRef(C.Callee).contains("EventElapsedTime"))
      continue;
    Stack Frames = At.Frames;
    Frames.front().Offset = C.Offset;
    for (const Place &Timer :
         placesAround(Now, Frames, Side::Before, Api::Driver))
      if (Timer.In == At.In && Timer.At->SequenceEnd > At.offset() &&
          Timer.Loops <= At.Loops)
        return Timer;
    break;
  }
  return std::nullopt;
}

/// Those that cover all the pending work, best first.
std::vector<Place> SyncPlanner::placesBefore(const Violation &V,
                                             const Work &Pending) const {
  if (llvm::any_of(V.Accesses, [&](EventIndex Access) {
        return Events[Access].InHostFunction;
      }))
    return {};
  auto Covers = [&](const Place &At) {
    return llvm::none_of(reaching(V, At.region(Now)),
                         [&](EventIndex E) { return Pending.contains(E); });
  };
  std::vector<Place> Places;
  for (const Place &At :
       placesAround(Now, Events.stack(V.Site), Side::Before, Api::Driver)) {
    if (!Covers(At))
      continue;
    if (std::optional<Place> Timer = beforeTimer(At); Timer && Covers(*Timer))
      Places.push_back(std::move(*Timer));
    Places.push_back(At);
  }
  std::ranges::stable_sort(Places, {}, [&](const Place &At) {
    return std::pair(At.Loops, isBusyPlace(At));
  });
  return Places;
}

std::optional<Expr> SyncPlanner::soleStream(const Work &Pending,
                                            const Place &At) const {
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
  std::optional<Carried> Name = nameStream(Now, Events, Last, At);
  return Name ? std::optional(std::move(Name->Value)) : std::nullopt;
}

Change SyncPlanner::describe(const Violation &V, const Work &Pending) const {
  const Event &Access = Events[V.Accesses.front()];
  const Use &Touched = Access.Uses.front();
  Change C;
  C.By = Pass::Sync;
  C.Summary = "wait for " + inQuotes(Events[*Pending.rbegin()].Name) +
              " before the CPU " + (Touched.Writes ? "writes " : "reads ") +
              inQuotes(Events.allocation(Touched.Allocation).Name);
  C.Repairs = {Events.stack(V.Site).front().location()};
  std::set<std::pair<std::string, std::string>> Pairs;
  for (const EventIndex Index : Pending)
    Pairs.emplace(Events.siteKey(V.Site), Events.siteKey(*Events[Index].Site));
  const std::size_t Which = &On - Now.views().data();
  C.Verify = [Pairs, Which](const Snapshot &After, ChangeId) {
    const auto Left = conflictingSites(After.views()[Which].Events);
    return llvm::any_of(Pairs, [&](const auto &P) { return Left.contains(P); })
               ? "no sync that can be inserted covers every path"
               : "";
  };
  return C;
}

bool SyncPlanner::offer(const Violation &V, const Place &At,
                        const Work &Pending, bool ByStream) {
  const Api Sees = Now.index(*At.file()).Sees;
  const Work Always = Sees != Api::Runtime || Now.request().SelfContained
                          ? Pending
                          : racing(V, Pending);
  const std::optional<Expr> Stream =
      ByStream ? soleStream(Always.empty() ? Pending : Always, At)
               : std::nullopt;
  if (ByStream && !Stream)
    return false;
  Change C = describe(V, Pending);
  const std::string Limited = "Without concurrent access, wait for " +
                              inQuotes(Events[*Pending.rbegin()].Name) +
                              " first.";
  if (Always.empty()) {
    C.Summary += ", on a device without concurrent access";
    C.Insertions = {At.insert(waitIfLimited(Stream), Limited)};
    return Out.propose(std::move(C));
  }
  C.Summary = describe(V, Always).Summary;
  const std::string Reason = "W" + C.Summary.substr(1) + ".";
  const std::string Wait = plainWait(Sees, Stream);
  const std::string Checker = checkerAt(Now, At);
  for (const std::string &Code :
       {Checker.empty() ? Wait : Checker + "(" + Wait + ")", Wait}) {
    C.Insertions = {At.insert(Code + ";", Reason)};
    if (Stream && !soleStream(Pending, At))
      C.Insertions.push_back(At.insert(waitIfLimited(std::nullopt)));
    if (Out.propose(C))
      return true;
  }
  return false;
}

bool SyncPlanner::waitBefore(const Violation &V, llvm::ArrayRef<Place> Places,
                             const Work &Pending) {
  // A device sync waits for the current device alone.
  const bool OneDevice = llvm::all_of(Pending, [&](EventIndex Index) {
    return Events[Index].Device == Events[V.Accesses.front()].Device;
  });
  while (!Places.empty()) {
    const llvm::ArrayRef<Place> Level = Places.take_while(
        [&](const Place &At) { return At.Loops == Places.front().Loops; });
    for (const bool ByStream : {true, false})
      for (const Place &At : Level)
        if ((ByStream || OneDevice) && offer(V, At, Pending, ByStream)) {
          Guarded.push_back(At.region(Now));
          return true;
        }
    Places = Places.drop_front(Level.size());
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
  std::vector<Place> Places =
      placesAround(Now, Events.stack(Launch), Side::After, Api::Driver);
  std::erase_if(Places, [&](const Place &At) {
    const bool IsLaunch =
        At.Frames == Events.stack(Launch) && At.At->Is == Statement::Simple;
    return !IsLaunch && holds(Events, At, V.Site);
  });
  std::ranges::stable_sort(Places, {}, &Place::Loops);
  for (const Place &At : Places)
    if (offer(V, At, Own, /*ByStream=*/true) ||
        offer(V, At, Own, /*ByStream=*/false)) {
      Awaited.insert(Launch);
      return true;
    }
  return false;
}

void SyncPlanner::refuse(const Violation &V, const std::string &Why) {
  Out.refuse(Pass::Sync, Events.stack(V.Site).front(),
             "cannot repair this access with a sync", Why);
}

void SyncPlanner::run() {
  // A wait behind a launch may make others needless, so those come first.
  std::vector<Violation> Violations = findViolations(Now, On);
  std::ranges::stable_partition(Violations, [&](const Violation &V) {
    return placesBefore(V, V.Conflicts).empty();
  });
  for (const Violation &V : Violations) {
    if (const std::string Why = obstacle(V); !Why.empty()) {
      refuse(V, Why);
      continue;
    }
    const Work Pending = reaching(V, Guarded);
    if (Pending.empty() || waitBefore(V, placesBefore(V, Pending), Pending))
      continue;
    // Waits for only some of the launches would cost time and repair nothing.
    const std::size_t Planned = Out.Changes.size();
    const std::set<SiteIndex> AwaitedBefore = Awaited;
    for (const EventIndex Index : Pending) {
      const SiteIndex Launch = *Events[Index].Site;
      if (Awaited.contains(Launch) || waitAfter(V, Launch, Pending))
        continue;
      Out.Changes.resize(Planned);
      Awaited = AwaitedBefore;
      refuse(V,
             "no statement can go between " + inQuotes(Events[Index].Name) +
                 " and the access: " + whyNoPlace(Now, Events.stack(Launch)));
      break;
    }
  }
}

} // namespace

void planSyncs(Plan &Out) {
  // What one platform needs often serves the next, so they take turns.
  for (const View &On : Out.Now.views())
    if (On.Selected && Out.Changes.empty())
      SyncPlanner(Out, On).run();
}

} // namespace umguard::rewrite
