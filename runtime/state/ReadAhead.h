// A solver looks at one small result after each wait. Fetching its page at the
// fault takes a second trip to the GPU. So the page that the CPU took after a
// launch from some site is fetched behind the next launch from there, while the
// program waits anyway. While the CPU keeps coming back, the page is opened as
// soon as the wait ends, which saves the fault too.

#ifndef UMGUARD_RUNTIME_STATE_READAHEAD_H
#define UMGUARD_RUNTIME_STATE_READAHEAD_H

#include "runtime/state/Allocations.h"
#include "runtime/state/Schedule.h"
#include "runtime/state/SmallObjects.h"

#include <map>
#include <span>
#include <vector>

namespace umguard {

/// The caller serialises all use.
class ReadAhead {
public:
  ReadAhead(Schedule &Queued, AllocationTable &Memory, Pager &Pages,
            SmallObjects &Small)
      : Queued(Queued), Memory(Memory), Pages(Pages), Small(Small) {}

  /// The CPU has faulted on a small object, and may touch it.
  void faulted(Address At);
  /// Precedes a wait for the work that `Event` stands for. If it returns true,
  /// `finish` must follow the wait.
  bool start(HandleId Event);
  /// Returns the page that has arrived, if it should be opened at once.
  Range finish(bool Succeeded);
  /// Narrows the uploads for a launch to the bytes of that page which the CPU
  /// has changed. Often there are none.
  std::vector<Move> withoutUnchanged(std::span<const Move> Uploads) const;
  /// Something other than a launch has changed memory on the GPU.
  void invalidate() { Valid = false; }
  /// For a context that ends.
  void forget(cu::Context Owner);

private:
  const Allocation *member(Address At) const;

  Schedule &Queued;
  AllocationTable &Memory;
  Pager &Pages;
  SmallObjects &Small;

  /// What the CPU does after the launches from one site.
  struct Habit {
    /// The page to fetch, or 0.
    Address Page = 0;
    /// An open page does not show whether it is used. So it is opened `Left`
    /// more times, and then stays closed for the run `TestedIn`. Each test that
    /// ends in a fault earns it a longer `Trust`.
    unsigned Left = 0, Trust = 0, TestedIn = 0;
  };
  std::map<WorkTag, Habit> Habits;
  /// The data comes to a pinned page of its own, since the CPU may get to the
  /// object while the copy is under way. That belongs to one context.
  char *Staging = nullptr;
  cu::Event Arrived = nullptr;
  cu::Context StagingOwner = nullptr;

  /// The page on its way, or 0, and the number of launches at its start.
  Address InFlight = 0;
  std::uint64_t Launches = 0;
  bool OpensAtOnce = false;
  /// The page that has arrived, or 0.
  Address Staged = 0;
  /// Whether the staging page holds what the GPU does, but for later launches.
  bool Valid = false;
};

} // namespace umguard

#endif
