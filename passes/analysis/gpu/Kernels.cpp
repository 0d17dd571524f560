#include "passes/analysis/gpu/Kernels.h"

#include "passes/analysis/events/DeviceUses.h"
#include "passes/analysis/events/VirtualTables.h"
#include "passes/frontend/link/Program.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/FunctionNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Module.h"

namespace umguard {

/// Static kernels of several files may share a name, so those are numbered.
static KnownFootprints::key_type identityOf(const llvm::Function &Stub) {
  const llvm::Attribute Name = Stub.getFnAttribute(attr::Kernel);
  return {Name.getValueAsString().str(),
          std::count_if(Stub.getParent()->begin(), Stub.getIterator(),
                        [&](const llvm::Function &Other) {
                          return Other.getFnAttribute(attr::Kernel) == Name;
                        })};
}

std::shared_ptr<const Footprint>
FootprintCache::find(const llvm::Function &Stub) {
  auto [It, Added] = Known.try_emplace(&Stub);
  if (!Added || !isKernel(Stub))
    return It->second;
  if (Earlier && Earlier->contains(identityOf(Stub)))
    return It->second = Earlier->at(identityOf(Stub));
  if (const llvm::Function *Kernel = Input.deviceKernel(Stub))
    It->second = std::make_shared<Footprint>(computeFootprint(*Kernel));
  if (Earlier)
    Earlier->emplace(identityOf(Stub), It->second);
  return It->second;
}

/// Binds a footprint, which speaks of parameters, to the values of one launch.
class Kernels::Binding {
public:
  Binding(const Kernels &Owner, const State &S, const KernelLaunch &Launch)
      : Owner(Owner), Mem(Owner.Mem), S(S), Launch(Launch) {}

  void addUse(const std::shared_ptr<const PointerUse> &Use, GpuWork &Into) {
    DeviceUse Pattern{.Reads = Use->Reads,
                      .Writes = Use->Writes,
                      .Happens = Confidence::mustIf(!Use->Optional),
                      .ReadsFirst = Use->ReadsFirst,
                      .Through = Use};
    if (Use->Range) {
      Pattern.Begin = number(Use->Range->Begin);
      Pattern.End = number(Use->Range->End);
    }
    const Value Pointer = resolve(Use->Pointer, PointerSize);
    if (Use->Polls) {
      const bool OnDevice = Mem.memoryKind(S, Pointer) == MemoryKind::Device;
      Into.PollsHost |= !(OnDevice && Use->Contends);
      Into.PollsBeyondDevice |= !OnDevice;
    }
    Into.AllTargetsKnown &=
        Pointer.isNull() || Mem.values().holdsAddress(Pointer);
    if (!Pattern.Begin || !Pattern.End || *Pattern.Begin < *Pattern.End)
      addUses(Mem, Owner.Stack, S, Pointer, Pattern, Into.Uses);
    if (Use->HoldsCallee && !Use->Pointer.Steps.empty())
      Into.TableCalls.push_back(
          {holderOf(Use->Pointer), Pointer, Pattern.Happens});
  }

  void addConstruction(const Construction &Made, GpuWork &Into) {
    const Value Object = resolve(Made.Pointer, PointerSize);
    (Made.OnHeap ? Into.Publishes : Into.Constructs)
        .push_back(
            Arithmetic(Mem.values(), S.Path).add(Object, anyOffset(Made.At)));
    // Its calls then find the table that it has stored itself.
    std::erase_if(Into.TableCalls, [&](const TableCall &Call) {
      return !Made.OnHeap &&
             std::ranges::equal(Mem.targets(S, Call.Object).Addresses,
                                Mem.targets(S, Object).Addresses, {},
                                &Value::Base, &Value::Base);
    });
  }

private:
  Value anyOffset(OffsetPattern At) {
    Arithmetic Math(Mem.values(), S.Path);
    return Math.add(Math.multiply(Mem.values().unknown({0, Range::Max}),
                                  Value::constant(At.Stride)),
                    At.Offset);
  }

  /// The pointer to the object from which `Path` loads last.
  Value holderOf(AccessPath Path) {
    if (!Path.Steps.back())
      Path.Elements.pop_back();
    Path.Steps.pop_back();
    return Path.Steps.empty() && Path.Variable.empty()
               ? Value()
               : resolve(Path, PointerSize);
  }

  /// The value that the kernel loads by `Path`, of `LastSize` bytes.
  Value resolve(const AccessPath &Path, std::int64_t LastSize) {
    Arithmetic Math(Mem.values(), S.Path);
    Value At;
    if (Path.Variable.empty())
      At = Mem.loadAt(S, Launch.Arguments, PointerSize * Path.Parameter);
    else if (auto Known = Owner.DeviceVariables.find(Path.Variable);
             Known != Owner.DeviceVariables.end())
      At = Known->second;
    const auto *Element = Path.Elements.data();
    for (auto [Index, Step] : llvm::enumerate(Path.Steps)) {
      if (!At.defined())
        break;
      const Value Offset =
          Step ? Value::constant(*Step) : anyOffset(*Element++);
      At = Mem.load(S, Math.add(At, Offset),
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
      return S.Path.constant(
          Sizes.read(Mem.values(), S.Path, 4 * Leaf.Value, 4));
    });
  }

  const Kernels &Owner;
  const Memory &Mem;
  const State &S;
  const KernelLaunch &Launch;
};

/// The pointers among the bytes of the arguments.
static llvm::SmallVector<Value> argumentPointers(const Memory &Mem,
                                                 const State &S,
                                                 const KernelLaunch &Launch) {
  llvm::SmallVector<Value> Pointers;
  for (const Value &Array : Mem.targets(S, Launch.Arguments).Addresses)
    Mem.object(S, Array.Base)
        .Bytes.forEachAddress(
            Mem.values(), Array.Symbol ? 0 : Array.Offset, Range::Max,
            [&](const Value &Argument) {
              // Only a variable of its own shows how large an argument is.
              const bool Whole = Argument.Offset == 0 && !Argument.Symbol &&
                                 Mem.kind(Argument.Base) == ObjectKind::Stack;
              if (!Whole) {
                Pointers.push_back(Mem.load(S, Argument));
                return;
              }
              Mem.object(S, Argument.Base)
                  .Bytes.forEachAddress(
                      Mem.values(), 0, Range::Max,
                      [&](const Value &V) { Pointers.push_back(V); });
            });
  return Pointers;
}

static bool holdsNumbers(const Memory &Mem, const State &S, ObjectId Object) {
  return llvm::any_of(Mem.object(S, Object).Bytes.Cells, [&](const Cell &C) {
    return !Mem.values().holdsAddress(C.Content);
  });
}

SavedLaunch::SavedLaunch(const Memory &Mem, const State &S, KernelLaunch Given)
    : Launch(std::move(Given)) {
  auto Keep = [&](const Value &Address) {
    // Managed memory is also what the kernel works on, and must stay current.
    if (Mem.kind(Address.Base) != ObjectKind::Managed)
      Holders.emplace_back(Address.Base, S.Heap.get(Address.Base));
  };
  for (const Value &Array : Mem.targets(S, Launch.Arguments).Addresses) {
    Keep(Array);
    Mem.object(S, Array.Base)
        .Bytes.forEachAddress(Mem.values(), 0, Range::Max, Keep);
  }
}

State SavedLaunch::restore(State S) const {
  for (const auto &[Id, Object] : Holders)
    S.Heap.edit(Id) = Object;
  return S;
}

Kernels::Kernels(const llvm::Module &Code, Memory &Mem, const CallStack &Stack,
                 const Observers &Audience, FootprintCache &Footprints,
                 bool AllFootprints)
    : Mem(Mem), Stack(Stack), Audience(Audience), Footprints(Footprints),
      AllFootprints(AllFootprints) {
  const PathCondition Anywhere(Mem.values());
  for (const llvm::GlobalVariable &Variable : Code.globals())
    for (std::string_view Kind :
         {attr::ManagedVariable, attr::DeviceVariable}) {
      if (!Variable.hasAttribute(Kind))
        continue;
      const llvm::StringRef Name =
          Variable.getAttribute(Kind).getValueAsString();
      DeviceVariables[(Name.empty() ? Variable.getName() : Name).str()] =
          Mem.valueOf(Variable, Anywhere);
    }
}

const std::string &Kernels::nameOfKernel(const llvm::Function &Stub) {
  auto [Known, Added] = Names.try_emplace(&Stub);
  if (Added)
    Known->second = nameOf(Stub).Qualified;
  return Known->second;
}

bool Kernels::needsFootprint(const State &S,
                             llvm::ArrayRef<DeviceUse> Reachable,
                             const std::optional<StreamSet> &On) const {
  // A graph runs later, in a state that cannot be asked about yet.
  if (AllFootprints || Audience.needAllFootprints() || !On ||
      S.gpu().capturing())
    return true;
  return llvm::any_of(Reachable, [&](const DeviceUse &Use) {
    // Every kernel can reach a `__managed__` variable, and few of them use it.
    const ObjectInfo &Info = Mem.info(Use.Object);
    return (Info.Kind == ObjectKind::Managed && Info.Declaration) ||
           Audience.needFootprint(S, Use, *On);
  });
}

GpuWork Kernels::describe(const State &S, const KernelLaunch &Launch,
                          const std::optional<StreamSet> &On) {
  GpuWork Result;
  const llvm::Function *Stub = nullptr;
  if (const Targets All = Mem.targets(S, Launch.Kernel); All.only()) {
    const ObjectInfo &Info = Mem.info(All.only()->Base);
    Stub = llvm::dyn_cast_or_null<llvm::Function>(Info.Declaration);
    Result.Name = Stub ? nameOfKernel(*Stub) : Info.Name;
  }
  if (Result.Name.empty())
    Result.Name = "kernel";

  llvm::SmallVector<Value> Roots = argumentPointers(Mem, S, Launch);
  for (const auto &[Name, Variable] : DeviceVariables)
    Roots.push_back(Variable);
  std::vector<DeviceUse> Reachable;
  addReachable(Mem, Stack, S, Roots, Reachable);

  // An object that is passed by value is not among those that it reaches.
  const bool CopiesTable =
      llvm::any_of(Roots, [&](const Value &V) { return isHostTable(Mem, V); });
  if (!CopiesTable && !needsFootprint(S, Reachable, On)) {
    SkippedFootprint = true;
    LostNumbers |= llvm::any_of(Reachable, [&](const DeviceUse &Use) {
      return holdsNumbers(Mem, S, Use.Object);
    });
  } else if (const auto Print = Stub ? Footprints.find(*Stub) : nullptr) {
    Binding Bound(*this, S, Launch);
    for (const PointerUse &Use : Print->Uses)
      Bound.addUse({Print, &Use}, Result);
    for (const Construction &Made : Print->Constructions)
      Bound.addConstruction(Made, Result);
    Result.FootprintComplete = Print->Complete;
    if (Print->StoresPointers)
      Mem.escape(S, Roots);
  }
  if (!Result.FootprintComplete)
    llvm::append_range(Result.Uses, Reachable);
  return Result;
}

} // namespace umguard
