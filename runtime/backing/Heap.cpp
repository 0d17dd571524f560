#include "runtime/backing/Heap.h"

#include <array>
#include <atomic>

namespace umguard {
namespace {

constexpr std::uint64_t SlabBytes = 4 * MiB;
/// Anything larger has a region to itself.
constexpr std::uint64_t LargestShared = 512 * KiB;
constexpr std::uint64_t AddressSpace = std::uint64_t(1) << 48;

/// A bit for every 2 MiB of addresses. The parts never written take no memory.
constexpr std::uint64_t Granule = 2 * MiB;
std::array<std::uint8_t, AddressSpace / Granule / 8> Granules;

void remember(Range Addresses) {
  for (Address I = Addresses.Begin / Granule; I * Granule < Addresses.End; ++I)
    std::atomic_ref(Granules[I / 8]) |= 1U << I % 8;
}

cu::Result create(Backing &Store, std::uint64_t Bytes, const Placement &Where,
                  std::shared_ptr<Region> &Out) {
  std::unique_ptr<Region> New;
  const cu::Result R = Store.create(Bytes, Where, New);
  if (R == cu::Success)
    remember(New->Addresses);
  Out = std::move(New);
  return R;
}

} // namespace

bool mayBeManaged(Address At) {
  const Address I = At / Granule;
  if (At >= AddressSpace)
    return false;
  const std::atomic_ref Bits(Granules[I / 8]);
  return Bits.load(std::memory_order_relaxed) >> I % 8 & 1;
}

cu::Result Heap::take(std::uint64_t Bytes, const Placement &Where, Space &Out) {
  if (Bytes >= AddressSpace)
    return cu::OutOfMemory;
  if (Store.Is.Emulated && Bytes <= LargestShared)
    return carve(roundUp(Bytes + 1, pageSize()), Where, Out);
  const cu::Result R =
      create(Store, Store.Is.Emulated ? roundUp(Bytes, pageSize()) : Bytes,
             Where, Out.In);
  if (R == cu::Success)
    Out.Pages = Out.In->Addresses;
  return R;
}

cu::Result Heap::carve(std::uint64_t Bytes, const Placement &Where,
                       Space &Out) {
  const std::lock_guard Guard(Lock);
  Pool &From = Pools[Where.Owner];
  if (const auto Fit = From.Free.lower_bound(Bytes);
      Fit != From.Free.end() && Fit->first <= Bytes + Bytes / 4) {
    Out = std::move(Fit->second);
    From.Free.erase(Fit);
    return cu::Success;
  }
  if (From.Unused.size() < Bytes) {
    std::shared_ptr<Region> Slab;
    if (const cu::Result R = create(Store, SlabBytes, Where, Slab))
      return R;
    // A program with this many tiny objects goes on to fill them.
    if (!From.Slabs.empty() && Bytes == pageSize())
      Slab->expectDenseUse(Slab->Addresses);
    From.Unused = Slab->Addresses;
    From.Slabs.push_back(std::move(Slab));
  }
  Out = {From.Slabs.back(), Range::sized(From.Unused.Begin, Bytes), true,
         false};
  From.Unused.Begin += Bytes;
  return cu::Success;
}

void Heap::giveBack(Space Used, cu::Context Owner) {
  const std::lock_guard Guard(Lock);
  // The slab may have gone with an earlier context of the same name.
  if (!Used.Shared || !Used.In->view(Used.Pages.Begin))
    return;
  Used.Reused = true;
  const std::uint64_t Bytes = Used.Pages.size();
  Pools[Owner].Free.emplace(Bytes, std::move(Used));
}

void Heap::abandon(cu::Context Owner) {
  const std::lock_guard Guard(Lock);
  for (const std::shared_ptr<Region> &Slab : Pools[Owner].Slabs)
    Slab->release();
  Pools.erase(Owner);
}

} // namespace umguard
