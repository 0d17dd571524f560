// Changes to the user's text, in memory, after Clang has refused it. Each keeps
// the size of the text, and returns whether it changed anything.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_SOURCEREPAIRS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_SOURCEREPAIRS_H

#include "common/report/Report.h"

#include <string>

namespace umguard::frontend {

/// nvcc only warns of a `#pragma unroll` that is misplaced or has a bad count.
bool dropUnrollPragmas(std::string &Text);

/// nvcc takes a literal such as 'é', whose value is up to the compiler.
bool narrowCharacter(std::string &Text, const Location &Literal);

/// Blanks the body of the outermost `__device__` lambda around `Inside`.
bool emptyDeviceLambda(std::string &Text, const Location &Inside);

} // namespace umguard::frontend

#endif
