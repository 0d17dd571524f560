#include "passes/rules/support/PendingWorkChecker.h"

#include "passes/trace/TraceRecorder.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

namespace {

/// A call that one might take for a wait, and the work that outlived it.
struct NearMiss {
  ContextId At = 0;
  WorkTag Survivor = 0;
  std::string Reason;
  /// It does wait, though for something else.
  bool Waits = false;

  bool operator==(const NearMiss &) const = default;
};

/// The latest for each piece of pending work.
struct NearMisses : PathFact {
  std::vector<NearMiss> All;

  bool operator==(const NearMisses &) const = default;
};

/// Whether a wait at `Loc` reads as coming after the access. One that a loop
/// brings round again does not.
bool readsAsLater(const Location &Loc, const Finding &Access) {
  return (Loc.File != Access.Loc.File || Loc.Line > Access.Loc.Line ||
          llvm::any_of(Access.Notes, isCallNote)) &&
         llvm::none_of(Access.Notes,
                       [&](const Note &N) { return N.Loc == Loc; });
}

} // namespace

void PendingWorkChecker::noteSurvivors(
    ObservedPath Path, bool Waits,
    llvm::function_ref<std::string(const Work &)> Explain) {
  if (Stack.enclosing().HostFunction)
    return;
  const std::vector<NearMiss> &Before = Path.get<NearMisses>().All;
  NearMisses Now;
  for (const Work &W : Path->gpu().pending()) {
    if (W.Kind != WorkKind::Active)
      continue;
    // A wait for the wrong thing explains more than a call that never waits.
    auto Earlier = llvm::find_if(
        Before, [&](const NearMiss &N) { return N.Survivor == W.Tag; });
    if (Earlier != Before.end() && Earlier->Waits && !Waits)
      Now.All.push_back(*Earlier);
    else
      Now.All.push_back({Stack.here(), W.Tag, Explain(W), Waits});
  }
  Path.set(std::move(Now));
}

std::string PendingWorkChecker::explainSurvivor(const Wait &Done,
                                                const Work &Left) const {
  const std::string Call = quoted(Done.Call.Name);
  const std::string Name = workName(Left.Tag);
  if (Done.Device)
    return Call + " waits for the current device, " +
           std::to_string(*Done.Device) + ", but " + Name + " runs on device " +
           std::to_string(Left.On.Device);
  std::string Theirs = describeStream(Left.On.Id);
  if (!Done.Stream)
    return Call + " waits only for work that was queued before the event was " +
           "recorded, and " + Name + " on " + Theirs + " is not part of that";
  const Stream &Awaited = Done.Stream->Streams.front();
  const std::string Mine = describeStream(Awaited.Id);
  if (Awaited.Device != Left.On.Device)
    Theirs = "another device";
  else if (Theirs == Mine)
    Theirs = "another stream";
  return Call + " waits for " + Mine + ", but " + Name + " runs on " + Theirs;
}

void PendingWorkChecker::noteLateWait(WorkTag Completed, bool Explicit) {
  for (auto [Tag, Early] :
       llvm::make_range(AwaitingWait.equal_range(Completed))) {
    auto [Found, Place] = Early;
    Note Late =
        note(Stack.here(), "this waits for it, but only after the access");
    if (Explicit && !Late.Loc.File.empty() && readsAsLater(Late.Loc, *Found))
      Found->Notes.insert(Found->Notes.begin() + Place, std::move(Late));
  }
  AwaitingWait.erase(Completed);
}

void PendingWorkChecker::onSubmission(ObservedPath Path,
                                      const Submission &Work) {
  NearMisses Now = Path.get<NearMisses>();
  std::erase_if(Now.All,
                [&](const NearMiss &N) { return N.Survivor == Work.Tag; });
  Path.set(std::move(Now));
}

void PendingWorkChecker::onWait(ObservedPath Path, const Wait &Done) {
  for (WorkTag Tag : Done.Completed)
    noteLateWait(Tag, Done.Call.Is == WaitCall::Explicit);
  noteSurvivors(Path, /*Waits=*/true,
                [&](const Work &Left) { return explainSurvivor(Done, Left); });
}

void PendingWorkChecker::onNoWait(ObservedPath Path,
                                  const std::string &Reason) {
  noteSurvivors(Path, /*Waits=*/false, [&](const Work &) { return Reason; });
}

void PendingWorkChecker::addLaunchNotes(const Culprit &Work,
                                        std::vector<Note> &Notes) const {
  const WorkRecord &Record = Works[Work.Tag];
  std::string Text = workName(Work.Tag) + (Record.What.Is == GpuWork::Kernel
                                               ? " is launched here"
                                               : " queues work here");
  if (Work.Stream)
    Text += ", on " + describeStream(*Work.Stream);
  if (!Work.Path)
    Text += ", and nothing orders it with the thread of the access";
  Notes.push_back(note(Record.At, Text));
  if (Work.Path && !Stack.enclosing().HostFunction)
    for (const NearMiss &Miss : Work.Path->Facts.get<NearMisses>().All)
      if (Miss.Survivor == Work.Tag)
        Notes.push_back(note(Miss.At, Miss.Reason));
}

void PendingWorkChecker::reportConflict(Claim New, const Culprit &Work) {
  New.NeedsWait = true;
  Finding *Found = report(std::move(New));
  if (!Found)
    return;
  // Each caller of a function that launches needs a wait of its own.
  for (const UserFrame &Frame : Stack.frames(Works[Work.Tag].At))
    Found->Cause += Frame.Loc.File + ":" + std::to_string(Frame.Loc.Line) + " ";
  if (Work.Path && !Stack.enclosing().HostFunction)
    AwaitingWait.emplace(
        Work.Tag, std::pair(Found, llvm::find_if(Found->Notes, isCallNote) -
                                       Found->Notes.begin()));
}

void PendingWorkChecker::traceConflict(const ObjectAccess &Access, WorkTag Tag,
                                       bool AcrossThreads) {
  if (Trace)
    Trace->noteConflict(Access, Tag, AcrossThreads);
}

void PendingWorkChecker::reportUnknownOrder(const ConcurrentAccess &Pair) {
  report({.At = Pair.Access.At,
          .Trust = Pair.Unordered,
          .Undecided =
              "this thread and one that launches " + workName(Pair.Work) +
              " both wait for signals, and their protocol is not followed"});
}

} // namespace umguard
