// Reads and writes .umguard.yaml. Each key is one row of a table.

#include "tool/Config.h"

#include "passes/frontend/Flags.h"
#include "passes/libraries/Schema.h"
#include "tool/Errors.h"
#include "tool/Files.h"
#include "tool/Options.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

#include <array>
#include <functional>
#include <utility>

using namespace llvm;

namespace umguard {
namespace {

/// What an editor does not show, and YAML does not accept.
StringRef invisibleCause(StringRef Line) {
  if (Line.ltrim(' ').starts_with("\t"))
    return " (indent with spaces, not tabs)";
  return Line.contains("\u00A0") ? " (the line holds a no-break space)" : "";
}

/// Stops at the first problem, so it never descends further than the format
/// does, however deep the text is nested.
class ConfigReader {
public:
  ConfigReader(StringRef Text, StringRef Path)
      : Directory(sys::path::parent_path(Path)),
        Stream(Text, Sources, /*ShowColors=*/false) {
    Result.Path = Path.str();
    Result.Text = std::make_shared<std::string>(Text);
    Sources.setDiagHandler(recordProblem, this);
  }

  Expected<Config> read() {
    bool First = true;
    for (yaml::Document &Document : Stream) {
      yaml::Node *Root = Document.getRoot();
      if (!Root || !Problem.empty())
        break;
      if (isa<yaml::NullNode>(Root))
        continue;
      if (!std::exchange(First, false))
        reject(*Root, failure("expected one YAML document"));
      else
        readSettings(*Root);
      if (!Problem.empty())
        break;
    }
    if (Problem.empty() && HasLibraries) {
      yaml::Input Reader(*Result.Text, nullptr, recordProblem, this);
      Reader.setCurrentDocument();
      libraries::mapLibraries(Reader, Result.Libraries);
    }
    if (!Problem.empty())
      return failure(Problem);
    return std::move(Result);
  }

private:
  using Reader = std::function<void(yaml::Node &)>;
  using Keys = std::vector<std::pair<StringRef, Reader>>;

  void readSettings(yaml::Node &Root) {
    readMapping(
        Root,
        {{"platforms", list([&](StringRef Name) {
            PlatformList += Name.str() + ",";
            return Result.setPlatforms(PlatformList);
          })},
         {"rules",
          list([&](StringRef G) { return Result.Rules.applyList(G); })},
         {"exclude", list([&](StringRef Pattern) {
            Result.Exclude.push_back({Pattern.str(), Directory});
            return Error::success();
          })},
         {"extra-flags", list([&](StringRef Flag) { return addFlag(Flag); })},
         {"strict", boolean(Result.Strict)},
         {"gpu-memory",
          scalar([&](StringRef Size) { return Result.setGpuMemory(Size); })},
         {"budget", scalar([&](StringRef N) { return Result.setBudget(N); })},
         {"baseline", scalar([&](StringRef File) {
            Result.Baseline = absolutePath(File, Directory);
            return Error::success();
          })},
         {"libraries", [&](yaml::Node &) { HasLibraries = true; }}});
  }

  Error addFlag(StringRef Flag) {
    std::vector<std::string> &Flags = Result.ExtraFlags;
    if (frontend::needsSplitting(Flag, Flags.empty() ? "" : Flags.back()))
      return failure("give each word an item of its own: [" +
                     join(frontend::splitCommand(Flag), ", ") + "]");
    Flags.push_back(Flag.str());
    return Error::success();
  }

  /// Unless it `NeedsValues`, a key without one leaves its default.
  void readMapping(yaml::Node &Node, const Keys &Known,
                   bool NeedsValues = false) {
    auto *Mapping = dyn_cast<yaml::MappingNode>(&Node);
    if (!Mapping)
      return reject(Node, failure("expected 'key: value' pairs"));
    const auto Names = to_vector(make_first_range(Known));
    std::vector<bool> Seen(Known.size());
    for (yaml::KeyValueNode &Pair : *Mapping) {
      std::size_t Index = 0;
      const Reader ReadKey = scalar([&](StringRef Name) -> Error {
        if (Error E = parseChoice("key", Name, Names).moveInto(Index))
          return E;
        if (Seen[Index])
          return failure("the key '" + Name + "' is given twice");
        Seen[Index] = true;
        return Error::success();
      });
      if (yaml::Node *Key = Pair.getKey())
        ReadKey(*Key);
      if (!Problem.empty())
        return;
      yaml::Node *Value = Pair.getValue();
      if (Value && !isa<yaml::NullNode>(Value))
        Known[Index].second(*Value);
      else if (NeedsValues)
        reject(*Pair.getKey(), failure("'" + Names[Index] + "' has no value"));
      if (!Problem.empty())
        return;
    }
  }

  Reader scalar(OptionParser::Setter Set) {
    return [this, Set = std::move(Set)](yaml::Node &Node) {
      SmallString<64> Storage;
      StringRef Value;
      if (auto *Plain = dyn_cast<yaml::ScalarNode>(&Node))
        Value = Plain->getValue(Storage);
      else if (auto *Block = dyn_cast<yaml::BlockScalarNode>(&Node))
        Value = Block->getValue().trim();
      // The parser places an alias at the token after it.
      if (auto *Alias = dyn_cast<yaml::AliasNode>(&Node))
        Sources.PrintMessage(SMLoc::getFromPointer(Alias->getName().begin()),
                             SourceMgr::DK_Error,
                             "put a value that starts with '*' in quotes");
      else
        reject(Node, Value.empty() ? failure("expected a single value here")
                                   : Set(Value));
    };
  }

  /// A lone item stands for a list of one.
  Reader each(Reader ReadItem) {
    return [this, ReadItem = std::move(ReadItem)](yaml::Node &Node) {
      auto *Items = dyn_cast<yaml::SequenceNode>(&Node);
      if (!Items)
        return ReadItem(Node);
      for (yaml::Node &Item : *Items) {
        ReadItem(Item);
        if (!Problem.empty())
          return;
      }
    };
  }

  Reader list(OptionParser::Setter Add) { return each(scalar(std::move(Add))); }

  Reader boolean(bool &Target) {
    return scalar([&Target](StringRef Text) -> Error {
      const std::optional<bool> Value = yaml::parseBool(Text);
      if (!Value)
        return failure("expected true or false, but found '" + Text + "'");
      Target = *Value;
      return Error::success();
    });
  }

  void reject(yaml::Node &Node, Error E) {
    if (E)
      Stream.printError(&Node, toString(std::move(E)));
  }

  static void recordProblem(const SMDiagnostic &D, void *Context) {
    auto &Self = *static_cast<ConfigReader *>(Context);
    if (Self.Problem.empty())
      Self.Problem =
          (displayPath(Self.Result.Path) + ":" + Twine(D.getLineNo()) + ": " +
           D.getMessage() + invisibleCause(D.getLineContents()))
              .str();
  }

  std::string Directory;
  SourceMgr Sources;
  yaml::Stream Stream;
  Config Result;
  std::string PlatformList;
  std::string Problem;
  bool HasLibraries = false;
};

std::string inQuotes(StringRef Text) {
  return '"' + yaml::escape(Text, /*EscapePrintable=*/false) + '"';
}

} // namespace

Expected<Config> parseConfig(StringRef Text, StringRef Path) {
  return ConfigReader(Text, Path).read();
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
  const std::string Document = libraries::printLibraries(Settings.Libraries);
  OS << StringRef(Document).drop_front(4).drop_back(4);
  return Text;
}

} // namespace umguard
