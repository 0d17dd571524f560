// Answers nvcc's `__nv_is_extended_device_lambda_closure_type` and its kin.
//
// C++ cannot ask for a lambda's execution space. So nvcc.h defines the traits
// through a template, `__umguard_closure<T>`, whose enumerators are all 0, and
// this sets them in each instance.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_CLOSURETRAITS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_CLOSURETRAITS_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace umguard::frontend {

std::unique_ptr<clang::ASTConsumer> makeClosureTraits();

} // namespace umguard::frontend

#endif
