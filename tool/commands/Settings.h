// The settings in force: those of .umguard.yaml, and then those of the options.

#ifndef UMGUARD_TOOL_COMMANDS_SETTINGS_H
#define UMGUARD_TOOL_COMMANDS_SETTINGS_H

#include "tool/commands/Options.h"
#include "tool/config/Config.h"

namespace umguard::tool {

llvm::Expected<Config> loadSettings(const Arguments &Args);

} // namespace umguard::tool

#endif
