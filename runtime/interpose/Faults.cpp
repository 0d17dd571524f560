// From a signal to an access.

#include "runtime/core/Process.h"
#include "runtime/interpose/Signals.h"
#include "runtime/support/Machine.h"

#include <array>
#include <span>

namespace umguard {
namespace {

/// Where the instruction now being stepped has faulted. It may have two
/// operands, each across two pages.
struct Stepping {
  std::array<Address, 4> At;
  unsigned Count;
};
constinit thread_local Stepping Step{};

bool onFault(Runtime &R, Address At, ucontext_t &Context) {
  // Jumping into managed memory is the program's own mistake.
  if (!mayBeManaged(At) || mayBeManaged(programCounter(Context)))
    return false;
  if (RuntimeLock::heldByThisThread()) {
    if (!R.find(At))
      return false;
    R.reports().fail(
        "a signal handler touched managed memory while the runtime "
        "was at work on the same thread");
  }
  const MemoryOperand Operand = faultingOperand(Context);
  // Another thread's step may have closed the page before this one was taken.
  const auto Earlier = std::span(Step.At).first(Step.Count);
  const bool Again = std::ranges::count(Earlier, At);
  const FaultVerdict Verdict = R.accesses().handleFault(
      {.Bytes = Range::sized(At, Operand.Bytes),
       .Write = faultWasWrite(Context),
       .Atomic = Operand.Atomic,
       .Spins = isSpinning(Context)},
      CanSingleStep && (Again || Step.Count < Step.At.size()));
  if (Verdict == FaultVerdict::OpenedOnce && !Again) {
    setSingleStep(Context, true);
    Step.At[Step.Count++] = At;
  }
  return Verdict != FaultVerdict::Foreign;
}

bool onTrap(Runtime &R, ucontext_t &Context) {
  if (Step.Count == 0)
    return false;
  setSingleStep(Context, false);
  while (Step.Count > 0)
    R.accesses().endStep(Step.At[--Step.Count]);
  return true;
}

} // namespace

bool handleOwnSignal(int Signal, const siginfo_t &Info, ucontext_t &Context) {
  Runtime *R = activeRuntime();
  if (!R)
    return false;
  if (Signal == SIGABRT) {
    if (!RuntimeLock::heldByThisThread())
      R->announce(&Observer::programFailed);
    return false;
  }
  // Only the kernel sets a positive code.
  if (Info.si_code <= 0)
    return false;
  if (Signal == SIGTRAP)
    return onTrap(*R, Context);
  return (Signal == SIGSEGV || !R->target().Store.Emulated) &&
         onFault(*R, addressOf(Info.si_addr), Context);
}

} // namespace umguard
