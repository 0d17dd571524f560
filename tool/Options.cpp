#include "tool/Options.h"

#include "tool/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace umguard {
namespace {

constexpr std::size_t HelpColumn = 28;
constexpr std::size_t HelpWidth = 80;

std::string helpEntry(StringRef Synopsis, StringRef Help) {
  std::string Text;
  std::string Line = ("  " + Synopsis + " ").str();
  bool Full = Line.size() >= HelpColumn;
  for (StringRef Word : split(Help, ' ')) {
    if (Full || Line.size() + 1 + Word.size() > HelpWidth) {
      Text += StringRef(Line).rtrim().str() + "\n";
      Line.clear();
      Full = false;
    }
    Line.resize(std::max(Line.size() + 1, HelpColumn), ' ');
    Line += Word;
  }
  return Text + Line + "\n";
}

} // namespace

void OptionParser::section(StringRef Heading) { Section = Heading.str(); }

void OptionParser::flag(StringRef Name, StringRef Help, bool &Target) {
  value(Name, "", Help, [&Target](StringRef) {
    Target = true;
    return Error::success();
  });
}

void OptionParser::value(StringRef Name, StringRef Placeholder, StringRef Help,
                         std::string &Target) {
  value(Name, Placeholder, Help, [&Target](StringRef Value) {
    Target = Value.str();
    return Error::success();
  });
}

void OptionParser::value(StringRef Name, StringRef Placeholder, StringRef Help,
                         Setter Set) {
  Options.push_back(
      {Section, Name.str(), Placeholder.str(), Help.str(), std::move(Set)});
}

const OptionParser::Option *OptionParser::find(StringRef Name) const {
  auto It = find_if(Options, [&](const Option &O) { return O.Name == Name; });
  return It == Options.end() ? nullptr : &*It;
}

Expected<Arguments> OptionParser::parse(ArrayRef<StringRef> Words) const {
  Arguments Args;
  while (!Words.empty()) {
    if (Words.front() == "--") {
      Args.Flags = {Words.begin() + 1, Words.end()};
      break;
    }
    if (!Words.front().starts_with("-") || Words.front() == "-") {
      Args.Operands.push_back(Words.front().str());
      Words = Words.drop_front();
    } else if (Error E = parseOption(Words)) {
      return E;
    }
  }
  return Args;
}

Error OptionParser::parseOption(ArrayRef<StringRef> &Words) const {
  const StringRef Word = Words.front();
  Words = Words.drop_front();
  auto [Name, Value] = Word.split('=');
  bool HasValue = Name.size() < Word.size();

  if (Name == "-h")
    Name = "--help";
  // LLVM's tools accept a long option with one dash, so their users type that.
  const Option *Found = find(Name);
  if (!Found && Name.size() > 2)
    Found = find(("-" + Name).str());
  if (!Found && (Found = find(Word.take_front(2)))) {
    Value = Word.drop_front(2);
    HasValue = true;
  }

  if (!Found) {
    std::vector<StringRef> Names;
    for (const Option &O : Options)
      Names.emplace_back(O.Name);
    const std::string Unknown = ("unknown option '" + Name + "'; ").str();
    if (!Name.starts_with("--"))
      return failure(Unknown + "compiler flags go after '--'");
    if (std::optional<StringRef> Nearest = nearestName(Name, Names))
      return failure(Unknown + "did you mean '" + *Nearest + "'?");
    return failure(Unknown + "see --help");
  }

  if (Found->Placeholder.empty())
    return HasValue ? failure(Found->Name + " takes no value") : Found->Set("");
  if (!HasValue && !Words.empty() && Words.front() != "--") {
    Value = Words.front();
    Words = Words.drop_front();
  }
  if (Value.empty())
    return failure(Found->Name + " needs a value: " + Found->Placeholder);
  if (Error E = Found->Set(Value))
    return failure(Found->Name + ": " + toString(std::move(E)));
  return Error::success();
}

std::string OptionParser::help() const {
  std::string Text;
  StringRef Heading;
  for (const Option &O : Options) {
    if (O.Section != Heading)
      Text += "\n" + O.Section + ":\n";
    Heading = O.Section;
    std::string Synopsis = O.Name;
    if (!O.Placeholder.empty())
      Synopsis += (O.Name.starts_with("--") ? "=" : " ") + O.Placeholder;
    Text += helpEntry(Synopsis, O.Help);
  }
  return Text;
}

std::vector<StringRef> splitList(StringRef Text) {
  std::vector<StringRef> Items;
  for (StringRef Item : split(Text, ','))
    if (!Item.trim().empty())
      Items.push_back(Item.trim());
  return Items;
}

Expected<std::size_t> parseChoice(StringRef Kind, StringRef Name,
                                  ArrayRef<StringRef> Choices) {
  const auto *It = llvm::find(Choices, Name);
  if (It == Choices.end())
    return unknownName(Kind, Name, Choices);
  return It - Choices.begin();
}

Expected<std::uint64_t> parseNumber(StringRef Text, std::uint64_t Least,
                                    std::uint64_t Most) {
  std::uint64_t Number = 0;
  if (Text.getAsInteger(10, Number) || Number < Least || Number > Most)
    return failure("expected a number from " + Twine(Least) + " to " +
                   Twine(Most) + ", but found '" + Text + "'");
  return Number;
}

} // namespace umguard
