// The abstract values that the interpreter computes with.

#ifndef UMGUARD_PASSES_ANALYSIS_VALUE_H
#define UMGUARD_PASSES_ANALYSIS_VALUE_H

#include "passes/analysis/Range.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <deque>
#include <vector>

namespace umguard {

/// Each is 0 for none.
using ObjectId = std::uint32_t;
/// A symbol is an integer that is not known, but does not change.
using SymbolId = std::uint32_t;

struct Value {
  enum Kind : std::uint8_t {
    /// Never written. It yields to any other value in a join.
    Undefined,
    /// The address of `Base`, plus `Scale * Symbol + Offset`. Integers,
    /// pointers, handles and the bits of a float all take this form.
    Affine,
    /// One of a list of affine values. `Symbol`, the selector, is its index, so
    /// choices with one selector vary together.
    Choice,
    /// A struct in a register: a list of cells.
    Packed,
    /// Unknown bytes: those from `Offset` on in the contents that `Symbol`
    /// names. Copies of them read alike.
    Blob,
  };

  Kind Is = Undefined;
  std::int32_t Scale = 0;
  /// For `Choice` and `Packed`, the list.
  ObjectId Base = 0;
  SymbolId Symbol = 0;
  std::int64_t Offset = 0;

  static Value constant(std::int64_t N) { return {Affine, 0, 0, 0, N}; }
  static Value symbol(SymbolId S) { return {Affine, 1, 0, S, 0}; }
  static Value address(ObjectId Object, std::int64_t Offset = 0) {
    return {Affine, 0, Object, 0, Offset};
  }

  bool defined() const { return Is != Undefined; }
  bool isConstant() const { return Is == Affine && !Base && !Symbol; }
  bool isNull() const { return isConstant() && Offset == 0; }
  bool isAddress() const { return Is == Affine && Base; }
  /// An affine value without its base.
  Value displacement() const { return {Affine, Scale, 0, Symbol, Offset}; }

  bool operator==(const Value &) const = default;
};

struct Cell {
  std::int64_t Offset = 0;
  std::int64_t Size = 0;
  Value Content;

  std::int64_t end() const { return Offset + Size; }
  bool operator==(const Cell &) const = default;
};

/// A 63-bit digest that names something derived from its inputs. The chance
/// that two of ten million collide is about 1 in 200,000.
class Digest {
public:
  template <typename... Parts> explicit Digest(const Parts &...All) {
    (add(All), ...);
  }
  void add(std::uint64_t Word) {
    Bits = (Bits ^ Word) * 0x9e3779b97f4a7c15;
    Bits = (Bits ^ (Bits >> 29)) * 0xbf58476d1ce4e5b9;
    Bits ^= Bits >> 32;
  }
  void add(const void *Pointer) {
    add(reinterpret_cast<std::uintptr_t>(Pointer));
  }
  void add(const Digest &Other) { add(Other.Bits); }
  void add(const Value &V) {
    add((std::uint64_t{V.Base} << 32) | V.Symbol);
    add((static_cast<std::uint64_t>(V.Scale) << 8) | V.Is);
    add(V.Offset);
  }
  std::uint64_t key() const { return Bits >> 1; }

private:
  std::uint64_t Bits = 0x243f6a8885a308d3;
};

struct Constraint {
  SymbolId Symbol = 0;
  Range Allowed;
};
/// Constraints that all hold.
using Guard = llvm::SmallVector<Constraint, 2>;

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
  /// For a selector: each index stands for a path that the program can take.
  /// Otherwise the choice merely covers values that could not be told apart.
  bool Exact = false;
  /// The program determines it, but the analysis has lost track of it. Either
  /// outcome of a test of it is a guess.
  bool Forgotten = false;
  SymbolId A = 0;
  SymbolId B = 0;
  /// The loop summary in which this symbol stands for any iteration's value.
  std::uint32_t Summary = 0;
  std::int64_t First = 0;
  std::int64_t Second = 0;
};

/// Owns the symbols and lists that values refer to.
class ValueTable {
public:
  SymbolId freshSymbol() { return (++Unconstrained * 2) - 1; }
  Value unknown() { return Value::symbol(freshSymbol()); }
  Value unknown(Range Bounds);
  /// The same unknown for the same `Key`.
  Value derived(const Digest &Key, Range Bounds = {});

  /// Likewise, for a number that the analysis has lost track of.
  Value forgotten(const Digest &Key, Range Bounds = {});
  bool isForgotten(const Value &V) const;
  SymbolId addSymbol(const SymbolInfo &Info);
  SymbolId internSymbol(const Digest &Key, const SymbolInfo &Info);
  SymbolId addSelector(llvm::SmallVector<Guard, 2> Guards, bool Exact);
  const SymbolInfo &info(SymbolId S) const {
    return Symbols[S % 2 ? 0 : S / 2];
  }
  /// Selectors that come later have greater numbers.
  SymbolId nextSelector() const { return Symbols.size() * 2; }
  /// Empty if nothing is implied.
  llvm::ArrayRef<Guard> guards(SymbolId Selector) const {
    return GuardLists[info(Selector).First];
  }
  /// The `Remainder` symbols of `S`.
  llvm::ArrayRef<SymbolId> remainders(SymbolId S) const;

  Value choice(SymbolId Selector, llvm::ArrayRef<Value> Alternatives);
  /// Those of a choice, or else `V` itself.
  llvm::ArrayRef<Value> alternatives(const Value &V) const {
    return V.Is == Value::Choice ? llvm::ArrayRef<Value>(Choices[V.Base])
                                 : llvm::ArrayRef<Value>(V);
  }
  Value pack(llvm::ArrayRef<Cell> Cells);
  llvm::ArrayRef<Cell> cells(const Value &Packed) const {
    return Packs[Packed.Base];
  }

  /// Calls `Visit` with each address in `V`.
  template <typename Visitor>
  void forEachAddress(const Value &V, const Visitor &Visit) const {
    if (V.Is == Value::Packed)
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

  /// The work done so far, in units of about one interpreted instruction.
  std::uint64_t Steps = 0;

  /// Remembers the ranges of selectors, whose guards are slow to evaluate.
  struct CachedRange {
    std::uint64_t Key = 0;
    Range Result;
  };
  CachedRange &cached(std::uint64_t Key) { return Cache[Key % Cache.size()]; }

  /// Marks an object that is, or has held the address of, something of CUDA's.
  /// A pointer that may lead to too many objects keeps only these.
  void cherish(ObjectId Object) { Cherished.insert(Object); }
  bool isCherished(ObjectId Object) const { return Cherished.contains(Object); }

  /// Notes that an address in `V` is no longer followed.
  void lose(const Value &V);
  llvm::ArrayRef<ObjectId> lostObjects() const { return Lost.getArrayRef(); }

private:
  /// Even symbols index this. Odd ones, of which nothing is known, share the
  /// first entry.
  std::deque<SymbolInfo> Symbols{1};
  SymbolId Unconstrained = 0;
  std::deque<llvm::SmallVector<Guard, 2>> GuardLists{1};
  std::deque<llvm::SmallVector<Value, 2>> Choices;
  std::deque<llvm::SmallVector<Cell, 2>> Packs;
  llvm::DenseMap<std::uint64_t, std::uint32_t> Interned;
  llvm::DenseMap<SymbolId, llvm::SmallVector<SymbolId, 1>> Remainders;
  llvm::SetVector<ObjectId> Lost;
  llvm::DenseSet<ObjectId> Cherished;
  std::vector<CachedRange> Cache{4096};
};

} // namespace umguard

#endif
