// Finds launches and CUDA calls in text that has not been parsed.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_CUDASYNTAX_H
#define UMGUARD_PASSES_FRONTEND_PARSE_CUDASYNTAX_H

#include "passes/frontend/parse/Unit.h"

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// nvcc takes `k<< <1, 2>> >()`, as some formatters write it, and Clang does
/// not. This makes it `k<<< 1, 2>>> ()`. All other text keeps its offset.
void closeLaunchBrackets(std::string &Text);

/// Whether the code, comments and strings aside, has a launch or a kernel.
bool usesDeviceSyntax(llvm::StringRef Text);

/// The lines of `Text`, among `Lines`, that have a launch or call CUDA.
std::vector<unsigned> linesThatUseGpu(llvm::StringRef Text,
                                      const LineSpan &Lines);

} // namespace umguard::frontend

#endif
