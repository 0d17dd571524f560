#include "passes/analysis/TraceRecorder.h"

#include "passes/analysis/FunctionBody.h"
#include "passes/analysis/Machine.h"

namespace umguard {

static constexpr std::size_t MaxEvents = 1'000'000;

bool TraceRecorder::enabled() const {
  return (M.Options.RecordTrace || M.Options.PingPong) &&
         Result.Events.size() < MaxEvents;
}

trace::Event &TraceRecorder::append(State &S) {
  trace::Event &New = Result.Events.emplace_back();
  if (S.LastEvent != NoEvent)
    New.Predecessors.push_back(S.LastEvent);
  S.LastEvent = Result.Events.size() - 1;
  return New;
}

trace::SiteIndex TraceRecorder::site(ContextId At) {
  auto [Known, Added] =
      Sites.try_emplace(M.Stack.callPath(At), Result.Sites.size());
  if (!Added)
    return Known->second;
  trace::Site &New = Result.Sites.emplace_back();
  for (const UserFrame &Caller : M.Stack.frames(At)) {
    if (New.Frames.empty())
      New.InLibrary = Caller.CallsLibrary;
    else if (Caller.StartsThread)
      break;
    const llvm::Function &F = *Caller.At->getFunction();
    trace::Frame &Frame = New.Frames.emplace_back();
    Frame.Loc = Caller.Loc;
    Frame.Function = M.Code[F].Name.Qualified;
    for (const llvm::Loop *L = FunctionBody::of(F, M.Code[F])
                                   .Loops.getLoopFor(Caller.At->getParent());
         L; L = L->getParentLoop())
      Frame.Loops.push_back(locationOf(L->getStartLoc().get()));
  }
  return Known->second;
}

trace::AllocationIndex TraceRecorder::allocation(ObjectId Object) {
  auto [Known, Added] = Allocations.try_emplace(Object, Allocations.size());
  if (Added)
    Result.Allocations.emplace_back();
  return Known->second;
}

trace::StreamIndex TraceRecorder::stream(const StreamSet &On) {
  const Stream &First = On.Streams.front();
  const bool Merged = !On.exact();
  auto [Known, Added] = Streams.try_emplace({First.Id, Merged}, Streams.size());
  if (Added) {
    trace::StreamInfo New{First, std::nullopt, isPerThread(First), Merged};
    if (ObjectId Object = objectOf(First))
      New.Site = site(M.Mem.info(Object).Origin);
    Result.Streams.push_back(New);
  }
  return Known->second;
}

trace::Event *TraceRecorder::add(State &S, trace::EventKind Kind,
                                 const std::string &Name,
                                 llvm::ArrayRef<DeviceUse> Uses,
                                 const StreamSet *On) {
  if (!enabled())
    return nullptr;
  trace::Event &New = append(S);
  New.Kind = Kind;
  New.Name = Name;
  New.Site = site(M.Stack.here());
  if (On)
    New.Stream = stream(*On);
  New.Device = On ? On->Streams.front().Device : currentDevice(M, S);
  New.Thread = M.Threads.Current;
  New.Threaded = M.Threads.Current || !S.Now->Running.empty();
  New.InHostFunction = M.Threads.HostFunction.has_value();
  New.InCapture = S.gpu().capturing();
  for (const DeviceUse &Use : Uses)
    if (M.Mem.kind(Use.Object) == ObjectKind::Managed)
      New.Uses.push_back(
          {allocation(Use.Object), Use.Reads, Use.Writes, Use.Ambiguous,
           Use.Offset, Use.Begin, Use.End,
           Use.Through ? std::optional(*Use.Through) : std::nullopt});
  return &New;
}

void TraceRecorder::join(State &Into, const State &Other, bool ClosesLoop) {
  if (!enabled() || Into.LastEvent == Other.LastEvent ||
      Other.LastEvent == NoEvent)
    return;
  trace::Event &Meeting =
      ClosesLoop ? Result.Events[Into.LastEvent] : append(Into);
  Meeting.Predecessors.push_back(Other.LastEvent);
}

void TraceRecorder::beginLoop(State &S) {
  if (enabled())
    append(S);
}

void TraceRecorder::noteLaunch(WorkTag Tag, trace::EventIndex Launch) {
  if (enabled())
    Launches.emplace(Tag, Launch);
}

void TraceRecorder::noteConflict(trace::EventIndex Access, WorkTag Tag,
                                 bool AcrossThreads) {
  if (!enabled() || Access == NoEvent)
    return;
  Conflicts.emplace(Access, Tag);
  Result.Events[Access].ConflictsAcrossThreads |= AcrossThreads;
}

static bool hasUnseenCode(Machine &M) {
  return M.Callbacks.Lost || has(M.Code.anywhere(), Traits::Unknown) ||
         llvm::any_of(M.Callbacks.handedOver(), [&](const llvm::Value *Given) {
           const auto *F = llvm::dyn_cast<llvm::Function>(Given);
           return F && has(M.Code[*F].All, Traits::Gpu);
         });
}

trace::Trace TraceRecorder::take() {
  Result.Complete &= Result.Events.size() < MaxEvents;
  for (ObjectId Lost : M.Values.lostObjects())
    M.Mem.info(Lost).Escaped = true;
  const bool Unseen = !Allocations.empty() && hasUnseenCode(M);
  for (auto [Object, Index] : Allocations) {
    const ObjectInfo &Info = M.Mem.info(Object);
    Result.Allocations[Index] = {Info.Name,   std::nullopt, Info.Size,
                                 Info.Attach, Info.Merged,  Info.Escaped,
                                 Unseen};
  }
  // In the order of the allocations, so that the sites do not depend on
  // hashing.
  for (auto [Object, Index] : std::map<ObjectId, trace::AllocationIndex>(
           Allocations.begin(), Allocations.end()))
    if (ContextId Origin = M.Mem.info(Object).Origin)
      Result.Allocations[Index].Site = site(Origin);
  for (trace::StreamInfo &Info : Result.Streams)
    Info.Merged |= M.Mem.info(objectOf(Info.Model)).Merged;
  for (auto [Access, Tag] : Conflicts)
    for (auto [Same, Launch] : llvm::make_range(Launches.equal_range(Tag)))
      Result.Events[Access].Conflicts.push_back(Launch);
  return std::move(Result);
}

} // namespace umguard
