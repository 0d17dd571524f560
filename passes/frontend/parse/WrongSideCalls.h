// Lets a `__host__ __device__` function call a function
// that exists on one side only, as nvcc does with a warning. Libraries do that
// in code that they run on one side:
//
//   template <class F> __host__ __device__ void apply(F f) { f(); }
//
// The callee has no body on the other side, so a call that is reached there is
// a gap like any call of an unknown function.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_WRONGSIDECALLS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_WRONGSIDECALLS_H

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace umguard::frontend {

std::unique_ptr<clang::ASTConsumer>
allowWrongSideCalls(clang::CompilerInstance &Compiler);

} // namespace umguard::frontend

#endif
