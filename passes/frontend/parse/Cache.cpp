#include "passes/frontend/parse/Cache.h"

#include "passes/frontend/parse/Archive.h"
#include "passes/frontend/parse/BuiltinHeaders.h"

#include "clang/Basic/Version.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

#include <sys/mman.h>

using namespace llvm;

// An entry is a checksum of the rest, and then the data, the key, the facts and
// the inputs.

namespace umguard {

std::string defaultCacheDirectory() {
  if (auto Chosen = sys::Process::GetEnv("UMGUARD_CACHE_DIR"))
    return *Chosen;
  SmallString<256> Path;
  return sys::path::cache_directory(Path) ? (Path + "/umguard").str() : "";
}

namespace frontend {
namespace {

std::uint64_t checksum(StringRef Bytes) {
  return xxh3_64bits(arrayRefFromStringRef(Bytes));
}

std::optional<Artifact> decode(std::unique_ptr<MemoryBuffer> File,
                               StringRef Key) {
  ArchiveReader Read(File->getBuffer());
  std::uint64_t Sum = 0;
  Read(Sum);
  if (Sum != checksum(File->getBuffer().substr(sizeof(Sum))))
    return std::nullopt;
  Artifact Entry;
  StringRef StoredKey;
  std::size_t Count = 0;
  Read(Entry.Data, StoredKey, Entry.Facts, Count);
  if (StoredKey != Key)
    return std::nullopt;
  for (; Count > 0; --Count) {
    StringRef Path;
    std::uint64_t Fingerprint = 0;
    Read(Path, Fingerprint);
    Entry.Inputs.emplace_hint(Entry.Inputs.end(), Path, Fingerprint);
  }
  Entry.Storage = std::move(File);
  return Entry;
}

std::string encode(const Artifact &Entry, StringRef Key) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  ArchiveWriter Write(Out);
  Write(Entry.Data, Key, Entry.Facts, Entry.Inputs.size());
  for (const auto &[Path, Fingerprint] : Entry.Inputs)
    Write(Path, Fingerprint);
  return Bytes;
}

} // namespace

void Artifact::setData(StringRef Bytes) {
  Storage = MemoryBuffer::getMemBufferCopy(Bytes);
  Data = Storage->getBuffer();
}

// LLVM's `dontNeedIfMmap` calls posix_madvise, which glibc ignores.
void Artifact::pageOut() const {
  if (Storage->getBufferKind() == MemoryBuffer::MemoryBuffer_MMap)
    madvise(const_cast<char *>(Storage->getBufferStart()),
            Storage->getBufferSize(), MADV_DONTNEED);
}

Cache::~Cache() {
  if (!HasGrown)
    return;
  CachePruningPolicy Policy;
  Policy.Interval = std::chrono::seconds(0);
  Policy.Expiration = std::chrono::days(30);
  Policy.MaxSizeBytes = MaxBytes;
  Policy.MaxSizeFiles = 20'000;
  Policy.MaxSizePercentageOfAvailableSpace = 0;
  pruneCache(Directory, Policy);
}

std::string Cache::key(ArrayRef<std::string> Parts) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  ArchiveWriter Write(Out);
  Write(frontendDigest(), clang::getClangFullVersion(), Parts);
  for (const char *Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    Write(sys::Process::GetEnv(Name).value_or(""));
  const XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return utohexstr(Hash.high64, /*LowerCase=*/true, /*Width=*/16) +
         utohexstr(Hash.low64, /*LowerCase=*/true, /*Width=*/16);
}

// LLVM's pruner deletes only files with this prefix.
std::string Cache::pathOf(StringRef Key) const {
  return Directory + "/llvmcache-" + Key.str();
}

std::optional<Artifact> Cache::load(StringRef Key, FileStore &Files) const {
  if (Directory.empty() || !sys::fs::is_regular_file(pathOf(Key)))
    return std::nullopt;
  auto File = MemoryBuffer::getFile(pathOf(Key), /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return std::nullopt;
  std::optional<Artifact> Entry = decode(std::move(*File), Key);
  if (!Entry || !Files.isCurrent(Entry->Inputs))
    return std::nullopt;
  return Entry;
}

void Cache::store(StringRef Key, const Artifact &Entry) {
  if (Directory.empty() ||
      sys::fs::create_directories(Directory, /*IgnoreExisting=*/true,
                                  sys::fs::all_all))
    return;
  const std::string Bytes = encode(Entry, Key);
  consumeError(writeToOutput(pathOf(Key), [&](raw_ostream &Out) {
    ArchiveWriter{Out}(checksum(Bytes));
    Out << Bytes;
    return Error::success();
  }));
  HasGrown = true;
}

} // namespace frontend
} // namespace umguard
