// Code that runs because the program or a thread ends, or is interrupted.
// RUN: %verify --label=found %s -- -DEXIT
// RUN: %verify --label=found %s -- -DTHREAD_LOCAL
// RUN: %verify --label=found %s -- -DWORKER_LOCAL
// RUN: %verify --label=found %s -- -DDESTRUCTOR
// RUN: %verify --label=signal %s -- -DSIGNAL
// RUN: %verify --label=terminate %s -- -DTERMINATE
// RUN: %verify %s -- -DEXIT_COMES_FIRST
// RUN: %verify %s -- -DNO_HANDLERS_RUN
// RUN: %verify %s -- -DWAITS -DSIGNAL
// RUN: %verify --label=hint %s -- -DWAITS -DEXIT -DHINT
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <thread>
#include <unistd.h>

__global__ void work(int *p) { *p += 1; }
static int *total;

static void dump() {
#ifdef WAITS
  cudaDeviceSynchronize();
#endif
  printf("%d\n", *total); // found: host-access-while-gpu-active
}

struct Dumper {
  int rounds = 0;
  ~Dumper() { dump(); }
};

static void launch() {
#if defined THREAD_LOCAL || defined WORKER_LOCAL
  thread_local Dumper last;
  ++last.rounds;
#endif
  work<<<1, 1>>>(total);
}

#ifdef DESTRUCTOR
__attribute__((destructor)) static void finish() { dump(); }
#endif

int main(int argc, char **) {
  cudaMallocManaged(&total, sizeof *total);
#if defined EXIT || defined NO_HANDLERS_RUN
  atexit(dump);
#elif defined SIGNAL
  signal(SIGINT, [](int) { dump(); }); // signal: incomplete
#elif defined TERMINATE
  std::set_terminate(dump); // terminate: incomplete
#endif

#ifdef HINT
  // The handler does not make up for the failure.
  if (cudaMemPrefetchAsync(total, 4, {cudaMemLocationTypeDevice, 0}, 0)) // hint: unguarded-hint
    exit(1);
#endif

#ifdef WORKER_LOCAL
  std::thread(launch).join();
#else
  launch();
#endif

#if defined THREAD_LOCAL || defined DESTRUCTOR
  return 0;
#elif defined NO_HANDLERS_RUN
  if (argc > 1)
    _exit(2);
#else
  if (argc > 1)
    exit(2);
#endif
  cudaDeviceSynchronize();
#ifdef EXIT_COMES_FIRST
  atexit(dump);
#endif
}
