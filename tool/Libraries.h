// Functions that have no source: their descriptions, and the lack of one.

#ifndef UMGUARD_TOOL_LIBRARIES_H
#define UMGUARD_TOOL_LIBRARIES_H

#include "passes/frontend/Frontend.h"
#include "tool/Config.h"

namespace umguard {

/// Fails, with the line of the configuration, if an entry of `libraries` fits
/// none of the functions that it names. It would hide findings in silence.
llvm::Error checkLibraries(const Build &Compiled, const Config &Settings);

/// The analysis passes over a program with no CUDA call in view. This is the
/// gap to report if it calls functions without a body, which may hold them all.
std::optional<Gap> findHiddenGpuUse(const Program &P, const Config &Settings);

} // namespace umguard

#endif
