#include "passes/instrument/Instrument.h"

#include "passes/instrument/InactiveCode.h"
#include "passes/instrument/InactiveHeaders.h"
#include "passes/instrument/Include.h"
#include "passes/instrument/Inventory.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace umguard::instrument {
namespace {

bool converts(const Variable &V) { return V.IsManaged && !V.Obstacle; }

bool intersect(const std::set<TokenSpan> &A, const std::set<TokenSpan> &B) {
  return any_of(A, [&](const TokenSpan &S) { return B.contains(S); });
}

/// A token in a macro may name several things. It can be edited only if all of
/// them are variables that convert, so one refusal may bring others with it.
void refuseSharedTokens(Inventory &Found, Scope Given) {
  std::set<TokenSpan> Untouchable = Found.OtherNames;
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (Variable &V : make_second_range(Found.Variables)) {
      if (Given == Scope::WholeProgram && converts(V) &&
          none_of(V.Declarations,
                  [](const Declaration &D) { return D.IsDefinition; }))
        V.Obstacle = {V.Loc, "none of these files defines it"};
      if (converts(V) && intersect(V.Uses, Untouchable))
        V.Obstacle = {V.Loc, "a macro uses its name for something else too"};
      if (converts(V) && intersect(V.Keywords, Untouchable))
        V.Obstacle = {V.Loc, "it shares its '__managed__' with a variable that "
                             "cannot be converted"};
      if (converts(V))
        continue;
      for (const TokenSpan &S : concat<const TokenSpan>(V.Uses, V.Keywords))
        Changed |= Untouchable.insert(S).second;
    }
  }
}

/// Replaces tokens and adds text after them, in any number of files.
class Editor {
public:
  void replace(const TokenSpan &Token, std::string Text) {
    Edits[Token].Replacement = std::move(Text);
  }
  /// Adding the same text twice adds it once.
  void append(const TokenSpan &Token, const std::string &Text) {
    std::vector<std::string> &Added = Edits[Token].Added;
    if (!is_contained(Added, Text))
      Added.push_back(Text);
  }
  void redirect(const TokenSpan &Call) {
    Edits[Call].IsRedirected = true;
    needHeader(Call);
  }
  void needHeader(const TokenSpan &Token) { NeedHeader.insert(Token.File); }

  Expected<Overlay> apply() const {
    Overlay Files;
    for (const auto &[Token, Change] : reverse(Edits)) {
      auto [It, IsNew] = Files.try_emplace(Token.File);
      if (IsNew) {
        Expected<SourceText> Source = readText(Token.File);
        if (!Source)
          return Source.takeError();
        It->second = std::move(Source->Text);
      }
      if (Token.Offset + Token.Length > It->second.size())
        return createStringError("'" + Twine(Token.File) +
                                 "' has changed since it was read");
      It->second.replace(
          Token.Offset, Token.Length,
          Change.applyTo(It->second.substr(Token.Offset, Token.Length)));
    }
    for (const std::string &File : NeedHeader)
      Files[File] = addInclude(Files[File], SupportHeader);
    return Files;
  }

private:
  struct Edit {
    std::optional<std::string> Replacement;
    bool IsRedirected = false;
    std::vector<std::string> Added;

    std::string applyTo(const std::string &Token) const {
      std::string Text = IsRedirected ? standInFor(Token).value_or(Token)
                                      : Replacement.value_or(Token);
      for (const std::string &Addition : Added)
        Text += Addition;
      return Text;
    }
  };

  std::map<TokenSpan, Edit> Edits;
  std::set<std::string> NeedHeader;
};

void convert(const Variable &V, bool StartsItself, Editor &Edits) {
  for (const Declaration &D : V.Declarations) {
    Edits.needHeader(D.Semicolon);
    Edits.append(D.Name, "_initial");
    // The function's return type must be the same in each declaration.
    if (D.MissingBound && V.ArraySize)
      Edits.replace(*D.MissingBound, std::to_string(V.ArraySize) + "]");
    if (!D.IsDefinition) {
      Edits.append(D.Semicolon, " UMGUARD_DECLARE_MANAGED(" + V.Name + ")");
      continue;
    }
    Edits.append(D.Semicolon, std::string(" UMGUARD_DEFINE_MANAGED(") +
                                  (V.IsStatic ? "static, " : "extern, ") +
                                  V.Name + ")");
    if (StartsItself)
      Edits.append(D.Semicolon, " UMGUARD_START_MANAGED(" + V.Name + ")");
  }
  for (const TokenSpan &Keyword : V.Keywords)
    Edits.replace(Keyword, "__device__");
  for (const TokenSpan &Use : V.Uses)
    Edits.append(Use, "()");
}

/// Parses for both the host and the device, to see code under `__CUDA_ARCH__`.
Error takeInventory(const Build &Compiled, const FrontendOptions &Options,
                    const Overlay &Files, Inventory &Found) {
  auto Visit = [&](clang::ASTContext &Context, clang::Preprocessor &) {
    Found.add(Context);
  };
  for (auto [Index, U] : enumerate(Compiled.units())) {
    const std::size_t Own = Index;
    if (none_of(Compiled.plans(), [&](const ProgramPlan &Plan) {
          return is_contained(Plan.Units, Own);
        }))
      continue;
    if (Error E = visitEachSide(U.Command, Options, Files, Visit))
      return E;
  }
  return Error::success();
}

Expected<Overlay> editSources(const Inventory &Found, ArrayRef<Unit> Units,
                              Scope Given) {
  if (none_of(make_second_range(Found.Variables), converts))
    return Overlay();
  Editor Edits;
  const bool StartsInMain =
      !Found.MainBodies.empty() && !Found.HasUneditableMain;
  // Relocatable code can be used only once all of its files have registered.
  const bool CanStartEarly =
      Given == Scope::WholeProgram ||
      none_of(Units, [](const Unit &U) { return U.Command.isRelocatable(); });
  for (const Variable &V : make_second_range(Found.Variables))
    if (converts(V))
      convert(V, !StartsInMain && CanStartEarly, Edits);
  if (Found.RunsCodeBeforeMain || Given == Scope::OwnFiles)
    for (const TokenSpan &Launch : Found.Launches) {
      Edits.append(Launch, "umguard::managed::Grid() = ");
      Edits.needHeader(Launch);
    }
  for (const TokenSpan &Call : Found.RuntimeCalls)
    Edits.redirect(Call);
  for (const TokenSpan &Brace : Found.MainBodies) {
    Edits.append(Brace, " umguard::managed::start();");
    Edits.needHeader(Brace);
  }
  return Edits.apply();
}

bool spellsCall(StringRef Text, const std::string &Name) {
  const std::string Call = Name + "()";
  for (std::size_t At = 1; (At = Text.find(Call, At)) != StringRef::npos; ++At)
    if (!isAlnum(Text[At - 1]) && Text[At - 1] != '_')
      return true;
  return false;
}

/// Refuses the variables whose `()` has got into a string of the `Edited`
/// sources. Returns whether there were any.
bool refuseQuoted(Inventory &Found, const Inventory &Edited) {
  bool Refused = false;
  for (const Note &Quote : Edited.Quotes) {
    // The edits move columns, but not lines.
    const bool IsOld = any_of(Found.Quotes, [&](const Note &Old) {
      return Old.Loc.Line == Quote.Loc.Line && Old.Message == Quote.Message;
    });
    const StringRef Text = Quote.Message;
    const bool ReportsFailedCall =
        Text.starts_with("\"cuda") || Text.starts_with("\"umguard::managed::");
    if (IsOld || ReportsFailedCall || Edited.Diagnostics.contains(Quote.Loc))
      continue;
    for (Variable &V : make_second_range(Found.Variables))
      if (converts(V) && spellsCall(Text, V.Name)) {
        V.Obstacle = {
            {Quote.Loc.File, Quote.Loc.Line},
            "a macro turns this use into a string, which would change"};
        Refused = true;
      }
  }
  return Refused;
}

} // namespace

Expected<Result> instrument(const Build &Compiled,
                            const FrontendOptions &Options, Scope Given) {
  Inventory Found;
  if (Error E = takeInventory(Compiled, Options, {}, Found))
    return E;
  std::vector<Unit> Units = Compiled.units();
  Overlay Unread = addInactiveHeaders(Units);
  if (Error E = addUsesInInactiveCode(Units, Found))
    return E;

  Result Outcome;
  Inventory Edited;
  do {
    refuseSharedTokens(Found, Given);
    if (Error E = editSources(Found, Units, Given).moveInto(Outcome.Files))
      return E;
    if (Outcome.Files.empty())
      break;
    Edited = {};
    if (Error E = takeInventory(Compiled, Options, Outcome.Files, Edited))
      return createStringError("the instrumented sources would not compile:\n" +
                               toString(std::move(E)));
  } while (refuseQuoted(Found, Edited));

  for (const Variable &V : make_second_range(Found.Variables)) {
    if (converts(V))
      Outcome.Converted.push_back(V.QualifiedName);
    else if (V.IsManaged)
      Outcome.Refusals.push_back(
          {V.Obstacle->Loc,
           "cannot convert '" + V.QualifiedName + "': " + V.Obstacle->Message});
  }
  sort(Outcome.Refusals);
  Outcome.Files.merge(Unread);
  return Outcome;
}

} // namespace umguard::instrument
