#include "tool/commands/Session.h"

#include "common/support/Outputs.h"
#include "passes/libraries/Fit.h"
#include "tool/commands/Settings.h"
#include "tool/commands/Systems.h"
#include "tool/config/ConfigFile.h"
#include "tool/output/Console.h"
#include "tool/output/Progress.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::tool {
namespace {

/// An error in a header is printed for the first file that includes it.
void printFailure(const Unit &Failed, std::set<std::vector<Gap>> &Printed) {
  const std::string Head =
      (Failed.IsSalvaged ? "cannot compile all of '" : "cannot compile '") +
      displayPath(Failed.Command.File) + "'";
  printError(Printed.insert(Failed.Gaps).second
                 ? Head + ":\n" + Failed.Diagnostics
                 : Head +
                       ", for the same reason: " + Failed.Gaps.front().Reason);
}

bool lacksHeader(const Unit &U) {
  return any_of(U.Gaps, [](const Gap &G) {
    return StringRef(G.Reason).contains("' file not found");
  });
}

} // namespace

Error Session::load(const Arguments &Args) {
  Expected<Config> Found = loadSettings(Args);
  return Found ? load(Args, std::move(*Found)) : Found.takeError();
}

Error Session::load(const Arguments &Args, Config Given) {
  Settings = std::move(Given);
  if (Error E = Args.read(OPT_jobs, [&](StringRef Count) {
        return parseNumber(Count, 0, 4096).moveInto(Frontend.Jobs);
      }))
    return E;
  Frontend.CudaPath = Args.value(OPT_cuda_path);
  if (!Args.has(OPT_no_cache))
    Frontend.CacheDirectory = defaultCacheDirectory();
  Quiet = Args.has(OPT_quiet);

  ProjectRequest Request;
  Request.Paths = Args.Operands;
  Request.Databases = Args.values(OPT_database);
  Request.Configuration = Args.value(OPT_configuration);
  if (Error E = Args.read(OPT_path_map, [&](StringRef Rule) -> Error {
        const auto [From, To] = Rule.split('=');
        if (From.empty() || To.empty())
          return failure("expected FROM=TO, but found '" + Rule + "'");
        if (!sys::fs::is_directory(To))
          return failure("'" + To + "' is not a directory");
        Request.PathMaps.emplace_back(From, To);
        return Error::success();
      }))
    return E;
  Request.Targets = Args.values(OPT_target);
  Request.Flags = Args.Flags;
  Request.AddedFlags = Args.values(OPT_extra_arg);
  Request.RemovedFlags = Args.values(OPT_removed_arg);
  Request.ExtraFlags = Settings.ExtraFlags;
  Request.ExtraFlagsDirectory = sys::path::parent_path(Settings.Path).str();
  Request.IsExcluded = [&](StringRef Path) { return Settings.excludes(Path); };
  if (Error E = loadProject(Request).moveInto(Sources))
    return E;
  Variants = chooseSystems(Settings.Platforms, Sources);
  for (const std::string &Message : Sources.Notes)
    noteOnce(Message);
  return Error::success();
}

void Session::noteOnce(const std::string &Message) {
  if (!Quiet && Noted.insert(Message).second)
    printNote(Message);
}

const Build &Session::compile(Use Next) {
  const bool MayEdit = Next != Use::Analysis;
  Indexed = rewrite::ProjectIndex(/*WithHeaders=*/Next == Use::Rewrite);
  FrontendOptions Options = MayEdit ? Indexed.watching(Frontend) : Frontend;
  Options.Variants = Variants;
  // The last quarter of the time is kept for analysing what has been read.
  if (Settings.StopAt)
    Options.StartBy = *Settings.StopAt -
                      (*Settings.StopAt - std::chrono::steady_clock::now()) / 4;
  {
    ProgressLine Line("Compiling", !Quiet);
    std::set<std::vector<Gap>> Printed;
    Line.show(0, Sources.Commands.size(), "");
    Compiled = umguard::compile(
        Sources.Commands, Options, {},
        [&](std::size_t Done, std::size_t Total, const Unit &Last) {
          Line.show(Done, Total, displayPath(Last.Command.File));
        },
        Sources.Reserve,
        [&](const Unit &Failed) {
          const std::unique_lock Paused = Line.interrupt();
          printFailure(Failed, Printed);
        });
  }
  if (MayEdit)
    Indexed.noteCompiled(Compiled->units());
  Text = {};
  Comments = std::make_unique<NolintIndex>(*Compiled, Text);
  for (const std::string &Message : Compiled->notes())
    noteOnce(Message);
  if (Sources.Databases.empty() && any_of(Compiled->units(), lacksHeader))
    noteOnce("to use the flags of your build, pass its directory with -p");
  return *Compiled;
}

Error Session::checkOutput(StringRef Option, const std::string &Path,
                           bool (*IsEarlierOutput)(std::string_view),
                           ArrayRef<std::string> Others) const {
  std::vector<std::string> Inputs = {Settings.Path};
  append_range(Inputs, Sources.Databases);
  append_range(Inputs, Others);
  for (const Unit &U : Compiled->units()) {
    Inputs.push_back(U.Command.File);
    append_range(Inputs, U.UserFiles);
  }
  if (const std::string Why = objectionToOutput(Path, Inputs, IsEarlierOutput);
      !Why.empty())
    return failure(Option + " " + Why + " " + displayPath(Path));
  return Error::success();
}

Error Session::checkLibraries() const {
  if (Settings.Libraries.empty())
    return Error::success();
  libraries::FitCheck Check(Settings.Libraries);
  // A failure to link is reported with the findings.
  for (const ProgramPlan &Plan : Compiled->plans())
    if (const auto Linked = expectedToOptional(Compiled->link(Plan)))
      Check.add((*Linked)->host());
  for (const libraries::Misfit &Problem : Check.misfits()) {
    const std::string Message =
        placeInConfig(Settings, Problem.Loc) + ": " + Problem.Message;
    if (Problem.Is == libraries::Misfit::Always)
      return failure(Message);
    // An entry may be meant for a part of the project that was not checked.
    if (Problem.Is == libraries::Misfit::Sometimes ||
        all_of(Sources.Reserve, std::mem_fn(&CompileCommand::IsUnlisted)))
      printWarning(Message);
  }
  return Error::success();
}

bool hasFailedUnit(const Build &Compiled) {
  return any_of(Compiled.units(),
                [](const Unit &U) { return U.Status == UnitStatus::Failed; });
}

} // namespace umguard::tool
