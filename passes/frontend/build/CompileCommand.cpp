#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard {
namespace {

/// Whether `Flags` has `On`, and no `Off` after it.
bool isSwitchedOn(ArrayRef<std::string> Flags, StringRef On, StringRef Off) {
  const auto Backwards = reverse(Flags);
  return find(Backwards, On) < find(Backwards, Off);
}

} // namespace

std::optional<Language> languageOfSource(StringRef Path) {
  StringRef Extension = sys::path::extension(Path);
  if (Extension == ".cu")
    return Language::Cuda;
  if (Extension == ".maca")
    return Language::Maca;
  if (Extension == ".c")
    return Language::C;
  if (is_contained({".cpp", ".cc", ".cxx", ".c++", ".C"}, Extension))
    return Language::Cxx;
  return std::nullopt;
}

bool isHeader(StringRef Path) {
  return is_contained(
      {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp"},
      sys::path::extension(Path));
}

bool CompileCommand::isReadByNvcc() const {
  return UsesNvcc || (Lang == Language::Cuda && !UsesClang);
}

bool CompileCommand::isRelocatable() const {
  return isSwitchedOn(Flags, "-fgpu-rdc", "-fno-gpu-rdc");
}

bool CompileCommand::hasPerThreadStream() const {
  return isSwitchedOn(Flags, "-fgpu-default-stream=per-thread",
                      "-fgpu-default-stream=legacy");
}

} // namespace umguard
