#include "passes/frontend/build/Flags.h"

#include "passes/frontend/build/FlagTable.h"
#include "passes/text/Paths.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <functional>
#include <utility>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// Ends a cycle of `--options-file`s.
constexpr unsigned MaxDepth = 32;

/// Splits at commas that no quote, bracket or backslash protects.
std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Items(1);
  bool Quoted = false;
  int Depth = 0;
  for (std::size_t I = 0; I < List.size(); ++I) {
    if (List.substr(I).starts_with("\\,")) {
      Items.back() += List[++I];
    } else if (List[I] == ',' && !Quoted && Depth == 0) {
      Items.emplace_back();
    } else {
      Quoted ^= List[I] == '"';
      Depth += (List[I] == '(') - (List[I] == ')');
      Items.back() += List[I];
    }
  }
  return Items;
}

StringRef unquote(StringRef Text) {
  const bool Quoted =
      Text.size() >= 2 && Text.front() == '"' && Text.back() == '"';
  return Quoted ? Text.drop_front().drop_back() : Text;
}

std::optional<Language> parseLanguage(StringRef Name) {
  return StringSwitch<std::optional<Language>>(Name)
      .Case("cu", Language::Cuda)
      .Case("cuda", Language::Cuda)
      .Case("maca", Language::Maca)
      .Case("c++", Language::Cxx)
      .Case("c", Language::C)
      .Default(std::nullopt);
}

/// The first number, as in `sm_87` or `arch=compute_87,code=sm_87`.
unsigned parseArchitecture(StringRef Text) {
  unsigned Number = 0;
  Text = Text.substr(Text.find('_')).ltrim('_');
  return Text.consumeInteger(10, Number) ? 0 : Number;
}

bool isNvccOption(StringRef Word) {
  std::optional<FlagMatch> Match = matchFlag(Word);
  return Match && Match->Spec->NvccOnly;
}

/// The kinds that may follow nvcc's `-Werror`.
bool isWarningKinds(StringRef Word) {
  return is_contained({"all-warnings", "cross-execution-space-call", "reorder",
                       "default-stream-launch", "missing-launch-bounds",
                       "ext-lambda-captures-this", "deprecated-declarations"},
                      Word.split(',').first);
}

/// Whose options a list of words holds.
enum class Syntax : std::uint8_t { Gnu, Nvcc, Msvc };

/// The headers of MSVC and of the Windows SDK do not go with our C++ library.
bool isMicrosoftDirectory(StringRef Path) {
  return Path.contains_insensitive("/VC/Tools/") ||
         Path.contains_insensitive("/Windows Kits/");
}

class Translator {
public:
  explicit Translator(const FlagContext &Context) : Context(Context) {}

  Error translate(ArrayRef<std::string> Words, Syntax Of, unsigned Depth);
  /// Ends the translation.
  Expected<TranslatedFlags> finish();

private:
  Error apply(const FlagSpec &Spec, StringRef Value, Syntax Of, unsigned Depth);
  Error applyItem(const FlagSpec &Spec, StringRef Item, Syntax Of,
                  unsigned Depth);
  Error readResponseFile(const std::string &Path, Syntax Of, unsigned Depth);
  Error translateWaiting(std::vector<std::string> &Words);
  void add(const Twine &Flag) { Result.Flags.push_back(Flag.str()); }
  std::string path(StringRef Path) const {
    return Context.Paths.locate(unquote(Path), Context.Directory);
  }
  std::optional<FlagMatch> match(StringRef Word, Syntax Of) const;
  void addDirectory(StringRef Option, const std::string &Path);
  void addSysroot(const std::string &Root);
  void nameSystem(TargetSystem System) {
    Result.System = std::max(Result.System, System);
  }

  const FlagContext &Context;
  TranslatedFlags Result;
  /// An option and its value may arrive in two `-Xcompiler`s, so these wait.
  std::vector<std::string> HostWords;
  std::vector<std::string> PreprocessorWords;
};

std::optional<FlagMatch> Translator::match(StringRef Word, Syntax Of) const {
  // `/Data/a.cpp` is a file, and `/DATA` an option.
  if (Word.starts_with("/"))
    return Context.Files->exists(Word) || languageOfSource(Word)
               ? std::nullopt
               : matchMsvcFlag(Word);
  if (Of == Syntax::Msvc)
    if (std::optional<FlagMatch> Match = matchMsvcFlag(Word))
      return Match;
  std::optional<FlagMatch> Match = matchFlag(Word);
  // nvcc has other options that start with `-o`, and joins no value to that.
  if (Match && Of == Syntax::Nvcc && Word.starts_with("-o") &&
      Match->Spec->Action == FlagAction::Output && Word.size() > 2 &&
      !Word.contains('=') && !Word.contains('.'))
    return std::nullopt;
  return Match;
}

void Translator::addDirectory(StringRef Option, const std::string &Path) {
  if (StringRef(Path).ends_with("/targets/aarch64-linux/include") ||
      StringRef(Path).contains("/include/aarch64-linux-gnu"))
    nameSystem(TargetSystem::Aarch64);
  if (!isMicrosoftDirectory(Path))
    add(Option + Path);
}

/// Its libraries come after this machine's C and C++ library. Only a cross
/// compilation takes those from there too.
void Translator::addSysroot(const std::string &Root) {
  Result.Sysroot = Root;
  for (const char *Folder :
       {"usr/include/aarch64-linux-gnu", "usr/include/x86_64-linux-gnu",
        "usr/local/include"})
    if (const std::string Path = text::resolvePath(Folder, Root);
        Context.Files->exists(Path) && Root != "/")
      addDirectory("-idirafter", Path);
  add("-idirafter" + text::resolvePath("usr/include", Root));
}

Error Translator::translate(ArrayRef<std::string> Words, Syntax Of,
                            unsigned Depth) {
  if (Depth > MaxDepth)
    return createStringError("the options are nested too deeply, as when a "
                             "response file includes itself");
  SmallVector<StringRef> Kept;
  for (const std::string &Word : Words)
    // NMake's commands have their options between `@<<` and `<<`.
    if (!is_contained({"", "-Xclang", "@<<", "<<"}, StringRef(Word)) &&
        !is_contained(Context.Removed, Word))
      Kept.push_back(Word);

  for (std::size_t I = 0; I < Kept.size(); ++I) {
    StringRef Word = Kept[I];
    std::optional<FlagMatch> Match = match(Word, Of);
    if (!Match) {
      const bool IsOption =
          Word.starts_with("-") || (Of == Syntax::Msvc && Word.rfind('/') == 0);
      if (!isWarningKinds(Word))
        (IsOption ? Result.Unknown : Result.Inputs).push_back(Word.str());
      continue;
    }
    if (Match->needsNextWord() && ++I == Kept.size())
      return createStringError("the option '" + Word + "' needs a value");
    if (Match->Spec->Action == FlagAction::Ignore)
      Result.Unknown.push_back(Word.str());
    if (Error E =
            apply(*Match->Spec, Match->Value.value_or(Kept[I]), Of, Depth))
      return E;
  }
  return Error::success();
}

Error Translator::apply(const FlagSpec &Spec, StringRef Value, Syntax Of,
                        unsigned Depth) {
  using enum FlagAction;
  const bool IsList =
      Spec.Action == HostOptions || Spec.Action == PreprocessorOptions ||
      (Spec.Action == ResponseFile && Spec.NvccOnly) ||
      (Of == Syntax::Nvcc &&
       is_contained({Directory, ForcedInclude, Macro}, Spec.Action));
  for (const std::string &Item :
       IsList ? splitList(Value) : std::vector{Value.str()})
    if (!Item.empty())
      if (Error E = applyItem(Spec, Item, Of, Depth))
        return E;
  return Error::success();
}

Error Translator::applyItem(const FlagSpec &Spec, StringRef Item, Syntax Of,
                            unsigned Depth) {
  switch (Spec.Action) {
  case FlagAction::Drop:
  case FlagAction::Ignore:
    break;
  case FlagAction::Keep:
    if (Item.starts_with("-march=armv") || Item.starts_with("-mcpu=cortex") ||
        Item.starts_with("-mcpu=carmel"))
      nameSystem(TargetSystem::Aarch64);
    add(Item);
    break;
  case FlagAction::Replace:
    add(Spec.Spelling);
    break;
  case FlagAction::Directory:
    addDirectory(Spec.Spelling, path(Item));
    break;
  case FlagAction::ForcedInclude:
    // A name that is not in the directory is looked up as `#include` would.
    if (sys::fs::exists(path(Item)))
      add(Spec.Spelling + path(Item));
    else if (Item.front() == '/' || Item.front() == '.' || isAlnum(Item[0]) ||
             Item.front() == '_')
      add(Spec.Spelling + Item);
    else
      Result.Unknown.push_back((Spec.Spelling + Item).str());
    break;
  case FlagAction::Macro:
    if (isAlpha(Item.front()) || Item.front() == '_')
      add(Spec.Spelling + Item);
    else
      Result.Unknown.push_back((Spec.Spelling + Item).str());
    break;
  case FlagAction::Standard:
    add("-std=" +
        (is_contained({"c++latest", "c++23preview"}, Item) ? "c++23" : Item));
    break;
  case FlagAction::Language:
    Result.Lang = parseLanguage(Spec.Spelling.empty() ? Item : Spec.Spelling);
    break;
  case FlagAction::Architecture:
    if (unsigned Number = parseArchitecture(Item))
      Result.Architectures.insert(Number);
    break;
  case FlagAction::DefaultStream:
    add(Item == "per-thread" ? "-fgpu-default-stream=per-thread"
                             : "-fgpu-default-stream=legacy");
    break;
  case FlagAction::Relocatable:
    add(Item == "true" ? "-fgpu-rdc" : "-fno-gpu-rdc");
    break;
  case FlagAction::HostCompiler:
    Result.HostIsClang = sys::path::filename(Item).contains("clang");
    [[fallthrough]];
  case FlagAction::Triple:
    nameSystem(systemOfTool(Item));
    break;
  case FlagAction::PreprocessorOptions:
    append_range(PreprocessorWords, splitCommand(unquote(Item)));
    break;
  case FlagAction::HostOptions:
    append_range(HostWords,
                 splitCommand(unquote(Item), Context.Paths.IsWindows));
    break;
  case FlagAction::ResponseFile:
    return readResponseFile(path(Item), Of, Depth);
  case FlagAction::Sysroot:
    addSysroot(path(Item));
    break;
  case FlagAction::CudaPath:
    Result.CudaPath = path(Item);
    break;
  case FlagAction::Output:
    Result.Output = path(Item);
    break;
  }
  return Error::success();
}

Error Translator::readResponseFile(const std::string &Path, Syntax Of,
                                   unsigned Depth) {
  auto Failure = [&](const Twine &Cause) {
    return createStringError("cannot read the response file '" + Path +
                             "': " + Cause);
  };
  const ErrorOr<vfs::Status> Status = Context.Files->status(Path);
  if (!Status || !Status->isRegularFile())
    return Failure(Status ? "it is not a regular file"
                          : Status.getError().message());
  const std::string Reference = "@" + Path;
  SmallVector<const char *> Words{Reference.c_str()};
  BumpPtrAllocator Storage;
  if (Error E =
          cl::ExpansionContext(Storage, Context.Paths.IsWindows
                                            ? cl::TokenizeWindowsCommandLine
                                            : cl::TokenizeGNUCommandLine)
              .setVFS(Context.Files.get())
              .setCurrentDir(Context.Directory)
              .expandResponseFiles(Words))
    return Failure(toString(std::move(E)));
  return translate(to_vector_of<std::string, 0>(Words), Of, Depth + 1);
}

Error Translator::translateWaiting(std::vector<std::string> &Words) {
  for (unsigned Depth = 1; !Words.empty(); ++Depth)
    if (Error E = translate(
            std::exchange(Words, {}),
            Context.Paths.IsWindows ? Syntax::Msvc : Syntax::Gnu, Depth))
      return E;
  return Error::success();
}

Expected<TranslatedFlags> Translator::finish() {
  const std::size_t Inputs = Result.Inputs.size();
  // nvcc puts the host compiler's words before its own -I and -D, but after
  // its -std. GCC in turn puts the words of -Wp last.
  const std::vector<std::string> Own = std::exchange(Result.Flags, {});
  const bool HasHostWords = !HostWords.empty();
  auto GoesFirst = [&](StringRef Flag) {
    return HasHostWords && Flag.starts_with("-std=");
  };
  append_range(Result.Flags, make_filter_range(Own, GoesFirst));
  if (Error E = translateWaiting(HostWords))
    return E;
  append_range(Result.Flags, make_filter_range(Own, std::not_fn(GoesFirst)));
  if (Error E = translateWaiting(PreprocessorWords))
    return E;
  Result.Inputs.resize(Inputs);
  return std::move(Result);
}

} // namespace

Expected<TranslatedFlags> translateFlags(ArrayRef<std::string> Words,
                                         const FlagContext &Context) {
  Translator T(Context);
  Syntax Of = Context.IsMsvc ? Syntax::Msvc : Syntax::Gnu;
  if (Context.IsNvcc || (!Context.IsMsvc && any_of(Words, isNvccOption)))
    Of = Syntax::Nvcc;
  if (Error E = T.translate(Words, Of, /*Depth=*/0))
    return E;
  return T.finish();
}

bool needsSplitting(StringRef Word, StringRef Previous) {
  const std::vector<std::string> Parts = splitCommand(Word);
  const std::optional<FlagMatch> Before = matchFlag(Previous);
  if (Parts.size() < 2 || !Word.starts_with("-") ||
      (Before && Before->needsNextWord()))
    return false;
  const std::optional<FlagMatch> First = matchFlag(Parts.front());
  if (!First || !First->Value)
    return true;
  // A path or a macro may hold a space, and a list for another tool options.
  return First->Spec->Action != FlagAction::HostOptions &&
         First->Spec->Action != FlagAction::PreprocessorOptions &&
         any_of(drop_begin(Parts), [](StringRef Part) {
           return Part.starts_with("-") && matchFlag(Part);
         });
}

std::vector<std::string> splitCommand(StringRef Command, bool IsWindows) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  (IsWindows ? cl::TokenizeWindowsCommandLine : cl::TokenizeGNUCommandLine)(
      Command, Saver, Words, /*MarkEOLs=*/false);
  return {Words.begin(), Words.end()};
}

TargetSystem systemOfTool(StringRef Name) {
  Name = sys::path::filename(Name, sys::path::Style::windows);
  if (Name.contains("mingw") || Name.contains("-windows-") ||
      Name.equals_insensitive("cl.exe"))
    return TargetSystem::Windows;
  return Name.starts_with("aarch64") || Name.starts_with("sbsa")
             ? TargetSystem::Aarch64
             : TargetSystem::Unnamed;
}

} // namespace umguard::frontend
