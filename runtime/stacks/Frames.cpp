#include "runtime/stacks/Frames.h"

#include "common/report/Formats.h"
#include "runtime/stacks/Signatures.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <array>
#include <filesystem>

#include <link.h>

namespace umguard {
namespace {

constexpr std::array SystemPaths{
    "/usr/include/",    "/usr/lib/",       "/usr/local/include/",
    "/usr/local/cuda",  "/include/c++/",   "/include/cccl/",
    "/include/thrust/", "/include/cub/",   "/include/cuda/",
    "/include/crt/",    "-linux/include/", "/cuda_runtime.h",
    "/umguard/hints.h", "/lib/clang/",     "/lib/gcc/"};

constexpr std::array SystemModules{
    "libc.so",  "libc-",   "libm.so", "libpthread", "libstdc++",  "libc++",
    "libgcc_s", "libgomp", "libomp",  "ld-linux",   "libasan",    "libtsan",
    "libcuda",  "libffi",  "libmpi.", "libmpich",   "libopen-pal"};

constexpr std::array CudaLibraries{"libcublas", "libcusparse", "libcusolver",
                                   "libcufft",  "libcurand",   "libcudnn",
                                   "libnccl",   "libnpp",      "libnvinfer"};

/// Python's own library, and installed packages with their native modules.
constexpr std::array PythonLibraries{"/lib/python3", "/lib64/python3",
                                     "/site-packages/", "/dist-packages/",
                                     "<frozen "};

/// What static cudart and header-only libraries are called without line tables.
constexpr std::array SystemFunctions{
    "cuda", "__cuda", "libcudart", "std::", "thrust::", "cub::", "__gnu_cxx::"};

template <typename List>
bool startsWithAny(std::string_view Text, const List &Prefixes) {
  return std::ranges::any_of(
      Prefixes, [&](const char *Prefix) { return Text.starts_with(Prefix); });
}

template <typename List>
bool containsAny(std::string_view Text, const List &Parts) {
  return std::ranges::any_of(
      Parts, [&](const char *Part) { return contains(Text, Part); });
}

bool isLaunchStub(const Frame &F) {
  return contains(F.Function, "__device_stub_") ||
         F.Loc.File.ends_with(".stub.c");
}

bool isSystem(const Frame &F) {
  if (F.IsPython)
    return containsAny(F.Loc.File, PythonLibraries);
  if (containsAny(F.Module, PythonLibraries))
    return true;
  if (isLaunchStub(F) || startsWithAny(F.moduleName(), SystemModules) ||
      startsWithAny(F.moduleName(), CudaLibraries))
    return true;
  if (F.Loc.File.empty())
    return startsWithAny(functionName(F.Function), SystemFunctions);
  return containsAny(F.Loc.File, SystemPaths);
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

bool isInterpreter(const Frame &F) {
  return startsWithAny(F.moduleName(), std::array{"python", "libpython"}) ||
         F.Function.starts_with("_PyEval_");
}

const Frame *userPythonFrame(std::span<const Frame> Frames) {
  const Frame *InPackage = nullptr;
  for (const Frame &F : Frames) {
    if (F.IsPython && !isSystem(F))
      return &F;
    if (F.IsPython && !InPackage)
      InPackage = &F;
  }
  return InPackage;
}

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
  if (const Frame *InPackage = userPythonFrame(Frames))
    return InPackage;
  return WithoutLine || Frames.empty() ? WithoutLine : &Frames.front();
}

std::span<const Frame> withoutCudaInternals(std::span<const Frame> Frames) {
  const Frame *Own = userFrame(Frames);
  // The offsets in a package's native modules tell a Python programmer nothing.
  if (Own && Own->IsPython)
    return {std::ranges::find_if(Frames, &Frame::IsPython), Frames.end()};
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

bool isInAtomic(std::span<const Frame> Frames) {
  if (Frames.empty() || !isSystem(Frames[0]))
    return false;
  const std::string &File = Frames[0].Loc.File;
  if (File.empty())
    return contains(functionName(Frames[0].Function), "atomic");
  // The folders above the headers may have any name.
  const std::size_t Headers = File.rfind("/include/");
  return Headers != File.npos && contains(File.substr(Headers), "atomic");
}

bool passesThroughCudaLibrary(StackRef Calls) {
  return std::ranges::any_of(Calls->Native, [](Address At) {
    return startsWithAny(locateInModule(At).moduleName(), CudaLibraries);
  });
}

Frame locateInModule(Address At) {
  Frame Found;
  Found.Offset = At;
  dl_iterate_phdr(
      [](dl_phdr_info *Module, std::size_t, void *Out) {
        Frame &Found = *static_cast<Frame *>(Out);
        const Address Offset = Found.Offset - Module->dlpi_addr;
        for (const auto &Segment :
             std::span(Module->dlpi_phdr, Module->dlpi_phnum)) {
          if (Segment.p_type != PT_LOAD ||
              !Range::sized(Segment.p_vaddr, Segment.p_memsz).contains(Offset))
            continue;
          Found.Offset = Offset;
          Found.Module =
              *Module->dlpi_name ? Module->dlpi_name : ownExecutable();
          return 1;
        }
        return 0;
      },
      &Found);
  return Found;
}

std::string describePlace(const Frame &F) {
  if (F.Loc.Line)
    return relativePath(F.Loc.File, currentDirectory()) + ":" +
           std::to_string(F.Loc.Line);
  return "(" + F.moduleName() + "+" + formatHex(F.Offset) + ")";
}

std::string Frame::moduleName() const {
  return std::filesystem::path(Module).filename();
}

} // namespace umguard
