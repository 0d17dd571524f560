// Joins and widens: makes one state stand for two.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_JOIN_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_JOIN_H

#include "passes/analysis/domain/Memory.h"

#include <map>

namespace umguard {

/// The fixed-point iteration of one loop.
struct LoopSummary {
  /// Marks the symbols that stand for the values of any of its iterations.
  std::uint32_t Id = 0;
  unsigned Passes = 0;
  /// What it makes of numbers is loose, as they may follow the loop's GPU work.
  bool Loosens = false;
};

/// Construction makes `Into` cover `Other` too. Values held elsewhere, such as
/// registers, then go through `value`.
class Join {
public:
  enum Mode : std::uint8_t {
    /// Values that differ become a choice whose selector records which path
    /// was taken, so they stay correlated with each other and with the branch
    /// conditions.
    Merge,
    /// The other state is the iteration before. Numbers that have moved may
    /// move on in that direction: after 1 and then 2, a counter is at least 2.
    Extrapolate,
    /// The other state is an iteration later. Each step either drops a bound of
    /// a number, or adds one of the finitely many objects to a pointer, so
    /// repeating it ends.
    Widen,
  };

  /// `Loop` is for the last two modes.
  Join(Memory &Mem, State &Into, const State &Other, Mode How,
       LoopSummary Loop = {});

  Value value(const Value &Mine, const Value &Theirs);
  /// The same for the number of the iteration, which is never loose.
  Value counter(const Value &Mine, const Value &Theirs);
  /// For `Widen`: whether the other state added anything.
  bool changed() const { return Changed; }

private:
  void joinActivity();
  void joinObject(ObjectId Id, const ObjectState &Theirs);
  void joinLifetime(ObjectId Id, const Shared<ObjectState> &Mine,
                    const Shared<ObjectState> &Theirs);
  void joinCells(Contents &Result, const Contents &Mine,
                 const Contents &Theirs);
  Contents withSettledLayout(const Contents &Mine, const Contents &Theirs);
  void joinWeakCells(Contents &Result, const Contents &Theirs);
  Value joinBytes(const Value &Mine, const Value &Theirs);
  Value joinAggregates(const Value &Mine, const Value &Theirs);
  /// A choice between the two that records which path each comes from.
  Value gate(const Value &Mine, const Value &Theirs);
  /// One progression for each object that either leads to.
  Value generalize(const Value &Mine, const Value &Theirs);
  std::ptrdiff_t appearance(ObjectId Target, const Value &Mine,
                            const Value &Theirs) const;
  void noteAccumulation(const Value &Mine, const Value &Theirs);
  bool subsumes(const Value &Mine, const Value &Theirs) const;
  /// Whether `S` stands for the value in any iteration of this loop.
  bool standsForAny(SymbolId S) const;
  /// The selector that is 0 on my path and 1 on the other.
  SymbolId side();
  std::uint64_t shape(const Value &V, const PathCondition &Path,
                      llvm::ArrayRef<Value> Cases) const;
  /// Whether the choices that share the selector of `Mine` still vary together
  /// after an iteration.
  bool staysInStep(const Value &Mine, const Value &Theirs);
  SymbolId sharedSelector(const Value &Mine, const Value &Theirs,
                          llvm::ArrayRef<Value> Cases);

  Memory &Mem;
  ValueTable &Values;
  State &Into;
  const State &Other;
  const PathCondition MyPath;
  const Mode How;
  LoopSummary Loop;
  bool Changed = false;
  PathCondition::Difference Apart;
  SymbolId Side = 0;
  std::map<std::pair<SymbolId, SymbolId>, SymbolId> Selectors;
  llvm::SmallDenseMap<std::uint64_t, Value, 8> Gated;
  /// Pointers that lead into one object on each path, as the ends of a vector
  /// do, keep one selector.
  llvm::SmallDenseMap<std::uint64_t, SymbolId, 4> SelectorsByShape;
  /// For each selector of the summary, the shape of what came back for it.
  llvm::SmallDenseMap<SymbolId, std::uint64_t, 4> Returned;
  /// The numbers being joined lie on the heap, where widening forgets them.
  bool OnHeap = false;
};

} // namespace umguard

#endif
