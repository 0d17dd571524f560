// Portable hints for CUDA managed memory. `umguard rewrite` inserts these
// calls, and they can be written by hand too.
//
// Each call does nothing where the device does not support it or does not need
// it. Apart from the replacements for CUDA's own calls at the end of the file,
// none leaves an error for `cudaGetLastError` or clears one, and all ignore
// memory that is not managed and streams that are being captured. Like any CUDA
// call, they must not be used in a host function or a stream callback.
//
// The header needs C++11 and the CUDA runtime, version 11 or later. Its own
// names have two words, since programs define macros such as `Size` and `I`.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef UMGUARD_HINTS_H
#define UMGUARD_HINTS_H

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#if CUDART_VERSION < 11030 && !defined(_WIN32) && !defined(__UMGUARD__)
#include <dlfcn.h>
#endif

/// Grows by one with each release that adds to this header.
#define UMGUARD_HINTS_VERSION 2

/// Smaller ranges are not prefetched: one page fault moves as much. A program
/// that overrides this must give every file the same value. `moveToHost` first
/// widens such a range to what that fault would move.
#ifndef UMGUARD_MIN_PREFETCH_BYTES
#define UMGUARD_MIN_PREFETCH_BYTES 65536
#endif

namespace umguard {

/// Part of an allocation. A plain pointer stands for all of the allocation that
/// it points into. Whatever lies outside the allocation is left out.
struct Range {
  Range(const volatile void *AnyPointer)
      : BasePointer(AnyPointer), BeginOffset(INT64_MIN / 2),
        EndOffset(INT64_MAX / 2) {}
  explicit Range(const volatile void *AnyPointer, std::int64_t FromOffset,
                 std::int64_t ToOffset)
      : BasePointer(AnyPointer), BeginOffset(FromOffset), EndOffset(ToOffset) {}

  const volatile void *BasePointer;
  /// In bytes from `BasePointer`.
  std::int64_t BeginOffset, EndOffset;
};

/// The bytes from `BeginOffset` up to `EndOffset`, counted from `BasePointer`.
template <typename BeginType, typename EndType>
Range bytes(const volatile void *BasePointer, BeginType BeginOffset,
            EndType EndOffset) {
  return Range(BasePointer, static_cast<std::int64_t>(BeginOffset),
               static_cast<std::int64_t>(EndOffset));
}
template <typename CountType>
Range bytes(const volatile void *BasePointer, CountType ItemCount) {
  return bytes(BasePointer, 0, ItemCount);
}

/// The elements from `FirstElement[BeginOffset]` up to
/// `FirstElement[EndOffset]`.
template <typename ElementType, typename BeginType, typename EndType>
Range elements(ElementType *FirstElement, BeginType BeginOffset,
               EndType EndOffset) {
  return bytes(FirstElement,
               static_cast<std::uint64_t>(BeginOffset) * sizeof(ElementType),
               static_cast<std::uint64_t>(EndOffset) * sizeof(ElementType));
}
template <typename ElementType, typename CountType>
Range elements(ElementType *FirstElement, CountType ItemCount) {
  return elements(FirstElement, 0, ItemCount);
}

/// The rows from `FirstRow` up to `RowLimit`, of `RowLength` elements each, for
/// code that uses only a part of each. Nothing if a row is longer than what one
/// page fault moves, since faults then move less.
template <typename ElementType, typename LengthType, typename BeginType,
          typename EndType>
Range matrixRows(ElementType *FirstElement, LengthType RowLength,
                 BeginType FirstRow, EndType RowLimit) {
  const std::uint64_t RowElements = static_cast<std::uint64_t>(RowLength);
  if (RowElements > 65536 / sizeof(ElementType))
    return bytes(FirstElement, 0);
  return elements(FirstElement,
                  static_cast<std::uint64_t>(FirstRow) * RowElements,
                  static_cast<std::uint64_t>(RowLimit) * RowElements);
}

/// For the bounds of a range, whatever their integer types.
template <typename LeftType, typename RightType>
std::int64_t least(LeftType LeftBound, RightType RightBound) {
  const std::int64_t LeftValue = static_cast<std::int64_t>(LeftBound);
  const std::int64_t RightValue = static_cast<std::int64_t>(RightBound);
  return LeftValue < RightValue ? LeftValue : RightValue;
}
template <typename LeftType, typename RightType>
std::int64_t greatest(LeftType LeftBound, RightType RightBound) {
  const std::int64_t LeftValue = static_cast<std::int64_t>(LeftBound);
  const std::int64_t RightValue = static_cast<std::int64_t>(RightBound);
  return LeftValue > RightValue ? LeftValue : RightValue;
}

// Stream 0 is a different stream in each of these modes, and a program may mix
// them, so each mode has its own copy of the functions.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
inline namespace per_thread_stream {
#else
inline namespace legacy_stream {
#endif

namespace detail {

/// Clears the errors of its scope, unless the program's own error is waiting.
class QuietScope {
public:
  QuietScope() : WasClean(cudaPeekAtLastError() == cudaSuccess) {}
  QuietScope(const QuietScope &) = delete;
  QuietScope &operator=(const QuietScope &) = delete;
  ~QuietScope() {
    if (WasClean)
      (void)cudaGetLastError();
  }

  /// Whether a call can fail without replacing an error of the program's.
  bool mayFail() const { return WasClean; }

private:
  bool WasClean;
};

inline int currentDevice() {
  int DeviceId = 0;
  (void)cudaGetDevice(&DeviceId);
  return DeviceId;
}

/// False for a device that does not exist.
inline bool isLimited(int DeviceId) {
  int IsConcurrent = 1;
  (void)cudaDeviceGetAttribute(&IsConcurrent,
                               cudaDevAttrConcurrentManagedAccess, DeviceId);
  return IsConcurrent == 0;
}

inline bool anyDeviceIsLimited() {
  int ItemCount = 0;
  (void)cudaGetDeviceCount(&ItemCount);
  for (int DeviceId = 0; DeviceId < ItemCount; ++DeviceId)
    if (isLimited(DeviceId))
      return true;
  return false;
}

inline bool isLegacy(cudaStream_t OnStream) {
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (OnStream == nullptr)
    return true;
#endif
  return OnStream == cudaStreamLegacy;
}

/// The query fails on the legacy stream while a blocking stream is captured.
inline bool runsWork(cudaStream_t OnStream) {
  cudaStreamCaptureStatus CaptureStatus = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(OnStream, &CaptureStatus) == cudaSuccess &&
         CaptureStatus == cudaStreamCaptureStatusNone;
}

inline bool mayHint(const QuietScope &ErrorScope, cudaStream_t OnStream) {
  return ErrorScope.mayFail() && !isLimited(currentDevice()) &&
         runsWork(OnStream);
}

inline char *mutableAddress(const volatile void *BasePointer) {
  return static_cast<char *>(const_cast<void *>(BasePointer));
}

inline bool isManaged(const volatile void *BasePointer) {
  cudaPointerAttributes PointerFacts;
  return BasePointer != nullptr &&
         cudaPointerGetAttributes(&PointerFacts, mutableAddress(BasePointer)) ==
             cudaSuccess &&
         PointerFacts.type == cudaMemoryTypeManaged;
}

#if defined(__UMGUARD__)
// `umguard check` knows each allocation, but cannot see into the driver.
inline Range allocationOf(const volatile void *BasePointer) {
  return bytes(BasePointer, INT64_MAX / 2);
}
#else
/// `cuPointerGetAttributes`, which would otherwise need `-lcuda`.
using PointerQuery = int(CUDARTAPI *)(unsigned, int *, void **,
                                      unsigned long long);

inline PointerQuery findPointerQuery() {
  void *EntryPoint = nullptr;
#if CUDART_VERSION >= 12050
  (void)cudaGetDriverEntryPointByVersion("cuPointerGetAttributes", &EntryPoint,
                                         12000, cudaEnableDefault);
#elif CUDART_VERSION >= 11030
  (void)cudaGetDriverEntryPoint("cuPointerGetAttributes", &EntryPoint,
                                cudaEnableDefault);
#elif !defined(_WIN32)
  // The runtime has loaded the driver by now.
  if (void *DriverLibrary = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD))
    EntryPoint = dlsym(DriverLibrary, "cuPointerGetAttributes");
#endif
  return reinterpret_cast<PointerQuery>(EntryPoint);
}

/// Empty if the driver cannot tell.
inline Range allocationOf(const volatile void *BasePointer) {
  static const PointerQuery QueryPointer = findPointerQuery();
  const int RangeStartAttribute = 11;
  const int RangeSizeAttribute = 12;
  int PointerFacts[] = {RangeStartAttribute, RangeSizeAttribute};
  unsigned long long StartAddress = 0;
  std::size_t ByteCount = 0;
  void *ResultSlots[] = {&StartAddress, &ByteCount};
  const std::uintptr_t AsInteger =
      reinterpret_cast<std::uintptr_t>(BasePointer);
  if (QueryPointer == nullptr ||
      QueryPointer(2, PointerFacts, ResultSlots, AsInteger) != 0)
    return bytes(BasePointer, 0);
  return bytes(BasePointer, StartAddress - AsInteger,
               StartAddress + ByteCount - AsInteger);
}
#endif

struct ByteSpan {
  char *DataPointer;
  std::size_t ByteCount;
};

/// The part of `WantedRange` that is managed memory, if it is at least
/// `LeastBytes` long.
inline ByteSpan managedPart(Range WantedRange, std::int64_t LeastBytes) {
  const ByteSpan NoPart = {nullptr, 0};
  if (WantedRange.EndOffset - WantedRange.BeginOffset < LeastBytes ||
      !isManaged(WantedRange.BasePointer))
    return NoPart;
  const Range WholeAllocation = allocationOf(WantedRange.BasePointer);
  const std::int64_t BeginOffset =
      WantedRange.BeginOffset > WholeAllocation.BeginOffset
          ? WantedRange.BeginOffset
          : WholeAllocation.BeginOffset;
  const std::int64_t EndOffset =
      WantedRange.EndOffset < WholeAllocation.EndOffset
          ? WantedRange.EndOffset
          : WholeAllocation.EndOffset;
  if (EndOffset - BeginOffset < LeastBytes)
    return NoPart;
  const ByteSpan ManagedPart = {
      mutableAddress(WantedRange.BasePointer) + BeginOffset,
      static_cast<std::size_t>(EndOffset - BeginOffset)};
  return ManagedPart;
}

#if CUDART_VERSION >= 13000
inline cudaMemLocation locationOf(int DeviceId) {
  cudaMemLocation MemLocation = {};
  const bool IsHost = DeviceId == cudaCpuDeviceId;
  MemLocation.type =
      IsHost ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  MemLocation.id = IsHost ? 0 : DeviceId;
  return MemLocation;
}
#else
inline int locationOf(int DeviceId) { return DeviceId; }
#endif

inline cudaError_t prefetchOne(const void *DataPointer, std::size_t ByteCount,
                               int DeviceId, cudaStream_t OnStream) {
#if CUDART_VERSION >= 13000
  return cudaMemPrefetchAsync(DataPointer, ByteCount, locationOf(DeviceId), 0,
                              OnStream);
#else
  return cudaMemPrefetchAsync(DataPointer, ByteCount, DeviceId, OnStream);
#endif
}

inline void prefetchMany(void **DataPointer, std::size_t *ByteCounts,
                         std::size_t ItemCount, int DeviceId,
                         cudaStream_t OnStream) {
#if CUDART_VERSION >= 13000
  cudaMemLocation MemLocation = locationOf(DeviceId);
  std::size_t FirstIndex = 0;
  if (ItemCount > 1 && !isLegacy(OnStream) && !anyDeviceIsLimited() &&
      cudaMemPrefetchBatchAsync(DataPointer, ByteCounts, ItemCount,
                                &MemLocation, &FirstIndex, 1, 0,
                                OnStream) == cudaSuccess)
    return;
#endif
  for (std::size_t ItemIndex = 0; ItemIndex < ItemCount; ++ItemIndex)
    (void)prefetchOne(DataPointer[ItemIndex], ByteCounts[ItemIndex], DeviceId,
                      OnStream);
}

/// A small range grows to the blocks of its allocation that faults would move.
inline Range wholeBlocks(Range WantedRange) {
  const std::int64_t BlockBytes = 65536;
  const std::int64_t ByteCount =
      WantedRange.EndOffset - WantedRange.BeginOffset;
  if (ByteCount <= 0 || ByteCount >= UMGUARD_MIN_PREFETCH_BYTES ||
      !isManaged(WantedRange.BasePointer))
    return WantedRange;
  const std::int64_t StartOffset =
      allocationOf(WantedRange.BasePointer).BeginOffset;
  WantedRange.BeginOffset -=
      (WantedRange.BeginOffset - StartOffset) % BlockBytes;
  WantedRange.EndOffset +=
      BlockBytes - 1 - (WantedRange.EndOffset - 1 - StartOffset) % BlockBytes;
  return WantedRange;
}

inline void prefetchRanges(std::initializer_list<Range> MemRanges, bool ToHost,
                           cudaStream_t OnStream, bool InWholeBlocks = false) {
  const QuietScope ErrorScope;
  if (!mayHint(ErrorScope, OnStream))
    return;
  const int DeviceId = ToHost ? cudaCpuDeviceId : currentDevice();
  const std::size_t BatchCapacity = 16;
  void *DataPointer[BatchCapacity] = {};
  std::size_t ByteCounts[BatchCapacity] = {};
  std::size_t ItemCount = 0;
  for (const Range &WantedRange : MemRanges) {
    const ByteSpan ManagedPart =
        managedPart(InWholeBlocks ? wholeBlocks(WantedRange) : WantedRange,
                    UMGUARD_MIN_PREFETCH_BYTES);
    if (ManagedPart.ByteCount == 0)
      continue;
    DataPointer[ItemCount] = ManagedPart.DataPointer;
    ByteCounts[ItemCount] = ManagedPart.ByteCount;
    if (++ItemCount == BatchCapacity) {
      prefetchMany(DataPointer, ByteCounts, ItemCount, DeviceId, OnStream);
      ItemCount = 0;
    }
  }
  prefetchMany(DataPointer, ByteCounts, ItemCount, DeviceId, OnStream);
}

inline void adviseRange(Range WantedRange, cudaMemoryAdvise AdviceKind,
                        bool AboutHost) {
  const QuietScope ErrorScope;
  if (!mayHint(ErrorScope, cudaStreamLegacy))
    return;
  const ByteSpan ManagedPart = managedPart(WantedRange, 1);
  const int DeviceId = AboutHost ? cudaCpuDeviceId : currentDevice();
  if (ManagedPart.ByteCount != 0)
    (void)cudaMemAdvise(ManagedPart.DataPointer, ManagedPart.ByteCount,
                        AdviceKind, locationOf(DeviceId));
}

#if CUDART_VERSION >= 13000
/// The driver works in pages, so only whole ones are safe to discard.
inline void discardWholePages(Range WantedRange, cudaStream_t OnStream) {
  const QuietScope ErrorScope;
  if (isLegacy(OnStream) || !mayHint(ErrorScope, OnStream) ||
      anyDeviceIsLimited())
    return;
  const ByteSpan ManagedPart =
      managedPart(WantedRange, UMGUARD_MIN_PREFETCH_BYTES);
  const std::size_t LargestPage = 65536;
  const std::size_t LeadBytes =
      (0 - reinterpret_cast<std::uintptr_t>(ManagedPart.DataPointer)) %
      LargestPage;
  if (ManagedPart.ByteCount < LeadBytes + LargestPage)
    return;
  void *DataPointer = ManagedPart.DataPointer + LeadBytes;
  std::size_t ByteCount =
      (ManagedPart.ByteCount - LeadBytes) / LargestPage * LargestPage;
  (void)cudaMemDiscardBatchAsync(&DataPointer, &ByteCount, 1, 0, OnStream);
}
#endif

inline void attachMemory(const volatile void *AllocationStart,
                         cudaStream_t OnStream, unsigned CallFlags) {
  const QuietScope ErrorScope;
  if (!isLimited(currentDevice()) || !isManaged(AllocationStart) ||
      !runsWork(OnStream))
    return;
  void *BasePointer = mutableAddress(AllocationStart);
  // Kernels must still reach memory that the stream could not take.
  if (cudaStreamAttachMemAsync(OnStream, BasePointer, 0, CallFlags) !=
          cudaSuccess &&
      CallFlags == cudaMemAttachSingle)
    (void)cudaStreamAttachMemAsync(OnStream, BasePointer, 0,
                                   cudaMemAttachGlobal);
}

/// Whether a hint about `DeviceId`, which may be the host, has no chance.
inline bool refusesHint(int DeviceId) {
  return isLimited(currentDevice()) || (DeviceId >= 0 && isLimited(DeviceId));
}

#if CUDART_VERSION >= 11020
inline int deviceOf(cudaMemLocation MemLocation) {
  return MemLocation.type == cudaMemLocationTypeDevice ? MemLocation.id
                                                       : cudaCpuDeviceId;
}
#endif

} // namespace detail

/// Whether the CPU may touch managed memory while the current device works.
inline bool hasConcurrentAccess() {
  const detail::QuietScope ErrorScope;
  return !detail::isLimited(detail::currentDevice());
}

// Prefetching and advice act only on a device with concurrent access.

/// Moves memory to the current device, in the order of `OnStream`.
inline void prefetchToDevice(std::initializer_list<Range> MemRanges,
                             cudaStream_t OnStream = nullptr) {
  detail::prefetchRanges(MemRanges, false, OnStream);
}
inline void prefetchToDevice(Range MemRange, cudaStream_t OnStream = nullptr) {
  detail::prefetchRanges({MemRange}, false, OnStream);
}

/// Moves memory to the host, in the order of `OnStream`. It does not wait.
inline void prefetchToHost(std::initializer_list<Range> MemRanges,
                           cudaStream_t OnStream = nullptr) {
  detail::prefetchRanges(MemRanges, true, OnStream);
}
inline void prefetchToHost(Range MemRange, cudaStream_t OnStream = nullptr) {
  detail::prefetchRanges({MemRange}, true, OnStream);
}

/// Moves memory to the host now, and waits for that but for no other work.
inline void moveToHost(std::initializer_list<Range> MemRanges) {
  const detail::QuietScope ErrorScope;
  cudaStream_t OwnStream = nullptr;
  if (!ErrorScope.mayFail() || detail::isLimited(detail::currentDevice()) ||
      cudaStreamCreateWithFlags(&OwnStream, cudaStreamNonBlocking) !=
          cudaSuccess)
    return;
  // The stream is paid for, so even one fault is worth saving.
  detail::prefetchRanges(MemRanges, true, OwnStream, true);
  (void)cudaStreamSynchronize(OwnStream);
  (void)cudaStreamDestroy(OwnStream);
}
inline void moveToHost(Range MemRange) {
  moveToHost(std::initializer_list<Range>{MemRange});
}

/// Lets each processor that reads the memory keep a copy. Writes become slow.
inline void adviseReadMostly(Range MemRange) {
  detail::adviseRange(MemRange, cudaMemAdviseSetReadMostly, false);
}

/// Keeps the memory on the current device, and maps it for the host.
inline void adviseKeepOnDevice(Range MemRange) {
  detail::adviseRange(MemRange, cudaMemAdviseSetPreferredLocation, false);
  detail::adviseRange(MemRange, cudaMemAdviseSetAccessedBy, true);
}

/// Keeps the memory on the host, and maps it for the current device.
inline void adviseKeepOnHost(Range MemRange) {
  detail::adviseRange(MemRange, cudaMemAdviseSetPreferredLocation, true);
  detail::adviseRange(MemRange, cudaMemAdviseSetAccessedBy, false);
}

/// Like `prefetchToDevice`, but the contents may be lost instead of copied.
/// They are kept before CUDA 13, on the legacy stream, and for a plain pointer,
/// since the driver's idea of an allocation can be wider than the program's.
inline void discardAndPrefetch(Range MemRange, cudaStream_t OnStream) {
#if CUDART_VERSION >= 13000
  if (MemRange.EndOffset != Range(nullptr).EndOffset)
    detail::discardWholePages(MemRange, OnStream);
#endif
  prefetchToDevice(MemRange, OnStream);
}

// Attaches and syncs act only on a device without concurrent access. An attach
// takes the start of an allocation, and takes effect in the order of
// `OnStream`: synchronise the stream before the CPU relies on it.

/// From now on only `OnStream` uses the memory, so the CPU may touch it
/// whenever that stream is idle. A default stream cannot own memory: it becomes
/// global.
inline void attachToStream(const volatile void *AllocationStart,
                           cudaStream_t OnStream) {
  const bool IsDefault = OnStream == nullptr || OnStream == cudaStreamLegacy;
  detail::attachMemory(AllocationStart, OnStream,
                       IsDefault ? cudaMemAttachGlobal : cudaMemAttachSingle);
}

/// From now on only the CPU uses the memory. A Jetson takes this as a prefetch.
inline void attachToHost(const volatile void *AllocationStart,
                         cudaStream_t OnStream = nullptr) {
  detail::attachMemory(AllocationStart, OnStream, cudaMemAttachHost);
}

/// Any stream may use the memory again. A Jetson takes this as a prefetch.
inline void attachGlobal(const volatile void *AllocationStart,
                         cudaStream_t OnStream = nullptr) {
  detail::attachMemory(AllocationStart, OnStream, cudaMemAttachGlobal);
}

/// No stream of the current device may be in capture.
inline void syncDeviceIfLimited() {
  const detail::QuietScope ErrorScope;
  if (detail::isLimited(detail::currentDevice()))
    (void)cudaDeviceSynchronize();
}

inline void syncStreamIfLimited(cudaStream_t OnStream = nullptr) {
  const detail::QuietScope ErrorScope;
  if (detail::isLimited(detail::currentDevice()) && detail::runsWork(OnStream))
    (void)cudaStreamSynchronize(OnStream);
}

/// The event must not have been recorded in a capture.
inline void syncEventIfLimited(cudaEvent_t OnEvent) {
  const detail::QuietScope ErrorScope;
  if (detail::isLimited(detail::currentDevice()))
    (void)cudaEventSynchronize(OnEvent);
}

/// Allocates managed memory or, without concurrent access, pinned memory, which
/// the CPU may touch while kernels run. The GPU reaches that more slowly, so it
/// suits flags and parameters. Release it with `freeManagedOrPinned`.
template <typename ElementType>
cudaError_t mallocManagedOrPinned(ElementType **DataPointer,
                                  std::size_t ByteCount) {
  void **const UntypedPointer =
      static_cast<void **>(static_cast<void *>(DataPointer));
  if (hasConcurrentAccess())
    return cudaMallocManaged(UntypedPointer, ByteCount, cudaMemAttachGlobal);
  return cudaHostAlloc(UntypedPointer, ByteCount,
                       cudaHostAllocMapped | cudaHostAllocPortable);
}

/// Takes the result of `mallocManagedOrPinned`, and all that `cudaFree` takes.
inline cudaError_t freeManagedOrPinned(const volatile void *AllocationStart) {
  void *const DataPointer = detail::mutableAddress(AllocationStart);
  cudaPointerAttributes PointerFacts;
  const bool IsPinned =
      DataPointer != nullptr &&
      cudaPointerGetAttributes(&PointerFacts, DataPointer) == cudaSuccess &&
      PointerFacts.type == cudaMemoryTypeHost;
  return IsPinned ? cudaFreeHost(DataPointer) : cudaFree(DataPointer);
}

// Replacements for CUDA's own calls, named without the `cuda` prefix. Without
// concurrent access they succeed and do nothing. Otherwise they are that call,
// errors included, whichever toolkit's signature the arguments follow.

inline cudaError_t memPrefetchAsync(const void *DataPointer,
                                    std::size_t ByteCount, int DeviceId,
                                    cudaStream_t OnStream = nullptr) {
  if (detail::refusesHint(DeviceId))
    return cudaSuccess;
  return detail::prefetchOne(DataPointer, ByteCount, DeviceId, OnStream);
}

inline cudaError_t memAdvise(const void *DataPointer, std::size_t ByteCount,
                             cudaMemoryAdvise AdviceKind, int DeviceId) {
  // These ignore the device, but CUDA 13 still wants a valid location.
  if (AdviceKind == cudaMemAdviseSetReadMostly ||
      AdviceKind == cudaMemAdviseUnsetReadMostly ||
      AdviceKind == cudaMemAdviseUnsetPreferredLocation)
    DeviceId = detail::currentDevice();
  if (detail::refusesHint(DeviceId))
    return cudaSuccess;
  return cudaMemAdvise(DataPointer, ByteCount, AdviceKind,
                       detail::locationOf(DeviceId));
}

#if CUDART_VERSION >= 11020
inline cudaError_t memPrefetchAsync(const void *DataPointer,
                                    std::size_t ByteCount,
                                    cudaMemLocation MemLocation,
                                    unsigned CallFlags,
                                    cudaStream_t OnStream = nullptr) {
  if (detail::refusesHint(detail::deviceOf(MemLocation)))
    return cudaSuccess;
#if CUDART_VERSION >= 13000
  return cudaMemPrefetchAsync(DataPointer, ByteCount, MemLocation, CallFlags,
                              OnStream);
#elif CUDART_VERSION >= 12020
  return cudaMemPrefetchAsync_v2(DataPointer, ByteCount, MemLocation, CallFlags,
                                 OnStream);
#else
  (void)CallFlags;
  return cudaMemPrefetchAsync(DataPointer, ByteCount,
                              detail::deviceOf(MemLocation), OnStream);
#endif
}

inline cudaError_t memAdvise(const void *DataPointer, std::size_t ByteCount,
                             cudaMemoryAdvise AdviceKind,
                             cudaMemLocation MemLocation) {
  if (detail::refusesHint(detail::deviceOf(MemLocation)))
    return cudaSuccess;
#if CUDART_VERSION >= 13000
  return cudaMemAdvise(DataPointer, ByteCount, AdviceKind, MemLocation);
#elif CUDART_VERSION >= 12020
  return cudaMemAdvise_v2(DataPointer, ByteCount, AdviceKind, MemLocation);
#else
  return cudaMemAdvise(DataPointer, ByteCount, AdviceKind,
                       detail::deviceOf(MemLocation));
#endif
}
#endif

#if CUDART_VERSION >= 13000
namespace detail {
template <typename ElementType> void **addresses(ElementType **DataPointer) {
  return static_cast<void **>(static_cast<void *>(DataPointer));
}
} // namespace detail

template <typename ElementType>
cudaError_t
memPrefetchBatchAsync(ElementType **DataPointer, std::size_t *ByteCounts,
                      std::size_t ItemCount, cudaMemLocation *MemLocations,
                      std::size_t *FirstIndices, std::size_t LocationCount,
                      unsigned long long CallFlags, cudaStream_t OnStream) {
  if (detail::anyDeviceIsLimited())
    return cudaSuccess;
  return cudaMemPrefetchBatchAsync(detail::addresses(DataPointer), ByteCounts,
                                   ItemCount, MemLocations, FirstIndices,
                                   LocationCount, CallFlags, OnStream);
}

template <typename ElementType>
cudaError_t
memPrefetchBatchAsync(ElementType **DataPointer, std::size_t *ByteCounts,
                      std::size_t ItemCount, cudaMemLocation MemLocation,
                      unsigned long long CallFlags, cudaStream_t OnStream) {
  std::size_t FirstIndex = 0;
  return memPrefetchBatchAsync(DataPointer, ByteCounts, ItemCount, &MemLocation,
                               &FirstIndex, 1, CallFlags, OnStream);
}

template <typename ElementType>
cudaError_t memDiscardBatchAsync(ElementType **DataPointer,
                                 std::size_t *ByteCounts, std::size_t ItemCount,
                                 unsigned long long CallFlags,
                                 cudaStream_t OnStream) {
  if (detail::anyDeviceIsLimited())
    return cudaSuccess;
  return cudaMemDiscardBatchAsync(detail::addresses(DataPointer), ByteCounts,
                                  ItemCount, CallFlags, OnStream);
}

template <typename ElementType>
cudaError_t memDiscardAndPrefetchBatchAsync(
    ElementType **DataPointer, std::size_t *ByteCounts, std::size_t ItemCount,
    cudaMemLocation *MemLocations, std::size_t *FirstIndices,
    std::size_t LocationCount, unsigned long long CallFlags,
    cudaStream_t OnStream) {
  if (detail::anyDeviceIsLimited())
    return cudaSuccess;
  return cudaMemDiscardAndPrefetchBatchAsync(
      detail::addresses(DataPointer), ByteCounts, ItemCount, MemLocations,
      FirstIndices, LocationCount, CallFlags, OnStream);
}

template <typename ElementType>
cudaError_t memDiscardAndPrefetchBatchAsync(ElementType **DataPointer,
                                            std::size_t *ByteCounts,
                                            std::size_t ItemCount,
                                            cudaMemLocation MemLocation,
                                            unsigned long long CallFlags,
                                            cudaStream_t OnStream) {
  std::size_t FirstIndex = 0;
  return memDiscardAndPrefetchBatchAsync(DataPointer, ByteCounts, ItemCount,
                                         &MemLocation, &FirstIndex, 1,
                                         CallFlags, OnStream);
}
#endif

} // namespace legacy_stream or per_thread_stream
} // namespace umguard

#endif
