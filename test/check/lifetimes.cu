// RUN: %verify --label=limited %s
// RUN: %verify --label=managed --platform=managed %s
#include "Inputs/prelude.h"

#include <memory>
#include <vector>

static __global__ void overwrite(int *p) { p[threadIdx.x] = 0; }

void usesAfterFree_bad() {
  int *p = managed();
  cudaFree(p);
  p[0] = 1; // expect: use-after-free
  work<<<1, 1>>>(p); // expect: use-after-free
  cudaMemcpy(device(), p, 4, cudaMemcpyDefault); // expect: use-after-free
  cudaFree(p); // expect: use-after-free
}

void freedOnOneBranch_bad(bool early) {
  int *p = managed();
  if (early)
    cudaFree(p);
  p[0] = 1; // expect: use-after-free
}

void freedAndCleared_ok(bool early) {
  int *p = managed();
  if (early) {
    cudaFree(p);
    p = nullptr;
  }
  if (p)
    p[0] = 1;
  cudaFree(p);
}

void replacedInALoop_ok(int n) {
  int *p = managed();
  for (int i = 0; i < n; ++i) {
    int *next = managed();
    next[0] = p[0];
    cudaFree(p);
    p = next;
  }
  p[0] = 1;
}

void reset_bad() {
  int *p = managed();
  cudaDeviceReset();
  p[0] = 1; // expect: use-after-free
  cudaFree(p);
}

__managed__ int variable;

void mismatches_bad() {
  free(managed()); // expect: managed-dealloc-mismatch
  delete[] managed(); // expect: managed-dealloc-mismatch
  cudaFreeHost(managed()); // expect: managed-dealloc-mismatch
  free(realloc(managed(), 8)); // expect: managed-dealloc-mismatch
  cudaFree(new int); // expect: managed-dealloc-mismatch
  cudaFree(&variable); // expect: managed-dealloc-mismatch
  cudaFree(managed() + 1); // expect: managed-dealloc-mismatch
}

#if CUDART_VERSION >= 13000
static int *discarded(cudaStream_t s) {
  void *p = managed();
  size_t bytes = 2048;
  cudaMemDiscardBatchAsync(&p, &bytes, 1, 0, s);
  cudaStreamSynchronize(s);
  return static_cast<int *>(p);
}

void discards_bad() {
  cudaStream_t s = stream();
  printf("%d\n", discarded(s)[1000]);
  printf("%d\n", discarded(s)[1]); // managed: use-after-discard
  work<<<1, 1, 0, s>>>(discarded(s)); // managed: use-after-discard
  int *refilled = discarded(s);
  overwrite<<<1, 512, 0, s>>>(refilled);
  cudaStreamSynchronize(s);
  printf("%d\n", refilled[1]);
}
#endif

struct Node {
  Node *next;
};

void nextOfFreedNode_bad(int n) {
  Node *head = nullptr;
  for (int i = 0; i < n; ++i) {
    auto *node = reinterpret_cast<Node *>(managed());
    node->next = head;
    head = node;
  }
  while (head) {
    cudaFree(head); // expect: incomplete
    head = head->next; // expect: use-after-free
  }
}

void countedReferences_ok(int copies) {
  int *p = managed(), *references = new int(1);
  for (int i = 0; i < copies; ++i)
    ++*references;
  for (int i = 0; i < copies; ++i)
    if (--*references == 0)
      cudaFree(p);
  p[0] = 1; // expect: incomplete
}

struct Shared {
  int references;
  bool pooled;
  int *data;
};
static __global__ void fill(Shared *shared) { shared->data[threadIdx.x] = 0; }

static void release(Shared *shared) {
  if (--shared->references == 0)
    cudaFree(shared);
}

void kernelLeavesTheBooksAlone_ok() {
  auto *shared = reinterpret_cast<Shared *>(managed());
  *shared = {2, false, managed()};
  fill<<<1, 32>>>(shared);
  cudaDeviceSynchronize();
  if (shared->pooled)
    free(shared->data);
  release(shared);
  release(shared);
}

void releasedOnceTooOften_bad() {
  auto *shared = reinterpret_cast<Shared *>(managed());
  *shared = {1, false, managed()};
  fill<<<1, 32>>>(shared);
  cudaDeviceSynchronize();
  release(shared);
  shared->data = nullptr; // expect: use-after-free
}

void countBehindTheData_ok(int length) {
  int *p = managed(), *references = p + length;
  *references = 2;
  if (--*references == 0)
    cudaFree(p);
  p[0] = 1; // expect: incomplete
}

int freedByARunTimeIndex_bad(unsigned k) {
  int *buffers[] = {managed(), managed(), managed()};
  cudaFree(buffers[k]);
  work<<<1, 1>>>(buffers[k]); // expect: use-after-free
  cudaDeviceSynchronize();
  return *buffers[0]; // expect: use-after-free
}

int keptByARunTimeIndex_ok(int keep) {
  int *buffers[] = {managed(), managed()};
  cudaFree(buffers[1 - keep]);
  work<<<1, 1>>>(buffers[keep]);
  cudaDeviceSynchronize();
  return *buffers[keep];
}

int twoRunTimeIndices(int freed, int used) {
  int *buffers[] = {managed(), managed()};
  cudaFree(buffers[freed]);
  return *buffers[used]; // expect: incomplete
}

void eitherKindOneRelease_bad(bool unified) {
  int *p = unified ? managed() : (int *)malloc(64);
  free(p); // expect: managed-dealloc-mismatch
}

void flagIsLost(int n) {
  struct Buffer { int *p; bool unified; };
  std::vector<Buffer> all;
  for (int i = 0; i < n; ++i)
    all.push_back({managed(), i < 100});
  for (auto [p, unified] : all)
    if (unified)
      cudaFree(p);
    else
      delete[] p; // expect: incomplete
}

void allOfATableAreFreed(int n) {
  if (n < 5)
    return;
  std::vector<int *> all(n);
  for (int *&p : all)
    p = managed();
  for (int *p : all) {
    *p = 1;
    cudaFree(p);
  }
  *all.back() = 1; // expect: incomplete
}

// Paths that have merged since still say which of them freed what.
static int *regrown(int *old) {
  cudaFree(old);
  return managed();
}

int nestedTests_bad(int a, int b) {
  int *p = managed();
  if (a > 1 && b > 2)
    cudaFree(p);
  return *p; // expect: use-after-free
}

int nestedTests_ok(int a, int b) {
  int *p = managed();
  if (a > 1 && b > 2)
    cudaFree(p);
  return a + b < 4 ? *p : 0;
}

void secondFreeOnOnePath_bad(bool early) {
  int *p = managed();
  if (early)
    cudaFree(p);
  cudaFree(p); // expect: use-after-free
}

void secondFreeOfNull_ok(bool early) {
  int *p = managed();
  if (early) {
    cudaFree(p);
    p = nullptr;
  }
  cudaFree(p);
}

int chosenBeforeTheFree_bad(bool first) {
  int *a = managed(), *b = managed();
  int *p = first ? a : b;
  cudaFree(a);
  return *p; // expect: use-after-free
}

int freesTheOther_ok(bool first) {
  int *a = managed(), *b = managed();
  cudaFree(first ? a : b);
  return *(first ? b : a);
}

int keptAcrossRetries_bad() {
  int *p = managed(), *first = p;
  while (rand())
    p = regrown(p);
  return *first; // expect: use-after-free
}

int keptAcrossRounds_bad(int n) {
  int *p = managed(), *first = p;
  for (int i = 0; i < n; ++i)
    p = regrown(p);
  return *first; // expect: use-after-free
}

int followsTheGrowth_ok(int n) {
  int *p = managed(), *view = p;
  for (int i = 0; i < n; ++i) {
    if (rand())
      view = p = regrown(p);
    ++*view;
  }
  const int result = *view;
  cudaFree(p);
  return result;
}

void regrownLate_bad(int n) {
  int *p = managed(), *view = p;
  for (int i = 0; i < n; ++i) {
    ++*view; // expect: incomplete
    if (i == 500)
      p = regrown(p);
  }
}

int freedAfterSwaps_bad(int n) {
  int *a = managed(), *b = managed(), *in = a, *out = b;
  for (int i = 0; i < n; ++i) {
    work<<<1, 1>>>(out);
    std::swap(in, out);
  }
  cudaFree(b);
  return *in; // expect: use-after-free
}

namespace {
struct Copied {
  int *p = managed();
  ~Copied() { cudaFree(p); } // expect: use-after-free
};
struct Moved {
  int *p = managed();
  Moved() = default;
  Moved(Moved &&other) noexcept : p(other.p) { other.p = nullptr; }
  ~Moved() { cudaFree(p); }
};
} // namespace

void vectorCopiesOwners_bad(int n) {
  std::vector<Copied> all;
  for (int i = 0; i < n; ++i)
    all.emplace_back();
}

void vectorMovesOwners_ok(int n) {
  std::vector<Moved> all;
  for (int i = 0; i < n; ++i)
    all.emplace_back();
}

int freedAfterManySwaps_bad() {
  int *a = managed(), *b = managed(), *in = a, *out = b;
  for (int i = 0; i < 1001; ++i) {
    work<<<1, 1>>>(out);
    std::swap(in, out);
  }
  cudaFree(b);
  return *in; // limited: incomplete // managed: use-after-free
}

int evenNumberOfSwaps_ok() {
  int *a = managed(), *b = managed(), *in = a, *out = b;
  for (int i = 0; i < 1000; ++i) {
    work<<<1, 1>>>(out);
    std::swap(in, out);
  }
  cudaFree(b);
  return *in; // limited: incomplete
}

int freesTheOtherOfTwoSwapped_ok(int rounds) {
  int *in = managed(), *out = managed();
  for (int i = 0; i < rounds; ++i) {
    work<<<1, 1>>>(out);
    std::swap(in, out);
  }
  cudaFree(out);
  const int result = *in;
  cudaFree(in);
  return result;
}

void rotatesThree_ok(int rounds) {
  int *a = managed(), *b = managed(), *c = managed();
  for (int i = 0; i < rounds; ++i) {
    work<<<1, 1>>>(a);
    int *first = a;
    a = b, b = c, c = first;
  }
  cudaFree(a), cudaFree(b), cudaFree(c);
}

void losesOneOfThreeLate_bad(int rounds) {
  int *a = managed(), *b = managed(), *c = managed();
  for (int i = 0; i < rounds; ++i) {
    work<<<1, 1>>>(a);
    int *first = a;
    a = b, b = c, c = i < 40 ? first : a;
  }
  cudaFree(a), cudaFree(b), cudaFree(c); // expect: incomplete
}

void regrowsAndFollows_ok(int rounds) {
  int *p = managed(), *view = p;
  for (int i = 0; i < rounds; ++i) {
    *view = i;
    if (i > 9) {
      cudaFree(p);
      view = p = managed();
    }
  }
}

void regrowsAndStopsFollowing_bad(int rounds) {
  int *p = managed(), *view = p;
  for (int i = 0; i < rounds; ++i) {
    *view = i; // expect: incomplete
    if (i > 9) {
      cudaFree(p);
      p = managed();
      if (i < 50)
        view = p;
    }
  }
}

void manySharersLetGo_ok(int n) {
  const std::shared_ptr<int> owner(managed(), cudaFree);
  std::vector<std::shared_ptr<int>> sharers;
  for (int i = 0; i < n; ++i)
    sharers.push_back(owner);
  sharers.clear();
  *owner = 1; // expect: incomplete
} // expect: incomplete

static int **tableOf(int n) {
  int **table = new int *[n]();
  for (int i = 0; i < n; ++i)
    table[i] = managed();
  return table;
}

void tableIsFreedOnce_ok(int n) {
  int **table = tableOf(n);
  for (int i = 0; i < n; ++i)
    cudaFree(table[i]);
}

void tableRepeatsLateElements_undecided(int n) {
  int **table = new int *[n]();
  for (int i = 0; i < n; ++i)
    table[i] = i % 100 == 99 ? table[i - 1] : managed();
  for (int i = 0; i < n; ++i)
    cudaFree(table[i]); // expect: incomplete
}

void oneElementIsCopied_undecided(int n) {
  int **table = tableOf(n);
  if (n > 50)
    table[40] = table[45];
  for (int i = 0; i < n; ++i)
    cudaFree(table[i]); // expect: incomplete
}

void indexWrapsAround_undecided(int n) {
  if (n < 50)
    return;
  int **table = tableOf(n);
  for (int i = 0; i < 100; ++i)
    cudaFree(table[i % n]); // expect: incomplete
}

void orderComesFromInput_undecided(int n, const int *order) {
  int **table = tableOf(n);
  for (int i = 0; i < n; ++i)
    cudaFree(table[order[i]]); // expect: incomplete
}

void rowsAreFreedBackwards_ok(int rows, int columns) {
  int **table = tableOf(rows * columns);
  for (int row = rows - 1; row >= 0; --row)
    for (unsigned column = 0; column < columns; ++column)
      cudaFree(table[row * columns + column]);
}

void tailIsClearedFirst_undecided(int n) {
  int **table = tableOf(n);
  for (int i = 50; i < n; ++i) {
    cudaFree(table[i]);
    table[i] = nullptr;
  }
  for (int i = 0; i < n; ++i)
    cudaFree(table[i]); // expect: incomplete
}

void tailIsFreedInTwoRounds_undecided(int n) {
  int **table = tableOf(n);
  for (int round = 0; round < 2; ++round)
    for (int i = 20; i < n; ++i)
      cudaFree(table[i]); // expect: incomplete
}

void regrowsOnDemand_ok() {
  int *p = managed();
  for (int size, capacity = 1; scanf("%d", &size) == 1;) {
    if (size > capacity) {
      int *larger = managed();
      *larger = *p;
      cudaFree(p);
      p = larger;
      capacity = size;
    }
    work<<<1, 1>>>(p);
    cudaDeviceSynchronize();
  }
}
