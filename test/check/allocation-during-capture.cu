// REQUIRES: nvcc
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <mutex>
#include <thread>

namespace {
struct Capture {
  explicit Capture(cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    cudaStreamBeginCapture(on, mode);
  }
  ~Capture() {
    cudaGraph_t graph;
    cudaStreamEndCapture(on, &graph);
  }
  cudaStream_t on = stream();
};

struct ThreadMode {
  explicit ThreadMode(cudaStreamCaptureMode wanted) : mode(wanted) {
    cudaThreadExchangeStreamCaptureMode(&mode);
  }
  ~ThreadMode() { cudaThreadExchangeStreamCaptureMode(&mode); }
  cudaStreamCaptureMode mode;
};
} // namespace

void workspaceOnFirstUse_bad(bool warmUp) {
  int *workspace = nullptr;
  auto step = [&](cudaStream_t on) {
    if (!workspace)
      cudaMallocManaged(&workspace, 64); // expect: allocation-during-capture
    work<<<1, 1, 0, on>>>(workspace);
  };
  if (warmUp)
    step(0);
  const Capture capture(cudaStreamCaptureModeThreadLocal);
  step(capture.on);
}

void afterTheThreadsModeIsRestored_bad() {
  const Capture capture;
  int *p;
  {
    const ThreadMode relaxed(cudaStreamCaptureModeRelaxed);
    cudaMallocManaged(&p, 64);
  }
  cudaMallocManaged(&p, 64); // expect: allocation-during-capture
}

void anotherThreadInGlobalMode_bad() {
  const Capture capture;
  std::thread([] {
    int *p;
    cudaMallocManaged(&p, 64); // expect: allocation-during-capture
  }).join();
}

void threadsSideBySide() {
  std::thread loader([] {
    int *p;
    cudaMallocManaged(&p, 64); // expect: incomplete
  });
  Capture();
  loader.join();
}

void threadsUnderALock_ok() {
  std::mutex lock;
  std::thread loader([&] {
    const std::lock_guard<std::mutex> guard(lock);
    managed();
  });
  {
    const std::lock_guard<std::mutex> guard(lock);
    Capture();
  }
  loader.join();
}

void anotherThreadInLocalMode_ok() {
  const Capture capture(cudaStreamCaptureModeThreadLocal);
  std::thread([] { managed(); }).join();
}

void relaxedOnlyWhenItAllocates_ok(bool grows) {
  const Capture capture(grows ? cudaStreamCaptureModeRelaxed : cudaStreamCaptureModeGlobal);
  if (grows)
    managed();
}

void beforeAndAfter_ok(int rounds) {
  for (int i = 0; i < rounds; ++i) {
    int *p = managed();
    const Capture capture;
    work<<<1, 1, 0, capture.on>>>(p);
  }
  managed();
}

// The bound is one of several numbers, and the stream one of several too.
void endsInTheLastRound_ok(int argc, char **argv, int count) {
  cudaStream_t *pool = new cudaStream_t[count];
  for (int i = 0; i < count; ++i)
    pool[i] = stream();
  int rounds = 10000;
  if (argc > 1)
    rounds = atoi(argv[1]);
  if (argc > 2)
    rounds = atoi(argv[2]);
  const cudaStream_t on = pool[rand() % count];
  for (int i = 0; i < rounds; ++i) {
    if (i == 0)
      cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal);
    idle<<<1, 1, 0, on>>>();
    if (cudaGraph_t graph; i == rounds - 1)
      cudaStreamEndCapture(on, &graph);
  }
  *managed() = 1;
}
