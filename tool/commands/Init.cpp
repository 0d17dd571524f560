// `umguard init`: sets a project up for checking. It overwrites nothing.

#include "passes/frontend/build/VisualStudio.h"
#include "tool/commands/Command.h"
#include "tool/commands/Session.h"
#include "tool/commands/Settings.h"
#include "tool/commands/Survey.h"
#include "tool/config/ConfigFile.h"
#include "tool/filters/Baseline.h"
#include "tool/output/Console.h"
#include "tool/output/OutputFiles.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/YAMLParser.h"

#include <filesystem>

using namespace llvm;

namespace umguard::tool {
namespace {

constexpr StringLiteral BaselineName = "umguard-baseline.json";
constexpr StringLiteral WorkflowName = ".github/workflows/umguard.yml";
constexpr StringLiteral WorkflowText =
#include "Workflow.inc"
    ;

/// A symbolic link counts even if it leads nowhere.
bool isTaken(const Twine &Path) {
  return sys::fs::exists(Path) || sys::fs::is_symlink_file(Path);
}

/// The settings that the user gave, with `Flags`, as a file to keep and edit.
std::string draftConfig(const Arguments &Args, const Config &Given,
                        ArrayRef<std::string> Flags) {
  std::string Text;
  raw_string_ostream OS(Text);
  auto List = [&](StringRef Key, ArrayRef<std::string> Items) {
    if (!Items.empty())
      OS << Key << ":\n";
    for (const std::string &Item : Items)
      OS << "  - \"" << yaml::escape(Item, /*EscapePrintable=*/false) << "\"\n";
  };
  OS << "# 'umguard check --dump-config' shows every key.\nplatforms: [";
  interleaveComma(Given.Platforms, OS,
                  [&](const Platform &P) { OS << P.Spelling; });
  OS << "]\nbaseline: " << BaselineName << '\n';
  List("exclude", Args.values(OPT_exclude));
  List("extra-flags", Flags);
  return Text;
}

/// Adds `-I` for each directory of the project in which the frontend has had to
/// look for a header. Returns whether it added any.
bool addIncludeDirectories(const Session &S, std::vector<std::string> &Flags) {
  const std::size_t Before = Flags.size();
  const std::unique_ptr<Build> Trial =
      compile(S.project().Commands, S.frontend());
  for (const Unit &U : Trial->units())
    for (const std::string &Directory : U.AddedDirectories) {
      std::error_code EC;
      const std::string Flag =
          "-I" + std::filesystem::proximate(Directory, EC).string();
      if (!EC && !is_contained(Flags, Flag))
        Flags.push_back(Flag);
    }
  return Flags.size() > Before;
}

class InitRun {
public:
  explicit InitRun(Arguments Args) : Args(std::move(Args)) {}

  Expected<ExitStatus> run() {
    if (!Args.Operands.empty())
      return failure("init takes no path; run it at the top of the project");
    if (const std::string Top = findUpwards(workingDirectory(), {".git"});
        Args.has(OPT_workflow) && !Top.empty() && Top != workingDirectory())
      return failure(
          "GitHub reads workflows only at the top of the repository, " + Top);
    if (Error E = planConfig())
      return E;
    planBaseline();
    if (Args.has(OPT_workflow))
      planWorkflow();
    if (Error E = writeFiles(Files))
      return E;

    for (const OutputFile &File : Files)
      say("Wrote " + displayPath(File.Path) + ".");
    if (!IsComplete)
      return failure("the baseline is empty, because some files could not be "
                     "checked; amend " +
                     displayPath(S.config().Path) +
                     ", and then run: " + checkCommand() +
                     " --write-baseline=" + displayPath(BaselinePath));
    say("To fail on new findings and gaps, run: " + checkCommand() +
        " --fail-on-incomplete");
    return ExitStatus::Clean;
  }

private:
  Error planConfig() {
    Expected<Config> Given = loadSettings(Args);
    if (!Given)
      return Given.takeError();
    if (!Given->Path.empty()) {
      // The baseline would not be the one that a plain check needs.
      if (Args.has(OPT_platform) || Args.has(OPT_exclude) ||
          !Args.Flags.empty())
        return failure(
            displayPath(Given->Path) +
            " exists, so give the platforms, exclusions and flags there");
      say("Kept " + displayPath(Given->Path) + ".");
      return S.load(Args, std::move(*Given));
    }

    OutputFile File{absolutePath(ConfigFileName), ""};
    if (isTaken(File.Path))
      return failure(ConfigFileName + " is a link that leads nowhere");
    std::vector<std::string> Flags = std::exchange(Args.Flags, {});
    do {
      File.Bytes = draftConfig(Args, *Given, Flags);
      Expected<Config> Draft = parseConfig(File.Bytes, File.Path);
      if (Error E = Draft ? S.load(Args, std::move(*Draft)) : Draft.takeError())
        return E;
    } while (S.project().Databases.empty() && addIncludeDirectories(S, Flags));
    for (const std::string &Database : S.project().Databases)
      say("Found the build in " + displayPath(Database) + ".");
    Files.push_back(std::move(File));
    return Error::success();
  }

  void planBaseline() {
    BaselinePath = S.config().Baseline;
    if (BaselinePath.empty()) {
      BaselinePath = absolutePath(BaselineName);
      IsBaselineConfigured = false;
    }
    if (isTaken(BaselinePath))
      return say("Kept " + displayPath(BaselinePath) + ".");

    S.compile();
    CheckOutcome Outcome = surveyPrograms(S);
    std::erase_if(Outcome.Results.Findings, [&](const Finding &F) {
      return !S.config().selects(F) || S.comments().suppresses(F);
    });
    Baseline Accepted(BaselinePath);
    IsComplete = !Outcome.Failed;
    if (IsComplete) {
      Accepted.accept(Outcome.Results, S.config(), S.text());
      say("Accepted " + counted(Outcome.Results.Findings.size(), "finding") +
          " and " + counted(Outcome.Results.Gaps.size(), "gap") + " in " +
          counted(Outcome.Files, "file") +
          "; 'check --baseline=none' lists them.");
    }
    Files.push_back({BaselinePath, Accepted.serialize()});
  }

  void planWorkflow() {
    if (isTaken(WorkflowName))
      return say("Kept " + WorkflowName + ".");
    const auto [Before, After] = WorkflowText.rsplit("umguard check");
    Files.push_back(
        {absolutePath(WorkflowName), (Before + checkCommand() + After).str()});
    say("The first lines of the workflow name two repository variables to "
        "set.");
    for (const std::string &Database : S.project().Databases)
      if (!frontend::isVisualStudioFile(Database))
        say("It also needs a step that creates " + displayPath(Database) + ".");
  }

  /// The command that repeats this check, for a shell.
  std::string checkCommand() const {
    std::string Text = "umguard check";
    raw_string_ostream OS(Text);
    for (const std::string &Database : S.project().Databases)
      sys::printArg(OS << " -p ", displayPath(Database), /*Quote=*/false);
    for (const std::string &Rule : Args.values(OPT_path_map))
      sys::printArg(OS << " --path-map=", Rule, /*Quote=*/false);
    if (const std::string Name = Args.value(OPT_configuration); !Name.empty())
      sys::printArg(OS << " --configuration=", Name, /*Quote=*/true);
    if (!IsBaselineConfigured)
      OS << " --baseline=" << BaselineName;
    return Text;
  }

  void say(const Twine &Message) const {
    if (!Args.has(OPT_quiet))
      outs() << printable(Message.str()) << '\n';
  }

  Arguments Args;
  Session S;
  /// What is to be written. None of them exists.
  std::vector<OutputFile> Files;
  std::string BaselinePath;
  bool IsBaselineConfigured = true;
  /// Every source could be checked.
  bool IsComplete = true;
};

} // namespace

const Command InitCommand = {
    .Name = "init",
    .Summary = "Write a configuration and a baseline for this project",
    .Usage = "[OPTIONS] [-p BUILD] [-- FLAGS]",
    .Examples =
        R"(  umguard init                               find the build or the sources
  umguard init --platform=jetson --workflow  and gate pull requests on GitHub
  umguard init --exclude=vendor -- -DFAST    these go into .umguard.yaml
)",
    .Options = ForInit,
    .Run = [](const Arguments &Args) { return InitRun(Args).run(); },
};

} // namespace umguard::tool
