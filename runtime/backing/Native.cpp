// The native backing: the driver allocates the memory and protects it itself.
// No other code in the runtime can reach the driver's managed allocator.

#include "runtime/backing/Backing.h"

#include "runtime/driver/Driver.h"

namespace umguard {
namespace {

class NativeRegion final : public Region {
public:
  explicit NativeRegion(Range At) { Addresses = At; }
  ~NativeRegion() override { cu::MemFree(Addresses.Begin); }

  // The driver cannot free the storage and keep the addresses.
  void release() override {}
  char *view(Address) override { return nullptr; }
};

class NativeBacking final : public Backing {
public:
  NativeBacking() : Backing({.TwoCopies = false, .Emulated = false}) {}

  cu::Result create(std::uint64_t Bytes, const Placement &Where,
                    std::unique_ptr<Region> &Out) override {
    cu::Pointer Start = 0;
    const cu::Result R = Allocate(&Start, Bytes, Where.Flags);
    if (R == cu::Success)
      Out = std::make_unique<NativeRegion>(Range::sized(Start, Bytes));
    return R;
  }

private:
  cu::Function<cu::Pointer *, std::size_t, unsigned> Allocate{
      "cuMemAllocManaged"};
};

} // namespace

std::unique_ptr<Backing> makeNativeBacking() {
  return std::make_unique<NativeBacking>();
}

} // namespace umguard
