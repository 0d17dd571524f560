#include "runtime/state/PageableMemory.h"

#include "runtime/backing/Heap.h"

namespace umguard {

Range PageableMemory::around(Address Word) {
  // So many take about as long as reading all the mappings.
  constexpr unsigned MostProbes = 256;
  if (mayBeManaged(Word))
    return {};
  if (const Mapping &Old = Known.at(Word); !Current && !Old.isOrdinary()) {
    // An allocator may reserve addresses long before it uses them.
    const PageState Was =
        Old.Bytes.empty() ? PageState::Unmapped : PageState::Absent;
    if (++Probes > MostProbes || pageStateAt(Word) != Was) {
      Known = {};
      Current = true;
    }
  }
  const Mapping &In = Known.at(Word);
  return In.isOrdinary() && !Known.isFunctionTable(Word) ? In.Bytes : Range();
}

} // namespace umguard
