#include "passes/analysis/threads/Teams.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

void Teams::barrier(State &S) {
  TeamMember &Me = Threads.current().Member;
  if (!Me.Team || S.Path.constant(Me.Size) == 1)
    return;
  // A thread that unrolls a loop further than the first one did meets barriers
  // that have no number. They get that of the same call in the last iteration.
  const auto Exact = Digest(Me.Team, Stack.placeInThread(true)).key();
  const auto Rough = Digest(Me.Team, Stack.placeInThread(false)).key();
  unsigned Number = Barriers.lookup(Exact);
  if (!Number && Me.Index > 0)
    Number = Barriers.lookup(Rough);
  if (!Number) {
    Number = Barriers.size() + 1;
    Barriers[Exact] = Number;
    Barriers[Rough] = Number;
  }
  S.Facts.set(ThreadProgress{{}, Number});

  std::vector<Work> Active;
  for (const Work &W : S.gpu().pending()) {
    if (W.Kind != WorkKind::Active)
      continue;
    Active.push_back(W);
    const auto Known = llvm::find_if(Me.LeftPending, [&](const auto &Old) {
      return Old.Barrier == Number && Old.Pending == W;
    });
    if (Known == Me.LeftPending.end())
      Me.LeftPending.push_back({W, Number, Threads.occasion(S)});
    else
      widenOccasion(Known->Path, Threads.occasion(S));
  }
  if (!Active.empty())
    S.editGpu().setAside(Active);
}

void Teams::noteWait(const State &S, TeamWait Made) {
  Made.Phase = S.Facts.get<ThreadProgress>().Phase;
  if (!Made.Phase)
    return;
  Made.Path = Threads.occasion(S);
  Threads.current().Member.GpuWaits.push_back(std::move(Made));
}

/// Narrows `Path` to the inputs that lead to `Also`, if there are any.
static bool assumeOccasion(PathCondition &Path, const Occasion &Also) {
  return !Also || llvm::all_of(Also->constraints(), [&](const Constraint &C) {
    return Path.assume(Value::symbol(C.Symbol), C.Allowed);
  });
}

/// That no wait which `ComesInTime` completes the work. Absent if one does.
std::optional<Confidence> Teams::survives(
    const WorkAtBarrier &Left, const PathCondition &Path,
    llvm::ArrayRef<ThreadId> Members,
    llvm::function_ref<bool(ThreadId, std::size_t)> ComesInTime) const {
  Confidence Pending = Left.Pending.IsPending;
  for (ThreadId Waiter : Members)
    for (auto [Index, One] : llvm::enumerate(Threads[Waiter].Member.GpuWaits)) {
      if (One.Phase < Left.Barrier || !One.covers(Left.Pending) ||
          !ComesInTime(Waiter, Index))
        continue;
      if (!One.Path || Path.implies(*One.Path))
        return std::nullopt;
      Pending &= Confidence::mustIf(Path.contradicts(*One.Path));
    }
  return Pending;
}

void Teams::checkAccesses(const State &S, const WorkAtBarrier &Left,
                          llvm::ArrayRef<ThreadId> Members) const {
  for (ThreadId Accessor : Members)
    for (const ThreadAccess &Made : Threads[Accessor].Accesses) {
      PathCondition Path = S.Path;
      if (Made.When.Phase < Left.Barrier || !assumeOccasion(Path, Left.Path) ||
          !assumeOccasion(Path, Made.Path))
        continue;
      const auto Pending = survives(
          Left, Path, Members, [&](ThreadId Waiter, std::size_t Index) {
            return Threads[Waiter].Member.GpuWaits[Index].Phase <
                       Made.When.Phase ||
                   (Waiter == Accessor && Index < Made.GpuWaits);
          });
      if (!Pending)
        continue;
      ObjectAccess Access = Made.Access;
      Access.Happens &= *Pending;
      const Observers::Assuming Taken(Audience, &Path);
      Audience.announceGlobally(
          &Observer::onConcurrentAccess,
          ConcurrentAccess{Access, Left.Pending.Tag, Left.Pending.On.Id, {}});
    }
}

void Teams::finish(State &S, llvm::ArrayRef<ThreadId> Members) {
  for (ThreadId Owner : Members) {
    const std::vector<WorkAtBarrier> &All = Threads[Owner].Member.LeftPending;
    for (const WorkAtBarrier &Left : llvm::reverse(All)) {
      checkAccesses(S, Left, Members);
      auto IsIt = [&](const Work &W) {
        return W.Kind == WorkKind::Passive && isAmong(W, Left.Pending);
      };
      if (llvm::none_of(S.gpu().pending(), IsIt))
        continue;
      // The owner's waits have had their effect on the state.
      const auto Pending =
          survives(Left, S.Path, Members, [&](ThreadId Waiter, std::size_t) {
            return Waiter != Owner;
          });
      if (!Pending)
        S.editGpu().assumeComplete(IsIt);
      else if (!Pending->must())
        S.editGpu().doubt(IsIt);
      S.editGpu().takeUp(IsIt);
    }
  }
}

} // namespace umguard
