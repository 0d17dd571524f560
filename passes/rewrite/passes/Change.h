// What a pass proposes, and what becomes of it.

#ifndef UMGUARD_PASSES_REWRITE_PASSES_CHANGE_H
#define UMGUARD_PASSES_REWRITE_PASSES_CHANGE_H

#include "passes/rewrite/program/Snapshot.h"
#include "passes/rewrite/source/Edits.h"

#include <functional>
#include <string>
#include <vector>

namespace umguard::rewrite {

/// A proposal: edits, their purpose, and a test of whether they serve it.
struct Change : EditGroup {
  Pass By = Pass::Sync;
  /// What it does and why, for `--explain`.
  std::string Summary;
  /// The findings that it is meant to remove, in the files as they were saved.
  std::vector<Location> Repairs;
  /// Given the analysis of the edited program, says why the change has not done
  /// its job, or returns "". It must not refer to the snapshot that the change
  /// was planned on, which may be gone by then.
  std::function<std::string(const Snapshot &After, ChangeId Self)> Verify;
  /// The program as it is shows that the change does its job and no harm, so
  /// another analysis would tell nothing new.
  bool IsEvident = false;
  /// Nor would another compile.
  bool SurelyCompiles = false;
};

/// An edit, or a refusal to make one.
struct Decision {
  Pass By = Pass::Sync;
  Location Loc;
  std::string Message;
  /// Absent for a refusal.
  std::optional<ChangeId> Made;
  /// The findings that the edit removes.
  std::vector<Location> Repairs;

  auto operator<=>(const Decision &) const = default;
};

} // namespace umguard::rewrite

#endif
