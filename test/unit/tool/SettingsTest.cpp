// Options, rule lists, path patterns and the configuration file.

#include "test/unit/tool/ScratchDirectory.h"
#include "tool/commands/Options.h"
#include "tool/config/Config.h"
#include "tool/config/ConfigFile.h"
#include "tool/support/Errors.h"

namespace umguard::tool {
namespace {

using Words = std::vector<std::string>;

llvm::Expected<Arguments> check(llvm::ArrayRef<const char *> Line) {
  return parseArguments(ForCheck, Line);
}

TEST(Options, MayStandAmongOperands) {
  const Arguments Args = llvm::cantFail(
      check({"a.cu", "--platform", "wsl", "/b.cu", "-", "--", "--strict"}));
  EXPECT_EQ(Args.Operands, (Words{"a.cu", "/b.cu", "-"}));
  EXPECT_EQ(Args.Flags, Words{"--strict"});
  EXPECT_EQ(Args.value(OPT_platform), "wsl");
  EXPECT_FALSE(Args.has(OPT_strict));
}

TEST(Options, AcceptEachSpellingOfAValue) {
  const Arguments Args =
      llvm::cantFail(check({"-j4", "-j=5", "-j", "6", "-platform=a=b",
                            "-strict", "--extra-arg", "-DX"}));
  EXPECT_EQ(Args.values(OPT_jobs), (Words{"4", "5", "6"}));
  EXPECT_EQ(Args.value(OPT_jobs), "6");
  EXPECT_EQ(Args.value(OPT_platform), "a=b");
  EXPECT_EQ(Args.value(OPT_extra_arg), "-DX");
  EXPECT_TRUE(Args.has(OPT_strict));
}

TEST(Options, ErrorsSayWhatToType) {
  EXPECT_EQ(errorOf(check({"--platfrom=wsl"})),
            "unknown option '--platfrom'; did you mean '--platform'?");
  EXPECT_EQ(errorOf(check({"--zebra"})),
            "unknown option '--zebra'; see --help");
  EXPECT_EQ(errorOf(check({"--in-place"})),
            "unknown option '--in-place'; see --help");
  EXPECT_EQ(errorOf(check({"-Iinclude"})),
            "unknown option '-Iinclude'; compiler flags go after '--'");
  EXPECT_EQ(errorOf(check({"--strict=1"})), "--strict takes no value");
  EXPECT_EQ(errorOf(check({"-j", "--", "4"})), "-j needs a value: N");
  EXPECT_EQ(errorOf(check({"--config="})), "--config needs a value: FILE");
}

TEST(Suggestions, NeedAResemblance) {
  EXPECT_EQ(nearestName("jetsno", {"wsl", "jetson"}), "jetson");
  EXPECT_EQ(nearestName("JSON", {"text", "json"}), "json");
  EXPECT_EQ(nearestName("host-access", ruleNames()),
            "host-access-while-gpu-active");
  EXPECT_EQ(nearestName("xml", {"text", "json"}), std::nullopt);
  EXPECT_EQ(nearestName("bugprone-use-after-move", ruleNames()), std::nullopt);
}

TEST(Rules, GlobsApplyInOrder) {
  RuleSet Rules = RuleSet::defaults();
  EXPECT_FALSE(Rules.contains(Rule::MigrationPingPong));
  EXPECT_EQ(toString(Rules.applyList("-*, use-after-*,-use-after-discard")),
            "");
  EXPECT_EQ(Rules, RuleSet::matching("use-after-free"));
  EXPECT_EQ(toString(Rules.applyList("-use-after-fre")),
            "unknown rule 'use-after-fre'; did you mean 'use-after-free'?");
}

TEST(PathPatterns, MatchAsInGit) {
  auto Matches = [](const char *Text, const char *Path) {
    return PathPattern{Text, "/p"}.matches(Path);
  };
  EXPECT_TRUE(Matches("vendor", "/p/a/vendor/b/c.cu"));
  EXPECT_TRUE(Matches("vendor/", "/p/vendor/c.cu"));
  EXPECT_TRUE(Matches("*_gen.cu", "/p/a/x_gen.cu"));
  EXPECT_TRUE(Matches("a/**/x.cu", "/p/a/x.cu"));
  EXPECT_TRUE(Matches("a/**/x.cu", "/p/a/b/c/x.cu"));
  EXPECT_TRUE(Matches("/vendor", "/p/vendor/c.cu"));
  EXPECT_TRUE(Matches("../q/*", "/q/c.cu"));
  EXPECT_FALSE(Matches("vendor", "/p/vendored/c.cu"));
  EXPECT_FALSE(Matches("a/*.cu", "/p/b/a/x.cu"));
  EXPECT_FALSE(Matches("p", "/p/x.cu")) << "only what is below the base counts";
}

constexpr const char *FullConfig = R"(# Every key.
platforms: [jetson, linux]
rules:
  - -use-after-*
  - migration-ping-pong
exclude: third_party
extra-flags: ["-DNAME=\"a b\"", -Iinclude]
strict: yes
gpu-memory: 8G
budget: 1000
baseline: ci/baseline.json
libraries:
  - function: acme::alloc*
    allocates: true
    pointer-argument: 0
    size-argument: 1
  - {function: acme::run, launches: true, syncs: stream, stream-argument: 2}
)";

llvm::Expected<Config> parse(llvm::StringRef Text) {
  return parseConfig(Text, "/p/c.yaml");
}

TEST(ConfigFile, ReadsEveryKey) {
  const Config C = llvm::cantFail(parse(FullConfig));
  ASSERT_EQ(C.Platforms.size(), 2U);
  EXPECT_EQ(C.Platforms[1].Name, "managed");
  EXPECT_FALSE(C.Rules.contains(Rule::UseAfterFree));
  EXPECT_TRUE(C.excludes("/p/third_party/a.cu"));
  EXPECT_EQ(C.ExtraFlags, (Words{"-DNAME=\"a b\"", "-Iinclude"}));
  EXPECT_EQ(C.Baseline, "/p/ci/baseline.json");

  const AnalysisOptions A = C.analysisOptions(C.Platforms[0]);
  EXPECT_TRUE(A.Strict);
  EXPECT_EQ(A.OptionalRules, std::vector{Rule::MigrationPingPong});
  EXPECT_EQ(A.GpuMemory, std::uint64_t{8} << 30);
  EXPECT_EQ(A.Budget, 1000U);
  ASSERT_EQ(A.Libraries.size(), 2U);
  EXPECT_EQ(A.Libraries[0].Roles.at(libraries::Role::Size).Position, 1U);
  EXPECT_EQ(A.Libraries[1].Syncs, libraries::Wait::Stream);
  EXPECT_EQ(A.Libraries[1].Roles.at(libraries::Role::Stream).Position, 2U);
}

TEST(ConfigFile, ReadsItsOwnDump) {
  const std::string Dump = dumpConfig(llvm::cantFail(parse(FullConfig)));
  EXPECT_NE(Dump, dumpConfig({}));
  EXPECT_EQ(dumpConfig(llvm::cantFail(parse(Dump))), Dump);
}

TEST(ConfigFile, MayBeEmpty) {
  for (const char *Text : {"", "# nothing\n", "---\n...\n", "rules:\n"})
    EXPECT_EQ(dumpConfig(llvm::cantFail(parse(Text))), dumpConfig({})) << Text;
}

TEST(ConfigFile, ErrorsGiveThePlaceAndTheCure) {
  EXPECT_EQ(errorOf(parse("strict: true\nplatfroms: wsl")),
            "/p/c.yaml:2: unknown key 'platfroms'; did you mean 'platforms'?");
  EXPECT_EQ(errorOf(parse("exlude:\n  - a")),
            "/p/c.yaml:1: unknown key 'exlude'; did you mean 'exclude'?");
  EXPECT_EQ(errorOf(parse("budget: [1]")),
            "/p/c.yaml:1: expected a single value here");
  EXPECT_EQ(errorOf(parse("- strict")),
            "/p/c.yaml:1: expected 'key: value' pairs");
  EXPECT_EQ(errorOf(parse("strict: no\n---\nstrict: yes")),
            "/p/c.yaml:3: expected one YAML document");
  EXPECT_EQ(errorOf(parse("platforms: [wsl, jetsn]")),
            "/p/c.yaml:1: unknown platform 'jetsn'; did you mean 'jetson'?");
  EXPECT_EQ(errorOf(parse("strict: no\nstrict: yes")),
            "/p/c.yaml:2: duplicated mapping key 'strict'");
  EXPECT_EQ(errorOf(parse("exclude: [*.cu]")),
            "/p/c.yaml:1: put a value that starts with '*' in quotes");
  EXPECT_EQ(errorOf(parse("libraries:\n  - launches: true")),
            "/p/c.yaml:2: a library entry needs the key 'function'");
}

TEST(ConfigFile, AnEffectIsNeverDroppedInSilence) {
  EXPECT_EQ(errorOf(parse("libraries:\n  - function: f\n    launches:\n")),
            "/p/c.yaml:3: 'launches' has no value");
}

TEST(ConfigFile, ErrorsNameInvisibleCharacters) {
  EXPECT_TRUE(errorOf(parse("libraries:\n\t- function: f\n\t\tlaunches: true"))
                  .ends_with("(indent with spaces, not tabs)"));
  EXPECT_TRUE(
      errorOf(parse("strict:\u00A0true\n")).ends_with("no-break space)"));
}

TEST(ConfigFile, SurvivesDeepNesting) {
  EXPECT_EQ(errorOf(parse("rules: " + std::string(5000, '['))),
            "/p/c.yaml:1: this is nested too deeply");
}

} // namespace
} // namespace umguard::tool
