// Stream capture, and the calls that spoil it.

#include "test/standin/driver/Command.h"

namespace standin {
namespace {

using Captures = std::set<std::shared_ptr<Capture>>;

thread_local CUstreamCaptureMode ThreadMode = CU_STREAM_CAPTURE_MODE_GLOBAL;

template <typename Predicate> void spoil(CUresult Error, Predicate Affected) {
  bool Any = false;
  for (const auto &C : global<Captures>())
    if (Affected(*C))
      Any = C->Spoiled = true;
  require(!Any, Error);
}

bool blocksLegacy(const Capture &C, const CUstream_st &S) {
  return S.IsLegacy && C.Origin->Blocking && C.Origin->Context == S.Context;
}

CUstreamCaptureStatus statusOf(const CUstream_st &S) {
  for (const auto &C : global<Captures>())
    require(!blocksLegacy(*C, S), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  const auto C = S.Captured.In.lock();
  if (!C)
    return CU_STREAM_CAPTURE_STATUS_NONE;
  return C->Spoiled ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                    : CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

} // namespace

CUstream_st &streamForWork(CUstream Handle) {
  CUstream_st &S = findStream(Handle);
  S.Context->requireHealthy();
  spoil(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
        [&](const Capture &C) { return blocksLegacy(C, S); });
  require(statusOf(S) != CU_STREAM_CAPTURE_STATUS_INVALIDATED,
          CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  return S;
}

CUstream_st &streamOutsideCapture(CUstream Handle) {
  CUstream_st &S = streamForWork(Handle);
  spoil(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        [&](const Capture &C) { return &C == S.Captured.In.lock().get(); });
  return S;
}

void requireNoCapture(CUcontext Context) {
  spoil(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        [&](const Capture &C) { return C.Origin->Context == Context; });
}

void requireNoCaptureHazard() {
  spoil(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, [](const Capture &C) {
    if (C.Thread == threadNumber())
      return C.Mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
             ThreadMode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return C.Mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
           ThreadMode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  });
}

ENTRY(cuThreadExchangeStreamCaptureMode, 10010, "")(CUstreamCaptureMode *Mode) {
  std::swap(*Mode, ThreadMode);
}

STREAM_ENTRY(cuStreamBeginCapture, 10010, "_v2", "_ptsz")
(CUstream Handle, CUstreamCaptureMode Mode) {
  static std::uint64_t LastId = 0;
  CUstream_st &S = findStream(Handle);
  require(!S.IsLegacy, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  require(S.Captured.In.expired(), CUDA_ERROR_ILLEGAL_STATE);
  const auto C = std::make_shared<Capture>(Capture{
      Handles<CUgraph_st>::create(), &S, Mode, threadNumber(), ++LastId});
  global<Captures>().insert(C);
  S.Captured = {C, {}};
}

STREAM_ENTRY(cuStreamEndCapture, 10000, "", "_ptsz")
(CUstream Handle, CUgraph *Out) {
  const CUstream_st &S = findStream(Handle);
  const auto C = S.Captured.In.lock();
  require(C != nullptr, CUDA_ERROR_ILLEGAL_STATE);
  require(C->Origin == &S, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  global<Captures>().erase(C);
  give(Out, C->Spoiled ? nullptr : C->Graph);
  require(!C->Spoiled, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

STREAM_ENTRY(cuStreamIsCapturing, 10000, "", "_ptsz")
(CUstream Handle, CUstreamCaptureStatus *Out) {
  give(Out, statusOf(findStream(Handle)));
}

STREAM_ENTRY(cuStreamGetCaptureInfo, 11030, "_v2", "_ptsz")
(CUstream Handle, CUstreamCaptureStatus *Status, cuuint64_t *Id, CUgraph *Graph,
 const CUgraphNode **Nodes, std::size_t *Count) {
  const CUstream_st &S = findStream(Handle);
  give(Status, statusOf(S));
  if (const auto C = S.Captured.In.lock()) {
    give(Id, C->Id);
    give(Graph, C->Graph);
    give(Nodes, S.Captured.Nodes.data());
    give(Count, S.Captured.Nodes.size());
  }
}

} // namespace standin
