// RUN: %verify %s
#include "Inputs/prelude.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

namespace {
class Pool {
public:
  explicit Pool(int size) {
    while (size--)
      workers.emplace_back([this] { while (serveOne()) {} });
  }
  ~Pool() {
    post(nullptr);
    for (std::thread &worker : workers)
      worker.join();
  }
  void post(std::function<void()> job) {
    const std::lock_guard<std::mutex> held(mutex);
    jobs.push(std::move(job));
    ++unfinished;
    posted.notify_all();
  }
  void drain() {
    std::unique_lock<std::mutex> held(mutex);
    finished.wait(held, [this] { return unfinished == 0; });
  }

private:
  bool serveOne() {
    std::unique_lock<std::mutex> held(mutex);
    posted.wait(held, [this] { return !jobs.empty(); });
    const std::function<void()> job = jobs.front();
    if (!job)
      return false;
    jobs.pop();
    held.unlock();
    job();
    held.lock();
    --unfinished;
    finished.notify_all();
    return true;
  }

  std::mutex mutex;
  std::condition_variable posted, finished;
  std::queue<std::function<void()>> jobs;
  int unfinished = 0;
  std::vector<std::thread> workers;
};

void compute(int *p) {
  work<<<1, 1, 0, cudaStreamPerThread>>>(p);
  cudaStreamSynchronize(cudaStreamPerThread);
}
} // namespace

void jobsSideBySide_bad() {
  Pool pool(2);
  for (int i = 0; i < 3; ++i)
    pool.post([] {
      int *p = managed();
      compute(p);
      p[0] = 1; // expect: host-access-while-gpu-active
    });
  pool.drain();
}

static void plainJob() {
  int *p = managed();
  compute(p);
  p[0] = 1;
}

void oneWorker_ok() {
  Pool pool(1);
  pool.post(plainJob);
  pool.post(plainJob);
}

void oneJobAtATime_ok() {
  Pool pool(2);
  pool.post(plainJob);
  pool.drain();
  pool.post(plainJob);
}

void underOneLock_ok() {
  std::mutex gpu;
  Pool pool(2);
  for (int i = 0; i < 2; ++i)
    pool.post([&] {
      const std::lock_guard<std::mutex> held(gpu);
      plainJob();
    });
}

void attachedToTheWorker_ok() {
  Pool pool(2);
  for (int i = 0; i < 2; ++i)
    pool.post([] {
      int *p = managed(cudaMemAttachHost);
      cudaStreamAttachMemAsync(cudaStreamPerThread, p);
      compute(p);
      p[0] = 1;
    });
}

void oneJobPostsTheNext_ok() {
  Pool pool(2);
  pool.post([&] {
    int *p = managed();
    p[0] = 1; // expect: incomplete
    pool.post([p] { compute(p); });
  });
  pool.drain();
}
