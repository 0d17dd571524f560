// The work that the devices have been given, as a graph of tasks.
//
// A task runs as late as it can: when the host waits for it, or once
// `Settings::Latency` has passed. So a missing dependency shows as wrong data,
// however small the kernel. All of this needs `driverLock`.

#ifndef UMGUARD_TEST_STANDIN_DRIVER_QUEUE_H
#define UMGUARD_TEST_STANDIN_DRIVER_QUEUE_H

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <vector>

namespace standin {

struct Task;
using TaskPtr = std::shared_ptr<Task>;
using Tasks = std::vector<TaskPtr>;

struct Task {
  /// Runs on a driver thread, without the lock. May be empty.
  std::function<void()> Run;
  /// All host functions share one thread, as in the real driver.
  bool IsHostFunction = false;
  /// The stream that it keeps active until it is observed, or 0.
  std::uint64_t Activates = 0;

  bool Wanted = false, Done = false;
  /// A call has proved to the host that the task is done.
  bool Observed = false;
  /// When it is due, and later when it ended.
  std::chrono::steady_clock::time_point Time;
  Tasks Before, After;
  std::size_t Unfinished = 0;
};

/// Queues `New` behind `Before`, in which null stands for nothing.
TaskPtr schedule(Task New, const Tasks &Before);

/// Whether all are done. If not, they now start as soon as they can.
bool poll(const Tasks &Awaited);

/// Releases the lock until all are done.
void await(const Tasks &Awaited);

/// The streams with active work that is not known to be done. Work behind a
/// running host function has not begun.
std::set<std::uint64_t> activeStreams();

} // namespace standin

#endif
