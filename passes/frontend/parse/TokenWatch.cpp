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

/// Changes Clang's rules from the name of a declaration to its `;` or `{`.
class SpaceMerger {
public:
  SpaceMerger(CompilerInstance &Compiler, const SpaceOverrides &Spaces)
      : Compiler(Compiler), Spaces(Spaces) {}

  void see(const Token &Next) {
    if (Spaces.Inherited.empty())
      return;
    // The parser acts on a declarator when the token after it has been read.
    if (std::exchange(HasEnded, false))
      end();
    if (Next.isOneOf(tok::semi, tok::l_brace, tok::r_brace)) {
      HasEnded = Next.isNot(tok::r_brace);
      SpellsSpace = false;
    } else if (Next.is(tok::identifier) && Now == AsWritten) {
      SpellsSpace |= InAttribute &&
                     llvm::is_contained({"host", "device", "global"},
                                        Next.getIdentifierInfo()->getName());
      begin(tokenAt(Next.getLocation(), Compiler.getSourceManager()));
    }
    InAttribute =
        Next.is(tok::kw___attribute) || (InAttribute && Next.is(tok::l_paren));
  }

private:
  void begin(const TokenId &Name) {
    if (Spaces.ForBothSides.contains(Name)) {
      Now = ForBothSides;
      Compiler.getSema().CUDA().PushForceHostDevice();
    } else if (!SpellsSpace && Spaces.Inherited.contains(Name)) {
      // In plain C++ a declaration inherits the attributes of those before it.
      Now = Inheriting;
      Compiler.getLangOpts().CUDA = false;
    }
  }

  void end() {
    if (Now == ForBothSides)
      Compiler.getSema().CUDA().PopForceHostDevice();
    Compiler.getLangOpts().CUDA = true;
    Now = AsWritten;
  }

  CompilerInstance &Compiler;
  const SpaceOverrides &Spaces;
  enum { AsWritten, Inheriting, ForBothSides } Now = AsWritten;
  bool HasEnded = false;
  /// The last tokens were `__attribute__((`.
  bool InAttribute = false;
  /// This declaration has had `__host__`, `__device__` or `__global__`.
  bool SpellsSpace = false;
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

void watchTokens(CompilerInstance &Compiler, const SpaceOverrides &Spaces) {
  Preprocessor &Lexer = Compiler.getPreprocessor();
  Lexer.setTokenWatcher(
      [Merger = SpaceMerger(Compiler, Spaces),
       Braces = LaunchBraces(Lexer)](const Token &Next) mutable {
        Merger.see(Next);
        Braces.see(Next);
      });
}

} // namespace umguard::frontend
