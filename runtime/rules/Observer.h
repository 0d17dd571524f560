// What a rule can listen to. The operations in core/ announce these events, and
// know no rule by name.

#ifndef UMGUARD_RUNTIME_RULES_OBSERVER_H
#define UMGUARD_RUNTIME_RULES_OBSERVER_H

#include "common/ownership/Calls.h"
#include "runtime/state/State.h"
#include "runtime/support/FunctionRef.h"

#include <memory>
#include <vector>

namespace umguard {

/// A read or a write of managed memory by the CPU.
struct HostAccess {
  /// At least these bytes.
  Range Bytes;
  bool Write = false;
  /// The library function that makes it, or null for a fault.
  const char *By = nullptr;
  /// An atomic instruction or the use of a flag, which cannot race.
  bool Atomic = false;
  /// It goes on after the function has returned, as `MPI_Irecv`'s does.
  bool Asynchronous = false;
  /// It is in a loop that only waits for a value.
  bool Spins = false;
  /// Its page is closed again right after the instruction.
  bool Alone = false;

  StackRef stack() const {
    return By ? captureStack() : captureInterruptedStack();
  }
};

/// A managed operand of a copy or a memset.
struct TransferOperand : MemoryAccess {
  /// "a copy" or "a memset".
  const char *By = nullptr;
  /// Every one of the bytes is used, which in a 2D copy may not be so.
  bool Dense = true;
  /// The GPU makes the access, and not the driver on the CPU.
  bool FromDevice = false;
};

/// A prefetch, a piece of advice or a discard, for one allocation.
struct AppliedHint {
  const char *Name;
  HintKind Kind;
  CallSite By;
  /// The pages that lose their contents, and those that are fetched.
  Range Discarded = {};
  Range Prefetched = {};
  Traffic Moved = {};
};

/// A wait or a query that has succeeded.
struct FinishedWait {
  /// In the model, this event stands for the work that it has proved complete.
  HandleId Event;
  /// Whether it would also have waited for work that has left the model.
  FunctionRef<bool(const Work &)> Covers;
  /// The call is a query, which does not wait.
  bool Polled;
};

/// Events arrive with the runtime's lock held. An observer may release it
/// only in `willSubmit`, `willLaunch`, `didLaunch` and `gpuFaulted`.
class Observer {
public:
  explicit Observer(State &Now) : Now(Now) {}
  virtual ~Observer() = default;

  /// Announced only while some stream is being captured.
  virtual void willAllocate(CallSite) {}
  virtual void allocated(Allocation &) {}
  virtual void freed(Allocation &) {}
  virtual void attached(Allocation &) {}
  /// The program asks for a handle for another process.
  virtual void exported(Allocation &, CallSite) {}
  virtual void captureBegan(HandleId /*Stream*/, CaptureMode, CallSite) {}
  /// The program allocates plain memory on a device for the first time.
  virtual void deviceUsed(int /*Device*/, CallSite) {}

  /// The work has no site yet.
  virtual void willSubmit(const Submission &, Stream, CallSite) {}
  /// The work's memory is closed, and the driver is about to be called.
  virtual void willLaunch(const LaunchSite &) {}
  /// The driver has accepted the work, and the model has it.
  virtual void didLaunch(const LaunchSite &) {}
  /// The model has yet to hear of it.
  virtual void waitEnded(const FinishedWait &) {}
  /// Some pending work has left the model.
  virtual void workCompleted() {}
  /// The driver has said that a kernel touched an illegal address.
  virtual void gpuFaulted() {}

  /// Whether the fault is the CPU's way of talking to pending work. It then
  /// counts as atomic, and must not leave its page open for other accesses.
  virtual bool synchronises(Allocation &, const HostAccess &) { return false; }
  /// Reports the access, and returns true, if it breaks the rule.
  virtual bool forbids(Allocation &, const HostAccess &) { return false; }
  /// Whether a page must not be opened along with another allocation.
  virtual bool needsEveryFault() const { return false; }
  /// `Pages` of a live allocation were opened for an access.
  virtual void opened(Allocation &, const HostAccess &, Range /*Pages*/,
                      Access) {}
  /// An asynchronous access to the bytes that start here has ended.
  virtual void accessEnded(Address) {}
  virtual void willTransfer(Allocation &, const TransferOperand &) {}

  virtual void hinted(Allocation &, const AppliedHint &) {}
  /// A hint failed because the platform has no concurrent access.
  virtual void hintFailed(const char * /*Name*/, CallSite) {}

  /// The program ends with an error status or an abort.
  virtual void programFailed() {}
  virtual void exiting() {}

protected:
  State &Now;
};

/// The observers of one run.
class Observers {
public:
  /// Makes those that the platform and the options call for.
  explicit Observers(State &Now);

  /// Such as `notify(&Observer::freed, A)`.
  template <typename Event, typename... Args>
  void notify(Event Happened, Args &&...Arguments) {
    for (const std::unique_ptr<Observer> &Each : All)
      ((*Each).*Happened)(Arguments...);
  }

  bool needEveryFault() const {
    return std::ranges::any_of(All, &Observer::needsEveryFault);
  }

  bool synchronise(Allocation &A, const HostAccess &Use) {
    return std::ranges::any_of(
        All, [&](const auto &Each) { return Each->synchronises(A, Use); });
  }

  /// Only the first rule that the access breaks reports it.
  bool forbid(Allocation &A, const HostAccess &Use) {
    return std::ranges::any_of(
        All, [&](const auto &Each) { return Each->forbids(A, Use); });
  }

private:
  std::vector<std::unique_ptr<Observer>> All;
};

} // namespace umguard

#endif
