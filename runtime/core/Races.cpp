// Races under concurrent access, where they can be proven. A copy's operands
// are known exactly. A kernel is known to use bytes only if they change while
// it is pending.

#include "runtime/core/Operations.h"

#include <cstring>
#include <thread>

namespace umguard {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t LargestSnapshot = 4 * MiB;
constexpr std::uint64_t AllSnapshots = 32 * MiB;
/// How long one access waits for a kernel that may not have got there yet.
constexpr auto LongestWait = 50ms;

} // namespace

bool changedSinceSnapshot(Runtime &R, Allocation &A, Range Bytes) {
  const auto Snapshot = R.Snapshots.find(A.Memory.Id);
  Bytes = Bytes.within(A.Bytes);
  if (Snapshot == R.Snapshots.end() || Bytes.empty())
    return false;
  const char *Before = &Snapshot->second[Bytes.Begin - A.Bytes.Begin];
  for (auto Waited = 0ms;; Waited += 1ms) {
    if (std::memcmp(Before, R.Pages.peek(A, Bytes), Bytes.size()) != 0)
      return true;
    if (R.takesTurns() || Waited == LongestWait || R.SnapshotPatience <= 0ms)
      return false;
    std::this_thread::sleep_for(1ms);
    R.SnapshotPatience -= 1ms;
  }
}

void takeSnapshot(Runtime &R, Allocation &A) {
  std::uint64_t Taken = A.Bytes.size();
  if (Taken > LargestSnapshot || R.Snapshots.size() >= 1024 ||
      R.Snapshots.contains(A.Memory.Id) || A.Busy || R.Pages.held(A.Pages))
    return;
  for (const auto &[Id, Contents] : R.Snapshots)
    Taken += Contents.size();
  if (const char *Now =
          Taken <= AllSnapshots ? R.Pages.peek(A, A.Bytes) : nullptr)
    R.Snapshots[A.Memory.Id].assign(Now, Now + A.Bytes.size());
}

const Work *findRace(Runtime &R, const Ownership &Present, Allocation &A,
                     const HostAccess &Use) {
  if (Use.Atomic)
    return nullptr;
  const Work *Kernel = nullptr;
  for (const Work &W : Present.pending()) {
    // A site describes its latest work only.
    if (W.Kind != WorkKind::Active || R.site(W.Tag).On != W.On)
      continue;
    const Site &S = R.site(W.Tag);
    for (const Touch &T : S.Touches)
      if ((T.Write || Use.Write) && T.Bytes.overlaps(Use.Bytes))
        return &W;
    if (std::ranges::count(S.Reached, A.Memory.Id))
      Kernel = &W;
  }
  // Inside a host function, the change may be that of work ahead of it.
  return Kernel && R.Running.empty() && changedSinceSnapshot(R, A, Use.Bytes)
             ? Kernel
             : nullptr;
}

} // namespace umguard
