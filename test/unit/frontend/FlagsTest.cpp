#include "test/unit/frontend/FlagProperties.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace umguard::frontend {
namespace {

using Words = std::vector<std::string>;

llvm::Expected<TranslatedFlags>
tryTranslate(llvm::StringRef Command,
             const std::map<std::string, std::string> &Files = {}) {
  FlagContext Context;
  Context.Directory = "/build";
  const auto Memory =
      llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto &[Path, Text] : Files)
    Memory->addFile(Path, 0, llvm::MemoryBuffer::getMemBufferCopy(Text));
  Context.Files = Memory;
  return translateFlags(splitCommand(Command), Context);
}

TranslatedFlags translate(llvm::StringRef Command) {
  return cantFail(tryTranslate(Command));
}

std::string flags(llvm::StringRef Command) {
  return llvm::join(translate(Command).Flags, " ");
}

TEST(Flags, IncludeDirectoriesBecomeAbsolute) {
  EXPECT_EQ(flags("-I../src -I inc -I=gen"),
            "-I/src -I/build/inc -I/build/gen");
  EXPECT_EQ(flags("-isystem=/a -isystem /b -isystem/c --system-include d"),
            "-isystem/a -isystem/b -isystem/c -isystem/build/d");
  EXPECT_EQ(translate("-I'/my src' \"-I/your src\" -I/our\\ src").Flags,
            (Words{"-I/my src", "-I/your src", "-I/our src"}));
}

TEST(Flags, OnlyNvccSplitsAtCommas) {
  EXPECT_EQ(flags("-DPAIR=1,B"), "-DPAIR=1,B");
  EXPECT_EQ(flags("-lineinfo -DA=1,B -I/a,/b"), "-DA=1 -DB -I/a -I/b");
  EXPECT_EQ(flags(R"(-lineinfo -DA=1\\,2 '-DS="a,b"' '-DF(x,y)=x')"),
            R"(-DA=1,2 -DS="a,b" -DF(x,y)=x)");
}

TEST(Flags, HostOptionsAreUnwrapped) {
  EXPECT_EQ(flags("-Xcompiler=-fPIC,-fopenmp,-DA"), "-fopenmp -DA");
  EXPECT_EQ(flags("--compiler-options '-Wall -DA -I/b'"), "-DA -I/b");
  EXPECT_EQ(flags("-Xcompiler -isystem -Xcompiler /a"), "-isystem/a");
  EXPECT_EQ(flags("-Wp,-DA,-UB"), "-DA -UB");
  EXPECT_EQ(flags("-Xcompiler=/EHsc,/DA"), "-DA");
}

TEST(Flags, WhatMayShapeTheSourceIsNotDroppedInSilence) {
  EXPECT_EQ(
      translate("-fPIC -fno-omit-frame-pointer -mtune=native -O2").Unknown,
      Words{});
  EXPECT_EQ(
      translate("-m32 -fopenacc -stdlib=libc++ -D1 -Xcompiler=-mamx-tile")
          .Unknown,
      (Words{"-m32", "-fopenacc", "-stdlib=libc++", "-D1", "-mamx-tile"}));
  const TranslatedFlags Result =
      translate("-o a.o -optix-ir -objtemp -opt-info inline -other");
  EXPECT_EQ(Result.Output, "/build/a.o");
  EXPECT_EQ(Result.Inputs, Words{});
  EXPECT_EQ(Result.Unknown, Words{"-other"});
}

TEST(Flags, MsvcHasOptionsOfItsOwn) {
  FlagContext Context;
  Context.IsMsvc = Context.Paths.IsWindows = true;
  Context.Paths.add("C:\\App", "/nowhere");
  const TranslatedFlags Result = cantFail(translateFlags(
      splitCommand(R"(/nologo -MD /D A=1 -MTd /I"c:\app\my inc" /ID:\lib /TP )"
                   R"(-external:I"C:\VS\VC\Tools\include" /std:c++latest /Zp1 )"
                   R"(/FoC:\App\a.obj /Wall /new /Data/a.cpp)",
                   /*IsWindows=*/true),
      Context));
  EXPECT_EQ(Result.Flags, (Words{"-DA=1", "-D_DEBUG", "-I/nowhere/my inc",
                                 "-I/mnt/d/lib", "-std=c++23"}));
  EXPECT_EQ(Result.Lang, Language::Cxx);
  EXPECT_EQ(Result.Output, "/nowhere/a.obj");
  EXPECT_EQ(Result.Unknown, (Words{"/Zp1", "/new"}));
  EXPECT_EQ(Result.Inputs, Words{"/Data/a.cpp"});
}

TEST(Flags, TheyMayNameTheSystem) {
  for (const char *Command :
       {"-ccbin /bin/aarch64-linux-gnu-g++", "--target=aarch64-linux-gnu",
        "-march=armv8.2-a", "-I/cuda/targets/aarch64-linux/include"})
    EXPECT_EQ(translate(Command).System, TargetSystem::Aarch64) << Command;
  EXPECT_EQ(translate("-I/home/aarch64-port -ccbin /aarch64/g++").System,
            TargetSystem::Unnamed);
}

TEST(Flags, HostOptionsComeFirstAndPreprocessorOptionsLast) {
  EXPECT_EQ(flags("-DA=1 -I/a -std=c++20 -Xcompiler -DA=2,-I/b,-std=c++14"),
            "-std=c++20 -DA=2 -I/b -std=c++14 -DA=1 -I/a");
  EXPECT_EQ(flags("-Wp,-UA -DA"), "-DA -UA");
}

TEST(Flags, TheLastSwitchWins) {
  auto Command = [](llvm::StringRef Words) {
    CompileCommand Result;
    Result.Flags = translate(Words).Flags;
    return Result;
  };
  EXPECT_FALSE(Command("").hasPerThreadStream());
  EXPECT_TRUE(Command("-fgpu-default-stream=per-thread").hasPerThreadStream());
  EXPECT_TRUE(Command("-default-stream null --default-stream per-thread")
                  .hasPerThreadStream());
  EXPECT_FALSE(Command("--default-stream per-thread --default-stream=legacy")
                   .hasPerThreadStream());
  EXPECT_TRUE(Command("-rdc false -dc").isRelocatable());
  EXPECT_FALSE(Command("-rdc true -rdc=false").isRelocatable());
}

TEST(Flags, EachArchitectureIsKept) {
  using Set = std::set<unsigned>;
  EXPECT_EQ(translate("--generate-code=arch=compute_90,code=[compute_90,sm_90] "
                      "-gencode arch=compute_75,code=sm_75")
                .Architectures,
            (Set{75, 90}));
  EXPECT_EQ(translate("--offload-arch=sm_90a").Architectures, Set{90});
  EXPECT_EQ(translate("-arch=native").Architectures, Set{});
}

TEST(Flags, DroppedOptionsTakeTheirValuesAlong) {
  const TranslatedFlags Result = translate(
      "-forward-unknown-to-host-compiler -Xptxas -O3 -Xlinker -DA -ccbin g++ "
      "-MD -MT a.o -MF a.d -Werror all-warnings -Werror -O2 -l m -lcuda -m64 "
      "-Xclang -include-pch -Xclang p.pch -x cu -c a.cu -o a.o --wat");
  EXPECT_EQ(Result.Flags, Words{});
  EXPECT_EQ(Result.Inputs, Words{"a.cu"});
  EXPECT_EQ(Result.Unknown, Words{"--wat"});
  EXPECT_EQ(Result.Output, "/build/a.o");
  EXPECT_EQ(Result.Lang, Language::Cuda);
}

TEST(Flags, ResponseFilesNest) {
  const auto Result = cantFail(tryTranslate(
      "-DA --options-file a.rsp,b.rsp -DD",
      {{"/build/a.rsp", "-I\"/my src\"\r\n@b.rsp"}, {"/build/b.rsp", "-DB"}}));
  EXPECT_EQ(Result.Flags, (Words{"-DA", "-I/my src", "-DB", "-DB", "-DD"}));
}

TEST(Flags, ErrorsNameTheirCause) {
  auto Error = [](llvm::StringRef Command) {
    return toString(tryTranslate(Command, {{"/build/loop", "@loop"},
                                           {"/build/again", "-optf again"}})
                        .takeError());
  };
  EXPECT_EQ(Error("-DA -I"), "the option '-I' needs a value");
  EXPECT_EQ(Error("@loop"), "cannot read the response file '/build/loop': "
                            "recursive expansion of: '/build/loop'");
  EXPECT_EQ(Error("-optf again"), "the options are nested too deeply, as when "
                                  "a response file includes itself");
  EXPECT_EQ(
      Error("-optf gone"),
      "cannot read the response file '/build/gone': No such file or directory");
}

TEST(Flags, PropertiesHoldOfRandomCommands) {
  const std::vector<llvm::StringRef> Pieces = {
      " ",    " ",          " ",        " ",     "=",     ",",       "'",
      "\"",   "\\",         "\n",       "@",     "-",     "(",       "/",
      "..",   "a",          "B",        "1",     "-I",    "-D",      "-U",
      "-x",   "-Xcompiler", "-isystem", "-optf", "-std",  "-arch",   "sm_87",
      "-Wp,", "-include",   "-march=",  "-pch",  "-rdc",  "true",    "\xff",
      "-o",   "--sysroot",  "-Xclang",  "-f",    "c++17", "-fopenmp"};
  std::mt19937 Random(1);
  for (int Round = 0; Round < 20'000; ++Round) {
    std::string Input;
    for (unsigned Count = Random() % 16; Count > 0; --Count)
      Input += Pieces[Random() % Pieces.size()];
    ASSERT_EQ(brokenFlagProperty(Input), "") << Input;
  }
}

} // namespace
} // namespace umguard::frontend
