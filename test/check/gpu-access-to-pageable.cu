// RUN: %verify --label=limited %s -- --extended-lambda
// RUN: %verify --platform=full %s -- --extended-lambda
#include "Inputs/prelude.h"

#include <vector>

struct View {
  int *data;
  const char *label;
};
static __global__ void useView(View view) { view.data[0] = 1; }
static __global__ void useViews(View *views) { views[threadIdx.x].data[0] = 1; }
static __global__ void useRows(int **rows) { rows[threadIdx.x][0] = 1; }
static __global__ void maybe(int *p, bool wanted) {
  if (wanted)
    *p = 1;
}
template <class Body> __global__ void apply(Body body) { body(); }
static int table[8];

void stackAndStatic_bad() {
  int local[8];
  work<<<1, 1>>>(local); // limited: gpu-access-to-pageable
  work<<<1, 1>>>(table); // limited: gpu-access-to-pageable
}

void unusedMember_ok() {
  View *views = reinterpret_cast<View *>(managed());
  for (int i = 0; i < 4; ++i)
    views[i] = {managed(), "name"};
  useView<<<1, 1>>>(views[0]);
  useViews<<<1, 4>>>(views);
}

void rows_bad(int n) {
  int **rows = reinterpret_cast<int **>(managed());
  for (int i = 0; i < n; ++i)
    rows[i] = new int[8];
  useRows<<<1, n>>>(rows); // limited: gpu-access-to-pageable
}

void shallowCopyToDevice_bad() {
  std::vector<int> host(8);
  View view{host.data(), nullptr};
  View *copy = reinterpret_cast<View *>(device());
  cudaMemcpy(copy, &view, sizeof view, cudaMemcpyHostToDevice);
  useViews<<<1, 1>>>(copy); // limited: gpu-access-to-pageable
}

void deepCopyToDevice_ok() {
  std::vector<int> host(8);
  View view{host.data(), nullptr};
  View *copy = reinterpret_cast<View *>(device());
  int *data = device();
  cudaMemcpy(copy, &view, sizeof view, cudaMemcpyHostToDevice);
  cudaMemcpy(&copy->data, &data, sizeof data, cudaMemcpyHostToDevice);
  useViews<<<1, 1>>>(copy);
}

void registered_ok() {
  int *p = new int[8];
  cudaHostRegister(p, 32, cudaHostRegisterMapped);
  work<<<1, 1>>>(p);
}

void usedOnlyIfAsked_ok() {
  maybe<<<1, 1>>>(table, false); // limited: incomplete
}

void guardedByAttribute_ok() {
  int pageable = 0;
  cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, 0);
  work<<<1, 1>>>(pageable ? table : managed());
}

struct Solver {
  int *data = managed();
  void throughThis() {
    apply<<<1, 1>>>([this] __device__() { data[0] = 1; }); // limited: gpu-access-to-pageable
  }
  void byCopy() {
    apply<<<1, 1>>>([*this] __device__() { data[0] = 1; });
  }
};

void captures_bad() {
  Solver solver;
  solver.throughThis();
  solver.byCopy();
}

static __global__ void addIfGiven(int *to, const int *extra) { *to += extra ? *extra : 0; }

void optionalOperand_bad() {
  addIfGiven<<<1, 1>>>(managed(), nullptr);
  addIfGiven<<<1, 1>>>(managed(), new int(1)); // limited: gpu-access-to-pageable
}

#include <sys/mman.h>

static __global__ void firstLetter(const char *text, int *out) { *out = *text; }

void copiedText_bad(const char *text) {
  firstLetter<<<1, 1>>>(strdup(text), managed()); // limited: gpu-access-to-pageable
}

void environment_bad() {
  if (const char *text = getenv("PATTERN"))
    firstLetter<<<1, 1>>>(text, managed()); // limited: gpu-access-to-pageable
}

void mappedFile_bad(int file) {
  void *data = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE, file, 0);
  firstLetter<<<1, 1>>>(static_cast<char *>(data), managed()); // limited: gpu-access-to-pageable
}

void sometimesRegistered_bad(bool pin) {
  int *p = new int[32];
  if (pin)
    cudaHostRegister(p, 128, 0);
  work<<<1, 1>>>(p); // limited: gpu-access-to-pageable
}

void registeredForTheGpu_ok(bool gpu) {
  int *p = new int[32];
  if (gpu)
    cudaHostRegister(p, 128, 0);
  if (gpu)
    work<<<1, 1>>>(p);
}

#include <sstream>

void textOfAStream_bad(std::stringstream &in) {
  const std::string text = in.str();
  firstLetter<<<1, 1>>>(text.data(), managed()); // limited: gpu-access-to-pageable
}

void lineOfAFile_bad(FILE *in) {
  char *line = nullptr;
  size_t room = 0;
  if (getline(&line, &room, in) > 0)
    firstLetter<<<1, 1>>>(line, managed()); // limited: gpu-access-to-pageable
}
