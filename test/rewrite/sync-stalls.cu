// Each of these launches may be waiting for the CPU when it makes its access.
// RUN: exits 1 %umguard rewrite --passes=sync --explain %s 2>&1 >/dev/null \
// RUN:   | FileCheck %s --implicit-check-not=': edit: '

// The fixes that `check` suggests have the same proof.
// RUN: exits 1 %umguard check %s | grep -c 'fix:' | FileCheck %s --check-prefix=FIXES
// FIXES: {{^2$}}

#include <unistd.h>

int *Data, *Go;
volatile int Ready;
bool Done;

__global__ void withFence(int *Go) {
  while (!*Go)
    __threadfence_system();
}
__global__ void answering(int *Go) {
  while (*Go != 2) {
    if (*Go == 1)
      *Go = 0;
    __threadfence_system();
  }
}
__global__ void inPtx(int *Go) {
  asm volatile("{ .reg .pred q; .reg .u32 t; L: ld.volatile.u32 t, [%0]; "
               "setp.eq.u32 q, t, 0; @q bra L; }" ::"l"(Go));
}
__global__ void onOneArchitecture(volatile int *Go) {
#if __CUDA_ARCH__ >= 900
  for (;;)
    if (*Go)
      break;
#endif
}
__device__ void await(volatile int *Go) {
  while (!*Go) {
  }
}
__global__ void inOtherBuild(int *Go) {
#ifdef HANDSHAKE
  await(Go);
#endif
}
extern __device__ void elsewhere(int *Go);
__global__ void callsUnseen(int *Go) { elsewhere(Go); }
__global__ void unseen(int *Go);
__global__ void counted(int *Count) {
  for (int I = 0; I < *Count; ++I)
    __syncthreads();
}

void reads(void *) { (void)read(0, &Done, 1); }
void sleeps(void *) {
  while (!Done)
    usleep(10);
}
void counts(void *) {
  for (int Spins = 0; !Ready; ++Spins) {
  }
}
void noBody(void *);
void callsNoBody(void *) { noBody(nullptr); }
void signals(void *) { Ready = 1; }

#define BEHIND(Function)                                                       \
  cudaLaunchHostFunc(0, Function, nullptr);                                    \
  counted<<<1, 1>>>(Go)

int main(int Scenario, char **) {
  cudaMallocManaged(&Data, 4);
  cudaMallocHost(&Go, 4);
  switch (Scenario) {
  case 1: withFence<<<1, 1>>>(Go); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} 'withFence' may be waiting for the CPU
  case 2: answering<<<1, 1>>>(Go); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} 'answering' may be waiting for the CPU
  case 3: inPtx<<<1, 1>>>(Go); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} 'inPtx' may be waiting for the CPU
  case 4: onOneArchitecture<<<1, 1>>>(Go); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} 'onOneArchitecture' may be waiting for the CPU
  case 5: inOtherBuild<<<1, 1>>>(Go); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} 'inOtherBuild' may be waiting for the CPU
  case 6: callsUnseen<<<1, 1>>>(Go); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} 'callsUnseen' has code without a body
  case 7: unseen<<<1, 1>>>(Data); return *Data = 1;
    // CHECK: :[[@LINE-1]]:{{.*}} 'unseen' has code without a body
  case 8: BEHIND(reads); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} a host function {{.*}} may be waiting
  case 9: BEHIND(sleeps); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} a host function {{.*}} may be waiting
  case 10: BEHIND(counts); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} a host function {{.*}} may be waiting
  case 11: BEHIND(noBody); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} a host function {{.*}} may be waiting
  case 12: BEHIND(callsNoBody); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}} a host function {{.*}} may be waiting

  // These wait for nobody. The CPU has no way to tell this `unseen` anything.
  case 13: BEHIND(signals); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}}: edit: wait for 'counted'
  case 14: unseen<<<1, 1>>>(Data); return *Data;
    // CHECK: :[[@LINE-1]]:{{.*}}: edit: wait for 'unseen'
  }
}
