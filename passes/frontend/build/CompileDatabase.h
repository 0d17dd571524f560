// compile_commands.json, as CMake, Bear and their kin write it.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_COMPILEDATABASE_H
#define UMGUARD_PASSES_FRONTEND_BUILD_COMPILEDATABASE_H

#include "passes/frontend/build/CompileCommand.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace umguard::frontend {

inline constexpr llvm::StringLiteral DatabaseName = "compile_commands.json";

struct DatabaseEntry {
  std::string Directory;
  std::string File;
  /// The compiler, past any launcher such as ccache, and then its arguments.
  std::vector<std::string> Words;
};

/// The entries for C, C++, CUDA and MXMACA, without nvcc's own inner steps.
llvm::Expected<std::vector<DatabaseEntry>> readDatabase(llvm::StringRef Path);

/// Adds the options that it did not know to `Unknown`.
llvm::Expected<CompileCommand>
translateEntry(const DatabaseEntry &Entry, llvm::ArrayRef<std::string> Removed,
               std::vector<std::string> &Unknown);

/// The newest database in `Directory`, or else in a build folder of it.
std::optional<std::string> findDatabaseIn(llvm::StringRef Directory);

} // namespace umguard::frontend

#endif
