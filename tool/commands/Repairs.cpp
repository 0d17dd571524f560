#include "tool/commands/Repairs.h"

#include "passes/frontend/parse/BuiltinHeaders.h"
#include "passes/frontend/parse/Isolation.h"
#include "tool/commands/OtherSources.h"
#include "tool/output/Console.h"
#include "tool/output/Progress.h"
#include "tool/output/RewriteOutput.h"
#include "tool/output/StagingArea.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::tool {

/// Whether a unit that the user asked for reads the file, or no unit does.
static bool isInScope(const Build &Compiled, const std::string &Path) {
  bool IsBorrowed = false;
  for (const Unit &U : Compiled.units())
    if (is_contained(U.UserFiles, Path)) {
      if (!U.IsBorrowed)
        return true;
      IsBorrowed = true;
    }
  return !IsBorrowed;
}

rewrite::RewriteRequest makeRewriteRequest(Session &S) {
  rewrite::RewriteRequest Request;
  Request.Compiled = &S.build();
  Request.Programs = S.build().plans();
  Request.Frontend = S.frontend();
  Request.Indexed = S.indexed();
  Request.Platforms = S.config().Platforms;
  Request.Analysis = S.config().analysisOptions(Request.Platforms.front());
  Request.Wants = [&S](const Finding &F) {
    return S.config().selects(F) && !S.comments().suppresses(F);
  };
  Request.MayEdit = [&S](const std::string &Path) {
    return isInScope(S.build(), Path) && !S.config().excludes(Path);
  };
  const Project &All = S.project();
  std::vector<CompileCommand> Analysed, Listed;
  for (const Unit &U : S.build().units())
    Analysed.push_back(U.Command);
  if (!All.Databases.empty())
    append_range(Listed, concat<const CompileCommand>(All.Commands, All.Reserve,
                                                      All.Excluded));
  Request.OutsideUser =
      [Others = std::make_shared<OtherSources>(Analysed, std::move(Listed))](
          const std::string &Path, ArrayRef<std::string> Exports) {
        const std::string User = Others->userOf(Path, Exports);
        return User.empty() ? User : displayPath(User);
      };

  std::vector<std::string> Sources;
  for (const CompileCommand &Command : S.project().Commands)
    Sources.push_back(Command.File);
  const std::string Root = commonDirectory(Sources);
  const StringRef Header = rewrite::HintsHeader;
  // A header from another project, higher up, would not be checked out with it.
  std::string Home = findUpwards(Root, {Header, ".git"});
  if (Home.empty() || !sys::fs::exists(absolutePath(Header, Home))) {
    Home = Root;
    Request.HintsText = frontend::publicHeader(Header).str();
  }
  Request.HintsPath = absolutePath(Header, Home);
  return Request;
}

/// The programs that have a finding for a sync to repair.
static std::vector<ProgramPlan> programsToRepair(const Build &Compiled,
                                                 ArrayRef<Finding> Findings) {
  std::set<std::string> Files;
  for (const Finding &F : Findings)
    if (F.Id == Rule::HostAccessWhileGpuActive || F.Id == Rule::HostGpuRace)
      Files.insert(F.Loc.File);
  auto HasFinding = [&](std::size_t Index) {
    return any_of(
        Compiled.units()[Index].UserFiles,
        [&](const std::string &File) { return Files.contains(File); });
  };
  std::vector<ProgramPlan> Programs;
  copy_if(
      Compiled.plans(), std::back_inserter(Programs),
      [&](const ProgramPlan &Plan) { return any_of(Plan.Units, HasFinding); });
  return Programs;
}

void attachFixes(Session &S, std::vector<Finding> &Findings,
                 const Effort &Spent,
                 std::shared_ptr<AnalysisResult> Analysed) {
  rewrite::RewriteRequest Request = makeRewriteRequest(S);
  Request.Programs = programsToRepair(S.build(), Findings);
  if (Request.Programs.empty() || hasPassed(S.config().StopAt))
    return;
  // Proving a fix may take two more analyses.
  if (Spent.Steps > most(Limit::StepsWithFixIts)) {
    if (!S.quiet())
      printNote("the program is large, so no fixes are suggested; 'umguard "
                "rewrite --passes=repairs' prints them");
    return;
  }
  const ProgressLine Line("Working out fixes", !S.quiet());
  Request.Analysed = std::move(Analysed);
  const rewrite::Suggestions Result = rewrite::suggestSyncs(std::move(Request));
  // An analysis that was cut short would have passed any edit.
  if (hasPassed(S.config().StopAt))
    return;
  std::map<Location, std::size_t> FirstOnLine;
  for (const auto &[Index, F] : enumerate(Findings))
    FirstOnLine.try_emplace({F.Loc.File, F.Loc.Line}, Index);
  std::multimap<rewrite::ChangeId, std::size_t> Repaired;
  for (const rewrite::Decision &D : Result.Edits)
    for (const Location &Loc : D.Repairs)
      if (const auto It = FirstOnLine.find({Loc.File, Loc.Line});
          It != FirstOnLine.end())
        Repaired.emplace(*D.Made, It->second);
  for (const auto &[Path, File] : Result.Files.edited())
    for (const rewrite::TextEdit &Edit : File->replacements()) {
      std::size_t First = Findings.size();
      for (const rewrite::ChangeId Owner : Edit.Owners)
        for (const auto &[Same, Index] :
             make_range(Repaired.equal_range(Owner)))
          First = std::min(First, Index);
      if (First < Findings.size())
        Findings[First].Fixes.push_back({File->locate(Edit.Replaced.Begin),
                                         File->locate(Edit.Replaced.End),
                                         Edit.Text});
    }
}

void removeAbandonedFiles(const Build &Compiled) {
  std::set<StringRef> Directories;
  for (const Unit &U : Compiled.units())
    for (const std::string &File : U.UserFiles)
      Directories.insert(sys::path::parent_path(File));
  for (const StringRef Directory : Directories)
    StagingArea().enter(Directory);
}

Error repairInPlace(Session &S) {
  removeAbandonedFiles(S.build());
  rewrite::RewriteRequest Request = makeRewriteRequest(S);
  for (const rewrite::PassInfo &Info : rewrite::AllPasses)
    if (Info.Repairs && Info.OnByDefault)
      Request.Passes.insert(Info.Id);
  const rewrite::RewriteResult Result = rewrite::rewriteProject(Request);
  if (Error Crashes = frontend::takeCrashes())
    return Crashes;
  Expected<std::vector<OutputFile>> Files =
      RewriteOutput(Request, Result).inPlace();
  if (!Files)
    return Files.takeError();
  if (Error E = writeFiles(*Files))
    return E;
  if (!S.quiet() && !Files->empty())
    printNote("repaired " + counted(Result.Files.edited().size(), "file"));
  return Error::success();
}

} // namespace umguard::tool
