#include "passes/frontend/parse/Isolation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/thread.h"

#include <csignal>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

using namespace llvm;

namespace umguard::frontend {
namespace {

std::mutex CrashesLock;
std::set<std::string> Crashes;

/// The address that this thread last failed to access.
thread_local std::uintptr_t FaultAddress = 0;
void (*RecoverFromFault)(int) = nullptr;

void noteFault(int Signal, siginfo_t *Info, void *) {
  FaultAddress = reinterpret_cast<std::uintptr_t>(Info->si_addr);
  RecoverFromFault(Signal);
}

/// LLVM's handler runs on the faulting stack, which an overflow has used up,
/// and does not tell an overflow from other faults.
void enableRecovery() {
  CrashRecoveryContext::Enable();
  struct sigaction Action = {};
  sigaction(SIGSEGV, nullptr, &Action);
  RecoverFromFault = Action.sa_handler;
  Action.sa_sigaction = noteFault;
  Action.sa_flags |= SA_ONSTACK | SA_SIGINFO;
  sigaction(SIGSEGV, &Action, nullptr);
}

class SignalStack {
public:
  SignalStack() {
    const stack_t Ours = {Memory.get(), 0, Size};
    sigaltstack(&Ours, &Previous);
  }
  ~SignalStack() { sigaltstack(&Previous, nullptr); }

private:
  static constexpr std::size_t Size = std::size_t{1} << 20;
  std::unique_ptr<char[]> Memory = std::make_unique_for_overwrite<char[]>(Size);
  stack_t Previous = {};
};

/// Whether the last fault was in this thread's stack, or in the guard below it.
bool ranOutOfStack(std::size_t StackBytes) {
  constexpr std::size_t GuardBytes = std::size_t{64} << 10;
  const auto Top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return Top - FaultAddress < StackBytes + GuardBytes;
}

} // namespace

Error runIsolated(const Twine &Task, function_ref<void()> Work,
                  std::size_t StackBytes) {
  static std::once_flag Enabled;
  std::call_once(Enabled, enableRecovery);
  std::string Crash;
  llvm::thread(std::optional<unsigned>(StackBytes), [&] {
    const SignalStack ForHandler;
    CrashRecoveryContext Context;
    if (Context.RunSafely(Work))
      return;
    constexpr int FirstSignalStatus = 128;
    if (ranOutOfStack(StackBytes))
      Crash = "umguard ran out of stack while " + Task.str() +
              ": its code may be nested too deeply";
    else
      Crash = "umguard crashed while " + Task.str() + " (" +
              strsignal(Context.RetCode - FirstSignalStatus) +
              "); please report that";
  }).join();
  if (Crash.empty())
    return Error::success();
  const std::lock_guard Guard(CrashesLock);
  Crashes.insert(Crash);
  return createStringError(Crash);
}

Error takeCrashes() {
  const std::lock_guard Guard(CrashesLock);
  if (Crashes.empty())
    return Error::success();
  return createStringError(join(std::exchange(Crashes, {}), "\n"));
}

} // namespace umguard::frontend
