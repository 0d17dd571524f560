#include "passes/rewrite/placement/Pools.h"

#include "passes/rewrite/placement/Extent.h"
#include "passes/rewrite/placement/Naming.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

/// Whether the memory is allocated as bytes, and a kernel takes it as an array
/// of something larger.
static bool isRetyped(const Snapshot &Now, const EventGraph &Events,
                      AllocationIndex Memory) {
  const std::optional<SiteIndex> Site = Events.allocation(Memory).Site;
  if (!Site ||
      Now.callsAt(Events.stack(*Site).front(),
                  [](const Call &C) { return C.IsSystem && C.YieldsBytes; })
          .empty())
    return false;
  return llvm::any_of(gpuUses(Events, Memory), [&](EventIndex Index) {
    const std::optional<PointerUse> &Through =
        useOf(Events[Index], Memory)->Through;
    return Through && Events[Index].IsKernel &&
           llvm::any_of(
               callsOf(Now, Events, Events[Index]), [&](const Call *C) {
                 const ArgumentPart *Pointer = findPart(*C, Through->Pointer);
                 return Pointer && Pointer->ElementSize > 1;
               });
  });
}

bool isPool(const Snapshot &Now, const EventGraph &Events,
            AllocationIndex Memory) {
  for (const EventIndex Index : gpuUses(Events, Memory)) {
    // Pieces that do not overlap, in one launch. A stencil's pointers overlap.
    const Use *First = useOf(Events[Index], Memory);
    for (const Use &Other : Events[Index].Uses) {
      if (Other.Allocation != Memory || Other.Offset == First->Offset)
        continue;
      // A library's algorithm takes the two ends of one range.
      if (extentOf(Other) && extentOf(*First)
              ? *Other.Begin >= *First->End || *First->Begin >= *Other.End
              : Events[Index].IsKernel)
        return true;
    }
  }
  return isRetyped(Now, Events, Memory);
}

} // namespace umguard::rewrite
