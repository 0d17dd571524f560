// A pointer to memory that a kernel may not touch is a fault only in a launch
// that goes through it. Each cure passes the same pointer, and leaves it alone.

#include "test/gpu/Scenario.h"

#include <cassert>
#include <cstdint>

static int *freed() {
  int *Values = managed();
  OK(cudaFree(Values));
  return Values;
}
static int *ofTheHost() { return managed(1, cudaMemAttachHost); }

__global__ void either(int *To, const int *Second, bool UseSecond) {
  To[threadIdx.x] = UseSecond ? Second[threadIdx.x] : 1;
}
SCENARIO(behindASwitch) {
  either<<<1, N>>>(managed(), freed(), !Fixed); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}
SCENARIO(attachedBehindASwitch) {
  either<<<1, N>>>(managed(), ofTheHost(), !Fixed); // expect: wrong-stream-access
  OK(cudaDeviceSynchronize());
}
SCENARIO(switchedOnLate) {
  int *To = managed(), *Gone = freed();
  for (int Round = 0; Round < 100; ++Round)
    either<<<1, N>>>(To, Gone, !Fixed && Round == 76); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}
SCENARIO(switchInAGraph) {
  int *To = managed(), *Gone = freed();
  const cudaStream_t Stream = newStream();
  cudaGraph_t Graph;
  cudaGraphExec_t Executable;
  OK(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
  either<<<1, N, 0, Stream>>>(To, To, true);
  either<<<1, N, 0, Stream>>>(To, Gone, !Fixed);
  OK(cudaStreamEndCapture(Stream, &Graph));
  OK(cudaGraphInstantiate(&Executable, Graph));
  OK(cudaGraphLaunch(Executable, Stream)); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

__global__ void sum(int *To, const int *From, std::size_t Count) {
  for (std::size_t I = blockIdx.x * blockDim.x + threadIdx.x; I < Count; I += gridDim.x * blockDim.x)
    atomicAdd(To, From[I]);
}
SCENARIO(lengthOfZero) {
  sum<<<64, N>>>(managed(), freed(), Fixed ? 0 : 3); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

__global__ void blend(int *To, const int *Old, float Weight) {
  To[threadIdx.x] = Weight != 0 ? Weight * Old[threadIdx.x] : 0;
}
SCENARIO(weightOfZero) {
  blend<<<1, N>>>(managed(), freed(), Fixed ? 0 : 0.5F); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

__global__ void oneThread(int *To, const int *From, int X, int Y) {
  if (blockIdx.x * blockDim.x + threadIdx.x == X && blockIdx.y * blockDim.y + threadIdx.y == Y)
    *To = *From;
}
SCENARIO(oneThreadOfMany) {
  oneThread<<<dim3(16, 8), dim3(8, 8)>>>(managed(), freed(), 77, Fixed ? 64 : 41); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

__global__ void tail(int *To, const int *Head, const int *Rest, int Count) {
  for (int I = 0; I < Count; ++I)
    *To += I < 300 ? Head[I % N] : Rest[I % N];
}
SCENARIO(lateInALoop) {
  tail<<<1, 1>>>(managed(), managed(), freed(), Fixed ? 300 : 301); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

__global__ void distance(int *To, const int *Begin, const int *End, int **Kept, bool Read) {
  *Kept = const_cast<int *>(Begin);
  *To = Read ? *Begin : End > Begin ? End - Begin : 0;
}
SCENARIO(comparedAndStored) {
  int *Gone = freed();
  distance<<<1, 1>>>(managed(), Gone, Gone + N, reinterpret_cast<int **>(managed()), !Fixed); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

struct Job {
  int Mode;
  int *To, *Spare;
};
__device__ __noinline__ int *choose(Job Of) {
  switch (Of.Mode) {
  case 3:
  case 8:
    return Of.Spare;
  default:
    return Of.To;
  }
}
__global__ void perform(Job Of) { choose(Of)[threadIdx.x] = 1; }
SCENARIO(memberChosenByAFunction) {
  perform<<<1, N>>>({Fixed ? 4 : 8, managed(), freed()}); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

// Whatever the data says, the read behind the branch is made.
__global__ void gather(int *Data, const int *Table, bool Look) {
  assert(Data[threadIdx.x] >= 0);
  while (Data[threadIdx.x] >= N)
    Data[threadIdx.x] /= 2;
  __syncthreads();
  if (Look)
    Data[threadIdx.x] = Table[Data[threadIdx.x]];
}
SCENARIO(behindABranchOnData) {
  gather<<<1, N>>>(managed(100), freed(), !Fixed); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

__global__ void masked(int *To, const int *Mask, const int *From) {
  if (Mask[threadIdx.x])
    To[threadIdx.x] = From[threadIdx.x];
}
SCENARIO(decidedByData) {
  int *Mask = managed();
  Mask[19] = !Fixed;
  masked<<<1, N>>>(managed(), Mask, freed()); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

// The kernel computes its own condition, so only the write shows.
__global__ void afterCounting(int *Count, int *To) {
  if (atomicAdd(Count, 1) == 5)
    *To = 7;
}
SCENARIO(seenToWrite) {
  int *Count = managed(), *Gone = freed();
  afterCounting<<<1, N>>>(Count, Fixed ? Count + 1 : Gone); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

struct Vectors {
  int Count;
  int *Values, *Old;
};
__global__ void total(const Vectors *In, int *To) {
  if (threadIdx.x < In->Count)
    atomicAdd(To, In->Values[threadIdx.x]);
}
static Vectors vectors() {
  const Vectors Made = {N, managed(1), managed(1)};
  OK(cudaFree(Fixed ? Made.Old : Made.Values));
  return Made;
}
SCENARIO(danglingMember) {
  auto *In = reinterpret_cast<Vectors *>(managed());
  *In = vectors();
  int *To = managed();
  for (int Round = 0; Round < 20; ++Round)
    total<<<1, N>>>(In, To); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}
SCENARIO(danglingOnTheDevice) {
  Vectors *In = nullptr;
  const Vectors Own = vectors();
  OK(cudaMalloc(&In, sizeof Own));
  OK(cudaMemcpy(In, &Own, sizeof Own, cudaMemcpyDefault));
  total<<<1, N>>>(In, managed()); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

struct Node {
  Node *Next;
  int Value;
};
__global__ void length(const Node *First, int *To) {
  int Count = 0;
  for (; First; First = First->Next)
    ++Count;
  *To = Count;
}
SCENARIO(danglingInAList) {
  Node *Nodes[50];
  for (Node *&Each : Nodes)
    Each = reinterpret_cast<Node *>(managed());
  for (int I = 0; I < 49; ++I)
    Nodes[I]->Next = Nodes[I + 1];
  if (Fixed)
    Nodes[48]->Next = nullptr;
  OK(cudaFree(Nodes[49]));
  length<<<1, 1>>>(Nodes[0], managed()); // expect: use-after-free
  OK(cudaDeviceSynchronize());
}

__global__ void viaNumbers(const float *Slot, int *To) {
  const int *From;
  memcpy(&From, Slot, sizeof From);
  *To = *From;
}
SCENARIO(pointerAmongNumbers) {
  int *Slot = managed(), *Values = Fixed ? managed() : ofTheHost();
  std::memcpy(Slot, &Values, sizeof Values);
  viaNumbers<<<1, 1>>>(reinterpret_cast<float *>(Slot), managed()); // expect: wrong-stream-access
  OK(cudaDeviceSynchronize());
}
