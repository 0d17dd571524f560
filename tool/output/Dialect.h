// Messages in the terms of the runtime that a file is written for.

#ifndef UMGUARD_TOOL_OUTPUT_DIALECT_H
#define UMGUARD_TOOL_OUTPUT_DIALECT_H

#include "passes/frontend/Frontend.h"

#include <string>

namespace umguard::tool {

/// `Message` with MXMACA's names for CUDA's, such as `mcFree` for `cudaFree`,
/// if `File` is written for MXMACA.
std::string inDialectOf(const Build &Compiled, const std::string &File,
                        std::string Message);

} // namespace umguard::tool

#endif
