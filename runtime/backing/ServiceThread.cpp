#include "runtime/backing/ServiceThread.h"

#include <csignal>

namespace umguard {

ServiceThread::ServiceThread() {
  // The program's signals must not be delivered to a thread that it never made.
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  Worker = std::thread(&ServiceThread::serve, this);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

ServiceThread::~ServiceThread() {
  {
    const std::lock_guard Guard(Lock);
    Stopping = true;
  }
  Changed.notify_all();
  Worker.join();
}

void ServiceThread::serve() {
  std::unique_lock Guard(Lock);
  while (true) {
    Changed.wait(Guard, [&] { return Next || Stopping; });
    if (Stopping)
      return;
    (*Next)();
    Next = nullptr;
    Changed.notify_all();
  }
}

void ServiceThread::run(FunctionRef<void()> Task) {
  std::unique_lock Guard(Lock);
  Next = &Task;
  Changed.notify_all();
  Changed.wait(Guard, [&] { return !Next; });
}

} // namespace umguard
