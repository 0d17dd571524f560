// A kernel that dereferences `malloc`, `new` or stack memory faults.

#include "passes/rules/support/Checker.h"

namespace umguard {
namespace {

class GpuAccessToPageable final : public Checker {
public:
  using Checker::Checker;

  static bool appliesTo(const Target &On) { return !On.Profile.PageableAccess; }

  bool needsFootprint(const State &S, const DeviceUse &Use,
                      const StreamSet &) const override {
    return Mem.memoryKind(S, Use.Object) == MemoryKind::Pageable;
  }

  void onSubmission(ObservedPath Path, const Submission &Work) override {
    // A copy stages pageable memory.
    if (Work.Captured || !Work.What.runsKernels())
      return;
    for (const DeviceUse &Use : Work.What.Uses)
      // A library's routine may take a host pointer to a scalar.
      if (Mem.memoryKind(*Path, Use.Object) == MemoryKind::Pageable &&
          (Work.What.Is == GpuWork::Kernel || Use.Happens.certain()))
        reportUse(Work, Use);
  }

private:
  void reportUse(const Submission &Work, const DeviceUse &Use) {
    const std::string Kernel = quoted(Work.What.Name);
    const std::string Name = describe(Use.Object);
    Claim New{.Trust = Use.Happens,
              .Message = Kernel + (Use.Writes ? " writes " : " reads ") + Name +
                         ", which is pageable and out of the GPU's reach",
              .Undecided = Kernel + " can reach " + Name +
                           ", which is pageable, and whether it dereferences "
                           "it could not be decided",
              .Step = stepOf(Work),
              .Given = Use.When};
    if (Mem.kind(Use.Object) != ObjectKind::Global)
      New.Notes.push_back(allocationNote(Use.Object));
    reportHere(std::move(New));
  }
};

} // namespace

RuleDefinition defineGpuAccessToPageable() {
  return RuleDefinition::of<GpuAccessToPageable>();
}

} // namespace umguard
