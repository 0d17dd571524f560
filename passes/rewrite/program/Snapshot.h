// One version of the project, compiled and analysed.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_SNAPSHOT_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_SNAPSHOT_H

#include "passes/rewrite/program/EventGraph.h"
#include "passes/rewrite/program/Request.h"
#include "passes/rewrite/source/SourceIndex.h"

namespace umguard::rewrite {

/// The programs as one platform runs them.
struct PlatformView {
  Platform Target;
  /// The user asked for repairs on this platform. The other views are there to
  /// show that an edit does no harm.
  bool Selected = false;
  /// The locations refer to the edited files.
  Report Results;
  EventGraph Events;
};

class Snapshot {
public:
  /// `Request` must outlive it.
  Snapshot(const RewriteRequest &Request, Draft Files);

  const RewriteRequest &request() const { return Request; }
  const Draft &files() const { return Files; }
  const std::vector<Unit> &units() const { return Units; }
  /// The files that the units read, without system headers, sorted by path.
  std::vector<const FileDraft *> userFiles() const;
  /// A snapshot that does not compile has no views.
  bool compiles() const;
  const std::vector<PlatformView> &views() const { return Views; }
  /// The first view without concurrent access, and the first that migrates
  /// pages. Each may be null.
  const PlatformView *limited() const;
  const PlatformView *concurrent() const;
  /// Whether no code and no path was left out.
  bool isComplete() const;

  /// The finding, located in the files as they were saved.
  Finding asSaved(Finding F) const;
  /// Whether the view reports such a finding there, and the user wants it gone.
  bool wants(const PlatformView &On, Rule Id, const Position &At) const;

  /// Parses the units that read the file, on first use.
  const FileIndex &index(const FileDraft &File) const;
  /// Has the effect of `index` on every file, with one parse of each unit.
  void indexAll() const;
  /// Whether the code at an offset is compiled only in builds that have CUDA.
  bool hasCudaAt(const FileDraft &File, unsigned Offset) const;
  /// Null outside functions.
  const Function *functionAt(const Position &At) const;
  /// The calls that the line table puts at a position and that pass `Test`.
  std::vector<const Call *>
  callsAt(const Position &At,
          llvm::function_ref<bool(const Call &)> Test) const;

private:
  void analyzeAll(const Build &Compiled);
  Overlay overlay() const;
  void indexFiles(const std::set<std::string> &Paths) const;

  const RewriteRequest &Request;
  Draft Files;
  std::vector<Unit> Units;
  std::vector<PlatformView> Views;
  mutable SourceIndex Index;
};

} // namespace umguard::rewrite

#endif
