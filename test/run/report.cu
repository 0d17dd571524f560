// What a finding looks like, and the options that steer where it goes and how
// the run ends.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: standin-nvcc -std=c++17 -I%root %s -o program

#include "test/gpu/Scenario.h"

// RUN: exits 66 %umguard-run -- ./program threeFaults 2>&1 | FileCheck %s --implicit-check-not=finished
// RUN: env STANDIN_CONCURRENT_ACCESS=0 exits 66 %umguard-run -- ./program threeFaults 2>&1 | FileCheck %s
// CHECK:      ERROR: umguard: host-access-while-gpu-active: host reads managed memory while {{.*}}scale<int>{{.*}} may be running
// CHECK-NEXT: Read at offset 8 by the main thread:
// CHECK-NEXT:   #0 third(int const*) {{.*}}report.cu:[[#ACCESS:@LINE+11]]
// CHECK-NEXT:   #1 threeFaults() {{.*}}report.cu:[[#@LINE+18]]
// CHECK:      scale<int>{{.*}} queued on stream {{[0-9]+}} by the main thread, and not waited for:
// CHECK:        threeFaults() {{.*}}report.cu:[[#LAUNCH:@LINE+14]]
// CHECK:      128 {{.*}} of managed memory allocated by the main thread:
// CHECK:        threeFaults() {{.*}}report.cu:[[#ALLOCATION:@LINE+11]]
// CHECK:      Fix: Synchronise before the access
// CHECK:      SUMMARY: umguard: host-access-while-gpu-active {{.*}}report.cu:[[#ACCESS]] in third
// CHECK-NOT:  ERROR

template <typename T> __global__ void scale(T *Values) { Values[2] *= 2; }
static int third(const int *Values) { return Values[2]; }
static void store(int *Values) { Values[0] = 1; }

SCENARIO(threeFaults) {
  int *Values = nullptr, Sum = 0;
  OK(cudaMallocManaged(&Values, Bytes));
  scale<<<1, 1, 0, newStream()>>>(Values);
  for (int Round = 0; Round < 100; ++Round)
    Sum += third(Values);
  store(Values);
  std::free(Values);
  std::puts("finished");
  std::exit(5);
}

// The mapped backing goes on, and so does twin on request. Each line is reported once.
// RUN: exits 66 %umguard-run --backing=mapped -- ./program threeFaults 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALL --implicit-check-not=SUMMARY
// RUN: env UMGUARD_OPTIONS=halt_on_error=0:exitcode=9 exits 9 %umguard-run -- ./program threeFaults 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALL --implicit-check-not=SUMMARY
// ALL: SUMMARY: umguard: host-access-while-gpu-active {{.*}} in third
// ALL: SUMMARY: umguard: host-access-while-gpu-active {{.*}} in store
// ALL: SUMMARY: umguard: managed-dealloc-mismatch {{.*}} in threeFaults
// ALL: finished
// ALL: umguard: 3 findings

// A flag wins over the environment, and 0 keeps the program's own status.
// RUN: env UMGUARD_OPTIONS=exitcode=9 exits 3 %umguard-run --error-exitcode=3 -- ./program threeFaults
// RUN: exits 5 %umguard-run --backing=mapped --error-exitcode=0 -- ./program threeFaults

// RUN: exits 66 %umguard-run --report=report.json -- ./program threeFaults
// RUN: %python -m json.tool report.json | FileCheck %s --check-prefix=JSON
// JSON:      "rule": "host-access-while-gpu-active",
// JSON-NEXT: "severity": "error",
// JSON-NEXT: "file": "{{.*}}report.cu",
// JSON-NEXT: "line": 24,
// JSON:      "notes": [
// JSON-DAG:    "line": 30,
// JSON-DAG:    "line": 29,
// JSON:      "incomplete": []

// RUN: exits 66 %umguard-run --report=report.sarif -- ./program threeFaults
// RUN: %python -m json.tool report.sarif | FileCheck %s --check-prefix=SARIF
// SARIF: "version": "2.1.0"
// SARIF: "ruleId": "host-access-while-gpu-active"
// SARIF: "startLine": 24

// RUN: exits 66 %umguard-run --log-path=log -- ./program threeFaults 2>&1 | count 0
// RUN: sh -c 'cat log.*' | FileCheck %s

// Generated suppressions join the file's own, and hide all that was found.
// RUN: printf '# Mine.' > new.supp
// RUN: exits 66 %umguard-run --gen-suppressions=new.supp -- ./program threeFaults
// RUN: exits 66 %umguard-run --gen-suppressions=new.supp -- ./program threeFaults
// RUN: FileCheck %s --check-prefixes=OWN,NEW --match-full-lines --implicit-check-not=report < new.supp
// RUN: exits 66 %umguard-run --gen-suppressions -- ./program threeFaults 2>&1 | FileCheck %s --check-prefix=NEW
// OWN: # Mine.
// NEW: host-access-while-gpu-active:/report.cu:24$
// NEW: host-access-while-gpu-active:/report.cu:25$
// NEW: managed-dealloc-mismatch:/report.cu:34$
// RUN: exits 5 %umguard-run --suppressions=new.supp -- ./program threeFaults 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=umguard
// RUN: exits 2 %umguard-run --gen-suppressions=report.json -- ./program threeFaults 2>&1 | grep 'would overwrite'

// A suppression hides its own finding alone, and one that hid nothing is named.
// RUN: echo 'host-access-while-gpu-active:^third' > some.supp
// RUN: exits 66 %umguard-run --suppressions=some.supp -- ./program threeFaults 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SOME --implicit-check-not=SUMMARY
// SOME: SUMMARY: {{.*}} in store
// RUN: echo '*:report.cu' > all.supp
// RUN: exits 5 %umguard-run --suppressions=all.supp -- ./program threeFaults 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=umguard
// RUN: exits 5 %umguard-run --backing=mapped '--rules=-host-*,-managed-*' -- ./program threeFaults 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=umguard
// NONE: finished
// RUN: %umguard-run --suppressions=some.supp -- ./program leansOnFree 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: some.supp:1: this suppression hid nothing

// RUN: exits 66 %umguard-run --strict -- ./program leansOnFree 2>&1 | FileCheck %s --check-prefix=STRICT
SCENARIO(leansOnFree) {
  int *Values = managed(), *Scratch = managed();
  add<<<1, N>>>(Values, 2);
  OK(cudaFree(Scratch));
  // STRICT: SUMMARY: umguard: host-access-while-gpu-active {{.*}}report.cu:[[#@LINE+1]]
  EXPECT(Values[0] == 2);
}

// RUN: exits 66 %umguard-run -- ./program unusedBuffer 2>&1 | FileCheck %s --check-prefix=UNUSED
// UNUSED: The work was not given this allocation
SCENARIO(unusedBuffer) {
  int *Used = managed(), *Other = managed();
  add<<<1, N>>>(Used, 2);
  Other[0] = 1;
  OK(cudaDeviceSynchronize());
}

// Each finding names the platforms on which it holds.
// RUN: exits 66 %umguard-run --platform=jetson,linux --report=both.json -- ./program unusedBuffer
// RUN: %python -m json.tool --compact both.json | FileCheck %s --check-prefix=BOTH
// BOTH: "platforms":["jetson"]

__global__ void ignore(const int *) {}
__global__ void readIf(const int *From, int *Count) {
  if (atomicAdd(Count, 1))
    *Count = *From;
}

// A host pointer that the kernel does not use never fails a run.
// RUN: %umguard-run -- ./program unusedHostPointer 2>&1 | FileCheck %s --check-prefix=WARN
// RUN: %umguard-run -- ./program unusedHostPointer fixed 2>&1 | count 0
// WARN: WARNING: umguard: gpu-access-to-pageable: {{.*}} stack memory
// RUN: env STANDIN_PAGEABLE_ACCESS=1 %umguard-run --platform=full -- ./program unusedHostPointer 2>&1 | count 0
SCENARIO(unusedHostPointer) {
  const int OnStack = 0;
  Fixed ? ignore<<<1, 1>>>(&OnStack) : readIf<<<1, 1>>>(&OnStack, managed());
  OK(cudaDeviceSynchronize());
}

// After a finding, twin gives the program what its kernels computed.
// RUN: exits 66 %umguard-run --verbose --halt-on-error=0 -- ./program rightResults 2>&1 | FileCheck %s --check-prefix=RESULTS
// RESULTS: twin backing
// RESULTS: 30 6
// RESULTS: 2 findings
SCENARIO(rightResults) {
  int *Values = managed();
  for (int Round = 0; Round < 3; ++Round) {
    add<<<1, N>>>(Values, 2);
    Values[0] += 8;
  }
  std::fprintf(stderr, "%d %d\n", Values[0], Values[1]);
}

__global__ void answer(volatile int *Flags) {
  while (!Flags[0])
    continue;
  Flags[1] = 1;
}

// Nor does it hang on a kernel that waits for the faulty access.
// RUN: exits 66 %umguard-run --halt-on-error=0 -- ./program handshake 2>&1 | FileCheck %s --check-prefix=SHAKE
// SHAKE: not checked: the host shares pages with a kernel that does not end
// SHAKE: answered 1
SCENARIO(handshake) {
  volatile int *Flags = managed();
  answer<<<1, 1>>>(Flags);
  Flags[0] = 1;
  OK(cudaDeviceSynchronize());
  std::fprintf(stderr, "answered %d\n", Flags[1]);
}
