// Unrolls and summarises loops.

#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/Frame.h"
#include "passes/analysis/engine/UnknownCalls.h"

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

  Agenda run(Paths Entering) {
    llvm::SmallVector<Work, 2> Pending;
    for (const Path &P : Entering)
      llvm::append_range(Pending, P.S.gpu().pending());

    const llvm::SaveAndRestore<llvm::ArrayRef<Work>> AtEntry(
        E.stack().enclosing().PendingAtLoop, Pending);
    if (getsOnePass(Entering))
      runOnce(std::move(Entering));
    else if (Paths Rest = unroll(std::move(Entering)); !Rest.empty())
      summarize(Rest);

    for (auto &[Order, Exit] : Exits)
      for (Path &P : Exit.Waiting) {
        if (TripCountUnknown || E.waits().deferredSince(FirstWait))
          assumeAllAwaited(P.S, Pending);
        if (WaitsForThread)
          E.synchronizer().receiveSignal(P.S);
        if (CutShort && E.tally().Effects != EffectsBefore)
          P.S.editGpu().doubtAll();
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

  Region pass(Paths Entering, std::int32_t Iteration,
              Region::Part Runs = Region::Whole) {
    Region R;
    R.Loop = &L;
    R.Runs = Runs;
    R.OpenExits = WaitsForThread && Iteration == CallStack::AnyIteration;
    R.Exits = &Exits;
    E.stack().moveTo(&Header->front());
    const CallStack::Scope Inside(E.stack(), Iteration);
    bool &InSummary = E.stack().enclosing().InLoopSummary;
    const llvm::SaveAndRestore<bool> Within(
        InSummary, InSummary || Iteration == CallStack::AnyIteration);

    Owner.runRegion(R, Header, std::move(Entering));
    TripCountUnknown |= R.Undecided;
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

  /// Returns the paths that are still in the loop.
  Paths unroll(Paths Current) {
    const std::uint64_t FirstStep = E.budget().spent();
    const std::uint64_t PointerStores = E.tally().PointerStores;
    const llvm::SaveAndRestore<std::uint64_t> Ring(E.loopHints().Period, 0);
    Region Before;
    for (std::uint64_t Done = 1; !Current.empty() && !E.budget().exhausted();
         ++Done) {
      Previous = Current;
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
      const bool Decided = Counted || !((Now.Undecided && !Searching) ||
                                        IsLong || WaitsForThread);
      // A ring of buffers shows its faults only when a slot is used again.
      const bool GoingRound = &Allowed == &ForGpuCalls &&
                              Done <= E.loopHints().Period &&
                              Each * E.loopHints().Period <= Steps;
      if (Done >= Allowed.Peeled && !(Cheap && Decided) && !GoingRound)
        break;
      Before = std::move(Now);
    }
    return Current;
  }

  /// A state at the header that covers every later iteration. There is one for
  /// each activity with which the loop comes round.
  struct Summary {
    Path Any;
    LoopSummary Loop;
    /// `Any` has grown since the last pass from it.
    bool Stale = true;
    /// Where the latest pass from `Any` came back to the header.
    Paths After = {};
  };

  Summary &begin(const Path &First) {
    Summary &New = Summaries.emplace_back(
        Summary{First, LoopSummary{E.values().freshSymbol()}});
    New.Any.S.FreedChoice = {};
    E.observers().announce(&Observer::onLoopSummary, New.Any.S);
    return New;
  }

  /// Widens a summary to cover `P`, or begins a new one.
  void absorb(const Path &P) {
    llvm::SmallVector<const State *, 4> States;
    for (const Summary &S : Summaries)
      States.push_back(&S.Any.S);
    const std::size_t Index = E.paths().choosePartner(States, P.S);
    if (Index == Summaries.size()) {
      begin(P);
      return;
    }
    Summary &S = Summaries[Index];
    S.Stale |= Owner.join(S.Any, P, Header, false, Join::Widen, S.Loop);
  }

  /// Runs the body from each summary until none of them grows.
  void summarize(const Paths &First) {
    TripCountUnknown = true;
    for (const Path &P : First) {
      Summary &S = begin(P);
      const std::size_t Twin = Owner.partnerOf(Previous, P);
      Owner.join(S.Any, Previous[Twin < Previous.size() ? Twin : 0], Header,
                 false, Join::Extrapolate, S.Loop);
    }
    // Widening forgets how the counter relates to its bound. Leaving from the
    // states before it keeps what the last iteration did, as in
    // `if (i == n - 1) sync();`.
    const bool LeavesAtTop = L.isLoopExiting(Header) && !L.isLoopLatch(Header);
    while (!E.budget().exhausted()) {
      auto Next =
          llvm::find_if(Summaries, [](const Summary &S) { return S.Stale; });
      if (Next == Summaries.end())
        break;
      Summary &S = *Next;
      S.Stale = false;
      if (++S.Loop.Passes > (isShortOfBudget() ? 1 : most(Limit::Widenings))) {
        CutShort = true;
        reportCut(Limit::Widenings);
        continue;
      }
      S.After = pass({S.Any}, CallStack::AnyIteration,
                     LeavesAtTop ? Region::AllButHeaderExits : Region::Whole)
                    .Repeating;
      for (const Path &P : S.After)
        absorb(P);
    }
    if (!LeavesAtTop)
      return;
    pass(First, CallStack::AnyIteration, Region::HeaderExits);
    for (Summary &S : Summaries)
      pass(std::move(S.After), CallStack::AnyIteration, Region::HeaderExits);
  }

  /// One pass, with the loop's own variables unknown.
  void runOnce(Paths Entering) {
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
    if (L.isLoopExiting(Header) && !L.isLoopLatch(Header))
      pass(std::move(After), CallStack::AnyIteration, Region::HeaderExits);
  }

  /// A loop that waits for streams or threads, and whose trip count is not
  /// known, is taken to get to every one that it can.
  void assumeAllAwaited(State &S, llvm::ArrayRef<Work> PendingAtEntry) {
    E.waits().completeLoop(S, FirstWait, PendingAtEntry);
    for (ThreadId T : E.synchronizer().joined().drop_front(FirstJoin))
      if (llvm::is_contained(S.Now->Running, T))
        llvm::erase(S.Now.edit().Running, T);
  }

  Frame &Owner;
  Engine &E;
  const llvm::Loop &L;
  const llvm::BasicBlock *Header;
  const bool WaitsForThread;
  /// The length of each log of waits when the loop began.
  const Waits::Mark FirstWait = E.waits().mark();
  const std::size_t FirstJoin = E.synchronizer().joined().size();
  const unsigned WaitsBefore = E.threads().current().Waits;
  /// Some path may have left earlier or later than it really does.
  bool TripCountUnknown = false;
  /// Some iterations were not followed.
  bool CutShort = false;
  const std::uint64_t EffectsBefore = E.tally().Effects;
  Agenda Exits;
  Paths Previous;
  std::deque<Summary> Summaries;
};

void Frame::runLoop(Region &Outer, const llvm::Loop &L, Paths Entering) {
  ++E.stack().enclosing().Loops;
  Agenda Exits = LoopRun(*this, L).run(std::move(Entering));
  --E.stack().enclosing().Loops;
  for (auto &[Order, Exit] : Exits)
    for (Path &P : Exit.Waiting)
      route(Outer, std::move(P), Exit.Block);
}

} // namespace umguard
