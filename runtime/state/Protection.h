// Decides when managed memory is closed to the CPU, so that touching it faults.
// The pager then changes the pages and moves their data.

#ifndef UMGUARD_RUNTIME_STATE_PROTECTION_H
#define UMGUARD_RUNTIME_STATE_PROTECTION_H

#include "runtime/report/Reporter.h"
#include "runtime/state/Allocations.h"
#include "runtime/state/Emulation.h"
#include "runtime/state/QueuedUploads.h"
#include "runtime/state/ReadAhead.h"
#include "runtime/state/Schedule.h"
#include "runtime/state/SmallObjects.h"

#include <set>

namespace umguard {

/// It changes nothing with the native backing. The caller serialises all use.
class Protection {
public:
  Protection(const Emulation &Target, Backing &Store, Reporter &Reports,
             Schedule &Queued, AllocationTable &Memory);

  /// Starts to manage a new allocation, and stops for a freed one.
  void add(Allocation &A);
  void drop(Allocation &A);
  /// Follows the freeing of all allocations of a context.
  void dropContext(cu::Context Owner);

  void open(Allocation &A, Range Part, Access Wanted);
  /// Whether `A` is a small object, and the CPU may touch all of those now.
  bool canOpenNeighbours(const Allocation &A) const;
  void openWithNeighbours(Allocation &A, Address At, Access Wanted);
  /// Opens each allocation that `Present` lets the CPU touch.
  void openAll(const Ownership &Present);
  /// Opens what can be fetched cheaply, while the driver still works.
  void openBeforeExit();

  /// Closes what the GPU owns, and what it would own after the work of `Next`.
  void closeForWork(const LaunchSite &Next);
  /// That work never started.
  void launchFailed() { Uploads.finish(); }
  void close(Allocation &A);
  /// Closes what was opened while a host function ran.
  void closeAfterHostFunction();
  /// Makes the next access fault, and leaves the data where it is.
  void watch(Range Part);

  /// Both follow the matching change to the model.
  void attached(Allocation &A);
  void streamDestroyed(Stream Old);

  /// Hands part of `A` to a copy, and makes it busy until the copy ends.
  void beginCopy(Allocation &A, const MemoryAccess &Operand);
  void endCopy(const MemoryAccess &Operand);
  /// Whether the CPU has to wait, because only the GPU's copy is up to date.
  bool busy(const Allocation &A) const;

  /// The present contents of a part of `A`, which stays closed. Null if
  /// unknown.
  const char *peek(const Allocation &A, Range Part) {
    // The host's copy must not be refreshed while it is still being uploaded.
    Uploads.finish();
    return Pages.peek(A, Part);
  }

  Pager &pager() { return Pages; }
  ReadAhead &readAhead() { return Ahead; }

private:
  void move(std::span<const Move> Moves, Toward To);
  void relist(Allocation &A);
  bool canQueueUploads(Stream On) const;
  void requireOpened(bool Opened) const;

  const Emulation &Target;
  Backing &Store;
  Reporter &Reports;
  Schedule &Queued;
  AllocationTable &Memory;
  Pager Pages;
  SmallObjects Small{Pages};
  QueuedUploads Uploads{Store};
  ReadAhead Ahead{Queued, Memory, Pages, Small};
  /// While pages are closed for a launch whose stream can take their uploads.
  struct UploadTarget {
    const LaunchSite *Site = nullptr;
    bool Global = false;
  } UploadFor;
  unsigned CopiesInFlight = 0;
  std::set<Address> OpenedForHostFunctions;
  bool Exiting = false;
};

} // namespace umguard

#endif
