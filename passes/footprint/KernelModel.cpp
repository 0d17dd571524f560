// Flattens a kernel, groups its accesses by the pointer that they go through,
// and describes each group.

#include "passes/footprint/KernelModel.h"

#include "passes/footprint/Bounds.h"
#include "passes/footprint/Flatten.h"
#include "passes/footprint/Overwrites.h"
#include "passes/footprint/ThreadSearch.h"
#include "passes/limits/Limits.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

using namespace footprint;

class KernelModel::Analysis {
public:
  explicit Analysis(const Function &Original)
      : Scratch("footprint", Original.getContext()),
        Kernel(flatten(Original, Scratch)), Found(collectEffects(Kernel)),
        Pointers(Kernel, Found.Accesses), Index(Kernel, Pointers),
        Ranges(Index), Flow(Kernel, Found.Accesses, Index) {}

  Footprint run() {
    Result.Complete = Found.Complete && Pointers.converged();
    Result.CallsUnseenCode = Found.CallsUnseenCode;
    for (const Access &A : Found.Accesses)
      addToGroups(A);
    // The kernel may read back through one pointer what it stored through
    // another, and so reach memory by a path that the host did not lay.
    if (Result.StoresPointers && FollowsStoredPointers)
      Result.Complete = false;
    OnlyPointersLost = Result.Complete && !Lost.empty();
    Result.Complete &= Lost.empty();
    for (const auto &[Path, Group] : Groups)
      Result.Uses.push_back(describe(Path, Group));
    return std::move(Result);
  }

  std::optional<PointerUse> unfollowed() const {
    if (!OnlyPointersLost)
      return std::nullopt;
    PointerUse Use;
    Use.Reads = any_of(Lost, std::mem_fn(&Access::Reads));
    Use.Writes = any_of(Lost, std::mem_fn(&Access::Writes));
    return Use;
  }

  /// Made on first use, since only a race or a discard needs it.
  const ThreadCode &threads() {
    if (!Threads)
      Threads.emplace(Kernel, Found.Accesses, Index, Flow);
    return *Threads;
  }

  /// A loop over many buffers asks the same for each.
  Touches touches(const Probe &Question) {
    std::vector<std::int64_t> Numbers = {
        Question.For,    Question.Starts.Low, Question.Starts.High,
        Question.Stride, Question.Phase,      Question.Size};
    for (const Interval &Input : Question.Inputs)
      Numbers.insert(Numbers.end(), {Input.Low, Input.High});
    const auto [Known, IsNew] =
        Answers.try_emplace({Question.Pointer, std::move(Numbers)});
    if (IsNew)
      Known->second = search(Question);
    return Known->second;
  }

private:
  Touches search(const Probe &Question) {
    const std::uint64_t Given =
        std::min<std::uint64_t>(Fuel, most(Limit::ProbeSteps));
    ThreadSearch Search(threads(), Question, Given);
    const ArrayRef<const Access *> Group =
        Question.Pointer ? Groups.at(*Question.Pointer) : Lost;
    Touches Best = Touches::Never;
    for (const Access *A : Group) {
      if (Question.For == Probe::ReadsFirst)
        Best = std::max(Best, readsFirst(*A, Group, Search));
      else if (A->Writes || Question.For == Probe::ReadsOrWrites)
        Best = std::max(Best, Search.touches(*A));
      if (Best == Touches::Surely)
        break;
    }
    Fuel -= Given - Search.fuelLeft();
    return Best;
  }

  Touches readsFirst(const Access &Read, ArrayRef<const Access *> Group,
                     ThreadSearch &Search) const {
    Touches Answer = Read.Reads ? Search.touches(Read) : Touches::Never;
    for (const Access *Write : Group) {
      if (Answer == Touches::Never || !Write->Writes ||
          Flow.comesFirst(Read, *Write))
        continue;
      const Touches Written = Search.touches(*Write);
      if (Written == Touches::Never)
        continue;
      const bool Precedes = Written == Touches::Surely ||
                            Index.Dominators.dominates(Write->At, Read.At);
      Answer = Precedes ? Touches::Never : Touches::Undecided;
    }
    return Answer;
  }

  void addToGroups(const Access &A) {
    const ArrayRef<Target> Targets = Pointers.targets(A.Address);
    if (Targets.empty() && !isa<ConstantData>(A.Address))
      Result.Complete = false;
    Result.StoresPointers |= Pointers.publishesPointer(A);
    for (const Target &T : Targets) {
      const Region &Memory = Pointers.region(T.In);
      if (Memory.Is == Region::Unknown)
        Lost.push_back(&A);
      if (Memory.Is != Region::External)
        continue;
      Groups[Memory.Path].push_back(&A);
      noteConstruction(A, {Memory.Path, T.At});
      FollowsStoredPointers |=
          Memory.Parent &&
          Pointers.region(*Memory.Parent).Is == Region::External;
    }
  }

  void noteConstruction(const Access &A, Construction Place) {
    Place.OnHeap = any_of(
        A.Stored, [&](const Value *V) { return Pointers.leadsToOwnObject(V); });
    if ((Place.OnHeap || Pointers.storesTable(A) ||
         Pointers.leadsToOwnObject(A.CopiedFrom)) &&
        !is_contained(Result.Constructions, Place))
      Result.Constructions.push_back(std::move(Place));
  }

  PointerUse describe(const AccessPath &Path, ArrayRef<const Access *> Group) {
    PointerUse Use;
    Use.Pointer = Path;
    Use.Indirect = true;
    for (const Access *A : Group) {
      Use.Reads |= A->Reads;
      Use.Writes |= A->Writes;
      Use.StoresPointers |= Pointers.publishesPointer(*A);
      Use.Indirect = Use.Indirect && Flow.isIndirect(*A);
      if (Flow.polls(*A) || Flow.awaitsChange(*A, Group)) {
        Use.Contends = (!Use.Polls || Use.Contends) && Flow.contends(*A, Group);
        Use.Polls = true;
      }
      Use.HoldsCallee |= any_of(A->At->uses(), [](const llvm::Use &U) {
        const auto *Call = dyn_cast<CallBase>(U.getUser());
        return Call && Call->isCallee(&U);
      });
    }
    Use.Optional = Flow.isOptional(Path, Group);
    Use.ReadsFirst = Flow.readsFirst(Group);
    // Code that was not analysed may make further accesses.
    if (!Result.Complete)
      return Use;
    if (Path.Elements.empty())
      Use.Range = overwrittenRange(Group, Index);
    Use.Overwrites = Use.Range.has_value();
    if (!Use.Range)
      Use.Range = Ranges.rangeOf(Group);
    return Use;
  }

  Module Scratch;
  Function &Kernel;
  const Effects Found;
  const PointsTo Pointers;
  Indexing Index;
  Bounds Ranges;
  const Control Flow;
  std::optional<ThreadCode> Threads;
  std::uint64_t Fuel = most(Limit::KernelProbeSteps);
  std::map<AccessPath, std::vector<const Access *>> Groups;
  std::map<std::pair<const AccessPath *, std::vector<std::int64_t>>, Touches>
      Answers;
  /// The accesses that may be anywhere.
  std::vector<const Access *> Lost;
  bool FollowsStoredPointers = false;
  bool OnlyPointersLost = false;
  Footprint Result;
};

KernelModel::KernelModel(const Function &DeviceKernel)
    : Code(std::make_unique<Analysis>(DeviceKernel)),
      Print(std::make_shared<Footprint>(Code->run())),
      Unfollowed(Code->unfollowed()) {}

KernelModel::KernelModel(std::shared_ptr<const Footprint> Print)
    : Print(std::move(Print)) {}

KernelModel::~KernelModel() = default;

ArrayRef<LaunchExpr> KernelModel::inputs() const {
  return Code->threads().Inputs;
}

Touches KernelModel::touches(const Probe &Question) const {
  return Code->touches(Question);
}

Footprint computeFootprint(const Function &DeviceKernel) {
  if (DeviceKernel.isDeclaration())
    return {};
  return *KernelModel(DeviceKernel).footprint();
}

} // namespace umguard
