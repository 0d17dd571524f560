// Works out what a kernel launch touches.

#include "passes/analysis/Gpu.h"
#include "passes/analysis/Machine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"

namespace umguard {
namespace {

class Describer {
public:
  Describer(Machine &M, const State &S, const KernelLaunch &Launch)
      : M(M), S(S), Launch(Launch) {
    const Targets Kernels = M.Mem.targets(S, Launch.Kernel);
    if (const Value *Only = Kernels.only()) {
      const ObjectInfo &Info = M.Mem.info(Only->Base);
      Stub = llvm::dyn_cast_or_null<llvm::Function>(Info.Declaration);
      Result.Name = Stub ? M.Code[*Stub].Name.Qualified : Info.Name;
    }
    if (Result.Name.empty())
      Result.Name = "kernel";
  }

  GpuWork describe(const std::optional<StreamSet> &On) {
    llvm::SmallVector<Value> Roots = argumentPointers();
    for (const auto &[Name, Variable] : M.DeviceVariables)
      Roots.push_back(Variable);
    std::vector<DeviceUse> Reachable;
    addReachable(M, S, Roots, Reachable);

    const bool Matters =
        M.Thorough || M.Trace.enabled() || M.platform().ConcurrentAccess ||
        !On || S.gpu().capturing() ||
        llvm::any_of(Reachable,
                     [&](const DeviceUse &Use) { return isSuspect(Use, *On); });
    const auto Print = Matters && Stub ? M.Footprints.find(*Stub) : nullptr;
    if (Print) {
      for (const PointerUse &Use : Print->Uses)
        follow({Print, &Use});
      Result.Exact = Print->Complete;
      if (Print->StoresPointers)
        M.Mem.escape(S, Roots);
    }
    M.CutCorners |=
        !Matters && llvm::any_of(Reachable, [&](const DeviceUse &Use) {
          return holdsNumbers(Use.Object);
        });
    if (!Result.Exact)
      llvm::append_range(Result.Uses, Reachable);
    Result.Bounded = !SawUnknownPointer;
    return std::move(Result);
  }

private:
  /// The pointers among the bytes of the arguments.
  llvm::SmallVector<Value> argumentPointers() {
    llvm::SmallVector<Value> Pointers;
    for (const Value &Array : M.Mem.targets(S, Launch.Arguments).Addresses)
      M.Mem.object(S, Array.Base)
          .Bytes.forEachAddress(
              M.Values, Array.Symbol ? 0 : Array.Offset, Range::Max,
              [&](const Value &Argument) {
                // Only a variable of its own shows how large an argument is.
                const bool Whole =
                    Argument.Offset == 0 && !Argument.Symbol &&
                    M.Mem.kind(Argument.Base) == ObjectKind::Stack;
                if (!Whole) {
                  Pointers.push_back(M.Mem.load(S, Argument));
                  return;
                }
                M.Mem.object(S, Argument.Base)
                    .Bytes.forEachAddress(
                        M.Values, 0, Range::Max,
                        [&](const Value &V) { Pointers.push_back(V); });
              });
    return Pointers;
  }

  bool holdsNumbers(ObjectId Object) {
    return llvm::any_of(
        M.Mem.object(S, Object).Bytes.Cells,
        [&](const Cell &C) { return !M.Values.holdsAddress(C.Content); });
  }

  bool isSuspect(const DeviceUse &Use, const StreamSet &On) {
    const MemoryKind Kind = M.Mem.memoryKind(S, Use.Object);
    if (Kind != MemoryKind::Managed)
      return Kind == MemoryKind::Pageable;
    return M.Mem.info(Use.Object).Declaration ||
           S.Path.range(M.Mem.object(S, Use.Object).Freed).contains(1) ||
           !S.gpu().deviceMayAccess(M.Mem.managed(Use.Object),
                                    On.Streams.front());
  }

  Value resolve(const AccessPath &Path, std::int64_t LastSize) {
    Arithmetic Math(M.Values, S.Path);
    Value At;
    if (Path.Variable.empty())
      At = M.Mem.loadAt(S, Launch.Arguments, PointerSize * Path.Parameter);
    else if (auto Known = M.DeviceVariables.find(Path.Variable);
             Known != M.DeviceVariables.end())
      At = Known->second;
    const auto *Element = Path.Elements.data();
    for (auto [Index, Step] : llvm::enumerate(Path.Steps)) {
      if (!At.defined())
        break;
      Value Offset = Value::constant(Step.value_or(0));
      if (!Step) {
        const auto &[First, Stride] = *Element++;
        Offset = Math.add(Math.multiply(M.Values.unknown({0, Range::Max}),
                                        Value::constant(Stride)),
                          First);
      }
      At = M.Mem.load(S, Math.add(At, Offset),
                      Index + 1 == Path.Steps.size() ? LastSize : PointerSize);
    }
    return At;
  }

  std::optional<std::int64_t> number(const LaunchExpr &Expr) {
    return evaluate(Expr, [&](const LaunchExpr &Leaf) {
      if (Leaf.Op == LaunchExpr::Argument)
        return S.Path.constant(resolve(Leaf.Path, Leaf.Value));
      const Contents &Sizes =
          Leaf.Op == LaunchExpr::GridDim ? Launch.Grid : Launch.Block;
      return S.Path.constant(Sizes.read(M.Values, S.Path, 4 * Leaf.Value, 4));
    });
  }

  void follow(const std::shared_ptr<const PointerUse> &Use) {
    DeviceUse Pattern{.Reads = Use->Reads,
                      .Writes = Use->Writes,
                      .Certain = !Use->Optional,
                      .ReadsFirst = Use->ReadsFirst,
                      .Through = Use};
    if (Use->Range) {
      Pattern.Begin = number(Use->Range->Begin);
      Pattern.End = number(Use->Range->End);
    }
    Result.PollsHost |= Use->Polls;
    const Value Pointer = resolve(Use->Pointer, PointerSize);
    SawUnknownPointer |= !Pointer.isNull() && !M.Values.holdsAddress(Pointer);
    if (!Pattern.Begin || !Pattern.End || *Pattern.Begin < *Pattern.End)
      addUses(M, S, Pointer, Pattern, Result.Uses);
  }

  Machine &M;
  const State &S;
  const KernelLaunch &Launch;
  const llvm::Function *Stub = nullptr;
  bool SawUnknownPointer = false;
  GpuWork Result;
};

} // namespace

std::shared_ptr<const Footprint>
FootprintCache::find(const llvm::Function &Stub) {
  auto [It, Added] = Known.try_emplace(&Stub);
  if (Added && isKernel(Stub))
    if (const llvm::Function *Kernel = Input.deviceKernel(Stub))
      It->second = std::make_shared<Footprint>(computeFootprint(*Kernel));
  return It->second;
}

GpuWork describeKernel(Machine &M, const State &S, const KernelLaunch &Launch,
                       const std::optional<StreamSet> &On) {
  return Describer(M, S, Launch).describe(On);
}

} // namespace umguard
