#include "runtime/support/Files.h"

#include "common/support/Outputs.h"
#include "runtime/support/Text.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace umguard {

namespace fs = std::filesystem;

static std::string failure(const char *Action, const std::string &Path) {
  const char *Cause = std::strerror(errno);
  return std::string("cannot ") + Action + " '" + Path + "': " + Cause;
}

static bool writeWith(int Flags, const std::string &Path,
                      std::string_view Text) {
  const OwnedFile File(
      open(Path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | Flags, 0666));
  return File.get() >= 0 && writeAll(File.get(), Text);
}

OwnedFile::~OwnedFile() {
  const int Saved = errno;
  if (Descriptor >= 0)
    close(Descriptor);
  errno = Saved;
}

bool writeAll(int Descriptor, std::string_view Text) {
  while (!Text.empty()) {
    const ssize_t Written = write(Descriptor, Text.data(), Text.size());
    if (Written >= 0)
      Text.remove_prefix(Written);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

bool readAll(int Descriptor, std::string &Text, std::size_t Limit) {
  std::array<char, 4096> Buffer;
  while (Text.size() <= Limit) {
    const ssize_t Got = read(Descriptor, Buffer.data(), Buffer.size());
    if (Got > 0)
      Text.append(Buffer.data(), Got);
    else if (Got == 0 || errno != EINTR)
      return Got == 0;
  }
  errno = EFBIG;
  return false;
}

std::string readFile(const std::string &Path, std::string &Text,
                     std::size_t Limit) {
  const OwnedFile File(open(Path.c_str(), O_RDONLY | O_CLOEXEC));
  const bool Read = File.get() >= 0 && readAll(File.get(), Text, Limit);
  return Read ? "" : failure("read", Path);
}

std::string replaceFile(const std::string &Path, std::string_view Text) {
  if (const std::optional<int> Stream = standardStreamAt(Path))
    return writeAll(*Stream, Text) ? "" : failure("write", Path);
  // A device or a link must stay what it is.
  struct stat Status;
  if (lstat(Path.c_str(), &Status) == 0 && !S_ISREG(Status.st_mode))
    return writeWith(O_TRUNC, Path, Text) ? "" : failure("write", Path);

  const std::string Draft = Path + ".tmp" + std::to_string(getpid());
  if (writeWith(O_TRUNC, Draft, Text) &&
      std::rename(Draft.c_str(), Path.c_str()) == 0)
    return {};
  std::string Error = failure("write", Path);
  unlink(Draft.c_str());
  return Error;
}

std::string appendToFile(const std::string &Path, std::string_view Text) {
  if (const std::optional<int> Stream = standardStreamAt(Path))
    return writeAll(*Stream, Text) ? "" : failure("write", Path);
  return writeWith(O_APPEND, Path, Text) ? "" : failure("write", Path);
}

std::string ownExecutable() {
  std::error_code Ignored;
  return fs::read_symlink("/proc/self/exe", Ignored);
}

std::string currentDirectory() {
  std::error_code Ignored;
  return fs::current_path(Ignored);
}

std::string environment(const char *Variable) {
  const char *Value = std::getenv(Variable);
  return Value ? Value : "";
}

std::string findProgram(const std::string &Name) {
  if (contains(Name, "/"))
    return Name;
  const char *Variable = std::getenv("PATH");
  for (const std::string_view Folder :
       split(Variable ? Variable : "/usr/bin:/bin", ':')) {
    const fs::path Path = fs::path(Folder.empty() ? "." : Folder) / Name;
    std::error_code Ignored;
    if (fs::is_regular_file(Path, Ignored) && access(Path.c_str(), X_OK) == 0)
      return Path;
  }
  return {};
}

} // namespace umguard
