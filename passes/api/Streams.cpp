// Streams, events, waits and attaches.

#include "passes/api/Effects.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

constexpr std::int64_t NotReady = 600;
constexpr std::int64_t InvalidValue = 1;

void endLife(Call &C, const Value &Handle) {
  if (Handle.isAddress() && !C.M.Mem.object(C.S, Handle.Base).Many)
    C.S.Heap.edit(Handle.Base) = {};
}

} // namespace

void wait(Call &C) {
  using libraries::Certainty;
  using libraries::Wait;
  const Wait For = C.Described.Syncs;
  const Certainty When = C.Described.SyncsWhen;
  if (For == Wait::None || (When == Certainty::ByCustom && C.M.Options.Strict))
    return;
  if (When == Certainty::Sometimes)
    return doubtPending(C.M, C.S, quoted(C.name()));
  const bool Blocking = When != Certainty::OnSuccess;
  if (!Blocking)
    noteNoWait(C.M, C.alsoReturn(Value::constant(NotReady)),
               quoted(C.name()) + " proves nothing unless it returns success");
  if (For == Wait::Stream)
    waitForStream(C.M, C.S, C.stream(), C.name(), Blocking);
  else if (For == Wait::Event)
    waitForEvent(C.M, C.S, C.arg(Role::Event), C.name(), Blocking);
  else
    waitForDevice(C.M, C.S, currentDevice(C.M, C.S), C.name());
  if (!Blocking)
    C.Result = Value::constant(0);
}

void destroyStream(Call &C, const Value &Handle) {
  const StreamSet On = C.stream(Handle);
  C.M.Trace.add(C.S, trace::EventKind::DestroyStream, C.name(), {}, &On);
  for (const Stream &One : On.Streams)
    C.S.editGpu().destroyStream(One);
  endLife(C, Handle);
  noteNoWait(C.M, C.S,
             quoted(C.name()) + " does not wait for the stream's work");
}

void destroyEvent(Call &C, const Value &Handle) {
  if (const auto Events = resolveEvent(C.M, C.S, Handle); Events.size() == 1)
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
  noteNoWait(C.M, C.S, "queueing a host function does not wait");
  C.finishWith(submitHostFunction(C.M, C.S, What, C.stream()));
}

/// The callback is told of the stream and its status too.
void handleAddStreamCallback(Call &C) {
  queueHostFunction(
      C, {C.streamHandle(), Value::constant(0), C.arg(Role::CallbackData)});
}

void handleRecordEvent(Call &C) {
  const StreamSet On = C.stream();
  const auto Events = resolveEvent(C.M, C.S, C.arg(Role::Event));
  const bool Several =
      Events.size() > 1 || (C.arg(Role::Event).isAddress() &&
                            C.M.Mem.object(C.S, C.arg(Role::Event).Base).Many);
  // Where the event or the stream is one of several, each covers all. A stream
  // of no kind that the legacy stream knows gathers what the event covered.
  const Stream Gather{~HandleId{0}, StreamKind::NonBlocking, -1};
  Ownership &Gpu = C.S.editGpu();
  for (HandleId Event : Events) {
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
  noteNoWait(C.M, C.S, "recording an event does not wait");
}

void handleWaitEvent(Call &C) {
  for (const Stream &One : C.stream().Streams)
    for (HandleId Event : resolveEvent(C.M, C.S, C.arg(Role::Event)))
      C.S.editGpu().waitEvent(One, Event);
  noteNoWait(C.M, C.S,
             quoted(C.name()) + " makes a stream wait, but not the CPU");
}

void handleElapsedTime(Call &C) {
  C.output(C.M.Values.unknown(), 4);
  noteNoWait(C.M, C.S, quoted(C.name()) + " does not wait for its events");
}

void handleAttach(Call &C) {
  const StreamSet On = C.stream();
  const Value Pointer = C.arg(Role::Memory);
  AttachRequest Request;

  Request.Flags = C.number(Role::Flags);
  Request.NullStream = C.arg(Role::Stream).isNull() &&
                       On.Streams.front().Kind == StreamKind::Legacy;
  if (!checkAttach(C.M, C.S, Pointer, C.arg(Role::Size), Request)) {
    // The program is analysed on as if it had been mended.
    C.alsoReturn(Value::constant(InvalidValue));
    Request.Flags.reset();
  }

  std::vector<DeviceUse> Uses;
  addUses(C.M, C.S, Pointer, {.Reads = false, .Writes = false}, Uses);
  const auto Kind = static_cast<AttachKind>(Request.Flags.value_or(1));
  if (trace::Event *Attach =
          C.M.Trace.add(C.S, trace::EventKind::Attach, C.name(), Uses, &On))
    Attach->Attach = Kind;
  for (const DeviceUse &Use : Uses) {
    if (C.M.Mem.kind(Use.Object) != ObjectKind::Managed)
      continue;
    ObjectState &Object = C.M.Mem.editObject(C.S, Use.Object);
    Object.AttachedAt = C.M.Stack.here();
    Object.VagueAttachment =
        !Request.Flags || Use.Ambiguous || Use.Vague ||
        (Kind == AttachKind::Single && On.Streams.size() > 1);
    // A guess is recorded as the attachment that raises no alarm, and that
    // keeps no paths apart.
    if (Object.VagueAttachment)
      C.S.editGpu().release(Use.Object);
    else
      C.S.editGpu().attach(On.Streams.front(), C.M.Mem.managed(Use.Object),
                           Kind);
  }
  // It may be memory that the analysis knows by another name.
  if (Uses.empty() && !Pointer.isNull())
    C.S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &) {
      if (C.M.Mem.kind(Id) == ObjectKind::Managed && C.M.Mem.info(Id).Escaped)
        C.M.Mem.editObject(C.S, Id).VagueAttachment = true;
    });
}

void handleBeginCapture(Call &C) {
  for (const Stream &One : C.stream().Streams) {
    C.S.editGpu().beginCapture(One);
    C.M.Works.Graphs[One.Id].clear();
  }
}

void handleEndCapture(Call &C) {
  const ObjectId Graph = C.create({.Kind = ObjectKind::Handle});
  for (const Stream &One : C.stream().Streams) {
    C.S.editGpu().endCapture(One);
    C.M.Works.Graphs[Graph] = C.M.Works.Graphs[One.Id];
  }
  C.output(Value::address(Graph));
}

void handleCaptureStatus(Call &C) {
  const HandleId Id = C.stream().Streams.front().Id;
  C.scrambleArguments();
  C.output(Value::constant(C.S.gpu().captureOf(Id).has_value()), 4);
}

void handleWriteValue(Call &C) { submitPassive(C.S, C.stream()); }

void handleWaitValue(Call &C) {
  const StreamSet On = C.stream();
  if (trace::Event *Wait =
          C.M.Trace.add(C.S, trace::EventKind::Launch, C.name(), {}, &On))
    Wait->PollsHost = true;
  submitPassive(C.S, On);
}

} // namespace umguard::api
