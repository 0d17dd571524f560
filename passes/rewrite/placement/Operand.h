// How the user spells the memory that an event uses.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_OPERAND_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_OPERAND_H

#include "passes/rewrite/placement/Extent.h"
#include "passes/rewrite/placement/Naming.h"

namespace umguard::rewrite {

/// The pointer and the range, as the event's own statement has them.
struct Operand {
  ExprInContext Pointer;
  std::optional<Extent> Range;
};

std::optional<Operand> operandOf(const Snapshot &Now, const EventGraph &Events,
                                 const Event &E, const Use &U);

const Access *accessAt(const Snapshot &Now, const Position &At);

/// Whether one call at the site goes through many elements, as `memcpy` or a
/// standard algorithm does.
bool isBulkCall(const Snapshot &Now, const EventGraph &Events, SiteIndex Site);

/// Whether the range has as many elements as the allocation's call asks for.
bool spellsAllocation(const Snapshot &Now, const EventGraph &Events,
                      AllocationIndex Memory, const Extent &Range,
                      const InsertionPoint &At);

} // namespace umguard::rewrite

#endif
