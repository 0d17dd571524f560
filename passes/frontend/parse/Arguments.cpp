#include "passes/frontend/parse/Arguments.h"

#include "passes/frontend/parse/BuiltinHeaders.h"
#include "passes/frontend/parse/CompilerMacros.h"
#include "passes/frontend/parse/Systems.h"
#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

using Words = std::vector<std::string>;

constexpr bool KnowsBlackwell = LLVM_VERSION_MAJOR >= 21;

/// The newest that Clang knows and that is no newer than the one to read.
unsigned supportedArchitecture(const CompileCommand &Command) {
  if (Command.Architectures.empty())
    return DefaultArchitecture;
  const unsigned Wanted =
      std::clamp(Command.ReadArchitecture, *Command.Architectures.begin(),
                 *Command.Architectures.rbegin());
  for (unsigned Known :
       {120, 100, 90, 89, 87, 86, 80, 75, 72, 70, 62, 61, 60, 53, 52})
    if (Known <= Wanted && (Known < 100 || KnowsBlackwell))
      return Known;
  return 50;
}

std::string builtinPath(StringRef Path) {
  return (BuiltinRoot + "/" + Path).str();
}

/// A build may name processors other than the one that we compile for.
bool suitsProcessor(StringRef Flag, const CompileCommand &Command) {
  const bool IsX86 = tripleOf(Command).isX86();
  if (Flag.ends_with("=native"))
    return !isForeign(Command.System) && Flag.starts_with("-march=");
  if (Flag.starts_with("-mcpu="))
    return !IsX86;
  if (!Flag.consume_front("-march="))
    return IsX86;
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

bool applies(StringRef Flag, const CompileCommand &Command,
             const ParseTarget &Target) {
  const Language Lang = Command.Lang;
  if (Flag.starts_with("-include") || Flag.starts_with("-std=") ||
      Flag.starts_with("-fgpu-") || Flag == "-fno-gpu-rdc")
    return false;
  if (is_contained({"-D__CUDACC_EXTENDED_LAMBDA__",
                    "-D__CUDACC_RELAXED_CONSTEXPR__", "-D__CUDACC_DEBUG__",
                    "-D__CUDACC_EWP__", "-D__USE_FAST_MATH__"},
                   Flag))
    return hasDeviceSide(Lang);
  if (Flag.starts_with("-m"))
    return suitsProcessor(Flag, Command);
  if (Flag == "-fgnu89-inline" || Flag == "-fcommon")
    return Lang == Language::C;
  if (Flag == "-fcoroutines" ||
      (Flag.ends_with("char8_t") && Flag.starts_with("-f")))
    return Lang != Language::C;
  return !isToolkitDirectory(Flag, Target);
}

/// Visual Studio defines these by the kind of project, and Linux ignores them.
bool isForWindowsAlone(StringRef Macro) {
  return is_contained({"_WINDOWS", "_CONSOLE", "_LIB", "_WINDLL", "_USRDLL",
                       "_MBCS", "_UNICODE", "_DEBUG"},
                      Macro);
}

bool bearsOnPreamble(StringRef Flag) {
  if (Flag.consume_front("-D") || Flag.consume_front("-U"))
    return (Flag.starts_with("_") && !isForWindowsAlone(Flag)) ||
           Flag.starts_with("CUDA_") || Flag.starts_with("CUDART_") ||
           Flag.starts_with("NDEBUG");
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
  const bool IsHost = Target.Compiled == Side::Host;
  // We choose the headers ourselves, and need neither ptxas nor libdevice. The
  // SDK version selects launches through __cudaPushCallConfiguration.
  append_range(
      Args,
      Words{"-xcuda", IsHost ? "--cuda-host-only" : "--cuda-device-only",
            "--cuda-gpu-arch=sm_" +
                std::to_string(supportedArchitecture(Command)),
            KnowsBlackwell ? "--cuda-feature=+ptx87" : "--cuda-feature=+ptx85",
            "--cuda-path=" + BuiltinRoot.str(), "-nogpuinc", "-nogpulib",
            "--no-offload-new-driver", "-fgpu-rdc", "-fuse-cuid=none",
            "-Xclang", "-target-sdk-version=12.5", "-Xclang",
            "-fcuda-allow-variadic-functions",
            "-isystem" + Target.ResourceDirectory + "/include/cuda_wrappers"});
  // Clang always gets -fgpu-rdc, so that device code links. Only the macros
  // tell whether the build asked for it.
  if (Command.isRelocatable())
    Args.emplace_back("-D__CUDACC_RDC__");
  if (!Command.isRelocatable() || Command.isReadByNvcc())
    Args.emplace_back("-U__CLANG_RDC__");
  if (!IsHost)
    Args.emplace_back("-DCUDA_DOUBLE_MATH_FUNCTIONS");
  if (Command.Lang == Language::Maca)
    Args.emplace_back("-D__MACACC__");
}

void addNvccVersion(Words &Args, const ParseTarget &Target) {
  const std::string Major = std::to_string(Target.toolkitVersion() / 1000);
  const std::string Minor = std::to_string(Target.toolkitVersion() % 1000 / 10);
  append_range(Args, Words{"-D__CUDACC_VER_MAJOR__=" + Major,
                           "-D__CUDACC_VER_MINOR__=" + Minor,
                           "-D__CUDACC_VER_BUILD__=0",
                           "-D__CUDA_API_VER_MAJOR__=" + Major,
                           "-D__CUDA_API_VER_MINOR__=" + Minor});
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

/// Some folders of a build must not hide the headers that we parse with: that
/// of a board's C library, and those of a toolkit other than the chosen one.
/// They come last, for the sake of their other headers.
std::string afterOwnHeaders(std::string Flag) {
  StringRef Folder = Flag;
  if (Folder.consume_front("-I") || Folder.consume_front("-isystem"))
    for (StringRef Marker : {"bits/wordsize.h", "stdc-predef.h",
                             "crt/host_config.h", "../crt/host_config.h"})
      if (sys::fs::exists(Folder + "/" + Marker))
        return ("-idirafter" + Folder).str();
  return Flag;
}

/// A `-D__NVCC__` or `-D_WIN32` of the user's is meant for the user's files.
std::string withAlias(std::string Flag, ArrayRef<std::string> Swapped) {
  if (!Flag.starts_with("-D") && !Flag.starts_with("-U"))
    return Flag;
  const StringRef Macro = StringRef(Flag).substr(2).split('=').first;
  if (is_contained(Swapped, Macro))
    return Flag.insert(2, SwapPrefix);
  copy(aliasOfMacro(Macro), &Flag[2]);
  return Flag;
}

Words makeArguments(const CompileCommand &Command, const ParseTarget &Target,
                    bool ForPreamble) {
  // -w alone would leave on the warnings that Clang alone treats as errors.
  Words Args{text::resolvePath("../../../bin/clang", Target.ResourceDirectory),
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
  if (hasDeviceSide(Command.Lang) || Command.UsesNvcc)
    addNvccVersion(Args, Target);

  append_range(Args, systemFlags(Command, ForPreamble));
  const Words Swapped = swappedMacros(Command);
  for (const std::string &Flag : Command.Flags) {
    if ((ForPreamble && !bearsOnPreamble(Flag)) ||
        !applies(Flag, Command, Target))
      continue;
    if (Flag != "-fopenmp")
      Args.push_back(withAlias(afterOwnHeaders(Flag), Swapped));
    else if (Target.Compiled == Side::Host)
      Args.emplace_back("-fopenmp=libomp");
    else
      Args.emplace_back("-D_OPENMP=202011");
  }
  if (Command.hasPerThreadStream())
    Args.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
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
  if (Command.System == TargetSystem::Windows && !Command.IsCrossCompiled)
    Headers.emplace_back("umguard/msvcrt.h");
  for (StringRef Flag : Command.Flags)
    if (Flag.consume_front("-include"))
      Headers.push_back(Flag.str());
  return Headers;
}

} // namespace umguard::frontend
