// Launch forms, stream kinds, events and queries.

#include "test/gpu/Scenario.h"

#include <thread>

static int Two = 2;

SCENARIO(hostWrite) {
  int *Values = managed(1);
  add<<<1, N>>>(Values, 2);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  Values[0] = 10; // expect: host-access-while-gpu-active
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 12 && Values[1] == 5);
}

SCENARIO(bufferThatTheKernelNeverUses) {
  int *Used = managed(), *Other = managed(7);
  add<<<1, N>>>(Used, 2);
  if (Fixed)
    OK(cudaStreamSynchronize(nullptr));
  EXPECT(Other[0] == 7); // expect: host-access-while-gpu-active
}

SCENARIO(sleepingProvesNothing) {
  int *Values = managed();
  add<<<1, N>>>(Values, 2);
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(apiLaunch) {
  int *Values = managed();
  void *Arguments[] = {&Values, &Two};
  OK(cudaLaunchKernel(add, 1, N, Arguments));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(cooperativeLaunch) {
  int *Values = managed();
  void *Arguments[] = {&Values, &Two};
  OK(cudaLaunchCooperativeKernel(add, 1, N, Arguments));
  if (Fixed)
    OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(extendedLaunch) {
  int *Values = managed();
  const cudaLaunchConfig_t Config = {1, N, 0, newStream(), nullptr, 0};
  OK(cudaLaunchKernelEx(&Config, add, Values, 2));
  OK(cudaStreamSynchronize(Fixed ? Config.stream : newStream()));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(refusedLaunchStartsNothing) {
  int *Values = managed(1);
  add<<<1, 4096>>>(Values, 2);
  EXPECT(cudaGetLastError() != cudaSuccess);
  EXPECT(Values[0] == 1);
}

SCENARIO(legacySyncSkipsNonBlockingStreams) {
  int *Values = managed();
  const cudaStream_t Stream =
      newStream(Fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  add<<<1, N, 0, Stream>>>(Values, 2);
  OK(cudaStreamSynchronize(cudaStreamLegacy));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(blockingStreamWaitsForLegacyWork) {
  int *First = managed(), *Second = managed();
  const cudaStream_t Stream =
      newStream(Fixed ? cudaStreamDefault : cudaStreamNonBlocking);
  add<<<1, N>>>(First, 1);
  add<<<1, N, 0, Stream>>>(Second, 2);
  OK(cudaStreamSynchronize(Stream));
  EXPECT(First[0] + Second[0] == 3); // expect: host-access-while-gpu-active
}

SCENARIO(streamWithPriority) {
  int *Values = managed();
  cudaStream_t Stream;
  OK(cudaStreamCreateWithPriority(&Stream, cudaStreamNonBlocking, -1));
  add<<<1, N, 0, Stream>>>(Values, 2);
  OK(cudaStreamSynchronize(Fixed ? Stream : nullptr));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(uploadReachesEveryStream) {
  int *First = managed(1), *Second = managed(2);
  add<<<1, N, 0, newStream(cudaStreamNonBlocking)>>>(First, 10);
  const cudaStream_t Stream = newStream(cudaStreamNonBlocking);
  add<<<1, N, 0, Stream>>>(Second, 20);
  OK(cudaStreamSynchronize(Stream));
  OK(cudaDeviceSynchronize());
  EXPECT(First[N - 1] == 11 && Second[N - 1] == 22);
}

SCENARIO(destroyingAStreamWaitsForNothing) {
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  add<<<1, N, 0, Stream>>>(Values, 2);
  OK(cudaStreamDestroy(Stream));
  // The new stream may well get the old handle.
  OK(Fixed ? cudaDeviceSynchronize() : cudaStreamSynchronize(newStream()));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(eventThatWasNeverRecorded) {
  int *Values = managed();
  const cudaEvent_t Event = newEvent();
  add<<<1, N>>>(Values, 2);
  if (Fixed)
    OK(cudaEventRecordWithFlags(Event));
  OK(cudaEventSynchronize(Event));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(waitSeesTheRecordOfItsTime) {
  int *Values = managed();
  const cudaStream_t Producer = newStream(), Consumer = newStream();
  const cudaEvent_t Event = newEvent();
  OK(cudaEventRecord(Event, Producer));
  OK(cudaStreamWaitEvent(Consumer, Event));
  add<<<1, N, 0, Producer>>>(Values, 2);
  OK(cudaEventRecord(Event, Producer));
  if (Fixed)
    OK(cudaStreamWaitEvent(Consumer, Event));
  OK(cudaStreamSynchronize(Consumer));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(polling) {
  int *Values = managed();
  const cudaStream_t Stream = newStream();
  const cudaEvent_t Event = newEvent();
  add<<<1, N, 0, Stream>>>(Values, 2);
  while (cudaStreamQuery(Stream) == cudaErrorNotReady)
    std::this_thread::yield();
  EXPECT(Values[0] == 2);
  add<<<1, N, 0, Stream>>>(Values, 2);
  OK(cudaEventRecord(Event, Stream));
  while (Fixed && cudaEventQuery(Event) == cudaErrorNotReady)
    std::this_thread::yield();
  EXPECT(Values[0] == 4); // expect: host-access-while-gpu-active
}

SCENARIO(launchOfAnotherThread) {
  int *Values = managed();
  std::thread([&] {
    add<<<1, N, 0, cudaStreamPerThread>>>(Values, 2);
    if (Fixed)
      OK(cudaStreamSynchronize(cudaStreamPerThread));
  }).join();
  OK(cudaStreamSynchronize(cudaStreamPerThread));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(readFromAThreadWithoutAContext) {
  int *Values = managed(1);
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
  std::thread([&] { EXPECT(Values[0]++ == 3); }).join();
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(Values[0] == 6);
}

SCENARIO(freeWaitsButNotForNull) {
  int *Values = managed(), *Scratch = nullptr;
  OK(cudaMalloc(&Scratch, Bytes));
  add<<<1, N>>>(Values, 2);
  OK(cudaFree(Fixed ? Scratch : nullptr));
  EXPECT(Values[0] == 2); // expect: host-access-while-gpu-active
}

SCENARIO(deviceResetStartsAfresh) {
  for (int Round = 0; Round < 2; ++Round) {
    int *Values = managed(Round);
    add<<<1, N>>>(Values, 2);
    OK(cudaDeviceSynchronize());
    EXPECT(Values[0] == Round + 2);
    add<<<1, N>>>(Values, 2);
    OK(cudaDeviceReset());
  }
}

__global__ void crash() { __trap(); }

SCENARIO(crashedKernelIsNoLongerRunning) {
  int *Values = managed(1);
  crash<<<1, 1>>>();
  if (Fixed)
    EXPECT(cudaDeviceSynchronize() != cudaSuccess);
  Values[0] = 2; // expect: host-access-while-gpu-active
}

SCENARIO(readAfterCudaHasShutDown) {
  static int *Values;
  std::atexit([] { std::_Exit(Values[0] == 3 ? 0 : 1); });
  Values = managed(1);
  add<<<1, N>>>(Values, 2);
  OK(cudaDeviceSynchronize());
}
