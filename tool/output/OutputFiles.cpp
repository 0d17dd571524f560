#include "tool/output/OutputFiles.h"

#include "common/support/Outputs.h"
#include "tool/output/FileAttributes.h"
#include "tool/output/StagingArea.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <deque>
#include <optional>
#include <tuple>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace umguard::tool {
namespace {

/// Writes over the file without emptying it first, so that a full disk can
/// still take the old bytes back.
std::error_code overwrite(int FD, StringRef Bytes) {
  raw_fd_ostream OS(FD, /*shouldClose=*/true);
  OS << Bytes;
  OS.flush();
  std::error_code EC;
  if (!OS.has_error() && OS.isRegularFile())
    EC = fs::resize_file(FD, Bytes.size());
  OS.close();
  if (OS.has_error())
    EC = OS.error();
  OS.clear_error();
  return EC;
}

std::error_code overwrite(const Twine &Path, StringRef Bytes) {
  int FD = -1;
  if (std::error_code EC = fs::openFileForWrite(Path, FD, fs::CD_OpenAlways))
    return EC;
  return overwrite(FD, Bytes);
}

std::error_code print(int FD, StringRef Bytes) {
  outs().flush();
  raw_fd_ostream OS(FD, /*shouldClose=*/false, /*unbuffered=*/true);
  OS << Bytes;
  const std::error_code EC = OS.error();
  OS.clear_error();
  return EC;
}

/// One file's change: prepared beside it, then made, and perhaps taken back.
class FileChange {
public:
  FileChange(const OutputFile &File, StagingArea &Staging)
      : File(File), Staging(Staging), Target(absolutePath(File.Path)) {}
  FileChange(const FileChange &) = delete;
  FileChange &operator=(const FileChange &) = delete;
  ~FileChange() {
    if (!Staged.empty())
      std::ignore = fs::remove(Staged);
  }

  std::error_code prepare() {
    Stream = standardStreamAt(File.Path);
    if (Stream)
      return {};
    fs::file_status Status;
    if (fs::status(Target, Status)) {
      std::error_code EC = fs::create_directories(
          sys::path::parent_path(Target), /*IgnoreExisting=*/true, fs::all_all);
      return EC ? EC : stage(nullptr);
    }
    if (fs::is_directory(Status))
      return std::make_error_code(std::errc::is_a_directory);
    // A device or a pipe.
    if (!fs::is_regular_file(Status)) {
      InPlace = true;
      return {};
    }

    auto Buffer = MemoryBuffer::getFile(Target, /*IsText=*/false, false);
    if (!Buffer)
      return Buffer.getError();
    Original = (*Buffer)->getBuffer().str();
    if (Original == File.Bytes) {
      Staging.enter(sys::path::parent_path(Target));
      return {};
    }
    if (std::error_code EC = fs::access(Target, fs::AccessMode::Write))
      return EC;
    if (std::error_code EC = fs::real_path(File.Path, Target))
      return EC;
    return stage(&Status);
  }

  std::error_code commit() {
    if (Stream)
      return print(*Stream, File.Bytes);
    if (Original == File.Bytes)
      return {};
    if (InPlace) {
      Made = true;
      return overwrite(Target, File.Bytes);
    }
    if (std::error_code EC = fs::rename(Staged, Target))
      return EC;
    Staged.clear();
    Made = true;
    return {};
  }

  std::error_code undo() const {
    if (Made && Original)
      return overwrite(Target, *Original);
    return Made && !InPlace ? fs::remove(Target) : std::error_code();
  }

  const std::string &path() const { return File.Path; }

private:
  /// Even a file to be written in place is staged, to show that there is room.
  std::error_code stage(const fs::file_status *Old) {
    int FD = -1;
    SmallString<128> Unique;
    if (std::error_code EC = Staging.create(Target, FD, Unique))
      return EC;
    Staged = Unique;
    // A rename would part hard links, or lose what the new file cannot be
    // given.
    if (Old)
      InPlace = Old->getLinkCount() > 1 ||
                fs::changeFileOwnership(FD, Old->getUser(), Old->getGroup()) ||
                !copyAttributes(Target.c_str(), Staged.c_str()) ||
                fs::setPermissions(FD, Old->permissions());
    return overwrite(FD, File.Bytes);
  }

  const OutputFile &File;
  StagingArea &Staging;
  SmallString<128> Target;
  SmallString<128> Staged;
  std::optional<std::string> Original;
  std::optional<int> Stream;
  bool InPlace = false;
  bool Made = false;
};

/// Holds back Ctrl-C and its kin on this thread for the life of the object.
class DeferredSignals {
public:
  DeferredSignals() {
    sigset_t Held;
    sigemptyset(&Held);
    for (int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ})
      sigaddset(&Held, Signal);
    pthread_sigmask(SIG_BLOCK, &Held, &Before);
  }
  DeferredSignals(const DeferredSignals &) = delete;
  DeferredSignals &operator=(const DeferredSignals &) = delete;
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &Before, nullptr); }

private:
  sigset_t Before{};
};

Error cannot(StringRef Verb, const FileChange &C, std::error_code EC) {
  return failure("cannot " + Verb + " '" + displayPath(C.path()) +
                 "': " + EC.message());
}

} // namespace

Error writeFiles(ArrayRef<OutputFile> Files) {
  const DeferredSignals Uninterrupted;
  StagingArea Staging;
  std::deque<FileChange> Changes;
  for (const OutputFile &File : Files)
    if (std::error_code EC = Changes.emplace_back(File, Staging).prepare())
      return cannot("write", Changes.back(), EC);

  for (FileChange &C : Changes) {
    const std::error_code EC = C.commit();
    if (!EC)
      continue;
    Error Failure = cannot("write", C, EC);
    for (const FileChange &Earlier : Changes)
      if (std::error_code UndoEC = Earlier.undo())
        Failure =
            joinErrors(std::move(Failure), cannot("restore", Earlier, UndoEC));
    return Failure;
  }
  return Error::success();
}

} // namespace umguard::tool
