#include "runtime/core/Process.h"
#include "runtime/launcher/CommandLine.h"
#include "test/unit/runtime/ParserProperties.h"

#include <gtest/gtest.h>

#include <random>

namespace umguard {
namespace {

std::string errorOf(std::string_view Text, Options &Out) {
  std::vector<Setting> Settings;
  const std::string Error = parseSettings(Text, Settings);
  return Error.empty() ? applySettings(Settings, Out) : Error;
}

std::string errorOf(std::string_view Text) {
  Options Ignored;
  return errorOf(Text, Ignored);
}

Options parsed(std::string_view Text) {
  Options Out;
  EXPECT_EQ(errorOf(Text, Out), "");
  return Out;
}

TEST(Options, AcceptsTheSanitizersSyntax) {
  const Options O =
      parsed("exitcode=3:log_path='a b:c' strict,gpu-memory=1.5G\nexitcode=4");
  EXPECT_EQ(O.ErrorExitCode, 4);
  EXPECT_EQ(O.LogPath, "a b:c");
  EXPECT_TRUE(O.Strict);
  EXPECT_EQ(O.GpuMemory, 3 * GiB / 2);
}

TEST(Options, ListsNeedNoQuotes) {
  const Options O =
      parsed("platform=wsl,jetson,linux,strict,rules=-*,use-after-*");
  ASSERT_EQ(O.platforms().size(), 2U);
  EXPECT_EQ(O.platforms()[0].Spelling, "wsl");
  EXPECT_EQ(O.platforms()[1].Name, "managed");
  EXPECT_TRUE(O.Strict);
  EXPECT_EQ(O.Rules, (std::set{Rule::UseAfterDiscard, Rule::UseAfterFree}));
}

TEST(Options, ErrorsNameTheCause) {
  EXPECT_EQ(errorOf("halt_on_eror=1"),
            "unknown option 'halt_on_eror'; did you mean 'halt-on-error'?");
  EXPECT_EQ(errorOf("zzz=1"), "unknown option 'zzz'");
  EXPECT_EQ(errorOf("backing"), "'backing' needs a value");
  EXPECT_EQ(errorOf("report='x"),
            "the value of 'report' lacks its closing quote");
  EXPECT_EQ(errorOf("exitcode=256"), "bad value '256' for error-exitcode: "
                                     "expected a number from 0 to 255");
  for (const char *Bad :
       {"gpu_memory=0", "rules=nonsense", "platform=", "format=sarif",
        "backing=native:halt_on_error=0", "profile=1:platform=limited"})
    EXPECT_NE(errorOf(Bad), "") << Bad;
}

TEST(Options, AProfileImpliesDemandPaging) {
  EXPECT_EQ(parsed("").platforms()[0].Name, "limited");
  EXPECT_EQ(parsed("timeline=t.json").platforms()[0].Name, "managed");
}

TEST(CommandLine, FlagsEndAtTheProgram) {
  CommandLine Given;
  const char *Words[] = {"run",    "--strict", "--report",
                         "r.json", "app",      "--help"};
  ASSERT_EQ(parseCommandLine(Words, Given), "");
  EXPECT_EQ(formatSettings(Given.Settings), "strict='1':report='r.json'");
  EXPECT_EQ(Given.Program, (std::vector<std::string>{"app", "--help"}));
  EXPECT_FALSE(Given.Help);

  const char *Valueless[] = {"run", "--report", "--", "app"};
  EXPECT_EQ(parseCommandLine(Valueless, Given), "--report needs a value");
}

TEST(CommandLine, TakesEverySpellingButNoAbbreviation) {
  CommandLine Given;
  const char *Words[] = {"run", "-exitcode=3", "--halt_on_error=0", "--",
                         "-app"};
  ASSERT_EQ(parseCommandLine(Words, Given), "");
  EXPECT_EQ(formatSettings(Given.Settings),
            "error-exitcode='3':halt-on-error='0'");
  EXPECT_EQ(Given.Program, std::vector<std::string>{"-app"});
  const char *Short[] = {"run", "--back=native", "app"};
  EXPECT_EQ(parseCommandLine(Short, Given), "unknown option 'back'");
}

TEST(Suppressions, OnlyTheStarIsAWildcard) {
  const Suppression Entry{std::nullopt, "^T::operator[]?"};
  EXPECT_TRUE(Entry.matches(Rule::UseAfterFree, "T::operator[]?(int)"));
  EXPECT_FALSE(Entry.matches(Rule::UseAfterFree, "T::operator[](int)"));
}

TEST(Backing, FollowsTheDevicesAndThePlatform) {
  auto Choose = [](const char *Text, const std::vector<DeviceProbe> &Devices) {
    std::string Error;
    const BackingKind Kind = chooseBacking(parsed(Text), Devices, Error);
    return std::string(Error.empty() ? backingName(Kind) : "refused");
  };
  DeviceProbe Jetson, Desktop;
  Desktop.ConcurrentAccess = true;
  DeviceProbe Peer = Desktop;
  Peer.Peers = {0};
  EXPECT_EQ(Choose("", {Desktop}), "twin");
  EXPECT_EQ(Choose("", {Peer, Peer}), "twin");
  EXPECT_EQ(Choose("", {Desktop, Desktop}), "mapped");
  EXPECT_EQ(Choose("platform=managed", {Desktop}), "mapped");
  EXPECT_EQ(Choose("halt_on_error=0", {Desktop}), "twin");
  EXPECT_EQ(Choose("halt_on_error=0", {Jetson}), "mapped");
  EXPECT_EQ(Choose("", {Jetson}), "native");
  EXPECT_EQ(Choose("backing=native", {Desktop}), "refused");
  const DeviceProbe Tx2{
      .Name = "", .Major = 6, .Minor = 2, .Integrated = true, .Peers = {}},
      Xavier{
          .Name = "", .Major = 7, .Minor = 2, .Integrated = true, .Peers = {}};
  EXPECT_EQ(Choose("platform=managed", {Tx2}), "refused");
  EXPECT_EQ(Choose("platform=managed", {Xavier}), "mapped");
  EXPECT_EQ(Choose("backing=native:platform=full", {Jetson}), "refused");
}

TEST(Suppressions, MatchAsTheSanitizersDo) {
  std::vector<Suppression> All;
  ASSERT_EQ(parseSuppressions(
                "\xEF\xBB\xBF# why\r\n\r\nuse-after-free:^ns::*Pool$\r\n"
                " * : old.cu:12 ",
                All),
            "");
  ASSERT_EQ(All.size(), 2U);
  EXPECT_EQ(All[0].Line, 3U);
  EXPECT_TRUE(All[0].matches(Rule::UseAfterFree, "ns::drainPool"));
  EXPECT_FALSE(All[0].matches(Rule::UseAfterFree, "ns::drainPools"));
  EXPECT_FALSE(All[0].matches(Rule::UseAfterFree, "a::ns::drainPool"));
  EXPECT_FALSE(All[0].matches(Rule::InvalidAttach, "ns::drainPool"));
  EXPECT_TRUE(All[1].matches(Rule::InvalidAttach, "src/old.cu:12"));
}

TEST(Suppressions, ErrorsGiveTheLine) {
  std::vector<Suppression> All;
  EXPECT_EQ(parseSuppressions("\nrace:f", All), "2: unknown rule 'race'");
  EXPECT_EQ(parseSuppressions("*:", All), "1: the pattern is empty");
  EXPECT_EQ(parseSuppressions(std::string("*\0:\0", 4), All),
            "1: this is not UTF-8 text");
  EXPECT_EQ(loadSuppressions("/dev/zero", All),
            "cannot read '/dev/zero': File too large");
}

/// Pieces in random order, with an arbitrary byte now and then.
std::string randomText(std::mt19937 &Random,
                       const std::vector<std::string> &Pieces) {
  std::string Text;
  for (unsigned Left = Random() % 12; Left > 0; --Left)
    Text += Random() % 16 ? Pieces[Random() % Pieces.size()]
                          : std::string(1, static_cast<char>(Random()));
  return Text;
}

TEST(Properties, HoldForRandomOptions) {
  std::vector<std::string> Pieces{":",    ",",    " ",  "'",  "\"",
                                  "=",    "1",    "0",  "8G", "wsl",
                                  "full", "twin", "-*", "x y"};
  for (const OptionInfo &Option : allOptions())
    Pieces.push_back(":" + std::string(Option.Name) + "=");
  std::mt19937 Random(1);
  for (int Round = 0; Round < 5000; ++Round) {
    const std::string Text = randomText(Random, Pieces);
    ASSERT_EQ(brokenOptionsProperty(Text), "") << Text;
  }
}

TEST(Properties, HoldForRandomSuppressions) {
  const std::vector<std::string> Pieces{
      "\n*:", "\nuse-after-free:", "\n", "#", "*", "^", "$", ":", "f", " "};
  std::mt19937 Random(2);
  for (int Round = 0; Round < 5000; ++Round) {
    const std::string Text = randomText(Random, Pieces);
    ASSERT_EQ(brokenSuppressionsProperty(Text), "") << Text;
  }
}

} // namespace
} // namespace umguard
