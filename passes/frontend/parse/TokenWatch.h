// Makes up for two habits of nvcc's parser, as Clang's reads each token.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_TOKENWATCH_H
#define UMGUARD_PASSES_FRONTEND_PARSE_TOKENWATCH_H

#include "passes/frontend/parse/ClangRun.h"

#include <set>

namespace umguard::frontend {

/// nvcc merges the execution spaces of a function's declarations, where Clang
/// wants them equal, so those at `ForBothSides` are made to serve both sides.
/// nvcc also takes a braced list for the grid or the block of a launch.
void watchTokens(clang::CompilerInstance &Compiler,
                 const std::set<TokenId> &ForBothSides);

} // namespace umguard::frontend

#endif
