#include "tool/Session.h"

#include "common/support/Outputs.h"
#include "passes/frontend/Paths.h"
#include "passes/frontend/SourceText.h"
#include "tool/Console.h"
#include "tool/Errors.h"
#include "tool/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace umguard {
namespace {

constexpr std::uint64_t MaxConfigBytes = 1 << 20;

OptionParser::Setter appendTo(std::vector<std::string> &List) {
  return [&List](StringRef Value) {
    List.push_back(Value.str());
    return Error::success();
  };
}

/// The deepest path that is, or holds, each of the `Paths`.
std::string commonAncestor(ArrayRef<std::string> Paths) {
  std::string Ancestor = absolutePath(Paths.front());
  for (const std::string &Path : Paths)
    while (!frontend::isWithin(absolutePath(Path), Ancestor))
      Ancestor = sys::path::parent_path(Ancestor).str();
  return Ancestor;
}

} // namespace

OptionParser::Setter Session::overriding(const Override &Apply) {
  return [this, Apply](StringRef Value) {
    Overrides.emplace_back([Apply, Text = Value.str()](Config &Target) {
      cantFail(Apply(Target, Text));
    });
    Config Scratch;
    return Apply(Scratch, Value);
  };
}

void Session::declareInputOptions(OptionParser &Parser) {
  Parser.section("Input");
  Parser.value("-p", "BUILD", "compile_commands.json, or its directory",
               Request.Database);
  Parser.value("--target", "NAME", "Only this CMake target; may be repeated",
               appendTo(Request.Targets));
  Parser.value("--config", "FILE",
               "Read this instead of the nearest .umguard.yaml; 'none' for no "
               "file",
               ConfigPath);
  Parser.value("--exclude", "PATTERN", "Leave out these files or directories",
               overriding([](Config &C, StringRef Pattern) {
                 C.Exclude.push_back({Pattern.str(), workingDirectory()});
                 return Error::success();
               }));
  Parser.value("--extra-arg", "FLAG", "Add a compiler flag",
               appendTo(Request.AddedFlags));
  Parser.value("--removed-arg", "FLAG", "Drop a flag of the compile database",
               appendTo(Request.RemovedFlags));
  Parser.value("--cuda-path", "DIR",
               "The CUDA toolkit; 'none' for umguard's own declarations",
               Frontend.CudaPath);
  Parser.value("-j", "N", "Threads to use (default: one on each core)",
               [this](StringRef Count) {
                 return parseNumber(Count, 0, 4096).moveInto(Frontend.Jobs);
               });
  Parser.flag("--no-cache", "Neither read nor write the cache", NoCache);
  Parser.value("--color", "WHEN", "auto, always or never",
               [](StringRef When) -> Error {
                 ColorMode Mode = ColorMode::Auto;
                 Error E = choiceOf(Mode, {"auto", "always", "never"})(When);
                 setColorMode(Mode);
                 return E;
               });
  Parser.flag("--quiet", "Print no progress, notes or summary", Quiet);
}

void Session::declareAnalysisOptions(OptionParser &Parser) {
  Parser.section("Analysis");
  Parser.value("--platform", "LIST",
               "One or more of: " + platformSpellings() + " (default: limited)",
               overriding(&Config::setPlatforms));
  Parser.value("--checks", "GLOBS",
               "Turn rules on, or off with '-', as in '-*,use-after-*'",
               overriding([](Config &C, StringRef Globs) {
                 return C.Rules.applyList(Globs);
               }));
  Parser.flag("--strict", "Trust only the syncs that CUDA guarantees", Strict);
  Parser.value("--gpu-memory", "SIZE",
               "Report oversubscription of a device of this size, such as 8G",
               overriding(&Config::setGpuMemory));
  Parser.value("--budget", "N",
               "Instructions to interpret in each program (default: " +
                   std::to_string(Config().Budget) + ")",
               overriding(&Config::setBudget));
}

std::string Session::findConfig(const Arguments &Args) const {
  if (!ConfigPath.empty())
    return ConfigPath == "none" ? "" : absolutePath(ConfigPath);

  std::vector<std::string> Starts;
  if (!Args.Operands.empty())
    Starts.push_back(commonAncestor(Args.Operands));
  Starts.push_back(workingDirectory());
  if (!Request.Database.empty())
    Starts.push_back(absolutePath(Request.Database));
  for (const std::string &Start : Starts)
    if (const std::string Directory = findUpwards(Start, {ConfigFileName});
        !Directory.empty())
      return absolutePath(ConfigFileName, Directory);
  return "";
}

Error Session::loadConfig(const Arguments &Args) {
  if (const std::string Path = findConfig(Args); !Path.empty()) {
    Expected<SourceText> Source = readText(Path, MaxConfigBytes);
    if (!Source)
      return Source.takeError();
    if (Error E = parseConfig(Source->Text, Path).moveInto(Settings))
      return E;
  }
  for (const auto &Apply : Overrides)
    Apply(Settings);
  Settings.Strict |= Strict;
  return Error::success();
}

Error Session::load(const Arguments &Args) {
  if (Error E = loadConfig(Args))
    return E;
  if (!NoCache)
    Frontend.CacheDirectory = defaultCacheDirectory();

  Request.Paths = Args.Operands;
  Request.Flags = Args.Flags;
  Request.ExtraFlags = Settings.ExtraFlags;
  Request.ExtraFlagsDirectory = sys::path::parent_path(Settings.Path).str();
  Request.IsExcluded = [this](StringRef Path) {
    return Settings.excludes(Path);
  };
  if (Error E = loadProject(Request).moveInto(Sources))
    return E;
  for (const std::string &Message : Sources.Notes)
    noteOnce(Message);
  return Error::success();
}

void Session::noteOnce(const std::string &Message) {
  if (!Quiet && Said.insert(Message).second)
    printNote(Message);
}

std::unique_ptr<Build> Session::compile() {
  std::unique_ptr<Build> Compiled;
  {
    const ProgressLine Line("Compiling", !Quiet);
    Line.show(0, Sources.Commands.size(), "");
    Compiled = umguard::compile(
        Sources.Commands, Frontend, {},
        [&](std::size_t Done, std::size_t Total, const Unit &Last) {
          Line.show(Done, Total, displayPath(Last.Command.File));
        },
        Sources.Reserve);
  }
  Units = Compiled->units();
  for (const std::string &Message : Compiled->notes())
    noteOnce(Message);
  for (const Unit &U : Units)
    if (U.Status == UnitStatus::Failed)
      printError("cannot compile '" + displayPath(U.Command.File) + "':\n" +
                 U.Diagnostics);
  return Compiled;
}

Error Session::checkOutput(StringRef Option, const std::string &Path,
                           bool (*IsEarlierOutput)(std::string_view),
                           ArrayRef<std::string> Others) const {
  std::vector<std::string> Inputs = {Settings.Path, Sources.Database};
  append_range(Inputs, Others);
  for (const Unit &U : Units) {
    Inputs.push_back(U.Command.File);
    append_range(Inputs, U.UserFiles);
  }
  if (const std::string Why = objectionToOutput(Path, Inputs, IsEarlierOutput);
      !Why.empty())
    return failure(Option + " " + Why + " " + displayPath(Path));
  return Error::success();
}

bool Session::selects(const Finding &F) const {
  return Settings.Rules.contains(F.Id) && !Settings.excludes(F.Loc.File);
}

bool Session::mayEdit(const std::string &Path) const {
  bool IsBorrowed = false;
  for (const Unit &U : Units)
    if (is_contained(U.UserFiles, Path) && !(IsBorrowed = U.IsBorrowed))
      break;
  return !IsBorrowed && !Settings.excludes(Path);
}

std::string Session::inDialectOf(const std::string &File,
                                 std::string Message) const {
  if (none_of(Units, [&](const Unit &U) {
        return U.IsMaca && is_contained(U.UserFiles, File);
      }))
    return Message;
  // A name in quotes is the user's own spelling.
  constexpr StringLiteral Prefix = "cuda";
  for (std::size_t At = 0; (At = Message.find(Prefix, At)) != std::string::npos;
       ++At)
    if (isUpper(Message[At + Prefix.size()]) &&
        StringRef(" (").contains(At == 0 ? ' ' : Message[At - 1]))
      Message.replace(At, Prefix.size(), "mc");
  return Message;
}

bool Session::suppresses(const Finding &F) {
  bool Covered = nolintComments(F.Loc.File).suppress(F.Id, F.Loc.Line);
  const std::pair At(F.Loc.Line, F.Loc.Column);
  for (const Unit &U : Units)
    for (const auto &[Call, FirstColumn, LastColumn, Definition] :
         U.Preprocessed.Macros)
      if (std::pair(Call.First, FirstColumn) <= At &&
          At <= std::pair(Call.Last, LastColumn) && Call.File == F.Loc.File)
        for (unsigned Line = Definition.First; Line <= Definition.Last; ++Line)
          Covered |= nolintComments(Definition.File).suppress(F.Id, Line);
  return Covered;
}

NolintComments &Session::nolintComments(const std::string &Path) {
  const SourceLines Unreadable("");
  const SourceLines *Source = Text.file(Path);
  return Comments.try_emplace(Path, Path, Source ? *Source : Unreadable)
      .first->second;
}

bool hasFailedUnit(const Build &Compiled) {
  return any_of(Compiled.units(),
                [](const Unit &U) { return U.Status == UnitStatus::Failed; });
}

} // namespace umguard
