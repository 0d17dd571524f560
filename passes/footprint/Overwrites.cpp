#include "passes/footprint/Overwrites.h"

#include "passes/limits/Limits.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace umguard::footprint {
namespace {

using BlockSet = SmallPtrSet<const BasicBlock *, 4>;

/// The stores to one part of each element.
struct Field {
  std::int64_t Size = 0;
  BlockSet Blocks;
};

class Prover {
public:
  explicit Prover(Indexing &Index) : Index(Index), Symbols(Index.Symbols) {}

  std::optional<LaunchRange> run(ArrayRef<const Access *> Stores) {
    const Polynomial Offset = Index.valueOf(Stores.front()->Address);
    findElementIndex(Offset);
    const Polynomial Varying = Symbols.varyingPart(Offset);
    const std::int64_t Stride =
        Varying.dividedBy(Element).constant().value_or(0);
    if (Stride <= 0 || !groupByField(Stores, Offset) || !fieldsFill(Stride))
      return std::nullopt;
    findGuards(Stores);
    if (!End || !all_of(Fields, [&](const auto &Entry) {
          return alwaysStores(Entry.second.Blocks);
        }))
      return std::nullopt;
    const Polynomial Base = Offset - Varying + Fields.begin()->first;
    const Polynomial From = Base + Stride * Begin;
    const Polynomial To = Base + Stride * *End;
    if (!From.isKnown() || !To.isKnown())
      return std::nullopt;
    return LaunchRange{Symbols.toLaunchExpr(From), Symbols.toLaunchExpr(To)};
  }

private:
  /// Sets `Element` to an index that takes each value from 0 up to `End`.
  void findElementIndex(const Polynomial &Offset) {
    const Polynomial BlockSize = Symbols.get({SymbolInfo::BlockDim});
    Threads = Symbols.get({SymbolInfo::GridDim}) * BlockSize;
    Element = Symbols.get({SymbolInfo::BlockIndex}) * BlockSize +
              Symbols.get({SymbolInfo::ThreadIndex});
    const std::optional<Symbol> Leading = Symbols.leadingSymbol(Offset);
    if (Leading && Symbols[*Leading].Is == SymbolInfo::Iteration) {
      Header = cast<BasicBlock>(Symbols[*Leading].Source);
      Element = Element + Threads * Polynomial::of(*Leading);
    }
  }

  bool groupByField(ArrayRef<const Access *> Stores, const Polynomial &Offset) {
    return all_of(Stores, [&](const Access *A) {
      const auto At = (Index.valueOf(A->Address) - Offset).constant();
      const auto Size = Index.valueOf(A->Size).constant();
      if (!At || !Size)
        return false;
      Field &Part = Fields.try_emplace(*At, Field{*Size, {}}).first->second;
      Part.Blocks.insert(A->At->getParent());
      return Part.Size == *Size;
    });
  }

  bool fieldsFill(std::int64_t Stride) const {
    Polynomial Next = Fields.begin()->first;
    for (const auto &[At, Part] : Fields) {
      if (Next != At)
        return false;
      Next = Next + Part.Size;
    }
    return Next - Fields.begin()->first == Stride;
  }

  /// Narrows `Begin` and `End` by the tests that all the stores are under.
  void findGuards(ArrayRef<const Access *> Stores) {
    const BasicBlock *Common = Stores.front()->At->getParent();
    for (const Access *A : Stores)
      Common = Index.Dominators.findNearestCommonDominator(Common,
                                                           A->At->getParent());
    for (const Condition &C : Index.conditionsAt(*Common)) {
      // A test that gives one fact is equivalent to it.
      const std::vector<Polynomial> Facts = Index.factsOf(C);
      if (Facts.size() != 1)
        continue;
      if (const Polynomial Last = Facts[0] + Element; Symbols.isUniform(Last))
        narrowEnd(Last + 1);
      // A loop might stop at an element that it skips.
      else if (!Header && Symbols.isUniform(Element - Facts[0]))
        Begin = Symbols.max(Begin, Element - Facts[0]);
      else
        continue;
      Guards.push_back(C);
    }
    if (!Header)
      narrowEnd(Threads);
  }

  void narrowEnd(const Polynomial &Limit) {
    End = End ? Symbols.min(*End, Limit) : Limit;
  }

  /// Whether `C` is met for every element in the range.
  bool isImplied(Condition C, unsigned Depth = 0) const {
    const std::optional<Compound> Whole = split(C);
    if (!Whole || Depth > most(Limit::TestDepth))
      return is_contained(Guards, C);
    auto Implied = [&](Condition Part) { return isImplied(Part, Depth + 1); };
    return Whole->NeedsAll ? all_of(Whole->Parts, Implied)
                           : any_of(Whole->Parts, Implied);
  }

  /// Whether no element in the range takes that side of the block's branch.
  bool isExcluded(const BasicBlock &Block, unsigned Side) const {
    const Value *Test = branchTest(Block);
    return Test && isImplied({Test, Side != 0});
  }

  /// Whether a thread with an element in the range gets from the end of `From`
  /// to one of `Goals`, without ending or entering `Forbidden`. A loop on the
  /// way is taken to finish, since the launch does.
  bool mustReach(const BasicBlock *From, const BlockSet &Goals,
                 const BasicBlock *Forbidden) const {
    SmallVector<const BasicBlock *> Work{From};
    BlockSet Seen;
    while (!Work.empty()) {
      const BasicBlock *Block = Work.pop_back_val();
      const Instruction *Branch = Block->getTerminator();
      if (Branch->getNumSuccessors() == 0)
        return false;
      for (unsigned Side = 0; Side < Branch->getNumSuccessors(); ++Side) {
        const BasicBlock *Next = Branch->getSuccessor(Side);
        if (isExcluded(*Block, Side) || Goals.contains(Next))
          continue;
        if (Next == Forbidden)
          return false;
        if (Seen.insert(Next).second)
          Work.push_back(Next);
      }
    }
    return true;
  }

  bool alwaysStores(const BlockSet &Stores) const {
    const BasicBlock *Entry = Index.Dominators.getRoot();
    if (!Header)
      return Stores.contains(Entry) || mustReach(Entry, Stores, nullptr);
    // Each iteration must store, and must go on to the next.
    const Loop &L = *Index.Loops.getLoopFor(Header);
    for (const BasicBlock *Block : L.blocks())
      for (unsigned Side = 0; Side < succ_size(Block); ++Side)
        if (!L.contains(Block->getTerminator()->getSuccessor(Side)) &&
            !isExcluded(*Block, Side))
          return false;
    return mustReach(Entry, {Header}, nullptr) &&
           (Stores.contains(Header) || mustReach(Header, Stores, Header));
  }

  Indexing &Index;
  SymbolTable &Symbols;
  Polynomial Threads, Element, Begin;
  std::optional<Polynomial> End;
  /// Of the grid-stride loop, if there is one.
  const BasicBlock *Header = nullptr;
  std::map<std::int64_t, Field> Fields;
  std::vector<Condition> Guards;
};

} // namespace

std::optional<LaunchRange> overwrittenRange(ArrayRef<const Access *> Accesses,
                                            Indexing &Index) {
  // Inline PTX may be predicated, and a pointer with two targets writes one.
  auto IsPlainStore = [&](const Access *A) {
    return !A->Reads && isa<StoreInst, MemIntrinsic>(A->At) &&
           Index.Pointers.targets(A->Address).size() == 1;
  };
  if (Accesses.size() > most(Limit::Overwrites) ||
      !all_of(Accesses, IsPlainStore))
    return std::nullopt;
  for (const BasicBlock &Block : *Accesses.front()->At->getFunction())
    if (any_of(Block, mayExitThread))
      return std::nullopt;
  return Prover(Index).run(Accesses);
}

} // namespace umguard::footprint
