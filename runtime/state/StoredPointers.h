// The managed memory that a kernel can get to through pointers in memory,
// whoever stored them: the CPU, a copy or another kernel.
//
// A *holder* is an allocation of any kind, or a variable of device code. Its
// pointers are found by reading it, and are kept until it may have changed. A
// kernel can store only pointers that it can get to itself. So after
//
//   link<<<1, 1>>>(Node, Data);    // Node *, float *
//
// `Node` *possibly* leads to `Data`, and is read again only if someone asks
// about `Data`. Numbers hold no pointers, so `Data` is never read.

#ifndef UMGUARD_RUNTIME_STATE_STOREDPOINTERS_H
#define UMGUARD_RUNTIME_STATE_STOREDPOINTERS_H

#include "runtime/state/BlockReader.h"
#include "runtime/state/Protection.h"

#include <map>
#include <memory>
#include <span>
#include <vector>

namespace umguard {

/// Pointers to the starts of holders, with no two that allow the same.
class PointerSet {
public:
  bool insert(const PointerArgument &Word) {
    return Words
        .emplace(std::tuple(Word.Value, Word.ReadOnly, Word.Plain), Word)
        .second;
  }
  std::vector<PointerArgument> list() const;
  void clear() { Words.clear(); }

private:
  std::map<std::tuple<Address, bool, bool>, PointerArgument> Words;
};

/// Where some pointers lead.
struct Reach {
  /// One pointer into each live managed allocation. It is `ReadOnly` only if
  /// all of them are.
  std::map<MemoryId, PointerArgument> Certain;
  /// Likewise, if a kernel has stored a pointer that it had.
  std::map<MemoryId, PointerArgument> Possible;
  /// A copy, or work that was not followed, may still be filling a holder.
  bool Unsettled = false;
  /// Some holder could not be read, or not in time, so they may lead anywhere.
  bool Unread = false;

  /// Whether only a later look can tell if they lead to the allocation.
  bool leavesOpen(MemoryId Id) const {
    return Unsettled || Possible.contains(Id);
  }
};

/// The caller serialises all use.
class StoredPointers {
public:
  /// What is done about holders into which a kernel may have stored pointers.
  enum class Look : std::uint8_t {
    Never,
    /// They are read if no pending work can change them.
    IfIdle,
    /// They are read, since the work that is asked about has ended.
    Always,
  };

  enum class Transfer : std::uint8_t { Memset, Copy, GraphCopy };

  StoredPointers(const Emulation &Target, Schedule &Queued,
                 AllocationTable &Memory, Protection &Pages)
      : Target(Target), Queued(Queued), Memory(Memory), Pages(Pages) {}

  /// Until a rule calls this, a launch costs nothing here.
  void startFollowing();
  bool isFollowing() const { return Following && Memory.anyLive(); }

  void add(const Block &New);
  /// Makes a variable known, unless it is already.
  void addVariable(const Block &Variable);
  /// Forgets the blocks that overlap `Bytes`.
  void remove(Range Bytes);
  bool isInBlock(Address Pointer) { return holderOf(Pointer).Other; }
  /// Whether queued work may yet write the host memory at `At`.
  bool mayStillChange(Address At);
  void allocated(const Allocation &A) { NewestId = A.Memory.Id; }
  void freed(const Allocation &A) { Contents.erase(A.Bytes.Begin); }
  /// Anything may have been stored anywhere.
  void forgetContents();
  void forgetContexts();

  /// A copy or a memset to the holder at `At` has been queued, or a graph with
  /// such a copy is about to be.
  void overwritten(Address At, Transfer By);
  /// Likewise for a copy of `Data` from the host, which then needs no reading.
  void copied(Address At, std::span<const char> Data);
  /// Follows the rules' `willLaunch`, so that they see memory as it was.
  void beginLaunch(const LaunchSite &Site);
  void endLaunch(const LaunchSite &Site);
  bool isStarting(WorkTag Tag) const {
    return std::ranges::count(Starting, Tag, &Writer::first);
  }

  /// With the launch count of earlier work in `Since`, pointers that were
  /// replaced after that count too.
  Reach follow(std::span<const PointerArgument> Roots, Look Doubtful,
               std::uint64_t Since = UINT64_MAX);
  /// From the arguments and the variables of the latest work from `Site`.
  Reach follow(const LaunchSite &Site, Look Doubtful);
  /// Adds those of the words that point into a holder.
  void collect(std::span<const PointerArgument> Words, PointerSet &Into);
  /// False while the driver cannot be asked for device memory.
  bool canRead() const {
    return !InHostFunction && !Queued.hostFunctionPending();
  }

private:
  /// Work by its tag and its stream.
  using Writer = std::pair<WorkTag, HandleId>;
  using Words = std::vector<PointerArgument>;

  /// One of the first two is set, unless the pointer leads to no holder.
  struct Holder {
    Allocation *Managed = nullptr;
    const Block *Other = nullptr;
    Range Bytes = {};
  };

  enum class Copy : std::uint8_t {
    Landed,
    /// No launch that reaches the holder has been queued behind it yet.
    Queued,
    /// Likewise, and it may not even be queued itself.
    Coming,
    /// It has landed when the `Writers` have ended.
    AheadOfWriters,
  };

  struct Known {
    /// By the address at which each is stored.
    std::map<Address, Address> Pointers;
    /// All that the latest kernel which could write the holder could get to.
    std::shared_ptr<const Words> Possible;
    std::vector<Writer> Writers;
    Copy Latest = Copy::Landed;
    /// `Pointers` must be read anew.
    bool Outdated = false;
    /// The values of `Era` and of the launch count when it was last read.
    std::uint64_t Era = 0, Launch = 0;
    /// `Pointers` leaves out some that lead where a neighbour does.
    bool Thinned = false;

    // These are launch counts. A copy has that of the launch after it.
    /// The latest write by the GPU, and the latest that may have replaced
    /// pointers which were never seen.
    std::uint64_t LastWrite = 0, LastLoss = 0;
    /// Pointers that copies from the host have replaced, and when.
    std::map<Address, std::uint64_t> Former;
  };

  struct Walk;

  static bool awaitsLaunch(const Known &K) {
    return K.Latest == Copy::Queued || K.Latest == Copy::Coming;
  }
  Holder holderOf(Address Pointer);
  Known &knownOf(const Holder &Of);
  bool anyPending(std::vector<Writer> &Writers) const;
  bool scan(Range Part, const char *Data, Known &Into);
  bool read(const Holder &From, Known &Into, Walk &W);
  bool awaitCopies(Walk &W);
  bool refresh(const Holder &Of, Known &K, Walk &W);
  void visit(PointerArgument Word, bool Certain, Walk &W);
  void walk(std::span<const PointerArgument> Roots, Walk &W);
  bool afford(std::uint64_t Cost, Walk &W);

  const Emulation &Target;
  Schedule &Queued;
  AllocationTable &Memory;
  Protection &Pages;
  BlockReader Reader;
  bool Following = false;

  struct BlockEntry : Block {
    /// The value of `Era` in which it held no pointers, or 0.
    std::uint64_t EmptyIn = 0;
  };
  /// Both by their first address.
  std::map<Address, BlockEntry> Blocks;
  std::map<Address, Known> Contents;

  /// Goes up whenever memory may have changed in ways that were not followed.
  std::uint64_t Era = 1, EraBeganAt = 0;
  /// The newest managed allocation, now and when this era began.
  MemoryId NewestId = 0, NewestOfPastEras = 0;
  /// Work that was not followed, and launches that the model has yet to get.
  std::vector<Writer> Unfollowed, Starting;
  /// The bytes that may still be read beyond each walk's own allowance.
  std::uint64_t Budget = GiB;
};

} // namespace umguard

#endif
