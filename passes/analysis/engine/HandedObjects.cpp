#include "passes/analysis/engine/HandedObjects.h"

#include "passes/analysis/domain/Arithmetic.h"

namespace umguard {

HandedObjects::OpenScope::OpenScope(HandedObjects &Handed, const State &S)
    : Open(Handed.InOpenCall, true),
      Unmanaged(Handed.Stack.enclosing().OutsideIsUnmanaged,
                !Handed.gaveManagedMemory(S)) {
  Handed.Identified.clear();
  Handed.Taken.clear();
}

void HandedObjects::give(const Value &Pointer) {
  Mem.values().forEachAddress(Pointer, [&](const Value &Address) {
    Given.insert(Address.Base);
    if (Mem.kind(Address.Base) == ObjectKind::Managed)
      Stack.enclosing().OutsideIsUnmanaged = false;
  });
}

bool HandedObjects::hidesManagedMemory(const Value &Place,
                                       const Value &Stored) const {
  const ValueTable &Values = Mem.values();
  const SymbolInfo &Sum = Values.info(Place.Symbol);
  return InOpenCall && Place.Is == Value::Affine && !Place.Base &&
         Sum.Is == SymbolInfo::Linear && Sum.Second % PointerSize != 0 &&
         Sum.First % PointerSize != 0 && !Values.isForgotten(Place) &&
         llvm::any_of(Values.alternatives(Stored), [&](const Value &One) {
           return One.isAddress() && Mem.kind(One.Base) == ObjectKind::Managed;
         });
}

void HandedObjects::giveResults(const Outcome &End) {
  give(End.Result);
  End.After.Heap.forEach([&](ObjectId Id, const Shared<ObjectState> &Object) {
    if (Mem.kind(Id) == ObjectKind::External && !Opaque.contains(Id))
      Object->Bytes.forEachAddress(Mem.values(), Range::Min, Range::Max,
                                   [&](const Value &Held) { give(Held); });
  });
}

llvm::SmallVector<Value> HandedObjects::reachable(const State &S) const {
  llvm::SmallVector<Value> Roots;
  for (const ObjectId Id : Given)
    Roots.push_back(Value::address(Id));
  return Mem.reachable(S, Roots);
}

/// What lies within an object of the user's classes is of no use to a library.
bool HandedObjects::gaveManagedMemory(const State &S) const {
  llvm::SetVector<ObjectId> Seen = Given;
  for (std::size_t Next = 0; Next < Seen.size(); ++Next) {
    const ObjectId Id = Seen[Next];
    if (Mem.kind(Id) == ObjectKind::Managed)
      return true;
    if (!Opaque.contains(Id) && !Mem.info(Id).IsCode)
      Mem.object(S, Id).Bytes.forEachAddress(
          Mem.values(), Range::Min, Range::Max,
          [&](const Value &Held) { Seen.insert(Held.Base); });
  }
  return false;
}

void HandedObjects::noteObject(OwnClass Class, const Value &Address) {
  if (Objects[Class].insert({Address.Base, Address.Offset}))
    Opaque.insert(Address.Base);
}

llvm::SmallVector<Value> HandedObjects::living(const State &S,
                                               OwnClass Class) const {
  llvm::SmallVector<Value> Found;
  if (const auto Known = Objects.find(Class); Known != Objects.end())
    for (const auto &[Id, Offset] : Known->second)
      if (const Shared<ObjectState> &Now = S.Heap.get(Id);
          Now ? S.Path.truth(Now->Freed) != true
              : Mem.kind(Id) == ObjectKind::Global ||
                    Mem.kind(Id) == ObjectKind::External)
        Found.push_back(Value::address(Id, Offset));
  return Found;
}

Value HandedObjects::newest(const State &S, OwnClass Class) const {
  const llvm::SmallVector<Value> All = living(S, Class);
  return All.empty() ? Value() : All.back();
}

Value HandedObjects::find(const State &S, OwnClass Class) const {
  const llvm::SmallVector<Value> All = living(S, Class);
  if (All.empty())
    return {};
  llvm::SetVector<ObjectId> Outside = Given;
  // What a library keeps inside its objects is not for its caller to pass.
  if (!IsLibrary)
    for (const Value &Address : reachable(S))
      Outside.insert(Address.Base);
  llvm::SmallVector<Value> Handed;
  llvm::copy_if(All, std::back_inserter(Handed),
                [&](const Value &One) { return Outside.contains(One.Base); });
  // All calls of a library's caller are taken to be about one object.
  if (!Handed.empty())
    return IsLibrary
               ? Handed.front()
               : Arithmetic(Mem.values(), S.Path).anyOf(Handed, Digest(Class));
  const Value *MadeOutside = llvm::find_if(All, [&](const Value &One) {
    return Mem.kind(One.Base) == ObjectKind::External;
  });
  return MadeOutside == All.end() ? Value() : *MadeOutside;
}

Value HandedObjects::identifyOne(const State &S, OwnClass Class,
                                 const Value &Pointer) {
  if (Pointer.isAddress() && !Pointer.Symbol)
    noteObject(Class, Pointer);
  if (!InOpenCall || Pointer.Is != Value::Affine || Pointer.Base ||
      !Pointer.Symbol || Mem.values().isForgotten(Pointer))
    return Pointer;
  if (!Identified.contains(Pointer.Symbol)) {
    if (Pointer != Value::symbol(Pointer.Symbol) || Taken.contains(Class)) {
      Stack.enclosing().OutsideIsUnmanaged = false;
      return Pointer;
    }
    Value Object = find(S, Class);
    // Python and GObject allocate the objects of the user's types themselves.
    if (!Object.defined()) {
      Object = Value::address(Mem.name(Digest(this, Class), {}));
      noteObject(Class, Object);
    }
    if (IsLibrary || Mem.memoryKind(S, Object) == MemoryKind::Unknown)
      Taken.insert(Class);
    Identified[Pointer.Symbol] = Object;
  }
  return Arithmetic(Mem.values(), S.Path)
      .add(Identified[Pointer.Symbol], Pointer.Offset);
}

Value HandedObjects::identify(const State &S, OwnClass Class,
                              const Value &Pointer) {
  if (!InOpenCall || Pointer.Is != Value::Choice)
    return identifyOne(S, Class, Pointer);
  return Arithmetic(Mem.values(), S.Path).map(Pointer, [&](const Value &One) {
    return identifyOne(S, Class, One);
  });
}

} // namespace umguard
