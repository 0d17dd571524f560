#include "passes/analysis/domain/PathCondition.h"

#include "test/unit/analysis/DomainFixture.h"

#include "llvm/IR/InstrTypes.h"

namespace umguard {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

class PathConditionTest : public DomainFixture {
protected:
  Arithmetic math() { return {Values, Path}; }
  Value less(const Value &A, const Value &B) {
    return math().compare(CmpInst::ICMP_SLT, A, B);
  }

  /// A value of the analysis, and what it is in one run of the program.
  struct Sample {
    Value Abstract;
    std::int64_t Concrete;
  };
  Sample randomExpression(llvm::ArrayRef<Sample> Inputs, unsigned Depth) {
    if (Depth == 0)
      return Inputs[pick(0, std::ssize(Inputs) - 1)];
    const Sample A = randomExpression(Inputs, Depth - 1);
    const Sample B = randomExpression(Inputs, pick(0, Depth - 1));
    const std::int64_t N = pick(1, 7);
    auto Apply = [&](unsigned Opcode, const Value &Right) {
      return math().binary(Opcode, A.Abstract, Right, 64);
    };
    switch (pick(0, 5)) {
    case 0:
      return {Apply(Instruction::Add, B.Abstract), A.Concrete + B.Concrete};
    case 1:
      return {Apply(Instruction::Sub, B.Abstract), A.Concrete - B.Concrete};
    case 2:
      return {Apply(Instruction::Mul, number(N)), A.Concrete * N};
    case 3:
      return {Apply(Instruction::SDiv, number(N)), A.Concrete / N};
    case 4:
      return {Apply(Instruction::SRem, number(N)), A.Concrete % N};
    default:
      return {less(A.Abstract, B.Abstract), A.Concrete < B.Concrete};
    }
  }

  PathCondition Path{Values};
  const Value X = Values.unknown();
  const Value Y = Values.unknown();
};

TEST_F(PathConditionTest, DecidesARepeatedTest) {
  EXPECT_EQ(Path.truth(less(X, number(4))), std::nullopt);
  ASSERT_TRUE(Path.assumeTruth(less(X, number(4)), true));
  EXPECT_EQ(Path.truth(less(X, number(4))), true);
  EXPECT_EQ(Path.truth(less(number(9), X)), false);
  EXPECT_FALSE(Path.assume(X, Range::exactly(4)));
}

TEST_F(PathConditionTest, PropagatesThroughASum) {
  ASSERT_TRUE(Path.assume(X, {2, 3}));
  ASSERT_TRUE(Path.assume(math().add(X, Y), Range::exactly(10)));
  EXPECT_EQ(Path.range(Y), Range(7, 8));
}

TEST_F(PathConditionTest, JoinKeepsWhatHoldsOnBothAndReturnsTheRest) {
  ASSERT_TRUE(Path.assume(Y, {0, 9}));
  PathCondition Other = Path;
  ASSERT_TRUE(Path.assume(X, {1, 2}));
  ASSERT_TRUE(Other.assume(X, {3, 4}));
  const PathCondition::Difference Apart = Path.join(Other);
  EXPECT_EQ(Path.range(X), Range(1, 4));
  EXPECT_EQ(Path.range(Y), Range(0, 9));
  ASSERT_EQ(Apart.Mine.size(), 1U);
  EXPECT_EQ(Apart.Mine[0].Allowed, Range(1, 2));
  ASSERT_EQ(Apart.Theirs.size(), 1U);
  EXPECT_EQ(Apart.Theirs[0].Allowed, Range(3, 4));
}

TEST_F(PathConditionTest, RemembersADisjunction) {
  const Range One = Range::exactly(1);
  Path.requireSome(Values.addSelector(
      {Guard{{X.Symbol, One}}, Guard{{Y.Symbol, One}}}, Confidence()));
  ASSERT_TRUE(Path.assume(X, Range::exactly(0)));
  EXPECT_FALSE(Path.assume(Y, Range::exactly(0)));
}

TEST_F(PathConditionTest, NeverRefutesAPathThatARunTakes) {
  for (unsigned Round = 0; Round < 500; ++Round) {
    SCOPED_TRACE(Round);
    Path = PathCondition(Values);
    const std::array<Sample, 3> Inputs{
        Sample{Values.unknown(), pick(-20, 20)},
        Sample{Values.unknown({0, 50}), pick(0, 50)}, Sample{number(3), 3}};
    for (unsigned Step = 0; Step < 6; ++Step) {
      const Sample Tested = randomExpression(Inputs, pick(1, 3));
      ASSERT_TRUE(Path.range(Tested.Abstract).contains(Tested.Concrete));
      ASSERT_TRUE(Path.assume(Tested.Abstract, {Tested.Concrete - pick(0, 3),
                                                Tested.Concrete + pick(0, 3)}));
    }
    for (const Sample &Input : Inputs)
      ASSERT_TRUE(Path.range(Input.Abstract).contains(Input.Concrete));
  }
}

TEST_F(PathConditionTest, JoinCoversBothAndWideningEnds) {
  for (unsigned Round = 0; Round < 200; ++Round) {
    auto RandomPath = [&] {
      PathCondition New(Values);
      for (const Value &Symbol : {X, Y})
        if (const std::int64_t Low = pick(-99, 99); pick(0, 3)) {
          EXPECT_TRUE(New.assume(Symbol, {Low, Low + pick(0, 9)}));
        }
      return New;
    };
    const PathCondition A = RandomPath();
    const PathCondition B = RandomPath();
    PathCondition Both = A;
    Both.join(B);
    for (const Value &Symbol : {X, Y}) {
      EXPECT_TRUE(Both.range(Symbol).contains(A.range(Symbol)));
      EXPECT_TRUE(Both.range(Symbol).contains(B.range(Symbol)));
    }
    unsigned Changes = 0;
    for (unsigned Pass = 0; Pass < 20; ++Pass) {
      const PathCondition Next = RandomPath();
      Changes += Both.widen(Next);
      EXPECT_TRUE(Both.range(X).contains(Next.range(X)));
    }
    EXPECT_LE(Changes, 2U) << "each change drops one of the two ranges";
  }
}

} // namespace
} // namespace umguard
