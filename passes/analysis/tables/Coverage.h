// Decides whether the waits so far have reached every element that has work.

#ifndef UMGUARD_PASSES_ANALYSIS_TABLES_COVERAGE_H
#define UMGUARD_PASSES_ANALYSIS_TABLES_COVERAGE_H

#include "passes/analysis/solver/PathSolver.h"
#include "passes/analysis/tables/HandleTables.h"

namespace umguard {

/// What is known of the way in which a path left a loop that waits.
struct LoopEnding {
  /// It can really leave after just these iterations.
  bool Exact = true;
  /// The loop went to the end of a container, and waited at each element.
  bool WalkedAll = false;
};

class Coverage {
public:
  Coverage(Memory &Mem, const CallStack &Stack, const ThreadTable &Threads,
           const WorkTable &Works, const HandleTables &Tables,
           PathSolver &Solver)
      : Mem(Mem), Values(Mem.values()), Stack(Stack), Threads(Threads),
        Works(Works), Tables(Tables), Solver(Solver) {}

  /// Gives a verdict on each handle that `Waits` may have been for, as far as
  /// it was busy when the innermost loop began. Its work is then complete, or
  /// pending, or pending but in doubt.
  ///
  /// If only some inputs leave an element out, `S` goes on with those, and the
  /// state for the others is returned.
  std::optional<State> settle(State &S, llvm::ArrayRef<TableWait> Waits,
                              LoopEnding How);

  /// Whether each value that the analysis allows `V` is one that it can have.
  /// A variable of a summarised loop has lost its ties to the others, and so is
  /// not exact, unless it is a count of iterations that is marked as such.
  bool isExact(const Value &V) const;
  void markExact(SymbolId Iterations, bool Exact) {
    ExactCounts[Iterations] = Exact;
  }

private:
  /// Where in a table a handle is.
  struct Places {
    /// The elements that are known to hold it, and those that hold another.
    Spans Own;
    Spans Others;
    /// It may be at any of these too. Without a count, they have no known end.
    std::optional<Span> Rest;
  };
  struct Verdict {
    bool Covered = true;
    /// A value that is 1 for the inputs which surely leave it out, if any do.
    Value Missed = {};
  };

  Places placesOf(const State &S, ObjectId Handle, ObjectId Table) const;
  Value extentOf(const State &S, ObjectId Table) const;
  Spans busySpans(const State &S, ObjectId Handle, ObjectId Table,
                  const Places &Where) const;
  Value missedElement(const State &S, const Span &Busy, const Places &Where,
                      const Spans &Done) const;
  Verdict judge(const State &S, ObjectId Handle, ObjectId Table);
  Feasibility feasibilityOf(const State &S, const Value &Truth);
  bool isOpen(ObjectId Handle, const Work &W) const;
  bool isOpen(const State &S, ObjectId Handle) const;
  void complete(State &S, ObjectId Handle) const;
  void reopen(State &S, ObjectId Handle, bool Certain) const;

  Memory &Mem;
  ValueTable &Values;
  const CallStack &Stack;
  const ThreadTable &Threads;
  const WorkTable &Works;
  const HandleTables &Tables;
  PathSolver &Solver;
  llvm::DenseMap<SymbolId, bool> ExactCounts;
};

} // namespace umguard

#endif
