#include "passes/check/AccessCounts.h"

namespace umguard {

AccessCounts countAccesses(std::set<Location> Lines, const Report &Results) {
  std::set<Location> Reported;
  for (const Finding &F : Results.Findings)
    if (isAboutPendingWork(F.Id)) {
      Reported.insert({F.Loc.File, F.Loc.Line});
      Lines.erase({F.Loc.File, F.Loc.Line});
    }
  AccessCounts Counts{.Reported = Reported.size()};
  for (const Gap &G : Results.Gaps)
    Counts.Undecided += Lines.erase({G.Loc.File, G.Loc.Line});
  Counts.Cleared = Lines.size();
  return Counts;
}

} // namespace umguard
