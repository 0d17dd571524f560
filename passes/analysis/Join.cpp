#include "passes/analysis/Join.h"

#include "passes/analysis/Machine.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

static constexpr std::size_t MaxGatedPointers = 8;
static constexpr std::size_t MaxGatedNumbers = 4;

bool mayMerge(const State &A, const State &B, bool CompareOrigins) {
  if (A.Now == B.Now)
    return true;
  const Activity &X = *A.Now;
  const Activity &Y = *B.Now;
  return X.Running == Y.Running && X.Locks == Y.Locks &&
         X.LastError == Y.LastError && X.Handling == Y.Handling &&
         (CompareOrigins ? X.Gpu == Y.Gpu : X.Gpu.behavesLike(Y.Gpu));
}

std::size_t pathLimit(const Machine &M) {
  return M.Steps < M.Options.Budget / 4 ? 32 : 6;
}

std::size_t choosePartner(const Machine &M, llvm::ArrayRef<const State *> Kept,
                          const State &New) {
  // Races depend on which kernel is pending, and not only on its stream.
  const bool CompareOrigins =
      M.platform().ConcurrentAccess && Kept.size() < pathLimit(M) / 4;
  for (auto [Index, Candidate] : llvm::enumerate(Kept))
    if (mayMerge(*Candidate, New, CompareOrigins))
      return Index;
  if (Kept.size() < pathLimit(M))
    return Kept.size();
  auto Distance = [&](const State *S) {
    std::size_t Apart = 0;
    for (auto [From, To] : {std::pair(S, &New), std::pair(&New, S)})
      Apart += llvm::count_if(From->gpu().pending(), [To](const Work &W) {
        return !llvm::is_contained(To->gpu().pending(), W);
      });
    return Apart;
  };
  llvm::SmallVector<std::size_t, 32> Distances(llvm::map_range(Kept, Distance));
  return llvm::min_element(Distances) - Distances.begin();
}

void addOutcome(Machine &M, Outcomes &Into, Outcome New) {
  llvm::SmallVector<const State *, 4> States;
  llvm::SmallVector<Outcome *, 4> Alike;
  for (Outcome &Kept : Into)
    if (Kept.Threw == New.Threw) {
      States.push_back(&Kept.After);
      Alike.push_back(&Kept);
    }
  const std::size_t Index = choosePartner(M, States, New.After);
  if (Index == Alike.size()) {
    Into.push_back(std::move(New));
    return;
  }
  Outcome &Kept = *Alike[Index];
  Kept.Result = Join(M, Kept.After, New.After, Join::Merge)
                    .value(Kept.Result, New.Result);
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
        if (Permanent || (Mine && Theirs)) {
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
    Into.Path.forgetDisjunctions();
  else if (!Apart.Mine.empty() && !Apart.Theirs.empty() &&
           (Apart.Mine.size() + Apart.Theirs.size() > 2 ||
            Apart.Mine[0].Symbol != Apart.Theirs[0].Symbol))
    Into.Path.requireSome(side());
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
  Result.Version = Values.freshSymbol();
  Result.Bytes.Fill = joinBytes(Mine.Bytes.Fill, Theirs.Bytes.Fill);
  joinCells(Result.Bytes, Mine.Bytes, Theirs.Bytes);
  if (How != Extrapolate)
    joinSmears(Result.Bytes, Theirs.Bytes);
  else if (Mine.Bytes.Cells.size() > Theirs.Bytes.Cells.size() &&
           !Mine.Bytes.Fill.isNull())
    // An array is being filled. Expecting the rest saves a pass over the loop.
    Result.Bytes.Fill = joinBytes(unknownBytes(Values), unknownBytes(Values));
}

/// Joins two fills, or two cells that are too wide for a number.
Value Join::joinBytes(const Value &Mine, const Value &Theirs) {
  if (Mine == Theirs || !Theirs.defined() || standsForAny(Mine.Symbol))
    return Mine;
  if (How == Merge)
    return Mine.defined() ? unknownBytes(Values) : Theirs;
  Changed = true;
  return {Value::Blob, 0, 0, Values.addSymbol({.Summary = Summary}), 0};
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
        Bounds = {std::min<std::int64_t>(Bounds.low(), 0), Range::Max};
      Changed = true;
    }
    Twin->Content = value(Twin->Content, New.Content);
  }
}

SymbolId Join::side() {
  if (!Side)
    Side = Values.addSelector({Apart.Mine, Apart.Theirs}, /*Exact=*/true);
  return Side;
}

Value Join::packed(const Value &Mine, const Value &Theirs) {
  Contents A;
  Contents B;
  constexpr std::int64_t Whole = Range::Max / 2;
  for (auto [Bytes, V] : {std::pair(&A, &Mine), std::pair(&B, &Theirs)})
    if (V->Is == Value::Packed)
      Bytes->write(Values, 0, Whole, *V);
    else
      Bytes->write(Values, 0, V->isNull() ? 2 * PointerSize : PointerSize, *V);
  Contents Both;
  joinCells(Both, A, B);
  return Values.pack(Both.Cells);
}

Value Join::gate(const Value &Mine, const Value &Theirs) {
  llvm::SmallVector<Value, 4> Cases;
  llvm::SmallVector<std::pair<const Value *, unsigned>, 4> Sources;
  for (auto [V, Path] :
       {std::pair(&Mine, &MyPath), std::pair(&Theirs, &Other.Path)})
    for (unsigned I : Path->feasible(*V)) {
      Cases.push_back(Values.alternatives(*V)[I]);
      Sources.emplace_back(V, I);
    }
  const bool Pointers =
      Values.holdsAddress(Mine) || Values.holdsAddress(Theirs);
  if (Cases.size() > (Pointers ? MaxGatedPointers : MaxGatedNumbers))
    return Arithmetic(Values, Into.Path)
        .cover(Cases, Digest(Values.freshSymbol()));

  auto SelectorOf = [](const Value &V) {
    return V.Is == Value::Choice ? V.Symbol : 0;
  };
  if (!SelectorOf(Mine) && !SelectorOf(Theirs))
    return Values.choice(side(), Cases);
  SymbolId &Selector = Selectors[{SelectorOf(Mine), SelectorOf(Theirs)}];
  if (!Selector) {
    llvm::SmallVector<Guard, 2> Guards;
    bool Exact = true;
    for (auto [V, Index] : Sources) {
      Guard &G = Guards.emplace_back(
          Guard{{side(), Range::exactly(V == &Mine ? 0 : 1)}});
      if (SymbolId Earlier = SelectorOf(*V)) {
        G.push_back({Earlier, Range::exactly(Index)});
        Exact &= Values.info(Earlier).Exact;
      }
    }
    Selector = Values.addSelector(std::move(Guards), Exact);
  }
  return Values.choice(Selector, Cases);
}

bool Join::standsForAny(SymbolId S) const {
  return How != Merge && Values.info(S).Summary == Summary;
}

bool Join::subsumes(const Value &Mine, const Value &Theirs) const {
  if (Mine.Is == Value::Choice && !standsForAny(Mine.Symbol))
    return false;
  const bool Full = Values.alternatives(Mine).size() == MaxAlternatives;
  return llvm::all_of(Other.Path.alternatives(Theirs), [&](const Value &New) {
    bool Found = false;
    for (const Value &Old : Values.alternatives(Mine)) {
      if (Old.Base != New.Base)
        continue;
      Found = true;
      if (Old == New ||
          (!Old.Symbol && Other.Path.range(New).single() == Old.Offset))
        return true;
      if (standsForAny(Old.Symbol) && New.Scale % Old.Scale == 0 &&
          (New.Offset - Old.Offset) % Old.Scale == 0 &&
          MyPath.range(Old).contains(Other.Path.range(New)))
        return true;
    }
    if (Full && !Found)
      Values.lose(New);
    return Full && !Found;
  });
}

Value Join::generalize(const Value &Mine, const Value &Theirs) {
  llvm::SmallVector<Progression, 2> Groups;
  for (const Value &V : MyPath.alternatives(Mine))
    progressionOf(Groups, V.Base).add(V, MyPath.range(V));
  for (const Value &V : Other.Path.alternatives(Theirs)) {
    const bool Known = llvm::any_of(
        Groups, [&](const Progression &P) { return P.Base == V.Base; });
    if (!Known && (How == Extrapolate || Groups.size() == MaxAlternatives)) {
      if (How == Widen)
        Values.lose(V);
      continue;
    }
    Progression &Group = progressionOf(Groups, V.Base);
    const Range Old = Group.Bounds;
    const Range New = Other.Path.range(V);
    Group.add(V, New);
    if (!Known || (How == Widen && Group.Bounds.boolean() && !V.Base))
      continue;
    const bool Below = New.low() < Old.low();
    const bool Above = New.high() > Old.high();
    Group.Bounds = {(How == Widen ? Below : Above) ? Range::Min : Old.low(),
                    (How == Widen ? Above : Below) ? Range::Max : Old.high()};
  }

  llvm::SmallVector<Value, 2> Cases;
  for (const Progression &Group : Groups)
    Cases.push_back(Group.value([&](Range Bounds) {
      return Values.addSymbol({.Bounds = Bounds, .Summary = Summary});
    }));
  if (Cases.size() <= 1)
    return Cases.empty() ? Mine : Cases.front();
  return Values.choice(
      Values.addSymbol(
          {.Bounds = {0, static_cast<std::int64_t>(Cases.size()) - 1},
           .Is = SymbolInfo::Selector,
           .Summary = Summary}),
      Cases);
}

Value Join::value(const Value &Mine, const Value &Theirs) {
  if (Mine == Theirs || !Theirs.defined())
    return Mine;
  if (Mine.Is == Value::Packed || Theirs.Is == Value::Packed)
    return packed(Mine, Theirs);
  if (How == Merge) {
    if (!Mine.defined())
      return Theirs;
    // Locations that were equal on both paths stay equal.
    Value &Known = Gated[Digest(Mine, Theirs).key()];
    if (!Known.defined())
      Known = gate(Mine, Theirs);
    return Known;
  }
  if (How == Widen && Mine.defined() && subsumes(Mine, Theirs))
    return Mine;
  const Value Result = generalize(Mine, Theirs);
  Changed |= Result != Mine;
  return Result;
}

} // namespace umguard
