// Changes to the user's text, in memory, after Clang has refused it. Each keeps
// the size of the text, and returns whether it changed anything.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_SOURCEREPAIRS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_SOURCEREPAIRS_H

#include "common/report/Report.h"
#include "passes/frontend/parse/Unit.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace umguard::frontend {

using SourceRepair = bool (*)(std::string &Text, const Location &Error);

/// nvcc only warns of a `#pragma unroll` that is misplaced or has a bad count.
bool dropUnrollPragmas(std::string &Text, const Location &);

/// nvcc takes a literal such as 'é', whose value is up to the compiler.
bool narrowCharacter(std::string &Text, const Location &Literal);

/// nvcc takes `%laneid` in `asm` for `%%laneid`. This leaves out the sign, as
/// the code is never assembled.
bool dropRegisterSigns(std::string &Text, const Location &);

/// GCC takes `int a[n] = {0}`. Without the zeros, the analysis merely knows
/// less.
bool dropZeroInitialiser(std::string &Text, const Location &Array);

/// nvcc warns, and runs no constructor of a `__shared__` variable. This makes
/// the variable `extern`, through a macro of nvcc.h, which has the same effect.
bool makeSharedExtern(std::string &Text, const Location &Variable);

/// GCC lets the definition of a template repeat a default argument.
bool dropDefaultArgument(std::string &Text, const Location &Parameter);

/// Blanks the declaration around `Inside` that stands directly in a namespace
/// or a class. Directives within it stay. Returns its lines, if it changed any.
std::optional<LineSpan> dropDeclaration(std::string &Text,
                                        const Location &Inside);

/// Whether an argument list follows the name at that place.
bool isCalledAt(llvm::StringRef Text, const Location &Name);

/// Blanks the body of the outermost `__device__` lambda around `Inside`.
bool emptyDeviceLambda(std::string &Text, const Location &Inside);

} // namespace umguard::frontend

#endif
