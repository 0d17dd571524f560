// Finds the description of a function.

#ifndef UMGUARD_PASSES_LIBRARIES_CATALOG_H
#define UMGUARD_PASSES_LIBRARIES_CATALOG_H

#include "passes/libraries/Description.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/GlobPattern.h"

namespace llvm {
class Function;
} // namespace llvm

namespace umguard::libraries {

/// Entries by the names and globs under their key `function`. It refers to the
/// entries, which must outlive it.
class EntryIndex {
public:
  /// Says whether an entry whose name matches does apply. `Exactly` is false if
  /// a glob matched.
  using Filter = llvm::function_ref<bool(const Description &, bool Exactly)>;

  /// Adds the entries, and those in groups.
  void add(llvm::ArrayRef<Description> Entries);
  /// The first entry with this very name, or else the first glob that matches.
  const Description *find(llvm::StringRef Name, Filter Applies) const;

private:
  llvm::StringMap<llvm::SmallVector<const Description *, 1>> Names;
  std::vector<std::pair<llvm::GlobPattern, const Description *>> Globs;
};

/// The user's descriptions, and behind them the built-in ones. It is cheap to
/// make, and threads may share it.
class Catalog {
public:
  /// The user's `Entries` must outlive the catalog.
  explicit Catalog(llvm::ArrayRef<Description> Entries = {});

  /// What stands in for the body of `F`, or null. `Qualified` is its name with
  /// namespaces and classes, but without template arguments or parameters.
  const Description *find(const llvm::Function &F,
                          llvm::StringRef Qualified) const;
  /// Likewise, but only among the user's entries.
  const Description *findConfigured(const llvm::Function &F,
                                    llvm::StringRef Qualified) const;
  /// For source text, where only a name is known. It is taken to be a
  /// library's.
  const Description *find(llvm::StringRef Qualified) const;

private:
  const Description *findConfigured(llvm::StringRef Qualified,
                                    EntryIndex::Filter Applies) const;

  /// One for each entry, since the first in the file that matches applies.
  std::vector<EntryIndex> Configured;
};

/// Calls `Visit` with each entry that is no group, in order.
void forEachEntry(llvm::ArrayRef<Description> Entries,
                  llvm::function_ref<void(const Description &)> Visit);

} // namespace umguard::libraries

#endif
