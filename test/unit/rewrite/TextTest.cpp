// Everything between a planned change and the bytes of a file or a patch.

#include "passes/rewrite/source/Diff.h"
#include "passes/rewrite/source/Layout.h"

#include "gtest/gtest.h"

#include <random>

namespace umguard::rewrite {
namespace {

FileDraft draftOf(llvm::StringRef Bytes, std::string Path = "/none/a.cu") {
  return {std::move(Path), llvm::cantFail(decodeText(Bytes))};
}

/// Inserts `Code` beside the statement `old();`, which follows `After`.
std::string insertAt(llvm::StringRef Text, llvm::StringRef After, Side Where,
                     bool Unbraced, std::string Code = "add();") {
  const FileDraft File = draftOf(Text);
  Statement Old;
  Old.Range.Begin = Text.find("old();");
  Old.Range.End = Old.Range.Begin + 6;
  Old.PrecedingEnd = Text.find(After) + After.size();
  if (Unbraced)
    Old.UnbracedIn = Text.find(After);
  EditGroup C;
  C.Insertions = {{&File, Old, Where, std::move(Code), "", "", "", ""}};
  return File.edited(layOut(File, C, HintsHeader)).current().text().str();
}

std::string before(llvm::StringRef Text) {
  return insertAt(Text, "{", Side::Before, false);
}

TEST(Layout, KeepsAStatementWithItsCommentsAndPragmas) {
  EXPECT_EQ(before("{\n  // a\n\n  /* b\n\n   */\n  old();\n}"),
            "{\n  // a\n\n  add();\n  /* b\n\n   */\n  old();\n}");
  EXPECT_EQ(before("{\n#pragma omp for\n\n  old();\n}"),
            "{\n  add();\n#pragma omp for\n\n  old();\n}");
  EXPECT_EQ(before("{\n#ifdef A\n#pragma unroll\n#endif\n  old();\n}"),
            "{\n  add();\n#ifdef A\n#pragma unroll\n#endif\n  old();\n}");
  EXPECT_EQ(before("{\n#pragma omp barrier\n  old();\n}"),
            "{\n#pragma omp barrier\n  add();\n  old();\n}");
}

TEST(Layout, StaysInTheStatementsArmOfAConditional) {
  EXPECT_EQ(before("{\n// a\n#if A\n#else\n  old();\n#endif\n}"),
            "{\n// a\n#if A\n#else\n  add();\n  old();\n#endif\n}");
}

TEST(Layout, SharesALineThatHasOtherCode) {
  EXPECT_EQ(before("{ old(); }"), "{ add(); old(); }");
  EXPECT_EQ(insertAt("{ old(); }", "{", Side::After, false),
            "{ old(); add(); }");
}

TEST(Layout, BracesABodyInTheFilesOwnWay) {
  EXPECT_EQ(
      insertAt("{\r\n\tif (c) old(); // x\r\n}", "if (c)", Side::Before, true),
      "{\r\n\tif (c) {\r\n\t\tadd();\r\n\t\told(); // x\r\n\t}\r\n}");
  EXPECT_EQ(insertAt("{\n    {\n        if (c)\n            old();\n", "if (c)",
                     Side::After, true),
            "{\n    {\n        if (c)\n        {\n            old();\n"
            "            add();\n        }\n");
  EXPECT_EQ(insertAt("if (c) old(); else b();", "if (c)", Side::Around, true,
                     "if (t)"),
            "if (c) {\n  if (t) {\n    old();\n  }\n} else b();");
}

TEST(Layout, IncludesTheHeaderWhereEveryConfigurationSeesIt) {
  auto Include = [](const std::string &Head) {
    const std::string Text =
        insertAt(Head + "void f() { old(); }\n#endif\n", "{", Side::Before,
                 false, "umguard::f();");
    return Text.substr(0, Text.find("void"));
  };
  const std::string New = "#include \"umguard/hints.h\"\n";
  EXPECT_EQ(Include("// a\n\n// b\n"), "// a\n" + New + "\n// b\n");
  EXPECT_EQ(Include("#ifndef G\n#define G\n"), "#ifndef G\n#define G\n" + New);
  EXPECT_EQ(Include("#if A\n#include <a>\n#endif\n#define N 1\n"),
            "#if A\n#include <a>\n#endif\n" + New + "#define N 1\n");
  EXPECT_EQ(Include(New), New);
}

TEST(Outline, FollowsAConditionalIncludeOfCuda) {
  const Outline File("#if GPU\n#include <cuda.h>\n#endif\nint x;\n");
  EXPECT_EQ(File.placeForInclude({36, 36}, /*AlwaysCuda=*/false), 26U);
  EXPECT_EQ(File.placeForInclude({36, 36}, /*AlwaysCuda=*/true), 33U);
}

TEST(Draft, ComposesAnyRoundsOfEditsIntoOne) {
  std::mt19937 Random(7);
  for (int Trial = 0; Trial < 200; ++Trial) {
    const std::string Saved = "one\ntwo\nthree\nfour";
    FileDraft File = draftOf(Saved);
    for (ChangeId Id = 0; Id < 4; ++Id) {
      const unsigned Size = File.current().text().size();
      const unsigned Begin = Random() % (Size + 1);
      const unsigned End = std::min<unsigned>(Size, Begin + Random() % 3);
      File = File.edited(TextEdit{{Begin, End}, "<\n>", {Id}});
      EXPECT_EQ(File.owners(Begin), std::set{Id});
    }
    std::string Replayed = Saved;
    const std::vector<TextEdit> Edits = File.replacements();
    for (const TextEdit &Edit : llvm::reverse(Edits))
      Replayed.replace(Edit.Replaced.Begin, Edit.Replaced.size(), Edit.Text);
    EXPECT_EQ(Replayed, File.current().text());
  }
}

TEST(Diff, JoinsNearbyEditsAndMarksAMissingNewline) {
  const FileDraft File = draftOf("1\n2\n3\n4\n5\n6\n7\n8\n9\na\nb\nc")
                             .edited({{{0, 0}, "x\n", {0}},
                                      {{2, 3}, "y", {0}},
                                      {{23, 23}, "\nz", {0}}});
  EXPECT_EQ(llvm::cantFail(unifiedDiff(File, "a b.cu")),
            "--- a/a b.cu\t\n+++ b/a b.cu\t\n"
            "@@ -1,5 +1,6 @@\n+x\n 1\n-2\n+y\n 3\n 4\n 5\n"
            "@@ -9,4 +10,5 @@\n 9\n a\n b\n-c\n\\ No newline at end of file\n"
            "+c\n+z\n\\ No newline at end of file\n");
}

TEST(Diff, CountsTheBytesOfTheSavedEncoding) {
  auto Offset = [](llvm::StringRef Bytes) {
    const FileDraft File = draftOf(Bytes);
    const unsigned At = File.current().text().find('x');
    return llvm::cantFail(byteEdits(File.edited(TextEdit{{At, At}, "y", {0}})))
        .front()
        .Replaced.Begin;
  };
  EXPECT_EQ(Offset("\xEF\xBB\xBF x"), 4U);
  EXPECT_EQ(Offset("\xE9\xE9 x"), 3U);
  EXPECT_TRUE(
      llvm::errorToBool(byteEdits(draftOf({"\xFF\xFEx\0", 4})).takeError()));
}

TEST(Expr, FoldsAndParenthesises) {
  const Expr A = Expr::verbatim("a"), B = Expr::verbatim("b");
  const Expr Sum = Expr::binary("+", A, B);
  EXPECT_EQ(print(Expr::binary("*", Sum, B)), "(a + b) * b");
  EXPECT_EQ(print(Expr::binary("-", A, Sum)), "a - (a + b)");
  EXPECT_EQ(print(Expr::binary("&", Sum, B)), "(a + b) & b");
  EXPECT_EQ(print(Expr::member(Expr::unary("&", A), "x", true)), "a.x");
  EXPECT_EQ(print(Expr::member(Expr::unary("*", A), "x", false)), "a->x");
  EXPECT_EQ(print(Expr::binary("+", A, Expr::binary("*", Expr::number(0), B))),
            "a");
  EXPECT_EQ(print(Expr::binary("/", Expr::number(1), Expr::number(0))),
            "1 / 0");
}

} // namespace
} // namespace umguard::rewrite
