#include "passes/footprint/Bounds.h"

#include "passes/limits/Limits.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace umguard::footprint {
namespace {} // namespace

const Bounds::Context &Bounds::contextAt(const BasicBlock &Block) {
  // While it is being built, a context is valid but knows less.
  const auto [It, New] = Contexts.try_emplace(&Block);
  if (New)
    for (const Condition &C : Index.conditionsAt(Block))
      assume(It->second, C);
  return It->second;
}

void Bounds::assume(Context &Known, Condition C) {
  for (const Polynomial &Fact : Index.factsOf(C)) {
    // `column < width` also shows that `width` is positive.
    for (const Polynomial &Consequence : upper(Fact, Known))
      assumeUniform(Known, Consequence);
    if (Symbols.leadingSymbol(Fact))
      Known.Facts.push_back(Fact);
  }
}

void Bounds::assumeUniform(Context &Known, const Polynomial &Fact) {
  if (follows(Fact, Known))
    return;
  Known.UniformFacts.push_back(Fact);
  for (const auto &[Product, Coefficient] : Fact.terms())
    if (Product.size() == 1 && Coefficient > 0 &&
        Symbols.isNonNegative(Coefficient * Polynomial::of(Product[0]) - Fact,
                              Known.NonNegative))
      Known.NonNegative.push_back(Product[0]);
}

bool Bounds::follows(const Polynomial &Uniform, const Context &Known) const {
  // Dropping a common factor lets a fact on elements serve for bytes.
  const Polynomial P =
      Uniform.dividedBy(std::max<std::int64_t>(Uniform.content(), 1));
  return Symbols.isNonNegative(P, Known.NonNegative) ||
         any_of(Known.UniformFacts, [&](const Polynomial &Fact) {
           return Symbols.isNonNegative(P - Fact, Known.NonNegative) ||
                  Symbols.isNonNegative(P.dividedBy(Fact), Known.NonNegative);
         });
}

bool Bounds::isNonNegative(const Polynomial &P, const Context &Known) {
  if (follows(P, Known))
    return true;
  return !Symbols.isUniform(P) &&
         any_of(upper(-P, Known), [&](const Polynomial &Limit) {
           return follows(-Limit, Known);
         });
}

Bounds::Limits Bounds::upper(const Polynomial &P, const Context &Known) {
  if (!P.isKnown())
    return {};
  const std::optional<Symbol> Leading = Symbols.leadingSymbol(P);
  if (!Leading)
    return {P};
  if (QueryFuel == 0 || TotalFuel == 0 || Depth > most(Limit::BoundDepth))
    return {};
  --QueryFuel;
  --TotalFuel;
  ++Depth;
  Limits Found = eliminate(P, *Leading, Known);
  if (Found.empty())
    Found = splitBySign(P, Known);
  --Depth;

  Limits Best;
  for (const Polynomial &New : Found) {
    if (any_of(Best, [&](const Polynomial &Old) {
          return follows(New - Old, Known);
        }))
      continue;
    erase_if(Best,
             [&](const Polynomial &Old) { return follows(Old - New, Known); });
    if (Best.size() < most(Limit::BoundOperands))
      Best.push_back(New);
  }
  return Best;
}

Bounds::Limits Bounds::eliminate(const Polynomial &P, Symbol S,
                                 const Context &Known) {
  const Polynomial Slope = P.coefficientOf(S);
  Limits Found;
  for (const Polynomial &Fact : reverse(Known.Facts)) {
    if (Symbols.leadingSymbol(Fact) != S)
      continue;
    const Polynomial Scale = -Slope.dividedBy(Fact.coefficientOf(S));
    if (isNonNegative(Scale, Known))
      append_range(Found, upper(P + Scale * Fact, Known));
  }
  for (const int Sign : {1, -1})
    if (isNonNegative(Sign * Slope, Known))
      for (const Polynomial &Limit : symbolLimits(S, Sign, Known))
        append_range(
            Found,
            upper(P + Slope * (Sign * Limit - Polynomial::of(S)), Known));
  return Found;
}

/// Writes a stride `S` of unknown sign as `max(S, 0) - max(-S, 0)`.
Bounds::Limits Bounds::splitBySign(const Polynomial &P, const Context &Known) {
  const Polynomial Varying = Symbols.varyingPart(P);
  for (const auto &[Product, Coefficient] : Varying.terms())
    for (const Symbol S : Product) {
      const Polynomial Stride = Polynomial::of(S);
      if (Symbols.varies(S) || follows(Stride, Known))
        continue;
      const Polynomial Count = Varying.coefficientOf(S);
      const Polynomial Backwards =
          Symbols.max(-Stride, 0) * tightest(-Count, Known);
      return upper(P + (Symbols.max(Stride, 0) - Stride) * Count + Backwards,
                   Known);
    }
  return {};
}

Polynomial Bounds::tightest(const Polynomial &P, const Context &Known) {
  const Limits All = upper(P, Known);
  if (All.empty())
    return Polynomial::unknown();
  Polynomial Least = All.front();
  for (const Polynomial &Limit : drop_begin(All))
    Least = Symbols.min(Least, Limit);
  return Least;
}

/// The greater of two limits. A lower bound is kept as the `min` that it is.
Polynomial Bounds::worstOf(const Polynomial &A, const Polynomial &B, int Sign) {
  return Sign > 0 ? Symbols.max(A, B) : -Symbols.min(-A, -B);
}

Bounds::Limits Bounds::symbolLimits(Symbol S, int Sign, const Context &Known) {
  const SymbolInfo &Info = Symbols[S];
  if (Info.Is != SymbolInfo::Opaque) {
    if (Sign < 0)
      return {0};
    if (Info.Is == SymbolInfo::Iteration)
      return {};
    const bool InBlock = Info.Is == SymbolInfo::ThreadIndex;
    return {Symbols.get({InBlock ? SymbolInfo::BlockDim : SymbolInfo::GridDim,
                         Info.Value}) -
            1};
  }
  if (const std::optional<Extremum> E = asExtremum(Info.Source))
    return extremumLimits(*E, Sign, Known);
  if (const auto *Phi = dyn_cast<PHINode>(Info.Source))
    return {phiLimit(*Phi, Sign)};
  if (const auto *Choice = dyn_cast<SelectInst>(Info.Source)) {
    auto Arm = [&](const Value *V, bool Holds) {
      Context Inner = Known;
      assume(Inner, {Choice->getCondition(), Holds});
      return tightest(Sign * Index.valueOf(V), Inner);
    };
    const Polynomial First = Arm(Choice->getTrueValue(), true);
    return {worstOf(First, Arm(Choice->getFalseValue(), false), Sign)};
  }
  const auto *I = dyn_cast<Instruction>(Info.Source);
  return I ? operatorLimits(*I, Sign, Known) : Limits();
}

Bounds::Limits Bounds::extremumLimits(const Extremum &E, int Sign,
                                      const Context &Known) {
  const bool EachIsLimit = E.IsMin == (Sign > 0);
  Limits Operands;
  for (const Value *V : {E.A, E.B}) {
    const Polynomial P = Index.valueOf(V);
    if (!(E.IsUnsigned || V->getType()->isPointerTy()) ||
        (V->getType()->isIntegerTy() && !Index.mayWrap(P)))
      Operands.push_back(Sign * P);
  }
  if (EachIsLimit)
    return Operands;
  if (Operands.size() < 2)
    return Sign < 0 && E.A->getType()->isIntegerTy() ? Limits{0} : Limits();
  const Polynomial First = tightest(Operands[0], Known);
  return {worstOf(First, tightest(Operands[1], Known), Sign)};
}

Bounds::Limits Bounds::operatorLimits(const Instruction &I, int Sign,
                                      const Context &Known) {
  auto FromZeroTo = [&](const Polynomial &Top) {
    return Limits{Sign > 0 ? Top : 0};
  };
  auto Operand = [&](unsigned N) { return Index.valueOf(I.getOperand(N)); };
  switch (I.getOpcode()) {
  case Instruction::ZExt:
    if (const unsigned Bits = I.getOperand(0)->getType()->getScalarSizeInBits();
        Bits < 32)
      return FromZeroTo((std::int64_t{1} << Bits) - 1);
    return {};
  case Instruction::And:
    for (const unsigned N : {1U, 0U})
      if (isNonNegative(Operand(N), Known))
        return FromZeroTo(Operand(N));
    return {};
  case Instruction::SRem:
    if (Sign < 0 && !isNonNegative(Operand(0), Known))
      return {Operand(1) - 1};
    [[fallthrough]];
  case Instruction::URem:
    return FromZeroTo(Operand(1) - 1);
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::AShr:
  case Instruction::LShr:
    return quotientLimits(I, Sign, Known);
  default:
    return specialRegister(&I) == "laneid" ? FromZeroTo(31) : Limits();
  }
}

Bounds::Limits Bounds::quotientLimits(const Instruction &I, int Sign,
                                      const Context &Known) {
  const Polynomial Dividend = Index.valueOf(I.getOperand(0));
  const Polynomial Divisor = Index.secondOperand(I);
  // Otherwise a negative dividend does not round as `Div` does.
  const bool Truncates = I.getOpcode() == Instruction::SDiv ||
                         (I.getOpcode() == Instruction::AShr && Sign > 0);
  if (!Symbols.isUniform(Divisor) ||
      (!Truncates && !isNonNegative(Dividend, Known)))
    return {};
  Limits Result = upper(Sign * Dividend, Known);
  for (Polynomial &Limit : Result)
    Limit = Sign * Symbols.divide(Sign * Limit, Divisor);
  return Result;
}

Polynomial Bounds::phiLimit(const PHINode &Phi, int Sign) {
  // Until it is known, a phi that feeds itself finds no limit on itself.
  const auto [It, New] =
      PhiLimits.try_emplace({&Phi, Sign}, Polynomial::unknown());
  if (!New)
    return It->second;
  std::optional<Polynomial> Worst;
  for (const Use &Incoming : Phi.incoming_values()) {
    const BasicBlock &From = *Phi.getIncomingBlock(Incoming);
    const Instruction *Branch = From.getTerminator();
    Context Known = contextAt(From);
    if (const Value *Test = branchTest(From);
        Test && Branch->getSuccessor(0) != Branch->getSuccessor(1))
      assume(Known, {Test, Branch->getSuccessor(0) == Phi.getParent()});
    const Polynomial Limit = tightest(Sign * Index.valueOf(Incoming), Known);
    if (!Limit.isKnown())
      return Limit;
    Worst = Worst ? worstOf(*Worst, Limit, Sign) : Limit;
  }
  return It->second = Worst.value_or(Polynomial::unknown());
}

/// Whether `Wide` bounds the access `Narrow` whenever that happens.
bool Bounds::covers(const Limits &Wide, const AccessLimits &Narrow) const {
  return all_of(Wide, [&](const Polynomial &Outer) {
    return any_of(Narrow.Upper, [&](const Polynomial &Inner) {
      return follows(Outer - Inner, *Narrow.Known);
    });
  });
}

/// The end of the accesses if `Sign` is 1, or their beginning if it is -1.
Polynomial Bounds::edgeOf(ArrayRef<const Access *> Accesses, int Sign) {
  std::vector<AccessLimits> All;
  std::vector<AccessLimits> Outermost;
  auto IsCovered = [&](const AccessLimits &Narrow) {
    return any_of(Outermost, [&](const AccessLimits &Wide) {
      return covers(Wide.Upper, Narrow);
    });
  };
  for (const Access *A : Accesses) {
    QueryFuel = most(Limit::BoundFuel);
    const Context &Known = contextAt(*A->At->getParent());
    QueryFuel = most(Limit::BoundFuel);
    const Polynomial Start = Index.valueOf(A->Address);
    const AccessLimits &New = All.emplace_back(AccessLimits{
        upper(Sign > 0 ? Start + Index.valueOf(A->Size) : -Start, Known),
        &Known});
    if (New.Upper.empty() || Outermost.size() > most(Limit::DistinctAccesses))
      return Polynomial::unknown();
    if (IsCovered(New))
      continue;
    erase_if(Outermost,
             [&](const AccessLimits &Old) { return covers(New.Upper, Old); });
    Outermost.push_back(New);
  }
  // Covering is not transitive, as each access brings its own assumptions.
  for (const AccessLimits &Each : All)
    if (!IsCovered(Each) && Outermost.size() <= most(Limit::DistinctAccesses))
      Outermost.push_back(Each);
  if (Outermost.size() > most(Limit::DistinctAccesses))
    return Polynomial::unknown();

  std::optional<Polynomial> Edge;
  for (const AccessLimits &Each : Outermost) {
    Polynomial Best = Each.Upper.front();
    for (const Polynomial &Limit : drop_begin(Each.Upper))
      Best = -worstOf(-Best, -Limit, -Sign);
    Edge = Edge ? worstOf(*Edge, Best, Sign) : Best;
  }
  return Sign * Edge.value_or(Polynomial::unknown());
}

std::optional<LaunchRange> Bounds::rangeOf(ArrayRef<const Access *> Accesses) {
  if (any_of(Accesses, [](const Access *A) {
        return !A->Size || !A->Address->getType()->isPointerTy();
      }))
    return std::nullopt;
  const Polynomial End = edgeOf(Accesses, 1);
  const Polynomial Begin = End.isKnown() ? edgeOf(Accesses, -1) : End;
  if (!Begin.isKnown())
    return std::nullopt;
  return LaunchRange{Symbols.toLaunchExpr(Begin), Symbols.toLaunchExpr(End)};
}

} // namespace umguard::footprint
