// Makes one state stand for two.

#ifndef UMGUARD_PASSES_ANALYSIS_JOIN_H
#define UMGUARD_PASSES_ANALYSIS_JOIN_H

#include "passes/analysis/Memory.h"

#include <map>

namespace umguard {

struct Machine;

/// Whether `A` and `B` agree on all that keeps paths apart.
bool mayMerge(const State &A, const State &B, bool CompareOrigins = false);

/// The most paths that are kept apart at one point.
std::size_t pathLimit(const Machine &M);

/// The index in `Kept` of the state that `New` should merge into, or the size
/// of `Kept` if it should stay apart.
std::size_t choosePartner(const Machine &M, llvm::ArrayRef<const State *> Kept,
                          const State &New);

/// Adds `New` to `Into`, merging where that loses little.
void addOutcome(Machine &M, Outcomes &Into, Outcome New);

/// Construction joins the states. Values held elsewhere, such as registers,
/// then go through `value`.
class Join {
public:
  enum Mode : std::uint8_t {
    /// Values that differ become a choice whose selector records which path
    /// was taken, so they stay correlated with each other and with the branch
    /// conditions.
    Merge,
    /// The other state is the iteration before. Numbers that have moved may
    /// move on in that direction.
    Extrapolate,
    /// The other state is an iteration later. Each step either drops a bound of
    /// a number, or adds one of the finitely many objects to a pointer, so
    /// repeating it ends.
    Widen,
  };

  /// `Summary` names the loop summary, for the last two modes.
  Join(Machine &M, State &Into, const State &Other, Mode How,
       std::uint32_t Summary = 0);

  Value value(const Value &Mine, const Value &Theirs);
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
  void joinSmears(Contents &Result, const Contents &Theirs);
  Value joinBytes(const Value &Mine, const Value &Theirs);
  Value packed(const Value &Mine, const Value &Theirs);
  Value gate(const Value &Mine, const Value &Theirs);
  Value generalize(const Value &Mine, const Value &Theirs);
  bool subsumes(const Value &Mine, const Value &Theirs) const;
  bool standsForAny(SymbolId S) const;
  SymbolId side();
  std::uint64_t shape(const Value &V, const PathCondition &Path) const;
  bool staysInStep(const Value &Mine, const Value &Theirs);
  SymbolId sharedSelector(const Value &Mine, const Value &Theirs,
                          llvm::ArrayRef<Value> Cases);

  Machine &M;
  ValueTable &Values;
  State &Into;
  const State &Other;
  const PathCondition MyPath;
  const Mode How;
  const std::uint32_t Summary;
  bool Changed = false;
  PathCondition::Difference Apart;
  /// 0 on my path and 1 on the other.
  SymbolId Side = 0;
  std::map<std::pair<SymbolId, SymbolId>, SymbolId> Selectors;
  llvm::SmallDenseMap<std::uint64_t, Value, 8> Gated;
  /// Pointers that lead into one object on each path, as the ends of a vector
  /// do, keep one selector.
  llvm::SmallDenseMap<std::uint64_t, SymbolId, 4> SelectorsByShape;
  /// For each selector of the summary, the shape of what came back for it.
  llvm::SmallDenseMap<SymbolId, std::uint64_t, 4> Returned;
  /// The numbers being joined lie on the heap.
  bool OnHeap = false;
};

} // namespace umguard

#endif
