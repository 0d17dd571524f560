#include "passes/frontend/build/CompileDatabase.h"

#include "passes/frontend/build/Flags.h"
#include "passes/text/JsonText.h"
#include "passes/text/Paths.h"
#include "passes/text/SourceText.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

constexpr std::uint64_t MaxDatabaseBytes = std::uint64_t{512} << 20;

bool isLauncher(StringRef Word) {
  return (Word.contains('=') && !Word.starts_with("-")) ||
         is_contained({"ccache", "sccache", "distcc", "icecc", "env",
                       "kokkos_launch_compiler"},
                      sys::path::stem(Word));
}

bool isNvcc(StringRef Compiler) {
  return sys::path::filename(Compiler).starts_with("nvcc");
}

/// Bear also records what nvcc and Clang run on their way.
bool isInnerStep(const DatabaseEntry &Entry) {
  StringRef Name = sys::path::filename(Entry.File);
  return Name.starts_with("tmpxft_") || Name.contains(".cudafe1.") ||
         is_contained(Entry.Words, "-cc1") ||
         (!isNvcc(Entry.Words.front()) &&
          is_contained(Entry.Words, "-D__NVCC__") &&
          is_contained(Entry.Words, "-E"));
}

bool namesOurLanguage(const DatabaseEntry &Entry) {
  return languageOfSource(Entry.File) ||
         (!isHeader(Entry.File) && (is_contained(Entry.Words, "cu") ||
                                    is_contained(Entry.Words, "cuda")));
}

/// Clang reads a database as YAML, and would take one that is cut short for a
/// shorter one.
Error checkJson(StringRef Text) {
  if (Text.trim().empty())
    return createStringError("it is empty");
  if (text::isNestedTooDeeply(Text))
    return createStringError("it is nested too deeply");
  if (Error E = json::parse(utf8OrLatin1(Text)).takeError())
    return createStringError("invalid JSON at " + toString(std::move(E)));
  return Error::success();
}

/// Kokkos has its `.cpp` files compiled as CUDA by a script around nvcc. The
/// database may name the script, or a compiler such as mpicxx that runs it.
bool usesNvccWrapper(StringRef Compiler, const TranslatedFlags &Flags) {
  const StringRef Name = sys::path::filename(Compiler);
  if (Name.starts_with("nvcc_wrapper"))
    return true;
  return !isNvcc(Name) && !Name.contains("clang") &&
         is_contained(Flags.Flags, "-D__CUDACC_EXTENDED_LAMBDA__");
}

/// CMake puts a target's objects in NAME.dir, and Meson in NAME.p.
std::optional<std::string> targetOf(StringRef Output) {
  for (StringRef Folder = sys::path::parent_path(Output); !Folder.empty();
       Folder = sys::path::parent_path(Folder))
    if (Folder.ends_with(".dir") || Folder.ends_with(".p"))
      return sys::path::stem(Folder).str();
  return std::nullopt;
}

void findNewest(StringRef Directory, unsigned Depth,
                std::optional<std::string> &Newest, sys::TimePoint<> &Time) {
  std::error_code Code;
  for (sys::fs::directory_iterator It(Directory, Code), End; It != End && !Code;
       It.increment(Code)) {
    StringRef Name = sys::path::filename(It->path());
    if (Depth == 0 && !Name.contains_insensitive("build") && Name != "out")
      continue;
    const std::string Path = text::resolvePath(DatabaseName, It->path());
    sys::fs::file_status Status;
    if (sys::fs::status(Path, Status)) {
      if (Depth < 2)
        findNewest(It->path(), Depth + 1, Newest, Time);
    } else if (!Newest || Status.getLastModificationTime() > Time) {
      Newest = Path;
      Time = Status.getLastModificationTime();
    }
  }
}

} // namespace

Expected<std::vector<DatabaseEntry>> readDatabase(StringRef Path) {
  auto Invalid = [&](const Twine &Cause) {
    return createStringError("'" + Path +
                             "' is not a compile database: " + Cause);
  };
  Expected<SourceText> File = readText(Path, MaxDatabaseBytes);
  if (!File)
    return File.takeError();
  if (Error E = checkJson(File->Text))
    return Invalid(toString(std::move(E)));
  std::string Cause;
  const auto Database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      File->Text, Cause, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    return Invalid(Cause);

  std::vector<DatabaseEntry> Entries;
  for (const auto &Listed : Database->getAllCompileCommands()) {
    DatabaseEntry Entry;
    Entry.Directory =
        text::resolvePath(Listed.Directory, sys::path::parent_path(Path));
    Entry.File = text::resolvePath(Listed.Filename, Entry.Directory);
    Entry.Words.assign(find_if_not(Listed.CommandLine, isLauncher),
                       Listed.CommandLine.end());
    if (Entry.Words.empty())
      return Invalid("the command for '" + Listed.Filename + "' is empty");
    if (namesOurLanguage(Entry) && !isInnerStep(Entry))
      Entries.push_back(std::move(Entry));
  }
  return Entries;
}

Expected<CompileCommand> translateEntry(const DatabaseEntry &Entry,
                                        ArrayRef<std::string> Removed,
                                        std::vector<std::string> &Unknown) {
  StringRef Compiler = Entry.Words.front();
  Expected<TranslatedFlags> Flags =
      translateFlags(ArrayRef(Entry.Words).drop_front(),
                     {Entry.Directory, isNvcc(Compiler), Removed.vec()});
  if (!Flags)
    return createStringError("in the command for '" + Twine(Entry.File) +
                             "': " + toString(Flags.takeError()));
  append_range(Unknown, Flags->Unknown);

  CompileCommand Command;
  Command.File = Entry.File;
  Command.Lang = languageOfSource(Entry.File).value_or(Language::Cuda);
  if (Command.Lang == Language::C && Compiler.contains("++"))
    Command.Lang = Language::Cxx;
  Command.Lang = Flags->Lang.value_or(Command.Lang);
  const bool IsWrapped = usesNvccWrapper(Compiler, *Flags);
  if (IsWrapped && Command.Lang == Language::Cxx)
    Command.Lang = Language::Cuda;
  Command.Flags = std::move(Flags->Flags);
  Command.Architectures = Flags->Architectures;
  Command.UsesNvcc = IsWrapped || isNvcc(Compiler);
  Command.UsesClang =
      Flags->HostIsClang || sys::path::filename(Compiler).contains("clang");
  Command.CudaPath = Flags->CudaPath;
  if (Command.CudaPath.empty() && isNvcc(Compiler) && Compiler.contains('/'))
    Command.CudaPath = text::resolvePath(
        "..",
        text::resolvePath(sys::path::parent_path(Compiler), Entry.Directory));
  if (std::optional<std::string> Target = targetOf(Flags->Output))
    Command.Targets.push_back(std::move(*Target));
  return Command;
}

std::optional<std::string> findDatabaseIn(StringRef Directory) {
  std::optional<std::string> Newest =
      text::resolvePath(DatabaseName, Directory);
  if (sys::fs::exists(*Newest))
    return Newest;
  Newest.reset();
  sys::TimePoint<> Time;
  findNewest(Directory, /*Depth=*/0, Newest, Time);
  return Newest;
}

} // namespace umguard::frontend
