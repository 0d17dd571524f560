// OpenMP, as Clang lowers it. A team has two threads: the first takes a loop's
// first iteration, and the second all the rest.

#include "passes/analysis/engine/RunThreads.h"
#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

namespace umguard::api {
namespace {

Value teamSize(Call &C) { return C.Mem.load(C.S, C.Mem.slot(Slot::TeamSize)); }

bool isAlone(Call &C) {
  return !C.E.threads().current().Team || C.S.Path.constant(teamSize(C)) == 1;
}

unsigned member(Call &C) { return C.E.threads().current().Member; }

Outcomes runMember(Call &C, State S, ContextId Team, unsigned Member) {
  const CallStack::Scope Turn(C.E.stack(), static_cast<std::int32_t>(Member));
  const ThreadId Thread = C.E.threads().create();
  C.E.threads()[Thread].Team = Team;
  C.E.threads()[Thread].Member = Member;
  const Value Number = Value::address(
      C.Mem.name(Digest(&C.Described, Thread), {.Kind = ObjectKind::Handle}));
  llvm::SmallVector<Value, 8> Arguments{Number, Number};
  llvm::append_range(
      Arguments, C.Args.drop_front(std::min<std::size_t>(3, C.Args.size())));
  return runThread(C.E, std::move(S), Thread, C.at(2), Arguments);
}

/// The pointers through which a thread learns of its part of a loop. They
/// follow one another, from the argument in `Role::Output` on.
enum LoopOutput : std::uint8_t { IsLast, LowerBound, UpperBound, Stride };

std::size_t indexOf(Call &C, LoopOutput Which) {
  return C.index(Role::Output) + Which;
}

void share(Call &C, const Value &Lower, const Value &Upper) {
  const std::int64_t Size = C.Described.ValueSize.value_or(PointerSize);
  const bool First = !isAlone(C) && member(C) == 0;
  C.storeThrough(indexOf(C, LowerBound),
                 C.math().add(Lower, isAlone(C) ? 0 : member(C)), Size);
  C.storeThrough(indexOf(C, UpperBound), First ? Lower : Upper, Size);
  // A stride past the end leaves each thread one chunk.
  C.storeThrough(indexOf(C, Stride), C.math().add(Upper, 1), Size);
  C.storeThrough(indexOf(C, IsLast), Value::constant(!First), 4);
}

} // namespace

void handleForkTeam(Call &C) {
  const ContextId Team = C.E.stack().here();
  const Shared<Activity> Before = C.S.Now;
  const bool Single = C.S.Path.constant(teamSize(C)) == 1;
  Outcomes Ends;
  auto Finish = [&](Outcome End) {
    End.After.Now.edit().Running = Before->Running;
    C.E.paths().add(Ends, {std::move(End.After), {}});
  };
  for (Outcome &First : runMember(C, C.S, Team, 0)) {
    if (Single) {
      Finish(std::move(First));
      continue;
    }
    // What the first thread leaves pending was not there when the second began.
    const Ownership Left = First.After.gpu();
    First.After.editGpu().assumeComplete([&](const Work &W) {
      return W.Kind == WorkKind::Active &&
             llvm::none_of(Before->Gpu.pending(),
                           [&](const Work &Old) { return Old.Tag == W.Tag; });
    });
    for (Outcome &Second : runMember(C, std::move(First.After), Team, 1)) {
      Second.After.editGpu().merge(Left, /*KeepCertain=*/true);
      Finish(std::move(Second));
    }
  }
  C.finishWith(std::move(Ends));
}

void handleSetTeamSize(Call &C) {
  C.Mem.store(C.S, C.Mem.slot(Slot::TeamSize), C.arg(Role::Value));
}

void handleTeamSize(Call &C) {
  if (C.E.threads().current().Team)
    handleMaxThreads(C);
  else
    C.Result = Value::constant(1);
}

void handleMaxThreads(Call &C) {
  const Value Size = teamSize(C);
  C.Result = Size.defined()
                 ? Size
                 : C.Values.derived(Digest(&C.E.threads()), {2, Range::Max});
}

void handleThreadNumber(Call &C) { C.Result = Value::constant(member(C)); }

void handleTeamBarrier(Call &C) { C.E.synchronizer().barrier(C.S); }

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
  share(C, Lower, C.Mem.loadAt(C.S, Bounds, PointerSize));
  C.Mem.store(C.S, Bounds, {}, 2 * PointerSize);
  C.Result = Value::constant(1);
}

void handleIsFirstInTeam(Call &C) {
  C.Result = Value::constant(member(C) == 0);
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
  C.continueFrom(C.E.calls().call(C.S, C.Mem.loadAt(C.S, C.at(2), PointerSize),
                                  {Value::constant(0), C.at(2)}));
}

} // namespace umguard::api
