#include "passes/analysis/domain/Lifetime.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Instruction.h"

namespace umguard {

/// Whether `V` is a choice among the rows of a table, as `buffers[i]` is.
static bool isChosenByIndex(const ValueTable &Values, const Value &V) {
  return V.Is == Value::Choice && !Values.info(V.Symbol).Trust.must() &&
         !Values.guards(V.Symbol).empty() &&
         Values.info(Values.guards(V.Symbol)[0][0].Symbol).Is !=
             SymbolInfo::Selector;
}

/// The choice that a number of many cases stands for, or else `V`.
static Value casesOf(const ValueTable &Values, const Value &V) {
  const Definition *Source =
      V.Is == Value::Affine ? Values.definitionOf(V.Symbol) : nullptr;
  return Source && Source->Opcode == llvm::Instruction::PHI ? Source->A : V;
}

static bool isExactCase(const ValueTable &Values, SymbolId Selector,
                        std::int64_t Index) {
  const llvm::ArrayRef<Guard> Guards = Values.guards(Selector);
  return Values.info(Selector).Trust.must() ||
         (!Guards.empty() &&
          llvm::all_of(Guards[Index], [&](const Constraint &C) {
            return Values.info(C.Symbol).Is != SymbolInfo::Selector ||
                   isExactCase(Values, C.Symbol, C.Allowed.low());
          }));
}

Range exactCases(const ValueTable &Values, const Value &V) {
  Range Exact = Range::none();
  if (const Value Cases = casesOf(Values, V); Cases.Is == Value::Choice)
    for (std::int64_t I = 0; I < std::ssize(Values.alternatives(Cases)); ++I)
      if (isExactCase(Values, Cases.Symbol, I))
        Exact = Exact.unite(Range::exactly(I));
  return Exact;
}

/// A number in the object itself, such as a reference count, is as good as
/// forgotten: a launch makes it unknown, though the program controls it.
static FreedObject withTrust(const Memory &Mem, const State &S,
                             ObjectId Object) {
  const ValueTable &Values = Mem.values();
  const Value Freed = Mem.object(S, Object).Freed;
  const bool IsGuess = Values.restsOn(Freed, [&](SymbolId Id) {
    return !Values.info(Id).Trust.known() || Values.sourceOf(Id) == Object;
  });
  return {Object, Confidence::knownIf(!IsGuess)};
}

/// Whether two choices lead into the same object, whichever that is.
static bool isSamePointer(const Memory &Mem, const Value &A, const Value &B) {
  return A.Is == Value::Choice && B.Is == Value::Choice &&
         A.Symbol == B.Symbol &&
         std::ranges::equal(Mem.values().alternatives(A),
                            Mem.values().alternatives(B), {}, &Value::Base,
                            &Value::Base);
}

FreedObject findFreed(const Memory &Mem, const State &S, const Targets &All) {
  if (All.Addresses.empty())
    return {};
  if (!All.only() && isSamePointer(Mem, All.Pointer, S.FreedChoice) &&
      Mem.memoryKind(S, All.Pointer) == MemoryKind::Managed)
    return {All.Addresses.front().Base};
  if (llvm::all_of(All.Addresses, [&](const Value &Address) {
        return Mem.kind(Address.Base) == ObjectKind::Managed &&
               S.Path.constant(Mem.object(S, Address.Base).Freed) == 1;
      }))
    return withTrust(Mem, S, All.Addresses.front().Base);
  return {};
}

/// The selector of the choice that had a case first, before merges took it up.
static SymbolId originOf(const ValueTable &Values, SymbolId Selector,
                         std::int64_t Index) {
  auto IsSelector = [&](const Constraint &C) {
    return Values.info(C.Symbol).Is == SymbolInfo::Selector &&
           C.Allowed.single();
  };
  // A merge names its own side, and then the case that it takes up.
  const llvm::ArrayRef<Guard> Guards = Values.guards(Selector);
  return !Guards.empty() && Guards[Index].size() == 2 &&
                 llvm::all_of(Guards[Index], IsSelector)
             ? originOf(Values, Guards[Index][1].Symbol,
                        Guards[Index][1].Allowed.low())
             : Selector;
}

/// That selector if it is one of a loop's summary, or else 0.
static SymbolId summaryBehind(const ValueTable &Values, SymbolId Selector,
                              std::int64_t Index) {
  const SymbolId Origin = originOf(Values, Selector, Index);
  return Values.info(Origin).Summary ? Origin : 0;
}

/// Whether `Freed` can be 1 on the path, leaving out the unknowns, and the
/// cases of the selectors, that fail `Counts`.
static bool mayBeSet(const ValueTable &Values, const PathCondition &Path,
                     const Value &Freed,
                     llvm::function_ref<bool(SymbolId)> Counts,
                     unsigned Depth = 0) {
  if (!Path.range(Freed).contains(1))
    return false;
  const Value Cases = casesOf(Values, Freed);
  if (Cases.Is != Value::Choice)
    return !Cases.Symbol || Counts(Cases.Symbol);
  Values.budget().charge();
  return Values.budget().exceeds(Limit::FreedNesting, Depth) ||
         llvm::any_of(Path.feasible(Cases), [&](unsigned Index) {
           PathCondition Case = Path;
           return Counts(originOf(Values, Cases.Symbol, Index)) &&
                  Case.assume(Value::symbol(Cases.Symbol),
                              Range::exactly(Index)) &&
                  mayBeSet(Values, Case, Values.alternatives(Cases)[Index],
                           Counts, Depth + 1);
         });
}

bool isStillContained(const Memory &Mem, const State &S,
                      const PathCondition &Path, const Value &Pointer,
                      ObjectId Target) {
  const Container Owner = Mem.object(S, Target).FreedBy;
  // Of the many buffers that one object stands for, it holds only the last.
  const bool MayBeOlder =
      Mem.info(Target).Merged && comesFromSummary(Mem.values(), Pointer);
  return Owner.In &&
         llvm::any_of(Mem.object(S, Owner.In).Bytes.Cells, [&](const Cell &C) {
           return C.Offset >= Owner.Offset &&
                  C.Offset < Owner.Offset + Owner.Size &&
                  (!MayBeOlder || C.Content.Symbol == Pointer.Symbol) &&
                  llvm::all_of(
                      Path.alternatives(C.Content),
                      [&](const Value &One) { return One.Base == Target; });
         });
}

/// Narrows `Path` to the known paths on which `Freed` is 1.
static bool assumeExactlyFreed(const ValueTable &Values, PathCondition &Path,
                               const Value &Freed) {
  if (Freed.Is == Value::Choice) {
    const Constraint Known = Values.whenever(Freed, [&](const Value &One) {
      return One.isConstant() || keepsItsPaths(Values, One);
    });
    if (!Known.Symbol ||
        !Path.assume(Value::symbol(Known.Symbol),
                     Known.Allowed.intersect(exactCases(Values, Freed))))
      return false;
  }
  return Path.assume(Freed, Range::exactly(1));
}

llvm::SmallVector<FreedCase, 0>
findFreedCases(const Memory &Mem, const State &S, const Targets &All) {
  const ValueTable &Values = Mem.values();
  llvm::SmallVector<FreedCase, 0> Cases;
  const Range Exact = exactCases(Values, All.Pointer);
  for (unsigned I : S.Path.feasible(All.Pointer)) {
    if (!All.only() && !Exact.contains(I))
      continue;
    const ObjectId Object = Values.alternatives(All.Pointer)[I].Base;
    if (Mem.kind(Object) != ObjectKind::Managed ||
        !Mem.object(S, Object).FreedAt)
      continue;
    const Value Freed = Mem.object(S, Object).Freed;
    if (!Freed.isConstant() && !keepsItsPaths(Values, Freed))
      continue;
    PathCondition When = S.Path;
    if (All.Pointer.Is == Value::Choice &&
        !When.assume(Value::symbol(All.Pointer.Symbol), Range::exactly(I)))
      continue;
    // Two indices that may be equal are likely meant to differ.
    const bool Coincides = !All.only() &&
                           isChosenByIndex(Values, All.Pointer) &&
                           !When.constant(Freed);
    if (!Freed.isConstant() &&
        isStillContained(Mem, S, When, All.Pointer, Object))
      continue;
    // A number of many cases may owe its 1 to one that is only a guess.
    const bool IsExact = mayBeSet(Values, When, Freed, [&](SymbolId Id) {
      return Values.info(Id).Is == SymbolInfo::Selector;
    });
    if (!assumeExactlyFreed(Values, When, Freed))
      continue;
    FreedObject Found = withTrust(Mem, S, Object);
    Found.Trust &=
        Confidence::mustIf(IsExact && !Coincides) &
        Confidence::knownIf(All.only() ||
                            Values.info(All.Pointer.Symbol).Trust.known());
    Cases.push_back({Found, std::move(When)});
  }
  return Cases;
}

bool mayDangle(const Memory &Mem, const State &S, const Value &Pointer,
               ObjectId Target) {
  const ValueTable &Values = Mem.values();
  if (Mem.kind(Target) != ObjectKind::Managed || !Mem.object(S, Target).FreedAt)
    return false;
  return llvm::any_of(S.Path.feasible(Pointer), [&](unsigned Index) {
    const bool IsChoice = Pointer.Is == Value::Choice;
    PathCondition Case = S.Path;
    if (Values.alternatives(Pointer)[Index].Base != Target ||
        (IsChoice &&
         !Case.assume(Value::symbol(Pointer.Symbol), Range::exactly(Index))))
      return false;
    // A pointer that was alive whenever an iteration began is concerned only by
    // a later free.
    const SymbolId Summary =
        IsChoice ? summaryBehind(Values, Pointer.Symbol, Index) : 0;
    auto Concerns = [&](SymbolId Id) {
      const SymbolInfo &Info = Values.info(Id);
      if (Values.info(Summary).MayDangle)
        return true;
      if (Info.Is == SymbolInfo::Selector)
        return Id > Summary || Info.Summary;
      if (Summary && Id > Summary && (Info.Summary || Info.MayDangle))
        return Info.Summary != Values.info(Summary).Summary;
      return !Info.Summary && !Mem.info(Target).Merged;
    };
    return !isStillContained(Mem, S, Case, Pointer, Target) &&
           mayBeSet(Values, Case, Mem.object(S, Target).Freed, Concerns);
  });
}

bool mayDangle(const Memory &Mem, const State &S, const Value &Pointer) {
  return llvm::any_of(
      Mem.values().alternatives(Pointer), [&](const Value &One) {
        return One.isAddress() && mayDangle(Mem, S, Pointer, One.Base);
      });
}

static bool hasSummaryCase(const ValueTable &Values, const Value &V,
                           bool MustDangle) {
  return V.Is == Value::Choice &&
         llvm::any_of(llvm::seq(std::ssize(Values.alternatives(V))),
                      [&](std::int64_t Index) {
                        const SymbolId Summary =
                            summaryBehind(Values, V.Symbol, Index);
                        return Summary &&
                               (!MustDangle || Values.info(Summary).MayDangle);
                      });
}

bool comesFromSummary(const ValueTable &Values, const Value &V) {
  return hasSummaryCase(Values, V, /*MustDangle=*/false);
}

bool isMarkedDangling(const ValueTable &Values, const Value &V) {
  return hasSummaryCase(Values, V, /*MustDangle=*/true);
}

} // namespace umguard
