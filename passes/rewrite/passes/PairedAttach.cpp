#include "passes/rewrite/passes/PairedAttach.h"

#include "passes/rewrite/placement/Operand.h"
#include "passes/rewrite/placement/SyncSpelling.h"
#include "passes/rewrite/safety/AttachSafety.h"
#include "passes/rewrite/safety/StreamPairing.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {
namespace {

/// The counted loop whose every round runs the code at an offset, or null.
const Statement *loopThatRuns(const Function &In, unsigned Offset) {
  const std::vector<const Statement *> Chain = In.statementsAt(Offset);
  const auto Outer = llvm::find_if(Chain, [](const Statement *S) {
    return S->Is == Statement::Loop || S->Is == Statement::Branch;
  });
  return Outer != Chain.end() && (*Outer)->Counts ? *Outer : nullptr;
}

/// Moves an element from one loop to a later one over the same range. For
///   for (i = 0; i < n; ++i) cudaStreamCreate(&streams[i]);
/// and a point in `for (k = 0; k < n; ++k)`, it gives `streams[k]`.
Expr fromEarlierLoop(const Snapshot &Now, const ExprInContext &From,
                     const InsertionPoint &At) {
  const Position &There = From.Frames.front();
  if (Now.functionAt(There) != At.In)
    return {};
  const Statement *Earlier = loopThatRuns(*At.In, There.Offset);
  const Statement *Own = loopThatRuns(*At.In, At.At->Range.Begin);
  if (!Earlier || !Own || Earlier->SequenceEnd != Own->SequenceEnd ||
      Earlier->Range.End > Own->Range.Begin)
    return {};
  const CountedLoop &A = *Earlier->Counts, &B = *Own->Counts;
  if (!isPrintable(A.Limit) || !A.First.isNumber(0) || !B.First.isNumber(0) ||
      print(A.Limit) != print(B.Limit) ||
      At.In->changes(A.Limit, {Earlier->Range.Begin, At.offset()}))
    return {};
  return transform(From.Value, [&](Expr E) {
    return dependsOn(A.Counter, E) ? B.Counter : E;
  });
}

class PairedAttachPlanner {
public:
  PairedAttachPlanner(Plan &Out, const EventGraph &Events,
                      llvm::ArrayRef<Violation> Violations,
                      SiteIndex Allocation)
      : Out(Out), Now(Out.Now), Events(Events), Violations(Violations),
        Allocation(Allocation) {
    for (const AllocationIndex Memory : allocatedByCall(Events, Allocation))
      if (Events.allocation(Memory).Site == Allocation)
        Buffers.insert(Memory);
  }

  bool run();

private:
  std::optional<SiteIndex> creationOfStreams() const;
  Expr created(SiteIndex Site, const InsertionPoint &At) const;
  bool allWorkRespects(const StreamPairing &Pairs) const;
  bool isDrained(const Expr &Stream, const InsertionPoint &At) const;
  bool addWait(const StreamPairing &Pairs, const Violation &V, const Use &U,
               Change &C) const;
  bool offer(const StreamPairing &Pairs, const InsertionPoint &At);

  Plan &Out;
  const Snapshot &Now;
  const EventGraph &Events;
  llvm::ArrayRef<Violation> Violations;
  SiteIndex Allocation;
  std::set<AllocationIndex> Buffers;
};

/// Absent unless every use of the buffers is in view, on a stream from one
/// site.
std::optional<SiteIndex> PairedAttachPlanner::creationOfStreams() const {
  std::set<std::optional<SiteIndex>> Sites;
  for (const AllocationIndex Memory : Buffers) {
    if (hasAttach(Events, Memory) ||
        Events.allocation(Memory).Initial != AttachKind::Global ||
        !whyUsesAreUnknown(Now, Events, Memory).empty())
      return std::nullopt;
    for (const EventIndex Work : gpuUses(Events, Memory))
      Sites.insert(Events[Work].Stream
                       ? Events.facts().Streams[*Events[Work].Stream].Site
                       : std::nullopt);
  }
  return Sites.size() == 1 ? *Sites.begin() : std::nullopt;
}

/// What the site has surely created when control is at the point.
Expr PairedAttachPlanner::created(SiteIndex Site,
                                  const InsertionPoint &At) const {
  for (const ExprInContext &From : namesAtCreation(Now, Events, Site)) {
    Expr Name = fromEarlierLoop(Now, From, At);
    if (Name.Op == Expr::Opaque && surelyPrecedes(Now, From.Frames, At))
      Name = resolveAt(Now, From, At);
    if (Name.Op == Expr::Subscript || Name.Op == Expr::Member)
      return Name;
  }
  return {};
}

bool PairedAttachPlanner::allWorkRespects(const StreamPairing &Pairs) const {
  return llvm::all_of(Events.facts().Events, [&](const Event &E) {
    return !isGpuWork(E) || llvm::all_of(E.Uses, [&](const Use &U) {
      return !Buffers.contains(U.Allocation) ||
             Pairs.respectedBy(Now, Events, E, U);
    });
  });
}

/// Whether the program has just waited for the stream, and queued nothing
/// since.
bool PairedAttachPlanner::isDrained(const Expr &Stream,
                                    const InsertionPoint &At) const {
  return llvm::any_of(At.In->Calls, [&](const Call &C) {
    const Span Since{C.Offset, At.offset()};
    Stack Frames = At.Frames;
    Frames.front().Offset = C.Offset;
    return C.Does->onlyWaits() && C.Does->Syncs == libraries::Wait::Stream &&
           !C.MayBeSkipped && At.In->dominates(C.Offset, At.offset()) &&
           loopsAround(Now, Frames) == At.Loops &&
           print(resolveAt(Now, {C.Stream, Frames}, At)) == print(Stream) &&
           llvm::none_of(Events.sites(), [&](SiteIndex Site) {
             return isGpuWork(Events[Events.eventsAt(Site).front()]) &&
                    Events.isInside(Site, At.file(), Since);
           });
  });
}

/// The analysis will not see which pair the access belongs to, so its wait must
/// be certain from the text.
bool PairedAttachPlanner::addWait(const StreamPairing &Pairs,
                                  const Violation &V, const Use &U,
                                  Change &C) const {
  const Event &Access = Events[V.Accesses.front()];
  const std::optional<Operand> Spelt = operandOf(Now, Events, Access, U);
  if (!Spelt || Access.InHostFunction)
    return false;
  std::optional<std::pair<InsertionPoint, Expr>> Outermost;
  for (const InsertionPoint &At :
       insertionPointsAround(Now, Events.stack(V.Site), Side::Before)) {
    const std::optional<Rematerialized> Moved =
        rematerialize(Now, Spelt->Pointer, At);
    if (llvm::any_of(V.Conflicts,
                     [&](EventIndex Work) {
                       return holds(Events, At, *Events[Work].Site);
                     }) ||
        (Moved && Moved->VariesIn >> At.Loops != 0))
      break;
    if (std::optional<Expr> Stream = Pairs.streamFor(Now, Spelt->Pointer, At);
        Stream && (!Outermost || At.Loops < Outermost->first.Loops))
      Outermost.emplace(At, std::move(*Stream));
  }
  if (!Outermost)
    return false;
  const auto &[At, Stream] = *Outermost;
  // One wait for each element would be far too slow.
  if (Spelt->Range && !isBulkCall(Now, Events, V.Site) &&
      At.Loops == loopsAround(Now, Events.stack(V.Site)))
    return false;
  if (!isDrained(Stream, At))
    C.Insertions.push_back(
        At.insert(SyncSpeller(Now).plainWaits(At, Stream).front().Code,
                  "Wait for this buffer's own stream."));
  return true;
}

bool PairedAttachPlanner::offer(const StreamPairing &Pairs,
                                const InsertionPoint &At) {
  const std::string Buffer = print(Pairs.buffer());
  const std::string Stream = print(Pairs.stream());
  Change C;
  C.By = Pass::Attach;
  C.Summary = "attach each " + inQuotes(Buffer) + " to its " + inQuotes(Stream);
  C.Insertions = {
      At.insert(
          "umguard::attachToStream(" + Buffer + ", " + Stream + ");",
          "Each buffer has one stream, so the others need not block the CPU."),
      At.insert(waitIfLimited(Pairs.stream()))};
  std::set<std::string> Sites;
  for (const Violation &V : Violations) {
    const Use *Touched = nullptr;
    for (const EventIndex Access : V.Accesses)
      for (const Use &U : Events[Access].Uses)
        Touched = Buffers.contains(U.Allocation) ? &U : Touched;
    if (!Touched)
      continue;
    if (!addWait(Pairs, V, *Touched, C))
      return false;
    Sites.insert(Events.siteKey(V.Site));
    C.Repairs.push_back(Events.stack(V.Site).front().location());
  }
  C.Verify = [Sites, Before = countConflicts(Events, Sites)](
                 const Snapshot &After, ChangeId) {
    return countConflicts(After.limited()->Events, Sites) < Before
               ? ""
               : "an attach would not repair the access";
  };
  return Out.propose(std::move(C));
}

bool PairedAttachPlanner::run() {
  const std::optional<SiteIndex> Streams = creationOfStreams();
  if (!Streams || anyKernelPolls(Events))
    return false;
  Stack Creation = Events.stack(Allocation);
  llvm::append_range(Creation, Events.stack(*Streams));
  for (const SiteIndex Created : {Allocation, *Streams})
    for (const InsertionPoint &At :
         insertionPointsAround(Now, Events.stack(Created), Side::After))
      if (const std::optional<StreamPairing> Pairs =
              StreamPairing::of(created(Allocation, At), created(*Streams, At));
          Pairs && At.Loops == loopsAround(Now, Events.stack(Allocation)) &&
          otherCallers(Events, At).empty() && Pairs->areFixed(Now, Creation) &&
          allWorkRespects(*Pairs) && offer(*Pairs, At))
        return true;
  return false;
}

} // namespace

bool offerPairedAttach(Plan &Out, const EventGraph &Events,
                       llvm::ArrayRef<Violation> Violations,
                       AllocationIndex Memory) {
  const std::optional<SiteIndex> Site = Events.allocation(Memory).Site;
  return Site && PairedAttachPlanner(Out, Events, Violations, *Site).run();
}

} // namespace umguard::rewrite
