#include "passes/analysis/domain/Memory.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace umguard {

Memory::Memory(ValueTable &Values, const llvm::DataLayout &Layout)
    : Values(Values), Layout(Layout),
      Slots(name(Digest(), {.Kind = ObjectKind::Handle})) {}

ObjectId Memory::name(const Digest &Key, const ObjectInfo &Info) const {
  auto [It, Added] = Names.try_emplace(Key.key(), Objects.size());
  if (!Added)
    return It->second;
  Objects.push_back(Info);
  if (Info.Kind == ObjectKind::Managed || Info.Kind >= ObjectKind::Function)
    Values.markRelevant(It->second);
  return It->second;
}

void Memory::markPageable(const Value &Pointer) {
  if (Pointer.Is != Value::Affine || Pointer.Base || !Pointer.Symbol)
    return;
  PageablePointers.insert(Pointer.Symbol);
  Objects[target(Pointer).Base].IsPageable = true;
}

bool Memory::reachesPageablePointer(const State &S, const Value &Root) const {
  return !PageablePointers.empty() &&
         llvm::any_of(reachable(S, Root), [&](const Value &Holder) {
           return llvm::any_of(
               object(S, Holder.Base).Bytes.Cells, [&](const Cell &C) {
                 return llvm::any_of(
                     Values.alternatives(C.Content),
                     [&](const Value &V) { return leadsToPageable(V); });
               });
         });
}

MemoryKind Memory::memoryKind(const State &S, ObjectId Id) const {
  switch (Objects[Id].IsPageable ? ObjectKind::Heap : kind(Id)) {
  case ObjectKind::Stack:
  case ObjectKind::Global:
  case ObjectKind::Heap:
    return object(S, Id).Registered ? MemoryKind::Pinned : MemoryKind::Pageable;
  case ObjectKind::Pinned:
    return MemoryKind::Pinned;
  case ObjectKind::Device:
    return MemoryKind::Device;
  case ObjectKind::Managed:
    return MemoryKind::Managed;
  default:
    return MemoryKind::Unknown;
  }
}

MemoryKind Memory::memoryKind(const State &S, const Value &Pointer) const {
  llvm::SmallVector<MemoryKind, 2> Kinds;
  for (const Value &Address : targets(S, Pointer).Addresses)
    Kinds.push_back(memoryKind(S, Address.Base));
  return !Kinds.empty() && llvm::all_equal(Kinds) ? Kinds.front()
                                                  : MemoryKind::Unknown;
}

void Memory::create(State &S, ObjectId Id, const Value &Size,
                    const Value &Fill) {
  ObjectInfo &Info = Objects[Id];
  const std::optional<std::int64_t> Bytes = S.Path.constant(Size);
  Info.Size = !Info.Initial || Info.Size == Bytes ? Bytes : std::nullopt;
  Info.Initial = Blank;

  const Shared<ObjectState> &Earlier = S.Heap.get(Id);
  if (Earlier && S.Path.truth(Earlier->Freed) != true) {
    ObjectState &Object = editObject(S, Id);
    Object.IsSummary = Info.Merged = true;
    Object.Freed = Value::constant(0);
    if (Object.Size != Size)
      Object.Size = Values.unknown();
    return;
  }
  ObjectState Object;
  Object.Bytes.Fill = Fill;
  Object.Size = Size;
  Object.Birth = Values.freshSymbol();
  S.Heap.edit(Id) = Shared<ObjectState>(std::move(Object));
}

const ObjectState &Memory::object(const State &S, ObjectId Id) const {
  const Shared<ObjectState> &Object = S.Heap.get(Id);
  return Object ? *Object : *initial(Id, S.Path);
}

ObjectState &Memory::editObject(State &S, ObjectId Id) {
  Shared<ObjectState> &Object = S.Heap.edit(Id);
  if (!Object)
    Object = initial(Id, S.Path);
  return Object.edit();
}

Contents &Memory::editBytes(State &S, ObjectId Id) {
  ObjectState &Object = editObject(S, Id);
  Object.Version = Values.freshSymbol();
  return Object.Bytes;
}

/// The address that `Pointer` has. An unknown pointer gets an external object
/// of its own, and a null pointer gives an undefined value.
Value Memory::target(const Value &Pointer) const {
  if (Pointer.isAddress())
    return Pointer;
  if (Pointer.Is != Value::Affine || !Pointer.Symbol)
    return {};
  const ObjectId Id = name(Digest(Pointer.Symbol, Pointer.Scale), {});
  if (!Objects[Id].Initial && Values.isForgotten(Pointer)) {
    ObjectState Lost;
    Lost.Size = Values.unknown();
    Lost.Bytes.Fill = forgottenBytes(Values);
    Objects[Id].Initial = Shared<ObjectState>(std::move(Lost));
  }
  return Value::address(Id, Pointer.Offset);
}

Targets Memory::targets(const State &S, const Value &Pointer) const {
  if (Pointer.isAddress())
    return {{Pointer}, {}, Pointer};
  Targets Result;
  Result.Pointer = Pointer;
  for (const Value &Alternative : S.Path.alternatives(Pointer))
    if (Value Address = target(Alternative); Address.defined())
      Result.Addresses.push_back(Address);
  Result.Each = Confidence::mustIf(Result.only() ||
                                   Values.info(Pointer.Symbol).Trust.must());
  return Result;
}

/// Reads a short table of constants, functions or managed buffers as a choice
/// whose selector is the index. Then `table[i].allocate` and `table[i].release`
/// come from one row, and `buffers[i]` is not `buffers[1 - i]`. Undefined for
/// any other object.
Value Memory::loadRow(const State &S, const Value &Address,
                      std::int64_t Size) const {
  const Contents &Bytes = object(S, Address.Base).Bytes;
  if (Size > PointerSize || Bytes.Cells.empty() || !Bytes.WeakCells.empty() ||
      object(S, Address.Base).IsSummary)
    return {};
  const std::int64_t End =
      Objects[Address.Base].Size.value_or(Bytes.Cells.back().end());
  const Range Rows =
      Range(0, End - Size)
          .preimage(Address.Scale, Address.Offset)
          .intersect(S.Path.range(Value::symbol(Address.Symbol)));
  auto LeadsTo = [&](ObjectKind Kind, const Value &V) {
    return V.isAddress() && kind(V.Base) == Kind;
  };
  auto Holds = [&](ObjectKind Kind) {
    return llvm::any_of(
        Bytes.Cells, [&](const Cell &C) { return LeadsTo(Kind, C.Content); });
  };
  if (Rows.empty() ||
      Values.budget().exceeds(Limit::TableRows, Rows.high() - Rows.low() + 1))
    return {};
  const bool OfBuffers =
      !isConstant(Address.Base) && !Holds(ObjectKind::Function);
  if (OfBuffers &&
      (Values.info(Address.Symbol).Summary || !Holds(ObjectKind::Managed)))
    return {};

  llvm::SmallVector<Value, 4> Cases;
  llvm::SmallVector<Guard, 2> Guards;
  for (std::int64_t Row = Rows.low(); Row <= Rows.high(); ++Row) {
    Cases.push_back(Bytes.read(Values, S.Path,
                               (Address.Scale * Row) + Address.Offset, Size));
    Guards.push_back({{Address.Symbol, Range::exactly(Row)}});
    if (Cases.back().Is != Value::Affine ||
        (OfBuffers && !LeadsTo(ObjectKind::Managed, Cases.back())))
      return {};
  }
  SymbolId &Selector =
      RowSelectors[Digest(Address.Symbol, Rows.low(), Rows.high()).key()];
  if (!Selector)
    Selector = Values.addSelector(std::move(Guards), Confidence::may());
  return Values.choice(Selector, Cases);
}

/// Notes the access if `Content` may be a handle, or lead to one.
Value Memory::logged(const Value &Slot, const Value &Content) const {
  const llvm::ArrayRef<Value> All = Values.alternatives(Content);
  if ((Slot.defined() || (All.size() > 1 && All.front().isNull())) &&
      llvm::any_of(All, [&](const Value &One) {
        return One.isAddress() && Values.isRelevant(One.Base) &&
               kind(One.Base) != ObjectKind::Managed &&
               !Objects[One.Base].IsCode;
      }))
    Tables.note(Slot, Content);
  return Content;
}

std::optional<std::int64_t> Memory::localBuffer(const State &S, ObjectId Holder,
                                                std::int64_t Offset) const {
  constexpr std::int64_t Header = 2 * PointerSize;
  std::optional<std::int64_t> Found;
  for (const Cell &Member : object(S, Holder).Bytes.Cells)
    if (const Value Own = Value::address(Holder, Member.Offset + Header);
        Own.Offset <= Offset &&
        llvm::is_contained(Values.alternatives(Member.Content), Own))
      Found = Own.Offset;
  return Found;
}

/// Whether `Offset` is among the characters that a short `std::string` keeps
/// within itself, and those are not known.
static bool isUnknownShortText(const Memory &Mem, const State &S,
                               ObjectId Holder, std::int64_t Offset) {
  const std::optional<std::int64_t> Buffer = Mem.localBuffer(S, Holder, Offset);
  if (!Buffer || Offset >= *Buffer + Memory::LocalCapacity)
    return false;
  const Value Letter =
      Mem.object(S, Holder).Bytes.read(Mem.values(), S.Path, Offset, 1);
  return !S.Path.constant(Letter) && !Mem.values().isForgotten(Letter);
}

Value Memory::loadFrom(const State &S, const Value &Address,
                       std::int64_t Size) const {
  if (!Address.defined())
    return {};
  const ObjectState &Object = object(S, Address.Base);
  const Offsets Where = Offsets::of(Address, S.Path);
  auto FromTable = [&](const Value &Element) {
    if (Values.holdsAddress(Element))
      Tables.LastPointer = {Address, Element};
    return logged(Address, Element);
  };
  if (!Where.Stride) {
    const Value Only = Object.Bytes.read(Values, S.Path, Where.Phase, Size);
    return Object.Bytes.WeakCells.empty() ? logged({}, Only) : FromTable(Only);
  }
  if (const Value Member = loadRow(S, Address, Size); Member.defined())
    return Member;
  const Digest Key(Address, Size, Object.Version);
  if (Size == 1 &&
      isUnknownShortText(*this, S, Address.Base, Where.Bounds.low()))
    return Values.derived(Key);
  if (Size <= PointerSize)
    return FromTable(Object.Bytes.readAny(Values, S.Path, Where, Size, Key));

  llvm::SmallVector<Cell, 4> Words;
  for (std::int64_t At = 0; At < Size; At += PointerSize) {
    Value Next = Address;
    Next.Offset += At;
    if (Values.budget().exceeds(Limit::StructBytes, At + 1)) {
      Words.push_back({At, Size - At, unknownBytes(Values)});
      break;
    }
    const std::int64_t Length = std::min(PointerSize, Size - At);
    if (Value Word = loadFrom(S, Next, Length); Word.defined())
      Words.push_back({At, Length, Word});
  }
  return Values.pack(Words);
}

Value Memory::load(const State &S, const Value &Pointer,
                   std::int64_t Size) const {
  if (Pointer.Is != Value::Choice)
    return loadFrom(S, target(Pointer), Size);
  if (Size > PointerSize) {
    llvm::SmallVector<Cell, 4> Words;
    for (std::int64_t At = 0; At < Size; At += PointerSize) {
      const std::int64_t Length = std::min(PointerSize, Size - At);
      if (Value Word = loadAt(S, Pointer, At, Length); Word.defined())
        Words.push_back({At, Length, Word});
    }
    return Values.pack(Words);
  }
  auto From = [&](const Value &One) { return loadFrom(S, target(One), Size); };
  return logged({}, Arithmetic(Values, S.Path).map(Pointer, From));
}

Value Memory::loadAt(const State &S, const Value &Pointer, std::int64_t Offset,
                     std::int64_t Size) const {
  return load(S, Arithmetic(Values, S.Path).add(Pointer, Offset), Size);
}

void Memory::noteHolder(const State &S, ObjectId Holder, const Value &Stored) {
  Values.forEachAddress(Stored, [&](const Value &Address) {
    if (!Values.isRelevant(Address.Base) || Objects[Address.Base].IsCode)
      return;
    Values.markRelevant(Holder);
    if (kind(Holder) == ObjectKind::External && !Objects[Address.Base].Escaped)
      escape(S, Address);
  });
}

void Memory::noteRepeats(const Value &Slot, const Value &Stored) {
  const TableAccess &Read = Tables.LastPointer;
  if (Slot.isAddress() && Slot.Base == Read.Slot.Base && Slot != Read.Slot)
    Values.forEachAddress(Stored, [&](const Value &Address) {
      Objects[Address.Base].IsRepeated |=
          llvm::is_contained(Values.alternatives(Read.Content), Address);
    });
}

void Memory::store(State &S, const Value &Pointer, const Value &V,
                   std::int64_t Size) {
  const llvm::ArrayRef<Value> All = Values.alternatives(Pointer);
  const bool Single = Pointer.isAddress() || targets(S, Pointer).only();
  // Member by member, each can record which of the targets received it.
  if (!Single && V.Is == Value::Aggregate &&
      All.size() <= most(Limit::GatedStores)) {
    for (const Cell &C : Values.cells(V))
      if (C.end() <= Size)
        storeAt(S, Pointer, C.Offset, C.Content, C.Size);
    return;
  }
  for (unsigned I : S.Path.feasible(Pointer)) {
    const Value Address = target(All[I]);
    if (!Address.defined() || isConstant(Address.Base))
      continue;
    noteHolder(S, Address.Base, V);
    const Offsets Where = Offsets::of(Address, S.Path);
    if (Where.Stride && V.Is == Value::Aggregate)
      for (const Cell &C : Values.cells(V))
        logged(Arithmetic(Values, S.Path).add(Address, C.Offset), C.Content);
    else if (Where.Stride)
      logged(Address, V);
    const bool OnePlace = !Where.Stride && !object(S, Address.Base).IsSummary;
    if (OnePlace && Single) {
      editBytes(S, Address.Base).write(Values, Where.Phase, Size, V);
      continue;
    }
    // The pointer's selector says whether this object received the value.
    const Value Old = OnePlace ? loadFrom(S, Address, Size) : Value();
    Contents &Bytes = editBytes(S, Address.Base);
    if (Old.Is == Value::Affine && V.Is == Value::Affine &&
        All.size() <= most(Limit::GatedStores)) {
      llvm::SmallVector<Value, 4> Cases(All.size());
      for (auto [Index, Case] : llvm::enumerate(Cases))
        Case = All[Index] == All[I] ? V : Old;
      Bytes.write(Values, Where.Phase, Size,
                  Values.choice(Pointer.Symbol, Cases));
    } else {
      Bytes.writeAny(Values, S.Path, Where, Size, V);
    }
  }
}

void Memory::storeAt(State &S, const Value &Pointer, std::int64_t Offset,
                     const Value &V, std::int64_t Size) {
  store(S, Arithmetic(Values, S.Path).add(Pointer, Offset), V, Size);
}

void Memory::copyBetween(State &S, const Value &To, const Value &From,
                         const Value &Length, bool Strong) {
  const Contents Source = object(S, From.Base).Bytes;
  const Offsets Origin = Offsets::of(From, S.Path);
  const Offsets Goal = Offsets::of(To, S.Path);
  const std::int64_t Most = S.Path.range(Length).high();
  const Range Read =
      Origin.Bounds + Range(0, Most == Range::Max ? Most : Most - 1);
  const bool Aligned = !Origin.Stride && !Goal.Stride;
  const std::int64_t Shift = Goal.Phase - Origin.Phase;

  Values.budget().charge(Source.Cells.size());
  Contents &Bytes = editBytes(S, To.Base);
  Bytes.forgetNumbers(Values, Offsets::anywhere(Goal.Bounds + Range(0, Most)),
                      1);
  auto Move = [&](const Offsets &At, std::int64_t Size, const Value &V) {
    if (!Values.holdsAddress(V) || At.Bounds.intersect(Read).empty())
      return;
    noteHolder(S, To.Base, V);
    if (Aligned && !At.Stride && Strong) {
      Bytes.write(Values, At.Phase + Shift, Size, V);
      return;
    }
    const std::int64_t Stride = Aligned && At.Stride ? At.Stride : PointerSize;
    const Range Bounds =
        Aligned ? At.Bounds.image(1, Shift) : Goal.Bounds + Range(0, Most);
    Bytes.writeAny(
        Values, S.Path,
        {Bounds, Stride,
         Aligned ? (((At.Phase + Shift) % Stride) + Stride) % Stride : 0},
        Size, V);
  };
  for (const WeakCell &Weak : Source.WeakCells)
    Move(Weak.Where, PointerSize, Weak.Content);
  for (const Cell &C : Source.Cells)
    Move(Offsets::at(C.Offset), C.Size, C.Content);
}

void Memory::copy(State &S, const Value &To, const Value &From,
                  const Value &Length) {
  const std::optional<std::int64_t> Bytes = S.Path.constant(Length);
  if (Bytes && *Bytes <= 0)
    return;
  const Targets Goals = targets(S, To);
  const Targets Origins = targets(S, From);
  const Value *Origin = Origins.only();
  if (Bytes && Origin && !Offsets::of(*Origin, S.Path).Stride) {
    const Contents &Source = object(S, Origin->Base).Bytes;
    const bool OneGoal = Goals.only() && !Goals.only()->Symbol;
    if (*Bytes <= most(Limit::StructBytes) ||
        (OneGoal && Source.WeakCells.empty())) {
      store(S, To,
            Values.pack(Source.slice(Values, S.Path,
                                     S.Path.range(*Origin).low(), *Bytes)),
            *Bytes);
      return;
    }
  } else if (Bytes && *Bytes <= most(Limit::StructBytes)) {
    const Value Copied = load(S, From, *Bytes);
    store(S, To, Copied.defined() ? Copied : unknownBytes(Values), *Bytes);
    return;
  }
  for (const Value &Goal : Goals.Addresses) {
    if (isConstant(Goal.Base))
      continue;

    for (const Value &Source : Origins.Addresses)
      copyBetween(S, Goal, Source, Length, Goals.only() && Origin);
  }
}

void Memory::fill(State &S, const Value &To, const Value &Byte,
                  const Value &Length) {
  const std::optional<std::int64_t> Bytes = S.Path.constant(Length);
  if (Bytes && *Bytes > 0 && Byte.isNull())
    store(S, To, Byte, *Bytes);
  else
    havoc(S, To, Bytes);
}

void Memory::havoc(State &S, const Value &Pointer,
                   std::optional<std::int64_t> Length) {
  const Targets Goals = targets(S, Pointer);
  for (const Value &Address : Goals.Addresses) {
    if (isConstant(Address.Base) || Length.value_or(1) <= 0)
      continue;
    const Offsets Where = Offsets::of(Address, S.Path);
    Contents &Bytes = editBytes(S, Address.Base);
    if (!Length || Where.Stride || !Bytes.WeakCells.empty()) {
      const bool WasForgotten = Values.isForgotten(Bytes.Fill);
      Bytes.forgetNumbers(
          Values,
          Length ? Where : Offsets::anywhere({Where.Bounds.low(), Range::Max}),
          Length.value_or(1));
      // What comes from outside may really be anything.
      if (!WasForgotten)
        Bytes.Fill = unknownBytes(Values);
      continue;
    }
    const auto Before = Bytes.slice(Values, S.Path, Where.Phase, *Length);
    Bytes.write(Values, Where.Phase, *Length, unknownBytes(Values));
    for (const Cell &C : Before)
      if (Values.holdsAddress(C.Content))
        Bytes.write(Values, Where.Phase + C.Offset, C.Size, C.Content);
  }
}

std::optional<std::string> Memory::string(const State &S, const Value &Pointer,
                                          std::int64_t Length) const {
  const llvm::SmallVector<Value, 4> Starts = S.Path.alternatives(Pointer);
  if (Starts.size() != 1 || !Starts[0].isAddress() || Starts[0].Symbol)
    return std::nullopt;
  const Contents &Bytes = object(S, Starts[0].Base).Bytes;
  std::string Text;
  for (std::int64_t At = 0; At < Length; ++At) {
    const Value Byte = Bytes.read(Values, S.Path, Starts[0].Offset + At, 1);
    if (!Byte.isConstant())
      return std::nullopt;
    if (Byte.isNull())
      break;
    Text += static_cast<char>(Byte.Offset);
  }
  return Text;
}

llvm::SmallVector<Value> Memory::reachable(const State &S,
                                           llvm::ArrayRef<Value> Roots) const {
  llvm::SmallVector<Value> Found;
  llvm::SmallDenseSet<ObjectId, 16> Seen;
  auto Visit = [&](const Value &Address) {
    if (!Objects[Address.Base].IsCode && Seen.insert(Address.Base).second)
      Found.push_back(Address);
  };
  for (const Value &Root : Roots)
    for (const Value &Alternative : S.Path.alternatives(Root))
      Values.forEachAddress(Alternative, Visit);
  for (std::size_t Next = 0; Next < Found.size();
       ++Next, Values.budget().charge())
    object(S, Found[Next].Base)
        .Bytes.forEachAddress(Values, Range::Min, Range::Max, Visit);
  return Found;
}

void Memory::escape(const State &S, llvm::ArrayRef<Value> Roots) {
  for (const Value &Address : reachable(S, Roots))
    Objects[Address.Base].Escaped = true;
}

} // namespace umguard
