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
    "forEach(AddTo{{{0}, {2}}}, {1});",
    "forEach(AddThrough{{{{{0}}}, {2}}}, {1});",
]
#: Each holds up `stream` until `access` is over.
GATES = [
    "{{{{ std::lock_guard<std::mutex> Held(Lock); "
    "CHECK(cudaLaunchHostFunc({stream}, takeLock, nullptr)); {access} }}}}",
    "{{{{ auto *Open = new std::atomic<bool>(false); "
    "CHECK(cudaLaunchHostFunc({stream}, awaitFlag, Open)); {access} *Open = true; }}}}",
]
#: The flag with which the rewritten program is built, and with which it was not analysed.
OTHER_BUILD = "-DOTHER_BUILD=1"

HELPERS = """\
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
"""


def add_hazards(unit: Unit, seed: int) -> None:
    rng = random.Random(seed)
    unit.prelude = HELPERS
    # One route for each program, since a single lost pointer rules out every attach.
    route = rng.choice(LAUNCHES)
    in_helpers = [s for helper in unit.helpers for s in Unit(helper, [], set(), "").statements()]
    for statement in unit.statements():
        # Nothing could report the wrong stream of a pointer that is hidden.
        if statement.kind == "launch" and not statement.breaks and rng.random() < 0.7:
            statement.template = route
        elif statement.kind in ("read", "write") and statement.breaks and rng.random() < 0.5:
            stream = "Stream" if statement in in_helpers else rng.choice([*STREAMS, LEGACY])
            statement.operands += (stream,)
            statement.template = rng.choice(GATES).format(
                stream=f"{{{len(statement.operands) - 1}}}", access=TEMPLATES[statement.kind]
            )
