// `umguard compile nvcc ...`: a compiler launcher that converts `__managed__`
// variables on the way, and leaves the sources alone.

#include "passes/frontend/Frontend.h"
#include "passes/frontend/build/Flags.h"
#include "passes/frontend/build/Project.h"
#include "passes/frontend/parse/BuiltinHeaders.h"
#include "passes/frontend/parse/Isolation.h"
#include "passes/instrument/Instrument.h"
#include "passes/text/SourceText.h"
#include "tool/commands/Command.h"
#include "tool/output/Console.h"
#include "tool/output/SourceMirror.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace umguard::tool {
namespace {

using CompilerWords = std::vector<std::string>;

/// Where the mirror holds umguard/managed.h.
constexpr StringLiteral SupportDirectory = "/.umguard";

bool hasAnyOf(const CompilerWords &Words, ArrayRef<StringRef> Options) {
  return any_of(Words,
                [&](StringRef Word) { return is_contained(Options, Word); });
}

/// What a command compiles, once converted. `Edited` is empty if it has no
/// variables to convert.
struct Conversion {
  Overlay Edited;
  /// By the word that names each.
  std::map<std::string, std::string> Sources;
  frontend::TranslatedFlags Flags;
};

Expected<Conversion> convertSources(const CompilerWords &Words) {
  Conversion Done;
  if (hasAnyOf(Words, {"-E", "--preprocess", "-M", "--generate-dependencies",
                       "-MM", "--generate-nonsystem-dependencies"}))
    return Done;
  if (Error E = frontend::translateFlags(ArrayRef(Words).drop_front(),
                                         {workingDirectory(), /*IsNvcc=*/true})
                    .moveInto(Done.Flags))
    return E;

  ProjectRequest Request;
  for (const std::string &Input : Done.Flags.Inputs)
    if (const auto ByName = languageOfSource(Input);
        ByName && Done.Flags.Lang.value_or(*ByName) == Language::Cuda)
      Request.Paths.push_back(Done.Sources[Input] = absolutePath(Input));
  if (Request.Paths.empty())
    return Done;
  Request.Flags = {"nvcc"};
  append_range(Request.Flags, drop_begin(Words));
  Expected<Project> Own = loadProject(Request);
  if (!Own)
    return Own.takeError();

  FrontendOptions Options;
  Options.CacheDirectory = defaultCacheDirectory();
  const std::unique_ptr<Build> Compiled = compile(Own->Commands, Options);
  for (const Unit &U : Compiled->units())
    if (U.Status == UnitStatus::Failed)
      return failure("cannot read '" + displayPath(U.Command.File) +
                     "': " + U.Gaps.front().Reason);
  Expected<instrument::Result> Result =
      instrument::instrument(*Compiled, Options, instrument::Scope::OwnFiles);
  if (!Result)
    return Result.takeError();
  for (const Note &Refusal : Result->Refusals)
    printNote(displayPath(Refusal.Loc.File) + ":" + Twine(Refusal.Loc.Line) +
              ": " + printable(Refusal.Message));
  if (!Result->Converted.empty())
    Done.Edited = std::move(Result->Files);
  return Done;
}

/// Each file starts by naming its original, for `__FILE__`, messages and debug
/// information.
Expected<std::map<std::string, std::string>>
mirroredFiles(const Conversion &Done) {
  std::map<std::string, std::string> Files(Done.Edited.begin(),
                                           Done.Edited.end()),
      Names;
  for (const auto &[Word, Path] : Done.Sources) {
    Expected<SourceText> Source = readText(Path);
    if (!Source)
      return Source.takeError();
    Files.try_emplace(Path, std::move(Source->Text));
    Names[Path] = Word;
  }
  for (auto &[Path, Text] : Files) {
    std::string Directive = "#line 1 \"";
    raw_string_ostream(Directive).write_escaped(
        Names.contains(Path) ? Names[Path] : Path);
    Text.insert(0, Directive + "\"\n");
  }
  Files[absolutePath(instrument::SupportHeader, SupportDirectory)] =
      frontend::publicHeader(instrument::SupportHeader);
  return Files;
}

/// The mirror's directories go first, so those in response files need no edit.
CompilerWords withinMirror(const CompilerWords &Words, const Conversion &Done,
                           const std::string &Root) {
  CompilerWords New{Words.front(), "-I" + Root + SupportDirectory.str(),
                    "-Xcompiler=-ffile-prefix-map=" + Root + "="};
  for (StringRef Flag : Done.Flags.Flags)
    if (Flag.consume_front("-I"))
      New.push_back("-I" + Root + Flag.str());
  for (const std::string &Word : drop_begin(Words))
    New.push_back(Done.Sources.contains(Word) ||
                          Done.Edited.contains(absolutePath(Word))
                      ? Root + absolutePath(Word)
                      : Word);
  return New;
}

/// The files that nvcc may have written a rule for `make` to.
std::vector<std::string> dependencyFiles(const CompilerWords &Words,
                                         const Conversion &Done) {
  for (auto Word = Words.begin(); Word != Words.end(); ++Word)
    if (const auto [Option, Value] = StringRef(*Word).split('=');
        Option == "-MF" || Option == "--dependency-output")
      return {Value.empty() && Word + 1 != Words.end() ? Word[1] : Value.str()};
  if (!hasAnyOf(Words, {"-MD", "--generate-dependencies-with-compile", "-MMD",
                        "--generate-nonsystem-dependencies-with-compile"}))
    return {};
  std::vector<std::string> Files;
  for (const std::string &Source : make_second_range(Done.Sources)) {
    SmallString<128> File(Done.Flags.Output.empty()
                              ? sys::path::filename(Source)
                              : Done.Flags.Output);
    sys::path::replace_extension(File, "d");
    Files.emplace_back(File);
  }
  return Files;
}

/// Makes the rule name the originals. The support header has none, so the
/// source stands in for it.
Error restoreDependencies(const std::string &Path, StringRef Root,
                          StringRef Source) {
  const auto Rule = MemoryBuffer::getFile(Path);
  if (!Rule)
    return Error::success();
  const std::string Support =
      absolutePath(instrument::SupportHeader, SupportDirectory);
  return writeToOutput(Path, [&](raw_ostream &OS) {
    for (StringRef Piece : split((*Rule)->getBuffer(), Root)) {
      if (Piece.consume_front(Support))
        OS << join(split(Source, ' '), "\\ ");
      OS << Piece;
    }
    return Error::success();
  });
}

Expected<int> runCompiler(const CompilerWords &Words) {
  const ErrorOr<std::string> Program = sys::findProgramByName(Words.front());
  std::string Cause = Program ? "" : Program.getError().message();
  const std::vector<StringRef> Arguments(Words.begin(), Words.end());
  const int Status = Program
                         ? sys::ExecuteAndWait(*Program, Arguments,
                                               std::nullopt, {}, 0, 0, &Cause)
                         : -1;
  if (Status < 0)
    return failure("cannot run '" + Words.front() + "': " + Cause);
  return Status;
}

} // namespace

Expected<int> launchCompiler(ArrayRef<const char *> Given) {
  const CompilerWords Words(Given.begin(), Given.end());
  Expected<Conversion> Done = convertSources(Words);
  if (Error E = joinErrors(Done.takeError(), frontend::takeCrashes())) {
    // The compiler has the last word on a file, and `run` refuses what is left.
    printNote("any __managed__ variables stay as they are: " +
              toString(std::move(E)));
    return runCompiler(Words);
  }
  if (Done->Edited.empty())
    return runCompiler(Words);

  SourceMirror Mirror;
  auto Files = mirroredFiles(*Done);
  if (Error E = Files ? Mirror.create(*Files) : Files.takeError())
    return E;
  Expected<int> Status = runCompiler(withinMirror(Words, *Done, Mirror.root()));
  if (!Status)
    return Status;
  for (const std::string &Path : dependencyFiles(Words, *Done))
    if (Error E = restoreDependencies(Path, Mirror.root(),
                                      Done->Sources.begin()->second))
      return E;
  return Status;
}

const Command CompileLauncher = {
    .Name = "compile",
    .Summary = "Run nvcc, and convert __managed__ variables on the way",
    .Usage = "NVCC [ARGUMENTS...]",
    .Examples = R"(  umguard compile nvcc -g main.cu -o main
  cmake -B build '-DCMAKE_CUDA_COMPILER_LAUNCHER=umguard;compile'
)",
    .Run = [](const Arguments &) -> Expected<ExitStatus> {
      return failure("compile needs a compiler's command line, as in 'umguard "
                     "compile nvcc main.cu'");
    },
};

} // namespace umguard::tool
