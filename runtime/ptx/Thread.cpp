#include "runtime/ptx/Thread.h"

#include <utility>

namespace umguard::ptx {

/// An element of an array of shorts or ints is no part of a pointer, wherever
/// an unknown index may lead. This keeps the variables of a frame apart.
static bool isBesideArray(const Value &Held, const Value &At,
                          std::uint64_t Bytes) {
  return Held.Anchored && !At.isExact() && (Bytes == 2 || Bytes == 4);
}

LocalMemory::CellMap::const_iterator
LocalMemory::firstBeyond(Address At) const {
  const auto Next = Cells.upper_bound(At);
  if (Next == Cells.begin())
    return Next;
  const auto Before = std::prev(Next);
  return Before->first + Before->second.Bytes > At ? Before : Next;
}

Value LocalMemory::load(const Value &At, std::uint64_t Bytes) const {
  const Range Read = At.extent(Bytes);
  auto It = firstBeyond(Read.Begin);
  if (At.isExact() && It != Cells.end() && It->first <= Read.Begin &&
      Read.End <= It->first + It->second.Bytes)
    return It->second.Held.shiftedBy(Read.Begin - It->first);

  // The pieces make a number only if all of them are known.
  Value Mixed = Elsewhere;
  std::uint64_t Number = 0, Known = 0;
  for (; It != Cells.end() && It->first < Read.End; ++It) {
    const auto &[Size, Held] = It->second;
    if (!isBesideArray(Held, At, Bytes))
      Mixed.join(Held.blurred());
    if (At.isExact() && Bytes <= 8 && Held.isExact() &&
        It->first == Read.Begin + Known) {
      Number |= normalised(Held, {'u', unsigned(8 * Size)}).Low << 8 * Known;
      Known += Size;
    }
  }
  if (Known < Bytes)
    return Mixed;
  Value Whole = Value::exactly(Number);
  Whole.inherit(Mixed);
  return Whole;
}

void LocalMemory::store(const Value &At, std::uint64_t Bytes,
                        const Value &Stored, bool Certain) {
  const Range Written = At.extent(Bytes);
  if (!At.isExact() || !Certain || Bytes > 8) {
    Elsewhere.join(Stored.blurred());
    for (auto &[Start, Each] : Cells)
      if (Written.overlaps(Range::sized(Start, Each.Bytes)) &&
          !isBesideArray(Each.Held, At, Bytes))
        Each.Held.join(Stored.blurred());
    return;
  }
  for (auto It = firstBeyond(Written.Begin);
       It != Cells.end() && It->first < Written.End;
       It = firstBeyond(Written.Begin)) {
    const auto [Start, Old] = *It;
    Cells.erase(It);
    for (unsigned Byte = 0; Byte < Old.Bytes; ++Byte)
      if (!Written.contains(Start + Byte))
        Cells[Start + Byte] = {1, Old.Held.shiftedBy(Byte)};
  }
  Cells[Written.Begin] = {Bytes, Stored};
}

void LocalMemory::copy(Range Source, Address To) {
  const CellMap Copied(Cells.lower_bound(Source.Begin),
                       Cells.lower_bound(Source.End));
  for (const auto &[Start, Each] : Copied)
    store(Value::exactly(To + (Start - Source.Begin)), Each.Bytes, Each.Held,
          /*Certain=*/true);
}

bool LocalMemory::join(const LocalMemory &Other, bool Widen) {
  bool Grew = false;
  for (auto &[Start, Each] : Cells)
    Grew |=
        Each.Held.join(Other.load(Value::exactly(Start), Each.Bytes), Widen);
  for (auto [Start, Each] : Other.Cells) {
    const auto Own = firstBeyond(Start);
    if (Own == Cells.end() || Own->first >= Start + Each.Bytes) {
      Each.Held.join(Elsewhere);
      Cells[Start] = Each;
      Grew = true;
    } else if (Own->first > Start ||
               Own->first + Own->second.Bytes < Start + Each.Bytes) {
      Grew |= Elsewhere.join(Each.Held.blurred());
    }
  }
  return Elsewhere.join(Other.Elsewhere) || Grew;
}

bool Thread::join(const Thread &Other, bool Widen) {
  bool Grew = Locals.join(Other.Locals, Widen);
  for (std::size_t I = 0; I < Registers.size(); ++I)
    Grew |= Registers[I].join(Other.Registers[I], Widen);
  if (Other.Fenced && !std::exchange(Fenced, true))
    Grew = true;
  return Grew;
}

} // namespace umguard::ptx
