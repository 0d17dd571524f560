// Keeps a report from taking the place of a file that the user wrote.

#ifndef UMGUARD_COMMON_SUPPORT_OUTPUTS_H
#define UMGUARD_COMMON_SUPPORT_OUTPUTS_H

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace umguard {

/// Whether `Text` is one of umguard's documents, with nothing around it: a
/// report as JSON, SARIF or HTML, a profile or a timeline.
bool isOwnDocument(std::string_view Text);

/// Why `Path` must not be overwritten, or nothing. A file that exists may be if
/// it is empty or `IsEarlierOutput` accepts its text, and never if it is one of
/// the `Inputs` under any name, or is named as sources and build scripts are.
std::string
objectionToOutput(const std::string &Path, std::span<const std::string> Inputs,
                  bool (*IsEarlierOutput)(std::string_view) = isOwnDocument);

/// Standard output or error, if `Path` leads to it as `/dev/stdout` does. It
/// may be a log, so write to the descriptor and do not replace the file.
std::optional<int> standardStreamAt(const std::string &Path);

} // namespace umguard

#endif
