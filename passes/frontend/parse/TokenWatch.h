// Changes what Clang's parser sees, token by token, where nvcc's is more
// lenient.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_TOKENWATCH_H
#define UMGUARD_PASSES_FRONTEND_PARSE_TOKENWATCH_H

#include "passes/frontend/parse/ClangRun.h"

namespace umguard::frontend {

/// Applies the job's `Spaces` and `Insertions`, and takes a braced list for the
/// grid or the block of a launch.
void watchTokens(clang::CompilerInstance &Compiler, const ParseJob &Job);

} // namespace umguard::frontend

#endif
