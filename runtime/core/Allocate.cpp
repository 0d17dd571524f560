// The life of a managed allocation.

#include "runtime/core/Operations.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Text.h"

namespace umguard {
namespace {

/// cudart lets go of its context at exit, ahead of some static destructors.
/// Another reference keeps their managed memory readable.
void keepPrimaryContext(Runtime &R, const Placement &Where) {
  {
    const std::lock_guard Guard(R.Lock);
    if (R.PrimaryContexts[Where.Device])
      return;
  }
  unsigned Flags = 0;
  int Active = 0;
  cu::Context Primary = nullptr;
  cu::DevicePrimaryCtxGetState(Where.Device, &Flags, &Active);
  if (!Active || cu::DevicePrimaryCtxRetain(&Primary, Where.Device))
    return;
  const std::lock_guard Guard(R.Lock);
  R.PrimaryContexts[Where.Device] = Primary;
}

/// What `fetchBeforeExit` moves at most, and the least that one copy counts as.
constexpr std::uint64_t ExitBytes = 256 * MiB;
constexpr std::uint64_t CopyOverheadBytes = 16 * KiB;

void explainFailure(Runtime &R, cu::Result Status, Origin By) {
  if (Status == cu::OutOfMemory && R.takesTurns())
    R.Reports.gap("an allocation failed because the twin backing cannot "
                  "oversubscribe the device; use --backing=mapped",
                  By.Calls);
  if (Status == cu::NotSupported || Status == cu::NotFound)
    R.Reports.fail("this device or driver cannot provide the chosen backing: " +
                   cu::describe(Status));
}

/// Frees an allocation that the GPU has finished with.
void retire(Runtime &R, std::unique_lock<RuntimeLock> &Guard, Allocation &A,
            Origin By) {
  R.Memory.markFreed(A, By);
  R.Model.release(A.Memory.Id);
  R.Where.forget(A.Pages);
  R.Discarded.assign(A.Pages, nullptr);
  R.Snapshots.erase(A.Memory.Id);
  if (R.Counts)
    R.Counts->release(A.Memory.Id);

  std::vector<Allocation> Expired;
  if (R.Store->Is.Emulated) {
    R.Pages.drop(A);
    if (!A.Shared) {
      Guard.unlock();
      A.In->release();
      Guard.lock();
    }
    Expired = R.Memory.quarantine(A);
    for (Allocation &Old : Expired)
      R.Pages.drop(Old);
  } else {
    Expired.push_back(R.Memory.extract(A));
  }
  Guard.unlock();
  for (Allocation &Old : Expired) {
    const auto Owner = Old.Where.Owner;
    R.Spaces.giveBack(std::move(Old), Owner);
  }
  Expired.clear();
  Guard.lock();
}

/// The allocation that `Pointer` can free. Reports why there is none.
Allocation *freeable(Runtime &R, Address Pointer, Origin By) {
  Allocation *A = R.Memory.find(Pointer);
  if (A && A->Freed)
    R.report(useAfterFree("managed memory is freed twice",
                          scene("freed again", By), *A));
  else if (A && Pointer != A->Bytes.Begin)
    R.report({Rule::ManagedDeallocMismatch,
              "cudaFree is given a pointer " +
                  std::to_string(Pointer - A->Bytes.Begin) +
                  " bytes into a managed allocation",
              {scene("freed", By), allocationScene(*A)}});
  else
    return A;
  return nullptr;
}

/// `cudaFree` customarily waits for the device. Waiting here makes that true
/// whatever the driver does, and keeps the driver's locks free meanwhile.
cu::Result waitAsFreeDoes(Runtime &R) {
  {
    const std::lock_guard Guard(R.Lock);
    // Waiting for the device would spoil a capture.
    if (R.Model.pending().empty() || R.Model.capturing())
      return cu::Success;
  }
  auto Wait = [] { return cu::CtxSynchronize(); };
  return R.Opts.Strict ? Wait() : awaitDevice(R, cu::currentDevice(), Wait);
}

cu::Result freeManaged(Runtime &R, Address Pointer,
                       std::optional<StreamArgument> Async) {
  const Origin By = Origin::here();
  std::unique_lock Guard(R.Lock);
  if (!freeable(R, Pointer, By))
    return cu::InvalidValue;
  Guard.unlock();
  const cu::Result Waited =
      Async ? cu::StreamSynchronize(Async->handle()) : waitAsFreeDoes(R);
  Guard.lock();
  Allocation *A = freeable(R, Pointer, By);
  if (!A)
    return cu::InvalidValue;
  retire(R, Guard, *A, By);
  return Waited;
}

cu::Result freeForeign(Runtime &R, Address Pointer,
                       std::optional<StreamArgument> Async, Forward Free) {
  void *Pool = nullptr;
  cu::PointerGetAttribute(&Pool, cu::PointerAttribute::Pool, Pointer);
  if (!Async && !Pool && foreignMemoryKind(Pointer) == MemoryKind::Device)
    waitAsFreeDoes(R);

  const cu::Result Status = Async ? enqueuePassive(R, *Async, Free) : Free();
  if (Status == cu::Success && R.Opts.GpuMemory) {
    const std::lock_guard Guard(R.Lock);
    if (const auto Block = R.DeviceBlocks.extract(Pointer))
      R.DeviceBytes[Block.mapped().second] -= Block.mapped().first;
  }
  if (const char *Kind =
          Status == cu::InvalidValue ? pageableKind(Pointer) : nullptr)
    R.report({Rule::ManagedDeallocMismatch,
              std::string("cudaFree is given ") + Kind + " memory",
              {scene("freed", Origin::here())}});
  return Status;
}

} // namespace

cu::Result allocateManaged(Runtime &R, std::size_t Bytes, unsigned Flags,
                           Address &Out) {
  Placement Where{nullptr, cu::currentDevice(), Flags};
  if (const cu::Result Status = cu::CtxGetCurrent(&Where.Owner))
    return Status;
  if (!Where.Owner)
    return cu::InvalidContext;
  if (InHostFunction)
    return cu::NotPermitted;
  const auto Initial = static_cast<AttachKind>(Flags);
  if (Bytes == 0 || Flags > 0xFF ||
      (Initial != AttachKind::Global && Initial != AttachKind::Host))
    return cu::InvalidValue;

  const Origin By = Origin::here();
  keepPrimaryContext(R, Where);
  std::unique_lock Guard(R.Lock);
  if (oversubscribes(R, Bytes, Where.Device, By))
    return cu::OutOfMemory;
  Guard.unlock();
  Space Taken;
  if (const cu::Result Status = R.Spaces.take(Bytes, Where, Taken)) {
    explainFailure(R, Status, By);
    return Status;
  }

  Guard.lock();
  Allocation &A = R.Memory.add(std::move(Taken), Bytes, Where, By);
  if (A.Reused)
    Pager::clear(A);
  R.Memory.list(A);
  if (R.Counts)
    R.Counts->allocate(A.Memory.Id, Bytes, By.Calls);
  if (R.Opts.OpenAtSync && !R.Model.blocker(A.Memory))
    R.open(A, A.Pages, Access::Write);
  checkPeers(R, A);
  Out = A.Bytes.Begin;
  return cu::Success;
}

cu::Result freeMemory(Runtime &R, Address Pointer,
                      std::optional<StreamArgument> Async, Forward Free) {
  if (!Pointer || InHostFunction)
    return Free();
  std::unique_lock Guard(R.Lock);
  const bool Managed = R.Memory.find(Pointer);
  Guard.unlock();
  return Managed ? freeManaged(R, Pointer, Async)
                 : freeForeign(R, Pointer, Async, Free);
}

bool rejectForeignFree(Runtime &R, Address Pointer, const char *Function) {
  const std::lock_guard Guard(R.Lock);
  const Allocation *A = R.Memory.find(Pointer);
  if (A)
    R.report({Rule::ManagedDeallocMismatch,
              std::string("managed memory is released with ") + Function,
              {scene("released", Origin::here()), allocationScene(*A)}});
  return A;
}

void fetchBeforeExit(Runtime &R) {
  const std::lock_guard Guard(R.Lock);
  R.Exiting = true;
  if (!R.Store->Is.TwoCopies)
    return;
  std::vector<Allocation *> Live = R.Memory.live();
  std::ranges::stable_sort(Live, {},
                           [](const Allocation *A) { return A->Pages.size(); });
  std::uint64_t Moved = 0;
  for (Allocation *A : Live) {
    Moved += std::max(A->Pages.size(), CopyOverheadBytes);
    if (Moved <= ExitBytes && !R.busy(*A) && !R.Model.blocker(A->Memory))
      R.open(*A, A->Pages, Access::Read);
  }
}

void endContext(Runtime &R, cu::Context Owner) {
  const Origin By = Origin::here();
  const cu::PrivateCalls Scope(Owner);
  cu::CtxSynchronize();
  const int Device = cu::currentDevice();

  std::unique_lock Guard(R.Lock);
  R.Model.synchronizeDevice(Device);
  std::vector<Address> Owned;
  for (const Allocation *A : R.Memory.live())
    if (A->Where.Owner == Owner)
      Owned.push_back(A->Pages.Begin);
  for (const Address Start : Owned)
    if (Allocation *A = R.Memory.find(Start); A && !A->Freed)
      retire(R, Guard, *A, By);
  std::erase_if(R.DeviceBlocks, [&](const auto &Block) {
    return Block.second.second == Device;
  });
  R.DeviceBytes.erase(Device);
  R.completed();
  Guard.unlock();
  R.Spaces.abandon(Owner);
  R.Store->forget(Owner);
  R.Kernels.forgetHandles();
}

} // namespace umguard
