// A wait that the signals of several threads may end.
// RUN: %verify %s
#include "Inputs/prelude.h"

#include <semaphore.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

// Each worker waits for its kernel, and then calls `report` with its number.
struct Workers {
  std::vector<std::thread> threads;
  template <class Report> Workers(int *p, Report report) {
    for (int i = 0; i < 3; ++i)
      threads.emplace_back([=] {
        work<<<1, 1>>>(p);
        cudaDeviceSynchronize();
        report(i);
      });
  }
  ~Workers() {
    for (std::thread &one : threads)
      one.join();
  }
};

void countsAll_ok() {
  int *p = managed();
  std::atomic<int> done{0};
  Workers workers(p, [&](int) { ++done; });
  while (done < 3)
    std::this_thread::yield();
  p[0] = 1;
}

void countsSome_bad() {
  int *p = managed();
  std::atomic<int> done{0};
  Workers workers(p, [&](int) { ++done; });
  while (done < 2)
    std::this_thread::yield();
  p[0] = 1; // expect: host-access-while-gpu-active
}

struct Counter {
  std::mutex mutex;
  std::condition_variable changed;
  int done = 0;
  void step() {
    std::lock_guard<std::mutex> guard(mutex);
    ++done;
    changed.notify_all();
  }
  void await(int wanted) {
    std::unique_lock<std::mutex> guard(mutex);
    changed.wait(guard, [&] { return done >= wanted; });
  }
};

void countsAllUnderLock_ok() {
  int *p = managed();
  Counter counter;
  Workers workers(p, [&](int) { counter.step(); });
  counter.await(3);
  p[0] = 1;
}

void countsOneUnderLock_bad() {
  int *p = managed();
  Counter counter;
  Workers workers(p, [&](int) { counter.step(); });
  counter.await(1);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void takesAllPosts_ok() {
  int *p = managed();
  sem_t done;
  sem_init(&done, 0, 0);
  Workers workers(p, [&](int) { sem_post(&done); });
  for (int i = 0; i < 3; ++i)
    sem_wait(&done);
  p[0] = 1;
}

void takesOnePost_bad() {
  int *p = managed();
  sem_t done;
  sem_init(&done, 0, 0);
  Workers workers(p, [&](int) { sem_post(&done); });
  sem_wait(&done);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void waitsForEachFlag_ok() {
  int *p = managed();
  std::atomic<bool> done[3] = {};
  Workers workers(p, [&](int i) { done[i] = true; });
  for (auto &flag : done)
    while (!flag)
      std::this_thread::yield();
  p[0] = 1;
}

void waitsForOneFlag_bad() {
  int *p = managed();
  std::atomic<bool> done[3] = {};
  Workers workers(p, [&](int i) { done[i] = true; });
  while (!done[0])
    std::this_thread::yield();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void waitsForAnyFlag() {
  int *p = managed();
  std::atomic<bool> done[3] = {};
  Workers workers(p, [&](int i) { done[i] = true; });
  while (!done[0] && !done[1] && !done[2])
    std::this_thread::yield();
  p[0] = 1; // expect: incomplete
}

void allSetOneFlag_bad() {
  int *p = managed();
  std::atomic<bool> done{false};
  Workers workers(p, [&](int) { done = true; });
  while (!done)
    std::this_thread::yield();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void lastSetsFlag() {
  int *p = managed();
  std::atomic<int> left{3};
  std::atomic<bool> done{false};
  Workers workers(p, [&](int) {
    if (--left == 0)
      done = true;
  });
  while (!done)
    std::this_thread::yield();
  p[0] = 1; // expect: incomplete
}

void lastKeepsPromise() {
  int *p = managed();
  std::atomic<int> left{3};
  std::promise<void> done;
  std::future<void> later = done.get_future();
  Workers workers(p, [&](int) {
    if (left.fetch_sub(1) == 1)
      done.set_value();
  });
  later.wait();
  p[0] = 1; // expect: incomplete
}

void secondSetsFlag() {
  int *p = managed();
  std::atomic<int> left{2};
  std::atomic<bool> done{false};
  Workers workers(p, [&](int) {
    if (--left == 0)
      done = true;
  });
  while (!done)
    std::this_thread::yield();
  p[0] = 1; // expect: incomplete
}

void counterIsNotReset_bad() {
  int *p = managed();
  Counter counter;
  {
    Workers first(p, [&](int) { counter.step(); });
    counter.await(3);
  }
  Workers second(p, [&](int) { counter.step(); });
  counter.await(3);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void twoBatches_ok() {
  int *p = managed();
  Counter counter;
  {
    Workers first(p, [&](int) { counter.step(); });
    counter.await(3);
    p[0] = 1;
  }
  Workers second(p, [&](int) { counter.step(); });
  counter.await(6);
  p[0] = 1;
}
