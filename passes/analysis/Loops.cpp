// Unrolls and summarises loops.

#include "passes/analysis/Frame.h"
#include "passes/analysis/FunctionBody.h"
#include "passes/analysis/Machine.h"
#include "passes/analysis/Threads.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {
namespace {

/// How far a loop is unrolled, by what its body does.
struct Allowance {
  /// Iterations that always run one by one. A second one shows what the first
  /// left pending.
  std::uint64_t Peeled;
  std::uint64_t Iterations;
  std::uint64_t Steps;
};
constexpr Allowance ForGpuCalls{2, 64, 150'000};
constexpr Allowance ForPointerStores{2, 64, 30'000};
constexpr Allowance ForNumbers{1, 16, 1'500};

/// For a loop without a counter, such as the walk of a list.
constexpr std::uint64_t MaxUncounted = 12;

/// Each level of nesting multiplies the passes, so deeper loops get just one.
constexpr unsigned MaxNesting = 7;
/// So do the loops of a call that cannot reach CUDA and has run this long.
constexpr std::uint64_t MaxHostOnlySteps = 150'000;
constexpr unsigned MaxWidenings = 24;
constexpr const char *Hurried =
    "not every iteration of this loop was followed, because half of the budget "
    "is spent; raise --budget";

} // namespace

class Frame::LoopRun {
public:
  LoopRun(Frame &Owner, const llvm::Loop &L)
      : Owner(Owner), M(Owner.M), L(L), Header(L.getHeader()),
        Waits(waitsForThread()) {}

  Agenda run(Paths Entering) {
    llvm::SmallVector<Work, 2> Pending;
    for (const Path &P : Entering)
      llvm::append_range(Pending, P.S.gpu().pending());

    if (M.LoopNesting > MaxNesting || isHurried() ||
        M.Steps - M.HostOnlySince.value_or(M.Steps) > MaxHostOnlySteps)
      runOnce(std::move(Entering));
    else if (Paths Rest = unroll(std::move(Entering)); !Rest.empty())
      summarize(Rest);

    for (auto &[Order, Exit] : Exits)
      for (Path &P : Exit.Waiting) {
        if (Inexact)
          assumeAllAwaited(P.S, Pending);
        if (Waits)
          receiveSignal(M, P.S);
        if (CutShort && M.Effects != EffectsBefore)
          P.S.editGpu().doubt([](const Work &) { return true; });
      }
    // All its passes and exits make one wait between them.
    unsigned &Count = M.Threads.current().Waits;
    Count = std::min(Count, WaitsBefore + 1);
    return std::move(Exits);
  }

private:
  /// The second half of the budget is for getting to the end of the program.
  bool isHurried() const { return M.Steps > M.Options.Budget / 2; }

  std::uint32_t newSummaryId() {
    M.LoopPasses.push_back(0);
    return M.LoopPasses.size() - 1;
  }

  bool waitsForThread() {
    if (!has(M.Code.anywhere(), Traits::Concurrent) ||
        M.Threads.Worker != ThreadTable::Turn::None)
      return false;
    auto [Known, Added] = Owner.Body.Waiting.try_emplace(&L, false);
    if (Added) {
      Traits All = Traits::None;
      for (const llvm::BasicBlock *Block : L.blocks())
        for (const llvm::Instruction &I : *Block)
          All |= M.Code.traitsOf(I);
      Known->second = !has(All, Traits::Launches) &&
                      (has(All, Traits::Waits) ||
                       (has(All, Traits::Sleeps) && has(All, Traits::Locks)));
    }
    return Known->second;
  }

  Region pass(Paths Entering, std::int32_t Iteration,
              Region::Part Runs = Region::Whole) {
    Region R;
    R.Loop = &L;
    R.Runs = Runs;
    R.OpenExits = Waits && Iteration == CallStack::AnyIteration;
    R.Exits = &Exits;
    M.Stack.moveTo(&Header->front());
    const CallStack::Scope Inside(M.Stack, Iteration);
    const llvm::SaveAndRestore<bool> Within(
        M.Summarizing, M.Summarizing || Iteration == CallStack::AnyIteration);

    Owner.runRegion(R, Header, std::move(Entering));
    Inexact |= R.Undecided;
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
    const std::uint64_t FirstStep = M.Steps;
    const std::uint64_t PointerStores = M.PointerStores;
    const llvm::SaveAndRestore<std::uint64_t> Ring(M.Period, 0);
    Region Before;
    for (std::uint64_t Done = 1; !Current.empty() && !M.exhausted(); ++Done) {
      Previous = Current;
      Region Now =
          pass(std::move(Current), static_cast<std::int32_t>(Done - 1));
      Current = std::move(Now.Repeating);

      const Allowance &Limit = M.Effects != EffectsBefore ? ForGpuCalls
                               : M.PointerStores != PointerStores
                                   ? ForPointerStores
                                   : ForNumbers;
      const std::optional<std::uint64_t> Left = remaining(Before, Now);
      const bool Far = llvm::any_of(Now.Distances, [&](const auto &Exit) {
        return Exit.second > Limit.Iterations * 16;
      });
      const bool Counted =
          Done == 1 ? !Now.Distances.empty() && !Far : Left.has_value();
      const std::uint64_t Total = Done + Left.value_or(1);
      const std::uint64_t Each = (M.Steps - FirstStep) / Done;
      const std::uint64_t Steps = Limit.Steps >> (M.LoopNesting - 1);
      const bool Cheap =
          Total <= (Left ? Limit.Iterations : MaxUncounted) + 1 &&
          Each * Total <= Steps;
      // The search of a table may stop at any row, but ends with the table.
      const bool Searching = Now.SeeksSentinel && &Limit == &ForNumbers;
      const bool Decided =
          Counted || !((Now.Undecided && !Searching) || Far || Waits);
      // A ring of buffers shows its faults when it comes round.
      const bool Circling = &Limit == &ForGpuCalls && Done <= M.Period &&
                            Each * M.Period <= Steps;
      if (Done >= Limit.Peeled && !(Cheap && Decided) && !Circling)
        break;
      Before = std::move(Now);
    }
    return Current;
  }

  struct Summary {
    Path Any;
    std::uint32_t Id;
    bool Stale = true;
    /// Where the latest pass from `Any` came back to the header.
    Paths After = {};
  };

  Summary &begin(const Path &First) {
    Summary &New = Summaries.emplace_back(Summary{First, newSummaryId()});
    M.Trace.beginLoop(New.Any.S);
    return New;
  }

  void absorb(const Path &P) {
    llvm::SmallVector<const State *, 4> States;
    for (const Summary &S : Summaries)
      States.push_back(&S.Any.S);
    const std::size_t Index = choosePartner(M, States, P.S);
    if (Index == Summaries.size()) {
      begin(P);
      return;
    }
    Summary &S = Summaries[Index];
    S.Stale |= Owner.join(S.Any, P, Header, false, Join::Widen, S.Id);
  }

  void summarize(const Paths &First) {
    Inexact = true;
    for (const Path &P : First) {
      Summary &S = begin(P);
      const std::size_t Twin = Owner.partnerOf(Previous, P);
      Owner.join(S.Any, Previous[Twin < Previous.size() ? Twin : 0], Header,
                 false, Join::Extrapolate, S.Id);
    }
    // Widening forgets how the counter relates to its bound. Leaving from the
    // states before it keeps what the last iteration did, as in
    // `if (i == n - 1) sync();`.
    const bool LeavesAtTop = L.isLoopExiting(Header) && !L.isLoopLatch(Header);
    while (!M.exhausted()) {
      auto Next =
          llvm::find_if(Summaries, [](const Summary &S) { return S.Stale; });
      if (Next == Summaries.end())
        break;
      Summary &S = *Next;
      S.Stale = false;
      if (++M.LoopPasses[S.Id] > (isHurried() ? 1 : MaxWidenings)) {
        CutShort = true;
        M.Stack.moveTo(&Header->front());
        M.giveUp(isHurried() ? Hurried
                             : "the summary of this loop did not settle");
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
                  Arithmetic(M.Values, P.S.Path)
                      .map(Owner.get(P, &Phi), [&](const Value &V) {
                        return Value{Value::Affine, 1,
                                     V.isAddress() ? V.Base : 0,
                                     M.Values.freshSymbol(), 0};
                      }));
    CutShort = true;
    Paths After = pass(Entering, CallStack::AnyIteration).Repeating;
    for (Path &P : After)
      Owner.join(P, Entering.front(), Header, false, Join::Extrapolate,
                 newSummaryId());
    M.Stack.moveTo(&Header->front());
    if (M.Effects != EffectsBefore && M.LoopNesting <= MaxNesting + 1)
      M.giveUp(isHurried() ? Hurried
                           : "this loop is nested too deeply to follow GPU "
                             "work from one iteration into the next");
    if (L.isLoopExiting(Header) && !L.isLoopLatch(Header))
      pass(std::move(After), CallStack::AnyIteration, Region::HeaderExits);
  }

  /// Whether the loop waited for several streams from the place that created
  /// `S`.
  bool sweptSiblingsOf(const Stream &S) const {
    auto Source = [&](const Stream &Made) {
      return M.Stack.callPath(M.Mem.info(objectOf(Made)).Origin);
    };
    HandleId Seen = 0;
    for (const Stream &Other :
         llvm::drop_begin(M.AwaitedStreams, FirstStream)) {
      if (!objectOf(S) || Source(Other) != Source(S))
        continue;
      if (Seen && Seen != Other.Id)
        return true;
      Seen = Other.Id;
    }
    return false;
  }

  /// A loop that waits for streams or threads, and whose trip count is not
  /// known, is taken to get to every one that it can.
  void assumeAllAwaited(State &S, llvm::ArrayRef<Work> PendingAtEntry) {
    const auto Awaited = llvm::ArrayRef(M.Awaited).drop_front(FirstWait);
    auto IsAwaited = [&](const Work &W) {
      return (llvm::is_contained(Awaited, std::pair(W.Tag, W.On.Id)) ||
              sweptSiblingsOf(W.On)) &&
             llvm::any_of(PendingAtEntry, [&](const Work &Earlier) {
               return Earlier.Tag == W.Tag && Earlier.On == W.On;
             });
    };
    if (llvm::any_of(S.gpu().pending(), IsAwaited))
      S.editGpu().assumeComplete(IsAwaited);
    for (ThreadId T : llvm::drop_begin(M.Threads.Joined, FirstJoin))
      if (llvm::is_contained(S.Now->Running, T))
        llvm::erase(S.Now.edit().Running, T);
  }

  Frame &Owner;
  Machine &M;
  const llvm::Loop &L;
  const llvm::BasicBlock *Header;
  const bool Waits;
  /// The length of each log of waits when the loop began.
  const std::size_t FirstWait = M.Awaited.size();
  const std::size_t FirstStream = M.AwaitedStreams.size();
  const std::size_t FirstJoin = M.Threads.Joined.size();
  const unsigned WaitsBefore = M.Threads.current().Waits;
  /// Some path may have left earlier or later than it really does.
  bool Inexact = false;
  /// Some iterations were not followed.
  bool CutShort = false;
  const std::uint64_t EffectsBefore = M.Effects;
  Agenda Exits;
  Paths Previous;
  std::deque<Summary> Summaries;
};

void Frame::runLoop(Region &Outer, const llvm::Loop &L, Paths Entering) {
  ++M.LoopNesting;
  Agenda Exits = LoopRun(*this, L).run(std::move(Entering));
  --M.LoopNesting;
  for (auto &[Order, Exit] : Exits)
    for (Path &P : Exit.Waiting)
      route(Outer, std::move(P), Exit.Block);
}

} // namespace umguard
