// The rules about attachments, pointers, hints and lifetimes.

#include "test/gpu/Scenario.h"

#include <cstdint>
#include <vector>

constexpr cudaMemLocation Gpu = {cudaMemLocationTypeDevice, 0};

struct View {
  int Count;
  int *Values;
};

__global__ void clear(View Of) { Of.Values[threadIdx.x] = 0; }

__global__ void remember(std::uintptr_t *To, std::uintptr_t Number,
                         const void *Tag) {
  *To = Number + (Tag != nullptr);
}

SCENARIO(attachedMemoryIgnoresOtherStreams) {
  int *Mine = managed(), *Theirs = managed();
  const cudaStream_t Stream = newStream(), Busy = newStream();
  OK(cudaStreamAttachMemAsync(
      Stream, Mine, Bytes, Fixed ? cudaMemAttachSingle : cudaMemAttachGlobal));
  add<<<1, N, 0, Busy>>>(Theirs, 1);
  for (int Round = 0; Round < 2; ++Round) {
    add<<<1, N, 0, Stream>>>(Mine, 2);
    OK(cudaStreamSynchronize(Stream));
    EXPECT(Mine[0]++ == 2 + 3 * Round); // expect: host-access-while-gpu-active
  }
}

SCENARIO(attachedMemoryWaitsForItsOwnStream) {
  int *Values = managed(), *Other = managed();
  const cudaStream_t Stream = newStream();
  OK(cudaStreamAttachMemAsync(Stream, Values));
  add<<<1, N, 0, Stream>>>(Other, 1);
  if (Fixed)
    OK(cudaStreamSynchronize(Stream));
  EXPECT(Values[0] == 0); // expect: host-access-while-gpu-active
}

SCENARIO(handedBackAndForth) {
  int *Values = managed(1, cudaMemAttachHost), *Other = managed();
  const cudaStream_t Stream = newStream(), Busy = newStream();
  for (int Round = 0; Round < 3; ++Round) {
    OK(cudaStreamAttachMemAsync(Stream, Values, 0, cudaMemAttachGlobal));
    add<<<1, N, 0, Stream>>>(Values, 2);
    OK(cudaStreamAttachMemAsync(Stream, Values, 0, cudaMemAttachHost));
    add<<<1, N, 0, Busy>>>(Other, 1);
    OK(cudaStreamSynchronize(Stream));
    Values[0] *= 2;
  }
  EXPECT(Values[0] == 36 && Values[1] == 7);
}

SCENARIO(wrongStreamThroughAMember) {
  int *Values = managed(1);
  const cudaStream_t Owner = newStream(), Used = Fixed ? Owner : newStream();
  OK(cudaStreamAttachMemAsync(Owner, Values));
  const View Tail = {N - 1, Values + 1};
  clear<<<1, N - 1, 0, Used>>>(Tail); // expect: wrong-stream-access
  OK(cudaDeviceSynchronize());
}

SCENARIO(pageableThroughAMember) {
  std::vector<int> Pageable(N);
  int *Values = Fixed ? managed() : Pageable.data();
  clear<<<1, N>>>({N, Values}); // expect: gpu-access-to-pageable
  OK(cudaDeviceSynchronize());
}

SCENARIO(integerThatLooksLikeAPointer) {
  std::vector<int> Pageable(N);
  const auto Number = reinterpret_cast<std::uintptr_t>(Pageable.data());
  auto *To = reinterpret_cast<std::uintptr_t *>(managed());
  remember<<<1, 1>>>(To, Number, nullptr);
  OK(cudaDeviceSynchronize());
  EXPECT(*To == Number);
}

SCENARIO(registeredMemoryIsNotPageable) {
  std::vector<int> Values(N, 1);
  OK(cudaHostRegister(Values.data(), Bytes, cudaHostRegisterMapped));
  add<<<1, N>>>(Values.data(), 2);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 3);
}

SCENARIO(theDeviceSaysThatItIsLimited) {
  cudaDeviceProp Properties;
  OK(cudaGetDeviceProperties(&Properties, 0));
  EXPECT(Properties.managedMemory && !Properties.concurrentManagedAccess &&
         !Properties.pageableMemoryAccess);
  int *Values = nullptr;
  EXPECT(cudaMallocManaged(&Values, Bytes, cudaMemAttachSingle) ==
         cudaErrorInvalidValue);
}

SCENARIO(toleratedHintFailures) {
  int *Values = managed();
  EXPECT(cudaMemPrefetchAsync(Values, Bytes, Gpu, 0) == cudaErrorInvalidDevice);
  EXPECT(cudaMemAdvise(Values, Bytes, cudaMemAdviseSetPreferredLocation, Gpu) ==
         cudaErrorInvalidDevice);
  EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 2);
}

SCENARIO(hintFailureSurfacesLater) {
  int *Values = managed();
  if (!Fixed)
    cudaMemPrefetchAsync(Values, Bytes, Gpu, 0); // expect: unguarded-hint
  add<<<1, N>>>(Values, 2);
  OK(cudaGetLastError());
}

SCENARIO(hostReadAfterFree) {
  int *Values = managed(3);
  OK(cudaFree(Fixed ? managed() : Values));
  managed(4);
  EXPECT(Values[0] == 3); // expect: use-after-free
}

SCENARIO(launchAfterFree) {
  int *Values = managed();
  OK(cudaFree(Fixed ? managed() : Values));
  add<<<1, N>>>(Values, 2); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

SCENARIO(readAfterDeviceReset) {
  int *Values = managed(3);
  OK(Fixed ? cudaDeviceSynchronize() : cudaDeviceReset());
  EXPECT(Values[0] == 3); // expect: use-after-free
}

SCENARIO(deletedInsteadOfFreed) {
  int *Values = Fixed ? new int[N] : managed();
  delete[] Values; // expect: managed-dealloc-mismatch
}

SCENARIO(hintsWork) { // platform: managed
  int *Values = managed(1), ReadMostly = 1, Last = -5;
  const auto Query = [&](int &Answer, cudaMemRangeAttribute Which) {
    OK(cudaMemRangeGetAttribute(&Answer, sizeof Answer, Which, Values, Bytes));
    return Answer;
  };
  EXPECT(Query(ReadMostly, cudaMemRangeAttributeReadMostly) == 0);
  EXPECT(Query(Last, cudaMemRangeAttributeLastPrefetchLocation) ==
         cudaInvalidDeviceId);
  OK(cudaMemAdvise(Values, Bytes, cudaMemAdviseSetReadMostly, Gpu));
  OK(cudaMemPrefetchAsync(Values, Bytes, Gpu, 0));
  EXPECT(Query(ReadMostly, cudaMemRangeAttributeReadMostly) == 1);
  EXPECT(Query(Last, cudaMemRangeAttributeLastPrefetchLocation) == 0);
}

SCENARIO(concurrentAccessIsLegal) { // platform: managed
  int *Values = managed(1), *Other = managed(5);
  add<<<1, N / 2>>>(Values, 2);
  Other[0] += 1;
  Values[N - 1] = 9;
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 3 && Values[N - 1] == 9 && Other[0] == 6);
}

SCENARIO(writeEndsADiscard) { // platform: managed
  void *Data = managed(1);
  std::size_t Size = Bytes;
  const cudaStream_t Stream = newStream();
  OK(cudaMemDiscardBatchAsync(&Data, &Size, 1, 0, Stream));
  OK(cudaStreamSynchronize(Stream));
  if (Fixed)
    std::memset(Data, 0, Size);
  EXPECT(*static_cast<int *>(Data) == 0); // expect: use-after-discard
}

template <bool Both> __global__ void clear(int *First, int *Second) {
  First[threadIdx.x] = 0;
  if (Both)
    Second[threadIdx.x] = 0;
}

SCENARIO(parameterThatIsNeverLoaded) {
  int *Values = managed(), *Attached = managed(0, cudaMemAttachHost), *Freed = managed();
  OK(cudaFree(Freed));
  clear<false><<<1, N>>>(Values, Freed);
  clear<false><<<1, N>>>(Values, new int[N]);
  (Fixed ? clear<false> : clear<true>)<<<1, N>>>(Values, Attached); // expect: wrong-stream-access
  OK(cudaDeviceSynchronize());
}
