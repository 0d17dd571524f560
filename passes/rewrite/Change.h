// What a pass proposes.

#ifndef UMGUARD_PASSES_REWRITE_CHANGE_H
#define UMGUARD_PASSES_REWRITE_CHANGE_H

#include "passes/rewrite/Draft.h"
#include "passes/rewrite/Pass.h"
#include "passes/rewrite/SourceIndex.h"

#include <functional>
#include <string>
#include <vector>

namespace umguard::rewrite {

class Snapshot;

enum class Side : std::uint8_t { Before, After, Around };

/// A new statement. For `Around`, an `if (...)` to put the old one under.
struct Insertion {
  const FileDraft *File = nullptr;
  Statement At;
  Side Where = Side::Before;
  /// The text is `Head`, `Item` and `Tail`. Insertions at one place that differ
  /// only in `Item` become one, with a braced list.
  std::string Head, Item, Tail;
  /// For a comment. May be empty.
  std::string Reason;
  /// Unless this is empty, the statement goes under `if (Condition)`.
  std::string Condition;
};

struct Replacement {
  const FileDraft *File = nullptr;
  Span Range;
  std::string Text;
};

/// Edits that stand or fall together.
struct Change {
  Pass By = Pass::Sync;
  /// What it does and why, for `--explain`.
  std::string Summary;
  std::vector<Insertion> Insertions;
  std::vector<Replacement> Replacements;
  /// The findings that it is meant to remove, in the files as they were saved.
  std::vector<Location> Repairs;
  /// Given the analysis of the edited program: why the change has not done its
  /// job, or nothing. It must not refer to the snapshot that was planned on.
  std::function<std::string(const Snapshot &After, ChangeId Self)> Verify;
  ChangeId Id = 0;

  /// Those that it edits.
  std::set<const FileDraft *> files() const;
  /// Of its first edit, in the file as it was saved.
  Location location() const;
  /// Equal for the same edits, whichever version of a file they were made on.
  std::string key() const;
};

} // namespace umguard::rewrite

#endif
