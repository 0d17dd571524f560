#include "runtime/core/Kernels.h"
#include "runtime/profile/Residency.h"
#include "runtime/report/LineTable.h"
#include "runtime/report/Reporter.h"
#include "runtime/support/Elf.h"
#include "runtime/support/Files.h"
#include "runtime/support/Machine.h"

#include <gtest/gtest.h>

#include <random>
#include <thread>

namespace umguard {
namespace {

/// Each `Path` gives another stack of the same depth.
template <int Path> __attribute__((noinline)) StackRef stackThrough() {
  const volatile StackRef Taken = captureStack();
  static thread_local volatile int Distinct;
  Distinct = Path;
  return Distinct == Path ? Taken : nullptr;
}

template <int Path> __attribute__((noinline)) StackRef stackFrom() {
  const volatile StackRef Taken = stackThrough<0>();
  static thread_local volatile int Distinct;
  Distinct = Path;
  return Distinct == Path ? Taken : nullptr;
}

TEST(Stack, ARememberedStackIsNeverAnotherOne) {
  const std::array Ways{stackThrough<1>, stackThrough<2>, stackFrom<1>,
                        stackFrom<2>};
  std::map<std::size_t, std::set<StackRef>> ByWay;
  std::set<StackRef> All;
  std::mt19937 Random(5);
  for (int Round = 0; Round < 100; ++Round) {
    const std::size_t Way = Random() % Ways.size();
    const StackRef Taken = Ways[Way]();
    ByWay[Way].insert(Taken);
    All.insert(Taken);
  }
  ASSERT_EQ(ByWay.size(), Ways.size());
  EXPECT_EQ(All.size(), Ways.size());
  for (const auto &[Way, Stacks] : ByWay)
    EXPECT_EQ(Stacks.size(), 1U) << Way;
}

TEST(Frames, ReadsAddr2line) {
  const auto Addresses =
      parseAddr2line("0x10\nf(int)\n/a/../b.h:3 (discriminator "
                     "2)\nmain\n/m.cu:9\n0x20\n??\n??:0\n");
  ASSERT_EQ(Addresses.size(), 2U);
  ASSERT_EQ(Addresses[0].size(), 2U);
  EXPECT_EQ(Addresses[0][0].Loc, (Location{"/b.h", 3}));
  EXPECT_EQ(Addresses[0][1].Function, "main");
  EXPECT_EQ(Addresses[1][0].Function, "");
}

using namespace std::string_literals;

/// File 1 is /src/inc/a.h. Its rows lie at 0x1000 and 0x1008, and from 0x1010
/// to 0x1020 the table names file 0.
std::string lineTable() {
  const std::string Header = "\1\1\1\xFB\x0E\x0D\0\1\1\1\1\0\0\0\1\0\0\1"
                             "\1\1\x08\2/src\0inc\0"
                             "\2\1\x08\2\x0F\2m.cpp\0\0a.h\0\1"s;
  const std::string Program = "\0\x09\2\0\x10\0\0\0\0\0\0\1\x82"
                              "\4\0\x82\2\x10\0\1\1"s;
  auto Sized = [](const std::string &Bytes) {
    return static_cast<char>(Bytes.size()) + "\0\0\0"s + Bytes;
  };
  return Sized("\5\0\x08\0"s + Sized(Header) + Program);
}

std::string impliedFile(std::string_view Tables, Address At) {
  std::map<Address, std::string> Files{{At, ""}};
  findImpliedFiles({Tables, "", ""}, Files);
  return Files[At];
}

TEST(LineTable, ASequenceStartsInFileOne) {
  EXPECT_EQ(impliedFile(lineTable(), 0x1000), "/src/inc/a.h");
  EXPECT_EQ(impliedFile(lineTable(), 0x100F), "/src/inc/a.h");
  EXPECT_EQ(impliedFile(lineTable(), 0x1010), "");
  EXPECT_EQ(impliedFile(lineTable(), 0xFFF), "");
}

TEST(LineTable, ADamagedTableDoesNotSpoilAnEarlierOne) {
  std::mt19937 Random(6);
  for (int Round = 0; Round < 5000; ++Round) {
    std::string Damaged = lineTable();
    for (int I = 0; I < 3; ++I)
      Damaged[Random() % Damaged.size()] = static_cast<char>(Random());
    Damaged.resize(Damaged.size() - Random() % 8);
    ASSERT_NE(impliedFile(lineTable() + Damaged, 0x1000), "") << Round;
  }
}

TEST(Elf, NamesOnlyTheFunctionThatCoversAnAddress) {
  const Frame Own = locateInModule(reinterpret_cast<Address>(&demangle));
  const ElfFile Binary(Own.Module);
  EXPECT_TRUE(Binary.functionAt(Own.Offset + 1).starts_with("_ZN7umguard8dem"));
  EXPECT_EQ(Binary.functionAt(Own.Offset + GiB), "");
  EXPECT_TRUE(Binary.section(".text"));
  EXPECT_FALSE(Binary.section(".tex"));
  EXPECT_TRUE(ElfFile("/").empty());
}

TEST(Frames, LongNamesLoseTheirTemplateArguments) {
  EXPECT_EQ(abbreviate("ns::k<int>"), "ns::k<int>");
  EXPECT_EQ(abbreviate("A<B<" + std::string(80, 'x') + ">>::k<1>"),
            "A<...>::k<...>");
}

unsigned
userLine(const std::vector<std::tuple<const char *, const char *>> &Calls) {
  std::vector<Frame> Frames;
  for (const auto &[Function, File] : Calls)
    Frames.push_back(
        {Function, {File, *File ? unsigned(Frames.size() + 1) : 0}, "app", 0});
  return userFrame(Frames)->Loc.Line;
}

TEST(Frames, AFindingSitsOnTheUsersLine) {
  EXPECT_EQ(
      userLine({{"std::copy", "/usr/include/c++/12/algo.h"}, {"f()", "/a.cu"}}),
      2U);
  // The launcher may well have the kernel's name too.
  EXPECT_EQ(userLine({{"cudaLaunchKernel", ""},
                      {"__device_stub__Z5scalePf(float*)", "/tmp/x.stub.c"},
                      {"scale(float*)", "/a.cu"},
                      {"scale(Vector&)", "/a.cu"}}),
            4U);
  EXPECT_EQ(userLine({{"__device_stub__ZN2ns1kIiEEvPT_(int*)", "/tmp/x.stub.c"},
                      {"void ns::__wrapper__device_stub_k<int>(int*&)",
                       "/tmp/x.stub.c"},
                      {"void ns::k<int>(int*)", "/a.cu"},
                      {"main", "/a.cu"}}),
            4U);
  EXPECT_EQ(userLine({{"__device_stub__Z5scalePf(float*)", "/tmp/x.stub.c"},
                      {"main", "/a.cu"}}),
            2U);
}

TEST(Frames, ParameterKindsComeFromTheSignature) {
  const std::string Signature =
      "void (anonymous namespace)::k<A<int, 2> >(float "
      "const* restrict, unsigned long, A<int*, 2>, "
      "main::{lambda(int, int*)#1})";
  EXPECT_EQ(functionName(Signature), "(anonymous namespace)::k<A<int, 2> >");
  std::vector<ParameterKind> Kinds;
  for (const std::string_view Type : parameterTypes(Signature))
    Kinds.push_back(parameterKind(Type));
  using enum ParameterKind;
  EXPECT_EQ(Kinds, (std::vector{Pointer, Number, Opaque, Opaque}));
  EXPECT_TRUE(parameterTypes(demangle("_Z1kv")).empty());
  EXPECT_EQ(demangle("f"), "f");
}

TEST(Machine, KnowsALowerBoundOnAnAccess) {
  auto Decode = [](std::vector<std::uint8_t> Code) {
    return decodeX86(Code.data());
  };
  EXPECT_EQ(Decode({0x8A, 0x07}), (MemoryOperand{1, false})); // mov (%rdi),%al
  EXPECT_EQ(Decode({0x8B, 0x07}), (MemoryOperand{4, false})); // mov (%rdi),%eax
  EXPECT_EQ(Decode({0x48, 0x89, 0x07}), (MemoryOperand{8, false}));
  EXPECT_EQ(Decode({0xF2, 0x0F, 0x10, 0x07}),
            (MemoryOperand{8, false}));                             // movsd
  EXPECT_EQ(Decode({0x0F, 0x10, 0x07}), (MemoryOperand{1, false})); // movups
  EXPECT_EQ(Decode({0xF0, 0x01, 0x07}), (MemoryOperand{4, true}));  // lock add
  EXPECT_EQ(decodeAArch64(0xB9400000), (MemoryOperand{4, false}));  // ldr w0
  EXPECT_EQ(decodeAArch64(0xFD400000), (MemoryOperand{8, false}));  // ldr d0
  EXPECT_TRUE(decodeAArch64(0xB8200020).Atomic);                    // ldadd
  EXPECT_TRUE(decodeAArch64(0x885F7C00).Atomic);                    // ldxr
}

Finding finding(Rule Id, Severity Level, const char *Platform) {
  Finding F;
  F.Id = Id;
  F.Level = Level;
  F.Loc = {"a\nb.cu", 4};
  F.Platforms = {Platform};
  F.Notes = {{{"c.cu", 2}, "allocated"}};
  return F;
}

TEST(Journal, MergesProcessesAndSurvivesACutRecord) {
  const Rule Id = Rule::GpuAccessToPageable;
  const std::string Cut =
      journalRecord(finding(Rule::UseAfterFree, Severity::Error, "wsl"));
  Outcome Sum;
  Sum.read(Cut.substr(0, Cut.size() - 4) +
           journalRecord(finding(Id, Severity::Warning, "wsl")));
  EXPECT_EQ(Sum.exitStatus(7, {}), 7);
  Sum.read(journalRecord(finding(Id, Severity::Error, "linux")));
  ASSERT_EQ(Sum.Merged.Findings.size(), 1U);
  const Finding &F = Sum.Merged.Findings[0];
  EXPECT_EQ(F.Platforms, (std::vector<std::string>{"wsl", "linux"}));
  EXPECT_EQ(F.Loc.File, "a\nb.cu");
  EXPECT_EQ(F.Notes, finding(Id, F.Level, "").Notes);
  EXPECT_EQ(Sum.exitStatus(7, {}), 66);
  Sum.read(journalRecord(Milestone::Failed));
  EXPECT_EQ(Sum.exitStatus(0, {}), 2);
}

TEST(Reporter, PrintsOnceWhatManyThreadsFind) {
  Options Opts;
  Opts.Symbolize = false;
  Opts.LogPath = testing::TempDir() + "umguard-reporter-test";
  Reporter Reports(Opts, {{Rule::InvalidAttach, "*", 1}}, "");
  {
    std::vector<std::jthread> Threads;
    for (int I = 0; I < 4; ++I)
      Threads.emplace_back([&] {
        const Scene Here{"read", stackThrough<1>()};
        EXPECT_TRUE(Reports.report({Rule::UseAfterFree, "too late", {Here}}));
        EXPECT_FALSE(Reports.report({Rule::InvalidAttach, "hidden", {Here}}));
        EXPECT_FALSE(Reports.report({Rule::MigrationPingPong, "off", {Here}}));
      });
  }
  const std::string Path = Opts.LogPath + "." + std::to_string(getpid());
  std::string Log;
  ASSERT_EQ(readFile(Path, Log, MiB), "");
  unlink(Path.c_str());
  EXPECT_NE(Log.find("SUMMARY: umguard: use-after-free"), Log.npos);
  EXPECT_EQ(Log.find("SUMMARY"), Log.rfind("SUMMARY"));
  EXPECT_EQ(Reports.conclude(0), 66);
}

constexpr Range Whole{GiB, GiB + MiB}, Quarter{GiB, GiB + MiB / 4};

TEST(Residency, UnhintedDataMovesOnDemand) {
  Residency Model;
  EXPECT_EQ(Model.hostAccess(Quarter, true), (Traffic{.CpuFaults = 4}));
  EXPECT_EQ(Model.launch(Whole, 0), (Traffic{.DemandToGpu = MiB / 4}));
  EXPECT_EQ(Model.launch(Whole, 0), Traffic());
  EXPECT_EQ(Model.hostAccess(Whole, false),
            (Traffic{.CpuFaults = 16, .DemandToHost = MiB}));
}

TEST(Residency, APartialPrefetchLeavesTheRestBeside) {
  Residency Model;
  Model.hostAccess(Whole, true);
  EXPECT_EQ(Model.prefetch(Quarter, 0).PrefetchedToGpu, MiB / 4);
  EXPECT_EQ(Model.prefetch(Quarter, 0),
            (Traffic{.PrefetchRequested = MiB / 4}));
  EXPECT_EQ(Model.launch(Whole, 0),
            (Traffic{.DemandToGpu = 3 * MiB / 4,
                     .DemandBesidePrefetch = 3 * MiB / 4}));
  EXPECT_EQ(Model.hints(Quarter).LastPrefetch, 0);
  EXPECT_EQ(Model.hints(Whole).LastPrefetch, cu::NoSuchDevice);
}

TEST(Residency, AdviceStopsThePingPong) {
  Residency Model;
  Model.advise(Whole, Advice::SetReadMostly, 0);
  Model.hostAccess(Whole, true);
  Model.launch(Whole, 0);
  EXPECT_EQ(Model.hostAccess(Whole, false), Traffic());
  EXPECT_EQ(Model.hostAccess(Quarter, true), (Traffic{.CpuFaults = 4}));
  EXPECT_EQ(Model.launch(Whole, 0).DemandToGpu, MiB / 4);

  Model.forget(Whole);
  Model.advise(Whole, Advice::SetPreferredLocation, cu::CpuDevice);
  Model.advise(Whole, Advice::SetAccessedBy, 0);
  Model.hostAccess(Whole, true);
  EXPECT_EQ(Model.launch(Whole, 0), Traffic());
  EXPECT_EQ(Model.launch(Whole, 1).DemandToGpu, MiB);
}

} // namespace
} // namespace umguard
