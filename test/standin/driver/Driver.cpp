// Entering the driver, and finding its entry points.

#include "test/standin/driver/Driver.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <tuple>
#include <unistd.h>

namespace standin {
namespace {

long setting(const char *Name, long Default) {
  const char *Text = std::getenv(Name);
  if (!Text)
    return Default;
  char *End = nullptr;
  const long Value = std::strtol(Text, &End, 10);
  if (End == Text || *End || Value < 0)
    die(std::string(Name) + " must be a number, not '" + Text + "'");
  return Value;
}

int visibleDevices() {
  const long Installed = setting("STANDIN_DEVICES", 1);
  const char *Text = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!Text)
    return static_cast<int>(Installed);
  const std::string_view List = Text;
  const long Listed = List.empty() ? 0 : std::ranges::count(List, ',') + 1;
  return static_cast<int>(std::min(Installed, Listed));
}

/// By name, per-thread form and version.
struct EntryPoints : std::map<std::tuple<std::string_view, bool, int>, void *> {
  void *newest(std::string_view Name, bool PerThread, int Version) const {
    auto Row = upper_bound({Name, PerThread, Version});
    if (Row == begin() || std::get<0>((--Row)->first) != Name ||
        std::get<1>(Row->first) != PerThread)
      return PerThread ? newest(Name, false, Version) : nullptr;
    return Row->second;
  }
};

/// The process that called `cuInit`. A forked child cannot use CUDA.
pid_t Initialiser = 0;
/// The driver ends ahead of the exit handlers that are older than `cuInit`.
std::atomic<bool> ShutDown = false;

bool worksAnywhere(std::string_view Name) {
  return Name.starts_with("cuGet") || Name == "cuDriverGetVersion";
}

void findEntry(const char *Name, void **Out, int Version, cuuint64_t Flags) {
  require(Name && Out && Version <= settings().Version);
  *Out = global<EntryPoints>().newest(
      Name, Flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, Version);
}

const char *errorName(CUresult Error) {
#define CASE(Name)                                                             \
  case Name:                                                                   \
    return #Name
  switch (Error) {
    CASE(CUDA_SUCCESS);
    CASE(CUDA_ERROR_INVALID_VALUE);
    CASE(CUDA_ERROR_OUT_OF_MEMORY);
    CASE(CUDA_ERROR_NOT_INITIALIZED);
    CASE(CUDA_ERROR_DEINITIALIZED);
    CASE(CUDA_ERROR_NO_DEVICE);
    CASE(CUDA_ERROR_INVALID_DEVICE);
    CASE(CUDA_ERROR_INVALID_CONTEXT);
    CASE(CUDA_ERROR_INVALID_HANDLE);
    CASE(CUDA_ERROR_NOT_FOUND);
    CASE(CUDA_ERROR_NOT_READY);
    CASE(CUDA_ERROR_ILLEGAL_ADDRESS);
    CASE(CUDA_ERROR_NOT_PERMITTED);
    CASE(CUDA_ERROR_NOT_SUPPORTED);
    CASE(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    CASE(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    CASE(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  default:
    return "CUDA_ERROR_UNKNOWN";
  }
#undef CASE
}

} // namespace

const Settings &settings() {
  static const Settings S{
      .Version = static_cast<int>(setting("STANDIN_VERSION", CUDA_VERSION)),
      .Devices = visibleDevices(),
      .PeerAccess = setting("STANDIN_PEER_ACCESS", 1) != 0,
      .ConcurrentAccess = setting("STANDIN_CONCURRENT_ACCESS", 1) != 0,
      .PageableAccess = setting("STANDIN_PAGEABLE_ACCESS", 0) != 0,
      .ForbidManaged = setting("STANDIN_FORBID_MANAGED", 0) != 0,
      .MemoryBytes =
          static_cast<std::size_t>(setting("STANDIN_MEMORY_MB", 32768)) << 20,
      .Latency = std::chrono::milliseconds(setting("STANDIN_LATENCY_MS", 20))};
  return S;
}

std::mutex &driverLock() {
  static std::mutex Lock;
  return Lock;
}

void require(bool Condition, CUresult Error) {
  if (!Condition)
    throw Error;
}

void die(std::string_view Cause) {
  std::fprintf(stderr, "stand-in CUDA: %.*s\n", static_cast<int>(Cause.size()),
               Cause.data());
  _exit(99);
}

ThreadState &threadState() {
  thread_local ThreadState State;
  return State;
}

CUresult enter(const char *Name, bool PerThread, void (*Body)(void *),
               void *Closure) {
  ThreadState &State = threadState();
  std::unique_lock Lock(driverLock(), std::defer_lock);
  const bool WasInDriver = State.InDriver;
  if (!worksAnywhere(Name)) {
    if (State.InDriver)
      die(std::string(Name) + " was called from inside the driver");
    if (State.InHostFunction)
      return CUDA_ERROR_NOT_PERMITTED;
    if (Initialiser != getpid() &&
        (Initialiser || std::string_view(Name) != "cuInit"))
      return CUDA_ERROR_NOT_INITIALIZED;
    if (ShutDown)
      return CUDA_ERROR_DEINITIALIZED;
    Lock.lock();
    State.PerThreadDefault = PerThread;
  }
  CUresult Result = CUDA_SUCCESS;
  State.InDriver = true;
  try {
    Body(Closure);
  } catch (CUresult Error) {
    Result = Error;
  }
  State.InDriver = WasInDriver;
  return Result;
}

Registration::Registration(const char *Name, int Version, bool PerThread,
                           AnyEntry Address) {
  global<EntryPoints>()[{Name, PerThread, Version}] =
      reinterpret_cast<void *>(Address);
}

ENTRY(cuInit, 2000, "")(unsigned Flags) {
  require(Flags == 0);
  require(settings().Devices > 0, CUDA_ERROR_NO_DEVICE);
  if (Initialiser)
    return;
  Initialiser = getpid();
  std::atexit([] { ShutDown = true; });
}

ENTRY(cuDriverGetVersion, 2020, "")(int *Out) { give(Out, settings().Version); }

ENTRY(cuGetErrorName, 6000, "")(CUresult Error, const char **Out) {
  give(Out, errorName(Error));
}

ENTRY(cuGetErrorString, 6000, "")(CUresult Error, const char **Out) {
  give(Out, errorName(Error));
}

ENTRY(cuGetProcAddress, 11030, "")
(const char *Name, void **Out, int Version, cuuint64_t Flags) {
  findEntry(Name, Out, Version, Flags);
  require(*Out, CUDA_ERROR_NOT_FOUND);
}

ENTRY(cuGetProcAddress, 12000, "_v2")
(const char *Name, void **Out, int Version, cuuint64_t Flags,
 CUdriverProcAddressQueryResult *Status) {
  findEntry(Name, Out, Version, Flags);
  give(Status, *Out ? CU_GET_PROC_ADDRESS_SUCCESS
                    : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

} // namespace standin
