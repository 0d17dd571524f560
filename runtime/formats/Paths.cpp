#include "runtime/formats/Formats.h"

namespace umguard {

std::string relativePath(std::string_view Path, std::string_view Base) {
  if (Base.empty())
    return std::string(Path);
  if (Base.ends_with('/'))
    Base.remove_suffix(1);
  if (Path.starts_with(Base) && Path.substr(Base.size()).starts_with('/'))
    Path.remove_prefix(Base.size() + 1);
  return std::string(Path);
}

void makePathsRelative(Report &R, std::string_view Base) {
  auto Shorten = [&](Location &Loc) {
    Loc.File = relativePath(Loc.File, Base);
  };
  for (Finding &F : R.Findings) {
    Shorten(F.Loc);
    for (Note &N : F.Notes)
      Shorten(N.Loc);
    for (FixIt &Fix : F.Fixes) {
      Shorten(Fix.Begin);
      Shorten(Fix.End);
    }
  }
  for (Gap &G : R.Gaps)
    Shorten(G.Loc);
}

} // namespace umguard
