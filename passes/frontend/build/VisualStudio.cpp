#include "passes/frontend/build/VisualStudio.h"

#include "passes/frontend/build/Flags.h"
#include "passes/frontend/build/MsBuild.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

/// An option of the compiler that a setting of a project stands for. A setting
/// without `Value` is a list, and each item is joined to the option.
struct SettingOption {
  StringRef Setting, Value, Option;
};

constexpr SettingOption ProjectOptions[] = {
    {"CharacterSet", "Unicode", "-DUNICODE"},
    {"CharacterSet", "Unicode", "-D_UNICODE"},
    {"CharacterSet", "MultiByte", "-D_MBCS"},
    {"ConfigurationType", "DynamicLibrary", "-D_WINDLL"},
    {"UseDebugLibraries", "true", "-D_DEBUG"},
    {"IncludePath", "", "-I"},
    {"ExternalIncludePath", "", "-isystem"}};

/// nvcc is given these too, unless the project says otherwise.
constexpr SettingOption HostOptions[] = {
    {"PreprocessorDefinitions", "", "-D"},
    {"UndefinePreprocessorDefinitions", "", "-U"},
    {"AdditionalIncludeDirectories", "", "-I"}};

constexpr SettingOption ClOptions[] = {
    {"ForcedIncludeFiles", "", "/FI"},
    {"LanguageStandard", "stdcpp14", "/std:c++14"},
    {"LanguageStandard", "stdcpp17", "/std:c++17"},
    {"LanguageStandard", "stdcpp20", "/std:c++20"},
    {"LanguageStandard", "stdcpp23", "/std:c++latest"},
    {"LanguageStandard", "stdcpplatest", "/std:c++latest"},
    {"OpenMPSupport", "true", "/openmp"},
    {"CompileAs", "CompileAsC", "/TC"},
    {"CompileAs", "CompileAsCpp", "/TP"},
    {"EnableEnhancedInstructionSet", "AdvancedVectorExtensions", "/arch:AVX"},
    {"EnableEnhancedInstructionSet", "AdvancedVectorExtensions2", "/arch:AVX2"},
    {"EnableEnhancedInstructionSet", "AdvancedVectorExtensions512",
     "/arch:AVX512"}};

constexpr SettingOption NvccOptions[] = {
    {"Defines", "", "-D"},
    {"Include", "", "-I"},
    {"CodeGeneration", "", "-gencode="},
    {"AdditionalCompilerOptions", "", "-Xcompiler="},
    {"GenerateRelocatableDeviceCode", "true", "-rdc=true"},
    {"GPUDebugInfo", "true", "-G"},
    {"FastMath", "true", "-use_fast_math"}};

void addOptions(ArrayRef<SettingOption> Table, const NamedValues &Settings,
                std::vector<std::string> &Words) {
  for (const SettingOption &Row : Table) {
    const StringRef Value = Settings.get(Row.Setting);
    if (Row.Value.empty())
      for (const std::string &Item : splitMsBuildList(Value))
        Words.push_back(Row.Option.str() + Item);
    else if (Value.equals_insensitive(Row.Value))
      Words.push_back(Row.Option.str());
  }
}

std::vector<std::string> commandFor(const MsBuildItem &Item,
                                    MsBuildProject &Project) {
  const bool IsCuda = Item.Kind == "CudaCompile";
  std::vector<std::string> Words{IsCuda ? "nvcc.exe" : "cl.exe"};
  if (IsCuda) {
    Words.emplace_back("-x=cu");
    addOptions(NvccOptions, Item.Metadata, Words);
    NamedValues Host = Project.Defaults["ClCompile"];
    if (Item.Metadata.get("UseHostDefines").equals_insensitive("false"))
      Host.set("PreprocessorDefinitions", "");
    if (Item.Metadata.get("UseHostInclude").equals_insensitive("false"))
      Host.set("AdditionalIncludeDirectories", "");
    addOptions(HostOptions, Host, Words);
  } else {
    addOptions(HostOptions, Item.Metadata, Words);
    addOptions(ClOptions, Item.Metadata, Words);
  }
  addOptions(ProjectOptions, Project.Properties, Words);
  append_range(Words, splitCommand(Item.Metadata.get("AdditionalOptions"),
                                   /*IsWindows=*/true));
  return Words;
}

/// Both forms of a solution name each project in quotes.
Expected<std::vector<std::string>> projectsOf(const std::string &Path,
                                              const PathMap &Paths) {
  if (StringRef(Path).ends_with_insensitive(".vcxproj"))
    return std::vector{Path};
  Expected<SourceText> Solution = readText(Path);
  if (!Solution)
    return Solution.takeError();
  std::vector<std::string> Projects;
  for (const StringRef Part : split(Solution->Text, '"'))
    if (Part.ends_with_insensitive(".vcxproj"))
      Projects.push_back(Paths.locate(Part, sys::path::parent_path(Path)));
  return Projects;
}

Expected<Database> readProjects(const std::string &Path,
                                StringRef Configuration, PathMap Paths) {
  std::vector<std::string> Projects;
  if (Error E = projectsOf(Path, Paths).moveInto(Projects))
    return E;
  NamedValues Given;
  Given.set("SolutionDir", sys::path::parent_path(Path).str() + "/");
  Given.set("SolutionName", sys::path::stem(Path));

  Database Build;
  Build.Path = Path;
  std::set<std::string> Notes, Configurations;
  // The list grows by the projects that these refer to.
  for (std::size_t Next = 0; Next < Projects.size(); ++Next) {
    const std::string File = Projects[Next];
    Expected<MsBuildProject> Project =
        evaluateProject(File, Given, Configuration, Paths);
    if (!Project)
      return Project.takeError();
    Notes.merge(Project->Notes);
    Configurations.insert((Project->Properties.get("Configuration") + "|" +
                           Project->Properties.get("Platform"))
                              .str());
    const std::string Target = sys::path::stem(File).str();
    for (const MsBuildItem &Item : Project->Items) {
      if (Item.Kind == "ProjectReference") {
        Build.Links[Target].insert(sys::path::stem(Item.File).str());
        if (isVisualStudioFile(Item.File) && sys::fs::exists(Item.File) &&
            !is_contained(Projects, Item.File))
          Projects.push_back(Item.File);
      } else if (!Item.Metadata.get("ExcludedFromBuild")
                      .equals_insensitive("true") &&
                 !isHeader(Item.File)) {
        Build.Entries.push_back({sys::path::parent_path(File).str(), Item.File,
                                 commandFor(Item, *Project), Target});
      }
    }
  }
  if (Configuration.empty() && !Configurations.empty())
    Build.Notes.push_back("'" + Path + "' is read in the configuration '" +
                          join(Configurations, "', '") +
                          "'; choose another with --configuration");
  append_range(Build.Notes, Notes);
  Build.Paths = std::move(Paths);
  return Build;
}

} // namespace

bool isVisualStudioFile(StringRef Path) {
  return is_contained({".sln", ".slnx", ".vcxproj"},
                      sys::path::extension(Path).lower());
}

Expected<Database> readVisualStudio(const std::string &Path,
                                    StringRef Configuration, PathMap Paths,
                                    StringRef WorkingDirectory) {
  Paths.IsWindows = true;
  Expected<Database> Build = readProjects(Path, Configuration, Paths);
  if (!Build)
    return Build;
  // CMake writes absolute paths. Those that led nowhere are spelt anew.
  std::vector<std::string> Files;
  for (const DatabaseEntry &Entry : Build->Entries)
    if (StringRef File = Entry.File;
        File.consume_front("/mnt/") && File.find('/') == 1)
      Files.push_back(File.take_front().upper() + ":" +
                      File.drop_front().str());
  if (!followMovedSources(*Build, Files, WorkingDirectory))
    return Build;
  Expected<Database> Moved = readProjects(Path, Configuration, Build->Paths);
  if (Moved)
    Moved->Notes.push_back(Build->Notes.back());
  return Moved;
}

} // namespace umguard::frontend
