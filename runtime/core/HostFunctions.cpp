#include "runtime/core/HostFunctions.h"

#include <algorithm>

namespace umguard {

void HostFunctions::awaitRoom() {
  constexpr std::chrono::milliseconds Patience(100);
  auto Fits = [&] {
    return std::ranges::count(model().pending(), WorkKind::HostFunction,
                              &Work::Kind) < Room;
  };
  // They may be waiting for this very thread.
  if (!Now.Lock.waitFor(Patience, Fits))
    Room *= 2;
}

WorkTag HostFunctions::enqueue(StreamArgument On) {
  Store.expectHostFunctions();
  const std::lock_guard Guard(Now.Lock);
  awaitRoom();
  const WorkTag Tag = Now.Queued.newHostFunctionTag();
  model().enqueue(Now.Queued.streamForWork(On), Tag, WorkKind::HostFunction);
  return Tag;
}

void HostFunctions::run(WorkTag Tag, FunctionRef<void()> Body) {
  runAs(Tag, Body, [&] { model().completeHostFunction(Tag); });
}

void HostFunctions::runAs(WorkTag Tag, FunctionRef<void()> Body,
                          FunctionRef<void()> Finish) {
  const std::lock_guard Guard(Now.Lock);
  Now.Queued.beginHostFunction(Tag);
  Now.Lock.notifyAll();
  InHostFunction = true;
  if (Now.Target.Opts.OpenAtSync)
    Now.Queued.withPresentModel(
        [&](const Ownership &Present) { Now.Pages.openAll(Present); });

  withoutLock(Now.Lock, Body);

  // Work behind the function starts as soon as it returns, perhaps before the
  // thread that queued that work has told the model.
  Now.Pages.closeAfterHostFunction();
  Now.Queued.endHostFunction(Tag);
  Finish();
  Rules.notify(&Observer::workCompleted);
  InHostFunction = false;
  Now.Lock.notifyAll();
}

} // namespace umguard
