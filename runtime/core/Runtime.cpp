#include "runtime/core/Runtime.h"

#include <mutex>

namespace umguard {

std::optional<AllocationInfo> Runtime::find(Address At) {
  if (!mayBeManaged(At))
    return std::nullopt;
  std::unique_lock Guard(Now.Lock, std::defer_lock);
  if (!RuntimeLock::heldByThisThread())
    Guard.lock();
  const Allocation *A = Now.Memory.find(At);
  return A ? std::optional<AllocationInfo>(*A) : std::nullopt;
}

void Runtime::announce(void (Observer::*Event)()) {
  const std::lock_guard Guard(Now.Lock);
  Rules.notify(Event);
}

} // namespace umguard
