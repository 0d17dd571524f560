// Text and GitHub reports, and the writing of files.

#include "test/unit/tool/ScratchDirectory.h"
#include "tool/output/Console.h"
#include "tool/output/GithubReport.h"
#include "tool/output/OutputFiles.h"
#include "tool/output/Progress.h"
#include "tool/output/RulePages.h"
#include "tool/output/StagingArea.h"
#include "tool/output/TextReport.h"
#include "tool/support/Paths.h"

#include "llvm/ADT/SmallString.h"

#include <unistd.h>

namespace umguard::tool {
namespace {

namespace fs = std::filesystem;

class Text : public ScratchDirectory {
protected:
  Finding findingAt(unsigned Line, unsigned Column, const char *Cause = "") {
    Finding F;
    F.Id = Rule::UseAfterFree;
    F.Loc = {path("a.cu"), Line, Column};
    F.Message = "bad";
    F.Cause = Cause;
    return F;
  }

  std::string print(const std::string &Source,
                    const std::vector<Finding> &Findings) {
    write("a.cu", Source);
    SourceCache Sources;
    std::string Out;
    llvm::raw_string_ostream OS(Out);
    TextReport(OS, Sources).findings(Findings);
    while (Out.find(Root) != std::string::npos)
      Out.erase(Out.find(Root), Root.size() + 1);
    return Out;
  }
};

TEST_F(Text, CaretFollowsTabsAndWideCharacters) {
  EXPECT_EQ(print("\t/*\xE4\xB8\xAD*/ p;\r\n", {findingAt(1, 10)}),
            "a.cu:1:10: error: bad [use-after-free]\n"
            "    1 |         /*\xE4\xB8\xAD*/ p;\n"
            "      |                ^\n\n");
}

TEST_F(Text, LongLineIsCutAroundTheCaret) {
  const std::string Wall(100000, 'x');
  const std::string Out = print(Wall + "HERE" + Wall, {findingAt(1, 100001)});
  EXPECT_LT(Out.size(), 600U);
  EXPECT_NE(Out.find("xHEREx"), std::string::npos);
}

TEST_F(Text, GroupsFindingsByCause) {
  EXPECT_EQ(print("a\nb\nc\n", {findingAt(1, 0, "x"), findingAt(2, 0),
                                findingAt(3, 0, "x")}),
            "a.cu:1: error: bad [use-after-free]\n    1 | a\n"
            "a.cu:3: note: same cause: bad\n    3 | c\n\n"
            "a.cu:2: error: bad [use-after-free]\n    2 | b\n\n");
}

TEST_F(Text, GroupStartsWithWhatHappensFirst) {
  std::vector<Finding> Findings;
  for (unsigned Line = 1; Line <= 7; ++Line)
    Findings.emplace_back(findingAt(Line, 0, "x")).Order = 10 - Line;
  EXPECT_EQ(print("", Findings),
            "a.cu:7: error: bad [use-after-free]\n"
            "a.cu:6: note: same cause: bad\n"
            "a.cu:5: note: same cause: bad\n"
            "a.cu:4: note: same cause: bad\n"
            "note: same cause on 3 more lines, which --verbose lists\n\n");
}

TEST(GapGroups, ShareACauseAndComeGravestFirst) {
  const Note Launch{{"a.cu", 1, 3}, "queued", {StoryStep::Work}};
  const std::vector<Gap> Gaps{
      {{"a.cu", 2, 3}, "host reads 'a'", GapKind::Undecided, {Launch}},
      {{"a.cu", 3, 3}, "'f' has no body", GapKind::UnknownFunction},
      {{"a.cu", 4, 3}, "host writes 'b'", GapKind::Undecided, {Launch}},
      {{"a.cu", 5, 3}, "'g' has no body", GapKind::UnknownFunction},
      {{"a.cu", 6, 3}, "'f' has no body", GapKind::UnknownFunction},
      {{"z.cu", 7}, "'main' was not analysed", GapKind::Budget},
      {{"z.cu", 8}, "'test' was not analysed", GapKind::Budget}};
  std::string Told;
  for (const GapGroup &Group : groupGaps(Gaps)) {
    Told += std::to_string(Group.First->Loc.Line);
    for (const Note &N : Group.Others)
      Told += "+" + std::to_string(N.Loc.Line) + N.Message;
    Told += ";";
  }
  EXPECT_EQ(Told, "7+8'test' was not analysed;3+6;5;2+4host writes 'b';");
}

TEST(GapGroups, ShowAFewNotesUnlessAllAreWanted) {
  const Gap Long{{}, "why", GapKind::Limit, std::vector<Note>(9, {{}, "n"})};
  auto Print = [&](bool AllLines) {
    SourceCache Sources;
    std::string Out;
    llvm::raw_string_ostream OS(Out);
    TextReport(OS, Sources).gaps({&Long, {}}, AllLines);
    return Out;
  };
  EXPECT_TRUE(Print(false).ends_with("note: --verbose lists 3 more notes\n"));
  EXPECT_EQ(llvm::StringRef(Print(true)).count("note: n\n"), 9U);
}

TEST(Progress, IsLoggedWhileAStepIsStuck) {
  std::string Log;
  llvm::raw_string_ostream OS(Log);
  ProgressLine Line("Compiling", true, OS, std::chrono::milliseconds(1));
  Line.show(1, 2, "a.cu");
  auto IsLogged = [&] {
    const std::unique_lock Paused = Line.interrupt();
    return llvm::StringRef(Log).contains("umguard: [1/2] Compiling a.cu (");
  };
  for (int Tries = 0; Tries < 1000 && !IsLogged(); ++Tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_TRUE(IsLogged());
}

TEST_F(Text, FixShowsTheLinesThatChange) {
  Finding F = findingAt(1, 0);
  F.Fixes = {{{path("a.cu"), 1, 3}, {path("a.cu"), 1, 3}, "sync();\n  "},
             {{path("a.cu"), 2, 1}, {path("a.cu"), 2, 4}, "new"}};
  EXPECT_EQ(print("  p;\nold(p);\n", {F}),
            "a.cu:1: error: bad [use-after-free]\n    1 |   p;\n"
            "a.cu:1:3: fix: insert this\n    + |   sync();\n"
            "a.cu:2:1: fix: change this\n    - | old(p);\n    + | new(p);\n\n");
}

TEST(Printable, CannotDriveATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\n\xFF\xC3\xA9"),
            "a<U+001B>[2J<U+000A><FF>\xC3\xA9");
}

TEST(Printable, CannotCommandGithubsRunner) {
  EXPECT_EQ(printableAtStart("::error::a.cu:"), "./::error::a.cu:");
  EXPECT_EQ(printableAtStart(" \xC2\xA0::x"), "./ \xC2\xA0::x");
  EXPECT_EQ(printableAtStart("a::b.cu:"), "a::b.cu:");
  EXPECT_EQ(printable("a ##[error]b"), "a <U+0023>#[error]b");
}

TEST(Github, TextCannotStartACommand) {
  Finding F;
  F.Id = Rule::UseAfterFree;
  F.Loc = {"a,b:c.cu", 3, 4};
  F.Message = "i % n\n::stop-commands::x";
  F.Notes = {{{"d.cu", 1}, "freed here"}};
  EXPECT_EQ(formatGithub({{F}, {}}),
            "::error file=a%2Cb%3Ac.cu,line=3,col=4,title=umguard "
            "(use-after-free)::i %25 n<U+000A>::stop-commands::x%0Ad.cu:1: "
            "note: freed here\n");
}

TEST(RulePages, EveryRuleHasOne) {
  for (const RuleInfo &Info : allRules())
    EXPECT_NE(rulePage(Info.Id).find(Info.Name), std::string::npos)
        << Info.Name;
}

class Paths : public ScratchDirectory {};

TEST_F(Paths, AreRelativeThroughASymbolicLink) {
  fs::create_directory(path("real"));
  fs::create_symlink("real", path("link"));
  write("real/a.cu", "");
  EXPECT_EQ(pathFrom(path("link"), path("real/a.cu")), "a.cu");
  EXPECT_EQ(pathFrom(path("real"), path("link/a.cu")), "a.cu");
  EXPECT_EQ(pathFrom(path("real"), write("b.cu", "")), path("b.cu"));
}

class Writing : public ScratchDirectory {};

TEST_F(Writing, CreatesDirectories) {
  EXPECT_EQ(toString(writeFiles({{path("x/y/a"), "new"}})), "");
  EXPECT_EQ(read("x/y/a"), "new");
}

TEST_F(Writing, KeepsModesAndLinks) {
  fs::permissions(write("a", "old text"), fs::perms(0750));
  fs::create_symlink("a", path("soft"));
  fs::create_hard_link(write("b", "old text"), path("hard"));
  EXPECT_EQ(toString(writeFiles({{path("soft"), "1"}, {path("hard"), "2"}})),
            "");
  EXPECT_EQ(read("a"), "1");
  EXPECT_EQ(read("b"), "2");
  EXPECT_TRUE(fs::is_symlink(path("soft")));
  EXPECT_EQ(fs::status(path("a")).permissions(), fs::perms(0750));
}

TEST_F(Writing, TakesAPathWithAPercentSign) {
  EXPECT_EQ(toString(writeFiles({{path("100%/a%"), "new"}})), "");
  EXPECT_EQ(read("100%/a%"), "new");
}

TEST_F(Writing, RemovesOnlyAbandonedFiles) {
  write("a.umguard-backup", "the user's");
  llvm::SmallString<64> Staged;
  {
    StagingArea OtherRun;
    int FD = -1;
    ASSERT_FALSE(OtherRun.create(path("a"), FD, Staged));
    close(FD);
    EXPECT_EQ(toString(writeFiles({{path("b"), "1"}})), "");
    EXPECT_TRUE(fs::exists(Staged.c_str()));
  }
  EXPECT_EQ(toString(writeFiles({{path("b"), "1"}})), "");
  EXPECT_FALSE(fs::exists(Staged.c_str()));
  EXPECT_EQ(read("a.umguard-backup"), "the user's");
}

TEST_F(Writing, ChangesNothingIfAFileCannotBePrepared) {
  EXPECT_EQ(toString(writeFiles({{write("a", "old"), "new"}, {Root, "new"}})),
            "cannot write '" + Root + "': Is a directory");
  EXPECT_EQ(read("a"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(Root), {}), 1);
}

TEST_F(Writing, TakesChangesBackIfALaterWriteFails) {
  EXPECT_EQ(toString(writeFiles({{write("a", "old"), "longer"},
                                 {path("b"), "new"},
                                 {"/dev/full", "new"}})),
            "cannot write '/dev/full': No space left on device");
  EXPECT_EQ(read("a"), "old");
  EXPECT_FALSE(fs::exists(path("b")));
}

} // namespace
} // namespace umguard::tool
