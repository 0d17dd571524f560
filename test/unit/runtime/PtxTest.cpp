#include "runtime/ptx/Traffic.h"
#include "runtime/ptx/Uses.h"

#include <gtest/gtest.h>

#include <random>

namespace umguard::ptx {
namespace {

Value resultOf(std::string_view Name, const std::vector<Value> &Sources) {
  Instruction I;
  I.Name = Name;
  decode(I);
  return compute(I, Sources);
}

std::uint64_t exactResult(std::string_view Name, Type Ty,
                          const std::vector<std::int64_t> &Numbers) {
  std::vector<Value> Sources;
  for (const std::int64_t Each : Numbers)
    Sources.push_back(Value::exactly(Each));
  const Value Result = normalised(resultOf(Name, Sources), Ty);
  EXPECT_TRUE(Result.isExact()) << Name;
  return Result.Low;
}

TEST(PtxArithmetic, ComputesKnownValues) {
  constexpr Type U32{'u', 32}, S32{'s', 32}, U64{'u', 64}, Pred{'p', 1};
  EXPECT_EQ(exactResult("add.s32", S32, {INT32_MAX, 1}),
            std::uint64_t(INT32_MIN));
  EXPECT_EQ(exactResult("mul.wide.s32", U64, {0xFFFFFFFF, 4}),
            std::uint64_t(-4));
  EXPECT_EQ(exactResult("mul.wide.u32", U64, {-1, 4}), 0x3FFFFFFFCU);
  EXPECT_EQ(exactResult("mul.hi.u64", U64, {-1, -1}), std::uint64_t(-2));
  EXPECT_EQ(exactResult("div.s32", S32, {-7, 2}), std::uint64_t(-3));
  EXPECT_EQ(exactResult("rem.s32", S32, {-7, 2}), std::uint64_t(-1));
  EXPECT_EQ(exactResult("shr.s32", S32, {-8, 40}), std::uint64_t(-1));
  EXPECT_EQ(exactResult("shr.u32", U32, {-8, 28}), 15U);
  EXPECT_EQ(exactResult("shl.b64", U64, {3, 63}), std::uint64_t(1) << 63);
  EXPECT_EQ(exactResult("cvt.s64.s8", U64, {0x180}), std::uint64_t(-128));
  EXPECT_EQ(exactResult("bfe.s32", S32, {0xF0, 4, 4}), std::uint64_t(-1));
  EXPECT_EQ(exactResult("bfi.b32", U32, {0xAB, 0x1111, 4, 8}), 0x1AB1U);
  EXPECT_EQ(exactResult("prmt.b32", U32, {0x81, 0x22, 0x8140}), 0xFF002281U);
  EXPECT_EQ(exactResult("setp.lt.s32", Pred, {-1, 0}), 1U);
  EXPECT_EQ(exactResult("setp.lt.u32", Pred, {-1, 0}), 0U);
  EXPECT_EQ(exactResult("setp.ne.f32", Pred, {0x7FC00000, 0}), 0U);
  EXPECT_EQ(exactResult("setp.neu.f32", Pred, {0x7FC00000, 0}), 1U);
}

TEST(PtxArithmetic, AnIntervalCoversItsMembers) {
  std::mt19937_64 Random(1);
  auto Number = [&] { return Random() >> Random() % 64; };
  for (const std::string Op :
       {"add.", "sub.", "mul.lo.", "mul.hi.", "div.", "rem.", "min.", "max.",
        "and.", "or.", "xor.", "shl.", "shr.", "setp.le.", "setp.ne."})
    for (const char *TypeName : {"s16", "u32", "s32", "u64", "s64"})
      for (int Round = 0; Round < 2000; ++Round) {
        std::vector<Value> Intervals, Members;
        for (int Source = 0; Source < 2; ++Source) {
          const std::uint64_t Member = Random() % 2 ? Number() : -Number();
          const std::uint64_t Margin = Random() % 4 ? Number() / 4 : 0;
          Members.push_back(Value::exactly(Member));
          Intervals.push_back(Value::exactly(Member - Margin));
          Intervals.back().join(Value::between(Member, Member + Margin / 3));
        }
        const Type Ty = *typeNamed(Op.starts_with("setp") ? "pred" : TypeName);
        const std::string Name = Op + TypeName;
        Value All = normalised(resultOf(Name, Intervals), Ty);
        ASSERT_FALSE(All.join(normalised(resultOf(Name, Members), Ty))) << Name;
      }
}

constexpr Range Asked = Range::sized(GiB, KiB),
                Other = Range::sized(2 * GiB, KiB);

struct UnknownMemory final : Surroundings {
  Range allocationAt(Address Word) override {
    return Other.contains(Word) ? Other : Range();
  }
  std::optional<std::uint64_t> read(Address, unsigned) override { return {}; }
};

/// %rd1 and %rd2 hold the two pointers, and %r1 the thread's index.
std::string kernelWith(const std::string &Body) {
  return R"(.version 8.0
    .extern .func elsewhere();
    .entry k(.param .u64 .ptr .align 1 a, .param .u64 b) .maxntid 64, 1, 1 {
    .reg .b64 %rd<9>; .reg .b32 %r<9>; .reg .pred %p<3>;
    .shared .align 8 .b8 kept[8];
    ld.param.u64 %rd1, [a]; ld.param.u64 %rd2, [b]; mov.u32 %r1, %tid.x;
    )" + Body +
         " ret; }";
}

Use useIn(const std::string &Body) {
  Module Code(kernelWith(Body));
  const std::array Pointers{Asked.Begin, Other.Begin};
  const std::span Bytes(reinterpret_cast<const char *>(&Pointers),
                        sizeof Pointers);
  UnknownMemory Memory;
  std::int64_t Steps = 1 << 20;
  return judgeUse({Code, *Code.find("k"), Bytes, {64, 1, 1, 1, 1, 1}},
                  {Asked, Asked}, Memory, Steps)
      .Verdict;
}

TEST(PtxUses, LooksAtEachThread) {
  const std::string Store = "setp.eq.s32 %p1, %r2, 17; @%p1 st.u32 [%rd1], 0;";
  EXPECT_EQ(useIn("mul.lo.s32 %r2, %r1, 2;" + Store), Use::Never);
  EXPECT_EQ(useIn("add.s32 %r2, %r1, -20;" + Store), Use::Surely);
  EXPECT_EQ(useIn("ld.u32 %r2, [%rd2];" + Store), Use::Maybe);
}

TEST(PtxUses, APointerThatIsStoredMayComeBack) {
  const std::string Keep = "st.shared.u64 [kept], %rd1;",
                    Follow = "ld.shared.u64 %rd3, [kept]; st.u32 [%rd3], 0;";
  EXPECT_EQ(useIn(Keep), Use::Never);
  EXPECT_EQ(useIn(Follow), Use::Never);
  EXPECT_EQ(
      useIn("setp.eq.s32 %p1, %r1, 0; @%p1 " + Keep + "@%p1 ret;" + Follow),
      Use::Maybe);
}

TEST(PtxUses, ClaimsNothingAboutWhatItCannotFollow) {
  EXPECT_EQ(useIn("call elsewhere, ();"), Use::Maybe);
  EXPECT_EQ(useIn("cp.async.ca.shared.global [kept], [%rd1], 8, %r1;"),
            Use::Maybe);
  EXPECT_EQ(
      useIn("shfl.sync.idx.b64 %rd3|%p1, %rd1, 0, 31, -1; st.u32 [%rd3], 0;"),
      Use::Maybe);
  EXPECT_EQ(useIn("prefetch.global.L2 [%rd1];"), Use::Never);
}

TEST(PtxUses, FollowsATableOfLabels) {
  const std::string Table = R"(table: .branchtargets skip, touch;
    brx.idx %r2, table; touch: st.u32 [%rd1], 0; skip:)";
  EXPECT_EQ(useIn("shr.u32 %r2, %r1, 6;" + Table), Use::Never);
  EXPECT_EQ(useIn("shr.u32 %r2, %r1, 5;" + Table), Use::Surely);
}

TEST(PtxTraffic, TellsAPointerFromAnIndex) {
  auto TrafficIn = [](const std::string &Body) {
    Module Code(kernelWith("ld.u64 %rd3, [%rd1];" + Body));
    const std::array Roles{ParameterRole::Pointer, ParameterRole::Pointer};
    return trafficOf(Code, *Code.find("k"), Roles).value();
  };
  EXPECT_EQ(TrafficIn("add.s64 %rd4, %rd2, %rd3; st.u8 [%rd4], 0;").Followed,
            0U);
  EXPECT_EQ(TrafficIn("st.u8 [%rd3+8], 0;").Followed, rootNumber(0));
  EXPECT_EQ(TrafficIn("st.u8 [%rd3+8], 0;").FollowedDeep, 0U);
  EXPECT_EQ(TrafficIn("ld.u64 %rd4, [%rd3]; st.u8 [%rd4], 0;").FollowedDeep,
            rootNumber(0));
  EXPECT_EQ(TrafficIn("st.u64 [%rd2], %rd3;").CopiedTo, rootNumber(1));
  EXPECT_EQ(TrafficIn("st.u64 [%rd2], %rd1;").Stored, rootNumber(0));
}

TEST(PtxModule, RefusesAFunctionThatIsCutShort) {
  const std::string Whole = kernelWith("{ again: @!%p1 bra again; }");
  EXPECT_TRUE(Module(Whole).find("k"));
  for (std::size_t Length = 0; Length < Whole.size(); ++Length)
    EXPECT_FALSE(Module(Whole.substr(0, Length)).find("k")) << Length;
}

} // namespace
} // namespace umguard::ptx
