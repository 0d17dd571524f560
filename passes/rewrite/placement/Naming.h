// How to spell a pointer or a stream at a place, given how the user spells it
// somewhere else.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_NAMING_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_NAMING_H

#include "passes/rewrite/placement/InsertionPoint.h"

namespace umguard::rewrite {

/// An expression where the user wrote it.
struct ExprInContext {
  Expr Value;
  Stack Frames;
  /// Its statement may run without evaluating it.
  bool MayBeSkipped = false;
};

struct Rematerialized {
  Expr Value;
  /// Bit N is set if it changes in the loop that has N loops around it.
  std::uint64_t VariesIn = 0;
};

/// An expression that can be evaluated at the place without harm, and that
/// gives what the anchor gave last or will give next, as far as the text shows.
/// Only the analysis of the edited program can confirm that it does.
std::optional<Rematerialized> rematerialize(const Snapshot &Now,
                                            const ExprInContext &From,
                                            const InsertionPoint &To);

/// The names that a call such as `cudaMallocManaged(&p, n)` and its callers
/// give to what it creates.
std::vector<ExprInContext> namesAtCreation(const Snapshot &Now,
                                           const EventGraph &Events,
                                           std::optional<SiteIndex> Site);

/// The start of an allocation, as the place can spell it.
std::vector<Expr> nameAllocation(const Snapshot &Now, const EventGraph &Events,
                                 AllocationIndex Memory,
                                 const InsertionPoint &At);

/// The calls of the user's that may stand behind a launch, copy or hint.
std::vector<const Call *> callsOf(const Snapshot &Now, const EventGraph &Events,
                                  const Event &E);

/// The stream of some work, if the place can spell it and it is alive there.
std::optional<Rematerialized> nameStream(const Snapshot &Now,
                                         const EventGraph &Events,
                                         const Event &Work,
                                         const InsertionPoint &At);

/// The name that a message or a comment gives to a kernel or an allocation.
std::string inQuotes(llvm::StringRef Name);

} // namespace umguard::rewrite

#endif
