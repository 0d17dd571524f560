#include "common/report/Formats.h"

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
  mapPaths(R,
           [&](const std::string &Path) { return relativePath(Path, Base); });
}

void mapPaths(Report &R,
              const std::function<std::string(const std::string &)> &Map) {
  auto Update = [&](Location &Loc) { Loc.File = Map(Loc.File); };
  for (Finding &F : R.Findings) {
    Update(F.Loc);
    for (Location &Lead : F.Leads)
      Update(Lead);
    for (Note &N : F.Notes)
      Update(N.Loc);
    for (FixIt &Fix : F.Fixes) {
      Update(Fix.Begin);
      Update(Fix.End);
    }
  }
  for (Gap &G : R.Gaps) {
    Update(G.Loc);
    for (Note &N : G.Notes)
      Update(N.Loc);
  }
}

} // namespace umguard
