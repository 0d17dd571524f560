#include "tool/filters/NolintIndex.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace umguard::tool {

bool NolintIndex::suppresses(const Finding &F) {
  // Each comment is asked, so that none of them counts as stale.
  const auto Covered = static_cast<std::size_t>(count_if(
      F.Leads, [&](const Location &Lead) { return covers(F.Id, Lead); }));
  return covers(F.Id, F.Loc) || (Covered > 0 && Covered == F.Leads.size());
}

bool NolintIndex::covers(Rule Id, const Location &Loc) {
  bool Covered = commentsOf(Loc.File).suppress(Id, Loc.Line);
  const std::pair At(Loc.Line, Loc.Column);
  for (const Unit &U : Compiled.units())
    for (const auto &[Call, FirstColumn, LastColumn, Definition] :
         U.Preprocessed.Macros)
      if (std::pair(Call.First, FirstColumn) <= At &&
          At <= std::pair(Call.Last, LastColumn) && Call.File == Loc.File)
        for (unsigned Line = Definition.First; Line <= Definition.Last; ++Line)
          Covered |= commentsOf(Definition.File).suppress(Id, Line);
  return Covered;
}

std::vector<Note> NolintIndex::findStale(Coverage &Seen) {
  std::vector<Note> Stale;
  for (const std::string &File : Seen.files())
    append_range(Stale, commentsOf(File).stale(
                            Seen.rules(), [&](unsigned First, unsigned Last) {
                              return Seen.includes({File, First, Last});
                            }));
  return Stale;
}

NolintComments &NolintIndex::commentsOf(const std::string &Path) {
  const SourceLines Unreadable("");
  const SourceLines *Source = Sources.file(Path);
  return Files.try_emplace(Path, Path, Source ? *Source : Unreadable)
      .first->second;
}

} // namespace umguard::tool
