#include "runtime/core/Allocator.h"

#include "runtime/driver/Driver.h"
#include "runtime/rules/Notes.h"
#include "runtime/state/ForeignMemory.h"

namespace umguard {

/// cudart lets go of its context at exit, ahead of some static destructors.
/// Another reference keeps their managed memory readable.
void Allocator::keepPrimaryContext(int Device) {
  {
    const std::lock_guard Guard(Now.Lock);
    if (PrimaryContexts[Device])
      return;
  }
  unsigned Flags = 0;
  int Active = 0;
  cu::Context Primary = nullptr;
  cu::DevicePrimaryCtxGetState(Device, &Flags, &Active);
  if (!Active || cu::DevicePrimaryCtxRetain(&Primary, Device))
    return;
  const std::lock_guard Guard(Now.Lock);
  PrimaryContexts[Device] = Primary;
}

void Allocator::explainFailure(cu::Result Status, CallSite By) {
  if (Status == cu::OutOfMemory && Now.Target.takesTurns())
    Now.Reports.gap(GapKind::Unobserved,
                    "an allocation failed because the twin backing cannot "
                    "oversubscribe the device; use --backing=mapped",
                    By.Calls);
  if (Status == cu::NotSupported || Status == cu::NotFound)
    Now.Reports.fail(
        "this device or driver cannot provide the chosen backing: " +
        cu::describe(Status));
}

cu::Result Allocator::allocate(std::size_t Bytes, unsigned Flags,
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

  const CallSite By = CallSite::here();
  if (const std::lock_guard Guard(Now.Lock); model().capturing())
    Rules.notify(&Observer::willAllocate, By);
  keepPrimaryContext(Where.Device);
  if (Devices.oversubscribes(Bytes, Where.Device, By))
    return cu::OutOfMemory;
  Space Taken;
  if (const cu::Result Status = Spaces.take(Bytes, Where, Taken)) {
    explainFailure(Status, By);
    return Status;
  }

  const std::lock_guard Guard(Now.Lock);
  Allocation &A = Now.Memory.add(std::move(Taken), Bytes, Where, By);
  Now.Pages.add(A);
  Now.Stored.allocated(A);
  Rules.notify(&Observer::allocated, A);
  Out = A.Bytes.Begin;
  return cu::Success;
}

/// Frees an allocation that the GPU has finished with. Needs the lock.
void Allocator::retire(Allocation &A, CallSite By) {
  Now.Memory.markFreed(A, By);
  model().release(A.Memory.Id);
  Now.Stored.freed(A);
  Now.Hinted.forget(A.Pages);
  Rules.notify(&Observer::freed, A);

  std::vector<Allocation> Expired;
  if (Store.Is.Emulated) {
    Now.Pages.drop(A);
    if (!A.Shared)
      withoutLock(Now.Lock, [&] { A.In->release(); });
    Expired = Now.Memory.quarantine(A);
    for (Allocation &Old : Expired)
      Now.Pages.drop(Old);
  } else {
    Expired.push_back(Now.Memory.extract(A));
  }
  // The last owner of a region calls the driver.
  withoutLock(Now.Lock, [&] {
    for (Allocation &Old : Expired) {
      const auto Owner = Old.Where.Owner;
      Spaces.giveBack(std::move(Old), Owner);
    }
    Expired.clear();
  });
}

/// The allocation that `Pointer` can free. Reports why there is none.
Allocation *Allocator::freeable(Address Pointer, CallSite By) {
  Allocation *A = Now.Memory.find(Pointer);
  if (A && A->Freed)
    Now.report(useAfterFree("managed memory is freed twice",
                            note("freed again", By), *A));
  else if (A && Pointer != A->Bytes.Begin)
    Now.report({Rule::ManagedDeallocMismatch,
                "cudaFree is given a pointer " +
                    std::to_string(Pointer - A->Bytes.Begin) +
                    " bytes into a managed allocation",
                {note("freed", By), allocationNote(*A)}});
  else
    return A;
  return nullptr;
}

/// `cudaFree` customarily waits for the device. Waiting here makes that true
/// whatever the driver does, and keeps the driver's locks free meanwhile.
cu::Result Allocator::waitAsFreeDoes() {
  {
    const std::lock_guard Guard(Now.Lock);
    // Waiting for the device would spoil a capture.
    if (model().pending().empty() || model().capturing())
      return cu::Success;
  }
  auto Wait = [] { return cu::CtxSynchronize(); };
  return Now.Target.Opts.Strict ? Wait()
                                : Order.awaitDevice(cu::currentDevice(), Wait);
}

cu::Result Allocator::freeManaged(Address Pointer,
                                  std::optional<StreamArgument> Async) {
  const CallSite By = CallSite::here();
  std::unique_lock Guard(Now.Lock);
  if (!freeable(Pointer, By))
    return cu::InvalidValue;
  Guard.unlock();
  const cu::Result Waited =
      Async ? cu::StreamSynchronize(Async->handle()) : waitAsFreeDoes();
  Guard.lock();
  Allocation *A = freeable(Pointer, By);
  if (!A)
    return cu::InvalidValue;
  retire(*A, By);
  return Waited;
}

cu::Result Allocator::freeForeign(Address Pointer,
                                  std::optional<StreamArgument> Async,
                                  Forward Free) {
  void *Pool = nullptr;
  cu::PointerGetAttribute(&Pool, cu::PointerAttribute::Pool, Pointer);
  if (!Async && !Pool && foreignMemoryKind(Pointer) == MemoryKind::Device)
    waitAsFreeDoes();

  // Ahead of the call, after which another thread may get the addresses.
  Devices.removed(Range::sized(Pointer, 1));
  const cu::Result Status = Async ? Order.enqueuePassive(*Async, Free) : Free();
  if (Status == cu::Success)
    Devices.freed(Pointer);
  if (const char *Kind =
          Status == cu::InvalidValue ? pageableKind(Pointer) : nullptr)
    Now.report({Rule::ManagedDeallocMismatch,
                std::string("cudaFree is given ") + Kind + " memory",
                {note("freed", CallSite::here())}});
  return Status;
}

cu::Result Allocator::free(Address Pointer, std::optional<StreamArgument> Async,
                           Forward Free) {
  if (!Pointer || InHostFunction)
    return Free();
  std::unique_lock Guard(Now.Lock);
  const bool Managed = Now.Memory.find(Pointer);
  Guard.unlock();
  return Managed ? freeManaged(Pointer, Async)
                 : freeForeign(Pointer, Async, Free);
}

bool Allocator::rejectForeignFree(Address Pointer, const char *Function) {
  const std::lock_guard Guard(Now.Lock);
  const Allocation *A = Now.Memory.find(Pointer);
  if (A)
    Now.report({Rule::ManagedDeallocMismatch,
                std::string("managed memory is released with ") + Function,
                {note("released", CallSite::here()), allocationNote(*A)}});
  return A;
}

bool Allocator::rejectExport(Address Pointer) {
  const std::lock_guard Guard(Now.Lock);
  Allocation *A = Now.Memory.find(Pointer);
  if (A)
    Rules.notify(&Observer::exported, *A, CallSite::here());
  return A;
}

void Allocator::fetchBeforeExit() {
  const std::lock_guard Guard(Now.Lock);
  Now.Pages.openBeforeExit();
}

void Allocator::endContext(cu::Context Owner) {
  const CallSite By = CallSite::here();
  const cu::PrivateCalls Scope(Owner);
  cu::CtxSynchronize();
  const int Device = cu::currentDevice();
  Order.abandonWork(Device);
  {
    const std::lock_guard Guard(Now.Lock);
    std::vector<Address> Owned;
    for (const Allocation *A : Now.Memory.live())
      if (A->Where.Owner == Owner)
        Owned.push_back(A->Pages.Begin);
    for (const Address Start : Owned)
      if (Allocation *A = Now.Memory.find(Start); A && !A->Freed)
        retire(*A, By);
    Now.Pages.dropContext(Owner);
  }
  Devices.reset(Device);
  Spaces.abandon(Owner);
  Store.forget(Owner);
}

void Allocator::endPrimaryContext(int Device) {
  std::unique_lock Guard(Now.Lock);
  const auto Primary = PrimaryContexts.extract(Device);
  Guard.unlock();
  if (Primary && Primary.mapped())
    endContext(Primary.mapped());
}

} // namespace umguard
