// NOLINT comments, baselines, line filters and the merging of findings.

#include "test/unit/tool/ScratchDirectory.h"
#include "tool/commands/Survey.h"
#include "tool/filters/Baseline.h"
#include "tool/filters/LineFilter.h"
#include "tool/filters/Nolint.h"

namespace umguard::tool {
namespace {

using Lines = std::vector<unsigned>;

Finding findingAt(const std::string &File, unsigned Line,
                  const std::string &Function = "main") {
  Finding F;
  F.Id = Rule::UseAfterFree;
  F.Loc = {File, Line, 1};
  F.Function = Function;
  return F;
}

Lines suppressedLines(const std::string &Text) {
  const SourceLines Source(Text);
  NolintComments Comments("a.cu", Source);
  Lines Covered;
  for (unsigned Line = 1; Line <= Source.lineCount(); ++Line)
    if (Comments.suppress(Rule::UseAfterFree, Line))
      Covered.push_back(Line);
  return Covered;
}

std::string staleIn(const std::string &Text,
                    RuleSet Checked = RuleSet::everything()) {
  std::string Messages;
  for (const Note &N :
       NolintComments("a.cu", SourceLines(Text))
           .stale(Checked, [](unsigned, unsigned) { return true; }))
    Messages += std::to_string(N.Loc.Line) + ": " + N.Message;
  return Messages;
}

TEST(Nolint, CoversItsLines) {
  EXPECT_EQ(suppressedLines("a;\nb; // NOLINT\nc;"), Lines{2});
  EXPECT_EQ(suppressedLines("/* why\r\n NOLINTNEXTLINE */\r\nb;\r\nc;"),
            Lines{3});
  EXPECT_EQ(suppressedLines("a;\n// NOLINTBEGIN(use-*)\nb;\n"
                            "// NOLINTEND(use-*)\nc;"),
            (Lines{2, 3, 4}));
}

TEST(Nolint, CoversItsRules) {
  EXPECT_EQ(suppressedLines("a; // NOLINT(misc-x, use-after-free): why\n"
                            "b; // NOLINT(umguard-*)\n"
                            "c; // NOLINT(invalid-attach)\n"
                            "d; // NOLINT(*,-use-after-free)\n"
                            "e; // NOLINT()\n"),
            (Lines{1, 2}));
}

TEST(Nolint, CountsOnlyInComments) {
  EXPECT_EQ(suppressedLines("f(\"// NOLINT\");\nR\"(\n// NOLINT\n)\";\n"
                            "g(1'000, '\"'); // NOLINT\nh; // NOLINTER"),
            Lines{5});
}

TEST(Nolint, UnclosedRangeCoversNothing) {
  const std::string Text = "// NOLINTBEGIN(use-after-free)\na;";
  EXPECT_EQ(suppressedLines(Text), Lines{});
  EXPECT_EQ(staleIn(Text), "1: NOLINTBEGIN has no matching NOLINTEND, so it "
                           "suppresses nothing");
}

TEST(Nolint, IsStaleOnlyIfItIsOursAndItsRuleRan) {
  EXPECT_EQ(staleIn("\na; // NOLINT(use-after-free)"),
            "2: this NOLINT suppresses no finding");
  EXPECT_EQ(staleIn("a; // NOLINT(use-after-free)", RuleSet()), "");
  EXPECT_EQ(staleIn("a; // NOLINT\nb; // NOLINT(bugprone-use-after-move)"), "");
  EXPECT_EQ(staleIn("a; // NOLINT(use-after-fee)"),
            "1: unknown rule 'use-after-fee'; did you mean 'use-after-free'?");
}

class Baselines : public ScratchDirectory {
protected:
  /// A baseline that accepts the first line of `Text`, as read from its file.
  Baseline accept(const std::string &Text) {
    SourceCache Sources;
    Baseline Written(path("b.json"));
    Written.accept({{findingAt(write("a.cu", Text), 1)}, {}}, {}, Sources);
    return llvm::cantFail(Baseline::read(write("b.json", Written.serialize())));
  }

  /// The lines still reported, when each of `Functions` has a faulty line.
  Lines reported(Baseline &Known, const std::string &Text,
                 const std::vector<std::string> &Functions) {
    std::vector<Finding> Findings;
    for (const std::string &Function : Functions)
      Findings.push_back(
          findingAt(write("a.cu", Text), Findings.size() + 1, Function));
    SourceCache Sources;
    Known.removeKnown(Findings, Sources,
                      [&](const std::string &, llvm::StringRef Name) {
                        return Name == StillDefined;
                      });
    Lines Left;
    for (const Finding &F : Findings)
      Left.push_back(F.Loc.Line);
    return Left;
  }

  static std::size_t countStale(Baseline Known, bool WasChecked) {
    SourceCache Sources;
    return Known
        .removeStale(Sources, [&](Baseline::Subject,
                                  const Location &) { return WasChecked; })
        .size();
  }

  std::string errorIn(const std::string &Text) {
    const std::string Message = errorOf(Baseline::read(write("b.json", Text)));
    return Message.substr(Message.find("': ") + 3);
  }

  std::string StillDefined;
};

TEST_F(Baselines, FollowMovedAndReformattedCode) {
  Baseline Known = accept("p[0] = 1;");
  EXPECT_EQ(reported(Known, "q[0] = 1;\n\tp[0]=1; // why", {"main", "main"}),
            Lines{1});
  EXPECT_EQ(countStale(Known, true), 0U);
}

TEST_F(Baselines, HideOneFindingForEachEntry) {
  Baseline Known = accept("p[0] = 1;");
  EXPECT_EQ(reported(Known, "p[0] = 1;\np[0] = 1;", {"added", "main"}),
            Lines{1});
}

TEST_F(Baselines, SurviveARenamedFunction) {
  Baseline Known = accept("p[0] = 1;");
  EXPECT_EQ(reported(Known, "p[0] = 1;", {"renamed"}), Lines{});
}

TEST_F(Baselines, StayWithAFunctionThatIsStillThere) {
  Baseline Known = accept("p[0] = 1;");
  StillDefined = "main";
  EXPECT_EQ(reported(Known, "p[0] = 1;", {"other"}), Lines{1});
}

TEST_F(Baselines, FollowAMovedFileButNotACopy) {
  Baseline Known = accept("p[0] = 1;");
  std::filesystem::create_directory(path("new"));
  std::vector<Finding> Findings = {
      findingAt(write("new/a.cu", "p[0] = 1;"), 1)};
  SourceCache Sources;
  auto MayHold = [](const std::string &, llvm::StringRef) { return true; };
  EXPECT_EQ(Known.removeKnown(Findings, Sources, MayHold), 0U);
  std::filesystem::remove(path("a.cu"));
  EXPECT_EQ(countStale(Known, false), 0U) << "its new place was not checked";
  EXPECT_EQ(Known.removeKnown(Findings, Sources, MayHold), 1U);
}

TEST_F(Baselines, AreStaleOnlyWhereTheCheckLooked) {
  const Baseline Known = accept("p[0] = 1;");
  EXPECT_EQ(countStale(Known, true), 1U);
  EXPECT_EQ(countStale(Known, false), 0U);
  write("a.cu", "q[0] = 1;");
  EXPECT_EQ(countStale(Known, false), 1U);
  std::filesystem::remove(path("a.cu"));
  EXPECT_EQ(countStale(Known, false), 1U);
}

TEST_F(Baselines, RejectOtherFiles) {
  EXPECT_EQ(errorIn(R"({"version": 2})"),
            "it has version 2, and this umguard reads version 1");
  EXPECT_EQ(errorIn("[]"), "it has no \"version\"");
  EXPECT_EQ(errorIn(std::string(1000000, '[')), "it is nested too deeply");
  EXPECT_EQ(errorIn(R"({"version": 1, "entries": [{}]})"),
            "missing value at entry 1.rule");
  EXPECT_EQ(errorIn(R"({"version": 1, "entries": [], "gaps": [{}]})"),
            "missing value at gap 1.kind");
}

TEST(LineFilters, AdmitByFindingOrByNote) {
  LineFilter Filter;
  EXPECT_EQ(toString(Filter.add(
                R"([{"name": "a.cu", "lines": [[3, 4]]}, {"name": "b.h"}])")),
            "");
  EXPECT_TRUE(Filter.admits(findingAt("/p/a.cu", 4)));
  EXPECT_TRUE(Filter.admits(findingAt("/p/b.h", 99)));
  EXPECT_FALSE(Filter.admits(findingAt("/p/data.cu", 4)));
  Finding Outside = findingAt("/p/a.cu", 5);
  EXPECT_FALSE(Filter.admits(Outside));
  Outside.Notes = {{{"/p/a.cu", 3}, "launched here"}};
  EXPECT_TRUE(Filter.admits(Outside));
  EXPECT_EQ(toString(Filter.add(std::string(100000, '['))),
            "it is nested too deeply");
}

TEST(Merging, JoinsPlatformsAndSorts) {
  Report R = {{findingAt("b", 1), findingAt("a", 2), findingAt("b", 1)},
              {{{"a"}, "x", GapKind::Limit}, {{"a"}, "x", GapKind::Limit}}};
  R.Findings[0].Platforms = {"wsl"};
  R.Findings[2].Platforms = {"full"};
  mergeRepeats(R);
  ASSERT_EQ(R.Findings.size(), 2U);
  EXPECT_EQ(R.Findings[1].Platforms, (std::vector<std::string>{"wsl", "full"}));
  EXPECT_EQ(R.Gaps.size(), 1U);
}

} // namespace
} // namespace umguard::tool
