// Compiled output on disk, valid for as long as the files that it came from.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_CACHE_H
#define UMGUARD_PASSES_FRONTEND_PARSE_CACHE_H

#include "passes/frontend/parse/FileStore.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBuffer.h"

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace umguard::frontend {

/// Bitcode or a precompiled header, with what is known about it.
struct Artifact {
  /// Aligned for Clang's and LLVM's readers. It lives in `Storage`.
  llvm::StringRef Data;
  std::shared_ptr<llvm::MemoryBuffer> Storage;
  /// What else its maker wants back, in a format of the maker's.
  std::string Facts;
  Dependencies Inputs;

  void setData(llvm::StringRef Bytes);
  /// Gives back the memory of a mapped file, until it is read again.
  void pageOut() const;
};

/// Entries appear by renaming and carry a checksum, so processes may share a
/// directory. A damaged entry is a miss, and a failure to write is ignored.
class Cache {
public:
  static constexpr std::uint64_t DefaultMaxBytes = std::uint64_t{1} << 30;

  /// With no directory, it holds nothing.
  explicit Cache(std::string Directory,
                 std::uint64_t MaxBytes = DefaultMaxBytes)
      : Directory(std::move(Directory)), MaxBytes(MaxBytes) {}
  /// Evicts the entries that were used longest ago, if it has added any.
  ~Cache();

  /// A name for `Parts`, this version of the frontend, and the environment.
  static std::string key(llvm::ArrayRef<std::string> Parts);

  /// Absent unless every input is still as it was.
  std::optional<Artifact> load(llvm::StringRef Key, FileStore &Files) const;
  void store(llvm::StringRef Key, const Artifact &Entry);

private:
  std::string pathOf(llvm::StringRef Key) const;

  const std::string Directory;
  const std::uint64_t MaxBytes;
  std::atomic<bool> HasGrown = false;
};

} // namespace umguard::frontend

#endif
