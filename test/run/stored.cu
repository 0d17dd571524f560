// Pointers that no argument shows. However one was stored, the memory behind it
// is checked or listed, and memory that it does not lead to is left alone.
//
// RUN: standin-nvcc -std=c++17 -I%root %s -lcuda -o %t
// DEFINE: %{limited} = %umguard-run --fail-on-incomplete -- %t
// DEFINE: %{managed} = %umguard-run --fail-on-incomplete --platform=managed -- %t
//
// Each route is taken by a kernel that reads, and by one that writes.
// The wrong stream is an error if the pointer is in place at the launch.
// DEFINE: %{route} =
// DEFINE: %{stream} = exits 2 %{limited} wrongStream 2>&1 | FileCheck %s --check-prefix=STREAM
// DEFINE: %{listed} = \
// DEFINE:   env ROUTE=%{route} exits 2 %{managed} race 2>&1 | FileCheck %s --check-prefix=RACE && \
// DEFINE:   env ROUTE=%{route} %{managed} race fixed 2>&1 | count 0 && \
// DEFINE:   env ROUTE=%{route} %{stream} && \
// DEFINE:   env ROUTE=%{route} %{limited} wrongStream fixed 2>&1 | count 0
// DEFINE: %{check} = %{listed} && \
// DEFINE:   env ROUTE=%{route} SETTLED=1 exits 66 %umguard-run --platform=managed -- %t provenRace 2>&1 \
// DEFINE:     | FileCheck %s --check-prefix=PROVEN

#include "test/gpu/Scenario.h"

#include <cuda.h>

#include <csignal>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

/// The pointer lies behind a long stretch of numbers.
struct Box {
  char Padding[40000];
  int *Values;
};
struct Outer {
  Box *Inner;
};

__device__ int *Global;
__constant__ int *Constant;

__device__ void use(int *Values, int *Out) {
  if (Out)
    *Out = Values[0];
  else
    Values[0] = 7;
}
__global__ void viaGlobal(int *Out) { use(Global, Out); }
__global__ void viaConstant(int *Out) { use(Constant, Out); }
__global__ void viaBox(const Box *In, int *Out) { use(In->Values, Out); }
__global__ void viaOuter(Outer *In, int *Out) { use(In->Inner->Values, Out); }
__global__ void storeGlobal(int *Values) { Global = Values; }
__global__ void storeInBox(Box *In, int *Values) { In->Values = Values; }
__global__ void moveBetween(Box *To, const Box *From) { To->Values = From->Values; }

template <typename T> static T *onDevice() {
  T *Object = nullptr;
  OK(cudaMalloc(&Object, sizeof(T)));
  return Object;
}
static Box *managedBox(int *Values = nullptr) {
  Box *Object = nullptr;
  OK(cudaMallocManaged(&Object, sizeof(Box)));
  Object->Values = Values;
  return Object;
}
static Box *copiedBox(const Box *From) {
  Box *Object = onDevice<Box>();
  OK(cudaMemcpy(Object, From, sizeof(Box), cudaMemcpyDefault));
  return Object;
}

/// Launches a kernel that reads into `Out`, or that writes if that is null.
using Launch = std::function<void(cudaStream_t, int *Out)>;
static Launch through(const Box *In) {
  return [=](cudaStream_t On, int *Out) { viaBox<<<1, 1, 0, On>>>(In, Out); };
}
static void throughGlobal(cudaStream_t On, int *Out) { viaGlobal<<<1, 1, 0, On>>>(Out); }

static const std::map<std::string, Launch (*)(int *)> Routes = {
    // REDEFINE: %{route} = kernelToGlobal
    // RUN: %{check}
    {"kernelToGlobal", [](int *Values) -> Launch {
       storeGlobal<<<1, 1>>>(Values);
       return throughGlobal;
     }},
    // REDEFINE: %{route} = kernelToDevice
    // RUN: %{check}
    {"kernelToDevice", [](int *Values) {
       Box *In = onDevice<Box>();
       storeInBox<<<1, 1>>>(In, Values);
       return through(In);
     }},
    // REDEFINE: %{route} = kernelToManaged
    // RUN: %{check}
    {"kernelToManaged", [](int *Values) {
       Box *In = managedBox();
       storeInBox<<<1, 1>>>(In, Values);
       return through(In);
     }},
    // REDEFINE: %{route} = kernelMoves
    // RUN: %{check}
    {"kernelMoves", [](int *Values) {
       Box *In = onDevice<Box>();
       moveBetween<<<1, 1>>>(In, managedBox(Values));
       return through(In);
     }},
    // REDEFINE: %{route} = copyToConstant
    // RUN: %{check}
    {"copyToConstant", [](int *Values) -> Launch {
       OK(cudaMemcpyToSymbol(Constant, &Values, sizeof Values));
       return [](cudaStream_t On, int *Out) { viaConstant<<<1, 1, 0, On>>>(Out); };
     }},
    // REDEFINE: %{route} = copyFromManaged
    // RUN: %{check}
    {"copyFromManaged", [](int *Values) { return through(copiedBox(managedBox(Values))); }},
    // REDEFINE: %{route} = copyInAGraph
    // RUN: %{listed}
    {"copyInAGraph", [](int *Values) -> Launch {
       Box *From = new Box{{}, Values}, *In = onDevice<Box>();
       return [=](cudaStream_t On, int *Out) {
         const cudaStream_t Captured = newStream();
         cudaGraph_t Graph;
         cudaGraphExec_t Executable;
         OK(cudaStreamBeginCapture(Captured, cudaStreamCaptureModeGlobal));
         OK(cudaMemcpyAsync(In, From, sizeof(Box), cudaMemcpyHostToDevice, Captured));
         through(In)(Captured, Out);
         OK(cudaStreamEndCapture(Captured, &Graph));
         OK(cudaGraphInstantiate(&Executable, Graph));
         OK(cudaGraphLaunch(Executable, On));
       };
     }},
    // REDEFINE: %{route} = pinned
    // RUN: %{check}
    {"pinned", [](int *Values) {
       Box *In = nullptr;
       OK(cudaMallocHost(&In, sizeof(Box)));
       In->Values = Values;
       return through(In);
     }},
    // REDEFINE: %{stream} = exits 66 %{limited} wrongStream 2>&1 | FileCheck %s --check-prefix=SURE
    // REDEFINE: %{route} = copyFromHost
    // RUN: %{check}
    {"copyFromHost", [](int *Values) { return through(copiedBox(new Box{{}, Values})); }},
    // REDEFINE: %{route} = copyFromDevice
    // RUN: %{check}
    {"copyFromDevice", [](int *Values) { return through(copiedBox(copiedBox(new Box{{}, Values}))); }},
    // REDEFINE: %{route} = pitchedCopy
    // RUN: %{check}
    {"pitchedCopy", [](int *Values) {
       Box *In = onDevice<Box>();
       const int *Rows[] = {nullptr, Values};
       OK(cudaMemcpy2D(In, offsetof(Box, Values), Rows, 8, 8, 2, cudaMemcpyHostToDevice));
       return through(In);
     }},
    // REDEFINE: %{route} = deviceToManaged
    // RUN: %{check}
    {"deviceToManaged", [](int *Values) -> Launch {
       const Outer Own{managedBox(Values)};
       Outer *In = onDevice<Outer>();
       OK(cudaMemcpy(In, &Own, sizeof Own, cudaMemcpyDefault));
       return [=](cudaStream_t On, int *Out) { viaOuter<<<1, 1, 0, On>>>(In, Out); };
     }},
};

/// When fixed, the route leads elsewhere, though kernels have had `Values` too.
static Launch routeTo(int *Values) {
  add<<<1, N>>>(Values, 1);
  OK(cudaDeviceSynchronize());
  const Launch Start = Routes.at(std::getenv("ROUTE"))(Fixed ? managed() : Values);
  if (std::getenv("SETTLED"))
    OK(cudaDeviceSynchronize());
  return Start;
}

SCENARIO(race) {
  int *Values = managed(), *Out = onDevice<int>();
  const Launch Start = routeTo(Values);
  OK(cudaDeviceSynchronize());
  Start(nullptr, Out);
  // RACE: not checked: host-gpu-race: whether {{kernel 'via|a graph}}{{.*}} uses the bytes {{.*}}stored.cu:[[#@LINE+1]]
  Values[0] = 2;
  OK(cudaDeviceSynchronize());
}

SCENARIO(provenRace) {
  int *Values = managed();
  routeTo(Values)(nullptr, nullptr);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  // PROVEN: SUMMARY: umguard: host-gpu-race {{.*}}stored.cu:[[#@LINE+1]]
  EXPECT(Values[0]);
}

// RUN: env ROUTE=copyFromHost exits 66 %umguard-run --platform=managed -- %t provenRace 2>&1 | FileCheck %s --check-prefix=PROVEN

// The kernel that stores the pointer has not run when the next is launched.
// STREAM: not checked: wrong-stream-access: whether a pointer reached through {{.*}} of kernel 'via
// SURE: ERROR: umguard: wrong-stream-access: a pointer reached through argument 1 of kernel 'via
SCENARIO(wrongStream) {
  int *Values = managed(), *Out = onDevice<int>();
  const Launch Start = routeTo(Values);
  OK(cudaStreamAttachMemAsync(newStream(), Values));
  Start(newStream(), Out);
  OK(cudaDeviceSynchronize());
}

// RUN: env ROUTE=kernelToGlobal SETTLED=1 exits 66 %{limited} provenWrongStream 2>&1 | FileCheck %s --check-prefix=WRITE
// RUN: env ROUTE=copyToConstant exits 66 %{limited} provenWrongStream 2>&1 | FileCheck %s --check-prefix=WRITE
// WRITE: ERROR: umguard: wrong-stream-access: a pointer reached through a variable of kernel 'via
SCENARIO(provenWrongStream) {
  int *Values = managed();
  const Launch Start = routeTo(Values);
  OK(cudaStreamAttachMemAsync(newStream(), Values));
  Start(newStream(), nullptr);
  OK(cudaDeviceSynchronize());
}

// The kernel that had the memory has been waited for, and stored it if not fixed.
// RUN: exits 2 %{managed} storedInFlight 2>&1 | FileCheck %s --check-prefix=FLIGHT
// RUN: %{managed} storedInFlight fixed 2>&1 | count 0
// RUN: env LEAVE=1 exits 2 %{managed} storedInFlight 2>&1 | FileCheck %s --check-prefix=LEFT
// LEFT: not checked: host-gpu-race: {{.*}} memory that was not searched
// RUN: env KILL=1 exits 2 %{managed} storedInFlight 2>&1 | FileCheck %s --check-prefix=KILLED
// KILLED: not checked: where stored pointers led the last kernels
SCENARIO(storedInFlight) {
  int *Values = managed(), *Other = managed();
  Box *From = managedBox(Other), *To = onDevice<Box>();
  const cudaEvent_t Stored = newEvent();
  Fixed ? add<<<1, N>>>(Values, 1) : storeInBox<<<1, 1>>>(From, Values);
  OK(cudaEventRecord(Stored));
  moveBetween<<<1, 1>>>(To, From);
  if (!Fixed)
    viaBox<<<1, 1>>>(To, Other);
  OK(cudaEventSynchronize(Stored));
  // FLIGHT: not checked: host-gpu-race: {{.*}} uses the bytes {{.*}}stored.cu:[[#@LINE+1]]
  Values[0] = 2;
  if (std::getenv("KILL"))
    std::raise(SIGKILL);
  if (!std::getenv("LEAVE"))
    OK(cudaDeviceSynchronize());
}

// The pointer is replaced before anything has been waited for: by a kernel, which
// leaves no trace of it, or by a copy.
// RUN: exits 2 %{limited} replacedByAKernel 2>&1 | FileCheck %s --check-prefix=UNREAD
// RUN: %{limited} replacedByAKernel fixed 2>&1 | count 0
SCENARIO(replacedByAKernel) {
  int *Values = managed(0, cudaMemAttachHost), *Other = managed(), *Out = onDevice<int>();
  Box *In = onDevice<Box>();
  const cudaStream_t Owner = newStream(), Used = Fixed ? Owner : newStream();
  const cudaEvent_t Stored = newEvent();
  OK(cudaStreamAttachMemAsync(Owner, Values));
  storeInBox<<<1, 1, 0, Owner>>>(In, Values);
  OK(cudaEventRecord(Stored, Owner));
  OK(cudaStreamWaitEvent(Used, Stored));
  viaBox<<<1, 1, 0, Used>>>(In, Out);
  storeInBox<<<1, 1, 0, Used>>>(In, Other);
  OK(cudaDeviceSynchronize());
}

// RUN: exits 2 %{managed} replacedByACopy 2>&1 | FileCheck %s --check-prefix=REPLACED
// RUN: %{managed} replacedByACopy fixed 2>&1 | count 0
SCENARIO(replacedByACopy) {
  int *Buffers[] = {managed(), managed(), managed()}, *Out = onDevice<int>();
  const cudaStream_t Stream = newStream();
  for (int *&Values : Buffers) {
    OK(cudaMemcpyToSymbolAsync(Constant, &Values, sizeof Values, 0, cudaMemcpyHostToDevice, Stream));
    viaConstant<<<1, 1, 0, Stream>>>(Out);
    if (&Values == Buffers)
      OK(cudaStreamSynchronize(Stream));
  }
  // REPLACED: not checked: host-gpu-race: {{.*}} uses the bytes {{.*}}stored.cu:[[#@LINE+1]]
  Buffers[Fixed ? 0 : 1][0] = 1;
  OK(cudaDeviceSynchronize());
}

// Only a late launch of a loop goes wrong, through an object that the CPU changes.
// RUN: exits 66 %{limited} lateLaunch 2>&1 | FileCheck %s --check-prefix=SURE
// RUN: %{limited} lateLaunch fixed 2>&1 | count 0
SCENARIO(lateLaunch) {
  const cudaStream_t Streams[] = {newStream(), newStream()};
  int *Values[] = {managed(), managed()}, *Out = onDevice<int>();
  Box *In = managedBox();
  for (const int Lane : {0, 1})
    OK(cudaStreamAttachMemAsync(Streams[Lane], Values[Lane]));
  for (int Round = 0; Round < 40; ++Round) {
    In->Values = Values[Round % 2];
    through(In)(Streams[Fixed || Round < 39 ? Round % 2 : 0], Out);
    OK(cudaDeviceSynchronize());
  }
}

// Kernels with a shared object take turns with the CPU on two buffers, for ever.
// RUN: %{managed} doubleBuffering 2>&1 | count 0
// RUN: %{limited} doubleBuffering 2>&1 | count 0
struct Totals {
  long Sum;
};
__global__ void accumulate(Totals *Into, const int *Values) {
  atomicAdd(reinterpret_cast<unsigned long long *>(&Into->Sum), Values[threadIdx.x]);
}
SCENARIO(doubleBuffering) {
  constexpr int Rounds = 500;
  const cudaStream_t Streams[] = {newStream(), newStream()};
  int *Values[] = {managed(), managed()};
  Totals *Into = onDevice<Totals>(), Result;
  OK(cudaMemset(Into, 0, sizeof(Totals)));
  for (const int Lane : {0, 1})
    OK(cudaStreamAttachMemAsync(Streams[Lane], Values[Lane]));
  for (int Round = 0; Round < Rounds; ++Round) {
    OK(cudaStreamSynchronize(Streams[Round % 2]));
    Values[Round % 2][0] = 1;
    accumulate<<<1, N, 0, Streams[Round % 2]>>>(Into, Values[Round % 2]);
  }
  OK(cudaMemcpy(&Result, Into, sizeof Result, cudaMemcpyDefault));
  EXPECT(Result.Sum == Rounds);
}

// RUN: exits 2 %{managed} largeTable 2>&1 | FileCheck %s --check-prefix=TABLE
// RUN: %{managed} largeTable fixed 2>&1 | count 0
__global__ void viaTable(int **Table, int Index, int *Out) { use(Table[Index], Out); }
SCENARIO(largeTable) {
  std::vector<int *> Table(1000);
  for (int *&Each : Table)
    Each = managed();
  int **Copy = nullptr, *Out = onDevice<int>(), *Outside = managed();
  OK(cudaMalloc(&Copy, Table.size() * sizeof(int *)));
  OK(cudaMemcpy(Copy, Table.data(), Table.size() * sizeof(int *), cudaMemcpyDefault));
  viaTable<<<1, 1>>>(Copy, 999, Out);
  // TABLE: not checked: host-gpu-race: whether kernel 'viaTable'{{.*}} uses the bytes {{.*}}stored.cu:[[#@LINE+1]]
  (Fixed ? Outside : Table[999])[0] = 1;
  OK(cudaDeviceSynchronize());
}

// RUN: exits 2 %{managed} asInteger 2>&1 | FileCheck %s --check-prefix=INTEGER
// RUN: %{managed} asInteger fixed 2>&1 | count 0
__global__ void viaInteger(std::uintptr_t At, int *Out) { use(reinterpret_cast<int *>(At), Out); }
SCENARIO(asInteger) {
  int *Values = managed();
  viaInteger<<<1, 1>>>(reinterpret_cast<std::uintptr_t>(Fixed ? managed() : Values), onDevice<int>());
  // INTEGER: not checked: host-gpu-race: {{.*}}stored.cu:[[#@LINE+1]]
  Values[0] = 1;
}

// RUN: exits 2 %{managed} asTexture 2>&1 | FileCheck %s --check-prefix=TEXTURE
// RUN: %{managed} asTexture fixed 2>&1 | count 0
SCENARIO(asTexture) {
  int *Values = managed(), *Other = managed();
  CUDA_RESOURCE_DESC Over = {CU_RESOURCE_TYPE_LINEAR};
  Over.res.linear = {reinterpret_cast<CUdeviceptr>(Values), CU_AD_FORMAT_SIGNED_INT32, 1, Bytes};
  const CUDA_TEXTURE_DESC Sampling = {};
  CUtexObject Texture;
  OK(cuTexObjectCreate(&Texture, &Over, &Sampling, nullptr));
  if (Fixed)
    OK(cuTexObjectDestroy(Texture));
  add<<<1, N>>>(Other, 1);
  // TEXTURE: not checked: host-gpu-race: {{.*}}stored.cu:[[#@LINE+1]]
  Values[0] = 1;
}

// RUN: env ROUTE=kernelToDevice SETTLED=1 exits 2 %{managed} discarded 2>&1 | FileCheck %s --check-prefix=DISCARD
// RUN: env ROUTE=kernelToDevice SETTLED=1 %{managed} discarded fixed 2>&1 | count 0
// DISCARD: not checked: use-after-discard: whether kernel 'viaBox'
SCENARIO(discarded) {
  void *Data = managed();
  const Launch Start = routeTo(static_cast<int *>(Data));
  const cudaStream_t Stream = newStream();
  std::size_t Size = Bytes;
  OK(cudaMemDiscardBatchAsync(&Data, &Size, 1, 0, Stream));
  Start(Stream, onDevice<int>());
  OK(cudaDeviceSynchronize());
}

// What cannot be searched is listed: too much memory, or the driver's own.
// RUN: exits 2 %{limited} tooLarge 2>&1 | FileCheck %s --check-prefix=UNREAD
// RUN: %{limited} tooLarge fixed 2>&1 | count 0
// RUN: env STANDIN_CONCURRENT_ACCESS=0 exits 2 %{limited} lateLaunch fixed 2>&1 | FileCheck %s --check-prefix=UNREAD
// UNREAD: not checked: wrong-stream-access: whether kernel '{{.*}}' gets to {{.*}} memory that was not searched
__global__ void touch(Totals *Many) { Many->Sum = 1; }
__global__ void chase(Totals **Many) {
  if (*Many)
    (*Many)->Sum = 1;
}
SCENARIO(tooLarge) {
  void *Large = nullptr;
  OK(cudaMalloc(&Large, 1100 << 20));
  OK(cudaMemset(Large, 0, Bytes));
  add<<<1, N>>>(static_cast<int *>(Large), 0);
  managed(0, cudaMemAttachHost);
  Fixed ? touch<<<1, 1>>>(static_cast<Totals *>(Large)) : chase<<<1, 1>>>(static_cast<Totals **>(Large));
  OK(cudaDeviceSynchronize());
}
