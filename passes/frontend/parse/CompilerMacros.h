// Makes the user's `#if`s see the compiler of their build, and not Clang.
//
// The system's headers, Thrust and libcu++ have to know that Clang reads them.
// The user's code has to take the branches that nvcc takes. So the macros that
// identify a compiler are renamed in the user's files, and the new names are
// defined as the build's compiler would define the old ones:
//
//   #ifdef __NVCC__   is read as   #ifdef _UNVCC__    (defined)
//   #ifdef __clang__  is read as   #ifdef _Uclang__   (not defined)

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_COMPILERMACROS_H
#define UMGUARD_PASSES_FRONTEND_PARSE_COMPILERMACROS_H

#include "passes/frontend/parse/Arguments.h"
#include "passes/frontend/parse/Dialect.h"

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// The name that stands for `Macro` in the user's files, if it is one that
/// identifies a compiler. It is as long as `Macro`. Otherwise empty.
std::string aliasOfMacro(llvm::StringRef Macro);

/// Whether the file is part of CUDA or of the standard library, wherever that
/// was copied to.
bool isToolchainHeader(llvm::StringRef Path);

/// Puts the aliases into `Text`, unless the file at `Path` is such a header.
void renameCompilerMacros(llvm::StringRef Path, std::string &Text);

/// The `-D` flags that define the aliases. They do not bear on the preamble.
std::vector<std::string> aliasDefinitions(const CompileCommand &Command,
                                          const ParseTarget &Target,
                                          Identity Claimed);

} // namespace umguard::frontend

#endif
