// Changes what Clang's parser sees, token by token, where nvcc's is more
// lenient.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_TOKENWATCH_H
#define UMGUARD_PASSES_FRONTEND_PARSE_TOKENWATCH_H

#include "passes/frontend/parse/ClangRun.h"

#include <set>

namespace umguard::frontend {

/// Applies `Spaces`, and takes a braced list for the grid or the block of a
/// launch.
void watchTokens(clang::CompilerInstance &Compiler,
                 const SpaceOverrides &Spaces);

} // namespace umguard::frontend

#endif
