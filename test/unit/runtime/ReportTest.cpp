#include "runtime/profile/Residency.h"
#include "runtime/report/Reporter.h"
#include "runtime/stacks/Addr2line.h"
#include "runtime/stacks/Signatures.h"
#include "runtime/state/Kernels.h"
#include "runtime/support/DeviceCode.h"
#include "runtime/support/Elf.h"
#include "runtime/support/Files.h"
#include "runtime/support/Machine.h"
#include "runtime/support/SpinLoop.h"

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
  const std::vector<Frame> Frames = parseAddr2line(
      "0x10\nf(int)\n/a/../b.h:3 (discriminator 2)\nmain\n/m.cu:9\n");
  ASSERT_EQ(Frames.size(), 2U);
  EXPECT_EQ(Frames[0].Loc, (Location{"/b.h", 3}));
  EXPECT_EQ(Frames[1].Function, "main");
  EXPECT_EQ(parseAddr2line("0x20\n??\n??:0\n").at(0).Function, "");
}

TEST(Elf, KnowsADynamicProgram) {
  const ElfFacts Own = inspectElf(ownExecutable()).value_or(ElfFacts());
  EXPECT_TRUE(Own.Dynamic);
  EXPECT_FALSE(Own.ManagedVariables);
  EXPECT_FALSE(inspectElf("/"));
}

TEST(Frames, NumbaKernelsHaveTheirPythonNames) {
  EXPECT_EQ(numbaFunctionName("_ZN8__main__4stepB2v1B4cw51E5ArrayIfE"), "step");
  EXPECT_EQ(numbaFunctionName("_ZN6cudapy3sim4main12_3clocals_3e1kB3v12E"),
            "sim.main.k");
  EXPECT_EQ(numbaFunctionName("_ZN2ns1kB5cxx11EPi"), "");
  EXPECT_EQ(numbaFunctionName("_ZN99x"), "");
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
  EXPECT_EQ(Kinds, (std::vector{PointerToConst, Number, Opaque, Opaque}));
  EXPECT_TRUE(parameterTypes(demangle("_Z1kv")).empty());
  EXPECT_EQ(demangle("f"), "f");
}

constexpr std::string_view Ptx = R"(.version 9.0
.extern .func  (.param .b64 func_retval0) malloc
(
	.param .b64 malloc_param_0
)
.global .align 8 .u64 Head;
.visible .const .align 16 .b8 Table[32] = {1, 2};
.global .align 4 .u32 Counter;
.global .align 8 .f64 Total;
.global .align 8 .b8 $str[8] = {49};
.visible .entry run(
	.param .u64 .ptr .global .align 8 run_param_0
)";

TEST(DeviceCode, FindsTheVariablesThatCanHoldAPointer) {
  const std::optional<DeviceStorage> Found = storageOf(Ptx.data(), Ptx.size());
  ASSERT_TRUE(Found);
  EXPECT_EQ(Found->Variables,
            (std::vector<DeviceVariable>{{"Head", false}, {"Table", true}}));
  EXPECT_TRUE(Found->UsesHeap);
  EXPECT_FALSE(storageOf(".version 9.0\n")->UsesHeap);
}

TEST(DeviceCode, ACutFatBinaryIsUnreadable) {
  // A header of 16 bytes, and an entry of PTX with one of 64.
  std::string Image("\x50\xED\x55\xBA\1\0\20\0\0\4", 10);
  Image.resize(16);
  Image.append("\1\0\1\1\100\0\0\0\0\2", 10).resize(80);
  Image += Ptx;
  EXPECT_EQ(storageOf(Image.data(), Image.size())->Variables.size(), 2U);
  for (std::size_t Bytes = 0; Bytes <= 80; ++Bytes)
    EXPECT_FALSE(storageOf(Image.data(), Bytes)) << Bytes;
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

TEST(Machine, KnowsALoopThatOnlyWaits) {
  auto Spins = [](std::vector<std::uint8_t> Code, std::size_t Load) {
    Code.resize(Code.size() + 8, 0xC3);
    return isSpinLoopAt(&Code[Load]);
  };
  // mov (%rbx),%eax; test %eax,%eax; je
  EXPECT_TRUE(Spins({0x8B, 0x03, 0x85, 0xC0, 0x74, 0xFA}, 0));
  // pause; cmpl $1,4(%r12); jne
  EXPECT_TRUE(Spins({0xF3, 0x90, 0x41, 0x83, 0x7C, 0x24, 4, 1, 0x75, 0xF6}, 2));
  // mov -8(%rbp),%rax; mov (%rax),%eax; test %eax,%eax; je
  EXPECT_TRUE(
      Spins({0x48, 0x8B, 0x45, 0xF8, 0x8B, 0x00, 0x85, 0xC0, 0x74, 0xF6}, 4));
  // The jump leads forwards.
  EXPECT_FALSE(Spins({0x8B, 0x03, 0x85, 0xC0, 0x74, 0x02}, 0));
  // add $4,%rbx; mov (%rbx),%eax; test %eax,%eax; je
  EXPECT_FALSE(
      Spins({0x48, 0x83, 0xC3, 4, 0x8B, 0x03, 0x85, 0xC0, 0x74, 0xF6}, 4));
  // mov (%rax),%rax; test %rax,%rax; jne
  EXPECT_FALSE(Spins({0x48, 0x8B, 0x00, 0x48, 0x85, 0xC0, 0x75, 0xF8}, 0));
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
        const StackNote Here{"read", stackThrough<1>()};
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
