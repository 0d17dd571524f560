// Code that reaches the driver without passing the hooks. That cannot be seen
// as it happens, but it leaves a trace: the dynamic loader has bound one of the
// code's imports to the driver's own function.

#ifndef UMGUARD_RUNTIME_INTERPOSE_BYPASSES_H
#define UMGUARD_RUNTIME_INTERPOSE_BYPASSES_H

namespace umguard {

/// Lists each such binary as unchecked. It must still be loaded.
void listBypasses();

/// Sees to it that the driver functions which binaries link, and the runtime
/// does not know, are listed if the process never gets to `listBypasses`.
void expectUnknownImports();

} // namespace umguard

#endif
