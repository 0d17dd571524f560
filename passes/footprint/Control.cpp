#include "passes/footprint/Control.h"

#include "passes/limits/Limits.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace umguard::footprint {

bool Control::comesFirst(const Access &A, const Access &B) const {
  if (A.At->getParent() == B.At->getParent())
    return A.At == B.At || A.At->comesBefore(B.At);
  return Index.Dominators.dominates(A.At->getParent(), B.At->getParent()) ||
         !isPotentiallyReachable(B.At, A.At, nullptr, &Index.Dominators);
}

Control::Control(const Function &Kernel, ArrayRef<Access> Accesses,
                 Indexing &Index)
    : Kernel(Kernel), Accesses(Accesses), Index(Index) {
  findLoadedValues();
  findUniformValues();
}

/// A `__shared__` number that the kernel only loads and stores. It holds loaded
/// data only if some is stored in it.
bool Control::isSharedScalar(const Access &A) const {
  constexpr unsigned SharedSpace = 3;
  const auto *Variable =
      dyn_cast<GlobalVariable>(A.Address->stripPointerCasts());
  return Variable && Variable->getAddressSpace() == SharedSpace &&
         Variable->getValueType()->isIntegerTy() &&
         all_of(Accesses, [&](const Access &Other) {
           return Other.Address->stripPointerCasts() != Variable ||
                  isa<LoadInst, StoreInst>(Other.At);
         });
}

void Control::findLoadedValues() {
  SmallVector<const Value *> Work;
  DenseMap<const Value *, SmallVector<const Value *>> ScalarLoads;
  for (const Access &A : Accesses) {
    if (!A.Reads || A.At->getType()->isPointerTy() ||
        Index.Pointers.launchValue(A.At))
      continue;
    if (isSharedScalar(A))
      ScalarLoads[A.Address->stripPointerCasts()].push_back(A.At);
    else
      Work.push_back(A.At);
  }
  while (!Work.empty()) {
    const Value *V = Work.pop_back_val();
    if (!Loaded.insert(V).second)
      continue;
    append_range(Work, V->users());
    if (const auto *Store = dyn_cast<StoreInst>(V))
      Work.append(
          ScalarLoads.lookup(Store->getPointerOperand()->stripPointerCasts()));
  }
}

void Control::findUniformValues() {
  for (const Argument &Parameter : Kernel.args())
    Uniform.insert(&Parameter);
  auto IsUniform = [&](const Value *V) { return Uniform.contains(V); };
  for (const BasicBlock *Block :
       ReversePostOrderTraversal<const Function *>(&Kernel))
    for (const Instruction &I : *Block)
      if (I.mayReadOrWriteMemory() || isa<PHINode>(I)
              ? Index.Pointers.launchValue(&I).has_value()
              : any_of(I.operands(), IsUniform) &&
                    all_of(I.operands(), [&](const Value *V) {
                      return isa<Constant>(V) || IsUniform(V);
                    }))
        Uniform.insert(&I);
}

/// As in `for (j = start[row]; j < start[row + 1]; ++j) value[j]`.
bool Control::walksRow(const Access &A) const {
  const Polynomial Offset = Index.valueOf(A.Address);
  const std::optional<Symbol> Counter = Index.Symbols.leadingSymbol(Offset);
  if (!Counter || Index.Symbols[*Counter].Is != SymbolInfo::Iteration)
    return false;
  SmallVector<BasicBlock *> Exits;
  Index.Loops.getLoopFor(cast<BasicBlock>(Index.Symbols[*Counter].Source))
      ->getExitingBlocks(Exits);
  auto IsScattered = [&](Symbol S) {
    const Value *Source = Index.Symbols[S].Source;
    if (!Loaded.contains(Source))
      return false;
    const auto *Start = dyn_cast<LoadInst>(Source);
    return !Start || Loaded.contains(Start->getPointerOperand()) ||
           !Offset.coefficientOf(*Counter)
                .dividedBy(Offset.coefficientOf(S))
                .isKnown();
  };
  return Offset.termsWith(IsScattered) == 0 &&
         any_of(Exits, [&](const BasicBlock *Exit) {
           return Loaded.contains(Exit->getTerminator());
         });
}

bool Control::isIndirect(const Access &A) const {
  return Loaded.contains(A.Address) && !walksRow(A);
}

bool Control::readsFirst(ArrayRef<const Access *> Group) const {
  unsigned Tried = 0;
  return any_of(Group, [&](const Access *Read) {
    if (!Read->Reads || ++Tried > most(Limit::ReadsTried))
      return false;
    return all_of(Group, [&](const Access *Write) {
      return !Write->Writes || comesFirst(*Read, *Write);
    });
  });
}

/// `if (n == 0) return` only repeats the bound `i < n`, and selects nothing.
bool Control::isSwitch(const Value *Test) const {
  auto BoundsIndex = [&](const Value *V) {
    return !isa<Constant>(V) && any_of(V->users(), [&](const User *U) {
      const auto *Other = dyn_cast<ICmpInst>(U);
      return Other && Other->isRelational() && !Uniform.contains(Other);
    });
  };
  const auto *Compare = dyn_cast<ICmpInst>(Test);
  return Uniform.contains(Test) &&
         (!Compare || none_of(Compare->operands(), BoundsIndex));
}

bool Control::canForce(Condition C, const AccessPath &Present,
                       unsigned Depth) const {
  if (const auto *Compare = dyn_cast<ICmpInst>(C.Test);
      Compare && Compare->isEquality() &&
      isa<ConstantPointerNull>(Compare->getOperand(1)) &&
      Index.Pointers.launchValue(Compare->getOperand(0)) == Present)
    return C.Holds == (Compare->getPredicate() == ICmpInst::ICMP_NE);
  const std::optional<Compound> Whole = split(C);
  if (!Whole || Depth > most(Limit::TestDepth))
    return isSwitch(C.Test);
  auto Forced = [&](Condition Part) {
    return canForce(Part, Present, Depth + 1);
  };
  return Whole->NeedsAll ? all_of(Whole->Parts, Forced)
                         : any_of(Whole->Parts, Forced);
}

/// As in `(flag ? a : b)[i]`.
bool Control::isChosenByArguments(const Access &A) const {
  if (Index.Pointers.targets(A.Address).size() < 2)
    return false;
  const Value *Base = getUnderlyingObject(A.Address);
  if (const auto *Choice = dyn_cast<SelectInst>(Base))
    return isSwitch(Choice->getCondition());
  // As in `(flag ? s.a : s.b)[i]`, where the choice is between two addresses.
  if (const auto *Load = dyn_cast<LoadInst>(Base))
    return Uniform.contains(Load->getPointerOperand());
  const auto *Phi = dyn_cast<PHINode>(Base);
  if (!Phi || Index.Loops.isLoopHeader(Phi->getParent()))
    return false;
  const Instruction *Branch = Index.Dominators.getNode(Phi->getParent())
                                  ->getIDom()
                                  ->getBlock()
                                  ->getTerminator();
  return Branch->getNumSuccessors() > 1 && isSwitch(Branch->getOperand(0));
}

bool Control::canAvoid(const BasicBlock &Block, const ValueSet &Doomed,
                       const AccessPath &Present) const {
  const Instruction *Branch = Block.getTerminator();
  const Value *Test = branchTest(Block);
  bool AllAvoid = true;
  for (unsigned Side = 0; Side < Branch->getNumSuccessors(); ++Side) {
    const BasicBlock *Next = Branch->getSuccessor(Side);
    if (Doomed.contains(Next))
      AllAvoid = false;
    // A failed assertion is no way to use a kernel.
    else if (!isa<UnreachableInst>(Next->getTerminator()) &&
             (Test
                  ? canForce({Test, Side == 0}, Present)
                  : isa<SwitchInst>(Branch) && isSwitch(Branch->getOperand(0))))
      return true;
  }
  return AllAvoid;
}

bool Control::isOptional(const AccessPath &Path,
                         ArrayRef<const Access *> Group) const {
  // The blocks from which some thread may make an access, whatever the tests
  // on arguments give.
  ValueSet Doomed;
  SmallVector<const BasicBlock *> Work;
  for (const Access *A : Group)
    if (!isChosenByArguments(*A) && Doomed.insert(A->At->getParent()).second)
      Work.push_back(A->At->getParent());
  while (!Work.empty())
    for (const BasicBlock *Before : predecessors(Work.pop_back_val()))
      if (!Doomed.contains(Before) && !canAvoid(*Before, Doomed, Path)) {
        Doomed.insert(Before);
        Work.push_back(Before);
      }
  return !Doomed.contains(&Kernel.getEntryBlock());
}

/// Adds what `I` influences within `L`: by its value, through memory of the
/// kernel's own, or by deciding what runs.
void Control::addDependents(const Instruction &I, const Loop &L,
                            SmallVectorImpl<const Value *> &Work) const {
  append_range(Work, I.users());
  if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    for (const Target &Written :
         Index.Pointers.targets(Store->getPointerOperand()))
      if (Index.Pointers.region(Written.In).Is == Region::Private)
        for (const Access &A : Accesses)
          if (A.Reads &&
              any_of(Index.Pointers.targets(A.Address),
                     [&](const Target &T) { return T.In == Written.In; }))
            Work.push_back(A.At);
  } else if (I.isTerminator()) {
    for (const DomTreeNode *Child : *Index.Dominators.getNode(I.getParent())) {
      const BasicBlock *Block = Child->getBlock();
      const bool Decided = Block->getUniquePredecessor() != nullptr;
      for (const Instruction &Dependent : *Block)
        if (L.contains(Block) && (Decided || isa<PHINode>(Dependent)))
          Work.push_back(&Dependent);
    }
  }
}

/// Whether the loop is a lock-free update, which waits for nobody:
///   do { seen = old; old = atomicCAS(p, seen, f(seen)); } while (old != seen);
bool Control::endsOnSuccess(const Instruction &I, const Loop &L) const {
  const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
  const auto *Expected =
      Swap ? dyn_cast<PHINode>(Swap->getCompareOperand()) : nullptr;
  const BasicBlock *Latch = L.getLoopLatch();
  if (!Expected || !Latch || Expected->getParent() != L.getHeader())
    return false;
  const auto *Found =
      dyn_cast<ExtractValueInst>(Expected->getIncomingValueForBlock(Latch));
  if (!Found || Found->getAggregateOperand() != Swap)
    return false;
  std::vector<Condition> ToRepeat = Index.conditionsAt(*Latch);
  if (const Value *Test = branchTest(*Latch))
    addLeaves({Test, Latch->getTerminator()->getSuccessor(0) == L.getHeader()},
              ToRepeat);
  return any_of(ToRepeat, [&](Condition C) {
    const auto *Compare = dyn_cast<ICmpInst>(C.Test);
    return Compare && Compare->isEquality() &&
           is_contained(Compare->operands(), Found) &&
           is_contained(Compare->operands(), Expected) &&
           C.Holds == (Compare->getPredicate() == ICmpInst::ICMP_NE);
  });
}

bool Control::contends(const Access &A, ArrayRef<const Access *> Group) const {
  const auto *Swap = dyn_cast<AtomicCmpXchgInst>(A.At);
  if (!Swap || Swap->getCompareOperand() == Swap->getNewValOperand())
    return false;
  const bool Probes =
      !Index.Loops.getLoopFor(Swap->getParent())->isLoopInvariant(A.Address) &&
      !isa<Constant>(Swap->getNewValOperand());
  return Probes || any_of(Group, [&](const Access *Release) {
           return Release->Address == A.Address &&
                  is_contained(Release->Stored, Swap->getCompareOperand());
         });
}

/// Whether `V` is the same in each round of `L`, unless memory changes. Adds
/// the loads that it is computed from.
static bool changesOnlyWithMemory(const Value *V, const Loop &L,
                                  SmallPtrSetImpl<const Value *> &Loads,
                                  unsigned Depth = 0) {
  if (L.isLoopInvariant(V))
    return true;
  const auto *I = cast<Instruction>(V);
  if (isa<LoadInst>(I))
    Loads.insert(I);
  else if (I->mayReadOrWriteMemory())
    return false;
  // A counter is computed from itself, and so ends up too deep.
  return Depth < most(Limit::TestDepth) &&
         all_of(
             I->operands(),
             [&](const Value *Operand) {
               return changesOnlyWithMemory(Operand, L, Loads, Depth + 1);
             });
}

bool Control::awaitsChange(const Access &A,
                           ArrayRef<const Access *> Group) const {
  const Loop *L = Index.Loops.getLoopFor(A.At->getParent());
  if (!L || !isa<LoadInst>(A.At) || A.At->getType()->isPointerTy())
    return false;
  SmallVector<BasicBlock *> Exits;
  L->getExitingBlocks(Exits);
  SmallPtrSet<const Value *, 4> Loads;
  if (!all_of(Exits,
              [&](const BasicBlock *Exit) {
                return changesOnlyWithMemory(
                    Exit->getTerminator()->getOperand(0), *L, Loads);
              }) ||
      !Loads.contains(A.At))
    return false;
  // A loop that stores there may end itself. Or it answers the host.
  return none_of(Group,
                 [&](const Access *Other) {
                   return Other->Writes && L->contains(Other->At);
                 }) ||
         any_of(L->blocks(), [](const BasicBlock *Block) {
           return any_of(*Block, isSystemFence);
         });
}

bool Control::polls(const Access &A) const {
  if (A.Reads && A.Synchronizes && branchesInPtx(*A.At))
    return true;
  const Loop *Inner = Index.Loops.getLoopFor(A.At->getParent());
  if (Inner && endsOnSuccess(*A.At, *Inner))
    Inner = Inner->getParentLoop();
  if (!A.Reads || !A.Synchronizes || !Inner)
    return false;
  const Loop &Outer = *Inner->getOutermostLoop();
  SmallVector<const Value *> Work{A.At};
  ValueSet Seen;
  while (!Work.empty() && Seen.size() < most(Limit::Dependents)) {
    const auto *I = cast<Instruction>(Work.pop_back_val());
    if (!Outer.contains(I) || !Seen.insert(I).second)
      continue;
    for (const Loop *L = Inner; L && I->isTerminator(); L = L->getParentLoop())
      if (L->contains(I) && L->isLoopExiting(I->getParent()))
        return true;
    addDependents(*I, Outer, Work);
  }
  return !Work.empty();
}

} // namespace umguard::footprint
