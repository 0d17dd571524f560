#include "passes/analysis/tables/Coverage.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

namespace umguard {

bool Coverage::isExact(const Value &V) const {
  llvm::SmallSetVector<SymbolId, 16> Seen;
  for (SymbolId S : Values.symbolsOf(V))
    Seen.insert(S);
  for (std::size_t Next = 0; Next < Seen.size(); ++Next) {
    const SymbolInfo &Info = Values.info(Seen[Next]);
    if (!Info.Trust.known() || Next > most(Limit::SolverSymbols) ||
        (Info.Summary && !ExactCounts.lookup(Seen[Next])))
      return false;
    for (SymbolId Operand : Values.operandsOf(Seen[Next]))
      Seen.insert(Operand);
  }
  return V.Is != Value::Choice || Values.info(V.Symbol).Trust.must();
}

/// The bytes of a table that are in use. Undefined if that is not known.
Value Coverage::extentOf(const State &S, ObjectId Table) const {
  // A vector holds the start, the end and the limit of its storage, in a row.
  Value End;
  auto PointsInto = [&](const Cell &C) {
    return llvm::is_contained(
        llvm::map_range(Values.alternatives(C.Content),
                        [](const Value &V) { return V.Base; }),
        Table);
  };
  S.Heap.forEach([&](ObjectId, const Shared<ObjectState> &Holder) {
    const std::vector<Cell> &Cells = Holder->Bytes.Cells;
    for (std::size_t I = 0; I + 2 < Cells.size(); ++I)
      if (Cells[I + 2].Offset == Cells[I].Offset + (2 * PointerSize) &&
          llvm::is_contained(Values.alternatives(Cells[I].Content),
                             Value::address(Table)) &&
          PointsInto(Cells[I + 1]) && PointsInto(Cells[I + 2]))
        End = Cells[I + 1].Content;
  });
  if (End.defined())
    return Arithmetic(Values, S.Path).map(End, [](const Value &One) {
      return One.displacement();
    });
  if (const auto *Local =
          llvm::dyn_cast_or_null<llvm::AllocaInst>(Mem.info(Table).Declaration))
    if (const auto Size = Local->getAllocationSize(Mem.layout()))
      return Value::constant(static_cast<std::int64_t>(Size->getFixedValue()));
  return Mem.object(S, Table).Size;
}

Coverage::Places Coverage::placesOf(const State &S, ObjectId Handle,
                                    ObjectId Table) const {
  Places Found;
  if (const std::optional<int> Device = Tables.deviceOf(Handle)) {
    if (*Device >= 0)
      Found.Own.push_back(Span::at(Value::address(Table, *Device), {}));
    else
      Found.Rest = {Table, Value::constant(0), 1, countOfDevices(Values)};
    return Found;
  }
  const Contents &Bytes = Mem.object(S, Table).Bytes;
  auto Holds = [&](const Value &Element) {
    return llvm::is_contained(Tables.heldBy(S, Element), Handle);
  };
  std::int64_t LastOwn = Range::Min;
  for (const Cell &C : Bytes.Cells) {
    const Span Element = Span::at(Value::address(Table, C.Offset), {});
    if (!Holds(C.Content)) {
      if (Values.holdsAddress(C.Content))
        Found.Others.push_back(Element);
    } else if (C.Offset != LastOwn + PointerSize ||
               Values.alternatives(C.Content).size() > 1) {
      // The second word of a `shared_ptr` is no element of its own.
      Found.Own.push_back(Element);
      LastOwn = C.Offset;
    }
  }
  for (const WeakCell &Weak : Bytes.WeakCells) {
    const std::int64_t Stride = Weak.Where.Stride;
    if (!Stride || !Holds(Weak.Content))
      continue;
    const std::int64_t Low = std::max<std::int64_t>(Weak.Where.Bounds.low(), 0);
    const std::int64_t First =
        Low + ((((Weak.Where.Phase - Low) % Stride) + Stride) % Stride);
    if (!Found.Rest || First < Found.Rest->First.Offset)
      Found.Rest = {Table, Value::constant(First), Stride, {}};
  }
  return Found;
}

/// The elements through which `Handle` may have been given work.
Spans Coverage::busySpans(const State &S, ObjectId Handle, ObjectId Table,
                          const Places &Where) const {
  Spans Busy;
  for (const Span &Use : S.Facts.get<TableSpans>().Used)
    if (llvm::is_contained(Use.Of, Handle))
      Busy.push_back(Use);
  const bool UsedByName =
      Busy.empty() || llvm::any_of(S.gpu().pending(), [&](const Work &W) {
        return W.On.Id == Handle && Works[W.Tag].Stream.must();
      });
  if (!Where.Rest && Where.Own.size() == 1 && UsedByName)
    Busy.push_back(Where.Own.front());
  else if (Busy.empty())
    Busy.push_back({.Exact = false});
  for (Span &One : Busy)
    One.Exact &= One.Table == Table;
  return Busy;
}

/// A value that is 1 if a new unknown is an element of `Busy` that may hold the
/// handle, and lies in none of `Done`.
Value Coverage::missedElement(const State &S, const Span &Busy,
                              const Places &Where, const Spans &Done) const {
  SpanMath Math(Values, S.Path);
  const ObjectId Table =
      Where.Rest ? Where.Rest->Table : Where.Own.front().Table;
  Value Missed = Value::constant(1);
  Value Offset = Values.unknown();
  if (Busy.Table == Table && Busy.isPoint()) {
    Offset = Busy.First;
  } else if (Busy.Table == Table) {
    const Value Index = Values.unknown({0, Range::Max});
    Offset = Math.element(Busy, Index);
    Missed = Math.isLess(Index, Busy.Count);
  }

  Value Fits = Value::constant(0);
  for (const Span &Own : Math.coalesce(Where.Own))
    Fits = Math.either(Fits, Math.includes(Own, Offset));
  if (std::optional<Span> Rest = Where.Rest) {
    const Value Extent = Rest->Count.defined() ? Value() : extentOf(S, Table);
    if (!Rest->Count.defined())
      Rest->Count = Value::constant(EndlessCapacity);
    Value Inside = Math.includes(*Rest, Offset);
    // A bound that is not exact could only make a verdict less certain.
    if (Extent.defined() && (!Busy.Exact || isExact(Extent)))
      Inside = Math.both(Inside, Math.isLess(Offset, Extent));
    Fits = Math.either(Fits, Inside);
  }
  Missed = Math.both(Math.both(Missed, Fits), Busy.When);
  for (const Span &Awaited : Done)
    if (Awaited.Table == Table)
      Missed =
          Math.both(Missed, Math.opposite(Math.both(
                                Awaited.When, Math.includes(Awaited, Offset))));
  return Missed;
}

Feasibility Coverage::feasibilityOf(const State &S, const Value &Truth) {
  PathCondition Case = S.Path;
  if (!Case.assumeTruth(Truth, true))
    return Feasibility::Impossible;
  return Solver.check(&Case);
}

Coverage::Verdict Coverage::judge(const State &S, ObjectId Handle,
                                  ObjectId Table) {
  SpanMath Math(Values, S.Path);
  // A loop that creates streams may not have got to this one.
  const Value Exists =
      Arithmetic(Values, S.Path)
          .compare(llvm::CmpInst::ICMP_NE, Mem.object(S, Handle).Freed,
                   Value::constant(ObjectState::NeverMade));
  if (S.Path.truth(Exists) == false)
    return {};
  const Places Where = Table ? placesOf(S, Handle, Table) : Places();
  if ((Where.Own.empty() && !Where.Rest) || Mem.object(S, Table).IsSummary)
    return {.Covered = false};

  Spans Done = Where.Others;
  bool AllWaitsKnown = true;
  for (const Span &Awaited : S.Facts.get<TableSpans>().Awaited)
    if (Awaited.Exact && Awaited.Table)
      Done.push_back(Awaited);
    else if (llvm::is_contained(Awaited.Of, Handle))
      AllWaitsKnown = false;
  // Other members of a struct would break up the runs.
  if (Where.Rest)
    std::erase_if(Done, [&](const Span &One) {
      return One.Of.empty() &&
             (One.First.Offset - Where.Rest->First.Offset) % Where.Rest->Step;
    });
  else
    Done.erase(Done.begin(), Done.begin() + std::ssize(Where.Others));
  Done = Math.coalesce(std::move(Done));

  Verdict Result;
  for (const Span &Busy : busySpans(S, Handle, Table, Where)) {
    if (llvm::any_of(Done,
                     [&](const Span &One) { return Math.contains(One, Busy); }))
      continue;
    const bool MayShowMiss = Busy.Exact && AllWaitsKnown;
    if (!Result.Covered && !MayShowMiss)
      continue;
    const Value Missed = Math.both(Exists, missedElement(S, Busy, Where, Done));
    const Feasibility Can = feasibilityOf(S, Missed);
    if (Can == Feasibility::Possible && MayShowMiss && isExact(Missed))
      return {false, Missed};
    // The other spans would be as hard, and use up the solver's steps.
    if (Can != Feasibility::Impossible && Can != Feasibility::Possible)
      return {.Covered = false};
    Result.Covered &= Can == Feasibility::Impossible;
  }
  return Result;
}

bool Coverage::isOpen(ObjectId Handle, const Work &W) const {
  const Enclosing &Around = Stack.enclosing();
  return Tables.awaits(Handle, W) &&
         (!Around.Loops || isAmong(W, Around.PendingAtLoop));
}

bool Coverage::isOpen(const State &S, ObjectId Handle) const {
  const Enclosing &Around = Stack.enclosing();
  if (const ThreadId Thread = Threads.threadOf(Value::address(Handle)))
    return llvm::is_contained(S.Now->Running, Thread) &&
           (!Around.Loops || llvm::is_contained(Around.RunningAtLoop, Thread));
  return llvm::any_of(S.gpu().pending(),
                      [&](const Work &W) { return isOpen(Handle, W); });
}

void Coverage::complete(State &S, ObjectId Handle) const {
  if (const ThreadId Thread = Threads.threadOf(Value::address(Handle)))
    S.Now.edit().join(Thread);
  else
    S.editGpu().assumeComplete(
        [&](const Work &W) { return isOpen(Handle, W); });
}

void Coverage::reopen(State &S, ObjectId Handle, bool Certain) const {
  if (const ThreadId Thread = Threads.threadOf(Value::address(Handle))) {
    if (!Certain)
      insertSorted(S.Now.edit().MayBeJoined, Thread);
    return;
  }
  S.editGpu().takeUp([&](const Work &W) { return isOpen(Handle, W); });
  if (!Certain)
    S.editGpu().doubt([&](const Work &W) { return isOpen(Handle, W); });
}

/// The table that each handle is looked up in, or 0 if there is not just one.
static llvm::MapVector<ObjectId, ObjectId>
tablesOf(llvm::ArrayRef<TableWait> Waits) {
  llvm::SmallDenseMap<ContextId, ObjectId> OfSite;
  for (const TableWait &One : Waits)
    if (One.Slot.defined() &&
        OfSite.try_emplace(One.Site, One.Slot.Base).first->second !=
            One.Slot.Base)
      OfSite[One.Site] = 0;
  llvm::MapVector<ObjectId, ObjectId> OfHandle;
  for (const TableWait &One : Waits)
    for (ObjectId Handle : One.Of)
      OfHandle.insert({Handle, OfSite.lookup(One.Site)});
  return OfHandle;
}

std::optional<State> Coverage::settle(State &S, llvm::ArrayRef<TableWait> Waits,
                                      LoopEnding How) {
  const llvm::MapVector<ObjectId, ObjectId> All = tablesOf(Waits);
  std::vector<std::pair<ObjectId, Value>> Left;
  for (auto [Handle, Table] : All) {
    if (!isOpen(S, Handle))
      continue;
    const Verdict Is = judge(S, Handle, Table);
    const Value Missed = How.Exact ? Is.Missed : Value();
    if (Is.Covered || (How.WalkedAll && !Missed.defined()))
      complete(S, Handle);
    else
      Left.emplace_back(Handle, Missed);
  }
  auto ForgetWaits = [&](State &Idle) {
    TableSpans Now = Idle.Facts.get<TableSpans>();
    for (Spans *List : {&Now.Used, &Now.Awaited})
      std::erase_if(*List, [&](const Span &One) {
        return llvm::all_of(One.Of, [&](ObjectId Handle) {
          return All.contains(Handle) && !isOpen(Idle, Handle);
        });
      });
    Idle.Facts.set(std::move(Now));
  };
  if (Left.empty()) {
    ForgetWaits(S);
    return std::nullopt;
  }

  State Otherwise = S;
  SpanMath Math(Values, S.Path);
  Value AnyMissed = Value::constant(0);
  for (const auto &[Handle, Missed] : Left) {
    reopen(S, Handle, Missed.defined());
    if (Missed.defined()) {
      AnyMissed = Math.either(AnyMissed, Missed);
      complete(Otherwise, Handle);
    } else {
      reopen(Otherwise, Handle, /*Certain=*/false);
    }
  }
  PathCondition Narrowed = S.Path;
  if (S.Path.truth(AnyMissed) || !Narrowed.assumeTruth(AnyMissed, true))
    return std::nullopt;
  S.Path = std::move(Narrowed);
  ForgetWaits(Otherwise);
  return Otherwise;
}

} // namespace umguard
