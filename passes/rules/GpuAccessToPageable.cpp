#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

namespace umguard {

void checkPageable(Machine &M, const State &S, const GpuWork &What,
                   const DeviceUse &Use) {
  constexpr Rule Id = Rule::GpuAccessToPageable;
  // Copies stage pageable memory, and library routines take host scalars.
  if (M.platform().PageableAccess || What.Is == GpuWork::Transfer ||
      (What.Is == GpuWork::Library && !Use.Certain) ||
      M.Mem.memoryKind(S, Use.Object) != MemoryKind::Pageable)
    return;
  const std::string Name = describe(M, Use.Object);
  if (!Use.Certain) {
    M.Log.suspect(Id, M.Stack.here(),
                  quoted(What.Name) + " can reach " + Name +
                      ", which is pageable, and whether it dereferences it "
                      "could not be decided");
    return;
  }
  std::vector<Note> Notes;
  if (M.Mem.kind(Use.Object) != ObjectKind::Global)
    Notes.push_back(allocationNote(M, Use.Object));
  reportHere(M, Id,
             quoted(What.Name) + (Use.Writes ? " writes " : " reads ") + Name +
                 ", which is pageable and out of the GPU's reach",
             std::move(Notes));
}

} // namespace umguard
