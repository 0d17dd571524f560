#include "passes/analysis/domain/ValueTable.h"

#include "llvm/ADT/STLExtras.h"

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

llvm::ArrayRef<SymbolId> ValueTable::remainders(SymbolId S) const {
  auto It = Remainders.find(S);
  return It == Remainders.end() ? llvm::ArrayRef<SymbolId>() : It->second;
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

void ValueTable::loseTrackOf(const Value &V) {
  forEachAddress(V, [&](const Value &Address) { Lost.insert(Address.Base); });
}

} // namespace umguard
