#include "passes/analysis/engine/PathMerger.h"

#include "passes/analysis/tables/Spans.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

/// The pieces of work that are pending in only one of the two.
static std::size_t workApart(const State &A, const State &B) {
  auto OnlyIn = [](const State &Mine, const State &Theirs) {
    return llvm::count_if(Mine.gpu().pending(), [&](const Work &W) {
      return !llvm::is_contained(Theirs.gpu().pending(), W);
    });
  };
  return OnlyIn(A, B) + OnlyIn(B, A);
}

std::size_t PathMerger::choosePartner(llvm::ArrayRef<const State *> Kept,
                                      const State &New) const {
  const Budget &Steps = Mem.values().budget();
  const std::size_t Room = most(
      Steps.spent() < Steps.total() / 4 ? Limit::Paths : Limit::PathsWhenShort);
  // A race depends on which kernel is pending, and not only on its stream. A
  // quarter of the room goes to that.
  const bool CompareKernels =
      Machine.Profile.ConcurrentAccess && Kept.size() < Room / 4;
  for (auto [Index, Candidate] : llvm::enumerate(Kept))
    if (mayMerge(*Candidate, New, CompareKernels))
      return Index;
  if (Kept.size() < Room)
    return Kept.size();
  const llvm::SmallVector<std::size_t, 32> Distances(llvm::map_range(
      Kept, [&](const State *S) { return workApart(*S, New); }));
  return llvm::min_element(Distances) - Distances.begin();
}

Join PathMerger::join(State &Into, const State &Other, Join::Mode How,
                      LoopSummary Loop) const {
  if (How != Join::Extrapolate)
    Audience.announce(&Observer::onJoin, Into, Other, How == Join::Widen);
  const TableSpans &Theirs = Other.Facts.get<TableSpans>();
  if (How != Join::Merge || Into.Facts.get<TableSpans>() == Theirs ||
      !mayMerge(Into, Other))
    return {Mem, Into, Other, How, Loop};
  TableSpans Mine = Into.Facts.get<TableSpans>();
  Join Both(Mem, Into, Other, How, Loop);
  const Value Side = Both.value(Value::constant(0), Value::constant(1));
  Mine.merge(Theirs, Value::symbol(Side.Symbol), {Mem.values(), Into.Path});
  Into.Facts.set(std::move(Mine));
  return Both;
}

void PathMerger::add(Outcomes &Into, Outcome New) const {
  llvm::SmallVector<const State *, 4> States;
  llvm::SmallVector<Outcome *, 4> Alike;
  for (Outcome &Kept : Into)
    if (Kept.Threw == New.Threw) {
      States.push_back(&Kept.After);
      Alike.push_back(&Kept);
    }
  const std::size_t Index = choosePartner(States, New.After);
  if (Index == Alike.size()) {
    Into.push_back(std::move(New));
    return;
  }
  Outcome &Kept = *Alike[Index];
  Kept.Result = join(Kept.After, New.After).value(Kept.Result, New.Result);
}

} // namespace umguard
