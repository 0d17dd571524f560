// Decides whether managed memory has been freed.

#ifndef UMGUARD_PASSES_ANALYSIS_DOMAIN_LIFETIME_H
#define UMGUARD_PASSES_ANALYSIS_DOMAIN_LIFETIME_H

#include "passes/analysis/domain/Memory.h"

namespace umguard {

/// A managed object that is freed on some path to this point.
struct FreedObject {
  ObjectId Object = 0;
  /// Forgotten if the test that led to the free may have only one outcome.
  Confidence Trust = {};

  explicit operator bool() const { return Object != 0; }
};

enum class FreedOn : std::uint8_t {
  EveryPath,
  /// One branch is enough, if a single test chose it: `if (c) cudaFree(p);`.
  SomePath,
};

/// Whether `V` is a choice among the rows of a table, as `buffers[i]` is.
bool isChosenByIndex(const ValueTable &Values, const Value &V);

FreedObject findFreed(const Memory &Mem, const State &S, ObjectId Object,
                      FreedOn Paths);

/// The same for a pointer. On `SomePath`, this includes a target that is freed
/// whenever the pointer leads to it. After
///   p = a; if (c) { cudaFree(b); p = b; }
/// `p` may be `a` or `b`, and whenever it is `b`, `b` is freed. That gives `b`.
FreedObject findFreed(const Memory &Mem, const State &S, const Targets &All,
                      FreedOn Paths);

} // namespace umguard

#endif
