// Streams, events, waits and attaches.

#include "passes/analysis/engine/RunThreads.h"
#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

void endLife(Call &C, const Value &Handle) {
  if (Handle.isAddress() && !C.Mem.object(C.S, Handle.Base).IsSummary)
    C.S.Heap.edit(Handle.Base) = {};
}

/// What is known of the arguments of an attach.
AttachRequest describeAttach(Call &C, const StreamSet &On) {
  const Value Pointer = C.arg(Role::Memory);
  const Value Length = C.arg(Role::Size);
  AttachRequest Request;
  Request.Memory =
      Pointer.isNull() ? MemoryKind::Device : C.Mem.memoryKind(C.S, Pointer);
  Request.Length = C.S.Path.constant(Length);
  Request.Flags = C.number(Role::Flags);
  Request.NullStream = C.arg(Role::Stream).isNull() &&
                       On.Streams.front().Kind == StreamKind::Legacy;
  const Targets All = C.Mem.targets(C.S, Pointer);
  if (!All.only() || Request.Memory == MemoryKind::Unknown)
    return Request;
  const Value Size = C.Mem.object(C.S, All.only()->Base).Size;
  Request.AllocationSize = C.S.Path.constant(Size);
  // With one unknown in both, as in `n` and `4 * n`, try a large value of it.
  if (!Request.Length && Length.Is == Value::Affine &&
      Size.Is == Value::Affine && Length.Symbol == Size.Symbol) {
    constexpr std::int64_t Large = 1 << 20;
    Request.Length = (Length.Scale * Large) + Length.Offset;
    Request.AllocationSize = (Size.Scale * Large) + Size.Offset;
  }
  return Request;
}

/// During a capture, an event only orders the captured work, unless a flag
/// calls it external. Then it becomes a node, which acts at each launch of the
/// graph.
bool captureExternalEvent(Call &C, GpuWork::Kind Is) {
  constexpr std::int64_t External = 1;
  const StreamSet On = C.stream();
  Graph *Into = C.E.queue().captureOf(C.S, On);
  if (!Into || C.number(Role::Flags) != External)
    return false;
  Into->capture(
      {GpuWork{.Is = Is, .Name = C.name(), .Arguments = {C.arg(Role::Event)}}},
      On.Streams);
  return true;
}

} // namespace

void wait(Call &C) {
  using libraries::Certainty;
  using libraries::Wait;
  const Wait For = C.Described.Syncs;
  const Certainty When = C.Described.SyncsWhen;
  if (For == Wait::None ||
      (When == Certainty::ByCustom && C.E.options().Machine.Strict))
    return;
  const std::optional<bool> HasStream = When == Certainty::OnDefaultStream
                                            ? C.S.Path.truth(C.streamHandle())
                                            : false;
  if (HasStream == true)
    return;
  if (When == Certainty::Sometimes || !HasStream)
    return C.E.waits().forAnything(C.S, quoted(C.name()));
  const bool Blocking = When != Certainty::OnSuccess;
  if (!Blocking)
    C.E.observers().announce(
        &Observer::onNoWait, C.alsoReturn(Value::constant(NotReady)),
        quoted(C.name()) + " proves nothing unless it returns success");
  if (For == Wait::Stream)
    C.E.waits().forStream(C.S, C.stream(), C.asWait());
  else if (For == Wait::Event)
    C.E.waits().forEvent(C.S, C.arg(Role::Event), C.asWait());
  else
    C.E.waits().forDevice(C.S, currentDevice(C.Mem, C.S), C.asWait());
  if (!Blocking)
    C.Result = Value::constant(0);
}

void destroyStream(Call &C, const Value &Handle) {
  const StreamSet On = C.stream(Handle);
  C.announce(&Observer::onStreamDestruction, C.name(), On);
  for (const Stream &One : On.Streams)
    C.S.editGpu().destroyStream(One);
  endLife(C, Handle);
  C.noteNoWait(quoted(C.name()) + " does not wait for the stream's work");
}

void destroyEvent(Call &C, const Value &Handle) {
  if (const auto Events = resolveEvent(C.E.stack(), C.S, Handle);
      Events.size() == 1)
    C.S.editGpu().destroyEvent(Events.front());
  endLife(C, Handle);
}

GpuWork describeHostFunction(Call &C, const Value &Function,
                             llvm::ArrayRef<Value> Arguments) {
  return {.Is = GpuWork::HostFunction,
          .Name = C.name(),
          .Function = Function,
          .Arguments = {Arguments.begin(), Arguments.end()}};
}

void queueHostFunction(Call &C, llvm::ArrayRef<Value> Arguments) {
  const GpuWork What =
      describeHostFunction(C, C.arg(Role::Callback), Arguments);
  C.noteNoWait("queueing a host function does not wait");
  C.finishWith(runHostFunction(C.E, C.S, What, C.stream()));
}

/// The callback is told of the stream and its status too.
void handleAddStreamCallback(Call &C) {
  queueHostFunction(
      C, {C.streamHandle(), Value::constant(0), C.arg(Role::CallbackData)});
}

void recordEvent(Call &C, State &S, const Value &Handle, const StreamSet &On) {
  const auto Events = resolveEvent(C.E.stack(), S, Handle);
  C.E.tables().noteUse(S, HandleTables::handlesOf(Events));
  const bool Several =
      Events.size() > 1 ||
      (Handle.isAddress() && C.Mem.object(S, Handle.Base).IsSummary);
  // If the event or the stream is one of several, the event must keep what it
  // covered, and gain the work of each stream. An imaginary stream, which no
  // other is ordered with, gathers all of that.
  const Stream Gather{~HandleId{0}, StreamKind::NonBlocking, -1};
  Ownership &Gpu = S.editGpu();
  for (HandleId Event : Events) {
    if (Graph *Into = C.E.queue().captureOf(S, On)) {
      if (!Several)
        Into->Latest.erase(Event);
      for (const Stream &One : On.Streams)
        Into->orderBehind(Event, One.Id);
    }
    if (!Several && On.Streams.size() == 1) {
      Gpu.recordEvent(Event, On.Streams.front());
      continue;
    }
    Gpu.waitEvent(Gather, Event);
    for (const Stream &One : On.Streams) {
      Gpu.recordEvent(Event, One);
      Gpu.waitEvent(Gather, Event);
    }
    Gpu.recordEvent(Event, Gather);
  }
}

void waitForEventOnStream(Call &C, State &S, const Value &Handle,
                          const StreamSet &On) {
  for (const Stream &One : On.Streams)
    for (HandleId Event : resolveEvent(C.E.stack(), S, Handle)) {
      S.editGpu().waitEvent(One, Event);
      if (const std::optional<HandleId> Capture = S.gpu().captureOf(Event))
        C.E.queue().graphs()[*Capture].orderBehind(One.Id, Event);
    }
}

void handleRecordEvent(Call &C) {
  if (!captureExternalEvent(C, GpuWork::EventRecord))
    recordEvent(C, C.S, C.arg(Role::Event), C.stream());
  C.noteNoWait("recording an event does not wait");
}

void handleWaitEvent(Call &C) {
  if (!captureExternalEvent(C, GpuWork::EventWait))
    waitForEventOnStream(C, C.S, C.arg(Role::Event), C.stream());
  C.noteNoWait(quoted(C.name()) + " makes a stream wait, but not the CPU");
}

void handleElapsedTime(Call &C) {
  C.output(C.Values.unknown(), 4);
  C.noteNoWait(quoted(C.name()) + " does not wait for its events");
}

void handleAttach(Call &C) {
  const StreamSet On = C.stream();
  const Value Pointer = C.arg(Role::Memory);
  AttachRequest Request = describeAttach(C, On);
  const auto Error = attachError(Request, C.E.platform());
  if (Error) {
    // The program is analysed on as if it had been mended.
    C.alsoReturn(Value::constant(InvalidValue));
    Request.Flags.reset();
  }

  std::vector<DeviceUse> Uses;
  C.addUses(Pointer, {.Reads = false, .Writes = false}, Uses);
  const auto Kind = static_cast<AttachKind>(Request.Flags.value_or(1));
  C.announce(&Observer::onAttach,
             AttachCall{C.name(), Pointer, C.arg(Role::Size), Uses, On, Kind,
                        Request, Error});
  for (const DeviceUse &Use : Uses) {
    if (C.Mem.kind(Use.Object) != ObjectKind::Managed)
      continue;
    ObjectState &Object = C.Mem.editObject(C.S, Use.Object);
    Object.AttachedAt = C.E.stack().here();
    Object.Attachment =
        Use.Identity & Confidence::mustIf(Request.Flags && Use.SoleTarget &&
                                          (Kind != AttachKind::Single ||
                                           On.Streams.size() == 1));
    // A guess is recorded as the attachment that raises no alarm, and that
    // keeps no paths apart.
    if (!Object.Attachment.must())
      C.S.editGpu().release(Use.Object);
    else
      C.S.editGpu().attach(On.Streams.front(), C.Mem.managed(Use.Object), Kind);
  }
  // It may be memory that the analysis knows by another name.
  if (Uses.empty() && !Pointer.isNull())
    C.S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &) {
      if (C.Mem.kind(Id) == ObjectKind::Managed && C.Mem.info(Id).Escaped)
        C.Mem.editObject(C.S, Id).Attachment = Confidence::may();
    });
}

void handleWriteValue(Call &C) { WorkQueue::submitPassive(C.S, C.stream()); }

void handleWaitValue(Call &C) {
  const StreamSet On = C.stream();
  C.E.queue().submit(C.S,
                     {.Is = GpuWork::ValueWait,
                      .Name = C.name(),
                      .PollsHost = true,
                      .PollsBeyondDevice = true},
                     On, /*StaysPending=*/false);
  WorkQueue::submitPassive(C.S, On);
}

} // namespace umguard::api
