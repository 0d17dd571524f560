// What programs built on a framework do. Each case is the `main` of one run.
//
// RUN: umguard check --fail-on-incomplete %s -- -DTAGGED_COUNT
// RUN: exits 1 umguard check --no-fixes --fail-on-incomplete %s -- -DREGEX | FileCheck %s --check-prefix=REGEX
// RUN: exits 1 umguard check --no-fixes --fail-on-incomplete %s -- -DOPTIONS | FileCheck %s --check-prefix=OPTIONS
// RUN: umguard check --fail-on-incomplete %s -- -DUNUSED
// RUN: exits 1 umguard check --no-fixes --fail-on-incomplete %s -- -DSETTINGS | FileCheck %s --check-prefix=SETTINGS
// RUN: umguard check %s -- -DDEAD_END | FileCheck %s --check-prefix=DEAD
#include <cstdint>
#include <cstdlib>

__global__ void work(int *p) { *p += 1; }

static int *allocate() {
  int *p;
  cudaMallocManaged(&p, 1024);
  return p;
}

#ifdef TAGGED_COUNT
// A copy that does not count has the low bit of its pointer set.
struct Record {
  int *data;
  int count;
};
struct Handle {
  std::uintptr_t bits;
  Record *record() const { return (Record *)(bits & ~std::uintptr_t(1)); }
  ~Handle() {
    if (!(bits & 1) && --record()->count == 0)
      cudaFree(record()->data);
  }
};
int main() {
  Handle owner{(std::uintptr_t) new Record{allocate(), 1}};
  Handle copy{owner.bits | 1};
  work<<<1, 1>>>(copy.record()->data);
  if (copy.bits & 1)
    cudaDeviceSynchronize();
  return *owner.record()->data;
}
#endif

#ifdef REGEX
// Compiling an expression takes none of the budget, and a match may go either way.
#include <regex>
static const std::regex Device("--device=([0-9]+)|--(no-)?gpu");
int main(int, char **argv) {
  int *p = allocate();
  work<<<1, 1>>>(p);
  std::cmatch parts;
  if (std::regex_match(argv[1], parts, Device) && parts.size() > 1)
    // REGEX: :[[@LINE+1]]:{{[0-9]+}}: error: host reads
    return *p;
  cudaDeviceSynchronize();
}
#endif

#ifdef OPTIONS
// Parsing is too costly to follow, so the option is forgotten. A start without
// arguments shows that it can be off.
#define TIMES_8(X) X X X X X X X X
struct Options {
  int blocking, words;
};
static void parse(Options &options, const char *word) {
  if (!word)
    return;
  TIMES_8(TIMES_8(TIMES_8(options.words += word[options.words];)))
  options.blocking |= word[0] == 'b';
}
int main(int argc, char **argv) {
  Options options{};
  TIMES_8(TIMES_8(parse(options, argc > 1 ? argv[1] : std::getenv("OPTIONS"));))
  int *p = allocate();
  work<<<1, 1>>>(p);
  if (options.blocking)
    cudaDeviceSynchronize();
  // OPTIONS: :[[@LINE+1]]:{{[0-9]+}}: error: host reads
  return *p;
}
#endif

#ifdef UNUSED
// Nothing calls these. Each instance of the template has an object of its own,
// and no caller has a hook to give.
template <bool Managed> struct Buffer {
  void *data;
  Buffer();
  void release();
};
template <bool Managed> Buffer<Managed>::Buffer() {
  Managed ? cudaMallocManaged(&data, 64) : cudaMallocHost(&data, 64);
}
template <bool Managed> void Buffer<Managed>::release() {
  Managed ? cudaFree(data) : cudaFreeHost(data);
}
template struct Buffer<false>;
template struct Buffer<true>;

struct Plugin {
  virtual ~Plugin() = default;
  virtual void destroy();
  virtual void enqueue(int *p, cudaStream_t stream);
};
void Plugin::destroy() { delete this; }
void Plugin::enqueue(int *p, cudaStream_t stream) { work<<<1, 1, 0, stream>>>(p); }
void registerPlugin(void (*add)(Plugin *)) { add(new Plugin); }

void withHook(void (*hook)(int *)) { hook(allocate()); }

int main() { cudaFree(allocate()); }
#endif

#ifdef SETTINGS
// A long list is searched exactly, and a costly assertion never returns, so the
// setting is still known.
#define TIMES_8(X) X X X X X X X X
struct Setting {
  int key, value;
  Setting *next;
};
static Setting *Settings;
static volatile int Sink, Healthy;
static void set(int key, int value) { Settings = new Setting{key, value, Settings}; }
static int get(int key) {
  for (Setting *s = Settings; s; s = s->next)
    if (s->key == key)
      return s->value;
  return 1;
}
static void fail(int code) {
  TIMES_8(TIMES_8(TIMES_8(TIMES_8(Sink = Sink + code;))))
  if (Settings->value == 1)
    Settings->value = code;
  if (code)
    std::abort();
}
int main() {
  set(0, 0);
  TIMES_8(TIMES_8(set(1, 1);))
  TIMES_8(TIMES_8(if (!Healthy) fail(6);))
  int *p = allocate();
  work<<<1, 1>>>(p);
  if (get(0))
    cudaDeviceSynchronize();
  // SETTINGS: :[[@LINE+1]]:{{[0-9]+}}: error: host reads
  return *p;
}
#endif

#ifdef DEAD_END
// Nothing in view sets the hook, so the fault behind its call is never reached.
static void (*Hook)();
// DEAD: :[[@LINE+1]]: incomplete: no path through 'start'
static void start() { Hook(); }
int main() {
  int *p = allocate();
  start();
  work<<<1, 1>>>(p);
  return *p;
}
#endif
