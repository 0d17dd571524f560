#include "tool/config/PathPattern.h"

#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <fnmatch.h>
#include <vector>

using namespace llvm;

namespace umguard::tool {
namespace {

SmallVector<StringRef> components(StringRef Path) {
  SmallVector<StringRef> Parts;
  Path.split(Parts, '/', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return Parts;
}

/// Whether the globs match the first names, or all of them.
bool matchesPrefix(ArrayRef<StringRef> Globs, ArrayRef<StringRef> Names) {
  // Reached[N]: the globs so far can match exactly N names.
  std::vector<bool> Reached(Names.size() + 1);
  Reached[0] = true;
  for (StringRef Glob : Globs) {
    std::vector<bool> Next(Reached.size());
    for (std::size_t N = 0; N < Next.size(); ++N) {
      if (Glob == "**")
        Next[N] = Reached[N] || (N > 0 && Next[N - 1]);
      else if (N > 0 && Reached[N - 1])
        Next[N] = Glob == Names[N - 1] ||
                  !fnmatch(Glob.str().c_str(), Names[N - 1].str().c_str(), 0);
    }
    Reached = std::move(Next);
  }
  return is_contained(Reached, true);
}

} // namespace

bool PathPattern::matches(StringRef AbsolutePath) const {
  const bool Floats = !StringRef(Text).rtrim('/').contains('/');
  const std::string Anchored = absolutePath(Floats ? "**/" + Text : Text, Base);
  const std::string Path = absolutePath(pathFrom(Base, AbsolutePath), Base);
  if (matchesPrefix(components(Anchored), components(Path)))
    return true;
  // A leading slash may also anchor the pattern at the base, as it does in Git.
  return Text.starts_with('/') &&
         matchesPrefix(components(Base + Text), components(Path));
}

} // namespace umguard::tool
