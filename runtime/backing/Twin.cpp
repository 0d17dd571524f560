// The twin backing: kernels use plain device memory, and the CPU uses host
// pages that are mapped over the same addresses.

#include "runtime/backing/Backing.h"

#include "runtime/backing/HostMemory.h"
#include "runtime/backing/ServiceThread.h"
#include "runtime/driver/Driver.h"

#include <atomic>
#include <map>
#include <set>

#include <sys/mman.h>

namespace umguard {
namespace {

/// The host copy is pinned in pieces of this size, each when first moved.
constexpr std::uint64_t PinUnit = 4 * MiB;
/// Pinning fills the whole piece, which smaller moves in a large region do not
/// repay.
constexpr std::uint64_t SmallestPinnedMove = 256 * KiB;

/// A stream of the runtime's own.
struct CopyStream {
  cu::Context Owner = nullptr;
  cu::StreamHandle Stream = nullptr;
};

class TwinRegion final : public Region {
public:
  TwinRegion(const CopyStream &Usual,
             const std::atomic<const CopyStream *> &Side)
      : Usual(Usual), Side(Side) {}

  ~TwinRegion() override {
    release();
    if (!Reserved.empty())
      cu::MemAddressFree(Reserved.Begin, Reserved.size());
  }

  cu::Result allocate(std::uint64_t Bytes, int Device,
                      std::span<const int> Peers);
  void release() override;
  char *view(Address At) override { return Host.view(At); }
  void expectDenseUse(Range Part) override { Host.useHugePages(Part); }

  const CopyStream &copyStream(bool MayStall) const {
    return MayStall && Side ? *Side : Usual;
  }
  cu::Result enqueue(cu::StreamHandle Stream, Range Pages, Toward To,
                     bool MayStall);

private:
  cu::Result mapDevice(Range At, const cu::AllocationProperties &Properties,
                       std::span<const int> Peers);
  Range pinUnitAt(Address At) const {
    const Address Start =
        Addresses.Begin + roundDown(At - Addresses.Begin, PinUnit);
    return Range::sized(Start, PinUnit).within(Addresses);
  }

  const CopyStream Usual;
  const std::atomic<const CopyStream *> &Side;
  Range Reserved;
  Range OnDevice;
  HostMemory Host;
  std::set<Range> Pinned;
};

cu::Result TwinRegion::allocate(std::uint64_t Bytes, int Device,
                                std::span<const int> Peers) {
  const cu::AllocationProperties Properties{
      cu::AllocationType::Pinned, 0, {cu::LocationType::Device, Device}, {}, 0};
  std::size_t Granule = 0;
  if (const cu::Result R =
          cu::MemGetAllocationGranularity(&Granule, &Properties, 0))
    return R;
  // The spare addresses keep a pointer past the end out of the next region.
  const std::uint64_t Span = roundUp(Bytes + 1, Granule);
  cu::Pointer Start = 0;
  if (const cu::Result R = cu::MemAddressReserve(&Start, Span, Granule, 0, 0))
    return R;
  Reserved = Range::sized(Start, Span);
  Addresses = Range::sized(Start, Bytes);
  if (const cu::Result R =
          mapDevice(Addresses.widened(Granule), Properties, Peers))
    return R;
  if (const cu::Result R = cu::MemsetD8Async(Start, 0, Bytes, Usual.Stream))
    return R;
  const bool Mapped = Host.map(Addresses, PROT_NONE);
  const cu::Result Cleared = cu::StreamSynchronize(Usual.Stream);
  return Mapped ? Cleared : cu::OutOfMemory;
}

cu::Result TwinRegion::mapDevice(Range At,
                                 const cu::AllocationProperties &Properties,
                                 std::span<const int> Peers) {
  std::uint64_t Storage = 0;
  if (const cu::Result R = cu::MemCreate(&Storage, At.size(), &Properties, 0))
    return R;
  const cu::Result Mapped = cu::MemMap(At.Begin, At.size(), 0, Storage, 0);
  // The mapping keeps the storage alive.
  cu::MemRelease(Storage);
  if (Mapped != cu::Success)
    return Mapped;
  OnDevice = At;
  std::vector<cu::AccessDescriptor> Users{
      {Properties.Where, cu::AccessReadWrite}};
  for (const int Peer : Peers)
    Users.push_back({{cu::LocationType::Device, Peer}, cu::AccessReadWrite});
  return cu::MemSetAccess(At.Begin, At.size(), Users.data(), Users.size());
}

void TwinRegion::release() {
  if (OnDevice.empty())
    return;
  const cu::PrivateCalls Scope(Usual.Owner);
  for (const Range &Part : Pinned)
    Host.unpinView(Part);
  Pinned.clear();
  Host.unmap();
  cu::MemUnmap(OnDevice.Begin, OnDevice.size());
  OnDevice = {};
}

cu::Result TwinRegion::enqueue(cu::StreamHandle Stream, Range Pages, Toward To,
                               bool MayStall) {
  // One copy cannot span two pinned pieces.
  while (!Pages.empty() && Host.view(Pages.Begin)) {
    const Range Unit = pinUnitAt(Pages.Begin);
    const Range Part = Pages.within(Unit);
    const bool Pays =
        Part.size() >= SmallestPinnedMove || Addresses.size() <= PinUnit;
    // Pinning may wait for the program's streams. Without it the copy is
    // merely slower.
    if (Pays && !MayStall && !Pinned.contains(Unit) && Host.pinView(Unit))
      Pinned.insert(Unit);
    const Address View = addressOf(Host.view(Part.Begin));
    if (const cu::Result R =
            To == Toward::Host
                ? cu::MemcpyDtoHAsync(View, Part.Begin, Part.size(), Stream)
                : cu::MemcpyHtoDAsync(Part.Begin, View, Part.size(), Stream))
      return R;
    Pages.Begin = Part.End;
  }
  return cu::Success;
}

class TwinBacking final : public Backing {
public:
  explicit TwinBacking(std::span<const DeviceProbe> Probed)
      : Backing({.TwoCopies = true, .Emulated = true}), Devices(Probed.size()) {
    for (std::size_t I = 0; I < Probed.size(); ++I)
      Devices[I].Peers = Probed[I].Peers;
  }

  cu::Result create(std::uint64_t Bytes, const Placement &Where,
                    std::unique_ptr<Region> &Out) override;
  cu::Result move(std::span<const Move> Moves, Toward To,
                  bool MayStall) override;
  bool uploadOn(cu::StreamHandle Stream, std::span<const Move> Moves) override;
  void expectHostFunctions() override;

  void forget(cu::Context Owner) override {
    const std::lock_guard Guard(Lock);
    CopyStreams.erase(Owner);
  }

private:
  struct Device {
    std::vector<int> Peers;
    bool Used = false;
    /// Streams of one context share hardware queues and driver locks, so a copy
    /// that a host function waits for could itself wait for that function. It
    /// goes through a context of its own instead.
    std::atomic<const CopyStream *> Side = nullptr;
    std::unique_ptr<CopyStream> SideStorage;
  };

  void openSideStreams();

  /// Guards what follows, and is never taken by `move`.
  std::mutex Lock;
  std::vector<Device> Devices;
  std::map<cu::Context, CopyStream> CopyStreams;
  std::unique_ptr<ServiceThread> Service;
};

cu::Result TwinBacking::create(std::uint64_t Bytes, const Placement &Where,
                               std::unique_ptr<Region> &Out) {
  const cu::PrivateCalls Scope;
  std::unique_lock Guard(Lock);
  CopyStream &Usual = CopyStreams[Where.Owner];
  Usual.Owner = Where.Owner;
  if (!Usual.Stream)
    if (const cu::Result R =
            cu::StreamCreate(&Usual.Stream, cu::StreamNonBlocking))
      return R;
  Device &Home = Devices[Where.Device];
  Home.Used = true;
  if (Service)
    openSideStreams();
  auto New = std::make_unique<TwinRegion>(Usual, Home.Side);
  Guard.unlock();

  const cu::Result R = New->allocate(Bytes, Where.Device, Home.Peers);
  if (R == cu::Success)
    Out = std::move(New);
  return R;
}

void TwinBacking::expectHostFunctions() {
  const std::lock_guard Guard(Lock);
  if (Service)
    return;
  Service = std::make_unique<ServiceThread>();
  const cu::PrivateCalls Scope;
  openSideStreams();
}

void TwinBacking::openSideStreams() {
  for (std::size_t I = 0; I < Devices.size(); ++I) {
    Device &D = Devices[I];
    if (!D.Used || D.SideStorage)
      continue;
    CopyStream &New = *(D.SideStorage = std::make_unique<CopyStream>());
    if (cu::CtxCreate(&New.Owner, 0, static_cast<int>(I)) != cu::Success)
      continue;
    if (cu::StreamCreate(&New.Stream, cu::StreamNonBlocking) == cu::Success)
      D.Side = &New;
    cu::CtxPopCurrent(&New.Owner);
  }
}

bool TwinBacking::uploadOn(cu::StreamHandle Stream,
                           std::span<const Move> Moves) {
  cu::Context Current = nullptr;
  cu::CtxGetCurrent(&Current);
  return std::ranges::all_of(Moves, [&](const Move &M) {
    auto &In = *static_cast<TwinRegion *>(M.In);
    return In.copyStream(false).Owner == Current &&
           In.enqueue(Stream, M.Pages, Toward::Device, /*MayStall=*/false) ==
               cu::Success;
  });
}

cu::Result TwinBacking::move(std::span<const Move> Moves, Toward To,
                             bool MayStall) {
  cu::Result Status = cu::Success;
  auto Twin = [](const Move &M) { return static_cast<TwinRegion *>(M.In); };
  auto MoveAll = [&] {
    for (auto Next = Moves.begin(); Next != Moves.end() && !Status;) {
      const CopyStream &Through = Twin(*Next)->copyStream(MayStall);
      const cu::PrivateCalls Scope(Through.Owner);
      for (; Next != Moves.end() && !Status &&
             Twin(*Next)->copyStream(MayStall).Stream == Through.Stream;
           ++Next)
        Status =
            Twin(*Next)->enqueue(Through.Stream, Next->Pages, To, MayStall);
      const cu::Result Finished = cu::StreamSynchronize(Through.Stream);
      Status = Status ? Status : Finished;
    }
  };
  if (InHostFunction)
    Service->run(MoveAll);
  else
    MoveAll();
  return Status;
}

} // namespace

std::unique_ptr<Backing> makeTwinBacking(std::span<const DeviceProbe> Devices) {
  return std::make_unique<TwinBacking>(Devices);
}

} // namespace umguard
