#include "passes/text/Scanner.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

namespace umguard::text {
namespace {

const clang::LangOptions &cudaCxx() {
  static const clang::LangOptions Language = [] {
    clang::LangOptions L;
    L.CPlusPlus = L.CPlusPlus11 = L.CPlusPlus14 = L.CPlusPlus17 = true;
    L.CUDA = L.LineComment = L.RawStringLiterals = true;
    return L;
  }();
  return Language;
}

TokenKind classify(const clang::Token &Raw) {
  if (Raw.is(clang::tok::raw_identifier))
    return TokenKind::Word;
  if (Raw.is(clang::tok::comment))
    return TokenKind::Comment;
  return Raw.isLiteral() ? TokenKind::Literal : TokenKind::Punctuator;
}

/// Clang counts a backslash and line break as part of the token behind them.
llvm::StringRef dropLeadingSplices(llvm::StringRef Spelling) {
  while (Spelling.starts_with("\\\n") || Spelling.starts_with("\\\r"))
    Spelling = Spelling.drop_front().ltrim("\r\n");
  return Spelling;
}

std::vector<Token> lex(llvm::StringRef Text, bool KeepComments) {
  // The lexer relies on a null byte at the end.
  const std::string Buffer = Text.str();
  const char *Start = Buffer.c_str();
  clang::Lexer Lexer(clang::SourceLocation(), cudaCxx(), Start, Start,
                     Start + Buffer.size());
  Lexer.SetCommentRetentionState(KeepComments);

  std::vector<Token> Tokens;
  clang::Token Raw;
  for (Lexer.LexFromRawLexer(Raw); Raw.isNot(clang::tok::eof);
       Lexer.LexFromRawLexer(Raw)) {
    const llvm::StringRef Spelling = dropLeadingSplices(
        {Lexer.getBufferLocation() - Raw.getLength(), Raw.getLength()});
    const auto Offset = static_cast<unsigned>(Spelling.data() - Start);
    Tokens.push_back({Text.substr(Offset, Spelling.size()), Offset,
                      classify(Raw), Tokens.empty() || Raw.isAtStartOfLine()});
  }
  return Tokens;
}

} // namespace

std::vector<Token> scan(llvm::StringRef Text) {
  return lex(Text, /*KeepComments=*/false);
}

std::vector<Token> scanWithComments(llvm::StringRef Text) {
  return lex(Text, /*KeepComments=*/true);
}

std::vector<llvm::ArrayRef<Token>> splitLines(llvm::ArrayRef<Token> Tokens) {
  std::vector<llvm::ArrayRef<Token>> Lines;
  while (!Tokens.empty()) {
    const std::size_t Length =
        1 + Tokens.drop_front()
                .take_until([](const Token &T) { return T.StartsLine; })
                .size();
    Lines.push_back(Tokens.take_front(Length));
    Tokens = Tokens.drop_front(Length);
  }
  return Lines;
}

llvm::StringRef directiveName(llvm::ArrayRef<Token> Line) {
  return Line.size() > 1 && Line[0].Text == "#" ? Line[1].Text : "";
}

std::vector<llvm::StringRef> findComments(llvm::StringRef Text) {
  std::vector<llvm::StringRef> Comments;
  for (const Token &T : scanWithComments(Text))
    if (T.isComment())
      Comments.push_back(T.Text);
  return Comments;
}

std::string withoutComments(llvm::StringRef Code) {
  std::string Kept;
  const char *From = Code.begin();
  for (const llvm::StringRef Comment : findComments(Code)) {
    Kept.append(From, Comment.begin());
    From = Comment.end();
  }
  Kept.append(From, Code.end());
  return llvm::StringRef(Kept).trim().str();
}

} // namespace umguard::text
