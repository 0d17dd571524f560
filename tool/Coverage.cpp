#include "tool/Coverage.h"

#include "passes/frontend/SourceSearch.h"
#include "tool/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace umguard {

Coverage::Coverage(Session &S, const Build &Compiled, ArrayRef<Gap> Gaps)
    : S(S), Compiled(Compiled), Gaps(Gaps) {
  for (const Unit &U : Compiled.units())
    Files.insert(U.UserFiles.begin(), U.UserFiles.end());
  std::erase_if(Files,
                [&](StringRef File) { return S.config().excludes(File); });
}

bool Coverage::includes(LineSpan Lines) {
  if (!Files.contains(Lines.File)) {
    const auto Same = find_if(Files, [&](const std::string &File) {
      return sys::fs::equivalent(File, Lines.File);
    });
    if (Same == Files.end())
      return false;
    Lines.File = *Same;
  }
  const bool InGap = any_of(Gaps, [&](const Gap &G) {
    return Lines.overlaps({G.Loc.File, G.Loc.Line, G.Loc.Line}) ||
           StringRef(G.Reason).contains(" budget");
  });
  return !InGap && isCompiled(Lines) && !isUnusedMacro(Lines) &&
         seesEveryCaller(Lines.File);
}

bool Coverage::isCompiled(const LineSpan &Lines) const {
  return any_of(Compiled.units(), [&](const Unit &U) {
    return is_contained(U.UserFiles, Lines.File) &&
           none_of(U.Preprocessed.Skipped,
                   [&](const LineSpan &Off) { return Off.overlaps(Lines); });
  });
}

/// Its uses may all be in branches that are off.
bool Coverage::isUnusedMacro(const LineSpan &Lines) {
  Location Start{Lines.File, Lines.First};
  while (Start.Line > 1 &&
         S.text().line({Start.File, Start.Line - 1}).rtrim().ends_with("\\"))
    --Start.Line;
  return S.text().line(Start).ltrim().starts_with("#") &&
         none_of(Compiled.units(), [&](const Unit &U) {
           return any_of(U.Preprocessed.Macros, [&](const MacroUse &Use) {
             return Use.Definition.overlaps(Lines);
           });
         });
}

bool Coverage::seesEveryCaller(const std::string &File) {
  // No other program can use the file that holds a `main`.
  const bool HoldsMain = any_of(Compiled.plans(), [&](const ProgramPlan &Plan) {
    return Plan.HasMain &&
           Compiled.units()[Plan.Units.front()].Command.File == File;
  });
  if (HoldsMain && Gaps.empty() &&
      none_of(S.project().Reserve,
              [&](const CompileCommand &C) { return C.File == File; }))
    return true;
  if (!IsWhole)
    IsWhole = isWholeProject();
  return *IsWhole;
}

bool Coverage::isWholeProject() const {
  const Project &Sources = S.project();
  if (!Sources.Database.empty())
    return Compiled.units().size() ==
           Sources.Commands.size() + Sources.Reserve.size();
  const std::string Root =
      findUpwards(Sources.Commands.front().File, {ConfigFileName, ".git"});
  const std::optional<std::vector<std::string>> All = expectedToOptional(
      frontend::findSources(Root.empty() ? workingDirectory() : Root));
  return All && all_of(*All, [&](const std::string &File) {
           return Files.contains(File) || S.config().excludes(File);
         });
}

} // namespace umguard
