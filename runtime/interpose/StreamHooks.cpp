// Streams and events.

#include "runtime/interpose/Hook.h"

namespace umguard {
namespace {

using S = cu::StreamHandle;

/// `CU_EVENT_RECORD_EXTERNAL` and `CU_EVENT_WAIT_EXTERNAL`: in a capture, the
/// call makes a node instead of an edge.
constexpr unsigned External = 1;

/// Makes the call, and if it succeeds tells the runtime.
template <typename... Args>
cu::Result thenUpdate(Call C, FunctionRef<void(Ordering &)> Update,
                      Args... Arguments) {
  const cu::Result Status = C(Arguments...);
  if (Status == cu::Success)
    Update(C.R.ordering());
  return Status;
}

template <typename... Rest>
cu::Result create(Call C, S *Out, unsigned Flags, Rest... Others) {
  const cu::Result Status = viaLocal(C, Out, Flags, Others...);
  if (Status == cu::Success)
    C.R.ordering().streamCreated(*Out, Flags);
  return Status;
}

template <typename Handle> cu::Result destroy(Call C, Handle Old) {
  C.R.ordering().forget(Old);
  return C(Old);
}

template <bool Polls> cu::Result waitForStream(Call C, S On) {
  return C.R.ordering().awaitStream(C.stream(On), [&] { return C(On); }, Polls);
}

cu::Result attachMemory(Call C, S On, Address Pointer, std::size_t Length,
                        unsigned Flags) {
  return C.R.ordering().attach(C.stream(On), Pointer, Length, Flags,
                               [&] { return C(On, Pointer, Length, Flags); });
}

/// The mode comes last. The first revision has none, and is global.
template <typename... Rest>
cu::Result beginCapture(Call C, S On, Rest... Others) {
  const auto Mode = static_cast<CaptureMode>(
      std::get<sizeof...(Rest)>(std::tuple(0, Others...)));
  return thenUpdate(
      C, [&](Ordering &Order) { Order.captureBegan(C.stream(On), Mode); }, On,
      Others...);
}

cu::Result endCapture(Call C, S On, cu::Graph *Out) {
  cu::Graph Made = nullptr;
  const cu::Result Status = C(On, Out ? &Made : nullptr);
  if (Out)
    *Out = Made;
  // A capture that was spoilt ends too, though the call fails.
  int Capturing = 0;
  cu::StreamIsCapturing(C.stream(On).handle(), &Capturing);
  if (!Capturing)
    C.R.ordering().captureEnded(C.stream(On));
  return Status;
}

template <typename... Flags>
cu::Result record(Call C, cu::Event Event, S On, Flags... Given) {
  auto Update = [&](Ordering &Order) {
    Order.eventRecorded(Event, C.stream(On), (Given | ... | 0U) & External);
  };
  return thenUpdate(C, Update, Event, On, Given...);
}

cu::Result orderAfter(Call C, S On, cu::Event Event, unsigned Flags) {
  auto Update = [&](Ordering &Order) {
    Order.streamWaitsFor(C.stream(On), Event);
  };
  return thenUpdate(C, Update, On, Event, Flags);
}

template <bool Polls> cu::Result waitForEvent(Call C, cu::Event Event) {
  return C.R.ordering().awaitEvent(Event, [&] { return C(Event); }, Polls);
}

/// Behaves as if the GPU were always fast enough, so that whether the program
/// gets to its next access does not depend on timing. It still proves nothing.
cu::Result elapsedTime(Call C, float *Out, cu::Event Start, cu::Event End) {
  const cu::Result Status = viaLocal(C, Out, Start, End);
  if (Status != cu::NotReady)
    return Status;
  cu::EventSynchronize(Start);
  cu::EventSynchronize(End);
  return viaLocal(C, Out, Start, End);
}

template <typename... Args>
cu::Result memoryOperation(Call C, S On, Args... Rest) {
  C.unsupported("stream memory operations order work in ways that are unknown");
  return passive<0>(C, On, Rest...);
}

/// A write to managed memory is work like a memset's.
template <typename T>
cu::Result writeValue(Call C, S On, Address At, T Value, unsigned Flags) {
  if (!C.R.find(At))
    return passive<0>(C, On, At, Value, Flags);
  Operand Target{At, sizeof Value, Operand::Side::Device, true};
  return C.R.transfers().run({C.stream(On), /*Async=*/true, {&Target, 1}},
                             [&] { return C(On, Target.At, Value, Flags); });
}

template <typename... Rest>
cu::Result captureForGraphics(Call C, S On, Rest... Others) {
  C.unsupported("work that is captured into a graphics command list");
  return C(On, Others...);
}

cu::Result semaphores(Call C, void *Which, void *How, unsigned Count, S On) {
  C.unsupported("external semaphores order work in ways that are unknown");
  return passive<3>(C, Which, How, Count, On);
}

using P = void *;
using U = unsigned;
using U64 = std::uint64_t;

} // namespace

// clang-format off
#define STREAM_HOOKS(ONE, BOTH)                                                \
  ONE(cuStreamCreate, 2000, , 2, create<>)                                     \
  ONE(cuStreamCreateWithPriority, 5050, , 3, create<int>)                      \
  ONE(cuStreamDestroy, 4000, _v2, 1, destroy<S>)                               \
  BOTH(cuStreamSynchronize, 2000, , _ptsz, 1, waitForStream<false>)            \
  BOTH(cuStreamQuery, 2000, , _ptsz, 1, waitForStream<true>)                   \
  BOTH(cuStreamWaitEvent, 3020, , _ptsz, 3, orderAfter)                        \
  BOTH(cuStreamAttachMemAsync, 6000, , _ptsz, 4, attachMemory)                 \
  BOTH(cuStreamBeginCapture, 10000, , _ptsz, 1, beginCapture<>)                \
  BOTH(cuStreamBeginCapture, 10010, _v2, _ptsz, 2, beginCapture<int>)          \
  BOTH(cuStreamBeginCaptureToGraph, 12030, , _ptsz, 6,                         \
       beginCapture<P, P, P, U64, int>)                                        \
  BOTH(cuStreamEndCapture, 10000, , _ptsz, 2, endCapture)                      \
  BOTH(cuStreamBeginCaptureToCig, 13010, , _ptsz, 2, captureForGraphics<P>)    \
  BOTH(cuStreamEndCaptureToCig, 13010, , _ptsz, 1, captureForGraphics<>)       \
  ONE(cuEventCreate, 2000, , 2, viaLocal<cu::Event, U>)                        \
  ONE(cuEventElapsedTime, 2000, , 3, elapsedTime)                              \
  ONE(cuEventElapsedTime, 12080, _v2, 3, elapsedTime)                          \
  BOTH(cuEventRecord, 2000, , _ptsz, 2, record<>)                              \
  BOTH(cuEventRecordWithFlags, 11010, , _ptsz, 3, record<U>)                   \
  ONE(cuEventSynchronize, 2000, , 1, waitForEvent<false>)                      \
  ONE(cuEventQuery, 2000, , 1, waitForEvent<true>)                             \
  ONE(cuEventDestroy, 4000, _v2, 1, destroy<cu::Event>)                        \
  BOTH(cuStreamWaitValue32, 8000, , _ptsz, 4, memoryOperation<U64, U, U>)      \
  BOTH(cuStreamWaitValue64, 9000, , _ptsz, 4, memoryOperation<U64, U64, U>)    \
  BOTH(cuStreamWriteValue32, 8000, , _ptsz, 4, writeValue<U>)                  \
  BOTH(cuStreamWriteValue64, 9000, , _ptsz, 4, writeValue<U64>)                \
  BOTH(cuStreamBatchMemOp, 8000, , _ptsz, 4, memoryOperation<U, P, U>)         \
  BOTH(cuStreamWaitValue32, 11070, _v2, _ptsz, 4, memoryOperation<U64, U, U>)  \
  BOTH(cuStreamWaitValue64, 11070, _v2, _ptsz, 4, memoryOperation<U64, U64, U>)\
  BOTH(cuStreamWriteValue32, 11070, _v2, _ptsz, 4, writeValue<U>)              \
  BOTH(cuStreamWriteValue64, 11070, _v2, _ptsz, 4, writeValue<U64>)            \
  BOTH(cuStreamBatchMemOp, 11070, _v2, _ptsz, 4, memoryOperation<U, P, U>)     \
  BOTH(cuSignalExternalSemaphoresAsync, 10000, , _ptsz, 4, semaphores)         \
  BOTH(cuWaitExternalSemaphoresAsync, 10000, , _ptsz, 4, semaphores)           \
  BOTH(cuGraphicsMapResources, 3000, , _ptsz, 3, passive<2, U, P, S>)          \
  BOTH(cuGraphicsUnmapResources, 3000, , _ptsz, 3, passive<2, U, P, S>)
UMGUARD_DEFINE_HOOKS(streamHooks, STREAM_HOOKS)
// clang-format on

} // namespace umguard
