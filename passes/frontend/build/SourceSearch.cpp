#include "passes/frontend/build/SourceSearch.h"

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <deque>
#include <optional>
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

std::vector<std::string> enclosingDirectories(StringRef Directory) {
  std::vector<std::string> Result;
  for (; !Directory.empty(); Directory = sys::path::parent_path(Directory)) {
    Result.push_back(Directory.str());
    if (sys::fs::exists(Directory + "/.git"))
      break;
  }
  return Result;
}

std::optional<std::string> findIncludeDirectory(StringRef Header,
                                                StringRef Includer) {
  std::vector<std::string> Roots =
      enclosingDirectories(sys::path::parent_path(Includer));
  DirectoryWalk Walk;
  unsigned Budget = 3000;
  for (const std::string &Root : Roots) {
    // Folders such as /home and /tmp hold other projects, not this one.
    if (StringRef(Root).count('/') < 2 && Root != Roots.front())
      break;
    for (Walk.add(Root); !Walk.isDone() && Budget > 0; --Budget) {
      if (sys::fs::is_regular_file(Walk.current() + "/" + Header))
        return Walk.current();
      Walk.advance();
    }
  }
  return std::nullopt;
}

std::string adviseOnMissingHeader(StringRef Header, StringRef Includer) {
  if (auto Directory = findIncludeDirectory(Header, Includer)) {
    const std::string Quote = StringRef(*Directory).contains(' ') ? "'" : "";
    return "add -I" + Quote + *Directory + Quote + " after '--'";
  }
  if (belongsToToolkit(Header))
    return "it seems to be part of the CUDA toolkit: name a toolkit that has "
           "it with --cuda-path=DIR, or add -I DIR after '--'";
  return "add -I DIR after '--' for the directory that holds it; if the build "
         "generates it, build first";
}

} // namespace umguard::frontend
