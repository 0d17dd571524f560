// Finds the code that Clang leaves out because a constant rules it out, as in
// `if (VERIFY) check(x);`. The IR has no trace of it.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_DEADBRANCHES_H
#define UMGUARD_PASSES_REWRITE_SOURCE_DEADBRANCHES_H

#include "passes/rewrite/source/ExprReader.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace umguard::rewrite {

/// A range may hold compiled code too. One in a macro is the macro's whole use.
std::vector<Span> findDeadBranches(const clang::FunctionDecl &F,
                                   const ExprReader &Reader);

} // namespace umguard::rewrite

#endif
