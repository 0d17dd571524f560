// Host functions, which run between pieces of GPU work on a thread of the
// driver's.

#include "runtime/core/Operations.h"

namespace umguard {

void awaitRoomForHostFunction(Runtime &R,
                              std::unique_lock<RuntimeLock> &Guard) {
  constexpr std::chrono::milliseconds Patience(100);
  auto Fits = [&] {
    return std::ranges::count(R.Model.pending(), WorkKind::HostFunction,
                              &Work::Kind) < R.HostFunctionRoom;
  };
  // They may be waiting for this very thread.
  if (!R.Changed.wait_for(Guard, Patience, Fits))
    R.HostFunctionRoom *= 2;
}

WorkTag enqueueHostFunction(Runtime &R, StreamArgument On) {
  R.Store->expectHostFunctions();
  std::unique_lock Guard(R.Lock);
  awaitRoomForHostFunction(R, Guard);
  const WorkTag Tag = HostFunctionBit | ++R.HostFunctionCount;
  R.Model.enqueue(R.Names.stream(On), Tag, WorkKind::HostFunction);
  return Tag;
}

void runHostFunction(Runtime &R, WorkTag Tag, FunctionRef<void()> Body,
                     FunctionRef<void()> Finish) {
  std::unique_lock Guard(R.Lock);
  R.Running.push_back(Tag);
  R.Changed.notify_all();
  InHostFunction = true;
  if (R.Opts.OpenAtSync)
    R.withPresentModel([&](const Ownership &Present) {
      for (Allocation *A : R.Memory.live())
        if (!Present.blocker(A->Memory))
          R.open(*A, A->Pages, Access::Write);
    });
  Guard.unlock();

  Body();

  Guard.lock();
  // Work behind the function starts as soon as it returns, perhaps before the
  // thread that queued that work has told the model.
  for (const Address Start : R.OpenedForHostFunctions)
    if (Allocation *A = R.Memory.find(Start); A && !A->Freed)
      R.close(*A);
  R.Running.erase(std::ranges::find(R.Running, Tag));
  if (R.Running.empty())
    R.OpenedForHostFunctions.clear();
  Finish();
  R.Snapshots.clear();
  InHostFunction = false;
  R.Changed.notify_all();
}

} // namespace umguard
