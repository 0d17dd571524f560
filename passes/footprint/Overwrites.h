// Proves that a kernel writes every byte of a range.

#ifndef UMGUARD_PASSES_FOOTPRINT_OVERWRITES_H
#define UMGUARD_PASSES_FOOTPRINT_OVERWRITES_H

#include "passes/footprint/Indexing.h"

namespace umguard::footprint {

/// The bytes that every launch writes, if those are exactly what `Accesses`,
/// which are all that go to one region, touch.
///
/// The proof covers one element for each thread along x, or for each step of a
/// grid-stride loop, under tests that bound that index.
std::optional<LaunchRange>
overwrittenRange(llvm::ArrayRef<const Access *> Accesses, Indexing &Index);

} // namespace umguard::footprint

#endif
