// Keeps what was read from each holder until it may have changed, and reads it
// again within a budget.

#ifndef UMGUARD_RUNTIME_STATE_POINTERCACHE_H
#define UMGUARD_RUNTIME_STATE_POINTERCACHE_H

#include "runtime/state/HeldPointers.h"

#include <span>

namespace umguard {

/// What is done about holders into which a kernel may have stored pointers.
enum class Look : std::uint8_t {
  Never,
  /// They are read if no pending work can change them.
  IfIdle,
  /// They are read, since the work that is asked about has ended.
  Always,
};

/// What one search may still spend. Costs are in bytes that take about as long
/// to read.
struct Allowance {
  std::uint64_t Left = 512 * KiB;
  /// It has waited for the copies already.
  bool Waited = false;
};

/// The caller serialises all use.
class PointerCache {
public:
  enum class Transfer : std::uint8_t { Memset, Copy, GraphCopy };
  enum class Reading : std::uint8_t {
    Done,
    Needless,
    /// It can be read once the host functions have run.
    Postponed,
    Failed,
  };

  PointerCache(const Emulation &Target, Schedule &Queued, Holders &All,
               Protection &Pages)
      : Target(Target), Queued(Queued), All(All), Pages(Pages) {}

  /// The holder must be live.
  HeldPointers &of(const Holder &Which);
  /// A new block of device memory starts without pointers.
  void addEmpty(Address Start) { EmptyIn[Start] = Era; }
  void allocated(MemoryId Id) { NewestId = Id; }
  void remove(Address Start);
  /// Anything may have been stored anywhere.
  void forgetContents();

  void overwritten(const Holder &To, Transfer By);
  void copied(const Holder &To, Address At, std::span<const char> Data);

  /// These bracket the time in which the model does not have a launch yet.
  void beginLaunch(const Writer &Launch) { Starting.push_back(Launch); }
  void endLaunch(WorkTag Tag);
  bool isStarting(WorkTag Tag) const {
    return std::ranges::count(Starting, Tag, &Writer::first);
  }
  void addWriter(std::vector<Writer> &To, const Writer &New) const;
  /// The work may write any holder.
  void addUnfollowed(const Writer &New) { addWriter(Unfollowed, New); }
  /// Whether pending work may write the holder.
  bool isBusy(HeldPointers &Held);

  /// Brings `Held` up to date as far as `Doubtful` asks.
  Reading refresh(const Holder &Of, HeldPointers &Held, Look Doubtful,
                  Allowance &Own);
  bool afford(std::uint64_t Cost, Allowance &Own);
  /// Whether the launch in flight will find in the holder what it holds now.
  bool isSettled(const Holder &Of, Allowance &Own);
  /// False while the driver cannot be asked for device memory.
  bool canRead() const {
    return !InHostFunction && !Queued.hostFunctionPending();
  }

private:
  bool anyPending(std::vector<Writer> &Writers) const;
  bool read(const Holder &From, HeldPointers &Into, Allowance &Own);
  bool awaitCopies(Allowance &Own);

  const Emulation &Target;
  Schedule &Queued;
  Holders &All;
  Protection &Pages;

  /// Both by the holder's first address.
  std::map<Address, HeldPointers> Contents;
  std::map<Address, std::uint64_t> EmptyIn;

  /// Goes up whenever memory may have changed in ways that were not followed.
  std::uint64_t Era = 1, EraBeganAt = 0;
  /// The newest managed allocation, now and when this era began.
  MemoryId NewestId = 0, NewestOfPastEras = 0;
  /// Work that was not followed, and launches that the model has yet to get.
  std::vector<Writer> Unfollowed, Starting;
  /// The copies up to this time have landed.
  std::uint64_t LandedAt = 0;
  /// What may still be spent beyond each search's own allowance.
  std::uint64_t Budget = GiB;
};

} // namespace umguard

#endif
