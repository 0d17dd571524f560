// Covers the later iterations of a loop by widening.

#include "passes/analysis/engine/LoopRun.h"
#include "passes/analysis/engine/UnknownCalls.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

Frame::LoopRun::Summary &Frame::LoopRun::begin(const Path &First,
                                               const Value &Iteration,
                                               Counters InStep) {
  Summary &New = Summaries.emplace_back(
      Summary{First,
              LoopSummary{.Id = E.values().freshSymbol(),
                          .Loosens = has(E.functions().traitsOf(L),
                                         Traits::Launches | Traits::Copies |
                                             Traits::Synchronizes)},
              Iteration, std::move(InStep)});
  New.Any.S.FreedChoice = {};
  E.observers().announce(&Observer::onLoopSummary, New.Any.S);
  return New;
}

/// Begins a summary from a path that has finished the peeled iterations.
void Frame::LoopRun::extrapolate(const Path &P, bool Counts) {
  const std::size_t Twin = Owner.partnerOf(Previous, P);
  const Path &Earlier = Previous[Twin < Previous.size() ? Twin : 0];
  llvm::SmallVector<unsigned, 4> Phis;
  for (const llvm::PHINode &Phi : Header->phis())
    if (!Phi.use_empty())
      Phis.push_back(Owner.Body.Registers.lookup(&Phi));
  Summary &S = begin(P, {},
                     Counts ? Counters(E.memory(), Earlier.S, Earlier.Registers,
                                       P.S, P.Registers, Phis, Peeled)
                            : Counters());
  if (has(E.functions().traitsOf(L), Traits::Frees))
    S.InStep.dropReleases(E.memory());
  // The loop may alternate, as between two buffers. Widening finds the stride
  // with which this activity returns.
  if (Counts && Twin == Previous.size() && mayMerge(Earlier.S, P.S)) {
    S.Iteration = Value::constant(Peeled);
    return;
  }
  Join Both =
      Owner.join(S.Any, Earlier, Header, false, Join::Extrapolate, S.Loop);
  if (Counts)
    S.Iteration =
        Both.counter(Value::constant(Peeled), Value::constant(Peeled - 1));
}

bool Frame::LoopRun::isImpossible(const PathCondition &Path) {
  return E.pruner().check(&Path, {}, PathSolver::Aim::Refute) ==
         Feasibility::Impossible;
}

/// Widening keeps only what both paths spell alike. That work is pending only
/// if an inner loop has any iterations may be plain on one of them, and on
/// the other follow from how it was merged.
void Frame::LoopRun::spellOutCommonTests(PathCondition &Kept,
                                         const PathCondition &New) {
  for (const Constraint &C : New.constraints()) {
    const Value Test = Value::symbol(C.Symbol);
    const std::optional<std::int64_t> Truth = C.Allowed.single();
    if (!Truth || !E.values().info(C.Symbol).Bounds.boolean() ||
        Kept.truth(Test) ||
        E.values().variesSince(Test, E.stack().enclosing().SummaryBegan))
      continue;
    if (PathCondition Otherwise = Kept;
        !Otherwise.assumeTruth(E.values().testedBy(C.Symbol), !*Truth) ||
        isImpossible(Otherwise))
      std::ignore = Kept.assumeTruth(E.values().testedBy(C.Symbol), *Truth);
  }
}

/// Widens a summary to cover `P`, which came round from `From`, or begins a
/// new one.
void Frame::LoopRun::absorb(Path P, const Summary &From) {
  // What the pass did to tables is in `Across`.
  P.S.Facts.set(From.Any.S.Facts.get<TableSpans>());
  llvm::SmallVector<const State *, 4> States;
  for (const Summary &S : Summaries)
    States.push_back(&S.Any.S);
  const std::size_t Index = E.paths().choosePartner(States, P.S);
  const bool IsNew = Index == Summaries.size();
  Summary &S = IsNew ? begin(P, From.Completed, From.InStep) : Summaries[Index];
  S.Stale |= S.InStep.dropStrays(E.memory(), P.S, P.Registers, From.Completed);
  if (IsNew)
    return;
  if (Summaries.size() > 1 && !P.S.gpu().pending().empty())
    spellOutCommonTests(S.Any.S.Path, P.S.Path);
  Join Both = Owner.join(S.Any, P, Header, false, Join::Widen, S.Loop);
  S.Iteration = Both.counter(S.Iteration, From.Completed);
  S.Stale |= Both.changed();
}

/// Of the paths that have come round, those that can pass the header's test.
/// One that has done what only the last iteration does, as under
/// `if (i == n - 1)`, must not be widened into one that iterates again.
/// And widening would make an impossible path look real, so the solver has
/// its say on those that leave work pending.
Frame::Paths Frame::LoopRun::thoseGoingOn(Paths All) {
  if (All.size() > 1)
    llvm::erase_if(All, [&](const Path &P) {
      return (LeavesAtTop &&
              pass({P}, CallStack::AnyIteration, Region::HeaderTest)
                  .Repeating.empty()) ||
             (!P.S.gpu().pending().empty() && isImpossible(P.S.Path));
    });
  return All;
}

void Frame::LoopRun::runFrom(Summary &S, Region::Part Runs) {
  Path Start = S.Any;
  S.InStep.apply(E.memory(), Start.S, Start.Registers, S.Iteration);
  // What was pending before the loop is settled at its exits.
  const llvm::SaveAndRestore Doubted(E.stack().enclosing().DoubtedWork);
  if (HasPhases &&
      has(E.functions().traitsOf(L), Traits::Launches | Traits::Copies))
    Start.S.editGpu().doubtAll();
  else if (HasPhases)
    doubtPendingWork(E.stack().enclosing(), Start.S);
  const Waits::Mark Before = E.waits().mark();
  S.After = pass({Start}, CallStack::AnyIteration, Runs, S.Iteration).Repeating;
  if (S.Iteration.defined()) {
    IterationSymbols.push_back(S.Iteration.Symbol);
    S.Completed = Arithmetic(E.values(), Start.S.Path).add(S.Iteration, 1);
    for (Path &P : S.After)
      Across->learn(
          Start.S, P.S, S.Iteration,
          {E.waits().completedSince(Before), E.waits().joinedSince(Before)});
  }
  for (const Path &P : thoseGoingOn(S.After))
    absorb(P, S);
}

void Frame::LoopRun::markStartOfSummary() {
  if (Enclosing &Around = E.stack().enclosing(); !Around.InLoopSummary)
    Around.SummaryBegan = E.values().mark();
}

/// Runs the body from each summary until none of them grows.
void Frame::LoopRun::settle(Region::Part Runs) {
  while (!E.budget().exhausted()) {
    auto Next =
        llvm::find_if(Summaries, [](const Summary &S) { return S.Stale; });
    if (Next == Summaries.end())
      break;
    Next->Stale = false;
    if (++Next->Loop.Passes <=
        (isShortOfBudget() ? 1 : most(Limit::Widenings))) {
      runFrom(*Next, Runs);
    } else {
      CutShort = true;
      reportCut(Limit::Widenings);
    }
  }
}

/// Whether the same streams are busy at the start of every iteration.
bool Frame::LoopRun::beginsAlwaysAlike() const {
  auto Covers = [](const Summary &Whole, const Summary &Part) {
    return llvm::all_of(Part.Any.S.gpu().pending(), [&](const Work &W) {
      return llvm::any_of(Whole.Any.S.gpu().pending(),
                          [&](const Work &Twin) { return Twin.On == W.On; });
    });
  };
  return llvm::all_of(Summaries, [&](const Summary &S) {
    return Covers(S, Summaries.front()) && Covers(Summaries.front(), S);
  });
}

void Frame::LoopRun::summarize(const Paths &First) {
  ++E.tally().Summaries;
  markStartOfSummary();
  if (E.tally().Effects != EffectsBefore ||
      has(E.functions().traitsOf(L), Traits::Gpu | Traits::Concurrent))
    IterationSymbols.push_back(
        Across.emplace(E.values(), E.tables(), Peeled).total());
  for (const Path &P : thoseGoingOn(First))
    extrapolate(P, Across.has_value());
  // Widening forgets how the counter relates to its bound. Leaving from the
  // states before it keeps what the last iteration did, as in
  // `if (i == n - 1) sync();`.
  const Region::Part Runs =
      LeavesAtTop ? Region::AllButHeaderExits : Region::Whole;
  settle(Runs);
  if (HasPhases && beginsAlwaysAlike()) {
    HasPhases = false;
    for (Summary &S : Summaries)
      S.Stale = true;
    settle(Runs);
  }
  if (!LeavesAtTop)
    return;
  pass(First, CallStack::AnyIteration, Region::HeaderExits);
  for (Summary &S : Summaries)
    pass(std::move(S.After), CallStack::AnyIteration, Region::HeaderExits,
         S.Completed);
}

/// One pass, with the loop's own variables unknown.
void Frame::LoopRun::runOnce(Paths Entering) {
  ++E.tally().Summaries;
  markStartOfSummary();
  for (Path &P : Entering)
    for (const llvm::PHINode &Phi : Header->phis())
      Owner.set(P, &Phi,
                Arithmetic(E.values(), P.S.Path)
                    .map(Owner.get(P, &Phi), [&](const Value &V) {
                      return Value{Value::Affine, 1, V.isAddress() ? V.Base : 0,
                                   E.values().freshSymbol(), 0};
                    }));
  CutShort = true;
  Paths After = pass(Entering, CallStack::AnyIteration).Repeating;
  for (Path &P : After)
    Owner.join(P, Entering.front(), Header, false, Join::Extrapolate,
               LoopSummary{E.values().freshSymbol()});
  if (E.tally().Effects != EffectsBefore &&
      E.stack().enclosing().Loops <= most(Limit::LoopNesting) + 1)
    reportCut(Limit::LoopNesting);
  if (LeavesAtTop)
    pass(std::move(After), CallStack::AnyIteration, Region::HeaderExits);
}

} // namespace umguard
