#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

// The machine is not known, so this reports only where the program has itself
// found that its devices are not peers, and goes on to use both.
void checkFallback(Machine &M, State &S, int Device) {
  if (M.platform().ConcurrentAccess || Device < 0)
    return;
  if (!llvm::is_contained(S.Now->DevicesUsed, Device))
    S.Now.edit().DevicesUsed.push_back(Device);
  const Value Peers = M.Mem.load(S, M.Mem.slot(Slot::PeerAccess));
  if (S.Now->DevicesUsed.size() < 2 || M.ChoosesDevices ||
      S.Path.truth(Peers) != false)
    return;
  ObjectId Elsewhere = 0;
  S.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &Object) {
    const ObjectInfo &Info = M.Mem.info(Id);
    if (!Elsewhere && Info.Kind == ObjectKind::Managed &&
        Info.Device != Device && S.Path.truth(Object->Freed) == false)
      Elsewhere = Id;
  });
  if (!Elsewhere || !M.Log.firstMention(&M.Mem.info(Elsewhere)))
    return;
  M.Log.report(Rule::MultiGpuFallback, M.Stack.here(),
               "using device " + std::to_string(Device) +
                   ", which has no peer access, moves " +
                   describe(M, Elsewhere) +
                   " to system memory; set CUDA_VISIBLE_DEVICES or "
                   "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
               {allocationNote(M, Elsewhere)});
}

} // namespace umguard
