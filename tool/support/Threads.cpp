#include "tool/support/Threads.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/thread.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <vector>

namespace umguard::tool {

void parallelFor(std::size_t Count, unsigned Jobs,
                 llvm::function_ref<void(std::size_t)> Body) {
  // The interpreter recurses as the program does. Only the pages that it
  // touches take memory.
  constexpr unsigned StackBytes = 1U << 30;
  const std::size_t Wanted = std::min<std::size_t>(
      Count, llvm::hardware_concurrency(Jobs).compute_thread_count());

  std::atomic<std::size_t> Next = 0;
  std::vector<llvm::thread> Workers;
  while (Workers.size() < Wanted)
    Workers.emplace_back(std::optional(StackBytes), [&] {
      for (std::size_t Index = Next++; Index < Count; Index = Next++)
        Body(Index);
    });

  // Signals go to the workers, which can then hold them back as they write.
  sigset_t All;
  sigset_t Before;
  sigfillset(&All);
  pthread_sigmask(SIG_BLOCK, &All, &Before);
  for (llvm::thread &Worker : Workers)
    Worker.join();
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

} // namespace umguard::tool
