// Finding sources and headers in the user's tree.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_SOURCESEARCH_H
#define UMGUARD_PASSES_FRONTEND_BUILD_SOURCESEARCH_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace umguard::frontend {

/// The sources below `Directory`, sorted. Hidden folders and CMake's build
/// trees are left out, and a link never leads to the same place twice.
llvm::Expected<std::vector<std::string>> findSources(llvm::StringRef Directory);

/// `Directory` and those above it, up to the top of its repository.
std::vector<std::string> enclosingDirectories(llvm::StringRef Directory);

/// The nearest directory of the project of `Includer` that holds `Header`.
std::optional<std::string> findIncludeDirectory(llvm::StringRef Header,
                                                llvm::StringRef Includer);

/// What to do about a header that `Includer` names and that was not found.
std::string adviseOnMissingHeader(llvm::StringRef Header,
                                  llvm::StringRef Includer);

} // namespace umguard::frontend

#endif
