#include "passes/analysis/events/VirtualTables.h"

#include "passes/ir/CxxAbi.h"

namespace umguard {

bool isHostTable(const Memory &Mem, const Value &Address) {
  const llvm::Value *Variable = Mem.declarationOf(Address);
  return Variable && isVirtualTable(*Variable);
}

bool isDeviceTable(const Memory &Mem, const Value &Address) {
  return Address.isAddress() && Mem.kind(Address.Base) == ObjectKind::Handle &&
         Mem.info(Address.Base).IsCode;
}

bool holdsHostTable(const Memory &Mem, const State &S, ObjectId Object) {
  bool Found = false;
  Mem.object(S, Object).Bytes.forEachAddress(
      Mem.values(), Range::Min, Range::Max,
      [&](const Value &Address) { Found |= isHostTable(Mem, Address); });
  return Found;
}

/// A kernel that constructs an element of an array is taken to construct each,
/// so none keeps a table of the host's.
static void replaceHostTables(Memory &Mem, State &S, const Value &Address,
                              const Value &Table) {
  auto Replace = [&](const Offsets &At, Value &Content) {
    if (At.overlaps(PointerSize, Offsets::of(Address, S.Path), PointerSize) &&
        llvm::any_of(Mem.values().alternatives(Content),
                     [&](const Value &One) { return isHostTable(Mem, One); }))
      Content = Table;
  };
  Contents &Bytes = Mem.editBytes(S, Address.Base);
  for (Cell &C : Bytes.Cells)
    Replace(Offsets::at(C.Offset), C.Content);
  for (WeakCell &C : Bytes.WeakCells)
    Replace(C.Where, C.Content);
}

void constructOnDevice(Memory &Mem, const CallStack &Stack, State &S,
                       const GpuWork &Kernel) {
  if (Kernel.Constructs.empty() && Kernel.Publishes.empty())
    return;
  const ContextId Launch = Stack.callPath(Stack.here());
  auto Make = [&](bool IsTable) {
    return Value::address(
        Mem.name(Digest(&Stack, Launch, IsTable), {.Kind = ObjectKind::Handle,
                                                   .Origin = Launch,
                                                   .Name = Kernel.Name,
                                                   .IsCode = IsTable}));
  };
  const Value Table = Make(/*IsTable=*/true);
  for (const Value &Place : Kernel.Constructs) {
    for (const Value &Address : Mem.targets(S, Place).Addresses)
      replaceHostTables(Mem, S, Address, Table);
    Mem.store(S, Place, Table);
  }
  for (const Value &Place : Kernel.Publishes) {
    const Value OnHeap = Make(/*IsTable=*/false);
    Mem.store(S, OnHeap, Table);
    Mem.store(S, Place, OnHeap);
  }
}

} // namespace umguard
