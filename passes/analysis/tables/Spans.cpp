#include "passes/analysis/tables/Spans.h"

#include "passes/analysis/threads/ThreadTable.h"

#include "llvm/IR/InstrTypes.h"

namespace umguard {

using llvm::CmpInst;
using llvm::Instruction;

static Span *twinOf(const Span &Wanted, Spans &In) {
  const auto Found = llvm::find_if(
      In, [&](const Span &One) { return One.hasSameElements(Wanted); });
  return Found == In.end() ? nullptr : &*Found;
}

void addSpan(Spans &Into, const Span &New) {
  Span *Twin = twinOf(New, Into);
  if (!Twin && Into.size() >= most(Limit::Spans) && New.Table)
    return addSpan(Into, {.Of = New.Of, .Exact = false});
  if (!Twin)
    return Into.push_back(New);
  if (Twin->When == New.When) {
    Twin->Exact |= New.Exact;
  } else {
    Twin->Exact = (Twin->Exact && !Twin->isConditional()) ||
                  (New.Exact && !New.isConditional());
    Twin->When = Value::constant(1);
  }
  for (ObjectId Handle : New.Of)
    insertSorted(Twin->Of, Handle);
}

void joinSpans(Spans &Into, const Spans &Other) {
  for (Span &Mine : Into)
    Mine.Exact &= llvm::any_of(Other, [&](const Span &Theirs) {
      return Theirs.Exact && Theirs.hasSameElements(Mine) &&
             Theirs.When == Mine.When;
    });
  for (Span Theirs : Other) {
    Theirs.Exact = false;
    addSpan(Into, Theirs);
  }
  for (Span &One : Into)
    if (!One.Exact)
      One.When = Value::constant(1);
}

void TableSpans::join(const TableSpans &Other) {
  joinSpans(Used, Other.Used);
  joinSpans(Awaited, Other.Awaited);
  for (ObjectId Handle : Other.Unplaced)
    insertSorted(Unplaced, Handle);
}

static void mergeSpans(Spans &Into, Spans Other, const Value &IsOther,
                       SpanMath &Math) {
  const Value Never = Value::constant(0);
  auto When = [&](const Value &Mine, const Value &Theirs) {
    return Mine == Theirs ? Mine
                          : Math.either(Math.both(Math.opposite(IsOther), Mine),
                                        Math.both(IsOther, Theirs));
  };
  for (Span &Mine : Into) {
    const Span *Twin = twinOf(Mine, Other);
    Mine.When = When(Mine.When, Twin ? Twin->When : Never);
    if (!Twin)
      continue;
    Mine.Exact &= Twin->Exact;
    for (ObjectId Handle : Twin->Of)
      insertSorted(Mine.Of, Handle);
    Other.erase(Other.begin() + (Twin - Other.data()));
  }
  for (Span &Theirs : Other) {
    Theirs.When = When(Never, Theirs.When);
    addSpan(Into, Theirs);
  }
}

void TableSpans::merge(const TableSpans &Other, const Value &IsOther,
                       SpanMath Math) {
  mergeSpans(Used, Other.Used, IsOther, Math);
  mergeSpans(Awaited, Other.Awaited, IsOther, Math);
  for (ObjectId Handle : Other.Unplaced)
    insertSorted(Unplaced, Handle);
}

Value SpanMath::minus(const Value &A, const Value &B) {
  return Math.binary(Instruction::Sub, A, B, 64);
}

Value SpanMath::isLess(const Value &A, const Value &B) {
  return Math.compare(CmpInst::ICMP_SLT, A, B);
}

Value SpanMath::opposite(const Value &Truth) {
  return minus(Value::constant(1), Truth);
}

Value SpanMath::both(const Value &A, const Value &B) {
  if (const std::optional<bool> Holds = Path.truth(A))
    return *Holds ? B : Value::constant(0);
  return Path.truth(B) ? both(B, A) : Math.binary(Instruction::And, A, B, 1);
}

Value SpanMath::either(const Value &A, const Value &B) {
  return opposite(both(opposite(A), opposite(B)));
}

Value SpanMath::element(const Span &In, const Value &Index) {
  return Math.add(In.First, Math.multiply(Index, Value::constant(In.Step)));
}

Value SpanMath::includes(const Span &In, const Value &Offset) {
  const Value Zero = Value::constant(0);
  const Value Distance = minus(Offset, In.First);
  if (In.isPoint())
    return Math.compare(CmpInst::ICMP_EQ, Distance, Zero);
  const Value Rest =
      Math.binary(Instruction::SRem, Distance, Value::constant(In.Step), 64);
  return both(both(opposite(isLess(Distance, Zero)),
                   isLess(Offset, element(In, In.Count))),
              Math.compare(CmpInst::ICMP_EQ, Rest, Zero));
}

bool SpanMath::contains(const Span &Outer, const Span &Inner) {
  if (Outer.Table != Inner.Table || !Outer.Table ||
      (Outer.When != Inner.When && Path.truth(Outer.When) != true))
    return false;
  if (Inner.isPoint())
    return Path.truth(includes(Outer, Inner.First)) == true;
  const std::optional<std::int64_t> Lead =
      Path.constant(minus(Inner.First, Outer.First));
  return !Outer.isPoint() && Inner.Step == Outer.Step && Lead >= 0 &&
         *Lead % Outer.Step == 0 &&
         Path.truth(isLess(element(Outer, Outer.Count),
                           element(Inner, Inner.Count))) == false;
}

std::optional<Span> SpanMath::concatenate(const Span &A, const Span &B) {
  if (A.Table != B.Table || !A.Table || A.When != B.When ||
      Path.range(A.Count).low() < 0 || Path.range(B.Count).low() < 0 ||
      (!A.isPoint() && !B.isPoint() && A.Step != B.Step))
    return std::nullopt;
  Span Whole = A;
  if (A.isPoint())
    Whole.Step = B.isPoint()
                     ? Path.constant(minus(B.First, A.First)).value_or(0)
                     : B.Step;
  if (Whole.Step <= 0 ||
      Path.constant(minus(element(Whole, A.Count), B.First)) != 0)
    return std::nullopt;
  Whole.Count = Math.add(A.Count, B.Count);
  return Whole;
}

Spans SpanMath::coalesce(Spans All) {
  // Long spans go first, so that points join them and not each other.
  std::ranges::stable_partition(All,
                                [](const Span &One) { return !One.isPoint(); });
  Spans Result;
  while (!All.empty()) {
    Span Growing = std::move(All.front());
    All.erase(All.begin());
    auto Absorbs = [&](const Span &Next) {
      std::optional<Span> Whole = concatenate(Growing, Next);
      if (!Whole)
        Whole = concatenate(Next, Growing);
      if (Whole)
        Growing = std::move(*Whole);
      return Whole || contains(Growing, Next);
    };
    while (std::erase_if(All, Absorbs) > 0)
      continue;
    Result.push_back(std::move(Growing));
  }
  return Result;
}

} // namespace umguard
