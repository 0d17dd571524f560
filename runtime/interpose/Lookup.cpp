// The ways in which a program finds the driver's functions. Static cudart and
// NVIDIA's libraries get `cuGetProcAddress` from `dlsym`, and the rest from it.

#include "runtime/interpose/Bypasses.h"
#include "runtime/interpose/Hook.h"
#include "runtime/interpose/Signals.h"
#include "runtime/interpose/Trampoline.h"
#include "runtime/interpose/UnknownFunctions.h"

#include <cstdlib>
#include <cstring>

using namespace umguard;

namespace {

std::span<const Hook> entryHooks();

template <typename Fn> void forEachHook(Fn Visit) {
  for (auto *Table : {entryHooks, copyHooks, deviceHooks, graphHooks, hintHooks,
                      launchHooks, memoryHooks, streamHooks})
    for (const Hook &H : Table())
      Visit(H);
}

/// Null if the symbol has no hook.
void *replacementOf(const char *Symbol) {
  void *Own = nullptr;
  forEachHook([&](const Hook &H) {
    Own = std::strcmp(H.Symbol, Symbol) == 0 ? H.Replacement : Own;
  });
  return Own;
}

struct Revision {
  /// Null if there is none.
  const Hook *Best = nullptr;
  /// The last release that is known to have no later revision.
  int CurrentUntil = cu::KnownVersion;
};

/// The newest revision that the caller, the driver and the runtime all have.
Revision revisionOf(const char *Name, int Version, bool PerThread) {
  Revision Found;
  forEachHook([&](const Hook &H) {
    if (H.Since > Version || (H.PerThread && !PerThread) ||
        std::strcmp(H.Name, Name) != 0)
      return;
    if (!cu::Symbol(H.Symbol).address())
      Found.CurrentUntil = std::min(Found.CurrentUntil, H.Since - 1);
    else if (!Found.Best ||
             std::tie(H.Since, H.PerThread) >
                 std::tie(Found.Best->Since, Found.Best->PerThread))
      Found.Best = &H;
  });
  // A driver may lack a superseded revision.
  if (Found.Best && Found.CurrentUntil < Found.Best->Since)
    Found.CurrentUntil = cu::KnownVersion;
  return Found;
}

/// Puts our function in place of the one that `Ask(Version, Out)` finds.
cu::Result lookUp(const char *Name, void **Out, int Version,
                  std::uint64_t Flags,
                  FunctionRef<cu::Result(int, void **)> Ask) {
  const cu::Result Status = Ask(Version, Out);
  if (Status != cu::Success || !Out || !*Out || isHarmless(Name))
    return Status;
  const auto [Best, CurrentUntil] =
      revisionOf(Name, Version, Flags & cu::LookUpPerThread);
  void *Known = *Out;
  if (Best && Version > CurrentUntil)
    Ask(CurrentUntil, &Known);
  *Out = Best && Known == *Out
             ? Best->Replacement
             : listWhenCalled(std::string(Name) + " of CUDA " +
                                  std::to_string(Version / 1000) + "." +
                                  std::to_string(Version % 1000 / 10),
                              *Out);
  return Status;
}

void *findInDriver(void *Handle, const char *Symbol) {
  void *Found = cu::systemDlsym()(Handle, Symbol);
  // Another library may have a function of the same name.
  if (!Found || !cu::isDriverLoaded() || Found != cu::Symbol(Symbol).address())
    return Found;
  void *Own = replacementOf(Symbol);
  return Own ? Own : listWhenCalled(Symbol, Found);
}

} // namespace

bool umguard::isHooked(const char *Symbol) { return replacementOf(Symbol); }

UMGUARD_EXPORT cu::Result cuInit(unsigned Flags) {
  startRuntime(takeOverSignals);
  expectUnknownImports();
  return cu::Init(Flags);
}

UMGUARD_EXPORT cu::Result cuGetProcAddress(const char *Name, void **Out,
                                           int Version, std::uint64_t Flags) {
  static constinit cu::Symbol Real("cuGetProcAddress");
  return lookUp(Name, Out, Version, Flags, [&](int Asked, void **Into) {
    return Real.call(Name, Into, Asked, Flags);
  });
}

UMGUARD_EXPORT cu::Result cuGetProcAddress_v2(const char *Name, void **Out,
                                              int Version, std::uint64_t Flags,
                                              int *Found) {
  static constinit cu::Symbol Real("cuGetProcAddress_v2");
  return lookUp(Name, Out, Version, Flags, [&](int Asked, void **Into) {
    return Real.call(Name, Into, Asked, Flags, Found);
  });
}

/// Unlike every other hook, this has no way to reach the driver's function.
UMGUARD_EXPORT cu::Result cuMemAllocManaged(cu::Pointer *Out, std::size_t Bytes,
                                            unsigned Flags) {
  Runtime *R = activeRuntime();
  if (!R || !Out)
    return R ? cu::InvalidValue : cu::NotInitialized;
  Address Start = 0;
  const cu::Result Status = R->allocator().allocate(Bytes, Flags, Start);
  *Out = Start;
  // Registered after the driver's own handler, so it runs before that.
  [[maybe_unused]] static const int Once = std::atexit([] {
    if (activeRuntime() && !RuntimeLock::heldByThisThread())
      activeRuntime()->allocator().fetchBeforeExit();
  });
  return Status;
}

/// Lets a test prove that the runtime is in place before it allocates anything.
UMGUARD_EXPORT const char *umguard_backing() { return activeBackingName(); }

namespace {

std::span<const Hook> entryHooks() {
  // clang-format off
  static const Hook Rows[] = {
      UMGUARD_ONE_ROW(cuInit, 0, , )
      UMGUARD_ONE_ROW(cuGetProcAddress, 0, , )
      UMGUARD_ONE_ROW(cuGetProcAddress, 12000, _v2, )
      UMGUARD_ONE_ROW(cuMemAllocManaged, 0, , )
  };
  // clang-format on
  return Rows;
}

} // namespace

/// The function that a call of `dlsym` should go on to.
UMGUARD_CHOOSER umguard_choose_dlsym(void *Handle, const char *Symbol) {
  const bool Hooked = Handle != RTLD_DEFAULT && Handle != RTLD_NEXT &&
                      namesDriverFunction(Symbol) && !isHarmless(Symbol);
  return reinterpret_cast<void *>(Hooked ? findInDriver : cu::systemDlsym());
}

UMGUARD_TRAMPOLINE(dlsym, umguard_choose_dlsym);
