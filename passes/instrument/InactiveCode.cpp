#include "passes/instrument/InactiveCode.h"

#include "passes/instrument/TokenRuns.h"
#include "passes/text/Paths.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace umguard::instrument {
namespace {

/// A token of a run, with the brackets that are open around it.
class Cursor {
public:
  explicit Cursor(ArrayRef<Lexeme> Tokens) : Tokens(Tokens) {}

  bool atEnd() const { return Index == Tokens.size(); }
  void advance() {
    if (is(0, {"(", "[", "{"}))
      Open.emplace_back(at(-1).Text, at(0).Text);
    else if (is(0, {")", "]", "}"}) && !Open.empty())
      Open.pop_back();
    ++Index;
  }

  /// Empty beyond the ends of the run.
  Lexeme at(int Distance) const {
    const std::size_t Place = Index + Distance;
    return Place < Tokens.size() ? Tokens[Place] : Lexeme();
  }
  bool is(int Distance, std::initializer_list<StringRef> Texts) const {
    return is_contained(Texts, at(Distance).Text);
  }
  bool isArgumentOf(const StringSet<> &Macros) const {
    return any_of(make_first_range(Open),
                  [&](StringRef Callee) { return Macros.contains(Callee); });
  }

  bool mayBeType(int Distance) const {
    return at(Distance).isWord() &&
           !is(Distance, {"return", "else", "do", "case", "throw", "sizeof",
                          "and", "or", "not", "co_return", "co_yield"});
  }

  /// Whether the name, with `Before` as the last token ahead of its qualifier,
  /// could be the one that a declaration introduces.
  bool mayBeDeclarator(int Before) const {
    if (mayBeType(Before))
      return true;
    if (!is(1, {";", "=", ",", ")", "[", "{", ":", ""}))
      return false;
    if (is(Before, {"}"}))
      return at(Before).Line == at(0).Line;
    while (is(Before, {"*", "&", "&&"}))
      --Before;
    if (is(Before, {","}))
      return Open.empty() || Open.back().second == "{";
    return is(Before, {">", ">>", ">>>"}) ||
           (mayBeType(Before) && !is(Before - 1, {"=", "+=", "-=", "+", "-",
                                                  "/", "*", "[", "return"}));
  }

private:
  ArrayRef<Lexeme> Tokens;
  std::size_t Index = 0;
  /// Each bracket, after the token before it.
  std::vector<std::pair<StringRef, StringRef>> Open;
};

class InactiveCodeScan {
public:
  InactiveCodeScan(ArrayRef<Unit> Units, Inventory &Found)
      : Units(Units), Found(Found) {}

  Error run() {
    for (const Unit &U : Units)
      if (Error E = read(U))
        return E;
    while (classifyMacros())
      continue;
    for (const auto &[Path, File] : Files)
      for (const TokenRun &P : File.Runs)
        scan(Path, File, P);
    return Error::success();
  }

private:
  struct ScannedFile {
    SourceText Source;
    std::vector<TokenRun> Runs;
    std::set<unsigned> InactiveLines;
    /// Only CUDA files read it, so it may include managed.h.
    bool IsCuda = true;

    bool isInactive(const Lexeme &Token) const {
      return InactiveLines.contains(Token.Line);
    }
  };

  Error read(const Unit &U) {
    for (const std::string &Path : U.UserFiles) {
      auto [It, IsNew] = Files.try_emplace(Path);
      ScannedFile &File = It->second;
      File.IsCuda &= hasDeviceSide(U.Command.Lang);
      if (!IsNew)
        continue;
      if (Error E = readText(Path).moveInto(File.Source))
        return E;
      File.Runs = splitIntoRuns(File.Source.Text);
    }
    for (const LineSpan &Off : U.Preprocessed.Skipped)
      for (unsigned Line = Off.First; Line <= Off.Last; ++Line)
        Files[Off.File].InactiveLines.insert(Line);
    return Error::success();
  }

  /// Returns whether it learnt anything, since macros use one another.
  bool classifyMacros() {
    const std::size_t Before =
        InactiveNames.size() + ConfigurableMacros.size() + QuotingMacros.size();
    for (const ScannedFile &File : make_second_range(Files))
      for (const TokenRun &P : File.Runs) {
        const StringRef Macro = P.Macro.Text;
        bool Quotes = false, NamesItsFile = false,
             Varies = File.isInactive(P.Macro);
        for (const Lexeme &Token : P.Tokens) {
          if (Token.isWord() &&
              (File.isInactive(Token) || InactiveNames.contains(Macro)))
            InactiveNames.insert(Token.Text);
          Quotes |=
              Token.Text.starts_with("#") || QuotingMacros.contains(Token.Text);
          NamesItsFile |= Token.Text == "__FILE__";
          Varies |= ConfigurableMacros.contains(Token.Text);
        }
        if (!P.Parameters.empty() && Varies)
          ConfigurableMacros.insert(Macro);
        if (!P.Parameters.empty() && Quotes && !NamesItsFile)
          QuotingMacros.insert(Macro);
      }
    return InactiveNames.size() + ConfigurableMacros.size() +
               QuotingMacros.size() >
           Before;
  }

  void scan(const std::string &Path, const ScannedFile &File,
            const TokenRun &P) {
    for (Cursor C(P.Tokens); !C.atEnd(); C.advance()) {
      const Lexeme Token = C.at(0);
      const TokenSpan Place{Path, Token.Offset,
                            static_cast<unsigned>(Token.Text.size())};
      if (!Token.isWord() || C.is(-1, {".", "->"}) ||
          is_contained(P.Parameters, Token.Text) ||
          !(File.isInactive(Token) || InactiveNames.contains(P.Macro.Text) ||
            C.isArgumentOf(ConfigurableMacros)) ||
          Found.Resolved.contains(Place))
        continue;
      if (File.IsCuda && standInFor(Token.Text) && C.is(1, {"("}) &&
          !C.mayBeType(-1))
        Found.RuntimeCalls.insert(Place);
      const std::vector<Variable *> Meant = variablesNamed(Token.Text, Path);
      for (Variable *V : Meant) {
        if (C.mayBeDeclarator(-1) && isAlternative(Token, P, Path, *V))
          continue;
        if (Meant.size() == 1 && !P.IsPragma && isPlainUse(C, *V))
          V->Uses.insert(Place);
        else if (!V->Obstacle && !(C.is(-1, {"::"}) && C.is(-2, {"std"})))
          V->Obstacle = {{Path, Token.Line, Token.Column},
                         "these flags leave this code out, and the name may "
                         "mean something else in it"};
      }
    }
  }

  std::vector<Variable *> variablesNamed(StringRef Name,
                                         const std::string &Path) {
    std::vector<Variable *> Meant;
    for (Variable &V : make_second_range(Found.Variables))
      if (V.IsManaged && V.Name == Name &&
          (!V.IsStatic || any_of(Units, [&](const Unit &U) {
            return is_contained(U.UserFiles, Path) &&
                   is_contained(U.UserFiles, V.Loc.File);
          })))
        Meant.push_back(&V);
    return Meant;
  }

  /// Whether another branch of the same `#if` declares the variable. Then this
  /// one is for a build that does not use the copy, such as one without CUDA.
  static bool isAlternative(const Lexeme &Token, const TokenRun &P,
                            const std::string &Path, const Variable &V) {
    return any_of(P.Tokens, [&](const Lexeme &Other) {
      return Other.Conditional == Token.Conditional &&
             any_of(V.Declarations, [&](const Declaration &D) {
               return D.Name.Offset == Other.Offset && D.Name.File == Path;
             });
    });
  }

  bool isPlainUse(const Cursor &C, const Variable &V) const {
    int Before = -1;
    std::string Spelt = "::" + V.Name;
    for (; C.is(Before, {"::"}) && C.mayBeType(Before - 1); Before -= 2)
      Spelt.insert(0, "::" + C.at(Before - 1).Text.str());
    return ("::" + V.QualifiedName).ends_with(Spelt) &&
           !Found.OtherDeclarations.contains(V.Name) &&
           !C.isArgumentOf(QuotingMacros) && !C.is(-1, {"##"}) &&
           !C.is(1, {"##", "(", "::"}) && !C.mayBeDeclarator(Before);
  }

  ArrayRef<Unit> Units;
  Inventory &Found;
  std::map<std::string, ScannedFile> Files;
  /// The names in inactive code, and in the macros that it uses.
  StringSet<> InactiveNames;
  /// Macros that other flags define otherwise.
  StringSet<> ConfigurableMacros{"assert"};
  /// Macros that paste an argument, or quote it outside a diagnostic.
  StringSet<> QuotingMacros;
};

} // namespace

Error addUsesInInactiveCode(ArrayRef<Unit> Units, Inventory &Found) {
  return InactiveCodeScan(Units, Found).run();
}

} // namespace umguard::instrument
