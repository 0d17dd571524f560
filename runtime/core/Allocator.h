// The life of a managed allocation.

#ifndef UMGUARD_RUNTIME_CORE_ALLOCATOR_H
#define UMGUARD_RUNTIME_CORE_ALLOCATOR_H

#include "runtime/backing/Heap.h"
#include "runtime/core/DeviceMemory.h"
#include "runtime/core/Ordering.h"

#include <map>
#include <optional>

namespace umguard {

class Allocator : Operation {
public:
  Allocator(State &Now, Observers &Rules, Backing &Store, Ordering &Order,
            DeviceMemory &Devices)
      : Operation(Now, Rules), Store(Store), Order(Order), Devices(Devices),
        Spaces(Store) {}

  cu::Result allocate(std::size_t Bytes, unsigned Flags, Address &Out);
  /// `cuMemFree` of any pointer, or with a stream `cuMemFreeAsync`.
  cu::Result free(Address Pointer, std::optional<StreamArgument> Async,
                  Forward Free);
  /// Reports it, and returns true, if `Function`, which frees some other kind
  /// of memory, is given managed memory.
  bool rejectForeignFree(Address Pointer, const char *Function);
  /// Likewise, for a request to share it with another process.
  bool rejectExport(Address Pointer);

  /// Both free the managed memory of a context that is about to end.
  void endContext(cu::Context Owner);
  void endPrimaryContext(int Device);

  /// The driver shuts down ahead of the static destructors, which may still
  /// read managed memory. Brings back what can be had cheaply.
  void fetchBeforeExit();

private:
  void keepPrimaryContext(int Device);
  void explainFailure(cu::Result Status, CallSite By);
  Allocation *freeable(Address Pointer, CallSite By);
  cu::Result waitAsFreeDoes();
  cu::Result freeManaged(Address Pointer, std::optional<StreamArgument> Async);
  cu::Result freeForeign(Address Pointer, std::optional<StreamArgument> Async,
                         Forward Free);
  void retire(Allocation &A, CallSite By);

  Backing &Store;
  Ordering &Order;
  DeviceMemory &Devices;
  Heap Spaces;
  /// Those that hold managed memory, by device.
  std::map<int, cu::Context> PrimaryContexts;
};

} // namespace umguard

#endif
