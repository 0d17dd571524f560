#include "runtime/core/Process.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Elf.h"
#include "runtime/support/Files.h"
#include "runtime/support/LoadedBinaries.h"
#include "runtime/support/Text.h"

#include <atomic>
#include <cstdlib>
#include <filesystem>

#include <pthread.h>

namespace umguard {
namespace {

/// Never destroyed: the program uses CUDA and managed memory to the very end.
struct Process {
  Process();

  Options Opts;
  std::optional<Reporter> Reports;
  std::mutex Lock;
  std::set<std::string> InspectedBinaries;
  BackingKind Kind = BackingKind::Auto;
};

constinit std::atomic<Runtime *> Active = nullptr;
/// The process in which the runtime started, or 0.
constinit std::atomic<pid_t> StartedIn = 0;

Process::Process() {
  std::vector<Setting> Settings;
  std::vector<Suppression> Suppressions;
  std::string Error = parseSettings(environment(OptionsVariable), Settings);
  if (Error.empty())
    Error = applySettings(Settings, Opts);
  if (Error.empty())
    Error = loadSuppressions(Opts.Suppressions, Suppressions);
  if (Error.empty() && Opts.platforms().size() > 1)
    Error = "only umguard-run can run as several platforms";
  Reports.emplace(Opts, std::move(Suppressions), environment(JournalVariable));
  if (!Error.empty())
    Reports->fail(std::string(OptionsVariable) + ": " + Error);
  Reports->reach(Milestone::Loaded);
}

Process &process() {
  static Process &Only = *new Process;
  return Only;
}

std::unique_ptr<Backing> makeBacking(BackingKind Kind,
                                     std::span<const DeviceProbe> Devices) {
  if (Kind == BackingKind::Native)
    return makeNativeBacking();
  return Kind == BackingKind::Twin ? makeTwinBacking(Devices)
                                   : makeMappedBacking();
}

bool areLimited(std::span<const DeviceProbe> Devices) {
  return std::ranges::none_of(Devices, &DeviceProbe::ConcurrentAccess);
}

BackingKind bestBacking(const Options &Asked,
                        std::span<const DeviceProbe> Devices) {
  if (Asked.platforms()[0].ConcurrentAccess)
    return BackingKind::Mapped;
  if (areLimited(Devices))
    return Asked.goesOn() ? BackingKind::Mapped : BackingKind::Native;
  const bool AllPeers = std::ranges::all_of(Devices, [&](const DeviceProbe &D) {
    return D.Peers.size() + 1 == Devices.size();
  });
  return AllPeers ? BackingKind::Twin : BackingKind::Mapped;
}

void announceStart(Process &P, const Emulation &Target) {
  P.Reports->reach(Milestone::Checking);
  const std::string Name(Target.On.Spelling);
  if (P.Opts.Verbose)
    P.Reports->print("umguard: running as " + Name + " on " +
                     Target.Devices[0].Name + ", with the " +
                     backingName(P.Kind) + " backing\n");
  if (Target.On.PageableAccess && !Target.Devices[0].PageableAccess)
    P.Reports->gap(GapKind::Unobserved,
                   "this device cannot reach malloc memory, as the " + Name +
                       " platform can");
}

std::string quotedFileName(const std::filesystem::path &Path) {
  return quote(Path.filename().native());
}

void meetManagedVariables(Process &P, const std::string &Binary) {
  if (!P.Opts.AllowManagedVariables)
    P.Reports->fail(managedVariablesRefusal(Binary));
  P.Reports->gap(GapKind::Unobserved, "the __managed__ variables of " + Binary);
}

/// Whether the program got to a driver without passing the hooks.
bool driverWasBypassed() {
  cu::Context Current = nullptr;
  return cu::isDriverLoaded() && cu::CtxGetCurrent(&Current) == cu::Success &&
         Current;
}

} // namespace

BackingKind chooseBacking(const Options &Asked,
                          std::span<const DeviceProbe> Devices,
                          std::string &Error) {
  const BackingKind Kind = Asked.Backing == BackingKind::Auto
                               ? bestBacking(Asked, Devices)
                               : Asked.Backing;
  // Older Tegras cannot register host memory.
  auto IsOldTegra = [](const DeviceProbe &D) {
    return D.Integrated && std::pair(D.Major, D.Minor) < std::pair(7, 2);
  };
  if (Kind == BackingKind::Native && !areLimited(Devices))
    Error = "the native backing needs a device whose concurrentManagedAccess "
            "is 0; use twin or mapped on this one";
  else if (Kind == BackingKind::Native && Asked.platforms()[0].ConcurrentAccess)
    Error = "the native backing cannot give this device concurrent access";
  else if (Kind == BackingKind::Mapped &&
           std::ranges::any_of(Devices, IsOldTegra))
    Error = "the mapped backing needs compute capability 7.2 or later on a "
            "Tegra; use the native backing, with the limited platform";
  return Kind;
}

Reporter &processReporter() { return *process().Reports; }

Runtime *activeRuntime() { return Active.load(std::memory_order_acquire); }

bool startedHere() { return activeRuntime() && StartedIn == getpid(); }

const char *activeBackingName() {
  return activeRuntime() ? backingName(process().Kind) : nullptr;
}

void startRuntime(void (*Prepare)()) {
  if (StartedIn)
    return;
  refuseManagedVariables(nullptr);
  Process &P = process();
  const std::lock_guard Guard(P.Lock);
  if (StartedIn)
    return;
  DriverProbe Probe = probeDriver();
  if (Probe.Error.empty())
    P.Kind = chooseBacking(P.Opts, Probe.Devices, Probe.Error);
  if (!Probe.Error.empty())
    P.Reports->fail(Probe.Error);

  auto *R = new Runtime(P.Opts, *P.Reports, Probe.Devices,
                        makeBacking(P.Kind, Probe.Devices));
  announceStart(P, R->target());
  // A forked child has neither the memory nor a usable driver.
  pthread_atfork(nullptr, nullptr, [] { Active = nullptr; });
  Prepare();
  Active = R;
  StartedIn = getpid();
}

void refuseManagedVariables(const char *Image) {
  Process &P = process();
  if (Image && deviceCodeHasManagedVariables(Image))
    meetManagedVariables(P, "a loaded module");
  std::vector<std::string> Paths;
  forEachLoadedBinary(
      [&](const LoadedBinary &Binary) { Paths.push_back(Binary.path()); });
  const std::lock_guard Guard(P.Lock);
  for (const std::string &Path : Paths)
    if (P.InspectedBinaries.insert(Path).second &&
        inspectElf(Path).value_or(ElfFacts()).ManagedVariables)
      meetManagedVariables(P, quotedFileName(Path));
}

void refuseManagedVariablesInFile(const char *Path, const std::string &Image) {
  if (deviceCodeHasManagedVariables(Image.c_str(), Image.size()))
    meetManagedVariables(process(), quotedFileName(Path));
}

int finishProcess(int Status) {
  Runtime *R = activeRuntime();
  if (!startedHere() || RuntimeLock::heldByThisThread())
    return Status;
  if (Status != 0)
    R->announce(&Observer::programFailed);
  R->announce(&Observer::exiting);
  return R->reports().conclude(Status);
}

void checkHooksWereReached() {
  if (!StartedIn && driverWasBypassed())
    processReporter().fail(
        "the program reached the CUDA driver without "
        "passing the runtime's hooks, so nothing was checked");
}

} // namespace umguard
