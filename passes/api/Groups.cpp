// Libraries that do not queue their work on a stream at once.

#include "passes/api/Effects.h"

namespace umguard::api {
namespace {

/// Between `ncclGroupStart` and the end of the group, which queues the work.
struct OpenGroup : PathFact {
  static constexpr bool KeepsPathsApart = true;
  static constexpr bool PerThread = true;

  llvm::StringRef Library;
  int Depth = 0;
  bool HasCalls = false;

  bool operator==(const OpenGroup &) const = default;
};

struct HeldWork : PathFact {
  static constexpr bool PerThread = true;

  /// Each with its stream.
  std::map<ContextId, std::pair<std::shared_ptr<const GpuWork>, Value>> ByCall;

  void join(const HeldWork &Other) {
    for (const auto &[At, One] : Other.ByCall)
      ByCall.insert_or_assign(At, One);
  }
  bool operator==(const HeldWork &) const = default;
};

} // namespace

bool holdForGroup(Call &C, const GpuWork &What) {
  OpenGroup Group = C.S.Facts.get<OpenGroup>();
  if (!Group.Depth || Group.Library != C.Described.Library)
    return false;
  Group.HasCalls = true;
  C.S.Facts.set(Group);
  HeldWork Held = C.S.Facts.get<HeldWork>();
  Held.ByCall[C.E.stack().here()] = {std::make_shared<GpuWork>(What),
                                     C.streamHandle()};
  C.S.Facts.set(std::move(Held));
  return true;
}

void handleStartGroup(Call &C) {
  OpenGroup Now = C.S.Facts.get<OpenGroup>();
  Now.Library = C.Described.Library;
  ++Now.Depth;
  C.S.Facts.set(Now);
}

void handleEndGroup(Call &C) {
  OpenGroup Now = C.S.Facts.get<OpenGroup>();
  if (--Now.Depth > 0)
    return C.S.Facts.set(Now);
  C.S.Facts.set(OpenGroup());
  const HeldWork Held = C.S.Facts.get<HeldWork>();
  C.S.Facts.set(HeldWork());
  for (const auto &[What, On] : llvm::make_second_range(Held.ByCall))
    C.E.queue().submit(C.S, *What, C.stream(On));
}

} // namespace umguard::api
