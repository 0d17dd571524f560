// Code that reaches the driver without passing the hooks. That cannot be seen
// as it happens, but it leaves a trace: the dynamic loader has bound one of the
// code's imports to the driver's own function.

#ifndef UMGUARD_RUNTIME_INTERPOSE_BYPASSES_H
#define UMGUARD_RUNTIME_INTERPOSE_BYPASSES_H

namespace umguard {

/// Lists each such binary as unchecked. It must still be loaded.
void listBypasses();

} // namespace umguard

#endif
