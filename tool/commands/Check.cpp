// `umguard check`: analyses, filters, prints, and decides the exit status.

#include "tool/commands/CheckFilters.h"
#include "tool/commands/Command.h"
#include "tool/commands/Repairs.h"
#include "tool/commands/Settings.h"
#include "tool/commands/Survey.h"
#include "tool/config/ConfigFile.h"
#include "tool/output/Console.h"
#include "tool/output/EarlierOutput.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace umguard::tool {
namespace {

Error dumpPrograms(const Build &Compiled) {
  for (const ProgramPlan &Plan : Compiled.plans()) {
    Expected<std::unique_ptr<Program>> P = Compiled.link(Plan);
    if (!P)
      return P.takeError();
    outs() << dumpProgram(**P, /*WithDeviceCode=*/true);
  }
  return Error::success();
}

/// `--verify-config`, `--dump-config` and `--list-checks`.
Expected<ExitStatus> describeSettings(const Arguments &Args) {
  Expected<Config> Settings = loadSettings(Args);
  if (!Settings)
    return Settings.takeError();
  if (Args.has(OPT_verify_config))
    outs() << (Settings->Path.empty()
                   ? "No configuration file was found.\n"
                   : printableAtStart(displayPath(Settings->Path)) +
                         " is valid.\n");
  if (Args.has(OPT_dump_config))
    outs() << dumpConfig(*Settings);
  if (Args.has(OPT_list_checks))
    for (const RuleInfo &Info : allRules())
      outs() << (Settings->Rules.contains(Info.Id) ? "on   " : "off  ")
             << left_justify(Info.Name, 30)
             << severityName(Info.DefaultSeverity) << '\n';
  return ExitStatus::Clean;
}

class CheckRun {
public:
  explicit CheckRun(const Arguments &Args) : Args(Args) {}

  Expected<ExitStatus> run() {
    if (Error E = readOptions())
      return E;
    if (Args.has(OPT_list_checks) || Args.has(OPT_dump_config) ||
        Args.has(OPT_verify_config))
      return describeSettings(Args);
    if (Error E = prepare())
      return E;
    if (!Args.has(OPT_dump_ir))
      return check();
    if (Error E = dumpPrograms(S.build()))
      return E;
    return hasFailedUnit(S.build()) ? ExitStatus::Failure : ExitStatus::Clean;
  }

private:
  Error readOptions() {
    if (Args.has(OPT_write_baseline) && !ReportPath.empty() &&
        absolutePath(ReportPath) ==
            absolutePath(Args.value(OPT_write_baseline)))
      return failure("-o and --write-baseline name the same file");
    if (Args.has(OPT_time_limit) && (Fix || Args.has(OPT_write_baseline)))
      return failure(
          "--time-limit goes with neither --fix nor --write-baseline, whose "
          "results must not depend on the clock");
    if (Error E = Args.readChoice(OPT_format, Format,
                                  {"text", "json", "sarif", "github", "html"}))
      return E;
    if (Error E = Args.readChoice(OPT_fail_on, FailOn, {"error", "warning"}))
      return E;
    if (Error E = Args.read(OPT_warnings_as_errors, [&](StringRef Globs) {
          return Promoted.applyList(Globs);
        }))
      return E;
    return Filters.readOptions(Args);
  }

  bool suggestsFixes() const {
    return !Args.has(OPT_no_fixes) && !Fix && Format != OutputFormat::Json &&
           Format != OutputFormat::Github;
  }

  /// Compiles, finds all mistakes of the user's, and only then applies `--fix`.
  Error prepare() {
    if (Error E = S.load(Args))
      return E;
    if (S.config().Rules.empty())
      return failure("every rule is turned off; see --list-checks");
    S.compile(Fix               ? Session::Use::Rewrite
              : suggestsFixes() ? Session::Use::FixIts
                                : Session::Use::Analysis);
    if (Error E = Filters.openBaseline())
      return E;
    if (Error E =
            S.checkOutput("-o", ReportPath, isReport, Filters.baselinePaths()))
      return E;
    if (Error E = S.checkLibraries())
      return E;
    if (Fix && hasFailedUnit(S.build())) {
      printError("nothing was repaired, because a file could not be read");
    } else if (Fix) {
      if (Error E = repairInPlace(S))
        return E;
      S.compile();
    }
    return Error::success();
  }

  Expected<ExitStatus> check() {
    std::shared_ptr<AnalysisResult> Analysed;
    CheckOutcome Outcome =
        surveyPrograms(S, suggestsFixes() ? &Analysed : nullptr);
    if (Error E = Filters.apply(Outcome))
      return E;
    for (Finding &F : Outcome.Results.Findings)
      if (Promoted.contains(F.Id))
        F.Level = Severity::Error;
    if (suggestsFixes() && !Outcome.Failed)
      attachFixes(S, Outcome.Results.Findings, Outcome.Spent,
                  std::move(Analysed));
    if (Error E = print(Outcome))
      return E;
    return statusOf(Outcome);
  }

  Error print(const CheckOutcome &Outcome) {
    const OutputFormat Shown = ReportPath.empty() ? Format : OutputFormat::Text;
    const bool Verbose = Args.has(OPT_verbose);
    printOutcome(outs(), Outcome, Shown, S.text(),
                 {.AllGaps = Verbose || FailOnIncomplete, .AllLines = Verbose});
    outs().flush();
    // Programs read the other formats, and must find nothing else there.
    raw_ostream &Aside = Shown == OutputFormat::Text ? outs() : errs();
    if (Args.has(OPT_statistics))
      printStatistics(Aside, Outcome);
    if (!S.quiet())
      printSummary(Aside, Outcome);

    if (ReportPath.empty())
      return Error::success();
    OutputFile File{ReportPath, ""};
    raw_string_ostream OS(File.Bytes);
    printOutcome(OS, Outcome, Format, S.text(),
                 {.AllGaps = true, .AllLines = true});
    return writeFiles(File);
  }

  ExitStatus statusOf(const CheckOutcome &Outcome) const {
    if (Outcome.Failed || (FailOnIncomplete && !Outcome.Results.Gaps.empty()))
      return ExitStatus::Failure;
    const bool Fails =
        (Args.has(OPT_fail_on_stale) && !Outcome.Stale.empty()) ||
        any_of(Outcome.Results.Findings, [&](const Finding &F) {
          return F.Level == Severity::Error || FailOn == Severity::Warning;
        });
    return Fails && !Args.has(OPT_exit_zero) ? ExitStatus::Findings
                                             : ExitStatus::Clean;
  }

  const Arguments &Args;
  const std::string ReportPath = Args.value(OPT_output);
  const bool Fix = Args.has(OPT_fix);
  const bool FailOnIncomplete = Args.has(OPT_fail_on_incomplete);
  OutputFormat Format = OutputFormat::Text;
  Severity FailOn = Severity::Warning;
  /// The rules whose warnings become errors.
  RuleSet Promoted;

  Session S;
  CheckFilters Filters{S};
};

} // namespace

const Command CheckCommand = {
    .Name = "check",
    .Summary = "Report managed memory bugs in a whole program",
    .Usage = "[OPTIONS] [PATH...] [-p BUILD] [-- FLAGS]",
    .Examples =
        R"(  umguard check                          find the database or the sources
  umguard check -p build                 all that CMake compiles
  umguard check src -- -Iinclude -DFAST  with nvcc's or Clang's flags
  umguard check --platform=jetson,linux  two platforms at once
  umguard check --format=sarif -o umguard.sarif
  umguard check --format=html -o umguard.html
)",
    .Options = ForCheck,
    .Run = [](const Arguments &Args) { return CheckRun(Args).run(); },
};

} // namespace umguard::tool
