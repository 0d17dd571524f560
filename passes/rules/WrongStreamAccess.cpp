// Without concurrent access, GPU work may touch only the managed memory that is
// global or attached to its own stream.

#include "passes/rules/support/Checker.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

class WrongStreamAccess final : public Checker {
public:
  using Checker::Checker;

  static bool appliesTo(const Target &On) {
    return !On.Profile.ConcurrentAccess;
  }

  bool needsFootprint(const State &S, const DeviceUse &Use,
                      const StreamSet &On) const override {
    return Mem.kind(Use.Object) == ObjectKind::Managed &&
           !S.gpu().deviceMayAccess(Mem.managed(Use.Object),
                                    On.Streams.front());
  }

  void onSubmission(ObservedPath Path, const Submission &Work) override {
    if (Work.Captured)
      return;
    for (const DeviceUse &Use : Work.What.Uses)
      if (Mem.kind(Use.Object) == ObjectKind::Managed &&
          Mem.object(*Path, Use.Object).Attachment.must() &&
          llvm::none_of(Work.On.Streams, [&](const Stream &One) {
            return Path->gpu().deviceMayAccess(Mem.managed(Use.Object), One);
          }))
        reportUse(*Path, Work, Use);
  }

private:
  void reportUse(const State &S, const Submission &Work, const DeviceUse &Use) {
    const Attachment To = S.gpu().attachment(Mem.managed(Use.Object));
    const bool Single = To.Kind == AttachKind::Single;
    const std::string Mine = describeStream(Work.On.Streams.front().Id);
    std::string Owner = Single ? describeStream(To.Owner) : "the host";
    if (Mine.ends_with(Owner))
      Owner = "another stream";

    Claim New{.Trust = Use.Happens,
              .Notes = {allocationNote(Use.Object)},
              .Step = stepOf(Work)};
    if (!Use.SoleTarget)
      New.Trust &= Use.Identity;
    if (Single)
      New.Trust &= Work.On.Identity & Confidence::mustIf(!isForeign(To.Owner));
    New.Message = quoted(Work.What.Name) + " on " + Mine + " touches " +
                  describe(Use.Object) + ", which is attached to " + Owner;
    New.Undecided = "whether " + New.Message + ", could not be decided";
    if (const ContextId At = Mem.object(S, Use.Object).AttachedAt)
      New.Notes.push_back(
          note(At, "it was last attached here", {StoryStep::Change, "attach"}));
    else
      New.Notes.front().Message += ", with cudaMemAttachHost";
    reportHere(std::move(New));
  }
};

} // namespace

RuleDefinition defineWrongStreamAccess() {
  return RuleDefinition::of<WrongStreamAccess>();
}

} // namespace umguard
