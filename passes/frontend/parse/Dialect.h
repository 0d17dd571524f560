// Changes that make text written for nvcc fit Clang, as the parser reads it.

#ifndef UMGUARD_PASSES_FRONTEND_DIALECT_H
#define UMGUARD_PASSES_FRONTEND_DIALECT_H

#include "common/report/Report.h"

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// Closes up `<< <` and `>> >`, and renames the macros of CompilerMacros.h.
/// Everything keeps its offset, line and column.
void adaptUserSource(llvm::StringRef Path, std::string &Text);

/// Whether `patchSystemHeader` may change a file with this path.
bool isPatchedHeader(llvm::StringRef Path);

/// Restores what CUDA has removed to its headers, gives `std::string` its
/// bodies, and mends what GCC takes and Clang does not. No line moves.
void patchSystemHeader(llvm::StringRef Path, std::string &Text);

/// Whether the code, comments and strings aside, has a launch or a kernel.
bool usesDeviceSyntax(llvm::StringRef Text);

/// The lines from `First` to `Last` that have a launch or call CUDA.
std::vector<unsigned> linesThatUseGpu(llvm::StringRef Text, unsigned First,
                                      unsigned Last);

// These mend what Clang has refused. They keep the size of the text, and return
// whether they changed it.

/// nvcc only warns of a `#pragma unroll` that is misplaced or has a bad count.
bool dropUnrollPragmas(std::string &Text);

/// nvcc takes a literal such as 'é', whose value is up to the compiler.
bool narrowCharacter(std::string &Text, const Location &Literal);

/// Blanks the body of the outermost `__device__` lambda around `Inside`.
bool emptyDeviceLambda(std::string &Text, const Location &Inside);

} // namespace umguard::frontend

#endif
