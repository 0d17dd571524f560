// What a kernel may do to the pointers in the holders that it can get to.

#ifndef UMGUARD_RUNTIME_STATE_KERNELEFFECTS_H
#define UMGUARD_RUNTIME_STATE_KERNELEFFECTS_H

#include "runtime/state/PointerCache.h"

namespace umguard {

/// It is valid until one of the holders is removed.
class KernelEffects {
public:
  KernelEffects() = default;
  /// `Reached` are pointers that the kernel can get to.
  KernelEffects(std::span<const PointerArgument> Reached, Holders &All,
                PointerCache &Cache);

  /// Notes a launch that has the effects of all the parts. With `CopiesUnseen`,
  /// it searches a holder whose pointers are not all known.
  static void apply(std::span<const KernelEffects *const> Parts,
                    const Writer &Launch, std::uint64_t Time, bool CopiesUnseen,
                    PointerCache &Cache);

private:
  struct Write {
    HeldPointers *To;
    bool Searched, OnlyNumbers, Receives, CopiedTo;
  };

  std::vector<Write> Writes;
  /// The pointers that it may store.
  std::vector<PointerArgument> Stored;
  /// It copies from a holder that is not searched.
  bool CopiesNumbers = false;
};

} // namespace umguard

#endif
