// OpenMP, as Clang lowers it. The threads of a team run one after another. Each
// takes one iteration of a loop, or one section, and the last takes the rest.

#include "passes/analysis/engine/RunThreads.h"
#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

namespace umguard::api {
namespace {

TeamMember &member(Call &C) { return C.E.threads().current().Member; }

/// The size of a team for which the program asks no other.
Value defaultTeamSize(Call &C) {
  const Value Size = C.Mem.load(C.S, C.Mem.slot(Slot::TeamSize));
  return Size.defined()
             ? Size
             : C.Values.derived(Digest(&C.E.threads()), {2, Range::Max});
}

/// What the threads that have run so far did to the pending work. The next one
/// began at the same time as they did, so it sees none of that.
struct WorkOfTeam : PathFact {
  static constexpr bool KeepsPathsApart = true;
  Ownership Launched;
  /// Work from before the team.
  std::vector<Work> Completed;

  void join(const WorkOfTeam &Other) {
    Launched.merge(Other.Launched, /*KeepCertain=*/false);
    for (const Work &W : Other.Completed)
      if (!isAmong(W, Completed))
        Completed.push_back(W);
  }
  bool operator==(const WorkOfTeam &) const = default;
};

/// One parallel region.
class Team {
public:
  Team(Call &C, const Value &Size)
      : C(C), Region(C.E.stack().here()), Size(Size), Before(C.S.Now),
        Outer(C.S.Facts.get<WorkOfTeam>()) {
    const auto *Body =
        llvm::dyn_cast_or_null<llvm::Function>(C.Mem.declarationOf(C.at(2)));
    Does = Body ? C.E.functions()[*Body].All : Traits::None;
  }

  Outcomes run() {
    C.S.Facts.set(WorkOfTeam());
    const Outcomes Start{{C.S, {}}};
    finish(runMember(withSize(Start, {Range::Min, 1}), 0, number(0), true));

    const std::uint64_t FirstStep = C.E.budget().spent();
    Outcomes States =
        runMember(withSize(Start, {2, Range::Max}), 0, number(0), false);
    const std::uint64_t Each = C.E.budget().spent() - FirstStep;
    if (!MembersDiffer && !has(Does, Traits::Gpu) &&
        Before->Gpu.pending().empty() && Before->Running.empty()) {
      finish(runMember(std::move(States), 1, number(1), true));
      return std::move(Ends);
    }

    // Of a large team, or one of unknown size, the first two and the last run.
    const std::int64_t Most = C.S.Path.range(Size).high();
    const bool RunsAll = C.S.Path.constant(Size) &&
                         !C.E.budget().exceeds(Limit::TeamMembers, Most) &&
                         Each * Most <= most(Limit::UnrolledGpuSteps);
    unsigned Index = 1;
    for (; Index < (RunsAll ? Most : 2); ++Index) {
      finish(runMember(withSize(States, Range::exactly(Index + 1)), Index,
                       number(Index), true));
      States = runMember(withSize(States, {Index + 2, Range::Max}), Index,
                         number(Index), false);
    }
    // An unknown size lets the last have any number. A known one needs another
    // thread for those in between.
    if (C.S.Path.constant(Size) > 3)
      States = runMember(std::move(States), Index++,
                         C.Values.unknown({2, Most - 2}), false);
    finish(runMember(std::move(States), Index, C.math().add(Size, -1), true));
    return std::move(Ends);
  }

private:
  static Value number(unsigned N) { return Value::constant(N); }

  Outcomes withSize(Outcomes States, const Range &Allowed) const {
    std::erase_if(States, [&](Outcome &One) {
      return !One.After.Path.assume(Size, Allowed);
    });
    return States;
  }

  Outcomes runMember(Outcomes States, unsigned Index, const Value &Number,
                     bool IsLast) {
    if (States.empty())
      return {};
    const CallStack::Scope Turn(
        C.E.stack(), static_cast<std::int32_t>((2 * Index) + IsLast));
    const ThreadId Thread = C.E.threads().create();
    TeamMember &Member = C.E.threads()[Thread].Member;
    Member = {Region, Index, IsLast, Number,
              Index || !IsLast ? Size : number(1)};
    const Value Id = Value::address(
        C.Mem.name(Digest(&C.Described, Thread), {.Kind = ObjectKind::Handle}));
    llvm::SmallVector<Value, 8> Arguments{Id, Id};
    llvm::append_range(
        Arguments, C.Args.drop_front(std::min<std::size_t>(3, C.Args.size())));

    Outcomes Next;
    for (Outcome &Start : States)
      for (Outcome &End :
           runThread(C.E, std::move(Start.After), Thread, C.at(2), Arguments)) {
        hideWork(End.After);
        C.E.paths().add(Next, {std::move(End.After), {}});
      }
    MembersDiffer |= Member.AskedItsNumber;
    return Next;
  }

  /// Gives the next thread the work that was pending when the team began.
  void hideWork(State &S) const {
    auto IsQueued = [](const Work &W) {
      return W.Kind == WorkKind::Active || W.Kind == WorkKind::Passive;
    };
    WorkOfTeam SoFar = S.Facts.get<WorkOfTeam>();
    SoFar.Launched.merge(S.gpu().withOnly(IsQueued), /*KeepCertain=*/true);
    for (const Work &W : Before->Gpu.pending())
      if (!isAmong(W, S.gpu().pending()) && !isAmong(W, SoFar.Completed))
        SoFar.Completed.push_back(W);
    S.editGpu().assumeComplete(IsQueued);
    // A lock may make the others rely on the wait of the first to take it.
    const bool Shares = has(Does, Traits::Locks | Traits::Waits);
    S.editGpu().merge(Before->Gpu.withOnly([&](const Work &W) {
      return IsQueued(W) && !(Shares && isAmong(W, SoFar.Completed));
    }),
                      /*KeepCertain=*/true);
    S.Facts.set(std::move(SoFar));
  }

  void finish(Outcomes States) {
    for (Outcome &End : States) {
      State &S = End.After;
      const WorkOfTeam All = S.Facts.get<WorkOfTeam>();
      S.Facts.set(Outer);
      S.editGpu().assumeComplete([](const Work &W) {
        return W.Kind == WorkKind::Active || W.Kind == WorkKind::Passive;
      });
      S.editGpu().merge(All.Launched.withOnly([&](const Work &W) {
        return !isAmong(W, All.Completed);
      }),
                        /*KeepCertain=*/true);
      llvm::SmallVector<ThreadId> Members;
      for (ThreadId One : S.Now->Running)
        if (C.E.threads()[One].Member.Team == Region)
          Members.push_back(One);
      C.E.teams().finish(S, Members);
      S.Now.edit().Running = Before->Running;
      C.E.paths().add(Ends, std::move(End));
    }
  }

  Call &C;
  const ContextId Region;
  const Value Size;
  const Shared<Activity> Before;
  const WorkOfTeam Outer;
  Traits Does;
  /// Some thread has asked for its number.
  bool MembersDiffer = false;
  Outcomes Ends;
};

/// The pointers through which a thread learns of its part of a loop. They
/// follow one another, from the argument in `Role::Output` on.
enum LoopOutput : std::uint8_t { HasLast, LowerBound, UpperBound, Stride };

std::size_t indexOf(Call &C, LoopOutput Which) {
  return C.index(Role::Output) + Which;
}

void share(Call &C, const Value &Lower, const Value &Upper) {
  const std::int64_t Size = C.Described.ValueSize.value_or(PointerSize);
  const TeamMember &Me = member(C);
  const bool IsLast = Me.IsLast || !Me.Team;
  const Value Own = C.math().add(Lower, Me.Index);
  C.storeThrough(indexOf(C, LowerBound), Own, Size);
  C.storeThrough(indexOf(C, UpperBound), IsLast ? Upper : Own, Size);
  // A stride past the end leaves each thread one chunk.
  C.storeThrough(indexOf(C, Stride), C.math().add(Upper, 1), Size);
  C.storeThrough(indexOf(C, HasLast), Value::constant(IsLast), 4);
}

} // namespace

void handleForkTeam(Call &C) {
  const Value Slot = C.Mem.slot(Slot::TeamSize);
  const Value Asked = C.Mem.loadAt(C.S, Slot, PointerSize);
  C.Mem.storeAt(C.S, Slot, PointerSize, {});
  C.finishWith(Team(C, Asked.defined() ? Asked : defaultTeamSize(C)).run());
}

void handleSetNextTeamSize(Call &C) {
  C.Mem.storeAt(C.S, C.Mem.slot(Slot::TeamSize), PointerSize,
                C.arg(Role::Value));
}

void handleSetTeamSize(Call &C) {
  C.Mem.store(C.S, C.Mem.slot(Slot::TeamSize), C.arg(Role::Value));
}

void handleTeamSize(Call &C) { C.Result = member(C).Size; }

void handleMaxThreads(Call &C) { C.Result = defaultTeamSize(C); }

void handleThreadNumber(Call &C) {
  member(C).AskedItsNumber = true;
  C.Result = member(C).Number;
}

void handleTeamBarrier(Call &C) { C.E.teams().barrier(C.S); }

void handleShareLoop(Call &C) {
  share(C,
        C.Mem.load(C.S, C.at(indexOf(C, LowerBound)),
                   C.Described.ValueSize.value_or(PointerSize)),
        C.Mem.load(C.S, C.at(indexOf(C, UpperBound)),
                   C.Described.ValueSize.value_or(PointerSize)));
}

void handleBeginDispatch(Call &C) {
  C.Mem.store(C.S, C.Mem.slot(Slot::LoopBounds), C.at(3));
  C.Mem.storeAt(C.S, C.Mem.slot(Slot::LoopBounds), PointerSize, C.at(4));
}

void handleNextChunk(Call &C) {
  const Value Bounds = C.Mem.slot(Slot::LoopBounds);
  const Value Lower = C.Mem.load(C.S, Bounds);
  if (!Lower.defined())
    return;
  const Value Upper = C.Mem.loadAt(C.S, Bounds, PointerSize);
  share(C, Lower, Upper);
  C.Mem.store(C.S, Bounds, {}, 2 * PointerSize);
  C.Result = C.math().compare(llvm::CmpInst::ICMP_SLE,
                              C.math().add(Lower, member(C).Index), Upper);
}

void handleIsFirstInTeam(Call &C) {
  C.Result = Value::constant(member(C).Index == 0);
}

void handleReduce(Call &C) { C.Result = Value::constant(1); }

/// A task holds the address of its shared variables, and then its function.
void handleAllocateTask(Call &C) {
  const Value Task = Value::address(C.create({.Kind = ObjectKind::Heap}));
  C.Mem.store(C.S, Task,
              Value::address(C.create({.Kind = ObjectKind::Handle})));
  C.Mem.storeAt(C.S, Task, PointerSize, C.arg(Role::Callback));
  C.Result = Task;
}

/// Tasks run where they are made, one after another.
void handleRunTask(Call &C) {
  const Value Function = C.Mem.loadAt(C.S, C.at(2), PointerSize);
  const auto *Body =
      llvm::dyn_cast_or_null<llvm::Function>(C.Mem.declarationOf(Function));
  if (Body && member(C).Team &&
      has(C.E.functions()[*Body].All, Traits::Launches))
    C.E.gaps().add(GapKind::Unmodelled,
                   "this OpenMP task launches GPU work, and the accesses of "
                   "the tasks that may run beside it are not checked");
  C.continueFrom(
      C.E.calls().call(C.S, Function, {Value::constant(0), C.at(2)}));
}

} // namespace umguard::api
