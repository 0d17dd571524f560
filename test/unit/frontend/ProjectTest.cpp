#include "passes/frontend/build/Project.h"

#include "passes/frontend/link/Planning.h"
#include "test/unit/tool/ScratchDirectory.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

namespace umguard::frontend {
namespace {

using Words = std::vector<std::string>;

class ProjectTest : public tool::ScratchDirectory {
protected:
  void SetUp() override {
    ScratchDirectory::SetUp();
    for (const char *Folder : {".git", "src", "build/CMakeFiles"})
      std::filesystem::create_directories(path(Folder));
    write("src/a.cu", "#include \"a.cuh\"");
    write("src/a.cuh", "int a;");
    write("src/b.cpp", "int b;");
    write("build/CMakeFiles/probe.cu", "int main() {}");
    Request.Directory = Root;
  }

  /// Entries are compiled in build/.
  void database(const std::vector<std::pair<std::string, std::string>> &Rows) {
    Words Entries;
    for (const auto &[File, Command] : Rows)
      Entries.push_back(R"({"directory": ".", "file": ")" + File +
                        R"(", "command": ")" + Command + "\"}");
    write("build/compile_commands.json", "[" + llvm::join(Entries, ",") + "]");
  }

  /// "file flags... [targets]" for each command, relative to the root.
  Words commands() {
    Words Lines;
    const Project Loaded = cantFail(loadProject(Request));
    for (const CompileCommand &C : Loaded.Commands) {
      std::string Line = C.File + " " + llvm::join(C.Flags, " ") + " [" +
                         llvm::join(C.Targets, " ") + "]";
      for (std::size_t At; (At = Line.find(Root)) != std::string::npos;)
        Line.erase(At, Root.size() + 1);
      Lines.push_back(Line);
    }
    return Lines;
  }

  void expectFailure(llvm::StringRef Part) {
    const std::string Message = tool::errorOf(loadProject(Request));
    EXPECT_NE(Message.find(Part), std::string::npos) << Message;
  }

  ProjectRequest Request;
};

TEST_F(ProjectTest, FindsSourcesOnceAndOutsideBuildTrees) {
  std::filesystem::create_directory_symlink(Root, path("src/loop"));
  Request.ExtraFlags = {"-Iinc"};
  Request.ExtraFlagsDirectory = "src";
  Request.Flags = {"-DA"};
  EXPECT_EQ(commands(),
            (Words{"src/a.cu -Isrc/inc -DA []", "src/b.cpp -Isrc/inc -DA []"}));
}

TEST_F(ProjectTest, FindsTheDatabaseUnlessFlagsAreGiven) {
  database({{"../src/a.cu", "ccache nvcc -DA,B -c a.cu"}});
  EXPECT_EQ(commands(), Words{"src/a.cu -DA -DB []"});
  Request.Paths = {"src/a.cu"};
  EXPECT_EQ(commands(), Words{"src/a.cu -DA -DB []"});
  Request.Flags = {"-DC"};
  EXPECT_EQ(commands(), Words{"src/a.cu -DC []"});
  Request.Databases = {"build"};
  EXPECT_EQ(commands(), Words{"src/a.cu -DA -DB -DC []"});
}

TEST_F(ProjectTest, RepeatedEntriesMergeUnlessTheirFlagsDiffer) {
  database({{"../src/a.cu", "nvcc -O2 -o CMakeFiles/one.dir/a.o"},
            {"../src/a.cu", "nvcc -g -o CMakeFiles/two.dir/src/a.o"},
            {"../src/a.cu", "nvcc -DX -o CMakeFiles/three.dir/a.o"}});
  EXPECT_EQ(commands(), (Words{"src/a.cu  [one two]", "src/a.cu -DX [three]"}));
}

TEST_F(ProjectTest, InnerStepsAndOtherLanguagesAreLeftOut) {
  database({{"../src/a.cu", "nvcc -c a.cu"},
            {"../src/a.cu", "gcc -E -x c++ -D__NVCC__ a.cu"},
            {"/tmp/tmpxft_1-6_a.cudafe1.cpp", "gcc -c -x c++"},
            {"../src/solver.f90", "gfortran -c"}});
  EXPECT_EQ(commands(), Words{"src/a.cu  []"});
}

TEST_F(ProjectTest, HeadersAndUnlistedFilesBorrowCommands) {
  database({{"../src/a.cu", "nvcc -DA"}, {"../src/b.cpp", "c++ -DB"}});
  Request.Databases = {"build"};
  Request.Paths = {"src/a.cuh", write("src/new.cpp", "int n;")};
  EXPECT_EQ(commands(), (Words{"src/a.cu -DA []", "src/new.cpp -DB []"}));
}

TEST_F(ProjectTest, LanguageAndToolkitComeFromTheCommand) {
  database({{"../src/b.cpp", "/opt/cuda-12/bin/nvcc -x cu -arch=sm_72"}});
  const CompileCommand Command = cantFail(loadProject(Request)).Commands.at(0);
  EXPECT_EQ(Command.Lang, Language::Cuda);
  EXPECT_EQ(Command.CudaPath, "/opt/cuda-12");
  EXPECT_EQ(Command.Architectures, std::set{72U});
}

TEST_F(ProjectTest, NvccWrapperCompilesCxxAsCuda) {
  for (const char *Compiler : {"/k/bin/nvcc_wrapper", "mpicxx -extended-lambda",
                               "kokkos_launch_compiler nvcc_wrapper c++ c++"}) {
    database({{"../src/b.cpp", Compiler}});
    const CompileCommand Command =
        cantFail(loadProject(Request)).Commands.at(0);
    EXPECT_EQ(Command.Lang, Language::Cuda) << Compiler;
    EXPECT_TRUE(Command.UsesNvcc) << Compiler;
  }
  database({{"../src/b.cpp", "nvcc -extended-lambda"}});
  EXPECT_EQ(cantFail(loadProject(Request)).Commands.at(0).Lang, Language::Cxx);
}

TEST_F(ProjectTest, PathsOfAnotherMachineAreMapped) {
  std::filesystem::create_directories(path("sdk"));
  write("build/compile_commands.json",
        R"([{"directory": "/work/out", "file": "../src/a.cu",
             "command": "nvcc -I/work/src -I/opt/sdk -I/usr/include -Igen"}])");
  EXPECT_EQ(commands(),
            Words{"src/a.cu -Isrc -I/opt/sdk -I/usr/include -Ibuild/gen []"});
  EXPECT_NE(cantFail(loadProject(Request)).Notes.at(0).find("'/work' is taken"),
            std::string::npos);
  Request.PathMaps = {{"/opt/sdk", "sdk"}};
  EXPECT_EQ(commands(),
            Words{"src/a.cu -Isrc -Isdk -I/usr/include -Ibuild/gen []"});
}

TEST_F(ProjectTest, AWorkspaceHasADatabaseForEachPackage) {
  for (const std::string Name : {"a.cu", "b.cpp"}) {
    std::filesystem::create_directories(path("build/" + Name));
    write("build/" + Name + "/compile_commands.json",
          R"([{"directory": ".", "command": "cc", "file": "../../src/)" + Name +
              "\"}]");
  }
  EXPECT_EQ(commands(), (Words{"src/a.cu  []", "src/b.cpp  []"}));
  Request.Databases = {"build"};
  EXPECT_EQ(commands(), (Words{"src/a.cu  []", "src/b.cpp  []"}));
}

TEST_F(ProjectTest, CudaSourcesThatAreNotListedWaitInReserve) {
  database({{"../src/b.cpp", "c++ -DB"}});
  const Project Loaded = cantFail(loadProject(Request));
  ASSERT_EQ(Loaded.Reserve.size(), 1U);
  EXPECT_EQ(Loaded.Reserve[0].File, path("src/a.cu"));
  EXPECT_TRUE(Loaded.Reserve[0].IsUnlisted);
  EXPECT_EQ(Loaded.Reserve[0].Flags, Words{"-DB"});
}

TEST_F(ProjectTest, ASolutionIsEvaluated) {
  write("all.sln", R"(Project("{8B}") = "app", "Src\App.vcxproj", "{1}")");
  write("common.props", R"xml(<Project>
    <PropertyGroup><Inc>$(MSBuildThisFileDirectory)src</Inc></PropertyGroup>
    <ItemDefinitionGroup><ClCompile>
      <PreprocessorDefinitions>ALL</PreprocessorDefinitions>
    </ClCompile></ItemDefinitionGroup></Project>)xml");
  write("src/app.vcxproj", R"xml(<Project>
    <ItemGroup><ProjectConfiguration Include="Debug|x64"/>
      <ProjectConfiguration Include="Release|Win32"/>
      <ProjectConfiguration Include="Release|x64"/></ItemGroup>
    <Import Project="$(VCTargetsPath)\Microsoft.Cpp.props"/>
    <Import Project="..\Common.props" Condition="Exists('..\common.props')"/>
    <ItemDefinitionGroup
        Condition="'$(Configuration)' != 'debug' and ('$(Platform)' == 'x64')">
      <ClCompile>
        <PreprocessorDefinitions>A%3dB;%(PreprocessorDefinitions)</PreprocessorDefinitions>
        <AdditionalIncludeDirectories>$(Inc)</AdditionalIncludeDirectories>
      </ClCompile></ItemDefinitionGroup>
    <ItemGroup>
      <CudaCompile Include="*.cu"><Defines>GPU</Defines></CudaCompile>
      <ClCompile Include="B.cpp">
        <ExcludedFromBuild Condition="$(Configuration) == Debug">true</ExcludedFromBuild>
      </ClCompile></ItemGroup></Project>)xml");
  EXPECT_EQ(commands(), (Words{"src/a.cu -DGPU -DA=B -DALL -Isrc [app]",
                               "src/b.cpp -DA=B -DALL -Isrc [app]"}));
  Request.Configuration = "Debug";
  EXPECT_EQ(commands(), Words{"src/a.cu -DGPU -DALL [app]"});
  Request.Configuration = "Fast";
  expectFailure("has no configuration 'Fast', but: Debug|x64");
  write("src/app.vcxproj", "<Project>\n<ItemGroup>\n</Project>");
  expectFailure("app.vcxproj:3: invalid XML");
}

TEST_F(ProjectTest, BadDatabasesNameTheirFault) {
  Request.Databases = {"build"};
  expectFailure("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  for (const auto &[Text, Cause] : std::map<std::string, const char *>{
           {"", "it is empty"},
           {"[]", "lists no C, C++ or CUDA sources"},
           {"{}", "Expected array"},
           {"[\n{,", "invalid JSON at [2:"},
           {R"([{"command": "cc"}])", R"(Missing key: "file")"},
           {R"([{"directory": ".", "file": "a.c", "command": "cc"}, {"dir)",
            "invalid JSON"},
           {"[{\"file\": \"a.c\"}]", R"(Missing key: "command")"},
           {R"([{"directory": ".", "file": "a.c", "command": "cc @gone"}])",
            "build/gone"},
           {std::string(1'000'000, '['), "nested too deeply"}}) {
    write("build/compile_commands.json", Text);
    expectFailure(Cause);
  }
}

TEST_F(ProjectTest, BadPathsNameTheirFault) {
  Request.IsExcluded = [](llvm::StringRef) { return true; };
  expectFailure("every source file is excluded");
  Request.Paths = {".git"};
  expectFailure("found no .cu");
  Request.Paths = {write("empty.cu", "")};
  expectFailure("is empty");
  std::filesystem::create_symlink("self.cu", path("self.cu"));
  Request.Paths = {"self.cu"};
  expectFailure("Too many levels of symbolic links");
}

LinkInput file(std::string Path, Words Defines, Words Needs = {},
               Words Targets = {}) {
  LinkInput Input;
  Input.File = std::move(Path);
  Input.Strong = std::move(Defines);
  Input.Needed = std::move(Needs);
  Input.Targets = std::move(Targets);
  return Input;
}

Words plans(const std::vector<LinkInput> &Inputs) {
  Words Lines;
  for (const ProgramPlan &Plan : planPrograms(Inputs)) {
    std::string &Line = Lines.emplace_back(Plan.Name + ":");
    for (std::size_t Index : Plan.Units)
      Line += " " + Inputs[Index].File;
  }
  return Lines;
}

TEST(Planning, OneMainTakesEveryFileThatFits) {
  EXPECT_EQ(
      plans({file("/a/old", {"f"}), file("/b/app", {"main"}, {"f"}),
             file("/b/new", {"f"}), file("/c/init", {"registrar"})}),
      (Words{"app: /b/app /b/new /c/init", "app: /b/app /a/old /c/init"}));
}

TEST(Planning, ExecutablesShareWhatTheyNeed) {
  EXPECT_EQ(plans({file("/x", {"main"}, {"f"}), file("/y", {"main"}, {"g"}),
                   file("/f", {"f"}, {"g"}), file("/g", {"g"}),
                   file("/unused", {"h"}, {"g"}), file("/unused2", {"i"})}),
            (Words{"x: /x /f /g", "y: /y /g", "unused: /unused /g /unused2"}));
}

TEST(Planning, FilesInNoProgramAreNamed) {
  const std::vector Inputs{file("/x", {"main", "_Z1fv"}), file("/y", {"main"}),
                           file("/old", {"_Z1fv"}), file("/spare", {"g"})};
  EXPECT_EQ(explainUnlinked(Inputs, planPrograms(Inputs)),
            (Words{"'/old' is checked by itself and linked into no program, as "
                   "'/x' defines 'f()' too",
                   "no program uses these files, so they are checked as "
                   "libraries: '/spare'"}));
}

TEST(Planning, TargetsKeepExecutablesApart) {
  EXPECT_EQ(
      plans({file("/x", {"main"}, {"f", "g", "lib"}, {"X"}),
             file("/y", {"main"}, {"f"}, {"Y"}),
             file("/fy", {"f", "g"}, {}, {"Y"}), file("/fx", {"f"}, {}, {"X"}),
             file("/lib", {"lib"}, {}, {"L"})}),
      (Words{"X: /x /fx /lib", "Y: /y /fy"}));
}

TEST(Planning, OnlyANeighbourReplacesOperatorNew) {
  std::vector Inputs{file("/a/x", {"main"}), file("/b/y", {"main"}),
                     file("/b/heap", {"_Znwm"})};
  Inputs[0].NeededFromSystem = Inputs[1].NeededFromSystem = {"_Znwm"};
  EXPECT_EQ(plans(Inputs), (Words{"x: /a/x", "y: /b/y /b/heap"}));
}

} // namespace
} // namespace umguard::frontend
