#include "passes/frontend/Frontend.h"
#include "passes/frontend/parse/Cache.h"
#include "passes/frontend/parse/Isolation.h"
#include "test/unit/tool/ScratchDirectory.h"

#include <thread>

namespace umguard::frontend {
namespace {

namespace fs = std::filesystem;

/// Plain C++ needs no preamble, so these tests are quick.
class BuildTest : public tool::ScratchDirectory {
protected:
  void SetUp() override {
    ScratchDirectory::SetUp();
    fs::create_directories(path("first"));
    fs::create_directories(path("second"));
    write("second/value.h", "#define VALUE 111\n");
    Command.File = write("main.cpp", "#include <value.h>\n"
                                     "int main() { return VALUE; }\n");
    Command.Lang = Language::Cxx;
    Command.Flags = {"-I" + path("first"), "-I" + path("second")};
    Options.CacheDirectory = path("cache");
    Options.CudaPath = "none";
  }

  /// What `main` returns, and whether the cache supplied it.
  std::string outcome(const Overlay &Files = {}) const {
    const std::unique_ptr<Build> Compiled = compile(Command, Options, Files);
    const Unit &Only = Compiled->units().at(0);
    if (Only.Status == UnitStatus::Failed)
      return Only.Diagnostics;
    const std::string Text = dumpProgram(
        *cantFail(Compiled->link(Compiled->plans().front())), false);
    return llvm::StringRef(Text).split("ret i32 ").second.take_front(3).str() +
           (Only.FromCache ? " cached" : "");
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> Found;
    for (const auto &Entry : fs::directory_iterator(path("cache")))
      if (Entry.path().filename().string().starts_with("llvmcache-"))
        Found.push_back(Entry.path());
    return Found;
  }

  CompileCommand Command;
  FrontendOptions Options;
};

TEST_F(BuildTest, CacheFollowsContentNotTime) {
  EXPECT_EQ(outcome(), "111");
  write("second/value.h", "#define VALUE 111\n");
  EXPECT_EQ(outcome(), "111 cached");
  const auto Saved = fs::last_write_time(path("second/value.h"));
  fs::last_write_time(write("second/value.h", "#define VALUE 222\n"), Saved);
  EXPECT_EQ(outcome(), "222");
}

TEST_F(BuildTest, CacheNoticesAHeaderThatHidesAnother) {
  EXPECT_EQ(outcome(), "111");
  write("first/value.h", "#define VALUE 333\n");
  EXPECT_EQ(outcome(), "333");
  fs::remove(path("first/value.h"));
  EXPECT_EQ(outcome(), "111");
}

TEST_F(BuildTest, CacheFollowsFlags) {
  write("second/value.h", "");
  Command.Flags.emplace_back("-DVALUE=444");
  EXPECT_EQ(outcome(), "444");
  Command.Flags.back() = "-DVALUE=555";
  EXPECT_EQ(outcome(), "555");
}

TEST_F(BuildTest, AFailureIsCachedUntilItsCauseChanges) {
  fs::remove(path("second/value.h"));
  const Unit First = compile(Command, Options)->units().at(0);
  const Unit Second = compile(Command, Options)->units().at(0);
  EXPECT_FALSE(First.FromCache);
  EXPECT_TRUE(Second.FromCache);
  EXPECT_EQ(Second.Status, UnitStatus::Failed);
  EXPECT_EQ(Second.Diagnostics, First.Diagnostics);
  EXPECT_EQ(Second.Gaps, First.Gaps);
  EXPECT_EQ(Second.Gaps.at(0).Kind, GapKind::CompileError);
  write("first/value.h", "#define VALUE 333\n");
  EXPECT_EQ(outcome(), "333");
}

TEST_F(BuildTest, AFileStopsAtAHeaderThatHasFailedBefore) {
  write("second/value.h", "int broken = missing;\nint next;\n");
  write("second/later.h", "");
  write("main.cpp", "#include <value.h>\n#include <later.h>\n");
  std::vector Commands(2, Command);
  Commands[1].File = write("other.cpp", read("main.cpp"));
  Options.Jobs = 1;
  const std::vector<Unit> Units = compile(Commands, Options)->units();
  EXPECT_EQ(Units.at(0).Gaps, Units.at(1).Gaps);
  EXPECT_TRUE(llvm::is_contained(Units[0].UserFiles, path("second/later.h")));
  EXPECT_FALSE(llvm::is_contained(Units[1].UserFiles, path("second/later.h")));
}

TEST_F(BuildTest, AFailureIsReportedOnceAndAsSoonAsItIsCertain) {
  write("main.cpp",
        "int n;\n#include \"part.cpp\"\n#if 0\n#include \"off.cpp\"\n#endif\n");
  std::vector Commands(4, Command);
  Commands[0].File = write("off.cpp", "int a = n;");
  Commands[1].File = write("part.cpp", "int b = n;");
  Commands[2].File = write("alone.cpp", "int c = n;");
  Options.Jobs = 1;
  std::string Events;
  compile(
      Commands, Options, {},
      [&](std::size_t, std::size_t, const Unit &) { Events += "."; }, {},
      [&](const Unit &U) { Events += fs::path(U.Command.File).stem(); });
  EXPECT_EQ(Events, "..alone..off");
}

TEST_F(BuildTest, DamagedCacheIsAMiss) {
  EXPECT_EQ(outcome(), "111");
  const std::string Name = "cache/" + entries().at(0).filename().string();
  std::string Bytes = read(Name);
  Bytes[Bytes.size() / 3] ^= 1;
  for (const std::size_t Size : {Bytes.size(), Bytes.size() / 2, 3UL, 0UL}) {
    write(Name, Bytes.substr(0, Size));
    EXPECT_EQ(outcome(), "111");
  }
  EXPECT_EQ(outcome(), "111 cached");
  Options.CacheDirectory = Command.File + "/not-a-directory";
  EXPECT_EQ(outcome(), "111");
}

TEST_F(BuildTest, BuildsShareACacheAtOnce) {
  std::vector<std::string> Outcomes(8);
  std::vector<std::jthread> Threads;
  for (std::string &Each : Outcomes)
    Threads.emplace_back([&] { Each = outcome().substr(0, 3); });
  Threads.clear();
  EXPECT_EQ(Outcomes, std::vector<std::string>(8, "111"));
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(BuildTest, CacheStaysWithinItsBound) {
  {
    Cache Small(path("cache"), /*MaxBytes=*/3500);
    Artifact Entry;
    Entry.setData(std::string(1000, 'x'));
    for (int Key = 0; Key < 10; ++Key)
      Small.store(std::to_string(Key), Entry);
  }
  EXPECT_EQ(entries().size(), 3U);
}

TEST_F(BuildTest, OverlaysStandInForFiles) {
  EXPECT_EQ(outcome(), "111");
  EXPECT_EQ(outcome({{path("second/value.h"), "#define VALUE 666"}}), "666");
  EXPECT_EQ(outcome({{Command.File, "#include \"new/dir.h\""},
                     {path("new/dir.h"), "int main() { return 777; }"}}),
            "777");
  EXPECT_EQ(outcome().substr(0, 3), "111");
}

TEST_F(BuildTest, ProgressCountsEveryFile) {
  std::vector<std::size_t> Seen;
  Options.Jobs = 3;
  compile(std::vector(4, Command), Options, {},
          [&](std::size_t Done, std::size_t Total, const Unit &) {
            Seen.push_back(Done * 10 + Total);
          });
  EXPECT_EQ(Seen, (std::vector<std::size_t>{14, 24, 34, 44}));
}

TEST_F(BuildTest, DeepNestingCompiles) {
  std::string Sum = "int main(int n, char **) { if (n";
  for (int Term = 0; Term < 30'000; ++Term)
    Sum += "+n";
  write("main.cpp", Sum + ") " + std::string(3000, '{') + "n++;" +
                        std::string(3000, '}') + " return 888; }");
  EXPECT_EQ(outcome(), "888");
}

int descend(volatile int *Depth) {
  volatile int Next = *Depth + 1;
  return Next > 0 ? descend(&Next) + Next : 0;
}

TEST(Isolation, SurvivesRunningOutOfStack) {
  volatile int Depth = 0;
  for (int Round = 0; Round < 2; ++Round)
    EXPECT_EQ(toString(runIsolated(
                  "falling", [&] { descend(&Depth); }, 1 << 20)),
              "umguard ran out of stack while falling: its code may be nested "
              "too deeply");
  EXPECT_EQ(toString(runIsolated("working", [&] { Depth = 1; })), "");
  EXPECT_NE(toString(takeCrashes()), "");
  EXPECT_EQ(toString(takeCrashes()), "");
  EXPECT_EQ(int(Depth), 1);
}

} // namespace
} // namespace umguard::frontend
