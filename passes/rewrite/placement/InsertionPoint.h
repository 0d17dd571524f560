// Where a statement can be inserted on the way to an event.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_INSERTIONPOINT_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_INSERTIONPOINT_H

#include "passes/rewrite/program/Snapshot.h"
#include "passes/rewrite/source/Edits.h"

namespace umguard::rewrite {

/// The point before or after a statement, under one call stack.
struct InsertionPoint {
  /// The first lies in the statement, and the rest are its callers.
  Stack Frames;
  const Function *In = nullptr;
  const Statement *At = nullptr;
  Side Where = Side::Before;
  /// The number of loops around it, in all the frames.
  unsigned Loops = 0;
  /// New code repeats the `#if`s between here and the first frame, so it may
  /// name all that the code there does.
  bool RepeatsConditions = false;

  const FileDraft *file() const { return Frames.front().File; }
  unsigned offset() const {
    return Where == Side::After ? At->Range.End : At->Range.Begin;
  }
  Insertion insert(std::string Code, std::string Reason = "") const;
  /// Sets `RepeatsConditions` if there are such `#if`s, and they would come out
  /// the same here.
  void repeatConditions();
  /// The code that it dominates, within its function.
  Region region(const Snapshot &Now) const;
};

/// The statements around each frame that can take a CUDA call, innermost first.
/// `Least` is the API that the call needs.
std::vector<InsertionPoint> allPointsAround(const Snapshot &Now,
                                            const Stack &Frames, Side Where,
                                            Api Least);

/// Those that can take a call of the runtime, outside a framework's headers.
std::vector<InsertionPoint>
insertionPointsAround(const Snapshot &Now, const Stack &Frames, Side Where);

/// Why `insertionPointsAround` has nothing for the innermost frame.
std::string whyNoInsertionPoint(const Snapshot &Now, const Stack &Frames);

/// The loops around the frames.
unsigned loopsAround(const Snapshot &Now, llvm::ArrayRef<Position> Frames);

/// Whether the statement holds a site, in whichever chain of calls.
bool holds(const EventGraph &Events, const InsertionPoint &P, SiteIndex Site);

/// The sites that the statement holds in other chains of calls.
std::vector<SiteIndex> otherCallers(const EventGraph &Events,
                                    const InsertionPoint &P);

/// Whether each call of a frame's function gets to it, early exits aside.
bool surelyRuns(const Snapshot &Now, llvm::ArrayRef<Position> Frames);

/// Whether the code at `Earlier` has run whenever control reaches the point,
/// early exits aside.
bool surelyPrecedes(const Snapshot &Now, const Stack &Earlier,
                    const InsertionPoint &P);

} // namespace umguard::rewrite

#endif
