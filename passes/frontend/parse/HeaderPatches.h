// Changes to installed headers, made in memory as the parser reads them.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_HEADERPATCHES_H
#define UMGUARD_PASSES_FRONTEND_PARSE_HEADERPATCHES_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace umguard::frontend {

/// Whether `patchSystemHeader` may change a file with this path.
bool isPatchedHeader(llvm::StringRef Path);

/// Restores what CUDA has removed to its headers, gives `std::string` its
/// bodies, and mends what GCC takes and Clang does not. No line moves.
void patchSystemHeader(llvm::StringRef Path, std::string &Text);

} // namespace umguard::frontend

#endif
