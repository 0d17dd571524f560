// Flattens a kernel, groups its accesses by the pointer that they go through,
// and describes each group.

#include "passes/footprint/Footprint.h"

#include "passes/footprint/Bounds.h"
#include "passes/footprint/Control.h"
#include "passes/footprint/Flatten.h"
#include "passes/footprint/Overwrites.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {
namespace footprint {
namespace {

class Summary {
public:
  explicit Summary(Function &Kernel)
      : Found(collectEffects(Kernel)), Pointers(Kernel, Found.Accesses),
        Index(Kernel, Pointers), Ranges(Index),
        Flow(Kernel, Found.Accesses, Index) {}

  Footprint run() {
    Result.Complete = Found.Complete && Pointers.converged();
    for (const Access &A : Found.Accesses)
      addToGroups(A);
    // The kernel may read back through one pointer what it stored through
    // another, and so reach memory by a path that the host did not lay.
    if (Result.StoresPointers && FollowsStoredPointers)
      Result.Complete = false;
    for (const auto &[Path, Group] : Groups)
      Result.Uses.push_back(describe(Path, Group));
    return std::move(Result);
  }

private:
  void addToGroups(const Access &A) {
    const ArrayRef<Target> Targets = Pointers.targets(A.Address);
    if (Targets.empty() && !isa<ConstantData>(A.Address))
      Result.Complete = false;
    Result.StoresPointers |= Pointers.publishesPointer(A);
    for (const Target &T : Targets) {
      const Region &Memory = Pointers.region(T.In);
      if (Memory.Is == Region::Unknown)
        Result.Complete = false;
      if (Memory.Is != Region::External)
        continue;
      Groups[Memory.Path].push_back(&A);
      noteConstruction(A, {Memory.Path, T.At});
      FollowsStoredPointers |=
          Memory.Parent &&
          Pointers.region(*Memory.Parent).Is == Region::External;
    }
  }

  void noteConstruction(const Access &A, Construction Place) {
    Place.OnHeap = any_of(
        A.Stored, [&](const Value *V) { return Pointers.leadsToOwnObject(V); });
    if ((Place.OnHeap || Pointers.storesTable(A) ||
         Pointers.leadsToOwnObject(A.CopiedFrom)) &&
        !is_contained(Result.Constructions, Place))
      Result.Constructions.push_back(std::move(Place));
  }

  PointerUse describe(const AccessPath &Path, ArrayRef<const Access *> Group) {
    PointerUse Use;
    Use.Pointer = Path;
    Use.Indirect = true;
    for (const Access *A : Group) {
      Use.Reads |= A->Reads;
      Use.Writes |= A->Writes;
      Use.Indirect = Use.Indirect && Flow.isIndirect(*A);
      if (Flow.polls(*A)) {
        Use.Contends = (!Use.Polls || Use.Contends) && Flow.contends(*A, Group);
        Use.Polls = true;
      }
      Use.HoldsCallee |= any_of(A->At->uses(), [](const llvm::Use &U) {
        const auto *Call = dyn_cast<CallBase>(U.getUser());
        return Call && Call->isCallee(&U);
      });
    }
    Use.Optional = Flow.isOptional(Path, Group);
    Use.ReadsFirst = Flow.readsFirst(Group);
    // Code that was not analysed may make further accesses.
    if (!Result.Complete)
      return Use;
    if (Path.Elements.empty())
      Use.Range = overwrittenRange(Group, Index);
    Use.Overwrites = Use.Range.has_value();
    if (!Use.Range)
      Use.Range = Ranges.rangeOf(Group);
    return Use;
  }

  const Effects Found;
  const PointsTo Pointers;
  Indexing Index;
  Bounds Ranges;
  const Control Flow;
  std::map<AccessPath, std::vector<const Access *>> Groups;
  bool FollowsStoredPointers = false;
  Footprint Result;
};

} // namespace
} // namespace footprint

Footprint computeFootprint(const Function &DeviceKernel) {
  if (DeviceKernel.isDeclaration())
    return {};
  Module Scratch("footprint", DeviceKernel.getContext());
  return footprint::Summary(footprint::flatten(DeviceKernel, Scratch)).run();
}

} // namespace umguard
