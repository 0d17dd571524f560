// Without concurrent access, pending GPU work owns all the managed memory that
// its stream can see, whether or not it uses it.

#include "passes/rules/support/PendingWorkChecker.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

class HostAccessWhileGpuActive final : public PendingWorkChecker {
public:
  using PendingWorkChecker::PendingWorkChecker;

  static bool appliesTo(const Target &On) {
    return !On.Profile.ConcurrentAccess;
  }

  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &All) override {
    const Ownership &Gpu = Path->gpu();
    const ManagedMemory Memory = Mem.managed(Access.Object);
    const Work *Blocker = Gpu.blocker(Memory);
    if (!Blocker || Mem.kind(Access.Object) != ObjectKind::Managed)
      return;
    // Which target it is does not matter if the GPU owns them all.
    Confidence Owned = confidenceIn(*Blocker);
    for (const Work &W : Gpu.pending())
      if (!Owned.certain() && confidenceIn(W).certain() &&
          Gpu.blocks(W, Memory)) {
        Blocker = &W;
        Owned = {};
      }
    if (llvm::any_of(All.Addresses, [&](const Value &Address) {
          return !Gpu.blocker(Mem.managed(Address.Base));
        }))
      Owned &= All.Each;

    // Work that uses the memory makes the most convincing story, unless it
    // would make only a warning.
    auto Rank = [&](const Work &W) {
      const GpuWork &What = Works[W.Tag].What;
      return std::tuple(
          confidenceIn(W).certain(), !What.DoneByCustom,
          llvm::is_contained(
              llvm::map_range(What.Uses, std::mem_fn(&DeviceUse::Object)),
              Access.Object));
    };
    const Work *Shown = Blocker;
    for (const Work &W : Gpu.pending()) {
      if (!Gpu.blocks(W, Memory))
        continue;
      const ThreadId Me = Stack.enclosing().Thread;
      if ((Owned & Access.Happens).certain())
        traceConflict(Access, W.Tag,
                      Works[W.Tag].Thread != Me &&
                          (Me || !Path->Now->Running.empty()));
      if (confidenceIn(W).certain() && Rank(W) >= Rank(*Shown))
        Shown = &W;
    }
    check(Access, {Shown->Tag, Shown->On.Id, &*Path}, Owned);
  }

  void onConcurrentAccess(const ConcurrentAccess &Pair) override {
    const Attachment &To = Pair.Access.Attached;
    if (To.Kind != AttachKind::Global && To.Owner != Pair.Stream)
      return;
    if (Pair.Unordered.certain())
      check(Pair.Access, {Pair.Work, Pair.Stream}, {});
    else
      reportUnknownOrder(Pair);
  }

private:
  void check(const ObjectAccess &Access, const Culprit &Work,
             Confidence Trust) {
    Trust &= Access.Happens;
    // Which of several buffers goes with which of several streams is a guess.
    if (Access.Attached.Kind == AttachKind::Single)
      Trust &= Access.Identity & Works[Work.Tag].Stream;
    if (Trust.certain())
      traceConflict(Access, Work.Tag, !Work.Path);
    if (!isNew(Access.At, Trust))
      return;
    const std::string Name = workName(Work.Tag);
    const std::string Action = describe(Access, Works[Work.Tag].At);
    reportConflict({Access.At, Trust,
                    Action + " while " + Name + " may be running",
                    Action + ", and whether " + Name +
                        " may own that memory then could not be decided",
                    notes(Access, Work)},
                   Access, Work);
  }

  std::vector<Note> notes(const ObjectAccess &Access,
                          const Culprit &Work) const {
    std::vector<Note> Notes{allocationNote(Access.Object)};
    if (Work.Path)
      if (const ContextId At = Mem.object(*Work.Path, Access.Object).AttachedAt)
        Notes.push_back(note(At, explainAttach(Access.Attached, *Work.Stream)));
    addLaunchNotes(Access, Work, Notes);

    // By name, as it would puzzle if the kernel used a sibling called the same.
    const std::string Name = describe(Access.Object);
    const WorkRecord &Record = Works[Work.Tag];
    if (Record.What.AllTargetsKnown && !Access.Unlocated &&
        llvm::none_of(Record.What.Uses, [&](const DeviceUse &Use) {
          return describe(Use.Object) == Name;
        }))
      Notes.push_back(note(
          Record.At, workName(Work.Tag) + " never touches " + Name +
                         ", but without concurrent access it owns all managed "
                         "memory that is visible to its stream"));
    return Notes;
  }

  std::string explainAttach(const Attachment &To, HandleId Busy) const {
    const std::string Start = "it is attached here, to ";
    if (To.Kind == AttachKind::Global)
      return Start + "all streams";
    return Start +
           (To.Kind == AttachKind::Host ? "the host"
                                        : describeStream(To.Owner)) +
           (To.Owner == Busy ? ""
                             : ", but that takes effect only once the stream "
                               "is synchronised");
  }
};

} // namespace

RuleDefinition defineHostAccessWhileGpuActive() {
  return RuleDefinition::of<HostAccessWhileGpuActive>();
}

} // namespace umguard
