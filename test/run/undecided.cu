// What the runtime cannot decide is listed, and fails --fail-on-incomplete. The
// cure of each leaves nothing to list.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -lcuda -o %t
// DEFINE: %{limited} = %umguard-run --fail-on-incomplete -- %t
// DEFINE: %{managed} = %umguard-run --fail-on-incomplete --platform=managed -- %t

#include "test/gpu/Scenario.h"

#include <cuda.h>

#include <thread>
#include <unistd.h>

__global__ void copy(int *To, const int *From) { To[threadIdx.x] = From[threadIdx.x]; }
__global__ void inspect(int *To, int *From) { To[threadIdx.x] = From[threadIdx.x]; }

// RUN: exits 2 %{managed} writeToAnInput 2>&1 | FileCheck %s --check-prefix=INPUT
// RUN: %{managed} writeToAnInput fixed 2>&1 | count 0
SCENARIO(writeToAnInput) {
  int *Constant = managed(1), *Unchanged = managed(1), *To = managed();
  copy<<<1, N>>>(To, Constant);
  inspect<<<1, N>>>(To, Unchanged);
  // Both sides may read.
  EXPECT(Constant[0] == 1 && Unchanged[0] == 1);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  // INPUT: not checked: host-gpu-race: whether kernel 'copy', {{.*}}undecided.cu:[[#@LINE+1]]
  Constant[0] = 2;
  OK(cudaDeviceSynchronize());
}

// A suppression, or turning the rule off, hides the line as it would a finding.
// RUN: echo 'host-gpu-race:writeToAnInput' > %t.supp
// RUN: env UMGUARD_OPTIONS=suppressions=%t.supp %{managed} writeToAnInput 2>&1 | count 0
// RUN: env UMGUARD_OPTIONS=rules=-host-gpu-race %{managed} writeToAnInput 2>&1 | count 0

// RUN: exits 2 %{managed} largeAllocation 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: %{managed} largeAllocation fixed 2>&1 | count 0
SCENARIO(largeAllocation) {
  int *Values = nullptr;
  OK(cudaMallocManaged(&Values, 8 << 20));
  add<<<1, N>>>(Values, 1);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  // LARGE: not checked: host-gpu-race: {{.*}}undecided.cu:[[#@LINE+1]]
  EXPECT(Values[0] <= 1);
}

// A race that starts late is listed, and proved when it happens again.
// RUN: exits 66 %umguard-run --platform=managed -- %t lateRace 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: %{managed} lateRace fixed 2>&1 | count 0
SCENARIO(lateRace) {
  int *Values = managed();
  for (int Round = 0; Round < 14; ++Round) {
    add<<<1, N>>>(Values, 1);
    if (Fixed || Round < 12)
      OK(cudaDeviceSynchronize());
    else
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
    // LATE: not checked: host-gpu-race: {{.*}}undecided.cu:[[#@LINE+2]]
    // LATE: SUMMARY: umguard: host-gpu-race {{.*}}undecided.cu:[[#@LINE+1]]
    EXPECT(Values[0] > 0);
    OK(cudaDeviceSynchronize());
  }
}

// RUN: exits 2 %{managed} earlierLaunchOfALoop 2>&1 | FileCheck %s --check-prefix=EARLIER
// RUN: %{managed} earlierLaunchOfALoop fixed 2>&1 | count 0
SCENARIO(earlierLaunchOfALoop) {
  int *Buffers[] = {managed(), managed()}, *Other = managed();
  for (int *Values : Buffers)
    add<<<1, N>>>(Values, 1);
  // EARLIER: not checked: host-gpu-race: {{.*}}undecided.cu:[[#@LINE+1]]
  (Fixed ? Other : Buffers[0])[0] = 5;
}

// RUN: exits 66 %{managed} besideACopy 2>&1 | FileCheck %s --check-prefix=COPY
SCENARIO(besideACopy) {
  char *Data = nullptr;
  OK(cudaMallocManaged(&Data, 1 << 20));
  OK(cudaMemsetAsync(Data + (1 << 19), 0, 1 << 19, newStream()));
  for (int At = 0; At <= 1 << 19; At += 4096)
    // COPY: Write at offset 524288
    Data[At] = 1;
}

struct Holder {
  int *Values;
};
__global__ void fillHeld(Holder *Of) { Of->Values[threadIdx.x] = 7; }
__global__ void readHeld(Holder *Of, int *To) { *To = Of->Values[0]; }

static Holder *holderOfAttached(cudaStream_t Owner) {
  auto *Object = reinterpret_cast<Holder *>(managed());
  Object->Values = managed();
  OK(cudaStreamAttachMemAsync(Owner, Object->Values));
  return Object;
}

// RUN: env STANDIN_LATENCY_MS=0 exits 66 %{limited} writeThroughAnObject 2>&1 | FileCheck %s --check-prefix=WRITE
// RUN: %{limited} writeThroughAnObject fixed 2>&1 | count 0
// WRITE: ERROR: umguard: wrong-stream-access: a pointer reached through argument 1 of kernel 'fillHeld'
SCENARIO(writeThroughAnObject) {
  const cudaStream_t Owner = newStream(), Used = Fixed ? Owner : newStream();
  fillHeld<<<1, N, 0, Used>>>(holderOfAttached(Owner));
  OK(cudaDeviceSynchronize());
}

// RUN: exits 66 %{limited} readThroughAnObject 2>&1 | FileCheck %s --check-prefix=READ
// RUN: %{limited} readThroughAnObject fixed 2>&1 | count 0
SCENARIO(readThroughAnObject) {
  const cudaStream_t Owner = newStream(), Used = Fixed ? Owner : newStream();
  // READ: SUMMARY: umguard: wrong-stream-access {{.*}}undecided.cu:[[#@LINE+1]]
  readHeld<<<1, 1, 0, Used>>>(holderOfAttached(Owner), managed());
  OK(cudaDeviceSynchronize());
}

static int *discarded(cudaStream_t Stream) {
  void *Data = managed();
  std::size_t Size = Bytes;
  OK(cudaMemDiscardBatchAsync(&Data, &Size, 1, 0, Stream));
  if (Fixed)
    OK(cudaMemsetAsync(Data, 0, Size, Stream));
  return static_cast<int *>(Data);
}

// RUN: exits 66 %{managed} discardedInput 2>&1 | FileCheck %s --check-prefix=CONST
// RUN: %{managed} discardedInput fixed 2>&1 | count 0
// CONST: ERROR: umguard: use-after-discard: argument 2 of kernel 'copy' reads
SCENARIO(discardedInput) {
  const cudaStream_t Stream = newStream();
  copy<<<1, N, 0, Stream>>>(managed(), discarded(Stream));
  OK(cudaDeviceSynchronize());
}

// RUN: exits 2 %{managed} discardedSums 2>&1 | FileCheck %s --check-prefix=SUMS
// RUN: %{managed} discardedSums fixed 2>&1 | count 0
SCENARIO(discardedSums) {
  const cudaStream_t Stream = newStream();
  // SUMS: not checked: use-after-discard: {{.*}}undecided.cu:[[#@LINE+1]]
  add<<<1, N, 0, Stream>>>(discarded(Stream), 1);
  OK(cudaDeviceSynchronize());
}

// RUN: exits 2 %{limited} boundedPoll 2>&1 | FileCheck %s --check-prefix=POLL
// RUN: exits 2 %{managed} boundedPoll 2>&1 | FileCheck %s --check-prefix=POLL
// RUN: %{limited} boundedPoll fixed 2>&1 | count 0
SCENARIO(boundedPoll) {
  int *Values = managed();
  add<<<1, N>>>(Values, 1);
  // POLL: not checked: {{.*}} this query {{.*}}undecided.cu:[[#@LINE+1]]
  for (int Try = 0; Try < 60000 && cudaStreamQuery(nullptr); ++Try)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (Fixed)
    OK(cudaStreamSynchronize(nullptr));
  EXPECT(Values[0] == 1);
}

// RUN: exits 2 %{limited} freedLongAgo 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: %{limited} freedLongAgo fixed 2>&1 | count 0
// FREED: not checked: use-after-free: uses of memory that was freed long ago
SCENARIO(freedLongAgo) {
  for (int Round = 0; Round < (Fixed ? 20 : 40); ++Round) {
    char *Data = nullptr;
    OK(cudaMallocManaged(&Data, 500 << 10));
    OK(cudaFree(Data));
  }
}

// RUN: exits 66 %{limited} freedMember 2>&1 | FileCheck %s --check-prefix=MEMBER
// RUN: %{limited} freedMember fixed 2>&1 | count 0
__global__ void fillMember(Holder Of) { Of.Values[threadIdx.x] = 7; }
SCENARIO(freedMember) {
  const Holder Object{managed()};
  OK(cudaFree(Fixed ? managed() : Object.Values));
  // MEMBER: SUMMARY: umguard: use-after-free {{.*}}undecided.cu:[[#@LINE+1]]
  fillMember<<<1, N>>>(Object);
}

// A device that reaches the heap does not fault, on whichever launch it is.
// RUN: env STANDIN_PAGEABLE_ACCESS=1 exits 66 %{limited} latePageable 2>&1 | FileCheck %s --check-prefix=HEAP
// RUN: env STANDIN_PAGEABLE_ACCESS=1 %{limited} latePageable fixed 2>&1 | count 0
// HEAP: ERROR: umguard: gpu-access-to-pageable: argument 1 of kernel 'add'
SCENARIO(latePageable) {
  for (int *Values : {managed(), managed(), Fixed ? managed() : new int[N]})
    add<<<1, N>>>(Values, 1);
  OK(cudaDeviceSynchronize());
}

// RUN: exits 2 %{managed} besideAPitchedCopy 2>&1 | FileCheck %s --check-prefix=PITCHED
// RUN: %{managed} besideAPitchedCopy fixed 2>&1 | count 0
SCENARIO(besideAPitchedCopy) {
  int *From = managed(), *To = managed();
  OK(cudaMemcpy2DAsync(To, 16, From, 16, 8, 4, cudaMemcpyDefault, newStream()));
  // PITCHED: not checked: host-gpu-race: whether a copy{{.*}}undecided.cu:[[#@LINE+1]]
  (Fixed ? managed() : From)[0] = 1;
}

// RUN: env STANDIN_CONCURRENT_ACCESS=0 exits 2 %{limited} freedNatively 2>&1 | FileCheck %s --check-prefix=NATIVE
// RUN: env STANDIN_CONCURRENT_ACCESS=0 UMGUARD_OPTIONS=backing=mapped %{limited} freedNatively 2>&1 | count 0
SCENARIO(freedNatively) {
  // NATIVE: not checked: use-after-free: {{.*}} native backing {{.*}}undecided.cu:[[#@LINE+1]]
  OK(cudaFree(managed()));
}

// A page is closed again after each faulty access, so that a suppressed line
// hides no other. Where it has to stay open, that is listed.
// RUN: echo 'host-access-while-gpu-active:^tolerated*' > %t.tolerated
// DEFINE: %{tolerant} = env UMGUARD_OPTIONS=suppressions=%t.tolerated:backing=mapped %{limited}
// RUN: exits 2 %{tolerant} longSweep 2>&1 | FileCheck %s --check-prefix=SWEEP
// RUN: %{tolerant} longSweep fixed 2>&1 | count 0
static void toleratedSweep(volatile int *Values, int Count) {
  for (int I = 0; I < Count; ++I)
    // SWEEP: not checked: further accesses to the pages that stay open {{.*}}undecided.cu:[[#@LINE+1]]
    Values[N - 1] = I;
}
SCENARIO(longSweep) {
  int *Values = managed();
  add<<<1, 1>>>(Values, 1);
  toleratedSweep(Values, Fixed ? 100 : 5000);
}

// RUN: exits 66 %{tolerant} afterASystemCall 2>&1 | FileCheck %s --check-prefix=CALL
static void toleratedWrite(int *Values) {
  EXPECT(write(fileno(std::tmpfile()), Values, Bytes) == Bytes);
}
SCENARIO(afterASystemCall) {
  int *Values = managed();
  add<<<1, 1>>>(Values, 1);
  toleratedWrite(Values);
  // CALL: SUMMARY: umguard: host-access-while-gpu-active {{.*}}undecided.cu:[[#@LINE+1]]
  Values[1] = 1;
}

// RUN: exits 2 %{managed} hostNodeBesideAKernel 2>&1 | FileCheck %s --check-prefix=NODE
// RUN: %{managed} hostNodeBesideAKernel fixed 2>&1 | count 0
SCENARIO(hostNodeBesideAKernel) {
  int *Values = managed(), *Other = managed();
  const cudaStream_t Main = newStream(), Side = newStream();
  const cudaEvent_t Fork = newEvent(), Join = newEvent();
  cudaGraph_t Graph;
  cudaGraphExec_t Executable;
  OK(cudaStreamBeginCapture(Main, cudaStreamCaptureModeGlobal));
  add<<<1, N, 0, Main>>>(Other, 1);
  OK(cudaEventRecord(Fork, Main));
  OK(cudaStreamWaitEvent(Side, Fork));
  add<<<1, N, 0, Main>>>(Values, 1);
  // NODE: not checked: host-gpu-race: whether a graph{{.*}}undecided.cu:[[#@LINE+1]]
  const auto Reset = [](void *Data) { *static_cast<int *>(Data) = 7; };
  OK(cudaLaunchHostFunc(Side, Reset, Fixed ? Other : Values));
  OK(cudaEventRecord(Join, Side));
  OK(cudaStreamWaitEvent(Main, Join));
  OK(cudaStreamEndCapture(Main, &Graph));
  OK(cudaGraphInstantiate(&Executable, Graph));
  OK(cudaGraphLaunch(Executable, Main));
  OK(cudaStreamSynchronize(Main));
}

// RUN: exits 2 %{limited} copyNodeOnAnotherStream 2>&1 | FileCheck %s --check-prefix=OPERAND
// RUN: %{limited} copyNodeOnAnotherStream fixed 2>&1 | count 0
SCENARIO(copyNodeOnAnotherStream) {
  int *From = managed(), *To = managed();
  const cudaStream_t Owner = newStream();
  cudaGraph_t Graph;
  cudaGraphNode_t Node;
  cudaGraphExec_t Executable;
  OK(cudaGraphCreate(&Graph, 0));
  OK(cudaGraphAddMemcpyNode1D(&Node, Graph, nullptr, 0, To, From, Bytes, cudaMemcpyDeviceToDevice));
  OK(cudaGraphInstantiate(&Executable, Graph));
  OK(cudaStreamAttachMemAsync(Owner, To));
  // OPERAND: not checked: wrong-stream-access: whether an operand {{.*}}undecided.cu:[[#@LINE+1]]
  OK(cudaGraphLaunch(Executable, Fixed ? Owner : newStream()));
}

// RUN: exits 2 %{limited} twoContexts 2>&1 | FileCheck %s --check-prefix=CONTEXTS
// RUN: %{limited} twoContexts fixed 2>&1 | count 0
// CONTEXTS: not checked: several contexts have work on one device
SCENARIO(twoContexts) {
  int *Values = managed();
  add<<<1, N>>>(Values, 1);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  CUcontext Second;
  OK(cuCtxCreate(&Second, nullptr, 0, 0));
  add<<<1, N>>>(Values, 1);
  OK(cudaDeviceSynchronize());
}
