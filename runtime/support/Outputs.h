// Keeps a report from taking the place of a file that the user wrote.

#ifndef UMGUARD_RUNTIME_SUPPORT_OUTPUTS_H
#define UMGUARD_RUNTIME_SUPPORT_OUTPUTS_H

#include <span>
#include <string>

namespace umguard {

/// Why `Path` must not be overwritten, or nothing. It must not if it exists and
/// is one of the `Inputs` under any name, a binary, or named as sources and
/// build scripts are.
std::string objectionToOutput(const std::string &Path,
                              std::span<const std::string> Inputs);

} // namespace umguard

#endif
