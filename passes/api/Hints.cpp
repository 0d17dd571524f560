// Prefetch, advise and discard, and the thread's last error.

#include "passes/api/Effects.h"

namespace umguard::api {
namespace {

constexpr std::int64_t InvalidDevice = 101;

/// CUDA 13 takes a `cudaMemLocation` where older releases take a device number.
bool targetsHost(Call &C, std::size_t Index) {
  constexpr std::int64_t CpuDevice = -1;
  constexpr std::int64_t DeviceLocation = 1;
  if (C.bitsOf(Index) == 32)
    return C.S.Path.constant(C.at(Index)) == CpuDevice;
  const Value Location = C.isPointer(Index)
                             ? C.M.Mem.load(C.S, C.at(Index), 4)
                             : C.math().resize(C.at(Index), 64, 32, true);
  return C.S.Path.constant(Location).value_or(DeviceLocation) != DeviceLocation;
}

/// In a batch, which has a count, the memory and the size are arrays.
std::vector<DeviceUse> rangesOf(Call &C) {
  constexpr std::int64_t MaxBatch = 64;
  std::vector<DeviceUse> Uses;
  auto Add = [&](const Value &Pointer, const Value &Size) {
    addUses(C.M, C.S, Pointer,
            {.Reads = false,
             .Writes = false,
             .Begin = 0,
             .End = C.S.Path.constant(Size)},
            Uses);
  };
  if (!C.has(Role::Count)) {
    Add(C.arg(Role::Memory), C.arg(Role::Size));
    return Uses;
  }
  for (std::int64_t I = 0;
       I < std::min(C.S.Path.range(C.arg(Role::Count)).high(), MaxBatch); ++I)
    Add(C.M.Mem.loadAt(C.S, C.arg(Role::Memory), I * PointerSize),
        C.M.Mem.loadAt(C.S, C.arg(Role::Size), I * PointerSize));
  return Uses;
}

void give(Call &C, HintKind Kind, bool ToHost, const StreamSet *On) {
  const bool Refused = hintFails(Kind, ToHost, C.M.platform());
  const std::vector<DeviceUse> Uses = rangesOf(C);
  if (trace::Event *Hint =
          C.M.Trace.add(C.S, trace::EventKind::Hint, C.name(), Uses, On)) {
    Hint->Hint = Kind;
    Hint->TargetsHost = ToHost;
    Hint->Fails = Refused;
  }
  if (On)
    noteNoWait(C.M, C.S, quoted(C.name()) + " does not wait");
  if (Refused) {
    if (!C.M.Hints.Forgiven.contains(C.M.Stack.location(C.M.Stack.here()))) {
      C.Result = Value::constant(InvalidDevice);
      C.M.Hints.fail(C.M, C.S, C.name(), C.resultIsUsed());
    }
    return;
  }
  if (!On || !C.M.platform().Migrates)
    return;
  submitPassive(C.S, *On);
  for (const DeviceUse &Use : Uses) {
    if (C.M.Mem.kind(Use.Object) != ObjectKind::Managed)
      continue;
    ObjectState &Object = C.M.Mem.editObject(C.S, Use.Object);
    const bool Discards = Kind == HintKind::Discard && !Use.Vague && Use.Begin;
    Object.Discarded =
        Discards ? Range(*Use.Begin, Use.End ? *Use.End - 1 : Range::Max)
                 : Range::none();
    Object.DiscardedAt = C.M.Stack.here();
  }
}

} // namespace

void handlePrefetch(Call &C) {
  const StreamSet On = C.stream();
  give(C, HintKind::Prefetch, targetsHost(C, C.index(Role::Device)), &On);
}

void handleDiscard(Call &C) {
  const StreamSet On = C.stream();
  give(C,
       C.Described.Hints == libraries::Hint::DiscardAndPrefetch
           ? HintKind::DiscardAndPrefetch
           : HintKind::Discard,
       false, &On);
}

void handleAdvise(Call &C) {
  give(C, adviceKind(C.number(Role::Flags).value_or(0)),
       targetsHost(C, C.index(Role::Device)), nullptr);
}

void handlePeekLastError(Call &C) {
  noteNoWait(C.M, C.S,
             quoted(C.name()) + " checks the launch, but does not wait");
  if (!C.S.Now->LastError)
    return;
  C.Result = Value::constant(InvalidDevice);
  if (C.resultIsUsed())
    C.M.Hints.resurface(C.M, C.S);
}

void handleTakeLastError(Call &C) {
  handlePeekLastError(C);
  if (C.S.Now->LastError)
    C.S.Now.edit().LastError = 0;
}

void handleErrorText(Call &C) {
  C.M.Hints.complain(C.S);
  C.scrambleArguments();
}

} // namespace umguard::api
