// Queues GPU work.

#include "passes/analysis/Gpu.h"
#include "passes/analysis/Machine.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

/// Keeps the cost of a state bounded in a long run of launches.
constexpr std::size_t MaxPending = 32;

void forgetOldest(Machine &M, State &S) {
  const std::vector<Work> &Pending = S.gpu().pending();
  if (Pending.size() <= MaxPending)
    return;
  // Later work on the same stream blocks the CPU from all that it blocks.
  for (auto Old = Pending.begin(); Old != Pending.end(); ++Old) {
    const bool Shadowed =
        Old->Kind == WorkKind::Active &&
        std::any_of(Old + 1, Pending.end(), [&](const Work &W) {
          return W.On == Old->On && W.Kind == Old->Kind && W.IsPending.must();
        });
    if (!Shadowed)
      continue;
    if (M.platform().ConcurrentAccess)
      M.Log.gap("races are checked against only the latest " +
                std::to_string(MaxPending) + " pending launches");
    const Work Oldest = *Old;
    S.editGpu().assumeComplete([&](const Work &W) { return W == Oldest; });
    return;
  }
}

bool capture(Machine &M, const State &S, const GpuWork &What,
             const StreamSet &On) {
  for (const Stream &One : On.Streams)
    if (std::optional<HandleId> Capture = S.gpu().captureOf(One.Id)) {
      M.Works.Graphs[*Capture].push_back(What);
      return true;
    }
  return false;
}

void overwrite(Machine &M, State &S, const DeviceUse &Use) {
  const std::int64_t Begin = Use.Begin.value_or(Use.Offset.value_or(0));
  M.Mem.scramble(S, Value::address(Use.Object, Begin),
                 Use.End ? std::optional(*Use.End - Begin) : std::nullopt);
}

WorkTag tagOf(Machine &M, const GpuWork &What, const StreamSet &On) {
  const ContextId At = M.Stack.here();
  return M.Works.intern(M.Stack.callPath(At),
                        {What, At, M.Threads.Current, !On.exact()});
}

} // namespace

WorkTag WorkTable::intern(ContextId CallPath, WorkRecord Record) {
  Digest Key(CallPath, Record.Thread, Record.VagueStream, Record.What.Function,
             std::hash<std::string>()(Record.What.Name));
  for (const Value &Argument : Record.What.Arguments)
    Key.add(Argument.Base);
  for (const DeviceUse &Use : Record.What.Uses)
    Key.add(Digest(Use.Object, Use.Writes, Use.Begin.value_or(-1),
                   Use.End.value_or(-1)));
  auto [Known, Added] = Tags.try_emplace(Key.key(), Records.size());
  if (Added)
    Records.push_back(std::move(Record));
  return Known->second;
}

void addUses(Machine &M, const State &S, const Value &Pointer,
             DeviceUse Pattern, std::vector<DeviceUse> &Into) {
  const Targets All = M.Mem.targets(S, Pointer);
  Pattern.Ambiguous = !All.only();
  Pattern.Vague = !All.Exact;
  Pattern.Certain &=
      All.Exact || M.Mem.memoryKind(S, Pointer) != MemoryKind::Unknown;
  Pattern.Certain &= !M.mayHaveSorted(S, Pointer);
  for (const Value &Address : All.Addresses) {
    if (M.Mem.memoryKind(S, Address.Base) == MemoryKind::Unknown ||
        M.Mem.info(Address.Base).IsCode)
      continue;
    DeviceUse &Use = Into.emplace_back(Pattern);
    Use.Object = Address.Base;
    Use.Vague |= M.Mem.object(S, Address.Base).Many;
    Use.Offset = S.Path.range(Address).single();
    for (std::optional<std::int64_t> *Bound : {&Use.Begin, &Use.End})
      *Bound = *Bound && Use.Offset ? std::optional(**Bound + *Use.Offset)
                                    : std::nullopt;
  }
}

void addReachable(Machine &M, const State &S, llvm::ArrayRef<Value> Roots,
                  std::vector<DeviceUse> &Into) {
  for (const Value &Address : M.Mem.reachable(S, Roots))
    addUses(M, S, Address, {}, Into);
}

void submit(Machine &M, State &S, const GpuWork &What, const StreamSet &On,
            bool StaysPending) {
  const bool Captured = capture(M, S, What, On);
  const bool IsTransfer = What.Is == GpuWork::Transfer;
  if (trace::Event *Launch = M.Trace.add(
          S, IsTransfer ? trace::EventKind::Transfer : trace::EventKind::Launch,
          What.Name, What.Uses, &On)) {
    Launch->Captured = Captured;
    Launch->IsKernel = What.Is == GpuWork::Kernel;
    Launch->FootprintComplete = What.Exact;
    Launch->PollsHost = What.PollsHost;
  }
  if (!IsTransfer)
    M.LaunchSites.insert(M.Stack.location(M.Stack.here()));
  if (Captured)
    return;

  M.Hints.survive(S);
  checkDeviceUses(M, S, What, On);
  for (const DeviceUse &Use : What.Uses)
    if (Use.Writes && !IsTransfer &&
        (M.platform().PageableAccess ||
         M.Mem.memoryKind(S, Use.Object) != MemoryKind::Pageable))
      overwrite(M, S, Use);

  if (!StaysPending || !M.SharesMemory)
    return;

  const WorkTag Tag = tagOf(M, What, On);
  M.Steps += 4 * S.gpu().pending().size();
  M.Trace.noteLaunch(Tag, S.LastEvent);
  std::erase_if(S.Now.edit().NearMisses,
                [&](const NearMiss &N) { return N.Survivor == Tag; });
  for (const Stream &One : On.Streams) {
    S.editGpu().enqueue(One, Tag);
    if (What.MayBlock)
      S.editGpu().doubt(
          [&](const Work &W) { return Ownership::covers(One, W); });
    else
      shareLaunch(M, S, Tag, One);
    forgetOldest(M, S);
  }
}

Outcomes submitHostFunction(Machine &M, State S, const GpuWork &What,
                            const StreamSet &On) {
  if (capture(M, S, What, On))
    return {{std::move(S), Value::constant(0)}};
  const WorkTag Tag = tagOf(M, What, On);
  S.editGpu().enqueue(On.Streams.front(), Tag, WorkKind::HostFunction);
  if (!On.exact())
    S.editGpu().doubt([](const Work &) { return true; });
  return runHostFunction(M, std::move(S), Tag, What.Function, What.Arguments);
}

void submitPassive(State &S, const StreamSet &On) {
  // No event has the number 0, so this only brings in the legacy ordering.
  if (!S.gpu().pending().empty())
    for (const Stream &One : On.Streams)
      S.editGpu().waitEvent(One, 0);
}

} // namespace umguard
