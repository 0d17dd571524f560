// `umguard rewrite`: repairs and hints, as a diff or as files.

#include "passes/frontend/parse/Isolation.h"
#include "tool/commands/Command.h"
#include "tool/commands/Repairs.h"
#include "tool/output/Console.h"
#include "tool/output/Dialect.h"
#include "tool/output/EarlierOutput.h"
#include "tool/output/RewriteOutput.h"
#include "tool/output/TextReport.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace umguard::tool {
namespace {

using rewrite::Decision;
using rewrite::Pass;
using rewrite::PassInfo;
using rewrite::RewriteResult;

std::set<Pass> defaultPasses() {
  std::set<Pass> Passes;
  for (const PassInfo &Info : rewrite::AllPasses)
    if (Info.OnByDefault)
      Passes.insert(Info.Id);
  return Passes;
}

/// One pass, or the group `repairs` or `hints`.
Expected<std::vector<Pass>> passesNamed(StringRef Name) {
  std::vector<StringRef> Names = {"repairs", "hints"};
  std::vector<Pass> Named;
  for (const PassInfo &Info : rewrite::AllPasses) {
    Names.emplace_back(Info.Name);
    if (Name == Names.back() || Name == (Info.Repairs ? "repairs" : "hints"))
      Named.push_back(Info.Id);
  }
  if (Named.empty())
    return unknownName("pass", Name, Names);
  return Named;
}

/// Names replace the default list. With a sign in front, they amend it.
Expected<std::set<Pass>> parsePasses(StringRef List) {
  const std::vector<StringRef> Items = splitList(List);
  if (Items.empty())
    return failure("the list is empty");
  std::set<Pass> Passes;
  if (Items.front().starts_with("+") || Items.front().starts_with("-"))
    Passes = defaultPasses();
  for (StringRef Item : Items) {
    const bool Removes = Item.consume_front("-");
    Item.consume_front("+");
    Expected<std::vector<Pass>> Named = passesNamed(Item);
    if (!Named)
      return Named.takeError();
    for (const Pass Id : *Named)
      if (Removes)
        Passes.erase(Id);
      // A pass that is off by default has a risk, so a group never turns it on.
      else if (Named->size() == 1 || rewrite::passInfo(Id).OnByDefault)
        Passes.insert(Id);
  }
  return Passes;
}

std::string describe(const Decision &D) {
  return D.Message + " [" + std::string(rewrite::passInfo(D.By).Name) + "]";
}

/// The hint fails or does not compile, and no finding tells of that.
bool leavesBrokenHint(const Decision &D, ArrayRef<Finding> Remaining) {
  return !D.Made && D.By == Pass::Guard &&
         none_of(Remaining, [&](const Finding &F) {
           return F.Loc.File == D.Loc.File && F.Loc.Line == D.Loc.Line;
         });
}

/// Whether there are hints that none of the platforms would act on.
bool hasIdleHints(ArrayRef<Decision> Decisions, ArrayRef<Platform> Platforms) {
  return none_of(Platforms,
                 [](const Platform &P) { return P.ConcurrentAccess; }) &&
         any_of(Decisions, [](const Decision &D) {
           return D.Made && !rewrite::passInfo(D.By).Repairs &&
                  D.By != Pass::AttachHint;
         });
}

class RewriteRun {
public:
  explicit RewriteRun(const Arguments &Args) : Args(Args) {}

  Expected<ExitStatus> run() {
    std::set<Pass> Passes = defaultPasses();
    if (Error E = Args.read(OPT_passes, [&](StringRef List) {
          return parsePasses(List).moveInto(Passes);
        }))
      return E;
    if (count(std::array{Diff, InPlace, !Directory.empty()}, true) > 1)
      return failure("choose one of --diff, --in-place and -o");
    if (!FixesPath.empty() && (InPlace || !Directory.empty()))
      return failure("--export-fixes goes with neither --in-place nor -o");
    if (Error E = S.load(Args))
      return E;
    const Build &Compiled = S.compile(Session::Use::Rewrite);
    if (hasFailedUnit(Compiled))
      return failure("nothing was rewritten, because a file could not be read");
    if (Error E = S.checkLibraries())
      return E;
    if (Error E = S.checkOutput("--export-fixes", FixesPath, hasIntactChecksum,
                                S.config().Baseline))
      return E;

    rewrite::RewriteRequest Request = makeRewriteRequest(S);
    Request.Passes = Passes;
    if (!Directory.empty())
      Request.HintsPath.clear();
    const RewriteResult Result = rewrite::rewriteProject(Request);
    if (Error Crashes = frontend::takeCrashes())
      return Crashes;
    const bool Blocked = FailOnIncomplete && !Result.Gaps.empty();
    if (!Blocked)
      if (Error E = write(RewriteOutput(Request, Result), Compiled))
        return E;
    report(Result);
    if (Blocked)
      return failure("nothing was rewritten, because the analysis has gaps");
    const bool IsClean = Result.Remaining.empty() &&
                         none_of(Result.Decisions, [&](const Decision &D) {
                           return leavesBrokenHint(D, Result.Remaining);
                         });
    return IsClean ? ExitStatus::Clean : ExitStatus::Findings;
  }

private:
  Error write(const RewriteOutput &Output, const Build &Compiled) const {
    if (InPlace)
      removeAbandonedFiles(Compiled);
    if (InPlace || !Directory.empty()) {
      Expected<std::vector<OutputFile>> Files =
          InPlace ? Output.inPlace()
                  : Output.copies(absolutePath(Directory), Compiled);
      return Files ? writeFiles(*Files) : Files.takeError();
    }
    if (!FixesPath.empty())
      if (Error E = exportFixes(Output))
        return E;
    if (!FixesPath.empty() && !Diff)
      return Error::success();
    Expected<std::string> Text = Output.diff();
    if (!Text)
      return Text.takeError();
    outs() << *Text;
    outs().flush();
    if (!sys::fs::equivalent(Output.diffBase(), workingDirectory()))
      printNote("the paths in the diff start at " + Output.diffBase());
    return Error::success();
  }

  Error exportFixes(const RewriteOutput &Output) const {
    Expected<std::string> Yaml = Output.exportedFixes();
    if (!Yaml)
      return Yaml.takeError();
    // A replacement cannot create a file, as a diff can.
    std::vector<OutputFile> Files;
    if (!Diff)
      Files = Output.newHeader();
    for (const OutputFile &Header : Files)
      printNote("writing " + displayPath(Header.Path) +
                ", which the fixes include");
    Files.push_back({FixesPath, withChecksum(*Yaml)});
    return writeFiles(Files);
  }

  /// Standard output is the diff's alone.
  void report(const RewriteResult &Result) {
    TextReport Text(errs(), S.text());
    std::set<std::pair<Location, std::string>> Edits, Refusals;
    for (const Decision &D : Result.Decisions)
      if ((D.Made ? Edits : Refusals).emplace(D.Loc, D.Message).second &&
          (Explain || leavesBrokenHint(D, Result.Remaining)))
        errs() << printable(displayPath(D.Loc.File)) << ':' << D.Loc.Line << ':'
               << D.Loc.Column << (D.Made ? ": edit: " : ": refused: ")
               << printable(describe(D)) << '\n';
    std::vector<Finding> Left = Result.Remaining;
    for (Finding &F : Left)
      explainRefusal(F, Result.Decisions);
    Text.findings(Left);
    if (Explain || FailOnIncomplete)
      for (const Gap &G : Result.Gaps)
        Text.gap(G);
    if (S.quiet())
      return;
    errs() << "umguard: " << counted(Edits.size(), "edit") << " in "
           << counted(Result.Files.edited().size(), "file") << ", "
           << counted(Left.size(), "violation") << " left";
    if (!Result.Gaps.empty())
      errs() << ", " << counted(Result.Gaps.size(), "gap")
             << " in the analysis";
    if (!Explain && !(Refusals.empty() && Result.Gaps.empty()))
      errs() << "; --explain tells what was left alone, and why";
    errs() << ".\n";
    if (hasIdleHints(Result.Decisions, S.config().Platforms))
      printNote("the hints do nothing on the selected platforms, which lack "
                "concurrent access; --passes=repairs leaves them out");
  }

  void explainRefusal(Finding &F, ArrayRef<Decision> Decisions) const {
    F.Cause.clear();
    std::set<std::string> Reasons;
    for (const Decision &D : Decisions)
      if (!D.Made && rewrite::passInfo(D.By).Repairs &&
          D.Loc.File == F.Loc.File && D.Loc.Line == F.Loc.Line)
        Reasons.insert(describe(D));
    auto IsAdvice = [](const Note &N) {
      return N.Step.Is == StoryStep::Advice;
    };
    if (!Reasons.empty())
      std::erase_if(F.Notes, IsAdvice);
    else if (any_of(F.Notes, IsAdvice))
      Reasons.insert("none of the chosen passes can repair this");
    else
      Reasons.insert("none of the chosen passes can repair this. " +
                     std::string(ruleInfo(F.Id).Remedy));
    for (const std::string &Reason : Reasons)
      F.Notes.push_back(
          {F.Loc,
           "not repaired: " + inDialectOf(S.build(), F.Loc.File, Reason)});
  }

  const Arguments &Args;
  const bool Explain = Args.has(OPT_explain);
  const bool Diff = Args.has(OPT_diff);
  const bool InPlace = Args.has(OPT_in_place);
  const bool FailOnIncomplete = Args.has(OPT_fail_on_incomplete);
  const std::string Directory = Args.value(OPT_output);
  const std::string FixesPath = Args.value(OPT_export_fixes);
  Session S;
};

} // namespace

const Command RewriteCommand = {
    .Name = "rewrite",
    .Summary = "Repair those bugs, and insert hints against paging",
    .Usage = "[OPTIONS] [PATH...] [-p BUILD] [-- FLAGS]",
    .Examples =
        R"(  umguard rewrite main.cu | git apply    repairs and hints, as a diff
  umguard rewrite -p build --in-place    edit all that CMake compiles
  umguard rewrite main.cu -o out         then compile out/main.cu with -I out
  umguard rewrite --passes=repairs       no hints
  umguard rewrite --passes=+attach-hint  the defaults, and hints for a Jetson
)",
    .Options = ForRewrite,
    .Run = [](const Arguments &Args) { return RewriteRun(Args).run(); },
};

} // namespace umguard::tool
