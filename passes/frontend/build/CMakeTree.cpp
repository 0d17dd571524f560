#include "passes/frontend/build/CMakeTree.h"

#include "passes/frontend/build/Flags.h"
#include "passes/frontend/build/SourceSearch.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

/// Empty if the file cannot be read. Each of these files is optional.
std::string contentOf(const Twine &Path) {
  return expectedToOptional(readText(Path.str(), MaxDatabaseBytes))
      .value_or(SourceText())
      .Text;
}

/// The rest of the first line that starts with `Start`.
StringRef lineAfter(StringRef Text, const Twine &Start) {
  return Text.split(("\n" + Start).str()).second.split('\n').first.rtrim();
}

/// The list that a script of FindCUDA assigns in `set(Name ...)`.
std::vector<std::string> listIn(StringRef Script, const Twine &Name) {
  StringRef Value = lineAfter(Script, "set(" + Name + " ");
  std::vector<std::string> Parts;
  if (Value.consume_front("[==["))
    Parts = {Value.split("]==]").first.str()};
  else
    Parts = splitCommand(Value.split(") #").first.rtrim(')'));
  std::vector<std::string> Items;
  for (const StringRef Part : Parts)
    for (const StringRef Item : split(Part, ';'))
      if (!Item.empty())
        Items.push_back(Item.str());
  return Items;
}

/// The command of nvcc that a script of FindCUDA runs.
std::vector<std::string> commandIn(StringRef Script, StringRef Configuration) {
  std::vector<std::string> Words;
  auto Add = [&](StringRef Option, const Twine &Name) {
    for (const std::string &Item : listIn(Script, Name))
      Words.push_back(Option.str() + Item);
  };
  Add("", "CUDA_NVCC_EXECUTABLE");
  Add("-ccbin=", "CUDA_HOST_COMPILER");
  Add("", "nvcc_flags");
  Add("", "cuda_language_flag");
  Add("-D", "CUDA_NVCC_COMPILE_DEFINITIONS");
  Add("-Xcompiler=", "CMAKE_HOST_FLAGS");
  Add("-Xcompiler=", "CMAKE_HOST_FLAGS_" + Configuration.upper());
  Add("", "CUDA_NVCC_FLAGS");
  Add("", "CUDA_NVCC_FLAGS_" + Configuration.upper());
  Add("-I", "CUDA_NVCC_INCLUDE_DIRS");
  Add("-o=", "generated_file_internal");
  Words.emplace_back("-DNVCC");
  return Words;
}

/// `libfast` for `../lib/libfast.so.1`.
std::string libraryName(StringRef Path) {
  const StringRef Name = sys::path::filename(Path, sys::path::Style::windows);
  return Name.split(".so").first.split(".dll").first.split(".lib").first.str();
}

/// The words of a target's link step, and the file that it makes.
struct LinkStep {
  std::string Output;
  std::vector<std::string> Words;
};

std::map<std::string, LinkStep> linkStepsOfNinja(StringRef Rules) {
  std::map<std::string, LinkStep> Steps;
  for (StringRef Part : drop_begin(split(Rules, "# Link build statements"))) {
    const StringRef Target = Part.split('\n').first.rtrim().rsplit(' ').second;
    const auto [Outputs, Inputs] = lineAfter(Part, "build ").split(": ");
    LinkStep &Step = Steps[Target.str()];
    Step.Output = Outputs.split(' ').first;
    // After `||` come targets that only have to be built first.
    for (const StringRef Word : split(Inputs.split(" || ").first, ' '))
      Step.Words.push_back(Word.str());
  }
  return Steps;
}

LinkStep linkStepOfMake(const Twine &Folder) {
  LinkStep Step;
  for (const char *File : {"/link.txt", "/linkLibs.rsp", "/objects1.rsp"})
    append_range(Step.Words, splitCommand(contentOf(Folder + File)));
  // A library of objects has no such step.
  if (Step.Words.empty())
    return Step;
  for (const auto &[Before, Word] : zip(Step.Words, drop_begin(Step.Words)))
    if (Before == "-o" || Before == "qc")
      Step.Output = Word;
  return Step;
}

} // namespace

std::optional<std::string> targetOfObject(StringRef Path) {
  constexpr auto AnySlash = sys::path::Style::windows;
  while (!(Path = sys::path::parent_path(Path, AnySlash)).empty())
    if (Path.ends_with(".dir") || Path.ends_with(".p"))
      return sys::path::stem(Path, AnySlash).str();
  return std::nullopt;
}

CMakeTree::CMakeTree(StringRef Folder)
    : Folder(Folder), Cache(contentOf(Folder + "/CMakeCache.txt")) {}

StringRef CMakeTree::setting(StringRef Name) const {
  return lineAfter(Cache, Name + ":").split('=').second;
}

bool CMakeTree::isForAarch64() const {
  const std::string System = contentOf(
      Twine(Folder) + "/CMakeFiles/" + setting("CMAKE_CACHE_MAJOR_VERSION") +
      "." + setting("CMAKE_CACHE_MINOR_VERSION") + "." +
      setting("CMAKE_CACHE_PATCH_VERSION") + "/CMakeSystem.cmake");
  return lineAfter(System, "set(CMAKE_SYSTEM_PROCESSOR ").contains("aarch64");
}

std::vector<std::string> CMakeTree::targetFolders() const {
  PathMap Here;
  Here.IsWindows = isWindowsPath(setting("CMAKE_CACHEFILE_DIR"));
  Here.add(setting("CMAKE_CACHEFILE_DIR"), Folder);
  const std::string List =
      contentOf(Folder + "/CMakeFiles/TargetDirectories.txt");
  std::vector<std::string> Folders;
  for (const StringRef Line : split(List, '\n'))
    if (!Line.trim().empty())
      Folders.push_back(Here.locate(Line.trim(), Folder));
  return Folders;
}

std::vector<DatabaseEntry> CMakeTree::findCudaEntries() const {
  if (setting("CUDA_NVCC_EXECUTABLE").empty())
    return {};
  std::set<std::string> Parents, Objects;
  std::vector<std::string> Scripts;
  for (const std::string &Target : targetFolders())
    Parents.insert(sys::path::parent_path(Target).str());
  std::error_code Code;
  for (const std::string &Parent : Parents)
    for (sys::fs::recursive_directory_iterator It(Parent, Code, false), End;
         It != End && !Code; It.increment(Code))
      if (const StringRef Path = It->path();
          Path.ends_with(".cmake") &&
          sys::path::filename(Path).contains("_generated_"))
        Scripts.push_back(Path.str());

  std::vector<DatabaseEntry> Entries;
  // They are called OBJECT.TYPE.cmake, and those of earlier types are left
  // over.
  for (const std::string &Path : newestFirst(Scripts)) {
    StringRef Object = StringRef(Path).rsplit('.').first, Type;
    if (!Object.ends_with(".o") && !Object.ends_with(".obj"))
      std::tie(Object, Type) = Object.rsplit('.');
    const std::string Script = contentOf(Path);
    const std::vector<std::string> Source = listIn(Script, "source_file");
    if (Source.size() == 1 && Objects.insert(Object.str()).second)
      Entries.push_back({setting("CMAKE_CACHEFILE_DIR").str(), Source.front(),
                         commandIn(Script, Type)});
  }
  return Entries;
}

TargetLinks CMakeTree::links() const {
  std::map<std::string, LinkStep> Steps =
      linkStepsOfNinja(contentOf(Folder + "/build.ninja"));
  if (Steps.empty())
    for (const std::string &Target : targetFolders())
      Steps[sys::path::stem(Target).str()] = linkStepOfMake(Target);
  std::map<std::string, std::string> Makers;
  for (const auto &[Target, Step] : Steps)
    if (!Step.Output.empty())
      Makers[libraryName(Step.Output)] = Target;
  TargetLinks Links;
  for (const auto &[Target, Step] : Steps)
    for (const std::string &Word : Step.Words)
      if (const std::optional<std::string> Owner = targetOfObject(Word))
        Links[Target].insert(*Owner);
      else if (auto Maker = Makers.find(libraryName(Word));
               Maker != Makers.end())
        Links[Target].insert(Maker->second);
  return Links;
}

} // namespace umguard::frontend
