// Copies and memsets.
//
// Letters: d is the destination, s the source, n the number of bytes, k a
// `cudaMemcpyKind`, S a stream. D and O are offsets into the destination and
// the source, and A is a CUDA array, which is device memory.

#include "passes/api/Call.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

CopyDirection directionOf(Call &C) {
  if (std::optional<std::int64_t> Kind = C.number('k'))
    return static_cast<CopyDirection>(std::clamp<std::int64_t>(*Kind, 0, 4));
  if (C.nameContains("HtoD"))
    return CopyDirection::HostToDevice;
  if (C.nameContains("DtoH"))
    return CopyDirection::DeviceToHost;
  return C.nameContains("DtoD") || C.nameContains("Peer")
             ? CopyDirection::DeviceToDevice
             : CopyDirection::Default;
}

void copy(Call &C) {
  auto Operand = [&](char Pointer, char Offset) {
    if (!C.has(Pointer))
      return C.M.Values.unknown();
    return C.has(Offset) ? C.math().add(C.arg(Pointer), C.arg(Offset))
                         : C.arg(Pointer);
  };
  transfer(C,
           {Operand('d', 'D'), Operand('s', 'O'), C.arg('n'), directionOf(C),
            C.nameContains("Async")},
           C.stream());
}

void copy3D(Call &C) {
  Copy What = copyFromParameters(C, C.at(0));
  What.Async = C.has('S');
  transfer(C, What, C.stream());
}

void copyDescribed(Call &C) {
  auto Pointer = [&](std::int64_t Offset) {
    constexpr std::int64_t HostType = 1;
    const bool OnHost =
        C.S.Path.constant(C.M.Mem.loadAt(C.S, C.at(0), Offset, 4)) == HostType;
    const Value Found =
        C.M.Mem.loadAt(C.S, C.at(0), Offset + (OnHost ? 8 : 16));
    return Found.defined() ? Found : C.M.Values.unknown();
  };
  // Where `CUDA_MEMCPY2D` and `CUDA_MEMCPY3D` keep the type of each operand.
  const auto [To, From] =
      C.nameContains("3D") ? std::pair(120, 32) : std::pair(72, 16);
  transfer(C,
           {Pointer(To), Pointer(From), {}, CopyDirection::Default, C.has('S')},
           C.stream());
}

void copyBatch(Call &C) {
  const Value Index = C.math().multiply(C.M.Values.unknown({0, Range::Max}),
                                        Value::constant(PointerSize));
  auto Any = [&](char Array) {
    const Value Found = C.M.Mem.load(C.S, C.math().add(C.arg(Array), Index));
    return Found.defined() ? Found : C.M.Values.unknown();
  };
  transfer(C, {Any('d'), Any('s'), {}, CopyDirection::Default, true},
           C.stream(C.Args.back()));
}

void set(Call &C) {
  transfer(
      C,
      {C.arg('d'),
       {},
       C.arg('n'),
       CopyDirection::DeviceToDevice,
       C.nameContains("Async")},
      C.stream(C.nameContains("Async") ? C.Args.back() : Value::constant(0)));
}

constexpr Row Rows[] = {
    {"cudaMemcpy cudaMemcpyAsync", copy, "dsnkS"},
    {"cuMemcpy cuMemcpyAsync cuMemcpyHtoD cuMemcpyDtoH cuMemcpyDtoD "
     "cuMemcpyHtoDAsync cuMemcpyDtoHAsync cuMemcpyDtoDAsync",
     copy, "dsnS"},
    {"cudaMemcpyPeer cudaMemcpyPeerAsync cuMemcpyPeer cuMemcpyPeerAsync", copy,
     "d-s-nS"},
    {"cudaMemcpy2D cudaMemcpy2DAsync", copy, "d-s---kS"},
    {"cudaMemcpyToSymbol cudaMemcpyToSymbolAsync", copy, "dsnDkS"},
    {"cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync", copy, "dsnOkS"},
    {"cudaMemcpyToArray cudaMemcpyToArrayAsync", copy, "A--snkS"},
    {"cudaMemcpyFromArray cudaMemcpyFromArrayAsync", copy, "dA--nkS"},
    {"cudaMemcpy2DToArray cudaMemcpy2DToArrayAsync", copy, "A--s---kS"},
    {"cudaMemcpy2DFromArray cudaMemcpy2DFromArrayAsync", copy, "d-A----kS"},
    {"cuMemcpyHtoA cuMemcpyHtoAAsync", copy, "A-snS"},
    {"cuMemcpyAtoH cuMemcpyAtoHAsync", copy, "dA-nS"},
    {"cudaMemcpy3D cudaMemcpy3DAsync", copy3D, "-S"},
    {"cuMemcpy2D cuMemcpy2DUnaligned cuMemcpy2DAsync cuMemcpy3D "
     "cuMemcpy3DAsync",
     copyDescribed, "-S"},
    {"cudaMemcpyBatchAsync cuMemcpyBatchAsync", copyBatch, "ds"},
    {"cudaMemset cudaMemsetAsync cuMemsetD8 cuMemsetD8Async", set, "d-n"},
    {"cudaMemset2D cudaMemset2DAsync cuMemsetD*", set, "d"},
};

/// Where the device may not touch a managed operand, the CPU does.
bool reachesFromDevice(Call &C, const Value &Pointer, bool HostKind,
                       bool Writes, const Value &Bytes, const StreamSet &On) {
  const Targets All = C.M.Mem.targets(C.S, Pointer);
  const bool Visible = llvm::any_of(All.Addresses, [&](const Value &Address) {
    return C.M.Mem.kind(Address.Base) == ObjectKind::Managed &&
           (C.M.platform().ConcurrentAccess ||
            C.S.gpu().deviceMayAccess(C.M.Mem.managed(Address.Base),
                                      On.Streams.front()));
  });
  if (Visible || !HostKind)
    return true;
  if (C.M.Mem.memoryKind(C.S, Pointer) == MemoryKind::Managed)
    hostAccess(C.M, C.S, {Pointer, Bytes, !Writes, Writes});
  return false;
}

} // namespace

Copy copyFromParameters(Call &C, const Value &Parameters) {
  // The offsets of `srcPtr.ptr`, `dstPtr.ptr` and `kind`.
  auto Pointer = [&](std::int64_t Offset) {
    const Value Found = C.M.Mem.loadAt(C.S, Parameters, Offset);
    return C.M.Values.holdsAddress(Found) ? Found : C.M.Values.unknown();
  };
  const auto Kind = C.S.Path.constant(C.M.Mem.loadAt(C.S, Parameters, 152, 4));
  return {Pointer(96),
          Pointer(32),
          {},
          static_cast<CopyDirection>(
              std::clamp<std::int64_t>(Kind.value_or(4), 0, 4))};
}

GpuWork describeTransfer(Call &C, const Copy &What) {
  GpuWork Work{.Is = GpuWork::Transfer, .Name = C.name(), .Exact = true};
  for (const Value *Operand : {&What.To, &What.From}) {
    const bool Writes = Operand == &What.To;
    PointerUse Through;
    Through.Pointer.Parameter = Writes ? 0 : 1;
    Through.Pointer.Steps = {0};
    Through.Reads = !Writes;
    Through.Writes = Writes;
    addUses(C.M, C.S, *Operand,
            {.Reads = !Writes,
             .Writes = Writes,
             .Certain = true,
             .ReadsFirst = !Writes,
             .Begin = 0,
             .End = C.S.Path.constant(What.Bytes),
             .Through = std::make_shared<PointerUse>(Through)},
            Work.Uses);
  }
  std::erase_if(Work.Uses, [&](const DeviceUse &Use) {
    return C.M.Mem.kind(Use.Object) != ObjectKind::Managed;
  });
  return Work;
}

void transfer(Call &C, const Copy &What, const StreamSet &On) {
  Machine &M = C.M;
  const bool IsSet = !What.From.defined();
  const MemoryKind To = M.Mem.memoryKind(C.S, What.To);
  const TransferEffect Effect =
      IsSet ? memsetEffect(To, What.Async, M.Options.Strict)
            : copyEffect(To, M.Mem.memoryKind(C.S, What.From), What.Direction,
                         What.Async, M.Options.Strict);
  const bool Captured = C.S.gpu().captureOf(On.Streams.front().Id).has_value();
  if (Effect.Drains && !Captured) {
    submitPassive(C.S, On);
    waitForStream(M, C.S, On, C.name());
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
    noteNoWait(M, C.S,
               quoted(C.name()) +
                   (What.Async ? " does not wait"
                    : IsSet    ? " is not documented to wait"
                    : Effect.Activates
                        ? " of managed memory waits only by custom, which "
                          "--strict distrusts"
                        : " from device to device does not wait"));
  if (const GpuWork Work = describeTransfer(C, OnDevice); !Work.Uses.empty())
    submit(M, C.S, Work, On, /*StaysPending=*/Effect.Activates);
  submitPassive(C.S, On);

  if (IsSet)
    M.Mem.scramble(C.S, What.To, C.S.Path.constant(What.Bytes));
  else
    M.Mem.copy(C.S, What.To, What.From, What.Bytes);
}

llvm::ArrayRef<Row> transferRows() { return Rows; }

} // namespace umguard
