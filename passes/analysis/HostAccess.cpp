#include "passes/analysis/HostAccess.h"

#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

static std::uint32_t traceAccess(Machine &M, State &S, const Touch &T,
                                 bool Ambiguous) {
  if (!M.Trace.enabled() || M.Mem.kind(T.Object) != ObjectKind::Managed)
    return NoEvent;
  DeviceUse Use{.Object = T.Object, .Reads = T.Reads, .Writes = T.Writes};
  Use.Ambiguous = Ambiguous;
  Use.Offset = T.Start.single();
  if (T.Start.low() != Range::Min)
    Use.Begin = T.Start.low();
  if (T.Start.high() != Range::Max && T.Size)
    Use.End = T.Start.high() + *T.Size;
  constexpr std::int64_t LargestElement = 256;
  M.Trace.add(S, trace::EventKind::HostAccess, "", Use)->Sweep =
      !Use.Offset || T.Size.value_or(Range::Max) > LargestElement;
  return S.LastEvent;
}

void hostAccess(Machine &M, State &S, const HostAccess &Access) {
  auto IsShared = [&](const Value &Address) {
    const ObjectKind Kind = M.Mem.kind(Address.Base);
    // Another thread's launches may be analysed only after this access.
    const bool MayBeInUse = !S.gpu().pending().empty() ||
                            (Kind != ObjectKind::Stack &&
                             (M.Threads.Current || !S.Now->Running.empty()));
    return Kind == ObjectKind::Managed ||
           (M.platform().PageableAccess && MayBeInUse &&
            M.Mem.memoryKind(S, Address.Base) == MemoryKind::Pageable);
  };
  if (llvm::none_of(
          M.Values.alternatives(Access.Pointer),
          [&](const Value &V) { return V.isAddress() && IsShared(V); }) ||
      Access.Size.isNull() || M.Threads.Worker == ThreadTable::Turn::Starting)
    return;

  const Targets All = M.Mem.targets(S, Access.Pointer);
  llvm::SmallVector<Touch, 2> Touches;
  for (const Value &Address : All.Addresses) {
    if (!IsShared(Address))
      continue;
    Touch &T = Touches.emplace_back();
    const ObjectState &Object = M.Mem.object(S, Address.Base);
    T.Object = Address.Base;
    T.At = M.Stack.here();
    T.Operand = Access.Operand;
    T.Reads = Access.Reads;
    T.Writes = Access.Writes;
    T.Atomic = Access.Atomic;
    T.Start = S.Path.range(Address);
    T.OnePlace = llvm::count_if(All.Addresses, [&](const Value &Other) {
                   return Other.Base == Address.Base;
                 }) == 1;
    T.Size = S.Path.constant(Access.Size);
    T.Certain = All.Exact || llvm::all_of(All.Addresses, IsShared);
    T.Vague = !All.Exact || Object.Many;
    T.Certain &= !Object.VagueAttachment;
    T.Attached = S.gpu().attachment(M.Mem.managed(T.Object));
    T.Event = traceAccess(M, S, T, !All.only());
  }
  if (Touches.empty())
    return;
  M.Hints.survive(S);
  if (checkUseAfterFree(M, S, All, Touches.front()))
    return;
  for (Touch &T : Touches) {
    checkUseAfterDiscard(M, S, T);
    if (M.platform().ConcurrentAccess)
      checkRace(M, S, T);
    else
      checkOwnership(M, S, T, All);
    shareAccess(M, S, T);
  }
}

} // namespace umguard
