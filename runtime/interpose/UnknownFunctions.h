// Entry points of a driver that is newer than the runtime. Programs look up far
// more functions than they call, so only a call leaves something unchecked.

#ifndef UMGUARD_RUNTIME_INTERPOSE_UNKNOWNFUNCTIONS_H
#define UMGUARD_RUNTIME_INTERPOSE_UNKNOWNFUNCTIONS_H

#include <string>
#include <string_view>

namespace umguard {

/// Whether it is spelled as the driver's functions are. It may be null.
bool namesDriverFunction(const char *Symbol);

/// Whether the runtime replaces a function of the driver with this symbol.
bool isHooked(const char *Symbol);

/// Whether the name, or a symbol such as `cuCtxCreate_v4`, needs no hook.
bool isHarmless(std::string_view Symbol);

/// A function that lists `Name` as unchecked, and then calls `Real`.
void *listWhenCalled(const std::string &Name, void *Real);

} // namespace umguard

#endif
