// Finding sources and headers in the user's tree.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_SOURCESEARCH_H
#define UMGUARD_PASSES_FRONTEND_BUILD_SOURCESEARCH_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// The sources below `Directory`, sorted. Hidden folders and CMake's build
/// trees are left out, and a link never leads to the same place twice.
llvm::Expected<std::vector<std::string>> findSources(llvm::StringRef Directory);

/// By the time of their last change.
std::vector<std::string> newestFirst(std::vector<std::string> Paths);

/// `Directory` and those above it, up to the top of its repository.
std::vector<std::string> enclosingDirectories(llvm::StringRef Directory);

/// The directories of the project of `Source` that hold `Header`, within the
/// smallest folder around `Source` that has any.
std::vector<std::string> findIncludeDirectories(llvm::StringRef Header,
                                                llvm::StringRef Source);

/// What to do about a header that `Source` needs and that was not found.
std::string adviseOnMissingHeader(llvm::StringRef Header,
                                  llvm::StringRef Source);

} // namespace umguard::frontend

#endif
