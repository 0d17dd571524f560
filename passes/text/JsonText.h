// JSON that a user supplies.

#ifndef UMGUARD_PASSES_TEXT_JSONTEXT_H
#define UMGUARD_PASSES_TEXT_JSONTEXT_H

#include "llvm/ADT/StringRef.h"

namespace umguard::text {

/// LLVM's JSON parser recurses without a limit, so ask this first.
bool isNestedTooDeeply(llvm::StringRef Json);

} // namespace umguard::text

#endif
