// What to do about errors that Clang reports and nvcc or GCC do not, and about
// declarations that those read more loosely.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_LENIENCY_H
#define UMGUARD_PASSES_FRONTEND_PARSE_LENIENCY_H

#include "passes/frontend/parse/ClangRun.h"

#include <memory>
#include <vector>

namespace clang {
class Diagnostic;
} // namespace clang

namespace umguard::frontend {

/// Whether Clang goes on from this error with the code that was meant, so that
/// the error can simply be ignored.
bool isHarmless(unsigned DiagnosticId);

/// What would make the code of this error say, in standard C++, what nvcc takes
/// it to mean. Empty if nothing would.
std::vector<Insertion> insertionsFor(const clang::Diagnostic &Error);

/// Makes `const float` variables usable in constant expressions, and defaulted
/// members callable on both sides.
std::unique_ptr<clang::ASTConsumer> relaxDeclarations();

} // namespace umguard::frontend

#endif
