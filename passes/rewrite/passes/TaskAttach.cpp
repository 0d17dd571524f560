#include "passes/rewrite/passes/TaskAttach.h"

#include "passes/rewrite/placement/Operand.h"
#include "passes/rewrite/safety/AttachSafety.h"
#include "passes/rewrite/safety/UntracedUses.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// Whether one task's code cannot get from the launch to the access, which
/// stands before it or in another arm of one branch.
bool neverFollows(const Snapshot &Now, const Stack &Access,
                  const Stack &Launch) {
  const auto [Touch, Start] = std::mismatch(Access.rbegin(), Access.rend(),
                                            Launch.rbegin(), Launch.rend());
  if (Touch == Access.rend() || Start == Launch.rend())
    return false;
  const Function *In = Now.functionAt(*Touch);
  if (!In || In != Now.functionAt(*Start))
    return false;
  auto IsOwnArm = [&](const Statement *S) {
    return S->MayBeSkipped && S->SequenceEnd <= Touch->Offset;
  };
  const std::vector<const Statement *> Around = In->statementsAt(Start->Offset);
  const auto Shared = llvm::find_if(Around, [&](const Statement *S) {
    return S->Range.contains(Touch->Offset);
  });
  return Touch->Offset < Start->Offset ||
         (Shared != Around.end() && Shared != Around.begin() &&
          (*Shared)->Is == Statement::Branch && IsOwnArm(Shared[-1]));
}

class TaskAttachPlanner {
public:
  TaskAttachPlanner(const Snapshot &Now, const EventGraph &Events,
                    SiteIndex Allocation)
      : Now(Now), Events(Events), Buffers(allocatedByCall(Events, Allocation)) {
    for (const AllocationIndex Memory : Buffers)
      for (const EventIndex Index : gpuUses(Events, Memory))
        Work.insert(Index);
  }

  bool areAllUsesTraced() const;
  bool isRepairable(const Violation &V) const;
  bool touchesBuffers(const Violation &V) const;
  bool addAttaches(Change &C) const;

private:
  const Snapshot &Now;
  const EventGraph &Events;
  const std::vector<AllocationIndex> Buffers;
  EventSet Work;
};

/// Work that got no attach would lose its access, whatever its stream.
bool TaskAttachPlanner::areAllUsesTraced() const {
  auto IsTraced = [&](const CallPath &Path) {
    return llvm::any_of(Work, [&](EventIndex Index) {
      return isAtPath(Events.facts().Sites[*Events[Index].Site], Path);
    });
  };
  return llvm::all_of(Buffers, [&](AllocationIndex Memory) {
    return !hasAttach(Events, Memory) &&
           Events.allocation(Memory).Initial == AttachKind::Global &&
           whyUsesAreUnknown(Now, Events, Memory).empty() &&
           llvm::all_of(reachesOf(Now, Events, Memory), [&](const Reach *R) {
             return llvm::all_of(R->Work, IsTraced);
           });
  });
}

bool TaskAttachPlanner::touchesBuffers(const Violation &V) const {
  return llvm::any_of(V.Accesses, [&](EventIndex Access) {
    return llvm::is_contained(Buffers, Events[Access].Uses.front().Allocation);
  });
}

/// The analysis cannot tell the tasks apart, so the text must show that the CPU
/// has no more to do with one that was launched. A wait outside the threads
/// may begin a second round over all of them.
bool TaskAttachPlanner::isRepairable(const Violation &V) const {
  std::vector<EventIndex> Waits;
  Events.walkBack(V.Accesses, {}, [&](EventIndex Index) {
    if (Events[Index].Kind == EventKind::Sync && !Events[Index].Threaded)
      Waits.push_back(Index);
    return true;
  });
  bool IsSecondRound = false;
  Events.walkBack(Waits, {}, [&](EventIndex Index) {
    IsSecondRound |= Work.contains(Index);
    return !IsSecondRound;
  });
  return !IsSecondRound && Events[V.Accesses.front()].ConflictsAcrossThreads &&
         llvm::all_of(Work, [&](EventIndex Launch) {
           return neverFollows(Now, Events.stack(V.Site),
                               Events.stack(*Events[Launch].Site));
         });
}

bool TaskAttachPlanner::addAttaches(Change &C) const {
  std::set<std::tuple<const FileDraft *, unsigned, std::string>> Added;
  for (const EventIndex Index : Work) {
    const Event &Launch = Events[Index];
    const std::vector<InsertionPoint> Points =
        insertionPointsAround(Now, Events.stack(*Launch.Site), Side::Before);
    // The one loop is that over the tasks.
    if (Points.empty() || Points.front().Loops != 1 ||
        Points.front().Frames != Events.stack(*Launch.Site))
      return false;
    const InsertionPoint &At = Points.front();
    const std::optional<Rematerialized> Stream =
        nameStream(Now, Events, Launch, At);
    for (const Use &U : Launch.Uses) {
      if (!llvm::is_contained(Buffers, U.Allocation))
        continue;
      const std::optional<Operand> Spelt = operandOf(Now, Events, Launch, U);
      const std::optional<Rematerialized> Pointer =
          Spelt ? rematerialize(Now, Spelt->Pointer, At) : std::nullopt;
      if (!Stream || !Pointer || U.Offset != 0)
        return false;
      const std::string Code = "umguard::attachGlobal(" +
                               print(Pointer->Value) + ", " +
                               print(Stream->Value) + ");";
      if (Added.emplace(At.file(), At.offset(), Code).second)
        C.Insertions.push_back(
            At.insert(Code, "The task was the CPU's alone until now."));
    }
  }
  return !Added.empty();
}

} // namespace

bool offerTaskAttach(Plan &Out, const EventGraph &Events,
                     llvm::ArrayRef<Violation> Violations,
                     AllocationIndex Memory) {
  const trace::Allocation &A = Events.allocation(Memory);
  if (!A.Site || anyKernelPolls(Events))
    return false;
  const TaskAttachPlanner Tasks(Out.Now, Events, *A.Site);
  Change C;
  C.By = Pass::Attach;
  C.Summary =
      "keep each " + inQuotes(A.Name) + " for the host until its launch";
  std::set<std::string> Sites;
  for (const Violation &V : Violations) {
    if (!Tasks.touchesBuffers(V))
      continue;
    if (!Tasks.isRepairable(V))
      return false;
    Sites.insert(Events.siteKey(V.Site));
    C.Repairs.push_back(Events.stack(V.Site).front().location());
  }
  const std::optional<Replacement> Flag =
      allocateForHost(Out.Now, Events.stack(*A.Site));
  if (!Flag || !Tasks.addAttaches(C) || !Tasks.areAllUsesTraced())
    return false;
  C.Replacements = {*Flag};
  C.Verify = [Sites](const Snapshot &After, ChangeId) {
    return countConflicts(After.limited()->Events, Sites) == 0
               ? ""
               : "an attach would not repair the access";
  };
  return Out.propose(std::move(C));
}

} // namespace umguard::rewrite
