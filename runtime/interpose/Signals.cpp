#include "runtime/interpose/Signals.h"

#include "runtime/interpose/Export.h"
#include "runtime/support/Range.h"

#include <array>
#include <cerrno>

#include <pthread.h>
#include <sys/mman.h>

namespace umguard {
namespace {

using Action = struct sigaction;

/// SIGBUS is the native backing's fault, and SIGABRT a way of giving up.
constexpr std::array Watched{SIGSEGV, SIGBUS, SIGTRAP, SIGABRT};
/// The kernel kills a thread that raises one of these while it is blocked.
constexpr std::array NeverBlocked{SIGSEGV, SIGTRAP};

/// A fault calls the driver and the symboliser, which need this much stack.
constexpr std::size_t HandlerStackBytes = 512 * KiB;

/// The program's action for a signal. A handler reads it without a lock, so a
/// change is written to a fresh slot.
class ProgramAction {
public:
  Action get() const { return Slots[Current % Slots.size()]; }
  void set(const Action &New) {
    const unsigned Slot = ++Claimed;
    Slots[Slot % Slots.size()] = New;
    Current = Slot;
  }

private:
  std::array<Action, 8> Slots{};
  std::atomic<unsigned> Claimed = 0;
  std::atomic<unsigned> Current = 0;
};

constinit std::array<ProgramAction, Watched.size()> ProgramActions;
constinit std::atomic<bool> TakenOver = false;
/// Which of `NeverBlocked` the program believes this thread to block.
constinit thread_local std::array<bool, NeverBlocked.size()> Believed{};
/// The alternate stack that the program gave, where ours stands in for it.
constinit thread_local stack_t GivenStack{};

bool isTakenOver(int Signal) {
  return TakenOver && std::ranges::count(Watched, Signal);
}

ProgramAction &programAction(int Signal) {
  return ProgramActions.at(std::ranges::find(Watched, Signal) -
                           Watched.begin());
}

sigset_t withoutOwn(sigset_t Set) {
  for (const int Signal : NeverBlocked)
    sigdelset(&Set, Signal);
  return Set;
}

void onSignal(int Signal, siginfo_t *Info, void *Context);

void install(int Signal, const Action &Programs) {
  Action Own{};
  Own.sa_sigaction = onSignal;
  Own.sa_flags =
      SA_SIGINFO | SA_NODEFER | (Programs.sa_flags & (SA_ONSTACK | SA_RESTART));
  sigfillset(&Own.sa_mask);
  Own.sa_mask = withoutOwn(Own.sa_mask);
  programAction(Signal).set(Programs);
  UMGUARD_NEXT(sigaction)(Signal, &Own, nullptr);
}

/// Does what the kernel would have done with the program's action.
void deliver(int Signal, siginfo_t *Info, ucontext_t &Context) {
  const Action Programs = programAction(Signal).get();
  const bool Sent = Info->si_code <= 0;
  if (Programs.sa_handler == SIG_IGN && Sent)
    return;
  Action Default{};
  if (Programs.sa_handler == SIG_IGN || Programs.sa_handler == SIG_DFL) {
    UMGUARD_NEXT(sigaction)(Signal, &Default, nullptr);
    // A fault happens again by itself, and so keeps its address and its stack.
    if (Sent || Signal == SIGTRAP)
      raise(Signal);
    return;
  }
  if (Programs.sa_flags & SA_RESETHAND)
    install(Signal, Default);
  sigset_t Mask = Context.uc_sigmask;
  sigorset(&Mask, &Mask, &Programs.sa_mask);
  if (!(Programs.sa_flags & SA_NODEFER))
    sigaddset(&Mask, Signal);
  Mask = withoutOwn(Mask);
  UMGUARD_NEXT(pthread_sigmask)(SIG_SETMASK, &Mask, nullptr);
  if (Programs.sa_flags & SA_SIGINFO)
    Programs.sa_sigaction(Signal, Info, &Context);
  else
    Programs.sa_handler(Signal);
}

void onSignal(int Signal, siginfo_t *Info, void *Context) {
  const int Saved = errno;
  auto &Interrupted = *static_cast<ucontext_t *>(Context);
  const bool Own = handleOwnSignal(Signal, *Info, Interrupted);
  errno = Saved;
  if (!Own)
    deliver(Signal, Info, Interrupted);
}

template <typename Fn>
int changeMask(Fn Real, int How, const sigset_t *Set, sigset_t *Old) {
  const auto Before = Believed;
  sigset_t Asked{}, Allowed{}, Was{};
  if (Set) {
    Asked = *Set;
    Allowed = How == SIG_UNBLOCK ? Asked : withoutOwn(Asked);
  }
  if (const int Status = Real(How, Set ? &Allowed : nullptr, &Was))
    return Status;
  for (std::size_t I = 0; I < NeverBlocked.size(); ++I) {
    if (Set && sigismember(&Asked, NeverBlocked[I]))
      Believed[I] = How != SIG_UNBLOCK;
    else if (Set && How == SIG_SETMASK)
      Believed[I] = false;
    if (Before[I])
      sigaddset(&Was, NeverBlocked[I]);
  }
  if (Old)
    *Old = Was;
  return 0;
}

sighandler_t setHandler(int Signal, sighandler_t Handler, int Flags) {
  Action New{}, Old{};
  New.sa_handler = Handler;
  New.sa_flags = Flags;
  return sigaction(Signal, &New, &Old) == 0 ? Old.sa_handler : SIG_ERR;
}

/// The thread's stand-in for a small alternate stack, or null.
void *handlerStack() {
  static const pthread_key_t Key = [] {
    pthread_key_t New;
    pthread_key_create(&New, [](void *Stack) {
      const stack_t Off{nullptr, SS_DISABLE, 0};
      if (UMGUARD_NEXT(sigaltstack)(&Off, nullptr) == 0)
        munmap(Stack, HandlerStackBytes);
    });
    return New;
  }();
  if (!pthread_getspecific(Key))
    if (void *Stack = mmap(nullptr, HandlerStackBytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        Stack != MAP_FAILED)
      pthread_setspecific(Key, Stack);
  return pthread_getspecific(Key);
}

} // namespace

void takeOverSignals() {
  TakenOver = true;
  for (const int Signal : Watched) {
    Action Present{};
    UMGUARD_NEXT(sigaction)(Signal, nullptr, &Present);
    install(Signal, Present);
  }
}

void unblockOwnSignals() {
  sigset_t Inherited;
  UMGUARD_NEXT(pthread_sigmask)(SIG_BLOCK, nullptr, &Inherited);
  pthread_sigmask(SIG_SETMASK, &Inherited, nullptr);
}

} // namespace umguard

using namespace umguard;

UMGUARD_EXPORT int sigaction(int Signal, const Action *New,
                             Action *Old) noexcept {
  Action Wanted = New ? *New : Action{};
  if (!isTakenOver(Signal)) {
    // A handler for any other signal may touch managed memory too.
    Wanted.sa_mask = withoutOwn(Wanted.sa_mask);
    return UMGUARD_NEXT(sigaction)(Signal, New ? &Wanted : nullptr, Old);
  }
  if (Old)
    *Old = programAction(Signal).get();
  if (New)
    install(Signal, Wanted);
  return 0;
}

UMGUARD_EXPORT sighandler_t signal(int Signal, sighandler_t Handler) noexcept {
  return isTakenOver(Signal) ? setHandler(Signal, Handler, SA_RESTART)
                             : UMGUARD_NEXT(signal)(Signal, Handler);
}

/// What `signal` becomes in a strictly conforming C program.
UMGUARD_EXPORT sighandler_t __sysv_signal(int Signal,
                                          sighandler_t Handler) noexcept {
  return setHandler(Signal, Handler,
                    static_cast<int>(SA_RESETHAND | SA_NODEFER));
}

UMGUARD_EXPORT int sigprocmask(int How, const sigset_t *Set,
                               sigset_t *Old) noexcept {
  return changeMask(UMGUARD_NEXT(sigprocmask), How, Set, Old);
}

UMGUARD_EXPORT int pthread_sigmask(int How, const sigset_t *Set,
                                   sigset_t *Old) noexcept {
  return changeMask(UMGUARD_NEXT(pthread_sigmask), How, Set, Old);
}

UMGUARD_EXPORT int sigsuspend(const sigset_t *Set) {
  const sigset_t Allowed = withoutOwn(*Set);
  return UMGUARD_NEXT(sigsuspend)(&Allowed);
}

UMGUARD_EXPORT int sigaltstack(const stack_t *New, stack_t *Old) noexcept {
  const stack_t Before = GivenStack;
  const stack_t Asked = New ? *New : stack_t{};
  stack_t Used = Asked;
  if (New && !(Asked.ss_flags & SS_DISABLE) &&
      Asked.ss_size < HandlerStackBytes)
    if (void *Larger = handlerStack())
      Used = {Larger, Asked.ss_flags, HandlerStackBytes};
  if (const int Status = UMGUARD_NEXT(sigaltstack)(New ? &Used : nullptr, Old))
    return Status;
  if (Old && Before.ss_sp)
    *Old = {Before.ss_sp, Old->ss_flags, Before.ss_size};
  if (New)
    GivenStack = Used.ss_sp == Asked.ss_sp ? stack_t{} : Asked;
  return 0;
}
