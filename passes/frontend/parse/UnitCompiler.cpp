#include "passes/frontend/parse/UnitCompiler.h"

#include "passes/frontend/parse/Dialect.h"
#include "passes/frontend/parse/Isolation.h"
#include "passes/text/Paths.h"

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
  std::vector<std::string> Roots{"/usr/include", "/usr/lib", "/usr/lib64",
                                 "/usr/bin",     "/lib",     "/etc"};
  if (!ResourceDirectory.empty())
    Roots.push_back(ResourceDirectory);
  for (const auto &[Hint, Toolkit] : Toolkits)
    if (Toolkit)
      Roots.push_back(Toolkit->Path + "/include");
  return Roots;
}

ParseResult failure(std::string Message) {
  ParseResult Result;
  Result.Errors.emplace_back().Message = std::move(Message);
  return Result;
}

ParseResult runSafely(function_ref<ParseResult(const ParseJob &)> Run,
                      ParseJob Job, FileStore &Files, Dependencies &Inputs,
                      StringRef Preamble, const Overlay &Amended) {
  const auto View = makeFileView(Files, Inputs, Preamble, Amended);
  Job.Files = View.get();
  ParseResult Result;
  const std::string Task =
      (Job.Compiled == Side::Host ? "reading '"
                                  : "reading the device code of '") +
      Job.Arguments.back() + "'";
  if (Error Crash = runIsolated(Task, [&] { Result = Run(Job); })) {
    Result = failure(toString(std::move(Crash)));
    Result.HasCrashed = true;
  }
  return Result;
}

// The facts of a cached unit are its dialect, its gaps, its preprocessing and
// then its files.

std::vector<std::string> factsOf(const CompiledUnit &Compiled) {
  const Dialect &Written = Compiled.Written;
  std::vector<std::string> Facts{utostr(static_cast<unsigned>(Written.Lang)),
                                 utostr(Written.TextureReferences),
                                 utostr(Written.OldCalls),
                                 utostr(static_cast<unsigned>(Written.Claimed)),
                                 utostr(Written.HostNamesDeviceCode),
                                 utostr(Written.NeedsCxx17),
                                 utostr(Compiled.Outcome.Gaps.size())};
  for (const Gap &G : Compiled.Outcome.Gaps)
    Facts.insert(Facts.end(), {G.Loc.File, utostr(G.Loc.Line),
                               utostr(G.Loc.Column), G.Reason});
  auto AddSpan = [&](const LineSpan &Lines) {
    Facts.insert(Facts.end(),
                 {Lines.File, utostr(Lines.First), utostr(Lines.Last)});
  };
  const auto &[Skipped, Macros] = Compiled.Outcome.Preprocessed;
  Facts.push_back(utostr(Skipped.size()));
  for_each(Skipped, AddSpan);
  Facts.push_back(utostr(Macros.size()));
  for (const MacroUse &Use : Macros) {
    AddSpan(Use.Call);
    Facts.insert(Facts.end(),
                 {utostr(Use.FirstColumn), utostr(Use.LastColumn)});
    AddSpan(Use.Definition);
  }
  append_range(Facts, Compiled.Outcome.UserFiles);
  return Facts;
}

CompiledUnit restore(const CompileCommand &Command, Artifact Entry) {
  auto Next = Entry.Facts.begin();
  auto Number = [&] { return static_cast<unsigned>(std::stoul(*Next++)); };
  CompiledUnit Compiled;
  Compiled.Written = {
      static_cast<Language>(Number()), Number() != 0, Number() != 0,
      static_cast<Identity>(Number()), Number() != 0, Number() != 0};
  Unit &Outcome = Compiled.Outcome;
  for (unsigned Count = Number(); Count > 0; --Count)
    Outcome.Gaps.push_back({{*Next++, Number(), Number()}, *Next++});
  auto Span = [&] { return LineSpan{*Next++, Number(), Number()}; };
  for (unsigned Count = Number(); Count > 0; --Count)
    Outcome.Preprocessed.Skipped.insert(Span());
  for (unsigned Count = Number(); Count > 0; --Count)
    Outcome.Preprocessed.Macros.insert({Span(), Number(), Number(), Span()});
  Outcome.UserFiles.assign(Next, Entry.Facts.end());
  Outcome.Command = Command;
  Outcome.Status =
      Outcome.Gaps.empty() ? UnitStatus::Compiled : UnitStatus::Partial;
  Outcome.FromCache = true;
  Compiled.Bitcode = std::move(Entry);
  return Compiled;
}

} // namespace

UnitCompiler::UnitCompiler(ArrayRef<CompileCommand> Commands,
                           const FrontendOptions &Options,
                           const Overlay &Overlaid)
    : ForcedCudaPath(Options.CudaPath),
      ResourceDirectory(findResourceDirectory()),
      ToolkitFor(findToolkits(Commands, ForcedCudaPath)),
      Files(Overlaid, installedRoots(ToolkitFor, ResourceDirectory)),
      Stored(Options.CacheDirectory) {}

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
  Parts.insert(Parts.end(),
               {utostr(Command.UsesNvcc), utostr(Command.UsesClang),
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

std::optional<Artifact> UnitCompiler::preamble(const CompileCommand &Command,
                                               Side Compiled,
                                               ParseResult &Failure) {
  // One thread builds each preamble, and it serves the whole process.
  struct Slot {
    std::mutex Lock;
    std::optional<Artifact> Built;
  };
  static std::mutex SlotsLock;
  static std::map<std::string, Slot> Slots;

  ParseJob Job;
  Job.Arguments = preambleArguments(Command, targetOf(Command, Compiled));
  Job.Compiled = Compiled;
  const std::string Key = Cache::key(Job.Arguments);
  std::unique_lock SlotsGuard(SlotsLock);
  Slot &Own = Slots[Key];
  SlotsGuard.unlock();

  const std::lock_guard Guard(Own.Lock);
  if (!Own.Built || !Files.isCurrent(Own.Built->Inputs))
    Own.Built = Stored.load(Key, Files);
  if (Own.Built)
    return Own.Built;
  Artifact Fresh;
  ParseResult Result = runSafely(precompile, Job, Files, Fresh.Inputs, "", {});
  if (!Result.Errors.empty()) {
    Failure = std::move(Result);
    return std::nullopt;
  }
  Fresh.setData(Result.Output);
  Stored.store(Key, Fresh);
  return Own.Built = std::move(Fresh);
}

ParseResult UnitCompiler::parseOnce(CompileCommand Command,
                                    const Recovery &Progress, Side Compiled,
                                    Stage Run, Dependencies &Inputs) {
  const Dialect &Written = Progress.dialect();
  ParseJob Job;
  Job.UniqueSuffix = utohexstr(xxh3_64bits(arrayRefFromStringRef(
                                   Command.File + join(Command.Flags, ""))),
                               /*LowerCase=*/true);
  Command.Lang = Written.Lang;
  if (Written.OldCalls)
    Command.Flags.emplace_back("-D__UMGUARD_OLD_CALLS__");
  if (Written.NeedsCxx17)
    Command.Flags.emplace_back("-std=gnu++17");
  std::optional<Artifact> Preamble;
  if (hasDeviceSide(Written.Lang)) {
    ParseResult Failure;
    if (!(Preamble = preamble(Command, Compiled, Failure)))
      return Failure;
    Inputs.insert(Preamble->Inputs.begin(), Preamble->Inputs.end());
    if (Written.TextureReferences)
      Command.Flags.insert(Command.Flags.begin(),
                           "-includeumguard/compat/textures.h");
  }
  const ParseTarget Target = targetOf(Command, Compiled);
  const std::vector<std::string> Aliases =
      aliasDefinitions(Command, Target, Written.Claimed);
  Command.Flags.insert(Command.Flags.begin(), Aliases.begin(), Aliases.end());
  Job.Arguments = fileArguments(Command, Target);
  Job.ForcedIncludes = forcedIncludes(Command);
  Job.Compiled = Compiled;
  Job.HasPreamble = Preamble.has_value();
  Job.Skipped = Progress.skipped();
  Job.ForBothSides = Progress.forBothSides();
  Job.HostNamesDeviceCode = Written.HostNamesDeviceCode;
  return runSafely(Run, std::move(Job), Files, Inputs,
                   Preamble ? Preamble->Data : "", Progress.amended());
}

UnitCompiler::Attempts UnitCompiler::parse(const CompileCommand &Command,
                                           Dialect Written, Side Compiled,
                                           Stage Run) {
  Attempts Done{{}, Recovery(Written, Compiled), {}};
  const std::optional<std::string> Obstacle = obstacle(Command);
  do {
    Done.Last = Obstacle ? failure(*Obstacle)
                         : parseOnce(Command, Done.Progress, Compiled, Run,
                                     Done.Inputs);
  } while (!Done.Last.Errors.empty() &&
           Done.Progress.learnFrom(Done.Last, Files));
  return Done;
}

Unit UnitCompiler::describe(const CompileCommand &Command,
                            const Attempts &Done) {
  Unit Outcome;
  Outcome.Command = Command;
  Outcome.UserFiles.assign(Done.Last.UserFiles.begin(),
                           Done.Last.UserFiles.end());
  if (Done.Last.Errors.empty()) {
    Outcome.Preprocessed = Done.Last.Preprocessed;
    Outcome.Gaps = Done.Progress.gaps(Done.Last, Files);
    Outcome.Status =
        Outcome.Gaps.empty() ? UnitStatus::Compiled : UnitStatus::Partial;
    return Outcome;
  }
  // Clang knows only that it could not open a header that we refused.
  std::vector<ParseError> Errors = Done.Progress.errors();
  for (ParseError &Error : Errors) {
    for (const auto &[Path, Fingerprint] : Done.Inputs) {
      const std::string &Problem = Files.get(Path).Problem;
      if (Problem.empty() || !StringRef(Error.Message).contains(Path))
        continue;
      if (std::size_t At = Error.Rendered.find(Error.Message);
          At != std::string::npos)
        Error.Rendered.replace(At, Error.Message.size(), Problem);
      Error.Message = Problem;
    }
  }
  explainFailure(Errors, ToolkitFor.at(Command.CudaPath).has_value(), Outcome);
  return Outcome;
}

CompiledUnit UnitCompiler::compileHost(const CompileCommand &Command) {
  const std::string Key = keyOf(Command, Side::Host);
  if (!obstacle(Command))
    if (std::optional<Artifact> Entry = Stored.load(Key, Files))
      return restore(Command, std::move(*Entry));

  Attempts Done = parse(Command, {Command.Lang}, Side::Host, emitBitcode);
  CompiledUnit Compiled{describe(Command, Done), Done.Progress.dialect(), {}};
  if (Compiled.Outcome.Status == UnitStatus::Failed)
    return Compiled;
  Artifact &Entry = Compiled.Bitcode.emplace();
  Entry.setData(Done.Last.Output);
  Entry.Facts = factsOf(Compiled);
  Entry.Inputs = std::move(Done.Inputs);
  Stored.store(Key, Entry);
  return Compiled;
}

std::optional<Artifact> UnitCompiler::compileDevice(const CompiledUnit &Host) {
  const CompileCommand &Command = Host.Outcome.Command;
  if (!Host.Bitcode || !hasDeviceSide(Host.Written.Lang))
    return std::nullopt;
  const std::string Key = keyOf(Command, Side::Device);
  std::optional<Artifact> Entry = Stored.load(Key, Files);
  if (!Entry) {
    Attempts Done = parse(Command, Host.Written, Side::Device, emitBitcode);
    if (Done.Last.HasCrashed)
      return std::nullopt;
    // A failure is worth remembering too. It is an entry without data.
    Entry.emplace().setData(Done.Last.Output);
    Entry->Inputs = std::move(Done.Inputs);
    // The dialect came from the host's inputs.
    Entry->Inputs.insert(Host.Bitcode->Inputs.begin(),
                         Host.Bitcode->Inputs.end());
    Stored.store(Key, *Entry);
  }
  return Entry->Data.empty() ? std::nullopt : Entry;
}

CompiledUnit UnitCompiler::visit(const CompileCommand &Command,
                                 AstVisitor Visit) {
  auto Run = [&](const ParseJob &Job) { return parseAndVisit(Job, Visit); };
  const Attempts Done = parse(Command, {Command.Lang}, Side::Host, Run);
  return {describe(Command, Done), Done.Progress.dialect(), {}};
}

void UnitCompiler::visitDevice(const CompiledUnit &Host, AstVisitor Visit) {
  auto Run = [&](const ParseJob &Job) { return parseAndVisit(Job, Visit); };
  if (hasDeviceSide(Host.Written.Lang))
    parse(Host.Outcome.Command, Host.Written, Side::Device, Run);
}

bool UnitCompiler::usesMaca(const CompiledUnit &Compiled) {
  const Unit &Outcome = Compiled.Outcome;
  auto IsSkipped = [&](const LineSpan &Line) {
    return any_of(Outcome.Preprocessed.Skipped,
                  [&](const LineSpan &Off) { return Off.overlaps(Line); });
  };
  for (const std::string &Path : Outcome.UserFiles) {
    const std::optional<std::string> &Source = Files.get(Path).Text;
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
  return Compiled.Written.Lang == Language::Maca;
}

std::vector<std::string> UnitCompiler::notes(ArrayRef<CompiledUnit> Units) {
  bool UsesMaca = false, LacksToolkit = false;
  for (const CompiledUnit &Compiled : Units) {
    const bool IsMaca = Compiled.Outcome.IsMaca;
    UsesMaca |= IsMaca;
    LacksToolkit |=
        !IsMaca && !ToolkitFor.at(Compiled.Outcome.Command.CudaPath);
  }
  std::vector<std::string> Notes;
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
