#include "passes/analysis/gpu/Kernels.h"

#include "passes/analysis/events/DeviceUses.h"
#include "passes/analysis/events/LaunchedAccesses.h"
#include "passes/analysis/events/VirtualTables.h"
#include "passes/frontend/link/Program.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/FunctionNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Module.h"

#include <set>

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

const KernelModel *FootprintCache::find(const llvm::Function &Stub) {
  auto [It, Added] = Known.try_emplace(&Stub);
  std::shared_ptr<const KernelModel> &Model = It->second;
  if (!Added || !isKernel(Stub))
    return Model.get();
  if (Earlier && Earlier->contains(identityOf(Stub))) {
    if (const auto &Print = Earlier->at(identityOf(Stub)))
      Model = std::make_shared<KernelModel>(Print);
    return Model.get();
  }
  if (const llvm::Function *Kernel = Input.deviceKernel(Stub))
    Model = std::make_shared<KernelModel>(*Kernel);
  if (Earlier)
    Earlier->emplace(identityOf(Stub), Model ? Model->footprint() : nullptr);
  return Model.get();
}

/// Binds a footprint, which speaks of parameters, to the values of one launch.
class Kernels::Binding {
public:
  Binding(Kernels &Owner, const State &S, const KernelLaunch &Launch,
          const KernelModel &Model)
      : Owner(Owner), Mem(Owner.Mem), S(S), Launch(Launch), Model(Model) {}

  /// `Reachable` has all that the kernel can reach.
  void addTo(GpuWork &Into, llvm::ArrayRef<DeviceUse> Reachable) {
    const std::shared_ptr<const Footprint> &Print = Model.footprint();
    for (const PointerUse &Use : Print->Uses)
      addUse({Print, &Use}, Into);
    for (const Construction &Made : Print->Constructions)
      addConstruction(Made, Into);
    if (Model.unfollowed() && Owner.Machine.Profile.ConcurrentAccess)
      addUnfollowed(*Model.unfollowed(), Reachable, Into);
    else if (!Print->Complete)
      llvm::append_range(Into.Uses, Reachable);
  }

private:
  /// Such a pointer may be any that is stored in what the kernel can reach. If
  /// it leads to a node like one that the kernel surely uses, it is taken to be
  /// met further along the same list or tree.
  void addUnfollowed(const PointerUse &Use, llvm::ArrayRef<DeviceUse> Reachable,
                     GpuWork &Into) {
    auto KindOf = [&](ObjectId Id) {
      return std::pair(Owner.Stack.location(Mem.info(Id).Origin),
                       Mem.info(Id).Size);
    };
    std::set<decltype(KindOf(0))> Used;
    for (const DeviceUse &Known : Into.Uses)
      Used.insert(KindOf(Known.Object));
    llvm::SmallVector<Value> Stored;
    for (const DeviceUse &Holder : Reachable)
      Mem.object(S, Holder.Object)
          .Bytes.forEachAddress(Mem.values(), Range::Min, Range::Max,
                                [&](const Value &Address) {
                                  if (!llvm::is_contained(Stored, Address))
                                    Stored.push_back(Address);
                                });
    // A pointer that is made from an integer may lead into any object.
    for (const DeviceUse &Root : Reachable)
      if (!llvm::is_contained(
              llvm::map_range(Stored, std::mem_fn(&Value::Base)), Root.Object))
        Stored.push_back(Root.Pointer);
    for (const Value &Address : Stored)
      addExactUses(
          Address,
          {.Reads = Use.Reads,
           .Writes = Use.Writes,
           .Happens = Confidence::mustIf(Mem.info(Address.Base).Size &&
                                         Used.contains(KindOf(Address.Base)))},
          Into);
  }

  /// Only a race or a discard depends on the very bytes.
  void addExactUses(const Value &Pointer, const DeviceUse &Pattern,
                    GpuWork &Into) {
    const std::size_t First = Into.Uses.size();
    addUses(Mem, Owner.Stack, S, Pointer, Pattern, Into.Uses);
    if (!Owner.Machine.Profile.ConcurrentAccess)
      return;
    if (Inputs.empty())
      for (const LaunchExpr &Leaf : Model.inputs())
        Inputs.push_back(Arithmetic(Mem.values(), S.Path)
                             .map(valueOf(Leaf), [](const Value &One) {
                               return One.isAddress() ? Value::constant(1)
                                                      : One;
                             }));
    const Targets All = Mem.targets(S, Pointer);
    for (DeviceUse &Use : llvm::drop_begin(Into.Uses, First)) {
      auto Places = llvm::make_filter_range(
          All.Addresses, [&](const Value &V) { return V.Base == Use.Object; });
      Value Start = Use.Offset ? Value::constant(*Use.Offset) : Value();
      if (!Use.Offset && llvm::hasSingleElement(Places))
        Start = Places.begin()->displacement();
      Use.Exact =
          Owner.settle({&Model, Pattern.Through, S.Path, Start, Inputs}, Use);
    }
  }

  void addUse(const std::shared_ptr<const PointerUse> &Use, GpuWork &Into) {
    DeviceUse Pattern{.Reads = Use->Reads,
                      .Writes = Use->Writes,
                      .Happens = Confidence::mustIf(!Use->Optional),
                      .ReadsFirst = Use->ReadsFirst,
                      .Through = Use};
    auto Number = [&](const LaunchExpr &Leaf) {
      return S.Path.constant(valueOf(Leaf));
    };
    if (Use->Range && !breaksAssumptions(*Use->Range, Number)) {
      Pattern.Begin = evaluate(Use->Range->Begin, Number);
      Pattern.End = evaluate(Use->Range->End, Number);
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
      addExactUses(Pointer, Pattern, Into);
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

  Value valueOf(const LaunchExpr &Leaf) {
    if (Leaf.Op == LaunchExpr::Argument)
      return resolve(Leaf.Path, Leaf.Value);
    const Contents &Sizes =
        Leaf.Op == LaunchExpr::GridDim ? Launch.Grid : Launch.Block;
    return Sizes.read(Mem.values(), S.Path, 4 * Leaf.Value, 4);
  }

  Kernels &Owner;
  const Memory &Mem;
  const State &S;
  const KernelLaunch &Launch;
  const KernelModel &Model;
  llvm::SmallVector<Value, 8> Inputs;
};

/// Launches with different values are different work. So that a loop's states
/// converge, only a few sets of values are kept. In the others, and wherever a
/// symbol may stand for any iteration, what differs from the first is not
/// known.
std::shared_ptr<const LaunchedAccesses> Kernels::settle(LaunchedAccesses New,
                                                        const DeviceUse &Use) {
  auto &Known = Variants[Digest(Stack.callPath(Stack.here()), New.Kernel,
                                New.Through.get(), Use.Object,
                                Use.Begin.value_or(-1), Use.End.value_or(-1),
                                New.Through ? 0 : Use.Offset.value_or(-1))
                             .key()];
  for (const auto &Old : Known)
    if (Old->digest().key() == New.digest().key())
      return Old;
  const bool IsFull =
      Mem.values().budget().exceeds(Limit::LaunchVariants, Known.size() + 1);
  auto Generalize = [&](Value &Mine, const Value &First) {
    if (Mine != First &&
        (IsFull || (Stack.enclosing().InLoopSummary && !Mine.isConstant())))
      Mine = {};
  };
  Generalize(New.Start, Known.empty() ? Value() : Known.front()->Start);
  for (auto [Index, Input] : llvm::enumerate(New.Inputs))
    Generalize(Input, Known.empty() ? Value() : Known.front()->Inputs[Index]);
  auto Settled = std::make_shared<const LaunchedAccesses>(std::move(New));
  if (!IsFull)
    Known.push_back(Settled);
  return Settled;
}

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

/// A pointer to any place in the managed memory among `Uses`. Undefined if
/// there is none.
static Value anywhereIn(const Memory &Mem, const State &S, const Digest &Key,
                        llvm::ArrayRef<DeviceUse> Uses) {
  Arithmetic Math(Mem.values(), S.Path);
  const Value Offset = Mem.values().forgotten(Key, {0, Range::Max});
  llvm::SmallVector<Value> Places;
  for (const DeviceUse &Use : Uses)
    if (Mem.kind(Use.Object) == ObjectKind::Managed)
      Places.push_back(Math.add(Value::address(Use.Object), Offset));
  return Math.anyOf(Places, Key);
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

Kernels::Kernels(const Target &On, const llvm::Module &Code, Memory &Mem,
                 const CallStack &Stack, const Observers &Audience,
                 FootprintCache &Footprints, bool AllFootprints)
    : Machine(On), Mem(Mem), Stack(Stack), Audience(Audience),
      Footprints(Footprints), AllFootprints(AllFootprints) {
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

  Result.RunsUnseenCode = Stub && Stub->isDeclaration();

  // An object that is passed by value is not among those that it reaches.
  const bool CopiesTable =
      llvm::any_of(Roots, [&](const Value &V) { return isHostTable(Mem, V); });
  if (!CopiesTable && !needsFootprint(S, Reachable, On) &&
      !Mem.reachesPageablePointer(S, Launch.Arguments)) {
    SkippedFootprint = true;
    LostNumbers |= llvm::any_of(Reachable, [&](const DeviceUse &Use) {
      return holdsNumbers(Mem, S, Use.Object);
    });
  } else if (const KernelModel *Model =
                 Stub ? Footprints.find(*Stub) : nullptr) {
    Binding(*this, S, Launch, *Model).addTo(Result, Reachable);
    Result.FootprintComplete = Model->footprint()->Complete;
    Result.RunsUnseenCode = Model->footprint()->CallsUnseenCode;
    if (Model->footprint()->StoresPointers) {
      Mem.escape(S, Roots);
      Result.StoredPointer =
          anywhereIn(Mem, S, Digest(Stack.callPath(Stack.here())), Reachable);
      // A variable that only kernels name is no object here.
      if (!Result.AllTargetsKnown)
        Mem.values().loseTrackOf(Result.StoredPointer);
    }
    return Result;
  }
  Result.Uses = std::move(Reachable);
  return Result;
}

} // namespace umguard
