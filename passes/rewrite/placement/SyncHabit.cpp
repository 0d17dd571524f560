#include "passes/rewrite/placement/SyncHabit.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

using libraries::Wait;

namespace {

using CallsByStatement = std::multimap<const Statement *, const Call *>;

/// The wait that follows a statement, with at most a check for errors between.
Wait waitBehind(const Function &In, const Statement &Launch,
                const CallsByStatement &Calls) {
  for (const Statement &Next : In.statementsFrom(Launch.Range.End)) {
    if (Next.Range.End > Launch.SequenceEnd || Next.Is != Statement::Simple)
      break;
    bool ChecksError = false;
    for (const auto &[Own, C] : llvm::make_range(Calls.equal_range(&Next))) {
      if (C->Does->onlyWaits())
        return C->Does->Syncs;
      ChecksError |= C->Does->ReadsLastError;
    }
    if (!ChecksError)
      break;
  }
  return Wait::None;
}

} // namespace

SyncHabits::Habit SyncHabits::survey(const FileDraft &File) const {
  CallsByStatement Calls;
  for (const auto &[Range, In] : Now.index(File).Functions)
    for (const Call &C : In.Calls)
      if (const auto Around = In.statementsAt(C.Offset); !Around.empty())
        Calls.emplace(Around.front(), &C);
  Habit Found;
  for (const SiteIndex Site : Events.sites()) {
    if (Events[Events.eventsAt(Site)[0]].Kind != EventKind::Launch)
      continue;
    const Stack &Frames = Events.stack(Site);
    const auto Own = std::ranges::find(Frames, &File, &Position::File);
    const Function *In = Own == Frames.end() ? nullptr : Now.functionAt(*Own);
    if (!In)
      continue;
    if (const auto Around = In->statementsAt(Own->Offset); !Around.empty())
      Found.Waits[Around.front()] = waitBehind(*In, *Around.front(), Calls);
  }
  for (const auto &[Launch, Follows] : Found.Waits)
    ++Found.Counts[Follows];
  return Found;
}

Wait SyncHabits::usualWait(const InsertionPoint &Behind) {
  const auto [Known, IsNew] = Habits.try_emplace(Behind.file());
  if (IsNew)
    Known->second = survey(*Behind.file());
  auto &[Waits, Counts] = Known->second;
  const auto Own = Waits.find(Behind.At);
  const bool IsCounted = Own != Waits.end();
  for (const Wait Usual : {Wait::Device, Wait::Stream})
    if (2 * (Counts[Usual] - (IsCounted && Own->second == Usual)) >
        Waits.size() - IsCounted)
      return Usual;
  return Wait::None;
}

} // namespace umguard::rewrite
