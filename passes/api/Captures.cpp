// Stream capture. The work that is queued meanwhile goes into a graph.

#include "passes/analysis/events/Captures.h"
#include "passes/api/Effects.h"

namespace umguard::api {

using Capture = OpenCaptures::Capture;

static std::optional<CaptureMode> captureModeIn(Call &C, const Value &Number) {
  const std::optional<std::int64_t> Mode = C.S.Path.constant(Number);
  return Mode ? std::optional(static_cast<CaptureMode>(*Mode)) : std::nullopt;
}

/// A capture may add to an existing graph. The stream remembers which.
void handleBeginCapture(Call &C) {
  const Graph *Existing = findGraph(C, C.arg(Role::Graph));
  OpenCaptures Open = C.S.Facts.get<OpenCaptures>();
  Capture New{{},
              C.E.stack().callPath(C.E.stack().here()),
              C.E.stack().enclosing().Thread,
              captureModeIn(C, C.arg(Role::Flags))};
  for (const Stream &One : C.stream().Streams) {
    New.Streams.push_back(One.Id);
    C.S.editGpu().beginCapture(One);
    Graph &Into = C.E.queue().graphs()[One.Id] = Existing ? *Existing : Graph();
    Into.Latest.clear();
    if (Existing)
      llvm::append_range(Into.Latest[One.Id],
                         nodesNamed(C, Into, C.at(2), C.arg(Role::Count)));
    for (Capture &Old : Open.All)
      llvm::erase(Old.Streams, One.Id);
  }
  std::erase_if(Open.All,
                [](const Capture &Old) { return Old.Streams.empty(); });
  Open.All.push_back(std::move(New));
  C.S.Facts.set(std::move(Open));
  C.announce(&Observer::onCaptureBegin);
  if (Existing && C.streamHandle().isAddress())
    C.Mem.store(C.S, C.streamHandle(), C.arg(Role::Graph));
}

/// Takes those that a call on `On` may end off the path. A stream that the
/// analysis has lost track of is the one that this thread began with last.
static std::vector<Capture> takeCaptures(Call &C, const StreamSet &On) {
  OpenCaptures Open = C.S.Facts.get<OpenCaptures>();
  auto Ended = std::stable_partition(
      Open.All.begin(), Open.All.end(), [&](const Capture &One) {
        return llvm::none_of(On.Streams,
                             std::bind_front(&Capture::mayBeOn, &One));
      });
  if (Ended == Open.All.end() && !Open.All.empty() && !On.isOne() &&
      Open.All.back().Thread == C.E.stack().enclosing().Thread)
    --Ended;
  std::vector<Capture> Taken(Ended, Open.All.end());
  Open.All.erase(Ended, Open.All.end());
  C.S.Facts.set(std::move(Open));
  return Taken;
}

void handleEndCapture(Call &C) {
  const Value Captured = C.streamHandle();
  Value Made = Captured.isAddress() ? C.Mem.load(C.S, Captured) : Value();
  if (Made.isAddress())
    C.Mem.store(C.S, Captured, {});
  else
    Made = Value::address(C.create({.Kind = ObjectKind::Handle}));
  for (const Capture &Ended : takeCaptures(C, C.stream()))
    for (const HandleId Id : Ended.Streams) {
      C.S.editGpu().endCapture({Id});
      C.E.queue().graphs()[Made.Base] = C.E.queue().graphs()[Id];
    }
  C.output(Made);
}

void handleCaptureStatus(Call &C) {
  const HandleId Id = C.stream().Streams.front().Id;
  C.havocArguments();
  C.output(Value::constant(C.S.gpu().captureOf(Id).has_value()), 4);
}

void handleExchangeCaptureMode(Call &C) {
  ThreadCaptureMode Mine = C.S.Facts.get<ThreadCaptureMode>();
  const std::optional<CaptureMode> Old = std::exchange(
      Mine.Mode, captureModeIn(C, C.Mem.load(C.S, C.arg(Role::Output), 4)));
  C.S.Facts.set(Mine);
  C.output(Old ? Value::constant(static_cast<int>(*Old)) : C.Values.unknown(),
           4);
}

} // namespace umguard::api
