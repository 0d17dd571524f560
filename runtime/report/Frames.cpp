// Reading demangled names, and telling the user's frames from the rest.

#include "runtime/report/Symbolizer.h"

#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <array>
#include <cstdlib>

#include <cxxabi.h>

namespace umguard {
namespace {

constexpr std::array SystemPaths{
    "/usr/include/",    "/usr/lib/",       "/usr/local/include/",
    "/usr/local/cuda",  "/include/c++/",   "/include/cccl/",
    "/include/thrust/", "/include/cub/",   "/include/cuda/",
    "/include/crt/",    "-linux/include/", "/cuda_runtime.h",
    "/umguard/hints.h", "/lib/clang/",     "/lib/gcc/"};

constexpr std::array SystemModules{
    "libc.so", "libc-",    "libm.so", "libpthread", "libstdc++",
    "libc++",  "libgcc_s", "libgomp", "libomp",     "ld-linux",
    "libasan", "libtsan",  "libcuda"};

constexpr std::array CudaLibraries{"libcublas", "libcusparse", "libcusolver",
                                   "libcufft",  "libcurand",   "libcudnn",
                                   "libnccl",   "libnpp",      "libnvinfer"};

/// What static cudart and header-only libraries are called without line tables.
constexpr std::array SystemFunctions{
    "cuda", "__cuda", "libcudart", "std::", "thrust::", "cub::", "__gnu_cxx::"};

template <typename List>
bool startsWithAny(std::string_view Text, const List &Prefixes) {
  return std::ranges::any_of(
      Prefixes, [&](const char *Prefix) { return Text.starts_with(Prefix); });
}

bool isLaunchStub(const Frame &F) {
  return contains(F.Function, "__device_stub_") ||
         F.Loc.File.ends_with(".stub.c");
}

bool isSystem(const Frame &F) {
  if (isLaunchStub(F) || startsWithAny(baseName(F.Module), SystemModules) ||
      startsWithAny(baseName(F.Module), CudaLibraries))
    return true;
  if (F.Loc.File.empty())
    return startsWithAny(functionName(F.Function), SystemFunctions);
  return std::ranges::any_of(SystemPaths, [&](const char *Part) {
    return contains(F.Loc.File, Part);
  });
}

/// Calls `Visit` with the index of each character outside all brackets. An
/// outermost opening bracket counts as outside.
template <typename Fn> void forEachOuter(std::string_view Text, Fn Visit) {
  int Depth = 0;
  for (std::size_t I = 0; I < Text.size(); ++I) {
    if (Depth == 0)
      Visit(I);
    if (contains("(<[{", Text.substr(I, 1)))
      ++Depth;
    else if (contains(")>]}", Text.substr(I, 1)) && Depth > 0)
      --Depth;
  }
}

std::size_t parameterListStart(std::string_view Signature) {
  std::size_t Start = Signature.size();
  forEachOuter(Signature, [&](std::size_t I) {
    if (Signature[I] == '(' && !Signature.substr(I).starts_with("(anonymous "))
      Start = I;
  });
  return Start;
}

/// "f" for "void ns::f<int>(int*)".
std::string_view identifier(std::string_view Signature) {
  const std::string_view Name = functionName(Signature);
  std::size_t Start = 0;
  forEachOuter(Name, [&](std::size_t I) {
    if (Name[I] == ':')
      Start = I + 1;
  });
  return Name.substr(Start, Name.find('<', Start) - Start);
}

/// nvcc calls its stub from a host function that has the kernel's name and
/// line. The launch is one frame further out.
bool isKernelWrapper(const Frame &Stub, const Frame &Caller) {
  const std::string Name(identifier(Caller.Function));
  return isLaunchStub(Stub) && !Name.empty() &&
         (contains(Stub.Function, std::to_string(Name.size()) + Name) ||
          identifier(Stub.Function) == "__wrapper__device_stub_" + Name);
}

} // namespace

const Frame *userFrame(std::span<const Frame> Frames) {
  const Frame *WithoutLine = nullptr;
  for (std::size_t I = 0; I < Frames.size(); ++I) {
    const Frame &F = Frames[I];
    if (isSystem(F) || (I > 0 && isKernelWrapper(Frames[I - 1], F)))
      continue;
    if (F.Loc.Line)
      return &F;
    if (!WithoutLine)
      WithoutLine = &F;
  }
  return WithoutLine || Frames.empty() ? WithoutLine : &Frames.front();
}

std::span<const Frame> withoutCudaInternals(std::span<const Frame> Frames) {
  const Frame *Own = userFrame(Frames);
  std::size_t First = 0;
  for (std::size_t I = 0; Frames.data() + I < Own; ++I) {
    if (isLaunchStub(Frames[I]) ||
        (I > 0 && isKernelWrapper(Frames[I - 1], Frames[I])))
      First = I + 1;
    else if (First == 0 && Frames[I].Function.starts_with("cuda"))
      First = I;
  }
  return Frames.subspan(First);
}

bool passesThroughCudaLibrary(StackRef Calls) {
  return std::ranges::any_of(*Calls, [](Address At) {
    return startsWithAny(baseName(locateInModule(At).Module), CudaLibraries);
  });
}

std::string demangle(const char *Name) {
  if (!std::string_view(Name).starts_with("_Z"))
    return Name;
  char *Plain = abi::__cxa_demangle(Name, nullptr, nullptr, nullptr);
  std::string Result = Plain ? Plain : Name;
  std::free(Plain);
  return Result;
}

std::string_view functionName(std::string_view Signature) {
  const std::string_view Head =
      Signature.substr(0, parameterListStart(Signature));
  std::size_t Start = 0;
  forEachOuter(Head, [&](std::size_t I) {
    if (Head[I] == ' ' && !Head.substr(0, I).ends_with("operator"))
      Start = I + 1;
  });
  return Head.substr(Start);
}

std::string abbreviate(std::string_view Name) {
  constexpr std::size_t LongestKept = 80;
  if (Name.size() <= LongestKept)
    return std::string(Name);
  std::string Short;
  forEachOuter(Name, [&](std::size_t I) {
    Short += Name[I];
    if (const std::size_t Kind = std::string_view("(<[{").find(Name[I]);
        Kind != Name.npos)
      Short.append("...").push_back(")>]}"[Kind]);
  });
  return Short;
}

std::vector<std::string_view> parameterTypes(std::string_view Signature) {
  const std::size_t Open = parameterListStart(Signature);
  if (Open + 2 >= Signature.size() || !Signature.ends_with(')'))
    return {};
  const std::string_view List =
      Signature.substr(Open + 1, Signature.size() - Open - 2);
  std::vector<std::string_view> Types;
  std::size_t Start = 0;
  forEachOuter(List, [&](std::size_t I) {
    if (List[I] != ',')
      return;
    Types.push_back(trim(List.substr(Start, I - Start)));
    Start = I + 1;
  });
  Types.push_back(trim(List.substr(Start)));
  return Types;
}

} // namespace umguard
