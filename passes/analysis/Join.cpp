#include "passes/analysis/Join.h"

#include "passes/analysis/Machine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

/// The passes of a loop summary that may add cells to an object.
static constexpr unsigned MaxLayoutChanges = 3;

/// Whether only one of two paths has made this managed allocation. The other
/// may hold an earlier one from the same place, which it has freed.
static bool isOnOnePath(const ObjectInfo &Info, const Shared<ObjectState> &A,
                        const Shared<ObjectState> &B) {
  if (Info.Kind != ObjectKind::Managed)
    return false;
  if (!A || !B)
    return true;
  const ObjectState &Older = A->Birth < B->Birth ? *A : *B;
  return A->Birth != B->Birth && !Older.Freed.isNull();
}

Join::Join(Machine &M, State &Into, const State &Other, Mode How,
           std::uint32_t Summary)
    : M(M), Values(M.Values), Into(Into), Other(Other), MyPath(Into.Path),
      How(How), Summary(Summary) {
  if (How == Widen)
    Changed = Into.Path.widen(Other.Path);
  if (How == Merge)
    Apart = Into.Path.join(Other.Path);
  if (How != Extrapolate)
    joinActivity();
  Into.Heap.forEachDifference(
      Other.Heap, [&](ObjectId Id, const Shared<ObjectState> &Mine,
                      const Shared<ObjectState> &Theirs) {
        ++M.Steps;
        const ObjectInfo &Info = M.Mem.info(Id);
        const bool Permanent = Info.Kind == ObjectKind::External ||
                               (!Info.Origin && Info.Kind != ObjectKind::Stack);
        if (How == Merge && !Permanent && isOnOnePath(Info, Mine, Theirs)) {
          joinLifetime(Id, Mine, Theirs);
        } else if (Permanent || (Mine && Theirs)) {
          // Each pass makes new unknown pointers, and none meets them again.
          const bool Passing = Info.Kind == ObjectKind::External && !Mine &&
                               M.LoopPasses[Summary] > 1;
          if (!Passing)
            joinObject(Id, M.Mem.object(Other, Id));
        } else if (Theirs && How != Extrapolate) {
          // A local that the loop wrote must not keep one iteration's value.
          if (How == Widen && Info.Kind == ObjectKind::Stack)
            joinObject(Id, *Theirs);
          else
            Into.Heap.edit(Id) = Theirs;
          Changed |= Info.Kind != ObjectKind::Stack;
        }
      });
}

void Join::joinActivity() {
  M.Trace.join(Into, Other, /*ClosesLoop=*/How == Widen);
  if (!(Into.Now == Other.Now)) {
    const bool Alike = mayMerge(Into, Other);
    const Activity Before = *Into.Now;
    M.Steps += Before.Gpu.pending().size() * Other.gpu().pending().size();
    Activity &Now = Into.Now.edit();
    Now.Gpu.merge(Other.gpu(), Alike);
    llvm::erase_if(Now.Running, [&](ThreadId T) {
      return !llvm::is_contained(Other.Now->Running, T);
    });
    if (!Alike)
      M.Log.gap("too many paths with different GPU work meet here, so work "
                "that is pending on only some of them is not reported");
    Changed |= Now.Gpu != Before.Gpu;
  }
  if (How != Merge)
    return;
  if (Into.gpu().pending().empty() && Into.Now->Running.empty())
    Into.Path.forgetOldDisjunctions();
  if (!Apart.Mine.empty() && !Apart.Theirs.empty() &&
      (Apart.Mine.size() + Apart.Theirs.size() > 2 ||
       Apart.Mine[0].Symbol != Apart.Theirs[0].Symbol))
    Into.Path.requireSome(side());
}

void Join::joinLifetime(ObjectId Id, const Shared<ObjectState> &Mine,
                        const Shared<ObjectState> &Theirs) {
  const Value Absent = Value::constant(ObjectState::NeverMade);
  const bool IsMine = Mine && (!Theirs || Mine->Birth > Theirs->Birth);
  const Value Freed =
      IsMine ? value(Mine->Freed, Absent) : value(Absent, Theirs->Freed);
  if (!IsMine)
    Into.Heap.edit(Id) = Theirs;
  M.Mem.editObject(Into, Id).Freed = Freed;
}

void Join::joinObject(ObjectId Id, const ObjectState &Theirs) {
  const ObjectState Mine = M.Mem.object(Into, Id);
  ObjectState &Result = M.Mem.editObject(Into, Id);
  Result.Size = value(Mine.Size, Theirs.Size);
  if (How != Extrapolate) {
    Result.Freed = value(Mine.Freed, Theirs.Freed);
    Result.FreedAt = Mine.FreedAt ? Mine.FreedAt : Theirs.FreedAt;
    if (Mine.Discarded.empty() && Mine.Bytes == Theirs.Bytes) {
      Result.Discarded = Theirs.Discarded;
      Result.DiscardedAt = Theirs.DiscardedAt;
    }
    Changed |= (Theirs.Many && !Mine.Many) ||
               (Theirs.VagueAttachment && !Mine.VagueAttachment);
    Result.Many |= Theirs.Many;
    Result.VagueAttachment |= Theirs.VagueAttachment;
    Result.Registered |= Theirs.Registered;
  }
  if (Mine.Bytes == Theirs.Bytes)
    return;
  const llvm::SaveAndRestore<bool> Where(
      OnHeap, M.Mem.kind(Id) == ObjectKind::Heap ||
                  M.Mem.kind(Id) == ObjectKind::Managed);
  Result.Version = Values.freshSymbol();
  Result.Bytes.Fill = joinBytes(Mine.Bytes.Fill, Theirs.Bytes.Fill);
  std::optional<Contents> Settled;
  if (How == Widen && M.LoopPasses[Summary] > MaxLayoutChanges)
    Settled = withSettledLayout(Mine.Bytes, Theirs.Bytes);
  const Contents &Added = Settled ? *Settled : Theirs.Bytes;
  joinCells(Result.Bytes, Mine.Bytes, Added);
  if (How != Extrapolate)
    joinSmears(Result.Bytes, Added);
  else if (Mine.Bytes.Cells.size() > Theirs.Bytes.Cells.size() &&
           !Mine.Bytes.Fill.isNull())
    // An array is being filled. Expecting the rest saves a pass over the loop.
    Result.Bytes.Fill = joinBytes(unknownBytes(Values), unknownBytes(Values));
}

/// A pointer that turns up at a new offset late in a summary belongs to an
/// array that grows, so it stands for all the elements from there on.
Contents Join::withSettledLayout(const Contents &Mine, const Contents &Theirs) {
  Contents Result = Theirs;
  for (const Cell &C : Theirs.Cells) {
    const auto Twin = llvm::partition_point(
        Mine.Cells, [&](const Cell &Old) { return Old.end() <= C.Offset; });
    if (!Values.holdsAddress(C.Content) ||
        (Twin != Mine.Cells.end() && Twin->Offset < C.end()))
      continue;
    Result.write(Values, C.Offset, C.Size, {});
    Result.writeAny(Values, Other.Path,
                    {{C.Offset, Range::Max}, C.Size, C.Offset % C.Size}, C.Size,
                    C.Content);
  }
  return Result;
}

/// Joins two fills, or two cells that are too wide for a number.
Value Join::joinBytes(const Value &Mine, const Value &Theirs) {
  const bool Forgotten = Values.isForgotten(Mine) || Values.isForgotten(Theirs);
  if (Mine == Theirs || !Theirs.defined() ||
      (standsForAny(Mine.Symbol) && Values.isForgotten(Mine) == Forgotten))
    return Mine;
  if (How == Merge && !Mine.defined())
    return Theirs;
  if (How == Merge && !Forgotten)
    return unknownBytes(Values);
  Changed = true;
  return {Value::Blob, 0, 0,
          Values.addSymbol({.Forgotten = Forgotten, .Summary = Summary}), 0};
}

void Join::joinCells(Contents &Result, const Contents &Mine,
                     const Contents &Theirs) {
  llvm::SmallVector<std::pair<std::int64_t, int>, 32> Edges;
  for (const Contents *Bytes : {&Mine, &Theirs})
    for (const Cell &C : Bytes->Cells)
      Edges.append({{C.Offset, 1}, {C.end(), -1}});
  llvm::sort(Edges);
  M.Steps += Edges.size() / 4;

  Result.Cells.clear();
  int Open = 0;
  for (std::size_t I = 0; I + 1 < Edges.size(); ++I) {
    Open += Edges[I].second;
    const std::int64_t Offset = Edges[I].first;
    const std::int64_t Size = Edges[I + 1].first - Offset;
    if (Open == 0 || Size == 0)
      continue;
    auto Piece = [&](const Contents &Bytes, const PathCondition &Path) {
      const auto Pieces = Bytes.slice(Values, Path, Offset, Size);
      if (Pieces.size() > 1)
        return unknownBytes(Values);
      return Pieces.empty() ? Value() : Pieces[0].Content;
    };
    const Value A = Piece(Mine, MyPath);
    const Value B = Piece(Theirs, Other.Path);
    Value Both;
    if (A == B || Size > PointerSize ||
        (A.Is == Value::Blob && How != Merge && !Values.holdsAddress(B)))
      Both = joinBytes(A, B);
    else
      Both = value(Mine.read(Values, MyPath, Offset, Size),
                   Theirs.read(Values, Other.Path, Offset, Size));
    const bool SameAsFill = Both.Is == Value::Blob &&
                            Both.Symbol == Result.Fill.Symbol &&
                            Result.Smears.empty();
    if (Both.defined() && !SameAsFill)
      Result.Cells.push_back({Offset, Size, Both});
  }
}

void Join::joinSmears(Contents &Result, const Contents &Theirs) {
  for (const Smear &New : Theirs.Smears) {
    auto Twin = llvm::find_if(Result.Smears, [&](const Smear &S) {
      return S.Where.Stride == New.Where.Stride &&
             S.Where.Phase == New.Where.Phase;
    });
    if (Twin == Result.Smears.end()) {
      Result.Smears.push_back(New);
      Changed = true;
      continue;
    }
    Range &Bounds = Twin->Where.Bounds;
    if (!Bounds.contains(New.Where.Bounds)) {
      Bounds = Bounds.unite(New.Where.Bounds);
      if (How == Widen)
        Bounds = {Bounds.low() < 0 ? Range::Min : 0, Range::Max};
      Changed = true;
    }
    Twin->Content = value(Twin->Content, New.Content);
  }
}

} // namespace umguard
