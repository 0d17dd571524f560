// Comments and code, told apart by Clang's lexer.

#ifndef UMGUARD_TOOL_COMMENTS_H
#define UMGUARD_TOOL_COMMENTS_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace umguard {

/// The comments, as parts of `Source`, which must be followed by a null byte.
std::vector<llvm::StringRef> findComments(llvm::StringRef Source);

/// `Code` without its comments, and without space at its ends.
std::string withoutComments(llvm::StringRef Code);

/// Whether `Name` stands before a parenthesis in the code of `Source`, which
/// must be followed by a null byte.
bool namesFunction(llvm::StringRef Source, llvm::StringRef Name);

} // namespace umguard

#endif
