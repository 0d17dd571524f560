// Which CUDA calls each hint makes, against a mock of the runtime.
// REQUIRES: cuda-13
// RUN: %nvcc -cudart=none -I %root/runtime/include %s -o %t
// RUN: %t | FileCheck %s --match-full-lines --implicit-check-not={{.}}

#include "umguard/hints.h"

#include <cstdio>
#include <utility>

namespace {

constexpr std::size_t KiB = 1024;
alignas(64 * KiB) char Managed[1024 * KiB];
char Pageable[128 * KiB];
const auto Stream = reinterpret_cast<cudaStream_t>(16);

bool Concurrent = true;
bool Capturing = false;
bool Refusing = false;
cudaError_t LastError = cudaSuccess;

cudaError_t outcome() {
  return Refusing ? LastError = cudaErrorInvalidValue : cudaSuccess;
}

cudaError_t record(const char *Call, const void *Data, std::size_t Size) {
  std::printf("%s %td+%zu\n", Call,
              (static_cast<const char *>(Data) - Managed) / 1024, Size / KiB);
  return outcome();
}

const char *side(cudaMemLocation Location) {
  return Location.type == cudaMemLocationTypeHost ? "host" : "device";
}

int queryExtent(unsigned, int *, void **Results, unsigned long long) {
  *static_cast<char **>(Results[0]) = Managed;
  *static_cast<std::size_t *>(Results[1]) = sizeof Managed;
  return 0;
}

} // namespace

cudaError_t cudaPeekAtLastError() { return LastError; }
cudaError_t cudaGetLastError() { return std::exchange(LastError, cudaSuccess); }
cudaError_t cudaGetDevice(int *Device) { return *Device = 0, cudaSuccess; }
cudaError_t cudaGetDeviceCount(int *Count) { return *Count = 1, cudaSuccess; }
cudaError_t cudaDeviceGetAttribute(int *Value, cudaDeviceAttr, int) {
  return *Value = Concurrent, cudaSuccess;
}
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus *Is) {
  *Is = Capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *Of, const void *P) {
  Of->type = P == Pageable ? cudaMemoryTypeUnregistered : cudaMemoryTypeManaged;
  return cudaSuccess;
}
cudaError_t cudaDeviceSynchronize() { return std::puts("sync"), outcome(); }
cudaError_t cudaStreamSynchronize(cudaStream_t) {
  return std::puts("sync stream"), outcome();
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *New, unsigned Flags) {
  return *New = Stream, std::printf("create %u\n", Flags), cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t) {
  return std::puts("destroy"), cudaSuccess;
}
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void *, std::size_t,
                                     unsigned Flags) {
  return std::printf("attach %u\n", Flags), outcome();
}

cudaError_t
cudaGetDriverEntryPointByVersion(const char *, void **Function, unsigned,
                                 unsigned long long,
                                 cudaDriverEntryPointQueryResult *) {
  return *Function = reinterpret_cast<void *>(queryExtent), cudaSuccess;
}
cudaError_t cudaMemPrefetchAsync(const void *Data, std::size_t Size,
                                 cudaMemLocation To, unsigned, cudaStream_t) {
  return record(side(To), Data, Size);
}
cudaError_t cudaMemPrefetchBatchAsync(void **, std::size_t *, std::size_t Count,
                                      cudaMemLocation *To, std::size_t *,
                                      std::size_t, unsigned long long,
                                      cudaStream_t) {
  return std::printf("batch of %zu to %s\n", Count, side(*To)), outcome();
}
cudaError_t cudaMemDiscardBatchAsync(void **Data, std::size_t *Size,
                                     std::size_t, unsigned long long,
                                     cudaStream_t) {
  return record("discard", *Data, *Size);
}
cudaError_t cudaMemAdvise(const void *Data, std::size_t Size,
                          cudaMemoryAdvise Advice, cudaMemLocation About) {
  std::printf("advice %d ", Advice);
  return record(side(About), Data, Size);
}

using namespace umguard;

static void cutsRangesToTheAllocation() {
  prefetchToDevice(Managed + 4 * KiB);
  // CHECK: device 0+1024
  prefetchToHost(elements(reinterpret_cast<int *>(Managed), 32 * KiB));
  // CHECK: host 0+128
  prefetchToDevice(bytes(Managed + 512 * KiB, -1024, 4096 * KiB));
  // CHECK: device 511+513
  prefetchToHost(matrixRows(Managed, 32 * KiB, 2, 6));
  // CHECK: host 64+128
  prefetchToHost(matrixRows(Managed, 128 * KiB, 2, 6));
  prefetchToDevice(
      {nullptr, Pageable, bytes(Managed, KiB), bytes(Managed, -1)});
}

static void batchesOutsideTheLegacyStream() {
  prefetchToDevice({Managed, Pageable, bytes(Managed, 64 * KiB)}, Stream);
  // CHECK: batch of 2 to device
  prefetchToHost({Managed, bytes(Managed, 64 * KiB)});
  // CHECK: host 0+1024
  // CHECK: host 0+64
}

static void movesOnAStreamOfItsOwn() {
  moveToHost(Managed);
  // CHECK: create 1
  // CHECK: host 0+1024
  // CHECK: sync stream
  // CHECK: destroy
  moveToHost(bytes(Managed, 70 * KiB, 71 * KiB));
  // CHECK: create 1
  // CHECK: host 64+64
  // CHECK: sync stream
  // CHECK: destroy
}

static void discardsOnlyWholePagesOfARange() {
  discardAndPrefetch(bytes(Managed, KiB, 200 * KiB), Stream);
  // CHECK: discard 64+128
  // CHECK: device 1+199
  discardAndPrefetch(Managed, Stream);
  // CHECK: device 0+1024
  discardAndPrefetch(bytes(Managed, 128 * KiB), nullptr);
  // CHECK: device 0+128
}

static void giveOneOfEach() {
  prefetchToDevice(Managed, Stream);
  adviseKeepOnHost(Managed);
  attachToStream(Managed, Stream);
  syncStreamIfLimited(Stream);
  std::printf("last error %d\n", cudaGetLastError());
}

static void leavesErrorsAsTheyWere() {
  Refusing = true;
  giveOneOfEach();
  // CHECK: device 0+1024
  // CHECK: advice 3 host 0+1024
  // CHECK: advice 5 device 0+1024
  // CHECK: last error 0
  LastError = cudaErrorInvalidConfiguration;
  giveOneOfEach();
  // CHECK: last error 9
  std::printf("returned %d\n", memPrefetchAsync(Managed, KiB, cudaCpuDeviceId));
  // CHECK: host 0+1
  // CHECK: returned 1
  cudaGetLastError();
  Refusing = false;
}

static void staysOutOfCaptures() {
  Capturing = true;
  for (const bool Kind : {true, false}) {
    Concurrent = Kind;
    giveOneOfEach();
    // CHECK-COUNT-2: last error 0
  }
  Capturing = false;
}

static void attachesAndSyncsOnlyWhenLimited() {
  Concurrent = true;
  syncDeviceIfLimited();
  Concurrent = false;
  giveOneOfEach();
  // CHECK: attach 4
  // CHECK: sync stream
  // CHECK: last error 0
  attachToStream(Managed, nullptr);
  // CHECK: attach 1
  attachToHost(Pageable);
  syncDeviceIfLimited();
  // CHECK: sync
  Refusing = true;
  attachToStream(Managed, Stream);
  // CHECK: attach 4
  // CHECK: attach 1
  std::printf("returned %d\n",
              memAdvise(Managed, KiB, cudaMemAdviseSetAccessedBy, 0));
  // CHECK: returned 0
}

int main() {
  cutsRangesToTheAllocation();
  batchesOutsideTheLegacyStream();
  movesOnAStreamOfItsOwn();
  discardsOnlyWholePagesOfARange();
  leavesErrorsAsTheyWere();
  staysOutOfCaptures();
  attachesAndSyncsOnlyWhenLimited();
}
