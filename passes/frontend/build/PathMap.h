// Where the paths of a build that was configured elsewhere are on this machine:
// on a board, in a container, or on Windows.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_PATHMAP_H
#define UMGUARD_PASSES_FRONTEND_BUILD_PATHMAP_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace umguard::frontend {

/// Whether it starts with a drive letter, or names a network share.
bool isWindowsPath(llvm::StringRef Path);

/// The file that Windows would open for an absolute path, in which backslashes
/// part folders and letter case does not count.
std::string asOnDisk(llvm::StringRef Path);

class PathMap {
public:
  /// What lies below `From` there lies below `To` here.
  struct Rule {
    std::string From, To;
  };

  /// Paths are read as on Windows, and `C:` is `/mnt/c`, as in WSL.
  bool IsWindows = false;

  /// Of the rules that fit a path, the one with the longest `From` applies.
  void add(llvm::StringRef From, llvm::StringRef To);

  /// The absolute path here. A relative one starts at `Base`, which is local.
  std::string locate(llvm::StringRef Spelt, llvm::StringRef Base) const;

  /// If most of `Files` are not found: the rule that finds the most of them
  /// below one of `Homes`. For `/home/nvidia/app/src/a.cu`, and a home that has
  /// `src/a.cu`, it leads from `/home/nvidia/app` to that home.
  std::optional<Rule> infer(llvm::ArrayRef<std::string> Files,
                            llvm::ArrayRef<std::string> Homes) const;

private:
  std::vector<Rule> Rules;
};

} // namespace umguard::frontend

#endif
