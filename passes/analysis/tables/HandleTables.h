// Records which elements of a table of streams, events or threads are given
// work, and which are waited for. Devices count as one table, whose offsets are
// their numbers.

#ifndef UMGUARD_PASSES_ANALYSIS_TABLES_HANDLETABLES_H
#define UMGUARD_PASSES_ANALYSIS_TABLES_HANDLETABLES_H

#include "passes/analysis/tables/Spans.h"
#include "passes/analysis/threads/ThreadTable.h"

namespace umguard {

/// A wait inside a loop.
struct TableWait {
  ContextId Site = 0;
  Handles Of;
  /// The element that the handle was read from, if it takes that to tell it.
  Value Slot;

  /// It waits for one of several, and which one is not plain from the handle.
  bool isAmbiguous() const { return Slot.defined() || Of.size() > 1; }
};

class HandleTables {
public:
  HandleTables(Memory &Mem, const CallStack &Stack, ThreadTable &Threads);

  /// Work is about to be queued, or an event recorded, or a thread started.
  void noteLaunch(State &S, const StreamSet &On);
  void noteUse(State &S, const Handles &Of) { use(S, Of, slotOf(S, Of)); }
  /// The caller carries out the wait.
  TableWait noteWait(State &S, const Handles &Of);
  TableWait noteWaitForDevice(State &S, int Device);
  /// A branch has tested `Condition`. An element that it finds to be null needs
  /// no wait, as in `if (threads[i].joinable()) threads[i].join();`.
  void noteTest(State &S, const Value &Condition);
  /// An iteration ends. The handles that it used and then stored have a place.
  void placeNewHandles(State &S);
  /// The waits in all the loops that are running, on any path.
  std::vector<TableWait> &waits() { return Waits; }

  /// Empty unless the program created all of them.
  static Handles handlesOf(llvm::ArrayRef<HandleId> Ids);
  static Handles handlesOf(const StreamSet &On);
  /// The handles that an element holds, itself or in objects of its own.
  Handles heldBy(const State &S, const Value &Element) const;
  /// Whether waiting for `Handle` completes `W`.
  bool awaits(ObjectId Handle, const Work &W) const;
  bool isThread(ObjectId Handle) const {
    return Threads.threadOf(Value::address(Handle)) != 0;
  }
  std::optional<int> deviceOf(ObjectId Handle) const;

  const ObjectId Devices;
  /// A table whose offsets count the iterations of a loop over devices. It
  /// serves where their numbers come from a list.
  const ObjectId Positions;

private:
  void use(State &S, const Handles &Of, const Value &Slot);
  TableWait wait(State &S, const Handles &Of, const Value &Slot);
  Value slotOf(const State &S, const Handles &Of) const;
  Value slotOfCurrentDevice(const State &S) const;
  bool standsForMany(const State &S, ObjectId Handle) const;
  bool isBusy(const State &S, ObjectId Handle) const;
  ObjectId handleOfDevice(int Device);

  Memory &Mem;
  const CallStack &Stack;
  ThreadTable &Threads;
  std::vector<TableWait> Waits;
  llvm::DenseMap<ObjectId, int> DeviceNumbers;
  /// Work has gone to a device whose number is not known.
  bool UsesAnyDevice = false;
};

} // namespace umguard

#endif
