// Names streams, events and devices, and waits for them.

#include "passes/analysis/Gpu.h"
#include "passes/analysis/Machine.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {
namespace {

/// The top bits of a handle. The lowest kind is an object's own number.
enum class Origin : std::uint8_t { Created, Legacy, PerThread, Foreign };
constexpr unsigned OriginShift = 62;

HandleId handle(Origin From, const Digest &Key) {
  return (static_cast<HandleId>(From) << OriginShift) | (Key.key() >> 1);
}

Origin originOf(HandleId Id) { return static_cast<Origin>(Id >> OriginShift); }

/// A summarised loop could meet new ones without end, so there they count as
/// one.
HandleId foreignHandle(const Machine &M, const Value &Handle) {
  return handle(Origin::Foreign, M.Summarizing ? Digest() : Digest(Handle));
}

using Explanation = llvm::function_ref<std::string(const Work &)>;

void noteSurvivors(Machine &M, State &S, Explanation Explain, bool Waits) {
  if (S.gpu().pending().empty() && S.Now->NearMisses.empty())
    return;
  Activity &Now = S.Now.edit();
  std::vector<NearMiss> Kept;
  for (const Work &W : Now.Gpu.pending()) {
    if (W.Kind != WorkKind::Active)
      continue;
    auto Earlier = llvm::find_if(
        Now.NearMisses, [&](const NearMiss &N) { return N.Survivor == W.Tag; });
    if (Earlier != Now.NearMisses.end() && Earlier->Waits && !Waits)
      Kept.push_back(*Earlier);
    else
      Kept.push_back({M.Stack.here(), W.Tag, Explain(W), Waits});
  }
  Now.NearMisses = std::move(Kept);
}

/// Whether a wait at `Loc` reads as coming after the access. One that a loop
/// brings round again does not.
bool isAfter(const Location &Loc, const Finding &Access) {
  return (Loc.File != Access.Loc.File || Loc.Line > Access.Loc.Line ||
          llvm::any_of(Access.Notes, isCallNote)) &&
         llvm::none_of(Access.Notes,
                       [&](const Note &N) { return N.Loc == Loc; });
}

/// Applies a wait, and keeps what later notes and loops need to know of it.
void wait(Machine &M, State &S, const std::string &Call, bool Blocking,
          llvm::function_ref<void(Ownership &)> Apply, Explanation Explain) {
  const std::vector<Work> Before = S.gpu().pending();
  if (Before.empty())
    return;
  Apply(S.editGpu());
  const bool Explicit = Call.ends_with("Synchronize");
  for (const Work &W : Before) {
    if (llvm::any_of(S.gpu().pending(), [&](const Work &Left) {
          return Left.Tag == W.Tag && Left.On == W.On;
        }))
      continue;
    if (Blocking)
      M.Awaited.emplace_back(W.Tag, W.On.Id);
    for (auto [Tag, Early] :
         llvm::make_range(M.Log.AwaitingSync.equal_range(W.Tag)))
      if (Note Late = M.Log.note(
              M.Stack.here(), "this waits for it, but only after the access");
          Explicit && !Late.Loc.File.empty() && isAfter(Late.Loc, *Early.first))
        Early.first->Notes.insert(Early.first->Notes.begin() + Early.second,
                                  std::move(Late));
    M.Log.AwaitingSync.erase(W.Tag);
  }
  noteSurvivors(M, S, Explain, /*Waits=*/true);
}

std::string nameOf(Machine &M, const Work &W) {
  return quoted(M.Works[W.Tag].What.Name);
}

} // namespace

bool isPerThread(const Stream &S) {
  return originOf(S.Id) == Origin::PerThread;
}

bool isForeign(HandleId Id) { return originOf(Id) == Origin::Foreign; }

ObjectId objectOf(const Stream &S) {
  return originOf(S.Id) == Origin::Created ? static_cast<ObjectId>(S.Id) : 0;
}

std::string describeStream(Machine &M, HandleId Id) {
  if (originOf(Id) == Origin::Legacy)
    return "the default stream";
  if (originOf(Id) == Origin::PerThread)
    return "the per-thread default stream";
  if (isForeign(Id))
    return "a stream from the caller";
  const ObjectInfo &Info = M.Mem.info(static_cast<ObjectId>(Id));
  const std::string Kind = Info.Ordering == StreamKind::NonBlocking
                               ? "non-blocking stream"
                               : "stream";
  if (!Info.Name.empty())
    return Kind + " " + quoted(Info.Name);
  return "the " + Kind + " created on line " +
         std::to_string(M.Stack.location(Info.Origin).Line);
}

int deviceNumber(const State &S, const Value &Device) {
  return static_cast<int>(S.Path.constant(Device).value_or(-1));
}

int currentDevice(Machine &M, const State &S) {
  return deviceNumber(S, M.Mem.load(S, M.Mem.slot(Slot::CurrentDevice)));
}

StreamSet resolveStream(Machine &M, const State &S, const Value &Handle,
                        bool PerThread) {
  constexpr std::int64_t PerThreadHandle = 2;
  const int Device = currentDevice(M, S);
  llvm::SmallVector<Value, 4> Handles = S.Path.alternatives(Handle);
  if (Handles.empty())
    Handles.push_back(M.Values.unknown());
  // An array that starts out null is taken to be filled by now.
  if (M.Values.holdsAddress(Handle) && Handles.size() > 1)
    llvm::erase_if(Handles, [](const Value &V) { return V.isNull(); });

  StreamSet Result;
  for (const Value &One : Handles) {
    const std::optional<std::int64_t> Number = S.Path.constant(One);
    if (One.isAddress() && M.Mem.kind(One.Base) == ObjectKind::Stream) {
      const ObjectInfo &Info = M.Mem.info(One.Base);
      Result.Streams.push_back({One.Base, Info.Ordering, Info.Device});
      Result.Vague |= M.Mem.object(S, One.Base).Many;
    } else if (Number == PerThreadHandle || (Number == 0 && PerThread)) {
      Result.Streams.push_back(
          {handle(Origin::PerThread, Digest(Device, M.Threads.Current)),
           StreamKind::Blocking, Device});
    } else if (Number) {
      Result.Streams.push_back(
          {handle(Origin::Legacy, Digest(Device)), StreamKind::Legacy, Device});
    } else {
      Result.Streams.push_back(
          {foreignHandle(M, One), StreamKind::Blocking, Device});
      Result.Vague = true;
    }
  }
  return Result;
}

llvm::SmallVector<HandleId, 2> resolveEvent(const Machine &M, const State &S,
                                            const Value &Handle) {
  llvm::SmallVector<HandleId, 2> Events;
  for (const Value &One : S.Path.alternatives(Handle))
    if (!One.isNull())
      Events.push_back(One.isAddress() ? One.Base : foreignHandle(M, One));
  return Events;
}

void waitForStream(Machine &M, State &S, const StreamSet &On,
                   const std::string &Call, bool Blocking) {
  M.Trace.add(S, trace::EventKind::Sync, Call, {}, &On);
  if (Blocking && M.LoopNesting)
    llvm::append_range(M.AwaitedStreams, On.Streams);
  auto Apply = [&](Ownership &Gpu) {
    for (const Stream &One : On.Streams) {
      Gpu.synchronizeStream(One);
      // Handles and devices that are not known may be the same.
      Gpu.doubt([&](const Work &W) {
        return isForeign(One.Id) || isForeign(W.On.Id) ||
               (One.Kind == StreamKind::Legacy && One.Device != W.On.Device &&
                W.On.Kind != StreamKind::NonBlocking &&
                std::min(One.Device, W.On.Device) < 0);
      });
    }
  };
  wait(M, S, Call, Blocking, Apply, [&](const Work &W) {
    const Stream &First = On.Streams.front();
    const std::string Mine = describeStream(M, First.Id);
    std::string Theirs = describeStream(M, W.On.Id);
    if (First.Device != W.On.Device)
      Theirs = "another device";
    else if (Theirs == Mine)
      Theirs = "another stream";
    return quoted(Call) + " waits for " + Mine + ", but " + nameOf(M, W) +
           " runs on " + Theirs;
  });
}

void waitForEvent(Machine &M, State &S, const Value &Event,
                  const std::string &Call, bool Blocking) {
  M.Trace.add(S, trace::EventKind::Sync, Call);
  auto Apply = [&](Ownership &Gpu) {
    for (HandleId One : resolveEvent(M, S, Event)) {
      Gpu.synchronizeEvent(One);
      Gpu.doubt([&](const Work &W) {
        return isForeign(One) || isForeign(W.On.Id) ||
               llvm::any_of(W.CoveringEvents, isForeign);
      });
    }
  };
  wait(M, S, Call, Blocking, Apply, [&](const Work &W) {
    return quoted(Call) + " waits only for work that was queued before the " +
           "event was recorded, and " + nameOf(M, W) + " on " +
           describeStream(M, W.On.Id) + " is not part of that";
  });
}

void waitForDevice(Machine &M, State &S, int Device, const std::string &Call) {
  M.Trace.add(S, trace::EventKind::Sync, Call);
  auto Apply = [&](Ownership &Gpu) {
    Gpu.synchronizeDevice(Device);
    Gpu.doubt([&](const Work &W) { return std::min(Device, W.On.Device) < 0; });
  };
  wait(M, S, Call, /*Blocking=*/true, Apply, [&](const Work &W) {
    return quoted(Call) + " waits for the current device, " +
           std::to_string(Device) + ", but " + nameOf(M, W) +
           " runs on device " + std::to_string(W.On.Device);
  });
}

void noteNoWait(Machine &M, State &S, const std::string &Reason) {
  noteSurvivors(M, S, [&](const Work &) { return Reason; }, /*Waits=*/false);
}

void doubtPending(Machine &M, State &S, const std::string &Call) {
  if (llvm::none_of(S.gpu().pending(), [](const Work &W) {
        return W.IsPending.must() && W.Kind == WorkKind::Active;
      }))
    return;
  S.editGpu().doubt([](const Work &) { return true; });
  ++M.Effects;
  M.Log.gap(Call + " may wait for the GPU work that is pending here");
}

} // namespace umguard
