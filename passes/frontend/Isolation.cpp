#include "passes/frontend/Isolation.h"

#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/thread.h"

#include <csignal>
#include <memory>
#include <mutex>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// LLVM's handler runs on the faulting stack, which an overflow has used up.
void enableRecovery() {
  CrashRecoveryContext::Enable();
  struct sigaction Action = {};
  sigaction(SIGSEGV, nullptr, &Action);
  Action.sa_flags |= SA_ONSTACK;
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

} // namespace

bool runIsolated(function_ref<void()> Work, std::size_t StackBytes) {
  static std::once_flag Enabled;
  std::call_once(Enabled, enableRecovery);
  bool Survived = false;
  llvm::thread(std::optional<unsigned>(StackBytes), [&] {
    const SignalStack ForHandler;
    Survived = CrashRecoveryContext().RunSafely(Work);
  }).join();
  return Survived;
}

} // namespace umguard::frontend
