// Memory pools: CUDA's own, and the allocators of installed frameworks. Whether
// an allocation is managed depends on the pool that it comes from.
//
// A pool is a handle that holds its `cudaMemAllocationType`.

#include "passes/api/Effects.h"
#include "passes/ir/CxxAbi.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Value.h"

namespace umguard::api {
namespace {

constexpr std::int64_t ManagedPoolType = 2;

enum class PoolKind : std::uint8_t { Unknown, Unmanaged, Managed };

/// rmm's resources are objects of the program, which their class tells apart.
PoolKind kindOfResourceClass(const llvm::Value *VirtualTable) {
  if (!VirtualTable || !isTypeData(*VirtualTable))
    return PoolKind::Unknown;
  const llvm::StringRef Class = VirtualTable->getName();
  if (Class.contains("managed_memory_resource"))
    return PoolKind::Managed;
  return Class.contains("cuda_memory_resource") ||
                 Class.contains("cuda_async_memory_resource") ||
                 Class.contains("pinned_host_memory_resource")
             ? PoolKind::Unmanaged
             : PoolKind::Unknown;
}

/// An allocator may be a pool, or lead to the one that it draws on.
PoolKind kindOfPoolBehind(Call &C, llvm::ArrayRef<Value> Allocators) {
  PoolKind Kind = PoolKind::Unknown;
  for (const Value &Part : C.Mem.reachable(C.S, Allocators)) {
    if (C.Mem.kind(Part.Base) == ObjectKind::Handle)
      Kind = std::max(Kind, isManagedPool(C, Part) ? PoolKind::Managed
                                                   : PoolKind::Unmanaged);
    for (const Cell &Member : C.Mem.object(C.S, Part.Base).Bytes.Cells)
      Kind = std::max(Kind,
                      kindOfResourceClass(C.Mem.declarationOf(Member.Content)));
  }
  return Kind;
}

Value newPool(Call &C, const Value &Type) {
  const Value Pool = Value::address(C.create({.Kind = ObjectKind::Handle}));
  C.Mem.store(C.S, Pool, Type, 4);
  return Pool;
}

/// Serves a request from the buffer that a `monotonic_buffer_resource` was
/// constructed with, unless it is known not to fit.
std::optional<Value> takeFromInitialBuffer(Call &C, const Value &Resource,
                                           const Value &Bytes) {
  constexpr std::int64_t NextAt = 8, RoomAt = 16;
  const llvm::Value *VirtualTable =
      C.Mem.declarationOf(C.Mem.load(C.S, Resource));
  if (!VirtualTable ||
      VirtualTable->getName() != "_ZTVNSt3pmr25monotonic_buffer_resourceE")
    return std::nullopt;
  const Value Next = C.Mem.loadAt(C.S, Resource, NextAt);
  const Value Room =
      C.math().add(C.Mem.loadAt(C.S, Resource, RoomAt),
                   C.math().multiply(Bytes, Value::constant(-1)));
  if (!Next.isAddress() || (Room.isConstant() && Room.Offset < 0))
    return std::nullopt;
  C.Mem.storeAt(C.S, Resource, NextAt, C.math().add(Next, Bytes));
  C.Mem.storeAt(C.S, Resource, RoomAt, Room);
  return Next;
}

/// Umpire's basic allocators have fixed names, as a C or a C++ string.
PoolKind kindOfUmpireName(Call &C, const Value &Name) {
  for (const Value &Text : {Name, C.Mem.load(C.S, Name)}) {
    const std::string Given = C.Mem.string(C.S, Text).value_or("");
    if (Given == "UM")
      return PoolKind::Managed;
    if (Given == "HOST" || Given == "PINNED" || Given.starts_with("DEVICE"))
      return PoolKind::Unmanaged;
  }
  return PoolKind::Unknown;
}

} // namespace

bool isManagedPool(Call &C, const Value &Pool) {
  return C.S.Path.constant(C.Mem.load(C.S, Pool, 4)) == ManagedPoolType;
}

Value newManagedPool(Call &C) {
  return newPool(C, Value::constant(ManagedPoolType));
}

/// The type is an argument, or the first member of a `cudaMemPoolProps`.
void handleCreatePool(Call &C) {
  C.output(newPool(C, C.has(Role::Parameters)
                          ? C.Mem.load(C.S, C.arg(Role::Parameters), 4)
                          : C.arg(Role::Value)));
}

void handleAllocateFromFramework(Call &C) {
  changeOutputs(C);
  const PoolKind Kind = kindOfPoolBehind(C, C.arg(Role::Subject));
  // Other memory stands in as pinned, which neither side is wrong to touch.
  if (Kind != PoolKind::Unknown) {
    allocate(C, Kind == PoolKind::Managed ? libraries::Resource::Managed
                                          : libraries::Resource::Pinned);
    return;
  }
  C.output(C.Values.unknown());
  C.E.gaps().add(GapKind::Unmodelled,
                 "whether " + quoted(C.name()) +
                     " gives managed memory here is not known");
}

/// An allocator that is made from another one has that one's kind of memory.
void handleFindUmpireAllocator(Call &C) {
  const std::size_t Name = std::min(C.index(Role::Subject), C.Args.size());
  const PoolKind Kind = std::max(kindOfUmpireName(C, C.at(Name)),
                                 kindOfPoolBehind(C, C.Args.drop_front(Name)));
  if (Kind == PoolKind::Unknown)
    C.output(C.Values.unknown());
  else
    C.output(Kind == PoolKind::Managed ? newManagedPool(C)
                                       : newPool(C, Value::constant(0)));
}

/// One of libstdc++'s `std::pmr` resources, whose virtual functions are not in
/// view. What no initial buffer serves is passed on to the upstream resource.
void handleAllocateFromUpstream(Call &C) {
  constexpr std::int64_t UpstreamAt = 32;
  constexpr unsigned DoAllocate = 2;
  llvm::SmallDenseSet<ObjectId> Seen;
  Value Resource = C.arg(Role::Subject);
  while (Resource.isAddress() && Seen.insert(Resource.Base).second) {
    if (const std::optional<Value> Taken =
            takeFromInitialBuffer(C, Resource, C.at(1)))
      return C.output(*Taken);
    Resource = C.Mem.loadAt(C.S, Resource, UpstreamAt);
    const Value Function = C.Mem.virtualFunction(C.S, Resource, DoAllocate);
    if (C.Mem.declarationOf(Function))
      return C.finishWith(
          C.E.calls().call(C.S, Function, {Resource, C.at(1), C.at(2)}));
  }
  // The default resource has no upstream, and uses `new`.
  if (!Resource.defined())
    allocate(C, libraries::Resource::Host);
}

} // namespace umguard::api
