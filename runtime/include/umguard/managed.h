// Support for the sources that `umguard instrument` writes. It needs C++11.
//
// A `__managed__` variable `x` becomes a function `x()`, which gives a
// reference to storage from cudaMallocManaged. Its declaration stays, as the
// `__device__` variable `x_initial` that supplies the type and the first value.

#ifndef UMGUARD_MANAGED_H
#define UMGUARD_MANAGED_H

#include <cuda_runtime.h>

// No C++ headers, whose names might clash under `using namespace std`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Follows an `extern` declaration of `Name_initial`.
#define UMGUARD_DECLARE_MANAGED(Name)                                          \
  __host__ __device__ decltype(Name##_initial) &Name();

/// Follows the definition of `Name_initial`. `Linkage` is `static` or `extern`.
#define UMGUARD_DEFINE_MANAGED(Linkage, Name)                                  \
  static __device__ void *Name##_device;                                       \
  static ::umguard::managed::Variable Name##_host = {                          \
      #Name, sizeof(Name##_initial), 0, 0, 0, 0, 0, 0};                        \
  __attribute__((constructor)) static void Name##_enlist() {                   \
    ::umguard::managed::enlist(Name##_host, (const void *)&Name##_initial,     \
                               &Name##_device);                                \
  }                                                                            \
  Linkage __host__ __device__                                                  \
      __attribute__((unused)) decltype(Name##_initial) &                       \
      Name() {                                                                 \
    return *(decltype(Name##_initial) *)UMGUARD_MANAGED_STORAGE(Name);         \
  }

/// Follows a definition where there is no `main` to call `start`.
#define UMGUARD_START_MANAGED(Name)                                            \
  static const bool Name##_started = (::umguard::managed::start(), true);

#ifdef __CUDA_ARCH__
#define UMGUARD_MANAGED_STORAGE(Name) Name##_device
#else
#define UMGUARD_MANAGED_STORAGE(Name) ::umguard::managed::storage(Name##_host)
#endif

namespace umguard {
namespace managed {

struct Variable {
  const char *Name;
  size_t Size;
  void *Storage;
  /// Device symbols: the first value, and a pointer to the storage.
  const void *Initial;
  const void *Pointer;
  /// The device that was current at allocation.
  int Home;
  /// A bit for each device on which `Pointer` is set.
  unsigned long long Bound;
  Variable *Next;
};

namespace detail {

/// The list of all variables, locked for as long as this object lives.
class Registry {
public:
  Registry() {
    while (__atomic_test_and_set(&isLocked(), __ATOMIC_ACQUIRE))
      continue;
  }
  Registry(const Registry &) = delete;
  ~Registry() { __atomic_clear(&isLocked(), __ATOMIC_RELEASE); }

  Variable *&first() const {
    static Variable *First;
    return First;
  }

private:
  static bool &isLocked() {
    static bool Flag;
    return Flag;
  }
};

inline void require(cudaError_t Status, const Variable &For) {
  if (Status == cudaSuccess)
    return;
  ::fprintf(stderr, "umguard: cannot set up the managed variable '%s': %s\n",
            For.Name, cudaGetErrorString(Status));
  ::_Exit(2);
}

static inline void setUp(Variable &Each) {
  int Device = 0;
  require(::cudaGetDevice(&Device), Each);
  if (!Each.Storage) {
    void *Value = ::malloc(Each.Size);
    require(Value ? cudaSuccess : cudaErrorMemoryAllocation, Each);
    require(::cudaMemcpyFromSymbol(Value, Each.Initial, Each.Size), Each);
    require(::cudaMallocManaged(&Each.Storage, Each.Size), Each);
    ::memcpy(Each.Storage, Value, Each.Size);
    ::free(Value);
    Each.Home = Device;
  }
  if (Each.Bound >> Device & 1)
    return;
  Each.Bound |= 1ULL << Device;
  require(::cudaMemcpyToSymbol(Each.Pointer, &Each.Storage, sizeof(void *)),
          Each);
  require(::cudaDeviceSynchronize(), Each);
}

inline void forget(int Device) {
  const Registry All;
  for (Variable *Each = All.first(); Each; Each = Each->Next) {
    Each->Bound &= Each->Home == Device ? 0 : ~(1ULL << Device);
    if (Each->Home == Device)
      Each->Storage = nullptr;
  }
}

template <class T> const void *address(const T &Symbol) {
  return (const void *)&Symbol;
}
inline const void *address(const void *Symbol) { return Symbol; }

/// Null for an ordinary device symbol.
inline const Variable *find(const void *Address) {
  const Registry All;
  for (const Variable *Each = All.first(); Each; Each = Each->Next)
    if (Each->Storage == Address)
      return Each;
  return nullptr;
}

/// Null if the bytes do not lie within the variable.
inline void *part(const Variable &Whole, size_t Offset, size_t Size) {
  const bool Fits = Offset <= Whole.Size && Size <= Whole.Size - Offset;
  return Fits ? static_cast<char *>(Whole.Storage) + Offset : nullptr;
}

} // namespace detail

/// Runs ahead of the static initialisers of its file, which may launch kernels.
inline void enlist(Variable &Host, const void *Initial, const void *Pointer) {
  const detail::Registry All;
  Host.Initial = Initial;
  Host.Pointer = Pointer;
  Host.Next = All.first();
  All.first() = &Host;
}

/// Allocates each variable, and tells the current device where it is. This
/// waits for the device, so it must come before the first launch there.
static inline void start() {
  const detail::Registry All;
  for (Variable *Each = All.first(); Each; Each = Each->Next)
    detail::setUp(*Each);
}

static inline void *storage(const Variable &Host) {
  if (!Host.Storage)
    start();
  return Host.Storage;
}

namespace {
/// Starts on the way to a launch that may come before `main`, or in a program
/// whose `main` is not converted: `kernel<<<Grid() = 4, 32>>>()`.
struct Grid {
  __host__ __device__ dim3 operator=(dim3 Size) const {
#ifndef __CUDA_ARCH__
    start();
#endif
    return Size;
  }
};
} // namespace

// The program's calls of these names come here. The functions are static
// because files may differ in their default stream.

static inline cudaError_t setDevice(int Device) {
  const cudaError_t Status = ::cudaSetDevice(Device);
  if (Status == cudaSuccess)
    start();
  return Status;
}

/// The variables that lived on the device get their first values back.
static inline cudaError_t deviceReset() {
  int Device = 0;
  cudaError_t Status = ::cudaGetDevice(&Device);
  if (Status != cudaSuccess || (Status = ::cudaDeviceReset()) != cudaSuccess)
    return Status;
  detail::forget(Device);
  start();
  return cudaSuccess;
}

template <class T>
static cudaError_t getSymbolAddress(void **Address, const T &Symbol) {
  const Variable *Moved = detail::find(detail::address(Symbol));
  if (!Moved)
    return ::cudaGetSymbolAddress(Address, detail::address(Symbol));
  *Address = Moved->Storage;
  return cudaSuccess;
}

template <class T>
static cudaError_t getSymbolSize(size_t *Size, const T &Symbol) {
  const Variable *Moved = detail::find(detail::address(Symbol));
  if (!Moved)
    return ::cudaGetSymbolSize(Size, detail::address(Symbol));
  *Size = Moved->Size;
  return cudaSuccess;
}

template <class T>
static cudaError_t
memcpyToSymbol(const T &Symbol, const void *From, size_t Size,
               size_t Offset = 0,
               cudaMemcpyKind Kind = cudaMemcpyHostToDevice) {
  const void *Address = detail::address(Symbol);
  if (const Variable *Moved = detail::find(Address))
    return ::cudaMemcpy(detail::part(*Moved, Offset, Size), From, Size, Kind);
  return ::cudaMemcpyToSymbol(Address, From, Size, Offset, Kind);
}

template <class T>
static cudaError_t
memcpyFromSymbol(void *To, const T &Symbol, size_t Size, size_t Offset = 0,
                 cudaMemcpyKind Kind = cudaMemcpyDeviceToHost) {
  const void *Address = detail::address(Symbol);
  if (const Variable *Moved = detail::find(Address))
    return ::cudaMemcpy(To, detail::part(*Moved, Offset, Size), Size, Kind);
  return ::cudaMemcpyFromSymbol(To, Address, Size, Offset, Kind);
}

template <class T>
static cudaError_t memcpyToSymbolAsync(
    const T &Symbol, const void *From, size_t Size, size_t Offset = 0,
    cudaMemcpyKind Kind = cudaMemcpyHostToDevice, cudaStream_t Stream = 0) {
  const void *Address = detail::address(Symbol);
  if (const Variable *Moved = detail::find(Address))
    return ::cudaMemcpyAsync(detail::part(*Moved, Offset, Size), From, Size,
                             Kind, Stream);
  return ::cudaMemcpyToSymbolAsync(Address, From, Size, Offset, Kind, Stream);
}

template <class T>
static cudaError_t
memcpyFromSymbolAsync(void *To, const T &Symbol, size_t Size, size_t Offset = 0,
                      cudaMemcpyKind Kind = cudaMemcpyDeviceToHost,
                      cudaStream_t Stream = 0) {
  const void *Address = detail::address(Symbol);
  if (const Variable *Moved = detail::find(Address))
    return ::cudaMemcpyAsync(To, detail::part(*Moved, Offset, Size), Size, Kind,
                             Stream);
  return ::cudaMemcpyFromSymbolAsync(To, Address, Size, Offset, Kind, Stream);
}

} // namespace managed
} // namespace umguard

#endif
