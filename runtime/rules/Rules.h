// The observers, each of which has a file of its name.

#ifndef UMGUARD_RUNTIME_RULES_RULES_H
#define UMGUARD_RUNTIME_RULES_RULES_H

#include "runtime/rules/Observer.h"
#include "runtime/rules/Snapshots.h"

#include <memory>

namespace umguard {

std::unique_ptr<Observer> makeAllocationDuringCapture(State &Now);
std::unique_ptr<Observer> makeAsynchronousAccesses(State &Now);
std::unique_ptr<Observer> makeGpuAccessToPageable(State &Now);
std::unique_ptr<Observer> makeStoredPageablePointers(State &Now);
std::unique_ptr<Observer> makeHostAccessWhileGpuActive(State &Now);
std::unique_ptr<Observer> makeHostGpuRace(State &Now, Snapshots &Before);
std::unique_ptr<Observer> makeManagedIpcExport(State &Now);
std::unique_ptr<Observer> makeMigrationPingPong(State &Now);
std::unique_ptr<Observer> makeMultiGpuFallback(State &Now);
std::unique_ptr<Observer> makePolls(State &Now);
std::unique_ptr<Observer> makeProfiler(State &Now);
std::unique_ptr<Observer> makeSharedDevices(State &Now);
std::unique_ptr<Observer> makeThreadPauses(State &Now);
std::unique_ptr<Observer> makeUnguardedHint(State &Now);
std::unique_ptr<Observer> makeUseAfterDiscard(State &Now);
std::unique_ptr<Observer> makeUseAfterFree(State &Now);
std::unique_ptr<Observer> makeVirtualCallAcrossSides(State &Now);
std::unique_ptr<Observer> makeWrongStreamAccess(State &Now, Snapshots &Before);

} // namespace umguard

#endif
