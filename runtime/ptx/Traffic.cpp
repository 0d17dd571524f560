#include "runtime/ptx/Traffic.h"

#include <bit>

namespace umguard::ptx {
namespace {

class TrafficFinder final : public Listener {
public:
  bool accessed(const Access &Use) override {
    if (Use.Writes && (Use.Shared || Use.At.From & SharedRoot))
      InShared.inherit(Use.Stored);
    if (Use.Shared)
      return false;
    Found.Synchronises |= Use.By.Synchronises || Use.By.Op == Opcode::Atomic;
    const Roots Beyond = Use.At.Anchored ? 0 : Use.At.Loaded;
    Found.Followed |= Beyond;
    Found.FollowedDeep |= Use.At.Anchored ? 0 : Use.At.LoadedDeep;
    if (!Use.Writes)
      return false;
    const Roots To = Use.At.From | Beyond;
    Found.Written |= Use.At.From;
    Found.WrittenBeyond |= Beyond;
    Found.Stored |= Use.Stored.From;
    Found.StoredIn |= Use.Stored.From ? To : 0;
    // Within one allocation, nothing gets anywhere new.
    if (Use.Stored.Loaded &&
        (Use.Stored.Loaded != To || Beyond || !std::has_single_bit(To))) {
      Found.Copied |= Use.Stored.Loaded;
      Found.CopiedDeep |= Use.Stored.LoadedDeep;
      Found.CopiedTo |= To;
    }
    return false;
  }

  /// What is loaded from shared memory is anything that was stored there.
  Traffic conclude() {
    if (Found.Followed & SharedRoot) {
      if (Found.FollowedDeep & SharedRoot) {
        Found.Followed |= InShared.From;
        Found.FollowedDeep |= InShared.From | InShared.Loaded;
      }
      Found.Followed |= InShared.Loaded;
      Found.FollowedDeep |= InShared.LoadedDeep;
    }
    if (Found.Copied & SharedRoot) {
      Found.Copied |= InShared.Loaded;
      Found.CopiedDeep |= InShared.LoadedDeep;
      if (Found.CopiedDeep & SharedRoot) {
        Found.Copied |= InShared.From;
        Found.CopiedDeep |= InShared.Loaded;
      }
      Found.Stored |= InShared.From;
      Found.StoredIn |= InShared.From ? Found.CopiedTo : 0;
    }
    for (Roots *Each : {&Found.StoredIn, &Found.CopiedTo, &Found.WrittenBeyond})
      if (*Each & SharedRoot)
        *Each |= InShared.From | InShared.Loaded;
    if (Found.WrittenBeyond & SharedRoot)
      Found.Written |= InShared.From;
    return Found;
  }

private:
  Traffic Found;
  Value InShared;
};

} // namespace

std::optional<Traffic> trafficOf(Module &Code, const Function &Kernel,
                                 std::span<const ParameterRole> Roles) {
  Launch Any{Code, Kernel};
  for (std::size_t I = 0; I < Kernel.Parameters.size(); ++I) {
    const Range Slot = Kernel.Parameters[I];
    Any.Arguments.resize(roundUp(Slot.End, 8) / 8, Value::unknown());
    if (Slot.Begin % 8 != 0)
      continue;
    for (Address At = Slot.Begin; At + 8 <= Slot.End; At += 8) {
      Any.Arguments[At / 8].From = rootNumber(I);
      Any.Arguments[At / 8].Anchored = Roles[I] == ParameterRole::Pointer;
    }
  }
  std::int64_t Steps = 1 << 23;
  TrafficFinder Finder;
  const Exploration Done =
      explore(Any, allThreads(Any), Finder, /*Rounds=*/0, Steps);
  Traffic Found = Finder.conclude();
  Found.Synchronises |= Done.Fences;
  return Done.Complete ? std::optional(Found) : std::nullopt;
}

} // namespace umguard::ptx
