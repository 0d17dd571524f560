#include "passes/footprint/ThreadSearch.h"

#include "passes/limits/Limits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Operator.h"

#include <numeric>

using namespace llvm;

namespace umguard::footprint {

/// Those around the access, and those that it takes its address out of, as it
/// does in `if (found) { out[i] = 1; break; }`.
void ThreadSearch::findLoops(const Access &A) {
  const Indexing &Index = Code.Index;
  SetVector<const Value *> Slice;
  Slice.insert(A.At);
  Slice.insert(A.Address);
  Loops.clear();
  for (std::size_t Next = 0; Next < Slice.size(); ++Next) {
    const auto *I = dyn_cast<Instruction>(Slice[Next]);
    if (!I || (I != A.At && Code.Flow.isLoaded(I) && !isa<GEPOperator>(I)))
      continue;
    for (const Loop *L = Index.Loops.getLoopFor(I->getParent()); L;
         L = L->getParentLoop())
      if (!is_contained(Loops, L) &&
          Index.Dominators.dominates(L->getHeader(), A.At->getParent()))
        Loops.push_back(L);
    if (I != A.At)
      Slice.insert(I->value_op_begin(), I->value_op_end());
  }
  sort(Loops, [&](const Loop *X, const Loop *Y) {
    return Index.Dominators.properlyDominates(X->getHeader(), Y->getHeader());
  });
}

Touches ThreadSearch::touches(const Access &A) {
  if (!A.Size || !A.Address->getType()->isPointerTy())
    return Touches::Undecided;
  Fuel += std::exchange(Spared, 0);
  Sought = &A;
  findLoops(A);
  Group All;
  for (const Interval &Size :
       ArrayRef(Question.Inputs).take_front(FirstLoopCoordinate))
    All.push_back({0, std::min<std::int64_t>(Size.High, INT32_MAX) - 1});
  if (any_of(All, [](const Interval &Axis) { return Axis.High < 0; }))
    return Touches::Never;
  All.append(Loops.size(), {0, INT32_MAX});

  Touches Best = Touches::Never;
  for (std::vector<Group> Work{All}; !Work.empty();) {
    if (Fuel == 0)
      return std::max(Best, Touches::Undecided);
    --Fuel;
    Threads = std::move(Work.back());
    Work.pop_back();
    const Verdict Found = enterLoop(0, Iterations());
    if (Found.Is > Touches::Undecided)
      return Found.Is;
    if (Found.Is == Touches::Never)
      continue;
    const Interval Whole = Found.Widest ? Threads[*Found.Widest] : Interval();
    if (Whole.Low == Whole.High) {
      // Only a thread that surely makes the access could improve on this, and
      // the search for one is not worth much.
      if (std::exchange(Best, Touches::Undecided) == Touches::Never) {
        Spared = Fuel - (Fuel / 32);
        Fuel -= Spared;
      }
      continue;
    }
    const std::int64_t Middle = std::midpoint(Whole.Low, Whole.High);
    Work.emplace_back(Threads)[*Found.Widest].Low = Middle + 1;
    Work.emplace_back(Threads)[*Found.Widest].High = Middle;
  }
  return Best;
}

/// Whether each iteration of `L` adds the same to `Phi`.
bool ThreadSearch::isCounter(const PHINode &Phi, const Loop &L) const {
  return Phi.getType()->isIntOrPtrTy() &&
         Code.Index.valueOf(&Phi).termsWith([&](Symbol S) {
           return Code.Index.Symbols[S].Source == L.getHeader();
         }) != 0;
}

/// A loop with a counter has a coordinate. Any other is followed step by step.
ThreadSearch::Verdict ThreadSearch::enterLoop(unsigned Level,
                                              const Iterations &Outer) {
  if (Level == Loops.size())
    return judge(Outer);
  const Loop &L = *Loops[Level];
  if (!L.getLoopLatch() ||
      none_of(L.getHeader()->phis(),
              [&](const PHINode &Phi) { return isCounter(Phi, L); }))
    return step(Level, Outer);

  const Interval Passes = Threads[FirstLoopCoordinate + Level];
  if (Passes.Low > 0 && endsIn(Level, Outer, {0, Passes.Low - 1}))
    return {};
  Iterations Within = count(Level, Outer, Passes);
  if (Passes.High > 0)
    Within.Running[&L] = goesOn(Level, Outer, {0, Passes.High - 1});
  // The first iteration runs even if no other does.
  if (Passes.Low == 0 && Within.Running[&L].Is == Arrival::None)
    Within.Running[&L] = {Arrival::Unsure, FirstLoopCoordinate + Level};
  return enterLoop(Level + 1, Within);
}

Arrival ThreadSearch::goesOn(unsigned Level, const Iterations &Outer,
                             Interval Passes) {
  const Loop &L = *Loops[Level];
  const Iterations Within = count(Level, Outer, Passes);
  return evaluator(Within).along(L.getLoopLatch(), L.getHeader());
}

/// Whether every thread leaves the loop in one of `Passes`. The last shows that
/// for a test like `i < n`, but `i != n` fails only once.
bool ThreadSearch::endsIn(unsigned Level, const Iterations &Outer,
                          Interval Passes) {
  if (goesOn(Level, Outer, {Passes.High, Passes.High}).Is == Arrival::None)
    return true;
  auto IsOpen = [&](Interval Part) {
    return goesOn(Level, Outer, Part).Is <= Arrival::Unsure;
  };
  if (!IsOpen(Passes))
    return false;
  while (Passes.Low < Passes.High)
    if (const std::int64_t Middle = std::midpoint(Passes.Low, Passes.High);
        IsOpen({Passes.Low, Middle}))
      Passes.High = Middle;
    else
      Passes.Low = Middle + 1;
  return goesOn(Level, Outer, Passes).Is == Arrival::None;
}

/// Enters the iterations `Passes` of a loop with a counter.
Iterations ThreadSearch::count(unsigned Level, const Iterations &Outer,
                               Interval Passes) {
  const Loop &L = *Loops[Level];
  ThreadValues Before = evaluator(Outer);
  Iterations Within = Outer;
  Within.Running[&L] = {};
  // From 0, a counter's next value is its step.
  Iterations AtZero = Within;
  for (const PHINode &Phi : L.getHeader()->phis())
    if (isCounter(Phi, L))
      AtZero.Phis.try_emplace(
          &Phi, numbersIn({}, Before.unknown(Phi).Range.getBitWidth()));
  ThreadValues Steps = evaluator(AtZero);

  Numbers Count = numbersIn(Passes, 64);
  if (!Count.isExact())
    Count.Widest = FirstLoopCoordinate + Level;
  for (const PHINode &Phi : L.getHeader()->phis()) {
    Numbers Now = Before.merged(
        Phi, [&](const BasicBlock *From) { return !L.contains(From); });
    const unsigned Bits = Now.Range.getBitWidth();
    if (AtZero.Phis.contains(&Phi)) {
      const Numbers Step = resized(
          Steps.valueOf(Phi.getIncomingValueForBlock(L.getLoopLatch())), 64);
      Numbers Wide = combine(Instruction::Add, resized(Now, 64),
                             combine(Instruction::Mul, Step, Count));
      // A counter is taken not to overflow.
      Wide.Range = Wide.Range.intersectWith(
          ConstantRange::getFull(Bits).sextOrTrunc(64), ConstantRange::Signed);
      Wide.In = Now.In;
      Wide.Range = Wide.Range.sextOrTrunc(Bits);
      Now = Wide;
    } else if (Passes.High > 0) {
      Now = Before.unknown(Phi);
      if (Passes.Low == 0)
        Now.Widest = Count.Widest;
    }
    Within.Phis.try_emplace(&Phi, std::move(Now));
  }
  return Within;
}

/// Each edge back to the header makes another iteration. A recursion has
/// several such edges, and so its iterations form a tree.
ThreadSearch::Verdict ThreadSearch::step(unsigned Level,
                                         const Iterations &Outer) {
  const Loop &L = *Loops[Level];
  std::vector<Iterations> Work;
  std::vector<SmallVector<Numbers, 4>> Seen;
  auto Add = [&](ThreadValues &Before, Arrival Runs,
                 function_ref<bool(const BasicBlock *)> From) {
    SmallVector<Numbers, 4> Phis;
    for (const PHINode &Phi : L.getHeader()->phis())
      Phis.push_back(Before.merged(Phi, From));
    if (is_contained(Seen, Phis))
      return;
    Iterations &Next = Work.emplace_back(Outer);
    Next.Running[&L] = Runs;
    for (auto [Phi, Now] : zip(L.getHeader()->phis(), Phis))
      Next.Phis.try_emplace(&Phi, Now);
    Seen.push_back(std::move(Phis));
  };
  ThreadValues Outside = evaluator(Outer);
  Add(Outside, {}, [&](const BasicBlock *From) { return !L.contains(From); });

  Verdict Best;
  while (!Work.empty()) {
    if (Fuel == 0 || Seen.size() > most(Limit::ProbeIterations))
      return {Touches::Undecided};
    const Iterations Within = std::move(Work.back());
    Work.pop_back();
    const Verdict Found = enterLoop(Level + 1, Within);
    if (Found.Is > Touches::Undecided || Found.Widest)
      return Found;
    Best.Is = std::max(Best.Is, Found.Is);
    ThreadValues Inside = evaluator(Within);
    SmallVector<BasicBlock *> Latches;
    L.getLoopLatches(Latches);
    for (const BasicBlock *Latch : Latches) {
      const Arrival Runs = Inside.along(Latch, L.getHeader());
      if (Runs.Is == Arrival::Unsure && Runs.Widest)
        return {Touches::Undecided, Runs.Widest};
      if (Runs.Is != Arrival::None)
        Add(Inside, Runs,
            [&](const BasicBlock *From) { return From == Latch; });
    }
  }
  return Best;
}

bool ThreadSearch::isWanted(RegionId Id) const {
  const Region &Memory = Code.Index.Pointers.region(Id);
  return Question.Pointer
             ? Memory.Is == Region::External && Memory.Path == *Question.Pointer
             : Memory.Is == Region::Unknown;
}

ThreadSearch::Verdict ThreadSearch::judge(const Iterations &Within) {
  ThreadValues Now = evaluator(Within);
  const Numbers Address = Now.valueOf(Sought->Address);
  const Numbers Size = Now.valueOf(Sought->Size);
  if ((Address.In && !isWanted(*Address.In)) || Size.Range.isEmptySet())
    return {};
  const auto Longest = static_cast<std::int64_t>(
      Size.Range.getUnsignedMax().getLimitedValue(MaxOffset));
  // The addresses from which an access of `Length` bytes meets those asked
  // about.
  auto Meeting = [&](std::int64_t Length) {
    auto Bounded = [](std::int64_t N) {
      return std::clamp(N, -MaxOffset, MaxOffset);
    };
    return numbersIn(
               {Bounded(Question.Starts.Low) - Length + 1,
                Bounded(Question.Starts.High) + Bounded(Question.Size) - 1},
               64)
        .Range;
  };
  if (Longest == 0 ||
      Address.Range.intersectWith(Meeting(Longest)).isEmptySet() ||
      !overlap(Address.Steps, Longest, pattern(Question.Phase, Question.Stride),
               std::min(Question.Size, MaxOffset)))
    return {};
  const Arrival Made = Now.at(Sought->At->getParent());
  if (Made.Is == Arrival::None)
    return {};

  const bool Hits = Address.isExact() && Size.isExact();
  if (Made.Is == Arrival::Unsure || !Address.In || (!Hits && !Address.ByData))
    return {Touches::Undecided, Address.Widest ? Address.Widest
                                : Made.Widest  ? Made.Widest
                                               : Size.Widest};
  // Counters that are updated atomically are there for the data to pick from.
  return {Hits || Sought->At->isAtomic() ? Touches::Surely : Touches::ByData};
}

} // namespace umguard::footprint
