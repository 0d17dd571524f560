#include "tool/filters/Coverage.h"

#include "passes/frontend/build/SourceSearch.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace umguard::tool {

/// Whether such a gap leaves out whole stretches of a program, and with them
/// the launches and calls that findings on other lines rest on.
static bool leavesOutCode(GapKind Kind) {
  return Kind == GapKind::Budget || Kind == GapKind::CompileError ||
         Kind == GapKind::InternalError;
}

Coverage::Coverage(const Config &Settings, const Project &Sources,
                   const Build &Compiled, SourceCache &Text, RuleSet Rules,
                   std::vector<Gap> AllGaps)
    : Settings(Settings), Sources(Sources), Compiled(Compiled), Text(Text),
      Rules(Rules), Gaps(std::move(AllGaps)) {
  for (const Unit &U : Compiled.units())
    Files.insert(U.UserFiles.begin(), U.UserFiles.end());
  std::set<std::string> Incomplete;
  for (const Gap &G : Gaps)
    if (leavesOutCode(G.Kind) && Incomplete.insert(G.Loc.File).second)
      distrustProgramsWith(G.Loc.File);
  std::erase_if(Files, [&](StringRef File) { return Settings.excludes(File); });
}

void Coverage::distrustProgramsWith(const std::string &File) {
  for (const ProgramPlan &Plan : Compiled.plans()) {
    std::set<std::string> Read;
    for (const std::size_t Index : Plan.Units)
      Read.insert(Compiled.units()[Index].UserFiles.begin(),
                  Compiled.units()[Index].UserFiles.end());
    // Any program may have read a file that is not the user's.
    if (Read.contains(File) || !Files.contains(File))
      Distrusted.merge(Read);
  }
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
    return Lines.overlaps({G.Loc.File, G.Loc.Line, G.Loc.Line});
  });
  return !InGap && !Distrusted.contains(Lines.File) && isCompiled(Lines) &&
         !isUnusedMacro(Lines) && seesEveryCaller(Lines.File);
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
         Text.line({Start.File, Start.Line - 1}).rtrim().ends_with("\\"))
    --Start.Line;
  return Text.line(Start).ltrim().starts_with("#") &&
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
      none_of(Sources.Reserve,
              [&](const CompileCommand &C) { return C.File == File; }))
    return true;
  if (!IsWhole)
    IsWhole = isWholeProject();
  return *IsWhole;
}

bool Coverage::isWholeProject() const {
  if (!Sources.Databases.empty())
    return all_of(Sources.Reserve, [&](const CompileCommand &Command) {
      return Command.IsUnlisted || any_of(Compiled.units(), [&](const Unit &U) {
               return U.Command.File == Command.File &&
                      U.Command.Flags == Command.Flags;
             });
    });
  const std::string Root =
      findUpwards(Sources.Commands.front().File, {ConfigFileName, ".git"});
  const std::optional<std::vector<std::string>> All = expectedToOptional(
      frontend::findSources(Root.empty() ? workingDirectory() : Root));
  return All && all_of(*All, [&](const std::string &File) {
           return Files.contains(File) || Settings.excludes(File);
         });
}

} // namespace umguard::tool
