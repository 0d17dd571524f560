// Each operation must cover the exact result, which a small window of integers
// lets us compute by brute force.
#include "passes/analysis/domain/Range.h"

#include <gtest/gtest.h>

#include <random>

namespace umguard {
namespace {

constexpr std::int64_t Window = 12;

template <typename Property> void forRandomPairs(Property Check) {
  std::mt19937 Random(1);
  std::uniform_int_distribution<std::int64_t> Number(-Window, Window);
  auto Make = [&] {
    const std::int64_t Low = Number(Random);
    Range Made(Low, Number(Random));
    for (unsigned Holes = Random() % 4; Holes > 0; --Holes)
      Made = Made.without(Number(Random));
    return Made;
  };
  for (int Trial = 0; Trial < 2000; ++Trial) {
    const Range A = Make();
    const Range B = Make();
    for (std::int64_t V = -Window; V <= Window; ++V)
      Check(A, B, V);
  }
}

TEST(Range, SetOperationsAreExactInASmallWindow) {
  forRandomPairs([](const Range &A, const Range &B, std::int64_t V) {
    ASSERT_EQ(A.intersect(B).contains(V), A.contains(V) && B.contains(V));
    ASSERT_EQ(A.unite(B).contains(V), A.contains(V) || B.contains(V));
    ASSERT_FALSE(A.without(V).contains(V));
    ASSERT_TRUE(!A.contains(B) || !B.contains(V) || A.contains(V));
  });
}

TEST(Range, MapsCoverTheirPoints) {
  forRandomPairs([](const Range &A, const Range &B, std::int64_t V) {
    for (std::int64_t Scale : {-3, -1, 1, 2}) {
      ASSERT_EQ(A.preimage(Scale, 5).contains(V), A.contains((Scale * V) + 5));
      ASSERT_TRUE(!A.contains(V) ||
                  A.image(Scale, 5).contains((Scale * V) + 5));
    }
    ASSERT_TRUE(!A.contains(V) || B.empty() || (A + B).contains(V + B.high()));
  });
}

TEST(Range, OpenEndsStayOpen) {
  const Range Natural(0, Range::Max);
  EXPECT_EQ(Natural.image(-4, 1), Range(Range::Min, 1));
  EXPECT_EQ(Natural.preimage(8, 0), Natural);
  EXPECT_EQ(Natural + Range(-1, -1), Range(-1, Range::Max));
}

TEST(Range, DistantHoleIsDropped) {
  const Range Holed = Range().without(0).without(1000);
  EXPECT_FALSE(Holed.contains(0));
  EXPECT_TRUE(Holed.contains(1000));
}

} // namespace
} // namespace umguard
