// RUN: %rewritten %s %t --passes=attach,sync | FileCheck %s
// CHECK: refused: cannot attach 'copied': 'cudaMemcpy' uses it on the default stream
// CHECK: refused: cannot attach 'shared': several streams use it
// CHECK: refused: cannot attach 'lent': its address is given away
// CHECK: refused: cannot attach 'stored':
// CHECK: refused: cannot attach 'pool': it serves as a pool
// CHECK: refused: cannot attach 'ported': code that this build leaves out
// CHECK: refused: cannot attach 'retried': on a path that was not followed, such as one after an error
// CHECK: 0 violations left
#include <thread>
#include <vector>

__global__ void bump(int *p) { ++*p; }
__global__ void add(int *a, const int *b) { *a += *b; }
__global__ void keep(int **slot, int *p) { *slot = p; }
void closedLibrary(int *);

int *scratch;
cudaStream_t busy, own;

// CHECK-LABEL: void hostOnly(
// CHECK: cudaMallocManaged(&log, 4, cudaMemAttachHost /* only the CPU uses it */);
// CHECK-NOT: umguard::
void hostOnly() {
  int *log;
  cudaMallocManaged(&log, 4);
  bump<<<1, 1, 0, busy>>>(scratch);
  *log = 1;
  cudaDeviceSynchronize();
}

// CHECK-LABEL: int oneStream(
// CHECK: cudaMallocManaged(&p, 4, cudaMemAttachHost);
// CHECK-NEXT: // Only 'own' uses 'p'
// CHECK-NEXT: umguard::attachToStream(p, own);
// CHECK-NEXT: umguard::syncStreamIfLimited(own);
// CHECK-NOT: umguard::
int oneStream() {
  int *p;
  cudaMallocManaged(&p, 4, cudaMemAttachGlobal);
  bump<<<1, 1, 0, busy>>>(scratch);
  bump<<<1, 1, 0, own>>>(p);
  cudaStreamSynchronize(own);
  const int seen = *p;
  cudaDeviceSynchronize();
  return seen;
}

// The helper serves a kernel's memory too, so its call takes the attach.
// CHECK-LABEL: int *allocate(
// CHECK-NOT: ttach
// CHECK: int *table = allocate();
// CHECK-NEXT: // Only the CPU uses 'table'
// CHECK-NEXT: umguard::attachToHost(table);
int *allocate() {
  int *p;
  cudaMallocManaged(&p, 4);
  return p;
}
void throughHelper() {
  int *table = allocate();
  int *data = allocate();
  bump<<<1, 1>>>(data);
  *table = 1;
  cudaDeviceSynchronize();
}

// CHECK-LABEL: void refused(
// CHECK-NOT: ttach
void refused() {
  int *copied, *shared, *lent, *stored, *pool, **slot, plain;
  cudaMallocManaged(&copied, 4);
  cudaMallocManaged(&shared, 4);
  cudaMallocManaged(&lent, 4);
  cudaMallocManaged(&stored, 4);
  cudaMallocManaged(&pool, 1024);
  cudaMalloc(&slot, sizeof(int *));
  cudaMemcpy(&plain, copied, 4, cudaMemcpyDeviceToHost);
  closedLibrary(lent);
  bump<<<1, 1, 0, busy>>>(shared);
  bump<<<1, 1, 0, own>>>(copied);
  keep<<<1, 1, 0, own>>>(slot, stored);
  add<<<1, 1, 0, own>>>(pool, pool + 128);
  cudaDeviceSynchronize();
  bump<<<1, 1, 0, own>>>(shared);
  cudaDeviceSynchronize();
  bump<<<1, 1, 0, own>>>(scratch);
  bump<<<1, 1, 0, busy>>>(scratch);
  cudaStreamSynchronize(own);
  *copied = 1;
  bump<<<1, 1, 0, own>>>(scratch);
  cudaStreamSynchronize(own);
  cudaStreamSynchronize(busy);
  bump<<<1, 1>>>(scratch);
  *shared = 1;
  *lent = 1;
  *stored = 1;
  *pool = 1;
  cudaDeviceSynchronize();
}

void usedInSkippedCode() {
  int *ported, *retried;
  cudaMallocManaged(&ported, 4);
  cudaMallocManaged(&retried, 4);
  bump<<<1, 1, 0, busy>>>(scratch);
  *ported = 1;
  *retried = 1;
#ifdef FOR_JETSON
  bump<<<1, 1>>>(ported);
#endif
  if (cudaDeviceSynchronize() != cudaSuccess)
    bump<<<1, 1>>>(retried);
}

// CHECK-LABEL: void worker(
// CHECK: cudaMallocManaged(&p, 4, cudaMemAttachHost);
// CHECK: cudaStreamCreate(&s);
// CHECK-NEXT: // Only 's' uses 'p'
// CHECK-NEXT: umguard::attachToStream(p, s);
void worker() {
  int *p;
  cudaStream_t s;
  cudaMallocManaged(&p, 4);
  *p = 0;
  cudaStreamCreate(&s);
  bump<<<1, 1, 0, s>>>(p);
  cudaStreamSynchronize(s);
  *p += 1;
  cudaFree(p);
  cudaStreamDestroy(s);
}

int main(int argc, char **) {
  cudaMalloc(&scratch, 4);
  cudaStreamCreateWithFlags(&busy, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  hostOnly();
  oneStream();
  throughHelper();
  refused();
  usedInSkippedCode();
  std::vector<std::thread> workers;
  for (int i = 0; i < argc + 1; ++i)
    workers.emplace_back(worker);
  for (std::thread &one : workers)
    one.join();
}
