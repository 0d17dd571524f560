// `umguard rewrite`: repairs and hints, as a diff or as files.

#include "passes/frontend/Isolation.h"
#include "tool/Command.h"
#include "tool/Console.h"
#include "tool/EarlierOutput.h"
#include "tool/Errors.h"
#include "tool/Libraries.h"
#include "tool/Rewrite.h"
#include "tool/TextReport.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace umguard {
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

/// Names replace the default list. With a sign in front, they amend it.
Expected<std::set<Pass>> parsePasses(StringRef List) {
  const std::vector<StringRef> Items = splitList(List);
  if (Items.empty())
    return failure("the list is empty");
  std::vector<StringRef> Names;
  for (const PassInfo &Info : rewrite::AllPasses)
    Names.emplace_back(Info.Name);
  std::set<Pass> Passes;
  if (Items.front().starts_with("+") || Items.front().starts_with("-"))
    Passes = defaultPasses();
  for (StringRef Item : Items) {
    const bool Removes = Item.consume_front("-");
    Item.consume_front("+");
    Expected<std::size_t> Index = parseChoice("pass", Item, Names);
    if (!Index)
      return Index.takeError();
    if (Removes)
      Passes.erase(rewrite::AllPasses[*Index].Id);
    else
      Passes.insert(rewrite::AllPasses[*Index].Id);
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

class RewriteCommand final : public Command {
public:
  StringRef usage() const override {
    return "[OPTIONS] [PATH...] [-p BUILD] [-- FLAGS]";
  }

  StringRef examples() const override {
    return R"(  umguard rewrite main.cu | git apply    repairs and hints, as a diff
  umguard rewrite -p build --in-place    edit all that CMake compiles
  umguard rewrite main.cu -o out         then compile out/main.cu with -I out
  umguard rewrite --passes=sync,guard    only these repairs
  umguard rewrite --passes=+attach-hint  the defaults, and hints for a Jetson
)";
  }

  void declareOptions(OptionParser &Parser) override {
    S.declareInputOptions(Parser);
    S.declareAnalysisOptions(Parser);
    Parser.section("Edits");
    Parser.value(
        "--passes", "LIST",
        "Of attach, sync, guard, prefetch and advise (the default), "
        "discard and attach-hint; +NAME and -NAME amend the default",
        [this](StringRef List) { return parsePasses(List).moveInto(Passes); });
    Parser.flag("--explain", "List each edit and each refusal, with its cause",
                Explain);
    Parser.section("Output (exit status 1 if a violation is left)");
    Parser.flag("--diff", "Print a diff for 'git apply' (the default)", Diff);
    Parser.flag("--in-place", "Edit the files, all of them or none", InPlace);
    Parser.value("-o", "DIR", "Write the sources and umguard/hints.h there",
                 Directory);
    Parser.value("--export-fixes", "FILE",
                 "Write the edits for clang-apply-replacements, and "
                 "umguard/hints.h if they need it",
                 FixesPath);
    Parser.flag("--fail-on-incomplete",
                "Change nothing, with status 2, if the analysis has a gap",
                FailOnIncomplete);
  }

  Expected<ExitStatus> run(const Arguments &Args) override {
    if (count(std::array{Diff, InPlace, !Directory.empty()}, true) > 1)
      return failure("choose one of --diff, --in-place and -o");
    if (!FixesPath.empty() && (InPlace || !Directory.empty()))
      return failure("--export-fixes goes with neither --in-place nor -o");
    if (Error E = S.load(Args))
      return E;
    const std::unique_ptr<Build> Compiled = S.compile();
    if (hasFailedUnit(*Compiled))
      return failure("nothing was rewritten, because a file could not be read");
    if (Error E = checkLibraries(*Compiled, S.config()))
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
      if (Error E = write(RewriteOutput(Request, Result), *Compiled))
        return E;
    report(Result);
    if (Blocked)
      return failure("nothing was rewritten, because the analysis has gaps");
    return Result.Remaining.empty() ? ExitStatus::Clean : ExitStatus::Findings;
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
  }

  void explainRefusal(Finding &F, ArrayRef<Decision> Decisions) const {
    F.Cause.clear();
    std::set<std::string> Reasons;
    for (const Decision &D : Decisions)
      if (!D.Made && rewrite::passInfo(D.By).Repairs &&
          D.Loc.File == F.Loc.File && D.Loc.Line == F.Loc.Line)
        Reasons.insert(describe(D));
    if (Reasons.empty())
      Reasons.insert("none of the chosen passes can repair this. " +
                     std::string(ruleInfo(F.Id).Remedy));
    for (const std::string &Reason : Reasons)
      F.Notes.push_back(
          {F.Loc, "not repaired: " + S.inDialectOf(F.Loc.File, Reason)});
  }

  Session S;
  std::set<Pass> Passes = defaultPasses();
  bool Explain = false;
  bool Diff = false;
  bool InPlace = false;
  bool FailOnIncomplete = false;
  std::string Directory;
  std::string FixesPath;
};

} // namespace

std::unique_ptr<Command> makeRewriteCommand() {
  return std::make_unique<RewriteCommand>();
}

} // namespace umguard
