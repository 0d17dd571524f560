// Copies and memsets. A managed operand is always handed to the driver as the
// GPU's copy, so the driver never faults on a closed page.

#include "runtime/core/Operations.h"

#include "runtime/driver/Driver.h"
#include "runtime/support/Text.h"

#include <utility>

namespace umguard {
namespace {

using Side = Operand::Side;

struct ManagedOperand {
  Range Bytes;
  bool Write;
  bool Dense;
};

bool isMemset(const Transfer &Work) { return Work.Operands.size() == 1; }

const char *nameOf(const Transfer &Work) {
  return isMemset(Work) ? "a memset" : "a copy";
}

MemoryKind kindOf(const Operand &O) {
  if (O.Managed)
    return MemoryKind::Managed;
  if (O.Declared == Side::Host)
    return MemoryKind::Pageable;
  // An array has no address.
  return O.At ? foreignMemoryKind(O.At) : MemoryKind::Device;
}

CopyDirection directionOf(const Operand &To, const Operand &From) {
  if (To.Declared == Side::Either || From.Declared == Side::Either)
    return CopyDirection::Default;
  if (From.Declared == Side::Host)
    return To.Declared == Side::Host ? CopyDirection::HostToHost
                                     : CopyDirection::HostToDevice;
  return To.Declared == Side::Host ? CopyDirection::DeviceToHost
                                   : CopyDirection::DeviceToDevice;
}

TransferEffect effectOf(const Transfer &Work, bool Strict) {
  const std::span<Operand> Ops = Work.Operands;
  if (isMemset(Work))
    return memsetEffect(kindOf(Ops[0]), Work.Async, Strict);
  TransferEffect Sum;
  for (std::size_t I = 0; I + 1 < Ops.size(); I += 2) {
    const TransferEffect One =
        copyEffect(kindOf(Ops[I]), kindOf(Ops[I + 1]),
                   directionOf(Ops[I], Ops[I + 1]), Work.Async, Strict);
    Sum.Drains = One.Drains && Ops.size() == 2;
    Sum.Activates |= One.Activates;
  }
  return Sum;
}

/// Checks one managed operand. Returns false if the driver would refuse it.
bool admit(Runtime &R, const Transfer &Work, const Operand &O, Allocation &A,
           Stream On, bool &FromDevice) {
  const std::string What = nameOf(Work);
  if (A.Freed) {
    R.report(useAfterFree(What + " uses freed managed memory",
                          scene(What + " made", Origin::here()), A));
    return false;
  }
  const HostAccess Use{Range::sized(O.At, O.Bytes), O.Write, nameOf(Work)};
  if (O.Dense && Use.Bytes.End > A.Bytes.End)
    return false;
  if (R.On.ConcurrentAccess || R.Model.deviceMayAccess(A.Memory, On)) {
    FromDevice = true;
    if (O.Dense)
      readsDiscarded(R, A, Use);
    return true;
  }
  if (O.Declared != Side::Device) {
    // Work that the copy waits for is no obstacle.
    const auto *Blocker = R.Model.blocker(A.Memory);
    if (Blocker && !Ownership::covers(On, *Blocker))
      breaksRule(R, A, Use);
    return true;
  }
  Incident Seen{Rule::WrongStreamAccess,
                What + " on " + Handles::describe(On.Id) +
                    " reaches, from the device, memory attached to " +
                    describeAttachment(R, A),
                {scene(What + " made", Origin::here())}};
  addAttachmentScenes(Seen, A);
  R.report(Seen);
  return true;
}

void forEachAllocation(
    Runtime &R, std::span<const ManagedOperand> Managed,
    FunctionRef<void(Allocation &, const ManagedOperand &)> Visit) {
  for (const ManagedOperand &M : Managed)
    if (Allocation *A = R.Memory.find(M.Bytes.Begin))
      Visit(*A, M);
}

/// Hands the operands to the GPU, and keeps the CPU out until `endUse`.
void beginUse(Runtime &R, std::span<const ManagedOperand> Managed) {
  forEachAllocation(R, Managed, [&](Allocation &A, const ManagedOperand &M) {
    ++A.Busy;
    if (R.Store->Is.Emulated)
      R.Pages.close(A, M.Bytes, M.Write);
    if (!M.Write)
      return;
    R.Snapshots.erase(A.Memory.Id);
    R.Discarded.assign(M.Bytes, nullptr);
    if (R.Counts)
      R.Where.overwrite(M.Bytes.widened(pageSize()));
  });
}

void endUse(Runtime &R, std::span<const ManagedOperand> Managed) {
  const std::lock_guard Guard(R.Lock);
  forEachAllocation(R, Managed, [&](Allocation &A, const ManagedOperand &) {
    A.Busy -= A.Busy > 0;
  });
  R.Changed.notify_all();
}

cu::Result startActive(Runtime &R, const Transfer &Work,
                       std::span<const ManagedOperand> Managed, Forward Start) {
  std::vector<Touch> Touches;
  for (const ManagedOperand &M : Managed)
    if (M.Dense)
      Touches.push_back({M.Bytes, M.Write});
  return submit(R, {.On = Work.On, .What = nameOf(Work), .Touches = Touches},
                Start);
}

/// Starts a transfer that leaves the CPU free to use its operands at once.
cu::Result startInactive(Runtime &R, const Transfer &Work, bool Drains,
                         Forward Start) {
  return Drains ? awaitStream(R, Work.On, Start)
                : enqueuePassive(R, Work.On, Start);
}

} // namespace

void translate(Runtime &R, Operand &O) {
  if (!mayBeManaged(O.At))
    return;
  const std::lock_guard Guard(R.Lock);
  const Allocation *A = R.Memory.find(O.At);
  O.Managed = A && !A->Freed;
  if (!O.Managed)
    return;
  const Address Own = std::exchange(O.At, A->In->forCopies(O.At));
  if (Own != O.At)
    R.CopyAddresses[O.At] = Own;
}

cu::Result transfer(Runtime &R, const Transfer &Work, Forward Start) {
  if (InHostFunction || isCapturing(R, Work.On)) {
    for (Operand &O : Work.Operands)
      translate(R, O);
    return Start();
  }

  std::vector<ManagedOperand> Managed;
  bool FromDevice = false;
  bool FromHost = false;
  std::unique_lock Guard(R.Lock);
  for (Operand &O : Work.Operands) {
    Allocation *A =
        O.Bytes && mayBeManaged(O.At) ? R.Memory.find(O.At) : nullptr;
    if (!A)
      continue;
    bool DeviceSide = false;
    if (!admit(R, Work, O, *A, R.Names.stream(Work.On), DeviceSide))
      return cu::InvalidValue;
    (DeviceSide ? FromDevice : FromHost) = true;
    Managed.push_back(
        {Range::sized(O.At, O.Bytes).within(A->Bytes), O.Write, O.Dense});
    O.Managed = true;
    O.At = A->In->forCopies(O.At);
  }
  beginUse(R, Managed);
  const bool Idle = R.Model.pending().empty();
  Guard.unlock();
  if (Managed.empty() && Idle)
    return Start();

  const TransferEffect Effect = effectOf(Work, R.Opts.Strict);
  const bool Activates = Effect.Activates && FromDevice;
  const cu::Result Status = Activates
                                ? startActive(R, Work, Managed, Start)
                                : startInactive(R, Work, Effect.Drains, Start);
  if (Managed.empty())
    return Status;
  // The model lets the CPU in now, so the data has to be there.
  if (Status == cu::Success && (!Activates || FromHost))
    cu::StreamSynchronize(Work.On.handle());
  endUse(R, Managed);
  return Status;
}

} // namespace umguard
