// Turns what one iteration does to a table into what the whole loop does.

#ifndef UMGUARD_PASSES_ANALYSIS_TABLES_SWEEP_H
#define UMGUARD_PASSES_ANALYSIS_TABLES_SWEEP_H

#include "passes/analysis/tables/HandleTables.h"

namespace umguard {

/// A pass of a summarised loop waits for the element at `8 * k`, say, where `k`
/// counts the iterations. A path that leaves after `n` of them has then waited
/// for a span of the table.
class Sweep {
public:
  /// `Peeled` iterations have run one by one.
  Sweep(ValueTable &Values, const HandleTables &Tables, std::int64_t Peeled);

  /// What a pass completes. Such work does not pile up from one iteration to
  /// the next, so only that of the last one is left.
  struct Completes {
    bool GpuWork = false;
    bool Threads = false;
  };
  /// Learns from a pass that led from `Before` to `After`, as iteration number
  /// `Iteration`.
  void learn(const State &Before, State &After, const Value &Iteration,
             Completes Done);
  /// Gives a path that has left after `Iterations` all that those did.
  void extend(State &S, const Value &Iterations) const;
  /// Names the number of iterations on all exits, so that they have equal
  /// spans.
  SymbolId total() const { return Total; }
  ValueTable::Mark began() const { return Began; }
  /// Whether every iteration waits for an element of something, and whether it
  /// is known for which.
  bool alwaysWaits() const { return AlwaysWaits.value_or(false); }
  bool knowsItsWaits() const;

private:
  Span generalize(const Span &Point, const PathCondition &Path,
                  const Value &Iteration, bool IsUse) const;
  std::int64_t coefficient(const Value &V, SymbolId Of) const;
  bool varies(const Value &V) const { return Values.variesSince(V, Began); }
  Value boundOf(const Value &Iterations, PathCondition &Path) const;

  ValueTable &Values;
  const HandleTables &Tables;
  const std::int64_t Peeled;
  const ValueTable::Mark Began;
  const SymbolId Total;
  Completes Ever;
  /// What all passes did. A span without a count grows with each iteration.
  std::optional<TableSpans> Repeated;
  std::optional<bool> AlwaysWaits;
};

} // namespace umguard

#endif
