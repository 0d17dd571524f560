#include "tool/Comments.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace llvm;

namespace umguard {

static void
forEachToken(StringRef Source,
             function_ref<void(clang::tok::TokenKind, StringRef Text)> Visit) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  clang::Lexer Lexer(clang::SourceLocation(), Language, Source.begin(),
                     Source.begin(), Source.end());
  Lexer.SetCommentRetentionState(true);

  clang::Token Token;
  do {
    Lexer.LexFromRawLexer(Token);
    Visit(Token.getKind(),
          {Lexer.getBufferLocation() - Token.getLength(), Token.getLength()});
  } while (Token.isNot(clang::tok::eof));
}

std::vector<StringRef> findComments(StringRef Source) {
  std::vector<StringRef> Comments;
  forEachToken(Source, [&](clang::tok::TokenKind Kind, StringRef Text) {
    if (Kind == clang::tok::comment)
      Comments.push_back(Text);
  });
  return Comments;
}

bool namesFunction(StringRef Source, StringRef Name) {
  bool Found = false;
  StringRef Previous;
  forEachToken(Source, [&](clang::tok::TokenKind, StringRef Text) {
    Found |= Previous == Name && Text == "(";
    Previous = Text;
  });
  return Found;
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
