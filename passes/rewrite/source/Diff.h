// Edits as patches that other tools apply.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_DIFF_H
#define UMGUARD_PASSES_REWRITE_SOURCE_DIFF_H

#include "passes/rewrite/source/Draft.h"

#include "llvm/Support/Error.h"

namespace umguard::rewrite {

/// A unified diff of the file's bytes, under the relative path `Name`. Fails
/// for UTF-16, which has no lines of bytes.
llvm::Expected<std::string> unifiedDiff(const FileDraft &File,
                                        llvm::StringRef Name);

/// A unified diff that creates a file.
std::string creationDiff(llvm::StringRef Contents, llvm::StringRef Name);

/// The file's edits with offsets that count its bytes as saved. Fails for
/// UTF-16 too.
llvm::Expected<std::vector<TextEdit>> byteEdits(const FileDraft &File);

} // namespace umguard::rewrite

#endif
