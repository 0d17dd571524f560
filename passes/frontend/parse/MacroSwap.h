// Lets the user's files see `_WIN32` while the libraries that they include see
// `__linux__`, by exchanging definitions whenever the lexer crosses over.

#ifndef UMGUARD_PASSES_FRONTEND_PARSE_MACROSWAP_H
#define UMGUARD_PASSES_FRONTEND_PARSE_MACROSWAP_H

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace clang {
class Preprocessor;
} // namespace clang

namespace umguard::frontend {

/// `Names` come from `swappedMacros`, and must outlive the parse.
void swapMacrosInUserFiles(clang::Preprocessor &Lexer,
                           llvm::ArrayRef<std::string> Names);

} // namespace umguard::frontend

#endif
