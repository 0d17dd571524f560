#include "passes/frontend/parse/CompilerMacros.h"

#include "passes/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

constexpr StringLiteral NvccMacros[] = {"__NVCC__",
                                        "__NVCC_DIAG_PRAGMA_SUPPORT__"};
constexpr StringLiteral ClangMacros[] = {"__clang__", "__clang_major__",
                                         "__clang_minor__",
                                         "__clang_patchlevel__", "__llvm__"};
constexpr StringLiteral OtherMacros[] = {"__CUDA__", "__GNUC__",
                                         "__CUDA_ARCH_LIST__",
                                         "__CUDACC_DEVICE_ATOMIC_BUILTINS__"};

/// Each of these marks the top folder of a library that comes with a compiler.
constexpr StringLiteral ToolchainMarkers[] = {
    "detail/config/compiler.h", // thrust
    "util_compiler.cuh",        // cub
    "std/version",              // cuda
    "detail/__target_macros",   // nv
    "crt/host_config.h",        // the toolkit's include
    "bits/stl_algo.h"};         // libstdc++

std::string architectureList(const CompileCommand &Command) {
  std::vector<std::string> Numbers;
  for (const unsigned Architecture : Command.Architectures)
    Numbers.push_back(utostr(Architecture) + "0");
  return Numbers.empty() ? utostr(DefaultArchitecture) + "0"
                         : join(Numbers, ",");
}

} // namespace

bool isToolchainHeader(StringRef Path) {
  for (StringRef Folder = sys::path::parent_path(Path); !Folder.empty();
       Folder = sys::path::parent_path(Folder))
    for (StringRef Marker : ToolchainMarkers)
      if (sys::fs::exists(Folder + "/" + Marker))
        return true;
  return false;
}

std::string aliasOfMacro(StringRef Macro) {
  if (!Macro.starts_with("__") ||
      (!is_contained(NvccMacros, Macro) && !is_contained(ClangMacros, Macro) &&
       !is_contained(OtherMacros, Macro)))
    return "";
  return ("_U" + Macro.drop_front(2)).str();
}

void renameCompilerMacros(StringRef Path, std::string &Text) {
  std::vector<text::Token> Uses = text::scan(Text);
  std::erase_if(Uses, [](const text::Token &Use) {
    return aliasOfMacro(Use.Text).empty();
  });
  if (!Uses.empty() && !isToolchainHeader(Path))
    for (const text::Token &Use : Uses)
      copy(aliasOfMacro(Use.Text), &Text[Use.Offset]);
}

std::vector<std::string> aliasDefinitions(const CompileCommand &Command,
                                          const ParseTarget &Target,
                                          Identity Claimed) {
  std::vector<std::string> Flags;
  auto Define = [&](StringRef Macro, const Twine &Value) {
    Flags.push_back(("-D" + aliasOfMacro(Macro) + "=" + Value).str());
  };
  const bool IsNvcc = Command.isReadByNvcc();
  if (IsNvcc && Claimed != Identity::OnlyClang) {
    for (StringRef Macro : NvccMacros)
      Define(Macro, "1");
    Define("__CUDA_ARCH_LIST__", architectureList(Command));
    if (Target.toolkitVersion() >= 12080)
      Define("__CUDACC_DEVICE_ATOMIC_BUILTINS__", "1");
  } else if (hasDeviceSide(Command.Lang)) {
    Define("__CUDA__", "1");
  }

  // MSVC claims to be neither GCC nor Clang.
  if (Claimed == Identity::AsBuilt && !Command.UsesClang &&
      Command.System == TargetSystem::Windows)
    return Flags;
  if (Claimed == Identity::AsBuilt && IsNvcc && !Command.UsesClang &&
      hasDeviceSide(Command.Lang)) {
    // Clang calls itself GCC 4. The preamble has included GCC's own library.
    Define("__GNUC__", "_GLIBCXX_RELEASE");
  } else {
    Define("__GNUC__", "__GNUC__");
    for (StringRef Macro : ClangMacros)
      Define(Macro, Macro);
  }
  return Flags;
}

} // namespace umguard::frontend
