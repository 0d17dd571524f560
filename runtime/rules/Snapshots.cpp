#include "runtime/rules/Snapshots.h"

#include <cstring>
#include <thread>

namespace umguard {

void Snapshots::take(Allocation &A) {
  constexpr std::uint64_t LargestSnapshot = 4 * MiB, AllSnapshots = 32 * MiB;
  constexpr std::size_t MostSnapshots = 1024;

  Pager &Pages = Now.Pages.pager();
  std::uint64_t Taken = A.Bytes.size();
  if (Taken > LargestSnapshot || Contents.size() >= MostSnapshots || has(A) ||
      A.Busy || Pages.held(A.Pages))
    return;
  for (const auto &[Id, Bytes] : Contents)
    Taken += Bytes.size();
  if (const char *Data =
          Taken <= AllSnapshots ? Pages.peek(A, A.Bytes) : nullptr)
    Contents[A.Memory.Id].assign(Data, Data + A.Bytes.size());
}

bool Snapshots::changed(Allocation &A, Range Bytes) {
  Bytes = Bytes.within(A.Bytes);
  return has(A) && !Bytes.empty() &&
         std::memcmp(&Contents[A.Memory.Id][Bytes.Begin - A.Bytes.Begin],
                     Now.Pages.pager().peek(A, Bytes), Bytes.size()) != 0;
}

bool Snapshots::changesSoon(Allocation &A, Range Bytes) {
  constexpr std::chrono::milliseconds Step(1), LongestWait(50);
  for (std::chrono::milliseconds Waited(0); !changed(A, Bytes);
       Waited += Step) {
    if (!has(A) || Now.Target.takesTurns() || Waited == LongestWait ||
        !canWait())
      return false;
    std::this_thread::sleep_for(Step);
    Patience -= Step;
  }
  return true;
}

} // namespace umguard
