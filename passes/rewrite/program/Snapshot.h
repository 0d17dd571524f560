// One version of the project, compiled and analysed.

#ifndef UMGUARD_PASSES_REWRITE_PROGRAM_SNAPSHOT_H
#define UMGUARD_PASSES_REWRITE_PROGRAM_SNAPSHOT_H

#include "passes/frontend/build/Dependencies.h"
#include "passes/rewrite/program/EventGraph.h"
#include "passes/rewrite/program/Request.h"
#include "passes/rewrite/reach/Reach.h"
#include "passes/rewrite/source/SourceIndex.h"

namespace umguard::rewrite {

/// The programs as one platform runs them.
struct PlatformView {
  Platform Target;
  /// The user asked for repairs on this platform. The other views are there to
  /// show that an edit does no harm.
  bool Selected = false;
  /// The locations refer to the edited files. The findings are sorted by line.
  Report Results;
  EventGraph Events;
};

class Snapshot {
public:
  /// Of the files as they are saved. `Request` must outlive it.
  explicit Snapshot(const RewriteRequest &Request);
  /// Of a later version, whose edits have left the kernels alone.
  /// Unless it `IsAnalysed`, it has no views.
  Snapshot(const Snapshot &Earlier, Draft Files, bool IsAnalysed = true);

  const RewriteRequest &request() const { return Request; }
  const Draft &files() const { return Files; }
  const std::vector<Unit> &units() const { return Compiled->units(); }
  /// The files that the programs read, without system headers, sorted by path.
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
  /// The trace is long, and yet lacks paths, so it cannot tell where data is.
  /// Then only the selected platforms have views.
  bool isTooLargeForHints() const { return IsTooLargeForHints; }

  /// Those of all the programs. They are worked out on first use.
  const std::vector<Reach> &reaches() const;
  bool takesDistances() const { return TakesDistances; }

  /// The finding, located in the files as they were saved.
  Finding asSaved(Finding F) const;
  /// Whether the view reports such a finding there, and the user wants it gone.
  bool wants(const PlatformView &On, Rule Id, const Position &At) const;

  const FileIndex &index(const FileDraft &File) const;
  /// Whether the code at an offset is compiled only in builds that have CUDA.
  bool hasCudaAt(const FileDraft &File, unsigned Offset) const;
  /// Whether the first frame is in a header of some project, and a source
  /// outside that project is among its callers.
  bool isInFramework(llvm::ArrayRef<Position> Frames) const;
  /// Whether the file is of a project that has no source in the request.
  bool isForeign(const FileDraft &File) const;
  /// Null outside functions.
  const Function *functionAt(const Position &At) const;
  /// The calls that the line table puts at a position and that pass `Test`.
  std::vector<const Call *>
  callsAt(const Position &At,
          llvm::function_ref<bool(const Call &)> Test) const;

private:
  void analyzeOn(llvm::ArrayRef<Platform> Targets);
  void addView(const Platform &Target, AnalysisResult Found);
  Overlay overlay() const;

  const RewriteRequest &Request;
  Draft Files;
  /// Null for the files as they are saved.
  std::unique_ptr<Build> Revised;
  const Build *Compiled;
  std::vector<PlatformView> Views;
  bool IsTooLargeForHints = false;
  bool TakesDistances = false;
  /// For each program, by its units. All versions share them.
  std::shared_ptr<std::map<std::vector<std::size_t>, KnownFootprints>>
      Footprints;
  mutable ProjectIndex Index;
  mutable frontend::ProjectTops Tops;
  mutable std::optional<std::vector<Reach>> Reaches;
};

} // namespace umguard::rewrite

#endif
