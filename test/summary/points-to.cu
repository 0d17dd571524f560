// RUN: print-summaries %s | FileCheck %s --match-full-lines
// The numbers are lines within each function, whose access must or may be managed.
#include <atomic>
#include <cstdint>
#include <map>
#include <pthread.h>
#include <queue>
#include <string>
#include <vector>

static int *managed(unsigned flags) {
  int *p;
  cudaMallocManaged(&p, 64, flags);
  return p;
}
static int *managed() { return managed(cudaMemAttachGlobal); }

// CHECK: members: must=3
struct Pair { int *shared, *plain; };
void members() {
  Pair *pair = new Pair;
  *pair = {managed(), new int};
  *pair->shared = 1;
  *pair->plain = 1;
}

// A helper's parameter may be either, and each caller's pointer stays what it is.
// CHECK: clear: may=0
// CHECK: direction: must=5
static void clear(int *p) { *p = 0; }
void direction() {
  int local, *shared = managed();
  clear(&local);
  clear(shared);
  local = 1;
  *shared = 1;
}

// CHECK: containers: must=7,8
void containers(int key) {
  std::queue<int *> queue;
  std::map<std::string, int *> map;
  std::vector<float *> plain{new float};
  queue.push(managed());
  map[std::to_string(key)] = managed();
  *plain[0] = 1;
  *queue.front() = 1;
  *map.begin()->second = 1;
}

// CHECK: integers: must=3
void integers(std::uintptr_t align) {
  int *p = managed(), plain[4];
  const std::uintptr_t at = reinterpret_cast<std::uintptr_t>(p) + 15;
  *reinterpret_cast<int *>(at / 16 * 16) = 1;
  plain[(p + align) - p] = 1;
}

// CHECK: throughAnAtomic: must=3
void throughAnAtomic() {
  static std::atomic<Pair *> latest;
  latest = new Pair{managed(), nullptr};
  *latest.load()->shared = 1;
}

struct Source { virtual int *get() = 0; };
struct Shared : Source { int *get() override { return managed(); } };
struct Other { virtual int *get() { return new int; } };

// CHECK: virtualCalls: must=3
void virtualCalls() {
  Source *shared = new Shared;
  Other *other = new Other;
  *shared->get() = 1;
  *other->get() = 1;
}

// CHECK: throughUnseenCode: may=2
void keep(int *), *fetch();
void throughUnseenCode() {
  keep(managed());
  *static_cast<int *>(fetch()) = 1;
}

// All maps share the code for their headers and nodes, and stay apart even so.
// CHECK: twoMaps: must=5
void twoMaps(int key) {
  std::map<int, short *> shared;
  std::map<int, long *> plain;
  shared[key] = reinterpret_cast<short *>(managed());
  *(plain[key] = new long) = 1;
  *shared[key] = 1;
  *plain[key] = 1;
}

// CHECK: wrappers: must=4
static int *same(void *p) { return static_cast<int *>(p); }
void wrappers() {
  int *plain = same(new int);
  int *shared = same(managed());
  *plain = 1;
  *shared = 1;
}

// The copy constructor copies the last two members at once.
// CHECK: copiedMembers: must=4
struct Named { std::string name; int count; int *data; };
void copiedMembers() {
  Named first;
  first.data = managed();
  const Named second = first;
  *second.data = 1;
}

// CHECK: containerOf: must=5
struct Link { Link *next; };
struct Job { int *data; struct { long id; Link link; } queued; };
void containerOf() {
  Job job;
  job.data = managed();
  char *link = reinterpret_cast<char *>(&job.queued.link);
  int *data = reinterpret_cast<Job *>(link - 16)->data;
  *data = 1;
}

// One caller of a helper gives it managed memory, and the other does not.
// CHECK: sharedHelper: candidates=4 leaves-work
__global__ void idle() {}
static int first(const int *numbers) { return numbers[0]; }
int sharedHelper() {
  int plain = 0, *shared = managed();
  idle<<<1, 1>>>();
  plain = first(&plain);
  return first(shared);
}

// All strings meet in `append`, but what holds them stays apart.
// CHECK: besideStrings: must=7
struct Table { std::string name; int *rows; };
void besideStrings() {
  Table shared, plain;
  shared.rows = managed();
  plain.rows = new int;
  shared.name.append(plain.name);
  plain.name.append(shared.name);
  *plain.rows = *plain.name.c_str();
  *shared.rows = 1;
}
