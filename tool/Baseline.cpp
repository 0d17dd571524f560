#include "tool/Baseline.h"

#include "passes/frontend/JsonText.h"
#include "passes/frontend/SourceText.h"
#include "tool/Comments.h"
#include "tool/Errors.h"
#include "tool/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <filesystem>
#include <map>

using namespace llvm;

namespace umguard {
namespace {

constexpr std::int64_t FormatVersion = 1;

std::string withoutSpace(std::string Code) {
  std::erase_if(Code, isSpace);
  return Code;
}

} // namespace

Baseline::Baseline(std::string BaselinePath)
    : Path(std::move(BaselinePath)), Directory(sys::path::parent_path(Path)) {}

Expected<Baseline> Baseline::read(const std::string &Path) {
  Expected<SourceText> Source = readText(Path);
  if (!Source)
    return Source.takeError();
  Baseline Result(Path);
  if (Error E = Result.parse(Source->Text))
    return failure("cannot read the baseline '" + displayPath(Path) +
                   "': " + toString(std::move(E)));
  return Result;
}

Error Baseline::parse(StringRef Text) {
  if (Text.trim().empty())
    return failure("it is empty; --write-baseline makes one");
  if (frontend::isNestedTooDeeply(Text))
    return failure("it is nested too deeply");
  Expected<json::Value> Document = json::parse(Text);
  if (!Document)
    return Document.takeError();

  const json::Object *Top = Document->getAsObject();
  const auto Version = Top ? Top->getInteger("version") : std::nullopt;
  if (!Version)
    return failure("it has no \"version\"; --write-baseline makes one");
  if (*Version != FormatVersion)
    return failure("it has version " + Twine(*Version) +
                   ", and this umguard reads version " + Twine(FormatVersion));
  const json::Array *List = Top->getArray("entries");
  if (!List)
    return failure("it has no \"entries\"; --write-baseline makes one");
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

bool Baseline::isGone(const Entry &Known) const {
  return !sys::fs::exists(absolutePath(Known.File, Directory));
}

Baseline::Entry Baseline::entryOf(const Finding &F,
                                  SourceCache &Sources) const {
  return {portablePath(F.Loc.File), F.Id, F.Function,
          withoutComments(Sources.line(F.Loc))};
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

std::string Baseline::serialize() const {
  std::vector<Entry> Sorted = Entries;
  std::ranges::sort(Sorted);
  std::string Out;
  raw_string_ostream Stream(Out);
  json::OStream J(Stream, /*IndentSize=*/2);
  J.object([&] {
    J.attribute("version", FormatVersion);
    J.attribute("platforms", json::Array(Platforms));
    J.attribute("strict", Strict);
    J.attributeArray("entries", [&] {
      for (const Entry &Known : Sorted)
        J.object([&] {
          J.attribute("rule", StringRef(ruleInfo(Known.Id).Name));
          J.attribute("file", json::fixUTF8(Known.File));
          J.attribute("function", json::fixUTF8(Known.Function));
          J.attribute("code", json::fixUTF8(Known.Code));
        });
    });
  });
  return Out + '\n';
}

std::size_t Baseline::removeKnown(std::vector<Finding> &Findings,
                                  SourceCache &Sources) {
  const std::size_t Before = Findings.size();
  enum Change : std::uint8_t { None, Function, Folder };
  for (const Change Allowed : {None, Function, Folder}) {
    auto KeyOf = [&](const Entry &E) {
      return Entry{
          Allowed == Folder ? sys::path::filename(E.File).str() : E.File, E.Id,
          Allowed == Function ? "" : E.Function, withoutSpace(E.Code)};
    };
    std::multimap<Entry, Entry> Unmatched;
    std::erase_if(Entries, [&](const Entry &Known) {
      if (Allowed == Folder && !isGone(Known))
        return false;
      Unmatched.emplace(KeyOf(Known), Known);
      return true;
    });
    std::erase_if(Findings, [&](const Finding &F) {
      return !Unmatched.extract(KeyOf(entryOf(F, Sources))).empty();
    });
    append_range(Entries, make_second_range(Unmatched));
  }
  return Before - Findings.size();
}

std::vector<Note>
Baseline::stale(SourceCache &Sources,
                function_ref<bool(Rule, const Location &)> WasChecked) const {
  std::map<std::string, std::map<std::string, std::vector<Location>>> ByCode;
  std::vector<Note> Stale;
  for (const Entry &Known : Entries) {
    auto [Places, IsNew] = ByCode.try_emplace(Known.File);
    Location At{absolutePath(Known.File, Directory)};
    if (const SourceLines *Text = IsNew ? Sources.file(At.File) : nullptr)
      for (At.Line = 1; At.Line <= Text->lineCount(); ++At.Line)
        Places->second[withoutSpace(withoutComments(Sources.line(At)))]
            .push_back(At);
    if (all_of(Places->second[withoutSpace(Known.Code)],
               [&](const Location &Loc) { return WasChecked(Known.Id, Loc); }))
      Stale.push_back({{Path},
                       "the entry for '" + Known.Code + "' in " + Known.File +
                           " matches no " +
                           std::string(ruleInfo(Known.Id).Name) + " finding"});
  }
  return Stale;
}

} // namespace umguard
