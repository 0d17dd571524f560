#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

namespace umguard {
namespace {

enum class Overlap : std::uint8_t { None, Possible, Likely };

Overlap overlap(const Touch &T, const DeviceUse &Use) {
  if (Use.Object != T.Object || !(T.Writes || Use.Writes))
    return Overlap::None;
  // Atomics, and flags that a kernel polls, are meant to be shared.
  if (T.Atomic || (Use.Through && Use.Through->Polls))
    return Overlap::None;
  const std::int64_t Begin = Use.Begin.value_or(Use.Offset.value_or(0));
  const Range Device(Begin, Use.End ? *Use.End - 1 : Range::Max);
  const Range Host = T.Start + Range(0, T.Size ? *T.Size - 1 : Range::Max);
  if (Host.intersect(Device).empty())
    return Overlap::None;

  // Offsets that are not known may well come from splitting the array.
  const bool Guessed =
      !Use.Offset || (Use.Through && Use.Through->Range && !Use.Begin) ||
      (!(T.Start.single() && T.OnePlace) && !Use.End) ||
      (Host.high() == Range::Max && !Device.contains(Host.low()));
  const bool Optional = Use.Through && Use.Through->Optional;
  return Guessed || Optional || !T.Certain || (T.Vague && Use.Vague)
             ? Overlap::Possible
             : Overlap::Likely;
}

void check(Machine &M, const State *S, const Touch &T, WorkTag Tag,
           std::optional<HandleId> Stream, bool Certain) {
  const GpuWork &What = M.Works[Tag].What;
  for (const DeviceUse &Use : What.Uses) {
    const Overlap Verdict = overlap(T, Use);
    if (Verdict == Overlap::None)
      continue;
    const std::string Work = quoted(What.Name);
    // A kernel may be given host memory that it has no use for.
    const bool Incidental =
        !Use.Certain && M.Mem.kind(T.Object) != ObjectKind::Managed;
    if (Verdict == Overlap::Possible || !Certain || Incidental) {
      M.Log.suspect(Rule::HostGpuRace, T.At,
                    describe(M, T) + ", and whether " + Work +
                        " uses the same bytes then could not be decided");
      continue;
    }
    M.Trace.noteConflict(T.Event, Tag, !S);
    if (!M.Log.isNew(Rule::HostGpuRace, T.At))
      return;
    std::vector<Note> Notes{allocationNote(M, T.Object)};
    addLaunchNotes(M, S, Tag, Stream, Notes);
    blameWork(M,
              M.Log.report(Rule::HostGpuRace, T.At,
                           describe(M, T) + " while " + Work + " may be " +
                               (Use.Writes ? "writing" : "reading") + " it",
                           std::move(Notes)),
              Tag, S != nullptr);
  }
}

} // namespace

void checkRace(Machine &M, const State &S, const Touch &T) {
  for (const Work &W : S.gpu().pending())
    if (W.Kind == WorkKind::Active)
      check(M, &S, T, W.Tag, W.On.Id, W.IsPending.must());
}

void checkConcurrentRace(Machine &M, const Touch &T, WorkTag Tag) {
  check(M, nullptr, T, Tag, std::nullopt, /*Certain=*/true);
}

} // namespace umguard
