#include "runtime/state/Protection.h"

#include "runtime/driver/Driver.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace umguard {

Protection::Protection(const Emulation &Target, Backing &Store,
                       Reporter &Reports, Schedule &Queued,
                       AllocationTable &Memory)
    : Target(Target), Store(Store), Reports(Reports), Queued(Queued),
      Memory(Memory),
      Pages(Store.Is.TwoCopies
                ? Pager::Mover(std::bind_front(&Protection::move, this))
                : nullptr,
            Pager::systemBudget()) {}

void Protection::move(std::span<const Move> Moves, Toward To) {
  const LaunchSite *Site = UploadFor.Site;
  const std::vector<Move> Needed =
      Site ? Ahead.withoutUnchanged(Moves) : std::vector<Move>();
  if (To == Toward::Device)
    Ahead.invalidate();
  if (Site && (Needed.empty() ||
               Uploads.start(Needed, Site->On, Site->Handle, UploadFor.Global)))
    return;
  const cu::Result Status = Store.move(Moves, To, Queued.hostFunctionPending());
  // After a kernel has crashed, the data is lost on a real device too.
  if (Status != cu::Success && Status != cu::ContextDestroyed &&
      !cu::isContextLost(Status))
    Reports.fail("cannot move managed memory: " + cu::describe(Status));
  if ((Status == cu::ContextDestroyed || Status == cu::Deinitialized) &&
      Exiting && To == Toward::Host)
    Reports.gap(GapKind::Unobserved,
                "managed memory was used after CUDA had shut down, so it may "
                "lack what kernels wrote; use --backing=mapped");
}

void Protection::add(Allocation &A) {
  Pages.add(A);
  Small.add(A);
  if (!Small.contains(A))
    Memory.list(A);
  if (Target.Opts.OpenAtSync && !Queued.model().blocker(A.Memory))
    open(A, A.Pages, Access::Write);
}

void Protection::drop(Allocation &A) {
  Uploads.finish();
  Ahead.invalidate();
  Small.remove(A);
  Pages.drop(A);
}

void Protection::dropContext(cu::Context Owner) {
  Uploads.forget();
  Ahead.forget(Owner);
  Small.removeAll(Owner);
}

void Protection::requireOpened(bool Opened) const {
  if (!Opened)
    Reports.fail(std::string("cannot open managed memory to the CPU: ") +
                 std::strerror(errno));
}

bool Protection::canOpenNeighbours(const Allocation &A) const {
  return Small.contains(A) && !CopiesInFlight && !Queued.launchesInFlight() &&
         !Queued.gpuActive() && !Queued.hostFunctionRunning();
}

void Protection::openWithNeighbours(Allocation &A, Address At, Access Wanted) {
  requireOpened(Small.openAround(A, At, Wanted));
  if (Store.Is.TwoCopies && !Target.takesTurns())
    Ahead.faulted(At);
}

void Protection::open(Allocation &A, Range Part, Access Wanted) {
  if (!Store.Is.Emulated)
    return;
  if (Queued.launchesInFlight() || Queued.model().blocker(A.Memory))
    Uploads.finish();
  requireOpened(Pages.open(A, Part, Wanted));
  if (A.Freed)
    return;
  if (Small.contains(A))
    Small.opened(A);
  else
    Memory.list(A);
  if (Queued.hostFunctionRunning())
    OpenedForHostFunctions.insert(A.Pages.Begin);
}

void Protection::openAll(const Ownership &Present) {
  for (Allocation *A : Memory.live())
    if ((InHostFunction || !busy(*A)) && !Present.blocker(A->Memory))
      open(*A, A->Pages, Access::Write);
}

void Protection::openBeforeExit() {
  constexpr std::uint64_t MostMoved = 256 * MiB;
  // However small a copy is, it takes about as long as one of this size.
  constexpr std::uint64_t CopyOverhead = 16 * KiB;

  Exiting = true;
  if (!Store.Is.TwoCopies)
    return;
  std::vector<Allocation *> Live = Memory.live();
  std::ranges::sort(Live, {}, [](const Allocation *A) {
    return std::pair(A->Pages.size(), A->Pages.Begin);
  });
  std::uint64_t Moved = 0;
  for (Allocation *A : Live) {
    Moved += std::max(A->Pages.size(), CopyOverhead);
    if (Moved <= MostMoved && !busy(*A) && !Queued.model().blocker(A->Memory))
      open(*A, A->Pages, Access::Read);
  }
}

/// Lists an allocation that stays open under the stream whose work takes it.
void Protection::relist(Allocation &A) {
  const Ownership &Model = Queued.model();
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

/// Waiting for an upload must never mean waiting for the program's work.
bool Protection::canQueueUploads(Stream On) const {
  auto MayDelay = [&](const Work &W) {
    return W.Kind != WorkKind::Active || W.On.Kind == StreamKind::Legacy ||
           Ownership::covers(On, W);
  };
  return !Target.On.ConcurrentAccess && Queued.launchesInFlight() == 1 &&
         !CopiesInFlight && !Pages.holdsAny() && !Queued.model().capturing() &&
         std::ranges::none_of(Queued.model().pending(), MayDelay);
}

void Protection::closeForWork(const LaunchSite &Next) {
  Uploads.finishFor(Next.On);
  std::vector<Allocation *> Open;
  Memory.takeListed(AllocationTable::AnyStream, Open);
  Memory.takeListed(Next.On.Id, Open);
  if (!Store.Is.Emulated || (Open.empty() && !Small.anyOpen()))
    return;

  const Ownership &Model = Queued.model();
  bool Global = Small.anyOpen(), OwnedAlready = Global && Queued.gpuActive();
  std::vector<Extent *> Closing;
  for (Allocation *A : Open) {
    const bool Blocked = Model.blocker(A->Memory);
    if (!Target.On.ConcurrentAccess && !Blocked &&
        !Model.deviceMayAccess(A->Memory, Next.On)) {
      relist(*A);
      continue;
    }
    OwnedAlready |= Blocked;
    Global |= Model.attachment(A->Memory).Kind == AttachKind::Global;
    Closing.push_back(A);
    if (Pages.held(A->Pages))
      Memory.list(*A);
  }
  if (!OwnedAlready && canQueueUploads(Next.On))
    UploadFor = {&Next, Global};
  Small.closeAll();
  Pages.close(Closing);
  UploadFor = {};
}

void Protection::close(Allocation &A) {
  Extent *One = &A;
  if (Store.Is.Emulated)
    Pages.close({&One, 1});
}

void Protection::closeAfterHostFunction() {
  for (const Address Start : OpenedForHostFunctions)
    if (Allocation *A = Memory.find(Start); A && !A->Freed)
      close(*A);
  OpenedForHostFunctions.clear();
}

void Protection::watch(Range Part) {
  if (Store.Is.Emulated && !Part.empty())
    Pages.shut(Part.widened(pageSize()));
}

void Protection::attached(Allocation &A) {
  Uploads.finish();
  Small.remove(A);
  Memory.list(A);
  if (!Target.On.ConcurrentAccess && Queued.model().blocker(A.Memory))
    close(A);
}

void Protection::streamDestroyed(Stream Old) {
  Uploads.forget(Old);
  std::vector<Allocation *> Open;
  Memory.takeListed(Old.Id, Open);
  for (Allocation *A : Open) {
    Memory.list(*A);
    if (Queued.model().blocker(A->Memory))
      close(*A);
  }
}

void Protection::beginCopy(Allocation &A, const MemoryAccess &Operand) {
  Uploads.finish();
  Ahead.invalidate();
  ++A.Busy;
  ++CopiesInFlight;
  if (Store.Is.Emulated)
    Pages.close(A, Operand.Bytes, Operand.Write);
}

void Protection::endCopy(const MemoryAccess &Operand) {
  --CopiesInFlight;
  // Another thread may have freed it meanwhile.
  if (Allocation *A = Memory.find(Operand.Bytes.Begin); A && A->Busy)
    --A->Busy;
}

bool Protection::busy(const Allocation &A) const {
  return Store.Is.TwoCopies &&
         (A.Busy || (Queued.launchesInFlight() && Target.takesTurns()));
}

} // namespace umguard
