// Visual Studio's solutions and projects, as the commands that they run.

#ifndef UMGUARD_PASSES_FRONTEND_BUILD_VISUALSTUDIO_H
#define UMGUARD_PASSES_FRONTEND_BUILD_VISUALSTUDIO_H

#include "passes/frontend/build/Database.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace umguard::frontend {

/// By its extension: `.sln`, `.slnx` or `.vcxproj`.
bool isVisualStudioFile(llvm::StringRef Path);

/// Each project is a target. Those that it refers to are read too.
llvm::Expected<Database> readVisualStudio(const std::string &Path,
                                          llvm::StringRef Configuration,
                                          PathMap Paths,
                                          llvm::StringRef WorkingDirectory);

} // namespace umguard::frontend

#endif
