// POSIX threads, and the parts of the C++ library that rest on them.

#include "passes/analysis/Calls.h"
#include "passes/api/Effects.h"

#include "llvm/IR/Module.h"

namespace umguard::api {
namespace {

/// Ends a call that blocks. `Then` applies once the workers have had their
/// turn.
void block(Call &C, llvm::function_ref<void(State &)> Then) {
  if (C.M.Threads.Worker != ThreadTable::Turn::None &&
      C.Described.Threads != libraries::ThreadEffect::Joins) {
    C.M.Threads.current().Exited.push_back({C.S, {}});
    C.finishWith({});
    return;
  }
  Outcomes Ends = runWorkers(C.M, C.S);
  for (Outcome &End : Ends)
    Then(End.After);
  C.continueFrom(std::move(Ends));
}

void await(Call &C) {
  block(C, [&](State &S) { receiveSignal(C.M, S); });
}

} // namespace

void affectThreads(Call &C) {
  using libraries::ThreadEffect;
  switch (C.Described.Threads) {
  case ThreadEffect::Joins:
    return block(C,
                 [&](State &S) { joinThreads(C.M, S, C.arg(Role::Subject)); });
  case ThreadEffect::Waits:
    return await(C);
  case ThreadEffect::Signals:
    return sendSignal(C.M, C.S, C.arg(Role::Subject));
  case ThreadEffect::Locks:
    return lock(C.M, C.S, C.arg(Role::Subject));
  case ThreadEffect::Unlocks:
    return unlock(C.M, C.S, C.arg(Role::Subject));
  case ThreadEffect::Sleeps:
    return noteNoWait(C.M, C.S,
                      "sleeping proves nothing: work counts as running until a "
                      "call shows that it is complete");
  case ThreadEffect::Starts:
  case ThreadEffect::None:
    return;
  }
}

void handleCreatePosixThread(Call &C) {
  const ThreadId Thread = newThread(C.M);
  C.output(threadHandle(C.M, Thread));
  C.continueFrom(runThread(C.M, C.S, Thread, C.arg(Role::Callback),
                           C.arg(Role::CallbackData)));
}

/// It takes over a `unique_ptr` to an object whose third virtual function is
/// the thread's body.
void handleStartThread(Call &C) {
  const ThreadId Thread = newThread(C.M);
  const Value Closure = C.M.Mem.load(C.S, C.arg(Role::CallbackData));
  const Value Body = C.M.Mem.virtualFunction(C.S, Closure, 2);
  C.M.Mem.store(C.S, C.arg(Role::CallbackData), Value::constant(0));
  C.output(threadHandle(C.M, Thread));
  C.continueFrom(runThread(C.M, C.S, Thread, Body, Closure));
}

void handleJoinPosixThread(Call &C) {
  C.output(C.M.Values.unknown());
  affectThreads(C);
}

void handleJoinThread(Call &C) {
  const Value Thread = C.M.Mem.load(C.S, C.arg(Role::Subject));
  handleDetachThread(C);
  block(C, [&](State &S) { joinThreads(C.M, S, Thread); });
}

/// A `std::thread` holds its thread's handle, or 0 once it has let go of it.
void handleDetachThread(Call &C) {
  C.M.Mem.store(C.S, C.arg(Role::Subject), Value::constant(0));
}

void handleExitThread(Call &C) {
  if (C.M.Threads.Current)
    C.M.Threads.current().Exited.push_back({C.S, {}});
  C.finishWith({});
}

void handleArriveAndWait(Call &C) {
  sendSignal(C.M, C.S);
  await(C);
}

void handleWaitForCondition(Call &C) {
  noteConditionWait(C.M, C.S, C.arg(Role::Subject));
  await(C);
}

/// The future of `std::async` has joined its thread by now, which says nothing
/// of any other thread.
void handleWaitForFuture(Call &C) {
  const Value Table =
      C.M.Mem.load(C.S, Value::address(C.at(0).isAddress() ? C.at(0).Base : 0));
  const llvm::Value *Type = C.M.Mem.declarationOf(Table);
  if (!Type || !(Type->getName().contains("_Async_state") ||
                 Type->getName().contains("_Deferred_state")))
    await(C);
}

void handleRunOnce(Call &C) {
  if (C.S.Path.truth(C.M.Mem.load(C.S, C.at(0), 4)) == true)
    return;
  C.M.Mem.store(C.S, C.at(0), Value::constant(2), 4);
  Value Function = C.arg(Role::Callback);
  // `std::call_once` leaves the real function in a thread-local variable.
  const llvm::Value *Given = C.M.Mem.declarationOf(Function);
  if (const llvm::GlobalVariable *Real =
          C.M.Module.getNamedGlobal("_ZSt11__once_call");
      Real && Given && Given->getName() == "__once_proxy")
    Function =
        C.M.Mem.load(C.S, threadLocal(C.M, C.M.Mem.valueOf(*Real, C.S.Path)));
  C.continueFrom(call(C.M, C.S, Function, {}));
}

void handleCountProcessors(Call &C) {
  C.Result = C.M.Values.derived(Digest(&C.Described), {1, Range::Max});
}

} // namespace umguard::api
