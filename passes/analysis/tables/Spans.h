// Runs of elements in a table of streams, events or threads.

#ifndef UMGUARD_PASSES_ANALYSIS_TABLES_SPANS_H
#define UMGUARD_PASSES_ANALYSIS_TABLES_SPANS_H

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/analysis/domain/PathFacts.h"

namespace umguard {

/// Streams, events, threads or devices, each named by an object.
using Handles = llvm::SmallVector<ObjectId, 2>;

/// The offsets `First + Step * i` in `Table`, for each `i` from 0 up to
/// `Count`. After `for (i = 2; i < n; ++i) wait(streams[i]);` they are `16 + 8
/// * i`, and the count is `n - 2`.
struct Span {
  /// 0 if the elements lie in no table that is known.
  ObjectId Table = 0;
  Value First = {};
  std::int64_t Step = 0;
  Value Count = Value::constant(1);
  /// What its elements may hold.
  Handles Of = {};
  /// Otherwise it only covers the elements that are meant.
  bool Exact = true;
  /// 1 on the paths that have it, after those have merged with others.
  Value When = Value::constant(1);

  static Span at(const Value &Slot, Handles Of) {
    return {.Table = Slot.Base,
            .First = Slot.Base ? Slot.displacement() : Value(),
            .Of = std::move(Of)};
  }
  bool isConditional() const { return !When.isConstant(); }
  bool isPoint() const { return Count == Value::constant(1); }
  bool hasSameElements(const Span &Other) const {
    return Table == Other.Table && First == Other.First && Step == Other.Step &&
           Count == Other.Count;
  }
  bool operator==(const Span &) const = default;
};
using Spans = std::vector<Span>;

/// Adds `New`, or merges it with the span that has the same elements.
void addSpan(Spans &Into, const Span &New);
/// Makes `Into` hold for `Other` too. What only one has is no longer exact.
void joinSpans(Spans &Into, const Spans &Other);

class SpanMath;

/// Which elements a path has given work to, and which it has waited for since.
struct TableSpans : PathFact {
  Spans Used;
  Spans Awaited;
  /// Handles that were used in this iteration, and may yet be put in a table.
  Handles Unplaced;

  bool empty() const {
    return Used.empty() && Awaited.empty() && Unplaced.empty();
  }
  void join(const TableSpans &Other);
  /// The same without loss, for a merge in which `IsOther` is 1 on the other
  /// path and 0 on this one.
  void merge(const TableSpans &Other, const Value &IsOther, SpanMath Math);
  bool operator==(const TableSpans &) const = default;
};

/// Computes with spans on one path.
class SpanMath {
public:
  SpanMath(ValueTable &Values, const PathCondition &Path)
      : Math(Values, Path), Path(Path) {}

  /// The same elements, with spans that meet end to end made one.
  Spans coalesce(Spans All);
  /// True only if that is plain from the ranges of the path.
  bool contains(const Span &Outer, const Span &Inner);
  /// A value that is 1 if `Offset` is one of the span's.
  Value includes(const Span &In, const Value &Offset);
  Value element(const Span &In, const Value &Index);

  Value both(const Value &A, const Value &B);
  Value either(const Value &A, const Value &B);
  Value opposite(const Value &Truth);
  Value isLess(const Value &A, const Value &B);
  Value minus(const Value &A, const Value &B);

private:
  std::optional<Span> concatenate(const Span &A, const Span &B);

  Arithmetic Math;
  const PathCondition &Path;
};

} // namespace umguard

#endif
