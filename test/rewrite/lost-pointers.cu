// Memory whose pointer comes back by a route that no analysis follows is not
// attached, and is pinned only together with every release.
// RUN: exits 1 %umguard rewrite --passes=attach --explain %s 2>&1 >/dev/null \
// RUN:   | FileCheck %s --implicit-check-not=': edit: '
// RUN: exits 1 %umguard rewrite --passes=pin --explain %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PIN

#include <cstdio>
#include <unistd.h>

__global__ void bump(int *Base, long At) { ++Base[At]; }
cudaStream_t Busy, Own;
int *Other;

void throughDistance() {
  int *Far;
  cudaMallocManaged(&Far, 4);
  *Far = 1;
  // CHECK: :[[@LINE-1]]:{{.*}} cannot attach 'Far': its distance from other memory
  bump<<<1, 1, 0, Own>>>(Other, Far - Other);
}

void throughText() {
  int *Printed;
  cudaMallocManaged(&Printed, 4);
  *Printed = 1;
  // CHECK: :[[@LINE-1]]:{{.*}} cannot attach 'Printed': its address is given away
  char Text[32];
  void *Back;
  snprintf(Text, sizeof Text, "%p", Printed);
  sscanf(Text, "%p", &Back);
  cudaMemsetAsync(Back, 0, 4, Own);
}

constexpr bool Overlap = true;

void onChosenStream() {
  int *Chosen;
  cudaMallocManaged(&Chosen, 4);
  *Chosen = 1;
  // CHECK: :[[@LINE-1]]:{{.*}} cannot attach 'Chosen': code that this build leaves out
  bump<<<1, 1, 0, Overlap ? Own : 0>>>(Chosen, 0);
}

#ifdef SERIAL
#define STREAM 0
#else
#define STREAM Own
#endif

void onStreamOfMacro() {
  int *Named;
  cudaMallocManaged(&Named, 4);
  *Named = 1;
  // CHECK: :[[@LINE-1]]:{{.*}} cannot attach 'Named': code that this build leaves out
  bump<<<1, 1, 0, STREAM>>>(Named, 0);
}

void throughPipe() {
  int *Sent;
  cudaMallocManaged(&Sent, 4);
  // PIN: cannot pin 'Sent': code that was not analysed may free it
  *Sent = 1;
  // CHECK: :[[@LINE-1]]:{{.*}} cannot attach 'Sent': its address is given away
  void *Back;
  write(4, &Sent, sizeof Sent);
  read(3, &Back, sizeof Back);
  cudaFree(Back);
}

void inspected() {
  int *Asked;
  cudaMallocManaged(&Asked, 4);
  // CHECK: :[[@LINE-1]]:{{.*}}: edit: allocate 'Asked' for the host
  *Asked = 1;
  // PIN: :[[@LINE-1]]:{{.*}} cannot pin 'Asked': the program asks CUDA about it
  cudaPointerAttributes Kind;
  cudaPointerGetAttributes(&Kind, Asked);
}

int main() {
  cudaStreamCreate(&Busy);
  cudaStreamCreate(&Own);
  cudaMalloc(&Other, 4);
  bump<<<1, 1, 0, Busy>>>(Other, 0);
  throughDistance();
  throughText();
  cudaStreamSynchronize(Own);
  onChosenStream();
  cudaStreamSynchronize(Own);
  onStreamOfMacro();
  inspected();
  throughPipe();
}
