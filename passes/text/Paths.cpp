#include "passes/text/Paths.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::text {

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

} // namespace umguard::text
