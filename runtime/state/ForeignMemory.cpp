#include "runtime/state/ForeignMemory.h"

#include "runtime/backing/Heap.h"
#include "runtime/driver/Driver.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <charconv>

#include <sys/mman.h>

namespace umguard {

/// The line of /proc/self/maps that covers `At`, from the permissions on.
static std::string mappingOf(Address At) {
  std::string Maps;
  readFile("/proc/self/maps", Maps, 64 * MiB);
  for (const std::string_view Line : split(Maps, '\n')) {
    Range Covered;
    const char *Dash =
        std::from_chars(Line.begin(), Line.end(), Covered.Begin, 16).ptr;
    if (Dash == Line.end())
      continue;
    const char *Rest =
        std::from_chars(Dash + 1, Line.end(), Covered.End, 16).ptr;
    if (Covered.contains(At))
      return std::string(trim({Rest, Line.end()}));
  }
  return {};
}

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
  unsigned char Resident = 0;
  if (mayBeManaged(Pointer) ||
      mincore(pointerTo(roundDown(Pointer, pageSize())), 1, &Resident) != 0 ||
      foreignMemoryKind(Pointer) != MemoryKind::Pageable)
    return nullptr;
  const std::string Mapping = mappingOf(Pointer);
  if (!Mapping.starts_with('r') || contains(Mapping, "/dev/nv"))
    return nullptr;
  if (Mapping.ends_with("[stack]"))
    return "stack";
  return Mapping.ends_with("[heap]") ? "heap" : "pageable host";
}

bool isFunctionTable(Address Pointer) {
  return Pointer % sizeof(Address) == 0 &&
         mappingOf(Pointer).starts_with("r-") &&
         mappingOf(*reinterpret_cast<const Address *>(pointerTo(Pointer)))
             .starts_with("r-x");
}

} // namespace umguard
