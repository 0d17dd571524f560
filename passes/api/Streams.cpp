// Streams, events, waits and attaches.
//
// Letters: o receives a result, S is a stream, E an event, f flags, p a pointer
// and n a length.

#include "passes/api/Call.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

constexpr std::int64_t NotReady = 600;
constexpr std::int64_t InvalidValue = 1;

void createStream(Call &C) {
  const bool NonBlocking = C.has('f') && (C.number('f').value_or(0) & 1);
  C.output('o', Value::address(C.create(
                    {.Kind = ObjectKind::Stream,
                     .Ordering = NonBlocking ? StreamKind::NonBlocking
                                             : StreamKind::Blocking})));
}

void endLife(Call &C, const Value &Handle) {
  if (Handle.isAddress() && !C.M.Mem.object(C.S, Handle.Base).Many)
    C.S.Heap.edit(Handle.Base) = {};
}

void destroyStream(Call &C) {
  const StreamSet On = C.stream();
  C.M.Trace.add(C.S, trace::EventKind::DestroyStream, C.name(), {}, &On);
  for (const Stream &One : On.Streams)
    C.S.editGpu().destroyStream(One);
  endLife(C, C.arg('S'));
  noteNoWait(C.M, C.S,
             quoted(C.name()) + " does not wait for the stream's work");
}

void createEvent(Call &C) {
  C.output('o', Value::address(C.create({.Kind = ObjectKind::Handle})));
}

void destroyEvent(Call &C) {
  if (const auto Events = resolveEvent(C.M, C.S, C.arg('E'));
      Events.size() == 1)
    C.S.editGpu().destroyEvent(Events.front());
  endLife(C, C.arg('E'));
}

void recordEvent(Call &C) {
  const StreamSet On = C.stream();
  const auto Events = resolveEvent(C.M, C.S, C.arg('E'));
  const bool Several =
      Events.size() > 1 ||
      (C.arg('E').isAddress() && C.M.Mem.object(C.S, C.arg('E').Base).Many);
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

void waitEvent(Call &C) {
  for (const Stream &One : C.stream().Streams)
    for (HandleId Event : resolveEvent(C.M, C.S, C.arg('E')))
      C.S.editGpu().waitEvent(One, Event);
  noteNoWait(C.M, C.S,
             quoted(C.name()) + " makes a stream wait, but not the CPU");
}

void synchronize(Call &C) {
  if (C.has('S'))
    waitForStream(C.M, C.S, C.stream(), C.name(), !C.nameContains("Query"));
  else
    waitForEvent(C.M, C.S, C.arg('E'), C.name(), !C.nameContains("Query"));
}

void query(Call &C) {
  State &Busy = C.alsoReturn(Value::constant(NotReady));
  noteNoWait(C.M, Busy,
             quoted(C.name()) + " proves nothing unless it returns success");
  synchronize(C);
}

void elapsedTime(Call &C) {
  C.output('o', C.M.Values.unknown(), 4);
  noteNoWait(C.M, C.S, quoted(C.name()) + " does not wait for its events");
}

void attach(Call &C) {
  const StreamSet On = C.stream();
  const Value Pointer = C.arg('p');
  AttachRequest Request;

  Request.Flags = C.number('f');
  Request.NullStream =
      C.arg('S').isNull() && On.Streams.front().Kind == StreamKind::Legacy;
  if (!checkAttach(C.M, C.S, Pointer, C.arg('n'), Request)) {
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

void beginCapture(Call &C) {
  for (const Stream &One : C.stream().Streams) {
    C.S.editGpu().beginCapture(One);
    C.M.Works.Graphs[One.Id].clear();
  }
}

void endCapture(Call &C) {
  const ObjectId Graph = C.create({.Kind = ObjectKind::Handle});
  for (const Stream &One : C.stream().Streams) {
    C.S.editGpu().endCapture(One);
    C.M.Works.Graphs[Graph] = C.M.Works.Graphs[One.Id];
  }
  C.output('o', Value::address(Graph));
}

void captureStatus(Call &C) {
  const HandleId Id = C.stream().Streams.front().Id;
  C.scrambleArguments();
  C.output('o', Value::constant(C.S.gpu().captureOf(Id).has_value()), 4);
}

void writeValue(Call &C) { submitPassive(C.S, C.stream()); }

void waitValue(Call &C) {
  const StreamSet On = C.stream();
  if (trace::Event *Wait =
          C.M.Trace.add(C.S, trace::EventKind::Launch, C.name(), {}, &On))
    Wait->PollsHost = true;
  submitPassive(C.S, On);
}

constexpr Row Rows[] = {
    {"cudaStreamCreate cudaStreamCreateWithFlags cudaStreamCreateWithPriority "
     "cuStreamCreate cuStreamCreateWithPriority",
     createStream, "of", Traits::Allocates},
    {"cudaStreamDestroy cuStreamDestroy", destroyStream, "S", Traits::Frees},
    {"cudaStreamSynchronize cuStreamSynchronize", synchronize, "S",
     Traits::Synchronizes},
    {"cudaStreamQuery cuStreamQuery", query, "S", Traits::Synchronizes},
    {"cudaStreamWaitEvent cuStreamWaitEvent", waitEvent, "SE",
     Traits::Synchronizes},
    {"cudaStreamAttachMemAsync cuStreamAttachMemAsync", attach, "Spnf",
     Traits::Attaches},
    {"cudaEventCreate cudaEventCreateWithFlags cuEventCreate", createEvent, "o",
     Traits::Allocates},
    {"cudaEventDestroy cuEventDestroy", destroyEvent, "E"},
    {"cudaEventRecord cudaEventRecordWithFlags cuEventRecord "
     "cuEventRecordWithFlags",
     recordEvent, "ES"},
    {"cudaEventSynchronize cuEventSynchronize", synchronize, "E",
     Traits::Synchronizes},
    {"cudaEventQuery cuEventQuery", query, "E", Traits::Synchronizes},
    {"cudaEventElapsedTime cuEventElapsedTime", elapsedTime, "o"},
    {"cudaStreamBeginCapture cuStreamBeginCapture "
     "cudaStreamBeginCaptureToGraph",
     beginCapture, "S"},
    {"cudaStreamEndCapture cuStreamEndCapture", endCapture, "So"},
    {"cudaStreamIsCapturing cuStreamIsCapturing cudaStreamGetCaptureInfo "
     "cuStreamGetCaptureInfo",
     captureStatus, "So"},
    {"cuStreamWriteValue32 cuStreamWriteValue64", writeValue, "S"},
    {"cuStreamWaitValue32 cuStreamWaitValue64", waitValue, "S"},
};

} // namespace

llvm::ArrayRef<Row> streamRows() { return Rows; }

} // namespace umguard
