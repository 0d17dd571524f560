#include "passes/frontend/build/Project.h"

#include "passes/frontend/build/CompileDatabase.h"
#include "passes/frontend/build/Flags.h"
#include "passes/frontend/build/SourceSearch.h"
#include "passes/text/Paths.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

using namespace llvm;
using namespace umguard::frontend;

namespace umguard {
namespace {

/// The database and the user may reach one file through different links.
std::string realPath(StringRef Path) {
  SmallString<256> Real;
  return sys::fs::real_path(Path, Real) ? Path.str() : std::string(Real);
}

bool mentions(StringRef Source, StringRef Header) {
  Expected<SourceText> File = readText(Source);
  if (!File) {
    consumeError(File.takeError());
    return false;
  }
  return StringRef(File->Text).contains(sys::path::filename(Header));
}

/// Makes one command of those that differ only in their targets.
void mergeRepeats(std::vector<CompileCommand> &Commands) {
  auto Identity = [](const CompileCommand &C) {
    return std::tie(C.File, C.Lang, C.Flags, C.Architectures, C.UsesNvcc,
                    C.UsesClang, C.CudaPath);
  };
  stable_sort(Commands, [&](const auto &A, const auto &B) {
    return Identity(A) < Identity(B);
  });
  std::vector<CompileCommand> Merged;
  for (CompileCommand &Command : Commands) {
    if (Merged.empty() || Identity(Merged.back()) != Identity(Command)) {
      Merged.push_back(std::move(Command));
      continue;
    }
    for (std::string &Target : Command.Targets)
      if (!is_contained(Merged.back().Targets, Target))
        Merged.back().Targets.push_back(std::move(Target));
  }
  Commands = std::move(Merged);
}

class ProjectLoader {
public:
  ProjectLoader(const ProjectRequest &Request, std::string Directory)
      : Request(Request), Directory(std::move(Directory)) {}

  Expected<Project> load();

private:
  Error openDatabase(const std::string &Path);
  Error findDatabase(ArrayRef<std::string> Paths);
  Error addPath(const std::string &Path);
  Error addDirectory(const std::string &Path);
  Error addHeader(const std::string &Path);
  Error addFile(const std::string &Path);
  Error addEntry(const DatabaseEntry &Entry);
  Error keepTargets();
  void reserveTheRest();
  Error appendFlags(ArrayRef<std::string> Words, StringRef Base);
  std::vector<const DatabaseEntry *> entriesWithin(StringRef Path) const;
  const DatabaseEntry &nearestEntry(StringRef File) const;
  bool isExcluded(StringRef File) {
    const bool Excluded = Request.IsExcluded && Request.IsExcluded(File);
    AnyExcluded |= Excluded;
    return Excluded;
  }

  const ProjectRequest &Request;
  const std::string Directory;
  std::vector<DatabaseEntry> Entries;
  /// The real path of each entry's file.
  std::vector<std::string> RealFiles;
  std::set<const DatabaseEntry *> Added;
  std::vector<std::string> UnknownFlags;
  bool AnyExcluded = false;
  Project Result;
};

Error ProjectLoader::openDatabase(const std::string &Path) {
  if (Error E = readDatabase(Path).moveInto(Entries))
    return E;
  RealFiles.clear();
  for (const DatabaseEntry &Entry : Entries)
    RealFiles.push_back(realPath(Entry.File));
  Result.Database = Path;
  return Error::success();
}

Error ProjectLoader::findDatabase(ArrayRef<std::string> Paths) {
  if (!Request.Database.empty()) {
    std::string Path = text::resolvePath(Request.Database, Directory);
    if (sys::fs::is_directory(Path))
      Path = text::resolvePath(DatabaseName, Path);
    if (!sys::fs::exists(Path))
      return createStringError(
          "there is no compile database at '" + Twine(Path) +
          "'; configure CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or "
          "build with 'bear -- make'");
    if (Error E = openDatabase(Path))
      return E;
    if (Entries.empty())
      return createStringError("'" + Twine(Path) +
                               "' lists no C, C++ or CUDA sources");
    return Error::success();
  }
  if (!Request.Flags.empty())
    return Error::success();

  StringRef Start = Paths.front();
  if (!sys::fs::is_directory(Start))
    Start = sys::path::parent_path(Start);
  for (const std::string &Folder : enclosingDirectories(Start)) {
    // Folders such as /home and /tmp hold other projects, not this one.
    if (StringRef(Folder).count('/') < 2 && Folder != Start &&
        !sys::fs::exists(Folder + "/" + DatabaseName) &&
        !sys::fs::exists(Folder + "/CMakeLists.txt"))
      break;
    std::optional<std::string> Path = findDatabaseIn(Folder);
    if (!Path)
      continue;
    if (Error E = openDatabase(*Path))
      return E;
    if (any_of(Paths, [&](StringRef P) {
          return isHeader(P) || !entriesWithin(P).empty();
        }))
      return Error::success();
  }
  // A database that knows none of the sources is some other build's.
  Entries.clear();
  Result.Database.clear();
  return Error::success();
}

std::vector<const DatabaseEntry *>
ProjectLoader::entriesWithin(StringRef Path) const {
  const std::string Real = realPath(Path);
  std::vector<const DatabaseEntry *> Found;
  for (std::size_t I = 0; I < Entries.size(); ++I)
    if (text::isWithin(RealFiles[I], Real) ||
        text::isWithin(Entries[I].File, Path))
      Found.push_back(&Entries[I]);
  return Found;
}

/// One in the same language if possible, and then the closest in the tree.
const DatabaseEntry &ProjectLoader::nearestEntry(StringRef File) const {
  const Language Lang = languageOfSource(File).value_or(Language::Cuda);
  auto Closeness = [&](const DatabaseEntry &Entry) {
    return std::pair(languageOfSource(Entry.File) == Lang,
                     std::ranges::mismatch(File, Entry.File).in1);
  };
  return *std::ranges::max_element(Entries, {}, Closeness);
}

Error ProjectLoader::addEntry(const DatabaseEntry &Entry) {
  if (!Added.insert(&Entry).second || isExcluded(Entry.File))
    return Error::success();
  Expected<CompileCommand> Command =
      translateEntry(Entry, Request.RemovedFlags, UnknownFlags);
  if (!Command)
    return Command.takeError();
  Result.Commands.push_back(std::move(*Command));
  return Error::success();
}

Error ProjectLoader::addFile(const std::string &Path) {
  if (isExcluded(Path))
    return Error::success();
  const std::vector<const DatabaseEntry *> Own = entriesWithin(Path);
  for (const DatabaseEntry *Entry : Own)
    if (Error E = addEntry(*Entry))
      return E;
  if (!Own.empty())
    return Error::success();

  CompileCommand Command;
  if (!Entries.empty()) {
    const DatabaseEntry &Nearest = nearestEntry(Path);
    if (Error E = translateEntry(Nearest, Request.RemovedFlags, UnknownFlags)
                      .moveInto(Command))
      return E;
    Command.Targets.clear();
    Result.Notes.push_back("'" + Path +
                           "' is not in the compile database, so it takes the "
                           "flags of '" +
                           Nearest.File + "'");
  }
  Command.File = Path;
  Command.Lang = languageOfSource(Path).value_or(Language::Cuda);
  Result.Commands.push_back(std::move(Command));
  return Error::success();
}

Error ProjectLoader::addDirectory(const std::string &Path) {
  const std::vector<const DatabaseEntry *> Listed = entriesWithin(Path);
  for (const DatabaseEntry *Entry : Listed)
    if (Error E = addEntry(*Entry))
      return E;
  if (!Listed.empty())
    return Error::success();
  Expected<std::vector<std::string>> Sources = findSources(Path);
  if (!Sources)
    return Sources.takeError();
  for (const std::string &Source : *Sources)
    if (Error E = addFile(Source))
      return E;
  return Error::success();
}

/// A header's templates and inline functions have code only where they are
/// used, so it is checked through the sources that name it.
Error ProjectLoader::addHeader(const std::string &Path) {
  if (isExcluded(Path))
    return Error::success();
  bool IsUsed = false;
  for (const DatabaseEntry &Entry : Entries) {
    if (!mentions(Entry.File, Path))
      continue;
    IsUsed = true;
    if (Error E = addEntry(Entry))
      return E;
  }
  return IsUsed ? Error::success() : addFile(Path);
}

Error ProjectLoader::addPath(const std::string &Path) {
  sys::fs::file_status Status;
  if (std::error_code Code = sys::fs::status(Path, Status))
    return createStringError("cannot read '" + Twine(Path) +
                             "': " + Code.message());
  if (sys::fs::is_directory(Status))
    return addDirectory(Path);
  if (sys::path::filename(Path) == DatabaseName)
    return createStringError("'" + Twine(Path) +
                             "' is a compile database; pass it with -p");
  if (isHeader(Path))
    return addHeader(Path);
  // A build may hold an empty placeholder, but nobody means to check one.
  if (sys::fs::is_regular_file(Status) && Status.getSize() == 0)
    return createStringError("'" + Twine(Path) + "' is empty");
  return addFile(Path);
}

void ProjectLoader::reserveTheRest() {
  std::vector<std::string> Unknown;
  for (const DatabaseEntry &Entry : Entries)
    if (!Added.contains(&Entry) && !isExcluded(Entry.File))
      if (std::optional<CompileCommand> Command = expectedToOptional(
              translateEntry(Entry, Request.RemovedFlags, Unknown)))
        Result.Reserve.push_back(std::move(*Command));
}

Error ProjectLoader::keepTargets() {
  if (Request.Targets.empty())
    return Error::success();
  if (Result.Database.empty())
    return createStringError("--target needs a compile database: -p BUILD");
  std::set<std::string> Unseen(Request.Targets.begin(), Request.Targets.end());
  for (CompileCommand &Command : std::exchange(Result.Commands, {})) {
    // The entry of a database has at most one target.
    const std::string Target = join(Command.Targets, "");
    Unseen.erase(Target);
    if (!is_contained(Request.Targets, Target))
      Result.Reserve.push_back(std::move(Command));
    else if (sys::fs::exists(Command.File))
      Result.Commands.push_back(std::move(Command));
    else
      Result.Notes.push_back("'" + Command.File +
                             "' is left out until the build has generated it");
  }
  auto NoneOf = [](const auto &Targets) {
    return "there is no source of the target '" + join(Targets, "', '") +
           "' to check";
  };
  if (Result.Commands.empty())
    return createStringError(NoneOf(Request.Targets));
  if (!Unseen.empty())
    Result.Notes.push_back(NoneOf(Unseen));
  return Error::success();
}

Error ProjectLoader::appendFlags(ArrayRef<std::string> Words, StringRef Base) {
  // A command that was pasted whole starts with its compiler.
  const bool IsNvcc = !Words.empty() && sys::path::stem(Words[0]) == "nvcc";
  Expected<TranslatedFlags> Flags =
      translateFlags(Words.drop_front(IsNvcc ? 1 : 0), {Base.str(), IsNvcc});
  if (!Flags)
    return Flags.takeError();
  append_range(UnknownFlags, Flags->Unknown);
  append_range(UnknownFlags, Flags->Inputs);
  for (CompileCommand &Command :
       concat<CompileCommand>(Result.Commands, Result.Reserve)) {
    append_range(Command.Flags, Flags->Flags);
    Command.Lang = Flags->Lang.value_or(Command.Lang);
    if (!Flags->Architectures.empty())
      Command.Architectures = Flags->Architectures;
    Command.UsesNvcc |= IsNvcc || Flags->HostIsClang;
    Command.UsesClang |= Flags->HostIsClang;
    if (!Flags->CudaPath.empty())
      Command.CudaPath = Flags->CudaPath;
  }
  return Error::success();
}

Expected<Project> ProjectLoader::load() {
  std::vector<std::string> Paths;
  for (const std::string &Path : Request.Paths)
    Paths.push_back(text::resolvePath(Path, Directory));
  if (Paths.empty())
    Paths.push_back(Request.Database.empty() ? Directory : "/");
  if (Error E = findDatabase(Paths))
    return E;
  for (const std::string &Path : Paths)
    if (Error E = addPath(Path))
      return E;
  if (Result.Commands.empty())
    return createStringError(
        AnyExcluded ? "every source file is excluded"
                    : "found no .cu, .maca, .cpp or .c files in '" +
                          join(Paths, "', '") + "'");
  reserveTheRest();
  if (Error E = keepTargets())
    return E;

  if (Error E = appendFlags(
          Request.ExtraFlags,
          text::resolvePath(Request.ExtraFlagsDirectory, Directory)))
    return E;
  if (Error E = appendFlags(Request.AddedFlags, Directory))
    return E;
  if (Error E = appendFlags(Request.Flags, Directory))
    return E;
  mergeRepeats(Result.Commands);
  mergeRepeats(Result.Reserve);
  const std::set<std::string> Unknown(UnknownFlags.begin(), UnknownFlags.end());
  if (!Unknown.empty())
    Result.Notes.push_back("ignored unknown compiler arguments: " +
                           join(Unknown, " "));
  return std::move(Result);
}

} // namespace

Expected<Project> loadProject(const ProjectRequest &Request) {
  SmallString<256> Current;
  if (std::error_code Code = sys::fs::current_path(Current))
    return createStringError("cannot find the working directory: " +
                             Twine(Code.message()));
  return ProjectLoader(Request, text::resolvePath(Request.Directory, Current))
      .load();
}

} // namespace umguard
