// After a discard, memory holds arbitrary bytes until it is written again.

#include "passes/rules/support/Checker.h"

namespace umguard {
namespace {

class UseAfterDiscard final : public Checker {
public:
  using Checker::Checker;

  static bool appliesTo(const Target &On) {
    return On.Profile.ConcurrentAccess;
  }

  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &) override {
    if (Access.Reads && isDiscarded(*Path, Access.Object, Access.Start.low()))
      reportRead(*Path, Access.Object, Access.Identity,
                 "host reads " + describeTarget(Access));
  }

  void onSubmission(ObservedPath Path, const Submission &Work) override {
    if (Work.Captured)
      return;
    for (const DeviceUse &Use : Work.What.Uses)
      if (Use.ReadsFirst && Use.Offset &&
          isDiscarded(*Path, Use.Object, Use.Begin.value_or(*Use.Offset)))
        reportRead(*Path, Use.Object, Use.Happens & Use.Identity,
                   quoted(Work.What.Name) + " reads " + describe(Use.Object));
  }

private:
  bool isDiscarded(const State &S, ObjectId Object, std::int64_t Offset) const {
    return llvm::any_of(Mem.object(S, Object).Discarded.Pieces,
                        [&](const DiscardedBytes::Piece &Part) {
                          return Part.Trust.must() &&
                                 Part.Bytes.contains(Offset);
                        });
  }

  void reportRead(const State &S, ObjectId Object, Confidence Trust,
                  const std::string &Action) {
    reportHere({.Trust = Trust,
                .Message = Action + " after its contents were discarded",
                .Notes = {allocationNote(Object),
                          note(Mem.object(S, Object).DiscardedAt,
                               "they are discarded here",
                               {StoryStep::Change, "discard"})}});
  }
};

} // namespace

RuleDefinition defineUseAfterDiscard() {
  return RuleDefinition::of<UseAfterDiscard>();
}

} // namespace umguard
