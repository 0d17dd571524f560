// Prefetch, advise and discard, and the thread's last error.

#include "passes/api/Effects.h"

#include "llvm/IR/Module.h"

namespace umguard::api {
namespace {

/// CUDA 13 takes a `cudaMemLocation` where older releases take a device number.
bool targetsHost(Call &C, std::size_t Index) {
  constexpr std::int64_t CpuDevice = -1;
  constexpr std::int64_t DeviceLocation = 1;
  if (C.bitsOf(Index) == 32)
    return C.S.Path.constant(C.at(Index)) == CpuDevice;
  const Value Location = C.isPointer(Index)
                             ? C.Mem.load(C.S, C.at(Index), 4)
                             : C.math().resize(C.at(Index), 64, 32, true);
  return C.S.Path.constant(Location).value_or(DeviceLocation) != DeviceLocation;
}

/// The memory and the size that a hint is about.
struct HintedRange {
  Value Pointer;
  Value Size;
};

/// In a batch, which has a count, the memory and the size are arrays.
llvm::SmallVector<HintedRange, 1> rangesOf(Call &C) {
  if (!C.has(Role::Count))
    return {{C.arg(Role::Memory), C.arg(Role::Size)}};
  const Range Count = C.S.Path.range(C.arg(Role::Count));
  // Only a batch that is known to be longer loses something by the cap.
  C.E.budget().exceeds(Limit::BatchSize,
                       std::max<std::int64_t>(Count.low(), 0));
  llvm::SmallVector<HintedRange, 1> Ranges;
  for (std::int64_t I = 0;
       I < std::min<std::int64_t>(Count.high(), most(Limit::BatchSize)); ++I)
    Ranges.push_back({C.Mem.loadAt(C.S, C.arg(Role::Memory), I * PointerSize),
                      C.Mem.loadAt(C.S, C.arg(Role::Size), I * PointerSize)});
  return Ranges;
}

/// Why the driver refuses a hint for this range, if it surely does.
std::optional<Failure> findInvalid(Call &C, const HintedRange &Hinted) {
  if (C.S.Path.truth(Hinted.Pointer) == false)
    return Failure{.Why = Failure::NullHint};
  if (C.S.Path.constant(Hinted.Size) == 0)
    return Failure{.Why = Failure::EmptyHint};
  // A device that reaches all of the host's memory takes hints for it too.
  const MemoryKind Kind = C.Mem.memoryKind(C.S, Hinted.Pointer);
  if (Kind == MemoryKind::Managed || Kind == MemoryKind::Unknown ||
      (Kind != MemoryKind::Device && C.E.platform().PageableAccess))
    return std::nullopt;
  return Failure{.Why = Failure::UnmanagedHint,
                 .Object =
                     C.Mem.targets(C.S, Hinted.Pointer).Addresses.front().Base};
}

/// A size that a library passes on as it gets it is its caller's to answer for.
bool isCallersSize(Call &C, const HintedRange &Hinted) {
  return !C.E.program().Code.getFunction("main") &&
         Hinted.Size.Is == Value::Affine && Hinted.Size.Symbol &&
         C.Values.operandsOf(Hinted.Size.Symbol).empty();
}

/// The hints of our own header that return no status fit their ranges to the
/// allocation, and leave out empty ones.
bool isCutToFit(Call &C) {
  const llvm::SmallVector<const llvm::Instruction *> Calls =
      C.E.stack().calls();
  return llvm::any_of(llvm::drop_begin(Calls), [&](const auto *Outer) {
    const auto *Made = llvm::dyn_cast<llvm::CallBase>(Outer);
    const llvm::Function *Callee = Made ? Made->getCalledFunction() : nullptr;
    return Callee && Callee->getReturnType()->isVoidTy() &&
           C.E.functions()[*Callee].isOurs();
  });
}

/// Adds the outcome for inputs that leave nothing to move, as the remainder of
/// a division may. An allocation of no bytes has failed before.
void alsoFailIfEmpty(Call &C, const HintedRange &Hinted) {
  if (isCallersSize(C, Hinted) ||
      (!C.resultIsUsed() &&
       !has(C.E.functions().anywhere(), Traits::ReadsLastError)))
    return;
  const Targets All = C.Mem.targets(C.S, Hinted.Pointer);
  PathCondition Empty = C.S.Path;
  if (!Empty.assumeTruth(Hinted.Size, false))
    return;
  for (const Value &Address : All.Addresses)
    if (const Value Whole = C.Mem.object(C.S, Address.Base).Size;
        Whole.defined() && !Empty.assumeTruth(Whole, true))
      return;
  if (C.E.solver().check(&Empty, {}, PathSolver::Aim::Refute) >=
      Feasibility::Undecided)
    C.alsoFail(Empty, {.Why = Failure::SometimesEmptyHint}, InvalidValue);
}

bool mayOverrun(Call &C, const HintedRange &Hinted, const Value &Address) {
  const Value Size = C.Mem.object(C.S, Address.Base).Size;
  if (C.Mem.kind(Address.Base) != ObjectKind::Managed || !Size.defined() ||
      (isCallersSize(C, Hinted) && Hinted.Size.Symbol != Size.Symbol))
    return false;
  const Value Excess = C.math().binary(
      llvm::Instruction::Sub, C.math().add(Address.displacement(), Hinted.Size),
      Size, 64);
  const Constraint LeadsHere = C.Values.whenever(
      Hinted.Pointer, [&](const Value &One) { return One == Address; });
  PathCondition Beyond = C.S.Path;
  return (!LeadsHere.Symbol ||
          Beyond.assume(Value::symbol(LeadsHere.Symbol), LeadsHere.Allowed)) &&
         Beyond.assume(Excess, {1, Range::Max}) &&
         C.E.solver().check(&Beyond, {}, PathSolver::Aim::Refute) >=
             Feasibility::Undecided;
}

/// Whether the driver takes a range that leaves its allocation depends on what
/// lies behind that.
void listOverruns(Call &C, llvm::ArrayRef<HintedRange> Ranges) {
  for (const HintedRange &Hinted : Ranges)
    if (llvm::any_of(C.Mem.targets(C.S, Hinted.Pointer).Addresses,
                     [&](const Value &Address) {
                       return mayOverrun(C, Hinted, Address);
                     }))
      C.E.gaps().add(GapKind::Unmodelled,
                     "the range of this hint may go beyond its allocation, and "
                     "whether the call then fails is not known");
}

void giveHint(Call &C, HintKind Kind, bool ToHost, const StreamSet *On) {
  const bool Unsupported = hintFails(Kind, ToHost, C.E.platform());
  const llvm::SmallVector<HintedRange, 1> Ranges = rangesOf(C);
  std::vector<DeviceUse> Uses;
  for (const auto &[Pointer, Size] : Ranges)
    C.addUses(Pointer,
              {.Reads = false,
               .Writes = false,
               .Begin = 0,
               .End = C.S.Path.constant(Size)},
              Uses);
  C.announce(&Observer::onHint,
             HintCall{C.name(), Kind, ToHost, Uses, On, Unsupported});
  if (On)
    C.noteNoWait(quoted(C.name()) + " does not wait");
  if (Unsupported)
    return C.fail({.Why = Failure::UnsupportedHint}, InvalidDevice);
  // Where hints move nothing, the vendor does not say that they are checked.
  if (C.E.platform().Migrates || !C.E.platform().ConcurrentAccess) {
    if (C.has(Role::Count) && On && On->isOne() &&
        On->Streams.front().Kind == StreamKind::Legacy)
      return C.fail({.Why = Failure::LegacyStreamHint}, InvalidValue);
    const std::int64_t Given =
        C.has(Role::Count) ? C.S.Path.range(C.arg(Role::Count)).low() : 1;
    for (const HintedRange &One :
         llvm::ArrayRef(Ranges).take_front(std::max<std::int64_t>(Given, 0)))
      if (std::optional<Failure> Invalid = findInvalid(C, One))
        return C.fail(*Invalid, InvalidValue);
    if (C.Site && !isCutToFit(C)) {
      listOverruns(C, Ranges);
      if (Given == 1)
        alsoFailIfEmpty(C, Ranges.front());
    }
  }
  if (!On || !C.E.platform().Migrates)
    return;
  WorkQueue::submitPassive(C.S, *On);
  for (const DeviceUse &Use : Uses) {
    if (C.Mem.kind(Use.Object) != ObjectKind::Managed)
      continue;
    ObjectState &Object = C.Mem.editObject(C.S, Use.Object);
    // A prefetch gives the memory definite contents again.
    if (Kind != HintKind::Discard) {
      Object.Discarded.remove(Use.bytes());
      continue;
    }
    for (const auto &Refill : std::exchange(Object.Discarded.Writes, {}))
      Object.Discarded.doubt(Refill.Bytes);
    Object.Discarded.add(
        Use.bytes(), Use.Identity & Confidence::mustIf(Use.Begin.has_value()));
    Object.Discarded.End = Ranges.size() == 1 && Use.Begin
                               ? C.math().add(Ranges.front().Size, *Use.Begin)
                               : Value();
    Object.DiscardedAt = C.E.stack().here();
  }
}

} // namespace

void handlePrefetch(Call &C) {
  const StreamSet On = C.stream();
  giveHint(C, HintKind::Prefetch, targetsHost(C, C.index(Role::Device)), &On);
}

void handleDiscard(Call &C) {
  const StreamSet On = C.stream();
  giveHint(C,
           C.Described.Hints == libraries::Hint::DiscardAndPrefetch
               ? HintKind::DiscardAndPrefetch
               : HintKind::Discard,
           false, &On);
}

void handleAdvise(Call &C) {
  giveHint(C, adviceKind(C.number(Role::Flags).value_or(0)),
           targetsHost(C, C.index(Role::Device)), nullptr);
}

void handlePeekLastError(Call &C) {
  C.noteNoWait(quoted(C.name()) + " checks the launch, but does not wait");
  if (!C.S.Now->LastError)
    return;
  C.Result = Value::constant(C.S.Now->LastError.Code);
  if (C.resultIsUsed())
    C.announce(&Observer::onErrorRead);
}

void handleTakeLastError(Call &C) {
  handlePeekLastError(C);
  if (C.S.Now->LastError)
    C.S.Now.edit().LastError = {};
}

void handleErrorText(Call &C) {
  C.announce(&Observer::onErrorText);
  C.havocArguments();
}

} // namespace umguard::api
