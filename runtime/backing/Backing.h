// Where managed memory really lives.

#ifndef UMGUARD_RUNTIME_BACKING_BACKING_H
#define UMGUARD_RUNTIME_BACKING_BACKING_H

#include "runtime/driver/Abi.h"
#include "runtime/driver/Probe.h"
#include "runtime/support/Range.h"

#include <memory>
#include <span>

namespace umguard {

/// What an allocation is asked for.
struct Placement {
  cu::Context Owner = nullptr;
  int Device = 0;
  /// The flags of `cuMemAllocManaged`.
  unsigned Flags = 0;
};

/// Memory that the CPU and the GPU see at the same addresses. It starts as
/// zeros, closed to the CPU. Destroying it gives the addresses back.
class Region {
public:
  virtual ~Region() = default;

  /// Frees the storage and keeps the addresses, so that later use still faults.
  virtual void release() = 0;

  /// The host's copy of the byte at `At`, in a view that is never protected.
  /// Null if there is no such view.
  virtual char *view(Address At) = 0;

  /// An address for `At` that the driver can copy from and to without faulting.
  virtual Address forCopies(Address At) { return At; }

  /// Says that the CPU is likely to use all the pages in and around `Part`.
  virtual void expectDenseUse(Range /*Part*/) {}

  Range Addresses;
};

struct Move {
  Region *In;
  Range Pages;
};

enum class Toward : std::uint8_t { Host, Device };

class Backing {
public:
  struct Traits {
    /// The CPU and the GPU have a copy each.
    bool TwoCopies;
    /// The runtime may protect the pages, and carve allocations from a region.
    bool Emulated;
  };

  explicit Backing(Traits Is) : Is(Is) {}
  virtual ~Backing() = default;

  /// Makes a region of at least `Bytes`. Safe to call from any thread.
  virtual cu::Result create(std::uint64_t Bytes, const Placement &Where,
                            std::unique_ptr<Region> &Out) = 0;

  /// Brings one copy up to date and waits for that. `MayStall` says that the
  /// program's streams may be waiting for a host function, which in turn may be
  /// waiting for the caller. Calls must not overlap.
  virtual cu::Result move(std::span<const Move>, Toward, bool /*MayStall*/) {
    return cu::Success;
  }

  /// Queues uploads on one of the program's streams, and does not wait for
  /// them. Returns false if some lie in another context than the current one.
  virtual bool uploadOn(cu::StreamHandle, std::span<const Move>) {
    return false;
  }

  /// Must precede the first host function, since `move` may be called in it.
  virtual void expectHostFunctions() {}

  /// Must precede the destruction of a context, and follow the release of its
  /// regions.
  virtual void forget(cu::Context) {}

  const Traits Is;
};

/// Device memory, with a host copy at the same addresses.
std::unique_ptr<Backing> makeTwinBacking(std::span<const DeviceProbe> Devices);
/// Pinned host memory, which kernels reach over the bus.
std::unique_ptr<Backing> makeMappedBacking();
/// The driver's own managed memory.
std::unique_ptr<Backing> makeNativeBacking();

/// Set on a thread while it runs a host function, where CUDA refuses all calls.
inline constinit thread_local bool InHostFunction = false;

} // namespace umguard

#endif
