// Copies and memsets. A call waits only where CUDA documents that it does, and
// touches pageable memory on the caller's thread, under the driver's lock.

#include "test/standin/driver/Command.h"
#include "test/standin/driver/Memory.h"

#include <cstring>

namespace standin {
namespace {

struct Extent {
  std::size_t Width, Height = 1, Depth = 1;
};

/// One side of a copy.
struct Operand {
  CUdeviceptr Start;
  std::size_t Pitch = 0, Slice = 0;

  CUdeviceptr row(std::size_t Index, Extent Size) const {
    return Start + Index % Size.Height * Pitch + Index / Size.Height * Slice;
  }
};

Operand operand(CUmemorytype Type, const void *Host, CUdeviceptr Device,
                std::size_t Pitch, std::size_t Rows, Extent Origin) {
  require(Type != CU_MEMORYTYPE_ARRAY, CUDA_ERROR_NOT_SUPPORTED);
  const CUdeviceptr Base =
      Type == CU_MEMORYTYPE_HOST ? reinterpret_cast<CUdeviceptr>(Host) : Device;
  return {Base + Origin.Width + (Origin.Height + Origin.Depth * Rows) * Pitch,
          Pitch, Pitch * Rows};
}

Operand sourceOf(const CUDA_MEMCPY3D &C) {
  return operand(C.srcMemoryType, C.srcHost, C.srcDevice, C.srcPitch,
                 C.srcHeight, {C.srcXInBytes, C.srcY, C.srcZ});
}

Operand targetOf(const CUDA_MEMCPY3D &C) {
  return operand(C.dstMemoryType, C.dstHost, C.dstDevice, C.dstPitch,
                 C.dstHeight, {C.dstXInBytes, C.dstY, C.dstZ});
}

/// Calls `Visit(Bytes, Offset, Size)` on the pieces of a range, as the copy
/// engine sees them. Returns false if the range leaves its allocation.
template <typename Visitor>
bool forEachPiece(CUdeviceptr Start, std::size_t Size, Visitor Visit) {
  const RegionPtr First = findRegion(Start);
  if (!First) {
    Visit(reinterpret_cast<std::byte *>(Start), 0, Size);
    return Start != 0;
  }
  for (std::size_t Done = 0; Done < Size;) {
    const RegionPtr R = Done ? findRegion(Start + Done) : First;
    if (!R || !R->Visible || (Done && First->Is != Region::Mapped))
      return false;
    const std::size_t Piece =
        std::min<std::size_t>(Size - Done, R->Start + R->Size - Start - Done);
    Visit(R->at(Start + Done), Done, Piece);
    Done += Piece;
  }
  return true;
}

/// Null for pageable memory.
RegionPtr validate(Operand Side, Extent Size, CUmemorytype Claimed) {
  for (std::size_t Row = 0; Row < Size.Height * Size.Depth; ++Row)
    require(forEachPiece(Side.row(Row, Size), Size.Width, [](auto...) {}));
  RegionPtr R = findRegion(Side.Start);
  require(R || Claimed != CU_MEMORYTYPE_DEVICE);
  return R;
}

void transfer(Operand To, Operand From, Extent Size) {
  for (std::size_t Row = 0; Row < Size.Height * Size.Depth; ++Row)
    forEachPiece(From.row(Row, Size), Size.Width,
                 [&](std::byte *Source, std::size_t Offset, std::size_t Part) {
                   forEachPiece(
                       To.row(Row, Size) + Offset, Part,
                       [&](std::byte *Target, std::size_t At, std::size_t N) {
                         std::memmove(Target, Source + At, N);
                       });
                 });
}

bool isManaged(CUdeviceptr Address) {
  const RegionPtr R = findRegion(Address);
  return R && R->Is == Region::Managed;
}

void uploadPageable(const CUstream_st &S, Operand To, Operand From,
                    Extent Size) {
  const auto Staging = std::make_shared<std::vector<std::byte>>(
      Size.Width * Size.Height * Size.Depth);
  const Operand Staged{reinterpret_cast<CUdeviceptr>(Staging->data()),
                       Size.Width, Size.Width * Size.Height};
  transfer(Staged, From, Size);
  Task T;
  T.Run = [=, Keep = Staging] { transfer(To, Staged, Size); };
  T.Activates = isManaged(To.Start) ? S.Id : 0;
  S.setTail(schedule(std::move(T), S.predecessors()));
}

void copy(const CUDA_MEMCPY3D &C, CUstream Handle, bool Async) {
  CUstream_st &S = Async ? streamForWork(Handle) : streamOutsideCapture(Handle);
  const Extent Size{C.WidthInBytes, C.Height, C.Depth};
  if (!Size.Width || !Size.Height || !Size.Depth)
    return;
  const Operand To = targetOf(C), From = sourceOf(C);
  const RegionPtr Target = validate(To, Size, C.dstMemoryType);
  const RegionPtr Source = validate(From, Size, C.srcMemoryType);
  if (!S.Captured.In.expired())
    return submit(S, C);
  if (!Target || (!Source && !Async))
    await(S.predecessors());
  if (!Target)
    transfer(To, From, Size);
  else if (!Source)
    uploadPageable(S, To, From, Size);
  else
    submit(S, C);
  const bool ToHost =
      Target && (Target->onHost() || C.dstMemoryType == CU_MEMORYTYPE_HOST);
  const bool FromHost =
      Source ? Source->onHost() || C.srcMemoryType == CU_MEMORYTYPE_HOST
             : isManaged(To.Start);
  if (!Async && (ToHost || FromHost))
    await(S.work());
  S.Context->requireHealthy();
}

template <typename Params> CUDA_MEMCPY3D fromPlane(const Params &P) {
  CUDA_MEMCPY3D C{};
  std::tie(C.srcXInBytes, C.srcY, C.srcMemoryType, C.srcHost, C.srcDevice,
           C.srcPitch) = std::tie(P.srcXInBytes, P.srcY, P.srcMemoryType,
                                  P.srcHost, P.srcDevice, P.srcPitch);
  std::tie(C.dstXInBytes, C.dstY, C.dstMemoryType, C.dstHost, C.dstDevice,
           C.dstPitch) = std::tie(P.dstXInBytes, P.dstY, P.dstMemoryType,
                                  P.dstHost, P.dstDevice, P.dstPitch);
  C.WidthInBytes = P.WidthInBytes;
  C.Height = P.Height;
  C.Depth = 1;
  return C;
}

/// A side that is a pointer is on the host, and an integer is of type `Other`.
template <typename Target, typename Source>
CUDA_MEMCPY3D linear(Target To, Source From, std::size_t Size,
                     CUmemorytype Other = CU_MEMORYTYPE_DEVICE) {
  CUDA_MEMCPY3D C{};
  C.dstMemoryType = std::is_pointer_v<Target> ? CU_MEMORYTYPE_HOST : Other;
  C.srcMemoryType = std::is_pointer_v<Source> ? CU_MEMORYTYPE_HOST : Other;
  if constexpr (std::is_pointer_v<Target>)
    C.dstHost = To;
  else
    C.dstDevice = To;
  if constexpr (std::is_pointer_v<Source>)
    C.srcHost = From;
  else
    C.srcDevice = From;
  C.WidthInBytes = Size;
  C.Height = C.Depth = 1;
  return C;
}

void fill(const CUDA_MEMSET_NODE_PARAMS &F, CUstream Handle, bool Async) {
  CUstream_st &S = streamForWork(Handle);
  if (!F.width || !F.height)
    return;
  const RegionPtr Target =
      validate({F.dst, F.pitch}, {F.width * F.elementSize, F.height},
               CU_MEMORYTYPE_DEVICE);
  submit(S, F);
  if (!Async && Target->onHost())
    await(S.work());
}

} // namespace

Task taskFor(const CUDA_MEMCPY3D &Copy, const CUstream_st &On) {
  const Operand To = targetOf(Copy), From = sourceOf(Copy);
  Task T;
  T.Run = [To, From,
           Size = Extent{Copy.WidthInBytes, Copy.Height, Copy.Depth}] {
    transfer(To, From, Size);
  };
  T.Activates = isManaged(To.Start) || isManaged(From.Start) ? On.Id : 0;
  return T;
}

Task taskFor(const CUDA_MEMSET_NODE_PARAMS &Fill, const CUstream_st &On) {
  Task T;
  T.Run = [Fill] {
    for (std::size_t Row = 0; Row < Fill.height; ++Row)
      forEachPiece(Fill.dst + Row * Fill.pitch, Fill.width * Fill.elementSize,
                   [&](std::byte *Bytes, std::size_t, std::size_t Size) {
                     if (Fill.elementSize == 1 || Fill.value == 0)
                       std::memset(Bytes, static_cast<int>(Fill.value), Size);
                     else
                       for (std::size_t N = 0; N < Size; N += Fill.elementSize)
                         std::memcpy(Bytes + N, &Fill.value, Fill.elementSize);
                   });
  };
  T.Activates = isManaged(Fill.dst) ? On.Id : 0;
  return T;
}

#define EXPAND(...) __VA_ARGS__

/// Defines a transfer and its `Async` form. cuda.h renames both with macros,
/// which is why the name arrives without its prefix.
#define TRANSFER(Name, Version, Suffix, Parameters, Action, ...)               \
  STREAM_ENTRY_NAMED(Name, , Version, Suffix, "_ptds") Parameters {            \
    Action(__VA_ARGS__, nullptr, /*Async=*/false);                             \
  }                                                                            \
  STREAM_ENTRY_NAMED(Name, Async, Version, Suffix, "_ptsz")                    \
  (EXPAND Parameters, CUstream Handle) {                                       \
    Action(__VA_ARGS__, Handle, /*Async=*/true);                               \
  }
#define STREAM_ENTRY_NAMED(Name, Form, Version, Suffix, PerThreadSuffix)       \
  STREAM_ENTRY(cu##Name##Form, Version, Suffix, PerThreadSuffix)

using Address = CUdeviceptr;
using std::size_t;

TRANSFER(Memcpy, 4000, "", (Address To, Address From, size_t Size), copy,
         linear(To, From, Size, CU_MEMORYTYPE_UNIFIED))
TRANSFER(MemcpyHtoD, 3020, "_v2", (Address To, const void *From, size_t Size),
         copy, linear(To, From, Size))
TRANSFER(MemcpyDtoH, 3020, "_v2", (void *To, Address From, size_t Size), copy,
         linear(To, From, Size))
TRANSFER(MemcpyDtoD, 3020, "_v2", (Address To, Address From, size_t Size), copy,
         linear(To, From, Size))
TRANSFER(MemcpyPeer, 4000, "",
         (Address To, CUcontext, Address From, CUcontext, size_t Size), copy,
         linear(To, From, Size))
TRANSFER(Memcpy2D, 3020, "_v2", (const CUDA_MEMCPY2D *P), copy, fromPlane(*P))
TRANSFER(Memcpy3D, 3020, "_v2", (const CUDA_MEMCPY3D *P), copy, *P)

STREAM_ENTRY(cuMemcpy2DUnaligned, 3020, "_v2",
             "_ptds")(const CUDA_MEMCPY2D *P) {
  copy(fromPlane(*P), nullptr, /*Async=*/false);
}

// Only the blocking forms have a suffix.
#define MEMSET(Bits, Element)                                                  \
  STREAM_ENTRY(cuMemsetD##Bits, 3020, "_v2", "_ptds")                          \
  (Address To, Element Value, size_t Count) {                                  \
    fill({To, 0, Value, sizeof Value, Count, 1}, nullptr, false);              \
  }                                                                            \
  STREAM_ENTRY(cuMemsetD##Bits##Async, 3020, "", "_ptsz")                      \
  (Address To, Element Value, size_t Count, CUstream Handle) {                 \
    fill({To, 0, Value, sizeof Value, Count, 1}, Handle, true);                \
  }                                                                            \
  STREAM_ENTRY(cuMemsetD2D##Bits, 3020, "_v2", "_ptds")                        \
  (Address To, size_t Pitch, Element Value, size_t Width, size_t Height) {     \
    fill({To, Pitch, Value, sizeof Value, Width, Height}, nullptr, false);     \
  }                                                                            \
  STREAM_ENTRY(cuMemsetD2D##Bits##Async, 3020, "", "_ptsz")                    \
  (Address To, size_t Pitch, Element Value, size_t Width, size_t Height,       \
   CUstream Handle) {                                                          \
    fill({To, Pitch, Value, sizeof Value, Width, Height}, Handle, true);       \
  }

MEMSET(8, unsigned char)
MEMSET(16, unsigned short)
MEMSET(32, unsigned)

} // namespace standin
