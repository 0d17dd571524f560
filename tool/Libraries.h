// Checks the configuration's descriptions of libraries.

#ifndef UMGUARD_TOOL_LIBRARIES_H
#define UMGUARD_TOOL_LIBRARIES_H

#include "passes/frontend/Frontend.h"
#include "tool/Config.h"

namespace umguard {

/// Fails, with the line of the configuration, if an entry of `libraries` fits
/// none of the functions that it names. It would hide findings in silence.
llvm::Error checkLibraries(const Build &Compiled, const Config &Settings);

} // namespace umguard

#endif
