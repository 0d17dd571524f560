// The part of Indexing.h that turns a kernel's tests into facts.

#include "passes/footprint/Indexing.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace umguard::footprint {

void addLeaves(Condition C, std::vector<Condition> &Leaves) {
  SmallVector<Condition> Work{C};
  for (std::size_t Step = 0;
       Step < 2 * most(Limit::Conditions) && !Work.empty(); ++Step) {
    const Condition Next = Work.pop_back_val();
    const std::optional<Compound> Whole = split(Next);
    if (!Whole)
      Leaves.push_back(Next);
    else if (Whole->NeedsAll)
      append_range(Work, Whole->Parts);
  }
}

const Value *branchTest(const BasicBlock &Block) {
  const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  return Branch && Branch->isConditional() ? Branch->getCondition() : nullptr;
}

std::optional<Compound> split(Condition C) {
  using namespace PatternMatch;
  // The matchers of LLVM 19 bind only mutable values.
  auto *Test = const_cast<Value *>(C.Test);
  Value *A = nullptr;
  Value *B = nullptr;
  if (match(Test, m_Not(m_Value(A))))
    return Compound{{{A, !C.Holds}}, true};
  if (match(Test, m_LogicalAnd(m_Value(A), m_Value(B))))
    return Compound{{{A, C.Holds}, {B, C.Holds}}, C.Holds};
  if (match(Test, m_LogicalOr(m_Value(A), m_Value(B))))
    return Compound{{{A, C.Holds}, {B, C.Holds}}, !C.Holds};
  return std::nullopt;
}

std::vector<Condition> Indexing::conditionsAt(const BasicBlock &Block) const {
  std::vector<Condition> Leaves;
  const DomTreeNode *Node = Dominators.getNode(&Block);
  for (unsigned Step = 0;
       Node && Node->getIDom() && Step < most(Limit::Dominators) &&
       Leaves.size() < most(Limit::Conditions);
       ++Step, Node = Node->getIDom()) {
    const BasicBlock *From = Node->getIDom()->getBlock();
    const Value *Test = branchTest(*From);
    for (unsigned Side = 0; Test && Side < 2; ++Side) {
      const BasicBlock *To = From->getTerminator()->getSuccessor(Side);
      if (Dominators.dominates(BasicBlockEdge(From, To), &Block))
        addLeaves({Test, Side == 0}, Leaves);
    }
  }
  std::ranges::reverse(Leaves);
  return Leaves;
}

bool Indexing::mayWrap(const Polynomial &P) const {
  if (const std::optional<std::int64_t> Constant = P.constant())
    return *Constant < 0;
  return !Symbols.isUniform(P) && !Symbols.isNonNegative(P) &&
         any_of(P.terms(), [](const auto &Term) { return Term.second < 0; });
}

/// The offsets of two pointers compare only within one region.
bool Indexing::areComparable(const Value *A, const Value *B) const {
  if (!A->getType()->isPointerTy())
    return isIndexType(A->getType());
  const ArrayRef<Target> First = Pointers.targets(A);
  const ArrayRef<Target> Second = Pointers.targets(B);
  return First.size() == 1 && Second.size() == 1 &&
         First.front().In == Second.front().In;
}

/// In `for (p = begin; p != end; ++p)`, the gap must shrink to 0 for the loop
/// to end, so inside it at least one step is left.
void Indexing::addFactOfLoopEnd(const ICmpInst &Test,
                                std::vector<Polynomial> &Facts) {
  const Polynomial Gap =
      valueOf(Test.getOperand(0)) - valueOf(Test.getOperand(1));
  const std::optional<Symbol> Counter = Symbols.leadingSymbol(Gap);
  if (!Counter || Symbols[*Counter].Is != SymbolInfo::Iteration)
    return;
  const Loop &L = *Loops.getLoopFor(cast<BasicBlock>(Symbols[*Counter].Source));
  const BasicBlock *Exit = L.getExitingBlock();
  const std::int64_t Step = Gap.coefficientOf(*Counter).constant().value_or(0);
  const unsigned SideIfUnequal = Test.getPredicate() == ICmpInst::ICMP_EQ;
  auto Changes = [&](Symbol S) { return S != *Counter && changesIn(L, S); };
  if (Step != 0 && Gap.termsWith(Changes) == 0 && Exit == L.getHeader() &&
      branchTest(*Exit) == &Test &&
      L.contains(Exit->getTerminator()->getSuccessor(SideIfUnequal)))
    Facts.push_back((Step > 0 ? -Gap : Gap) - std::abs(Step));
}

void Indexing::addFacts(const ICmpInst &Test, bool Holds,
                        std::vector<Polynomial> &Facts) {
  const Value *Left = Test.getOperand(0);
  const Value *Right = Test.getOperand(1);
  ICmpInst::Predicate Relation =
      Holds ? Test.getPredicate() : Test.getInversePredicate();
  if (!areComparable(Left, Right))
    return;
  if (Relation == ICmpInst::ICMP_NE) {
    addFactOfLoopEnd(Test, Facts);
    return;
  }
  if (ICmpInst::isGT(Relation) || ICmpInst::isGE(Relation)) {
    std::swap(Left, Right);
    Relation = ICmpInst::getSwappedPredicate(Relation);
  }
  const Polynomial A = valueOf(Left);
  const Polynomial B = valueOf(Right);
  const bool Strict = ICmpInst::isLT(Relation);
  const bool Unsigned =
      ICmpInst::isUnsigned(Relation) && Left->getType()->isIntegerTy();
  // A size can be trusted not to be negative, but an index that has failed an
  // unsigned test against one cannot.
  const bool IsSize = !Symbols.isUniform(A) && (Strict || Symbols.isUniform(B));
  if (Unsigned && (IsSize ? mayWrap(B) : !Symbols.isNonNegative(B)))
    return;
  Facts.push_back(B - A - (Strict ? 1 : 0));
  if (Relation == ICmpInst::ICMP_EQ)
    Facts.push_back(A - B);
  else if (Unsigned && !Symbols.isNonNegative(A))
    Facts.push_back(A);
}

std::vector<Polynomial> Indexing::factsOf(Condition C) {
  std::vector<Condition> Leaves;
  addLeaves(C, Leaves);
  std::vector<Polynomial> Facts;
  for (const Condition &Leaf : Leaves)
    if (const auto *Test = dyn_cast<ICmpInst>(Leaf.Test))
      addFacts(*Test, Leaf.Holds, Facts);
  return Facts;
}

} // namespace umguard::footprint
