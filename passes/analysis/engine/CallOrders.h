// Runs each open entry point after each that may leave GPU work pending.

#ifndef UMGUARD_PASSES_ANALYSIS_ENGINE_CALLORDERS_H
#define UMGUARD_PASSES_ANALYSIS_ENGINE_CALLORDERS_H

#include "passes/analysis/engine/Engine.h"

#include <vector>

namespace umguard {

/// A call that code out of view may make at any time.
struct OpenCall {
  const llvm::Function *Function = nullptr;
  llvm::SmallVector<Value, 4> Arguments = {};
  EntryKind Kind = EntryKind::Direct;
  /// As messages name it, and where they place it.
  std::string Name = {};
  Location Loc = {};
};

/// An entry point, and one way in which it returns while its work may be
/// running.
struct PendingReturn {
  OpenCall From;
  State After;
};

/// Whether a library with these functions leaves waiting to its caller, by
/// exporting one that only waits.
bool offersWait(const Functions &Summaries, llvm::ArrayRef<OpenCall> Exported);

/// Runs each of `Followers` from the state of each of `Returns`. The order is
/// the caller's choice, so what is found there is a warning.
void runCallOrders(Engine &E, llvm::ArrayRef<PendingReturn> Returns,
                   llvm::ArrayRef<OpenCall> Followers);

} // namespace umguard

#endif
