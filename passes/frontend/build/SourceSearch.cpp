#include "passes/frontend/build/SourceSearch.h"

#include "passes/frontend/build/CompileCommand.h"
#include "passes/frontend/build/PathMap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <deque>
#include <set>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// Visits directories breadth first and in a stable order, each once.
class DirectoryWalk {
public:
  void add(const std::string &Directory) {
    if (isNew(Directory))
      Queue.push_back(Directory);
  }
  bool isDone() const { return Queue.empty(); }
  const std::string &current() const { return Queue.front(); }

  /// Moves on, and gives the files of the directory that was current.
  ErrorOr<std::vector<std::string>> advance() {
    std::error_code Code;
    sys::fs::directory_iterator It(current(), Code), End;
    Queue.pop_front();
    std::vector<std::string> Files, Folders;
    for (; It != End && !Code; It.increment(Code)) {
      const bool IsFolder = It->type() != sys::fs::file_type::regular_file &&
                            sys::fs::is_directory(It->path());
      if (!sys::path::filename(It->path()).starts_with("."))
        (IsFolder ? Folders : Files).push_back(It->path());
    }
    if (Code)
      return Code;
    sort(Folders);
    for (const std::string &Folder : Folders)
      add(Folder);
    sort(Files);
    return Files;
  }
  void skip() { Queue.pop_front(); }

  bool isNew(const std::string &Path) {
    sys::fs::UniqueID Id;
    return sys::fs::getUniqueID(Path, Id) || Seen.insert(Id).second;
  }

private:
  std::deque<std::string> Queue;
  std::set<sys::fs::UniqueID> Seen;
};

bool isBuildTree(StringRef Directory) {
  return sys::path::filename(Directory) == "CMakeFiles" ||
         sys::fs::exists(Directory + "/CMakeCache.txt");
}

bool belongsToToolkit(StringRef Header) {
  return any_of(
      std::initializer_list<StringRef>{
          "cuda", "thrust/", "cub/", "cublas", "cufft", "curand", "cusolver",
          "cusparse", "cooperative_groups", "mma.", "nvtx3/", "nvrtc", "npp"},
      [&](StringRef Prefix) { return Header.starts_with(Prefix); });
}

/// The folders around `Source`, outwards, that belong to its project. Outside a
/// repository, that ends at the working directory, or else one folder up.
std::vector<std::string> projectFolders(StringRef Source) {
  std::vector<std::string> Folders =
      enclosingDirectories(sys::path::parent_path(Source));
  SmallString<256> Current;
  if (sys::fs::current_path(Current) ||
      !sys::fs::exists(Folders.back() + "/.git")) {
    const auto Here = find(Folders, Current.str());
    const std::size_t Depth =
        Here == Folders.end() ? 0 : Here - Folders.begin();
    Folders.resize(
        std::min(Folders.size(), std::max<std::size_t>(Depth + 1, 2)));
  }
  // Folders such as /home and /tmp hold other projects, not this one.
  while (Folders.size() > 1 && StringRef(Folders.back()).count('/') < 2 &&
         Folders.back() != Current)
    Folders.pop_back();
  return Folders;
}

} // namespace

Expected<std::vector<std::string>> findSources(StringRef Directory) {
  std::vector<std::string> Sources;
  DirectoryWalk Walk;
  for (Walk.add(Directory.str()); !Walk.isDone();) {
    const std::string Current = Walk.current();
    if (Current != Directory && isBuildTree(Current)) {
      Walk.skip();
      continue;
    }
    ErrorOr<std::vector<std::string>> Files = Walk.advance();
    if (!Files)
      return createStringError("cannot read '" + Twine(Current) +
                               "': " + Files.getError().message());
    for (const std::string &File : *Files)
      if (languageOfSource(File) && Walk.isNew(File))
        Sources.push_back(File);
  }
  sort(Sources);
  return Sources;
}

std::vector<std::string> newestFirst(std::vector<std::string> Paths) {
  auto Age = [](const std::string &Path) {
    sys::fs::file_status Status;
    return sys::fs::status(Path, Status) ? sys::TimePoint<>()
                                         : Status.getLastModificationTime();
  };
  sort(Paths);
  std::ranges::stable_sort(Paths, std::greater(), Age);
  return Paths;
}

std::vector<std::string> enclosingDirectories(StringRef Directory) {
  std::vector<std::string> Result;
  for (; !Directory.empty(); Directory = sys::path::parent_path(Directory)) {
    Result.push_back(Directory.str());
    if (sys::fs::exists(Directory + "/.git"))
      break;
  }
  return Result;
}

std::vector<std::string> findIncludeDirectories(StringRef Header,
                                                StringRef Source) {
  const std::string Name =
      sys::path::convert_to_slash(Header, sys::path::Style::windows);
  std::vector<std::string> Found;
  DirectoryWalk Walk;
  unsigned Budget = 3000;
  for (const std::string &Root : projectFolders(Source)) {
    for (Walk.add(Root); !Walk.isDone() && Budget > 0; --Budget) {
      const std::string Folder = Walk.current();
      if (sys::fs::is_regular_file(asOnDisk(Folder + "/" + Name)))
        Found.push_back(Folder);
      Walk.advance();
    }
    if (!Found.empty())
      break;
  }
  return Found;
}

std::string adviseOnMissingHeader(StringRef Header, StringRef Source) {
  if (const auto Found = findIncludeDirectories(Header, Source); !Found.empty())
    return "add -I after '--' for one of '" + join(Found, "', '") + "'";
  if (belongsToToolkit(Header))
    return "it seems to be part of the CUDA toolkit: name a toolkit that has "
           "it with --cuda-path=DIR, or add -I DIR after '--'";
  return "add -I DIR after '--' for the directory that holds it; if the build "
         "generates it, build first";
}

} // namespace umguard::frontend
