#include "passes/frontend/link/Reserve.h"

#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"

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
  anyWord(Name, [&](StringRef Word) {
    Words.push_back(Word);
    return false;
  });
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

std::vector<CompileCommand>
takePossibleDefiners(std::vector<CompileCommand> &Reserve,
                     const std::set<std::string> &Symbols) {
  StringSet<> Clues;
  for (const std::string &Symbol : Symbols)
    addClues(Symbol, Clues);
  std::vector<CompileCommand> Taken;
  std::erase_if(Reserve, [&](const CompileCommand &Command) {
    const std::optional<SourceText> Source =
        expectedToOptional(readText(Command.File));
    if (!Source || !anyWord(Source->Text, [&](StringRef Word) {
          return Clues.contains(Word);
        }))
      return false;
    Taken.push_back(Command);
    return true;
  });
  return Taken;
}

} // namespace umguard::frontend
