#include "passes/frontend/link/Reserve.h"

#include "passes/frontend/link/Includes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"

#include <utility>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// The names of which the file that defines `Symbol` spells at least one:
/// single words, and `Class::member`.
void addClues(const std::string &Symbol, StringSet<> &Clues) {
  std::string Name;
  int Depth = 0;
  bool IsTemplate = false;
  for (const char C : demangle(Symbol)) {
    if (Depth == 0 && (C == '(' || C == '['))
      break;
    IsTemplate |= C == '<';
    Depth += (C == '<') - (C == '>');
    if (Depth == 0)
      Name += C;
  }
  SmallVector<StringRef> Words;
  for (const text::Token &Part : text::scan(Name))
    if (Part.isWord())
      Words.push_back(Part.Text);
  if (Words.empty() || is_contained(Words, "std") ||
      is_contained({"stdin", "stdout", "stderr"}, Name))
    return;
  StringRef Base = Words.back();
  Base.consume_front("__device_stub__");
  Clues.insert(Base);
  if (Words.size() > 1)
    Clues.insert((Words[Words.size() - 2] + "::" + Base).str());
  // An explicit instantiation names the class, and none of its members.
  if (IsTemplate && Words.size() > 1 && StringRef(Name).contains("::"))
    Clues.insert(Words[Words.size() - 2]);
}

void addOnce(SmallVectorImpl<unsigned> &Sources, unsigned Source) {
  if (Sources.empty() || Sources.back() != Source)
    Sources.push_back(Source);
}

void addWords(const ScannedFile &File, unsigned Source,
              StringMap<SmallVector<unsigned, 2>> &Index) {
  for (const text::Token &Next : File.tokens())
    if (Next.isWord())
      addOnce(Index[Next.Text], Source);
}

/// The names that `Code` declares outside all bodies and parentheses, as `name`
/// or `Class::member`.
std::vector<std::string> findDeclarators(ArrayRef<text::Token> Code) {
  std::vector<std::string> Found;
  unsigned Depth = 0;
  bool OpensScope = false;
  StringRef Qualifier;
  for (const auto &[Now, Next] : zip(Code, drop_begin(Code))) {
    if (Now.Text == "(" || (Now.Text == "{" && !OpensScope))
      ++Depth;
    else if (Depth && (Now.Text == ")" || Now.Text == "}"))
      --Depth;
    if (Depth)
      continue;
    if (Now.Text == "namespace" ||
        (Now.Kind == text::TokenKind::Literal && Next.Text == "{"))
      OpensScope = true;
    else if (Now.Text == "{" || Now.Text == ";")
      OpensScope = false;
    if (!Now.isWord())
      continue;
    if (!Next.isWord() && !is_contained({"::", "&", "*"}, Next.Text))
      Found.push_back(Qualifier.empty() ? Now.Text.str()
                                        : (Qualifier + "::" + Now.Text).str());
    Qualifier = Next.Text == "::" ? Now.Text : "";
  }
  return Found;
}

/// Whether `Header` has a word that its includer defines, as one does that
/// holds its definitions under `#ifdef X_IMPLEMENTATION`.
bool isSteeredBy(ArrayRef<std::string> Macros, const ScannedFile &Header) {
  return any_of(Header.tokens(), [&](const text::Token &Next) {
    return is_contained(Macros, Next.Text);
  });
}

/// Whether `Code` has `Name(...) {` for one of `Names`, and does not call it.
bool definesOneOf(ArrayRef<text::Token> Code, const StringSet<> &Names) {
  for (std::size_t I = 1; I + 1 < Code.size(); ++I) {
    if (!Names.contains(Code[I].Text) || Code[I + 1].Text != "(")
      continue;
    int Depth = 0;
    for (const text::Token &Next : Code.drop_front(I + 1)) {
      Depth += (Next.Text == "(") - (Next.Text == ")");
      if (Depth == 0 && Next.Text == "{")
        return true;
      if (Depth < 0 || (Depth == 0 && Next.Text != ")" && !Next.isWord()))
        break;
    }
  }
  return false;
}

/// The macros of `Files` whose bodies define a function with one of `Names`.
StringSet<> findDefiningMacros(const StringSet<> &Files,
                               const StringSet<> &Names) {
  StringSet<> Found;
  for (const StringRef Path : Files.keys()) {
    const ScannedFile File(Path);
    for (const ArrayRef<text::Token> Macro : File.macros())
      if (definesOneOf(Macro, Names))
        Found.insert(Macro.front().Text);
  }
  return Found;
}

} // namespace

void ReserveIndex::indexSources() {
  InSources.emplace();
  for (const auto &[Source, Command] : enumerate(Reserve)) {
    const ScannedFile File(Command.File);
    addWords(File, Source, *InSources);
    for (const std::string &Name : findDeclarators(File.tokens()))
      addOnce(AsDeclarators[Name], Source);
  }
}

/// Most headers only declare, and to compile all who include one would cost
/// much. A definition may not repeat, so a file that holds one is included by
/// one source only, or is steered by a macro of that source.
ReserveIndex::Spellers
ReserveIndex::indexIncludes(const StringSet<> &Read) const {
  std::vector<std::vector<std::string>> Included(Reserve.size());
  std::vector<std::vector<std::string>> Macros(Reserve.size());
  StringMap<StringSet<>> Includers;
  for (const auto &[Source, Command] : enumerate(Reserve)) {
    const ScannedFile File(Command.File);
    for (const ArrayRef<text::Token> Macro : File.macros())
      Macros[Source].push_back(Macro.front().Text.str());
    for (const std::string &Name : File.includes()) {
      Included[Source].push_back(findOwnHeader(Name, Command.File, Command));
      Includers[Included[Source].back()].insert(Command.File);
    }
  }
  Spellers Index;
  for (const auto &[Source, Command] : enumerate(Reserve)) {
    StringSet<> Seen{""};
    for (std::vector<std::string> &Waiting = Included[Source];
         !Waiting.empty();) {
      const std::string Path = std::move(Waiting.back());
      Waiting.pop_back();
      const bool IsOwn = !Read.contains(Path) && Includers[Path].size() <= 1;
      if (!Seen.insert(Path).second || (!IsOwn && Macros[Source].empty()))
        continue;
      const ScannedFile Header(Path);
      if (!IsOwn && !isSteeredBy(Macros[Source], Header))
        continue;
      addWords(Header, Source, Index);
      for (const std::string &Name : Header.includes())
        Waiting.push_back(findOwnHeader(Name, Path, Command));
    }
  }
  return Index;
}

std::vector<CompileCommand>
ReserveIndex::takePossibleDefiners(const std::set<std::string> &Symbols,
                                   const StringSet<> &Read) {
  StringSet<> Clues;
  for (const std::string &Symbol : Symbols)
    addClues(Symbol, Clues);
  if (Clues.empty())
    return {};
  if (!InSources)
    indexSources();
  if (auto Taken = take(AsDeclarators, Clues); !Taken.empty())
    return Taken;
  if (auto Taken = take(*InSources, Clues); !Taken.empty())
    return Taken;
  if (!InIncludes)
    InIncludes = indexIncludes(Read);
  if (auto Taken = take(*InIncludes, Clues); !Taken.empty())
    return Taken;
  return take(*InSources, findDefiningMacros(Read, Clues));
}

std::vector<CompileCommand> ReserveIndex::take(const Spellers &Index,
                                               const StringSet<> &Clues) {
  std::set<unsigned> Found;
  for (const StringRef Clue : Clues.keys())
    for (const unsigned Source : Index.lookup(Clue))
      Found.insert(Source);
  std::vector<CompileCommand> Taken;
  for (const unsigned Source : Found) {
    if (!IsTaken[Source])
      Taken.push_back(Reserve[Source]);
    IsTaken[Source] = true;
  }
  return Taken;
}

} // namespace umguard::frontend
