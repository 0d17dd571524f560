// The CPU, GPU work or a second free uses managed memory that has been freed.

#include "passes/rules/support/Checker.h"

namespace umguard {
namespace {

class UseAfterFree final : public Checker {
public:
  using Checker::Checker;

  void onFreedAccess(ObservedPath Path, const ObjectAccess &Access,
                     FreedObject Freed) override {
    reportUse(*Path, Freed, describe(Access), stepOf(Access));
  }

  bool needsFootprint(const State &S, const DeviceUse &Use,
                      const StreamSet &) const override {
    return Mem.kind(Use.Object) == ObjectKind::Managed &&
           S.Path.range(Mem.object(S, Use.Object).Freed).contains(1);
  }

  void onSubmission(ObservedPath Path, const Submission &Work) override {
    if (Work.Captured)
      return;
    for (const DeviceUse &Use : Work.What.Uses)
      if (Use.Happens.certain() && Mem.object(*Path, Use.Object).FreedAt)
        if (const FreedObject Freed = findFreed(
                Mem, *Path, Mem.targets(*Path, Use.Pointer), FreedOn::SomePath))
          reportUse(*Path, Freed,
                    quoted(Work.What.Name) + " uses " + describe(Freed.Object),
                    stepOf(Work));
  }

  void onRelease(ObservedPath Path, const Release &Again) override {
    if (Again.Expects != MemoryKind::Managed)
      return;
    const FreedObject Freed = findFreed(
        Mem, *Path, Mem.targets(*Path, Again.Pointer), FreedOn::EveryPath);
    if (Freed && !Mem.object(*Path, Freed.Object).Reset)
      reportUse(*Path, Freed,
                quoted(Again.Call) + " is given " + describe(Freed.Object));
  }

private:
  void reportUse(const State &S, FreedObject Freed, const std::string &Action,
                 StoryStep Step = {}) {
    reportHere(
        {.Trust = Freed.Trust,
         .Message = Action + " after it was freed",
         .Notes = {allocationNote(Freed.Object),
                   note(Mem.object(S, Freed.Object).FreedAt, "it is freed here",
                        {StoryStep::Change, "free"})},
         .Step = std::move(Step),
         .Given = Mem.values().whenever(
             Mem.object(S, Freed.Object).Freed,
             [](const Value &Is) { return Is == Value::constant(1); })});
  }
};

} // namespace

RuleDefinition defineUseAfterFree() {
  return RuleDefinition::of<UseAfterFree>();
}

} // namespace umguard
