// Summarises many addresses in one object as one.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_PROGRESSION_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_PROGRESSION_H

#include "passes/analysis/domain/ValueTable.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace umguard {

/// The offsets `Stride * k + Phase` that lie in `Bounds`, within the object
/// `Base`. Adding `a + 8`, `a + 24` and `a + 40` gives `16 * k + 8` in [8, 40].
/// Numbers are offsets from the object 0.
struct Progression {
  ObjectId Base = 0;
  std::int64_t Stride = 0;
  std::int64_t Phase = 0;
  Range Bounds = Range::none();

  void add(const Value &V, const Range &Offsets);
  /// `Name` gives the symbol for `k`, from its bounds.
  Value value(llvm::function_ref<SymbolId(Range)> Name) const;
};

/// Keeps a list short enough for a choice. Objects that are not relevant give
/// way first, and an unknown pointer takes their place.
void limitTargets(llvm::SmallVectorImpl<Progression> &All, ValueTable &Values);

/// The progression of `Base` in `All`, which stay sorted by base.
Progression &progressionOf(llvm::SmallVectorImpl<Progression> &All,
                           ObjectId Base);

} // namespace umguard

#endif
