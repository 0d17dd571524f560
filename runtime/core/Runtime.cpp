#include "runtime/core/Runtime.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Text.h"

#include <cstring>

namespace umguard {

Runtime::Runtime(const Options &Opts, Reporter &Reports,
                 std::vector<DeviceProbe> Devices,
                 std::unique_ptr<Backing> Chosen)
    : Opts(Opts), On(Opts.platforms()[0]), Devices(std::move(Devices)),
      Reports(Reports), Store(std::move(Chosen)), Spaces(*Store),
      Model(Opts.Strict),
      Pages(Store->Is.TwoCopies
                ? Pager::Mover(std::bind_front(&Runtime::transfer, this))
                : nullptr,
            Pager::systemBudget()) {
  if (Opts.profiles())
    Counts.emplace(!Opts.Timeline.empty());
}

void Runtime::report(const Incident &Seen) {
  const bool CanGoOn = Store->Is.Emulated && !Store->Is.TwoCopies;
  if (Reports.report(Seen) && Opts.HaltOnError.value_or(!CanGoOn))
    Reports.halt();
}

void Runtime::transfer(std::span<const Move> Moves, Toward To) {
  const cu::Result Status = Store->move(Moves, To, hostFunctionsPending());
  // After a kernel has crashed, the data is lost on a real device too.
  if (Status != cu::Success && !cu::isContextLost(Status))
    Reports.fail("cannot move managed memory: " + cu::describe(Status));
  if (Status != cu::Success && Exiting && To == Toward::Host)
    Reports.gap("managed memory was used after CUDA had shut down, so it may "
                "lack what kernels wrote; use --backing=mapped");
}

void Runtime::relist(Allocation &A) {
  const bool Changing =
      std::ranges::any_of(Model.pending(), [&](const Work &W) {
        return W.Kind == WorkKind::Attach && W.Memory == A.Memory;
      });
  const Attachment To = Model.attachment(A.Memory);
  if (Changing || To.Kind == AttachKind::Global)
    Memory.list(A);
  else if (To.Kind == AttachKind::Single)
    Memory.list(A, To.Owner);
}

void Runtime::reclaim(std::optional<Stream> Next) {
  std::vector<Allocation *> Open;
  Memory.takeListed(AllocationTable::AnyStream, Open);
  if (Next)
    Memory.takeListed(Next->Id, Open);
  if (Open.empty() || !Store->Is.Emulated)
    return;

  std::vector<Extent *> Closing;
  for (Allocation *A : Open) {
    if (On.ConcurrentAccess || Model.blocker(A->Memory) ||
        (Next && Model.deviceMayAccess(A->Memory, *Next))) {
      Closing.push_back(A);
      if (Pages.held(A->Pages))
        Memory.list(*A);
    } else {
      relist(*A);
    }
  }
  Pages.close(Closing);
}

void Runtime::close(Allocation &A) {
  Extent *One = &A;
  if (Store->Is.Emulated)
    Pages.close({&One, 1});
}

void Runtime::open(Allocation &A, Range Part, Access Wanted) {
  if (!Store->Is.Emulated)
    return;
  if (!Pages.open(A, Part, Wanted))
    Reports.fail(std::string("cannot open managed memory to the CPU: ") +
                 std::strerror(errno));
  if (A.Freed)
    return;
  Memory.list(A);
  if (!Running.empty())
    OpenedForHostFunctions.insert(A.Pages.Begin);
  if (Wanted == Access::Write)
    Snapshots.erase(A.Memory.Id);
}

void Runtime::completed() {
  Snapshots.clear();
  if (!Opts.OpenAtSync || Launching)
    return;
  for (Allocation *A : Memory.live())
    if (!busy(*A) && !Model.blocker(A->Memory))
      open(*A, A->Pages, Access::Write);
}

void Runtime::withPresentModel(FunctionRef<void(const Ownership &)> Use) const {
  if (Running.empty())
    return Use(Model);
  // A function may hand its turn to helper threads. One that has queued work
  // itself is no helper, and cannot know that the work has yet to begin.
  const bool HasTurn =
      InHostFunction ||
      std::ranges::none_of(Model.pending(), [&](const Work &W) {
        return W.Kind == WorkKind::Active &&
               Sites[W.Tag - 1].From.Thread == threadId();
      });
  Ownership Present = Model;
  for (const WorkTag Function : Running)
    for (const Work &W : Model.pending()) {
      const bool Runs = W.Tag == Function || (Function & W.Tag & GraphBit);
      // A host node's graph counts as behind it, yet may be all but done.
      if (Runs && (HasTurn || (W.Tag & GraphBit)))
        Present = Present.insideHostFunction(W.Tag);
      else if (Runs)
        Present.completeHostFunction(W.Tag);
    }
  Use(Present);
}

bool Runtime::hostFunctionsPending() const {
  return !Running.empty() ||
         std::ranges::any_of(Model.pending(), [](const Work &W) {
           return W.Kind == WorkKind::HostFunction;
         });
}

Scene scene(const std::string &What, Origin By) {
  return {What + " by " + describeThread(By.Thread), By.Calls};
}

Scene allocationScene(const Allocation &A) {
  return scene(
      formatByteSize(A.Bytes.size()) + " of managed memory allocated" +
          (A.Memory.Initial == AttachKind::Host ? " for the host" : ""),
      A.Allocated);
}

Scene pendingScene(const Site &Pending, Stream On) {
  Scene Queued = scene(Pending.What + " queued on " + Handles::describe(On.Id),
                       Pending.From);
  Queued.Title += ", and not waited for";
  return Queued;
}

std::string describeAttachment(const Runtime &R, const Allocation &A) {
  const Attachment To = R.Model.attachment(A.Memory);
  return To.Kind == AttachKind::Host ? "the host" : Handles::describe(To.Owner);
}

void addAttachmentScenes(Incident &Seen, const Allocation &A) {
  if (A.Attached)
    Seen.Scenes.push_back(scene("last attached", A.Attached));
  Seen.Scenes.push_back(allocationScene(A));
}

Incident useAfterFree(std::string Message, Scene Use, const Allocation &A) {
  return {Rule::UseAfterFree,
          std::move(Message),
          {std::move(Use), scene("freed", A.Freed), allocationScene(A)}};
}

} // namespace umguard
