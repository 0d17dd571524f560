// Shows that umguard's runtime stands between this program and the driver,
// without allocating anything. Usage: canary BACKING PLATFORM

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

static void require(bool Condition, const char *Failure) {
  if (Condition)
    return;
  std::fprintf(stderr, "canary: %s\n", Failure);
  std::exit(1);
}

static bool isInterposed(void *Function) {
  Dl_info Where;
  return Function && dladdr(Function, &Where) &&
         std::strstr(Where.dli_fname, "libumguard_rt.so");
}

int main(int Count, char **Arguments) {
  require(Count == 3, "usage: canary BACKING PLATFORM");
  int Concurrent = -1;
  const cudaError_t Status = cudaDeviceGetAttribute(
      &Concurrent, cudaDevAttrConcurrentManagedAccess, 0);
  require(Status == cudaSuccess, cudaGetErrorString(Status));
  require(Concurrent == (std::strcmp(Arguments[2], "limited") != 0),
          "cudart does not see the chosen platform");

  void *Entry = nullptr;
  cudaGetDriverEntryPointByVersion("cuMemAllocManaged", &Entry, 6000,
                                   cudaEnableDefault);
  require(isInterposed(Entry), "cudart finds the driver's cuMemAllocManaged");
  void *Driver = dlopen("libcuda.so.1", RTLD_NOW);
  require(Driver && isInterposed(dlsym(Driver, "cuMemAllocManaged")),
          "dlsym finds the driver's cuMemAllocManaged");

  const auto Backing = reinterpret_cast<const char *(*)()>(
      dlsym(RTLD_DEFAULT, "umguard_backing"));
  require(Backing && Backing() && std::strcmp(Backing(), Arguments[1]) == 0,
          "the runtime uses another backing");
  std::printf("interposed %s %s\n", Arguments[1], Arguments[2]);
}
