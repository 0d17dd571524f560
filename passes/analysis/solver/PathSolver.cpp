#include "passes/analysis/solver/PathSolver.h"

#include "passes/analysis/solver/Formula.h"
#include "passes/analysis/solver/Texts.h"
#include "passes/analysis/solver/Witness.h"

namespace umguard {

PathSolver::PathSolver(ValueTable &Values, Diligence How)
    : Values(Values), How(How) {}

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
  // Nor does the older one count the digits of the fractions that a long chain
  // of real products leads to. Such products are then merely unknown.
  Solver.set("arith.nl", !Asked.HasFloats || Asked.Explained.size() <=
                                                 most(Limit::SmallQuestion));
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
  if (How == Diligence::Brief)
    return Asked.Explained.size() <= most(Limit::BriefQuestion) &&
                   StepsTaken < most(Limit::SolverSteps)
               ? askZ3(Asked, Limit::LargeQuestionShare)
               : Feasibility::Undecided;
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

Feasibility PathSolver::answer(const Question &Asked) {
  const auto [Known, IsNew] = Answers.try_emplace(Asked.digest().key());
  if (IsNew)
    Known->second =
        Asked.IsExtreme ? askZ3(Asked, Limit::SolverShare) : solve(Asked);
  return Known->second;
}

/// Whether the parts that are too large for Z3 have a solution.
bool PathSolver::hasWholeWitness(llvm::ArrayRef<Constraint> All) {
  // Where paths have merged again after a test of a forgotten number, no input
  // is ruled out.
  Guard Tests(All);
  llvm::erase_if(Tests, [&](const Constraint &C) {
    const SymbolInfo &Info = Values.info(C.Symbol);
    return Info.Is == SymbolInfo::Selector && !Info.Trust.known() &&
           !C.Allowed.single();
  });
  return llvm::all_of(
      splitIntoQuestions(Values, Tests, Limit::WitnessSymbols),
      [&](const Question &Asked) {
        if (Asked.IsCut || Asked.Explained.size() <= most(Limit::SolverSymbols))
          return !Asked.IsCut && answer(Asked) == Feasibility::Possible;
        const auto [Known, IsNew] = Answers.try_emplace(Asked.digest().key());
        if (IsNew)
          Known->second = hasWitness(Asked) ? Feasibility::Possible
                                            : Feasibility::Undecided;
        return Known->second == Feasibility::Possible;
      });
}

Feasibility PathSolver::checkAll(llvm::ArrayRef<Constraint> All, Aim Wanted) {
  Feasibility Least = Feasibility::Possible;
  bool IsCut = false;
  for (const Question &Asked : splitIntoQuestions(Values, All)) {
    IsCut |= Asked.IsCut;
    Feasibility Found = answer(Asked);
    auto IsImpossible = [&](const Question &Part) {
      return answer(Part) == Feasibility::Impossible;
    };
    if (Found == Feasibility::Impossible && Asked.HasExtremes &&
        llvm::none_of(splitIntoQuestions(Values, Asked.Constraints,
                                         Limit::SolverSymbols,
                                         /*Extreme=*/true),
                      IsImpossible))
      Found = Asked.HasRareFailure ? Feasibility::AfterRareFailure
                                   : Feasibility::Extreme;
    Least = std::min(Least, Found);
    if (Least == Feasibility::Impossible)
      break;
  }
  return Least == Feasibility::Possible && IsCut &&
                 (Wanted == Aim::Refute || !hasWholeWitness(All))
             ? Feasibility::Undecided
             : Least;
}

Feasibility PathSolver::check(llvm::ArrayRef<const PathCondition *> Paths,
                              Guard Also, Aim Wanted) {
  Guard Older;
  Feasibility ByTexts = Feasibility::Possible;
  for (const PathCondition *Path : Paths) {
    Also.append(Path->constraints());
    Older.append(Path->olderDisjunctions());
    ByTexts = std::min(ByTexts, checkTexts(Values, *Path));
  }
  if (ByTexts == Feasibility::Impossible)
    return ByTexts;
  const Feasibility Found =
      std::min(ByTexts, checkAll(Also, Older.empty() ? Wanted : Aim::Refute));
  if (Found == Feasibility::Impossible || Older.empty())
    return Found;
  Older.append(Also);
  const Feasibility Whole = checkAll(Older, Wanted);
  return Whole == Feasibility::Possible ? ByTexts : std::min(Found, Whole);
}

} // namespace umguard
