#include "passes/frontend/Arguments.h"

#include "passes/frontend/BuiltinHeaders.h"
#include "passes/frontend/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

using Words = std::vector<std::string>;

/// Jetson Orin, and new enough for nearly every device built-in.
constexpr unsigned DefaultArchitecture = 87;
constexpr bool KnowsBlackwell = LLVM_VERSION_MAJOR >= 21;

/// The newest that Clang knows and that is no newer than `Wanted`.
unsigned supportedArchitecture(unsigned Wanted) {
  if (Wanted == 0)
    return DefaultArchitecture;
  for (unsigned Known :
       {120, 100, 90, 89, 87, 86, 80, 75, 72, 70, 62, 61, 60, 53, 52})
    if (Known <= Wanted && (Known < 100 || KnowsBlackwell))
      return Known;
  return 50;
}

std::string builtinPath(StringRef Path) {
  return (BuiltinRoot + "/" + Path).str();
}

/// A cross build names processors that this machine's target does not have.
bool suitsThisMachine(StringRef Flag) {
  static const bool IsX86 = Triple(sys::getDefaultTargetTriple()).isX86();
  if (!Flag.consume_front("-march="))
    return IsX86;
  if (Flag == "native")
    return true;
  return IsX86 ? X86::parseArchX86(Flag, /*Only64Bit=*/true) != X86::CK_None
               : Flag.starts_with("armv8") || Flag.starts_with("armv9");
}

/// The toolkit keeps its own place in the search path, as a system directory.
bool isToolkitDirectory(StringRef Flag, const ParseTarget &Target) {
  if (!Target.Toolkit ||
      (!Flag.consume_front("-I") && !Flag.consume_front("-isystem")))
    return false;
  return sys::fs::equivalent(Flag, Target.Toolkit->Path + "/include") ||
         sys::fs::equivalent(Flag, Target.Toolkit->Path + "/include/cccl");
}

bool applies(StringRef Flag, Language Lang, const ParseTarget &Target) {
  if (Flag.starts_with("-include") || Flag.starts_with("-std="))
    return false;
  if (Flag.starts_with("-m"))
    return suitsThisMachine(Flag);
  if (Flag == "-fgnu89-inline" || Flag == "-fcommon")
    return Lang == Language::C;
  if (Flag.ends_with("char8_t") && Flag.starts_with("-f"))
    return Lang != Language::C;
  return !isToolkitDirectory(Flag, Target);
}

bool bearsOnPreamble(StringRef Flag) {
  if (Flag.consume_front("-D") || Flag.consume_front("-U"))
    return Flag.starts_with("_") || Flag.starts_with("CUDA_") ||
           Flag.starts_with("CUDART_") || Flag.starts_with("NDEBUG");
  return !Flag.starts_with("-I") && !Flag.starts_with("-i");
}

std::string standardOf(const CompileCommand &Command) {
  const bool IsC = Command.Lang == Language::C;
  for (StringRef Flag : reverse(Command.Flags)) {
    if (!Flag.starts_with("-std=") || Flag.contains("++") == IsC)
      continue;
    // Clang's CUDA headers need C++11.
    const bool IsOld = Flag.ends_with("++98") || Flag.ends_with("++03");
    return IsOld && hasDeviceSide(Command.Lang) ? "-std=gnu++11" : Flag.str();
  }
  return IsC ? "-std=gnu17" : "-std=gnu++17";
}

void addCudaMode(Words &Args, const CompileCommand &Command,
                 const ParseTarget &Target) {
  const unsigned Version = Target.Toolkit ? Target.Toolkit->Version : 13000;
  const bool IsHost = Target.Compiled == Side::Host;
  // We choose the headers ourselves, and need neither ptxas nor libdevice. The
  // SDK version selects launches through __cudaPushCallConfiguration.
  append_range(
      Args,
      Words{"-xcuda", IsHost ? "--cuda-host-only" : "--cuda-device-only",
            "--cuda-gpu-arch=sm_" +
                std::to_string(supportedArchitecture(Command.Architecture)),
            KnowsBlackwell ? "--cuda-feature=+ptx87" : "--cuda-feature=+ptx85",
            "--cuda-path=" + BuiltinRoot.str(), "-nogpuinc", "-nogpulib",
            "--no-offload-new-driver", "-fgpu-rdc", "-fuse-cuid=none",
            "-Xclang", "-target-sdk-version=12.5", "-Xclang",
            "-fcuda-allow-variadic-functions",
            "-isystem" + Target.ResourceDirectory + "/include/cuda_wrappers",
            "-D__CUDACC_VER_MAJOR__=" + std::to_string(Version / 1000),
            "-D__CUDACC_VER_MINOR__=" + std::to_string(Version % 1000 / 10),
            "-D__CUDACC_VER_BUILD__=0"});
  if (Command.Lang == Language::Maca)
    Args.emplace_back("-D__MACACC__");
}

void addCudaHeaders(Words &Args, const ParseTarget &Target) {
  if (!Target.Toolkit) {
    Args.push_back("-isystem" + builtinPath("fallback"));
  } else {
    // Moving /usr/include forward would break libstdc++'s #include_next.
    if (Target.Toolkit->Path != "/usr")
      Args.push_back("-isystem" + Target.Toolkit->Path + "/include");
    Args.push_back("-isystem" + Target.Toolkit->Path + "/include/cccl");
  }
  Args.push_back("-idirafter" + builtinPath("common"));
}

Words makeArguments(const CompileCommand &Command, const ParseTarget &Target,
                    bool ForPreamble) {
  // -w alone would leave on the warnings that Clang alone treats as errors.
  Words Args{resolvePath("../../../bin/clang", Target.ResourceDirectory),
             Command.Lang == Language::C ? "--driver-mode=gcc"
                                         : "--driver-mode=g++",
             "--no-default-config",
             "-resource-dir=" + Target.ResourceDirectory,
             "-w",
             "-Wno-everything",
             "-ferror-limit=500",
             "-fno-spell-checking",
             "-fno-color-diagnostics",
             "-ftemplate-backtrace-limit=0",
             "-fbracket-depth=20000",
             "-fconstexpr-steps=33554432",
             "-D__UMGUARD__=1",
             standardOf(Command)};
  if (hasDeviceSide(Command.Lang))
    addCudaMode(Args, Command, Target);
  else
    Args.emplace_back(Command.Lang == Language::C ? "-xc" : "-xc++");

  for (const std::string &Flag : Command.Flags) {
    if ((ForPreamble && !bearsOnPreamble(Flag)) ||
        !applies(Flag, Command.Lang, Target))
      continue;
    if (Flag != "-fopenmp")
      Args.push_back(Flag);
    else if (Target.Compiled == Side::Host)
      Args.emplace_back("-fopenmp=libomp");
    else
      Args.emplace_back("-D_OPENMP=202011");
  }
  addCudaHeaders(Args, Target);
  Args.push_back(ForPreamble ? builtinPath("preamble.h") : Command.File);
  return Args;
}

} // namespace

Words preambleArguments(const CompileCommand &Command,
                        const ParseTarget &Target) {
  return makeArguments(Command, Target, /*ForPreamble=*/true);
}

Words fileArguments(const CompileCommand &Command, const ParseTarget &Target) {
  return makeArguments(Command, Target, /*ForPreamble=*/false);
}

Words forcedIncludes(const CompileCommand &Command) {
  Words Headers;
  for (StringRef Flag : Command.Flags)
    if (Flag.consume_front("-include"))
      Headers.push_back(Flag.str());
  return Headers;
}

} // namespace umguard::frontend
