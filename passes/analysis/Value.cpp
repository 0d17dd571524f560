#include "passes/analysis/Value.h"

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
  return Value::symbol(internSymbol(Digest(Key, Bounds.low(), Bounds.high()),
                                    {.Bounds = Bounds, .Forgotten = true}));
}

bool ValueTable::isForgotten(const Value &V) const {
  return llvm::any_of(alternatives(V), [&](const Value &Alternative) {
    return info(Alternative.Symbol).Forgotten;
  });
}

SymbolId ValueTable::addSymbol(const SymbolInfo &Info) {
  const auto Id = static_cast<SymbolId>(Symbols.size() * 2);
  Symbols.push_back(Info);
  Symbols.back().Forgotten |= info(Info.A).Forgotten || info(Info.B).Forgotten;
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
                                 bool Exact) {
  const SymbolInfo Info{
      .Bounds = {0, static_cast<std::int64_t>(Guards.size()) - 1},
      .Is = SymbolInfo::Selector,
      .Exact = Exact,
      .Forgotten =
          llvm::any_of(Guards,
                       [&](const Guard &G) {
                         return llvm::any_of(G, [&](const Constraint &C) {
                           return info(C.Symbol).Forgotten;
                         });
                       }),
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
  Steps += Alternatives.size() / 2;
  Digest Key(Value::Choice);
  for (const Value &Alternative : Alternatives)
    Key.add(Alternative);
  auto [It, Added] = Interned.try_emplace(Key.key(), Choices.size());
  if (Added)
    Choices.emplace_back(Alternatives);
  return {Value::Choice, 0, It->second, Selector, 0};
}

Value ValueTable::pack(llvm::ArrayRef<Cell> Cells) {
  Digest Key(Value::Packed);
  for (const Cell &C : Cells)
    Key.add(Digest(C.Offset, C.Size, C.Content));
  auto [It, Added] = Interned.try_emplace(Key.key(), Packs.size());
  if (Added)
    Packs.emplace_back(Cells);
  return {Value::Packed, 0, It->second, 0, 0};
}

void ValueTable::lose(const Value &V) {
  forEachAddress(V, [&](const Value &Address) { Lost.insert(Address.Base); });
}

} // namespace umguard
