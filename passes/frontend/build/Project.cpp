#include "passes/frontend/build/Project.h"

#include "passes/frontend/build/CompileDatabase.h"
#include "passes/frontend/build/DatabaseSearch.h"
#include "passes/frontend/build/Dependencies.h"
#include "passes/frontend/build/Flags.h"
#include "passes/frontend/build/SourceSearch.h"
#include "passes/frontend/build/VisualStudio.h"
#include "passes/text/Paths.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <list>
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
                    C.UsesClang, C.CudaPath, C.System, C.Sysroot);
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
    Merged.back().LinkedTargets.merge(Command.LinkedTargets);
    for (std::string &Target : Command.Targets)
      if (!is_contained(Merged.back().Targets, Target))
        Merged.back().Targets.push_back(std::move(Target));
  }
  Commands = std::move(Merged);
}

/// The top of a build's sources. Empty if that is a folder such as /home, which
/// holds other projects too.
std::string sourceRootOf(const Database &Build) {
  if (!Build.SourceRoot.empty())
    return Build.SourceRoot;
  StringRef Root = sys::path::parent_path(Build.Path);
  for (const DatabaseEntry &Entry : Build.Entries)
    while (!text::isWithin(Entry.File, Root) && Root.count('/') > 1 &&
           !sys::fs::exists(Root + "/.git"))
      Root = sys::path::parent_path(Root);
  return Root.count('/') > 1 ? Root.str() : "";
}

/// An entry, with what is known of it here.
struct ListedEntry : DatabaseEntry {
  const Database *Build;
  std::string RealFile;
};

class ProjectLoader {
public:
  /// The request's directory is absolute.
  explicit ProjectLoader(const ProjectRequest &Request)
      : Request(Request), Directory(Request.Directory) {}

  Expected<Project> load();

private:
  Error openDatabase(const std::string &Path);
  Error openNamedBuilds(std::vector<std::string> &Paths);
  Error findDatabase(ArrayRef<std::string> Paths);
  Error addPath(const std::string &Path);
  Error addDirectory(const std::string &Path);
  Error addHeader(const std::string &Path);
  Error addFile(const std::string &Path);
  Error addEntry(const ListedEntry &Entry);
  Error keepTargets();
  void reserveTheRest();
  void reserveDependencies(std::vector<std::string> OwnPaths);
  void reserveUnlisted(ArrayRef<std::string> Paths);
  Expected<CompileCommand> borrowCommand(const std::string &Path,
                                         std::vector<std::string> &Unknown);
  Error appendFlags(ArrayRef<std::string> Words, StringRef Base);
  std::vector<const ListedEntry *> entriesWithin(StringRef Path) const;
  const ListedEntry &nearestEntry(StringRef File) const;
  bool isExcluded(StringRef File) {
    const bool Excluded = Request.IsExcluded && Request.IsExcluded(File);
    AnyExcluded |= Excluded;
    return Excluded;
  }

  const ProjectRequest &Request;
  const std::string Directory;
  std::list<Database> Builds;
  std::vector<ListedEntry> Entries;
  std::set<const ListedEntry *> Added;
  std::vector<std::string> UnknownFlags;
  bool AnyExcluded = false;
  Project Result;
};

Error ProjectLoader::openDatabase(const std::string &Path) {
  Expected<std::vector<Database>> Opened = openBuild(Path, Request);
  if (!Opened)
    return Opened.takeError();
  for (Database &Each : *Opened) {
    const Database &Build = Builds.emplace_back(std::move(Each));
    for (const DatabaseEntry &Entry : Build.Entries)
      Entries.push_back({Entry, &Build, realPath(Entry.File)});
  }
  Result.Databases.push_back(Opened->size() == 1 &&
                                     sys::fs::exists(Builds.back().Path)
                                 ? Builds.back().Path
                                 : Path);
  return Error::success();
}

/// Takes Visual Studio's files out of `Paths`.
Error ProjectLoader::openNamedBuilds(std::vector<std::string> &Paths) {
  std::vector<std::string> Named = Request.Databases;
  append_range(Named, make_filter_range(Paths, isVisualStudioFile));
  std::erase_if(Paths, isVisualStudioFile);
  for (const std::string &Name : Named) {
    const std::string Path = text::resolvePath(Name, Directory);
    const std::size_t Before = Entries.size();
    if (Error E = openDatabase(Path))
      return E;
    if (Entries.size() == Before)
      return createStringError("'" + Twine(Path) +
                               "' lists no C, C++ or CUDA sources");
  }
  return Error::success();
}

Error ProjectLoader::findDatabase(ArrayRef<std::string> Paths) {
  StringRef Start = Paths.front();
  if (!sys::fs::is_directory(Start))
    Start = sys::path::parent_path(Start);
  for (const std::string &Folder : enclosingDirectories(Start)) {
    // Folders such as /home and /tmp hold other projects, not this one.
    if (StringRef(Folder).count('/') < 2 && Folder != Start &&
        !sys::fs::exists(Folder + "/" + DatabaseName) &&
        !sys::fs::exists(Folder + "/CMakeLists.txt"))
      break;
    const std::string Path = findBuildIn(Folder);
    if (Path.empty())
      continue;
    if (Error E = openDatabase(Path))
      return E;
    if (any_of(Paths, [&](StringRef P) {
          return isHeader(P) || !entriesWithin(P).empty();
        }))
      break;
    // A database that knows none of the sources is some other build's.
    Entries.clear();
    Builds.clear();
    Result.Databases.clear();
  }
  return Error::success();
}

std::vector<const ListedEntry *>
ProjectLoader::entriesWithin(StringRef Path) const {
  const std::string Real = realPath(Path);
  std::vector<const ListedEntry *> Found;
  for (const ListedEntry &Entry : Entries)
    if (text::isWithin(Entry.RealFile, Real) ||
        text::isWithin(Entry.File, Path))
      Found.push_back(&Entry);
  return Found;
}

/// One in the same language if possible, and then the closest in the tree.
const ListedEntry &ProjectLoader::nearestEntry(StringRef File) const {
  const Language Lang = languageOfSource(File).value_or(Language::Cuda);
  auto Closeness = [&](const DatabaseEntry &Entry) {
    return std::pair(languageOfSource(Entry.File) == Lang,
                     std::ranges::mismatch(File, Entry.File).in1);
  };
  return *std::ranges::max_element(Entries, {}, Closeness);
}

Error ProjectLoader::addEntry(const ListedEntry &Entry) {
  if (!Added.insert(&Entry).second || isExcluded(Entry.File))
    return Error::success();
  Expected<CompileCommand> Command =
      translateEntry(Entry, *Entry.Build, Request.RemovedFlags, UnknownFlags);
  if (!Command)
    return Command.takeError();
  Result.Commands.push_back(std::move(*Command));
  return Error::success();
}

Error ProjectLoader::addFile(const std::string &Path) {
  if (isExcluded(Path))
    return Error::success();
  const std::vector<const ListedEntry *> Own = entriesWithin(Path);
  for (const ListedEntry *Entry : Own)
    if (Error E = addEntry(*Entry))
      return E;
  if (!Own.empty())
    return Error::success();

  if (!Entries.empty())
    Result.Notes.push_back("'" + Path +
                           "' is not in the compile database, so it takes the "
                           "flags of '" +
                           nearestEntry(Path).File + "'");
  return borrowCommand(Path, UnknownFlags)
      .moveInto(Result.Commands.emplace_back());
}

Expected<CompileCommand>
ProjectLoader::borrowCommand(const std::string &Path,
                             std::vector<std::string> &Unknown) {
  CompileCommand Command;
  if (!Entries.empty()) {
    const ListedEntry &Nearest = nearestEntry(Path);
    if (Error E = translateEntry(Nearest, *Nearest.Build, Request.RemovedFlags,
                                 Unknown)
                      .moveInto(Command))
      return E;
    Command.Targets.clear();
  }
  Command.File = Path;
  Command.Lang = languageOfSource(Path).value_or(Language::Cuda);
  return Command;
}

Error ProjectLoader::addDirectory(const std::string &Path) {
  const std::vector<const ListedEntry *> Listed = entriesWithin(Path);
  for (const ListedEntry *Entry : Listed)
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
  for (const ListedEntry &Entry : Entries) {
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
  for (const ListedEntry &Entry : Entries)
    if (!Added.contains(&Entry) || isExcluded(Entry.File))
      if (std::optional<CompileCommand> Command =
              expectedToOptional(translateEntry(Entry, *Entry.Build,
                                                Request.RemovedFlags, Unknown)))
        (isExcluded(Entry.File) ? Result.Excluded : Result.Reserve)
            .push_back(std::move(*Command));
}

/// A framework that is built along is read as far as the user's code calls it.
void ProjectLoader::reserveDependencies(std::vector<std::string> OwnPaths) {
  for (const Database &Build : Builds)
    OwnPaths.push_back(sourceRootOf(Build));
  const std::set<std::string> Foreign =
      findDependencies(Result.Commands, OwnPaths);
  if (Foreign.empty())
    return;
  for (CompileCommand &Command : std::exchange(Result.Commands, {})) {
    const bool IsForeign =
        any_of(Foreign, std::bind_front(text::isWithin, Command.File));
    (IsForeign ? Result.Reserve : Result.Commands)
        .push_back(std::move(Command));
  }
  Result.Notes.push_back("these projects are checked only as far as yours "
                         "calls them, unless you name them too: '" +
                         join(Foreign, "', '") + "'");
}

/// A build may compile CUDA by rules of its own, of which its database knows
/// nothing. Such a source joins a program that needs it.
void ProjectLoader::reserveUnlisted(ArrayRef<std::string> Paths) {
  std::set<std::string> Known, Roots;
  for (const ListedEntry &Entry : Entries)
    Known.insert(Entry.RealFile);
  for (const CompileCommand &Command : Result.Commands)
    Known.insert(realPath(Command.File));
  for (const Database &Build : Builds)
    Roots.insert(sourceRootOf(Build));
  Roots.erase("");
  std::vector<std::string> Unknown;
  for (const std::string &Root : Roots)
    for (const std::string &File : expectedToOptional(findSources(Root))
                                       .value_or(std::vector<std::string>())) {
      if (!hasDeviceSide(*languageOfSource(File)) || isExcluded(File) ||
          !Known.insert(realPath(File)).second ||
          none_of(Paths, std::bind_front(text::isWithin, File)))
        continue;
      if (auto Command = expectedToOptional(borrowCommand(File, Unknown))) {
        Command->IsUnlisted = true;
        Result.Reserve.push_back(std::move(*Command));
      }
    }
}

Error ProjectLoader::keepTargets() {
  if (Request.Targets.empty())
    return Error::success();
  if (Result.Databases.empty())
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
    if (!Flags->Sysroot.empty())
      Command.Sysroot = Flags->Sysroot;
    Command.System = std::max(Command.System, Flags->System);
  }
  return Error::success();
}

Expected<Project> ProjectLoader::load() {
  std::vector<std::string> Paths;
  for (const std::string &Path : Request.Paths)
    Paths.push_back(text::resolvePath(Path, Directory));
  if (Error E = openNamedBuilds(Paths))
    return E;
  if (Paths.empty())
    Paths.push_back(Builds.empty() ? Directory : "/");
  if (Builds.empty() && Request.Flags.empty())
    if (Error E = findDatabase(Paths))
      return E;
  for (const Database &Build : Builds)
    append_range(Result.Notes, Build.Notes);
  for (const std::string &Path : Paths)
    if (Error E = addPath(Path))
      return E;
  if (Result.Commands.empty())
    return createStringError(
        AnyExcluded ? "every source file is excluded"
                    : "found no .cu, .maca, .cpp or .c files in '" +
                          join(Paths, "', '") + "'");
  reserveTheRest();
  reserveUnlisted(Paths);
  if (Request.Targets.empty())
    reserveDependencies(Paths);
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
  // Often only some commands of a build tell which system it is for.
  TargetSystem System = TargetSystem::Unnamed;
  for (const CompileCommand &Command : Result.Commands)
    System = std::max(System, Command.System);
  for (CompileCommand &Command :
       concat<CompileCommand>(Result.Commands, Result.Reserve))
    if (Command.System == TargetSystem::Unnamed)
      Command.System = System;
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
  ProjectRequest Absolute = Request;
  Absolute.Directory = text::resolvePath(Request.Directory, Current);
  return ProjectLoader(Absolute).load();
}

} // namespace umguard
