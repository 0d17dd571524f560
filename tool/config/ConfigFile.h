// Reads and writes .umguard.yaml.

#ifndef UMGUARD_TOOL_CONFIG_CONFIGFILE_H
#define UMGUARD_TOOL_CONFIG_CONFIGFILE_H

#include "tool/config/Config.h"

#include "llvm/Support/SMLoc.h"

#include <string>

namespace umguard::tool {

/// Paths in `Text` start at the directory of `Path`, which is absolute. The
/// error gives the line.
llvm::Expected<Config> parseConfig(llvm::StringRef Text, llvm::StringRef Path);

/// The YAML that `parseConfig` reads as `Settings`.
std::string dumpConfig(const Config &Settings);

/// "FILE:LINE" for a location in `Settings.Text`.
std::string placeInConfig(const Config &Settings, llvm::SMLoc Loc);

} // namespace umguard::tool

#endif
