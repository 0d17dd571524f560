// How to spell a pointer or a stream at a point, given how the user spells it
// somewhere else.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_NAMING_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_NAMING_H

#include "passes/rewrite/placement/InsertionPoint.h"

namespace umguard::rewrite {

/// An expression, with the position and the call stack at which it stands.
struct ExprInContext {
  Expr Value;
  Stack Frames;
  /// Its statement may run without evaluating it.
  bool MayBeSkipped = false;
};

struct Rematerialized {
  Expr Value;
  /// Bit N is set if its value changes in the loop at depth N, where 0 is the
  /// outermost.
  std::uint64_t VariesIn = 0;
};

/// Spells `From` so that it can be evaluated at `To`, without side effects or a
/// fault. In the caller of `void step(Grid &g) { k<<<1, 1>>>(g.cells); }`,
/// which says `step(world)`, the operand `g.cells` becomes `world.cells`.
///
/// The result has the value that the original had last or will have next, as
/// far as the text shows. Only the analysis of the edited program can confirm
/// that.
std::optional<Rematerialized> rematerialize(const Snapshot &Now,
                                            const ExprInContext &From,
                                            const InsertionPoint &To);

/// The names that a call such as `cudaMallocManaged(&p, n)` and its callers
/// give to what it creates.
std::vector<ExprInContext> namesAtCreation(const Snapshot &Now,
                                           const EventGraph &Events,
                                           std::optional<SiteIndex> Site);

/// The start of an allocation, as the point can spell it.
std::vector<Expr> nameAllocation(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory,
                                 const InsertionPoint &At);

/// The calls in the source that may have caused a launch, copy or hint.
std::vector<const Call *> callsOf(const Snapshot &Now, const EventGraph &Events,
                                  const Event &E);

/// The stream of some work, if the point can spell it and it is alive there.
std::optional<Rematerialized> nameStream(const Snapshot &Now,
                                         const EventGraph &Events,
                                         const Event &Work,
                                         const InsertionPoint &At);

/// The name that a message or a comment gives to a kernel or an allocation.
std::string inQuotes(llvm::StringRef Name);

} // namespace umguard::rewrite

#endif
