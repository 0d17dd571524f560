// Work that makes the GPU active: memory is closed, the driver is called, and
// only if that succeeds does the work become pending.

#ifndef UMGUARD_RUNTIME_CORE_LAUNCHES_H
#define UMGUARD_RUNTIME_CORE_LAUNCHES_H

#include "runtime/core/Operation.h"

#include <map>

namespace umguard {

class Launches : Operation {
public:
  using Operation::Operation;

  /// One call starts all the parts, on one stream. There must be at least one.
  cu::Result submit(std::span<const Submission> Parts, Forward Launch);
  cu::Result submit(const Submission &Work, Forward Launch) {
    return submit({&Work, 1}, Launch);
  }

  /// Any kernel may read a texture, since its handle is a mere number.
  void textureCreated(std::uint64_t Texture, Address Over);
  void textureDestroyed(std::uint64_t Texture);

private:
  struct Variables {
    std::vector<Block> Blocks;
    std::vector<PointerArgument> Words;
    bool Complete = true, UsesHeap = false;
  };

  Variables variablesOf(const Submission &Work);
  void describeRoots(LaunchSite &Site, Variables Globals, bool OnlyNumbers);

  /// Those over managed memory.
  std::map<std::uint64_t, Address> Textures;
};

} // namespace umguard

#endif
