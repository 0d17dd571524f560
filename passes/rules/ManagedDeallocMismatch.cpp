#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

namespace umguard {

void checkDeallocation(Machine &M, const State &S, const Value &Pointer,
                       const std::string &Call, MemoryKind Releases) {
  const MemoryKind Kind = M.Mem.memoryKind(S, Pointer);
  const bool ForManaged = Releases == MemoryKind::Managed;
  if (Kind != MemoryKind::Managed &&
      !(ForManaged && Kind == MemoryKind::Pageable))
    return;
  const Value Address = M.Mem.targets(S, Pointer).Addresses.front();
  const char *Problem = nullptr;
  if (Kind == MemoryKind::Pageable)
    Problem = "which CUDA did not allocate";
  else if (M.Mem.info(Address.Base).Declaration)
    Problem = "which is a __managed__ variable";
  else if (!ForManaged)
    Problem = M.platform().Name == "maca"
                  ? "which is managed memory and needs mcFree"
                  : "which is managed memory and needs cudaFree";
  else if (Pointer.isAddress() && !Address.Symbol && Address.Offset != 0)
    Problem = "but not at the start of its allocation";
  if (Problem)
    reportHere(M, Rule::ManagedDeallocMismatch,
               quoted(Call) + " is given " + describe(M, Address.Base) + ", " +
                   Problem,
               {allocationNote(M, Address.Base)});
}

} // namespace umguard
