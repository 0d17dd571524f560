#include "runtime/state/ForeignMemory.h"

#include "runtime/backing/Heap.h"
#include "runtime/driver/Driver.h"
#include "runtime/support/Mappings.h"

namespace umguard {

MemoryKind foreignMemoryKind(Address Pointer) {
  cu::MemoryType Type{};
  if (cu::PointerGetAttribute(&Type, cu::PointerAttribute::Type, Pointer) ||
      Type == cu::MemoryType())
    return MemoryKind::Pageable;
  std::uint64_t Managed = 0;
  cu::PointerGetAttribute(&Managed, cu::PointerAttribute::IsManaged, Pointer);
  if (Managed)
    return MemoryKind::Managed;
  return Type == cu::MemoryType::Host ? MemoryKind::Pinned : MemoryKind::Device;
}

const char *pageableKind(Address Pointer) {
  if (mayBeManaged(Pointer) || pageStateAt(Pointer) == PageState::Unmapped ||
      foreignMemoryKind(Pointer) != MemoryKind::Pageable)
    return nullptr;
  const Mapping In = Mappings().at(Pointer);
  if (!In.isOrdinary())
    return nullptr;
  if (In.Description.ends_with("[stack]"))
    return "stack";
  return In.Description.ends_with("[heap]") ? "heap" : "pageable host";
}

} // namespace umguard
