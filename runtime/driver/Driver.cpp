#include "runtime/driver/Driver.h"

#include <dlfcn.h>

namespace umguard::cu {
namespace {

void *library() {
  static constinit std::atomic<void *> Handle = nullptr;
  if (!Handle)
    Handle = dlopen(LibraryName, RTLD_NOW | RTLD_LOCAL);
  return Handle;
}

} // namespace

void *(*systemDlsym())(void *, const char *) {
  static constinit std::atomic<void *> Found = nullptr;
  // The oldest version on x86-64 and on AArch64 comes after the present one.
  for (const char *Version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"})
    if (!Found)
      Found = dlvsym(RTLD_NEXT, "dlsym", Version);
  return reinterpret_cast<void *(*)(void *, const char *)>(Found.load());
}

std::string loadDriver() {
  if (library())
    return {};
  const char *Cause = dlerror();
  return std::string("no NVIDIA driver: ") + (Cause ? Cause : LibraryName);
}

bool isDriverLoaded() {
  const bool Loaded = dlopen(LibraryName, RTLD_NOW | RTLD_NOLOAD);
  // The program must not find our failure in its next dlerror().
  if (!Loaded)
    dlerror();
  return Loaded;
}

std::string describe(Result R) {
  const char *Name = nullptr;
  if (GetErrorName(R, &Name) != Success || !Name)
    Name = "CUDA error";
  return std::string(Name) + " (" + std::to_string(R) + ")";
}

void *Symbol::bind() {
  void *Handle = library();
  if (!Handle)
    return nullptr;
  Target = systemDlsym()(Handle, Name);
  // The program must not find our failure in its next dlerror().
  if (!Target)
    dlerror();
  Bound.store(true, std::memory_order_release);
  return Target;
}

int currentDevice() {
  int Device = 0;
  return CtxGetDevice(&Device) == Success ? Device : 0;
}

PrivateCalls::PrivateCalls(Context C) {
  Context Current = nullptr;
  if (C && (CtxGetCurrent(&Current) != Success || Current != C))
    Pushed = CtxPushCurrent(C) == Success;
  ThreadExchangeStreamCaptureMode(&Mode);
}

PrivateCalls::~PrivateCalls() {
  ThreadExchangeStreamCaptureMode(&Mode);
  Context Popped = nullptr;
  if (Pushed)
    CtxPopCurrent(&Popped);
}

} // namespace umguard::cu
