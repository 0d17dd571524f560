// Tells which side has constructed an object with virtual functions.
//
// A constructor stores the address of its side's table in the object. The
// host's tables are variables of the program. For the device's, the analysis
// makes up an object that names the launch.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_VIRTUALTABLES_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_VIRTUALTABLES_H

#include "passes/analysis/domain/Memory.h"
#include "passes/analysis/events/CallStack.h"
#include "passes/analysis/events/GpuWork.h"

namespace umguard {

bool isHostTable(const Memory &Mem, const Value &Address);
bool isDeviceTable(const Memory &Mem, const Value &Address);
/// Whether the host has put one of its tables somewhere in `Object`.
bool holdsHostTable(const Memory &Mem, const State &S, ObjectId Object);

/// Stores the device's tables in the objects that `Kernel` constructs.
void constructOnDevice(Memory &Mem, const CallStack &Stack, State &S,
                       const GpuWork &Kernel);

} // namespace umguard

#endif
