#include "passes/text/Scanner.h"
#include "passes/text/LineIndex.h"

#include <gtest/gtest.h>

namespace umguard::text {
namespace {

/// The tokens, with `|` between them and a line break for each logical line.
std::string spell(llvm::StringRef Text) {
  const std::vector<Token> Tokens = scan(Text);
  std::string Spelling;
  for (const llvm::ArrayRef<Token> Line : splitLines(Tokens))
    for (const Token &T : Line)
      Spelling += T.Text.str() + (&T == &Line.back() ? "\n" : "|");
  return Spelling;
}

TEST(Scanner, KeepsLaunchBracketsAndLiteralsWhole) {
  EXPECT_EQ(spell("k<<<1'000, n>>>(\"a // b\", R\"x(\")x\");"),
            "k|<<<|1'000|,|n|>>>|(|\"a // b\"|,|R\"x(\")x\"|)|;\n");
}

TEST(Scanner, JoinsContinuedLines) {
  EXPECT_EQ(spell("#define A \\\r\nb /*\n*/ c\n/* */ d"),
            "#|define|A|b|c\nd\n");
}

TEST(Scanner, StopsAtTheEndOfASlice) {
  const llvm::StringRef Text = "  first second";
  const std::vector<Token> Tokens = scan(Text.take_front(5));
  ASSERT_EQ(Tokens.size(), 1U);
  EXPECT_EQ(Tokens[0].Text, "fir");
  EXPECT_EQ(Tokens[0].Text.data(), Text.data() + Tokens[0].Offset);
  EXPECT_TRUE(scan({}).empty());
}

TEST(Scanner, NamesDirectives) {
  EXPECT_EQ(directiveName(scan("/* */ # /* */ ifdef X")), "ifdef");
  EXPECT_EQ(directiveName(scan("x # y")), "");
}

TEST(Scanner, TellsCommentsFromStrings) {
  const llvm::StringRef Code = " f(\"/*\"); /* a */ g('\"'); // b";
  EXPECT_EQ(findComments(Code),
            (std::vector<llvm::StringRef>{"/* a */", "// b"}));
  EXPECT_EQ(withoutComments(Code), "f(\"/*\");  g('\"');");
}

TEST(LineIndex, CountsEveryKindOfLineBreak) {
  const LineIndex Lines("a\r\nbc\rd\n");
  EXPECT_EQ(Lines.lineCount(), 4U);
  EXPECT_EQ(Lines.lineOf(2), 1U);
  EXPECT_EQ(Lines.lineOf(4), 2U);
  EXPECT_EQ(Lines.columnOf(4), 2U);
  EXPECT_EQ(Lines.startOf(3), 6U);
  EXPECT_EQ(Lines.startOf(9), 8U);
}

} // namespace
} // namespace umguard::text
