// Splits source text into tokens with Clang's lexer, without preprocessing it.
// Use it for what no AST has: comments, directives, and code that was not
// compiled.

#ifndef UMGUARD_PASSES_TEXT_SCANNER_H
#define UMGUARD_PASSES_TEXT_SCANNER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace umguard::text {

enum class TokenKind : std::uint8_t {
  /// An identifier or a keyword.
  Word,
  /// A number, a character or a string, with its prefix and suffix.
  Literal,
  /// The longest that matches, as in CUDA C++: `->`, `>>` and `<<<` are one
  /// token each. A stray byte counts as a punctuator.
  Punctuator,
  Comment,
};

struct Token {
  /// Part of the text that was scanned.
  llvm::StringRef Text;
  unsigned Offset = 0;
  TokenKind Kind = TokenKind::Punctuator;
  /// It is the first token of a logical line. A backslash at the end of a line,
  /// or a line break inside a comment, does not start a new one.
  bool StartsLine = false;

  unsigned endOffset() const { return Offset + Text.size(); }
  bool isWord() const { return Kind == TokenKind::Word; }
  bool isComment() const { return Kind == TokenKind::Comment; }
};

/// The tokens of `Text`, in every branch of every `#if`, without comments. Any
/// bytes are accepted, and `Text` need not end in a null byte.
std::vector<Token> scan(llvm::StringRef Text);
std::vector<Token> scanWithComments(llvm::StringRef Text);

/// Groups tokens by logical line. No group is empty.
std::vector<llvm::ArrayRef<Token>> splitLines(llvm::ArrayRef<Token> Tokens);

/// For a logical line without comments: "ifdef" for `# ifdef X`, and empty if
/// the line is no directive.
llvm::StringRef directiveName(llvm::ArrayRef<Token> Line);

/// The comments, with their delimiters, as parts of `Text`.
std::vector<llvm::StringRef> findComments(llvm::StringRef Text);

/// `Code` without its comments, and without space at its ends.
std::string withoutComments(llvm::StringRef Code);

} // namespace umguard::text

#endif
