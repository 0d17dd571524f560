#include "passes/rewrite/placement/SyncHabit.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

using libraries::Wait;

/// The wait that follows a statement, with at most a check for errors between.
static Wait waitBehind(const Function &In, const Statement &Launch) {
  unsigned From = Launch.Range.End;
  for (const Statement &Next : In.Statements) {
    if (Next.Range.Begin < From || Next.Range.End > Launch.SequenceEnd)
      continue;
    bool ChecksError = false;
    for (const Call &C : In.Calls) {
      if (!Next.Range.contains(C.Offset) || Next.Is != Statement::Simple)
        continue;
      if (C.Does->onlyWaits())
        return C.Does->Syncs;
      ChecksError |= C.Does->ReadsLastError;
    }
    if (!ChecksError)
      break;
    From = Next.Range.End;
  }
  return Wait::None;
}

Wait habitBehindLaunches(const Snapshot &Now, const EventGraph &Events,
                         const InsertionPoint &Behind) {
  std::map<const Statement *, Wait> Others;
  for (const SiteIndex Site : Events.sites()) {
    const Stack &Frames = Events.stack(Site);
    const auto Own = std::ranges::find(Frames, Behind.file(), &Position::File);
    const Function *In = Own == Frames.end() ? nullptr : Now.functionAt(*Own);
    if (!In || Events[Events.eventsAt(Site)[0]].Kind != EventKind::Launch)
      continue;
    if (const auto Around = In->statementsAt(Own->Offset);
        !Around.empty() && Around.front() != Behind.At)
      Others[Around.front()] = waitBehind(*In, *Around.front());
  }
  for (const Wait Usual : {Wait::Device, Wait::Stream})
    if (2 * llvm::count(llvm::make_second_range(Others), Usual) >
        std::ssize(Others))
      return Usual;
  return Wait::None;
}

} // namespace umguard::rewrite
