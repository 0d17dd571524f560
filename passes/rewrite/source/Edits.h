// Edits in terms of statements, before they are laid out as text.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_EDITS_H
#define UMGUARD_PASSES_REWRITE_SOURCE_EDITS_H

#include "passes/rewrite/source/Draft.h"
#include "passes/rewrite/source/SourceIndex.h"

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace umguard::rewrite {

/// What inserted code includes.
inline constexpr std::string_view HintsHeader = "umguard/hints.h";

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
  /// The directives to put around it, as `Outline::conditionsAt` gives them.
  Outline::Conditions Directives = {};
};

struct Replacement {
  const FileDraft *File = nullptr;
  Span Range;
  std::string Text;
};

/// Edits that are applied together or not at all.
struct EditGroup {
  std::vector<Insertion> Insertions;
  std::vector<Replacement> Replacements;
  ChangeId Id = 0;

  std::set<const FileDraft *> files() const;
  /// The location of the first edit, in the file as it was saved.
  Location location() const;
  /// Equal for the same edits, whichever version of a file they were made on.
  std::string key() const;
};

} // namespace umguard::rewrite

#endif
