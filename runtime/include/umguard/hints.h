// Portable hints for CUDA managed memory. `umguard rewrite` inserts these
// calls, and they can be written by hand too.
//
// Each call does nothing where the device does not support it or does not need
// it. Apart from the replacements for CUDA's own calls at the end of the file,
// none leaves an error for `cudaGetLastError` or clears one, and all ignore
// memory that is not managed and streams that are being captured. Like any CUDA
// call, they must not be used in a host function or a stream callback.
//
// The header needs C++11 and the CUDA runtime, version 11 or later.
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef UMGUARD_HINTS_H
#define UMGUARD_HINTS_H

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

/// Grows by one with each release that adds to this header.
#define UMGUARD_HINTS_VERSION 1

/// Smaller ranges are not prefetched: one page fault moves as much. A program
/// that overrides this must give every file the same value.
#ifndef UMGUARD_MIN_PREFETCH_BYTES
#define UMGUARD_MIN_PREFETCH_BYTES 65536
#endif

namespace umguard {

/// Part of an allocation. A plain pointer stands for all of the allocation that
/// it points into. Whatever lies outside the allocation is left out.
struct Range {
  Range(const volatile void *Address)
      : Pointer(Address), Begin(INT64_MIN / 2), End(INT64_MAX / 2) {}
  explicit Range(const volatile void *Address, std::int64_t From,
                 std::int64_t To)
      : Pointer(Address), Begin(From), End(To) {}

  const volatile void *Pointer;
  /// In bytes from `Pointer`.
  std::int64_t Begin, End;
};

/// The bytes from `Begin` up to `End`, counted from `Pointer`.
template <typename From, typename To>
Range bytes(const volatile void *Pointer, From Begin, To End) {
  return Range(Pointer, static_cast<std::int64_t>(Begin),
               static_cast<std::int64_t>(End));
}
template <typename Size> Range bytes(const volatile void *Pointer, Size Count) {
  return bytes(Pointer, 0, Count);
}

/// The elements from `Array[Begin]` up to `Array[End]`.
template <typename T, typename From, typename To>
Range elements(T *Array, From Begin, To End) {
  return bytes(Array, static_cast<std::uint64_t>(Begin) * sizeof(T),
               static_cast<std::uint64_t>(End) * sizeof(T));
}
template <typename T, typename Size> Range elements(T *Array, Size Count) {
  return elements(Array, 0, Count);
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
  QuietScope() : Clean(cudaPeekAtLastError() == cudaSuccess) {}
  QuietScope(const QuietScope &) = delete;
  QuietScope &operator=(const QuietScope &) = delete;
  ~QuietScope() {
    if (Clean)
      (void)cudaGetLastError();
  }

  /// Whether a call can fail without replacing an error of the program's.
  bool mayFail() const { return Clean; }

private:
  bool Clean;
};

inline int currentDevice() {
  int Device = 0;
  (void)cudaGetDevice(&Device);
  return Device;
}

/// False for a device that does not exist.
inline bool isLimited(int Device) {
  int Concurrent = 1;
  (void)cudaDeviceGetAttribute(&Concurrent, cudaDevAttrConcurrentManagedAccess,
                               Device);
  return Concurrent == 0;
}

inline bool anyDeviceIsLimited() {
  int Count = 0;
  (void)cudaGetDeviceCount(&Count);
  for (int Device = 0; Device < Count; ++Device)
    if (isLimited(Device))
      return true;
  return false;
}

inline bool isLegacy(cudaStream_t Stream) {
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (Stream == nullptr)
    return true;
#endif
  return Stream == cudaStreamLegacy;
}

/// The query fails on the legacy stream while a blocking stream is captured.
inline bool runsWork(cudaStream_t Stream) {
  cudaStreamCaptureStatus Status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(Stream, &Status) == cudaSuccess &&
         Status == cudaStreamCaptureStatusNone;
}

inline bool mayHint(const QuietScope &Scope, cudaStream_t Stream) {
  return Scope.mayFail() && !isLimited(currentDevice()) && runsWork(Stream);
}

inline char *address(const volatile void *Pointer) {
  return static_cast<char *>(const_cast<void *>(Pointer));
}

inline bool isManaged(const volatile void *Pointer) {
  cudaPointerAttributes Attributes;
  return Pointer != nullptr &&
         cudaPointerGetAttributes(&Attributes, address(Pointer)) ==
             cudaSuccess &&
         Attributes.type == cudaMemoryTypeManaged;
}

#if defined(__UMGUARD__)
// `umguard check` knows each allocation, but cannot see into the driver.
inline Range allocationOf(const volatile void *Pointer) {
  return bytes(Pointer, INT64_MAX / 2);
}
#else
/// `cuPointerGetAttributes`, which would otherwise need `-lcuda`.
using PointerQuery = int(CUDARTAPI *)(unsigned, int *, void **,
                                      unsigned long long);

inline PointerQuery findPointerQuery() {
  void *Function = nullptr;
#if CUDART_VERSION >= 12050
  (void)cudaGetDriverEntryPointByVersion("cuPointerGetAttributes", &Function,
                                         12000, cudaEnableDefault);
#elif CUDART_VERSION >= 11030
  (void)cudaGetDriverEntryPoint("cuPointerGetAttributes", &Function,
                                cudaEnableDefault);
#endif
  return reinterpret_cast<PointerQuery>(Function);
}

/// Empty if the driver cannot tell.
inline Range allocationOf(const volatile void *Pointer) {
  static const PointerQuery Query = findPointerQuery();
  const int RangeStartAttribute = 11;
  const int RangeSizeAttribute = 12;
  int Attributes[] = {RangeStartAttribute, RangeSizeAttribute};
  unsigned long long Start = 0;
  std::size_t Size = 0;
  void *Results[] = {&Start, &Size};
  const std::uintptr_t At = reinterpret_cast<std::uintptr_t>(Pointer);
  if (Query == nullptr || Query(2, Attributes, Results, At) != 0)
    return bytes(Pointer, 0);
  return bytes(Pointer, Start - At, Start + Size - At);
}
#endif

struct Span {
  char *Data;
  std::size_t Size;
};

/// The part of `Wanted` that is managed memory, if it is at least `Least` long.
inline Span managedPart(Range Wanted, std::int64_t Least) {
  const Span None = {nullptr, 0};
  if (Wanted.End - Wanted.Begin < Least || !isManaged(Wanted.Pointer))
    return None;
  const Range All = allocationOf(Wanted.Pointer);
  const std::int64_t Begin =
      Wanted.Begin > All.Begin ? Wanted.Begin : All.Begin;
  const std::int64_t End = Wanted.End < All.End ? Wanted.End : All.End;
  if (End - Begin < Least)
    return None;
  const Span Part = {address(Wanted.Pointer) + Begin,
                     static_cast<std::size_t>(End - Begin)};
  return Part;
}

#if CUDART_VERSION >= 13000
inline cudaMemLocation locationOf(int Device) {
  cudaMemLocation Location = {};
  const bool Host = Device == cudaCpuDeviceId;
  Location.type = Host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  Location.id = Host ? 0 : Device;
  return Location;
}
#else
inline int locationOf(int Device) { return Device; }
#endif

inline cudaError_t prefetchOne(const void *Data, std::size_t Size, int Device,
                               cudaStream_t Stream) {
#if CUDART_VERSION >= 13000
  return cudaMemPrefetchAsync(Data, Size, locationOf(Device), 0, Stream);
#else
  return cudaMemPrefetchAsync(Data, Size, Device, Stream);
#endif
}

inline void prefetchMany(void **Data, std::size_t *Sizes, std::size_t Count,
                         int Device, cudaStream_t Stream) {
#if CUDART_VERSION >= 13000
  cudaMemLocation Location = locationOf(Device);
  std::size_t First = 0;
  if (Count > 1 && !isLegacy(Stream) && !anyDeviceIsLimited() &&
      cudaMemPrefetchBatchAsync(Data, Sizes, Count, &Location, &First, 1, 0,
                                Stream) == cudaSuccess)
    return;
#endif
  for (std::size_t I = 0; I < Count; ++I)
    (void)prefetchOne(Data[I], Sizes[I], Device, Stream);
}

inline void prefetch(std::initializer_list<Range> Ranges, bool ToHost,
                     cudaStream_t Stream) {
  const QuietScope Scope;
  if (!mayHint(Scope, Stream))
    return;
  const int Device = ToHost ? cudaCpuDeviceId : currentDevice();
  const std::size_t Capacity = 16;
  void *Data[Capacity] = {};
  std::size_t Sizes[Capacity] = {};
  std::size_t Count = 0;
  for (const Range &Wanted : Ranges) {
    const Span Part = managedPart(Wanted, UMGUARD_MIN_PREFETCH_BYTES);
    if (Part.Size == 0)
      continue;
    Data[Count] = Part.Data;
    Sizes[Count] = Part.Size;
    if (++Count == Capacity) {
      prefetchMany(Data, Sizes, Count, Device, Stream);
      Count = 0;
    }
  }
  prefetchMany(Data, Sizes, Count, Device, Stream);
}

inline void advise(Range Wanted, cudaMemoryAdvise Advice, bool AboutHost) {
  const QuietScope Scope;
  if (!mayHint(Scope, cudaStreamLegacy))
    return;
  const Span Part = managedPart(Wanted, 1);
  const int Device = AboutHost ? cudaCpuDeviceId : currentDevice();
  if (Part.Size != 0)
    (void)cudaMemAdvise(Part.Data, Part.Size, Advice, locationOf(Device));
}

#if CUDART_VERSION >= 13000
/// The driver works in pages, so only whole ones are safe to discard.
inline void discardWholePages(Range Wanted, cudaStream_t Stream) {
  const QuietScope Scope;
  if (isLegacy(Stream) || !mayHint(Scope, Stream) || anyDeviceIsLimited())
    return;
  const Span Part = managedPart(Wanted, UMGUARD_MIN_PREFETCH_BYTES);
  const std::size_t LargestPage = 65536;
  const std::size_t Lead =
      (0 - reinterpret_cast<std::uintptr_t>(Part.Data)) % LargestPage;
  if (Part.Size < Lead + LargestPage)
    return;
  void *Data = Part.Data + Lead;
  std::size_t Size = (Part.Size - Lead) / LargestPage * LargestPage;
  (void)cudaMemDiscardBatchAsync(&Data, &Size, 1, 0, Stream);
}
#endif

inline void attach(const volatile void *Allocation, cudaStream_t Stream,
                   unsigned Flags) {
  const QuietScope Scope;
  if (!isLimited(currentDevice()) || !isManaged(Allocation) ||
      !runsWork(Stream))
    return;
  void *Base = address(Allocation);
  // Kernels must still reach memory that the stream could not take.
  if (cudaStreamAttachMemAsync(Stream, Base, 0, Flags) != cudaSuccess &&
      Flags == cudaMemAttachSingle)
    (void)cudaStreamAttachMemAsync(Stream, Base, 0, cudaMemAttachGlobal);
}

/// Whether a hint about `Device`, which may be the host, has no chance.
inline bool refusesHint(int Device) {
  return isLimited(currentDevice()) || (Device >= 0 && isLimited(Device));
}

#if CUDART_VERSION >= 11020
inline int deviceOf(cudaMemLocation Location) {
  return Location.type == cudaMemLocationTypeDevice ? Location.id
                                                    : cudaCpuDeviceId;
}
#endif

} // namespace detail

/// Whether the CPU may touch managed memory while the current device works.
inline bool hasConcurrentAccess() {
  const detail::QuietScope Scope;
  return !detail::isLimited(detail::currentDevice());
}

// Prefetching and advice act only on a device with concurrent access.

/// Moves memory to the current device, in the order of `Stream`.
inline void prefetchToDevice(std::initializer_list<Range> Ranges,
                             cudaStream_t Stream = nullptr) {
  detail::prefetch(Ranges, false, Stream);
}
inline void prefetchToDevice(Range Memory, cudaStream_t Stream = nullptr) {
  detail::prefetch({Memory}, false, Stream);
}

/// Moves memory to the host, in the order of `Stream`. It does not wait.
inline void prefetchToHost(std::initializer_list<Range> Ranges,
                           cudaStream_t Stream = nullptr) {
  detail::prefetch(Ranges, true, Stream);
}
inline void prefetchToHost(Range Memory, cudaStream_t Stream = nullptr) {
  detail::prefetch({Memory}, true, Stream);
}

/// Moves memory to the host now, and waits for that but for no other work.
inline void moveToHost(std::initializer_list<Range> Ranges) {
  const detail::QuietScope Scope;
  cudaStream_t Own = nullptr;
  if (!Scope.mayFail() || detail::isLimited(detail::currentDevice()) ||
      cudaStreamCreateWithFlags(&Own, cudaStreamNonBlocking) != cudaSuccess)
    return;
  detail::prefetch(Ranges, true, Own);
  (void)cudaStreamSynchronize(Own);
  (void)cudaStreamDestroy(Own);
}
inline void moveToHost(Range Memory) {
  moveToHost(std::initializer_list<Range>{Memory});
}

/// Lets each processor that reads the memory keep a copy. Writes become slow.
inline void adviseReadMostly(Range Memory) {
  detail::advise(Memory, cudaMemAdviseSetReadMostly, false);
}

/// Keeps the memory on the current device, and maps it for the host.
inline void adviseKeepOnDevice(Range Memory) {
  detail::advise(Memory, cudaMemAdviseSetPreferredLocation, false);
  detail::advise(Memory, cudaMemAdviseSetAccessedBy, true);
}

/// Keeps the memory on the host, and maps it for the current device.
inline void adviseKeepOnHost(Range Memory) {
  detail::advise(Memory, cudaMemAdviseSetPreferredLocation, true);
  detail::advise(Memory, cudaMemAdviseSetAccessedBy, false);
}

/// Like `prefetchToDevice`, but the contents may be lost instead of copied.
/// They are kept before CUDA 13, on the legacy stream, and for a plain pointer,
/// since the driver's idea of an allocation can be wider than the program's.
inline void discardAndPrefetch(Range Memory, cudaStream_t Stream) {
#if CUDART_VERSION >= 13000
  if (Memory.End != Range(nullptr).End)
    detail::discardWholePages(Memory, Stream);
#endif
  prefetchToDevice(Memory, Stream);
}

// Attaches and syncs act only on a device without concurrent access. An attach
// takes the start of an allocation, and takes effect in the order of `Stream`:
// synchronise the stream before the CPU relies on it.

/// From now on only `Stream` uses the memory, so the CPU may touch it whenever
/// that stream is idle. A default stream cannot own memory: it becomes global.
inline void attachToStream(const volatile void *Allocation,
                           cudaStream_t Stream) {
  const bool Default = Stream == nullptr || Stream == cudaStreamLegacy;
  detail::attach(Allocation, Stream,
                 Default ? cudaMemAttachGlobal : cudaMemAttachSingle);
}

/// From now on only the CPU uses the memory. A Jetson takes this as a prefetch.
inline void attachToHost(const volatile void *Allocation,
                         cudaStream_t Stream = nullptr) {
  detail::attach(Allocation, Stream, cudaMemAttachHost);
}

/// Any stream may use the memory again. A Jetson takes this as a prefetch.
inline void attachGlobal(const volatile void *Allocation,
                         cudaStream_t Stream = nullptr) {
  detail::attach(Allocation, Stream, cudaMemAttachGlobal);
}

/// No stream of the current device may be in capture.
inline void syncDeviceIfLimited() {
  const detail::QuietScope Scope;
  if (detail::isLimited(detail::currentDevice()))
    (void)cudaDeviceSynchronize();
}

inline void syncStreamIfLimited(cudaStream_t Stream = nullptr) {
  const detail::QuietScope Scope;
  if (detail::isLimited(detail::currentDevice()) && detail::runsWork(Stream))
    (void)cudaStreamSynchronize(Stream);
}

/// The event must not have been recorded in a capture.
inline void syncEventIfLimited(cudaEvent_t Event) {
  const detail::QuietScope Scope;
  if (detail::isLimited(detail::currentDevice()))
    (void)cudaEventSynchronize(Event);
}

// Replacements for CUDA's own calls, named without the `cuda` prefix. Without
// concurrent access they succeed and do nothing. Otherwise they are that call,
// errors included, whichever toolkit's signature the arguments follow.

inline cudaError_t memPrefetchAsync(const void *Data, std::size_t Size,
                                    int Device, cudaStream_t Stream = nullptr) {
  if (detail::refusesHint(Device))
    return cudaSuccess;
  return detail::prefetchOne(Data, Size, Device, Stream);
}

inline cudaError_t memAdvise(const void *Data, std::size_t Size,
                             cudaMemoryAdvise Advice, int Device) {
  // These ignore the device, but CUDA 13 still wants a valid location.
  if (Advice == cudaMemAdviseSetReadMostly ||
      Advice == cudaMemAdviseUnsetReadMostly ||
      Advice == cudaMemAdviseUnsetPreferredLocation)
    Device = detail::currentDevice();
  if (detail::refusesHint(Device))
    return cudaSuccess;
  return cudaMemAdvise(Data, Size, Advice, detail::locationOf(Device));
}

#if CUDART_VERSION >= 11020
inline cudaError_t memPrefetchAsync(const void *Data, std::size_t Size,
                                    cudaMemLocation Location, unsigned Flags,
                                    cudaStream_t Stream = nullptr) {
  if (detail::refusesHint(detail::deviceOf(Location)))
    return cudaSuccess;
#if CUDART_VERSION >= 13000
  return cudaMemPrefetchAsync(Data, Size, Location, Flags, Stream);
#elif CUDART_VERSION >= 12020
  return cudaMemPrefetchAsync_v2(Data, Size, Location, Flags, Stream);
#else
  (void)Flags;
  return cudaMemPrefetchAsync(Data, Size, detail::deviceOf(Location), Stream);
#endif
}

inline cudaError_t memAdvise(const void *Data, std::size_t Size,
                             cudaMemoryAdvise Advice,
                             cudaMemLocation Location) {
  if (detail::refusesHint(detail::deviceOf(Location)))
    return cudaSuccess;
#if CUDART_VERSION >= 13000
  return cudaMemAdvise(Data, Size, Advice, Location);
#elif CUDART_VERSION >= 12020
  return cudaMemAdvise_v2(Data, Size, Advice, Location);
#else
  return cudaMemAdvise(Data, Size, Advice, detail::deviceOf(Location));
#endif
}
#endif

#if CUDART_VERSION >= 13000
namespace detail {
template <typename T> void **addresses(T **Data) {
  return static_cast<void **>(static_cast<void *>(Data));
}
} // namespace detail

template <typename T>
cudaError_t
memPrefetchBatchAsync(T **Data, std::size_t *Sizes, std::size_t Count,
                      cudaMemLocation *Locations, std::size_t *FirstIndices,
                      std::size_t LocationCount, unsigned long long Flags,
                      cudaStream_t Stream) {
  if (detail::anyDeviceIsLimited())
    return cudaSuccess;
  return cudaMemPrefetchBatchAsync(detail::addresses(Data), Sizes, Count,
                                   Locations, FirstIndices, LocationCount,
                                   Flags, Stream);
}

template <typename T>
cudaError_t memPrefetchBatchAsync(T **Data, std::size_t *Sizes,
                                  std::size_t Count, cudaMemLocation Location,
                                  unsigned long long Flags,
                                  cudaStream_t Stream) {
  std::size_t First = 0;
  return memPrefetchBatchAsync(Data, Sizes, Count, &Location, &First, 1, Flags,
                               Stream);
}

template <typename T>
cudaError_t memDiscardBatchAsync(T **Data, std::size_t *Sizes,
                                 std::size_t Count, unsigned long long Flags,
                                 cudaStream_t Stream) {
  if (detail::anyDeviceIsLimited())
    return cudaSuccess;
  return cudaMemDiscardBatchAsync(detail::addresses(Data), Sizes, Count, Flags,
                                  Stream);
}

template <typename T>
cudaError_t memDiscardAndPrefetchBatchAsync(
    T **Data, std::size_t *Sizes, std::size_t Count, cudaMemLocation *Locations,
    std::size_t *FirstIndices, std::size_t LocationCount,
    unsigned long long Flags, cudaStream_t Stream) {
  if (detail::anyDeviceIsLimited())
    return cudaSuccess;
  return cudaMemDiscardAndPrefetchBatchAsync(detail::addresses(Data), Sizes,
                                             Count, Locations, FirstIndices,
                                             LocationCount, Flags, Stream);
}

template <typename T>
cudaError_t
memDiscardAndPrefetchBatchAsync(T **Data, std::size_t *Sizes, std::size_t Count,
                                cudaMemLocation Location,
                                unsigned long long Flags, cudaStream_t Stream) {
  std::size_t First = 0;
  return memDiscardAndPrefetchBatchAsync(Data, Sizes, Count, &Location, &First,
                                         1, Flags, Stream);
}
#endif

} // namespace legacy_stream or per_thread_stream
} // namespace umguard

#endif
