// Which routines of NVIDIA's libraries may find pointers in their operands.

#ifndef UMGUARD_RUNTIME_STACKS_ROUTINES_H
#define UMGUARD_RUNTIME_STACKS_ROUTINES_H

#include "runtime/stacks/Stack.h"

namespace umguard {

/// Whether the call came through a routine whose operands are documented to be
/// numbers. It takes the dynamic loader's lock.
bool isInRoutineOnNumbers(StackRef Calls);

} // namespace umguard

#endif
