#include "passes/analysis/domain/ValueTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace umguard {

Value ValueTable::unknown(Range Bounds) {
  if (std::optional<std::int64_t> Only = Bounds.single())
    return Value::constant(*Only);
  return Bounds.full() ? unknown()
                       : Value::symbol(addSymbol({.Bounds = Bounds}));
}

Value ValueTable::derived(const Digest &Key, Range Bounds) {
  if (std::optional<std::int64_t> Only = Bounds.single())
    return Value::constant(*Only);
  SymbolId &Known = Interned[Digest(Key, Bounds.low(), Bounds.high()).key()];
  if (!Known)
    Known = unknown(Bounds).Symbol;
  return Value::symbol(Known);
}

Value ValueTable::forgotten(const Digest &Key, Range Bounds) {
  if (std::optional<std::int64_t> Only = Bounds.single())
    return Value::constant(*Only);
  return Value::symbol(
      internSymbol(Digest(Key, Bounds.low(), Bounds.high()),
                   {.Bounds = Bounds, .Trust = Confidence::forgotten()}));
}

bool ValueTable::isForgotten(const Value &V) const {
  return llvm::any_of(alternatives(V), [&](const Value &Alternative) {
    return !info(Alternative.Symbol).Trust.known();
  });
}

SymbolId ValueTable::addSymbol(const SymbolInfo &Info) {
  const auto Id = static_cast<SymbolId>(Symbols.size() * 2);
  Symbols.push_back(Info);
  Symbols.back().Trust &= Confidence::knownIf(info(Info.A).Trust.known() &&
                                              info(Info.B).Trust.known());
  // Widening bounds each variable of a loop by itself, and forgets how two
  // relate: whether `done == issued`, say.
  if (Info.Is == SymbolInfo::Linear && info(Info.A).Summary &&
      info(Info.A).Summary == info(Info.B).Summary)
    Symbols.back().Trust &= Confidence::forgotten();
  if (Info.Is == SymbolInfo::Remainder)
    Remainders[Info.A].push_back(Id);
  return Id;
}

SymbolId ValueTable::internSymbol(const Digest &Key, const SymbolInfo &Info) {
  SymbolId &Known = Interned[Digest(Key, Info.Is).key()];
  if (!Known)
    Known = addSymbol(Info);
  return Known;
}

Digest digestOf(llvm::ArrayRef<Constraint> All) {
  Digest Key(All.size());
  for (const Constraint &C : All) {
    Key.add(Digest(C.Symbol, C.Allowed.low(), C.Allowed.high()));
    for (std::int64_t Hole : C.Allowed.holes())
      Key.add(Hole);
  }
  return Key;
}

SymbolId ValueTable::addSelector(llvm::SmallVector<Guard, 2> Guards,
                                 Confidence Trust) {
  for (const Guard &G : Guards)
    for (const Constraint &C : G)
      Trust &= Confidence::knownIf(info(C.Symbol).Trust.known());
  const SymbolInfo Info{
      .Bounds = {0, static_cast<std::int64_t>(Guards.size()) - 1},
      .Is = SymbolInfo::Selector,
      .Trust = Trust,
      .First = static_cast<std::int64_t>(GuardLists.size())};
  GuardLists.push_back(std::move(Guards));
  return addSymbol(Info);
}

SymbolId ValueTable::disjunctionOf(llvm::SmallVector<Guard, 2> Cases) {
  Digest Key(&GuardLists);
  for (const Guard &Case : Cases)
    Key.add(digestOf(Case));
  SymbolId &Known = Interned[Key.key()];
  if (!Known)
    Known = addSelector(std::move(Cases), Confidence::may());
  return Known;
}

llvm::ArrayRef<SymbolId> ValueTable::remainders(SymbolId S) const {
  auto It = Remainders.find(S);
  return It == Remainders.end() ? llvm::ArrayRef<SymbolId>() : It->second;
}

void ValueTable::define(const Definition &New) {
  if (New.Result.Is == Value::Affine && New.Result.Symbol &&
      Defined.try_emplace(New.Result.Symbol, Definitions.size()).second)
    Definitions.push_back(New);
}

Value ValueTable::compute(Definition Operation, Range Bounds) {
  const Digest Key(Operation.Opcode, Operation.A, Operation.B, Operation.Bits,
                   Operation.Detail);
  // Floating-point numbers are data, and not flags that describe GPU work.
  const bool Forgotten = !Operation.OnFloats &&
                         (isForgotten(Operation.A) || isForgotten(Operation.B));
  Operation.Result = Forgotten ? forgotten(Key, Bounds) : derived(Key, Bounds);
  define(Operation);
  return Operation.Result;
}

const Definition *ValueTable::definitionOf(SymbolId S) const {
  const auto It = Defined.find(S);
  return It == Defined.end() ? nullptr : &Definitions[It->second];
}

llvm::SmallVector<SymbolId, 4> ValueTable::symbolsOf(const Value &V) const {
  llvm::SmallVector<SymbolId, 4> Found;
  if (V.Symbol && V.Is != Value::Bytes)
    Found.push_back(V.Symbol);
  if (V.Is == Value::Choice)
    for (const Value &Alternative : alternatives(V))
      Found.append(symbolsOf(Alternative));
  return Found;
}

bool ValueTable::restsOn(const Value &V,
                         llvm::function_ref<bool(SymbolId)> Test) const {
  llvm::SmallSetVector<SymbolId, 16> Seen;
  for (SymbolId S : symbolsOf(V))
    Seen.insert(S);
  for (std::size_t Next = 0;
       Next < std::min<std::size_t>(Seen.size(), most(Limit::SolverSymbols));
       ++Next, Work.charge()) {
    if (Test(Seen[Next]))
      return true;
    for (SymbolId S : operandsOf(Seen[Next]))
      Seen.insert(S);
  }
  return false;
}

llvm::SmallVector<SymbolId, 4> ValueTable::operandsOf(SymbolId S) const {
  llvm::SmallVector<SymbolId, 4> Found;
  for (SymbolId Operand : {info(S).A, info(S).B})
    if (Operand)
      Found.push_back(Operand);
  if (info(S).Is == SymbolInfo::Selector)
    for (unsigned Index = 0; Index < guards(S).size(); ++Index)
      for (const Constraint &C : wholeGuard(S, Index))
        Found.push_back(C.Symbol);
  if (const Definition *Operation = definitionOf(S)) {
    Found.append(symbolsOf(Operation->A));
    Found.append(symbolsOf(Operation->B));
  }
  return Found;
}

bool ValueTable::variesSince(const Value &V, Mark Start) const {
  llvm::SmallSetVector<SymbolId, 8> Seen;
  for (SymbolId S : symbolsOf(V))
    Seen.insert(S);
  for (std::size_t Next = 0; Next < Seen.size(); ++Next) {
    const SymbolId S = Seen[Next];
    if (S < (S % 2 ? Start.Unconstrained : Start.Derived))
      continue;
    const auto Operands = operandsOf(S);
    if (Operands.empty())
      return true;
    Seen.insert(Operands.begin(), Operands.end());
  }
  return false;
}

void ValueTable::noteQuery(const Digest &Text, const TextQuery &New) {
  if (New.Answer.Symbol && !llvm::is_contained(Texts[Text.key()], New))
    Texts[Text.key()].push_back(New);
}

Constraint
ValueTable::whenever(const Value &V,
                     llvm::function_ref<bool(const Value &)> Passes) const {
  if (V.Is != Value::Choice)
    return {};
  Range Indices = Range::none();
  for (auto [Index, Alternative] : llvm::enumerate(alternatives(V)))
    if (Passes(Alternative))
      Indices = Indices.unite(Range::exactly(static_cast<std::int64_t>(Index)));
  return Indices.empty() ? Constraint() : Constraint{V.Symbol, Indices};
}

Value ValueTable::choice(SymbolId Selector,
                         llvm::ArrayRef<Value> Alternatives) {
  if (llvm::all_equal(Alternatives))
    return Alternatives.front();
  Work.charge(Alternatives.size() / 2);
  Digest Key(Value::Choice);
  for (const Value &Alternative : Alternatives)
    Key.add(Alternative);
  auto [It, Added] = Interned.try_emplace(Key.key(), Choices.size());
  if (Added)
    Choices.emplace_back(Alternatives);
  return {Value::Choice, 0, It->second, Selector, 0};
}

Value ValueTable::pack(llvm::ArrayRef<Cell> Cells) {
  Digest Key(Value::Aggregate);
  for (const Cell &C : Cells)
    Key.add(Digest(C.Offset, C.Size, C.Content));
  auto [It, Added] = Interned.try_emplace(Key.key(), Packs.size());
  if (Added)
    Packs.emplace_back(Cells);
  return {Value::Aggregate, 0, It->second, 0, 0};
}

Value ValueTable::reassemble(llvm::ArrayRef<Cell> Parts) const {
  const Value Whole = Parts.empty()
                          ? Value()
                          : Pieces.lookup(Parts.front().Content.Symbol).Content;
  return llvm::all_of(Parts,
                      [&](const Cell &Part) {
                        return Pieces.lookup(Part.Content.Symbol) ==
                               Cell{Part.Offset, Part.Size, Whole};
                      })
             ? Whole
             : Value();
}

void ValueTable::loseTrackOf(const Value &V) {
  forEachAddress(V, [&](const Value &Address) { Lost.insert(Address.Base); });
}

} // namespace umguard
