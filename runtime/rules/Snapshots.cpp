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
  for (const auto &[Id, Each] : Contents)
    Taken += Each.Bytes.size();
  if (const char *Data =
          Taken <= AllSnapshots ? Pages.peek(A, A.Bytes) : nullptr)
    Contents[A.Memory.Id].Bytes.assign(Data, Data + A.Bytes.size());
}

void Snapshots::opened(Allocation &A, const HostAccess &Use, Range,
                       Access How) {
  // The size of an operand is a lower bound, unless it is more than 1.
  constexpr std::uint64_t WidestAtomic = 16;
  if (How != Access::Write || !has(A))
    return;
  if (!Use.Atomic || !Use.Alone)
    return drop(A);
  Contents[A.Memory.Id].Excluded.assign(
      Use.Bytes.size() > 1 ? Use.Bytes
                           : Range::sized(Use.Bytes.Begin, WidestAtomic),
      true);
}

bool Snapshots::changed(Allocation &A, Range Bytes) {
  Bytes = Bytes.within(A.Bytes);
  if (!has(A) || Bytes.empty())
    return false;
  const Snapshot &Old = Contents[A.Memory.Id];
  const char *Present = Now.Pages.pager().peek(A, Bytes);
  bool Differs = false;
  Old.Excluded.forEach(Bytes, [&](Range Run, bool Excluded) {
    Differs |= !Excluded && std::memcmp(&Old.Bytes[Run.Begin - A.Bytes.Begin],
                                        Present + (Run.Begin - Bytes.Begin),
                                        Run.size()) != 0;
  });
  return Differs;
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
