// Errors that are ready to print, and that suggest what a misspelt name meant.

#ifndef UMGUARD_TOOL_SUPPORT_ERRORS_H
#define UMGUARD_TOOL_SUPPORT_ERRORS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace umguard::tool {

inline llvm::Error failure(const llvm::Twine &Message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), Message);
}

/// The choice that `Name` most plausibly misspells or abbreviates.
std::optional<llvm::StringRef>
nearestName(llvm::StringRef Name, llvm::ArrayRef<llvm::StringRef> Choices);

/// "unknown KIND 'Name'", with the nearest choice, or else with all of them.
llvm::Error unknownName(llvm::StringRef Kind, llvm::StringRef Name,
                        llvm::ArrayRef<llvm::StringRef> Choices);

} // namespace umguard::tool

#endif
