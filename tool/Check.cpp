// `umguard check`: analyses, filters, prints, and decides the exit status.

#include "common/support/Outputs.h"
#include "tool/Baseline.h"
#include "tool/CheckOutput.h"
#include "tool/Command.h"
#include "tool/Console.h"
#include "tool/Coverage.h"
#include "tool/Definitions.h"
#include "tool/EarlierOutput.h"
#include "tool/Errors.h"
#include "tool/Files.h"
#include "tool/Libraries.h"
#include "tool/LineFilter.h"
#include "tool/Rewrite.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace umguard {
namespace {

/// The files with the given status, each counted once.
std::size_t countFiles(const Build &Compiled,
                       std::optional<UnitStatus> Status = std::nullopt) {
  std::set<StringRef> Files;
  for (const Unit &U : Compiled.units())
    if (!Status || U.Status == *Status)
      Files.insert(U.Command.File);
  return Files.size();
}

Error dumpPrograms(const Build &Compiled) {
  for (const ProgramPlan &Plan : Compiled.plans()) {
    Expected<std::unique_ptr<Program>> P = Compiled.link(Plan);
    if (!P)
      return P.takeError();
    outs() << dumpProgram(**P, /*WithDeviceCode=*/true);
  }
  return Error::success();
}

class CheckCommand final : public Command {
public:
  StringRef usage() const override {
    return "[OPTIONS] [PATH...] [-p BUILD] [-- FLAGS]";
  }

  StringRef examples() const override {
    return R"(  umguard check                          find the database or the sources
  umguard check -p build                 all that CMake compiles
  umguard check src -- -Iinclude -DFAST  with nvcc's or Clang's flags
  umguard check --platform=jetson,linux  two platforms at once
  umguard check --format=sarif -o umguard.sarif
)";
  }

  void declareOptions(OptionParser &Parser) override {
    S.declareInputOptions(Parser);
    S.declareAnalysisOptions(Parser);
    declareFilters(Parser);
    declareOutput(Parser);
    declareStatus(Parser);
    Parser.section("Instead of checking");
    Parser.flag("--list-checks", "List the rules, and which are on",
                ListChecks);
    Parser.flag("--dump-config", "Print the settings in force", DumpConfig);
    Parser.flag("--verify-config", "Only read the configuration", VerifyConfig);
    Parser.flag("--dump-ir", "Print the IR that the analysis reads", DumpIr);
  }

  Expected<ExitStatus> run(const Arguments &Args) override {
    if (ListChecks || DumpConfig || VerifyConfig) {
      if (Error E = S.loadConfig(Args))
        return E;
      describeConfig();
      return ExitStatus::Clean;
    }
    if (Error E = S.load(Args))
      return E;
    if (S.config().Rules.empty())
      return failure("every rule is turned off; see --list-checks");
    if (Error E = loadBaseline())
      return E;

    std::unique_ptr<Build> Compiled = S.compile();
    if (Error E = checkOutputs())
      return E;
    if (Error E = loadBaselineToUpdate())
      return E;
    if (Error E = checkLibraries(*Compiled, S.config()))
      return E;
    if (Fix && hasFailedUnit(*Compiled)) {
      printError("nothing was repaired, because a file could not be read");
    } else if (Fix) {
      removeAbandonedFiles(*Compiled);
      if (Error E = repairInPlace(S))
        return E;
      Compiled = S.compile();
    }
    if (DumpIr) {
      if (Error E = dumpPrograms(*Compiled))
        return E;
      return hasFailedUnit(*Compiled) ? ExitStatus::Failure : ExitStatus::Clean;
    }
    return check(*Compiled);
  }

private:
  void declareFilters(OptionParser &Parser) {
    Parser.section("Filters");
    Parser.value("--baseline", "FILE",
                 "Hide the findings listed there; 'none' for no file",
                 BaselinePath);
    Parser.value("--write-baseline", "FILE",
                 "Accept all present findings, and list them there",
                 NewBaselinePath);
    Parser.value("--header-filter", "REGEX",
                 "Report only in headers that match (default: all but system "
                 "headers)",
                 [this](StringRef Pattern) -> Error {
                   std::string Problem;
                   if (!HeaderFilter.emplace(Pattern).isValid(Problem))
                     return failure(Problem);
                   return Error::success();
                 });
    Parser.value(
        "--line-filter", "JSON",
        R"(Report only on these lines: [{"name":"a.cu","lines":[[1,9]]}])",
        [this](StringRef Json) { return Lines.add(Json); });
  }

  void declareOutput(OptionParser &Parser) {
    Parser.section("Output");
    Parser.value("--format", "FORMAT", "text, json, sarif or github",
                 choiceOf(Format, {"text", "json", "sarif", "github"}));
    Parser.value("-o", "FILE", "Write the report there, and print it as text",
                 OutputPath);
    Parser.flag("--statistics", "Count the findings of each rule", Statistics);
    Parser.flag("--no-fixes", "Do not work out the syncs to suggest", NoFixes);
    Parser.flag("--fix",
                "Apply the repairs of 'rewrite', and report what is left", Fix);
    Parser.flag("--verbose", "List every gap in the analysis", Verbose);
  }

  void declareStatus(OptionParser &Parser) {
    Parser.section("Exit status (0 clean, 1 findings, 2 failure)");
    Parser.value("--fail-on", "SEVERITY",
                 "The least that gives status 1: warning (default) or error",
                 choiceOf(FailOn, {"error", "warning"}));
    Parser.value("--warnings-as-errors", "GLOBS",
                 "Report these rules' warnings as errors",
                 [this](StringRef Globs) { return Promoted.applyList(Globs); });
    Parser.flag("--fail-on-stale",
                "Status 1 for a NOLINT or baseline entry that hides nothing",
                FailOnStale);
    Parser.flag("--fail-on-incomplete", "Status 2 for any gap in the analysis",
                FailOnIncomplete);
    Parser.flag("--exit-zero", "Status 0 in place of 1", ExitZero);
  }

  void describeConfig() const {
    const Config &Settings = S.config();
    if (VerifyConfig)
      outs() << (Settings.Path.empty()
                     ? "No configuration file was found.\n"
                     : displayPath(Settings.Path) + " is valid.\n");
    if (DumpConfig)
      outs() << dumpConfig(Settings);
    if (ListChecks)
      for (const RuleInfo &Info : allRules())
        outs() << (Settings.Rules.contains(Info.Id) ? "on   " : "off  ")
               << left_justify(Info.Name, 30)
               << severityName(Info.DefaultSeverity) << '\n';
  }

  std::string baselineToRead() const {
    return BaselinePath.empty() ? S.config().Baseline
                                : absolutePath(BaselinePath);
  }

  Error checkOutputs() const {
    if (!OutputPath.empty() && !NewBaselinePath.empty() &&
        absolutePath(OutputPath) == absolutePath(NewBaselinePath))
      return failure("-o and --write-baseline name the same file");
    // Reading the old baseline tells more about a file that is not one.
    if (Error E = S.checkOutput("--write-baseline", NewBaselinePath,
                                [](std::string_view) { return true; }))
      return E;
    return S.checkOutput("-o", OutputPath, isReport,
                         {baselineToRead(), S.config().Baseline});
  }

  Error loadBaseline() {
    const std::string Path = baselineToRead();
    if (Path.empty() || BaselinePath == "none" || !NewBaselinePath.empty())
      return Error::success();
    return Baseline::read(Path).moveInto(Known);
  }

  Error loadBaselineToUpdate() {
    if (NewBaselinePath.empty())
      return Error::success();
    const std::string Path = absolutePath(NewBaselinePath);
    Known.emplace(Path);
    if (std::uint64_t Size = 0; sys::fs::file_size(Path, Size) || Size == 0 ||
                                !sys::fs::is_regular_file(Path) ||
                                standardStreamAt(Path))
      return Error::success();
    if (Error E = Baseline::read(Path).moveInto(Known))
      return joinErrors(std::move(E),
                        failure("--write-baseline updates a baseline, and "
                                "replaces no other file"));
    return Error::success();
  }

  Expected<ExitStatus> check(const Build &Compiled) {
    CheckOutcome Outcome;
    static_cast<Survey &>(Outcome) = surveyPrograms(Compiled, S);
    Outcome.Files = countFiles(Compiled);
    Outcome.PartialFiles = countFiles(Compiled, UnitStatus::Partial);
    Outcome.FailedFiles = countFiles(Compiled, UnitStatus::Failed);

    std::vector<Finding> &Findings = Outcome.Results.Findings;
    std::erase_if(Findings, [&](const Finding &F) { return !S.selects(F); });
    Outcome.Suppressed = std::erase_if(
        Findings, [&](const Finding &F) { return S.suppresses(F); });
    Coverage Seen(S, Compiled, Outcome.Results.Gaps);
    // A finding may be absent only because its file was not read.
    if (!Outcome.Failed)
      Outcome.Stale = findStaleComments(Seen);
    if (!NewBaselinePath.empty()) {
      if (Error E = updateBaseline(Outcome, Compiled, Seen))
        return E;
    } else if (Known) {
      Outcome.Baselined = removeKnown(Findings, Compiled);
      if (!Outcome.Failed)
        append_range(Outcome.Stale, removeStaleEntries(Seen));
    }

    std::erase_if(Findings, [&](const Finding &F) { return !isInView(F); });
    for (Finding &F : Findings)
      if (Promoted.contains(F.Id))
        F.Level = Severity::Error;

    if (!NoFixes && !Fix && !Outcome.Failed &&
        (Format == OutputFormat::Text || Format == OutputFormat::Sarif))
      attachFixes(S, Compiled, Findings);

    if (Error E = print(Outcome))
      return E;
    return statusOf(Outcome);
  }

  /// Accepts all findings, and keeps the old entries that were not judged.
  Error updateBaseline(CheckOutcome &Outcome, const Build &Compiled,
                       Coverage &Seen) {
    if (Outcome.Failed)
      return failure("no baseline was written, because some files could not "
                     "be checked");
    std::vector<Finding> Findings = std::exchange(Outcome.Results.Findings, {});
    Outcome.Baselined = Findings.size();
    Baseline Updated(absolutePath(NewBaselinePath));
    Updated.describe(S.config());
    for (const Finding &F : Findings)
      Updated.add(F, S.text());
    removeKnown(Findings, Compiled);
    removeStaleEntries(Seen);
    Updated.merge(*Known);
    return writeFiles({{NewBaselinePath, Updated.serialize()}});
  }

  std::size_t removeKnown(std::vector<Finding> &Findings,
                          const Build &Compiled) {
    Definitions Functions(Compiled, S.text());
    return Known->removeKnown(Findings, S.text(),
                              [&](const std::string &File, StringRef Name) {
                                return Functions.mayHold(File, Name);
                              });
  }

  std::vector<Note> removeStaleEntries(Coverage &Seen) {
    const RuleSet Checked = rulesInForce(S.config());
    const bool IsReproduced = Known->isReproducedBy(S.config());
    return Known->removeStale(S.text(), [&](Rule Id, const Location &At) {
      return IsReproduced && Checked.contains(Id) &&
             Seen.includes({At.File, At.Line, At.Line});
    });
  }

  std::vector<Note> findStaleComments(Coverage &Seen) {
    const RuleSet Checked = rulesInForce(S.config());
    std::vector<Note> Stale;
    for (const std::string &File : Seen.files())
      append_range(Stale, S.nolintComments(File).stale(
                              Checked, [&](unsigned First, unsigned Last) {
                                return Seen.includes({File, First, Last});
                              }));
    return Stale;
  }

  bool isInView(const Finding &F) const {
    if (!Lines.admits(F))
      return false;
    return !HeaderFilter || HeaderFilter->match(F.Loc.File) ||
           any_of(S.project().Commands, [&](const CompileCommand &C) {
             return C.File == F.Loc.File;
           });
  }

  Error print(const CheckOutcome &Outcome) {
    const OutputFormat Shown = OutputPath.empty() ? Format : OutputFormat::Text;
    printOutcome(outs(), Outcome, Shown, S, Verbose || FailOnIncomplete);
    outs().flush();
    // Programs read the other formats, and must find nothing else there.
    raw_ostream &Aside = Shown == OutputFormat::Text ? outs() : errs();
    if (Statistics)
      printStatistics(Aside, Outcome.Results);
    if (!S.quiet())
      printSummary(Aside, Outcome, S.config());

    if (OutputPath.empty())
      return Error::success();
    OutputFile File{OutputPath, ""};
    raw_string_ostream OS(File.Bytes);
    printOutcome(OS, Outcome, Format, S, /*AllGaps=*/true);
    return writeFiles(File);
  }

  ExitStatus statusOf(const CheckOutcome &Outcome) const {
    if (Outcome.Failed || (FailOnIncomplete && !Outcome.Results.Gaps.empty()))
      return ExitStatus::Failure;
    const bool Fails =
        (FailOnStale && !Outcome.Stale.empty()) ||
        any_of(Outcome.Results.Findings, [&](const Finding &F) {
          return F.Level == Severity::Error || FailOn == Severity::Warning;
        });
    return Fails && !ExitZero ? ExitStatus::Findings : ExitStatus::Clean;
  }

  Session S;
  std::optional<Baseline> Known;

  std::string BaselinePath;
  std::string NewBaselinePath;
  std::optional<Regex> HeaderFilter;
  LineFilter Lines;

  OutputFormat Format = OutputFormat::Text;
  std::string OutputPath;
  bool Statistics = false;
  bool Verbose = false;
  bool NoFixes = false;
  bool Fix = false;

  Severity FailOn = Severity::Warning;
  RuleSet Promoted;
  bool FailOnStale = false;
  bool FailOnIncomplete = false;
  bool ExitZero = false;

  bool ListChecks = false;
  bool DumpConfig = false;
  bool VerifyConfig = false;
  bool DumpIr = false;
};

} // namespace

std::unique_ptr<Command> makeCheckCommand() {
  return std::make_unique<CheckCommand>();
}

} // namespace umguard
