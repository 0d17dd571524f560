// The failure of a call is followed where the program recovers from it.
//
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <new>

static bool succeeded(cudaError_t status) {
  if (status == cudaSuccess)
    return true;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  cudaGetLastError();
  return false;
}

static int *tryPinned() {
  int *p;
  return succeeded(cudaMallocHost(&p, 64)) ? p : nullptr;
}

static int *pinnedOrThrow() {
  int *p;
  if (cudaMallocHost(&p, 64) != cudaSuccess)
    throw std::bad_alloc();
  return p;
}

void throughHelpers_bad() {
  int *p = tryPinned();
  if (!p)
    p = managed();
  idle<<<1, 1>>>();
  *p = 1; // expect: host-access-while-gpu-active
}

void throughAnException_bad() {
  int *p;
  try {
    p = pinnedOrThrow();
  } catch (const std::bad_alloc &) {
    p = managed();
  }
  idle<<<1, 1>>>();
  *p = 1; // expect: host-access-while-gpu-active
}

void byTheNullPointer_bad() {
  int *p = nullptr;
  cudaMallocManaged(&p, 64);
  if (p == nullptr)
    p = (int *)malloc(64);
  work<<<1, 1>>>(p); // expect: gpu-access-to-pageable
}

namespace {
struct Buffer {
  Buffer() {
    onDevice = cudaMalloc(&data, 64) == cudaSuccess;
    if (!onDevice)
      data = new int[16];
  }
  int *data;
  bool onDevice;
};
} // namespace

void flagInAMember_bad() {
  const Buffer buffer;
  work<<<1, 1>>>(buffer.data); // expect: gpu-access-to-pageable
}

void flagInAMember_ok() {
  const Buffer buffer;
  if (buffer.onDevice) {
    work<<<1, 1>>>(buffer.data);
    cudaFree(buffer.data);
  } else {
    *buffer.data += 1;
    delete[] buffer.data;
  }
}

void theCpuTakesOver_bad() {
  int *data = managed(), *scratch;
  work<<<1, 1>>>(data);
  if (cudaMalloc(&scratch, 64) == cudaSuccess)
    work<<<1, 1>>>(scratch);
  else
    *data += 1; // expect: host-access-while-gpu-active
}

void evictAndTryAgain_bad() {
  int *cache = managed(), *p;
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (cudaMalloc(&p, 64) == cudaSuccess)
      break;
    if (attempt == 0)
      cudaFree(cache);
  }
  *cache = 1; // expect: use-after-free
}

void aFailedLaunchIsNotPending_ok(int threads) {
  int *data = managed();
  work<<<1, threads>>>(data);
  if (succeeded(cudaGetLastError()))
    cudaDeviceSynchronize();
  else
    *data += 1;
  *data += 1;
}

int cleansUpAndGivesUp_ok() {
  int *a = managed(), *b;
  if (cudaMallocManaged(&b, 64) != cudaSuccess) {
    cudaFree(a);
    return 1;
  }
  *a = *b = 1;
  return 0;
}

void complainsAndGoesOn_ok() {
  int *p = nullptr, *q = managed();
  if (cudaMallocManaged(&p, 64) != cudaSuccess)
    puts("no memory");
  work<<<1, 1>>>(p);
  if (cudaGetLastError() != cudaSuccess)
    puts("no launch");
  else
    cudaDeviceSynchronize();
  *q = 1;
}

void oneOtherCode_bad() {
  int *p;
  if (cudaMallocManaged(&p, 64) == cudaErrorNotSupported)
    p = new int[16];
  work<<<1, 1>>>(p); // expect: gpu-access-to-pageable
}

void everyOtherCode_bad() {
  int *p;
  switch (cudaMallocHost(&p, 64)) {
  case cudaSuccess:
    break;
  case cudaErrorMemoryAllocation:
    exit(1);
  default:
    p = managed();
  }
  idle<<<1, 1>>>();
  *p = 1; // expect: host-access-while-gpu-active
}

void smallerBlocks_ok() {
  int *p = managed();
  work<<<1, 1024>>>(p);
  if (cudaGetLastError() == cudaErrorLaunchOutOfResources)
    work<<<4, 256>>>(p);
  cudaDeviceSynchronize();
  *p = 1;
}

static int *whereThereIsRoom(bool &hasGpu) {
  int count = 0;
  hasGpu = cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
  return hasGpu ? managed() : (int *)malloc(64);
}

void withoutAGpu_bad() {
  bool hasGpu;
  cudaFree(whereThereIsRoom(hasGpu)); // expect: managed-dealloc-mismatch
}

void withoutAGpu_ok() {
  bool hasGpu;
  int *p = whereThereIsRoom(hasGpu);
  hasGpu ? (void)cudaFree(p) : free(p);
}

int cleansUpTwice_bad() {
  int *a = managed(), *b;
  if (cudaMallocManaged(&b, 64) != cudaSuccess) {
    cudaFree(a);
    goto failed;
  }
  return 0;
failed:
  cudaFree(a); // expect: use-after-free
  return 1;
}

void lastWords_bad() {
  int *step = managed(), *scratch;
  work<<<1, 1>>>(step);
  if (cudaMalloc(&scratch, 64) != cudaSuccess) {
    fprintf(stderr, "no memory in step %d\n", *step); // expect: host-access-while-gpu-active
    exit(1);
  }
  cudaDeviceSynchronize();
}

int afterACrash_bad() {
  int *p = managed();
  work<<<1, 1>>>(p);
  if (cudaDeviceSynchronize() != cudaSuccess) {
    fprintf(stderr, "the input was %d\n", *p);
    delete[] p; // expect: managed-dealloc-mismatch
    return 1;
  }
  cudaFree(p);
  return 0;
}

int oneLabelCleansUp_ok() {
  int *a = nullptr, *b = nullptr;
  if (cudaMallocManaged(&a, 64) || cudaMallocManaged(&b, 64))
    goto failed;
  work<<<1, 1>>>(a);
  if (cudaGetLastError() || cudaDeviceSynchronize())
    goto failed;
  return *a + *b;
failed:
  cudaFree(b);
  cudaFree(a);
  return -1;
}

// A fatal error that the caller may hook is no recovery.
void (*onFatalError)();
static bool failed;
static void fatal() {
  failed = true;
  if (onFatalError)
    onFatalError();
  else
    abort();
}

void givesUpUnlessHooked_ok() {
  int *p = managed(), *scratch;
  work<<<1, 1>>>(p);
  if (cudaMalloc(&scratch, 64) != cudaSuccess)
    fatal();
  else
    cudaDeviceSynchronize();
  p[0] = 1;
}

void noSecondDevice_bad() {
  int *p = managed();
  work<<<1, 1>>>(p);
  if (cudaSetDevice(1) != cudaSuccess)
    p[0] = 1; // expect: host-access-while-gpu-active
  cudaSetDevice(0);
  cudaDeviceSynchronize();
}

void statusPicksStream_bad() {
  int *p = managed();
  cudaStream_t urgent = nullptr, usual = stream(cudaStreamNonBlocking);
  const bool made = cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -1) == cudaSuccess;
  work<<<1, 1, 0, made ? urgent : usual>>>(p);
  cudaStreamSynchronize(urgent);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void statusPicksStream_ok() {
  int *p = managed();
  cudaStream_t urgent = nullptr, usual = stream(cudaStreamNonBlocking);
  const bool made = cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -1) == cudaSuccess;
  work<<<1, 1, 0, made ? urgent : usual>>>(p);
  cudaStreamSynchronize(made ? urgent : usual);
  p[0] = 1;
}

void failureSkipsWait_bad() {
  int *p = managed(), *scratch;
  work<<<1, 1>>>(p);
  if (cudaMalloc(&scratch, 64) == cudaSuccess) {
    work<<<1, 1>>>(scratch);
    cudaDeviceSynchronize();
  }
  p[0] = 1; // expect: host-access-while-gpu-active
}

void noPeerAccess_bad() {
  int *p = managed();
  work<<<1, 1>>>(p);
  if (cudaDeviceEnablePeerAccess(1, 0) != cudaSuccess)
    p[0] = 1; // expect: host-access-while-gpu-active
  cudaDeviceSynchronize();
}

namespace {
struct Tally {
  int *count = managed();
  ~Tally() {
    printf("%d\n", *count); // expect: host-access-while-gpu-active
  }
};
struct PatientTally {
  int *count = managed();
  ~PatientTally() {
    cudaDeviceSynchronize();
    printf("%d\n", *count);
  }
};
template <class Counter> void countOrThrow() {
  Counter tally;
  int *scratch;
  work<<<1, 1>>>(tally.count);
  if (cudaMalloc(&scratch, 64) != cudaSuccess)
    throw 1;
  cudaDeviceSynchronize();
}
} // namespace

void destructorOnFailure_bad() { countOrThrow<Tally>(); }
void destructorOnFailure_ok() { countOrThrow<PatientTally>(); }

// A call that has no usual cause to fail is not ruled out either.
void rareFailure_bad() {
  int *p = managed();
  const cudaEvent_t done = event();
  work<<<1, 1>>>(p);
  if (cudaEventRecord(done) == cudaSuccess)
    cudaEventSynchronize(done);
  p[0] = 1; // expect: incomplete
}
void rareFailure_ok() {
  int *p = managed();
  const cudaEvent_t done = event();
  work<<<1, 1>>>(p);
  if (cudaEventRecord(done) == cudaSuccess)
    cudaEventSynchronize(done);
  else
    cudaDeviceSynchronize();
  p[0] = 1;
}

namespace {
void (*forgiving)(), (*neverSet)();
template <auto &hook> void complain() {
  if (hook)
    hook();
  else
    abort();
}
template <auto &hook> int *launchWithScratch() {
  int *p = managed(), *scratch;
  work<<<1, 1>>>(p);
  if (cudaMalloc(&scratch, 64) != cudaSuccess)
    complain<hook>();
  else
    cudaDeviceSynchronize();
  return p;
}
} // namespace

void hookLetsItGoOn_bad() {
  forgiving = [] { puts("no scratch"); };
  *launchWithScratch<forgiving>() = 1; // expect: host-access-while-gpu-active
}
void noHook_ok() { *launchWithScratch<neverSet>() = 1; }
