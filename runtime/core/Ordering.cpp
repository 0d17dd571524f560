#include "runtime/core/Ordering.h"

#include "runtime/driver/Driver.h"
#include "runtime/rules/Notes.h"
#include "runtime/state/ForeignMemory.h"

namespace umguard {

void Ordering::workCompleted() {
  Rules.notify(&Observer::workCompleted);
  if (Now.Target.Opts.OpenAtSync && !Now.Queued.launchesInFlight())
    Now.Pages.openAll(model());
}

void Ordering::complete(const FinishedWait &Wait) {
  Rules.notify(&Observer::waitEnded, Wait);
  const std::size_t Before = model().pending().size();
  model().synchronizeEvent(Wait.Event);
  if (model().pending().size() != Before)
    workCompleted();
}

/// Does what the fault would, if that is sure to be legal.
void Ordering::openAhead(Range Page) {
  Allocation *A = Now.Memory.find(Page.Begin);
  if (!A || !Now.Pages.canOpenNeighbours(*A) || Rules.needEveryFault())
    return;
  Now.Pages.open(*A, Page, Access::Write);
  Rules.notify(&Observer::opened, *A, HostAccess{Page}, Page, Access::Write);
}

/// The event is a private one, marked before the wait, so that work which
/// another thread queues meanwhile stays pending. Needs the lock.
cu::Result Ordering::await(const FinishedWait &IfDone, Forward Wait) {
  ReadAhead &Ahead = Now.Pages.readAhead();
  const bool ReadsAhead = !IfDone.Polled && Ahead.start(IfDone.Event);
  const cu::Result Status = withoutLock(Now.Lock, Wait);
  const Range Expected =
      ReadsAhead ? Ahead.finish(Status == cu::Success) : Range();
  if (Status == cu::Success)
    complete(IfDone);
  else
    model().destroyEvent(IfDone.Event);
  if (!Expected.empty())
    openAhead(Expected);
  return Status;
}

cu::Result Ordering::awaitStream(StreamArgument On, Forward Wait, bool Polls) {
  const std::lock_guard Guard(Now.Lock);
  const HandleId Event = Now.Queued.handles().privateEvent();
  const Stream S = Now.Queued.stream(On);
  model().markStream(Event, S);
  return await(
      {Event, [&](const Work &W) { return Ownership::covers(S, W); }, Polls},
      Wait);
}

cu::Result Ordering::awaitDevice(int Device, Forward Wait) {
  const std::lock_guard Guard(Now.Lock);
  const HandleId Event = Now.Queued.handles().privateEvent();
  model().markDevice(Event, Device);
  return await(
      {Event, [&](const Work &W) { return W.On.Device == Device; }, false},
      Wait);
}

cu::Result Ordering::awaitEvent(cu::Event Event, Forward Wait, bool Polls) {
  if (const cu::Result Status = Wait())
    return Status;
  const std::lock_guard Guard(Now.Lock);
  // An event that was recorded after work had left the model is behind it.
  complete({Now.Queued.handles().event(Event),
            [](const Work &) { return true; }, Polls});
  return cu::Success;
}

void Ordering::abandonWork(int Device) {
  const std::lock_guard Guard(Now.Lock);
  model().synchronizeDevice(Device);
  workCompleted();
}

cu::Result Ordering::enqueuePassive(StreamArgument On, Forward Enqueue) {
  if (const cu::Result Status = Enqueue())
    return Status;
  const std::lock_guard Guard(Now.Lock);
  if (const Stream S = Now.Queued.streamForWork(On); !model().captureOf(S.Id))
    model().enqueue(S, /*Tag=*/0, WorkKind::Passive);
  return cu::Success;
}

void Ordering::orderLikeWork(StreamArgument On) {
  {
    const std::lock_guard Guard(Now.Lock);
    const Stream S = Now.Queued.stream(On);
    auto Elsewhere = [&](const Work &W) { return W.On != S; };
    if (!Now.Target.Store.Emulated || S.Kind == StreamKind::NonBlocking ||
        model().capturing() ||
        std::ranges::none_of(model().pending(), Elsewhere))
      return;
  }
  cu::Event Marker = nullptr;
  if (cu::EventCreate(&Marker, cu::EventWithoutTiming) != cu::Success)
    return;
  cu::EventRecord(Marker, On.handle());
  cu::EventDestroy(Marker);
}

/// Reports it, and returns true, if the driver would refuse the attach.
bool Ordering::refusesAttach(const Allocation *A, Address Pointer,
                             AttachRequest Request, CallSite By) {
  if (A && A->Freed) {
    Now.report(useAfterFree("freed managed memory is attached to a stream",
                            note("attached", By), *A));
    return true;
  }
  if (A)
    Request.AllocationSize = A->Bytes.size();
  const std::optional<std::string_view> Error =
      attachError(Request, Now.Target.On);
  if (!Error)
    return false;
  Violation Seen{Rule::InvalidAttach,
                 "cudaStreamAttachMemAsync fails: " + std::string(*Error),
                 {note("called", By)}};
  if (A)
    Seen.Notes.push_back(allocationNote(*A));
  if (A && Pointer != A->Bytes.Begin)
    Seen.Notes.push_back({"the pointer lies " +
                          std::to_string(Pointer - A->Bytes.Begin) +
                          " bytes into that allocation"});
  Now.report(Seen);
  return true;
}

cu::Result Ordering::attach(StreamArgument On, Address Pointer,
                            std::size_t Length, unsigned Flags,
                            Forward Attach) {
  const CallSite By = CallSite::here();
  const MemoryKind Foreign = foreignMemoryKind(Pointer);
  std::unique_lock Guard(Now.Lock);
  const Allocation *Found = Now.Memory.find(Pointer);
  const AttachRequest Request{Found ? MemoryKind::Managed : Foreign, Length,
                              std::nullopt, Flags, !On.Given && On.isLegacy()};
  if (refusesAttach(Found, Pointer, Request, By))
    return cu::InvalidValue;
  Guard.unlock();
  if (const cu::Result Status =
          Now.Target.Store.Emulated ? cu::Success : Attach())
    return Status;
  orderLikeWork(On);

  Guard.lock();
  Allocation *A = Now.Memory.find(Pointer);
  const Stream S = Now.Queued.stream(On);
  if (!A || A->Freed)
    return cu::Success;
  if (model().captureOf(S.Id))
    Now.Reports.gap(GapKind::Unmodelled,
                    "an attach during stream capture takes effect at once",
                    By.Calls);
  A->Attached = By;
  model().attach(S, A->Memory, static_cast<AttachKind>(Flags));
  Now.Pages.attached(*A);
  Rules.notify(&Observer::attached, *A);
  return cu::Success;
}

void Ordering::streamCreated(cu::StreamHandle Handle, unsigned Flags) {
  const std::lock_guard Guard(Now.Lock);
  Now.Queued.handles().created(Handle, Flags);
}

void Ordering::eventRecorded(cu::Event Event, StreamArgument On,
                             bool External) {
  const std::lock_guard Guard(Now.Lock);
  if (!External || !Now.Queued.isCapturing(On))
    model().recordEvent(Now.Queued.handles().event(Event),
                        Now.Queued.streamForWork(On));
}

void Ordering::contextEventRecorded(cu::Event Event, int Device) {
  const std::lock_guard Guard(Now.Lock);
  const HandleId Id = Now.Queued.handles().event(Event);
  model().destroyEvent(Id);
  model().markDevice(Id, Device);
}

void Ordering::contextWaitsFor(int Device, cu::Event Event) {
  const std::lock_guard Guard(Now.Lock);
  Now.Queued.deviceWaitsFor(Device, Now.Queued.handles().event(Event));
}

void Ordering::streamWaitsFor(StreamArgument On, cu::Event Event) {
  const std::lock_guard Guard(Now.Lock);
  model().waitEvent(Now.Queued.stream(On), Now.Queued.handles().event(Event));
}

void Ordering::captureBegan(StreamArgument On, CaptureMode Mode) {
  const std::lock_guard Guard(Now.Lock);
  const Stream S = Now.Queued.stream(On);
  model().beginCapture(S);
  Rules.notify(&Observer::captureBegan, S.Id, Mode, CallSite::here());
}

void Ordering::captureEnded(StreamArgument On) {
  const std::lock_guard Guard(Now.Lock);
  model().endCapture(Now.Queued.stream(On));
}

bool Ordering::isCapturing(StreamArgument On) {
  const std::lock_guard Guard(Now.Lock);
  return Now.Queued.isCapturing(On);
}

void Ordering::forget(cu::StreamHandle Handle) {
  if (addressOf(Handle) <= cu::PerThreadStream)
    return;
  const std::lock_guard Guard(Now.Lock);
  const Stream Old = Now.Queued.stream({Handle});
  model().destroyStream(Old);
  Now.Queued.handles().destroyed(Handle);
  Now.Pages.streamDestroyed(Old);
}

void Ordering::forget(cu::Event Handle) {
  const std::lock_guard Guard(Now.Lock);
  model().destroyEvent(Now.Queued.handles().event(Handle));
  Now.Queued.handles().destroyed(Handle);
}

} // namespace umguard
