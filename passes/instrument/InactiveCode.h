// Finds uses of variables in inactive code: the branches of `#if` that these
// flags leave out, but that other flags or another architecture may compile.

#ifndef UMGUARD_PASSES_INSTRUMENT_INACTIVECODE_H
#define UMGUARD_PASSES_INSTRUMENT_INACTIVECODE_H

#include "passes/frontend/Frontend.h"
#include "passes/instrument/Inventory.h"

namespace umguard::instrument {

/// Reads the inactive branches, the macros that they use, and the
/// arguments of the macros that they define. A name there becomes a use if it
/// can only be one, and an obstacle otherwise.
llvm::Error addUsesInInactiveCode(llvm::ArrayRef<Unit> Units, Inventory &Found);

} // namespace umguard::instrument

#endif
