// The memory that is not managed, and how full each device is. With
// `--gpu-memory`, plain device memory counts towards the emulated size too.

#ifndef UMGUARD_RUNTIME_CORE_DEVICEMEMORY_H
#define UMGUARD_RUNTIME_CORE_DEVICEMEMORY_H

#include "runtime/core/Operation.h"

#include <map>
#include <set>

namespace umguard {

class DeviceMemory : Operation {
public:
  using Operation::Operation;

  /// `cuMemAlloc`, within the emulated size. `Allocate` sets `Out`.
  cu::Result allocate(std::size_t Bytes, const Address &Out, Forward Allocate);
  void freed(Address Pointer);
  void reset(int Device);

  /// Memory in which a kernel may find pointers.
  void added(Range Bytes, BlockKind Kind);
  void removed(Range Bytes);
  void moduleUnloaded();
  void contextEnded();

  std::uint64_t freeBytes(int Device);
  /// Reports it, and returns true, if a managed allocation cannot fit.
  bool oversubscribes(std::uint64_t Bytes, int Device, CallSite By);

private:
  struct Block {
    std::uint64_t Bytes;
    int Device;
  };

  std::uint64_t capacity(int Device) const;
  std::uint64_t room(int Device);

  std::map<Address, Block> Blocks;
  std::map<int, std::uint64_t> BytesInBlocks;
  std::set<int> UsedDevices;
};

} // namespace umguard

#endif
