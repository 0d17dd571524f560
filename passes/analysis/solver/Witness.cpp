#include "passes/analysis/solver/Witness.h"

#include "passes/analysis/domain/Integers.h"
#include "passes/analysis/solver/Operations.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <functional>
#include <random>
#include <utility>

namespace umguard {
namespace {

class LocalSearch {
public:
  LocalSearch(const ValueTable &Values, const Question &Asked,
              llvm::DenseMap<SymbolId, std::int64_t> &Guesses)
      : Values(Values), Asked(Asked), Guesses(Guesses) {}

  WitnessSearch run(std::uint64_t MostSteps) {
    std::size_t Left = failing(Asked.Constraints).size();
    while (Left > 0 && Steps < MostSteps) {
      Replaced.clear();
      mend(Asked.Constraints);
      // A change for the worse is seldom kept, but may be the only way on.
      if (failing(Asked.Constraints).size() > Left && below(16) != 0)
        for (const auto &[Symbol, Old] : std::exchange(Replaced, {}))
          guess(Symbol, Old);
      Left = failing(Asked.Constraints).size();
    }
    return {Left == 0, Steps};
  }

private:
  /// Absent if the guesses do not lead to it, as when it would divide by 0.
  using Number = std::optional<std::int64_t>;
  /// What a number should become, and one number that is likely to do.
  struct Goal {
    llvm::function_ref<bool(std::int64_t)> Accepts;
    std::int64_t Near;
  };
  /// How a symbol follows from up to two values.
  struct Recipe {
    Value A, B;
    std::function<Number(std::int64_t, std::int64_t)> Apply;
    /// A value of one operand that gives about the result, with the other.
    std::function<std::int64_t(bool OfA, std::int64_t Result, std::int64_t)>
        Invert;
  };

  /// The standard fixes this engine's numbers, and not those of a distribution.
  std::size_t below(std::size_t Count) { return Random() % Count; }

  static std::int64_t nearest(const Range &In, std::int64_t To) {
    std::int64_t Near = In.empty() ? To : std::clamp(To, In.low(), In.high());
    while (Near < In.high() && !In.contains(Near))
      ++Near;
    return Near;
  }

  /// The values that `S` may take: its ordinary ones, unless the question
  /// asks for another.
  Range domainOf(SymbolId S) const {
    const Range Ordinary = Values.presumed(S);
    return Ordinary.full() || Asked.seeksOther(Values, S, Ordinary)
               ? Values.info(S).Bounds
               : Values.info(S).Bounds.intersect(Ordinary);
  }

  Recipe recipeOf(const Definition &Operation) const {
    return {Operation.A,
            Operation.Opcode == Definition::UnlessExtreme ? Value()
                                                          : Operation.B,
            [&Operation](std::int64_t A, std::int64_t B) -> Number {
              const Number Result = applyOperation(Operation, A, B);
              const Value &Form = Operation.Result;
              if (!Result || Form == Value::symbol(Form.Symbol))
                return Result;
              return Range::exactly(*Result)
                  .preimage(Form.Scale, Form.Offset)
                  .single();
            },
            std::bind_front(invertOperation, std::cref(Operation))};
  }

  /// Absent for an input or a selector.
  std::optional<Recipe> recipeOf(SymbolId S) const {
    if (!Asked.Explained.contains(S))
      return std::nullopt;
    if (const Definition *Operation = Values.definitionOf(S))
      return canApply(*Operation) || Asked.HasUnknownFunction
                 ? std::optional(recipeOf(*Operation))
                 : std::nullopt;
    const SymbolInfo &Info = Values.info(S);
    const Value A = Value::symbol(Info.A);
    switch (Info.Is) {
    case SymbolInfo::Linear:
      return Recipe{A, Value::symbol(Info.B),
                    [&Info](std::int64_t X, std::int64_t Y) {
                      return sumOf(sumOf(0, Info.First, X), Info.Second, Y);
                    },
                    [&Info](bool OfA, std::int64_t Sum, std::int64_t Other) {
                      return sumOf(Sum, OfA ? -Info.Second : -Info.First, Other)
                                 .value_or(0) /
                             (OfA ? Info.First : Info.Second);
                    }};
    case SymbolInfo::Test:
      return Recipe{A,
                    {},
                    [&Info](std::int64_t X, std::int64_t) -> Number {
                      return Info.First <= X && X <= Info.Second;
                    },
                    [&Info](bool, std::int64_t Truth, std::int64_t) {
                      return wrappingAdd(Info.Second, 1, !Truth);
                    }};
    case SymbolInfo::Quotient:
    case SymbolInfo::Remainder: {
      const bool Divides = Info.Is == SymbolInfo::Quotient;
      return Recipe{{Value::Affine, 1, 0, Info.A, Info.First},
                    Value::constant(Info.Second),
                    [Divides](std::int64_t X, std::int64_t Y) -> Number {
                      return Divides ? X / Y : X % Y;
                    },
                    [Divides](bool, std::int64_t Result, std::int64_t Y) {
                      return wrappingAdd(0, Result, Divides ? Y : 1);
                    }};
    }
    case SymbolInfo::Opaque:
    case SymbolInfo::Selector:
      break;
    }
    return std::nullopt;
  }

  /// `A + Factor * B`, unless that overflows.
  static Number sumOf(Number A, std::int64_t Factor, Number B) {
    std::int64_t Result = 0;
    if (!A || !B || llvm::MulOverflow(Factor, *B, Result) ||
        llvm::AddOverflow(*A, Result, Result) || Result == Range::Min)
      return std::nullopt;
    return Result;
  }

  bool isGuarded(SymbolId S) const {
    return Values.info(S).Is == SymbolInfo::Selector &&
           Asked.Explained.contains(S);
  }

  std::int64_t &guessFor(SymbolId S) {
    const auto [Known, IsNew] = Guesses.try_emplace(S);
    if (IsNew)
      Known->second = nearest(domainOf(S), 1);
    return Known->second;
  }

  /// Drops what was computed from `S`.
  void invalidate(SymbolId S) {
    for (llvm::SmallVector<SymbolId> Stale{S}; !Stale.empty();) {
      const SymbolId Next = Stale.pop_back_val();
      if (Computed.erase(Next))
        Stale.append(std::exchange(Users[Next], {}));
    }
  }

  void guess(SymbolId S, std::int64_t New) {
    Replaced.emplace_back(S, std::exchange(guessFor(S), New));
    invalidate(S);
  }

  bool holds(const Constraint &C) {
    const Number Now = valueOf(C.Symbol);
    return Now && C.Allowed.contains(*Now);
  }

  /// The guess for a selector is the index that is tried first.
  Number indexOf(SymbolId Selector) {
    const std::size_t Count = Values.guards(Selector).size();
    const std::size_t First = guessFor(Selector);
    for (std::size_t Next = First; Next < First + Count; ++Next)
      if (llvm::all_of(Values.wholeGuard(Selector, Next % Count),
                       [&](const Constraint &C) { return holds(C); }))
        return Next % Count;
    return std::nullopt;
  }

  Number valueOf(SymbolId S) {
    ++Steps;
    if (Computing && !llvm::is_contained(Users[S], Computing))
      Users[S].push_back(Computing);
    if (const auto [Known, IsNew] = Computed.try_emplace(S); !IsNew)
      return Known->second;
    const llvm::SaveAndRestore Inner(Computing, S);
    Number Result;
    if (isGuarded(S))
      Result = indexOf(S);
    else if (const std::optional<Recipe> How = recipeOf(S); !How)
      Result = guessFor(S);
    else if (const Number A = valueOf(How->A), B = valueOf(How->B); A && B)
      Result = How->Apply(*A, *B);
    return Computed[S] =
               Result && domainOf(S).contains(*Result) ? Result : std::nullopt;
  }

  /// Of an address only the offset counts, and what is no number counts as 0.
  Number valueOf(const Value &V) {
    if (V.Is == Value::Choice) {
      const Number Index = valueOf(V.Symbol);
      return Index ? valueOf(Values.alternatives(V)[*Index]) : std::nullopt;
    }
    if (V.Is != Value::Affine)
      return 0;
    return V.Symbol ? sumOf(V.Offset, V.Scale, valueOf(V.Symbol)) : V.Offset;
  }

  llvm::SmallVector<const Constraint *> failing(const Guard &All) {
    llvm::SmallVector<const Constraint *> Failing;
    for (const Constraint &C : All)
      if (!holds(C))
        Failing.push_back(&C);
    return Failing;
  }

  /// Makes one change for one of the constraints that fail, if any does.
  void mend(const Guard &All) {
    const auto Failing = failing(All);
    if (Failing.empty())
      return;
    const auto &[Symbol, Allowed] = *Failing[below(Failing.size())];
    const Range &Within = Allowed;
    steer(Symbol, {[&](std::int64_t N) { return Within.contains(N); },
                   nearest(Within, valueOf(Symbol).value_or(1))});
  }

  void steerInput(SymbolId S, Goal Wanted) {
    const Range Domain = domainOf(S);
    const std::int64_t Now = guessFor(S);
    llvm::SmallVector<std::int64_t, 32> Tried{
        0, 1, 2, 3, 4, 8, 32, 100, 256, 1024, 65536, 1 << 20};
    // Twice and half a floating-point number have the next exponents.
    for (const std::int64_t Step : {0LL, 1LL, 1LL << 23, 1LL << 52})
      if (Step <= 1 || (Asked.HasFloats && Wanted.Near / Step != 0))
        Tried.append({wrappingAdd(Wanted.Near, 1, Step),
                      wrappingAdd(Wanted.Near, -1, Step)});
    Tried.append({wrappingAdd(0, 2, Now), Now / 2, wrappingAdd(Now, 1, 1)});
    for (std::int64_t &One : Tried)
      One = nearest(Domain, One);
    auto *const End =
        std::stable_partition(Tried.begin(), Tried.end(), Wanted.Accepts);
    guess(S, Tried[below(End == Tried.begin() ? Tried.size()
                                              : End - Tried.begin())]);
  }

  void steerSelector(SymbolId S, Goal Wanted) {
    llvm::SmallVector<std::int64_t> Indices;
    for (std::int64_t I = 0; I < std::ssize(Values.guards(S)); ++I)
      if (Wanted.Accepts(I))
        Indices.push_back(I);
    if (Indices.empty())
      return;
    // A long guard takes many changes, so the choice mostly stays.
    if (!llvm::is_contained(Indices, guessFor(S)) || below(8) == 0)
      guess(S, Indices[below(Indices.size())]);
    mend(Values.wholeGuard(S, guessFor(S)));
  }

  void steer(SymbolId S, Goal Wanted) {
    ++Steps;
    if (isGuarded(S))
      return steerSelector(S, Wanted);
    const std::optional<Recipe> How = recipeOf(S);
    if (!How)
      return steerInput(S, Wanted);
    const Number A = valueOf(How->A);
    const Number B = valueOf(How->B);
    const bool OfA =
        !A || (B && How->A.Symbol && (!How->B.Symbol || below(2) == 0));
    const std::int64_t Other = (OfA ? B : A).value_or(1);
    const Range Domain = domainOf(S);
    auto Accepts = [&](std::int64_t N) {
      const Number Result = OfA ? How->Apply(N, Other) : How->Apply(Other, N);
      return Result && Domain.contains(*Result) && Wanted.Accepts(*Result);
    };
    steer(OfA ? How->A : How->B,
          {Accepts, How->Invert(OfA, nearest(Domain, Wanted.Near), Other)});
  }

  void steer(const Value &V, Goal Wanted) {
    if (V.Is == Value::Affine && V.Symbol)
      return steer(V.Symbol,
                   {[&](std::int64_t N) {
                      const Number Result = sumOf(V.Offset, V.Scale, N);
                      return Result && Wanted.Accepts(*Result);
                    },
                    sumOf(Wanted.Near, -1, V.Offset).value_or(0) / V.Scale});
    if (V.Is != Value::Choice)
      return;
    const llvm::ArrayRef<Value> All = Values.alternatives(V);
    const Number Index = valueOf(V.Symbol);
    if (Index && All[*Index].Symbol && below(4) != 0)
      return steer(All[*Index], Wanted);
    steer(V.Symbol, {[&](std::int64_t I) {
                       return I != Index && I >= 0 && I < std::ssize(All) &&
                              (All[I].Symbol || Wanted.Accepts(All[I].Offset));
                     },
                     0});
  }

  const ValueTable &Values;
  const Question &Asked;
  llvm::DenseMap<SymbolId, std::int64_t> &Guesses;
  /// Those that the latest change has replaced.
  std::vector<std::pair<SymbolId, std::int64_t>> Replaced;
  /// What follows from the guesses, and which of those read each symbol.
  llvm::DenseMap<SymbolId, Number> Computed;
  llvm::DenseMap<SymbolId, llvm::SmallVector<SymbolId, 2>> Users;
  SymbolId Computing = 0;
  std::uint64_t Steps = 0;
  std::minstd_rand Random;
};

} // namespace

WitnessSearch findWitness(const ValueTable &Values, const Question &Asked,
                          llvm::DenseMap<SymbolId, std::int64_t> &Guesses,
                          std::uint64_t MostSteps) {
  return LocalSearch(Values, Asked, Guesses).run(MostSteps);
}

} // namespace umguard
