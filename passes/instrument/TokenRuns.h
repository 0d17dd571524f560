// A file as tokens, read without the preprocessor so that no branch is lost.

#ifndef UMGUARD_PASSES_INSTRUMENT_TOKENRUNS_H
#define UMGUARD_PASSES_INSTRUMENT_TOKENRUNS_H

#include "passes/text/Scanner.h"

#include <vector>

namespace umguard::instrument {

/// A token, with its place among the lines and the conditionals.
struct Lexeme : text::Token {
  unsigned Line = 0;
  unsigned Column = 0;
  /// The line of the innermost `#if` around it, or 0.
  unsigned Conditional = 0;
};

/// Tokens that the compiler reads in a row: the body of one macro, one OpenMP
/// pragma, or all the code outside directives.
struct TokenRun {
  std::vector<Lexeme> Tokens;
  /// For the body of a macro, its name in the `#define`.
  Lexeme Macro;
  std::vector<llvm::StringRef> Parameters;
  bool IsPragma = false;
};

/// The result points into `Text`, and lacks what is under `#if 0`.
std::vector<TokenRun> splitIntoRuns(llvm::StringRef Text);

} // namespace umguard::instrument

#endif
