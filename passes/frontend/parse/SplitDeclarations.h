// To nvcc these are one function, and to Clang two that overload each other:
//
//   __device__ int f();
//   int f() { return threadIdx.x; }
//
// This makes an error of the second, which Recovery then cures as it does other
// declarations that differ in their execution space.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_SPLITDECLARATIONS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_SPLITDECLARATIONS_H

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace umguard::frontend {

std::unique_ptr<clang::ASTConsumer>
refuseSplitDeclarations(clang::CompilerInstance &Compiler);

} // namespace umguard::frontend

#endif
