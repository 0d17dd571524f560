#include "runtime/profile/Profile.h"

#include "runtime/stacks/Frames.h"

#include <utility>

namespace umguard {
namespace {

constexpr std::size_t MaxEvents = 100'000;
constexpr const char *FaultsName = "CPU faults";
/// Faults in one allocation that are closer than this make one event.
constexpr std::uint64_t FaultGapMicros = 1000;

} // namespace

std::uint64_t Profile::now() const {
  return std::chrono::duration_cast<std::chrono::microseconds>(
             std::chrono::steady_clock::now() - Start)
      .count();
}

void Profile::note(const std::string &Name, StackRef Calls,
                   const Traffic &Moved) {
  if (!KeepEvents)
    return;
  const std::uint64_t Now = now();
  if (Events.size() < MaxEvents)
    Events.push_back({Calls, {Name, {}, Now, Now, threadId(), Moved}});
  else
    ++EventsDropped;
}

void Profile::allocate(Key Memory, std::uint64_t Bytes, StackRef Calls) {
  Row &Own = Rows[{Calls, ""}];
  ++Own.Allocations;
  Own.Bytes += Bytes;
  Live.emplace(Memory, Tracked{Calls, &Own, nullptr, {}});
  note("allocate", Calls, {});
}

void Profile::launch(const std::string &Kernel, StackRef Calls) {
  const Traffic One{.Launches = 1};
  CurrentLaunch = &Rows[{Calls, Kernel}];
  CurrentLaunch->Kernel = Kernel;
  CurrentLaunch->Sum += One;
  Total += One;
  note(Kernel, Calls, One);
}

void Profile::reach(Key Memory, const Traffic &Moved) {
  Tracked &T = Live.at(Memory);
  T.LastLaunch = CurrentLaunch;
  CurrentLaunch->Sum += std::exchange(T.ForNextLaunch, {});
  ++T.Own->Sum.Launches;
  charge(T, Moved);
  if (KeepEvents && !EventsDropped)
    Events.back().Shown.Moved += Moved;
}

void Profile::charge(Tracked &Memory, const Traffic &Moved) {
  Total += Moved;
  Memory.Own->Sum += Moved;
  const bool Prepares =
      Moved.PrefetchedToGpu || (Moved.HintCalls && !Moved.PrefetchedToHost);
  if (Prepares)
    Memory.ForNextLaunch += Moved;
  else if (Memory.LastLaunch)
    Memory.LastLaunch->Sum += Moved;
}

void Profile::hostAccess(Key Memory, const Traffic &Moved) {
  if (Moved == Traffic())
    return;
  Tracked &T = Live.at(Memory);
  charge(T, Moved);
  Event *Last = Events.empty() || EventsDropped ? nullptr : &Events.back();
  if (Last && Last->Shown.Name == FaultsName && Last->Calls == T.Calls &&
      Last->Shown.Thread == threadId() &&
      now() - Last->Shown.EndMicros < FaultGapMicros) {
    Last->Shown.EndMicros = now();
    Last->Shown.Moved += Moved;
  } else {
    note(FaultsName, T.Calls, Moved);
  }
}

void Profile::hint(const char *Name, Key Memory, const Traffic &Moved,
                   StackRef Calls) {
  charge(Live.at(Memory), Moved);
  note(Name, Calls, Moved);
}

ProfileSummary Profile::summarise(FunctionRef<Frame(StackRef)> PlaceOf) const {
  // Many stacks can end on one line.
  std::map<std::pair<std::string, std::string>, Row> ByLine;
  for (const auto &[Origin, Counted] : Rows) {
    const Frame Place = PlaceOf(Origin.first);
    Row &Joined = ByLine[{describePlace(Place), Counted.Kernel}];
    Joined.Place = Place;
    Joined.Kernel = Counted.Kernel;
    Joined.Allocations += Counted.Allocations;
    Joined.Bytes += Counted.Bytes;
    Joined.Sum += Counted.Sum;
  }

  ProfileSummary Summary;
  Summary.Total = Total;
  Summary.EventsDropped = EventsDropped;
  for (const auto &[Line, Joined] : ByLine)
    (Joined.Allocations ? Summary.Allocations : Summary.Launches)
        .push_back(Joined);
  for (std::vector<Row> *List : {&Summary.Allocations, &Summary.Launches})
    std::ranges::stable_sort(*List, std::greater(), [](const Row &R) {
      return R.Sum.DemandToGpu + R.Sum.DemandToHost;
    });
  for (const Event &E : Events)
    Summary.Events.emplace_back(E.Shown).Place = PlaceOf(E.Calls);
  return Summary;
}

} // namespace umguard
