// The CPU, GPU work or a second free uses managed memory that has been freed.

#include "passes/rules/support/Checker.h"
#include "passes/rules/support/Story.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

class UseAfterFree final : public Checker {
public:
  using Checker::Checker;

  void onFreedAccess(ObservedPath Path, const ObjectAccess &Access,
                     FreedObject Freed) override {
    reportUse(*Path, Freed, describe(Access), stepOf(Access));
  }

  /// A free of one of the many buffers of a table does not say which. In the
  /// loop that frees them, the next iteration has another one.
  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &All) override {
    const ObjectState &Object = Mem.object(*Path, Access.Object);
    if (!Object.FreedAt || Mem.kind(Access.Object) != ObjectKind::Managed ||
        Stack.isInLoopAround(Object.FreedAt))
      return;
    if (!Stack.standsForMany(Mem.info(Access.Object).Origin)) {
      // A count of references that is kept by hand may have run out.
      if (All.only() && Mem.values().isForgotten(Object.Freed) &&
          isFreedByHand(Object.FreedAt) && Doubted.insert(Access.Object).second)
        reportUse(*Path, {Access.Object, Confidence::may()}, describe(Access));
      return;
    }
    auto MayBeFreed = [&](const Value &Address) {
      const Value Freed = Mem.object(*Path, Address.Base).Freed;
      return Path->Path.range(Freed).contains(1) &&
             !Mem.values().isForgotten(Freed);
    };
    if (llvm::all_of(All.Addresses, MayBeFreed) &&
        llvm::any_of(Path->Path.alternatives(Object.Freed),
                     std::mem_fn(&Value::Symbol)) &&
        isNew(Access.At, Confidence::may()) && isInTable(*Path, Access.Object))
      reportUse(*Path, {Access.Object, Confidence::may()}, describe(Access));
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
  /// Neither in a destructor nor in a deleter.
  bool isFreedByHand(ContextId At) const {
    return llvm::none_of(Stack.frames(At), [](const UserFrame &Frame) {
      const std::string Name = functionOf(Frame);
      return llvm::StringRef(Name).contains('~') ||
             llvm::StringRef(Name).contains("operator");
    });
  }

  bool isInTable(const State &S, ObjectId Object) const {
    bool Found = false;
    S.Heap.forEach([&](ObjectId, const Shared<ObjectState> &Holder) {
      for (const WeakCell &Element : Holder->Bytes.WeakCells)
        Mem.values().forEachAddress(Element.Content, [&](const Value &Address) {
          Found |= Address.Base == Object;
        });
    });
    return Found;
  }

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

  llvm::DenseSet<ObjectId> Doubted;
};

} // namespace

RuleDefinition defineUseAfterFree() {
  return RuleDefinition::of<UseAfterFree>();
}

} // namespace umguard
