// The one lock that guards the runtime's state.

#ifndef UMGUARD_RUNTIME_STATE_LOCK_H
#define UMGUARD_RUNTIME_STATE_LOCK_H

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace umguard {

/// A fault takes it, and so does a host function, so it is
/// never held across a call that can wait for the program's streams, nor while
/// the runtime touches the program's memory.
class RuntimeLock {
public:
  void lock() {
    Mutex.lock();
    Held = true;
  }
  void unlock() {
    Held = false;
    Mutex.unlock();
  }
  static bool heldByThisThread() { return Held; }

  /// Both release the lock while they wait. `notifyAll` wakes them when memory
  /// stops being busy, and when a host function starts or ends.
  void wait() { Changed.wait(*this); }
  template <typename Predicate>
  bool waitFor(std::chrono::milliseconds Longest, Predicate Done) {
    return Changed.wait_for(*this, Longest, Done);
  }
  void notifyAll() { Changed.notify_all(); }

private:
  static inline constinit thread_local bool Held = false;
  std::mutex Mutex;
  std::condition_variable_any Changed;
};

/// Calls `Body` with the lock, which this thread holds, released meanwhile.
template <typename Fn> auto withoutLock(RuntimeLock &Lock, Fn Body) {
  struct Relock {
    RuntimeLock &Lock;
    ~Relock() { Lock.lock(); }
  };
  Lock.unlock();
  const Relock Afterwards{Lock};
  return Body();
}

} // namespace umguard

#endif
