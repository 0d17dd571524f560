// Owns the symbols and the lists that values refer to.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_VALUETABLE_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_VALUETABLE_H

#include "common/support/Confidence.h"
#include "passes/analysis/domain/Digest.h"
#include "passes/analysis/domain/Range.h"
#include "passes/limits/Budget.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <deque>
#include <map>
#include <string>
#include <vector>

namespace umguard {

/// Says that a symbol lies in a range.
struct Constraint {
  SymbolId Symbol = 0;
  Range Allowed;
};
/// Constraints that all hold.
using Guard = llvm::SmallVector<Constraint, 2>;

/// How a symbol derives from the symbols `A` and `B`, so that a condition on it
/// says something about them.
struct SymbolInfo {
  enum Kind : std::uint8_t {
    Opaque,
    /// `First * A + Second * B`.
    Linear,
    /// 1 if `A` is from `First` to `Second`, else 0.
    Test,
    /// `(A + First) % Second`.
    Remainder,
    /// `(A + First) / Second`, rounded toward zero.
    Quotient,
    /// The index of a choice. Index `i` implies `guards(...)[i]`.
    Selector,
  };

  Range Bounds = {};
  Kind Is = Opaque;
  /// A selector is "must" if each index stands for a path that the program can
  /// take, and "may" if its choice only covers values that were not told apart.
  /// Any symbol is forgotten if it stands for a value that was dropped.
  Confidence Trust = {};
  /// It stands for a number that a loop changes along with other things, such
  /// as a count of launches. Its bounds hold, but may allow more than can
  /// happen.
  bool IsLoose = false;
  /// It is the selector of pointers that some iteration has left dangling. The
  /// other pointers of a loop's summary lead to memory that is alive. Or it
  /// says whether a summary object has lost a buffer of an earlier iteration.
  bool MayDangle = false;
  SymbolId A = 0;
  SymbolId B = 0;
  /// The loop summary in which this symbol stands for any iteration's value.
  std::uint32_t Summary = 0;
  std::int64_t First = 0;
  std::int64_t Second = 0;
};

Digest digestOf(llvm::ArrayRef<Constraint> All);

/// How a number was computed, where ranges cannot follow that, as for `n * m`.
/// The interpreter treats `Result` as unknown, and the solver reads this.
struct Definition {
  /// In place of an opcode: the result is `A`, or `B` if numbers may wrap.
  static constexpr unsigned UnlessExtreme = ~0U;
  /// As the `Detail` of that: `B` needs no wrap, but a failure that has no
  /// usual cause.
  static constexpr unsigned RareFailure = 1;

  /// That of an `llvm::Instruction`. `PHI` says that the result is `A`, a
  /// choice whose alternatives may be choices themselves.
  unsigned Opcode = 0;
  Value A = {};
  Value B = {};
  /// The width of the operands, and whether they are floating-point.
  unsigned Bits = 64;
  bool OnFloats = false;
  /// The predicate of a comparison, the width of the result of a cast, or the
  /// intrinsic that a call computes, if it is any.
  unsigned Detail = 0;
  Value Result = {};
};

/// What a program has asked about a text that is not known.
struct TextQuery {
  /// The first three give a truth value.
  enum Kind : std::uint8_t { Equals, StartsWith, Contains, Length, Number };
  Kind Is;
  std::string Literal;
  Value Answer;

  bool operator==(const TextQuery &) const = default;
};

class ValueTable {
public:
  explicit ValueTable(Budget &Work) : Work(Work) {}

  SymbolId freshSymbol() { return (++Unconstrained * 2) - 1; }
  Value unknown() { return Value::symbol(freshSymbol()); }
  Value unknown(Range Bounds);
  /// The same unknown for the same `Key`, so that a condition which the program
  /// evaluates twice has one outcome.
  Value derived(const Digest &Key, Range Bounds = {});

  /// Likewise, for a number that the analysis has lost track of.
  Value forgotten(const Digest &Key, Range Bounds = {});
  bool isForgotten(const Value &V) const;
  SymbolId addSymbol(const SymbolInfo &Info);
  SymbolId internSymbol(const Digest &Key, const SymbolInfo &Info);
  SymbolId addSelector(llvm::SmallVector<Guard, 2> Guards, Confidence Trust);
  /// `S` is 1 if the choice is not 0.
  void noteTruthOf(SymbolId S, const Value &Choice) {
    Tested.try_emplace(S, Choice);
  }
  /// That choice, or else `S` itself.
  Value testedBy(SymbolId S) const {
    return Tested.lookup_or(S, Value::symbol(S));
  }
  /// A selector that only says that one of `Cases` holds. Equal cases share it.
  SymbolId disjunctionOf(llvm::SmallVector<Guard, 2> Cases);
  const SymbolInfo &info(SymbolId S) const {
    return Symbols[S % 2 ? 0 : S / 2];
  }
  /// Selectors that come later have greater numbers.
  SymbolId nextSelector() const { return Symbols.size() * 2; }
  /// A point in time, after which all symbols have greater numbers.
  struct Mark {
    SymbolId Unconstrained = 0;
    SymbolId Derived = 0;
  };
  Mark mark() { return {freshSymbol(), nextSelector()}; }
  /// Whether `V` is computed from an unknown that came up after `Start`. In the
  /// summary of a loop, only such a value differs between iterations.
  bool variesSince(const Value &V, Mark Start) const;

  /// Empty if nothing is implied.
  llvm::ArrayRef<Guard> guards(SymbolId Selector) const {
    return GuardLists[info(Selector).First];
  }
  /// What else an index implies. Ranges would be too slow with it, so only the
  /// solver reads it.
  void extendGuard(SymbolId Selector, unsigned Index, const Guard &More) {
    if (!More.empty())
      Extensions[{Selector, Index}] = More;
  }
  Guard wholeGuard(SymbolId Selector, unsigned Index) const {
    Guard Whole = Extensions.lookup({Selector, Index});
    Whole.append(guards(Selector)[Index]);
    return Whole;
  }
  /// The `Remainder` symbols of `S`.
  llvm::ArrayRef<SymbolId> remainders(SymbolId S) const;

  /// Does nothing if the result is a constant, or is defined already.
  void define(const Definition &New);
  /// The result of an operation, which is the same for the same operands.
  Value compute(Definition Operation, Range Bounds = {});
  const Definition *definitionOf(SymbolId S) const;
  /// The symbols that `S` is computed from, or that its guards mention.
  llvm::SmallVector<SymbolId, 4> operandsOf(SymbolId S) const;
  /// Whether `V` is computed from, or chosen by, a symbol that passes `Test`.
  bool restsOn(const Value &V, llvm::function_ref<bool(SymbolId)> Test) const;
  bool isLoose(const Value &V) const {
    return restsOn(V, [&](SymbolId S) { return info(S).IsLoose; });
  }
  /// `S` is from a loop's summary.
  void markLoose(SymbolId S) { Symbols[S / 2].IsLoose = true; }
  /// The symbols and selectors in a value.
  llvm::SmallVector<SymbolId, 4> symbolsOf(const Value &V) const;

  /// Symbols have no type, and the way in which one is used stands in for it. A
  /// `char` has 8 bits. A *size*, which is an unknown that the program uses as
  /// unsigned and did not get by subtracting, has its top bit clear. Only the
  /// solver relies on this.
  void presume(SymbolId S, const Range &Ordinary) {
    Presumed[S] = presumed(S).intersect(Ordinary);
  }
  Range presumed(SymbolId S) const { return Presumed.lookup(S); }
  /// The user's code has tested `S` in a way that expects a negative number.
  void noteSigned(SymbolId S) { Signed.insert(S); }
  bool isSigned(SymbolId S) const { return Signed.contains(S); }

  /// `Text` names the characters. The solver checks that the answers go
  /// together.
  void noteQuery(const Digest &Text, const TextQuery &New);
  const auto &textQueries() const { return Texts; }

  Value choice(SymbolId Selector, llvm::ArrayRef<Value> Alternatives);
  /// Those of a choice, or else `V` itself.
  llvm::ArrayRef<Value> alternatives(const Value &V) const {
    return V.Is == Value::Choice ? llvm::ArrayRef<Value>(Choices[V.Base])
                                 : llvm::ArrayRef<Value>(V);
  }
  /// Says that `V` is one of its alternatives that pass a test. It has no
  /// symbol if `V` is no choice.
  Constraint whenever(const Value &V,
                      llvm::function_ref<bool(const Value &)> Passes) const;
  Value pack(llvm::ArrayRef<Cell> Cells);
  llvm::ArrayRef<Cell> cells(const Value &Aggregate) const {
    return Packs[Aggregate.Base];
  }

  /// Calls `Visit` with each address in `V`.
  template <typename Visitor>
  void forEachAddress(const Value &V, const Visitor &Visit) const {
    if (V.Is == Value::Aggregate)
      for (const Cell &C : cells(V))
        forEachAddress(C.Content, Visit);
    for (const Value &Alternative : alternatives(V))
      if (Alternative.isAddress())
        Visit(Alternative);
  }
  bool holdsAddress(const Value &V) const {
    bool Found = false;
    forEachAddress(V, [&](const Value &) { Found = true; });
    return Found;
  }

  Budget &budget() const { return Work; }

  /// Remembers the ranges of selectors, whose guards are slow to evaluate.
  struct CachedRange {
    std::uint64_t Key = 0;
    Range Result;
  };
  CachedRange &cached(std::uint64_t Key) { return Cache[Key % Cache.size()]; }

  /// An object is *relevant* if it is managed memory, a function or a handle,
  /// or has held the address of one. When a pointer has too many targets, the
  /// others are dropped first.
  void markRelevant(ObjectId Object) { Relevant.insert(Object); }
  bool isRelevant(ObjectId Object) const { return Relevant.contains(Object); }

  /// Remembers that the unknown `S` was read from `Object`.
  void noteSource(SymbolId S, ObjectId Object) { Sources[S] = Object; }
  ObjectId sourceOf(SymbolId S) const { return Sources.lookup(S); }

  /// The unknown `S` is the bytes of a pointer from its `Offset` on.
  void notePiece(SymbolId S, const Cell &Pointer) { Pieces[S] = Pointer; }
  /// The pointer whose pieces these are, each in its place. Undefined if none.
  Value reassemble(llvm::ArrayRef<Cell> Parts) const;

  /// Notes that an address in `V` is no longer followed.
  void loseTrackOf(const Value &V);
  bool isLost(ObjectId Object) const { return Lost.contains(Object); }
  /// The program has taken the distance between two objects, so a pointer into
  /// one may lead to the other.
  void noteDistance(ObjectId A, ObjectId B) {
    Bridged.insert(std::minmax(A, B));
  }
  bool areBridged(ObjectId A, ObjectId B) const {
    return Bridged.contains(std::minmax(A, B));
  }

private:
  Budget &Work;
  /// Even symbols index this. Odd ones, of which nothing is known, share the
  /// first entry.
  std::deque<SymbolInfo> Symbols{1};
  SymbolId Unconstrained = 0;
  std::deque<llvm::SmallVector<Guard, 2>> GuardLists{1};
  std::deque<llvm::SmallVector<Value, 2>> Choices;
  std::deque<llvm::SmallVector<Cell, 2>> Packs;
  llvm::DenseMap<std::uint64_t, std::uint32_t> Interned;
  llvm::DenseMap<SymbolId, llvm::SmallVector<SymbolId, 1>> Remainders;
  llvm::DenseMap<SymbolId, ObjectId> Sources;
  llvm::DenseMap<SymbolId, std::uint32_t> Defined;
  std::deque<Definition> Definitions;
  llvm::DenseMap<std::pair<SymbolId, unsigned>, Guard> Extensions;
  llvm::DenseMap<SymbolId, Range> Presumed;
  llvm::DenseMap<SymbolId, Value> Tested;
  llvm::DenseSet<SymbolId> Signed;
  std::map<std::uint64_t, std::vector<TextQuery>> Texts;
  llvm::DenseMap<SymbolId, Cell> Pieces;
  llvm::DenseSet<ObjectId> Lost;
  llvm::DenseSet<std::pair<ObjectId, ObjectId>> Bridged;
  llvm::DenseSet<ObjectId> Relevant;
  std::vector<CachedRange> Cache{4096};
};

} // namespace umguard

#endif
