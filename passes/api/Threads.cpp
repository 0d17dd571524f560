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
  const Value Body =
      C.M.Mem.loadAt(C.S, C.M.Mem.load(C.S, Closure), 2 * PointerSize);
  C.M.Mem.store(C.S, C.arg('u'), Value::constant(0));
  C.output('o', threadHandle(C.M, Thread));
  C.continueFrom(runThread(C.M, C.S, Thread, Body, Closure));
}

void joinPosix(Call &C) {
  joinThreads(C.M, C.S, C.arg('T'));
  C.output('o', C.M.Values.unknown());
}

void letGo(Call &C) {
  if (C.nameContains("join"))
    joinThreads(C.M, C.S, C.M.Mem.load(C.S, C.at(0)));
  C.M.Mem.store(C.S, C.at(0), Value::constant(0));
}

void exitThread(Call &C) {
  if (C.M.Threads.Current)
    C.M.Threads.current().Exited.push_back({C.S, {}});
  C.finishWith({});
}

void acquire(Call &C) { lock(C.M, C.S, C.arg('L')); }
void release(Call &C) { unlock(C.M, C.S, C.arg('L')); }
void await(Call &C) { receiveSignal(C.M, C.S); }

/// The future of `std::async` has joined its thread by now, which says nothing
/// of any other thread.
void awaitFuture(Call &C) {
  const Value Table =
      C.M.Mem.load(C.S, Value::address(C.at(0).isAddress() ? C.at(0).Base : 0));
  const llvm::Value *Type =
      C.M.Mem.info(Table.isAddress() ? Table.Base : 0).Declaration;
  if (!Type || !(Type->getName().contains("_Async_state") ||
                 Type->getName().contains("_Deferred_state")))
    receiveSignal(C.M, C.S);
}

void runOnce(Call &C) {
  if (C.S.Path.truth(C.M.Mem.load(C.S, C.at(0), 4)) == true)
    return;
  C.M.Mem.store(C.S, C.at(0), Value::constant(2), 4);
  Value Function = C.arg('F');
  // `std::call_once` leaves the real function in a thread-local variable.
  const llvm::Value *Given =
      C.M.Mem.info(Function.isAddress() ? Function.Base : 0).Declaration;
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
     "pthread_detach "
     "pthread_cond_{signal,broadcast} sem_{init,post,destroy} "
     "std::condition_variable::{notify_one,notify_all,condition_variable,~"
     "condition_variable} "
     "std::__atomic_futex_unsigned_base::_M_futex_notify_all",
     doNothing},
};

} // namespace

llvm::ArrayRef<Row> threadRows() { return Rows; }

} // namespace umguard
