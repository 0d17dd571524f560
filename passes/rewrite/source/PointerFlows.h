// Where a function passes its pointers on, on any path and in any build.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_POINTERFLOWS_H
#define UMGUARD_PASSES_REWRITE_SOURCE_POINTERFLOWS_H

#include "passes/rewrite/source/ExprReader.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace umguard::rewrite {

/// A pointer that is only followed, compared or freed has no entry.
std::vector<PointerFlow> readPointerFlows(const clang::FunctionDecl &F,
                                          const ExprReader &Reader);

} // namespace umguard::rewrite

#endif
