// Judges edits by the analysis of the edited program.

#ifndef UMGUARD_PASSES_REWRITE_VALIDATION_H
#define UMGUARD_PASSES_REWRITE_VALIDATION_H

#include "passes/rewrite/passes/Plan.h"

namespace umguard::rewrite {

struct Objection {
  /// One of these is to blame. If empty, any change may be.
  std::set<ChangeId> Suspects;
  std::string Reason;
  /// The changes are too much together, and others would be too.
  bool IsAboutSize = false;
};

/// What has become worse: code that no longer compiles, a new finding, a
/// CUDA call where none may be, or a sync that could hang.
std::vector<Objection> findHarm(const Snapshot &Before, const Snapshot &After,
                                llvm::ArrayRef<Change> Changes);

/// The changes that have not done their job. `After` must compile.
std::vector<Objection> findFailures(const Snapshot &After,
                                    llvm::ArrayRef<Change> Changes);

/// Whether these syncs evidently repair all that is wrong, and no other pass
/// will have anything to add.
bool endsTheWork(const Plan &Syncs);

/// The changes that are safe only for the callers in view, and that stand in a
/// file which has others. It needs no trial.
std::vector<Objection> findOutsideUsers(const Snapshot &Now,
                                        llvm::ArrayRef<Change> Changes);

} // namespace umguard::rewrite

#endif
