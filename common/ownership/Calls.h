// What copies, memsets, attaches and hints do, given their arguments.

#ifndef UMGUARD_COMMON_OWNERSHIP_CALLS_H
#define UMGUARD_COMMON_OWNERSHIP_CALLS_H

#include "common/ownership/Platform.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace umguard {

enum class MemoryKind : std::uint8_t {
  Unknown,
  Pageable,
  Pinned,
  Device,
  Managed
};

/// The values are those of `cudaMemcpyKind`.
enum class CopyDirection : std::uint8_t {
  HostToHost,
  HostToDevice,
  DeviceToHost,
  DeviceToDevice,
  Default
};

struct TransferEffect {
  /// The call drains its stream before it returns.
  bool Drains = false;
  /// The transfer stays pending as active work, provided that the device side
  /// may access a managed operand (`Ownership::deviceMayAccess`).
  bool Activates = false;
  /// It stays pending only by the documents. Drivers have been known to finish
  /// it before they return, so an access that meets it is a warning.
  bool DoneByCustom = false;
};

/// `Strict` distrusts what is customary but not documented.
TransferEffect copyEffect(MemoryKind To, MemoryKind From,
                          CopyDirection Direction, bool Async, bool Strict);
TransferEffect memsetEffect(MemoryKind To, bool Async, bool Strict);

/// The arguments of `cudaStreamAttachMemAsync`, as far as they are known.
struct AttachRequest {
  MemoryKind Memory = MemoryKind::Unknown;
  std::optional<std::uint64_t> Length;
  std::optional<std::uint64_t> AllocationSize;
  std::optional<std::uint64_t> Flags;
  /// The stream is 0, and stands for the legacy stream.
  bool NullStream = false;
};

inline constexpr std::string_view PartialAttach =
    "the length must be 0 or the size of the whole allocation";

/// Why the driver refuses the request, if it does.
std::optional<std::string_view> attachError(const AttachRequest &Request,
                                            const Platform &On);

enum class HintKind : std::uint8_t {
  Prefetch,
  ReadMostly,
  PreferredLocation,
  AccessedBy,
  /// Any `cudaMemAdviseUnset*`.
  Unset,
  Discard,
  DiscardAndPrefetch,
};

/// The hint that a `cudaMemoryAdvise` value gives.
HintKind adviceKind(std::uint64_t Advice);

/// Whether the hint is documented to fail with `cudaErrorInvalidDevice`.
bool hintFails(HintKind Kind, bool TargetsHost, const Platform &On);

/// The values are those of `cudaStreamCaptureMode`.
enum class CaptureMode : std::uint8_t { Global, ThreadLocal, Relaxed };

/// Whether a capture in progress keeps a thread from calls such as
/// `cudaMallocManaged`. `Own` says that this very thread began it.
bool captureForbids(CaptureMode OfCapture, CaptureMode OfThread, bool Own);

} // namespace umguard

#endif
