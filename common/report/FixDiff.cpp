#include "common/report/FixDiff.h"

#include "common/support/SourceLines.h"

#include <algorithm>

namespace umguard {

FixDiff diffOf(const FixIt &Fix, const SourceLines &Source) {
  FixDiff Diff{Fix.Begin.Line, {}, {}};
  for (unsigned Line = Fix.Begin.Line; Line <= Fix.End.Line; ++Line)
    Diff.Removed.emplace_back(Source.line(Line));
  std::string Rest(Source.line(Fix.End.Line));
  Rest.erase(0, Fix.End.Column - 1);
  const SourceLines Edited(
      std::string(Source.line(Fix.Begin.Line).substr(0, Fix.Begin.Column - 1)) +
      Fix.Text + Rest + '\n');
  for (unsigned Line = 1; Line <= Edited.lineCount(); ++Line)
    Diff.Added.emplace_back(Edited.line(Line));

  while (!Diff.Removed.empty() && !Diff.Added.empty() &&
         Diff.Removed.back() == Diff.Added.back()) {
    Diff.Removed.pop_back();
    Diff.Added.pop_back();
  }
  const auto [Old, New] = std::ranges::mismatch(Diff.Removed, Diff.Added);
  Diff.Line += Old - Diff.Removed.begin();
  Diff.Removed.erase(Diff.Removed.begin(), Old);
  Diff.Added.erase(Diff.Added.begin(), New);
  return Diff;
}

} // namespace umguard
