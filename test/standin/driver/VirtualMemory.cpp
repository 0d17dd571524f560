// Reserving addresses, and mapping device memory there.

#include "test/standin/driver/Context.h"
#include "test/standin/driver/Memory.h"

#include <map>

namespace standin {
namespace {

constexpr std::size_t Granularity = 2 << 20;

struct Physical {
  std::shared_ptr<std::byte> Bytes;
  std::size_t Size;
  int Ordinal;
};

struct Reservation {
  std::shared_ptr<std::byte> Addresses;
  std::size_t Size;
};

struct Objects {
  std::map<CUdeviceptr, Reservation> Reservations;
  std::map<CUmemGenericAllocationHandle, Physical> Handles;
  CUmemGenericAllocationHandle LastHandle = 0;
};

void requireGranular(std::size_t Size) {
  require(Size > 0 && Size % Granularity == 0);
}

/// The mappings that make up a range, each of them whole.
std::vector<RegionPtr> mappingsIn(CUdeviceptr Start, std::size_t Size) {
  std::vector<RegionPtr> Found;
  for (CUdeviceptr At = Start; At < Start + Size; At += Found.back()->Size) {
    const RegionPtr R = findRegion(At);
    require(R && R->Is == Region::Mapped && R->Start == At &&
            At + R->Size <= Start + Size);
    Found.push_back(R);
  }
  return Found;
}

} // namespace

ENTRY(cuMemGetAllocationGranularity, 10020, "")
(std::size_t *Out, const CUmemAllocationProp *,
 CUmemAllocationGranularity_flags) {
  give(Out, Granularity);
}

ENTRY(cuMemAddressReserve, 10020, "")
(CUdeviceptr *Out, std::size_t Size, std::size_t Alignment, CUdeviceptr,
 unsigned long long) {
  requireGranular(Size);
  const auto Range = reserveAddresses(Size, std::max(Alignment, Granularity));
  *Out = reinterpret_cast<CUdeviceptr>(Range.get());
  global<Objects>().Reservations[*Out] = {Range, Size};
}

ENTRY(cuMemAddressFree, 10020, "")(CUdeviceptr Start, std::size_t Size) {
  auto &Reservations = global<Objects>().Reservations;
  require(Reservations.contains(Start) && Reservations[Start].Size == Size &&
          !findRegion(Start));
  Reservations.erase(Start);
}

ENTRY(cuMemCreate, 10020, "")
(CUmemGenericAllocationHandle *Out, std::size_t Size,
 const CUmemAllocationProp *Properties, unsigned long long) {
  requireGranular(Size);
  require(Properties->type == CU_MEM_ALLOCATION_TYPE_PINNED &&
          Properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  const int Ordinal = validDevice(Properties->location.id);
  Objects &O = global<Objects>();
  O.Handles[O.LastHandle + 1] = {deviceBytes(Ordinal, Size), Size, Ordinal};
  *Out = ++O.LastHandle;
}

ENTRY(cuMemRelease, 10020, "")(CUmemGenericAllocationHandle Handle) {
  require(global<Objects>().Handles.erase(Handle));
}

ENTRY(cuMemMap, 10020, "")
(CUdeviceptr Start, std::size_t Size, std::size_t Offset,
 CUmemGenericAllocationHandle Handle, unsigned long long) {
  Objects &O = global<Objects>();
  auto Range = O.Reservations.upper_bound(Start);
  require(Range != O.Reservations.begin() && O.Handles.contains(Handle));
  --Range;
  require(Start % Granularity == 0 &&
          Start + Size <= Range->first + Range->second.Size);
  const Physical &P = O.Handles[Handle];
  require(Offset == 0 && Size == P.Size, CUDA_ERROR_NOT_SUPPORTED);
  const auto R = std::make_shared<Region>();
  R->Is = Region::Mapped;
  R->Start = Start;
  R->Size = Size;
  R->Bytes = P.Bytes;
  R->Ordinal = P.Ordinal;
  R->Visible = 0;
  addRegion(R);
}

ENTRY(cuMemUnmap, 10020, "")(CUdeviceptr Start, std::size_t Size) {
  for (const RegionPtr &R : mappingsIn(Start, Size))
    removeRegion(*R);
}

ENTRY(cuMemSetAccess, 10020, "")
(CUdeviceptr Start, std::size_t Size, const CUmemAccessDesc *Rights,
 std::size_t Count) {
  for (const RegionPtr &R : mappingsIn(Start, Size))
    for (const CUmemAccessDesc &Right : std::span(Rights, Count)) {
      const int Ordinal = validDevice(Right.location.id);
      require(Ordinal == R->Ordinal || settings().PeerAccess,
              CUDA_ERROR_INVALID_DEVICE);
      if (Right.flags == CU_MEM_ACCESS_FLAGS_PROT_NONE)
        R->Visible &= ~(1U << Ordinal);
      else
        R->Visible |= 1U << Ordinal;
    }
}

} // namespace standin
