// What CMake's build folder knows and its compile database leaves out.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_CMAKETREE_H
#define UMGUARD_PASSES_FRONTEND_BUILD_CMAKETREE_H

#include "passes/frontend/build/Database.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace umguard::frontend {

/// CMake puts a target's objects in NAME.dir, and Meson in NAME.p.
std::optional<std::string> targetOfObject(llvm::StringRef Path);

/// In a folder that CMake did not make, every answer is empty.
class CMakeTree {
public:
  explicit CMakeTree(llvm::StringRef Folder);

  /// A value in `CMakeCache.txt`.
  llvm::StringRef setting(llvm::StringRef Name) const;
  bool isForAarch64() const;
  /// FindCUDA compiles each `.cu` file by a script, which no database lists.
  /// The paths are those of the machine that configured the build.
  std::vector<DatabaseEntry> findCudaEntries() const;
  /// From the link steps of Makefiles or of Ninja.
  TargetLinks links() const;

private:
  std::vector<std::string> targetFolders() const;

  std::string Folder;
  std::string Cache;
};

} // namespace umguard::frontend

#endif
