// Tells the files that umguard wrote, which running a command again may
// replace, from those that a user wrote or edited.

#ifndef UMGUARD_TOOL_OUTPUT_EARLIEROUTPUT_H
#define UMGUARD_TOOL_OUTPUT_EARLIEROUTPUT_H

#include "tool/output/OutputFiles.h"

#include <map>
#include <string>
#include <string_view>

namespace umguard::tool {

/// Whether `Text` is a report of `check`, in any format, with nothing added.
bool isReport(std::string_view Text);

/// `Yaml` after a comment that holds its checksum.
std::string withChecksum(llvm::StringRef Yaml);
/// Whether `Text` came from `withChecksum`, and has not been edited since.
bool hasIntactChecksum(std::string_view Text);

/// The list of the files that `-o DIR` has written there. It is kept in
/// `DIR/umguard/checksums`, in the format of `sha256sum`.
class Manifest {
public:
  /// Reads the list, if `Directory`, which is absolute, has one.
  explicit Manifest(llvm::StringRef Directory);

  /// Whether the list says that umguard last wrote `Bytes` to `Path`.
  bool lists(llvm::StringRef Path, llvm::StringRef Bytes) const;
  void add(const OutputFile &File);
  /// The list, with the files of earlier runs too.
  OutputFile serialize() const;

private:
  std::string Directory;
  /// By the path from `Directory`.
  std::map<std::string, std::string> Checksums;
};

} // namespace umguard::tool

#endif
