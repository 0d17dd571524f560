// What a kernel's PTX cannot decide is listed, and what it can is not.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -o %t
// DEFINE: %{limited} = %umguard-run --fail-on-incomplete -- %t
// DEFINE: %{managed} = %umguard-run --fail-on-incomplete --platform=managed -- %t
//
// The stand-in runs any PTX, but a device would take the cubin here.
// RUN: %nvcc -g -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=compute_80 --no-compress \
// RUN:   -cudart=none -cudadevrt=none --no-device-link -std=c++17 -I%root %s \
// RUN:   %build/test/standin/libcudart_static.a -ldl -o %t.cubin
// DEFINE: %{cubin} = %umguard-run --fail-on-incomplete -- %t.cubin

#include "test/gpu/Scenario.h"

#include <atomic>
#include <dlfcn.h>
#include <thread>

static void letKernelsRun() { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }
static int *freed() {
  int *Values = managed();
  OK(cudaFree(Values));
  return Values;
}
template <typename T> static T *onDevice() {
  T *Object = nullptr;
  OK(cudaMalloc(&Object, sizeof(T)));
  return Object;
}

__global__ void copyIf(const int *Condition, int *To, const int *From) {
  if (*Condition)
    *To = *From;
}

// RUN: exits 2 %{limited} pendingCondition 2>&1 | FileCheck %s --check-prefix=PENDING
// RUN: %{limited} pendingCondition fixed 2>&1 | count 0
SCENARIO(pendingCondition) {
  int *Condition = managed(), *To = managed(), *Gone = freed();
  add<<<1, N>>>(Condition, 0);
  if (Fixed)
    OK(cudaDeviceSynchronize());
  // PENDING: not checked: use-after-free: whether argument 3 of kernel 'copyIf' is used, which points to freed memory, {{.*}}kernel-code.cu:[[#@LINE+1]]
  copyIf<<<1, 1>>>(Condition, To, Gone);
  OK(cudaDeviceSynchronize());
}

// RUN: exits 66 %{limited} reads 2>&1 | FileCheck %s --check-prefix=USED
// RUN: exits 2 %{cubin} reads 2>&1 | FileCheck %s --check-prefix=CUBIN
// RUN: env STANDIN_LATENCY_MS=0 exits 66 %{cubin} writes 2>&1 | FileCheck %s --check-prefixes=USED,CHANGED
// RUN: exits 66 %umguard-run -- %t.cubin faults 2>&1 | FileCheck %s --check-prefixes=USED,FAULTED
// CUBIN: not checked: use-after-free: whether argument 3 {{.*}} (the kernel has no PTX for this device)
// USED: ERROR: umguard: use-after-free: argument
// CHANGED: memory then changed
// FAULTED: GPU then faulted
SCENARIO(reads) {
  copyIf<<<1, 1>>>(managed(1), managed(), freed());
  OK(cudaDeviceSynchronize());
}
SCENARIO(writes) {
  copyIf<<<1, 1>>>(managed(1), freed(), managed(5));
  OK(cudaDeviceSynchronize());
}
static int *freedAndUnmapped() {
  int *Large = nullptr;
  OK(cudaMallocManaged(&Large, 8 << 20));
  OK(cudaFree(Large));
  return Large;
}
SCENARIO(faults) {
  copyIf<<<1, 1>>>(managed(1), managed(), freedAndUnmapped());
  cudaDeviceSynchronize();
}

struct Box {
  int *Values;
};
__global__ void put(Box *In, int *Values) { In->Values = Values; }
__global__ void get(const Box *In, int *Out) { *Out = *In->Values; }
__global__ void getAndClear(Box *In, int *Out) {
  *Out = *In->Values;
  In->Values = nullptr;
}

// RUN: exits 2 %{limited} faultThroughDeviceMemory 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: not checked: use-after-free: whether kernel 'get' faulted on a stored pointer
SCENARIO(faultThroughDeviceMemory) {
  const Box Own{freedAndUnmapped()};
  Box *In = onDevice<Box>();
  OK(cudaMemcpy(In, &Own, sizeof Own, cudaMemcpyDefault));
  get<<<1, 1>>>(In, managed());
  cudaDeviceSynchronize();
}

// RUN: exits 2 %{limited} danglingInFlight 2>&1 | FileCheck %s --check-prefix=DANGLING
// RUN: %{limited} danglingInFlight fixed 2>&1 | count 0
// DANGLING: not checked: use-after-free: whether a pointer reached through argument 1 of kernel 'get' is used
SCENARIO(danglingInFlight) {
  int *Gone = freed(), *Out = managed();
  Box *In = onDevice<Box>();
  put<<<1, 1>>>(In, Fixed ? Out : Gone);
  get<<<1, 1>>>(In, Out);
  OK(cudaDeviceSynchronize());
}

// RUN: exits 2 %{limited} storedWithinAGraph 2>&1 | FileCheck %s --check-prefix=GRAPH
// RUN: %{limited} storedWithinAGraph fixed 2>&1 | count 0
// GRAPH: not checked: use-after-free: whether argument 2 of kernel 'put' is used
SCENARIO(storedWithinAGraph) {
  int *Gone = freed(), *Out = managed();
  Box *In = onDevice<Box>();
  const cudaStream_t Stream = newStream();
  cudaGraph_t Graph;
  cudaGraphExec_t Executable;
  OK(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  put<<<1, 1, 0, Stream>>>(In, Gone);
  Fixed ? add<<<1, 1, 0, Stream>>>(Out, 1) : get<<<1, 1, 0, Stream>>>(In, Out);
  OK(cudaStreamEndCapture(Stream, &Graph));
  OK(cudaGraphInstantiate(&Executable, Graph));
  OK(cudaGraphLaunch(Executable, Stream));
  OK(cudaDeviceSynchronize());
}

// An argument that is left alone does not hide a stored pointer to the same memory.
// RUN: exits 66 %{limited} givenAndStored 2>&1 | FileCheck %s --check-prefix=BOTH
// RUN: %{limited} givenAndStored fixed 2>&1 | count 0
// BOTH: ERROR: umguard: wrong-stream-access: a pointer reached through argument 2
__global__ void compare(const int *Given, const Box *In, int *Out) { *Out = *In->Values + (In->Values == Given); }
SCENARIO(givenAndStored) {
  int *Values = managed(0, cudaMemAttachHost);
  auto *In = reinterpret_cast<Box *>(managed());
  In->Values = Fixed ? managed() : Values;
  compare<<<1, 1>>>(Values, In, managed());
  OK(cudaDeviceSynchronize());
}

// Temporary buffers come and go beside an object that is far too large to read.
// RUN: %{limited} temporaries 2>&1 | count 0
__global__ void stage(Box *In, int *Scratch) { In->Values[0] = Scratch[0] += 1; }
SCENARIO(temporaries) {
  auto *In = reinterpret_cast<Box *>(managed());
  OK(cudaMalloc(&In->Values, 1100 << 20));
  for (int Round = 0; Round < 50; ++Round) {
    int *Scratch = managed();
    stage<<<1, 1>>>(In, Scratch);
    OK(cudaFree(Scratch));
  }
}

// No reading of the box ever shows the pointer.
// RUN: exits 2 %{limited} erased 2>&1 | FileCheck %s --check-prefix=STREAM
// RUN: exits 2 %{cubin} erased 2>&1 | FileCheck %s --check-prefix=STREAM
// RUN: env ITSELF=1 exits 2 %{limited} erased 2>&1 | FileCheck %s --check-prefix=STREAM
// RUN: env BY_COPY=1 exits 2 %{limited} erased 2>&1 | FileCheck %s --check-prefix=STREAM
// RUN: %{limited} erased fixed 2>&1 | count 0
// STREAM: not checked: wrong-stream-access: whether {{.*}}kernel 'get
SCENARIO(erased) {
  int *Values = managed(0, cudaMemAttachHost), *Out = onDevice<int>();
  Box *In = onDevice<Box>(), *Spare = onDevice<Box>();
  const cudaStream_t Owner = newStream(), Used = Fixed ? Owner : newStream();
  const cudaEvent_t Stored = newEvent();
  OK(cudaMemset(In, 0, sizeof(Box)));
  OK(cudaStreamAttachMemAsync(Owner, Values));
  put<<<1, 1, 0, Owner>>>(std::getenv("BY_COPY") ? Spare : In, Values);
  if (std::getenv("BY_COPY"))
    OK(cudaMemcpyAsync(In, Spare, sizeof(Box), cudaMemcpyDefault, Owner));
  OK(cudaEventRecord(Stored, Owner));
  OK(cudaStreamWaitEvent(Used, Stored));
  if (std::getenv("ITSELF")) {
    getAndClear<<<1, 1, 0, Used>>>(In, Out);
  } else {
    get<<<1, 1, 0, Used>>>(In, Out);
    put<<<1, 1, 0, Used>>>(In, nullptr);
  }
  OK(cudaDeviceSynchronize());
}

// A pointer gets into an array of numbers, and on into another.
// RUN: exits 2 %{managed} amongNumbers 2>&1 | FileCheck %s --check-prefix=NUMBERS
// RUN: %{managed} amongNumbers fixed 2>&1 | count 0
// RUN: env UMGUARD_OPTIONS=platform=managed exits 2 %{cubin} amongNumbers 2>&1 | FileCheck %s --check-prefix=NUMBERS
// RUN: env UMGUARD_OPTIONS=platform=managed %{cubin} amongNumbers fixed 2>&1 | count 0
__global__ void putNumber(double *Slot, int *Values) { *reinterpret_cast<int **>(Slot) = Values; }
__global__ void copyNumbers(float *To, const float *From) { To[threadIdx.x] = From[threadIdx.x]; }
__global__ void getNumber(const int *Slot, int *Out) {
  *Out = *reinterpret_cast<int *>(static_cast<unsigned>(Slot[0]) | static_cast<long>(Slot[1]) << 32);
}
SCENARIO(amongNumbers) {
  int *Values = managed(), *Other = managed(), *Out = onDevice<int>();
  double *First = onDevice<double>(), *Second = onDevice<double>();
  putNumber<<<1, 1>>>(First, Fixed ? Other : Values);
  copyNumbers<<<1, 2>>>(reinterpret_cast<float *>(Second), reinterpret_cast<float *>(First));
  OK(cudaDeviceSynchronize());
  getNumber<<<1, 1>>>(reinterpret_cast<int *>(Second), Out);
  // NUMBERS: not checked: host-gpu-race: whether kernel 'getNumber'{{.*}}kernel-code.cu:[[#@LINE+1]]
  Values[0] = 1;
  OK(cudaDeviceSynchronize());
}

// Without PTX, a pointer to const does not say that the kernel only reads.
// RUN: env UMGUARD_OPTIONS=platform=managed exits 2 %{cubin} constUnproved 2>&1 | FileCheck %s --check-prefix=CAST
// RUN: env UMGUARD_OPTIONS=platform=managed %{cubin} constUnproved fixed 2>&1 | count 0
__global__ void countUse(const int *Table, bool Counts) {
  if (Counts)
    ++*const_cast<int *>(Table);
}
SCENARIO(constUnproved) {
  int *Table = managed();
  countUse<<<1, 1>>>(Table, !Fixed);
  // CAST: not checked: host-gpu-race: whether {{.*}}kernel 'countUse'{{.*}}kernel-code.cu:[[#@LINE+1]]
  EXPECT(Table[0] < 2);
  OK(cudaDeviceSynchronize());
}

// Without PTX, the type of an array does not say that it holds no pointer.
// RUN: exits 2 %{cubin} freedAmongNumbers 2>&1 | FileCheck %s --check-prefix=BEHIND -DRULE=use-after-free
// RUN: %{cubin} freedAmongNumbers fixed 2>&1 | count 0
// RUN: exits 2 %{cubin} attachedAmongNumbers 2>&1 | FileCheck %s --check-prefix=BEHIND -DRULE=wrong-stream-access
// RUN: %{cubin} attachedAmongNumbers fixed 2>&1 | count 0
// RUN: exits 2 %{cubin} unmappedAmongNumbers 2>&1 | FileCheck %s --check-prefix=UNMAPPED
// BEHIND: not checked: [[RULE]]: whether a pointer reached through argument 1 of kernel 'getNumber' is used
// UNMAPPED: not checked: use-after-free: whether kernel 'getNumber' faulted on a stored pointer
static int *Numbers = nullptr;
static void hide(int *Values) {
  OK(cudaMalloc(&Numbers, 4096));
  Numbers += 1000;
  OK(cudaMemcpy(Numbers, &Values, sizeof Values, cudaMemcpyDefault));
}
static void readHidden() {
  getNumber<<<1, 1>>>(Numbers, managed());
  cudaDeviceSynchronize();
}
SCENARIO(freedAmongNumbers) {
  int *Gone = managed();
  hide(Fixed ? managed() : Gone);
  OK(cudaFree(Gone));
  readHidden();
}
SCENARIO(attachedAmongNumbers) {
  int *Attached = managed(0, cudaMemAttachHost);
  hide(Fixed ? managed() : Attached);
  readHidden();
}
SCENARIO(unmappedAmongNumbers) {
  hide(freedAndUnmapped());
  readHidden();
}

// Yet nothing is listed for temporaries, nor for streams with buffers of their own.
// RUN: %{cubin} onlyNumbers 2>&1 | count 0
SCENARIO(onlyNumbers) {
  const cudaStream_t Streams[] = {newStream(), newStream()};
  int *Own[] = {managed(), managed()}, *Shared = managed(1), *Total = managed();
  for (const int Lane : {0, 1})
    OK(cudaStreamAttachMemAsync(Streams[Lane], Own[Lane]));
  for (int Round = 0; Round < 20; ++Round) {
    int *Scratch = managed();
    copyIf<<<1, 1>>>(Shared, Total, Scratch);
    OK(cudaFree(Scratch));
  }
  for (int Round = 0; Round < 20; ++Round) {
    OK(cudaStreamSynchronize(Streams[Round % 2]));
    Own[Round % 2][0] = Round;
    add<<<1, 1, 0, Streams[Round % 2]>>>(Own[Round % 2], 1);
  }
  OK(cudaDeviceSynchronize());
}

// A library's routine is searched unless its name says that it takes numbers.
// RUN: mkdir -p %t.lib && %cc -shared -fPIC %S/Inputs/routines.c -o %t.lib/libcublas.so
// RUN: cp %t.lib/libcublas.so %t.lib/libcublasLt.so
// DEFINE: %{blas} = env LIBRARY=%t.lib/libcublas.so
// RUN: %{blas} ROUTINE=cublasSgemmBatched exits 2 %{cubin} inALibrary 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BEHIND -DRULE=use-after-free
// RUN: %{blas} ROUTINE=cublasSgemmBatched %{cubin} inALibrary fixed 2>&1 | count 0
// RUN: %{blas} ROUTINE=cublasSgemmStridedBatched %{cubin} inALibrary 2>&1 | count 0
// RUN: %{blas} ROUTINE=cublasSgemm_v2 %{cubin} inALibrary 2>&1 | count 0
// RUN: env LIBRARY=%t.lib/libcublasLt.so ROUTINE=cublasSgemm_v2 exits 2 %{cubin} inALibrary 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BEHIND -DRULE=use-after-free
static void inRoutine(void (*Launch)()) {
  void *Routine = dlsym(dlopen(std::getenv("LIBRARY"), RTLD_NOW), std::getenv("ROUTINE"));
  reinterpret_cast<void (*)(void (*)())>(Routine)(Launch);
}
SCENARIO(inALibrary) {
  int *Gone = freed();
  hide(Fixed ? managed() : Gone);
  inRoutine(readHidden);
}

// The routine's kernels are not taken to replace the pointers that it is given,
// which can be read only after they have run.
// RUN: %{blas} ROUTINE=cublasSgemmBatched %{cubin} severalKernelsInALibrary 2>&1 | count 0
SCENARIO(severalKernelsInALibrary) {
  hide(managed());
  freed();
  inRoutine([] {
    int *Out = onDevice<int>();
    add<<<1, 1>>>(Out, 0);
    getNumber<<<1, 1>>>(Numbers, Out);
    add<<<1, 1>>>(Numbers, 0);
  });
  OK(cudaDeviceSynchronize());
}

// RUN: exits 66 %{managed} constCastAway 2>&1 | FileCheck %s --check-prefix=CONST
__global__ void overwrite(const int *Values) { *const_cast<int *>(Values) = 7; }
SCENARIO(constCastAway) {
  int *Values = managed();
  overwrite<<<1, 1>>>(Values);
  letKernelsRun();
  // CONST: SUMMARY: umguard: host-gpu-race {{.*}}kernel-code.cu:[[#@LINE+1]]
  EXPECT(Values[0]);
}

__global__ void finish(volatile int *Done, int *Result) {
  *Result = 7;
  __threadfence_system();
  *Done = 1;
}

// A loop that does more than wait is known as one only if it goes round.
// RUN: env STANDIN_LATENCY_MS=1000 %{managed} poll 2>&1 | count 0
// RUN: env LATE=1 exits 2 %{managed} poll 2>&1 | FileCheck %s --check-prefix=LONE
// RUN: env LATE=1 %{managed} poll fixed 2>&1 | count 0
// RUN: env LATE=1 UMGUARD_OPTIONS=platform=managed exits 2 %{cubin} poll 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: env LATE=1 UMGUARD_OPTIONS=platform=managed %{cubin} poll fixed 2>&1 | count 0
// FLAG: not checked: host-gpu-race: {{.*}} are a flag (the kernel has no PTX
SCENARIO(poll) {
  int *Done = managed();
  finish<<<1, 1>>>(Done, managed());
  if (std::getenv("LATE"))
    letKernelsRun();
  // LONE: not checked: host-gpu-race: whether this read is atomic or volatile{{.*}}kernel-code.cu:[[#@LINE+1]]
  while (!(Fixed ? reinterpret_cast<std::atomic<int> *>(Done)->load() : *static_cast<volatile int *>(Done)))
    std::this_thread::yield();
  OK(cudaDeviceSynchronize());
}

// RUN: %{managed} spin 2>&1 | count 0
SCENARIO(spin) {
  volatile int *Done = managed();
  finish<<<1, 1>>>(Done + 1, managed());
  letKernelsRun();
  while (Done[1] != 1)
    continue;
  OK(cudaDeviceSynchronize());
}

// RUN: exits 2 %{managed} afterAFlag 2>&1 | FileCheck %s --check-prefix=AFTER
// RUN: env PINNED=1 exits 2 %{managed} afterAFlag 2>&1 | FileCheck %s --check-prefix=AFTER
SCENARIO(afterAFlag) {
  int *Done = managed(), *Result = managed();
  if (std::getenv("PINNED"))
    OK(cudaMallocHost(&Done, sizeof *Done));
  *Done = 0;
  finish<<<1, 1>>>(Done, Result);
  while (!reinterpret_cast<std::atomic<int> *>(Done)->load())
    continue;
  // AFTER: not checked: host-gpu-race: {{.*}} complete by the time that a flag says so{{.*}}kernel-code.cu:[[#@LINE+1]]
  EXPECT(*Result == 7);
  OK(cudaDeviceSynchronize());
}

// RUN: %{managed} kernelWaits 2>&1 | count 0
__global__ void await(volatile int *Go) {
  while (!*Go)
    continue;
}
SCENARIO(kernelWaits) {
  volatile int *Go = managed();
  await<<<1, 1>>>(Go);
  *Go = 1;
  OK(cudaDeviceSynchronize());
}

// RUN: exits 2 %{managed} manyAtomics 2>&1 | FileCheck %s --check-prefix=MANY
// RUN: %{managed} manyAtomics fixed 2>&1 | count 0
// MANY: not checked: further accesses to the pages that stay open after this atomic one
SCENARIO(manyAtomics) {
  int *Values = managed(), *Other = managed();
  add<<<1, 1>>>(Values, 1);
  for (int Round = 0; Round < 5000; ++Round)
    ++*reinterpret_cast<std::atomic<int> *>((Fixed ? Other : Values) + 8);
  OK(cudaDeviceSynchronize());
}

// Where the device reaches the heap, no fault tells what the platform would do.
// RUN: env STANDIN_PAGEABLE_ACCESS=1 exits 66 %{limited} pageable 2>&1 | FileCheck %s --check-prefix=HEAP
// RUN: env STANDIN_PAGEABLE_ACCESS=1 %{limited} pageable fixed 2>&1 | count 0
// HEAP: ERROR: umguard: gpu-access-to-pageable: argument 3
SCENARIO(pageable) {
  int *Condition = managed(), *To = managed(), *Heap = new int();
  for (int Round = 0; Round < 3; ++Round) {
    *Condition = !Fixed && Round == 2;
    copyIf<<<1, 1>>>(Condition, To, Heap);
    OK(cudaDeviceSynchronize());
  }
}

// RUN: exits 66 %{managed} discarded 2>&1 | FileCheck %s --check-prefix=DISCARD
// RUN: %{managed} discarded fixed 2>&1 | count 0
// DISCARD: ERROR: umguard: use-after-discard: argument 2
__global__ void copyFirst(int *To, const int *From, int Count) {
  if (threadIdx.x < Count)
    To[threadIdx.x] = From[threadIdx.x];
}
SCENARIO(discarded) {
  void *Data = managed();
  std::size_t Size = Bytes;
  const cudaStream_t Stream = newStream();
  OK(cudaMemDiscardBatchAsync(&Data, &Size, 1, 0, Stream));
  copyFirst<<<1, N, 0, Stream>>>(managed(), static_cast<int *>(Data), Fixed ? 0 : 1);
  OK(cudaDeviceSynchronize());
}

// A long walk is not repeated at each launch, which would use up the budget. Yet
// it is after a free, and after the CPU has changed a pointer.
// RUN: exits 66 %{limited} manyObjects 2>&1 | FileCheck %s --check-prefix=OBJECTS
// RUN: env REPLACE=1 exits 66 %{limited} manyObjects 2>&1 | FileCheck %s --check-prefix=OBJECTS
// RUN: %{limited} manyObjects fixed 2>&1 | count 0
// OBJECTS: ERROR: umguard: use-after-free: a pointer reached through argument 1 of kernel 'stepOne'
__global__ void stepOne(int **Table, int Index) { ++*Table[Index]; }
SCENARIO(manyObjects) {
  constexpr int Count = 3000;
  int **Table = nullptr, *Gone = freed();
  OK(cudaMallocManaged(&Table, Count * sizeof(int *)));
  for (int I = 0; I < Count; ++I)
    Table[I] = managed();
  for (int Round = 0; Round < 1000; ++Round) {
    if (Round == 999 && std::getenv("REPLACE"))
      Table[Round] = Gone;
    else if (Round == 999)
      OK(cudaFree(Table[Fixed ? 0 : Round]));
    stepOne<<<1, 1>>>(Table, Round);
    OK(cudaDeviceSynchronize());
  }
}
