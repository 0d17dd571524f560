#include "passes/frontend/parse/FileStore.h"

#include "passes/frontend/build/PathMap.h"
#include "passes/frontend/parse/BuiltinHeaders.h"
#include "passes/frontend/parse/CompilerMacros.h"
#include "passes/frontend/parse/CudaSyntax.h"
#include "passes/frontend/parse/HeaderPatches.h"
#include "passes/text/Paths.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <utility>

using namespace llvm;

namespace umguard::frontend {
namespace {

constexpr std::uint64_t DirectoryFingerprint = 1;

std::uint64_t fingerprintOf(const vfs::Status &Status) {
  const std::uint64_t Stamp[] = {
      Status.getSize(), Status.getUniqueID().getFile(),
      static_cast<std::uint64_t>(
          Status.getLastModificationTime().time_since_epoch().count())};
  return xxh3_64bits(
      {reinterpret_cast<const std::uint8_t *>(Stamp), sizeof(Stamp)});
}

class TextFile : public vfs::File {
public:
  TextFile(vfs::Status Status, StringRef Text)
      : Status(std::move(Status)), Text(Text) {}

  ErrorOr<vfs::Status> status() override { return Status; }
  ErrorOr<std::unique_ptr<MemoryBuffer>>
  getBuffer(const Twine &, int64_t, bool NullTerminated, bool) override {
    return MemoryBuffer::getMemBuffer(Text, Status.getName(), NullTerminated);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Status;
  StringRef Text;
};

class FileView : public vfs::ProxyFileSystem {
public:
  FileView(FileStore &Store, Dependencies &Record, StringRef Preamble,
           const Overlay &Amended, bool WindowsPaths)
      : ProxyFileSystem(vfs::getRealFileSystem()), Store(Store), Record(Record),
        Preamble(Preamble), Amended(Amended), WindowsPaths(WindowsPaths) {}

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    const std::string Name = Path.str();
    return Name == PreamblePath ? preambleStatus()
                                : statusUnder(Name, realName(Name));
  }

  bool exists(const Twine &Path) override { return bool(status(Path)); }

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    const std::string Spelt = Path.str();
    if (Spelt == PreamblePath)
      return std::make_unique<TextFile>(preambleStatus(), Preamble);
    const std::string Name = realName(Spelt);
    const StoredFile &File = lookUp(Name);
    if (!File.Status)
      return File.Status.getError();
    if (File.Status->isDirectory())
      return std::make_error_code(std::errc::is_a_directory);
    if (!File.Problem.empty())
      return std::make_error_code(std::errc::illegal_byte_sequence);
    const std::string *Text = Store.text(Name);
    if (!Text)
      return ProxyFileSystem::openFileForRead(Name);
    auto Amendment =
        Amended.empty() ? Amended.end() : Amended.find(text::resolvePath(Name));
    return std::make_unique<TextFile>(
        *statusUnder(Spelt, Name),
        Amendment == Amended.end() ? *Text : Amendment->second);
  }

  vfs::directory_iterator dir_begin(const Twine &Directory,
                                    std::error_code &Code) override {
    lookUp((Directory + "/").str());
    return ProxyFileSystem::dir_begin(Directory, Code);
  }

private:
  /// The C and C++ library's includes are left alone: `<features.h>` must not
  /// find a `Features.h` of the user's.
  std::string realName(const std::string &Path) {
    if (!WindowsPaths || lookUp(Path).Status)
      return Path;
    if (text::isWithin(Path, BuiltinRoot))
      return StringRef(Path).lower();
    const StringRef Name = sys::path::filename(Path);
    const bool IsStandard =
        Name.ends_with(".h") && Store.get("/usr/include/" + Name.str()).Status;
    return IsStandard ? Path : asOnDisk(Path);
  }

  /// Clang then reports the file under its real name.
  ErrorOr<vfs::Status> statusUnder(StringRef Spelt, const std::string &Real) {
    ErrorOr<vfs::Status> Status = lookUp(Real).Status;
    if (Status && Spelt != Real)
      Status->ExposesExternalVFSPath = true;
    return Status;
  }

  const StoredFile &lookUp(const std::string &Path) {
    const StoredFile &File = Store.get(Path);
    if (!text::isWithin(Path, BuiltinRoot))
      Record.emplace(Path, File.Fingerprint);
    return File;
  }

  vfs::Status preambleStatus() const {
    return {PreamblePath,
            sys::fs::UniqueID(0, 1),
            {},
            0,
            0,
            Preamble.size(),
            sys::fs::file_type::regular_file,
            sys::fs::all_read};
  }

  FileStore &Store;
  Dependencies &Record;
  StringRef Preamble;
  const Overlay &Amended;
  const bool WindowsPaths;
};

} // namespace

FileStore::FileStore(const Overlay &Overlaid,
                     std::vector<std::string> InstalledRoots)
    : Files(Overlaid), InstalledRoots(std::move(InstalledRoots)),
      Memory(makeIntrusiveRefCnt<vfs::InMemoryFileSystem>()) {
  Memory->setCurrentWorkingDirectory("/");
  for (const BuiltinHeader &Header : builtinHeaders())
    Memory->addFile(BuiltinRoot + "/" + Header.Path, 0,
                    MemoryBuffer::getMemBuffer(Header.Text));
  for (const auto &[Path, Bytes] : Files) {
    sys::fs::UniqueID Id;
    if (sys::fs::getUniqueID(Path, Id))
      Memory->addFile(Path, 0, MemoryBuffer::getMemBuffer(Bytes));
    else
      FilesById[Id] = &Bytes;
  }
}

const std::string *FileStore::findOverlay(StringRef Path,
                                          const StoredFile &File) const {
  if (Files.empty())
    return nullptr;
  if (auto It = FilesById.find(File.Status->getUniqueID());
      It != FilesById.end())
    return It->second;
  auto It = Files.find(text::resolvePath(Path));
  return It == Files.end() ? nullptr : &It->second;
}

StoredFile FileStore::load(StringRef Path) const {
  StoredFile File;
  const bool IsBuiltin = text::isWithin(Path, BuiltinRoot);
  File.Status =
      IsBuiltin ? Memory->status(Path) : vfs::getRealFileSystem()->status(Path);
  if (!File.Status && !Files.empty())
    File.Status = Memory->status(Path);
  if (!File.Status)
    return File;
  if (File.Status->isDirectory()) {
    File.Fingerprint = Path.ends_with("/") ? fingerprintOf(*File.Status)
                                           : DirectoryFingerprint;
    return File;
  }
  if (IsBuiltin) {
    File.Text = (*Memory->getBufferForFile(Path))->getBuffer().str();
    return File;
  }

  File.Fingerprint = fingerprintOf(*File.Status);
  const std::string *Overlaid = findOverlay(Path, File);
  const bool IsInstalled =
      !Overlaid && any_of(InstalledRoots, [&](StringRef Root) {
        return text::isWithin(Path, Root);
      });
  if (IsInstalled && !isPatchedHeader(Path))
    return File;

  Expected<SourceText> Source =
      Overlaid ? decodeText(*Overlaid) : readText(Path);
  if (!Source) {
    File.Problem = toString(Source.takeError());
    return File;
  }
  File.Fingerprint = xxh3_64bits(arrayRefFromStringRef(Source->Text));
  File.NeedsAdapting = !IsInstalled;
  patchSystemHeader(Path, Source->Text);
  File.Status = vfs::Status::copyWithNewSize(*File.Status, Source->Text.size());
  File.Text = std::move(Source->Text);
  return File;
}

StoredFile &FileStore::lookUp(StringRef Path) {
  auto It = Loaded.find(Path);
  if (It == Loaded.end())
    It = Loaded.try_emplace(Path, load(Path)).first;
  return It->second;
}

const StoredFile &FileStore::get(StringRef Path) {
  const std::lock_guard Guard(Lock);
  return lookUp(Path);
}

const std::string *FileStore::text(StringRef Path) {
  const std::lock_guard Guard(Lock);
  StoredFile &File = lookUp(Path);
  if (!File.Text)
    return nullptr;
  if (std::exchange(File.NeedsAdapting, false)) {
    closeLaunchBrackets(*File.Text);
    dropPragmasInMacros(*File.Text);
    renameCompilerMacros(Path, *File.Text);
  }
  return &*File.Text;
}

bool FileStore::isCurrent(const Dependencies &Recorded) {
  const std::lock_guard Guard(Lock);
  return all_of(Recorded, [&](const auto &Entry) {
    return lookUp(Entry.first).Fingerprint == Entry.second;
  });
}

IntrusiveRefCntPtr<vfs::FileSystem>
makeFileView(FileStore &Store, Dependencies &Record, StringRef Preamble,
             const Overlay &Amended, bool WindowsPaths) {
  return makeIntrusiveRefCnt<FileView>(Store, Record, Preamble, Amended,
                                       WindowsPaths);
}

} // namespace umguard::frontend
