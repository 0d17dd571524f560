// What nvcc's generated code calls: it registers each file's kernels and
// variables before `main`, and brackets each launch.

#include "test/standin/cudart/Cudart.h"

#include <cstdlib>
#include <mutex>
#include <new>

namespace standin::cudart {
namespace {

struct Binary {
  const void *Image;
  CUlibrary Loaded = nullptr;
};

struct Symbol {
  /// A kernel's stub, a variable's shadow, or the pointer to a managed one.
  const void *Host;
  const char *Name;
  Binary *In;
  bool Managed;
  Symbol *Next;
};

struct Configuration {
  dim3 Grid, Block;
  std::size_t Shared = 0;
  cudaStream_t Stream = nullptr;
};

Symbol *Symbols = nullptr;
/// A launch's arguments may launch in turn.
thread_local Configuration Configurations[8];
thread_local unsigned Pushed = 0;

template <typename T> T *keep(const T &Value) {
  return new (std::malloc(sizeof(T))) T(Value);
}

void add(void **Handle, const void *Host, const char *Name, bool Managed) {
  Symbols = keep(
      Symbol{Host, Name, reinterpret_cast<Binary *>(Handle), Managed, Symbols});
}

const Symbol *find(const void *Host) {
  const Symbol *S = Symbols;
  while (S && S->Host != Host)
    S = S->Next;
  return S;
}

/// Loads on first use, as with `CUDA_MODULE_LOADING=LAZY`.
CUlibrary libraryOf(Binary &B) {
  static std::mutex Loading;
  const std::scoped_lock Lock(Loading);
  if (B.Loaded)
    return B.Loaded;
  DRIVER(cuLibraryLoadData, 12000, &B.Loaded, B.Image, nullptr, nullptr, 0,
         nullptr, nullptr, 0);
  for (const Symbol *S = Symbols; S; S = S->Next)
    if (S->In == &B && S->Managed)
      DRIVER(cuLibraryGetManaged, 12000,
             static_cast<CUdeviceptr *>(const_cast<void *>(S->Host)), nullptr,
             B.Loaded, S->Name);
  return B.Loaded;
}

} // namespace

CUfunction kernelFor(const void *Stub) {
  CUkernel Kernel = nullptr;
  CUfunction Function = nullptr;
  if (const Symbol *S = find(Stub))
    if (!DRIVER(cuLibraryGetKernel, 12000, &Kernel, libraryOf(*S->In), S->Name))
      DRIVER(cuKernelGetFunction, 12000, &Function, Kernel);
  return Function;
}

CUdeviceptr variableFor(const void *Shadow, std::size_t *Size) {
  CUdeviceptr Start = 0;
  if (const Symbol *S = find(Shadow))
    DRIVER(cuLibraryGetGlobal, 12000, &Start, Size, libraryOf(*S->In), S->Name);
  return Start;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void **__cudaRegisterFatBinary(void *Image) {
  return reinterpret_cast<void **>(keep(Binary{Image}));
}
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}

void __cudaRegisterFunction(void **Handle, const char *Stub, char *,
                            const char *Name, int, uint3 *, uint3 *, dim3 *,
                            dim3 *, int *) {
  add(Handle, Stub, Name, /*Managed=*/false);
}

void __cudaRegisterVar(void **Handle, char *Shadow, char *, const char *Name,
                       int, std::size_t, int, int) {
  add(Handle, Shadow, Name, /*Managed=*/false);
}

void __cudaRegisterManagedVar(void **Handle, void **Pointer, char *,
                              const char *Name, int, std::size_t, int, int) {
  add(Handle, Pointer, Name, /*Managed=*/true);
}

char __cudaInitModule(void **Handle) {
  return libraryOf(*reinterpret_cast<Binary *>(Handle)) != nullptr;
}

/// The handle is the stub itself, which the launch resolves.
cudaError_t __cudaGetKernel(cudaKernel_t *Kernel, const void *Stub) {
  *Kernel = static_cast<cudaKernel_t>(const_cast<void *>(Stub));
  return cudaSuccess;
}

unsigned __cudaPushCallConfiguration(dim3 Grid, dim3 Block, std::size_t Shared,
                                     cudaStream_t Stream) {
  Configurations[Pushed++] = {Grid, Block, Shared, Stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *Grid, dim3 *Block,
                                       std::size_t *Shared, void *Stream) {
  const Configuration &C = Configurations[--Pushed];
  *Grid = C.Grid;
  *Block = C.Block;
  *Shared = C.Shared;
  *static_cast<cudaStream_t *>(Stream) = C.Stream;
  return cudaSuccess;
}
}
// NOLINTEND(readability-identifier-naming)

} // namespace standin::cudart
