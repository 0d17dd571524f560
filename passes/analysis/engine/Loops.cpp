// Unrolls and summarises loops.

#include "passes/analysis/engine/Counters.h"
#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/Frame.h"
#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/analysis/tables/Sweep.h"
#include "passes/ir/FunctionKinds.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {
namespace {

/// How far a loop is unrolled, by what its body does.
struct Allowance {
  /// Iterations that always run one by one. A second one shows what the first
  /// left pending.
  std::uint64_t Peeled;
  Limit Iterations;
  Limit Steps;
};
constexpr Allowance ForGpuCalls{2, Limit::UnrolledPasses,
                                Limit::UnrolledGpuSteps};
constexpr Allowance ForPointerStores{2, Limit::UnrolledPasses,
                                     Limit::UnrolledPointerSteps};
constexpr Allowance ForNumbers{1, Limit::UnrolledNumberPasses,
                               Limit::UnrolledNumberSteps};

} // namespace

class Frame::LoopRun {
public:
  LoopRun(Frame &Owner, const llvm::Loop &L)
      : Owner(Owner), E(Owner.E), L(L), Header(L.getHeader()),
        WaitsForThread(waitsForThread()) {}

  /// A path that has left the loop.
  struct Exit {
    const llvm::BasicBlock *To;
    Path Leaving;
    /// The iterations that it has completed, if it left a summary.
    Value Iterations;
  };

  std::vector<Exit> run(Paths Entering) {
    llvm::SmallVector<Work, 2> Pending;
    llvm::SmallVector<ThreadId, 4> Running;
    for (const Path &P : Entering) {
      llvm::append_range(Pending, P.S.gpu().pending());
      llvm::append_range(Running, P.S.Now->Running);
    }
    Enclosing &Around = E.stack().enclosing();
    const llvm::SaveAndRestore<llvm::ArrayRef<Work>> Busy(Around.PendingAtLoop,
                                                          Pending);
    const llvm::SaveAndRestore<llvm::ArrayRef<ThreadId>> Company(
        Around.RunningAtLoop, Running);
    {
      auto *&Collected = E.synchronizer().polledFlags();
      const llvm::SaveAndRestore Polling(Collected,
                                         WaitsForThread ? &Polled : Collected);
      if (getsOnePass(Entering))
        runOnce(std::move(Entering));
      else if (Paths Rest = unroll(std::move(Entering)); !Rest.empty())
        summarize(Rest);
    }

    settleWaits();
    for (Exit &One : Exits) {
      E.stack().moveTo(&Header->front());
      if (WaitsForThread && !One.Leaving.S.Facts.get<TimedOut>().Before)
        E.synchronizer().receiveSignal(One.Leaving.S, polledSources());
      if (CutShort && E.tally().Effects != EffectsBefore)
        One.Leaving.S.editGpu().doubtAll();
    }
    // All its passes and exits make one wait between them.
    unsigned &Count = E.threads().current().Waits;
    Count = std::min(Count, WaitsBefore + 1);
    return std::move(Exits);
  }

private:
  /// The second half of the budget is for getting to the end of the program.
  bool isShortOfBudget() const {
    return E.budget().spent() > E.budget().total() / 2;
  }

  /// Each level of nesting multiplies the passes, so deep loops get just one.
  /// So do those of a long computation that cannot meet GPU work.
  bool getsOnePass(const Paths &Entering) const {
    const Enclosing &Around = E.stack().enclosing();
    return Around.Loops > most(Limit::LoopNesting) || isShortOfBudget() ||
           (Around.HostOnlySince &&
            llvm::none_of(
                Entering,
                [&](const Path &P) { return gpuMayBeBusy(E.stack(), P.S); }) &&
            E.budget().exceeds(Limit::HostOnlySteps,
                               E.budget().spent() - *Around.HostOnlySince));
  }

  /// Reports that iterations are left out, for want of budget or else by `Cap`.
  void reportCut(Limit Cap) {
    E.stack().moveTo(&Header->front());
    E.gaps().notePathsMissing();
    // Each instruction has been seen once. Only these carry a fault from one
    // iteration into the next.
    if (!has(E.functions().traitsOf(L), Traits::Launches | Traits::Copies |
                                            Traits::Frees | Traits::Attaches |
                                            Traits::Hints | Traits::Concurrent |
                                            Traits::Synchronizes))
      return;
    if (isShortOfBudget())
      E.gaps().add(
          GapKind::Budget,
          "not every iteration of this loop was followed, because half "
          "of the budget is spent; raise --budget");
    else
      E.budget().pass(Cap);
  }

  /// Whether the loop only waits for another thread, as `while (!ready);` does.
  bool waitsForThread() const {
    if (!has(E.functions().anywhere(), Traits::Concurrent) ||
        E.threads().inTurn())
      return false;
    const Traits All = E.functions().traitsOf(L);
    return !has(All, Traits::Launches) &&
           (has(All, Traits::Waits) ||
            (has(All, Traits::Sleeps) && has(All, Traits::Locks)));
  }

  /// Whether the loop tests a counter of its own, or reads a clock.
  bool mayGiveUp() const {
    for (const llvm::PHINode &Phi : Header->phis())
      if (Phi.getType()->isIntegerTy() &&
          llvm::any_of(Phi.users(), [&](const llvm::User *U) {
            const auto *Test = llvm::dyn_cast<llvm::ICmpInst>(U);
            return Test && Test->getParent() == Header;
          }))
        return true;
    for (const llvm::BasicBlock *Block : L.blocks())
      for (const llvm::Instruction &I : *Block)
        if (const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
            Call && Call->getCalledFunction() && isUserCode(Owner.F) &&
            E.functions()[*Call->getCalledFunction()].Name.Base == "now")
          return true;
    return false;
  }

  /// The flags that the loop reads, each with the values that end it.
  llvm::SmallVector<SignalWait::Source> polledSources() const {
    llvm::SmallVector<SignalWait::Source> Sources;
    for (const Synchronizer::PolledFlag &Flag : Polled) {
      Range Accepted = LeftAtOnce ? Flag.Alike : Flag.Unlike;
      if (!Flag.Loaded.isConstant() && LeftAtOnce)
        Accepted = Exits.front().Leaving.S.Path.range(Flag.Loaded);
      Sources.push_back({.Channel = Flag.Pointer,
                         .Accepted = Accepted,
                         .MayGiveUp = mayGiveUp()});
    }
    return Sources;
  }

  /// In a summary, `Completed` is the number of the iterations before.
  Region pass(Paths Entering, std::int32_t Iteration,
              Region::Part Runs = Region::Whole, const Value &Completed = {}) {
    Agenda Leaving;
    Region R;
    R.Loop = &L;
    R.Runs = Runs;
    R.OpenExits = WaitsForThread && Iteration == CallStack::AnyIteration;
    R.Exits = &Leaving;
    E.stack().moveTo(&Header->front());
    const CallStack::Scope Inside(E.stack(), Iteration);
    bool &InSummary = E.stack().enclosing().InLoopSummary;
    const llvm::SaveAndRestore<bool> Within(
        InSummary, InSummary || Iteration == CallStack::AnyIteration);

    const std::uint64_t FirstAccess = E.memory().tableLog().mark();
    Owner.runRegion(R, Header, std::move(Entering));
    for (Path &P : R.Repeating)
      E.tables().placeNewHandles(P.S);
    for (auto &[Order, Target] : Leaving)
      for (Path &P : Target.Waiting) {
        E.tables().placeNewHandles(P.S);
        Exits.push_back({Target.Block, std::move(P), Completed});
      }
    E.memory().tableLog().dropSince(FirstAccess);
    R.Exits = nullptr;
    LeftAtOnce |= Iteration == 0 && !Leaving.empty();
    llvm::append_range(ExitTests, R.Undecided);
    SeeksEnd |= R.SeeksEnd;
    return R;
  }

  /// The iterations left, judging by how fast an exit test closes in.
  static std::optional<std::uint64_t> remaining(const Region &Before,
                                                const Region &Now) {
    std::optional<std::uint64_t> Least;
    for (auto [Branch, Distance] : Now.Distances)
      if (std::uint64_t Earlier = Before.Distances.lookup(Branch);
          Earlier > Distance)
        Least = std::min(Least.value_or(Range::Max),
                         Distance / (Earlier - Distance));
    return Least;
  }

  bool hasCounter() const {
    return llvm::any_of(Header->phis(), [](const llvm::PHINode &Phi) {
      return Phi.getType()->isIntegerTy();
    });
  }

  /// Returns the paths that are still in the loop.
  Paths unroll(Paths Current) {
    const std::uint64_t FirstStep = E.budget().spent();
    const std::uint64_t PointerStores = E.tally().PointerStores;
    const std::uint64_t ForksBefore = E.tally().Forks;
    const llvm::SaveAndRestore<std::uint64_t> Ring(E.loopHints().Period, 0);
    const llvm::SaveAndRestore<bool> Phase(E.loopHints().TestsRemainder, false);
    Region Before;
    std::optional<std::uint64_t> LeftBefore;
    for (std::uint64_t Done = 1; !Current.empty() && !E.budget().exhausted();
         ++Done) {
      Previous = Current;
      Peeled = static_cast<std::int64_t>(Done);
      Region Now =
          pass(std::move(Current), static_cast<std::int32_t>(Done - 1));
      Current = std::move(Now.Repeating);

      const Allowance &Allowed =
          E.tally().Effects != EffectsBefore         ? ForGpuCalls
          : E.tally().PointerStores != PointerStores ? ForPointerStores
                                                     : ForNumbers;
      const std::optional<std::uint64_t> Left = remaining(Before, Now);
      const bool IsLong = llvm::any_of(Now.Distances, [&](const auto &Exit) {
        return Exit.second > most(Allowed.Iterations) * 16;
      });
      const bool Counted =
          Done == 1 ? !Now.Distances.empty() && !IsLong : Left.has_value();
      const std::uint64_t Total = Done + Left.value_or(1);
      const std::uint64_t Each = (E.budget().spent() - FirstStep) / Done;
      const std::uint64_t Steps =
          most(Allowed.Steps) >> (E.stack().enclosing().Loops - 1);
      const bool Cheap = Total <= (Left ? most(Allowed.Iterations)
                                        : most(Limit::UncountedPasses)) +
                                      1 &&
                         Each * Total <= Steps;
      // The search of a table may stop at any row, but ends with the table.
      const bool Searching = Now.SeeksSentinel && &Allowed == &ForNumbers;
      const bool Decided =
          Counted ||
          !((!Now.Undecided.empty() && !Searching) || IsLong || WaitsForThread);
      // A ring of buffers shows its faults only when a slot is used again.
      const bool GoingRound = &Allowed == &ForGpuCalls &&
                              Done <= E.loopHints().Period &&
                              Each * E.loopHints().Period <= Steps;
      // A walk along links that are all known, as in a lookup, is exact.
      const bool IsLongArray =
          Left > most(Limit::UnrolledNumberPasses) && LeftBefore == *Left + 1;
      const bool Walking = &Allowed != &ForGpuCalls && !WaitsForThread &&
                           E.tally().Forks == ForksBefore && !hasCounter() &&
                           !IsLongArray &&
                           Each * Done <= most(Limit::UnrolledPointerSteps);
      LeftBefore = Left;
      if (Done >= Allowed.Peeled && !(Cheap && Decided) && !GoingRound &&
          !Walking)
        break;
      Before = std::move(Now);
    }
    HasPhases = E.loopHints().TestsRemainder &&
                has(E.functions().traitsOf(L), Traits::Synchronizes);
    return Current;
  }

  /// A state at the header that covers every later iteration. There is one for
  /// each activity with which the loop comes round.
  struct Summary {
    Path Any;
    LoopSummary Loop;
    /// The number of the iteration that begins, and the variables that follow
    /// from it. Only a loop that calls CUDA or starts threads has them.
    Value Iteration;
    Counters InStep;
    /// `Any` has grown since the last pass from it.
    bool Stale = true;
    /// Where the latest pass from `Any` came back to the header, and the
    /// iterations that it had completed then.
    Paths After = {};
    Value Completed = {};
  };

  Summary &begin(const Path &First, const Value &Iteration, Counters InStep) {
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
  void extrapolate(const Path &P, bool Counts) {
    const std::size_t Twin = Owner.partnerOf(Previous, P);
    const Path &Earlier = Previous[Twin < Previous.size() ? Twin : 0];
    llvm::SmallVector<unsigned, 4> Phis;
    for (const llvm::PHINode &Phi : Header->phis())
      if (!Phi.use_empty())
        Phis.push_back(Owner.Body.Registers.lookup(&Phi));
    Summary &S =
        begin(P, {},
              Counts ? Counters(E.memory(), Earlier.S, Earlier.Registers, P.S,
                                P.Registers, Phis, Peeled)
                     : Counters());
    Join Both =
        Owner.join(S.Any, Earlier, Header, false, Join::Extrapolate, S.Loop);
    if (Counts)
      S.Iteration =
          Both.counter(Value::constant(Peeled), Value::constant(Peeled - 1));
  }

  bool isImpossible(const PathCondition &Path) {
    return E.pruner().check(&Path, {}, PathSolver::Aim::Refute) ==
           Feasibility::Impossible;
  }

  /// Widening keeps only what both paths spell alike. That work is pending only
  /// if an inner loop has any iterations may be plain on one of them, and on
  /// the other follow from how it was merged.
  void spellOutCommonTests(PathCondition &Kept, const PathCondition &New) {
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
  void absorb(Path P, const Summary &From) {
    // What the pass did to tables is in `Across`.
    P.S.Facts.set(From.Any.S.Facts.get<TableSpans>());
    llvm::SmallVector<const State *, 4> States;
    for (const Summary &S : Summaries)
      States.push_back(&S.Any.S);
    const std::size_t Index = E.paths().choosePartner(States, P.S);
    const bool IsNew = Index == Summaries.size();
    Summary &S =
        IsNew ? begin(P, From.Completed, From.InStep) : Summaries[Index];
    S.Stale |=
        S.InStep.dropStrays(E.memory(), P.S, P.Registers, From.Completed);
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
  Paths thoseGoingOn(Paths All) {
    if (All.size() > 1)
      llvm::erase_if(All, [&](const Path &P) {
        return (LeavesAtTop &&
                pass({P}, CallStack::AnyIteration, Region::HeaderTest)
                    .Repeating.empty()) ||
               (!P.S.gpu().pending().empty() && isImpossible(P.S.Path));
      });
    return All;
  }

  void runFrom(Summary &S, Region::Part Runs) {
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
    S.After =
        pass({Start}, CallStack::AnyIteration, Runs, S.Iteration).Repeating;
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

  void markStartOfSummary() {
    if (Enclosing &Around = E.stack().enclosing(); !Around.InLoopSummary)
      Around.SummaryBegan = E.values().mark();
  }

  /// Runs the body from each summary until none of them grows.
  void settle(Region::Part Runs) {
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
  bool beginsAlwaysAlike() const {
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

  void summarize(const Paths &First) {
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
  void runOnce(Paths Entering) {
    ++E.tally().Summaries;
    markStartOfSummary();
    for (Path &P : Entering)
      for (const llvm::PHINode &Phi : Header->phis())
        Owner.set(P, &Phi,
                  Arithmetic(E.values(), P.S.Path)
                      .map(Owner.get(P, &Phi), [&](const Value &V) {
                        return Value{Value::Affine, 1,
                                     V.isAddress() ? V.Base : 0,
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

  /// Whether the loop can really end after each number of iterations that its
  /// exits allow.
  bool checkExactness() {
    auto Mark = [&](bool Exact) {
      for (SymbolId S : IterationSymbols)
        E.coverage().markExact(S, Exact);
    };
    Mark(true);
    const bool Exact =
        !CutShort && llvm::all_of(ExitTests, [&](const Value &V) {
          return E.coverage().isExact(V);
        });
    Mark(Exact);
    return Exact;
  }

  /// Decides, for each exit, what the waits of all the iterations add up to.
  void settleWaits() {
    if (E.tally().Effects == EffectsBefore)
      return;
    const bool Exact = checkExactness();
    const bool Deferred = E.waits().deferredSince(FirstWait);
    const std::vector<TableWait> Sweeps = E.waits().sweepsSince(FirstWait);
    const bool Walks = SeeksEnd && Across && Across->alwaysWaits() &&
                       !(Exact && Across->knowsItsWaits());
    std::vector<Exit> Others;
    for (Exit &One : Exits) {
      State &S = One.Leaving.S;
      if (One.Iterations.defined())
        Across->extend(S, One.Iterations);
      if (One.Iterations.defined() && Exact && Sweeps.empty() && !Deferred)
        if (const auto Skipping =
                E.waits().skipsWaits(E.values(), S, FirstWait, Across->began()))
          Others.emplace_back(One).Leaving.S.Path = *Skipping;
      if (One.Iterations.defined() || !Exact || Deferred)
        E.waits().assumeWaitsMade(S, FirstWait, Sweeps);
      const bool AtEnd = llvm::is_contained(llvm::successors(Header), One.To);
      if (std::optional<State> Other =
              E.coverage().settle(S, Sweeps, {Exact, Walks && AtEnd}))
        Others.push_back(
            {One.To, {std::move(*Other), One.Leaving.Registers}, {}});
    }
    llvm::append_range(Exits, Others);
    if (E.stack().enclosing().Loops == 1)
      E.tables().waits().clear();
  }

  Frame &Owner;
  Engine &E;
  const llvm::Loop &L;
  const llvm::BasicBlock *Header;
  const bool WaitsForThread;
  const bool LeavesAtTop = L.isLoopExiting(Header) && !L.isLoopLatch(Header);
  /// The length of each log of waits when the loop began.
  const Waits::Mark FirstWait = E.waits().mark();
  const unsigned WaitsBefore = E.threads().current().Waits;
  /// The conditions of its exits that could go either way.
  llvm::SmallVector<Value, 4> ExitTests;
  bool SeeksEnd = false;
  /// Some path left in the first iteration.
  bool LeftAtOnce = false;
  std::vector<Synchronizer::PolledFlag> Polled;
  /// It may wait only in some iterations, as under `if (i % 16 == 15)`. A
  /// summary does not know which, so what one iteration leaves to the next is
  /// in doubt.
  bool HasPhases = false;
  /// Some iterations were not followed.
  bool CutShort = false;
  const std::uint64_t EffectsBefore = E.tally().Effects;
  std::vector<Exit> Exits;
  /// The iterations that ran one by one, and the paths before the last of them.
  std::int64_t Peeled = 0;
  Paths Previous;
  std::optional<Sweep> Across;
  llvm::SmallVector<SymbolId, 2> IterationSymbols;
  std::deque<Summary> Summaries;
};

void Frame::runLoop(Region &Outer, const llvm::Loop &L, Paths Entering) {
  ++E.stack().enclosing().Loops;
  std::vector<LoopRun::Exit> Exits = LoopRun(*this, L).run(std::move(Entering));
  --E.stack().enclosing().Loops;
  for (LoopRun::Exit &One : Exits)
    route(Outer, std::move(One.Leaving), One.To);
}

} // namespace umguard
