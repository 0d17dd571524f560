// RUN: %rewritten %s %t --passes=attach,sync | FileCheck %s
// CHECK: 0 violations left
#include <utility>

__global__ void bump(int *p) { ++p[threadIdx.x]; }

void fill(int *p, int n) {
  for (int i = 0; i < n; ++i)
    p[i] = i;
}

// CHECK-LABEL: void doubleBuffer(
// CHECK: cudaMallocManaged(&frames[k]
// CHECK: umguard::attachToStream(frames[k], streams[k]);
// CHECK-NEXT: umguard::syncStreamIfLimited(streams[k]);
// CHECK: cudaStreamSynchronize(streams[k]);
// CHECK-NEXT: fill(frames[k], 32);
// CHECK-NOT: umguard::
void doubleBuffer(int rounds) {
  int *frames[2];
  cudaStream_t streams[2];
  for (int k = 0; k < 2; ++k)
    cudaStreamCreate(&streams[k]);
  for (int k = 0; k < 2; ++k)
    cudaMallocManaged(&frames[k], 128);
  for (int round = 0; round < rounds; ++round) {
    const int k = round & 1;
    cudaStreamSynchronize(streams[k]);
    fill(frames[k], 32);
    bump<<<1, 32, 0, streams[k]>>>(frames[k]);
  }
  cudaDeviceSynchronize();
}

// The program lacks the wait for the slot's own stream too.
// CHECK-LABEL: void ring(
// CHECK: umguard::attachToStream(slot.data, slot.stream);
// CHECK: cudaStreamSynchronize(slots[round % 3].stream);
// CHECK-NEXT: *slots[round % 3].data = round;
struct Slot {
  int *data;
  cudaStream_t stream;
};
void ring(int rounds) {
  Slot slots[3];
  for (Slot &slot : slots) {
    cudaStreamCreate(&slot.stream);
    cudaMallocManaged(&slot.data, 128);
  }
  for (int round = 0; round < rounds; ++round) {
    *slots[round % 3].data = round;
    bump<<<1, 32, 0, slots[round % 3].stream>>>(slots[round % 3].data);
  }
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void crossed(
// CHECK-NOT: attach
void crossed(int rounds) {
  int *frames[2];
  cudaStream_t streams[2];
  for (int k = 0; k < 2; ++k) {
    cudaStreamCreate(&streams[k]);
    cudaMallocManaged(&frames[k], 128);
  }
  for (int round = 0; round < rounds; ++round) {
    fill(frames[round & 1], 32);
    bump<<<1, 32, 0, streams[round / 2 & 1]>>>(frames[round & 1]);
  }
  cudaDeviceSynchronize();
}

void exchange(int **pair) { std::swap(pair[0], pair[1]); }

void changeStreams(int rounds) {
  int *swapped[2], *lent[2];
  cudaStream_t streams[2];
  for (int k = 0; k < 2; ++k) {
    cudaStreamCreate(&streams[k]);
    cudaMallocManaged(&swapped[k], 128);
    cudaMallocManaged(&lent[k], 128);
  }
  for (int round = 0; round < rounds; ++round) {
    const int k = round & 1;
    fill(swapped[k], 32);
    fill(lent[k], 32);
    bump<<<1, 32, 0, streams[k]>>>(swapped[k]);
    bump<<<1, 32, 0, streams[k]>>>(lent[k]);
    std::swap(swapped[0], swapped[1]);
    exchange(lent);
  }
  cudaDeviceSynchronize();
}

// The second round pairs each buffer with its neighbour's stream.
struct Task {
  int *input;
  cudaStream_t queue;
};
Task pairUp(int *p, cudaStream_t s) { return {p, s}; }
void regrouped(int rounds) {
  Task tasks[2];
  for (Task &task : tasks) {
    cudaStreamCreate(&task.queue);
    cudaMallocManaged(&task.input, 128);
  }
  for (int round = 0; round < rounds; ++round) {
    *tasks[round & 1].input = round;
    const Task next = pairUp(tasks[round & 1].input, tasks[round / 2 & 1].queue);
    bump<<<1, 32, 0, next.queue>>>(next.input);
  }
  cudaDeviceSynchronize();
}

// CHECK-LABEL: int main(
int main(int argc, char **) {
  doubleBuffer(argc);
  ring(argc);
  crossed(argc);
  changeStreams(argc);
  regrouped(argc);
}
