#include "passes/analysis/solver/Questions.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Intrinsics.h"

namespace umguard {

using llvm::Instruction;

Digest Question::digest() const {
  return Digest(Explained.size(), IsExtreme, digestOf(Constraints));
}

bool Question::seeksOther(const ValueTable &Values, SymbolId S,
                          const Range &Ordinary) const {
  return llvm::any_of(Constraints, [&](const Constraint &C) {
    return C.Symbol == S && C.Allowed.intersect(Ordinary).empty() &&
           (C.Allowed.high() >= 0 || Values.isSigned(S));
  });
}

bool isKnownFunction(const Definition &Call) {
  namespace is = llvm::Intrinsic;
  return Call.OnFloats && llvm::is_contained<is::ID>(
                              {is::fabs, is::floor, is::ceil, is::trunc,
                               is::round, is::sqrt, is::minnum, is::maxnum},
                              Call.Detail);
}

static void noteOperation(const Definition &Operation, Question &In) {
  const unsigned Opcode = Operation.Opcode;
  In.HasBitOperations |=
      Instruction::isBitwiseLogicOp(Opcode) || Instruction::isShift(Opcode);
  In.HasProducts |=
      (Opcode == Instruction::Mul || Instruction::isIntDivRem(Opcode)) &&
      !Operation.B.isConstant();
  In.HasFloats |= Operation.OnFloats || Opcode == Instruction::SIToFP ||
                  Opcode == Instruction::UIToFP;
  In.HasExtremes |= Operation.OnFloats || Opcode == Definition::UnlessExtreme;
  In.HasRareFailure |= Opcode == Definition::UnlessExtreme &&
                       Operation.Detail == Definition::RareFailure;
  In.HasUnknownFunction |=
      Opcode == Instruction::FRem ||
      (Opcode == Instruction::Call && !isKnownFunction(Operation));
}

/// Whether more than one thing is asked of a number. A test such as `c != EOF`
/// asks next to nothing.
static bool asksSeveralThings(const ValueTable &Values, const Guard &All) {
  unsigned Tests = 0;
  for (const auto &[Symbol, Allowed] : All)
    if (Values.info(Symbol).Is == SymbolInfo::Selector)
      Tests += 2;
    else if (Allowed.low() != Range::Min || Allowed.high() != Range::Max ||
             Values.definitionOf(Symbol))
      ++Tests;
  return Tests > 1;
}

static llvm::SmallVector<SymbolId, 4> operandsInUse(const ValueTable &Values,
                                                    SymbolId S, bool Extreme) {
  const Definition *Operation = Values.definitionOf(S);
  if (!Operation || Operation->Opcode != Definition::UnlessExtreme)
    return Values.operandsOf(S);
  return Values.symbolsOf(Extreme ? Operation->B : Operation->A);
}

std::vector<Question> splitIntoQuestions(const ValueTable &Values,
                                         llvm::ArrayRef<Constraint> All,
                                         Limit Depth, bool Extreme) {
  // Breadth first from the latest constraints, so that what the limit cuts off
  // is old and far away.
  std::vector<SymbolId> Symbols;
  llvm::DenseMap<SymbolId, unsigned> Numbers;
  llvm::IntEqClasses Parts;
  auto NumberOf = [&](SymbolId S) {
    const auto [Known, IsNew] = Numbers.try_emplace(S, Symbols.size());
    if (IsNew) {
      Symbols.push_back(S);
      Parts.grow(Symbols.size());
    }
    return Known->second;
  };
  for (const Constraint &C : llvm::reverse(All))
    NumberOf(C.Symbol);
  std::vector<SymbolId> Explained, LeftOut;
  for (unsigned Next = 0; Next < Symbols.size(); ++Next) {
    if (Explained.size() == most(Depth)) {
      if (Values.info(Symbols[Next]).Is != SymbolInfo::Opaque ||
          Values.definitionOf(Symbols[Next]))
        LeftOut.push_back(Symbols[Next]);
      continue;
    }
    const auto Operands = operandsInUse(Values, Symbols[Next], Extreme);
    if (Operands.empty() && !Values.definitionOf(Symbols[Next]))
      continue;
    Explained.push_back(Symbols[Next]);
    for (SymbolId Operand : Operands)
      Parts.join(Next, NumberOf(Operand));
  }
  Parts.compress();

  std::vector<Question> Questions(Parts.getNumClasses());
  for (const Constraint &C : All)
    Questions[Parts[Numbers[C.Symbol]]].Constraints.push_back(C);
  for (SymbolId S : Explained) {
    Question &Part = Questions[Parts[Numbers[S]]];
    Part.Explained.insert(S);
    if (const Definition *Operation = Values.definitionOf(S))
      noteOperation(*Operation, Part);
  }
  if (!LeftOut.empty())
    Values.budget().pass(Depth);
  for (SymbolId S : LeftOut)
    Questions[Parts[Numbers[S]]].IsCut = true;
  std::erase_if(Questions, [](const Question &Part) {
    return Part.Explained.empty() && Part.Constraints.size() == 1 &&
           !Part.IsCut;
  });
  for (Question &Part : Questions) {
    Part.HasUnknownFunction &= asksSeveralThings(Values, Part.Constraints);
    Part.IsExtreme = Extreme;
  }
  return Questions;
}

} // namespace umguard
