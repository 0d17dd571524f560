#include "passes/analysis/gpu/WorkQueue.h"

#include "passes/analysis/domain/Arithmetic.h"
#include "passes/analysis/events/LaunchedAccesses.h"
#include "passes/analysis/events/VirtualTables.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

Graph *WorkQueue::captureOf(const State &S, const StreamSet &On) {
  for (const Stream &One : On.Streams)
    if (std::optional<HandleId> Capture = S.gpu().captureOf(One.Id))
      return &Graphs[*Capture];
  return nullptr;
}

bool WorkQueue::capture(const State &S, const GpuWork &What,
                        const StreamSet &On) {
  Graph *Into = captureOf(S, On);
  if (Into)
    Into->capture({What}, On.Streams);
  return Into;
}

WorkTag WorkQueue::tagOf(const GpuWork &What, const StreamSet &On) {
  const ContextId At = Stack.here();
  return Works.intern(Stack.callPath(At), {What, At, Stack.enclosing().Thread,
                                           Confidence::mustIf(On.isOne())});
}

static void refill(Memory &Mem, State &S, const DeviceUse &Use) {
  DiscardedBytes &Discarded = Mem.editObject(S, Use.Object).Discarded;
  if (!Use.End && Use.Begin && Use.Length.defined())
    Discarded.write(
        {.Bytes = Use.bytes(),
         .End = Arithmetic(Mem.values(), S.Path).add(Use.Length, *Use.Begin)});
  else if (!Use.End && Use.Exact && Discarded.End.defined() &&
           !Use.Exact->mayReach(Mem.values(), Discarded.End))
    Discarded.doubt(Use.bytes());
  else
    Discarded.remove(Use.bytes());
}

void WorkQueue::applyWrites(State &S, const GpuWork &What) {
  for (const DeviceUse &Use : What.Uses) {
    if (!Use.Writes)
      continue;
    if (!Mem.object(S, Use.Object).Discarded.empty())
      refill(Mem, S, Use);
    // A transfer's caller knows the bytes, and stores them itself.
    if (What.Is == GpuWork::Transfer ||
        (!Machine.Profile.PageableAccess &&
         Mem.memoryKind(S, Use.Object) == MemoryKind::Pageable))
      continue;
    const std::int64_t Begin = Use.Begin.value_or(Use.Offset.value_or(0));
    Mem.havoc(S, Value::address(Use.Object, Begin),
              Use.End ? std::optional(*Use.End - Begin) : std::nullopt);
    Mem.info(Use.Object).HasUnseenWrites |= !Use.Through;
    if (Use.Through && Use.Through->StoresPointers &&
        What.StoredPointer.defined())
      Mem.editBytes(S, Use.Object)
          .writeAny(Mem.values(), S.Path,
                    {{Begin, Use.End ? *Use.End - PointerSize : Range::Max},
                     PointerSize,
                     Begin % PointerSize},
                    PointerSize, What.StoredPointer);
  }
  constructOnDevice(Mem, Stack, S, What);
}

/// Bounds the size of a state in a long run of launches, by dropping work that
/// has later work behind it on its stream.
void WorkQueue::dropOldest(State &S) const {
  const std::vector<Work> &Pending = S.gpu().pending();
  if (Pending.size() <= most(Limit::PendingWork))
    return;
  for (auto Old = Pending.begin(); Old != Pending.end(); ++Old) {
    if (Old->Kind != WorkKind::Active ||
        std::none_of(Old + 1, Pending.end(), [&](const Work &W) {
          return W.On == Old->On && W.Kind == Old->Kind && W.IsPending.must();
        }))
      continue;
    // Without concurrent access nothing is lost: the later work owns the same.
    if (Machine.Profile.ConcurrentAccess)
      Mem.values().budget().pass(Limit::PendingWork);
    const Work Oldest = *Old;
    S.editGpu().assumeComplete([&](const Work &W) { return W == Oldest; });
    return;
  }
}

std::optional<WorkTag> WorkQueue::submit(State &S, const GpuWork &What,
                                         const StreamSet &On,
                                         bool StaysPending) {
  const bool Captured = capture(S, What, On);
  std::optional<WorkTag> Tag;
  if (!Captured && StaysPending && SharesMemory)
    Tag = tagOf(What, On);
  Audience.announce(&Observer::onSubmission, S,
                    Submission{What, On, Captured, Tag});
  if (!Captured)
    applyWrites(S, What);
  if (!Tag)
    return Tag;

  Mem.values().budget().charge(4 * S.gpu().pending().size());
  Tables.noteLaunch(S, On);
  for (const Stream &One : On.Streams) {
    S.editGpu().enqueue(One, *Tag);
    if (What.MayBlock)
      S.editGpu().doubt(
          [&](const Work &W) { return Ownership::covers(One, W); });
    else if (Stack.enclosing().CallersLeftOut &&
             !Stack.enclosing().Path.certain())
      S.editGpu().doubt([&](const Work &W) { return W.Tag == *Tag; });
    else
      Pairs.noteLaunch(S, *Tag, One);
    dropOldest(S);
  }
  return Tag;
}

std::optional<WorkTag> WorkQueue::submitHostFunction(State &S,
                                                     const GpuWork &What,
                                                     const StreamSet &On) {
  const bool Captured = capture(S, What, On);
  Audience.announce(&Observer::onSubmission, S,
                    Submission{What, On, Captured, std::nullopt});
  if (Captured)
    return std::nullopt;
  const WorkTag Tag = tagOf(What, On);
  S.editGpu().enqueue(On.Streams.front(), Tag, WorkKind::HostFunction);
  if (!On.isOne())
    S.editGpu().doubtAll();
  return Tag;
}

void WorkQueue::submitPassive(State &S, const StreamSet &On) {
  // No event has the number 0, so this only brings in the legacy ordering.
  if (!S.gpu().pending().empty())
    for (const Stream &One : On.Streams)
      S.editGpu().waitEvent(One, 0);
}

} // namespace umguard
