#include "passes/frontend/build/CompileDatabase.h"

#include "passes/frontend/build/CMakeTree.h"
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

/// `nvcc` for `C:\CUDA\bin\NVCC.exe`.
std::string programName(StringRef Path) {
  const std::string Lower = Path.lower();
  StringRef Name = sys::path::filename(Lower, sys::path::Style::windows);
  Name.consume_back(".exe");
  return Name.str();
}

bool isLauncher(StringRef Word) {
  return (Word.contains('=') && !Word.starts_with("-")) ||
         is_contained({"ccache", "sccache", "distcc", "icecc", "env",
                       "kokkos_launch_compiler"},
                      programName(Word));
}

bool isNvcc(StringRef Compiler) {
  return programName(Compiler).starts_with("nvcc");
}

bool isMsvc(StringRef Compiler) {
  return is_contained({"cl", "clang-cl"}, programName(Compiler));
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

using Listing = std::vector<clang::tooling::CompileCommand>;

Expected<Listing> parseListing(StringRef Text, bool IsWindows) {
  using clang::tooling::JSONCommandLineSyntax;
  std::string Cause;
  const auto Parsed = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      Text, Cause,
      IsWindows ? JSONCommandLineSyntax::Windows : JSONCommandLineSyntax::Gnu);
  if (!Parsed)
    return createStringError(Cause);
  return Parsed->getAllCompileCommands();
}

bool isFromWindows(const clang::tooling::CompileCommand &Listed) {
  return isWindowsPath(Listed.Directory) ||
         (!Listed.CommandLine.empty() &&
          (isMsvc(Listed.CommandLine.front()) ||
           StringRef(Listed.CommandLine.front()).ends_with(".exe")));
}

/// Adds the entries with their paths as they are spelt.
Error readEntries(StringRef Text, Database &Build) {
  if (Error E = checkJson(Text))
    return E;
  Listing All;
  if (Error E = parseListing(Text, /*IsWindows=*/false).moveInto(All))
    return E;
  Build.Paths.IsWindows = any_of(All, isFromWindows);
  if (Build.Paths.IsWindows)
    All = cantFail(parseListing(Text, /*IsWindows=*/true));
  for (const auto &Listed : All) {
    DatabaseEntry Entry{Listed.Directory,
                        Listed.Filename,
                        {find_if_not(Listed.CommandLine, isLauncher),
                         Listed.CommandLine.end()}};
    if (Entry.Words.empty())
      return createStringError("the command for '" + Twine(Listed.Filename) +
                               "' is empty");
    if (namesOurLanguage(Entry) && !isInnerStep(Entry))
      Build.Entries.push_back(std::move(Entry));
  }
  return Error::success();
}

bool isAbsoluteAnywhere(StringRef Path) {
  return Path.starts_with("/") || isWindowsPath(Path);
}

/// Adds rules to `Build.Paths` if the build was configured somewhere else.
void findMovedSources(Database &Build, const CMakeTree &Tree,
                      StringRef WorkingDirectory) {
  const StringRef Folder = sys::path::parent_path(Build.Path);
  std::vector<std::string> Files;
  for (const DatabaseEntry &Entry : Build.Entries) {
    SmallString<256> File(isAbsoluteAnywhere(Entry.File)
                              ? Entry.File
                              : Entry.Directory + "/" + Entry.File);
    sys::path::remove_dots(File, /*remove_dot_dot=*/true,
                           Build.Paths.IsWindows
                               ? sys::path::Style::windows_slash
                               : sys::path::Style::posix);
    if (isAbsoluteAnywhere(File))
      Files.emplace_back(File);
  }
  followMovedSources(Build, Files, WorkingDirectory);

  // The build folder may have been copied apart from the sources.
  StringRef Original = Tree.setting("CMAKE_CACHEFILE_DIR");
  if (Original.empty() && !Build.Entries.empty())
    Original = std::ranges::min_element(Build.Entries, {}, [](const auto &E) {
                 return E.Directory.size();
               })->Directory;
  if (isAbsoluteAnywhere(Original) &&
      !sys::fs::exists(Build.Paths.locate(Original, Folder)))
    Build.Paths.add(Original, Folder);
}

} // namespace

Expected<Database> readDatabase(StringRef Path, PathMap Paths,
                                StringRef WorkingDirectory) {
  Database Build;
  Build.Path = Path;
  Build.Paths = std::move(Paths);
  if (sys::fs::exists(Path)) {
    Expected<SourceText> File = readText(Path, MaxDatabaseBytes);
    if (!File)
      return File.takeError();
    if (Error E = readEntries(File->Text, Build))
      return createStringError("'" + Path + "' is not a compile database: " +
                               toString(std::move(E)));
  }
  const StringRef Folder = sys::path::parent_path(Path);
  const CMakeTree Tree(Folder);
  const std::size_t Listed = Build.Entries.size();
  append_range(Build.Entries, Tree.findCudaEntries());
  findMovedSources(Build, Tree, WorkingDirectory);
  for (DatabaseEntry &Entry : Build.Entries) {
    Entry.Directory = Build.Paths.locate(Entry.Directory, Folder);
    Entry.File = Build.Paths.locate(Entry.File, Entry.Directory);
  }
  // FindCUDA's script for a source outlives the source.
  Build.Entries.erase(std::remove_if(Build.Entries.begin() + long(Listed),
                                     Build.Entries.end(),
                                     [](const DatabaseEntry &Entry) {
                                       return !sys::fs::exists(Entry.File);
                                     }),
                      Build.Entries.end());

  Build.Links = Tree.links();
  if (const StringRef Top = Tree.setting("CMAKE_HOME_DIRECTORY"); !Top.empty())
    Build.SourceRoot = Build.Paths.locate(Top, Folder);
  if (Tree.isForAarch64())
    Build.System = TargetSystem::Aarch64;
  return Build;
}

Expected<CompileCommand> translateEntry(const DatabaseEntry &Entry,
                                        const Database &Build,
                                        ArrayRef<std::string> Removed,
                                        std::vector<std::string> &Unknown) {
  StringRef Compiler = Entry.Words.front();
  FlagContext Context{Entry.Directory, isNvcc(Compiler), Removed.vec()};
  Context.IsMsvc = isMsvc(Compiler);
  Context.Paths = Build.Paths;
  Expected<TranslatedFlags> Flags =
      translateFlags(ArrayRef(Entry.Words).drop_front(), Context);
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
      Flags->HostIsClang || StringRef(programName(Compiler)).contains("clang");
  Command.CudaPath = Flags->CudaPath;
  const StringRef Bin =
      sys::path::parent_path(Compiler, sys::path::Style::windows);
  if (Command.CudaPath.empty() && isNvcc(Compiler) && !Bin.empty())
    Command.CudaPath =
        text::resolvePath("..", Build.Paths.locate(Bin, Entry.Directory));
  Command.Sysroot = Flags->Sysroot;
  Command.System =
      Build.Paths.IsWindows
          ? TargetSystem::Windows
          : std::max({Build.System, Flags->System, systemOfTool(Compiler)});
  const std::string Target =
      targetOfObject(Flags->Output).value_or(Entry.Target);
  if (!Target.empty())
    Command.Targets.push_back(Target);
  if (const auto Links = Build.Links.find(Target); Links != Build.Links.end())
    Command.LinkedTargets = Links->second;
  return Command;
}

} // namespace umguard::frontend
