// Follows `#include` lines without a preprocessor, and so in every branch of
// every `#if`.

#ifndef UMGUARD_PASSES_FRONTEND_LINK_INCLUDES_H
#define UMGUARD_PASSES_FRONTEND_LINK_INCLUDES_H

#include "passes/frontend/build/CompileCommand.h"
#include "passes/text/Scanner.h"

#include <string>
#include <vector>

namespace umguard::frontend {

/// A file's text and tokens. Both are empty if it cannot be read.
class ScannedFile {
public:
  explicit ScannedFile(llvm::StringRef Path);
  ScannedFile(const ScannedFile &) = delete;

  llvm::ArrayRef<text::Token> tokens() const { return Tokens; }
  /// The names in its `#include` lines.
  std::vector<std::string> includes() const;
  /// The macros that it defines, each from its name to the end of its body.
  std::vector<llvm::ArrayRef<text::Token>> macros() const;

private:
  std::string Text;
  std::vector<text::Token> Tokens;
};

/// Empty unless the header is beside its includer, or in a folder of `-I`.
std::string findOwnHeader(llvm::StringRef Name, llvm::StringRef Includer,
                          const CompileCommand &Command);

} // namespace umguard::frontend

#endif
