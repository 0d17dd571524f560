// With concurrent access, the CPU and pending GPU work may share memory, but
// not the same bytes while one of them writes.

#include "passes/rules/support/PendingWorkChecker.h"

namespace umguard {
namespace {

/// The confidence that the two conflict. Absent if they cannot.
std::optional<Confidence> overlap(const ObjectAccess &Access,
                                  const DeviceUse &Use) {
  if (Use.Object != Access.Object || !(Access.Writes || Use.Writes))
    return std::nullopt;
  // Atomics, and flags that a kernel polls, are meant to be shared.
  if (Access.Atomic || (Use.Through && Use.Through->Polls))
    return std::nullopt;
  const std::int64_t Begin = Use.Begin.value_or(Use.Offset.value_or(0));
  const Range Device(Begin, Use.End ? *Use.End - 1 : Range::Max);
  const Range Host =
      Access.Start + Range(0, Access.Size ? *Access.Size - 1 : Range::Max);
  if (Host.intersect(Device).empty())
    return std::nullopt;

  // Offsets that are not known may well come from splitting the array.
  const bool MayBeSplit =
      !Use.Offset || (Use.Through && Use.Through->Range && !Use.Begin) ||
      (!(Access.Start.single() && Access.OnePlace) && !Use.End) ||
      (Host.high() == Range::Max && !Device.contains(Host.low()));
  const bool Optional = Use.Through && Use.Through->Optional;
  const bool SameObject = Access.Identity.must() || Use.Identity.must();
  return Access.Happens &
         Confidence::mustIf(SameObject && !MayBeSplit && !Optional);
}

class HostGpuRace final : public PendingWorkChecker {
public:
  using PendingWorkChecker::PendingWorkChecker;

  static bool appliesTo(const Target &On) {
    return On.Profile.ConcurrentAccess;
  }

  bool needsAllFootprints() const override { return true; }

  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &) override {
    if (Mem.kind(Access.Object) == ObjectKind::Device)
      return;
    for (const Work &W : Path->gpu().pending())
      if (W.Kind == WorkKind::Active)
        check(Access, {W.Tag, W.On.Id, &*Path}, confidenceIn(W));
  }

  void onConcurrentAccess(const ConcurrentAccess &Pair) override {
    check(Pair.Access, {Pair.Work, std::nullopt}, Pair.Unordered);
  }

private:
  std::optional<Confidence> overlapAnywhere(const ObjectAccess &Access,
                                            const DeviceUse &Use) const {
    if (Mem.kind(Use.Object) != ObjectKind::Managed || Access.Atomic ||
        !(Access.Writes || Use.Writes))
      return std::nullopt;
    return Confidence::may();
  }

  void check(const ObjectAccess &Access, const Culprit &Work,
             Confidence IsPending) {
    for (const DeviceUse &Use : Works[Work.Tag].What.Uses) {
      const std::optional<Confidence> Overlaps =
          Access.Unlocated ? overlapAnywhere(Access, Use)
                           : overlap(Access, Use);
      if (!Overlaps)
        continue;
      Confidence Trust = IsPending & *Overlaps;
      // A kernel may be given host memory that it has no use for.
      if (Mem.kind(Access.Object) != ObjectKind::Managed)
        Trust &= Use.Happens;
      if (Trust.certain())
        traceConflict(Access, Work.Tag, !Work.Path);
      if (!isNew(Access.At, Trust))
        continue;
      const std::string Name = workName(Work.Tag);
      const std::string Action = describe(Access, Works[Work.Tag].At);
      Claim New{Access.At,
                Trust,
                Action + " while " + Name + " may be " +
                    (Use.Writes ? "writing" : "reading") + " it",
                Action + ", and whether " + Name +
                    " uses the same bytes then could not be decided",
                {allocationNote(Access.Object)}};
      addLaunchNotes(Access, Work, New.Notes);
      reportConflict(std::move(New), Access, Work);
    }
  }
};

} // namespace

RuleDefinition defineHostGpuRace() { return RuleDefinition::of<HostGpuRace>(); }

} // namespace umguard
