// POSIX threads, and the parts of the C++ library that rest on them.
//
// Letters: o receives a result, F is a function and u its argument, T a thread
// and L a mutex.

#include "passes/analysis/Calls.h"
#include "passes/api/Call.h"

#include "llvm/IR/Module.h"

namespace umguard {
namespace {

void createThread(Call &C) {
  const ThreadId Thread = newThread(C.M);
  C.output('o', threadHandle(C.M, Thread));
  C.continueFrom(runThread(C.M, C.S, Thread, C.arg('F'), C.arg('u')));
}

/// It takes over a `unique_ptr` to an object whose third virtual function is
/// the thread's body.
void startThread(Call &C) {
  const ThreadId Thread = newThread(C.M);
  const Value Closure = C.M.Mem.load(C.S, C.arg('u'));
  const Value Body = C.M.Mem.virtualFunction(C.S, Closure, 2);
  C.M.Mem.store(C.S, C.arg('u'), Value::constant(0));
  C.output('o', threadHandle(C.M, Thread));
  C.continueFrom(runThread(C.M, C.S, Thread, Body, Closure));
}

/// Ends a call that blocks. `Then` applies once the workers have had their
/// turn.
void block(Call &C, llvm::function_ref<void(State &)> Then) {
  if (C.M.Threads.Worker != ThreadTable::Turn::None &&
      !C.nameContains("join")) {
    C.M.Threads.current().Exited.push_back({C.S, {}});
    C.finishWith({});
    return;
  }
  Outcomes Ends = runWorkers(C.M, C.S);
  for (Outcome &End : Ends)
    Then(End.After);
  C.continueFrom(std::move(Ends));
}

void joinPosix(Call &C) {
  C.output('o', C.M.Values.unknown());
  block(C, [&](State &S) { joinThreads(C.M, S, C.arg('T')); });
}

void letGo(Call &C) {
  const Value Thread = C.M.Mem.load(C.S, C.at(0));
  C.M.Mem.store(C.S, C.at(0), Value::constant(0));
  if (C.nameContains("join"))
    block(C, [&](State &S) { joinThreads(C.M, S, Thread); });
}

void exitThread(Call &C) {
  if (C.M.Threads.Current)
    C.M.Threads.current().Exited.push_back({C.S, {}});
  C.finishWith({});
}

void acquire(Call &C) { lock(C.M, C.S, C.arg('L')); }
void release(Call &C) { unlock(C.M, C.S, C.arg('L')); }

void await(Call &C) {
  if (C.nameContains("barrier") || C.nameContains("arrive"))
    sendSignal(C.M, C.S);
  if (C.name().find("cond") != std::string::npos)
    noteConditionWait(C.M, C.S, C.at(0));
  block(C, [&](State &S) { receiveSignal(C.M, S); });
}

/// The future of `std::async` has joined its thread by now, which says nothing
/// of any other thread.
void awaitFuture(Call &C) {
  const Value Table =
      C.M.Mem.load(C.S, Value::address(C.at(0).isAddress() ? C.at(0).Base : 0));
  const llvm::Value *Type = C.M.Mem.declarationOf(Table);
  if (!Type || !(Type->getName().contains("_Async_state") ||
                 Type->getName().contains("_Deferred_state")))
    await(C);
}

void runOnce(Call &C) {
  if (C.S.Path.truth(C.M.Mem.load(C.S, C.at(0), 4)) == true)
    return;
  C.M.Mem.store(C.S, C.at(0), Value::constant(2), 4);
  Value Function = C.arg('F');
  // `std::call_once` leaves the real function in a thread-local variable.
  const llvm::Value *Given = C.M.Mem.declarationOf(Function);
  if (const llvm::GlobalVariable *Real =
          C.M.Module.getNamedGlobal("_ZSt11__once_call");
      Real && Given && Given->getName() == "__once_proxy")
    Function =
        C.M.Mem.load(C.S, threadLocal(C.M, C.M.Mem.valueOf(*Real, C.S.Path)));
  C.continueFrom(call(C.M, C.S, Function, {}));
}

constexpr Traits Concurrent = Traits::Concurrent;
constexpr Row Rows[] = {
    {"pthread_create", createThread, "o-Fu", Concurrent},
    {"std::thread::_M_start_thread", startThread, "ou", Concurrent},
    {"pthread_join", joinPosix, "To", Concurrent},
    {"std::thread::join std::thread::detach", letGo, "", Concurrent},
    {"pthread_exit", exitThread},
    {"pthread_once", runOnce, "-F"},
    {"std::thread::hardware_concurrency",
     [](Call &C) {
       C.Result = C.M.Values.derived(Digest(&C.Model), {1, Range::Max});
     }},
    {"pthread_mutex_{,try,timed,clock}lock pthread_spin_{,try}lock "
     "pthread_rwlock_{,try}{rd,wr}lock",
     acquire, "L", Traits::Locks},
    {"pthread_{mutex,spin,rwlock}_unlock", release, "L"},
    {"pthread_cond_{,timed,clock}wait pthread_barrier_wait "
     "sem_{,timed,try}wait "
     "std::condition_variable::wait",
     await, "", Traits::Waits},
    {"std::latch::{wait,arrive_and_wait} std::barrier::{wait,arrive_and_wait} "
     "std::counting_semaphore::acquire std::__atomic_base::wait "
     "std::atomic::wait",
     await, "", Traits::Waits | Traits::HidesBody},
    {"std::__atomic_futex_unsigned::_M_load_when_equal", awaitFuture, "",
     Traits::HidesBody},
    {"pthread_{mutex,cond,barrier,attr,spin,rwlock}_{init,destroy} "
     "pthread_detach sem_{init,destroy} "
     "std::condition_variable::{condition_variable,~condition_variable} "
     "std::__atomic_futex_unsigned_base::_M_futex_notify_all",
     doNothing},
    {"pthread_cond_{signal,broadcast} sem_post "
     "std::condition_variable::notify_{one,all} std::latch::count_down "
     "std::counting_semaphore::release "
     "std::__atomic_futex_unsigned::_M_store_notify_all",
     [](Call &C) { sendSignal(C.M, C.S, C.at(0)); }, "", Traits::HidesBody},
};

} // namespace

llvm::ArrayRef<Row> threadRows() { return Rows; }

} // namespace umguard
