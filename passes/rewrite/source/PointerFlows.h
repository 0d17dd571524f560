// Reads from a function's syntax where its pointers go: a flow-insensitive,
// field-based value-flow graph. Unlike the trace, it includes the branches that
// this build never takes.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_POINTERFLOWS_H
#define UMGUARD_PASSES_REWRITE_SOURCE_POINTERFLOWS_H

#include "passes/rewrite/source/ExprReader.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace umguard::rewrite {

/// The edges of `F`. `q = p + 1; k<<<1, 1>>>(q);` has two: from `p` to `q`, and
/// from `q` to the launch. Dereferencing, comparing or freeing a pointer makes
/// no edge.
std::vector<PointerFlow> readPointerFlows(const clang::FunctionDecl &F,
                                          const ExprReader &Reader);

} // namespace umguard::rewrite

#endif
