// Decides where a hint for a demand goes, and how it names the data there.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_HINTPLACEMENT_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_HINTPLACEMENT_H

#include "passes/rewrite/placement/Extent.h"
#include "passes/rewrite/placement/Naming.h"
#include "passes/rewrite/placement/Residency.h"

namespace umguard::rewrite {

/// A candidate for a hint: where it would go, and what it would name.
struct HintSite {
  InsertionPoint At;
  Expr Pointer;
  /// Absent for the whole allocation.
  std::optional<Extent> Range;
  /// The allocations that the pointer must lead to. Of pointers that a loop
  /// swaps, each leads to one of them.
  std::set<AllocationIndex> Memory;
  bool Swapped = false;
  /// The condition under which to give it.
  std::optional<Expr> OnlyIf = std::nullopt;
};

/// Offers sites, best first, until `Accept` takes one. They lie outside every
/// loop that neither holds one of the `Sources` nor moves on to other data.
/// Returns why none was taken, or nothing.
std::string placeHint(const Snapshot &Now, const Residency &Where,
                      const Demand &D, const EventSet &Sources,
                      llvm::function_ref<bool(const HintSite &)> Accept);

/// A `Change::Verify`: the change's hints reach the site's memory. With
/// `Exclusively`, they reach no other.
std::function<std::string(const Snapshot &, ChangeId)>
reachesMemory(const EventGraph &Events, const HintSite &S,
              bool Exclusively = false);

/// ", stream", or nothing for the default stream.
std::string streamArgument(const std::optional<Rematerialized> &Stream);

} // namespace umguard::rewrite

#endif
