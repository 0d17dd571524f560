// What the branches taken so far say about symbols.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_PATHCONDITION_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_PATHCONDITION_H

#include "passes/analysis/domain/PersistentMap.h"
#include "passes/analysis/domain/ValueTable.h"

namespace umguard {

/// A range for each symbol, and a few disjunctions. Inside `if (n > 3)`, the
/// range of `n` starts at 4. It over-approximates: a path is dropped only if
/// its conditions contradict each other.
class PathCondition {
public:
  explicit PathCondition(ValueTable &Values) : Values(&Values) {}

  /// The possible values of an integer, or offsets of an address.
  Range range(const Value &V) const;
  std::optional<std::int64_t> constant(const Value &V) const;
  /// Whether `V` is other than 0, if that is known.
  std::optional<bool> truth(const Value &V) const;

  /// The possible indices of `Values.alternatives(V)`.
  llvm::SmallVector<unsigned, 4> feasible(const Value &V) const;
  llvm::SmallVector<Value, 4> alternatives(const Value &V) const;

  /// Each returns false if the path has become impossible.
  [[nodiscard]] bool assume(const Value &V, const Range &Allowed);
  [[nodiscard]] bool assumeTruth(const Value &V, bool Truth);

  /// All that is known. A disjunction is a selector that may have any index.
  Guard constraints() const;
  /// The latest of the disjunctions that were dropped to save time.
  Guard olderDisjunctions() const;
  /// Whether every range of `Other` holds here too.
  bool implies(const PathCondition &Other) const;
  bool contradicts(const PathCondition &Other) const;

  /// What only this path knows, and what only the other does.
  struct Difference {
    Guard Mine, Theirs;
    /// What did not fit into those.
    Guard MoreOfMine, MoreOfTheirs;
  };
  /// Weakens this to hold on `Other` too. For `n > 3` and `n < 1`, the result
  /// allows both, and the difference is those two conditions.
  Difference join(const PathCondition &Other);
  /// The same, but drops each range that differs, so that repeating it ends.
  /// Returns whether this changed.
  bool widen(const PathCondition &Other);
  /// Remembers that some guard of `Selector` holds, which is how `a || b`
  /// outlives the join of its two paths.
  void requireSome(SymbolId Selector);
  /// Drops the oldest disjunctions, to leave room for those that will decide
  /// the next launch. Call it where no GPU work is pending.
  void forgetOldDisjunctions();

  /// Forgotten bytes read alike within one epoch. Starting another one gives
  /// them all new values, at no cost for each object.
  SymbolId epoch() const { return Epoch; }
  void beginEpoch() { Epoch = Values->freshSymbol(); }

private:
  Range rangeOf(SymbolId S, unsigned Depth) const;
  bool allows(const Guard &G, unsigned Depth) const;
  bool restrict(SymbolId S, const Range &Allowed, unsigned Depth);
  bool propagate(SymbolId S, const Range &Now, unsigned Depth);
  /// Whether the ranges alone make one of its cases true.
  bool settles(SymbolId Disjunction) const;
  bool restrictAll(llvm::ArrayRef<Constraint> All);
  bool contradictsEarlierTest(const Guard &Case) const;
  bool assumeChoice(const Value &V, const Range &Allowed);

  Range selectorRange(SymbolId S, Range Possible, unsigned Depth) const;
  Value truthOf(const Value &Choice) const;
  void set(SymbolId S, const Range &Now);

  ValueTable *Values;
  /// Changes whenever `Ranges` does, and so keys the cache of ranges.
  SymbolId Version = 0;
  SymbolId Epoch = 0;
  PersistentMap<Range> Ranges;
  llvm::SmallVector<SymbolId, 4> Disjunctions;
  /// Every disjunction that holds, for the solver.
  PersistentMap<bool> Required;
};

} // namespace umguard

#endif
