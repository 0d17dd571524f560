#include "passes/frontend/parse/TokenWatch.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"

#include <set>
#include <utility>

using namespace clang;

namespace umguard::frontend {
namespace {

class SpaceMerger {
public:
  SpaceMerger(CompilerInstance &Compiler, const std::set<TokenId> &Names)
      : Compiler(Compiler), Names(Names) {}

  void see(const Token &Next) {
    if (Now == AtItsEnd) {
      Compiler.getSema().CUDA().PopForceHostDevice();
      Now = Outside;
    }
    if (Now == InDeclarator && Next.isOneOf(tok::semi, tok::l_brace)) {
      Now = AtItsEnd;
    } else if (Now == Outside && !Names.empty() &&
               Names.contains(
                   tokenAt(Next.getLocation(), Compiler.getSourceManager()))) {
      Compiler.getSema().CUDA().PushForceHostDevice();
      Now = InDeclarator;
    }
  }

private:
  CompilerInstance &Compiler;
  const std::set<TokenId> &Names;
  /// The parser acts on a declarator when the token after it has been read.
  enum { Outside, InDeclarator, AtItsEnd } Now = Outside;
};

/// Reads `<<<{2, 3}, ...` as `<<<dim3{2, 3}, ...`. The text cannot be amended,
/// because edits rely on its offsets.
class LaunchBraces {
public:
  explicit LaunchBraces(Preprocessor &Lexer) : Lexer(Lexer) {}

  void see(const Token &Next) {
    if (std::exchange(StartsOperand, false) && Next.is(tok::l_brace))
      return nameTheType(Next);
    if (Next.is(tok::lesslessless)) {
      InGrid = StartsOperand = true;
      Depth = 0;
    } else if (InGrid && Depth == 0 && Next.isOneOf(tok::comma, tok::semi)) {
      InGrid = false;
      StartsOperand = Next.is(tok::comma);
    } else if (InGrid) {
      Depth += Next.isOneOf(tok::l_paren, tok::l_brace) -
               Next.isOneOf(tok::r_paren, tok::r_brace);
    }
  }

private:
  /// The parser is about to read `Brace`, which goes back behind the name.
  void nameTheType(const Token &Brace) {
    Lexer.EnterToken(Brace, /*IsReinject=*/true);
    ++Depth;
    Token &Name = const_cast<Token &>(Brace);
    Name.setKind(tok::identifier);
    Name.setIdentifierInfo(Lexer.getIdentifierInfo("dim3"));
  }

  Preprocessor &Lexer;
  bool InGrid = false;
  bool StartsOperand = false;
  int Depth = 0;
};

} // namespace

void watchTokens(CompilerInstance &Compiler,
                 const std::set<TokenId> &ForBothSides) {
  Preprocessor &Lexer = Compiler.getPreprocessor();
  Lexer.setTokenWatcher(
      [Spaces = SpaceMerger(Compiler, ForBothSides),
       Braces = LaunchBraces(Lexer)](const Token &Next) mutable {
        Spaces.see(Next);
        Braces.see(Next);
      });
}

} // namespace umguard::frontend
