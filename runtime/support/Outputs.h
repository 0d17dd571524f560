// Keeps a report from taking the place of a file that the user wrote.

#ifndef UMGUARD_RUNTIME_SUPPORT_OUTPUTS_H
#define UMGUARD_RUNTIME_SUPPORT_OUTPUTS_H

#include <optional>
#include <span>
#include <string>

namespace umguard {

/// Why `Path` must not be overwritten, or nothing. It must not if it exists and
/// is one of the `Inputs` under any name, a binary, or named as sources and
/// build scripts are.
std::string objectionToOutput(const std::string &Path,
                              std::span<const std::string> Inputs);

/// Standard output or error, if `Path` leads to it as `/dev/stdout` does. It
/// may be a log, so write to the descriptor and do not replace the file.
std::optional<int> standardStreamAt(const std::string &Path);

} // namespace umguard

#endif
