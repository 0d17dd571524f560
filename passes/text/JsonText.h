// JSON that a user supplies.

#ifndef UMGUARD_PASSES_FRONTEND_JSONTEXT_H
#define UMGUARD_PASSES_FRONTEND_JSONTEXT_H

#include "llvm/ADT/StringRef.h"

namespace umguard::frontend {

/// LLVM's JSON parser recurses without a limit, so ask this first.
bool isNestedTooDeeply(llvm::StringRef Json);

} // namespace umguard::frontend

#endif
