#include "passes/frontend/parse/CompilerMacros.h"
#include "passes/frontend/parse/CudaSyntax.h"
#include "passes/frontend/parse/SourceRepairs.h"
#include "passes/instrument/Include.h"
#include "passes/text/SourceText.h"

#include <gtest/gtest.h>

#include <random>

using namespace std::string_literals;

namespace umguard::frontend {
namespace {

TEST(SourceText, EachEncodingGivesOneTextAndItsOwnBytesBack) {
  for (const std::string &Bytes :
       {"a\r\n\xC3\xA9"s, "\xEF\xBB\xBF"s + "a\r\n\xC3\xA9",
        "\xFF\xFE"s + "a\0\r\0\n\0\xE9\0"s, "\xFE\xFF\0a\0\r\0\n\0\xE9"s}) {
    const SourceText File = cantFail(decodeText(Bytes));
    EXPECT_EQ(File.Text, "a\r\n\xC3\xA9");
    EXPECT_EQ(cantFail(File.encode(File.Text)), Bytes);
  }
}

TEST(SourceText, OtherBytesPassThrough) {
  const SourceText File = cantFail(decodeText("// \x82\xA0 \xE9"));
  EXPECT_EQ(File.Text, "// \x82\xA0 \xE9");
  EXPECT_EQ(cantFail(File.encode("\xFF\n")), "\xFF\n");
}

TEST(SourceText, StoredTextIsUtf8OrLatin1) {
  EXPECT_EQ(utf8OrLatin1("caf\xE9"), "café");
  EXPECT_EQ(utf8OrLatin1("café"), "café");
}

TEST(SourceText, WhateverDecodesEncodesToTheSameBytes) {
  const std::string Alphabet = "\0\0a\n\xFF\xFE\xEF\xBB\xBF\xD8\xDC\xC3\xA9"s;
  std::mt19937 Random(1);
  int Decoded = 0;
  for (int Round = 0; Round < 50'000; ++Round) {
    std::string Bytes(Random() % 9, 0);
    for (char &Byte : Bytes)
      Byte = Alphabet[Random() % Alphabet.size()];
    if (const auto File = expectedToOptional(decodeText(Bytes))) {
      ASSERT_EQ(cantFail(File->encode(File->Text)), Bytes);
      ++Decoded;
    }
  }
  EXPECT_GT(Decoded, 10'000);
}

TEST(SourceText, RefusesWhatItCannotRepresent) {
  for (const std::string &Bytes : {"\177ELF\2\1\1\0\0\0\0"s, "i\0n\0t\0"s})
    EXPECT_EQ(toString(decodeText(Bytes).takeError()),
              "it is binary data, not text, or else UTF-16 without a byte "
              "order mark");
  EXPECT_EQ(toString(readText("/dev/zero").takeError()),
            "cannot read '/dev/zero': it is not a regular file");
}

std::string adapted(std::string Text) {
  closeLaunchBrackets(Text);
  renameCompilerMacros("/src/a.cu", Text);
  return Text;
}

TEST(Dialect, LaunchBracketsCloseUpInPlace) {
  EXPECT_EQ(adapted("k<< <1, 2>> >(p);"), "k<<< 1, 2>>> (p);");
  EXPECT_EQ(adapted("k<T> < < <1, 2>>>(p);"), "k<T> <<<  1, 2>>>(p);");
  EXPECT_EQ(adapted("k<<<1, n >> 1 >> > (p);"), "k<<<1, n >> 1 >>>  (p);");
  EXPECT_EQ(adapted("#define ON(g) << < g, 1 >> >\nint n;"),
            "#define ON(g) <<<  g, 1 >>> \nint n;");
  EXPECT_EQ(adapted("n = 1'0; k<< <1,\n2>>\n>();"),
            "n = 1'0; k<<< 1,\n2>>>\n();");
}

TEST(Dialect, OtherBracketsStay) {
  for (const char *Text :
       {"friend S &operator<< <T>(S &, T);", "f<A<B<int> > >(x);",
        "// k<< <1>> >();", "/* << < */ puts(\"\\\"<< <\");",
        "R\"x(\" << < )x\"", "k<<<1, 1>>>(); f<A<B<int> > >(x);"})
    EXPECT_EQ(adapted(Text), Text);
}

TEST(Dialect, CompilerMacrosAreRenamedOnlyInCode) {
  EXPECT_EQ(adapted("#if __NVCC__ || __clang__"), "#if _UNVCC__ || _Uclang__");
  EXPECT_EQ(adapted("f(\"__NVCC__\", MY__NVCC__);"),
            "f(\"__NVCC__\", MY__NVCC__);");
}

TEST(Dialect, DeviceSyntaxCountsOnlyInCode) {
  EXPECT_TRUE(usesDeviceSyntax("k<<<1, 1>>>();"));
  EXPECT_TRUE(usesDeviceSyntax("__global__ void k();"));
  EXPECT_FALSE(usesDeviceSyntax("puts(\"<<<\"); // __global__"));
}

TEST(Dialect, UsesOfTheGpuAreFoundByLine) {
  EXPECT_EQ(linesThatUseGpu(
                "cudaFree(0);\nk<<<1, 1>>>();\ncudaError_t e; current();\n"
                "// cudaFree(0);\ncuCtxSynchronize ();\ncudaFree(0);",
                {"", 2, 5}),
            (std::vector{2U, 5U}));
}

TEST(SourceRepairs, KeepEveryOffset) {
  std::string Text = "# pragma unroll 0\nf([] __device__() { g({}); }, 'é');";
  EXPECT_TRUE(dropUnrollPragmas(Text, {}));
  EXPECT_FALSE(emptyDeviceLambda(Text, {"", 2, 1}));
  EXPECT_TRUE(emptyDeviceLambda(Text, {"", 2, 21}));
  EXPECT_TRUE(narrowCharacter(Text, {"", 2, 31}));
  EXPECT_EQ(Text, "                 \nf([] __device__() {        }, '?' );");
}

TEST(SourceRepairs, TouchOnlyWhatClangRefuses) {
  std::string Text =
      R"(asm("mov %0, %laneid, %%smid, %r1;" : "=r"(n)); f("%ld");)";
  EXPECT_TRUE(dropRegisterSigns(Text, {}));
  EXPECT_EQ(Text,
            R"(asm("mov %0,  laneid, %%smid, %r1;" : "=r"(n)); f("%ld");)");
  Text = "int a[n][2] = {{0}, 0}, b[n] = {0, 1};";
  EXPECT_TRUE(dropZeroInitialiser(Text, {"", 1, 5}));
  EXPECT_FALSE(dropZeroInitialiser(Text, {"", 1, 25}));
  EXPECT_EQ(Text, "int a[n][2]           , b[n] = {0, 1};");
}

TEST(AddInclude, KeepsEveryLineWhereItWas) {
  auto Added = [](llvm::StringRef Text) {
    return instrument::addInclude(Text, "h");
  };
  EXPECT_EQ(Added("#include <a>\r\n\r\nint x;"),
            "#include <a>\r\n#include <h>\r\nint x;");
  EXPECT_EQ(Added("#include <cuda_runtime.h>\nint x;"), "#include <h>\nint x;");
  EXPECT_EQ(Added("// About.\nint x;"), "#include <h> // About.\nint x;");
  EXPECT_EQ(Added("#ifndef G\n#define G\n\nint x;\n#endif\n"),
            "#ifndef G\n#define G\n#include <h>\nint x;\n#endif\n");
}

TEST(AddInclude, FallsBackOnALineDirective) {
  for (const std::string Text :
       {"int x;\n\n", "/*\n\n*/\nint x;", "#if A\n\n#endif\nint x;",
        "#define A \\\n\nint x;", "/* a */ namespace n {\n\n}"})
    EXPECT_EQ(instrument::addInclude(Text, "h"),
              "#include <h>\n#line 1\n" + Text);
}

} // namespace
} // namespace umguard::frontend
