// Stream capture. The work that is queued meanwhile goes into a graph.

#include "passes/analysis/events/Captures.h"
#include "passes/api/Effects.h"

namespace umguard::api {

static std::optional<CaptureMode> captureModeIn(Call &C, const Value &Number) {
  const std::optional<std::int64_t> Mode = C.S.Path.constant(Number);
  return Mode ? std::optional(static_cast<CaptureMode>(*Mode)) : std::nullopt;
}

/// A capture may add to an existing graph. The stream remembers which.
void handleBeginCapture(Call &C) {
  const Graph *Existing = findGraph(C, C.arg(Role::Graph));
  OpenCaptures Open = C.S.Facts.get<OpenCaptures>();
  for (const Stream &One : C.stream().Streams) {
    C.S.editGpu().beginCapture(One);
    Graph &Into = C.E.queue().graphs()[One.Id] = Existing ? *Existing : Graph();
    Into.Latest.clear();
    if (Existing)
      llvm::append_range(Into.Latest[One.Id],
                         nodesNamed(C, Into, C.at(2), C.arg(Role::Count)));
    std::erase_if(Open.All, [&](const OpenCaptures::Capture &Old) {
      return Old.Stream == One.Id;
    });
    Open.All.push_back({One.Id, C.E.stack().callPath(C.E.stack().here()),
                        C.E.stack().enclosing().Thread,
                        captureModeIn(C, C.arg(Role::Flags))});
  }
  C.S.Facts.set(std::move(Open));
  C.announce(&Observer::onCaptureBegin);
  if (Existing && C.streamHandle().isAddress())
    C.Mem.store(C.S, C.streamHandle(), C.arg(Role::Graph));
}

void handleEndCapture(Call &C) {
  const Value Captured = C.streamHandle();
  Value Made = Captured.isAddress() ? C.Mem.load(C.S, Captured) : Value();
  if (Made.isAddress())
    C.Mem.store(C.S, Captured, {});
  else
    Made = Value::address(C.create({.Kind = ObjectKind::Handle}));
  for (const Stream &One : C.stream().Streams) {
    C.S.editGpu().endCapture(One);
    C.E.queue().graphs()[Made.Base] = C.E.queue().graphs()[One.Id];
  }
  OpenCaptures Open = C.S.Facts.get<OpenCaptures>();
  std::erase_if(Open.All, [&](const OpenCaptures::Capture &Old) {
    return !C.S.gpu().captureOf(Old.Stream);
  });
  C.S.Facts.set(std::move(Open));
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
