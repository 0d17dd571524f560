#include "tool/commands/Options.h"

#include "tool/support/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"

#include <array>
#include <map>

using namespace llvm;

namespace umguard::tool {
namespace {

using opt::DefaultVis;

#if LLVM_VERSION_MAJOR >= 20
#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE
#else
#define PREFIX(Name, Prefixes)                                                 \
  constexpr StringLiteral Name##Storage[] = Prefixes;                          \
  constexpr auto Name = ArrayRef(Name##Storage, std::size(Name##Storage) - 1);
#include "Options.inc"
#undef PREFIX
#endif

constexpr auto AllOptions = std::to_array<opt::OptTable::Info>({
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
});

struct OptionTable : opt::GenericOptTable {
#if LLVM_VERSION_MAJOR >= 20
  OptionTable()
      : GenericOptTable(OptionStrTable, OptionPrefixesTable, AllOptions) {}
#else
  OptionTable() : GenericOptTable(AllOptions) {}
#endif
};

const OptionTable &optionTable() {
  static const OptionTable Table;
  return Table;
}

Error missingValue(const opt::Option &Known) {
  return failure(Known.getPrefixedName() +
                 " needs a value: " + Known.getMetaVar());
}

Error unknownOption(StringRef Word, opt::Visibility Visible) {
  const StringRef Name = Word.split('=').first;
  std::string Nearest;
  const unsigned Typos = optionTable().findNearest(Name, Nearest, Visible);
  if (Typos == 0)
    return failure(Name + " takes no value");
  const std::string Unknown = ("unknown option '" + Name + "'; ").str();
  if (!Name.starts_with("--"))
    return failure(Unknown + "compiler flags go after '--'");
  if (Typos <= Name.size() / 4)
    return failure(Unknown + "did you mean '" + Nearest + "'?");
  return failure(Unknown + "see --help");
}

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

std::vector<std::string> Arguments::values(OptionId Id) const {
  std::vector<std::string> Values;
  for (const auto &[Option, Value] : Given)
    if (Option == Id)
      Values.push_back(Value);
  return Values;
}

std::string Arguments::value(OptionId Id) const {
  return has(Id) ? values(Id).back() : "";
}

Error Arguments::read(OptionId Id, function_ref<Error(StringRef)> Read) const {
  for (const std::string &Value : values(Id))
    if (Error E = Read(Value))
      return failure(optionTable().getOption(Id).getPrefixedName() + ": " +
                     toString(std::move(E)));
  return Error::success();
}

Expected<Arguments> parseArguments(OptionSet Set,
                                   ArrayRef<const char *> Words) {
  Arguments Args;
  const auto Own =
      Words.take_until([](StringRef Word) { return Word == "--"; });
  if (Own.size() < Words.size())
    Args.Flags.assign(Own.end() + 1, Words.end());

  const opt::Visibility Visible(Set | OnlyHelp);
  unsigned MissingAt = 0;
  unsigned Missing = 0;
  for (const opt::Arg *Word :
       optionTable().ParseArgs(Own, MissingAt, Missing, Visible)) {
    const auto Id = static_cast<OptionId>(Word->getOption().getID());
    const StringRef Value = Word->getNumValues() ? Word->getValue() : "";
    if (Id == OPT_UNKNOWN)
      return unknownOption(Value, Visible);
    if (Word->getNumValues() && Value.empty())
      return missingValue(Word->getOption());
    if (Id == OPT_INPUT)
      Args.Operands.push_back(Value.str());
    else
      Args.Given.emplace_back(Id, Value);
  }
  if (!Missing)
    return Args;
  // Given an empty value, the last word is reported as any such option is.
  return parseArguments(Set, {Own[MissingAt], ""});
}

std::string describeOptions(OptionSet Set) {
  const OptionTable &Table = optionTable();
  std::map<unsigned, std::string> Sections;
  for (const opt::OptTable::Info &Info : AllOptions) {
    if (!Info.GroupID || Info.AliasID || !(Info.Visibility & (Set | OnlyHelp)))
      continue;
    std::string Synopsis = Table.getOption(Info.ID).getPrefixedName().str();
    if (Info.MetaVar)
      Synopsis +=
          (Synopsis.starts_with("--") ? "=" : " ") + std::string(Info.MetaVar);
    Sections[Info.GroupID] += helpEntry(
        Synopsis, Table.getOptionHelpText(Info.ID, opt::Visibility(Set)));
  }
  std::string Text;
  for (const auto &[Section, Entries] : Sections)
    Text +=
        "\n" + std::string(Table.getOptionHelpText(Section)) + ":\n" + Entries;
  return Text;
}

} // namespace umguard::tool
