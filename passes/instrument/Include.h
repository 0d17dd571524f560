// Adding an #include without moving any line.

#ifndef UMGUARD_PASSES_INSTRUMENT_INCLUDE_H
#define UMGUARD_PASSES_INSTRUMENT_INCLUDE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace umguard::instrument {

/// Puts the directive above the file's first code, on a line that is blank,
/// includes cuda_runtime.h, or has only a `//` comment. If there is none, it
/// gets a line of its own, and a `#line` restores the numbers.
std::string addInclude(llvm::StringRef Text, llvm::StringRef Header);

} // namespace umguard::instrument

#endif
