// Waits that may give up, and signals that are for something else.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <semaphore.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

static constexpr std::chrono::milliseconds moment(5);

static void launchAndWait(int *p) {
  work<<<1, 1>>>(p);
  cudaDeviceSynchronize();
}

void statusIsTested_ok() {
  int *p = managed();
  auto done = std::async(std::launch::async, launchAndWait, p);
  if (done.wait_for(moment) == std::future_status::ready)
    p[0] = 1;
  while (done.wait_for(moment) != std::future_status::ready)
    putchar('.');
  p[1] = 1;
}

void promiseTimesOut_bad() {
  int *p = managed();
  std::promise<void> done;
  std::future<void> later = done.get_future();
  std::thread worker([&] {
    launchAndWait(p);
    done.set_value();
  });
  if (later.wait_for(moment) == std::future_status::ready)
    p[0] = 1;
  else
    p[1] = 1; // expect: host-access-while-gpu-active
  later.wait();
  p[2] = 1;
  worker.join();
}

struct Progress {
  std::mutex mutex;
  std::condition_variable changed;
  int stage = 0;
  void reach(int next) {
    std::lock_guard<std::mutex> guard(mutex);
    stage = next;
    changed.notify_all();
  }
  void await(int wanted) {
    std::unique_lock<std::mutex> guard(mutex);
    changed.wait(guard, [&] { return stage >= wanted; });
  }
  bool awaitBriefly(int wanted) {
    std::unique_lock<std::mutex> guard(mutex);
    return changed.wait_for(guard, moment, [&] { return stage >= wanted; });
  }
  void poll(int wanted) {
    std::unique_lock<std::mutex> guard(mutex);
    while (stage < wanted)
      changed.wait_for(guard, moment);
  }
};

static std::thread twoStages(int *p, Progress &progress) {
  return std::thread([p, &progress] {
    launchAndWait(p);
    progress.reach(1);
    launchAndWait(p);
    progress.reach(2);
  });
}

void stages_bad() {
  int *p = managed();
  Progress progress;
  std::thread worker = twoStages(p, progress);
  progress.await(1);
  p[0] = 1; // expect: host-access-while-gpu-active
  progress.await(2);
  p[1] = 1;
  worker.join();
}

void conditionTimesOut_bad() {
  int *p = managed();
  Progress progress;
  std::thread worker = twoStages(p, progress);
  const bool done = progress.awaitBriefly(2);
  if (done)
    p[0] = 1;
  p[1] = 1; // expect: host-access-while-gpu-active
  worker.join();
}

void timedWaitInALoop_ok() {
  int *p = managed();
  Progress progress;
  std::thread worker = twoStages(p, progress);
  progress.poll(2);
  p[0] = 1;
  worker.join();
}

void atomicStages_bad() {
  int *p = managed();
  std::atomic<int> stage{0};
  std::thread worker([&] {
    stage = 1;
    launchAndWait(p);
    stage = 2;
  });
  while (stage < 1)
    std::this_thread::yield();
  p[0] = 1; // expect: host-access-while-gpu-active
  while (stage != 2)
    std::this_thread::yield();
  p[1] = 1;
  worker.join();
}

void flagOfAnotherThread_bad() {
  int *p = managed();
  std::atomic<bool> loaded{false}, computed{false};
  std::thread loader([&] { loaded = true; });
  std::thread worker([&] {
    launchAndWait(p);
    computed = true;
  });
  while (!loaded)
    ;
  p[0] = 1; // expect: host-access-while-gpu-active
  while (!computed)
    ;
  p[1] = 1;
  loader.join();
  worker.join();
}

void pollingMayGiveUp_bad() {
  int *p = managed();
  std::atomic<bool> done{false};
  std::thread worker([&] {
    launchAndWait(p);
    done = true;
  });
  for (int tries = 0; tries < 100 && !done; ++tries)
    std::this_thread::sleep_for(moment);
  p[0] = 1; // expect: incomplete
  worker.join();
}

void semaphoreIsCounted_bad() {
  int *p = managed();
  sem_t done;
  sem_init(&done, 0, 0);
  std::thread worker([&] {
    launchAndWait(p);
    sem_post(&done);
    launchAndWait(p);
    sem_post(&done);
  });
  sem_wait(&done);
  p[0] = 1; // expect: host-access-while-gpu-active
  sem_wait(&done);
  p[1] = 1;
  worker.join();
}

void semaphoreTimesOut_bad(const timespec *deadline) {
  int *p = managed();
  sem_t done;
  sem_init(&done, 0, 0);
  std::thread worker([&] {
    launchAndWait(p);
    sem_post(&done);
  });
  if (sem_timedwait(&done, deadline) == 0)
    p[0] = 1;
  else
    p[1] = 1; // expect: host-access-while-gpu-active
  worker.join();
}

void accessAfterTheStartSignal_bad() {
  int *p = managed();
  std::promise<void> start;
  std::thread worker([p, go = start.get_future()] {
    go.wait();
    launchAndWait(p);
  });
  p[0] = 1;
  start.set_value();
  p[1] = 1; // expect: host-access-while-gpu-active
  worker.join();
}

void handshake_ok() {
  int *p = managed();
  Progress progress;
  std::thread worker([&] {
    progress.await(1);
    launchAndWait(p);
    progress.reach(2);
  });
  p[0] = 1;
  progress.reach(1);
  progress.await(2);
  p[1] = 1;
  worker.join();
}

void sameOptionInBothThreads_ok(bool gpu) {
  int *p = managed();
  std::thread worker([=] {
    if (gpu)
      launchAndWait(p);
  });
  if (!gpu)
    p[0] = 1;
  worker.join();
}

static void handOver(unsigned spare, int *p, void (*prepare)(int *)) {
  sem_t go, done;
  sem_init(&go, 0, spare);
  sem_init(&done, 0, 0);
  std::thread worker([&] {
    sem_wait(&go);
    launchAndWait(p);
    sem_post(&done);
  });
  prepare(p);
  sem_post(&go);
  sem_wait(&done);
  p[1] = 1;
  worker.join();
}

void writeThenPost_ok() { handOver(0, managed(), [](int *p) { *p = 1; }); }
void semaphoreStartsOpen() { handOver(1, managed(), [](int *p) { *p = 1; }); } // expect: incomplete
