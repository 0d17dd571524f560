// The files that the parser sees, and a record of which ones it looked at.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_FILESTORE_H
#define UMGUARD_PASSES_FRONTEND_PARSE_FILESTORE_H

#include "passes/frontend/parse/Unit.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace umguard::frontend {

/// A fingerprint for each path that was looked up. A path where nothing was
/// found counts too, since a new file there might hide another. A path that
/// ends in a slash stands for the list of a directory's entries.
using Dependencies = std::map<std::string, std::uint64_t>;

struct StoredFile {
  llvm::ErrorOr<llvm::vfs::Status> Status = std::error_code();
  /// Why it cannot be read, if it exists.
  std::string Problem;
  /// Of the content, or of the size, times and inode of an installed file.
  std::uint64_t Fingerprint = 0;

private:
  friend class FileStore;
  /// Absent if the parser is to read the disk.
  std::optional<std::string> Text;
  /// The user's text is adapted to Clang only when a parse asks for it.
  bool NeedsAdapting = false;
};

/// Looks at each path once, so that all parses see the same files even while
/// they are being edited. Safe to share between threads.
class FileStore {
public:
  /// Files below `InstalledRoots` are taken to be plain text fit for Clang.
  FileStore(const Overlay &Files, std::vector<std::string> InstalledRoots);

  const StoredFile &get(llvm::StringRef Path);
  /// What the parser reads for `Path`. Null if it reads the disk, or nothing.
  const std::string *text(llvm::StringRef Path);
  bool isCurrent(const Dependencies &Recorded);

private:
  StoredFile &lookUp(llvm::StringRef Path);
  StoredFile load(llvm::StringRef Path) const;
  const std::string *findOverlay(llvm::StringRef Path,
                                 const StoredFile &File) const;

  const Overlay Files;
  std::map<llvm::sys::fs::UniqueID, const std::string *> FilesById;
  const std::vector<std::string> InstalledRoots;
  /// Our own headers, and the overlaid files that the disk lacks.
  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> Memory;
  std::mutex Lock;
  llvm::StringMap<StoredFile> Loaded;
};

/// A file system over `Store` for one thread, which notes in `Record` all that
/// it is asked. `Preamble` is the content of the file at `PreamblePath`. The
/// texts in `Amended` replace stored ones of the same size. With
/// `WindowsPaths`, a file is also found as Windows would find it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeFileView(FileStore &Store, Dependencies &Record, llvm::StringRef Preamble,
             const Overlay &Amended, bool WindowsPaths = false);

inline constexpr llvm::StringLiteral PreamblePath = "/<umguard>/preamble.pch";

} // namespace umguard::frontend

#endif
