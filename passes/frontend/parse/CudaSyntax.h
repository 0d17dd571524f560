// Finds launches and CUDA calls in text that has not been parsed.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_CUDASYNTAX_H
#define UMGUARD_PASSES_FRONTEND_PARSE_CUDASYNTAX_H

#include "passes/frontend/parse/Unit.h"
#include "passes/text/Scanner.h"

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// nvcc takes `k<< <1, 2>> >()`, as some formatters write it, and Clang does
/// not. This makes it `k<<< 1, 2>>> ()`. All other text keeps its offset.
void closeLaunchBrackets(std::string &Text);

/// nvcc takes `#define UNROLL #pragma unroll`, and no pragma that is used so
/// bears on the analysis. This blanks them.
void dropPragmasInMacros(std::string &Text);

/// Whether the code, comments and strings aside, has a launch or a kernel.
bool usesDeviceSyntax(llvm::StringRef Text);

/// Whether the tokens have a launch, a call of CUDA, or a call whose name tells
/// that it waits for the GPU.
bool usesGpu(llvm::ArrayRef<text::Token> Tokens);

/// Whether `Lines` of `Text` hold more than directives and comments.
bool holdsCode(llvm::StringRef Text, const LineSpan &Lines);

/// The lines of `Text`, among `Lines`, on which the GPU is used.
std::vector<unsigned> linesThatUseGpu(llvm::StringRef Text,
                                      const LineSpan &Lines);

} // namespace umguard::frontend

#endif
