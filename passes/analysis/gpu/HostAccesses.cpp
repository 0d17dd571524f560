#include "passes/analysis/gpu/HostAccesses.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

bool HostAccesses::isShared(const State &S, ObjectId Object) const {
  const ObjectKind Kind = Mem.kind(Object);
  if (Kind == ObjectKind::Managed)
    return true;
  // Another thread's launches may be analysed only after this access.
  return Machine.Profile.PageableAccess &&
         (!S.gpu().pending().empty() ||
          (Kind != ObjectKind::Stack && Threads.hasCompany(S))) &&
         Mem.memoryKind(S, Object) == MemoryKind::Pageable;
}

ObjectAccess HostAccesses::describe(const State &S, const HostAccess &Access,
                                    const Targets &All, const Value &Address) {
  const ObjectState &Object = Mem.object(S, Address.Base);
  const bool AllAlike = llvm::all_of(All.Addresses, [&](const Value &Other) {
    return isShared(S, Address.Base)
               ? isShared(S, Other.Base)
               : Mem.kind(Other.Base) == Mem.kind(Address.Base);
  });
  return {.Serial = ++Announced,
          .Object = Address.Base,
          .At = Stack.here(),
          .Operand = Access.Operand,
          .Reads = Access.Reads,
          .Writes = Access.Writes,
          .Atomic = Access.Atomic,
          .Start = S.Path.range(Address),
          .Size = S.Path.constant(Access.Size),
          .OnePlace = llvm::count_if(All.Addresses,
                                     [&](const Value &Other) {
                                       return Other.Base == Address.Base;
                                     }) == 1,
          .Happens = Stack.enclosing().Path & Object.Attachment &
                     (AllAlike ? Confidence() : All.Each),
          .Identity = All.Each & Confidence::mustIf(!Object.IsSummary),
          .Attached = S.gpu().attachment(Mem.managed(Address.Base))};
}

void HostAccesses::announce(State &S, const HostAccess &Access) {
  // The host's shadow of a `__device__` variable is ordinary memory.
  auto Matters = [&](const Value &Address) {
    return Address.isAddress() &&
           (isShared(S, Address.Base) ||
            (Mem.kind(Address.Base) == ObjectKind::Device &&
             !Mem.info(Address.Base).Declaration));
  };
  if (llvm::none_of(Mem.values().alternatives(Access.Pointer), Matters) ||
      Access.Size.isNull() || Threads.turn() == Turn::Starting)
    return;

  const Targets All = Mem.targets(S, Access.Pointer);
  llvm::SmallVector<ObjectAccess, 2> Accesses;
  for (const Value &Address : llvm::make_filter_range(All.Addresses, Matters))
    Accesses.push_back(describe(S, Access, All, Address));
  if (Accesses.empty())
    return;
  if (const FreedObject Freed = findFreed(Mem, S, All, FreedOn::SomePath)) {
    Audience.announce(&Observer::onFreedAccess, S, Accesses.front(), Freed);
    if ((Freed.Trust & Stack.enclosing().Path).certain())
      return;
  }
  for (const ObjectAccess &One : Accesses) {
    Audience.announce(&Observer::onHostAccess, S, One, All);
    // Any write counts as a refill, since the bytes that a loop writes are
    // seldom known exactly.
    if (One.Writes &&
        !Mem.object(S, One.Object).Discarded.intersect(One.Start).empty())
      Mem.editObject(S, One.Object).Discarded = Range::none();
    if (isShared(S, One.Object))
      Pairs.noteAccess(S, One);
  }
}

} // namespace umguard
