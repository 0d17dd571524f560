#include "tool/filters/Baseline.h"

#include "passes/text/JsonText.h"
#include "passes/text/Scanner.h"
#include "passes/text/SourceText.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <filesystem>
#include <map>

using namespace llvm;

namespace umguard::tool {
namespace {

constexpr std::int64_t FormatVersion = 1;

std::string withoutSpace(std::string Code) {
  std::erase_if(Code, isSpace);
  return Code;
}

/// Clang numbers lambdas, as in `main::$_1::operator()`, so a new one renames
/// those that follow it.
std::string withoutLambdaNumbers(std::string Function) {
  static const Regex Numbered(R"((\$_|'lambda)[0-9]+)");
  while (Numbered.match(Function))
    Function = Numbered.sub(R"(\1)", Function);
  return Function;
}

/// Lists the lines of `File` under their code, as `withoutSpace` spells it. No
/// code stands for the file as a whole.
void addLinesByCode(const std::string &File, SourceCache &Sources,
                    std::map<std::string, std::vector<Location>> &Lines) {
  Lines[""].push_back({File, 1});
  const SourceLines *Text = Sources.file(File);
  for (unsigned Line = 1; Text && Line <= Text->lineCount(); ++Line)
    if (std::string Code =
            withoutSpace(utf8OrLatin1(text::withoutComments(Text->line(Line))));
        !Code.empty())
      Lines[std::move(Code)].push_back({File, Line});
}

StringRef nameOfSubject(Baseline::Subject Accepts) {
  if (const Rule *Id = std::get_if<Rule>(&Accepts))
    return ruleInfo(*Id).Name;
  return gapInfo(std::get<GapKind>(Accepts)).Name;
}

Expected<Baseline::Subject> parseSubject(StringRef Name, bool IsGap) {
  if (!IsGap) {
    const std::optional<Rule> Id = findRule(Name);
    return Id ? Expected<Baseline::Subject>(*Id)
              : unknownName("rule", Name, ruleNames());
  }
  const std::optional<GapKind> Kind = findGapKind(Name);
  return Kind ? Expected<Baseline::Subject>(*Kind)
              : failure("unknown kind of gap '" + Name + "'");
}

/// Removes the items that are marked, and returns them.
template <typename T>
std::vector<T> extractMarked(std::vector<T> &Items,
                             const std::vector<bool> &Marks) {
  std::vector<T> Marked;
  std::vector<T> Others;
  for (const auto &[Index, Item] : enumerate(Items))
    (Marks[Index] ? Marked : Others).push_back(std::move(Item));
  Items = std::move(Others);
  return Marked;
}

} // namespace

Baseline::Baseline(std::string BaselinePath)
    : Path(std::move(BaselinePath)), Directory(sys::path::parent_path(Path)) {}

Expected<Baseline> Baseline::read(const std::string &Path) {
  Expected<SourceText> Source = readText(Path);
  if (!Source)
    return Source.takeError();
  return parse(utf8OrLatin1(Source->Text), Path);
}

Expected<Baseline> Baseline::parse(StringRef Text, std::string Path) {
  Baseline Result(std::move(Path));
  if (Error E = Result.readDocument(Text))
    return failure("cannot read the baseline '" + displayPath(Result.Path) +
                   "': " + toString(std::move(E)));
  return Result;
}

Error Baseline::readDocument(StringRef Text) {
  if (Text.trim().empty())
    return failure("it is empty; --write-baseline makes one");
  if (text::isNestedTooDeeply(Text))
    return failure("it is nested too deeply");
  Expected<json::Value> Document = json::parse(Text);
  if (!Document)
    return Document.takeError();

  const json::Object *Top = Document->getAsObject();
  const auto Version = Top ? Top->getInteger("version") : std::nullopt;
  if (!Version)
    return failure("it has no \"version\"");
  if (*Version != FormatVersion)
    return failure("it has version " + Twine(*Version) +
                   ", and this umguard reads version " + Twine(FormatVersion));
  if (!Top->getArray("entries"))
    return failure("it has no \"entries\"");
  json::Path::Root Head;
  json::ObjectMapper Settings(*Document, Head);
  if (!Settings.mapOptional("platforms", Platforms) ||
      !Settings.mapOptional("strict", Strict))
    return Head.getError();

  if (Error E = readList(*Top->getArray("entries"), /*OfGaps=*/false))
    return E;
  if (const json::Array *Gaps = Top->getArray("gaps"))
    return readList(*Gaps, /*OfGaps=*/true);
  return Top->get("gaps") ? failure("its \"gaps\" is not a list")
                          : Error::success();
}

Error Baseline::readList(const json::Array &List, bool OfGaps) {
  for (const auto &[Index, Item] : enumerate(List)) {
    Entry &Known = Entries.emplace_back();
    const std::string Label =
        (OfGaps ? "gap " : "entry ") + std::to_string(Index + 1);
    std::string Name;
    json::Path::Root Where(Label);
    json::ObjectMapper Fields(Item, Where);
    if (!Fields ||
        !(OfGaps ? Fields.map("kind", Name) : Fields.map("rule", Name)) ||
        !Fields.map("file", Known.File) || !Fields.map("code", Known.Code) ||
        (!OfGaps && !Fields.map("function", Known.Function)))
      return Where.getError();
    if (Error E = parseSubject(Name, OfGaps).moveInto(Known.Accepts))
      return E;
  }
  return Error::success();
}

std::string Baseline::portablePath(StringRef File) const {
  std::error_code EC;
  std::string Portable =
      std::filesystem::proximate(File.str(), Directory, EC).string();
  if (EC)
    Portable = File.str();
  return json::isUTF8(Portable) ? Portable : json::fixUTF8(Portable);
}

std::vector<std::string> Baseline::whereabouts(StringRef File) const {
  if (std::string Old = absolutePath(File, Directory); sys::fs::exists(Old))
    return {std::move(Old)};
  const std::string Root = findUpwards(Directory, {ConfigFileName, ".git"});
  std::vector<std::string> Namesakes;
  std::error_code EC;
  for (sys::fs::recursive_directory_iterator
           It(Root.empty() ? Directory : Root, EC, /*follow_symlinks=*/false),
       End;
       It != End; It.increment(EC)) {
    const StringRef Name = sys::path::filename(It->path());
    if (EC || Name.starts_with("."))
      It.no_push();
    else if (Name == sys::path::filename(File))
      Namesakes.push_back(It->path());
  }
  return Namesakes;
}

Baseline::Entry Baseline::entryOf(const Finding &F,
                                  SourceCache &Sources) const {
  return {portablePath(F.Loc.File), F.Id, utf8OrLatin1(F.Function),
          utf8OrLatin1(text::withoutComments(Sources.line(F.Loc)))};
}

Baseline::Entry Baseline::entryOf(const Gap &G, SourceCache &Sources) const {
  // Any edit moves the line on which the budget runs out.
  const StringRef Line = G.Kind == GapKind::Budget ? "" : Sources.line(G.Loc);
  return {portablePath(G.Loc.File), G.Kind, "",
          utf8OrLatin1(text::withoutComments(Line))};
}

void Baseline::accept(const Report &Results, const Config &Settings,
                      SourceCache &Sources) {
  for (const Platform &Target : Settings.Platforms)
    if (!is_contained(Platforms, Target.Name))
      Platforms.emplace_back(Target.Name);
  Strict |= Settings.Strict;
  for (const Finding &F : Results.Findings)
    Entries.push_back(entryOf(F, Sources));
  for (const Gap &G : Results.Gaps)
    Entries.push_back(entryOf(G, Sources));
}

bool Baseline::isReproducedBy(const Config &Settings) const {
  return (Settings.Strict || !Strict) &&
         all_of(Platforms, [&](std::string_view Name) {
           return any_of(Settings.Platforms,
                         [&](const Platform &P) { return P.Name == Name; });
         });
}

void Baseline::merge(const Baseline &Other) {
  if (Other.Entries.empty())
    return;
  append_range(Entries, Other.Entries);
  for (const std::string &Name : Other.Platforms)
    if (!is_contained(Platforms, Name))
      Platforms.push_back(Name);
  Strict |= Other.Strict;
}

std::string Baseline::serialize() const {
  std::vector<Entry> Findings;
  std::vector<Entry> Gaps;
  for (const Entry &Known : Entries)
    (std::holds_alternative<Rule>(Known.Accepts) ? Findings : Gaps)
        .push_back(Known);

  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream J(OS, /*IndentSize=*/2);
  auto WriteList = [&](std::vector<Entry> &List, bool OfGaps) {
    std::ranges::sort(List);
    J.attributeArray(OfGaps ? "gaps" : "entries", [&] {
      for (const Entry &Known : List)
        J.object([&] {
          J.attribute(OfGaps ? "kind" : "rule", nameOfSubject(Known.Accepts));
          J.attribute("file", Known.File);
          if (!OfGaps)
            J.attribute("function", Known.Function);
          J.attribute("code", Known.Code);
        });
    });
  };
  J.object([&] {
    J.attribute("version", FormatVersion);
    J.attribute("platforms", Platforms);
    J.attribute("strict", Strict);
    WriteList(Findings, /*OfGaps=*/false);
    if (!Gaps.empty())
      WriteList(Gaps, /*OfGaps=*/true);
  });
  return Text + '\n';
}

std::vector<bool> Baseline::claim(ArrayRef<Entry> Wanted,
                                  FunctionTest MayHold) {
  std::vector<bool> Matched(Wanted.size());
  std::vector<bool> Used(Entries.size());
  // Pairs eligible entries with items that are equal in all that `Forget`
  // leaves.
  auto Pair = [&](auto Forget, auto IsEligible) {
    auto KeyOf = [&](Entry Key) {
      Key.Function = withoutLambdaNumbers(Key.Function);
      Key.Code = withoutSpace(Key.Code);
      Forget(Key);
      return Key;
    };
    std::multimap<Entry, std::size_t> ByKey;
    for (const auto &[Index, Known] : enumerate(Entries))
      ByKey.emplace(KeyOf(Known), Index);
    for (const auto &[Item, New] : enumerate(Wanted))
      for (const auto &[Key, Index] : make_range(ByKey.equal_range(KeyOf(New))))
        if (!Matched[Item] && !Used[Index] && IsEligible(Entries[Index]))
          Matched[Item] = Used[Index] = true;
  };

  Pair([](Entry &) {}, [](const Entry &) { return true; });
  Pair([](Entry &Key) { Key.Function.clear(); },
       [&](const Entry &Known) {
         return !MayHold(absolutePath(Known.File, Directory), Known.Function);
       });
  Pair([](Entry &Key) { Key.File = sys::path::filename(Key.File).str(); },
       [&](const Entry &Known) {
         return !sys::fs::exists(absolutePath(Known.File, Directory));
       });
  extractMarked(Entries, Used);
  return Matched;
}

std::size_t Baseline::removeKnown(std::vector<Finding> &Findings,
                                  SourceCache &Sources, FunctionTest MayHold) {
  std::vector<Entry> Wanted;
  for (const Finding &F : Findings)
    Wanted.push_back(entryOf(F, Sources));
  return extractMarked(Findings, claim(Wanted, MayHold)).size();
}

std::vector<Gap> Baseline::removeKnown(std::vector<Gap> &Gaps,
                                       SourceCache &Sources) {
  std::vector<Entry> Wanted;
  for (const Gap &G : Gaps)
    Wanted.push_back(entryOf(G, Sources));
  return extractMarked(
      Gaps, claim(Wanted, [](const std::string &, StringRef) { return true; }));
}

std::vector<Note> Baseline::removeStale(SourceCache &Sources,
                                        CoverageTest WasChecked) {
  // For each file that an entry names, its lines by their code.
  std::map<std::string, std::map<std::string, std::vector<Location>>> Lines;
  for (const Entry &Known : Entries)
    if (auto [ByCode, IsNew] = Lines.try_emplace(Known.File); IsNew)
      for (const std::string &File : whereabouts(Known.File))
        addLinesByCode(File, Sources, ByCode->second);

  std::vector<Note> Stale;
  std::erase_if(Entries, [&](const Entry &Known) {
    if (!all_of(
            Lines[Known.File][withoutSpace(Known.Code)],
            [&](const Location &At) { return WasChecked(Known.Accepts, At); }))
      return false;
    const bool IsGap = std::holds_alternative<GapKind>(Known.Accepts);
    const std::string Code =
        Known.Code.empty() ? "" : "'" + Known.Code + "' in ";
    Stale.push_back({{Path},
                     "the entry for " + Code + Known.File + " matches no " +
                         nameOfSubject(Known.Accepts).str() +
                         (IsGap ? " gap" : " finding")});
    return true;
  });
  return Stale;
}

} // namespace umguard::tool
