// The managed memory that a launch's arguments lead to. Pointers stored in
// managed memory are read from the host's copy, as the CPU last saw them.

#ifndef UMGUARD_RUNTIME_STATE_REACHABILITY_H
#define UMGUARD_RUNTIME_STATE_REACHABILITY_H

#include "runtime/state/Allocations.h"
#include "runtime/state/Kernels.h"

#include <span>
#include <vector>

namespace umguard {

/// The allocation, live or freed, that the word points into. Null if none.
Allocation *pointee(AllocationTable &Memory, const PointerArgument &Word);

/// One pointer into each live allocation that the arguments lead to, however
/// many pointers lie between. It is `ReadOnly` only if all of them are.
std::vector<PointerArgument>
reachableFrom(AllocationTable &Memory,
              std::span<const PointerArgument> Arguments);

/// The arguments, and whatever looks like a pointer among the first members of
/// the managed objects that they lead to. It stops after a few hundred.
std::vector<PointerArgument>
withMembers(AllocationTable &Memory,
            std::span<const PointerArgument> Arguments);

} // namespace umguard

#endif
