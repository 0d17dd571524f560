// An array that a tuned workload moves by hand. A hint stands wherever a
// program without managed memory would copy, so one source gives both forms.

#ifndef UMGUARD_KERNELS_WORKLOADS_BUFFER_H
#define UMGUARD_KERNELS_WORKLOADS_BUFFER_H

#include "Workload.h"

#ifdef EXPLICIT_COPIES

template <typename T> class Buffer {
public:
  /// With a stream, the host's copy is pinned so that transfers overlap.
  explicit Buffer(int Count, cudaStream_t Stream = nullptr)
      : Count(Count), Stream(Stream) {
    if (Stream)
      CHECK(cudaMallocHost(&Host, Count * sizeof(T)));
    else
      Host = static_cast<T *>(std::malloc(Count * sizeof(T)));
    CHECK(cudaMalloc(&Device, Count * sizeof(T)));
  }
  Buffer(const Buffer &) = delete;
  ~Buffer() {
    CHECK(cudaFree(Device));
    if (Stream)
      CHECK(cudaFreeHost(Host));
    else
      std::free(Host);
  }

  void toDevice(int First) { copy(Device, Host, First); }
  void toHost(int First) { copy(Host, Device, First); }
  void placeOnDevice() {}
  void adviseReadMostly() {}

  void toDevice() { toDevice(Count); }
  void toHost() { toHost(Count); }

  T *Host = nullptr, *Device = nullptr;

private:
  void copy(T *To, const T *From, int First) {
    CHECK(cudaMemcpyAsync(To, From, First * sizeof(T), cudaMemcpyDefault,
                          Stream));
  }

  int Count;
  cudaStream_t Stream;
};

#else

#include "umguard/hints.h"

template <typename T> class Buffer {
public:
  /// With a stream, the array is attached to it, and moves on it.
  explicit Buffer(int Count, cudaStream_t Stream = nullptr)
      : Count(Count), Stream(Stream) {
    CHECK(cudaGetDevice(&Gpu));
    CHECK(cudaMallocManaged(&Host, Count * sizeof(T)));
    Device = Host;
    if (Stream)
      CHECK(cudaStreamAttachMemAsync(Stream, Host));
  }
  Buffer(const Buffer &) = delete;
  ~Buffer() { CHECK(cudaFree(Host)); }

  /// Moves the first elements. They have arrived once the stream is drained.
  void toDevice(int First) { prefetch(First, Gpu); }
  void toHost(int First) { prefetch(First, cudaCpuDeviceId); }
  void toDevice() { toDevice(Count); }
  void toHost() { toHost(Count); }
  /// For an array that the GPU is about to overwrite.
  void placeOnDevice() { toDevice(); }
  void adviseReadMostly() {
    CHECK(umguard::memAdvise(Host, Count * sizeof(T),
                             cudaMemAdviseSetReadMostly, Gpu));
  }

  T *Host = nullptr, *Device = nullptr;

private:
  void prefetch(int First, int To) {
    if (First * sizeof(T) >= UMGUARD_MIN_PREFETCH_BYTES)
      CHECK(umguard::memPrefetchAsync(Host, First * sizeof(T), To, Stream));
  }

  int Count, Gpu = 0;
  cudaStream_t Stream;
};

#endif
#endif
