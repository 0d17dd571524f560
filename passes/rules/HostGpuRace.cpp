// With concurrent access, the CPU and pending GPU work may share memory, but
// not the same bytes while one of them writes.

#include "passes/analysis/events/LaunchedAccesses.h"
#include "passes/rules/support/PendingWorkChecker.h"

namespace umguard {
namespace {

/// For work whose code is not in view, as a copy or a library's routine is not:
/// the confidence that the two meet. Absent if they cannot.
std::optional<Confidence> overlapOfBounds(const ObjectAccess &Access,
                                          const DeviceUse &Use) {
  const Range Host = Access.bytes();
  if (Host.intersect(Use.bytes()).empty())
    return std::nullopt;
  // Offsets that are not known may well come from splitting the array.
  const bool MayBeSplit =
      !Use.Offset ||
      (!(Access.Start.single() && Access.OnePlace) && !Use.End) ||
      (Host.high() == Range::Max && !Use.bytes().contains(Host.low()));
  return Confidence::mustIf(!MayBeSplit);
}

class HostGpuRace final : public PendingWorkChecker {
public:
  using PendingWorkChecker::PendingWorkChecker;

  static bool appliesTo(const Target &On) {
    return On.Profile.ConcurrentAccess;
  }

  bool needsAllFootprints() const override { return true; }

  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &All) override {
    if (Mem.kind(Access.Object) == ObjectKind::Device ||
        Path->gpu().pending().empty())
      return;
    // What chose this target of the pointer may have chosen a launch's bounds
    // too.
    State Case = *Path;
    if (All.Pointer.Is == Value::Choice) {
      Range Indices = Range::none();
      for (auto [Index, One] :
           llvm::enumerate(Mem.values().alternatives(All.Pointer)))
        if (One.Base == Access.Object && One.displacement() == Access.Offset)
          Indices = Indices.unite(Range::exactly(Index));
      if (!Indices.empty() &&
          !Case.Path.assume(Value::symbol(All.Pointer.Symbol), Indices))
        return;
    }
    for (const Work &W : Path->gpu().pending())
      if (W.Kind == WorkKind::Active)
        check(Access, {W.Tag, W.On.Id, &Case}, confidenceIn(W));
  }

  void onConcurrentAccess(const ConcurrentAccess &Pair) override {
    check(Pair.Access, {Pair.Work, std::nullopt}, Pair.Unordered);
  }

private:
  /// The confidence that the two conflict. Absent if they cannot.
  std::optional<Confidence> overlap(const ObjectAccess &Access,
                                    const DeviceUse &Use, const Culprit &Work) {
    if (Use.Object != Access.Object || !(Access.Writes || Use.Writes))
      return std::nullopt;
    // Atomics, and flags that a kernel polls, are meant to be shared.
    const bool Polls = Use.Through && Use.Through->Polls;
    if (Access.Atomic || (Polls && !Use.Through->Contends))
      return std::nullopt;
    std::optional<Confidence> Meets =
        Use.Exact ? overlapOfCode(Access, Use, Work.Path)
                  : overlapOfBounds(Access, Use);
    if (!Meets)
      return std::nullopt;
    // A kernel may also use a compare-and-swap to wait for this very store.
    *Meets &= Confidence::mustIf(!Polls || !Access.Writes);
    // Without a footprint, a use is only what the work can reach.
    if (!Use.Through && Works[Work.Tag].What.Is != GpuWork::Library)
      *Meets &= Use.Happens;
    return *Meets & Access.Happens &
           Confidence::mustIf(Access.Identity.must() || Use.Identity.must());
  }

  std::optional<Confidence> overlapOfCode(const ObjectAccess &Access,
                                          const DeviceUse &Use,
                                          const State *Now) {
    if (Use.Begin && Access.bytes().intersect(Use.bytes()).empty())
      return std::nullopt;
    // The search is not worth making for a line that is already reported.
    if (!Trace && !isNew(Access.At))
      return std::nullopt;
    PathCondition Path = Now ? Now->Path : Use.Exact->Path;
    if (!Now && !Path.assume(Access.Offset, Access.Start))
      return std::nullopt;
    switch (
        Use.Exact->touches(Mem.values(), Path,
                           Access.Writes ? Probe::ReadsOrWrites : Probe::Writes,
                           {Access.Offset, Access.Size})) {
    case Touches::Never:
      return std::nullopt;
    case Touches::Undecided:
      return Confidence::may();
    case Touches::ByData:
      return Confidence::mustIf(sweepsAll(Access, Use));
    case Touches::Surely:
      break;
    }
    // What chose among another thread's offsets is no longer known.
    if (!Now && !Access.OnePlace && !Use.End)
      return Confidence::may();
    // Only a known argument shows that a test of it lets the kernel go on.
    return Confidence::mustIf(
        !Use.Through || !Use.Through->Optional ||
        llvm::none_of(Use.Exact->Inputs, [&](const Value &Input) {
          return !Input.defined() || Mem.values().isForgotten(Input);
        }));
  }

  /// Whether the accesses from this place have by now gone over all that `Use`
  /// can touch, so that it does not matter which elements the data picks.
  bool sweepsAll(const ObjectAccess &Access, const DeviceUse &Use) {
    Range &Swept = Sweeps
                       .try_emplace({Stack.callPath(Access.At), Access.Object},
                                    Range::none())
                       .first->second;
    Swept = Swept.unite(Access.bytes());
    // An array whose length is not known is taken to be gone through to its
    // end.
    const std::int64_t Last = std::min(
        Use.bytes().high(),
        Mem.info(Access.Object).Size.value_or(std::int64_t{1} << 30) - 1);
    return Swept.low() <= Use.bytes().low() && Swept.high() >= Last;
  }

  std::optional<Confidence> overlapAnywhere(const ObjectAccess &Access,
                                            const DeviceUse &Use) const {
    if (Mem.kind(Use.Object) != ObjectKind::Managed || Access.Atomic ||
        !(Access.Writes || Use.Writes))
      return std::nullopt;
    return Confidence::may();
  }

  void check(const ObjectAccess &Access, const Culprit &Work,
             Confidence IsPending) {
    const GpuWork &What = Works[Work.Tag].What;
    // A pointer of unknown origin may be one that was lost on its way, and an
    // index may be the distance to another allocation.
    const DeviceUse Stray{
        .Object = Access.Object, .Reads = true, .Writes = true};
    const bool MayStray =
        (!What.AllTargetsKnown && Mem.values().isLost(Access.Object)) ||
        llvm::any_of(What.Uses, [&](const DeviceUse &Use) {
          return Mem.values().areBridged(Use.Object, Access.Object);
        });
    for (const DeviceUse &Use : llvm::concat<const DeviceUse>(
             What.Uses, llvm::ArrayRef(&Stray, MayStray))) {
      const std::optional<Confidence> Overlaps =
          Access.Unlocated || &Use == &Stray ? overlapAnywhere(Access, Use)
                                             : overlap(Access, Use, Work);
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

  std::map<std::pair<ContextId, ObjectId>, Range> Sweeps;
};

} // namespace

RuleDefinition defineHostGpuRace() { return RuleDefinition::of<HostGpuRace>(); }

} // namespace umguard
