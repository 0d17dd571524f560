// Turns the pointers that GPU work is given into uses of objects.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_DEVICEUSES_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_DEVICEUSES_H

#include "passes/analysis/domain/Memory.h"
#include "passes/analysis/events/CallStack.h"
#include "passes/analysis/events/GpuWork.h"

namespace umguard {

/// The confidence that each kind of memory which `Pointer` may lead to does
/// arrive here. After
///   p = (a || b) ? managed() : malloc(n);  if (!a && !b) return;
/// only the managed one does, but the path condition may have lost the link
/// between the two tests.
Confidence confidenceInKinds(const Memory &Mem, const CallStack &Stack,
                             const State &S, const Value &Pointer);

/// Adds a use like `Pattern` for each object that `Pointer` may lead to. The
/// pattern's range counts from the pointer.
void addUses(const Memory &Mem, const CallStack &Stack, const State &S,
             const Value &Pointer, DeviceUse Pattern,
             std::vector<DeviceUse> &Into);
/// Adds a use that may happen for each object that `Roots` lead to.
void addReachable(const Memory &Mem, const CallStack &Stack, const State &S,
                  llvm::ArrayRef<Value> Roots, std::vector<DeviceUse> &Into);

} // namespace umguard

#endif
