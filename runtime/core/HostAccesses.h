// The CPU's accesses to closed pages: checked first, then let in.

#ifndef UMGUARD_RUNTIME_CORE_HOSTACCESSES_H
#define UMGUARD_RUNTIME_CORE_HOSTACCESSES_H

#include "runtime/core/Operation.h"

#include <map>
#include <set>

namespace umguard {

enum class FaultVerdict : std::uint8_t {
  /// The program has crashed by itself.
  Foreign,
  Opened,
  /// The access broke a rule, or is atomic. `endStep` should follow the one
  /// instruction, so
  /// that later lines which touch the same page are seen too.
  OpenedOnce,
};

class HostAccesses : Operation {
public:
  using Operation::Operation;

  /// `CanStep` says that the caller can honour `OpenedOnce`.
  FaultVerdict handleFault(HostAccess Fault, bool CanStep);
  void endStep(Address At);

  /// Checks an access that a library function makes, and keeps the pages of
  /// `Bound`, which holds it, open until `release`. Returns the part that lies
  /// in the same allocation, which is empty if the memory is not managed.
  Range hold(const HostAccess &Use, Range Bound);
  void release(Range Held, bool Asynchronous = false);

private:
  struct Checked {
    /// Null if the memory is not managed.
    Allocation *A = nullptr;
    bool BrokeRule = false, Synchronises = false;
  };

  Checked check(HostAccess Use);
  bool mayStep(const HostAccess &Use, bool Synchronises);
  void drain(cu::Context Owner);
  Access accessFor(Allocation &A, const HostAccess &Use, Range Part);
  void open(Allocation &A, const HostAccess &Use, Range Part);
  void listLeftOpen(const HostAccess &Use, bool CanStep, bool Faulty);
  Range blockFor(Allocation &A, Address At) const;

  /// How often each instruction was let through alone. A read of a flag that it
  /// has read before is a poll, and counts apart.
  struct Stepped {
    unsigned Steps = 0, Polls = 0;
    std::set<Address> Flags;
  };
  std::map<StackRef, Stepped> Instructions;
  std::set<Range> HeldAfterFinding;
  /// The launch count and the context at the latest `drain`, and whether the
  /// work was still running when that gave up.
  std::pair<std::uint64_t, cu::Context> Drained;
  bool StillRunning = false;
};

} // namespace umguard

#endif
