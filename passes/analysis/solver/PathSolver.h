// Decides with Z3 whether a path can be taken.

#ifndef UMGUARD_PASSES_ANALYSIS_SOLVER_PATHSOLVER_H
#define UMGUARD_PASSES_ANALYSIS_SOLVER_PATHSOLVER_H

#include "passes/analysis/domain/PathCondition.h"

#include <memory>

namespace z3 {
class context;
} // namespace z3

namespace umguard {

struct Question;

/// In order, so that the least of several answers holds for all together.
enum class Feasibility : std::uint8_t {
  Impossible,
  /// Impossible unless a number wraps around, is rounded or is NaN.
  Extreme,
  /// Impossible unless a call fails that has no usual cause to.
  AfterRareFailure,
  Undecided,
  Possible
};

/// The interpreter keeps only a range for each symbol, and so follows some
/// paths that no input leads to, such as one with `w * h > 0` and `h == 0`.
/// This weeds them out. It is slow, so ask only before something is reported.
///
/// Z3 is started at the first question that needs it. Its work is limited by
/// its own count of steps and not by the clock, so answers repeat. What is too
/// hard for it may still be settled by a witness (see Witness.h).
class PathSolver {
public:
  /// To refute is cheaper, and gives `Undecided` for more possible paths.
  enum class Aim : std::uint8_t { Refute, Confirm };

  /// A brief one seeks no witness, and leaves large questions open.
  enum class Diligence : std::uint8_t { Full, Brief };

  explicit PathSolver(ValueTable &Values, Diligence How = Diligence::Full);
  ~PathSolver();

  /// Whether some input leads down all of `Paths`, and satisfies `Also`.
  Feasibility check(llvm::ArrayRef<const PathCondition *> Paths,
                    Guard Also = {}, Aim Wanted = Aim::Confirm);

private:
  Feasibility checkAll(llvm::ArrayRef<Constraint> All, Aim Wanted);
  Feasibility answer(const Question &Asked);
  bool hasWholeWitness(llvm::ArrayRef<Constraint> All);
  Feasibility solve(const Question &Asked);
  Feasibility askZ3(const Question &Asked, Limit Share);
  bool hasWitness(const Question &Asked);

  ValueTable &Values;
  const Diligence How;
  std::unique_ptr<z3::context> Context;
  llvm::DenseMap<std::uint64_t, Feasibility> Answers;
  std::uint64_t StepsTaken = 0;
  std::uint64_t WitnessSteps = 0;
  llvm::DenseMap<SymbolId, std::int64_t> Guesses;
};

} // namespace umguard

#endif
