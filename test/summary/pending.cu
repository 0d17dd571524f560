// RUN: print-summaries %s | FileCheck %s --match-full-lines
// The numbers are lines within each function.
#include <mutex>

__managed__ int value;
__global__ void work() {}
void mayThrow();

// CHECK: launches: leaves-work
// CHECK-NEXT: waits: waits
// CHECK-NEXT: touches: must=0
void launches() { work<<<1, 1>>>(); }
void waits() { cudaDeviceSynchronize(); }
void touches() { ++value; }

// CHECK-NEXT: throughCallees: candidates=3 waits
void throughCallees() {
  touches();
  launches();
  touches();
  waits();
  touches();
}

// CHECK-NEXT: onOnePath: must=4 candidates=4 leaves-work
void onOnePath(bool wait) {
  launches();
  if (wait)
    waits();
  ++value;
}

// CHECK-NEXT: nextIteration: must=2 candidates=2 waits
void nextIteration(int n) {
  for (int i = 0; i < n; ++i) {
    ++value;
    launches();
  }
  waits();
}

// CHECK-NEXT: sameStream: must=3,6 candidates=6 leaves-work
struct Streams { cudaStream_t a, b; };
void sameStream(Streams &s) {
  work<<<1, 1, 0, s.a>>>();
  cudaStreamSynchronize(s.a);
  ++value;
  work<<<1, 1, 0, s.a>>>();
  cudaStreamSynchronize(s.b);
  ++value;
}

// CHECK-NEXT: blockingCopy: must=3 waits
void blockingCopy(int *to, int *from) {
  launches();
  cudaMemcpy(to, from, 4, cudaMemcpyDeviceToHost);
  ++value;
}

// CHECK-NEXT: otherDevice: must=4 candidates=4 leaves-work
void otherDevice() {
  launches();
  cudaSetDevice(1);
  waits();
  ++value;
}

// CHECK-NEXT: unwinds: waits throws-with-work
// CHECK-NEXT: catches: must=4 candidates=4 leaves-work throws-with-work
void unwinds() { launches(), mayThrow(), waits(); }
void catches() {
  try {
    unwinds();
  } catch (...) {
    ++value;
  }
}

// CHECK-NEXT: recurses: must=3 candidates=3 leaves-work
void recurses(int n) {
  if (n > 0)
    recurses(n - 1);
  ++value;
  launches();
}

// Calls whose pointers come from out of view reach only what their types allow.
struct Logger { virtual void flush(); };
struct Solver { virtual void step(); };
struct Tuned : Solver { void step() override; };
__global__ void advance() {}
void Logger::flush() {}
void Solver::step() {}
void Tuned::step() { advance<<<1, 1>>>(); }
Logger *logger();
Solver *solver();
void (*hook())(const char *);

// CHECK: unrelatedClass:{{$}}
void unrelatedClass() { logger()->flush(); }
// CHECK: derivedClass: leaves-work
void derivedClass() { solver()->step(); }
// CHECK: plainPointer:{{$}}
void plainPointer() { hook()("done"); }

// CHECK: launchesOnce: leaves-work throws-with-work
void launchesOnce() {
  static std::once_flag flag;
  std::call_once(flag, launches);
}
