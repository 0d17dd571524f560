// What a kernel does with pointers in memory, whatever it is launched with. The
// types of its parameters do not tell: an array of `float` can hold a pointer.

#ifndef UMGUARD_RUNTIME_PTX_TRAFFIC_H
#define UMGUARD_RUNTIME_PTX_TRAFFIC_H

#include "runtime/ptx/Explorer.h"

namespace umguard::ptx {

enum class ParameterRole : std::uint8_t { Pointer, MayHoldPointers };

/// Each parameter is the root with its index.
struct Traffic {
  /// It uses pointers that it loads through these, and with `FollowedDeep`
  /// pointers that it loads through those in turn.
  Roots Followed = 0, FollowedDeep = 0;
  /// It writes through these, and through pointers that it loads through those.
  Roots Written = 0, WrittenBeyond = 0;
  /// It stores the pointers in `Stored`, through those in `StoredIn`.
  Roots Stored = 0, StoredIn = 0;
  /// It copies bytes, which may be pointers, from `Copied` to `CopiedTo`.
  /// With `CopiedDeep`, they may lie behind pointers that it loads.
  Roots Copied = 0, CopiedDeep = 0, CopiedTo = 0;
  /// Some access to global memory is atomic, or may be a signal; see Signals.h.
  bool Synchronises = false;
};

/// Nothing if the kernel cannot be followed.
std::optional<Traffic> trafficOf(Module &Code, const Function &Kernel,
                                 std::span<const ParameterRole> Roles);

} // namespace umguard::ptx

#endif
