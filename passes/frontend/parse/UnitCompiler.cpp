#include "passes/frontend/parse/UnitCompiler.h"

#include "passes/frontend/build/SourceSearch.h"
#include "passes/frontend/parse/BuiltinHeaders.h"
#include "passes/frontend/parse/CompilerMacros.h"
#include "passes/frontend/parse/Preamble.h"
#include "passes/frontend/parse/Systems.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

std::map<std::string, std::optional<CudaToolkit>>
findToolkits(ArrayRef<CompileCommand> Commands, StringRef Forced) {
  std::map<std::string, std::optional<CudaToolkit>> Found;
  for (const CompileCommand &Command : Commands) {
    auto [It, IsNew] = Found.try_emplace(Command.CudaPath);
    if (IsNew && Forced != "none")
      It->second = Forced.empty() ? findCudaToolkit(Command.CudaPath)
                                  : cudaToolkitAt(Forced);
  }
  return Found;
}

std::vector<std::string> installedRoots(
    const std::map<std::string, std::optional<CudaToolkit>> &Toolkits,
    const std::string &ResourceDirectory) {
  std::vector<std::string> Roots{"/usr/include",
                                 "/usr/lib",
                                 "/usr/lib64",
                                 "/usr/bin",
                                 "/lib",
                                 "/etc",
                                 "/usr/aarch64-linux-gnu",
                                 "/usr/x86_64-w64-mingw32",
                                 "/usr/share/mingw-w64"};
  if (!ResourceDirectory.empty())
    Roots.push_back(ResourceDirectory);
  for (const auto &[Hint, Toolkit] : Toolkits)
    if (Toolkit)
      Roots.push_back(Toolkit->Path + "/include");
  return Roots;
}

/// The command that reads a file as it has turned out to be written.
CompileCommand inDialect(CompileCommand Command, const Dialect &Written) {
  Command.Lang = Written.Lang;
  Command.System = Written.System;
  for (const std::string &Directory : Written.IncludeDirectories)
    Command.Flags.push_back("-I" + Directory);
  if (!Written.Undeclared.empty() && Written.Lang != Language::C) {
    Command.Flags.push_back("-DUMGUARD_UNDECLARED=UMGUARD_DECLARE(" +
                            join(Written.Undeclared, ") UMGUARD_DECLARE(") +
                            ")");
    Command.Flags.push_back(("-include" + BuiltinRoot + "/undeclared.h").str());
  }
  if (Written.OldCalls)
    Command.Flags.emplace_back("-D__UMGUARD_OLD_CALLS__");
  if (Written.NeedsCxx17)
    Command.Flags.emplace_back("-std=gnu++17");
  if (Written.TextureReferences)
    Command.Flags.insert(Command.Flags.begin(),
                         "-includeumguard/compat/textures.h");
  return Command;
}

/// Of a header that the file store refused, Clang knows only that it could not
/// open it. This puts the reason into the error.
void explainRefusal(ParseError &Error, const Dependencies &Inputs,
                    FileStore &Files) {
  for (const auto &[Path, Fingerprint] : Inputs) {
    const std::string &Problem = Files.get(Path).Problem;
    if (Problem.empty() || !StringRef(Error.Message).contains(Path))
      continue;
    if (const std::size_t At = Error.Rendered.find(Error.Message);
        At != std::string::npos)
      Error.Rendered.replace(At, Error.Message.size(), Problem);
    Error.Message = Problem;
  }
}

} // namespace

UnitCompiler::UnitCompiler(ArrayRef<CompileCommand> Commands,
                           const FrontendOptions &Options,
                           const Overlay &Overlaid)
    : ForcedCudaPath(Options.CudaPath),
      ResourceDirectory(findResourceDirectory()),
      ToolkitFor(findToolkits(Commands, ForcedCudaPath)),
      Files(Overlaid, installedRoots(ToolkitFor, ResourceDirectory)),
      Stored(Options.CacheDirectory), OnHostAst(Options.OnHostAst) {}

ParseTarget UnitCompiler::targetOf(const CompileCommand &Command,
                                   Side Compiled) const {
  return {Compiled, ToolkitFor.at(Command.CudaPath), ResourceDirectory};
}

std::string UnitCompiler::keyOf(const CompileCommand &Command, Side Compiled) {
  std::vector<std::string> Parts =
      fileArguments(Command, targetOf(Command, Compiled));
  // A C++ file may turn out to be CUDA, where more of the command matters.
  append_range(Parts, Command.Flags);
  for (const unsigned Architecture : Command.Architectures)
    Parts.push_back(utostr(Architecture));
  Parts.insert(Parts.end(), {Command.Sysroot, utostr(Command.UsesNvcc),
                             utostr(Command.UsesClang),
                             utostr(static_cast<unsigned>(Compiled)),
                             utostr(Files.get(Command.File).Fingerprint)});
  return Cache::key(Parts);
}

std::optional<std::string>
UnitCompiler::obstacle(const CompileCommand &Command) {
  const StoredFile &File = Files.get(Command.File);
  if (!File.Status)
    return "cannot read '" + Command.File +
           "': " + File.Status.getError().message();
  if (!File.Problem.empty())
    return File.Problem;
  if (ResourceDirectory.empty())
    return "the built-in headers of Clang " + clangVersion() +
           " are missing: install its libclang-common package";
  if (!ForcedCudaPath.empty() && ForcedCudaPath != "none" &&
      !ToolkitFor.at(Command.CudaPath))
    return "there is no CUDA toolkit at '" + ForcedCudaPath + "'";
  return std::nullopt;
}

ParseResult UnitCompiler::parseOnce(const CompileCommand &Command,
                                    Side Compiled, ParseStage Run,
                                    Attempts &Done) {
  const Dialect &Written = Done.Progress.dialect();
  const ParseTarget Target = targetOf(Command, Compiled);
  CompileCommand Adapted = inDialect(Command, Written);
  Preamble Headers;
  if (hasDeviceSide(Written.Lang)) {
    Headers = getPreamble(Adapted, Target, Files, Stored);
    Done.Inputs.merge(Headers.Precompiled.Inputs);
    if (!Headers.Failure.Errors.empty())
      return Headers.Failure;
  }

  ParseJob Job;
  if (Compiled == Side::Host)
    Job.IsHopeless = [&](const ParseError &Error) {
      return Hopeless.contains(inDialect(Command, {Written.Lang}), Error);
    };
  const std::vector<std::string> Aliases =
      aliasDefinitions(Adapted, Target, Written.Claimed);
  Adapted.Flags.insert(Adapted.Flags.begin(), Aliases.begin(), Aliases.end());
  Job.Arguments = fileArguments(Adapted, Target);
  Job.ForcedIncludes = forcedIncludes(Adapted);
  Job.SwappedMacros = swappedMacros(Adapted);
  Job.Compiled = Compiled;
  if (OnHostAst && Compiled == Side::Host)
    Job.OnAst = [&](clang::ASTContext &Context) {
      OnHostAst(Command, Context);
    };
  Job.HasPreamble = hasDeviceSide(Written.Lang);
  Job.IsReadByNvcc =
      Adapted.isReadByNvcc() && Written.Claimed == Identity::AsBuilt;
  Job.IsRelocatable = Command.isRelocatable();
  Job.UniqueSuffix = utohexstr(xxh3_64bits(arrayRefFromStringRef(
                                   Command.File + join(Command.Flags, ""))),
                               /*LowerCase=*/true);
  Done.Progress.applyTo(Job);
  return runStage(Run, std::move(Job),
                  *makeFileView(Files, Done.Inputs, Headers.Precompiled.Data,
                                Done.Progress.amended(), Written.WindowsPaths));
}

void UnitCompiler::attempt(const CompileCommand &Command, Side Compiled,
                           ParseStage Run, Attempts &Done) {
  const std::optional<std::string> Obstacle = obstacle(Command);
  do {
    Done.Last = Obstacle ? ParseResult::failure(*Obstacle)
                         : parseOnce(Command, Compiled, Run, Done);
  } while (Done.Last.Errors.empty()
               ? Done.Progress.restoreUsedTemplates(Done.Last)
               : Done.Progress.learnFrom(Done.Last));
}

UnitCompiler::Attempts UnitCompiler::parse(const CompileCommand &Command,
                                           Dialect Written, Side Compiled,
                                           ParseStage Run) {
  Attempts Done{{}, Recovery(Command, std::move(Written), Compiled, Files), {}};
  attempt(Command, Compiled, Run, Done);
  return Done;
}

UnitCompiler::Attempts UnitCompiler::parseHost(const CompileCommand &Command,
                                               ParseStage Run) {
  Attempts Done =
      parse(Command, {Command.Lang, Command.System}, Side::Host, Run);
  if (Done.Last.Errors.empty())
    return Done;
  if (isForeign(Command.System) && !Command.IsCrossCompiled) {
    Attempts Native = parse(Command, {Command.Lang}, Side::Host, Run);
    Native.Inputs.merge(Done.Inputs);
    if (Native.Last.Errors.empty()) {
      Native.ForSystem = std::move(Done.Last);
      Native.ForSystem->Errors = Done.Progress.errors();
      Done = std::move(Native);
    } else {
      Done.Inputs = std::move(Native.Inputs);
    }
  }
  if (Done.Progress.doWithoutHeaders(Done.Last))
    attempt(Command, Side::Host, Run, Done);
  return Done;
}

Unit UnitCompiler::describe(const CompileCommand &Command,
                            const Attempts &Done) {
  Unit Outcome;
  Outcome.Command = Command;
  Outcome.UserFiles.assign(Done.Last.UserFiles.begin(),
                           Done.Last.UserFiles.end());
  Outcome.AddedDirectories = Done.Progress.dialect().IncludeDirectories;
  const bool HasToolkit = ToolkitFor.at(Command.CudaPath).has_value();
  const ArrayRef<ParseError> Absent = Done.Progress.absentHeaders();
  if (!Absent.empty())
    explainFailure(Absent, HasToolkit, Outcome);
  if (Done.Last.Errors.empty()) {
    Outcome.Preprocessed = Done.Last.Preprocessed;
    append_range(Outcome.Gaps, Done.Progress.gaps(Done.Last));
    Outcome.IsSalvaged = !Absent.empty();
    Outcome.HasFallenBack = Done.ForSystem.has_value();
    if (Done.ForSystem)
      append_range(Outcome.Gaps, explainFallback(*Done.ForSystem, Done.Last,
                                                 Command.System, Files));
    if (Absent.empty())
      Outcome.Status =
          Outcome.Gaps.empty() ? UnitStatus::Compiled : UnitStatus::Partial;
  } else if (Absent.empty()) {
    std::vector<ParseError> Errors = Done.Progress.errors();
    if (Done.Progress.isIncurable() && isHeader(Errors.front().Loc.File)) {
      // Files that stop early list no other error, so none does.
      Errors.resize(1);
      Hopeless.add(inDialect(Command, {Done.Progress.dialect().Lang}),
                   Errors.front());
    }
    for (ParseError &Error : Errors)
      explainRefusal(Error, Done.Inputs, Files);
    explainFailure(Errors, HasToolkit, Outcome);
  }
  Outcome.IsMaca =
      Done.Progress.dialect().Lang == Language::Maca || usesMaca(Outcome);
  return Outcome;
}

/// The cache watches only the places in which the parse has looked.
static bool mayFindHeadersNow(const CompiledUnit &Cached) {
  return any_of(Cached.Written.AbsentHeaders, [&](const std::string &Header) {
    return findIncludeDirectories(Header, Cached.Outcome.Command.File).size() ==
           1;
  });
}

CompiledUnit UnitCompiler::compileHost(const CompileCommand &Command) {
  const std::string Key = keyOf(Command, Side::Host);
  const bool CanStart = !obstacle(Command);
  if (std::optional<Artifact> Entry =
          CanStart ? Stored.load(Key, Files) : std::nullopt)
    if (CompiledUnit Cached = restoreUnit(Command, std::move(*Entry));
        !mayFindHeadersNow(Cached))
      return Cached;

  Attempts Host = parseHost(Command, emitBitcode);
  bool HasCrashed = Host.Last.hasCrashed();
  // A kernel may call a function that is `__device__` only where
  // `__CUDA_ARCH__` is defined. That is an error on the host side alone.
  if (Host.Last.Errors.empty() && Host.Progress.lacksDeviceCode(Host.Last)) {
    Attempts Device =
        parse(Command, Host.Progress.dialect(), Side::Device, emitBitcode);
    HasCrashed = Device.Last.hasCrashed();
    if (Device.Last.Errors.empty())
      Host.Progress.forgive(Device.Progress);
    Host.Inputs = storeDevice(Command, std::move(Device), Host.Inputs).Inputs;
  }

  CompiledUnit Compiled{describe(Command, Host), Host.Progress.dialect()};
  Compiled.Written.DeviceCodeStandsAlone = !Host.Last.HostMakesDeviceCode;
  Artifact Entry;
  Entry.setData(Host.Last.Output);
  Entry.Facts = saveFacts(Compiled);
  Entry.Inputs = std::move(Host.Inputs);
  if (CanStart && !HasCrashed) {
    Stored.store(Key, Entry);
    // The cache's copy is mapped, and so can leave memory once it is linked.
    Entry = load(Key).value_or(std::move(Entry));
  }
  if (Compiled.Outcome.Status != UnitStatus::Failed ||
      Compiled.Outcome.IsSalvaged)
    Compiled.Bitcode = std::move(Entry);
  return Compiled;
}

/// A failure is an entry without data.
Artifact UnitCompiler::storeDevice(const CompileCommand &Command,
                                   Attempts Device,
                                   const Dependencies &HostInputs) {
  Artifact Entry;
  Entry.setData(Device.Last.Output);
  Entry.Inputs = std::move(Device.Inputs);
  // The dialect came from the host's inputs.
  Entry.Inputs.insert(HostInputs.begin(), HostInputs.end());
  if (!Device.Last.hasCrashed())
    Stored.store(keyOf(Command, Side::Device), Entry);
  return Entry;
}

Artifact UnitCompiler::compileDevice(const CompiledUnit &Host) {
  const CompileCommand &Command = Host.Outcome.Command;
  if (!Host.Bitcode || !hasDeviceSide(Host.Written.Lang))
    return {};
  if (std::optional<Artifact> Entry = load(keyOf(Command, Side::Device)))
    return std::move(*Entry);
  return storeDevice(Command,
                     parse(Command, Host.Written, Side::Device, emitBitcode),
                     Host.Bitcode->Inputs);
}

CompiledUnit UnitCompiler::visit(const CompileCommand &Command,
                                 AstVisitor Visit) {
  auto Run = [&](const ParseJob &Job) { return parseAndVisit(Job, Visit); };
  const Attempts Done = parseHost(Command, Run);
  return {describe(Command, Done), Done.Progress.dialect(), {}};
}

void UnitCompiler::visitDevice(const CompiledUnit &Host, AstVisitor Visit) {
  auto Run = [&](const ParseJob &Job) { return parseAndVisit(Job, Visit); };
  Dialect Whole = Host.Written;
  Whole.DeviceCodeStandsAlone = false;
  if (hasDeviceSide(Whole.Lang))
    parse(Host.Outcome.Command, Whole, Side::Device, Run);
}

bool UnitCompiler::canCrossCompile(CompileCommand Command) {
  Command.File = (BuiltinRoot + "/probe.h").str();
  Command.Lang = Language::Cxx;
  Command.Flags.clear();
  Command.IsCrossCompiled = true;
  Attempts Probe{
      {},
      Recovery(Command, {Command.Lang, Command.System}, Side::Host, Files),
      {}};
  return !obstacle(Command) &&
         parseOnce(Command, Side::Host, emitBitcode, Probe).Errors.empty();
}

/// Plain C++ may include MXMACA's runtime too.
bool UnitCompiler::usesMaca(const Unit &Outcome) {
  auto IsSkipped = [&](const LineSpan &Line) {
    return any_of(Outcome.Preprocessed.Skipped,
                  [&](const LineSpan &Off) { return Off.overlaps(Line); });
  };
  for (const std::string &Path : Outcome.UserFiles) {
    const std::string *Source = Files.text(Path);
    if (!Source || !StringRef(*Source).contains("mc_runtime"))
      continue;
    unsigned Number = 0;
    for (StringRef Line : split(*Source, '\n')) {
      ++Number;
      if (Line.ltrim().starts_with("#") && Line.contains("mc_runtime") &&
          !IsSkipped({Path, Number, Number}))
        return true;
    }
  }
  return false;
}

std::vector<std::string> UnitCompiler::notes(ArrayRef<CompiledUnit> Units) {
  bool UsesMaca = false, LacksToolkit = false;
  std::set<std::string> Added;
  for (const CompiledUnit &Compiled : Units) {
    Added.insert(Compiled.Outcome.AddedDirectories.begin(),
                 Compiled.Outcome.AddedDirectories.end());
    const bool IsMaca = Compiled.Outcome.IsMaca;
    UsesMaca |= IsMaca;
    LacksToolkit |=
        !IsMaca && !ToolkitFor.at(Compiled.Outcome.Command.CudaPath);
  }
  std::vector<std::string> Notes;
  if (!Added.empty())
    Notes.push_back("the flags lack the folders of some headers, so these were "
                    "added: -I" +
                    join(Added, " -I"));
  if (LacksToolkit && !UsesMaca &&
      (ForcedCudaPath.empty() || ForcedCudaPath == "none"))
    Notes.emplace_back("no CUDA toolkit is in use, so umguard's own "
                       "declarations stand in; name one with --cuda-path=DIR");
  if (UsesMaca)
    Notes.emplace_back(
        "umguard's own declarations stand in for the MXMACA SDK");
  return Notes;
}

} // namespace umguard::frontend
