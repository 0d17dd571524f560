// RUN: %verify %s -- -Xcompiler -fopenmp
#include "Inputs/prelude.h"

#include <omp.h>
#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

static void launchAndWait(int *p) {
  work<<<1, 1, 0, cudaStreamPerThread>>>(p);
  cudaStreamSynchronize(cudaStreamPerThread);
}

void untilJoined_bad() {
  int *p = managed(), *q = managed();
  std::thread worker(launchAndWait, p);
  q[0] = 1; // expect: host-access-while-gpu-active
  worker.join();
  q[1] = 1;
}

void mainLaunchesLater_bad() {
  int *p = managed(), *q = managed();
  std::thread worker([q] { q[0] = 1; }); // expect: host-access-while-gpu-active
  launchAndWait(p);
  worker.join();
}

void joinDoesNotSync_bad() {
  int *p = managed();
  std::thread([p] { work<<<1, 1>>>(p); }).join();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void perThreadStreamOfAnother_bad() {
  int *p = managed();
  std::thread([p] { work<<<1, 1, 0, cudaStreamPerThread>>>(p); }).join();
  cudaStreamSynchronize(cudaStreamPerThread);
  p[0] = 1; // expect: host-access-while-gpu-active
}

void manyThreadsJoined_ok(int n) {
  int *p = managed();
  std::vector<std::thread> workers;
  for (int i = 0; i < n; ++i)
    workers.emplace_back(launchAndWait, p);
  for (std::thread &worker : workers)
    worker.join();
  p[0] = 1;
}

void lockHeldThroughSync_ok() {
  int *p = managed();
  std::mutex gpu;
  auto job = [&] {
    std::lock_guard<std::mutex> guard(gpu);
    p[0] = 1;
    launchAndWait(p);
  };
  std::thread a(job), b(job);
  a.join();
  b.join();
}

void lockReleasedBeforeSync_bad() {
  int *p = managed();
  std::mutex gpu;
  auto job = [&] {
    {
      std::lock_guard<std::mutex> guard(gpu);
      p[0] = 1; // expect: host-access-while-gpu-active
      work<<<1, 1>>>(p);
    }
    cudaDeviceSynchronize();
  };
  std::thread a(job), b(job);
  a.join();
  b.join();
}

void futures_bad() {
  int *p = managed();
  auto first = std::async(std::launch::async, launchAndWait, p);
  auto second = std::async(std::launch::async, launchAndWait, p);
  first.get();
  p[0] = 1; // expect: host-access-while-gpu-active
  second.get();
  p[1] = 1;
}

static void *posixJob(void *p) {
  static_cast<int *>(p)[0] = 1; // expect: host-access-while-gpu-active
  launchAndWait(static_cast<int *>(p));
  pthread_exit(nullptr);
}

void posixThreads_bad() {
  pthread_t threads[3];
  int *p = managed();
  for (pthread_t &thread : threads)
    pthread_create(&thread, nullptr, posixJob, managed());
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);
  p[0] = 1;
}

struct Latch {
  std::mutex mutex;
  std::condition_variable changed;
  bool open = false;
  void release() {
    std::lock_guard<std::mutex> guard(mutex);
    open = true;
    changed.notify_all();
  }
  void wait() {
    std::unique_lock<std::mutex> guard(mutex);
    changed.wait(guard, [this] { return open; });
  }
};
static void release(void *latch) { static_cast<Latch *>(latch)->release(); }

void signalFromHostFunction_ok() {
  int *p = managed();
  cudaStream_t s = stream();
  Latch done;
  work<<<1, 1, 0, s>>>(p);
  cudaLaunchHostFunc(s, release, &done);
  done.wait();
  p[0] = 1;
}

void workFollowsTheSignal_bad() {
  int *p = managed();
  cudaStream_t s = stream();
  Latch done;
  cudaLaunchHostFunc(s, release, &done);
  work<<<1, 1, 0, s>>>(p);
  done.wait();
  p[0] = 1; // expect: host-access-while-gpu-active
}

void spinOnCallback_ok() {
  int *p = managed();
  std::atomic<bool> done{false};
  work<<<1, 1>>>(p);
  cudaStreamAddCallback(
      0, [](cudaStream_t, cudaError_t, void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; },
      &done, 0);
  while (!done)
    std::this_thread::yield();
  p[0] = 1;
}

void promiseFromHostFunction_ok() {
  int *p = managed();
  std::promise<void> done;
  std::future<void> later = done.get_future();
  work<<<1, 1>>>(p);
  cudaLaunchHostFunc(0, [](void *d) { static_cast<std::promise<void> *>(d)->set_value(); }, &done);
  later.wait();
  p[0] = 1;
}

static void touch(void *p) { static_cast<int *>(p)[0] = 1; } // expect: host-access-while-gpu-active

void launchBesideHostFunction_bad() {
  int *p = managed();
  cudaLaunchHostFunc(stream(), touch, p);
  idle<<<1, 1, 0, stream()>>>();
}

void consumerSignalledAfterSync_ok() {
  int *p = managed();
  Latch ready;
  std::thread consumer([&] {
    ready.wait();
    p[0] = 1;
  });
  launchAndWait(p);
  ready.release();
  consumer.join();
}

void consumerSignalledBeforeSync_bad() {
  int *p = managed();
  Latch ready;
  std::thread consumer([&] {
    ready.wait();
    p[0] = 1; // expect: host-access-while-gpu-active
  });
  work<<<1, 1>>>(p);
  ready.release();
  consumer.join();
}

void producerSignalsAfterSync_ok() {
  int *p = managed();
  Latch ready;
  std::thread producer([&] {
    launchAndWait(p);
    ready.release();
  });
  ready.wait();
  p[0] = 1;
  producer.join();
}

void producerSignalsBeforeSync_bad() {
  int *p = managed();
  Latch ready;
  std::thread producer([&] {
    work<<<1, 1>>>(p);
    ready.release();
    cudaDeviceSynchronize();
  });
  ready.wait();
  p[0] = 1; // expect: host-access-while-gpu-active
  producer.join();
}

void parallelLoop_bad(int n) {
  int *p = managed();
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    launchAndWait(p);
    p[i] = 1; // expect: host-access-while-gpu-active
  }
  p[0] = 1;
}

void parallelLoopOnHost_bad(int n) {
  int *p = managed();
  work<<<1, 1>>>(p);
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < n; ++i)
    p[i] = 1; // expect: host-access-while-gpu-active
}

void barriers_ok() {
  int *p = managed();
#pragma omp parallel
  {
    p[omp_get_thread_num()] = 1;
#pragma omp barrier
    work<<<1, 1>>>(p);
#pragma omp barrier
#pragma omp single
    cudaDeviceSynchronize();
    p[omp_get_thread_num()] = 2;
  }
  p[0] = 3;
}

void criticalSection_ok() {
  int *p = managed();
#pragma omp parallel for
  for (int i = 0; i < 8; ++i) {
#pragma omp critical
    {
      p[i] = 1;
      launchAndWait(p);
    }
  }
}

void attachedPerThread_ok() {
#pragma omp parallel num_threads(4)
  {
    cudaStream_t s = stream();
    int *p = managed(cudaMemAttachHost);
    cudaStreamAttachMemAsync(s, p);
    cudaStreamSynchronize(s);
    p[0] = 1;
    work<<<1, 1, 0, s>>>(p);
    cudaStreamSynchronize(s);
    p[1] = 1;
  }
}

namespace {
struct Context {
  cudaStream_t queue = stream(cudaStreamNonBlocking);
  int *data = managed(cudaMemAttachHost);
  Context() { cudaStreamAttachMemAsync(queue, data); }
};

class Executor {
public:
  ~Executor() {
    post(nullptr);
    worker.join();
  }
  void run(std::function<void()> job) {
    std::promise<void> done;
    post([&] {
      job();
      done.set_value();
    });
    done.get_future().wait();
  }

private:
  void post(std::function<void()> job) {
    std::lock_guard<std::mutex> guard(mutex);
    jobs.push(std::move(job));
    changed.notify_one();
  }
  std::function<void()> take() {
    std::unique_lock<std::mutex> guard(mutex);
    changed.wait(guard, [this] { return !jobs.empty(); });
    std::function<void()> job = std::move(jobs.front());
    jobs.pop();
    return job;
  }
  std::mutex mutex;
  std::condition_variable changed;
  std::queue<std::function<void()>> jobs;
  std::thread worker{[this] {
    while (std::function<void()> job = take())
      job();
  }};
};
} // namespace

void threadLocalContext_bad() {
  auto job = [] {
    thread_local Context mine;
    mine.data[0] = 1;
    work<<<1, 1, 0, mine.queue>>>(mine.data);
    mine.data[1] = 1; // expect: host-access-while-gpu-active
    cudaStreamSynchronize(mine.queue);
  };
  std::thread a(job), b(job);
  a.join();
  b.join();
}

void jobsOfAWorker_bad() {
  int *p = managed();
  Executor gpu;
  gpu.run([p] { launchAndWait(p); });
  p[0] = 1;
  gpu.run([p] { work<<<1, 1>>>(p); });
  p[1] = 1; // expect: host-access-while-gpu-active
}
