#include "passes/rules/UnguardedHint.h"

#include "passes/analysis/Machine.h"

namespace umguard {

void HintLedger::see(State &S, ContextId At, ContextId Hint) {
  if (!Enabled)
    return;
  Sightings[At].Hint = Hint;
  S.Now.edit().Handling = At;
}

void HintLedger::fail(Machine &M, State &S, const std::string &Name,
                      bool Seen) {
  const ContextId Hint = M.Stack.callPath(M.Stack.here());
  Names[Hint] = Name;
  survive(S);
  if (has(M.Code.anywhere(), Traits::ReadsLastError))
    S.Now.edit().LastError = Hint;
  if (Seen)
    see(S, Hint, Hint);
}

void HintLedger::resurface(Machine &M, State &S) {
  // An error handler may well ask again.
  if (!S.Now->Handling || !Sightings[S.Now->Handling].Complained ||
      Sightings[S.Now->Handling].Hint != S.Now->LastError)
    see(S, M.Stack.here(), S.Now->LastError);
}

void HintLedger::complain(const State &S) {
  if (S.Now->Handling)
    Sightings[S.Now->Handling].Complained = true;
}

void HintLedger::survive(State &S) {
  if (S.Now->Handling)
    Sightings[std::exchange(S.Now.edit().Handling, 0)].Survived = true;
}

void HintLedger::terminate(const State &S, bool Failure) {
  if (!S.Now->Handling)
    return;
  Sighting &Seen = Sightings[S.Now->Handling];
  (Failure || Seen.Complained ? Seen.Died : Seen.Survived) = true;
}

bool HintLedger::report(Machine &M) {
  bool Found = false;
  for (const auto &[At, Seen] : Sightings) {
    if (!Seen.Died || Seen.Survived)
      continue;
    std::vector<Note> Notes;
    if (At != Seen.Hint)
      Notes.push_back(M.Log.note(
          At,
          "the error is kept as the thread's last error, and surfaces here"));
    Found |= M.Log.report(Rule::UnguardedHint, Seen.Hint,
                          quoted(Names[Seen.Hint]) +
                              " fails without concurrent managed access, and "
                              "the program treats that as fatal",
                          std::move(Notes)) != nullptr;
  }
  return Found;
}

} // namespace umguard
