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

class Translator {
public:
  explicit Translator(const FlagContext &Context) : Context(Context) {}

  Error translate(ArrayRef<std::string> Words, bool IsNvcc, unsigned Depth);
  /// Ends the translation.
  Expected<TranslatedFlags> finish();

private:
  Error apply(const FlagSpec &Spec, StringRef Value, bool IsNvcc,
              unsigned Depth);
  Error applyItem(const FlagSpec &Spec, StringRef Item, bool IsNvcc,
                  unsigned Depth);
  Error readResponseFile(const std::string &Path, bool IsNvcc, unsigned Depth);
  Error translateWaiting(std::vector<std::string> &Words);
  void add(const Twine &Flag) { Result.Flags.push_back(Flag.str()); }
  std::string path(StringRef Path) const {
    return text::resolvePath(unquote(Path), Context.Directory);
  }

  const FlagContext &Context;
  TranslatedFlags Result;
  /// An option and its value may arrive in two `-Xcompiler`s, so these wait.
  std::vector<std::string> HostWords;
  std::vector<std::string> PreprocessorWords;
};

Error Translator::translate(ArrayRef<std::string> Words, bool IsNvcc,
                            unsigned Depth) {
  if (Depth > MaxDepth)
    return createStringError("the options are nested too deeply, as when a "
                             "response file includes itself");
  SmallVector<StringRef> Kept;
  for (const std::string &Word : Words)
    if (!Word.empty() && Word != "-Xclang" &&
        !is_contained(Context.Removed, Word))
      Kept.push_back(Word);

  for (std::size_t I = 0; I < Kept.size(); ++I) {
    StringRef Word = Kept[I];
    std::optional<FlagMatch> Match = matchFlag(Word);
    if (!Match) {
      if (!isWarningKinds(Word))
        (Word.starts_with("-") ? Result.Unknown : Result.Inputs)
            .push_back(Word.str());
      continue;
    }
    if (Match->needsNextWord() && ++I == Kept.size())
      return createStringError("the option '" + Word + "' needs a value");
    if (Error E =
            apply(*Match->Spec, Match->Value.value_or(Kept[I]), IsNvcc, Depth))
      return E;
  }
  return Error::success();
}

Error Translator::apply(const FlagSpec &Spec, StringRef Value, bool IsNvcc,
                        unsigned Depth) {
  using enum FlagAction;
  const bool IsList =
      Spec.Action == HostOptions || Spec.Action == PreprocessorOptions ||
      (Spec.Action == ResponseFile && Spec.NvccOnly) ||
      (IsNvcc && is_contained({Directory, ForcedInclude, Macro}, Spec.Action));
  for (const std::string &Item :
       IsList ? splitList(Value) : std::vector{Value.str()})
    if (!Item.empty())
      if (Error E = applyItem(Spec, Item, IsNvcc, Depth))
        return E;
  return Error::success();
}

Error Translator::applyItem(const FlagSpec &Spec, StringRef Item, bool IsNvcc,
                            unsigned Depth) {
  switch (Spec.Action) {
  case FlagAction::Drop:
    break;
  case FlagAction::Keep:
    add(Item);
    break;
  case FlagAction::Replace:
    add(Spec.Spelling);
    break;
  case FlagAction::Directory:
    add(Spec.Spelling + path(Item));
    break;
  case FlagAction::ForcedInclude:
    // A name that is not in the directory is looked up as `#include` would.
    if (sys::fs::exists(path(Item)))
      add(Spec.Spelling + path(Item));
    else if (Item.front() == '/' || Item.front() == '.' || isAlnum(Item[0]) ||
             Item.front() == '_')
      add(Spec.Spelling + Item);
    break;
  case FlagAction::Macro:
    if (isAlpha(Item.front()) || Item.front() == '_')
      add(Spec.Spelling + Item);
    break;
  case FlagAction::Standard:
    add("-std=" + Item);
    break;
  case FlagAction::Language:
    Result.Lang = parseLanguage(Item);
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
    break;
  case FlagAction::PreprocessorOptions:
    append_range(PreprocessorWords, splitCommand(unquote(Item)));
    break;
  case FlagAction::HostOptions:
    append_range(HostWords, splitCommand(unquote(Item)));
    break;
  case FlagAction::ResponseFile:
    return readResponseFile(path(Item), IsNvcc, Depth);
  case FlagAction::Sysroot:
    // We parse for this machine, and take only the other libraries from there.
    add("-idirafter" + text::resolvePath("usr/include", path(Item)));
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

Error Translator::readResponseFile(const std::string &Path, bool IsNvcc,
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
  if (Error E = cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                    .setVFS(Context.Files.get())
                    .setCurrentDir(Context.Directory)
                    .expandResponseFiles(Words))
    return Failure(toString(std::move(E)));
  return translate(to_vector_of<std::string, 0>(Words), IsNvcc, Depth + 1);
}

Error Translator::translateWaiting(std::vector<std::string> &Words) {
  for (unsigned Depth = 1; !Words.empty(); ++Depth)
    if (Error E = translate(std::exchange(Words, {}), /*IsNvcc=*/false, Depth))
      return E;
  return Error::success();
}

Expected<TranslatedFlags> Translator::finish() {
  const std::size_t Unknown = Result.Unknown.size();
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
  // The host compiler may be one whose options we have never heard of.
  Result.Unknown.resize(Unknown);
  Result.Inputs.resize(Inputs);
  return std::move(Result);
}

} // namespace

Expected<TranslatedFlags> translateFlags(ArrayRef<std::string> Words,
                                         const FlagContext &Context) {
  Translator T(Context);
  const bool IsNvcc = Context.IsNvcc || any_of(Words, isNvccOption);
  if (Error E = T.translate(Words, IsNvcc, /*Depth=*/0))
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

std::vector<std::string> splitCommand(StringRef Command) {
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Command, Saver, Words);
  return {Words.begin(), Words.end()};
}

} // namespace umguard::frontend
