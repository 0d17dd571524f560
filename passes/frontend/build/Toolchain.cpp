#include "passes/frontend/build/Toolchain.h"

#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>
#include <vector>

using namespace llvm;

namespace umguard {
namespace {

std::optional<std::string> toolkitOfNvcc() {
  ErrorOr<std::string> Nvcc = sys::findProgramByName("nvcc");
  SmallString<256> Real;
  if (!Nvcc || sys::fs::real_path(*Nvcc, Real))
    return std::nullopt;
  return sys::path::parent_path(sys::path::parent_path(Real)).str();
}

/// The folder of the LLVM library that this process has loaded.
std::string loadedLibraryDirectory() {
  Dl_info Info{};
  SmallString<256> Real;
  void *Symbol = dlsym(RTLD_DEFAULT, "LLVMContextCreate");
  if (!Symbol || !dladdr(Symbol, &Info) ||
      sys::fs::real_path(Info.dli_fname, Real))
    return "/";
  return sys::path::parent_path(Real).str();
}

} // namespace

std::optional<CudaToolkit> cudaToolkitAt(StringRef Path) {
  if (Path.empty())
    return std::nullopt;
  SmallString<256> Root(Path);
  sys::fs::make_absolute(Root);
  // Conda keeps the headers under targets/ alone.
  for (StringRef Folder : {".", "targets/x86_64-linux", "targets/sbsa-linux"}) {
    CudaToolkit Toolkit{text::resolvePath(Folder, Root), 0};
    auto Header = MemoryBuffer::getFile(Toolkit.Path + "/include/cuda.h");
    if (!Header || !sys::fs::exists(Toolkit.Path + "/include/cuda_runtime.h") ||
        !sys::fs::exists(Toolkit.Path + "/include/crt/host_config.h"))
      continue;
    StringRef Version =
        (*Header)->getBuffer().split("#define CUDA_VERSION ").second.ltrim();
    if (!Version.consumeInteger(10, Toolkit.Version))
      return Toolkit;
  }
  return std::nullopt;
}

std::optional<CudaToolkit> findCudaToolkit(StringRef Preferred) {
  if (auto Forced = sys::Process::GetEnv("UMGUARD_CUDA_PATH");
      Forced && !Forced->empty())
    return *Forced == "none" ? std::nullopt : cudaToolkitAt(*Forced);
  const std::optional<std::string> Candidates[] = {
      Preferred.str(),
      sys::Process::GetEnv("CUDA_PATH"),
      sys::Process::GetEnv("CUDA_HOME"),
      toolkitOfNvcc(),
      "/usr/local/cuda",
      "/opt/cuda",
      "/usr"};
  for (const std::optional<std::string> &Candidate : Candidates)
    if (auto Toolkit = cudaToolkitAt(Candidate.value_or("")))
      return Toolkit;
  return std::nullopt;
}

std::string findResourceDirectory() {
  const std::string Major = std::to_string(LLVM_VERSION_MAJOR);
  const std::string Carried = text::resolvePath(
      "../../lib/umguard", sys::fs::getMainExecutable(nullptr, nullptr));
  const std::string Libraries[] = {
      Carried, UMGUARD_LLVM_LIBRARY_DIR, loadedLibraryDirectory(),
      "/usr/lib/llvm-" + Major + "/lib", "/usr/lib"};
  for (const std::string &Library : Libraries) {
    std::string Path = text::resolvePath("clang/" + Major, Library);
    if (sys::fs::exists(Path + "/include/stddef.h"))
      return Path;
  }
  return "";
}

std::string clangVersion() { return LLVM_VERSION_STRING; }

} // namespace umguard
