#include "common/report/Formats.h"
#include "common/report/RulePatterns.h"
#include "common/support/ByteSize.h"
#include "common/support/SourceLines.h"

#include <gtest/gtest.h>

namespace umguard {
namespace {

/// The rest of the line after the first `"Key": `.
std::string valueOf(const std::string &Json, const std::string &Key) {
  const std::size_t At = Json.find('"' + Key + "\": ");
  if (At == std::string::npos)
    return "<absent>";
  const std::size_t Begin = At + Key.size() + 4;
  return Json.substr(Begin, Json.find_first_of(",\n", Begin) - Begin);
}

Report reportAt(const Location &Loc, const std::string &Message = "m") {
  Finding F;
  F.Loc = Loc;
  F.Message = Message;
  return {{F}, {}};
}

std::string sarifOf(const Report &R, const std::string &Source) {
  const SourceLines Text(Source);
  FormatContext Context;
  Context.Source = [&](const std::string &) { return &Text; };
  return formatSarif(R, Context);
}

std::string quote(const std::string &Text) {
  return valueOf(formatJson(reportAt({}, Text)), "message");
}

TEST(Json, EscapesQuotesAndControls) {
  EXPECT_EQ(quote("a\"\\\n\x1b"), R"("a\"\\\n\u001b")");
  EXPECT_EQ(quote(std::string("\0", 1)), R"("\u0000")");
}

TEST(Json, KeepsUtf8AndReplacesOtherBytes) {
  EXPECT_EQ(quote("\u00e9\u20ac\U0001F600"), "\"\u00e9\u20ac\U0001F600\"");
  EXPECT_EQ(quote("\xE9x"), "\"\ufffdx\"");
  EXPECT_EQ(quote("\xC0\xAF"), "\"\ufffd\ufffd\"") << "overlong";
  EXPECT_EQ(quote("\xED\xA0\x80"), "\"\ufffd\ufffd\ufffd\"") << "surrogate";
  EXPECT_EQ(quote("\xE2\x82"), "\"\ufffd\"") << "cut short";
}

TEST(RulePatterns, MatchWholeNames) {
  EXPECT_EQ(rulesMatching("use-after-*"),
            (std::vector{Rule::UseAfterDiscard, Rule::UseAfterFree}));
  EXPECT_EQ(rulesMatching("*").size(), allRules().size());
  EXPECT_TRUE(rulesMatching("use-after").empty());
}

TEST(SourceLines, AcceptsEveryLineEnd) {
  const SourceLines Text("a\r\nb\rc\n\nd");
  EXPECT_EQ(Text.lineCount(), 5U);
  EXPECT_EQ(Text.line(1), "a");
  EXPECT_EQ(Text.line(3), "c");
  EXPECT_EQ(Text.line(5), "d");
  EXPECT_EQ(Text.line(0), "");
  EXPECT_EQ(Text.line(6), "");
}

TEST(Json, EmptyReport) {
  EXPECT_EQ(formatJson({}), "{\n  \"version\": 1,\n  \"findings\": [],\n"
                            "  \"incomplete\": []\n}\n");
}

TEST(Sarif, EncodesPathsAsUris) {
  EXPECT_EQ(valueOf(formatSarif(reportAt({"a b/c#.cu", 1, 1})), "uri"),
            R"("a%20b/c%23.cu")");
  EXPECT_EQ(valueOf(formatSarif(reportAt({"/x.cu", 1, 1})), "uri"),
            R"("file:///x.cu")");
}

TEST(Sarif, LeavesOutUnknownPositions) {
  EXPECT_EQ(valueOf(formatSarif(reportAt({"a.cu", 0, 0})), "region"),
            "<absent>");
  EXPECT_EQ(valueOf(formatSarif(reportAt({"a.cu", 4, 0})), "startColumn"),
            "<absent>");
}

TEST(Sarif, CountsColumnsInCharacters) {
  EXPECT_EQ(valueOf(sarifOf(reportAt({"a.cu", 1, 5}), "\xE2\x82\xAC x"),
                    "startColumn"),
            "3");
}

TEST(Sarif, CodeInAMessageIsNeitherLinkNorPlaceholder) {
  const std::string Log = formatSarif(reportAt({"a.cu", 1, 1}, "f[i](1) {0}"));
  EXPECT_NE(Log.find(R"("f\\[i\\](1) {{0}}")"), std::string::npos);
}

TEST(Sarif, FingerprintFollowsTheCodeNotTheLineNumber) {
  auto Fingerprint = [](unsigned Line, const std::string &Source) {
    return valueOf(sarifOf(reportAt({"a.cu", Line, 1}), Source),
                   "umguardFinding/v1");
  };
  EXPECT_EQ(Fingerprint(1, "p[0] = 1;"), Fingerprint(3, "\n\n  p[0]=1;"));
  EXPECT_NE(Fingerprint(1, "p[0] = 1;"), Fingerprint(1, "q[0] = 1;"));
}

TEST(ByteSize, UnitsArePowersOf1024) {
  EXPECT_EQ(parseByteSize("4096"), 4096U);
  EXPECT_EQ(parseByteSize("512m"), 512U << 20);
  EXPECT_EQ(parseByteSize("1.5G"), 3U << 29);
  EXPECT_EQ(parseByteSize("2 GB"), 2U << 30);
  EXPECT_EQ(parseByteSize("2GiB"), 2U << 30);
}

TEST(ByteSize, RejectsAnythingElse) {
  for (const char *Text :
       {"", "G", "-1G", "8X", "8Gx", "8ib", "nan", "inf", "1e9", "99999999T"})
    EXPECT_EQ(parseByteSize(Text), std::nullopt) << Text;
}

TEST(Paths, OnlyThoseBelowTheBaseBecomeRelative) {
  EXPECT_EQ(relativePath("/src/a/b.cu", "/src"), "a/b.cu");
  EXPECT_EQ(relativePath("/src/b.cu", "/"), "src/b.cu");
  EXPECT_EQ(relativePath("/src2/b.cu", "/src"), "/src2/b.cu");
  EXPECT_EQ(relativePath("/src/b.cu", ""), "/src/b.cu");
}

} // namespace
} // namespace umguard
