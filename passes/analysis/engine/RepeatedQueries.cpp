#include "passes/analysis/engine/RepeatedQueries.h"

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/analysis/engine/Engine.h"
#include "passes/analysis/engine/SkippedCalls.h"

namespace umguard {

/// All that the call can read. An object whose bytes are all known counts by
/// those, so that two temporary strings with one text are alike.
static Digest digestOfData(Engine &E, const State &S, const Invocation &Call) {
  const Memory &Mem = E.memory();
  const llvm::SmallVector<Value> Roots = rootsOf(E, S, Call);
  const llvm::SmallVector<Value> Reached = Mem.reachable(S, Roots);
  llvm::DenseMap<ObjectId, ObjectId> Positions;
  for (const Value &Address : Reached)
    Positions.try_emplace(Address.Base, Positions.size() + 1);

  Digest Key(Call.Callee);
  auto Add = [&](Value V) {
    if (V.isAddress() && Positions.contains(V.Base))
      V.Base = Positions.lookup(V.Base);
    Key.add(V);
  };
  llvm::for_each(Roots, Add);
  for (const Value &Address : Reached) {
    const ObjectState &Object = Mem.object(S, Address.Base);
    if (Object.Bytes.Fill.defined() || !Object.Bytes.WeakCells.empty() ||
        Mem.kind(Address.Base) == ObjectKind::External) {
      Key.add(Digest(Address.Base, Object.Version));
      continue;
    }
    for (const Cell &C : Object.Bytes.Cells) {
      Key.add(Digest(C.Offset, C.Size));
      Add(C.Content);
    }
  }
  return Key;
}

/// Where a path keeps whether it has the answer, and behind that the answer.
static Value answerSlot(Memory &Mem, const Digest &Question) {
  ObjectState Empty;
  Empty.Bytes.Fill = Value::constant(0);
  return Value::address(
      Mem.name(Question, {.Kind = ObjectKind::Global,
                          .IsMemo = true,
                          .Initial = Shared<ObjectState>(std::move(Empty))}));
}

Outcomes runAsQuery(Engine &E, State S, const Invocation &Call,
                    llvm::function_ref<Outcomes(State)> Run) {
  if (!Call.Callee->getReturnType()->isIntegerTy() ||
      has(E.functions()[*Call.Callee].All, Traits::Gpu | Traits::Waits))
    return Run(std::move(S));
  const Tally Before = E.tally();
  Outcomes Ends = Run(S);
  if (E.tally().Summaries == Before.Summaries ||
      E.tally().Inputs != Before.Inputs)
    return Ends;

  Memory &Mem = E.memory();
  const Value Slot = answerSlot(Mem, digestOfData(E, S, Call));
  // A path may have the answer from only one of those that have merged into it.
  const Value IsKnown = Mem.load(S, Slot);
  for (Outcome &End : Ends) {
    if (End.Threw)
      continue;
    if (S.Path.truth(IsKnown) != false)
      End.Result =
          Arithmetic(E.values(), End.After.Path)
              .select(IsKnown, Mem.loadAt(S, Slot, PointerSize), End.Result);
    Mem.store(End.After, Slot, Value::constant(1));
    Mem.storeAt(End.After, Slot, PointerSize, End.Result);
  }
  return Ends;
}

} // namespace umguard
