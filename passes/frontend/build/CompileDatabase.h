// compile_commands.json, as CMake, Bear and their kin write it.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_COMPILEDATABASE_H
#define UMGUARD_PASSES_FRONTEND_BUILD_COMPILEDATABASE_H

#include "passes/frontend/build/Database.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace umguard::frontend {

inline constexpr llvm::StringLiteral DatabaseName = "compile_commands.json";

/// The entries for C, C++, CUDA and MXMACA, without nvcc's own inner steps, and
/// with those that FindCUDA leaves out. If the sources are not where `Paths`
/// leads, they are looked for around the database and in `WorkingDirectory`.
llvm::Expected<Database> readDatabase(llvm::StringRef Path, PathMap Paths,
                                      llvm::StringRef WorkingDirectory);

/// Adds the options that it did not know to `Unknown`.
llvm::Expected<CompileCommand>
translateEntry(const DatabaseEntry &Entry, const Database &Build,
               llvm::ArrayRef<std::string> Removed,
               std::vector<std::string> &Unknown);

} // namespace umguard::frontend

#endif
