#include "passes/analysis/solver/PathSolver.h"

#include "passes/analysis/solver/Formula.h"

namespace umguard {

PathSolver::PathSolver(ValueTable &Values) : Values(Values) {}

PathSolver::~PathSolver() = default;

/// The steps that Z3 has taken in the solver's context, over all questions.
static std::uint64_t stepsOf(const z3::solver &Solver) {
  const z3::stats Counts = Solver.statistics();
  for (unsigned I = 0; I < Counts.size(); ++I)
    if (Counts.key(I) == "rlimit count")
      return Counts.is_uint(I)
                 ? Counts.uint_value(I)
                 : static_cast<std::uint64_t>(Counts.double_value(I));
  return 0;
}

Feasibility PathSolver::solve(const Question &Asked) {
  Budget &Steps = Values.budget();
  const bool IsLarge = Asked.Explained.size() > most(Limit::SmallQuestion);
  const Feasibility Unsettled =
      IsLarge ? Feasibility::Unrefuted : Feasibility::Undecided;
  // Large questions stop early, so that small ones are still answered.
  const Limit Share = IsLarge ? Limit::LargeQuestionShare : Limit::SolverShare;
  if (StepsTaken > most(Limit::SolverSteps) + Steps.share(Share)) {
    Steps.pass(Share);
    return Unsettled;
  }
  if (!Context)
    Context = std::make_unique<z3::context>();
  z3::solver Solver(*Context, z3::solver::simple());
  Solver.set("rlimit", most(Limit::SolverSteps));
  // Z3's newer engine for arithmetic does not count all its work on products.
  constexpr unsigned OlderEngine = 2;
  Solver.set("arith.solver", OlderEngine);
  Solver.add(formulaOf(*Context, Values, Asked));
  const z3::check_result Result = Solver.check();
  StepsTaken = stepsOf(Solver);
  if (Result == z3::unsat)
    return Feasibility::Impossible;
  if (Result == z3::unknown)
    Steps.pass(Limit::SolverSteps);
  return Result == z3::sat && !Asked.HasUnknownFunction ? Feasibility::Possible
                                                        : Unsettled;
}

Feasibility PathSolver::checkAll(llvm::ArrayRef<Constraint> All) {
  Feasibility Least = Feasibility::Possible;
  for (const Question &Asked : splitIntoQuestions(Values, All)) {
    const auto [Known, IsNew] = Answers.try_emplace(Asked.digest().key());
    if (IsNew)
      Known->second = solve(Asked);
    Least = std::min(Least, Known->second);
    if (Least == Feasibility::Impossible)
      break;
  }
  return Least;
}

Feasibility PathSolver::check(llvm::ArrayRef<const PathCondition *> Paths,
                              Guard Also) {
  Guard Older;
  for (const PathCondition *Path : Paths) {
    Also.append(Path->constraints());
    Older.append(Path->olderDisjunctions());
  }
  const Feasibility Found = checkAll(Also);
  if (Found == Feasibility::Impossible || Older.empty())
    return Found;
  // Old tests seldom matter, so one that is too hard casts no doubt.
  Older.append(Also);
  return checkAll(Older) == Feasibility::Impossible ? Feasibility::Impossible
                                                    : Found;
}

} // namespace umguard
