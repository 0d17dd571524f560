// How a file waits for its launches, so that a missing wait can look the same.

#ifndef UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCHABIT_H
#define UMGUARD_PASSES_REWRITE_PLACEMENT_SYNCHABIT_H

#include "passes/rewrite/placement/InsertionPoint.h"

namespace umguard::rewrite {

class SyncHabits {
public:
  SyncHabits(const Snapshot &Now, const EventGraph &Events)
      : Now(Now), Events(Events) {}

  /// What most of the file's other launching statements wait for right away.
  /// `None` if most do not. `Behind` is the point after one such statement.
  libraries::Wait usualWait(const InsertionPoint &Behind);

private:
  struct Habit {
    /// For each statement that launches.
    std::map<const Statement *, libraries::Wait> Waits;
    std::map<libraries::Wait, std::size_t> Counts;
  };

  Habit survey(const FileDraft &File) const;

  const Snapshot &Now;
  const EventGraph &Events;
  std::map<const FileDraft *, Habit> Habits;
};

} // namespace umguard::rewrite

#endif
