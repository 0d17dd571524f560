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

/// Of the paths that have merged in a state, those on which a pointer dangles.
struct FreedCase {
  FreedObject Freed;
  PathCondition When;
};

/// The indices of those alternatives of `V` that stand for known paths. The
/// others only cover what the summary of a loop allows.
Range exactCases(const ValueTable &Values, const Value &V);
inline bool keepsItsPaths(const ValueTable &Values, const Value &V) {
  return !exactCases(Values, V).empty();
}

/// A target of the pointer, if it dangles on every path.
FreedObject findFreed(const Memory &Mem, const State &S, const Targets &All);

/// The ways in which it may dangle on only some, as after
///   p = a; if (c) { cudaFree(b); p = b; }
/// Ranges do not rule them out, but the solver may.
llvm::SmallVector<FreedCase, 0>
findFreedCases(const Memory &Mem, const State &S, const Targets &All);

/// Whether the library's container that may have freed `Target` still points to
/// it on `Path`, where `Pointer` does. Then it has not.
bool isStillContained(const Memory &Mem, const State &S,
                      const PathCondition &Path, const Value &Pointer,
                      ObjectId Target);

/// Whether `V` is a choice, and a loop's summary has given it some of its
/// cases.
bool comesFromSummary(const ValueTable &Values, const Value &V);
/// Whether one of those is marked as `MayDangle`.
bool isMarkedDangling(const ValueTable &Values, const Value &V);

/// Whether it may dangle in one of the cases that a loop's summary has blurred.
/// Nothing tells if such a case can happen.
bool mayDangle(const Memory &Mem, const State &S, const Value &Pointer);
/// Likewise, where it leads to `Target`.
bool mayDangle(const Memory &Mem, const State &S, const Value &Pointer,
               ObjectId Target);

} // namespace umguard

#endif
