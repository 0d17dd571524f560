#include "passes/analysis/domain/Contents.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace umguard {
namespace {

auto firstEndingAfter(const std::vector<Cell> &Cells, std::int64_t Offset) {
  return llvm::partition_point(
      Cells, [&](const Cell &C) { return C.end() <= Offset; });
}

/// Part of a cell. Unknown bytes stay so.
Value part(ValueTable &Values, const Cell &C, std::int64_t Offset,
           std::int64_t Size) {
  const std::int64_t Skip = Offset - C.Offset;
  Value V = C.Content;
  if (V.Is == Value::Bytes) {
    V.Offset += Skip;
    return V;
  }
  if ((Skip == 0 && Size == C.Size) || V.isNull() || !V.defined())
    return V;
  if (V.isConstant() && C.Size <= PointerSize)
    return Value::constant(
        llvm::SignExtend64(V.Offset >> (8 * Skip), 8 * Size));
  const Digest Key(V, Skip, Size);
  const Value Piece =
      Values.isForgotten(V) ? Values.forgotten(Key) : Values.derived(Key);
  if (C.Size == PointerSize && Values.holdsAddress(V))
    Values.notePiece(Piece.Symbol, {Skip, Size, V});
  return Piece;
}

/// Whether a read of `Size` bytes can give the value of `S`. One that is
/// narrower than a pointer reads a handle such as cuFFT's, which is an `int`.
bool fits(const WeakCell &S, std::int64_t Size) {
  return Size == PointerSize ||
         (Size < PointerSize && S.Where.Stride % PointerSize != 0);
}

Value scalar(ValueTable &Values, const PathCondition &Path, const Value &V,
             std::int64_t Size) {
  if (V.Is != Value::Bytes)
    return V;
  return Values.isForgotten(V) ? Values.forgotten(Digest(V, Size, Path.epoch()))
                               : Values.derived(Digest(V, Size));
}

} // namespace

Offsets Offsets::of(const Value &Address, const PathCondition &Path) {
  const Range Bounds = Path.range(Address);
  if (std::optional<std::int64_t> Only = Bounds.single())
    return at(*Only);
  const std::int64_t Stride = std::max(std::abs(Address.Scale), 1);
  return {{Bounds.low(), Bounds.high()},
          Stride,
          ((Address.Offset % Stride) + Stride) % Stride};
}

bool Offsets::overlaps(std::int64_t Size, const Offsets &Other,
                       std::int64_t OtherSize) const {
  if ((Bounds + Range(1 - OtherSize, Size - 1)).intersect(Other.Bounds).empty())
    return false;
  const std::int64_t Period = std::gcd(Stride, Other.Stride);
  if (Period == 0)
    return true;
  const std::int64_t Ahead =
      (((Other.Phase - Phase) % Period) + Period) % Period;
  return Ahead < Size || Period - Ahead < OtherSize;
}

Value Contents::background(ValueTable &Values, const PathCondition &Path,
                           std::int64_t Offset, std::int64_t Size) const {
  llvm::SmallVector<Value, 2> Candidates;
  Digest Key(Offset);
  for (const WeakCell &S : WeakCells)
    if (fits(S, Size) && Offsets::at(Offset).overlaps(1, S.Where, 1)) {
      Candidates.push_back(S.Content);
      Key.add(S.Content);
    }
  if (Candidates.empty())
    return part(Values, {0, Range::Max, Fill}, Offset, Size);
  if (Fill.isNull())
    Candidates.push_back(Fill);
  return Arithmetic(Values, Path).anyOf(Candidates, Key);
}

llvm::SmallVector<Cell, 4> Contents::slice(ValueTable &Values,
                                           const PathCondition &Path,
                                           std::int64_t Offset,
                                           std::int64_t Size) const {
  const std::int64_t End = Offset + Size;
  llvm::SmallVector<Cell, 4> Pieces;
  std::int64_t At = Offset;
  auto FillUpTo = [&](std::int64_t Stop) {
    const bool ByWord =
        !WeakCells.empty() && !Values.budget().exceeds(Limit::WeakBytes, Size);
    while (At < Stop) {
      const std::int64_t Length =
          ByWord ? std::min(Stop - At, PointerSize - (At & (PointerSize - 1)))
                 : Stop - At;
      if (Value V = background(Values, Path, At, Length); V.defined())
        Pieces.push_back({At - Offset, Length, V});
      At += Length;
    }
  };
  for (auto C = firstEndingAfter(Cells, Offset);
       C != Cells.end() && C->Offset < End; ++C) {
    FillUpTo(C->Offset);
    const std::int64_t Length = std::min(C->end(), End) - At;
    Pieces.push_back({At - Offset, Length, part(Values, *C, At, Length)});
    At += Length;
  }
  FillUpTo(End);
  return Pieces;
}

Value Contents::read(ValueTable &Values, const PathCondition &Path,
                     std::int64_t Offset, std::int64_t Size) const {
  auto C = firstEndingAfter(Cells, Offset);
  if (C == Cells.end() || C->Offset >= Offset + Size) {
    if (Size <= PointerSize)
      return scalar(Values, Path, background(Values, Path, Offset, Size), Size);
  } else if (C->Offset <= Offset && Offset + Size <= C->end() &&
             Size <= PointerSize) {
    return scalar(Values, Path, part(Values, *C, Offset, Size), Size);
  }
  const llvm::SmallVector<Cell, 4> Pieces = slice(Values, Path, Offset, Size);
  if (const Value Whole =
          Size == PointerSize ? Values.reassemble(Pieces) : Value();
      Whole.defined())
    return Whole;
  std::uint64_t Bits = 0;
  for (const Cell &Piece : Pieces) {
    if (Size > PointerSize || !Piece.Content.isConstant())
      return Values.pack(Pieces);
    Bits |= (Piece.Content.Offset &
             llvm::maskTrailingOnes<std::uint64_t>(8 * Piece.Size))
            << (8 * Piece.Offset);
  }
  return Pieces.empty() ? Value()
                        : Value::constant(llvm::SignExtend64(Bits, 8 * Size));
}

Value Contents::readAny(ValueTable &Values, const PathCondition &Path,
                        const Offsets &Where, std::int64_t Size,
                        const Digest &Key) const {
  llvm::SmallVector<Value, 8> Candidates;
  bool Pointers = false;
  bool Opaque = Fill.Is == Value::Bytes;
  Values.budget().charge(Cells.size() / 4);
  for (const Cell &C : Cells) {
    if (!Where.overlaps(Size, Offsets::at(C.Offset), C.Size))
      continue;
    if ((C.Size != Size && !C.Content.isNull()) ||
        C.Content.Is == Value::Bytes) {
      Opaque = true;
      continue;
    }
    Candidates.push_back(C.Content);
    Pointers |= Values.holdsAddress(C.Content);
  }
  for (const WeakCell &S : WeakCells)
    if (fits(S, Size) && Where.overlaps(1, S.Where, 1)) {
      Candidates.push_back(S.Content);
      Pointers = true;
    }
  // An array of pointers is taken to hold only those that were seen.
  const bool Forgets =
      !Pointers && (holdsPointers(Values) || Values.isForgotten(Fill));
  if (Opaque && !Pointers)
    return Forgets ? Values.forgotten(Digest(Key, Path.epoch()))
                   : Values.derived(Key);
  if (Fill.isNull())
    Candidates.push_back(Fill);
  const Value Any = Arithmetic(Values, Path).anyOf(Candidates, Key);
  return Forgets && !llvm::all_equal(Candidates)
             ? Values.forgotten(Key, Path.range(Any))
             : Any;
}

void Contents::write(ValueTable &Values, std::int64_t Offset, std::int64_t Size,
                     const Value &V) {
  const std::int64_t End = Offset + Size;
  auto First = firstEndingAfter(Cells, Offset);
  if (First != Cells.end() && First->Offset == Offset && First->Size == Size &&
      V.defined() && V.Is != Value::Aggregate) {
    Cells[First - Cells.cbegin()].Content = V;
    return;
  }
  auto Last = First;
  while (Last != Cells.end() && Last->Offset < End)
    ++Last;

  llvm::SmallVector<Cell, 4> Replacement;
  auto Keep = [&](const Cell &C, std::int64_t From, std::int64_t To) {
    if (From < To)
      Replacement.push_back(
          {From, To - From, part(Values, C, From, To - From)});
  };
  if (First != Last)
    Keep(*First, First->Offset, Offset);
  if (V.Is == Value::Aggregate) {
    for (const Cell &C : Values.cells(V))
      if (C.end() <= Size)
        Replacement.push_back({Offset + C.Offset, C.Size, C.Content});
  } else if (V.defined()) {
    Replacement.push_back({Offset, Size, V});
  }
  if (First != Last)
    Keep(*(Last - 1), End, (Last - 1)->end());
  Cells.insert(Cells.erase(First, Last), Replacement.begin(),
               Replacement.end());
  // So many cells make an array of data. Pointers stay, and may pass the limit,
  // so this looks again only at each multiple of it.
  if (Cells.size() % (most(Limit::Cells) + 1) == 0 &&
      Values.budget().exceeds(Limit::Cells, Cells.size()))
    forgetNumbers(Values);
}

void Contents::writeAny(ValueTable &Values, const PathCondition &Path,
                        const Offsets &Where, std::int64_t Size,
                        const Value &V) {
  if (V.Is == Value::Aggregate) {
    for (const Cell &C : Values.cells(V)) {
      const std::int64_t Phase = Where.Phase + C.Offset;
      writeAny(Values, Path,
               {Where.Bounds.image(1, C.Offset), Where.Stride,
                Where.Stride ? Phase % Where.Stride : Phase},
               C.Size, C.Content);
    }
    return;
  }
  auto Either = [&](const Value &Old) {
    if (Old == V)
      return V;
    const Digest Key(Values.freshSymbol());
    const Value Any = Arithmetic(Values, Path).anyOf({Old, V}, Key);
    return Old.defined() && !Values.holdsAddress(Any) && holdsPointers(Values)
               ? Values.forgotten(Key, Path.range(Any))
               : Any;
  };
  if (std::optional<std::int64_t> Only = Where.Bounds.single()) {
    write(Values, *Only, Size,
          Size > PointerSize ? V : Either(read(Values, Path, *Only, Size)));
    return;
  }
  if (!Values.holdsAddress(V)) {
    forgetNumbers(Values, Where, Size);
    // A member of an array of structs may describe a pointer that comes later.
    if (Where.Stride > PointerSize && Where.Stride > Size && V.isConstant())
      Fill = forgottenBytes(Values);
    return;
  }
  // A wider cell, such as a cleared array, gives way to the weak cell.
  llvm::erase_if(Cells, [&](Cell &C) {
    if (!Where.overlaps(Size, Offsets::at(C.Offset), C.Size))
      return false;
    if (C.Size == Size)
      C.Content = C.Content.Is == Value::Bytes ? V : Either(C.Content);
    else if (!Fill.defined() || C.Content != Fill)
      Fill = C.Content.isNull() && !Fill.defined() ? C.Content
                                                   : unknownBytes(Values);
    return C.Size != Size;
  });
  for (WeakCell &S : WeakCells)
    if (S.Where.Stride == Where.Stride && S.Where.Phase == Where.Phase) {
      S.Where.Bounds = S.Where.Bounds.unite(Where.Bounds);
      S.Content = Either(S.Content);
      return;
    }
  WeakCells.push_back({Where, V});
}

void Contents::forgetNumbers(ValueTable &Values, const Offsets &Where,
                             std::int64_t Size) {
  llvm::erase_if(Cells, [&](const Cell &C) {
    return !Values.holdsAddress(C.Content) &&
           Where.overlaps(Size, Offsets::at(C.Offset), C.Size);
  });
  Fill = holdsPointers(Values) || Values.isForgotten(Fill)
             ? forgottenBytes(Values)
             : unknownBytes(Values);
}

bool Contents::holdsPointers(const ValueTable &Values) const {
  return !WeakCells.empty() || llvm::any_of(Cells, [&](const Cell &C) {
    return Values.holdsAddress(C.Content);
  });
}

void Contents::forEachAddress(
    const ValueTable &Values, std::int64_t Begin, std::int64_t End,
    llvm::function_ref<void(const Value &)> Visit) const {
  for (auto C = firstEndingAfter(Cells, Begin);
       C != Cells.end() && C->Offset < End; ++C)
    Values.forEachAddress(C->Content, Visit);
  for (const WeakCell &S : WeakCells)
    if (!S.Where.Bounds.intersect({Begin, End - 1}).empty())
      Values.forEachAddress(S.Content, Visit);
}

} // namespace umguard
