#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/Support/MathExtras.h"

namespace umguard {

/// For a size that the program has worked out from the device's.
static void checkRelativeSize(Machine &M, const State &S, ObjectId Allocated) {
  const auto Sizes = S.Path.alternatives(M.Mem.object(S, Allocated).Size);
  if (!Sizes.empty() && llvm::all_of(Sizes, [&](const Value &Size) {
        return Size.Symbol == M.deviceSize().Symbol && Size.Scale > 0 &&
               Size.Offset >= 0 && (Size.Scale > 1 || Size.Offset > 0);
      }))
    reportHere(M, Rule::Oversubscription,
               describe(M, Allocated) +
                   " is made larger than the device's whole memory",
               {});
}

void checkOversubscription(Machine &M, const State &S, ObjectId Allocated) {
  if (M.platform().ConcurrentAccess)
    return;
  if (!M.Options.GpuMemory) {
    checkRelativeSize(M, S, Allocated);
    return;
  }
  const std::uint64_t Capacity = *M.Options.GpuMemory;
  std::uint64_t Total = 0;
  std::uint64_t Latest = 0;
  S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &Object) {
    const ObjectInfo &Info = M.Mem.info(Id);
    if ((Info.Kind != ObjectKind::Managed && Info.Kind != ObjectKind::Device) ||
        Info.Device != M.Mem.info(Allocated).Device ||
        S.Path.truth(Object->Freed) != false)
      return;
    const std::uint64_t Least =
        std::max<std::int64_t>(S.Path.range(Object->Size).low(), 0);
    Total = llvm::SaturatingAdd(Total, Least);
    if (Id == Allocated)
      Latest = Least;
  });
  // Only the allocation that crosses the line is to blame.
  if (Total > Capacity && Total - Latest <= Capacity)
    M.Log.report(Rule::Oversubscription, M.Stack.here(),
                 "allocating " + describe(M, Allocated) +
                     " brings the total to " + std::to_string(Total) +
                     " bytes, but the device holds " +
                     std::to_string(Capacity));
}

} // namespace umguard
