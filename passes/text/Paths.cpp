#include "passes/text/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {

std::string resolvePath(StringRef Path, StringRef Base) {
  SmallString<256> Spelt(sys::path::is_absolute(Path) ? "" : Base);
  sys::path::append(Spelt, Path);
  SmallString<256> Plain(Spelt);
  sys::path::remove_dots(Plain, /*remove_dot_dot=*/true);
  SmallString<256> Real;
  if (Spelt.str().contains("/..") && !sys::fs::equivalent(Spelt, Plain) &&
      !sys::fs::real_path(Spelt, Real))
    return std::string(Real);
  return std::string(Plain);
}

bool isWithin(StringRef Path, StringRef Directory) {
  return Path.consume_front(Directory.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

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

} // namespace umguard::frontend
