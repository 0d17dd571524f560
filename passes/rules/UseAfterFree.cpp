#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

/// With `OnSomePath`, one branch that frees is enough, if nothing else is mixed
/// into the question.
static bool isFreed(Machine &M, const State &S, ObjectId Object,
                    bool OnSomePath) {
  if (M.Mem.kind(Object) != ObjectKind::Managed)
    return false;
  const Value Freed = M.Mem.object(S, Object).Freed;
  if (std::optional<std::int64_t> Known = S.Path.constant(Freed))
    return Known == 1;
  if (!OnSomePath || Freed.Is != Value::Choice ||
      !M.Values.info(Freed.Symbol).Exact ||
      !llvm::is_contained(S.Path.alternatives(Freed), Value::constant(1)))
    return false;
  const llvm::ArrayRef<Guard> Guards = M.Values.guards(Freed.Symbol);
  return Guards.size() == 2 &&
         llvm::all_of(Guards, [](const Guard &G) { return G.size() == 1; });
}

/// Whether the test that led to the free may have had only one outcome: it was
/// of a forgotten number, or of one in the object, such as a reference count.
static bool isFreedByGuess(Machine &M, const State &S, ObjectId Object) {
  const Value Freed = M.Mem.object(S, Object).Freed;
  if (Freed.Is != Value::Choice)
    return false;
  for (const Guard &G : M.Values.guards(Freed.Symbol))
    for (const Constraint &C : G)
      for (SymbolId Id = C.Symbol; Id; Id = M.Values.info(Id).A)
        if (M.Values.info(Id).Forgotten || M.ReadFrom.lookup(Id) == Object)
          return true;
  return false;
}

/// Returns whether it is a finding, and not only a gap.
static bool reportFreed(Machine &M, const State &S, ObjectId Object,
                        const std::string &Action) {
  const llvm::SaveAndRestore<bool> Guess(
      M.Guessing, M.Guessing || isFreedByGuess(M, S, Object));
  reportHere(M, Rule::UseAfterFree, Action + " after it was freed",
             {allocationNote(M, Object),
              M.Log.note(M.Mem.object(S, Object).FreedAt, "it is freed here")});
  return !M.Guessing;
}

static bool allFreed(Machine &M, const State &S, const Targets &All,
                     bool OnSomePath) {
  return !All.Addresses.empty() &&
         llvm::all_of(All.Addresses, [&](const Value &Address) {
           return isFreed(M, S, Address.Base, OnSomePath && All.only());
         });
}

/// The object, among several, that is freed whenever the pointer leads to it.
static ObjectId freedAlternative(Machine &M, const State &S,
                                 const Targets &All) {
  if (All.only() || !All.Exact)
    return 0;
  for (unsigned I : S.Path.feasible(All.Pointer)) {
    const ObjectId Object = M.Values.alternatives(All.Pointer)[I].Base;
    const Value Freed = M.Mem.object(S, Object).Freed;
    PathCondition Case = S.Path;
    // One that is freed on every path may be left over from an earlier round.
    if (M.Mem.kind(Object) == ObjectKind::Managed &&
        Freed.Is == Value::Choice &&
        Case.assume(Value::symbol(All.Pointer.Symbol), Range::exactly(I)) &&
        Case.constant(Freed) == 1)
      return Object;
  }
  return 0;
}

bool checkUseAfterFree(Machine &M, const State &S, const Targets &All,
                       const Touch &T) {
  const ObjectId Freed = allFreed(M, S, All, /*OnSomePath=*/true)
                             ? T.Object
                             : freedAlternative(M, S, All);
  return Freed && reportFreed(M, S, Freed, describe(M, T));
}

void checkUseAfterFree(Machine &M, const State &S, const GpuWork &What,
                       const DeviceUse &Use) {
  if (Use.Certain && !Use.Ambiguous && isFreed(M, S, Use.Object, true))
    reportFreed(M, S, Use.Object,
                quoted(What.Name) + " uses " + describe(M, Use.Object));
}

void checkDoubleFree(Machine &M, const State &S, const Value &Pointer,
                     const std::string &Call) {
  const Targets All = M.Mem.targets(S, Pointer);
  if (allFreed(M, S, All, /*OnSomePath=*/false) &&
      !M.Mem.object(S, All.Addresses.front().Base).Reset)
    reportFreed(M, S, All.Addresses.front().Base,
                quoted(Call) + " is given " +
                    describe(M, All.Addresses.front().Base));
}

} // namespace umguard
