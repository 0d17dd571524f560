// What kind of memory a pointer names, if it is not the runtime's. These ask
// the driver, so call them without the runtime's lock.

#ifndef UMGUARD_RUNTIME_STATE_FOREIGNMEMORY_H
#define UMGUARD_RUNTIME_STATE_FOREIGNMEMORY_H

#include "common/ownership/Calls.h"
#include "runtime/support/Range.h"

namespace umguard {

/// `Managed` means a `__managed__` variable.
MemoryKind foreignMemoryKind(Address Pointer);

/// "stack", "heap" or "pageable host" for ordinary host memory, else null.
const char *pageableKind(Address Pointer);

} // namespace umguard

#endif
