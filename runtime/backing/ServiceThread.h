// A thread that makes driver calls for threads that may not.

#ifndef UMGUARD_RUNTIME_BACKING_SERVICETHREAD_H
#define UMGUARD_RUNTIME_BACKING_SERVICETHREAD_H

#include "runtime/support/FunctionRef.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace umguard {

class ServiceThread {
public:
  ServiceThread();
  ~ServiceThread();

  /// Returns when `Task` has run. Calls must not overlap.
  void run(FunctionRef<void()> Task);

private:
  void serve();

  const FunctionRef<void()> *Next = nullptr;
  bool Stopping = false;
  std::mutex Lock;
  std::condition_variable Changed;
  std::thread Worker;
};

} // namespace umguard

#endif
