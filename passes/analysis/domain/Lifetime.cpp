#include "passes/analysis/domain/Lifetime.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

bool isChosenByIndex(const ValueTable &Values, const Value &V) {
  return V.Is == Value::Choice && !Values.info(V.Symbol).Trust.must() &&
         !Values.guards(V.Symbol).empty();
}

static bool isFreed(const Memory &Mem, const State &S, ObjectId Object,
                    FreedOn Paths) {
  if (Mem.kind(Object) != ObjectKind::Managed)
    return false;
  const Value Freed = Mem.object(S, Object).Freed;
  if (std::optional<std::int64_t> Known = S.Path.constant(Freed))
    return Known == 1;
  if (Paths == FreedOn::EveryPath || Freed.Is != Value::Choice ||
      !llvm::is_contained(S.Path.alternatives(Freed), Value::constant(1)))
    return false;
  const llvm::ArrayRef<Guard> Guards = Mem.values().guards(Freed.Symbol);
  return (isChosenByIndex(Mem.values(), Freed) ||
          (Mem.values().info(Freed.Symbol).Trust.must() &&
           Guards.size() == 2)) &&
         llvm::all_of(Guards, [](const Guard &G) { return G.size() == 1; });
}

/// A number in the object itself, such as a reference count, is as good as
/// forgotten: a launch makes it unknown, though the program controls it.
static FreedObject withTrust(const Memory &Mem, const State &S,
                             ObjectId Object) {
  const ValueTable &Values = Mem.values();
  const Value Freed = Mem.object(S, Object).Freed;
  if (Freed.Is == Value::Choice)
    for (const Guard &G : Values.guards(Freed.Symbol))
      for (const Constraint &C : G)
        for (SymbolId Id = C.Symbol; Id; Id = Values.info(Id).A)
          if (!Values.info(Id).Trust.known() || Values.sourceOf(Id) == Object)
            return {Object, Confidence::forgotten()};
  return {Object};
}

/// Whether two choices lead into the same object, whichever that is.
static bool isSamePointer(const Memory &Mem, const Value &A, const Value &B) {
  return A.Is == Value::Choice && B.Is == Value::Choice &&
         A.Symbol == B.Symbol &&
         std::ranges::equal(Mem.values().alternatives(A),
                            Mem.values().alternatives(B), {}, &Value::Base,
                            &Value::Base);
}

FreedObject findFreed(const Memory &Mem, const State &S, ObjectId Object,
                      FreedOn Paths) {
  return isFreed(Mem, S, Object, Paths) ? withTrust(Mem, S, Object)
                                        : FreedObject();
}

FreedObject findFreed(const Memory &Mem, const State &S, const Targets &All,
                      FreedOn Paths) {
  if (All.Addresses.empty())
    return {};
  if (const Value *Only = All.only())
    return findFreed(Mem, S, Only->Base, Paths);
  if (isSamePointer(Mem, All.Pointer, S.FreedChoice) &&
      Mem.memoryKind(S, All.Pointer) == MemoryKind::Managed)
    return {All.Addresses.front().Base};
  if (llvm::all_of(All.Addresses, [&](const Value &Address) {
        return isFreed(Mem, S, Address.Base, FreedOn::EveryPath);
      }))
    return withTrust(Mem, S, All.Addresses.front().Base);
  const bool ByIndex = isChosenByIndex(Mem.values(), All.Pointer) &&
                       llvm::any_of(All.Addresses, [&](const Value &Address) {
                         return Mem.object(S, Address.Base).FreedAt != 0;
                       });
  if (Paths == FreedOn::EveryPath || !(All.Each.must() || ByIndex))
    return {};

  FreedObject Possibly;
  for (unsigned I : S.Path.feasible(All.Pointer)) {
    const ObjectId Object = Mem.values().alternatives(All.Pointer)[I].Base;
    const Value Freed = Mem.object(S, Object).Freed;
    PathCondition Case = S.Path;
    if (Mem.kind(Object) != ObjectKind::Managed || Freed.isNull() ||
        !Case.assume(Value::symbol(All.Pointer.Symbol), Range::exactly(I)))
      continue;
    // One that is freed on every path may be left over from an earlier round.
    if (Freed.Is == Value::Choice && Case.constant(Freed) == 1)
      return withTrust(Mem, S, Object);
    if (ByIndex &&
        llvm::is_contained(Case.alternatives(Freed), Value::constant(1)))
      Possibly = {Object, Confidence::may()};
  }
  return Possibly;
}

} // namespace umguard
