// What a function may do, in brief. The interpreter uses this to decide what it
// can skip.

#ifndef UMGUARD_PASSES_SUMMARY_TRAITS_H
#define UMGUARD_PASSES_SUMMARY_TRAITS_H

#include "passes/libraries/Description.h"

#include "llvm/ADT/BitmaskEnum.h"

namespace umguard {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

enum class Traits : std::uint32_t {
  None = 0,
  Gpu = 1 << 0,
  Launches = 1 << 1,
  /// Managed memory, a stream or an event.
  Allocates = 1 << 2,
  Frees = 1 << 3,
  Attaches = 1 << 4,
  ReadsLastError = 1 << 5,
  /// Starts or joins a thread, or queues a host function.
  Concurrent = 1 << 6,
  Waits = 1 << 7,
  Sleeps = 1 << 8,
  Locks = 1 << 9,
  Writes = 1 << 10,
  StoresPointers = 1 << 11,
  /// It is the user's, and has no body.
  Unknown = 1 << 12,
  /// Its purpose is to wait for GPU work.
  Synchronizes = 1 << 13,
  MakesManaged = 1 << 14,
  /// A prefetch, advice or a discard.
  Hints = 1 << 15,
  /// A copy or a memset by the GPU.
  Copies = 1 << 16,
  /// GPU work may be given memory that it cannot reach.
  MayLaunchPageable = 1 << 17,
  /// `Concurrent`, other than by a join.
  Spawns = 1 << 18,
  /// Begins or ends the capture of a stream.
  Captures = 1 << 19,
  /// Its result may differ on the same data, as that of `rand` does.
  ReadsInput = 1 << 20,
  LLVM_MARK_AS_BITMASK_ENUM(ReadsInput)
};

/// Whether `All` has any of `Wanted`.
inline bool has(Traits All, Traits Wanted) {
  return (All & Wanted) != Traits::None;
}

Traits traitsOf(const libraries::Description &Described);
/// Whether it may give other results for the same arguments and memory.
bool readsInput(const libraries::Description &Described);

} // namespace umguard

#endif
