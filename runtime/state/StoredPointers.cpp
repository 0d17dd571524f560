#include "runtime/state/StoredPointers.h"

#include "runtime/driver/Driver.h"
#include "runtime/state/Reachability.h"

#include <cstring>
#include <deque>
#include <set>

namespace umguard {
namespace {

// Costs, in bytes that take about as long to read.
constexpr std::uint64_t CostOfAStep = 512, LeastCostOfARead = 16 * KiB;
constexpr std::uint64_t AllowanceOfAWalk = 512 * KiB;
/// With more pointers that kernels have possibly stored, reading is cheaper.
constexpr std::size_t MostPossible = 256;

template <typename T> void addOnce(std::vector<T> &To, const T &Item) {
  if (!std::ranges::count(To, Item))
    To.push_back(Item);
}

} // namespace

std::vector<PointerArgument> PointerSet::list() const {
  std::vector<PointerArgument> All;
  for (const auto &[Key, Word] : Words)
    All.push_back(Word);
  return All;
}

struct StoredPointers::Walk {
  explicit Walk(Look Doubtful) : Doubtful(Doubtful) {}

  const Look Doubtful;
  std::uint64_t Since = UINT64_MAX;
  std::uint64_t Allowance = AllowanceOfAWalk;
  Reach Found;
  PointerSet Seen;
  /// The pointers still to visit. Those that are only possible come last.
  std::deque<PointerArgument> Next;
  std::vector<std::pair<std::shared_ptr<const Words>, PointerArgument>> Later;
  std::set<const Words *> SeenLater;
  std::size_t OnlyPossible = 0;
  bool Waited = false;
  /// The holders that were searched, and whether the work can write them.
  std::map<Known *, bool> Searched;
};

void StoredPointers::startFollowing() {
  if (std::exchange(Following, true))
    return;
  for (const Work &W : Queued.model().pending())
    if (W.Kind == WorkKind::Active)
      Unfollowed.emplace_back(W.Tag, W.On.Id);
}

void StoredPointers::add(const Block &New) {
  remove(New.Bytes);
  if (!New.Bytes.empty())
    Blocks[New.Bytes.Begin] = {New, New.Kind == BlockKind::Device ? Era : 0};
}

void StoredPointers::addVariable(const Block &Variable) {
  const auto Old = Blocks.find(Variable.Bytes.Begin);
  if (Old == Blocks.end() || Old->second.Bytes != Variable.Bytes ||
      Old->second.Owner != Variable.Owner)
    add(Variable);
}

void StoredPointers::remove(Range Bytes) {
  for (auto Next = Blocks.lower_bound(Bytes.End);
       Next != Blocks.begin() &&
       std::prev(Next)->second.Bytes.overlaps(Bytes);) {
    Contents.erase(std::prev(Next)->first);
    Blocks.erase(std::prev(Next));
  }
}

void StoredPointers::forgetContents() {
  ++Era;
  EraBeganAt = Queued.launchCount();
  NewestOfPastEras = NewestId;
}

void StoredPointers::forgetContexts() {
  forgetContents();
  Reader.forgetStreams();
}

StoredPointers::Holder StoredPointers::holderOf(Address Pointer) {
  if (Allocation *A = pointee(Memory, {.Value = Pointer}))
    return A->Freed ? Holder() : Holder{A, nullptr, A->Bytes};
  // Most words are numbers, far from any block.
  if (Blocks.empty() || Pointer < Blocks.begin()->first ||
      Pointer > Blocks.rbegin()->second.Bytes.End)
    return {};
  const Block &Below = std::prev(Blocks.upper_bound(Pointer))->second;
  return Pointer <= Below.Bytes.End ? Holder{nullptr, &Below, Below.Bytes}
                                    : Holder();
}

StoredPointers::Known &StoredPointers::knownOf(const Holder &Of) {
  const auto [Entry, IsNew] = Contents.try_emplace(Of.Bytes.Begin);
  Known &K = Entry->second;
  if (IsNew && Of.Other)
    K.Era = Blocks[Of.Bytes.Begin].EmptyIn;
  else if (IsNew && Of.Managed->Memory.Id > NewestOfPastEras)
    K.Era = Era;
  if (std::exchange(K.Era, Era) != Era) {
    K.Outdated = true;
    K.Latest = Copy::Queued;
    K.Possible.reset();
    K.LastWrite = std::max(K.LastWrite, EraBeganAt);
  }
  return K;
}

void StoredPointers::overwritten(Address At, Transfer By) {
  if (!Following) {
    forgetContents();
    return;
  }
  const Holder To = holderOf(At);
  if (To.Bytes.empty())
    return;
  if (Known &K = knownOf(To); By != Transfer::Memset || !K.Pointers.empty()) {
    K.Outdated = true;
    K.Latest = By == Transfer::GraphCopy ? Copy::Coming : Copy::Queued;
    K.LastWrite = Queued.launchCount() + 1;
  }
}

void StoredPointers::copied(Address At, std::span<const char> Data) {
  const Range Part = Range::sized(At, Data.size());
  const Holder To = Following ? holderOf(At) : Holder();
  Known *K = To.Bytes.empty() ? nullptr : &knownOf(To);
  // The CPU may have written the same pages, which are scanned whole.
  if (!K || To.Managed || K->Thinned || At % sizeof(Address) != 0 ||
      (K->Outdated && Part != To.Bytes))
    return overwritten(At, Transfer::Copy);

  const std::uint64_t Time = Queued.launchCount() + 1;
  if (!Queued.gpuActive() && !Queued.launchesInFlight() && canRead())
    K->Former.clear();
  for (auto Old = K->Pointers.lower_bound(Part.Begin);
       Old != K->Pointers.end() && Old->first < Part.End; ++Old)
    K->Former[Old->second] = Time;
  if (K->Former.size() > MostPossible) {
    K->Former.clear();
    K->LastLoss = Time;
  }
  scan(Part, Data.data(), *K);
  K->Outdated = false;
  // If it has to be read all the same, that must not get ahead of the copy.
  if (K->Possible || K->Latest != Copy::Landed) {
    K->Latest = Copy::Queued;
    K->LastWrite = Time;
  }
}

bool StoredPointers::anyPending(std::vector<Writer> &Writers) const {
  std::erase_if(Writers, [&](const Writer &Each) {
    return !std::ranges::count(Starting, Each) &&
           std::ranges::none_of(Queued.model().pending(), [&](const Work &W) {
             return Writer(W.Tag, W.On.Id) == Each;
           });
  });
  return !Writers.empty();
}

bool StoredPointers::mayStillChange(Address At) {
  const Holder Of = holderOf(At);
  if (Of.Bytes.empty())
    return false;
  Known &K = knownOf(Of);
  return Queued.hostFunctionPending() || anyPending(K.Writers) ||
         anyPending(Unfollowed) || K.LastWrite > Queued.launchCount();
}

bool StoredPointers::afford(std::uint64_t Cost, Walk &W) {
  if (Cost > W.Allowance + Budget)
    return false;
  const std::uint64_t Own = std::min(Cost, W.Allowance);
  W.Allowance -= Own;
  Budget -= Cost - Own;
  return true;
}

/// Replaces the pointers that `Part` holds with those in `Data`. Returns
/// whether they differ.
bool StoredPointers::scan(Range Part, const char *Data, Known &Into) {
  // In a long table, one pointer from a page to a holder stands for its
  // neighbours to the same.
  constexpr std::size_t LongTable = 256;
  const std::uint64_t Page = pageSize();
  std::map<Address, Address> Found;
  Range Previous;
  for (Address At = Part.Begin; At + sizeof(Address) <= Part.End;
       At += sizeof(Address)) {
    Address Word;
    std::memcpy(&Word, Data + (At - Part.Begin), sizeof Word);
    if (!looksLikePointer(Word))
      continue;
    if (Found.size() >= LongTable && Previous.contains(Word) &&
        (At ^ Found.rbegin()->first) < Page) {
      Into.Thinned = true;
    } else if (const Range To = holderOf(Word).Bytes; !To.empty()) {
      Found.emplace_hint(Found.end(), At, Word);
      Previous = To;
    }
  }
  const auto First = Into.Pointers.lower_bound(Part.Begin),
             Last = Into.Pointers.lower_bound(Part.End);
  if (std::equal(First, Last, Found.begin(), Found.end()))
    return false;
  Into.Pointers.erase(First, Last);
  Into.Pointers.merge(Found);
  return true;
}

bool StoredPointers::read(const Holder &From, Known &Into, Walk &W) {
  const bool NeedsDriver = From.Other && From.Other->Kind != BlockKind::Pinned;
  if ((NeedsDriver && !canRead()) ||
      !afford(std::max(From.Bytes.size(), LeastCostOfARead), W))
    return false;
  auto Scan = [&](Range Part, const char *Data) {
    if (scan(Part, Data, Into))
      Into.LastLoss = std::max(Into.LastLoss, Into.LastWrite);
  };
  if (From.Other)
    return Reader.read(*From.Other, Scan);
  Scan(From.Bytes, Pages.peek(*From.Managed));
  return true;
}

/// Even a blocking copy may return early. With no work ahead of the copies,
/// waiting for them is short and safe.
bool StoredPointers::awaitCopies(Walk &W) {
  const Ownership &Model = Queued.model();
  if (!W.Waited && Model.pending().empty() && !Model.capturing() &&
      Queued.isLaunchingAlone() && canRead())
    W.Waited = cu::CtxSynchronize() == cu::Success;
  // Another device may have made the copy.
  return W.Waited && Target.Devices.size() == 1;
}

/// Brings `K` up to date as far as `W` asks. Returns whether it was read.
bool StoredPointers::refresh(const Holder &Of, Known &K, Walk &W) {
  if (Of.Managed && !Target.Store.Emulated) {
    W.Found.Unread = true;
    return false;
  }
  // The CPU writes pinned memory unseen.
  K.Outdated |= Of.Other && Of.Other->Kind == BlockKind::Pinned &&
                K.Launch != Queued.launchCount();
  if (K.Latest == Copy::Queued && awaitCopies(W)) {
    K.Latest = Copy::Landed;
    K.Outdated = true;
  }
  const bool Doubtful =
      K.Latest != Copy::Landed || (K.Possible && W.Doubtful != Look::Never);
  const bool Idle =
      !awaitsLaunch(K) && !anyPending(K.Writers) && !anyPending(Unfollowed);
  const bool Needed = K.Outdated || (Doubtful && W.Doubtful == Look::Always);
  const bool WasRead = (Needed || (Doubtful && Idle)) && read(Of, K, W);
  if (Of.Managed)
    Pages.pager().takeWrites(Of.Managed->Pages, [&](Range Run) {
      if (Run = Run.within(Of.Bytes); !WasRead && !Run.empty())
        scan(Run, Of.Managed->In->view(Run.Begin), K);
    });
  if (!WasRead) {
    // Once the host functions have run, it can be read.
    (canRead() ? W.Found.Unread : W.Found.Unsettled) |= Needed;
    return false;
  }
  K.Outdated = false;
  K.Launch = Queued.launchCount();
  if (Idle) {
    K.Latest = Copy::Landed;
    K.Possible.reset();
  }
  return true;
}

void StoredPointers::visit(PointerArgument Word, bool Certain, Walk &W) {
  const Holder Of = holderOf(Word.Value);
  if (Of.Bytes.empty()) {
    // It was freed in stream order, or it is pageable, and has no known extent.
    if (!Word.Plain && Certain && !mayBeManaged(Word.Value))
      W.Found.Unread |= W.Doubtful == Look::Always
                            ? !Word.Indirect
                            : Word.Declared && Target.On.PageableAccess;
    return;
  }
  PointerArgument Start = Word;
  Start.Value = Of.Bytes.Begin;
  if (!W.Seen.insert(Start))
    return;
  W.OnlyPossible += !Certain;
  if (Of.Managed)
    (Certain ? W.Found.Certain : W.Found.Possible)
        .try_emplace(Of.Managed->Memory.Id, Word)
        .first->second.ReadOnly &= Word.ReadOnly;
  if (Word.Plain)
    return;

  Known &K = knownOf(Of);
  const auto [Entry, IsNew] = W.Searched.try_emplace(&K);
  Entry->second |= !Word.ReadOnly;
  if (!IsNew)
    return;
  const bool Conclusive = refresh(Of, K, W) && W.Doubtful == Look::Always;
  auto Follow = [&](Address Value) {
    W.Next.push_back({.Value = Value,
                      .To = Word.To,
                      .Parameter = Word.Parameter,
                      .Indirect = true});
  };
  for (const auto &[At, Value] : K.Pointers)
    Follow(Value);
  for (const auto &[Value, Replaced] : K.Former)
    if (Replaced > W.Since)
      Follow(Value);
  W.Found.Unread |= K.LastLoss > W.Since;
  W.Found.Unsettled |= !Conclusive && K.Latest != Copy::Landed;
  if (!Conclusive && K.Possible && W.SeenLater.insert(K.Possible.get()).second)
    W.Later.emplace_back(K.Possible, Word);
}

void StoredPointers::walk(std::span<const PointerArgument> Roots, Walk &W) {
  W.Next.assign(Roots.begin(), Roots.end());
  for (bool Certain = true;; Certain = false) {
    for (; !W.Next.empty(); W.Next.pop_front()) {
      if (!afford(CostOfAStep, W)) {
        W.Found.Unread = true;
        return;
      }
      visit(W.Next.front(), Certain, W);
    }
    if (W.Later.empty())
      return;
    for (const auto &[Possible, Outer] : std::exchange(W.Later, {}))
      for (const PointerArgument &Word : *Possible)
        W.Next.push_back({.Value = Word.Value,
                          .To = Outer.To,
                          .Parameter = Outer.Parameter,
                          .ReadOnly = Word.ReadOnly,
                          .Indirect = true,
                          .Plain = Word.Plain});
  }
}

Reach StoredPointers::follow(std::span<const PointerArgument> Roots,
                             Look Doubtful, std::uint64_t Since) {
  Walk W(Doubtful);
  W.Since = Since;
  walk(Roots, W);
  return std::move(W.Found);
}

Reach StoredPointers::follow(const LaunchSite &Site, Look Doubtful) {
  Reach Found = follow(Site.roots(), Doubtful);
  Found.Unread |= !Site.RootsComplete;
  return Found;
}

void StoredPointers::collect(std::span<const PointerArgument> Words,
                             PointerSet &Into) {
  for (PointerArgument Word : Words)
    if (const Range To = holderOf(Word.Value).Bytes; !To.empty()) {
      Word.Value = To.Begin;
      Into.insert(Word);
    }
}

void StoredPointers::beginLaunch(const LaunchSite &Site) {
  const Writer Self(Site.Tag, Site.On.Id);
  Starting.push_back(Self);
  if (!Site.RunsKernels)
    return;
  if (!Following) {
    forgetContents();
    return;
  }
  if (isFollowing() && Site.hasOnlyPlainData())
    return;

  Walk W(Look::Never);
  if (isFollowing())
    walk(Site.roots(), W);
  auto IsOutdated = [](const auto &Entry) { return Entry.first->Outdated; };
  if (!isFollowing() || !Site.RootsComplete || W.Found.Unread ||
      W.OnlyPossible > MostPossible ||
      std::ranges::any_of(W.Searched, IsOutdated)) {
    forgetContents();
    anyPending(Unfollowed);
    addOnce(Unfollowed, Self);
    return;
  }
  const auto Reached = std::make_shared<const Words>(W.Seen.list());
  for (const auto &[K, Writable] : W.Searched) {
    if (Writable) {
      K->Possible = Reached;
      K->LastWrite = Queued.launchCount();
    }
    if (Writable || awaitsLaunch(*K))
      addOnce(K->Writers, Self);
    if (awaitsLaunch(*K))
      K->Latest = Copy::AheadOfWriters;
  }
}

void StoredPointers::endLaunch(const LaunchSite &Site) {
  Starting.erase(std::ranges::find(Starting, Site.Tag, &Writer::first));
}

} // namespace umguard
