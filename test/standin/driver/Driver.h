// The stand-in libcuda.so.1: its settings, its lock, and how an entry point is
// defined.

#ifndef UMGUARD_TEST_STANDIN_DRIVER_DRIVER_H
#define UMGUARD_TEST_STANDIN_DRIVER_DRIVER_H

// Declares the superseded signatures too, which older programs still ask for.
#define __CUDA_API_VERSION_INTERNAL
#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>
#include <cudaTypedefs.h>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace standin {

/// Read once from the `STANDIN_*` variables that docs/testing.md lists.
struct Settings {
  int Version;
  int Devices;
  bool PeerAccess;
  bool ConcurrentAccess;
  bool PageableAccess;
  bool ForbidManaged;
  std::size_t MemoryBytes;
  std::chrono::milliseconds Latency;
};
const Settings &settings();

/// The one instance of `T`. It is never destroyed, since programs call CUDA
/// from their static destructors.
template <typename T> T &global() {
  static T &Instance = *new T();
  return Instance;
}

/// Held during every entry point, except while it waits.
std::mutex &driverLock();

/// Makes the entry point return `Error` unless the condition holds.
void require(bool Condition, CUresult Error = CUDA_ERROR_INVALID_VALUE);

/// Ends the process: it did something that would hang a real driver, or that
/// the stand-in cannot imitate.
[[noreturn]] void die(std::string_view Cause);

/// Results are optional in many calls.
template <typename T, typename U> void give(T *Out, const U &Value) {
  if (Out)
    *Out = static_cast<T>(Value);
}

struct ThreadState {
  bool InDriver = false;
  bool InHostFunction = false;
  /// The entry point in progress takes stream 0 for the per-thread stream.
  bool PerThreadDefault = false;
};
ThreadState &threadState();

/// Takes the lock, and turns a failed `require` into the result.
CUresult enter(const char *Name, bool PerThread, void (*Body)(void *),
               void *Closure);

using AnyEntry = void (*)();

struct Registration {
  Registration(const char *Name, int Version, bool PerThread, AnyEntry Address);
};

template <typename Pointer> struct Signature;
template <typename... Args> struct Signature<CUresult (*)(Args...)> {
  using Body = void(Args...);

  template <const char *Name, Body *Run, bool PerThread>
  static CUresult call(Args... Arguments) {
    auto Bound = [&] { Run(Arguments...); };
    return enter(
        Name, PerThread,
        [](void *Closure) { (*static_cast<decltype(Bound) *>(Closure))(); },
        &Bound);
  }
};

} // namespace standin

#define STANDIN_DECLARE(Id, Type, Text)                                        \
  static constexpr char NameOf##Id[] = Text;                                   \
  using SignatureOf##Id = Signature<Type>;                                     \
  static SignatureOf##Id::Body run##Id;

// An indirect function exports the symbol without spelling out its parameters.
#define STANDIN_EXPORT(Id, Version, Symbol, PerThread)                         \
  extern "C" AnyEntry resolve##Id##PerThread() {                               \
    return reinterpret_cast<AnyEntry>(                                         \
        SignatureOf##Id::call<NameOf##Id, run##Id, PerThread>);                \
  }                                                                            \
  extern "C" [[gnu::ifunc(                                                     \
      "resolv"                                                                 \
      "e" #Id #PerThread)]] void export##Id##PerThread() __asm__(Symbol);      \
  static const Registration Row##Id##PerThread(NameOf##Id, Version, PerThread, \
                                               resolve##Id##PerThread());

/// Starts the definition of an entry point, whose parameters and `void` body
/// follow. It is exported as `Name` plus `Suffix`, and `cuGetProcAddress` gives
/// it for `Name` from `Version` on.
#define ENTRY(Name, Version, Suffix)                                           \
  STANDIN_DECLARE(Name##Version, PFN_##Name##_v##Version, #Name)               \
  STANDIN_EXPORT(Name##Version, Version, #Name Suffix, 0)                      \
  static void run##Name##Version

/// The same, with a second form for the per-thread default stream.
#define STREAM_ENTRY(Name, Version, Suffix, PerThreadSuffix)                   \
  STANDIN_DECLARE(Name##Version, PFN_##Name##_v##Version, #Name)               \
  STANDIN_EXPORT(Name##Version, Version, #Name Suffix, 0)                      \
  STANDIN_EXPORT(Name##Version, Version, #Name Suffix PerThreadSuffix, 1)      \
  static void run##Name##Version

#endif
