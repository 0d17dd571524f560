// Waits, attaches and other calls that only order work.

#include "runtime/core/Operations.h"

#include "runtime/driver/Driver.h"

namespace umguard {
namespace {

/// The tag of all passive work.
constexpr WorkTag Anonymous = 0;

void finish(Runtime &R, HandleId Event) {
  const std::size_t Before = R.Model.pending().size();
  R.Model.synchronizeEvent(Event);
  if (R.Model.pending().size() == Before)
    return;
  R.completed();
  auto &Progress = R.LastFailedHint.Progress;
  Progress = std::max(Progress, FailedHint::Since::Waited);
}

/// `Mark` makes an event stand for what the wait covers. Work that another
/// thread queues meanwhile stays pending.
cu::Result await(Runtime &R, FunctionRef<void(HandleId)> Mark, Forward Wait) {
  std::unique_lock Guard(R.Lock);
  const HandleId Event = R.Names.privateEvent();
  Mark(Event);
  Guard.unlock();
  const cu::Result Status = Wait();
  Guard.lock();
  if (Status == cu::Success)
    finish(R, Event);
  else
    R.Model.destroyEvent(Event);
  return Status;
}

/// Reports it, and returns true, if the driver would refuse the attach.
bool refusesAttach(Runtime &R, const Allocation *A, Address Pointer,
                   AttachRequest Request, Origin By) {
  if (A && A->Freed) {
    R.report(useAfterFree("freed managed memory is attached to a stream",
                          scene("attached", By), *A));
    return true;
  }
  if (A)
    Request.AllocationSize = A->Bytes.size();
  const std::optional<std::string_view> Error = attachError(Request, R.On);
  if (!Error)
    return false;
  Incident Seen{Rule::InvalidAttach,
                "cudaStreamAttachMemAsync fails: " + std::string(*Error),
                {scene("called", By)}};
  if (A)
    Seen.Scenes.push_back(allocationScene(*A));
  if (A && Pointer != A->Bytes.Begin)
    Seen.Scenes.push_back({"the pointer lies " +
                           std::to_string(Pointer - A->Bytes.Begin) +
                           " bytes into that allocation"});
  R.report(Seen);
  return true;
}

} // namespace

cu::Result awaitStream(Runtime &R, StreamArgument On, Forward Wait) {
  return await(
      R, [&](HandleId Event) { R.Model.markStream(Event, R.Names.stream(On)); },
      Wait);
}

cu::Result awaitDevice(Runtime &R, int Device, Forward Wait) {
  return await(
      R, [&](HandleId Event) { R.Model.markDevice(Event, Device); }, Wait);
}

cu::Result awaitEvent(Runtime &R, cu::Event Event, Forward Wait) {
  if (const cu::Result Status = Wait())
    return Status;
  const std::lock_guard Guard(R.Lock);
  finish(R, R.Names.event(Event));
  return cu::Success;
}

void abandonWork(Runtime &R) {
  const int Device = cu::currentDevice();
  const std::lock_guard Guard(R.Lock);
  R.Model.synchronizeDevice(Device);
  R.completed();
}

bool isCapturing(Runtime &R, StreamArgument On) {
  const std::lock_guard Guard(R.Lock);
  return R.Model.capturing() && R.Model.captureOf(R.Names.stream(On).Id);
}

cu::Result enqueuePassive(Runtime &R, StreamArgument On, Forward Enqueue) {
  if (const cu::Result Status = Enqueue())
    return Status;
  const std::lock_guard Guard(R.Lock);
  if (const Stream S = R.Names.stream(On); !R.Model.captureOf(S.Id))
    R.Model.enqueue(S, Anonymous, WorkKind::Passive);
  return cu::Success;
}

void orderLikeWork(Runtime &R, StreamArgument On) {
  {
    const std::lock_guard Guard(R.Lock);
    const Stream S = R.Names.stream(On);
    auto Elsewhere = [&](const Work &W) { return W.On != S; };
    if (!R.Store->Is.Emulated || S.Kind == StreamKind::NonBlocking ||
        R.Model.capturing() ||
        std::ranges::none_of(R.Model.pending(), Elsewhere))
      return;
  }
  cu::Event Marker = nullptr;
  if (cu::EventCreate(&Marker, cu::EventWithoutTiming) != cu::Success)
    return;
  cu::EventRecord(Marker, On.handle());
  cu::EventDestroy(Marker);
}

cu::Result attach(Runtime &R, StreamArgument On, Address Pointer,
                  std::size_t Length, unsigned Flags, Forward Attach) {
  const Origin By = Origin::here();
  const MemoryKind Foreign = foreignMemoryKind(Pointer);
  std::unique_lock Guard(R.Lock);
  const Allocation *Found = R.Memory.find(Pointer);
  const AttachRequest Request{Found ? MemoryKind::Managed : Foreign, Length,
                              std::nullopt, Flags, !On.Given && On.isLegacy()};
  if (refusesAttach(R, Found, Pointer, Request, By))
    return cu::InvalidValue;
  Guard.unlock();
  if (const cu::Result Status = R.Store->Is.Emulated ? cu::Success : Attach())
    return Status;
  orderLikeWork(R, On);

  Guard.lock();
  Allocation *A = R.Memory.find(Pointer);
  const Stream S = R.Names.stream(On);
  if (!A || A->Freed)
    return cu::Success;
  if (R.Model.captureOf(S.Id))
    R.Reports.gap("an attach during stream capture takes effect at once",
                  By.Calls);
  A->Attached = By;
  R.Model.attach(S, A->Memory, static_cast<AttachKind>(Flags));
  R.Memory.list(*A);
  if (!R.On.ConcurrentAccess && R.Model.blocker(A->Memory))
    R.close(*A);
  return cu::Success;
}

cu::Result destroyStream(Runtime &R, cu::StreamHandle Handle, Forward Destroy) {
  // First, since another thread can be given the handle as soon as it is free.
  if (addressOf(Handle) > cu::PerThreadStream) {
    const std::lock_guard Guard(R.Lock);
    const Stream S = R.Names.stream({Handle});
    R.Model.destroyStream(S);
    R.Names.destroyed(Handle);
    std::vector<Allocation *> Open;
    R.Memory.takeListed(S.Id, Open);
    for (Allocation *A : Open) {
      R.Memory.list(*A);
      if (R.Model.blocker(A->Memory))
        R.close(*A);
    }
  }
  return Destroy();
}

} // namespace umguard
