// Copies and memsets by the GPU.

#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

/// Reads a `CUDA_MEMCPY2D` or a `CUDA_MEMCPY3D`, given where it keeps the type
/// of each operand. The host's and the device's pointer follow that.
Copy copyFromDriverParameters(Call &C, std::int64_t To, std::int64_t From) {
  const Value Parameters = C.arg(Role::Parameters);
  auto Pointer = [&](std::int64_t Offset) {
    constexpr std::int64_t HostType = 1;
    const bool OnHost =
        C.S.Path.constant(C.Mem.loadAt(C.S, Parameters, Offset, 4)) == HostType;
    const Value Found =
        C.Mem.loadAt(C.S, Parameters, Offset + (OnHost ? 8 : 16));
    return Found.defined() ? Found : C.Values.unknown();
  };
  return {Pointer(To), Pointer(From)};
}

/// Whether the GPU does this side of the copy. Managed memory that is attached
/// to the host, or to another stream, is copied by the CPU if the direction
/// allows that. This then announces the CPU's access.
bool reachesFromDevice(Call &C, const Value &Pointer, bool HostKind,
                       bool Writes, const Value &Bytes, const StreamSet &On) {
  const Targets All = C.Mem.targets(C.S, Pointer);
  const bool Visible = llvm::any_of(All.Addresses, [&](const Value &Address) {
    return C.Mem.kind(Address.Base) == ObjectKind::Managed &&
           (C.E.platform().ConcurrentAccess ||
            C.S.gpu().deviceMayAccess(C.Mem.managed(Address.Base),
                                      On.Streams.front()));
  });
  if (Visible || !HostKind)
    return true;
  if (C.Mem.memoryKind(C.S, Pointer) == MemoryKind::Managed)
    C.E.accesses().announce(C.S, {Pointer, Bytes, !Writes, Writes});
  return false;
}

/// A member that holds no address we know of is some device memory.
Value pointerAt(Call &C, const Value &Struct, std::int64_t Offset) {
  const Value Found = C.Mem.loadAt(C.S, Struct, Offset);
  return C.Values.holdsAddress(Found) ? Found : C.Values.unknown();
}

} // namespace

Copy copyFromParameters(Call &C, const Value &Parameters) {
  // The offsets of `srcPtr.ptr`, `dstPtr.ptr` and `kind`.
  const auto Kind = C.S.Path.constant(C.Mem.loadAt(C.S, Parameters, 152, 4));
  return {pointerAt(C, Parameters, 96),
          pointerAt(C, Parameters, 32),
          {},
          static_cast<CopyDirection>(
              std::clamp<std::int64_t>(Kind.value_or(4), 0, 4))};
}

GpuWork describeTransfer(Call &C, const Copy &What) {
  GpuWork Work{
      .Is = GpuWork::Transfer, .Name = C.name(), .FootprintComplete = true};
  for (const Value *Operand : {&What.To, &What.From}) {
    const bool Writes = Operand == &What.To;
    PointerUse Through;
    Through.Pointer.Parameter = Writes ? 0 : 1;
    Through.Pointer.Steps = {0};
    Through.Reads = !Writes;
    Through.Writes = Writes;
    C.addUses(*Operand,
              {.Reads = !Writes,
               .Writes = Writes,
               .Happens = Confidence(),
               .ReadsFirst = !Writes,
               .Begin = 0,
               .End = C.S.Path.constant(What.Bytes),
               .Length = What.Bytes,
               .Through = std::make_shared<PointerUse>(Through)},
              Work.Uses);
  }
  std::erase_if(Work.Uses, [&](const DeviceUse &Use) {
    return C.Mem.kind(Use.Object) != ObjectKind::Managed;
  });
  return Work;
}

void transfer(Call &C, const Copy &What) {
  const StreamSet On = C.stream();
  const bool Async = C.Described.Syncs == libraries::Wait::None;
  const bool IsSet = !What.From.defined();
  const MemoryKind To = C.Mem.memoryKind(C.S, What.To);
  const TransferEffect Effect =
      IsSet ? memsetEffect(To, Async, C.E.options().Machine.Strict)
            : copyEffect(To, C.Mem.memoryKind(C.S, What.From), What.Direction,
                         Async, C.E.options().Machine.Strict);
  const bool Captured = C.S.gpu().captureOf(On.Streams.front().Id).has_value();
  if (Effect.Drains && !Captured) {
    WorkQueue::submitPassive(C.S, On);
    C.E.waits().forStream(C.S, On, C.asWait());
  }

  const bool FromHost = What.Direction <= CopyDirection::HostToDevice ||
                        What.Direction == CopyDirection::Default;
  const bool ToHost = What.Direction != CopyDirection::HostToDevice &&
                      What.Direction != CopyDirection::DeviceToDevice;
  Copy OnDevice = What;
  if (!reachesFromDevice(C, What.To, ToHost, true, What.Bytes, On))
    OnDevice.To = {};
  if (!reachesFromDevice(C, What.From, FromHost, false, What.Bytes, On))
    OnDevice.From = {};
  if (!Effect.Drains)
    C.noteNoWait(quoted(C.name()) +
                 (Async   ? " does not wait"
                  : IsSet ? " is not documented to wait"
                  : Effect.Activates && !Effect.DoneByCustom
                      ? " of managed memory waits only by custom, which "
                        "--strict distrusts"
                      : " from device to device does not wait"));
  GpuWork Work = describeTransfer(C, OnDevice);
  Work.DoneByCustom = Effect.DoneByCustom && !Captured;
  if (!Work.Uses.empty())
    C.E.queue().submit(C.S, Work, On, /*StaysPending=*/Effect.Activates);
  WorkQueue::submitPassive(C.S, On);

  if (IsSet)
    C.Mem.havoc(C.S, What.To, C.S.Path.constant(What.Bytes));
  else
    C.Mem.copy(C.S, What.To, What.From, What.Bytes);
}

Copy copyFromArguments(Call &C) {
  // The side that has no argument is a CUDA array, which is device memory.
  auto Operand = [&](Role Pointer, Role Offset) {
    if (!C.has(Pointer))
      return C.Values.unknown();
    return C.has(Offset) ? C.math().add(C.arg(Pointer), C.arg(Offset))
                         : C.arg(Pointer);
  };
  Copy What{.To = Operand(Role::Destination, Role::DestinationOffset),
            .Bytes = C.byteCount(),
            .Direction = C.Described.Direction};
  if (C.has(Role::Value))
    What.Direction = CopyDirection::DeviceToDevice;
  else
    What.From = Operand(Role::Source, Role::SourceOffset);
  if (std::optional<std::int64_t> Kind = C.number(Role::Direction))
    What.Direction =
        static_cast<CopyDirection>(std::clamp<std::int64_t>(*Kind, 0, 4));
  return What;
}

void handleCopy3D(Call &C) {
  transfer(C, copyFromParameters(C, C.arg(Role::Parameters)));
}

void handleDriverCopy2D(Call &C) {
  transfer(C, copyFromDriverParameters(C, /*To=*/72, /*From=*/16));
}

Copy copyFromDriverParameters3D(Call &C) {
  return copyFromDriverParameters(C, /*To=*/120, /*From=*/32);
}

void handleDriverCopy3D(Call &C) { transfer(C, copyFromDriverParameters3D(C)); }

void handleCopy3DPeer(Call &C) {
  // The offsets of `dstPtr.ptr` and `srcPtr.ptr` in `cudaMemcpy3DPeerParms`.
  const Value Parameters = C.arg(Role::Parameters);
  transfer(C, {.To = pointerAt(C, Parameters, 104),
               .From = pointerAt(C, Parameters, 32),
               .Direction = CopyDirection::DeviceToDevice});
}

/// Its `cudaPitchedPtr` is passed in memory, and begins with the pointer.
void handleMemset3D(Call &C) {
  transfer(C, {.To = pointerAt(C, C.arg(Role::Parameters), 0),
               .Direction = CopyDirection::DeviceToDevice});
}

/// The copy begins after all pending work of the current device and of its own
/// two, which the driver names by their contexts. The CPU does not wait.
void handleCopyPeer(Call &C) {
  auto DeviceIn = [&](Role Side) {
    return C.isPointer(C.index(Side)) ? deviceOfContext(C, C.arg(Side))
                                      : deviceNumber(C.S, C.arg(Side));
  };
  constexpr HandleId Earlier = ~HandleId{1};
  Ownership &Gpu = C.S.editGpu();
  for (int Device : {currentDevice(C.Mem, C.S), DeviceIn(Role::Device),
                     DeviceIn(Role::Subject)})
    Gpu.markDevice(Earlier, Device);
  for (const Stream &One : C.stream().Streams)
    Gpu.waitEvent(One, Earlier);
  Gpu.destroyEvent(Earlier);
  transfer(C, copyFromArguments(C));
}

void handleCopyBatch(Call &C) {
  const Value Index = C.math().multiply(C.Values.unknown({0, Range::Max}),
                                        Value::constant(PointerSize));
  auto Any = [&](Role Array) {
    const Value Found = C.Mem.load(C.S, C.math().add(C.arg(Array), Index));
    return Found.defined() ? Found : C.Values.unknown();
  };
  transfer(C, {Any(Role::Destination), Any(Role::Source)});
}

} // namespace umguard::api
