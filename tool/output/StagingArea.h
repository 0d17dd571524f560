// The temporary files in which new text waits to replace the old.

#ifndef UMGUARD_TOOL_OUTPUT_STAGINGAREA_H
#define UMGUARD_TOOL_OUTPUT_STAGINGAREA_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"

#include <system_error>

namespace umguard::tool {

/// Makes files such as `main.cu.umguard-3fa9c1`, and removes those that a
/// killed run left behind. A run holds a shared lock on each directory in which
/// it stages, so such files in a directory that nobody has locked are
/// abandoned.
class StagingArea {
public:
  StagingArea() = default;
  StagingArea(const StagingArea &) = delete;
  StagingArea &operator=(const StagingArea &) = delete;
  ~StagingArea();

  /// Removes the abandoned files of `Directory`, and then locks it.
  void enter(llvm::StringRef Directory);

  /// Opens a new file beside `Target`, which is absolute. The caller closes it,
  /// and renames or removes it.
  std::error_code create(llvm::StringRef Target, int &FD,
                         llvm::SmallVectorImpl<char> &Path);

private:
  /// The descriptor that holds the lock of each directory.
  llvm::StringMap<int> Locks;
};

} // namespace umguard::tool

#endif
