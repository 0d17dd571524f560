#include "passes/analysis/domain/Join.h"

#include "test/unit/analysis/DomainFixture.h"

#include <array>

namespace umguard {
namespace {

struct Seen : PathFact {
  int Times = 0;

  void join(const Seen &Other) { Times = std::max(Times, Other.Times); }
  bool operator==(const Seen &) const = default;
};

class JoinTest : public DomainFixture {
protected:
  JoinTest() { Mem.create(A, Block.Base, number(64), number(0)); }

  /// Makes `B` the other branch of a test of `Flag`.
  void branch() {
    B = A;
    ASSERT_TRUE(A.Path.assumeTruth(Flag, true));
    ASSERT_TRUE(B.Path.assumeTruth(Flag, false));
  }
  Value randomValue() {
    return pick(0, 1)
               ? number(pick(-99, 99))
               : Value::address(Buffers[pick(0, 2)].Base, 8 * pick(0, 9));
  }

  const Value Flag = Values.unknown({0, 1});
  const Value Block = newObject(ObjectKind::Heap);
  const std::array<Value, 3> Buffers{newObject(), newObject(), newObject()};
  State A = newState();
  State B = newState();
};

TEST_F(JoinTest, ValuesStayTiedToTheirBranch) {
  branch();
  Mem.store(A, Block, Buffers[0]);
  Mem.store(B, Block, Buffers[1]);
  const Value Size = Join(Mem, A, B, Join::Merge).value(number(1), number(2));
  const Targets Both = Mem.targets(A, Mem.load(A, Block));
  EXPECT_EQ(Both.Addresses.size(), 2U);
  EXPECT_TRUE(Both.Each.certain());

  ASSERT_TRUE(A.Path.assume(Size, Range::exactly(2)));
  EXPECT_EQ(A.Path.truth(Flag), false);
  const Targets Left = Mem.targets(A, Mem.load(A, Block));
  ASSERT_TRUE(Left.only());
  EXPECT_EQ(*Left.only(), Buffers[1]);
}

TEST_F(JoinTest, MemoryOfOneBranchIsNeverMadeOnTheOther) {
  branch();
  Mem.create(A, Buffers[0].Base, number(4));
  const Join Merged(Mem, A, B, Join::Merge);
  ASSERT_TRUE(A.Path.assumeTruth(Flag, false));
  EXPECT_EQ(A.Path.constant(Mem.object(A, Buffers[0].Base).Freed),
            ObjectState::NeverMade);
}

TEST_F(JoinTest, AForcedJoinDoubtsTheWorkAndReportsItsCap) {
  unsigned Gaps = 0;
  Steps.onGap([&](std::string_view) { ++Gaps; });
  branch();
  B.editGpu().enqueue({1, StreamKind::Blocking, 0}, 1);
  EXPECT_FALSE(mayMerge(A, B));
  const Join Merged(Mem, A, B, Join::Merge);
  ASSERT_EQ(A.gpu().pending().size(), 1U);
  EXPECT_FALSE(A.gpu().pending()[0].IsPending.must());
  EXPECT_EQ(Gaps, 1U);
}

TEST_F(JoinTest, JoinsTheFactsOfObservers) {
  branch();
  B.Facts.set(Seen{{}, 3});
  EXPECT_TRUE(mayMerge(A, B));
  const Join Merged(Mem, A, B, Join::Merge);
  EXPECT_EQ(A.Facts.get<Seen>().Times, 3);
}

TEST_F(JoinTest, ExtrapolatesACounterInItsDirection) {
  B = A;
  const Value Counter =
      Join(Mem, A, B, Join::Extrapolate, {1}).value(number(8), number(4));
  EXPECT_TRUE(allows(A.Path, Counter, number(4000)));
  EXPECT_FALSE(allows(A.Path, Counter, number(4)));
  EXPECT_FALSE(allows(A.Path, Counter, number(9)));
}

TEST_F(JoinTest, CoversAllItsInputs) {
  for (unsigned Round = 0; Round < 200; ++Round) {
    SCOPED_TRACE(Round);
    std::vector<std::pair<std::int64_t, Value>> Stored;
    auto RandomState = [&] {
      State New = A;
      for (std::int64_t Offset = 0; Offset < 32; Offset += 8) {
        Stored.emplace_back(Offset, pick(0, 3) ? randomValue() : number(0));
        if (!Stored.back().second.isNull())
          Mem.storeAt(New, Block, Offset, Stored.back().second);
      }
      return New;
    };
    State All = RandomState();
    for (std::int64_t Left = pick(1, 12); Left > 0; --Left)
      Join(Mem, All, RandomState(), Join::Merge);
    for (const auto &[Offset, V] : Stored)
      ASSERT_TRUE(allows(All.Path, Mem.loadAt(All, Block, Offset), V));
  }
}

TEST_F(JoinTest, WideningCoversEachIterationAndEnds) {
  for (std::uint32_t Loop = 1; Loop <= 50; ++Loop) {
    SCOPED_TRACE(Loop);
    State Any = A;
    Mem.store(Any, Block, randomValue());
    unsigned Changes = 0;
    for (unsigned Pass = 1; Pass <= 300; ++Pass) {
      State Next = Any;
      Value Drifted = randomValue();
      Drifted.Offset *= Pass;
      Mem.store(Next, Block, Drifted);
      Changes += Join(Mem, Any, Next, Join::Widen, {Loop, Pass}).changed();
      ASSERT_TRUE(allows(Any.Path, Mem.load(Any, Block), Drifted));
    }
    // Each of the four bases can be added, lose two bounds, and have its stride
    // divided a few times.
    EXPECT_LE(Changes, most(Limit::Widenings));
  }
}

} // namespace
} // namespace umguard
