#include "passes/analysis/events/Streams.h"

#include "passes/ir/FunctionNames.h"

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

/// A summarised loop could meet new foreign handles without end, so there they
/// count as one.
HandleId foreignHandle(const CallStack &Stack, const Value &Handle) {
  return handle(Origin::Foreign,
                Stack.enclosing().InLoopSummary ? Digest() : Digest(Handle));
}

} // namespace

bool isPerThread(const Stream &S) {
  return originOf(S.Id) == Origin::PerThread;
}

bool isForeign(HandleId Id) { return originOf(Id) == Origin::Foreign; }

ObjectId objectOf(const Stream &S) {
  return originOf(S.Id) == Origin::Created ? static_cast<ObjectId>(S.Id) : 0;
}

std::string describeStream(const Memory &Mem, const CallStack &Stack,
                           HandleId Id) {
  if (originOf(Id) == Origin::Legacy)
    return "the default stream";
  if (originOf(Id) == Origin::PerThread)
    return "the per-thread default stream";
  if (isForeign(Id))
    return "a stream from the caller";
  const ObjectInfo &Info = Mem.info(static_cast<ObjectId>(Id));
  const std::string Kind = Info.Ordering == StreamKind::NonBlocking
                               ? "non-blocking stream"
                               : "stream";
  if (!Info.Name.empty())
    return Kind + " " + quoted(Info.Name);
  return "the " + Kind + " created on line " +
         std::to_string(Stack.location(Info.Origin).Line);
}

Value countOfDevices(ValueTable &Values) {
  return Values.derived(Digest(&Values), {1, Range::Max});
}

int deviceNumber(const State &S, const Value &Device) {
  return static_cast<int>(S.Path.constant(Device).value_or(-1));
}

int currentDevice(const Memory &Mem, const State &S) {
  return deviceNumber(S, Mem.load(S, Mem.slot(Slot::CurrentDevice)));
}

StreamSet resolveStream(const Memory &Mem, const CallStack &Stack,
                        const State &S, const Value &Handle, bool PerThread) {
  constexpr std::int64_t PerThreadHandle = 2;
  const int Device = currentDevice(Mem, S);
  llvm::SmallVector<Value, 4> Handles = S.Path.alternatives(Handle);
  if (Handles.empty())
    Handles.push_back(Mem.values().unknown());
  // An array that starts out null is taken to be filled by now.
  if (Mem.values().holdsAddress(Handle) && Handles.size() > 1)
    llvm::erase_if(Handles, [](const Value &V) { return V.isNull(); });

  StreamSet Result;
  for (const Value &One : Handles) {
    const std::optional<std::int64_t> Number = S.Path.constant(One);
    if (One.isAddress() && Mem.kind(One.Base) == ObjectKind::Stream) {
      const ObjectInfo &Info = Mem.info(One.Base);
      Result.Streams.push_back({One.Base, Info.Ordering, Info.Device});
      Result.Identity &= Confidence::mustIf(!Mem.object(S, One.Base).IsSummary);
    } else if (Number == PerThreadHandle || (Number == 0 && PerThread)) {
      Result.Streams.push_back(
          {handle(Origin::PerThread, Digest(Device, Stack.enclosing().Thread)),
           StreamKind::Blocking, Device});
    } else if (Number) {
      Result.Streams.push_back(
          {handle(Origin::Legacy, Digest(Device)), StreamKind::Legacy, Device});
    } else {
      Result.Streams.push_back(
          {foreignHandle(Stack, One), StreamKind::Blocking, Device});
      Result.Identity = Confidence::may();
    }
  }
  return Result;
}

llvm::SmallVector<HandleId, 2>
resolveEvent(const CallStack &Stack, const State &S, const Value &Handle) {
  llvm::SmallVector<HandleId, 2> Events;
  for (const Value &One : S.Path.alternatives(Handle))
    if (!One.isNull())
      Events.push_back(One.isAddress() ? One.Base : foreignHandle(Stack, One));
  return Events;
}

} // namespace umguard
