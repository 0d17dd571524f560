#include "passes/analysis/gpu/HostAccesses.h"

#include "passes/analysis/domain/Arithmetic.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Analysis/ValueTracking.h"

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
          .Offset = Address.displacement(),
          .Size = S.Path.constant(Access.Size),
          .OnePlace = llvm::count_if(All.Addresses,
                                     [&](const Value &Other) {
                                       return Other.Base == Address.Base;
                                     }) == 1,
          .Happens = Object.Attachment & (AllAlike ? Confidence() : All.Each),
          .Identity = All.Each & Confidence::mustIf(!Object.IsSummary),
          .Attached = S.gpu().attachment(Mem.managed(Address.Base))};
}

void HostAccesses::announce(State &S, const HostAccess &Access) {
  if (Access.Size.isNull() || Threads.turn() == Turn::Starting)
    return;
  announceLocated(S, Access);
  if (Access.Operand && (!S.gpu().pending().empty() || Threads.hasCompany(S)))
    announceUnlocated(S, Access);
}

/// The first tier does not read kernels, and so misses the pointers that they
/// store.
static bool mayBeLeftByKernel(const Memory &Mem, const Value &Pointer) {
  return Pointer.Is == Value::Affine && !Pointer.Base &&
         !Mem.values().isForgotten(Pointer) &&
         Mem.info(Mem.values().sourceOf(Pointer.Symbol)).HasUnseenWrites;
}

/// A pointer that the interpreter has lost may still be managed. The first
/// tier, which loses none, says whether it may or must be.
void HostAccesses::announceUnlocated(State &S, const HostAccess &Access) {
  auto IsLost = [&](const Value &One) {
    return One.Base ? Mem.kind(One.Base) == ObjectKind::External
                    : One.Symbol != 0;
  };
  const PointsTo &Pointers = Summaries.pointers();
  if (llvm::none_of(Mem.values().alternatives(Access.Pointer), IsLost) ||
      !(Pointers.mayBeManaged(*Access.Operand) ||
        mayBeLeftByKernel(Mem, Access.Pointer)) ||
      llvm::none_of(S.Path.alternatives(Access.Pointer), IsLost))
    return;
  if (Stack.enclosing().OutsideIsUnmanaged &&
      Pointers.mayComeFromOutside(*Access.Operand) &&
      !Mem.values().isForgotten(Access.Pointer))
    return;
  const Value Anywhere = Value::address(
      Mem.name(Digest(this),
               {.Kind = ObjectKind::Managed, .Merged = true, .Escaped = true}));
  const Targets All{{Anywhere}};
  ObjectAccess Made = describe(S, Access, All, Anywhere);
  Made.Start = {};
  Made.Offset = {};
  Made.Unlocated = true;
  Made.Identity = Confidence::may();
  // With an attach in the program, it may be memory that the CPU is free to
  // use.
  Made.Happens &=
      Confidence::mustIf(Pointers.mustBeManaged(*Access.Operand) &&
                         !has(Summaries.anywhere(), Traits::Attaches));
  Audience.announce(&Observer::onHostAccess, S, Made, All);
  Pairs.noteAccess(S, Made);
}

/// Notes a write to an object that is partly discarded. In the summary of a
/// loop, it stands for those of all iterations.
void HostAccesses::refill(State &S, const ObjectAccess &Access,
                          const Value &Size) {
  ValueTable &Values = Mem.values();
  DiscardedBytes &Discarded = Mem.editObject(S, Access.Object).Discarded;
  if (!Size.defined() || (Access.Start.single() && Access.Size))
    return Discarded.remove(Access.bytes());
  Arithmetic Math(Values, S.Path);
  DiscardedBytes::Write New{Access.bytes(), Access.Offset,
                            Math.add(Access.Offset, Size)};
  const Enclosing &Around = Stack.enclosing();
  if (!Around.InLoopSummary ||
      !(Values.variesSince(New.Begin, Around.SummaryBegan) ||
        Values.variesSince(New.End, Around.SummaryBegan)))
    return Discarded.write(New);
  const Value Last =
      boundInLoop(Values, S.Path, Access.Offset, Around.SummaryBegan);
  if (!Access.Size || (!Last.defined() && Access.Start.high() >= INT32_MAX))
    return Discarded.doubt(New.Bytes);
  const Offsets Where = Offsets::of(Access.Offset, S.Path);
  Discarded.write({New.Bytes, Value(),
                   Last.defined() ? Math.add(Last, *Access.Size) : Value(),
                   Where.Stride, Where.Phase, *Access.Size});
}

void HostAccesses::announceLocated(State &S, const HostAccess &Access) {
  // The host's shadow of a `__device__` variable is ordinary memory. Code gets
  // to it by name.
  auto IsShadow = [&](const ObjectInfo &Info) {
    return Info.Declaration &&
           (!Info.HasDeviceAddress || !Access.Operand ||
            llvm::getUnderlyingObject(Access.Operand) == Info.Declaration);
  };
  auto Matters = [&](const Value &Address) {
    return Address.isAddress() &&
           (isShared(S, Address.Base) ||
            (Mem.kind(Address.Base) == ObjectKind::Device &&
             !IsShadow(Mem.info(Address.Base))));
  };
  if (llvm::none_of(Mem.values().alternatives(Access.Pointer), Matters))
    return;

  const Targets All = Mem.targets(S, Access.Pointer);
  llvm::SmallVector<ObjectAccess, 2> Accesses;
  for (const Value &Address : llvm::make_filter_range(All.Addresses, Matters))
    Accesses.push_back(describe(S, Access, All, Address));
  if (Accesses.empty())
    return;
  if (const FreedObject Freed = findFreed(Mem, S, All)) {
    Audience.announce(&Observer::onFreedAccess, S, Accesses.front(), Freed);
    if ((Freed.Trust & Stack.enclosing().Path).certain())
      return;
  }
  for (const ObjectAccess &One : Accesses) {
    const Observers::Assuming LeadsHere(
        Audience, nullptr,
        Mem.values().whenever(Access.Pointer, [&](const Value &Target) {
          return Target.Base == One.Object;
        }));
    Audience.announce(&Observer::onHostAccess, S, One, All);
    if (One.Writes && !Mem.object(S, One.Object).Discarded.empty())
      refill(S, One, Access.Size);
    if (isShared(S, One.Object))
      Pairs.noteAccess(S, One);
  }
}

} // namespace umguard
