// `umguard doctor`: what this machine offers to each command.

#include "passes/frontend/Frontend.h"
#include "passes/frontend/build/Toolchain.h"
#include "passes/frontend/parse/Systems.h"
#include "runtime/driver/Probe.h"
#include "tool/commands/Command.h"
#include "tool/output/Console.h"
#include "tool/support/Errors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace umguard::tool {
namespace {

void printRow(const Twine &Label, const Twine &Value) {
  outs() << left_justify(Label.str(), 14) << printable(Value.str()) << '\n';
}

std::string cudaVersion(unsigned Version) {
  return std::to_string(Version / 1000) + "." +
         std::to_string(Version % 1000 / 10);
}

/// Returns whether sources can be parsed.
bool printToolchain() {
  printRow("umguard", UMGUARD_VERSION);
  const std::string Headers = findResourceDirectory();
  printRow("Clang",
           clangVersion() + (Headers.empty()
                                 ? "; its built-in headers are not installed"
                                 : " with headers in " + Headers));
  const std::optional<CudaToolkit> Toolkit = findCudaToolkit();
  printRow("CUDA toolkit",
           Toolkit ? cudaVersion(Toolkit->Version) + " in " + Toolkit->Path
                   : "none; 'check' and 'rewrite' use their own declarations");
  for (const auto System : {TargetSystem::Aarch64, TargetSystem::Windows})
    printRow("For " + frontend::systemName(System),
             canCrossCompile(System)
                 ? "its headers are installed"
                 : "its macros are imitated; for code that needs its headers, "
                   "install " +
                       frontend::crossHeadersPackage(System).str());
  const std::string Cache = defaultCacheDirectory();
  printRow("Cache", Cache.empty() ? "none" : Cache);
  return !Headers.empty();
}

void printDevice(std::size_t Index, const DeviceProbe &Device) {
  printRow("Device " + Twine(Index),
           Device.Name + ", compute capability " + Twine(Device.Major) + "." +
               Twine(Device.Minor) + ", " + Twine(Device.TotalBytes >> 20) +
               " MiB");
  auto Attribute = [](StringRef Name, const Twine &Value) {
    outs() << "  " << left_justify(Name, 40) << Value << '\n';
  };
  Attribute("integrated", Twine(int{Device.Integrated}));
  Attribute("managedMemory", Twine(int{Device.ManagedMemory}));
  Attribute("concurrentManagedAccess", Twine(int{Device.ConcurrentAccess}));
  Attribute("pageableMemoryAccess", Twine(int{Device.PageableAccess}));
  Attribute("pageableMemoryAccessUsesHostPageTables",
            Twine(int{Device.HostPageTables}));
  Attribute("directManagedMemAccessFromHost",
            Twine(int{Device.DirectHostAccess}));
  std::vector<std::string> Peers;
  for (const auto Peer : Device.Peers)
    Peers.push_back(std::to_string(Peer));
  Attribute("peers", Peers.empty() ? "none" : join(Peers, ", "));
  Attribute("profile", Device.ManagedMemory ? Device.profile().Name : "none");
}

Expected<ExitStatus> runDoctor(const Arguments &Args) {
  if (!Args.Operands.empty())
    return failure("unexpected argument '" + Args.Operands.front() + "'");
  const bool CanParse = printToolchain();

  const DriverProbe Driver = probeDriver();
  printRow("Driver",
           Driver.Version ? "CUDA " + cudaVersion(Driver.Version) : "none");
  if (Driver.Devices.empty())
    printRow("Devices",
             "none, and only 'run' needs one (" + Driver.Error + ")");
  for (std::size_t I = 0; I < Driver.Devices.size(); ++I)
    printDevice(I, Driver.Devices[I]);
  if (const auto Pair = findStrangers(Driver.Devices))
    printRow("Fallback",
             "devices " + Twine(Pair->first) + " and " + Twine(Pair->second) +
                 " are not peers, so on Windows managed memory stays in system "
                 "memory unless CUDA_VISIBLE_DEVICES hides one of them");
  return CanParse ? ExitStatus::Clean : ExitStatus::Failure;
}

} // namespace

const Command DoctorCommand = {
    .Name = "doctor",
    .Summary = "Show what this machine offers",
    .Usage = "[--help]",
    .Examples =
        R"(  umguard doctor  the toolkit, the driver, and each device's profile
)",
    .Run = runDoctor,
};

} // namespace umguard::tool
