#include "passes/frontend/link/Reserve.h"

#include "passes/text/Scanner.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"

#include <utility>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// The words of which the file that defines `Symbol` spells at least one.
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
  // An explicit instantiation names the class, and none of its members.
  if (IsTemplate && Words.size() > 1 && StringRef(Name).contains("::"))
    Clues.insert(Words[Words.size() - 2]);
}

} // namespace

void ReserveIndex::readSources() {
  for (const auto &[Index, Command] : enumerate(Reserve)) {
    // A source that cannot be read could not be compiled either.
    const SourceText Source =
        expectedToOptional(readText(Command.File)).value_or(SourceText());
    for (const text::Token &Next : text::scan(Source.Text)) {
      if (!Next.isWord())
        continue;
      auto &Sources = Spellers[Next.Text];
      if (Sources.empty() || Sources.back() != Index)
        Sources.push_back(Index);
    }
  }
}

std::vector<CompileCommand>
ReserveIndex::takePossibleDefiners(const std::set<std::string> &Symbols) {
  StringSet<> Clues;
  for (const std::string &Symbol : Symbols)
    addClues(Symbol, Clues);
  if (!Clues.empty() && !std::exchange(HasRead, true))
    readSources();
  std::set<unsigned> Found;
  for (const StringRef Clue : Clues.keys())
    for (const unsigned Index : Spellers.lookup(Clue))
      Found.insert(Index);
  std::vector<CompileCommand> Taken;
  for (const unsigned Index : Found) {
    if (!IsTaken[Index])
      Taken.push_back(Reserve[Index]);
    IsTaken[Index] = true;
  }
  return Taken;
}

} // namespace umguard::frontend
