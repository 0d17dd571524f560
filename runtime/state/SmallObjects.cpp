#include "runtime/state/SmallObjects.h"

#include <algorithm>
#include <bit>

namespace umguard {

Range SmallObjects::Slab::blockFor(Address At) {
  // Moving this much costs a fraction of what a fault does.
  constexpr std::uint64_t BytesPerFault = 32 * KiB;

  if (++Faults > 1)
    Block = std::max(Block, std::bit_floor(Faults * BytesPerFault));
  Block = std::clamp(Block, pageSize(), Pages.size());
  BytesOpened += Block;
  return Range::sized(Pages.Begin + roundDown(At - Pages.Begin, Block), Block);
}

/// Large blocks hide how much of them the CPU uses. So they shrink until faults
/// show again that it goes through most of the slab.
void SmallObjects::Slab::endRound() {
  constexpr unsigned FaultsOfASweep = 4;

  if (Faults >= FaultsOfASweep && BytesOpened >= Pages.size() / 2)
    Block = Pages.size();
  else if (Faults > 0 && Faults < FaultsOfASweep)
    Block /= 2;
  Faults = BytesOpened = 0;
}

void SmallObjects::add(const Allocation &New) {
  constexpr std::uint64_t LargestMember = 32 * KiB;

  if (!New.Shared)
    return;
  const auto [Entry, IsNew] = Slabs.try_emplace(New.In.get());
  Slab &Home = Entry->second;
  if (IsNew) {
    Home.In = New.In;
    Home.Pages = New.In->Addresses;
    Home.Owner = New.Where.Owner;
    // A program that fills each object as it allocates it then faults rarely.
    const Range Unused{New.Pages.Begin, Home.Pages.End};
    Members.assign(Unused, &Home);
    Pages.add({New.In, Unused});
  }
  if (New.Bytes.size() > LargestMember ||
      New.Memory.Initial != AttachKind::Global)
    return remove(New);
  Members.assign(New.Pages, &Home);
  markOpen(New.Pages);
}

void SmallObjects::remove(const Allocation &A) {
  Members.assign(A.Pages, nullptr);
  Open.assign(A.Pages, nullptr);
}

void SmallObjects::removeAll(cu::Context Owner) {
  std::erase_if(Slabs, [&](const auto &Entry) {
    const Slab &Each = Entry.second;
    if (Each.Owner != Owner)
      return false;
    Members.assign(Each.Pages, nullptr);
    Open.assign(Each.Pages, nullptr);
    Pages.drop(Each);
    return true;
  });
}

void SmallObjects::markOpen(Range Part) {
  Open.assign(Part, Members.at(Part.Begin));
}

bool SmallObjects::openAround(const Allocation &A, Address At, Access Wanted) {
  Slab &Home = *Members.at(At);
  // A write that follows a read takes what was opened for that.
  const Range Block = Pages.accessAt(At) == Access::None
                          ? Home.blockFor(At)
                          : Pages.runAt(At, Home.Pages);
  std::vector<Range> Runs;
  Members.forEach(
      {std::min(Block.Begin, A.Pages.Begin), std::max(Block.End, A.Pages.End)},
      [&](Range Run, const Slab *Of) {
        if (Of)
          Runs.push_back(Run);
      });
  return std::ranges::all_of(Runs, [&](Range Run) {
    markOpen(Run);
    return Pages.open(Home, Run, Wanted);
  });
}

void SmallObjects::closeAll() {
  if (!anyOpen())
    return;
  std::vector<Move> Runs;
  Open.forEach({0, ~Address(0)}, [&](Range Run, Slab *Of) {
    if (!Of)
      return;
    Runs.push_back({Of->In.get(), Run});
    Of->endRound();
  });
  Pages.close(Runs);
  Open = {};
  for (const Move &Run : Runs)
    if (Pages.held(Run.Pages))
      markOpen(Run.Pages);
}

} // namespace umguard
