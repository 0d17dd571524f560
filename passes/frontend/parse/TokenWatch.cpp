#include "passes/frontend/parse/TokenWatch.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <algorithm>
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
      SpellsSpace = Specialises = false;
    } else if (Next.is(tok::identifier) && Now == AsWritten) {
      SpellsSpace |= InAttribute &&
                     llvm::is_contained({"host", "device", "global"},
                                        Next.getIdentifierInfo()->getName());
      begin(tokenAt(Next.getLocation(), Compiler.getSourceManager()));
    }
    Specialises |= Previous == tok::less && Next.is(tok::greater);
    Previous = Next.getKind();
    InAttribute =
        Next.is(tok::kw___attribute) || (InAttribute && Next.is(tok::l_paren));
  }

private:
  void begin(const TokenId &Name) {
    if (Spaces.ForBothSides.contains(Name)) {
      Now = ForBothSides;
      Compiler.getSema().CUDA().PushForceHostDevice();
    } else if ((!SpellsSpace || Specialises) &&
               Spaces.Inherited.contains(Name)) {
      // In plain C++ a declaration inherits the attributes of those before it.
      Now = Inheriting;
      Compiler.getLangOpts().CUDA = false;
    }
  }

  void end() {
    if (Now == ForBothSides)
      Compiler.getSema().CUDA().PopForceHostDevice();
    if (Now == Inheriting)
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
  /// It has had `<>`. A specialisation takes the space of its template.
  bool Specialises = false;
  tok::TokenKind Previous = tok::unknown;
};

/// The parser is about to read `Next`, and gets those words around it.
void surround(Preprocessor &Lexer, const Token &Next, StringRef Before,
              StringRef After) {
  SmallVector<Token> Tokens;
  auto Add = [&](StringRef Words) {
    for (const StringRef Word : llvm::split(Words, ' ')) {
      if (Word.empty())
        continue;
      Token &New = Tokens.emplace_back();
      New.startToken();
      New.setLocation(Next.getLocation());
      New.setLength(Next.getLength());
      New.setKind(llvm::StringSwitch<tok::TokenKind>(Word)
                      .Case("(", tok::l_paren)
                      .Case(")", tok::r_paren)
                      .Case(",", tok::comma)
                      .Case("::", tok::coloncolon)
                      .Default(tok::identifier));
      if (New.is(tok::identifier)) {
        New.setIdentifierInfo(Lexer.getIdentifierInfo(Word));
        New.setKind(New.getIdentifierInfo()->getTokenID());
      }
    }
  };
  Add(Before);
  Tokens.push_back(Next);
  Add(After);
  // A parser that looks ahead keeps a copy of each token, to come back to.
  if (Lexer.IsPreviousCachedToken(Next))
    Lexer.ReplacePreviousCachedToken(Tokens.front());
  const_cast<Token &>(Next) = Tokens.front();
  auto Rest = std::make_unique<Token[]>(Tokens.size() - 1);
  llvm::copy(llvm::drop_begin(Tokens), Rest.get());
  Lexer.EnterTokenStream(std::move(Rest), Tokens.size() - 1,
                         /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
}

class Inserter {
public:
  Inserter(Preprocessor &Lexer, ArrayRef<Insertion> Insertions)
      : Lexer(Lexer), Insertions(Insertions) {
    for (const Insertion &Each : Insertions)
      for (const TokenPath *Path : {&Each.First, &Each.Last})
        if (!Path->empty())
          Offsets.insert(Path->front().second);
  }

  void see(const Token &Next) {
    const SourceManager &Sources = Lexer.getSourceManager();
    if (Offsets.empty() || Next.isAnnotation() ||
        !Offsets.contains(
            Sources.getDecomposedSpellingLoc(Next.getLocation()).second))
      return;
    const TokenPath Path = pathOf(Next.getLocation(), Sources);
    std::string Before, After;
    for (const Insertion &Each : Insertions) {
      if (Each.First == Path)
        Before = Each.Before + " " + Before;
      if (Each.Last == Path)
        After += " " + Each.After;
    }
    if (!Before.empty() || !After.empty())
      surround(Lexer, Next, Before, After);
  }

private:
  Preprocessor &Lexer;
  ArrayRef<Insertion> Insertions;
  /// Where the tokens of `Insertions` are spelt, to pass over others quickly.
  llvm::DenseSet<unsigned> Offsets;
};

/// Reads `<<<{2, 3}, ...` as `<<<dim3{2, 3}, ...`.
class LaunchBraces {
public:
  explicit LaunchBraces(Preprocessor &Lexer) : Lexer(Lexer) {}

  void see(const Token &Next) {
    if (std::exchange(StartsOperand, false) && Next.is(tok::l_brace)) {
      ++Depth;
      surround(Lexer, Next, "dim3", "");
    } else if (Next.is(tok::lesslessless)) {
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
  Preprocessor &Lexer;
  bool InGrid = false;
  bool StartsOperand = false;
  int Depth = 0;
};

} // namespace

void watchTokens(CompilerInstance &Compiler, const ParseJob &Job) {
  Preprocessor &Lexer = Compiler.getPreprocessor();
  Lexer.setTokenWatcher(
      [Merger = SpaceMerger(Compiler, Job.Spaces),
       Inserted = Inserter(Lexer, Job.Insertions),
       Braces = LaunchBraces(Lexer)](const Token &Next) mutable {
        Merger.see(Next);
        Braces.see(Next);
        Inserted.see(Next);
      });
}

} // namespace umguard::frontend
