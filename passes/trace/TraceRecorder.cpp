#include "passes/trace/TraceRecorder.h"

#include "passes/analysis/events/DeviceUses.h"
#include "passes/ir/FunctionNames.h"
#include "passes/ir/Locations.h"

#include "llvm/IR/Instruction.h"

namespace umguard {

namespace {

/// Where a path has got to in the trace.
struct LastEvent : PathFact {
  std::optional<trace::EventIndex> Index;

  bool operator==(const LastEvent &) const = default;
};

trace::EventKind eventKindOf(const GpuWork &What) {
  if (What.Is == GpuWork::HostFunction)
    return trace::EventKind::HostFunction;
  return What.Is == GpuWork::Transfer ? trace::EventKind::Transfer
                                      : trace::EventKind::Launch;
}

} // namespace

trace::Event *TraceRecorder::append(ObservedPath Path) {
  Budget &Steps = Mem.values().budget();
  Result.Complete =
      Result.Complete &&
      (Wanted.AnyLength || Steps.spent() <= most(Limit::StepsWithFixIts)) &&
      !Steps.exceeds(Limit::TraceEvents, Result.Events.size() + 1);
  if (!Result.Complete)
    return nullptr;
  trace::Event &New = Result.Events.emplace_back();
  if (const auto Before = Path.get<LastEvent>().Index)
    New.Predecessors.push_back(*Before);
  Path.set(LastEvent{{}, Result.Events.size() - 1});
  return &New;
}

std::shared_ptr<const trace::CallChain>
TraceRecorder::chain(const UserFrame &Innermost) {
  const auto [Described, IsNew] = Frames.try_emplace(Innermost.At);
  if (IsNew) {
    std::string &Name = Names[Innermost.At->getFunction()];
    if (Name.empty())
      Name = nameOf(*Innermost.At->getFunction()).Qualified;
    Described->second = std::make_shared<trace::Frame>(trace::Frame{
        locationOf(*Innermost.At), Name, LoopsAround(*Innermost.At)});
  }
  trace::CallChain New{Described->second, nullptr};
  if (const auto Known = Callers.find(Innermost.Callers);
      Known != Callers.end()) {
    New.Callers = Known->second;
  } else {
    if (const UserFrame Next = Stack.innermostFrame(Innermost.Callers);
        Next.At && !Next.StartsThread)
      New.Callers = chain(Next);
    Callers[Innermost.Callers] = New.Callers;
  }
  return std::make_shared<trace::CallChain>(std::move(New));
}

trace::SiteIndex TraceRecorder::site(ContextId At) {
  const auto [Known, Added] =
      Sites.try_emplace(Stack.callPath(At), Result.Sites.size());
  if (Added) {
    const UserFrame Own = Stack.innermostFrame(At);
    Result.Sites.push_back(Own.At ? trace::Site{chain(Own), Own.CallsLibrary}
                                  : trace::Site());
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
  const bool Merged = !On.isOne();
  auto [Known, Added] = Streams.try_emplace({First.Id, Merged}, Streams.size());
  if (Added) {
    trace::StreamInfo New{First, std::nullopt, isPerThread(First), Merged};
    if (ObjectId Object = objectOf(First))
      New.Site = site(Mem.info(Object).Origin);
    Result.Streams.push_back(New);
  }
  return Known->second;
}

trace::Event *TraceRecorder::add(ObservedPath Path, trace::EventKind Kind,
                                 const std::string &Name,
                                 llvm::ArrayRef<DeviceUse> Uses,
                                 const StreamSet *On) {
  trace::Event *New = append(Path);
  if (!New)
    return nullptr;
  New->Kind = Kind;
  New->Name = Name;
  New->Site = site(Stack.here());
  if (On)
    New->Stream = stream(*On);
  New->Device = On ? On->Streams.front().Device : currentDevice(Mem, *Path);
  New->Thread = Stack.enclosing().Thread;
  New->Threaded = New->Thread || !Path->Now->Running.empty();
  New->InHostFunction = Stack.enclosing().HostFunction.has_value();
  New->InCapture = Path->gpu().capturing();
  for (const DeviceUse &Use : Uses)
    if (Mem.kind(Use.Object) == ObjectKind::Managed)
      New->Uses.push_back(
          {allocation(Use.Object), Use.Reads, Use.Writes, !Use.SoleTarget,
           Use.Offset, Use.Begin, Use.End,
           Use.Through ? std::optional(*Use.Through) : std::nullopt});
  return New;
}

void TraceRecorder::onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                                 const Targets &All) {
  if (Mem.kind(Access.Object) != ObjectKind::Managed)
    return;
  DeviceUse Use{.Object = Access.Object,
                .Reads = Access.Reads,
                .Writes = Access.Writes,
                .SoleTarget = All.only() && !Access.Unlocated,
                .Offset = Access.Start.single()};
  if (Access.Start.low() != Range::Min)
    Use.Begin = Access.Start.low();
  if (Access.Start.high() != Range::Max && Access.Size)
    Use.End = Access.Start.high() + *Access.Size;
  if (trace::Event *New = add(Path, trace::EventKind::HostAccess, "", Use)) {
    constexpr std::int64_t LargestElement = 256;
    New->Sweep =
        !Use.Offset || Access.Size.value_or(Range::Max) > LargestElement;
    Accesses[Access.Serial] = Result.Events.size() - 1;
  }
}

void TraceRecorder::onSubmission(ObservedPath Path, const Submission &Work) {
  trace::Event *New = add(Path, eventKindOf(Work.What), Work.What.Name,
                          Work.What.Uses, &Work.On);
  if (!New)
    return;
  New->Captured = Work.Captured;
  New->IsKernel = Work.What.Is == GpuWork::Kernel;
  New->FootprintComplete = Work.What.FootprintComplete;
  New->PollsHost = Work.What.PollsHost;
  New->PollsOnlyDeviceMemory =
      Work.What.PollsHost && !Work.What.PollsBeyondDevice;
  New->RunsUnseenCode = Work.What.RunsUnseenCode;
  // The trace has no stores to pinned memory, so any of it may be a flag.
  New->PollsHost |=
      New->RunsUnseenCode &&
      llvm::any_of(Work.What.Uses, [&](const DeviceUse &Use) {
        return Mem.memoryKind(*Path, Use.Pointer) == MemoryKind::Pinned;
      });
  New->HasUnknownPointer = !Work.What.AllTargetsKnown;
  if (Work.Tag)
    Launches.emplace(*Work.Tag, Result.Events.size() - 1);
}

void TraceRecorder::onWait(ObservedPath Path, const Wait &Done) {
  add(Path, trace::EventKind::Sync, Done.Call.Name, {}, Done.Stream);
}

void TraceRecorder::onAllocation(ObservedPath Path, const std::string &Call,
                                 ObjectId Object) {
  add(Path, trace::EventKind::Allocate, Call,
      DeviceUse{
          .Object = Object, .Reads = false, .Writes = false, .Offset = 0});
}

void TraceRecorder::onRelease(ObservedPath Path, const Release &Freed) {
  if (Freed.Expects != MemoryKind::Managed)
    return;
  std::vector<DeviceUse> Uses;
  addUses(Mem, Stack, *Path, Freed.Pointer, {.Reads = false, .Writes = false},
          Uses);
  add(Path, trace::EventKind::Free, Freed.Call, Uses);
}

void TraceRecorder::onAttach(ObservedPath Path, const AttachCall &Attach) {
  if (trace::Event *New = add(Path, trace::EventKind::Attach, Attach.Call,
                              Attach.Uses, &Attach.On))
    New->Attach = Attach.Kind;
}

void TraceRecorder::onHint(ObservedPath Path, const HintCall &Hint) {
  if (trace::Event *New =
          add(Path, trace::EventKind::Hint, Hint.Call, Hint.Uses, Hint.On)) {
    New->Hint = Hint.Kind;
    New->TargetsHost = Hint.TargetsHost;
    New->Fails = Hint.Unsupported;
  }
}

void TraceRecorder::onStreamDestruction(ObservedPath Path,
                                        const std::string &Call,
                                        const StreamSet &On) {
  add(Path, trace::EventKind::DestroyStream, Call, {}, &On);
}

void TraceRecorder::onLoopSummary(ObservedPath Path) { append(Path); }

void TraceRecorder::onJoin(ObservedPath Path, const State &Other,
                           bool ClosesLoop) {
  const auto Mine = Path.get<LastEvent>().Index;
  const auto Theirs = Other.Facts.get<LastEvent>().Index;
  if (Mine == Theirs || !Theirs || !Result.Complete)
    return;
  if (trace::Event *Meeting = ClosesLoop ? &Result.Events[*Mine] : append(Path))
    Meeting->Predecessors.push_back(*Theirs);
}

void TraceRecorder::noteConflict(const ObjectAccess &Access, WorkTag Tag,
                                 bool AcrossThreads) {
  const auto Event = Accesses.find(Access.Serial);
  if (Event == Accesses.end())
    return;
  Conflicts.emplace(Event->second, Tag);
  Result.Events[Event->second].ConflictsAcrossThreads |= AcrossThreads;
}

trace::Trace &TraceRecorder::finish() {
  if (std::exchange(Finished, true))
    return Result;
  for (auto [Object, Index] : Allocations) {
    const ObjectInfo &Info = Mem.info(Object);
    Result.Allocations[Index] = {
        Info.Name,
        Info.Origin ? std::optional(site(Info.Origin)) : std::nullopt,
        Info.Size,
        Info.Attach,
        Info.Merged,
        Info.Escaped || Mem.values().isLost(Object)};
  }
  for (trace::StreamInfo &Info : Result.Streams)
    Info.Merged |= Mem.info(objectOf(Info.Model)).Merged;
  for (auto [Access, Tag] : Conflicts)
    for (auto [Same, Launch] : llvm::make_range(Launches.equal_range(Tag)))
      Result.Events[Access].Conflicts.push_back(Launch);
  return Result;
}

} // namespace umguard
