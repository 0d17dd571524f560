#include "common/ownership/Calls.h"

#include "common/ownership/Ownership.h"

namespace umguard {

static bool onHost(MemoryKind Kind) {
  return Kind == MemoryKind::Pageable || Kind == MemoryKind::Pinned;
}

/// A copy that is not told its direction takes managed memory for the device's.
static bool onDevice(MemoryKind Kind) {
  return Kind == MemoryKind::Device || Kind == MemoryKind::Managed;
}

TransferEffect copyEffect(MemoryKind To, MemoryKind From,
                          CopyDirection Direction, bool Async, bool Strict) {
  const bool Managed = To == MemoryKind::Managed || From == MemoryKind::Managed;
  if (Async) {
    const bool HostOnly =
        Direction == CopyDirection::HostToHost || (onHost(To) && onHost(From));
    return {HostOnly && !Managed, Managed};
  }
  const bool DeviceOnly =
      !onHost(To) && !onHost(From) &&
      (Direction == CopyDirection::DeviceToDevice ||
       (Direction == CopyDirection::Default
            ? onDevice(To) && onDevice(From)
            : To == MemoryKind::Device && From == MemoryKind::Device));
  // Only older releases document that a managed operand makes the copy wait.
  if (Managed && Strict)
    return {false, true};
  return {!DeviceOnly, DeviceOnly && Managed, DeviceOnly && Managed};
}

TransferEffect memsetEffect(MemoryKind To, bool Async, bool Strict) {
  // NVIDIA's documents disagree on whether a managed target makes it wait.
  const bool Managed = To == MemoryKind::Managed;
  return {!Async && To == MemoryKind::Pinned, Managed,
          Managed && !Async && !Strict};
}

std::optional<std::string_view> attachError(const AttachRequest &Request,
                                            const Platform &On) {
  auto FlagIs = [&](AttachKind Kind) {
    return Request.Flags == static_cast<std::uint64_t>(Kind);
  };
  if (Request.Flags && !FlagIs(AttachKind::Global) &&
      !FlagIs(AttachKind::Host) && !FlagIs(AttachKind::Single))
    return "the flags must be exactly one of cudaMemAttachGlobal, "
           "cudaMemAttachHost and cudaMemAttachSingle";
  if (FlagIs(AttachKind::Single) && Request.NullStream)
    return "cudaMemAttachSingle is not allowed on the null stream";
  if (Request.Memory == MemoryKind::Pageable && On.PageableAccess) {
    if (Request.Length == 0U)
      return "pageable memory needs a length other than 0";
    return std::nullopt;
  }
  if (Request.Memory != MemoryKind::Managed &&
      Request.Memory != MemoryKind::Unknown)
    return "the pointer is not managed memory";
  if (Request.Length.value_or(0) != 0 && Request.AllocationSize &&
      Request.Length != Request.AllocationSize)
    return PartialAttach;
  return std::nullopt;
}

HintKind adviceKind(std::uint64_t Advice) {
  switch (Advice) {
  case 1:
    return HintKind::ReadMostly;
  case 3:
    return HintKind::PreferredLocation;
  case 5:
    return HintKind::AccessedBy;
  default:
    return HintKind::Unset;
  }
}

bool hintFails(HintKind Kind, bool TargetsHost, const Platform &On) {
  if (On.ConcurrentAccess || Kind == HintKind::ReadMostly ||
      Kind == HintKind::Unset)
    return false;
  const bool IsAdvice =
      Kind == HintKind::PreferredLocation || Kind == HintKind::AccessedBy;
  return !IsAdvice || !TargetsHost;
}

bool captureForbids(CaptureMode OfCapture, CaptureMode OfThread, bool Own) {
  if (Own)
    return OfCapture != CaptureMode::Relaxed &&
           OfThread != CaptureMode::Relaxed;
  return OfCapture == CaptureMode::Global && OfThread == CaptureMode::Global;
}

} // namespace umguard
