#include "passes/rules/support/FatalErrorChecker.h"

namespace umguard {

namespace {

/// For each rule, where the program last saw one of its errors, unless it has
/// since got on with its work.
struct ErrorsInHand : PathFact {
  static constexpr bool KeepsPathsApart = true;
  static constexpr bool PerThread = true;
  std::map<Rule, ContextId> SeenAt;

  bool operator==(const ErrorsInHand &) const = default;
};

} // namespace

FatalErrorChecker::Sighting *FatalErrorChecker::current(ObservedPath Path) {
  const auto &SeenAt = Path.get<ErrorsInHand>().SeenAt;
  const auto Mine = SeenAt.find(Id);
  return Mine == SeenAt.end() ? nullptr : &Sightings[Mine->second];
}

void FatalErrorChecker::see(ObservedPath Path, ContextId At,
                            ContextId FailedCall) {
  // The unseen caller of a callback may be the one that tests for support.
  if (Entry == EntryKind::Callback)
    return;
  Sightings[At].FailedCall = FailedCall;
  ErrorsInHand Now = Path.get<ErrorsInHand>();
  Now.SeenAt[Id] = At;
  Path.set(std::move(Now));
}

void FatalErrorChecker::survive(ObservedPath Path) {
  Sighting *Seen = current(Path);
  if (!Seen)
    return;
  Seen->Survived = true;
  dropError(Path);
}

void FatalErrorChecker::dropError(ObservedPath Path) {
  ErrorsInHand Now = Path.get<ErrorsInHand>();
  Now.SeenAt.erase(Id);
  Path.set(std::move(Now));
}

void FatalErrorChecker::onFailure(ObservedPath Path, const Failure &Failed) {
  survive(Path);
  std::optional<Claim> New = explain(Failed);
  if (!New || Findings.feasibility() == Feasibility::Impossible)
    return;
  const ContextId Call = Stack.callPath(Stack.here());
  New->At = Call;
  New->Trust &= Stack.enclosing().Path;
  New->Message += ", and the program treats that as fatal";
  if (!Failures.contains(Call) || !Failures[Call].Trust.certain())
    Failures[Call] = std::move(*New);
  if (Failed.ResultIsUsed)
    see(Path, Call, Call);
}

void FatalErrorChecker::onErrorRead(ObservedPath Path) {
  const ContextId FailedCall = Path->Now->LastError.At;
  const Sighting *Seen = current(Path);
  // An error handler may well ask again.
  if (Failures.contains(FailedCall) &&
      !(Seen && Seen->Complained && Seen->FailedCall == FailedCall))
    see(Path, Stack.here(), FailedCall);
}

void FatalErrorChecker::onErrorText(ObservedPath Path) {
  if (Sighting *Seen = current(Path))
    Seen->Complained = true;
}

void FatalErrorChecker::onExit(ObservedPath Path, ExitKind Kind) {
  if (Sighting *Seen = current(Path))
    // Some programs print the error, and then exit with status 0.
    (Kind == ExitKind::Failure ||
             (Kind == ExitKind::Success && Seen->Complained)
         ? Seen->Died
         : Seen->Survived) = true;
  // What the exit handlers still do is no recovery.
  dropError(Path);
}

void FatalErrorChecker::onEnd() {
  for (const auto &[At, Seen] : Sightings) {
    if (!Seen.Died || Seen.Survived)
      continue;
    Claim Fatal = Failures[Seen.FailedCall];
    if (At != Seen.FailedCall)
      Fatal.Notes.push_back(note(
          At,
          "the error is kept as the thread's last error, and surfaces here"));
    report(std::move(Fatal));
    Findings.noteFatalCall(Seen.FailedCall);
  }
}

} // namespace umguard
