// OpenMP, as Clang lowers it. A team has two threads: the first takes a loop's
// first iteration, and the second all the rest.
//
// Letters: l, u and s point to a loop's lower bound, upper bound and stride,
// and z to the flag for its last iteration. L is a lock.

#include "passes/analysis/Calls.h"
#include "passes/analysis/Join.h"
#include "passes/api/Call.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/InstrTypes.h"

namespace umguard {
namespace {

Value teamSize(Call &C) {
  return C.M.Mem.load(C.S, C.M.Mem.slot(Slot::TeamSize));
}

bool isAlone(Call &C) {
  return !C.M.Threads.current().Team || C.S.Path.constant(teamSize(C)) == 1;
}

unsigned member(Call &C) { return C.M.Threads.current().Member; }

Outcomes runMember(Call &C, State S, ContextId Team, unsigned Member) {
  const CallStack::Scope Turn(C.M.Stack, static_cast<std::int32_t>(Member));
  const ThreadId Thread = newThread(C.M);
  C.M.Threads.Infos[Thread].Team = Team;
  C.M.Threads.Infos[Thread].Member = Member;
  const Value Number = Value::address(
      C.M.Mem.name(Digest(&C.Model, Thread), {.Kind = ObjectKind::Handle}));
  llvm::SmallVector<Value, 8> Arguments{Number, Number};
  llvm::append_range(Arguments, C.Args.drop_front(3));
  return runThread(C.M, std::move(S), Thread, C.at(2), Arguments);
}

void fork(Call &C) {
  const ContextId Team = C.M.Stack.here();
  const Shared<Activity> Before = C.S.Now;
  const bool Single = C.S.Path.constant(teamSize(C)) == 1;
  Outcomes Ends;
  auto Finish = [&](Outcome End) {
    End.After.Now.edit().Running = Before->Running;
    addOutcome(C.M, Ends, {std::move(End.After), {}});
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

void setTeamSize(Call &C) {
  C.M.Mem.store(C.S, C.M.Mem.slot(Slot::TeamSize), C.Args.back());
}

void getTeamSize(Call &C) {
  const Value Size = teamSize(C);
  if (C.nameContains("num_threads") && !C.M.Threads.current().Team)
    C.Result = Value::constant(1);
  else
    C.Result = Size.defined()
                   ? Size
                   : C.M.Values.derived(Digest(&C.M.Threads), {2, Range::Max});
}

std::int64_t boundSize(Call &C) { return C.nameContains("_8") ? 8 : 4; }

void share(Call &C, const Value &Lower, const Value &Upper) {
  const std::int64_t Size = boundSize(C);
  const bool First = !isAlone(C) && member(C) == 0;
  C.output('l', C.math().add(Lower, isAlone(C) ? 0 : member(C)), Size);
  C.output('u', First ? Lower : Upper, Size);
  // A stride past the end leaves each thread one chunk.
  C.output('s', C.math().add(Upper, 1), Size);
  C.output('z', Value::constant(!First), 4);
}

void shareStatically(Call &C) {
  share(C, C.M.Mem.load(C.S, C.arg('l'), boundSize(C)),
        C.M.Mem.load(C.S, C.arg('u'), boundSize(C)));
}

void beginDispatch(Call &C) {
  C.M.Mem.store(C.S, C.M.Mem.slot(Slot::LoopBounds), C.at(3));
  C.M.Mem.storeAt(C.S, C.M.Mem.slot(Slot::LoopBounds), PointerSize, C.at(4));
}

void nextChunk(Call &C) {
  const Value Bounds = C.M.Mem.slot(Slot::LoopBounds);
  const Value Lower = C.M.Mem.load(C.S, Bounds);
  if (!Lower.defined())
    return;
  share(C, Lower, C.M.Mem.loadAt(C.S, Bounds, PointerSize));
  C.M.Mem.store(C.S, Bounds, {}, 2 * PointerSize);
  C.Result = Value::constant(1);
}

void isFirst(Call &C) { C.Result = Value::constant(member(C) == 0); }

void reduce(Call &C) { C.Result = Value::constant(1); }

/// A task holds the address of its shared variables, and then its function.
void allocateTask(Call &C) {
  const Value Task = Value::address(C.create({.Kind = ObjectKind::Heap}));
  C.M.Mem.store(C.S, Task,
                Value::address(C.create({.Kind = ObjectKind::Handle})));
  C.M.Mem.storeAt(C.S, Task, PointerSize, C.Args.back());
  C.Result = Task;
}

/// Tasks run where they are made, one after another.
void runTask(Call &C) {
  C.continueFrom(call(C.M, C.S, C.M.Mem.loadAt(C.S, C.at(2), PointerSize),
                      {Value::constant(0), C.at(2)}));
}

constexpr Row Rows[] = {
    {"__kmpc_fork_call", fork, "", Traits::Concurrent},
    {"__kmpc_push_num_threads omp_set_num_threads", setTeamSize},
    {"omp_get_num_threads omp_get_max_threads", getTeamSize},
    {"omp_get_thread_num",
     [](Call &C) { C.Result = Value::constant(member(C)); }},
    {"__kmpc_for_static_init_*", shareStatically, "---zlus"},
    {"__kmpc_dispatch_init_*", beginDispatch},
    {"__kmpc_dispatch_next_*", nextChunk, "--zlus"},
    {"__kmpc_single __kmpc_master __kmpc_masked", isFirst},
    {"__kmpc_barrier", [](Call &C) { barrier(C.M, C.S); }},
    {"__kmpc_critical __kmpc_critical_with_hint",
     [](Call &C) { lock(C.M, C.S, C.arg('L')); }, "--L", Traits::Locks},
    {"__kmpc_end_critical", [](Call &C) { unlock(C.M, C.S, C.arg('L')); },
     "--L"},
    {"omp_set_lock omp_set_nest_lock",
     [](Call &C) { lock(C.M, C.S, C.arg('L')); }, "L", Traits::Locks},
    {"omp_unset_lock omp_unset_nest_lock",
     [](Call &C) { unlock(C.M, C.S, C.arg('L')); }, "L"},
    {"__kmpc_reduce __kmpc_reduce_nowait", reduce},
    {"__kmpc_omp_task_alloc", allocateTask},
    {"__kmpc_omp_task __kmpc_omp_task_with_deps __kmpc_taskloop", runTask},
    {"__kmpc_*", doNothing},
};

} // namespace

llvm::ArrayRef<Row> openMPRows() { return Rows; }

} // namespace umguard
