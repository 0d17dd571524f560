#include "passes/footprint/Footprint.h"

#include <gtest/gtest.h>

namespace umguard {
namespace {

using enum LaunchExpr::Kind;

LaunchExpr leaf(LaunchExpr::Kind Op, std::int64_t Value) {
  return {Op, Value, {}, {}};
}

LaunchExpr node(LaunchExpr::Kind Op, LaunchExpr A, LaunchExpr B) {
  return {Op, 0, {}, {std::move(A), std::move(B)}};
}

/// Knows only that blocks have 128 threads.
std::optional<std::int64_t> valueOf(const LaunchExpr &Expr) {
  return evaluate(Expr, [](const LaunchExpr &Leaf) {
    return Leaf.Op == BlockDim ? std::optional<std::int64_t>(128)
                               : std::nullopt;
  });
}

TEST(LaunchExpr, EvaluatesAsCDoes) {
  const LaunchExpr Negative = node(Sub, leaf(Constant, 1), leaf(BlockDim, 0));
  EXPECT_EQ(valueOf(node(Div, Negative, leaf(Constant, 2))), -63);
  EXPECT_EQ(valueOf(node(Min, Negative, leaf(Constant, 2))), -127);
  EXPECT_EQ(valueOf(node(Max, Negative, leaf(Constant, 2))), 2);
  EXPECT_EQ(valueOf(node(Add, Negative, node(Mul, Negative, Negative))), 16002);
}

TEST(LaunchExpr, HasNoValueWithoutAllOfItsLeaves) {
  EXPECT_FALSE(valueOf(node(Min, leaf(BlockDim, 0), leaf(GridDim, 0))));
}

TEST(LaunchExpr, HasNoValueOnOverflowOrDivisionByZero) {
  const LaunchExpr Least = leaf(Constant, INT64_MIN);
  EXPECT_FALSE(valueOf(node(Mul, Least, leaf(BlockDim, 0))));
  EXPECT_FALSE(valueOf(node(Div, Least, leaf(Constant, -1))));
  EXPECT_FALSE(valueOf(node(Div, Least, leaf(Constant, 0))));
}

TEST(LaunchExpr, PrintsTheParenthesesThatMatter) {
  const LaunchExpr Sum = node(Add, leaf(GridDim, 1), leaf(Constant, 1));
  EXPECT_EQ(toString(node(Sub, Sum, Sum)), "gridDim.y + 1 - (gridDim.y + 1)");
  EXPECT_EQ(toString(node(Div, Sum, node(Mul, leaf(BlockDim, 2), Sum))),
            "(gridDim.y + 1) / (blockDim.z * (gridDim.y + 1))");
}

} // namespace
} // namespace umguard
