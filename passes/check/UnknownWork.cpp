#include "passes/check/UnknownWork.h"

#include "passes/analysis/engine/UnknownLibraries.h"

namespace umguard {
namespace {

/// For each library, a call since the latest wait for the device.
struct UnknownCallsMade : PathFact {
  std::map<llvm::StringRef, std::pair<const llvm::Function *, ContextId>>
      ByLibrary;

  void join(const UnknownCallsMade &Other) {
    ByLibrary.insert(Other.ByLibrary.begin(), Other.ByLibrary.end());
  }
  bool operator==(const UnknownCallsMade &) const = default;
};

} // namespace

void UnknownWork::onUnknownLibrary(ObservedPath Path, const llvm::Function &F) {
  if (E.platform().ConcurrentAccess)
    return;
  const FunctionName &Name = E.functions()[F].Name;
  UnknownCallsMade Now = Path.get<UnknownCallsMade>();
  Now.ByLibrary.try_emplace(libraryOf(Name.Qualified), &F, E.stack().here());
  Path.set(std::move(Now));
}

void UnknownWork::onWait(ObservedPath Path, const Wait &Done) {
  if (Done.Device)
    Path.set(UnknownCallsMade());
}

void UnknownWork::onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                               const Targets &) {
  if (E.memory().kind(Access.Object) != ObjectKind::Managed ||
      Access.Attached.Kind == AttachKind::Host)
    return;
  for (const auto &[Library, Made] : Path.get<UnknownCallsMade>().ByLibrary) {
    const auto &[Callee, At] = Made;
    const FunctionName &Name = E.functions()[*Callee].Name;
    if (claimGapForLibrary(E, *Callee))
      E.gaps().add(
          {E.stack().location(At),
           quoted(Name.Qualified) +
               " may leave GPU work pending, as its library is not known; " +
               howToDescribe(Name),
           GapKind::UnknownFunction,
           {{E.stack().location(Access.At),
             "the host then uses managed memory here"}}});
  }
}

} // namespace umguard
