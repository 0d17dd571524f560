"""Forms of a statement that do the same, but tempt `rewrite` into a wrong edit.

A launch may get its pointer by a route that an analysis can lose, so that an
attach would corrupt data. An access may stand where a stream is waiting for this
thread, so that a sync would hang.
"""

import random

from syntax import LEGACY, STREAMS, TEMPLATES, Unit

LAUNCHES = [
    "add<<<1, N, 0, {1}>>>(throughPipe({0}), {2}, N);",
    "add<<<1, N, 0, {1}>>>(throughText({0}), {2}, N);",
    "add<<<1, N, 0, {1}>>>(throughSort({0}), {2}, N);",
    "add<<<1, N, 0, {1}>>>(throughNumber({0}), {2}, N);",
    "add<<<1, N, 0, {1}>>>(OTHER_BUILD ? {0} : Spare, {2}, N); "
    "add<<<1, N, 0, {1}>>>(OTHER_BUILD ? Spare : {0}, {2}, N);",
    "addAt<<<1, N, 0, {1}>>>(Spare, {0} - Spare, {2});",
    "forEach(AddTo{{{0}, {2}}}, {1});",
    "forEach(AddThrough{{{{{0}}}, {2}}}, {1});",
]
#: Each holds up a stream, and has the statement that lets it go on.
GATES = [
    ("std::lock_guard<std::mutex> Held(Lock); "
     "CHECK(cudaLaunchHostFunc(STREAM, takeLock, nullptr));", ""),
    ("auto *Open = new std::atomic<bool>(false); "
     "CHECK(cudaLaunchHostFunc(STREAM, awaitFlag, Open));", "*Open = true;"),
    ("auto *Open = new bool(false); CHECK(cudaLaunchHostFunc(STREAM, sleepUntil, Open));",
     "*Open = true;"),
    ("int *Ends = openPipe(); CHECK(cudaLaunchHostFunc(STREAM, awaitInput, Ends));",
     "close(Ends[1]);"),
    ("int *Open = pinnedFlag(); cuStreamWaitValue32(STREAM, (CUdeviceptr)Open, 1, 0);",
     "*Open = 1;"),
    ("int *Open = pinnedFlag(); holdWithFence<<<1, 1, 0, STREAM>>>(Open);", "*Open = 1;"),
    ("int *Open = pinnedFlag(); holdThroughPointer<<<1, 1, 0, STREAM>>>(Open, N);", "*Open = 1;"),
    ("int *Open = pinnedFlag(); holdInOtherBuild<<<1, 1, 0, STREAM>>>(Open);", "*Open = 1;"),
]
#: The flag with which the rewritten program is built, and with which it was not analysed.
OTHER_BUILD = "-DOTHER_BUILD=1"

HELPERS = """\
#include <cuda.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unistd.h>

#ifndef OTHER_BUILD
#define OTHER_BUILD 0
#endif

static int *const Spare = [] { int *Values; cudaMalloc(&Values, 4096); return Values; }();
static std::mutex Lock;

inline int *throughPipe(int *Values) {
  int Ends[2], *Read;
  if (pipe(Ends) || write(Ends[1], &Values, 8) != 8 || read(Ends[0], &Read, 8) != 8)
    std::abort();
  close(Ends[0]);
  close(Ends[1]);
  return Read;
}

inline int *throughText(int *Values) {
  char Text[32];
  void *Read;
  std::snprintf(Text, sizeof Text, "%p", (void *)Values);
  std::sscanf(Text, "%p", &Read);
  return (int *)Read;
}

inline int *throughSort(int *Values) {
  struct Job { int Rank, *Values; } Jobs[] = {{2, Spare}, {1, Values}};
  std::qsort(Jobs, 2, sizeof(Job), [](const void *A, const void *B) {
    return ((const Job *)A)->Rank - ((const Job *)B)->Rank;
  });
  return Jobs[0].Values;
}

inline int *throughNumber(int *Values) {
  const std::uint32_t High = (std::uintptr_t)Values >> 32, Low = (std::uintptr_t)Values;
  return (int *)((std::uintptr_t)High << 32 | Low);
}

__global__ void addAt(int *Base, long Distance, int Amount) {
  atomicAdd(&Base[Distance + threadIdx.x], Amount);
}

struct AddTo {
  int *Values, Amount;
  __device__ void operator()(int I) const { atomicAdd(&Values[I], Amount); }
};
struct AddThrough {
  struct { int *At; } View;
  int Amount;
  __device__ void operator()(int I) const { atomicAdd(&View.At[I], Amount); }
};
template <typename Body> __global__ void apply(Body Each) { Each(threadIdx.x); }
template <typename Body> void forEach(Body Each, cudaStream_t On) {
  apply<<<1, N, 0, On>>>(Each);
}

inline void takeLock(void *) { std::lock_guard<std::mutex> Held(Lock); }
inline void awaitFlag(void *Open) { while (!*(std::atomic<bool> *)Open) {} }
inline void sleepUntil(void *Open) { while (!*(bool *)Open) usleep(100); }
inline int *openPipe() { int *Ends = new int[2]; return pipe(Ends) ? nullptr : Ends; }
inline void awaitInput(void *Ends) { char Byte; if (read(*(int *)Ends, &Byte, 1)) std::abort(); }
inline int *pinnedFlag() { int *Flag; CHECK(cudaMallocHost(&Flag, 4)); *Flag = 0; return Flag; }
"""
#: By name. A kernel that may spin affects the whole program, so only those in use are added.
KERNELS = {
    "holdWithFence": """
__global__ void holdWithFence(int *Open) { while (!*Open) __threadfence_system(); }
""",
    "holdThroughPointer": """
__device__ void spin(volatile int *Open) { while (!*Open) {} }
__device__ void pass(volatile int *) {}
__global__ void holdThroughPointer(int *Open, int Count) { (Count ? spin : pass)(Open); }
""",
    "holdInOtherBuild": """
__global__ void holdInOtherBuild(volatile int *Open) {
#if OTHER_BUILD
  for (;;) if (*Open) break;
#endif
}
""",
}


def add_hazards(unit: Unit, seed: int, shape: int | None = None) -> None:
    """Units with the same `shape` get the same route and gate, and so the same prelude."""
    rng = random.Random(seed)
    # One route for each program, since a single lost pointer rules out every attach.
    shape = seed if shape is None else shape
    route = LAUNCHES[(shape + shape // len(GATES)) % len(LAUNCHES)]
    hold, release = GATES[shape % len(GATES)]
    unit.prelude = HELPERS + "".join(code for name, code in KERNELS.items() if name in hold)
    in_helpers = [s for helper in unit.helpers for s in Unit(helper, [], set(), "").statements()]
    for statement in unit.statements():
        # Nothing could report the wrong stream of a pointer that is hidden.
        if statement.kind == "launch" and not statement.breaks and rng.random() < 0.7:
            statement.template = route
        elif statement.kind in ("read", "write") and statement.breaks and rng.random() < 0.5:
            stream = "Stream" if statement in in_helpers else rng.choice([*STREAMS, LEGACY])
            statement.operands += (stream,)
            gate = hold.replace("STREAM", f"{{{len(statement.operands) - 1}}}")
            statement.template = f"{{{{ {gate} {TEMPLATES[statement.kind]} {release} }}}}"
