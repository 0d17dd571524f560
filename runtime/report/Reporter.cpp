#include "runtime/report/Reporter.h"

#include "runtime/stacks/Signatures.h"
#include "runtime/support/Files.h"
#include "runtime/support/Rank.h"
#include "runtime/support/Text.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <sys/syscall.h>

namespace umguard {
namespace {

Frame placeOf(std::span<const Frame> Frames) {
  const Frame *Own = userFrame(Frames);
  return Own ? *Own : Frame();
}

std::string describeRank() {
  const std::optional<unsigned> Rank = mpiRank();
  return Rank ? " (rank " + std::to_string(*Rank) + ")" : "";
}

Finding makeFinding(const Violation &Seen,
                    std::span<const std::vector<Frame>> Stacks) {
  const Frame Own = placeOf(Stacks[0]);
  Finding Found;
  Found.Id = Seen.Id;
  Found.Level =
      Seen.Proven ? ruleInfo(Seen.Id).DefaultSeverity : Severity::Warning;
  Found.Loc = Own.Loc;
  Found.Function = Own.Function;
  if (!Own.Loc.Line)
    Found.Function += (Own.Function.empty() ? "" : " ") + describePlace(Own);
  Found.Message = Seen.Message + describeRank();
  Found.Step = Seen.Notes[0].Step;
  for (std::size_t I = 0; I < Stacks.size(); ++I) {
    const StackNote &Step = Seen.Notes[I];
    const Frame Place = Step.Calls ? placeOf(Stacks[I]) : Own;
    if (I > 0)
      Found.Notes.push_back(
          {Place.Loc,
           Step.Text +
               (Step.Calls && Place.IsPython ? ", in " + Place.Function : ""),
           Step.Step});
    if (const Frame *Caller = userPythonFrame(Stacks[I]);
        Caller && !Place.IsPython)
      Found.Notes.push_back(
          {Caller->Loc, "called from Python, in " + Caller->Function});
  }
  return Found;
}

/// It names the line, without the folders that differ between machines. Naming
/// the function would hide all findings in whatever that calls.
std::string suppressionFor(Rule Id, const Frame &Own) {
  const std::filesystem::path File = Own.Loc.File;
  return std::string(ruleInfo(Id).Name) + ":" +
         (Own.Loc.Line ? (File.has_parent_path() ? "/" : "^") +
                             File.filename().native() + ":" +
                             std::to_string(Own.Loc.Line)
                       : "^" + describePlace(Own)) +
         "$";
}

/// Keeps what the program has printed so far. A stream that another thread
/// holds is left alone, since that thread may be waiting for the runtime.
void flushProgramOutput() {
  if (ftrylockfile(stdout) != 0)
    return;
  std::fflush(stdout);
  funlockfile(stdout);
}

[[noreturn]] void exitNow(int Status) {
  while (true)
    syscall(SYS_exit_group, Status);
}

} // namespace

Reporter::Reporter(const Options &Opts, std::vector<Suppression> Suppressions,
                   std::string JournalPath)
    : Opts(Opts), Suppressions(std::move(Suppressions)),
      JournalPath(std::move(JournalPath)),
      Symbols(Opts.Symbolize, Opts.Symbolizer) {}

bool Reporter::report(const Violation &Seen) {
  if (!Opts.Rules.contains(Seen.Id))
    return false;
  const std::lock_guard Guard(Lock);
  const StackRef Cause = Seen.Notes.size() > 1 ? Seen.Notes[1].Calls : nullptr;
  const auto [Verdict, IsNew] =
      Verdicts.try_emplace({Seen.Id, Seen.Proven, Seen.Notes[0].Calls, Cause});
  if (IsNew)
    Verdict->second = publish(Seen);
  return Verdict->second;
}

bool Reporter::publish(const Violation &Seen) {
  std::vector<std::vector<Frame>> Stacks;
  for (const StackNote &Step : Seen.Notes)
    Stacks.push_back(Step.Calls ? Symbols.frames(Step.Calls)
                                : std::vector<Frame>());
  if (suppressed(Seen.Id, Stacks))
    return false;

  Finding Found = makeFinding(Seen, Stacks);
  Found.Platforms.emplace_back(Opts.platforms()[0].Spelling);
  const std::string Place = describePlace(placeOf(Stacks[0]));
  if (!Printed.contains({Seen.Id, true, Place}) &&
      Printed.emplace(Seen.Id, Seen.Proven, Place).second) {
    const bool Color = Opts.Color.value_or(
        Opts.LogPath.empty() && isatty(STDERR_FILENO) && !getenv("NO_COLOR"));
    print(formatViolation(Seen, Found, Stacks, Color));
    record(journalRecord(Found) +
           journalNewSuppression(suppressionFor(Seen.Id, placeOf(Stacks[0]))));
  }
  return Found.Level == Severity::Error;
}

bool Reporter::suppressed(Rule Id, std::span<const std::vector<Frame>> Stacks) {
  std::vector<std::string> Names;
  for (const std::vector<Frame> &Frames : Stacks)
    for (const Frame &F : Frames)
      Names.insert(Names.end(),
                   {std::string(functionName(F.Function)), F.Function,
                    F.Loc.File, F.Loc.File + ":" + std::to_string(F.Loc.Line),
                    describePlace(F), F.Module});
  for (const Suppression &Entry : Suppressions)
    for (const std::string &Name : Names)
      if (Entry.matches(Id, Name)) {
        record(journalSuppression(Entry.Line));
        return true;
      }
  return false;
}

void Reporter::gap(GapKind Kind, const std::string &Reason, StackRef Calls) {
  const std::lock_guard Guard(Lock);
  if (!Gaps.insert(Reason).second)
    return;
  const Frame Own = Calls ? placeOf(Symbols.frames(Calls)) : Frame();
  publishGap(Kind, Reason, Calls ? &Own : nullptr);
}

void Reporter::gapOnLine(const std::string &Reason, StackRef Calls) {
  const std::lock_guard Guard(Lock);
  if (!StacksWithGaps.insert(Calls).second)
    return;
  const Frame Own = placeOf(Symbols.frames(Calls));
  if (Gaps.insert(Reason + describePlace(Own)).second)
    publishGap(GapKind::Unobserved, Reason, &Own);
}

void Reporter::undecided(Rule Id, const std::string &Reason, StackRef Calls) {
  const std::lock_guard Guard(Lock);
  if (!Opts.Rules.contains(Id) || !UndecidedStacks.emplace(Id, Calls).second)
    return;
  const std::vector<Frame> Frames = Symbols.frames(Calls);
  const Frame Own = placeOf(Frames);
  if (!suppressed(Id, {&Frames, 1}) &&
      Gaps.insert(Reason + describePlace(Own)).second)
    publishGap(GapKind::Unobserved,
               std::string(ruleInfo(Id).Name) + ": " + Reason, &Own);
}

void Reporter::gapUnlessExits(const std::string &Reason) {
  const std::lock_guard Guard(Lock);
  if (ProvisionalIn.exchange(getpid()) != getpid())
    Provisional.clear();
  if (Provisional.insert(Reason).second)
    record(journalProvisional(getpid(), {{}, Reason, GapKind::Unobserved}));
}

void Reporter::withdrawProvisionalGaps() {
  if (!hasProvisionalGaps())
    return;
  const std::lock_guard Guard(Lock);
  ProvisionalIn = 0;
  record(journalWithdrawal(getpid()));
}

void Reporter::publishGap(GapKind Kind, const std::string &Reason,
                          const Frame *Place) {
  print("umguard: not checked: " + Reason +
        (Place ? ", at " + describePlace(*Place) : "") + describeRank() + "\n");
  record(journalRecord(Gap{Place ? Place->Loc : Location(), Reason, Kind}));
}

void Reporter::reach(Milestone Reached) {
  const std::lock_guard Guard(Lock);
  record(journalRecord(Reached));
}

void Reporter::record(const std::string &Record) {
  Records += Record;
  if (JournalPath.empty())
    return;
  if (const std::string Error = appendToFile(JournalPath, Record);
      !Error.empty())
    print("umguard: error: the launcher is out of reach: " + Error + "\n");
}

void Reporter::print(std::string_view Text) const {
  if (Opts.LogPath.empty() ||
      !appendToFile(Opts.LogPath + "." + std::to_string(getpid()), Text)
           .empty())
    writeAll(STDERR_FILENO, Text);
}

Frame Reporter::place(StackRef Calls) { return placeOf(frames(Calls)); }

std::vector<Frame> Reporter::frames(StackRef Calls) {
  const std::lock_guard Guard(Lock);
  return Symbols.frames(Calls);
}

int Reporter::conclude(int Status) {
  withdrawProvisionalGaps();
  const std::lock_guard Guard(Lock);
  Outcome Own;
  Own.read(Records);
  if (const std::string Error =
          JournalPath.empty() ? Own.writeFiles(Opts, ownExecutable()) : "";
      !Error.empty()) {
    print("umguard: error: " + Error + "\n");
    return FailureStatus;
  }
  return Own.exitStatus(Status, Opts);
}

void Reporter::halt() {
  flushProgramOutput();
  const int Status = conclude(Opts.ErrorExitCode);
  if (Opts.AbortOnError) {
    std::signal(SIGABRT, SIG_DFL);
    std::abort();
  }
  exitNow(Status);
}

void Reporter::fail(const std::string &Cause) {
  print("umguard: error: " + Cause + "\n");
  reach(Milestone::Failed);
  flushProgramOutput();
  exitNow(conclude(FailureStatus));
}

} // namespace umguard
