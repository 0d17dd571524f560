#include "passes/analysis/tables/Sweep.h"

#include "llvm/IR/Instruction.h"

namespace umguard {

Sweep::Sweep(ValueTable &Values, const HandleTables &Tables,
             std::int64_t Peeled)
    : Values(Values), Tables(Tables), Peeled(Peeled), Began(Values.mark()),
      Total(Values.addSymbol(
          {.Bounds = {Peeled, Range::Max}, .Summary = Began.Unconstrained})) {}

/// The factor of a symbol in a sum.
std::int64_t Sweep::coefficient(const Value &V, SymbolId Of) const {
  const SymbolInfo &Info = Values.info(V.Symbol);
  if (V.Is != Value::Affine || V.Symbol == Of)
    return V.Scale;
  if (Info.Is != SymbolInfo::Linear || V.Symbol < Began.Derived)
    return 0;
  return V.Scale * ((Info.First * coefficient(Value::symbol(Info.A), Of)) +
                    (Info.Second * coefficient(Value::symbol(Info.B), Of)));
}

/// All that `Point` is in the iterations of the summary, or a span that covers
/// it.
Span Sweep::generalize(const Span &Point, const PathCondition &Path,
                       const Value &Iteration, bool IsUse) const {
  const SymbolId Counter = Iteration.Symbol;
  if (!Point.Table || !(varies(Point.First) || varies(Point.Count)))
    return Point;
  Span Unknown{.Of = Point.Of, .Exact = false};
  if (!Point.isPoint() || !Counter)
    return Unknown;

  Arithmetic Math(Values, Path);
  const std::int64_t Step = coefficient(Point.First, Counter) / Iteration.Scale;
  const Value Start =
      Math.add(Point.First, Math.multiply(Math.add(Iteration, -Peeled),
                                          Value::constant(-Step)));
  if (Step != 0 && !varies(Start))
    return {Point.Table, Start, Step, {}, Point.Of, Point.Exact};

  // `streams[job % n]` is one of the first `n`.
  const SymbolInfo &Index = Values.info(Point.First.Symbol);
  const Definition *Operation = Values.definitionOf(Point.First.Symbol);
  Value Modulus;
  if (Index.Is == SymbolInfo::Remainder)
    Modulus = Value::constant(Index.Second);
  else if (Operation && (Operation->Opcode == llvm::Instruction::SRem ||
                         Operation->Opcode == llvm::Instruction::URem))
    Modulus = Operation->B;
  if (Modulus.defined())
    return IsUse && Point.First.Scale > 0 && !varies(Modulus)
               ? Span{Point.Table,       Value::constant(Point.First.Offset),
                      Point.First.Scale, Modulus,
                      Point.Of,          false}
               : Unknown;
  if (Point.Table == Tables.Devices)
    return {Tables.Positions, Value::constant(0), 1, {}, Point.Of, Point.Exact};
  return Unknown;
}

void Sweep::learn(const State &Before, State &After, const Value &Iteration,
                  Completes Done) {
  Ever.GpuWork |= Done.GpuWork;
  Ever.Threads |= Done.Threads;
  const TableSpans &Old = Before.Facts.get<TableSpans>();
  TableSpans Now = After.Facts.get<TableSpans>();
  TableSpans Learned;
  bool Waits = false;
  auto Learn = [&](Spans &From, const Spans &Earlier, Spans &Into, bool IsUse) {
    std::erase_if(From, [&](const Span &One) {
      // One that lies in no table looks the same in each iteration.
      const bool Surely = One.Exact && !One.isConditional();
      Waits |= !IsUse && !One.Table && Surely;
      if (llvm::is_contained(Earlier, One))
        return false;
      Waits |= !IsUse && Surely;
      Span All = generalize(One, After.Path, Iteration, IsUse);
      All.Exact &= Surely;
      All.When = Value::constant(1);
      addSpan(Into, All);
      return !All.Count.defined();
    });
  };
  Learn(Now.Used, Old.Used, Learned.Used, /*IsUse=*/true);
  Learn(Now.Awaited, Old.Awaited, Learned.Awaited, /*IsUse=*/false);
  After.Facts.set(std::move(Now));
  AlwaysWaits = AlwaysWaits.value_or(true) && Waits;
  if (Repeated)
    Repeated->join(Learned);
  else
    Repeated = std::move(Learned);
}

bool Sweep::knowsItsWaits() const {
  return Repeated && llvm::any_of(Repeated->Awaited, [](const Span &One) {
           return One.Exact && !One.Count.defined();
         });
}

/// The same number in terms of the loop's bound, if the path fixes their
/// difference. Two loops up to `n` then have counts that plainly agree.
Value Sweep::boundOf(const Value &Iterations, PathCondition &Path) const {
  if (!Iterations.Symbol)
    return Iterations;
  Arithmetic Math(Values, Path);
  for (const auto &[Symbol, Allowed] : Path.constraints()) {
    const std::int64_t Factor =
        coefficient(Value::symbol(Symbol), Iterations.Symbol);
    if (Allowed.single() && std::abs(Factor) == 1)
      return Math.add(
          Iterations,
          Math.multiply(Math.add(Value::symbol(Symbol), -Allowed.low()),
                        Value::constant(-Factor * Iterations.Scale)));
  }
  PathCondition Named = Path;
  if (!Named.assume(
          SpanMath(Values, Path).minus(Value::symbol(Total), Iterations),
          Range::exactly(0)))
    return Iterations;
  Path = std::move(Named);
  return Value::symbol(Total);
}

void Sweep::extend(State &S, const Value &Iterations) const {
  if (!Repeated || Repeated->empty())
    return;
  Arithmetic Math(Values, S.Path);
  const Value Count = Math.add(boundOf(Iterations, S.Path), -Peeled);
  SpanMath Elements(Values, S.Path);
  const Value Last = Math.add(Count, -1);
  auto Grown = [&](Span One) {
    if (!One.Count.defined())
      One.Count = Count;
    if (One.Step < 0) {
      One.First = Elements.element(One, Last);
      One.Step = -One.Step;
    }
    return One;
  };
  TableSpans Now = S.Facts.get<TableSpans>();
  for (const Span &One : Repeated->Awaited)
    addSpan(Now.Awaited, Grown(One));
  for (const Span &One : Repeated->Used) {
    if (!(Tables.isThread(One.Of.front()) ? Ever.Threads : Ever.GpuWork))
      addSpan(Now.Used, Grown(One));
    else if (!One.Count.defined())
      addSpan(Now.Used, {.Table = One.Table,
                         .First = Elements.element(One, Last),
                         .Of = One.Of,
                         .Exact = One.Exact});
  }
  S.Facts.set(std::move(Now));
}

} // namespace umguard
