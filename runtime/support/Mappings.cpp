#include "runtime/support/Mappings.h"

#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <charconv>

#include <sys/mman.h>

namespace umguard {

bool Mapping::isOrdinary() const {
  return Description.starts_with('r') && !contains(Description, "/dev/nv");
}

Mappings::Mappings() {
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
    All.push_back({Covered, std::string(trim({Rest, Line.end()}))});
  }
}

const Mapping &Mappings::at(Address Byte) const {
  static const Mapping &None = *new Mapping();
  const auto Found = std::ranges::partition_point(
      All, [&](const Mapping &Each) { return Each.Bytes.End <= Byte; });
  return Found != All.end() && Found->Bytes.contains(Byte) ? *Found : None;
}

bool Mappings::isFunctionTable(Address Pointer) const {
  return Pointer % sizeof(Address) == 0 &&
         at(Pointer).Description.starts_with("r-") &&
         pageStateAt(Pointer) != PageState::Unmapped &&
         at(*reinterpret_cast<const Address *>(pointerTo(Pointer)))
             .Description.starts_with("r-x");
}

PageState pageStateAt(Address Byte) {
  unsigned char Flags = 0;
  if (mincore(pointerTo(roundDown(Byte, pageSize())), 1, &Flags) != 0)
    return PageState::Unmapped;
  return Flags & 1 ? PageState::Resident : PageState::Absent;
}

} // namespace umguard
