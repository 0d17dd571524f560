#include "passes/analysis/domain/Join.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace umguard {

/// Whether only one of two paths has made this managed allocation or handle.
/// The other may hold an earlier one from the same place, which it has freed.
static bool isOnOnePath(const ObjectInfo &Info, const Shared<ObjectState> &A,
                        const Shared<ObjectState> &B) {
  if (Info.Kind != ObjectKind::Managed && Info.Kind < ObjectKind::Stream)
    return false;
  if (!A || !B)
    return true;
  const ObjectState &Older = A->Birth < B->Birth ? *A : *B;
  return A->Birth != B->Birth && !Older.Freed.isNull();
}

Join::Join(Memory &Mem, State &Into, const State &Other, Mode How,
           LoopSummary Loop)
    : Mem(Mem), Values(Mem.values()), Into(Into), Other(Other),
      MyPath(Into.Path), How(How), Loop(Loop) {
  if (How == Widen)
    Changed = Into.Path.widen(Other.Path);
  if (How == Merge)
    Apart = Into.Path.join(Other.Path);
  if (How != Extrapolate)
    joinActivity();
  Into.Heap.forEachDifference(
      Other.Heap, [&](ObjectId Id, const Shared<ObjectState> &Mine,
                      const Shared<ObjectState> &Theirs) {
        Values.budget().charge();
        const ObjectInfo &Info = Mem.info(Id);
        const bool Permanent = Info.Kind == ObjectKind::External ||
                               (!Info.Origin && Info.Kind != ObjectKind::Stack);
        if (How == Merge && !Permanent && isOnOnePath(Info, Mine, Theirs)) {
          joinLifetime(Id, Mine, Theirs);
        } else if (Permanent || (Mine && Theirs)) {
          // Each pass makes new memos and external objects that no later pass
          // can name. Adding them would keep the widening from ending.
          const bool Transient =
              !Mine && (Info.IsMemo ? How != Merge
                                    : Info.Kind == ObjectKind::External &&
                                          Loop.Passes > 1);
          if (!Transient)
            joinObject(Id, Mem.object(Other, Id));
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
  const bool Alike = mayMerge(Into, Other);
  if (!Alike)
    Values.budget().pass(Limit::Paths);
  Into.Facts.join(Other.Facts);
  // A loop uses one selector for the pointers of all its iterations.
  if (How != Merge || Into.FreedChoice != Other.FreedChoice)
    Into.FreedChoice = {};
  if (!(Into.Now == Other.Now)) {
    const Activity Before = *Into.Now;
    Values.budget().charge(Before.Gpu.pending().size() *
                           Other.gpu().pending().size());
    Activity &Now = Into.Now.edit();
    Now.Gpu.merge(Other.gpu(), Alike);
    llvm::erase_if(Now.Running, [&](ThreadId T) {
      return !llvm::is_contained(Other.Now->Running, T);
    });
    Changed |= Now.Gpu != Before.Gpu;
  }
  if (How != Merge)
    return;
  if (Into.gpu().pending().empty() && Into.Now->Running.empty())
    Into.Path.forgetOldDisjunctions();
  if (!Apart.Mine.empty() && !Apart.Theirs.empty() &&
      (Apart.Mine.size() + Apart.Theirs.size() > 2 ||
       Apart.Mine[0].Symbol != Apart.Theirs[0].Symbol ||
       !Apart.Mine[0].Allowed.unitesExactly(Apart.Theirs[0].Allowed)))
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
  Mem.editObject(Into, Id).Freed = Freed;
}

void Join::joinObject(ObjectId Id, const ObjectState &Theirs) {
  const ObjectState Mine = Mem.object(Into, Id);
  ObjectState &Result = Mem.editObject(Into, Id);
  Result.Size = value(Mine.Size, Theirs.Size);
  if (How != Extrapolate) {
    Result.Freed = value(Mine.Freed, Theirs.Freed);
    if (!Mine.FreedAt) {
      Result.FreedAt = Theirs.FreedAt;
      Result.FreedBy = Theirs.FreedBy;
    }
    if (Mine.Discarded.empty() && Mine.Bytes == Theirs.Bytes) {
      Result.Discarded = Theirs.Discarded;
      Result.DiscardedAt = Theirs.DiscardedAt;
    } else if (Mine.Bytes != Theirs.Bytes) {
      // The test that skips a write is mostly the one that skips the read.
      Result.Discarded.intersect(Theirs.Discarded);
    }
    for (const DiscardedBytes::Write &One : Theirs.Discarded.Writes)
      Result.Discarded.write(One);
    Changed |= !Mine.Discarded.empty() && Result.Discarded != Mine.Discarded;
    Changed |= (Theirs.IsSummary && !Mine.IsSummary) ||
               (Mine.Attachment & Theirs.Attachment) != Mine.Attachment;
    Result.IsSummary |= Theirs.IsSummary;
    Result.Attachment &= Theirs.Attachment;
    Result.Registered |= Theirs.Registered;
  }
  if (Mine.Bytes == Theirs.Bytes)
    return;
  const llvm::SaveAndRestore<bool> Where(
      OnHeap,
      Mem.kind(Id) == ObjectKind::Heap || Mem.kind(Id) == ObjectKind::Managed);
  Result.Version = Values.freshSymbol();
  Result.Bytes.Fill = joinBytes(Mine.Bytes.Fill, Theirs.Bytes.Fill);
  std::optional<Contents> Settled;
  if (How == Widen && Values.budget().exceeds(Limit::LayoutPasses, Loop.Passes))
    Settled = withSettledLayout(Mine.Bytes, Theirs.Bytes);
  const Contents &Added = Settled ? *Settled : Theirs.Bytes;
  joinCells(Result.Bytes, Mine.Bytes, Added);
  if (How != Extrapolate)
    joinWeakCells(Result.Bytes, Added);
  else if (Mine.Bytes.Cells.size() > Theirs.Bytes.Cells.size() &&
           !Mine.Bytes.Fill.isNull())
    // An array is being filled. Expecting the rest saves a pass over the loop.
    Result.Bytes.Fill = joinBytes(unknownBytes(Values), unknownBytes(Values));
}

/// Widens the layout of an object. A loop such as `v.push_back(p)` puts a
/// pointer at a new offset in each pass, so a late one becomes a weak cell that
/// stands for all the elements from there on.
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
  return {Value::Bytes, 0, 0,
          Values.addSymbol(
              {.Trust = Confidence::knownIf(!Forgotten), .Summary = Loop.Id}),
          0};
}

void Join::joinCells(Contents &Result, const Contents &Mine,
                     const Contents &Theirs) {
  llvm::SmallVector<std::pair<std::int64_t, int>, 32> Edges;
  for (const Contents *Bytes : {&Mine, &Theirs})
    for (const Cell &C : Bytes->Cells)
      Edges.append({{C.Offset, 1}, {C.end(), -1}});
  llvm::sort(Edges);
  Values.budget().charge(Edges.size() / 4);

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
        (A.Is == Value::Bytes && How != Merge && !Values.holdsAddress(B)))
      Both = joinBytes(A, B);
    else
      Both = value(Mine.read(Values, MyPath, Offset, Size),
                   Theirs.read(Values, Other.Path, Offset, Size));
    const bool SameAsFill = Both.Is == Value::Bytes &&
                            Both.Symbol == Result.Fill.Symbol &&
                            Result.WeakCells.empty();
    if (Both.defined() && !SameAsFill)
      Result.Cells.push_back({Offset, Size, Both});
  }
}

void Join::joinWeakCells(Contents &Result, const Contents &Theirs) {
  for (const WeakCell &New : Theirs.WeakCells) {
    auto Twin = llvm::find_if(Result.WeakCells, [&](const WeakCell &S) {
      return S.Where.Stride == New.Where.Stride &&
             S.Where.Phase == New.Where.Phase;
    });
    if (Twin == Result.WeakCells.end()) {
      Result.WeakCells.push_back(New);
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
