// Lists the accesses that are safe only if an unknown library uses no GPU.

#ifndef UMGUARD_PASSES_CHECK_UNKNOWNWORK_H
#define UMGUARD_PASSES_CHECK_UNKNOWNWORK_H

#include "passes/analysis/engine/Engine.h"

namespace umguard {

/// Without concurrent access any kernel owns all managed memory, so a library
/// need not be given anything to do harm. Each gets one gap, at the first
/// access that follows a call of it with no wait for the device between.
class UnknownWork final : public Observer {
public:
  explicit UnknownWork(Engine &E) : E(E) {}

  void onUnknownLibrary(ObservedPath Path, const llvm::Function &F) override;
  void onWait(ObservedPath Path, const Wait &Done) override;
  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &) override;

private:
  Engine &E;
};

} // namespace umguard

#endif
