#include "passes/analysis/events/DeviceUses.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

Confidence confidenceInKinds(const Memory &Mem, const CallStack &Stack,
                             const State &S, const Value &Pointer) {
  if (Pointer.Is != Value::Choice ||
      Mem.memoryKind(S, Pointer) != MemoryKind::Unknown)
    return {};
  const ValueTable &Values = Mem.values();
  // The link through one test of one number is never lost.
  const bool Compound =
      llvm::any_of(Values.guards(Pointer.Symbol), [&](const Guard &G) {
        return G.size() != 1 ||
               Values.info(G[0].Symbol).Is == SymbolInfo::Selector;
      });
  return Confidence::knownIf(
      Values.info(Pointer.Symbol).Trust.known() &&
      !(Compound && Pointer.Symbol < Stack.enclosing().LastDivergence));
}

void addUses(const Memory &Mem, const CallStack &Stack, const State &S,
             const Value &Pointer, DeviceUse Pattern,
             std::vector<DeviceUse> &Into) {
  const Targets All = Mem.targets(S, Pointer);
  Pattern.SoleTarget = All.only();
  Pattern.Identity = All.Each;
  Pattern.Pointer = Pointer;
  if (Mem.memoryKind(S, Pointer) == MemoryKind::Unknown)
    Pattern.Happens &= All.Each & confidenceInKinds(Mem, Stack, S, Pointer);
  for (const Value &Address : All.Addresses) {
    if (Mem.memoryKind(S, Address.Base) == MemoryKind::Unknown ||
        Mem.info(Address.Base).IsCode)
      continue;
    DeviceUse &Use = Into.emplace_back(Pattern);
    Use.Object = Address.Base;
    Use.When = Mem.values().whenever(Pointer, [&](const Value &Target) {
      return Target.Base == Use.Object;
    });
    if (Mem.kind(Address.Base) != ObjectKind::Managed)
      Use.Happens &= Confidence::knownIf(!Mem.info(Address.Base).MayBeReplaced);
    Use.Identity &= Confidence::mustIf(!Mem.object(S, Address.Base).IsSummary);
    Use.Offset = S.Path.range(Address).single();
    for (std::optional<std::int64_t> *Bound : {&Use.Begin, &Use.End})
      *Bound = *Bound && Use.Offset ? std::optional(**Bound + *Use.Offset)
                                    : std::nullopt;
  }
}

void addReachable(const Memory &Mem, const CallStack &Stack, const State &S,
                  llvm::ArrayRef<Value> Roots, std::vector<DeviceUse> &Into) {
  for (const Value &Address : Mem.reachable(S, Roots))
    addUses(Mem, Stack, S, Address, {}, Into);
}

} // namespace umguard
