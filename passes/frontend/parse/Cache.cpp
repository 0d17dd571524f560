#include "passes/frontend/parse/Cache.h"

#include "passes/frontend/build/Toolchain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

// An entry is a checksum of the rest and then the data, the key, the facts and
// the inputs. Numbers have 64 bits, and a string or a list follows its length.

namespace umguard {

std::string defaultCacheDirectory() {
  if (auto Chosen = sys::Process::GetEnv("UMGUARD_CACHE_DIR"))
    return *Chosen;
  SmallString<256> Path;
  return sys::path::cache_directory(Path) ? (Path + "/umguard").str() : "";
}

namespace frontend {
namespace {

constexpr std::size_t ChecksumSize = sizeof(std::uint64_t);

void write(raw_ostream &Out, std::uint64_t Number) {
  support::endian::write(Out, Number, endianness::little);
}

void write(raw_ostream &Out, StringRef Text) {
  write(Out, Text.size());
  Out << Text;
}

std::uint64_t checksum(StringRef Bytes) {
  return xxh3_64bits(arrayRefFromStringRef(Bytes));
}

/// Changes whenever this program is rebuilt or replaced.
std::string programIdentity() {
  sys::fs::file_status Status;
  static int Anchor;
  sys::fs::status(sys::fs::getMainExecutable("", &Anchor), Status);
  return (clangVersion() + " " + Twine(Status.getSize()) + " " +
          Twine(Status.getLastModificationTime().time_since_epoch().count()))
      .str();
}

std::optional<Artifact> decode(std::unique_ptr<MemoryBuffer> File,
                               StringRef Key) {
  DataExtractor Reader(File->getBuffer(), /*IsLittleEndian=*/true, 0);
  DataExtractor::Cursor At(0);
  auto Number = [&] { return Reader.getU64(At); };
  auto Text = [&] { return Reader.getBytes(At, Number()); };
  Artifact Entry;
  bool IsIntact = Number() == checksum(File->getBuffer().substr(ChecksumSize));
  if (IsIntact) {
    Entry.Data = Text();
    IsIntact = Text() == Key;
    for (std::uint64_t Count = Number(); Count > 0 && At; --Count)
      Entry.Facts.push_back(Text().str());
    for (std::uint64_t Count = Number(); Count > 0 && At; --Count) {
      StringRef Path = Text();
      Entry.Inputs.emplace_hint(Entry.Inputs.end(), Path, Number());
    }
  }
  if (errorToBool(At.takeError()) || !IsIntact)
    return std::nullopt;
  Entry.Storage = std::move(File);
  return Entry;
}

std::string encode(const Artifact &Entry, StringRef Key) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  write(Out, Entry.Data);
  write(Out, Key);
  write(Out, Entry.Facts.size());
  for (const std::string &Fact : Entry.Facts)
    write(Out, Fact);
  write(Out, Entry.Inputs.size());
  for (const auto &[Path, Fingerprint] : Entry.Inputs) {
    write(Out, Path);
    write(Out, Fingerprint);
  }
  return Bytes;
}

} // namespace

void Artifact::setData(StringRef Bytes) {
  Storage = MemoryBuffer::getMemBufferCopy(Bytes);
  Data = Storage->getBuffer();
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
  static const std::string Program = programIdentity();
  std::string Bytes = Program;
  raw_string_ostream Out(Bytes);
  for (const char *Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    write(Out, sys::Process::GetEnv(Name).value_or(""));
  for (const std::string &Part : Parts)
    write(Out, Part);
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
  int Descriptor = -1;
  SmallString<256> Temporary;
  if (sys::fs::createUniqueFile(pathOf(Key) + "-%%%%%%%%", Descriptor,
                                Temporary))
    return;
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  const std::string Bytes = encode(Entry, Key);
  write(Out, checksum(Bytes));
  Out << Bytes;
  Out.close();
  if (Out.has_error() || sys::fs::rename(Temporary, pathOf(Key)))
    sys::fs::remove(Temporary);
  Out.clear_error();
  HasGrown = true;
}

} // namespace frontend
} // namespace umguard
