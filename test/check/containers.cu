// RUN: %verify %s
#include "Inputs/prelude.h"

#include <algorithm>
#include <csetjmp>
#include <deque>
#include <fstream>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

template <class T> struct Unified {
  using value_type = T;
  Unified() = default;
  template <class U> Unified(const Unified<U> &) {}
  T *allocate(size_t n) {
    T *p;
    cudaMallocManaged(&p, n * sizeof(T));
    return p;
  }
  void deallocate(T *p, size_t) { cudaFree(p); }
  bool operator==(const Unified &) const { return true; }
  bool operator!=(const Unified &) const { return false; }
};
using Vector = std::vector<int, Unified<int>>;

size_t vectorHeaderIsOnTheStack_ok(int n) {
  Vector v(n);
  work<<<1, 1>>>(v.data());
  return v.size() + v.empty();
}

int algorithms_bad(int n) {
  Vector v(n);
  work<<<1, 1>>>(v.data());
  std::sort(v.begin(), v.end()); // expect: host-access-while-gpu-active
  std::fill(v.begin(), v.end(), 3); // expect: host-access-while-gpu-active
  v.push_back(1); // expect: host-access-while-gpu-active
  cudaDeviceSynchronize();
  work<<<1, 1>>>(v.data());
  return *std::max_element(v.begin(), v.end()); // expect: host-access-while-gpu-active
}

void growth_ok(int n) {
  Vector v;
  for (int i = 0; i < n; ++i)
    v.push_back(i);
  work<<<1, 1>>>(v.data());
  cudaDeviceSynchronize();
  for (int &x : v)
    x = 0;
}

void stalePointer_bad() {
  Vector v(4);
  int *first = v.data();
  v.resize(100);
  *first = 1; // expect: use-after-free
}

int staleAfterALateGrowth_undecided(int n) {
  Vector v;
  v.reserve(1000);
  v.push_back(1);
  const int *first = v.data();
  for (int i = 0; i < n; ++i)
    v.push_back(i);
  v.back() = v.front();
  return *first; // expect: incomplete
}

int takenWhileItGrows_undecided(int n) {
  Vector v;
  const int *mark = nullptr;
  for (int i = 0; i < n; ++i) {
    v.push_back(i);
    if (i == 500)
      mark = &v.back();
  }
  for (int &x : v)
    ++x;
  return mark ? *mark : 0; // expect: incomplete
}

int lastOwnerLeavesLate_undecided(int n) {
  int *raw = managed();
  std::shared_ptr<int> owner(raw, cudaFree);
  for (int i = 0; i < n; ++i)
    if (i == 700)
      owner.reset();
  return *raw; // expect: incomplete
}

void nodesInManagedMemory_bad() {
  std::map<int, int, std::less<>, Unified<std::pair<const int, int>>> table;
  std::list<int, Unified<int>> queue{1, 2};
  table[1] = 2;
  idle<<<1, 1>>>();
  printf("%d\n", table.at(1)); // expect: host-access-while-gpu-active
  printf("%d\n", queue.back()); // expect: host-access-while-gpu-active
  cudaDeviceSynchronize();
}

void lookupByName_bad() {
  std::map<std::string, int *> ordered{{"b", managed()}, {"a", new int}, {"c", new int}};
  std::unordered_map<std::string, int *> hashed;
  hashed["plain"] = new int;
  hashed["unified"] = managed();
  idle<<<1, 1>>>();
  *ordered["a"] = *ordered["c"] = *hashed["plain"] = 1;
  *ordered["b"] = 1; // expect: host-access-while-gpu-active
  *hashed.at("unified") = 1; // expect: host-access-while-gpu-active
}

void streamsInContainers_ok() {
  int *p = managed();
  std::map<int, cudaStream_t> byKey;
  std::list<cudaStream_t> listed;
  std::deque<cudaStream_t> queued;
  for (int key : {3, 1, 4, 2}) {
    byKey[key] = stream();
    listed.push_back(stream());
    queued.push_back(stream());
    for (cudaStream_t s : {byKey[key], listed.back(), queued.back()})
      work<<<1, 1, 0, s>>>(p);
  }
  cudaStreamSynchronize(byKey[3]);
  byKey.erase(3);
  for (auto &entry : byKey)
    cudaStreamSynchronize(entry.second);
  for (cudaStream_t s : listed)
    cudaStreamSynchronize(s);
  for (; !queued.empty(); queued.pop_front())
    cudaStreamSynchronize(queued.front());
  p[0] = 1;
}

void sharedOwnership_bad() {
  std::shared_ptr<int> first(managed(), cudaFree);
  int *raw = first.get();
  {
    std::shared_ptr<int> second = first;
    first.reset();
    *second = 1;
    work<<<1, 1>>>(raw);
    *second = 2; // expect: host-access-while-gpu-active
  }
  *raw = 3; // expect: use-after-free
}

void defaultDeleter_bad() {
  std::unique_ptr<int[]> owner(managed());
} // expect: managed-dealloc-mismatch

namespace {
struct Backend {
  virtual ~Backend() = default;
  virtual void run(int *p) = 0;
  virtual void wait() {}
};
struct Cpu : Backend {
  void run(int *p) override { p[0] = 1; }
};
struct Gpu : Backend {
  void run(int *p) override { work<<<1, 1>>>(p); }
  void wait() override { cudaDeviceSynchronize(); }
};
struct Drain {
  ~Drain() { cudaDeviceSynchronize(); }
};
} // namespace

void virtualCalls_ok(bool gpu) {
  int *p = managed();
  std::unique_ptr<Backend> backend;
  if (gpu)
    backend = std::make_unique<Gpu>();
  else
    backend = std::make_unique<Cpu>();
  backend->run(p);
  backend->wait();
  p[1] = 1;
  backend->run(p);
  if (!dynamic_cast<Gpu *>(backend.get()))
    p[2] = 1;
}

namespace {
struct Named {
  virtual ~Named() = default;
  const char *name = "";
};
struct Counted : virtual Named {
  int *count = new int;
};
struct Stored : virtual Named {
  int *data = managed();
};
struct Stage : Counted, Stored {};
} // namespace

void castToSecondBase_bad() {
  Named *stage = new Stage;
  work<<<1, 1>>>(dynamic_cast<Stored *>(stage)->data);
  *dynamic_cast<Counted *>(stage)->count = 1;
  *dynamic_cast<Stage *>(stage)->data = 1; // expect: host-access-while-gpu-active
}

void binarySearch_bad(int n) {
  int **table = new int *[n];
  for (int i = 0; i < n; ++i)
    table[i] = managed();
  work<<<1, 1>>>(table[0]);
  auto compare = [](const void *, const void *) { return rand(); };
  if (void *found = bsearch(&n, table, n, sizeof *table, compare))
    **static_cast<int **>(found) = 1; // expect: host-access-while-gpu-active
}

void maskOfBusyTiles_ok(int n) {
  int *p = managed();
  unsigned long busy = 0;
  for (int i = 0; i < n; ++i) {
    if (rand() & 1) {
      work<<<1, 1>>>(p);
      busy |= 1ul << rand() % 32;
      continue;
    }
    if (busy)
      cudaDeviceSynchronize();
    busy = 0;
    *p = 1;
  }
  cudaDeviceSynchronize();
}

void longJump_bad(bool fails) {
  int *p = managed();
  jmp_buf recovery;
  if (setjmp(recovery)) {
    *p = 1;
    return;
  }
  work<<<1, 1>>>(p);
  if (fails)
    longjmp(recovery, 1); // expect: incomplete
  cudaDeviceSynchronize();
}

void storedFunctions_bad() {
  int *p = managed();
  std::vector<std::function<void()>> steps;
  steps.push_back([p] { work<<<1, 1>>>(p); });
  steps.push_back([p] { p[0] = 1; }); // expect: host-access-while-gpu-active
  steps.push_back([] { cudaDeviceSynchronize(); });
  steps.push_back([p] { p[1] = 1; });
  for (auto &step : steps)
    step();
}

static void validate(int n) {
  if (n < 0)
    throw std::invalid_argument("negative");
}

void exceptionSkipsSync_bad(int n) {
  int *p = managed();
  try {
    work<<<1, 1>>>(p);
    validate(n);
    cudaDeviceSynchronize();
  } catch (const std::runtime_error &) {
    p[0] = 1;
  } catch (const std::exception &) {
    p[1] = 1; // expect: host-access-while-gpu-active
  }
}

void destructorSyncsOnEveryExit_ok(int n) {
  int *p = managed();
  try {
    Drain drain;
    work<<<1, 1>>>(p);
    validate(n);
    if (n == 7)
      return;
  } catch (...) {
    p[0] = 1;
  }
  p[1] = 1;
}

void optionalStream_ok(bool wanted) {
  int *p = managed();
  std::optional<cudaStream_t> s;
  if (wanted)
    s = stream();
  if (s)
    work<<<1, 1, 0, *s>>>(p);
  if (s.has_value())
    cudaStreamSynchronize(*s);
  p[0] = 1;
}

void libraryRoutines_bad(FILE *file, std::ifstream &in, std::ofstream &out) {
  int *p = managed();
  char *text = reinterpret_cast<char *>(p);
  idle<<<1, 1>>>();
  printf("%p %d\n", p, 3);
  std::cout << p << '\n';
  printf("%*d %s\n", 2, 3, text); // expect: host-access-while-gpu-active
  fscanf(file, "%d", p); // expect: host-access-while-gpu-active
  fwrite(p, 4, 1, file); // expect: host-access-while-gpu-active
  strcpy(text, "x"); // expect: host-access-while-gpu-active
  std::cout << text; // expect: host-access-while-gpu-active
  std::cin >> p[0]; // expect: host-access-while-gpu-active
  in.read(text, 4); // expect: host-access-while-gpu-active
  out.write(text, 4); // expect: host-access-while-gpu-active
  std::string copy(text); // expect: host-access-while-gpu-active
  __sync_fetch_and_add(p, 1); // expect: host-access-while-gpu-active
}

struct Wide {
  int values[16];
};
static __global__ void takeWide(Wide) {}

void launchArgumentsAreRead_bad() {
  auto *wide = reinterpret_cast<Wide *>(managed());
  takeWide<<<1, 1>>>(*wide);
  takeWide<<<1, 1>>>(*wide); // expect: host-access-while-gpu-active
}

struct Holder {
  int *data;
};

void allocationWritesItsResult_bad() {
  auto *holder = reinterpret_cast<Holder *>(managed());
  idle<<<1, 1>>>();
  cudaMalloc(&holder->data, 4); // expect: host-access-while-gpu-active
}

void emptyAndSizeAgree_ok() {
  for (size_t n; std::cin >> n;) {
    Vector v(n, 1);
    if (!v.empty())
      work<<<1, 1>>>(v.data());
    if (v.size() > 0)
      cudaDeviceSynchronize();
    for (int x : v)
      std::cout << x;
  }
}

struct Settings {
  std::string backend = "cuda";
  int verbosity = 0;
};

void optionsTestedTwice_ok(int argc, char **argv) {
  Settings given;
  for (int i = 1; i < argc; ++i)
    if (!strcmp(argv[i], "-v"))
      ++given.verbosity;
    else
      given.backend = argv[i];
  int *p = managed();
  if (given.backend == "cuda")
    work<<<1, 1>>>(p);
  if (given.backend == "cuda" && given.verbosity > 0)
    cudaDeviceSynchronize();
  if (given.verbosity >= 1)
    printf("%d\n", p[0]);
}

void streamsByName_ok(int argc, char **argv) {
  int *p = managed();
  std::map<std::string, cudaStream_t> cameras;
  for (int i = 1; i < argc; ++i)
    cameras[argv[i]] = stream();
  for (auto &camera : cameras)
    work<<<1, 1, 0, camera.second>>>(p);
  for (auto &camera : cameras)
    cudaStreamSynchronize(camera.second);
  p[0] = 1;
}
