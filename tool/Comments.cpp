#include "tool/Comments.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace llvm;

namespace umguard {

std::vector<StringRef> findComments(StringRef Source) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  clang::Lexer Lexer(clang::SourceLocation(), Language, Source.begin(),
                     Source.begin(), Source.end());
  Lexer.SetCommentRetentionState(true);

  std::vector<StringRef> Comments;
  clang::Token Token;
  do {
    Lexer.LexFromRawLexer(Token);
    if (Token.is(clang::tok::comment))
      Comments.emplace_back(Lexer.getBufferLocation() - Token.getLength(),
                            Token.getLength());
  } while (Token.isNot(clang::tok::eof));
  return Comments;
}

std::string withoutComments(StringRef Code) {
  const std::string Terminated = Code.str();
  std::string Kept;
  const char *From = Terminated.c_str();
  for (StringRef Comment : findComments(Terminated)) {
    Kept.append(From, Comment.begin());
    From = Comment.end();
  }
  return StringRef(Kept + From).trim().str();
}

} // namespace umguard
