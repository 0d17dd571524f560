#include "runtime/core/Transfers.h"

#include "runtime/driver/Driver.h"
#include "runtime/rules/Notes.h"
#include "runtime/state/ForeignMemory.h"

#include <utility>

namespace umguard {
namespace {

using Side = Operand::Side;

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
    Sum.DoneByCustom |= One.DoneByCustom;
  }
  return Sum;
}

} // namespace

/// Checks one managed operand, and decides which side touches it. Returns false
/// if the driver would refuse it.
bool Transfers::admit(const Operand &O, Allocation &A, Stream On,
                      TransferOperand &Use) {
  const std::string What = Use.By;
  if (A.Freed) {
    Now.report(useAfterFree(What + " uses freed managed memory",
                            note(What + " made", CallSite::here()), A));
    return false;
  }
  if (O.Dense && Use.Bytes.End > A.Bytes.End)
    return false;
  Use.Bytes = Use.Bytes.within(A.Bytes);
  Use.FromDevice =
      Now.Target.On.ConcurrentAccess || model().deviceMayAccess(A.Memory, On);
  if (Use.FromDevice)
    return true;
  if (O.Declared != Side::Device) {
    // Work that the copy waits for is no obstacle.
    const Work *Blocker = model().blocker(A.Memory);
    if (Blocker && !Ownership::covers(On, *Blocker))
      Rules.forbid(A, {Use.Bytes, Use.Write, Use.By});
    return true;
  }
  Violation Seen{Rule::WrongStreamAccess,
                 What + " on " + Handles::describe(On.Id) +
                     " reaches, from the device, memory attached to " +
                     describeAttachment(model(), A),
                 {note(What + " made", CallSite::here())}};
  addAttachmentNotes(Seen, A);
  Now.report(Seen);
  return true;
}

cu::Result Transfers::start(const Transfer &Work,
                            std::span<const TransferOperand> Managed,
                            Forward Start) {
  const TransferEffect Effect = effectOf(Work, Now.Target.Opts.Strict);
  const bool Activates =
      Effect.Activates &&
      std::ranges::any_of(Managed, &TransferOperand::FromDevice);
  cu::Result Status = cu::Success;
  if (Activates) {
    std::vector<MemoryAccess> Known;
    // Of a 2D copy, only the allocations are known, as of a kernel.
    std::vector<PointerArgument> Pitched;
    for (const TransferOperand &Use : Managed)
      if (Use.Dense)
        Known.push_back(Use);
      else if (Use.FromDevice)
        Pitched.push_back(
            {.Value = Use.Bytes.Begin, .ReadOnly = !Use.Write, .Plain = true});
    Status = Submitter.submit({.On = Work.On,
                               .What = nameOf(Work),
                               .Arguments = Pitched,
                               .Accesses = Known,
                               .DoneByCustom = Effect.DoneByCustom},
                              Start);
  } else {
    Status = Effect.Drains ? Order.awaitStream(Work.On, Start)
                           : Order.enqueuePassive(Work.On, Start);
  }
  // Where the CPU may come in now, with a warning at most, the data has to be
  // there.
  if (Status == cu::Success &&
      std::ranges::any_of(Managed, [&](const TransferOperand &Use) {
        return !Activates || Effect.DoneByCustom || !Use.FromDevice;
      }))
    cu::StreamSynchronize(Work.On.handle());
  return Status;
}

cu::Result Transfers::run(const Transfer &Work, Forward Start) {
  // `perform` puts other addresses into the operands.
  std::vector<Address> Targets;
  for (std::size_t I = 0; I < Work.Operands.size(); I += 2)
    Targets.push_back(Work.Operands[I].At);
  const cu::Result Status = perform(Work, Start);
  if (Status == cu::Success && !InHostFunction)
    for (std::size_t I = 0; I < Targets.size(); ++I)
      followPointers(Targets[I], Work.Operands[2 * I],
                     isMemset(Work) ? nullptr : &Work.Operands[2 * I + 1],
                     Work.On);
  return Status;
}

/// `At` is the program's address for `To`, and `From` is null for a memset.
void Transfers::followPointers(Address At, const Operand &To,
                               const Operand *From, StreamArgument On) {
  // Anything larger is read from the destination, if it is ever asked about.
  constexpr std::uint64_t LargestScanned = 64 * KiB;

  const std::lock_guard Guard(Now.Lock);
  if (!At || Now.Queued.isCapturing(On))
    return;
  std::vector<char> Data;
  if (From && From->Dense && To.Dense && From->Declared != Side::Device &&
      From->Bytes <= LargestScanned && Now.Stored.isFollowing() &&
      Now.Stored.isInBlock(At) && !Now.Stored.mayStillChange(From->At))
    withoutLock(Now.Lock, [&] {
      if (const MemoryKind Kind = kindOf(*From);
          Kind == MemoryKind::Pageable || Kind == MemoryKind::Pinned)
        Data.assign(pointerTo(From->At), pointerTo(From->At + From->Bytes));
    });
  using Kind = StoredPointers::Transfer;
  if (Data.empty())
    Now.Stored.overwritten(At, From ? Kind::Copy : Kind::Memset);
  else
    Now.Stored.copied(At, Data);
}

cu::Result Transfers::perform(const Transfer &Work, Forward Start) {
  if (InHostFunction || Order.isCapturing(Work.On)) {
    for (Operand &O : Work.Operands)
      translate(O);
    return Start();
  }

  const std::lock_guard Guard(Now.Lock);
  std::vector<TransferOperand> Managed;
  for (Operand &O : Work.Operands) {
    Allocation *A =
        O.Bytes && mayBeManaged(O.At) ? Now.Memory.find(O.At) : nullptr;
    if (!A)
      continue;
    TransferOperand Use{
        {Range::sized(O.At, O.Bytes), O.Write}, nameOf(Work), O.Dense};
    if (!admit(O, *A, Now.Queued.stream(Work.On), Use))
      return cu::InvalidValue;
    Managed.push_back(Use);
    O.Managed = true;
    O.At = A->In->forCopies(O.At);
  }
  if (Managed.empty() && model().pending().empty())
    return withoutLock(Now.Lock, Start);

  // A copy's source comes last, and is read first.
  for (std::size_t I = Managed.size(); I-- > 0;) {
    Allocation &A = *Now.Memory.find(Managed[I].Bytes.Begin);
    Rules.notify(&Observer::willTransfer, A, Managed[I]);
    Now.Pages.beginCopy(A, Managed[I]);
  }
  const cu::Result Status =
      withoutLock(Now.Lock, [&] { return start(Work, Managed, Start); });
  for (const TransferOperand &Use : Managed)
    Now.Pages.endCopy(Use);
  Now.Lock.notifyAll();
  return Status;
}

void Transfers::translate(Operand &O) {
  if (!mayBeManaged(O.At))
    return;
  const std::lock_guard Guard(Now.Lock);
  const Allocation *A = Now.Memory.find(O.At);
  O.Managed = A && !A->Freed;
  if (!O.Managed)
    return;
  const Address Own = std::exchange(O.At, A->In->forCopies(O.At));
  if (Own != O.At)
    OwnAddresses[O.At] = Own;
}

std::optional<Address> Transfers::managedAddress(Address InGraph) {
  const std::lock_guard Guard(Now.Lock);
  const auto Own = OwnAddresses.find(InGraph);
  const Address At = Own == OwnAddresses.end() ? InGraph : Own->second;
  return Now.Memory.find(At) ? std::optional(At) : std::nullopt;
}

} // namespace umguard
