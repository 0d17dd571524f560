#include "passes/analysis/solver/PathSolver.h"

#include "test/unit/analysis/DomainFixture.h"

#include "llvm/IR/InstrTypes.h"

namespace umguard {
namespace {

using llvm::Instruction;

class SolverTest : public DomainFixture {
protected:
  Value apply(unsigned Opcode, const Value &A, const Value &B) {
    return Arithmetic(Values, Path).binary(Opcode, A, B, 32);
  }

  PathCondition Path{Values};
  PathSolver Solver{Values};
};

// With its inputs fixed, an operation must have the result that folding the
// constants gives, and no other.
TEST_F(SolverTest, AgreesWithConstants) {
  for (unsigned Opcode :
       {Instruction::Mul, Instruction::SDiv, Instruction::UDiv,
        Instruction::SRem, Instruction::URem, Instruction::Shl,
        Instruction::LShr, Instruction::AShr, Instruction::And, Instruction::Or,
        Instruction::Xor})
    for (std::int64_t A : {-77, -8, 0, 45}) {
      const std::int64_t B = pick(1, 9);
      const Value X = Values.unknown({-100, 100});
      const Value Y = Values.unknown({-100, 100});
      const Guard Inputs{{X.Symbol, Range::exactly(A)},
                         {Y.Symbol, Range::exactly(B)}};
      const std::int64_t Expected = apply(Opcode, number(A), number(B)).Offset;
      for (const Value &Result :
           {apply(Opcode, X, Y), apply(Opcode, X, number(B))}) {
        auto Allows = [&](const Range &Allowed) {
          PathCondition Case = Path;
          return Case.assume(Result, Allowed) &&
                 Solver.check(&Case, Inputs) != Feasibility::Impossible;
        };
        SCOPED_TRACE(std::to_string(A) + " " +
                     Instruction::getOpcodeName(Opcode) + " " +
                     std::to_string(B));
        EXPECT_TRUE(Allows(Range::exactly(Expected)));
        EXPECT_FALSE(Allows({Range::Min, Expected - 1}));
        EXPECT_FALSE(Allows({Expected + 1, Range::Max}));
      }
    }
}

TEST_F(SolverTest, GivesUpOnAHardQuestionWithoutAClock) {
  const Value X = Values.unknown({1, Range::Max});
  const Value Y = Values.unknown({1, Range::Max});
  const Value Z = Values.unknown({1, Range::Max});
  auto Cube = [&](const Value &V) {
    return apply(Instruction::Mul, V, apply(Instruction::Mul, V, V));
  };
  ASSERT_TRUE(
      Path.assume(apply(Instruction::Sub,
                        apply(Instruction::Add, Cube(X), Cube(Y)), Cube(Z)),
                  Range::exactly(0)));
  EXPECT_EQ(Solver.check(&Path), Feasibility::Undecided);
}

} // namespace
} // namespace umguard
