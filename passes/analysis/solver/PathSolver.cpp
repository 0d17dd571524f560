#include "passes/analysis/solver/PathSolver.h"

#include "passes/analysis/solver/Formula.h"
#include "passes/analysis/solver/Witness.h"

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

Feasibility PathSolver::askZ3(const Question &Asked, Limit Share) {
  Budget &Steps = Values.budget();
  if (StepsTaken > most(Limit::SolverSteps) + Steps.share(Share)) {
    Steps.pass(Share);
    return Feasibility::Undecided;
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
  return Result == z3::sat && !Asked.HasUnknownFunction
             ? Feasibility::Possible
             : Feasibility::Undecided;
}

bool PathSolver::hasWitness(const Question &Asked) {
  Budget &Steps = Values.budget();
  if (WitnessSteps <=
      most(Limit::WitnessSteps) + Steps.share(Limit::SolverShare)) {
    const WitnessSearch Search =
        findWitness(Values, Asked, Guesses, most(Limit::WitnessSteps));
    WitnessSteps += Search.Steps;
    return Search.Found;
  }
  Steps.pass(Limit::SolverShare);
  return false;
}

/// Z3 seldom finds a solution to a large question, so a short search comes
/// first there. Z3 also stops early on those, so that small ones are still
/// answered.
Feasibility PathSolver::solve(const Question &Asked) {
  const bool IsLarge = Asked.Explained.size() > most(Limit::SmallQuestion);
  if (IsLarge &&
      findWitness(Values, Asked, Guesses, most(Limit::WitnessSteps) / 4).Found)
    return Feasibility::Possible;
  const Feasibility Found =
      askZ3(Asked, IsLarge ? Limit::LargeQuestionShare : Limit::SolverShare);
  return Found == Feasibility::Undecided && hasWitness(Asked)
             ? Feasibility::Possible
             : Found;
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
