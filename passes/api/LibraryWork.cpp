// The GPU work that a library queues, whose kernels are not in view.

#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::api {
namespace {

using libraries::ArgumentAccess;
using libraries::Certainty;
using libraries::Wait;

/// A scalar has at least this many bytes.
constexpr std::int64_t ScalarSize = 4;

/// Adds what the work does through one argument. A descriptor stands for the
/// pointers that it keeps.
void addOperand(Call &C, const ArgumentAccess &Access, bool Certain,
                GpuWork &What) {
  const bool Writes = Access.Writes || Access.MayWrite;
  DeviceUse Use{.Reads = Access.Reads,
                .Writes = Writes,
                .Happens = Confidence::mustIf(Certain),
                .ReadsFirst = Certain && !Writes};
  const Value Operand = C.at(Access.Index);
  DeviceUse OfKept = Use;
  OfKept.Happens = Confidence();
  for (const Value &Kept : keptPointers(C, Operand))
    C.addUses(Kept, OfKept, What.Uses);

  PointerUse Through;
  Through.Pointer.Parameter = Access.Index;
  Through.Pointer.Steps = {0};
  Through.Reads = Use.Reads;
  Through.Writes = Use.Writes;
  Use.Through = std::make_shared<PointerUse>(Through);
  C.addUses(Operand, Use, What.Uses);
}

/// Adds a possible use of all that `Roots` lead to, or keep.
void addAllReachable(Call &C, llvm::ArrayRef<Value> Roots, GpuWork &What) {
  llvm::SmallSetVector<ObjectId, 8> Seen;
  llvm::SmallVector<Value> All(Roots);
  for (std::size_t Next = 0; Next < All.size(); ++Next)
    for (const Value &Kept : keptPointers(C, Value(All[Next])))
      C.Values.forEachAddress(Kept, [&](const Value &Address) {
        if (Seen.insert(Address.Base))
          All.push_back(Address);
      });
  C.addReachable(All, What.Uses);
}

/// The arguments that the GPU touches, each with whether that is certain.
using Operands = llvm::SmallVector<std::pair<ArgumentAccess, bool>, 8>;

Operands gpuOperands(Call &C, PointerMode Mode) {
  const libraries::Description &D = C.Described;
  Operands All;
  llvm::SmallVector<unsigned, 8> Listed;
  for (const ArgumentAccess &Access : C.Bound.listedGpuAccesses()) {
    All.emplace_back(Access, true);
    Listed.push_back(Access.Index);
  }
  for (const ArgumentAccess &Access : C.Bound.cpuAccesses())
    Listed.push_back(Access.Index);
  if (Mode == PointerMode::Device) {
    for (unsigned Index : C.Bound.find(D.ScalarReads))
      All.push_back({{.Index = Index, .Reads = true}, true});
    for (unsigned Index : C.Bound.find(D.ScalarWrites))
      All.push_back({{.Index = Index, .Writes = true}, true});
  }
  for (unsigned Index : C.Bound.find(D.GpuMayUse))
    if (!llvm::is_contained(Listed, Index))
      All.push_back({{.Index = Index,
                      .Reads = true,
                      .MayWrite = !C.Bound.pointsToConst(Index)},
                     false});
  llvm::sort(All, [](const auto &A, const auto &B) {
    return A.first.Index < B.first.Index;
  });
  return All;
}

GpuWork describeLibraryWork(Call &C, const Operands &Touched) {
  const libraries::Description &D = C.Described;
  GpuWork What{.Is = GpuWork::Library,
               .Name = C.name(),
               .AllTargetsKnown = D.listsGpuOperands(),
               .FootprintComplete = !Touched.empty() && D.GpuMayUse.empty()};
  for (const auto &[Access, Certain] : Touched)
    addOperand(C, Access, Certain, What);
  llvm::SmallVector<Value, 8> Roots;
  for (unsigned Index : C.Bound.find(D.GpuMayReach))
    Roots.push_back(C.at(Index));
  if (!What.AllTargetsKnown) {
    Roots.assign(C.Args.begin(), C.Args.end());
    Roots.push_back(libraryState(C));
  }
  addAllReachable(C, Roots, What);
  return What;
}

} // namespace

void launchLibraryWork(Call &C) {
  const libraries::Description &D = C.Described;
  const PointerMode Mode = C.has(Role::StreamOwner)
                               ? pointerMode(C, C.arg(Role::StreamOwner))
                               : PointerMode::Host;
  const Operands Touched = gpuOperands(C, Mode);
  const llvm::SmallVector<unsigned, 4> Results = C.Bound.find(D.ScalarWrites);
  if (Mode == PointerMode::Host)
    for (unsigned Index : C.Bound.find(D.ScalarReads))
      C.read(Index, Value::constant(ScalarSize));

  if (Mode == PointerMode::HostOnly) {
    for (const auto &[Access, Certain] : Touched)
      C.read(Access.Index);
  } else {
    // To store a result for the CPU, the call has to wait for it.
    const bool Returns = !Results.empty() && Mode == PointerMode::Host;
    GpuWork What = describeLibraryWork(C, Touched);
    What.MayBlock =
        !Returns &&
        ((D.Syncs != Wait::None && D.SyncsWhen == Certainty::Sometimes) ||
         (!Results.empty() && Mode != PointerMode::Device));
    if (!holdForGroup(C, What))
      C.E.queue().submit(C.S, What, C.stream());
    if (Returns)
      C.E.waits().forStream(C.S, C.stream(), C.asWait());
    else if (!What.MayBlock)
      wait(C);
  }

  for (unsigned Index : Results) {
    if (Mode == PointerMode::Host)
      C.write(Index, Value::constant(ScalarSize));
    C.havoc(Index);
  }
  for (const auto &[Access, Certain] : Touched)
    if (Access.Writes || Access.MayWrite)
      C.havoc(Access.Index);
}

/// VPI's other back ends, such as the CPU's, take no ownership.
void handleSubmitToBackend(Call &C) {
  constexpr std::int64_t Cuda = 2;
  const std::int64_t Backend = C.number(Role::Flags).value_or(0);
  if (!Backend || (Backend & Cuda))
    return applyDescription(C);
  std::vector<DeviceUse> Uses;
  for (unsigned Index : C.Bound.find(C.Described.GpuMayReach))
    C.addReachable(keptPointers(C, C.at(Index)), Uses);
  for (const DeviceUse &Use : Uses)
    if (C.Mem.kind(Use.Object) == ObjectKind::Managed)
      C.E.accesses().announce(
          C.S, {.Pointer = Value::address(Use.Object), .Writes = true});
}

} // namespace umguard::api
