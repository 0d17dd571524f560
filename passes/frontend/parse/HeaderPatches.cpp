#include "passes/frontend/parse/HeaderPatches.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

constexpr StringLiteral RemovedProperties[] = {
    "clockRate",
    "memoryClockRate",
    "computeMode",
    "deviceOverlap",
    "kernelExecTimeoutEnabled",
    "maxTexture1DLinear",
    "singleToDoublePrecisionPerfRatio",
    "cooperativeMultiDeviceLaunch"};

void restoreDeviceProperties(std::string &Text) {
  const std::size_t Begin = Text.find("__device_builtin__ cudaDeviceProp");
  const std::size_t End = Text.find("\n};", Begin);
  if (End == std::string::npos)
    return;
  StringRef Struct = StringRef(Text).slice(Begin, End);
  std::string Fields;
  for (StringRef Name : RemovedProperties)
    if (!Struct.contains((" " + Name + ";").str()))
      Fields += ("int " + Name + "; ").str();
  Text.insert(End + 1, Fields);
}

/// Puts the directive inside the header's own guard, which ends the file.
void includeAtEnd(std::string &Text, StringRef Guard, StringRef Header) {
  const std::size_t End = Text.rfind("#endif");
  if (End != std::string::npos && StringRef(Text).contains(Guard))
    Text.insert(End, ("#include <umguard/compat/" + Header + ">\n").str());
}

/// With -1, libstdc++ stops promising that `std::string` is in its library.
void instantiateStrings(std::string &Text) {
  constexpr StringLiteral Macro = "define _GLIBCXX_EXTERN_TEMPLATE ";
  if (std::size_t At = Text.find(Macro.str() + "1"); At != std::string::npos)
    Text.insert(At + Macro.size(), "-");
}

/// To nvcc `threadIdx` is a plain struct. A copy of Clang's reads the same.
void allowCopiesOfIndices(std::string &Text) {
  constexpr StringLiteral Use = "  __CUDA_DISALLOW_BUILTINVAR_ACCESS(__cuda";
  for (std::size_t At; (At = Text.find(Use)) != std::string::npos;)
    Text.replace(At, 2, "//");
}

/// The toolkit takes every compiler for Windows to be MSVC.
void hideWindows(std::string &Text) {
  constexpr StringLiteral Test = "defined(_WIN32)";
  for (std::size_t At; (At = Text.find(Test)) != std::string::npos;)
    Text.replace(At, Test.size(), "defined(_MSC_VER)");
}

/// mingw-w64 defines intrinsics that are built into Clang's device side.
void dropHostIntrinsics(std::string &Text) {
  constexpr StringLiteral Macro = "#define __INTRINSIC_PROLOG(name) ";
  if (std::size_t At = Text.find(Macro); At != std::string::npos)
    Text.insert(At + Macro.size(), "!defined(__CUDA_ARCH__) && ");
}

constexpr StringLiteral BoostEnumeration = "_mixture_enum.hpp";

/// Older releases of Boost step out of the range of three enumerations in
/// constant expressions, which is legal only if they have a fixed type.
void fixEnumerationType(StringRef Name, std::string &Text) {
  const std::string Head = ("enum " + sys::path::stem(Name)).str();
  const std::size_t At = Text.find(Head);
  if (At != std::string::npos &&
      StringRef(Text).substr(At + Head.size()).ltrim().starts_with("{"))
    Text.insert(At + Head.size(), " : int");
}

} // namespace

bool isPatchedHeader(StringRef Path) {
  return Path.ends_with(BoostEnumeration) ||
         is_contained({"driver_types.h", "cuda_runtime_api.h", "cuda.h",
                       "c++config.h", "__clang_cuda_builtin_vars.h",
                       "math_functions.hpp", "intrin-impl.h"},
                      sys::path::filename(Path));
}

void patchSystemHeader(StringRef Path, std::string &Text) {
  StringRef Name = sys::path::filename(Path);
  if (Name == "driver_types.h")
    restoreDeviceProperties(Text);
  else if (Name == "cuda_runtime_api.h")
    includeAtEnd(Text, "#define __CUDA_RUNTIME_API_H__", "runtime.h");
  else if (Name == "cuda.h")
    includeAtEnd(Text, "#define __cuda_cuda_h__", "driver.h");
  else if (Name == "c++config.h")
    instantiateStrings(Text);
  else if (Name == "__clang_cuda_builtin_vars.h")
    allowCopiesOfIndices(Text);
  else if (Path.ends_with("/crt/math_functions.hpp"))
    hideWindows(Text);
  else if (Name == "intrin-impl.h")
    dropHostIntrinsics(Text);
  else if (Name.ends_with(BoostEnumeration))
    fixEnumerationType(Name, Text);
}

} // namespace umguard::frontend
