// Without concurrent access, all managed memory must fit on the device.

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/rules/support/Checker.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/MathExtras.h"

namespace umguard {
namespace {

class Oversubscription final : public Checker {
public:
  using Checker::Checker;

  static bool appliesTo(const Target &On) {
    return !On.Profile.ConcurrentAccess;
  }

  static bool isComplete(const Target &On) { return On.GpuMemory.has_value(); }

  void onAllocation(ObservedPath Path, const std::string &,
                    ObjectId Object) override {
    if (Machine.GpuMemory)
      checkTotal(*Path, Object, *Machine.GpuMemory);
    else
      checkRelativeSize(*Path, Object);
  }

private:
  /// For a size that the program works out from the device's, as `1.5 * total`.
  void checkRelativeSize(const State &S, ObjectId Allocated) {
    const Value Device = Machine.deviceSize(Mem.values());
    const Value Size = Mem.object(S, Allocated).Size;
    if (!Mem.values().restsOn(Size,
                              [&](SymbolId Id) { return Id == Device.Symbol; }))
      return;
    const Value Exceeds = Arithmetic(Mem.values(), S.Path)
                              .compare(llvm::CmpInst::ICMP_SGT, Size, Device);
    if (const std::optional<Confidence> Trust =
            confidenceIn(S.Path, Exceeds, true))
      reportHere({.Trust = *Trust,
                  .Message = describe(Allocated) +
                             " is made larger than the device's whole memory"});
  }

  void checkTotal(const State &S, ObjectId Allocated, std::uint64_t Capacity) {
    std::uint64_t Total = 0;
    std::uint64_t Latest = 0;
    S.Heap.forEach([&](ObjectId Other, const Shared<ObjectState> &Object) {
      const ObjectInfo &Info = Mem.info(Other);
      if ((Info.Kind != ObjectKind::Managed &&
           Info.Kind != ObjectKind::Device) ||
          Info.Device != Mem.info(Allocated).Device ||
          S.Path.truth(Object->Freed) != false)
        return;
      const std::uint64_t Least =
          std::max<std::int64_t>(S.Path.range(Object->Size).low(), 0);
      Total = llvm::SaturatingAdd(Total, Least);
      if (Other == Allocated)
        Latest = Least;
    });
    // Only the allocation that crosses the line is to blame.
    if (Total > Capacity && Total - Latest <= Capacity)
      reportHere({.Message = "allocating " + describe(Allocated) +
                             " brings the total to " + std::to_string(Total) +
                             " bytes, but the device holds " +
                             std::to_string(Capacity)});
    else if (Total <= Capacity &&
             (Mem.info(Allocated).Merged ||
              Mem.values().isForgotten(Mem.object(S, Allocated).Size)))
      reportHere({.Trust = Confidence::may(),
                  .Message = describe(Allocated) +
                             " brings the total beyond what the device holds"});
  }
};

} // namespace

RuleDefinition defineOversubscription() {
  return RuleDefinition::of<Oversubscription>();
}

} // namespace umguard
