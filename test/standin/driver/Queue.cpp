#include "test/standin/driver/Queue.h"

#include "test/standin/driver/Driver.h"
#include "test/standin/driver/Memory.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>
#include <utility>

namespace standin {
namespace {

using Clock = std::chrono::steady_clock;

/// Enough that a kernel that polls does not hold up a copy.
constexpr unsigned Engines = 2;

/// Tasks whose predecessors are done, and the threads that run them.
struct Lane {
  std::list<TaskPtr> Ready;
  std::condition_variable_any Changed;
  unsigned Threads = 0;
};

struct Queue {
  Lane Device, Host;
  std::condition_variable_any Finished;
  std::set<const Task *> Active;
  TaskPtr HostFunction;
};

/// Visits tasks and their predecessors for as long as `Visit` returns true.
template <typename Visitor> void walkBack(Tasks Stack, Visitor Visit) {
  while (!Stack.empty()) {
    const TaskPtr T = std::move(Stack.back());
    Stack.pop_back();
    if (!T || !Visit(*T))
      continue;
    Stack.insert(Stack.end(), T->Before.begin(), T->Before.end());
    if (T->Observed)
      T->Before.clear();
  }
}

void observe(const Tasks &Finished) {
  walkBack(Finished, [](Task &T) {
    global<Queue>().Active.erase(&T);
    return !std::exchange(T.Observed, true);
  });
  protectManagedMemory();
}

void serve(Lane &L);

void makeReady(const TaskPtr &T) {
  Lane &L = T->IsHostFunction ? global<Queue>().Host : global<Queue>().Device;
  for (; L.Threads < (T->IsHostFunction ? 1 : Engines); ++L.Threads)
    std::thread(serve, std::ref(L)).detach();
  L.Ready.push_back(T);
  L.Changed.notify_one();
}

TaskPtr takeDue(Lane &L) {
  for (;;) {
    const Clock::time_point Now = Clock::now();
    // Newest first, which is the order least likely to be relied on.
    const auto Due = std::ranges::find_if(
        L.Ready.rbegin(), L.Ready.rend(),
        [&](const TaskPtr &T) { return T->Wanted || T->Time <= Now; });
    if (Due != L.Ready.rend()) {
      TaskPtr T = *Due;
      L.Ready.erase(std::next(Due).base());
      return T;
    }
    if (L.Ready.empty())
      L.Changed.wait(driverLock());
    else
      L.Changed.wait_for(driverLock(), settings().Latency);
  }
}

void serve(Lane &L) {
  Queue &Q = global<Queue>();
  threadState().InHostFunction = &L == &Q.Host;
  threadState().InDriver = &L == &Q.Device;
  std::unique_lock Lock(driverLock());
  for (;;) {
    const TaskPtr T = takeDue(L);
    if (T->IsHostFunction) {
      Q.HostFunction = T;
      observe(T->Before);
    }
    if (const auto Run = std::exchange(T->Run, nullptr)) {
      Lock.unlock();
      Run();
      Lock.lock();
    }
    if (T->IsHostFunction)
      Q.HostFunction = nullptr;
    protectManagedMemory();
    T->Done = true;
    T->Time = Clock::now();
    for (const TaskPtr &Next : std::exchange(T->After, {}))
      if (--Next->Unfinished == 0)
        makeReady(Next);
    Q.Finished.notify_all();
  }
}

bool allDone(const Tasks &Awaited) {
  return std::ranges::all_of(Awaited,
                             [](const TaskPtr &T) { return !T || T->Done; });
}

} // namespace

TaskPtr schedule(Task New, const Tasks &Before) {
  const TaskPtr T = std::make_shared<Task>(std::move(New));
  T->Time = Clock::now() + settings().Latency;
  for (const TaskPtr &Earlier : Before) {
    if (!Earlier || Earlier->Observed)
      continue;
    T->Before.push_back(Earlier);
    if (!Earlier->Done) {
      Earlier->After.push_back(T);
      ++T->Unfinished;
    }
  }
  if (T->Unfinished == 0)
    makeReady(T);
  if (T->Activates) {
    global<Queue>().Active.insert(T.get());
    protectManagedMemory();
  }
  return T;
}

bool poll(const Tasks &Awaited) {
  if (allDone(Awaited)) {
    observe(Awaited);
    return true;
  }
  walkBack(Awaited, [](Task &T) { return !std::exchange(T.Wanted, true); });
  for (Lane *L : {&global<Queue>().Device, &global<Queue>().Host})
    if (!L->Ready.empty())
      L->Changed.notify_all();
  return false;
}

void await(const Tasks &Awaited) {
  if (poll(Awaited))
    return;
  global<Queue>().Finished.wait(driverLock(), [&] { return allDone(Awaited); });
  observe(Awaited);
}

std::set<std::uint64_t> activeStreams() {
  const Queue &Q = global<Queue>();
  std::set<const Task *> NotBegun;
  for (Tasks Stack{Q.HostFunction}; !Stack.empty();) {
    const TaskPtr T = std::move(Stack.back());
    Stack.pop_back();
    if (T && NotBegun.insert(T.get()).second)
      Stack.insert(Stack.end(), T->After.begin(), T->After.end());
  }
  std::set<std::uint64_t> Streams;
  for (const Task *T : Q.Active)
    if (!NotBegun.contains(T))
      Streams.insert(T->Activates);
  return Streams;
}

} // namespace standin
