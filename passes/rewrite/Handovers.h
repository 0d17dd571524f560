// Where a function passes its pointers on, on any path and in any build.

#ifndef UMGUARD_PASSES_REWRITE_HANDOVERS_H
#define UMGUARD_PASSES_REWRITE_HANDOVERS_H

#include "passes/rewrite/ExprReader.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace umguard::rewrite {

/// A pointer that is only followed, compared or freed has no entry.
std::vector<Handover> readHandovers(const clang::FunctionDecl &F,
                                    const ExprReader &Reader);

} // namespace umguard::rewrite

#endif
