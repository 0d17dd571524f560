#include "tool/config/ConfigFile.h"

#include "passes/frontend/build/Flags.h"
#include "passes/libraries/Schema.h"
#include "tool/config/YamlShape.h"
#include "tool/support/Errors.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/YAMLTraits.h"

#include <array>
#include <functional>

using namespace llvm;

namespace umguard::tool {
namespace {

Error addExclusion(Config &Settings, StringRef Pattern) {
  Settings.Exclude.push_back(
      {Pattern.str(), sys::path::parent_path(Settings.Path).str()});
  return Error::success();
}

Error addFlag(Config &Settings, StringRef Flag) {
  std::vector<std::string> &Flags = Settings.ExtraFlags;
  if (frontend::needsSplitting(Flag, Flags.empty() ? "" : Flags.back()))
    return failure("give each word an item of its own: [" +
                   join(frontend::splitCommand(Flag), ", ") + "]");
  Flags.push_back(Flag.str());
  return Error::success();
}

Error setStrict(Config &Settings, StringRef Text) {
  const std::optional<bool> Value = yaml::parseBool(Text);
  if (!Value)
    return failure("expected true or false, but found '" + Text + "'");
  Settings.Strict = *Value;
  return Error::success();
}

Error setBaseline(Config &Settings, StringRef File) {
  Settings.Baseline = absolutePath(File, sys::path::parent_path(Settings.Path));
  return Error::success();
}

struct ConfigKey {
  StringLiteral Name;
  /// Its value may be a list, of which `Read` gets each item.
  bool TakesList;
  std::function<Error(Config &, StringRef)> Read;
};

/// All but `libraries`, which has a reader of its own.
ArrayRef<ConfigKey> configKeys() {
  static const auto Keys = std::to_array<ConfigKey>({
      {"platforms", true, &Config::addPlatforms},
      {"rules", true, &Config::amendRules},
      {"exclude", true, addExclusion},
      {"extra-flags", true, addFlag},
      {"strict", false, setStrict},
      {"gpu-memory", false, &Config::setGpuMemory},
      {"budget", false, &Config::setBudget},
      {"baseline", false, setBaseline},
  });
  return Keys;
}

struct ConfigDocument {
  Config Settings;
  /// The first problem, with its place.
  std::string Problem = {};
  /// What to say about the key that `yaml::Input` is about to reject. Only that
  /// knows the key's line, but it suggests no other key.
  std::string UnknownKey = {};
};

void readScalar(yaml::IO &Io, const ConfigKey &Key, Config &Settings) {
  const yaml::Node *Node = static_cast<yaml::Input &>(Io).getCurrentNode();
  StringRef Text;
  if (isa<yaml::ScalarNode, yaml::BlockScalarNode>(Node))
    Io.scalarString(Text, yaml::QuotingType::None);
  if (isa<yaml::BlockScalarNode>(Node))
    Text = Text.trim();
  if (Text.empty())
    Io.setError("expected a single value here");
  else if (Error E = Key.Read(Settings, Text))
    Io.setError(toString(std::move(E)));
}

/// `IO::mapOptional` calls this with the value of the key. A lone item stands
/// for a list of one, and no value leaves the default.
void yamlize(yaml::IO &Io, const ConfigKey &Key, bool, Config &Settings) {
  const yaml::Node *Node = static_cast<yaml::Input &>(Io).getCurrentNode();
  if (isa<yaml::NullNode>(Node))
    return;
  if (!Key.TakesList || !isa<yaml::SequenceNode>(Node))
    return readScalar(Io, Key, Settings);
  for (const unsigned Index : seq(Io.beginSequence()))
    if (void *List = nullptr; Io.preflightElement(Index, List)) {
      readScalar(Io, Key, Settings);
      Io.postflightElement(List);
    }
  Io.endSequence();
}

/// What an editor does not show, and YAML does not accept.
StringRef invisibleCause(StringRef Line) {
  if (Line.ltrim(' ').starts_with("\t"))
    return " (indent with spaces, not tabs)";
  return Line.contains("\u00A0") ? " (the line holds a no-break space)" : "";
}

void recordProblem(const SMDiagnostic &D, void *Context) {
  auto &Document = *static_cast<ConfigDocument *>(Context);
  if (Document.Problem.empty())
    Document.Problem =
        (displayPath(Document.Settings.Path) + ":" + Twine(D.getLineNo()) +
         ": " +
         (Document.UnknownKey.empty() ? D.getMessage() : Document.UnknownKey) +
         invisibleCause(D.getLineContents()))
            .str();
}

std::string inQuotes(StringRef Text) {
  return '"' + yaml::escape(Text, /*EscapePrintable=*/false) + '"';
}

} // namespace
} // namespace umguard::tool

template <> struct yaml::MappingTraits<umguard::tool::ConfigDocument> {
  static void mapping(IO &Io, umguard::tool::ConfigDocument &Document) {
    using namespace umguard::tool;
    if (!isa<MappingNode>(static_cast<Input &>(Io).getCurrentNode()))
      return Io.setError("expected 'key: value' pairs");
    std::vector<StringRef> Known;
    for (const ConfigKey &Key : configKeys()) {
      // NOLINTNEXTLINE(readability-redundant-string-cstr): for LLVM 19
      Io.mapOptionalWithContext(Key.Name.str().c_str(), Key, Document.Settings);
      Known.push_back(Key.Name);
    }
    umguard::libraries::mapLibraries(Io, Document.Settings.Libraries);
    Known.emplace_back("libraries");
    for (const StringRef Key : Io.keys())
      if (!is_contained(Known, Key) && Document.UnknownKey.empty())
        Document.UnknownKey = toString(unknownName("key", Key, Known));
  }
};

namespace umguard::tool {

Expected<Config> parseConfig(StringRef Text, StringRef Path) {
  ConfigDocument Document;
  Config &Settings = Document.Settings;
  Settings.Path = Path.str();
  Settings.Text = std::make_shared<std::string>(Text);
  Settings.Platforms.clear();

  SourceMgr Sources;
  Sources.setDiagHandler(recordProblem, &Document);
  if (!hasPlainShape(*Settings.Text, Sources))
    return failure(Document.Problem);
  yaml::Input In(*Settings.Text, nullptr, recordProblem, &Document);
  if (yaml::EmptyContext None; In.setCurrentDocument() && !In.error())
    yaml::yamlize(In, Document, /*Required=*/true, None);
  if (In.error())
    return failure(Document.Problem);

  if (Settings.Platforms.empty())
    Settings.Platforms = Config().Platforms;
  return std::move(Settings);
}

std::string dumpConfig(const Config &Settings) {
  std::string Text;
  raw_string_ostream OS(Text);
  auto List = [&](StringRef Key, const auto &Items, auto Spell) {
    OS << Key << ": [" << join(map_range(Items, Spell), ", ") << "]\n";
  };
  List("platforms", Settings.Platforms,
       [](const Platform &P) { return std::string(P.Spelling); });
  OS << "rules:\n  - \"-*\"\n";
  for (const RuleInfo &Info : allRules())
    if (Settings.Rules.contains(Info.Id))
      OS << "  - " << Info.Name << '\n';
  List("exclude", Settings.Exclude,
       [](const PathPattern &P) { return inQuotes(P.Text); });
  List("extra-flags", Settings.ExtraFlags,
       [](StringRef Flag) { return inQuotes(Flag); });
  OS << "strict: " << toStringRef(Settings.Strict) << '\n';
  if (Settings.GpuMemory)
    OS << "gpu-memory: " << *Settings.GpuMemory << '\n';
  OS << "budget: " << Settings.Budget << '\n';
  if (!Settings.Baseline.empty())
    OS << "baseline: " << inQuotes(Settings.Baseline) << '\n';

  // The libraries come as a document of their own.
  const std::string Document = libraries::printLibraries(Settings.Libraries);
  StringRef Libraries = Document;
  Libraries.consume_front("---\n");
  Libraries.consume_back("...\n");
  OS << Libraries;
  return Text;
}

std::string placeInConfig(const Config &Settings, SMLoc Loc) {
  const StringRef Text = *Settings.Text;
  const std::size_t Line =
      Text.take_front(Loc.getPointer() - Text.begin()).count('\n') + 1;
  return displayPath(Settings.Path) + ":" + std::to_string(Line);
}

} // namespace umguard::tool
