// Whole files, read and written without iostreams.

#ifndef UMGUARD_RUNTIME_SUPPORT_FILES_H
#define UMGUARD_RUNTIME_SUPPORT_FILES_H

#include <cstddef>
#include <string>
#include <string_view>

namespace umguard {

/// A descriptor that is closed with its owner. Negative if there is none.
class OwnedFile {
public:
  explicit OwnedFile(int Descriptor) : Descriptor(Descriptor) {}
  ~OwnedFile();
  OwnedFile(const OwnedFile &) = delete;
  OwnedFile &operator=(const OwnedFile &) = delete;

  int get() const { return Descriptor; }

private:
  int Descriptor;
};

bool writeAll(int Descriptor, std::string_view Text);

/// Appends to `Text` until the input ends. Fails with `EFBIG` past `Limit`.
bool readAll(int Descriptor, std::string &Text, std::size_t Limit);

// These return an error that names the file and the cause, or nothing.

std::string readFile(const std::string &Path, std::string &Text,
                     std::size_t Limit);
/// Leaves either the old contents or the new.
std::string replaceFile(const std::string &Path, std::string_view Text);
/// In one write, so that processes can share the file.
std::string appendToFile(const std::string &Path, std::string_view Text);

/// Each is empty if the system does not say.
std::string ownExecutable();
std::string currentDirectory();
std::string environment(const char *Variable);

/// The file that `execvp` would run, or nothing.
std::string findProgram(const std::string &Name);

} // namespace umguard

#endif
