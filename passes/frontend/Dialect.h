// Changes that make text written for nvcc fit Clang, as the parser reads it.

#ifndef UMGUARD_PASSES_FRONTEND_DIALECT_H
#define UMGUARD_PASSES_FRONTEND_DIALECT_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace umguard::frontend {

/// Stands for `__NVCC__` in the user's files. Thrust and its kin do not parse
/// if the real name is defined, yet users hide kernels behind it.
inline constexpr llvm::StringLiteral NvccAlias = "__NVCU__";

/// Closes up `<< <` and `>> >`, and renames `__NVCC__` in a file that does not
/// know of Clang. Everything else keeps its offset, line and column.
void adaptUserSource(llvm::StringRef Path, std::string &Text);

/// Whether `patchSystemHeader` may change a file with this path.
bool isPatchedHeader(llvm::StringRef Path);

/// Restores what CUDA has removed to its headers, and gives `std::string` its
/// bodies. Lines keep their numbers.
void patchSystemHeader(llvm::StringRef Path, std::string &Text);

/// Whether the code, comments and strings aside, has a launch or a kernel.
bool usesDeviceSyntax(llvm::StringRef Text);

/// What lies between the braces of the outermost `__device__` lambda around a
/// place in `Text`. Empty if there is none.
llvm::StringRef deviceLambdaAround(llvm::StringRef Text, unsigned Line,
                                   unsigned Column);

} // namespace umguard::frontend

#endif
