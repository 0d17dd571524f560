// Streams and events, and the order that they give to work.

#include "test/standin/driver/Context.h"
#include "test/standin/driver/Memory.h"

#include <algorithm>

using namespace standin;

Tasks CUstream_st::work() const {
  std::erase_if(Context->Tails,
                [](const auto &Row) { return Row.second.Last->Observed; });
  Tasks Work;
  for (const auto &[Stream, T] : Context->Tails)
    if (Stream == Id || (IsLegacy && T.Blocking))
      Work.push_back(T.Last);
  return Work;
}

Tasks CUstream_st::predecessors() const {
  Tasks Before = work();
  if (Context->Awaited && !Context->Awaited->Observed)
    Before.push_back(Context->Awaited);
  const auto Legacy = Context->DefaultStreams.find(0);
  if (Blocking && !IsLegacy && Legacy != Context->DefaultStreams.end())
    if (auto T = Context->Tails.find(Legacy->second->Id);
        T != Context->Tails.end())
      Before.push_back(T->second.Last);
  return Before;
}

void CUstream_st::setTail(TaskPtr Last) const {
  Context->Tails[Id] = {std::move(Last), Blocking};
}

TaskPtr CUstream_st::append(std::function<void()> Run) const {
  Task New;
  New.Run = std::move(Run);
  TaskPtr Last = schedule(std::move(New), predecessors());
  setTail(Last);
  return Last;
}

void CUstream_st::inOrder(std::function<void()> Change) const {
  if (predecessors().empty()) {
    Change();
    protectManagedMemory();
    return;
  }
  append([Change = std::move(Change)] {
    const std::scoped_lock Lock(driverLock());
    Change();
  });
}

namespace standin {
namespace {

CUstream createStream(unsigned Flags) {
  static std::uint64_t LastId = 0;
  CUctx_st &Context = currentContext();
  CUstream S = Handles<CUstream_st>::create();
  S->Context = &Context;
  S->Id = ++LastId;
  S->Blocking = !(Flags & CU_STREAM_NON_BLOCKING);
  return S;
}

void complete(const Tasks &Work, const CUctx_st &Context, bool Wait) {
  requireNoCaptureHazard();
  if (Wait)
    await(Work);
  else
    require(poll(Work), CUDA_ERROR_NOT_READY);
  Context.requireHealthy();
}

void completeStream(CUstream Handle, bool Wait) {
  const CUstream_st &S = streamOutsideCapture(Handle);
  complete(S.work(), *S.Context, Wait);
}

void completeEvent(CUevent Handle, bool Wait) {
  const CUevent_st &E = Handles<CUevent_st>::find(Handle);
  require(E.Captured.In.expired(), CUDA_ERROR_CAPTURED_EVENT);
  complete({E.Recorded}, *E.Context, Wait);
}

void record(CUevent Event, CUstream Handle) {
  CUevent_st &E = Handles<CUevent_st>::find(Event);
  const CUstream_st &S = streamForWork(Handle);
  require(E.Context == S.Context, CUDA_ERROR_INVALID_HANDLE);
  E.Captured = S.Captured;
  E.Recorded = S.Captured.In.expired() ? S.append(nullptr) : nullptr;
}

} // namespace

CUstream_st &findStream(CUstream Handle) {
  if (!Handle)
    Handle = threadState().PerThreadDefault ? CU_STREAM_PER_THREAD
                                            : CU_STREAM_LEGACY;
  if (Handle != CU_STREAM_LEGACY && Handle != CU_STREAM_PER_THREAD)
    return Handles<CUstream_st>::find(Handle);
  const bool IsLegacy = Handle == CU_STREAM_LEGACY;
  CUstream &S = currentContext().DefaultStreams[IsLegacy ? 0 : threadNumber()];
  if (!S) {
    S = createStream(CU_STREAM_DEFAULT);
    S->IsLegacy = IsLegacy;
  }
  return *S;
}

ENTRY(cuStreamCreate, 2000, "")(CUstream *Out, unsigned Flags) {
  give(Out, createStream(Flags));
}

ENTRY(cuStreamCreateWithPriority, 5050, "")(CUstream *Out, unsigned Flags,
                                            int) {
  give(Out, createStream(Flags));
}

ENTRY(cuStreamDestroy, 4000, "_v2")(CUstream Handle) {
  const CUstream_st &S = Handles<CUstream_st>::find(Handle);
  if (!settings().ConcurrentAccess)
    S.inOrder([Id = S.Id] {
      for (const RegionPtr &R : managedRegions())
        if (R->Owner == Id) {
          R->Attach = R->InitialAttach;
          R->Owner = 0;
        }
    });
  Handles<CUstream_st>::destroy(Handle);
}

STREAM_ENTRY(cuStreamGetFlags, 5050, "", "_ptsz")
(CUstream Handle, unsigned *Out) {
  give(Out, findStream(Handle).Blocking ? CU_STREAM_DEFAULT
                                        : CU_STREAM_NON_BLOCKING);
}

STREAM_ENTRY(cuStreamGetId, 12000, "", "_ptsz")
(CUstream Handle, unsigned long long *Out) { give(Out, findStream(Handle).Id); }

STREAM_ENTRY(cuStreamGetCtx, 9020, "", "_ptsz")(CUstream Handle,
                                                CUcontext *Out) {
  give(Out, findStream(Handle).Context);
}

STREAM_ENTRY(cuStreamGetDevice, 12080, "", "_ptsz")
(CUstream Handle, CUdevice *Out) {
  give(Out, findStream(Handle).Context->Ordinal);
}

STREAM_ENTRY(cuStreamSynchronize, 2000, "", "_ptsz")(CUstream Handle) {
  completeStream(Handle, /*Wait=*/true);
}

STREAM_ENTRY(cuStreamQuery, 2000, "", "_ptsz")(CUstream Handle) {
  completeStream(Handle, /*Wait=*/false);
}

STREAM_ENTRY(cuStreamWaitEvent, 3020, "", "_ptsz")
(CUstream Handle, CUevent Event, unsigned) {
  CUstream_st &S = streamForWork(Handle);
  const CUevent_st &E = Handles<CUevent_st>::find(Event);
  const auto Joined = E.Captured.In.lock(), Own = S.Captured.In.lock();
  if (!Joined && !Own) {
    Tasks Before = S.predecessors();
    Before.push_back(E.Recorded);
    return S.setTail(schedule({}, Before));
  }
  if (!Joined)
    return require(!E.Recorded, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
  require(!Own || Own == Joined, CUDA_ERROR_STREAM_CAPTURE_MERGE);
  if (!Own)
    S.Captured = {Joined, {}};
  for (CUgraphNode Node : E.Captured.Nodes)
    if (!std::ranges::count(S.Captured.Nodes, Node))
      S.Captured.Nodes.push_back(Node);
}

ENTRY(cuEventCreate, 2000, "")(CUevent *Out, unsigned) {
  CUctx_st &Context = currentContext();
  *Out = Handles<CUevent_st>::create();
  (*Out)->Context = &Context;
}

ENTRY(cuEventDestroy, 4000, "_v2")(CUevent Event) {
  Handles<CUevent_st>::destroy(Event);
}

STREAM_ENTRY(cuEventRecord, 2000, "", "_ptsz")(CUevent Event, CUstream Handle) {
  record(Event, Handle);
}

STREAM_ENTRY(cuEventRecordWithFlags, 11010, "", "_ptsz")
(CUevent Event, CUstream Handle, unsigned) { record(Event, Handle); }

ENTRY(cuCtxRecordEvent, 12050, "")(CUcontext Context, CUevent Event) {
  Handles<CUevent_st>::find(Event).Recorded = schedule({}, Context->allWork());
}

ENTRY(cuCtxWaitEvent, 12050, "")(CUcontext Context, CUevent Event) {
  Context->Awaited = schedule(
      {}, {Context->Awaited, Handles<CUevent_st>::find(Event).Recorded});
}

ENTRY(cuEventSynchronize, 2000, "")(CUevent Event) {
  completeEvent(Event, /*Wait=*/true);
}

ENTRY(cuEventQuery, 2000, "")(CUevent Event) {
  completeEvent(Event, /*Wait=*/false);
}

ENTRY(cuEventElapsedTime, 12080, "_v2")
(float *Milliseconds, CUevent Start, CUevent End) {
  const TaskPtr From = Handles<CUevent_st>::find(Start).Recorded;
  const TaskPtr To = Handles<CUevent_st>::find(End).Recorded;
  require(From && To, CUDA_ERROR_INVALID_HANDLE);
  require(From->Done && To->Done, CUDA_ERROR_NOT_READY);
  give(Milliseconds,
       std::chrono::duration<float, std::milli>(To->Time - From->Time).count());
}

} // namespace standin
