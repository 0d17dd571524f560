// Which files of a build are worth compiling for a symbol that is missing.

#ifndef UMGUARD_PASSES_FRONTEND_RESERVE_H
#define UMGUARD_PASSES_FRONTEND_RESERVE_H

#include "passes/frontend/build/CompileCommand.h"

#include <set>

namespace umguard::frontend {

/// Takes out of `Reserve` the sources that spell the name of one of the mangled
/// `Symbols`, and so may define it.
std::vector<CompileCommand>
takePossibleDefiners(std::vector<CompileCommand> &Reserve,
                     const std::set<std::string> &Symbols);

} // namespace umguard::frontend

#endif
