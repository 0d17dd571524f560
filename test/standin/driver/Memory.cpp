// The table of regions, and the pages behind them.

#include "test/standin/driver/Memory.h"

#include "test/standin/driver/Context.h"

#include <array>
#include <cstring>
#include <map>
#include <sys/mman.h>
#include <unistd.h>

namespace standin {
namespace {

struct Table {
  std::mutex Lock;
  std::map<CUdeviceptr, RegionPtr> Regions;
  std::uint64_t LastId = 0;
  std::array<std::atomic<std::size_t>, 32> Used{};
};

std::size_t pageSize() { return static_cast<std::size_t>(getpagesize()); }

std::shared_ptr<std::byte> own(void *Pages, std::size_t Size) {
  require(Pages != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
  return {static_cast<std::byte *>(Pages),
          [Size](std::byte *Start) { munmap(Start, Size); }};
}

std::shared_ptr<std::byte> mapPages(std::size_t Size, int Access, int Sharing) {
  return own(mmap(nullptr, Size, Access,
                  Sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
             Size);
}

/// A second view of host memory, which `mprotect` on the first leaves alone.
/// Only shared mappings have one; private memory is reached in place.
std::shared_ptr<std::byte> aliasOf(void *Host, std::size_t Size) {
  auto *const Bytes = static_cast<std::byte *>(Host);
  const std::size_t Skew = reinterpret_cast<std::size_t>(Host) % pageSize();
  void *const Alias = mremap(Bytes - Skew, 0, Size + Skew, MREMAP_MAYMOVE);
  if (Alias == MAP_FAILED)
    return {std::shared_ptr<std::byte>(), Bytes};
  mprotect(Alias, Size + Skew, PROT_READ | PROT_WRITE);
  return {own(Alias, Size + Skew), static_cast<std::byte *>(Alias) + Skew};
}

RegionPtr regionAtStart(const void *Address) {
  RegionPtr R = findRegion(reinterpret_cast<CUdeviceptr>(Address));
  require(R && R->Start == reinterpret_cast<CUdeviceptr>(Address));
  return R;
}

/// Like the real driver, waits for the context before it frees.
void release(const Region &R) {
  requireNoCaptureHazard();
  if (R.Context)
    await(R.Context->allWork());
  removeRegion(R);
}

CUdeviceptr allocateHere(Region::Kind Kind, std::size_t Size,
                         unsigned Attach = CU_MEM_ATTACH_GLOBAL) {
  require(Size > 0);
  requireNoCaptureHazard();
  return allocate(Kind, Size, &currentContext(), Attach)->Start;
}

void protect(const Region &Managed, const std::set<std::uint64_t> &Active) {
  const bool Taken = Managed.Attach == CU_MEM_ATTACH_GLOBAL
                         ? !Active.empty()
                         : Active.contains(Managed.Owner);
  mprotect(Managed.HostView.get(), Managed.Size,
           Taken ? PROT_NONE : PROT_READ | PROT_WRITE);
}

} // namespace

RegionPtr findRegion(CUdeviceptr Address) {
  Table &T = global<Table>();
  const std::scoped_lock Lock(T.Lock);
  auto Next = T.Regions.upper_bound(Address);
  if (Next == T.Regions.begin() || !(--Next)->second->holds(Address, 1))
    return nullptr;
  return Next->second;
}

void addRegion(const RegionPtr &New) {
  require(!findRegion(New->Start), CUDA_ERROR_ALREADY_MAPPED);
  Table &T = global<Table>();
  const std::scoped_lock Lock(T.Lock);
  const auto Next = T.Regions.upper_bound(New->Start);
  require(Next == T.Regions.end() || !New->holds(Next->first, 1),
          CUDA_ERROR_ALREADY_MAPPED);
  New->Id = ++T.LastId;
  T.Regions[New->Start] = New;
}

void removeRegion(const Region &Old) {
  const std::scoped_lock Lock(global<Table>().Lock);
  global<Table>().Regions.erase(Old.Start);
}

void removeRegionsOf(CUcontext Context) {
  const std::scoped_lock Lock(global<Table>().Lock);
  std::erase_if(global<Table>().Regions, [&](const auto &Row) {
    return Row.second->Context == Context;
  });
}

std::vector<RegionPtr> managedRegions() {
  const std::scoped_lock Lock(global<Table>().Lock);
  std::vector<RegionPtr> Found;
  for (const auto &[Start, R] : global<Table>().Regions)
    if (R->Is == Region::Managed)
      Found.push_back(R);
  return Found;
}

std::shared_ptr<std::byte> deviceBytes(int Ordinal, std::size_t Size) {
  std::atomic<std::size_t> &Used = global<Table>().Used.at(Ordinal);
  require(Size <= settings().MemoryBytes - Used, CUDA_ERROR_OUT_OF_MEMORY);
  auto Pages = mapPages(Size, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  Used += Size;
  // The head is enough to expose code that counts on zeros, and stays cheap.
  std::memset(Pages.get(), 0xA5, std::min<std::size_t>(Size, 256 << 10));
  return {Pages.get(), [Pages, Size, &Used](std::byte *) { Used -= Size; }};
}

std::shared_ptr<std::byte> reserveAddresses(std::size_t Size,
                                            std::size_t Alignment) {
  auto Pages = mapPages(Size + Alignment, PROT_NONE, MAP_PRIVATE);
  const std::size_t Skew = -reinterpret_cast<std::size_t>(Pages.get());
  return {Pages, Pages.get() + Skew % Alignment};
}

RegionPtr allocate(Region::Kind Kind, std::size_t Size, CUcontext Context,
                   unsigned Attach) {
  if (Kind == Region::Managed && settings().ForbidManaged)
    die("real managed memory reached the driver");
  const auto R = std::make_shared<Region>();
  R->Is = Kind;
  R->Size = Size;
  R->Context = Context;
  R->Ordinal = Context ? Context->Ordinal : 0;
  R->InitialAttach = R->Attach = Attach;
  if (Kind == Region::Device) {
    R->Bytes = deviceBytes(R->Ordinal, Size);
    R->HostView = reserveAddresses(Size, pageSize());
    R->Visible = Context ? 1U << R->Ordinal : ~0U;
  } else {
    R->HostView = mapPages(Size, PROT_READ | PROT_WRITE, MAP_SHARED);
    R->Bytes = aliasOf(R->HostView.get(), Size);
  }
  R->Start = reinterpret_cast<CUdeviceptr>(R->HostView.get());
  addRegion(R);
  if (Kind == Region::Managed && !settings().ConcurrentAccess)
    protect(*R, activeStreams());
  return R;
}

void protectManagedMemory() {
  if (settings().ConcurrentAccess)
    return;
  const std::set<std::uint64_t> Active = activeStreams();
  for (const RegionPtr &R : managedRegions())
    protect(*R, Active);
}

ENTRY(cuMemGetInfo, 3020, "_v2")(std::size_t *Free, std::size_t *Total) {
  give(Free, settings().MemoryBytes -
                 global<Table>().Used.at(currentContext().Ordinal));
  give(Total, settings().MemoryBytes);
}

ENTRY(cuMemAlloc, 3020, "_v2")(CUdeviceptr *Out, std::size_t Size) {
  require(Out);
  *Out = allocateHere(Region::Device, Size);
}

ENTRY(cuMemAllocManaged, 6000, "")
(CUdeviceptr *Out, std::size_t Size, unsigned Flags) {
  require(Out &&
          (Flags == CU_MEM_ATTACH_GLOBAL || Flags == CU_MEM_ATTACH_HOST));
  *Out = allocateHere(Region::Managed, Size, Flags);
}

ENTRY(cuMemFree, 3020, "_v2")(CUdeviceptr Address) {
  if (!Address)
    return;
  const RegionPtr R = regionAtStart(reinterpret_cast<void *>(Address));
  require(R->Is == Region::Device || R->Is == Region::Managed);
  release(*R);
}

STREAM_ENTRY(cuMemAllocAsync, 11020, "", "_ptsz")
(CUdeviceptr *Out, std::size_t Size, CUstream Handle) {
  const CUstream_st &S = streamOutsideCapture(Handle);
  give(Out, allocate(Region::Device, Size, S.Context)->Start);
}

STREAM_ENTRY(cuMemFreeAsync, 11020, "", "_ptsz")
(CUdeviceptr Address, CUstream Handle) {
  const RegionPtr R = regionAtStart(reinterpret_cast<void *>(Address));
  streamOutsideCapture(Handle).append([R] { removeRegion(*R); });
}

ENTRY(cuMemHostAlloc, 2020, "")(void **Out, std::size_t Size, unsigned) {
  give(Out, reinterpret_cast<void *>(allocateHere(Region::Pinned, Size)));
}

ENTRY(cuMemAllocHost, 3020, "_v2")(void **Out, std::size_t Size) {
  give(Out, reinterpret_cast<void *>(allocateHere(Region::Pinned, Size)));
}

ENTRY(cuMemFreeHost, 2000, "")(void *Address) {
  const RegionPtr R = regionAtStart(Address);
  require(R->Is == Region::Pinned);
  release(*R);
}

ENTRY(cuMemHostRegister, 6050, "_v2")(void *Host, std::size_t Size, unsigned) {
  require(Host && Size);
  const auto R = std::make_shared<Region>();
  R->Is = Region::Registered;
  R->Start = reinterpret_cast<CUdeviceptr>(Host);
  R->Size = Size;
  R->Context = &currentContext();
  R->Ordinal = R->Context->Ordinal;
  R->Bytes = aliasOf(Host, Size);
  require(!findRegion(R->Start), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  addRegion(R);
}

ENTRY(cuMemHostUnregister, 4000, "")(void *Address) {
  const RegionPtr R = regionAtStart(Address);
  require(R->Is == Region::Registered, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  release(*R);
}

ENTRY(cuMemHostGetDevicePointer, 3020, "_v2")
(CUdeviceptr *Out, void *Host, unsigned) {
  const RegionPtr R = findRegion(reinterpret_cast<CUdeviceptr>(Host));
  require(R && R->onHost());
  give(Out, reinterpret_cast<CUdeviceptr>(Host));
}

// Kernels cannot fetch from one, so it is only a handle.
ENTRY(cuTexObjectCreate, 5000, "")
(CUtexObject *Out, const CUDA_RESOURCE_DESC *Over, const CUDA_TEXTURE_DESC *,
 const CUDA_RESOURCE_VIEW_DESC *) {
  require(Over && Over->resType == CU_RESOURCE_TYPE_LINEAR &&
          findRegion(Over->res.linear.devPtr));
  static CUtexObject Last = 0;
  give(Out, ++Last);
}

ENTRY(cuTexObjectDestroy, 5000, "")(CUtexObject Texture) { require(Texture); }

ENTRY(cuIpcGetMemHandle, 4010, "")(CUipcMemHandle *, CUdeviceptr) {
  require(false, CUDA_ERROR_NOT_SUPPORTED);
}

} // namespace standin
