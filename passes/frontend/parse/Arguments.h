// The command lines that we give to Clang's driver.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_ARGUMENTS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_ARGUMENTS_H

#include "passes/frontend/build/CompileCommand.h"
#include "passes/frontend/build/Toolchain.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace umguard::frontend {

enum class Side : std::uint8_t { Host, Device };

/// Jetson Orin, and new enough for nearly every device built-in.
inline constexpr unsigned DefaultArchitecture = 87;

struct ParseTarget {
  Side Compiled = Side::Host;
  /// Absent for our own declarations.
  std::optional<CudaToolkit> Toolkit;
  std::string ResourceDirectory;

  /// As `CUDA_VERSION` has it. Our own declarations follow CUDA 13.0.
  unsigned toolkitVersion() const { return Toolkit ? Toolkit->Version : 13000; }
};

/// For the CUDA headers alone. They take only the flags that may bear on system
/// headers, so that most files of most projects share one preamble.
std::vector<std::string> preambleArguments(const CompileCommand &Command,
                                           const ParseTarget &Target);

/// For the command's file. These leave out its forced includes, for which the
/// driver would pick up the build's own precompiled headers.
std::vector<std::string> fileArguments(const CompileCommand &Command,
                                       const ParseTarget &Target);

std::vector<std::string> forcedIncludes(const CompileCommand &Command);

} // namespace umguard::frontend

#endif
