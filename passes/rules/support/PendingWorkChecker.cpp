#include "passes/rules/support/PendingWorkChecker.h"

#include "common/report/Advice.h"
#include "passes/rules/support/Story.h"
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
  /// The stream that it waits for, if it names one.
  std::optional<HandleId> Awaited = {};

  bool operator==(const NearMiss &) const = default;
};

/// The latest for each piece of pending work.
struct NearMisses : PathFact {
  std::vector<NearMiss> All;

  bool operator==(const NearMisses &) const = default;
};

bool isCallNote(const Note &N) { return N.Step.Is == StoryStep::Call; }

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
    ObservedPath Path, const Wait *Done,
    llvm::function_ref<std::string(const Work &)> Explain) {
  if (Stack.enclosing().HostFunction)
    return;
  const std::vector<NearMiss> &Before = Path.get<NearMisses>().All;
  const bool Waits = Done != nullptr;
  std::optional<HandleId> Awaited;
  if (Done && Done->Stream)
    Awaited = Done->Stream->Streams.front().Id;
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
      Now.All.push_back({Stack.here(), W.Tag, Explain(W), Waits, Awaited});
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

void PendingWorkChecker::noteLateWait(WorkTag Completed, const WaitCall &Call) {
  for (auto [Tag, Early] :
       llvm::make_range(AwaitingWait.equal_range(Completed))) {
    auto [Found, Place] = Early;
    Note Late =
        note(Stack.here(), "this waits for it, but only after the access",
             {StoryStep::LateWait, Call.Name});
    if (Call.Is == WaitCall::Explicit && !Late.Loc.File.empty() &&
        readsAsLater(Late.Loc, *Found))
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
    noteLateWait(Tag, Done.Call);
  noteSurvivors(Path, &Done,
                [&](const Work &Left) { return explainSurvivor(Done, Left); });
}

void PendingWorkChecker::onNoWait(ObservedPath Path,
                                  const std::string &Reason) {
  noteSurvivors(Path, nullptr, [&](const Work &) { return Reason; });
}

void PendingWorkChecker::addLaunchNotes(const ObjectAccess &Access,
                                        const Culprit &Work,
                                        std::vector<Note> &Notes) const {
  const WorkRecord &Record = Works[Work.Tag];
  const auto Launcher = storyFrames(Stack, Record.At);
  const auto Accessor = storyFrames(Stack, Access.At);
  Note Launch = note(Record.At,
                     workName(Work.Tag) + (Record.What.Is == GpuWork::Kernel
                                               ? " is launched here"
                                               : " queues work here"),
                     {StoryStep::Work, Record.What.Name});
  if (Work.Stream) {
    Launch.Step.Stream = describeStream(*Work.Stream);
    Launch.Message += ", on " + Launch.Step.Stream;
  }

  auto OrMain = [](const std::string &Thread) {
    return Thread.empty() ? "the main thread" : Thread;
  };
  const std::string Mine = describeThread(Accessor);
  // Two threads may run the same code.
  if (!Work.Path && Launch.Step.Thread == Mine)
    Launch.Step.Thread = "another thread";
  const bool TwoThreads = Launch.Step.Thread != Mine;
  if (TwoThreads)
    Launch.Message += ", by " + OrMain(Launch.Step.Thread);
  if (!Work.Path)
    Launch.Message +=
        ", and nothing orders it with the access by " + OrMain(Mine);
  Notes.push_back(std::move(Launch));
  if (Record.What.DoneByCustom)
    Notes.push_back(note(Record.At, "some drivers finish it before they "
                                    "return, but CUDA does not promise that"));

  if (const std::size_t Lead = leadFrame(Launcher, Accessor))
    Notes.push_back({Launcher[Lead].Loc, "that happens within this call"});
  if (std::optional<Note> Start = threadStartNote(Launcher);
      Start && TwoThreads && Start != threadStartNote(Accessor))
    Notes.push_back(std::move(*Start));
  if (Work.Path && !Stack.enclosing().HostFunction)
    for (const NearMiss &Miss : Work.Path->Facts.get<NearMisses>().All)
      if (Miss.Survivor == Work.Tag)
        Notes.push_back(note(
            Miss.At, Miss.Reason,
            {.Is = StoryStep::UselessWait,
             .Stream = Miss.Awaited ? describeStream(*Miss.Awaited) : ""}));
}

void PendingWorkChecker::reportConflict(Claim New, const ObjectAccess &Access,
                                        const Culprit &Work) {
  New.NeedsWait = true;
  New.Step = stepOf(Access);
  New.HiddenByCustom = Works[Work.Tag].What.DoneByCustom;
  Finding *Found = report(std::move(New));
  if (!Found)
    return;
  std::erase_if(AwaitingWait, [&](const auto &Replaced) {
    return Replaced.second.first == Found;
  });
  const auto Frames = storyFrames(Stack, Access.At);
  Found->Leads = {
      Frames[leadFrame(Frames, storyFrames(Stack, Works[Work.Tag].At))].Loc};
  if (const bool InHostFunction = isInHostFunction(Frames);
      InHostFunction || !Work.Path)
    Found->Notes.push_back(
        {Found->lead(),
         std::string(InHostFunction ? advice::InHostFunction
                                    : advice::AcrossThreads) +
             (Id == Rule::HostGpuRace ? "" : advice::OrAvoidOwnership),
         {StoryStep::Advice}});
  // The accesses of each thread need a remedy of their own.
  Found->Cause = Found->Step.Thread;
  // Each caller of a function that launches needs a wait of its own.
  for (const UserFrame &Frame : storyFrames(Stack, Works[Work.Tag].At))
    Found->Cause += Frame.Loc.File + ":" + std::to_string(Frame.Loc.Line) + " ";
  if (Work.Path && !Stack.enclosing().HostFunction)
    AwaitingWait.emplace(
        Work.Tag, std::pair(Found, llvm::find_if(Found->Notes, isCallNote) -
                                       Found->Notes.begin()));
}

void PendingWorkChecker::traceConflict(const ObjectAccess &Access, WorkTag Tag,
                                       bool AcrossThreads) {
  // One possible path is enough for each pair of places.
  if (!Findings.hasLead(Id, Access.At, Works[Tag].At)) {
    if (Findings.feasibility() == Feasibility::Impossible)
      return;
    Findings.noteLead(Id, Access.At, Works[Tag].At);
  }
  if (Trace)
    Trace->noteConflict(Access, Tag, AcrossThreads);
}

static const char *questionBehind(ConcurrentAccess::Doubt Why) {
  switch (Why) {
  case ConcurrentAccess::MayBeJoined:
    return "the loop that joins threads reaches all that launch ";
  case ConcurrentAccess::MayShareThread:
    return "the library runs its callbacks so that this meets ";
  case ConcurrentAccess::Signals:
    break;
  }
  return "signals order this thread with the one that launches ";
}

void PendingWorkChecker::reportUnknownOrder(const ConcurrentAccess &Pair) {
  report({.At = Pair.Access.At,
          .Trust = Pair.Unordered,
          .Undecided = std::string("whether ") + questionBehind(Pair.Why) +
                       workName(Pair.Work) + " could not be decided"});
}

} // namespace umguard
