// The mapped backing: one copy, in pinned host memory. The GPU has page tables
// of its own, so protecting the pages stops the CPU alone.

#include "runtime/backing/Backing.h"

#include "runtime/backing/HostMemory.h"
#include "runtime/driver/Driver.h"

#include <sys/mman.h>

namespace umguard {
namespace {

class MappedRegion final : public Region {
public:
  explicit MappedRegion(cu::Context Owner) : Owner(Owner) {}

  ~MappedRegion() override {
    release();
    if (!Reserved.empty())
      munmap(pointerTo(Reserved.Begin), Reserved.size());
  }

  cu::Result allocate(std::uint64_t Bytes);
  void release() override;
  char *view(Address At) override { return Host.view(At); }
  // The driver copies between host buffers with the CPU.
  Address forCopies(Address At) override { return addressOf(Host.view(At)); }

private:
  const cu::Context Owner;
  Range Reserved;
  HostMemory Host;
  bool Registered = false;
  bool ViewPinned = false;
};

cu::Result MappedRegion::allocate(std::uint64_t Bytes) {
  // The spare addresses keep a pointer past the end out of the next region.
  Reserved = reserveAddresses(roundUp(Bytes + 1, HugePageBytes));
  if (Reserved.empty())
    return cu::OutOfMemory;
  Addresses = Range::sized(Reserved.Begin, Bytes);
  if (!Host.map(Addresses, PROT_READ | PROT_WRITE))
    return cu::OutOfMemory;
  if (!(ViewPinned = Host.pinView(Addresses)))
    return cu::OutOfMemory;
  if (const cu::Result R = cu::MemHostRegister(Addresses.Begin, Bytes,
                                               cu::RegisterPortableAndMapped))
    return R;
  Registered = true;
  cu::Pointer OnDevice = 0;
  if (const cu::Result R =
          cu::MemHostGetDevicePointer(&OnDevice, Addresses.Begin, 0))
    return R;
  if (OnDevice != Addresses.Begin)
    return cu::NotSupported;
  return mprotect(pointerTo(Addresses.Begin), Bytes, PROT_NONE) == 0
             ? cu::Success
             : cu::OutOfMemory;
}

void MappedRegion::release() {
  if (ViewPinned) {
    const cu::PrivateCalls Scope(Owner);
    if (Registered)
      cu::MemHostUnregister(Addresses.Begin);
    Host.unpinView(Addresses);
  }
  Registered = ViewPinned = false;
  Host.unmap();
}

class MappedBacking final : public Backing {
public:
  MappedBacking() : Backing({.TwoCopies = false, .Emulated = true}) {}

  cu::Result create(std::uint64_t Bytes, const Placement &Where,
                    std::unique_ptr<Region> &Out) override {
    // Pinning more than the machine has would wake the OOM killer.
    if (Bytes / pageSize() >= std::uint64_t(sysconf(_SC_PHYS_PAGES)))
      return cu::OutOfMemory;
    const cu::PrivateCalls Scope;
    auto New = std::make_unique<MappedRegion>(Where.Owner);
    const cu::Result R = New->allocate(Bytes);
    if (R == cu::Success)
      Out = std::move(New);
    return R;
  }
};

} // namespace

std::unique_ptr<Backing> makeMappedBacking() {
  return std::make_unique<MappedBacking>();
}

} // namespace umguard
