// How to spell a pointer or a stream at a place, given how the user spells it
// somewhere else.

#ifndef UMGUARD_PASSES_REWRITE_NAMING_H
#define UMGUARD_PASSES_REWRITE_NAMING_H

#include "passes/rewrite/Place.h"

namespace umguard::rewrite {

/// An expression where the user wrote it.
struct Anchor {
  Expr Value;
  Stack Frames;
  /// Its statement may run without evaluating it.
  bool Optional = false;
};

struct Carried {
  Expr Value;
  /// Bit N is set if it changes in the loop that has N loops around it.
  std::uint64_t VariesIn = 0;
};

/// An expression that can be evaluated at the place without harm, and that
/// gives what the anchor gave last or will give next, as far as the text shows.
/// Only the analysis of the edited program can confirm that it does.
std::optional<Carried> carry(const Snapshot &Now, const Anchor &From,
                             const Place &To);

/// The names that a call such as `cudaMallocManaged(&p, n)` and its callers
/// give to what it creates.
std::vector<Anchor> creationAnchors(const Snapshot &Now, const Flow &Events,
                                    std::optional<SiteIndex> Site);

/// The start of an allocation, as the place can spell it.
std::vector<Expr> nameAllocation(const Snapshot &Now, const Flow &Events,
                                 AllocationIndex Memory, const Place &At);

/// The calls of the user's that may stand behind a launch, copy or hint.
std::vector<const Call *> callsOf(const Snapshot &Now, const Flow &Events,
                                  const Event &E);

/// The stream of some work, if the place can spell it and it is alive there.
std::optional<Carried> nameStream(const Snapshot &Now, const Flow &Events,
                                  const Event &Work, const Place &At);

/// The name that a message or a comment gives to a kernel or an allocation.
std::string inQuotes(llvm::StringRef Name);

} // namespace umguard::rewrite

#endif
