// The traffic of a run, summed by the place of each allocation and launch, and
// as a sequence of events.

#ifndef UMGUARD_RUNTIME_PROFILE_PROFILE_H
#define UMGUARD_RUNTIME_PROFILE_PROFILE_H

#include "runtime/profile/Residency.h"
#include "runtime/stacks/Frames.h"
#include "runtime/support/FunctionRef.h"

#include <chrono>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace umguard {

/// A profile whose stacks have become places, ready to be written.
struct ProfileSummary {
  struct Row {
    Frame Place;
    /// Empty for an allocation.
    std::string Kernel;
    std::uint64_t Allocations = 0;
    std::uint64_t Bytes = 0;
    Traffic Sum;
  };

  struct Event {
    std::string Name;
    Frame Place;
    std::uint64_t BeginMicros = 0;
    std::uint64_t EndMicros = 0;
    int Thread = 0;
    Traffic Moved;
  };

  /// Most demand paging first.
  std::vector<Row> Allocations;
  std::vector<Row> Launches;
  Traffic Total;
  std::vector<Event> Events;
  std::uint64_t EventsDropped = 0;
};

class Profile {
public:
  /// Names an allocation.
  using Key = std::uint64_t;

  explicit Profile(bool KeepEvents) : KeepEvents(KeepEvents) {}

  void allocate(Key Memory, std::uint64_t Bytes, StackRef Calls);
  void release(Key Memory) { Live.erase(Memory); }

  /// Starts a launch. A call of `reach` follows for each of its allocations.
  void launch(const std::string &Kernel, StackRef Calls);
  void reach(Key Memory, const Traffic &Moved);

  /// What comes back to the host counts for the last launch that reached the
  /// memory, and what is prefetched to the GPU for the next.
  void hostAccess(Key Memory, const Traffic &Moved);
  void hint(const char *Name, Key Memory, const Traffic &Moved, StackRef Calls);

  /// `PlaceOf` gives the user's frame in a stack.
  ProfileSummary summarise(FunctionRef<Frame(StackRef)> PlaceOf) const;

private:
  using Row = ProfileSummary::Row;

  struct Tracked {
    StackRef Calls;
    Row *Own;
    Row *LastLaunch = nullptr;
    Traffic ForNextLaunch;
  };

  struct Event {
    StackRef Calls;
    ProfileSummary::Event Shown;
  };

  void charge(Tracked &Memory, const Traffic &Moved);
  void note(const std::string &Name, StackRef Calls, const Traffic &Moved);
  std::uint64_t now() const;

  const bool KeepEvents;
  const std::chrono::steady_clock::time_point Start =
      std::chrono::steady_clock::now();
  /// By stack and kernel.
  std::map<std::pair<StackRef, std::string>, Row> Rows;
  std::unordered_map<Key, Tracked> Live;
  Row *CurrentLaunch = nullptr;
  Traffic Total;
  std::vector<Event> Events;
  std::uint64_t EventsDropped = 0;
};

std::string formatProfileTable(const ProfileSummary &Summary);
/// docs/runtime.md describes the fields.
std::string formatProfileJson(const ProfileSummary &Summary);
/// In the Trace Event format, which Perfetto opens.
std::string formatTimeline(const ProfileSummary &Summary, int ProcessId);

} // namespace umguard

#endif
