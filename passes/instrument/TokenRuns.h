// A file as tokens, read without the preprocessor so that no branch is lost.

#ifndef UMGUARD_PASSES_INSTRUMENT_TOKENRUNS_H
#define UMGUARD_PASSES_INSTRUMENT_TOKENRUNS_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace umguard::instrument {

struct Lexeme {
  llvm::StringRef Text;
  unsigned Offset = 0;
  unsigned Line = 0;
  unsigned Column = 0;
  /// An identifier or a keyword.
  bool IsName = false;
  /// The line of the innermost `#if` around it, or 0.
  unsigned Conditional = 0;
};

/// The body of a macro, a pragma, or all the code outside directives.
struct TokenRun {
  std::vector<Lexeme> Tokens;
  /// The name of the macro, and the line on which it is defined.
  Lexeme Macro;
  std::vector<llvm::StringRef> Parameters;
  bool IsPragma = false;
};

/// The result points into `Text`, and lacks what is under `#if 0`.
std::vector<TokenRun> splitIntoRuns(const std::string &Text);

} // namespace umguard::instrument

#endif
