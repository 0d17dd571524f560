#include "runtime/backing/Pager.h"

#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <bit>
#include <cstring>

#include <sys/mman.h>

namespace umguard {
namespace {

constexpr std::uint64_t LargestBlock = 4 * MiB;
constexpr std::uint64_t BlockGrowth = 4;
/// Scattered accesses get blocks that cost about as much to fill as a fault
/// does. The more there are, the larger the blocks, which bounds the mappings.
constexpr std::uint64_t ScatteredBlock = 64 * KiB;
constexpr std::uint64_t ScatteredBytesPerFault = 256;
/// A block of this size is a sign that its neighbours will be used too.
constexpr std::uint64_t SmallestDense = MiB;

/// `MADV_POPULATE_READ` and `_WRITE`, which older headers lack. Older kernels
/// refuse them, and map each page when it is touched.
constexpr int PopulateRead = 22;
constexpr int PopulateWrite = 23;
constexpr std::uint64_t SmallestPopulated = 64 * KiB;

constexpr Range Everything{0, ~Address(0)};

void append(std::vector<Move> &Moves, Region *In, Range Pages) {
  if (!Moves.empty() && Moves.back().In == In &&
      Moves.back().Pages.End == Pages.Begin)
    Moves.back().Pages.End = Pages.End;
  else
    Moves.push_back({In, Pages});
}

/// The next round starts with the last block that this one needed, or with a
/// smaller one if that sufficed alone.
void endRound(Extent &E) {
  if (E.Faults > 0)
    E.Block /= E.Faults == 1 ? BlockGrowth * BlockGrowth : BlockGrowth;
  E.Faults = 0;
}

} // namespace

std::size_t Pager::systemBudget() {
  std::string Text;
  readFile("/proc/sys/vm/max_map_count", Text, 64);
  return parseNumber(trim(Text)).value_or(65530) / 2;
}

/// Whether the CPU starts at the beginning, or comes from the next page.
bool Pager::isSweep(const Extent &E, Address At) const {
  const Access Here = accessAt(At);
  return At - E.Pages.Begin < pageSize() || accessAt(At - pageSize()) > Here ||
         (E.Pages.contains(At + pageSize()) &&
          accessAt(At + pageSize()) > Here);
}

Range Pager::blockFor(Extent &E, Address At) const {
  std::uint64_t Bytes = std::clamp(E.Block, pageSize(), LargestBlock);
  if (!isSweep(E, At))
    Bytes = std::min(
        Bytes, std::max(ScatteredBlock,
                        std::bit_floor(E.Faults * ScatteredBytesPerFault)));
  E.Block = Bytes * BlockGrowth;
  ++E.Faults;
  return Range::sized(E.Pages.Begin + roundDown(At - E.Pages.Begin, Bytes),
                      Bytes)
      .within(E.Pages);
}

void Pager::add(const Space &New) {
  if (New.Reused)
    std::memset(New.In->view(New.Pages.Begin), 0, New.Pages.size());
  // Pages that were opened along with their neighbours are dirty already.
  const Copy Least = New.Reused ? Copy::Dirty : Copy::Clean;
  if (Host.at(New.Pages.Begin) < Least ||
      Host.runAt(New.Pages.Begin).End < New.Pages.End)
    Host.update(New.Pages,
                [&](Range, Copy &Old) { Old = std::max(Old, Least); });
}

void Pager::fetch(const Move &Run) {
  std::vector<Move> Downloads;
  Host.forEach(Run.Pages, [&](Range Part, Copy State) {
    if (State == Copy::Stale && Transfer)
      append(Downloads, Run.In, Part);
  });
  if (!Downloads.empty())
    Transfer(Downloads, Toward::Host);
}

bool Pager::open(const Space &E, Range Part, Access Wanted) {
  const Range Pages = Part.widened(pageSize()).within(E.Pages);
  if (Protection.boundaries() + 2 > Budget)
    evict();
  if (Pages.size() >= SmallestDense)
    E.In->expectDenseUse(Pages);
  fetch({E.In.get(), Pages});
  const auto State = Wanted == Access::Write ? Copy::Dirty : Copy::Clean;
  Host.update(Pages, [&](Range, Copy &Old) { Old = std::max(Old, State); });
  if (Wanted == Access::Write)
    Written.assign(Pages, true);

  std::vector<Range> Lacking;
  Protection.forEach(Pages, [&](Range Run, Access Has) {
    if (Has < Wanted)
      Lacking.push_back(Run);
  });
  for (const Range &Run : Lacking) {
    if (!protect(Run, Wanted))
      return false;
    if (Run.size() >= SmallestPopulated)
      madvise(pointerTo(Run.Begin), Run.size(),
              Wanted == Access::Write ? PopulateWrite : PopulateRead);
  }
  return true;
}

void Pager::collectDirty(const Move &Run, Copy Becomes,
                         std::vector<Move> &Uploads) {
  Host.forEach(Run.Pages, [&](Range Part, Copy State) {
    if (State == Copy::Dirty && Transfer)
      append(Uploads, Run.In, Part);
  });
  forEachUnheld(Run.Pages, [&](Range Free) {
    Host.update(Free, [&](Range, Copy &Old) { Old = std::min(Old, Becomes); });
  });
}

void Pager::close(std::span<Extent *> Extents) {
  // Neighbours are closed, and uploaded, in one call.
  std::ranges::sort(Extents, {}, [](const Extent *E) { return E->Pages; });
  std::vector<Move> Joined;
  for (Extent *E : Extents) {
    append(Joined, E->In.get(), E->Pages);
    endRound(*E);
  }
  close(Joined);
}

void Pager::close(std::span<const Move> Runs) {
  std::vector<Move> Uploads;
  for (const Move &Run : Runs) {
    collectDirty(Run, Copy::Stale, Uploads);
    shut(Run.Pages);
  }
  if (!Uploads.empty())
    Transfer(Uploads, Toward::Device);
}

void Pager::close(const Space &E, Range Part, bool GpuWrites) {
  const Range Pages = Part.widened(pageSize()).within(E.Pages);
  std::vector<Move> Uploads;
  collectDirty({E.In.get(), Pages}, GpuWrites ? Copy::Stale : Copy::Clean,
               Uploads);
  shut(Pages);
  if (!Uploads.empty())
    Transfer(Uploads, Toward::Device);
}

void Pager::shut(Range Pages) {
  forEachUnheld(Pages, [&](Range Free) {
    Range Open;
    Protection.forEach(Free, [&](Range Run, Access Has) {
      if (Has != Access::None)
        Open = {Open.empty() ? Run.Begin : Open.Begin, Run.End};
    });
    // Closing the middle of an open run adds mappings too.
    if (!Open.empty() &&
        (Protection.boundaries() + 2 > Budget || !protect(Open, Access::None)))
      evict();
  });
}

void Pager::drop(const Space &E) {
  shut(E.Pages);
  Host.assign(E.Pages, Copy::Clean);
}

void Pager::supply(const Space &E, Range Pages, const char *Data) {
  Host.update(Pages, [&](Range Run, Copy &State) {
    if (State == Copy::Stale)
      std::memcpy(E.In->view(Run.Begin), Data + (Run.Begin - Pages.Begin),
                  Run.size());
    State = std::max(State, Copy::Clean);
  });
}

const char *Pager::peek(const Space &E, Range Part) {
  const char *View = E.In->view(Part.Begin);
  if (View)
    fetch({E.In.get(), Part.widened(pageSize()).within(E.Pages)});
  return View;
}

void Pager::takeWrites(Range Pages, FunctionRef<void(Range)> Visit) {
  Written.forEach(Pages, [&](Range Run, bool Marked) {
    if (Marked)
      Visit(Run);
  });
  Protection.forEach(Pages, [&](Range Run, Access Has) {
    Written.assign(Run, Has == Access::Write);
  });
}

bool Pager::protect(Range Pages, Access To) {
  const int Flags = To == Access::None   ? PROT_NONE
                    : To == Access::Read ? PROT_READ
                                         : PROT_READ | PROT_WRITE;
  if (mprotect(pointerTo(Pages.Begin), Pages.size(), Flags) != 0)
    return false;
  Protection.assign(Pages, To);
  return true;
}

void Pager::evict() {
  std::vector<Range> Open;
  Protection.forEach(Everything, [&](Range Run, Access Has) {
    if (Has != Access::None)
      forEachUnheld(Run, [&](Range Free) { Open.push_back(Free); });
  });
  for (const Range &Run : Open)
    protect(Run, Access::None);
}

void Pager::forEachUnheld(Range Pages, FunctionRef<void(Range)> Visit) const {
  Holds.forEach(Pages, [&](Range Run, int Count) {
    if (Count == 0)
      Visit(Run);
  });
}

bool Pager::held(Range Pages) const {
  std::uint64_t Free = 0;
  forEachUnheld(Pages, [&](Range Run) { Free += Run.size(); });
  return Free < Pages.size();
}

void Pager::count(Range Pages, int Change) {
  Holds.update(Pages.widened(pageSize()),
               [&](Range, int &Count) { Count += Change; });
}

} // namespace umguard
