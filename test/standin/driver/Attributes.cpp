// What the driver says about a pointer, and what it can be told: attachments
// and hints. A hint is validated, and moves nothing.

#include "test/standin/driver/Context.h"
#include "test/standin/driver/Memory.h"

#include <cstring>

namespace standin {
namespace {

/// `R` is null for pageable memory, whose attributes are zeros.
void describe(const Region *R, CUdeviceptr Address, CUpointer_attribute Which,
              void *Out) {
  const auto Answer = [&](auto Value) {
    std::memcpy(Out, &Value, sizeof Value);
  };
  const bool Managed = R && R->Is == Region::Managed;
  switch (Which) {
  case CU_POINTER_ATTRIBUTE_CONTEXT:
    return Answer(reinterpret_cast<std::uintptr_t>(R ? R->Context : nullptr));
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    if (!R)
      return Answer(0U);
    return Answer(R->onHost() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    return Answer(R ? Address : 0);
  case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    return Answer(!R || R->onHost() || Managed ? Address : 0);
  case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    return Answer(R ? R->Id : 0);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    return Answer(unsigned{Managed});
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    return Answer(R ? R->Ordinal : CU_DEVICE_INVALID);
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    return R ? Answer(R->Start) : void();
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    return R ? Answer(R->Size) : void();
  default:
    require(false);
  }
}

void requireManaged(CUdeviceptr Start, std::size_t Size) {
  const RegionPtr R = findRegion(Start);
  require(Size > 0 && (R ? R->Is == Region::Managed && R->holds(Start, Size)
                         : settings().PageableAccess));
}

void requireConcurrent() {
  require(settings().ConcurrentAccess, CUDA_ERROR_INVALID_DEVICE);
}

void prefetch(CUdeviceptr Start, std::size_t Size, CUstream Handle) {
  requireConcurrent();
  requireManaged(Start, Size);
  streamOutsideCapture(Handle).append(nullptr);
}

void advise(CUdeviceptr Start, std::size_t Size, CUmem_advise Advice,
            bool OnDevice) {
  requireManaged(Start, Size);
  if (OnDevice && (Advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION ||
                   Advice == CU_MEM_ADVISE_SET_ACCESSED_BY))
    requireConcurrent();
}

void hintBatch(const CUdeviceptr *Starts, const std::size_t *Sizes,
               std::size_t Count, CUstream Handle) {
  requireConcurrent();
  require(Count > 0 && !findStream(Handle).IsLegacy);
  for (std::size_t N = 0; N < Count; ++N)
    prefetch(Starts[N], Sizes[N], Handle);
}

} // namespace

ENTRY(cuPointerGetAttribute, 4000, "")
(void *Out, CUpointer_attribute Which, CUdeviceptr Address) {
  const RegionPtr R = findRegion(Address);
  require(R != nullptr);
  describe(R.get(), Address, Which, Out);
}

ENTRY(cuPointerGetAttributes, 7000, "")
(unsigned Count, CUpointer_attribute *Which, void **Out, CUdeviceptr Address) {
  for (unsigned N = 0; N < Count; ++N)
    describe(findRegion(Address).get(), Address, Which[N], Out[N]);
}

ENTRY(cuMemGetAddressRange, 3020, "_v2")
(CUdeviceptr *Start, std::size_t *Size, CUdeviceptr Address) {
  const RegionPtr R = findRegion(Address);
  require(R != nullptr, CUDA_ERROR_NOT_FOUND);
  give(Start, R->Start);
  give(Size, R->Size);
}

STREAM_ENTRY(cuStreamAttachMemAsync, 6000, "", "_ptsz")
(CUstream Handle, CUdeviceptr Address, std::size_t Length, unsigned Flags) {
  CUstream_st &S = streamOutsideCapture(Handle);
  const RegionPtr R = findRegion(Address);
  require(R && R->Is == Region::Managed && (!Length || Length == R->Size));
  require(Flags == CU_MEM_ATTACH_GLOBAL || Flags == CU_MEM_ATTACH_HOST ||
          (Flags == CU_MEM_ATTACH_SINGLE && !S.IsLegacy));
  S.inOrder([R, Flags, Id = S.Id] {
    R->Attach = Flags;
    R->Owner = Flags == CU_MEM_ATTACH_SINGLE ? Id : 0;
  });
}

STREAM_ENTRY(cuMemPrefetchAsync, 8000, "", "_ptsz")
(CUdeviceptr Start, std::size_t Size, CUdevice, CUstream Handle) {
  prefetch(Start, Size, Handle);
}

STREAM_ENTRY(cuMemPrefetchAsync, 12020, "_v2", "_ptsz")
(CUdeviceptr Start, std::size_t Size, CUmemLocation, unsigned,
 CUstream Handle) {
  prefetch(Start, Size, Handle);
}

ENTRY(cuMemAdvise, 8000, "")
(CUdeviceptr Start, std::size_t Size, CUmem_advise Advice, CUdevice Device) {
  advise(Start, Size, Advice, Device != CU_DEVICE_CPU);
}

ENTRY(cuMemAdvise, 12020, "_v2")
(CUdeviceptr Start, std::size_t Size, CUmem_advise Advice, CUmemLocation At) {
  advise(Start, Size, Advice, At.type == CU_MEM_LOCATION_TYPE_DEVICE);
}

STREAM_ENTRY(cuMemPrefetchBatchAsync, 13000, "", "_ptsz")
(CUdeviceptr *Starts, std::size_t *Sizes, std::size_t Count, CUmemLocation *,
 std::size_t *, std::size_t, unsigned long long, CUstream Handle) {
  hintBatch(Starts, Sizes, Count, Handle);
}

STREAM_ENTRY(cuMemDiscardAndPrefetchBatchAsync, 13000, "", "_ptsz")
(CUdeviceptr *Starts, std::size_t *Sizes, std::size_t Count, CUmemLocation *,
 std::size_t *, std::size_t, unsigned long long, CUstream Handle) {
  hintBatch(Starts, Sizes, Count, Handle);
}

STREAM_ENTRY(cuMemDiscardBatchAsync, 13000, "", "_ptsz")
(CUdeviceptr *Starts, std::size_t *Sizes, std::size_t Count, unsigned long long,
 CUstream Handle) {
  hintBatch(Starts, Sizes, Count, Handle);
}

// The stand-in keeps no hints, so only an interposer can answer these.
ENTRY(cuMemRangeGetAttribute, 8000, "")
(void *, std::size_t, CUmem_range_attribute, CUdeviceptr, std::size_t) {
  require(false, CUDA_ERROR_NOT_SUPPORTED);
}

ENTRY(cuMemRangeGetAttributes, 8000, "")
(void **, std::size_t *, CUmem_range_attribute *, std::size_t, CUdeviceptr,
 std::size_t) {
  require(false, CUDA_ERROR_NOT_SUPPORTED);
}

} // namespace standin
