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
  if (Error E = Result.readEntries(Text))
    return failure("cannot read the baseline '" + displayPath(Result.Path) +
                   "': " + toString(std::move(E)));
  return Result;
}

Error Baseline::readEntries(StringRef Text) {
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
  const json::Array *List = Top->getArray("entries");
  if (!List)
    return failure("it has no \"entries\"");
  json::Path::Root Head;
  json::ObjectMapper Settings(*Document, Head);
  if (!Settings.mapOptional("platforms", Platforms) ||
      !Settings.mapOptional("strict", Strict))
    return Head.getError();

  for (const json::Value &Item : *List) {
    Entry &Known = Entries.emplace_back();
    const std::string Name = "entry " + std::to_string(Entries.size());
    std::string RuleName;
    json::Path::Root Where(Name);
    json::ObjectMapper Fields(Item, Where);
    if (!Fields || !Fields.map("rule", RuleName) ||
        !Fields.map("file", Known.File) || !Fields.map("code", Known.Code) ||
        !Fields.map("function", Known.Function))
      return Where.getError();
    const std::optional<Rule> Id = findRule(RuleName);
    if (!Id)
      return unknownName("rule", RuleName, ruleNames());
    Known.Id = *Id;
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

void Baseline::describe(const Config &Settings) {
  for (const Platform &Target : Settings.Platforms)
    if (!is_contained(Platforms, Target.Name))
      Platforms.emplace_back(Target.Name);
  Strict = Settings.Strict;
}

bool Baseline::isReproducedBy(const Config &Settings) const {
  Baseline Now(Path);
  Now.describe(Settings);
  return (Now.Strict || !Strict) && all_of(Platforms, [&](StringRef Name) {
           return is_contained(Now.Platforms, Name);
         });
}

void Baseline::add(const Finding &F, SourceCache &Sources) {
  Entries.push_back(entryOf(F, Sources));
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
  std::vector<Entry> Sorted = Entries;
  std::ranges::sort(Sorted);
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream J(OS, /*IndentSize=*/2);
  J.object([&] {
    J.attribute("version", FormatVersion);
    J.attribute("platforms", Platforms);
    J.attribute("strict", Strict);
    J.attributeArray("entries", [&] {
      for (const Entry &Known : Sorted)
        J.object([&] {
          J.attribute("rule", StringRef(ruleInfo(Known.Id).Name));
          J.attribute("file", Known.File);
          J.attribute("function", Known.Function);
          J.attribute("code", Known.Code);
        });
    });
  });
  return Text + '\n';
}

std::size_t Baseline::removeKnown(std::vector<Finding> &Findings,
                                  SourceCache &Sources, FunctionTest MayHold) {
  // Pairs entries with findings that are equal in all that `Forget` leaves.
  auto Match = [&](auto Forget, auto IsEligible) {
    auto KeyOf = [&](Entry Key) {
      Key.Function = withoutLambdaNumbers(Key.Function);
      Key.Code = withoutSpace(Key.Code);
      Forget(Key);
      return Key;
    };
    std::multimap<Entry, std::size_t> ByKey;
    for (const auto &[Index, Known] : enumerate(Entries))
      ByKey.emplace(KeyOf(Known), Index);
    std::vector<bool> Used(Entries.size());
    std::erase_if(Findings, [&](const Finding &F) {
      for (const auto &[Key, Index] :
           make_range(ByKey.equal_range(KeyOf(entryOf(F, Sources)))))
        if (!Used[Index] && IsEligible(Entries[Index], F)) {
          Used[Index] = true;
          return true;
        }
      return false;
    });
    std::vector<Entry> Unused;
    for (auto [Known, IsUsed] : zip(Entries, Used))
      if (!IsUsed)
        Unused.push_back(std::move(Known));
    Entries = std::move(Unused);
  };

  const std::size_t Before = Findings.size();
  Match([](Entry &) {}, [](const Entry &, const Finding &) { return true; });
  Match([](Entry &Key) { Key.Function.clear(); },
        [&](const Entry &Known, const Finding &F) {
          return !MayHold(F.Loc.File, Known.Function);
        });
  Match([](Entry &Key) { Key.File = sys::path::filename(Key.File).str(); },
        [&](const Entry &Known, const Finding &) {
          return !sys::fs::exists(absolutePath(Known.File, Directory));
        });
  return Before - Findings.size();
}

std::vector<Note> Baseline::removeStale(SourceCache &Sources,
                                        CoverageTest WasChecked) {
  // For each file that an entry names, its lines by their code.
  std::map<std::string, std::map<std::string, std::vector<Location>>> Lines;
  for (const Entry &Known : Entries)
    if (auto [ByCode, IsNew] = Lines.try_emplace(Known.File); IsNew)
      for (const std::string &File : whereabouts(Known.File))
        if (const SourceLines *Text = Sources.file(File))
          for (Location At{File, 1}; At.Line <= Text->lineCount(); ++At.Line)
            ByCode
                ->second[withoutSpace(
                    utf8OrLatin1(text::withoutComments(Sources.line(At))))]
                .push_back(At);

  std::vector<Note> Stale;
  std::erase_if(Entries, [&](const Entry &Known) {
    if (!all_of(Lines[Known.File][withoutSpace(Known.Code)],
                [&](const Location &At) { return WasChecked(Known.Id, At); }))
      return false;
    Stale.push_back({{Path},
                     "the entry for '" + Known.Code + "' in " + Known.File +
                         " matches no " + std::string(ruleInfo(Known.Id).Name) +
                         " finding"});
    return true;
  });
  return Stale;
}

} // namespace umguard::tool
