// The threads of POSIX and of Windows, and the parts of the C++ library that
// rest on them.

#include "passes/analysis/engine/LibraryThreads.h"
#include "passes/analysis/engine/RunThreads.h"
#include "passes/api/Effects.h"
#include "passes/ir/CxxAbi.h"

#include "llvm/IR/Module.h"

namespace umguard::api {
namespace {

/// Ends a call that blocks. `Then` applies once the workers have had their
/// turn.
void block(Call &C, llvm::function_ref<void(State &)> Then) {
  if (C.E.threads().inTurn() &&
      C.Described.Threads != libraries::ThreadEffect::Joins) {
    C.E.threads().current().Exited.push_back({C.S, {}});
    C.finishWith({});
    return;
  }
  Outcomes Ends = runWorkers(C.E, C.S);
  for (Outcome &End : Ends)
    Then(End.After);
  C.continueFrom(std::move(Ends));
}

void await(Call &C, const SignalWait::Source &From, bool OnCondition = false) {
  block(C, [&](State &S) {
    C.E.synchronizer().receiveSignal(S, From, OnCondition);
  });
}

/// What a timed wait returns when it gives up.
Value timeOutOf(const llvm::Function &Wait) {
  constexpr std::int64_t TimedOutError = 110;
  if (Wait.getReturnType()->isIntegerTy(1))
    return Value::constant(0);
  // `future_status::timeout` and `cv_status::timeout`.
  if (!Wait.isDeclaration())
    return Value::constant(1);
  return Value::constant(Wait.getName().starts_with("sem_") ? -1
                                                            : TimedOutError);
}

/// Carries out a wait that may give up. `Wait` is how it ends if it does not.
void waitOrTimeOut(Call &C, llvm::function_ref<void(Call &)> Wait) {
  State Unchanged = C.S;
  C.E.synchronizer().giveUpWaiting(Unchanged);
  C.Result = Value::constant(C.Callee.getReturnType()->isIntegerTy(1));
  Wait(C);
  // A worker that is at the end of its turn stays where it is.
  if (!C.E.threads().inTurn())
    C.alsoReturn(timeOutOf(C.Callee)) = std::move(Unchanged);
}

/// Whether the first argument points into the state which `std::async` shares
/// with its future.
bool isStateOfAsync(Call &C) {
  const Targets All = C.Mem.targets(C.S, C.at(0));
  return !All.Addresses.empty() &&
         llvm::all_of(All.Addresses, [&](const Value &State) {
           const llvm::Value *Type =
               C.Mem.declarationOf(C.Mem.load(C.S, Value::address(State.Base)));
           return Type && (Type->getName().contains("_Async_state") ||
                           Type->getName().contains("_Deferred_state"));
         });
}

/// An event or a semaphore of Windows holds the count that it began with, and
/// whether it stays set after a wait.
constexpr std::int64_t FirstCount = PointerSize;
constexpr std::int64_t StaysSet = 2 * PointerSize;

SignalWait::Source sourceOfObject(Call &C, State &S, const Value &Handle) {
  auto Field = [&](std::int64_t Offset) {
    return S.Path.constant(C.Mem.loadAt(S, Handle, Offset));
  };
  const std::optional<std::int64_t> Count = Field(FirstCount);
  if (!Count || (*Count != 0 && Field(StaysSet) != 0))
    return {};
  return {.Channel = Handle,
          .TakesOnePost = Field(StaysSet) == 0,
          .Spare = static_cast<unsigned>(*Count),
          .TakesAnyonesPost = true};
}

/// Windows has one call to join a thread, to lock a mutex, and to wait for an
/// event or a semaphore. A handle that is not known may be any thread's.
void acquireObject(Call &C, State &S, const Value &Handle) {
  if (!Handle.isAddress() || C.E.threads().threadOf(Handle))
    C.E.waits().forThread(S, Handle);
  else
    C.E.synchronizer().receiveSignal(S, sourceOfObject(C, S, Handle));
}

/// Ends a wait of Windows by `Wait`, or else because it runs out of time.
void waitWithTimeout(Call &C, llvm::function_ref<void()> Wait) {
  constexpr std::uint32_t Infinite = 0xFFFF'FFFF;
  constexpr std::int64_t TimedOut = 0x102;
  std::optional<State> Unchanged;
  if (static_cast<std::uint32_t>(C.number(Role::Value).value_or(0)) != Infinite)
    C.E.synchronizer().giveUpWaiting(Unchanged.emplace(C.S));
  C.Result = Value::constant(0);
  Wait();
  if (Unchanged)
    C.alsoReturn(Value::constant(TimedOut)) = std::move(*Unchanged);
}

} // namespace

void affectThreads(Call &C) {
  using libraries::ThreadEffect;
  switch (C.Described.Threads) {
  case ThreadEffect::Joins:
    return block(
        C, [&](State &S) { C.E.waits().forThread(S, C.arg(Role::Subject)); });
  case ThreadEffect::Waits:
    return await(C, {C.arg(Role::Subject)});
  case ThreadEffect::Signals:
    return C.E.synchronizer().sendSignal(C.S, C.arg(Role::Subject));
  case ThreadEffect::Locks:
    return C.E.synchronizer().lock(C.S, C.arg(Role::Subject));
  case ThreadEffect::Unlocks:
    return C.E.synchronizer().unlock(C.S, C.arg(Role::Subject));
  case ThreadEffect::Sleeps:
    return C.noteNoWait(
        "sleeping proves nothing: work counts as running until a "
        "call shows that it is complete");
  case ThreadEffect::Starts:
  case ThreadEffect::None:
    return;
  }
}

void handleStartCallbacks(Call &C) {
  applyDescription(C);
  startLibraryThreads(C.E, C.S, C.Described.Library, /*Reentrant=*/false);
}

void handleStopCallbacks(Call &C) {
  applyDescription(C);
  stopLibraryThreads(C.E, C.S);
}

/// A GStreamer pipeline has its threads from the state PAUSED on.
void handleSetPipelineState(Call &C) {
  constexpr std::int64_t Paused = 3;
  if (C.number(Role::Value).value_or(Paused) >= Paused)
    handleStartCallbacks(C);
  else
    handleStopCallbacks(C);
}

void handleSpinOnThreads(Call &C) {
  startLibraryThreads(C.E, C.S, C.Described.Library, /*Reentrant=*/true);
  stopLibraryThreads(C.E, C.S);
  applyDescription(C);
}

/// The handle of a thread that is created suspended holds what it is to run.
constexpr std::int64_t SuspendedFunction = PointerSize;
constexpr std::int64_t SuspendedArgument = 2 * PointerSize;

void handleResumeThread(Call &C) {
  const Targets All = C.Mem.targets(C.S, C.arg(Role::Subject));
  if (!All.only() || !C.E.threads().threadOf(*All.only()))
    C.E.gaps().add(GapKind::Unmodelled,
                   "which thread this resumes is not known");
  for (const Value &One : All.Addresses) {
    const ThreadId Thread = C.E.threads().threadOf(One);
    const Value Function = C.Mem.loadAt(C.S, One, SuspendedFunction);
    if (!Thread || !C.Values.holdsAddress(Function))
      continue;
    C.Mem.storeAt(C.S, One, SuspendedFunction, Value::constant(0));
    return C.continueFrom(runThread(C.E, C.S, Thread, Function,
                                    C.Mem.loadAt(C.S, One, SuspendedArgument)));
  }
}

void handleCreatePosixThread(Call &C) {
  constexpr std::int64_t CreateSuspended = 4;
  const ThreadId Thread = C.E.threads().create();
  const Value Handle = C.E.threads().handleOf(Thread);
  C.output(Handle);
  if (C.number(Role::Flags).value_or(0) & CreateSuspended) {
    C.Mem.storeAt(C.S, Handle, SuspendedFunction, C.arg(Role::Callback));
    C.Mem.storeAt(C.S, Handle, SuspendedArgument, C.arg(Role::CallbackData));
    return;
  }
  C.continueFrom(runThread(C.E, C.S, Thread, C.arg(Role::Callback),
                           C.arg(Role::CallbackData)));
}

/// It takes over a `unique_ptr` to an object whose third virtual function is
/// the thread's body.
void handleStartThread(Call &C) {
  const ThreadId Thread = C.E.threads().create();
  const Value Closure = C.Mem.load(C.S, C.arg(Role::CallbackData));
  const Value Body = C.Mem.virtualFunction(C.S, Closure, 2);
  C.Mem.store(C.S, C.arg(Role::CallbackData), Value::constant(0));
  C.output(C.E.threads().handleOf(Thread));
  C.continueFrom(runThread(C.E, C.S, Thread, Body, Closure));
}

void handleJoinPosixThread(Call &C) {
  C.output(C.Values.unknown());
  affectThreads(C);
}

void handleJoinThread(Call &C) {
  const Value Thread = C.Mem.load(C.S, C.arg(Role::Subject));
  handleDetachThread(C);
  block(C, [&](State &S) { C.E.waits().forThread(S, Thread); });
}

/// A `std::thread` holds its thread's handle, or 0 once it has let go of it.
void handleDetachThread(Call &C) {
  C.Mem.store(C.S, C.arg(Role::Subject), Value::constant(0));
}

void handleExitThread(Call &C) {
  if (C.E.threads().currentId())
    C.E.threads().current().Exited.push_back({C.S, {}});
  C.finishWith({});
}

void handleArriveAndWait(Call &C) {
  C.E.synchronizer().sendSignal(C.S, C.arg(Role::Subject));
  await(C, {.Channel = C.arg(Role::Subject), .TakesOnePost = true});
}

void handleInitSemaphore(Call &C) {
  C.Mem.store(C.S, C.arg(Role::Subject), C.arg(Role::Value), 4);
}

/// A semaphore begins with the count that it was given, which stays as it is.
void handleTakeSemaphore(Call &C) {
  const Value Count = C.Mem.load(C.S, C.arg(Role::Subject), 4);
  await(C,
        {.Channel = C.arg(Role::Subject),
         .TakesOnePost = true,
         .Spare = static_cast<unsigned>(C.S.Path.constant(Count).value_or(0)),
         .TakesAnyonesPost = true});
}

void handleTrySemaphore(Call &C) { waitOrTimeOut(C, handleTakeSemaphore); }

void handleWaitForCondition(Call &C) {
  C.E.synchronizer().noteConditionWait(C.S, C.arg(Role::Subject));
  await(C, {.Channel = C.arg(Role::Subject), .TakesAnyonesPost = true},
        /*OnCondition=*/true);
}

/// The body of a C++ wait tests the predicate, if there is one.
void handleTimedWaitForCondition(Call &C) {
  if (C.Callee.isDeclaration())
    return waitOrTimeOut(C, handleWaitForCondition);
  waitOrTimeOut(C, [](Call &Timed) {
    Outcomes Ends = Timed.E.calls().callBody(
        Timed.S, {&Timed.Callee, Timed.Args, Timed.Site});
    if (Timed.E.threads().inTurn())
      return Timed.finishWith(std::move(Ends));
    std::erase_if(Ends, [&](Outcome &End) {
      return End.After.Facts.get<TimedOut>().Before != std::nullopt &&
             End.After.Facts.get<TimedOut>() != Timed.S.Facts.get<TimedOut>();
    });
    Timed.continueFrom(std::move(Ends));
  });
}

/// The future of `std::async` has joined its thread by now, which says nothing
/// of any other thread.
void handleWaitForFuture(Call &C) {
  if (!isStateOfAsync(C))
    await(C, {C.at(0)});
}

/// Its argument is the state that the future shares. If the result is ready,
/// that is as good as a plain wait.
void handleTimedWaitForFuture(Call &C) {
  waitOrTimeOut(C, [](Call &Timed) {
    constexpr unsigned JoinThread = 2;
    constexpr std::int64_t StatusOffset = 2 * PointerSize;
    if (isStateOfAsync(Timed))
      Timed.continueFrom(Timed.E.calls().call(
          Timed.S, Timed.Mem.virtualFunction(Timed.S, Timed.at(0), JoinThread),
          Timed.at(0)));
    else
      await(Timed, {Timed.math().add(Timed.at(0), StatusOffset)});
  });
}

void handleRunOnce(Call &C) {
  if (C.S.Path.truth(C.Mem.load(C.S, C.at(0), 4)) == true)
    return;
  C.Mem.store(C.S, C.at(0), Value::constant(2), 4);
  Value Function = C.arg(Role::Callback);
  if (const llvm::GlobalVariable *Real =
          holderOfOnceFunction(C.Mem.declarationOf(Function)))
    Function = C.Mem.load(
        C.S, C.E.threads().localInstance(C.Mem.valueOf(*Real, C.S.Path)));
  C.continueFrom(C.E.calls().call(C.S, Function, {}));
}

/// A mutex holds 1, which tells it from the other objects of Windows.
void handleCreateWindowsMutex(Call &C) {
  const Value Mutex = Value::address(C.create({.Kind = ObjectKind::Handle}));
  C.Mem.store(C.S, Mutex, Value::constant(1));
  C.output(Mutex);
}

void handleCreateWindowsSignal(Call &C) {
  const Value Handle = Value::address(C.create({.Kind = ObjectKind::Handle}));
  const Value Manual = C.arg(Role::Flags);
  C.Mem.storeAt(C.S, Handle, FirstCount, C.arg(Role::Value));
  C.Mem.storeAt(C.S, Handle, StaysSet,
                Manual.defined() ? Manual : Value::constant(0));
  C.output(Handle);
}

void handleWaitForObject(Call &C) {
  const Value Handle = C.arg(Role::Subject);
  waitWithTimeout(C, [&] {
    if (Handle.isAddress() && C.S.Path.constant(C.Mem.load(C.S, Handle)) == 1)
      C.E.synchronizer().lock(C.S, Handle);
    else
      block(C, [&](State &S) { acquireObject(C, S, Handle); });
  });
}

void handleWaitForObjects(Call &C) {
  constexpr std::int64_t MostObjects = 64;
  const std::int64_t Count = C.number(Role::Count).value_or(0);
  if (C.number(Role::Flags) == 0 && Count != 1) {
    // It returns the index of any one of them.
    C.Result = C.Values.unknown();
    return await(C, {});
  }
  auto AcquireAll = [&](State &S) {
    if (Count <= 0 || Count > MostObjects)
      return acquireObject(C, S, C.Values.unknown());
    for (std::int64_t Index = 0; Index < Count; ++Index)
      acquireObject(
          C, S,
          C.Mem.load(S, C.math().add(C.arg(Role::Subject),
                                     Value::constant(Index * PointerSize))));
  };
  waitWithTimeout(C, [&] { block(C, AcquireAll); });
}

void handleCountProcessors(Call &C) {
  C.Result = C.Values.derived(Digest(&C.Described), {1, Range::Max});
}

} // namespace umguard::api
