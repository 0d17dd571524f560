// The user's files with the edits made so far, and the way back from any
// character to the file as it was saved.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_DRAFT_H
#define UMGUARD_PASSES_REWRITE_SOURCE_DRAFT_H

#include "common/report/Report.h"
#include "passes/rewrite/source/Outline.h"
#include "passes/text/SourceText.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace umguard::rewrite {

/// Numbers the changes of one rewrite.
using ChangeId = unsigned;

struct TextEdit {
  Span Replaced;
  std::string Text;
  /// The changes that it is part of.
  std::set<ChangeId> Owners;
};

/// One version of a file.
class FileDraft {
public:
  FileDraft(std::string Path, SourceText Saved);

  /// The next version. The edits are in order and do not overlap.
  FileDraft edited(llvm::ArrayRef<TextEdit> Edits) const;

  const std::string &path() const { return Base->Path; }
  const SourceText &saved() const { return Base->Saved; }
  const Outline &original() const { return Base->Lines; }
  const Outline &current() const { return Current ? *Current : original(); }
  bool isEdited() const { return Current != nullptr; }

  /// Maps an offset to one in the saved text. New text maps to where it was
  /// inserted.
  unsigned origin(unsigned Offset) const;
  /// An offset of the original as a line and a column.
  Location locate(unsigned OriginalOffset) const;
  /// The changes that wrote the character at `Offset`.
  const std::set<ChangeId> &owners(unsigned Offset) const;
  /// All edits together, against the original.
  std::vector<TextEdit> replacements() const;

private:
  struct Original {
    std::string Path;
    SourceText Saved;
    Outline Lines;
  };
  struct Character {
    unsigned Origin;
    /// Indexes `Authors`. 0 for the user's own text.
    unsigned Author;
  };
  Character at(unsigned Offset) const;

  std::shared_ptr<const Original> Base;
  std::shared_ptr<const Outline> Current;
  /// One for each character of `Current`.
  std::vector<Character> Characters;
  std::vector<std::set<ChangeId>> Authors = {{}};
};

/// A version of every file. Copies are cheap, and share what they have read.
class Draft {
public:
  /// Null if the file cannot be read. Valid until the file is edited.
  const FileDraft *file(const std::string &Path) const;
  void edit(const std::string &Path, llvm::ArrayRef<TextEdit> Edits);

  using Files = std::map<std::string, std::shared_ptr<const FileDraft>>;
  const Files &edited() const { return Edited; }

private:
  std::shared_ptr<Files> Read = std::make_shared<Files>();
  Files Edited;
};

} // namespace umguard::rewrite

#endif
