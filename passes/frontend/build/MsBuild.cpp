#include "passes/frontend/build/MsBuild.h"

#include "passes/frontend/build/SourceSearch.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

#include <pugixml.hpp>

using namespace llvm;

namespace umguard::frontend {
namespace {

/// No real project nests parentheses or imports so deeply.
constexpr unsigned MaxNesting = 64;
/// A property that repeats itself doubles with each assignment.
constexpr std::size_t MaxValueBytes = 1 << 20;

/// MSBuild writes a space as `%20`.
std::string withoutEscapes(StringRef Text) {
  std::string Plain;
  for (std::uint8_t Byte = 0; !Text.empty();) {
    const bool IsEscape = Text.size() > 2 && Text[0] == '%' &&
                          tryGetHexFromNibbles(Text[1], Text[2], Byte);
    Plain += IsEscape ? static_cast<char>(Byte) : Text[0];
    Text = Text.drop_front(IsEscape ? 3 : 1);
  }
  return Plain;
}

/// Reads a `Condition` whose properties have been replaced by their values.
class ConditionReader {
public:
  ConditionReader(StringRef Text, function_ref<bool(StringRef)> Exists)
      : Rest(Text), Exists(Exists) {}

  /// Absent if it is not understood.
  std::optional<bool> read() {
    const bool Value = disjunction(0);
    return IsValid && Rest.trim().empty() ? std::optional(Value) : std::nullopt;
  }

private:
  bool take(StringRef Word) {
    Rest = Rest.ltrim();
    return Rest.consume_front_insensitive(Word);
  }

  StringRef operand() {
    StringRef Value;
    if (take("'")) {
      std::tie(Value, Rest) = Rest.split('\'');
      return Value;
    }
    Value = Rest.take_while([](char C) { return isAlnum(C) || C == '.'; });
    Rest = Rest.substr(Value.size());
    return Value;
  }

  bool disjunction(unsigned Depth) {
    bool Any = false;
    do {
      bool All = true;
      do
        All &= factor(Depth);
      while (IsValid && take("and"));
      Any |= All;
    } while (IsValid && take("or"));
    return Any;
  }

  bool closed(bool Value) {
    IsValid &= take(")");
    return Value;
  }

  bool factor(unsigned Depth) {
    if (!(IsValid &= Depth < MaxNesting))
      return false;
    if (take("!"))
      return !factor(Depth + 1);
    if (take("("))
      return closed(disjunction(Depth + 1));
    if (take("Exists") && take("("))
      return closed(Exists(operand()));
    const StringRef Left = operand();
    if (take("=="))
      return Left.equals_insensitive(operand());
    if (take("!="))
      return !Left.equals_insensitive(operand());
    return Left.equals_insensitive("true");
  }

  StringRef Rest;
  function_ref<bool(StringRef)> Exists;
  bool IsValid = true;
};

/// Evaluates a project as MSBuild does: first all properties and imports, then
/// the defaults of each kind of item, and then the items.
class ProjectEvaluator {
public:
  ProjectEvaluator(const std::string &Path, const PathMap &Paths)
      : Path(Path), Folder(sys::path::parent_path(Path)), Paths(Paths) {}

  Expected<MsBuildProject> evaluate(const NamedValues &Given,
                                    StringRef Configuration);

private:
  Expected<pugi::xml_node> open(const std::string &File);
  Error chooseConfiguration(pugi::xml_node Root, StringRef Wanted);
  Error readFile(const std::string &File, unsigned Depth);
  Error readGroups(pugi::xml_node Parent, unsigned Depth);
  Error import(StringRef File, unsigned Depth);
  void readItem(pugi::xml_node Item);
  void assign(pugi::xml_node Parent, NamedValues &Into);
  std::vector<std::string> filesMatching(StringRef Patterns) const;
  bool holds(pugi::xml_node Node);
  std::string expand(StringRef Text, const NamedValues &Metadata = {}) const;
  void enter(const std::string &File) {
    Result.Properties.set("MSBuildThisFileDirectory",
                          sys::path::parent_path(File).str() + "/");
  }

  const std::string Path, Folder;
  const PathMap &Paths;
  std::map<std::string, pugi::xml_document> Documents;
  std::set<std::string> Imported;
  /// These wait until the properties are known. Each comes with its file.
  std::vector<std::pair<pugi::xml_node, std::string>> Defaults, ItemGroups;
  std::string Current;
  MsBuildProject Result;
};

Expected<pugi::xml_node> ProjectEvaluator::open(const std::string &File) {
  Expected<SourceText> Source = readText(File);
  if (!Source)
    return Source.takeError();
  pugi::xml_document &Document = Documents[File];
  const pugi::xml_parse_result Parsed = Document.load_string(
      Source->Text.c_str(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!Parsed)
    return createStringError(
        Twine(File) + ":" +
        Twine(StringRef(Source->Text).take_front(Parsed.offset).count('\n') +
              1) +
        ": invalid XML: " + Parsed.description());
  if (!Document.child("Project"))
    return createStringError("'" + Twine(File) + "' is not an MSBuild project");
  return Document.child("Project");
}

std::string ProjectEvaluator::expand(StringRef Text,
                                     const NamedValues &Metadata) const {
  static const Regex Reference("([$%])\\(([A-Za-z_][A-Za-z0-9_.-]*)\\)");
  std::string Expanded;
  for (SmallVector<StringRef, 3> Match;
       Expanded.size() < MaxValueBytes && Reference.match(Text, &Match);) {
    Expanded.append(Text.begin(), Match[0].begin());
    Text = Text.substr(Match[0].end() - Text.begin());
    if (Match[1] == "%")
      Expanded += Metadata.get(Match[2].split('.').second.empty()
                                   ? Match[2]
                                   : Match[2].split('.').second);
    else if (const StringRef Value = Result.Properties.get(Match[2]);
             !Value.empty())
      Expanded += Value;
    else
      Expanded += sys::Process::GetEnv(Match[2]).value_or("");
  }
  return Expanded + Text.str();
}

bool ProjectEvaluator::holds(pugi::xml_node Node) {
  const StringRef Condition = Node.attribute("Condition").value();
  if (Condition.trim().empty())
    return true;
  auto Exists = [&](StringRef File) {
    return !File.empty() && sys::fs::exists(Paths.locate(File, Folder));
  };
  const std::optional<bool> Value =
      ConditionReader(expand(Condition), Exists).read();
  if (!Value)
    Result.Notes.insert("in '" + Current + "', this condition is not " +
                        "understood, and is taken to fail: " + Condition.str());
  return Value.value_or(false);
}

void ProjectEvaluator::assign(pugi::xml_node Parent, NamedValues &Into) {
  for (const pugi::xml_node Setting : Parent.children())
    if (holds(Setting))
      Into.set(Setting.name(), expand(Setting.text().get(), Into));
}

/// What Visual Studio and the toolkit install is not read, even where it is
/// there: its effects on the flags are built in.
Error ProjectEvaluator::import(StringRef File, unsigned Depth) {
  const std::string Local =
      Paths.locate(expand(File), sys::path::parent_path(Current));
  if (File.contains("$(VCTargetsPath)") || File.contains("$(UserRootDir)") ||
      sys::path::filename(Local).starts_with("CUDA "))
    return Error::success();
  if (sys::fs::is_regular_file(Local))
    return readFile(Local, Depth + 1);
  Result.Notes.insert("'" + Current + "' imports '" + File.str() +
                      "', which was not found, so its flags are missing");
  return Error::success();
}

Error ProjectEvaluator::readGroups(pugi::xml_node Parent, unsigned Depth) {
  if (Depth > MaxNesting)
    return createStringError("'" + Twine(Path) + "' is nested too deeply");
  for (const pugi::xml_node Node : Parent.children()) {
    const StringRef Kind = Node.name();
    if (Kind == "ItemDefinitionGroup" || Kind == "ItemGroup") {
      (Kind == "ItemGroup" ? ItemGroups : Defaults).emplace_back(Node, Current);
    } else if (Kind == "PropertyGroup" && holds(Node)) {
      assign(Node, Result.Properties);
    } else if (Kind == "Import" && holds(Node)) {
      if (Error E = import(Node.attribute("Project").value(), Depth))
        return E;
    } else if (is_contained({"ImportGroup", "Choose", "When", "Otherwise"},
                            Kind) &&
               holds(Node)) {
      if (Error E = readGroups(Node, Depth + 1); E || Kind == "When")
        return E;
    }
  }
  return Error::success();
}

Error ProjectEvaluator::readFile(const std::string &File, unsigned Depth) {
  if (!Imported.insert(File).second)
    return Error::success();
  Expected<pugi::xml_node> Root = open(File);
  if (!Root)
    return Root.takeError();
  const std::string Importer = std::exchange(Current, File);
  enter(File);
  Error Failure = readGroups(*Root, Depth);
  enter(Current = Importer);
  return Failure;
}

std::vector<std::string>
ProjectEvaluator::filesMatching(StringRef Patterns) const {
  std::vector<std::string> Files;
  for (const std::string &Item : splitMsBuildList(expand(Patterns))) {
    const std::string Pattern = Paths.locate(Item, Folder);
    const std::size_t Wild = Pattern.find_first_of("*?");
    if (Wild == std::string::npos) {
      Files.push_back(Pattern);
      continue;
    }
    const std::size_t Slash = Pattern.rfind('/', Wild);
    const StringRef Tail = StringRef(Pattern).substr(Slash + 1);
    const auto Name =
        expectedToOptional(GlobPattern::create(sys::path::filename(Tail)));
    for (const std::string &File :
         expectedToOptional(findSources(Pattern.substr(0, Slash)))
             .value_or(std::vector<std::string>()))
      if (Name && Name->match(sys::path::filename(File)) &&
          (Tail.contains("**") ||
           Tail.count('/') == StringRef(File).substr(Slash + 1).count('/')))
        Files.push_back(File);
  }
  return Files;
}

void ProjectEvaluator::readItem(pugi::xml_node Item) {
  const std::string Kind = Item.name();
  auto Files = [&](const char *Attribute) {
    return filesMatching(Item.attribute(Attribute).value());
  };
  const auto Excluded = Files("Exclude"), Removed = Files("Remove");
  auto Changed = Files("Update");
  for (const std::string &File : Files("Include"))
    if (!is_contained(Excluded, File)) {
      Result.Items.push_back({Kind, File, Result.Defaults[Kind]});
      assign(Item, Result.Items.back().Metadata);
    }
  std::erase_if(Result.Items, [&](const MsBuildItem &Each) {
    return Each.Kind == Kind && is_contained(Removed, Each.File);
  });
  for (MsBuildItem &Each : Result.Items)
    if (Each.Kind == Kind && is_contained(Changed, Each.File))
      assign(Item, Each.Metadata);
}

Error ProjectEvaluator::chooseConfiguration(pugi::xml_node Root,
                                            StringRef Wanted) {
  std::vector<StringRef> Offered;
  for (const pugi::xpath_node &Each :
       Root.select_nodes("ItemGroup/ProjectConfiguration"))
    Offered.emplace_back(Each.node().attribute("Include").value());
  auto IsWanted = [&](StringRef Name) {
    return Name.equals_insensitive(Wanted) ||
           Name.split('|').first.equals_insensitive(Wanted);
  };
  if (!Wanted.empty() && !Offered.empty() && none_of(Offered, IsWanted))
    return createStringError("'" + Twine(Path) + "' has no configuration '" +
                             Wanted + "', but: " + join(Offered, ", "));
  if (Offered.empty())
    Offered.push_back(Wanted.empty() ? "Release" : Wanted);
  const auto [Name, Processor] =
      std::ranges::max(Offered, {}, [&](StringRef Each) {
        return std::tuple(IsWanted(Each), Each.ends_with("|x64"),
                          Each.starts_with("Release|"));
      }).split('|');
  Result.Properties.set("Configuration", Name);
  Result.Properties.set("Platform", Processor.empty() ? "x64" : Processor);
  return Error::success();
}

Expected<MsBuildProject> ProjectEvaluator::evaluate(const NamedValues &Given,
                                                    StringRef Configuration) {
  NamedValues &Properties = Result.Properties = Given;
  Properties.set("ProjectDir", Folder + "/");
  Properties.set("MSBuildProjectDirectory", Folder);
  Properties.set("ProjectName", sys::path::stem(Path));
  Properties.set("MSBuildProjectName", sys::path::stem(Path));
  Expected<pugi::xml_node> Root = open(Path);
  if (Error E =
          Root ? chooseConfiguration(*Root, Configuration) : Root.takeError())
    return E;

  auto Shared = [&](StringRef Name) {
    for (const std::string &Above : enclosingDirectories(Folder))
      if (std::string File = Above + "/" + Name.str(); sys::fs::exists(File))
        return File;
    return Path;
  };
  for (const std::string &File : {Shared("Directory.Build.props"), Path,
                                  Shared("Directory.Build.targets")})
    if (Error E = readFile(File, 0))
      return E;

  for (const auto &[Group, File] :
       concat<decltype(Defaults)::value_type>(Defaults, ItemGroups)) {
    enter(Current = File);
    if (!holds(Group))
      continue;
    for (const pugi::xml_node Node : Group.children()) {
      if (!is_contained({"ClCompile", "CudaCompile", "ProjectReference"},
                        StringRef(Node.name())) ||
          !holds(Node))
        continue;
      if (StringRef(Group.name()) == "ItemGroup")
        readItem(Node);
      else
        assign(Node, Result.Defaults[Node.name()]);
    }
  }
  return std::move(Result);
}

} // namespace

std::vector<std::string> splitMsBuildList(StringRef List) {
  std::vector<std::string> Items;
  for (const StringRef Item : split(List, ';'))
    if (!Item.trim().empty())
      Items.push_back(withoutEscapes(Item.trim()));
  return Items;
}

Expected<MsBuildProject> evaluateProject(const std::string &Path,
                                         const NamedValues &Given,
                                         StringRef Configuration,
                                         const PathMap &Paths) {
  return ProjectEvaluator(Path, Paths).evaluate(Given, Configuration);
}

} // namespace umguard::frontend
