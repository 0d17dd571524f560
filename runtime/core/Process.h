// The runtime's start and end in a process. The library is loaded into every
// child, shells too, so the runtime proper starts only with CUDA.

#ifndef UMGUARD_RUNTIME_CORE_PROCESS_H
#define UMGUARD_RUNTIME_CORE_PROCESS_H

#include "runtime/core/Runtime.h"

namespace umguard {

/// Reads the options, or exits. Safe to call any number of times.
Reporter &processReporter();

/// Null before CUDA starts, and in a child forked after that.
Runtime *activeRuntime();
/// Whether that is this process's own. A child made by `vfork` sees its
/// parent's.
bool startedHere();

/// Starts the runtime if this is the first call, or exits with the cause.
/// `Prepare` runs just before any thread can see it.
void startRuntime(void (*Prepare)());

/// "twin", "mapped" or "native". Null before CUDA starts.
const char *activeBackingName();

/// Exits if a binary loaded so far has `__managed__` variables, and the user
/// has not allowed that. `Image` is device code about to be loaded, or null.
void refuseManagedVariables(const char *Image);
void refuseManagedVariablesInFile(const char *Path, const std::string &Image);

/// Writes what is due at the end. Returns the status to exit with.
int finishProcess(int Status);

/// Fails the run if the program used CUDA and the runtime never started.
void checkHooksWereReached();

/// The backing that `Asked` stands for on these devices, or with `Error` set,
/// none.
BackingKind chooseBacking(const Options &Asked,
                          std::span<const DeviceProbe> Devices,
                          std::string &Error);

} // namespace umguard

#endif
