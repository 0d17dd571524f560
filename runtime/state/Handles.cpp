#include "runtime/state/Handles.h"

#include "runtime/driver/Driver.h"

namespace umguard {
namespace {

// The top bits of a name say what it stands for.
constexpr HandleId LegacyBit = HandleId(1) << 61;
constexpr HandleId PerThreadBit = HandleId(1) << 62;
constexpr HandleId EventBit = HandleId(1) << 63;
constexpr unsigned DeviceBits = 16;

cu::StreamHandle special(std::uintptr_t Value) {
  return reinterpret_cast<cu::StreamHandle>(Value);
}

} // namespace

cu::StreamHandle StreamArgument::handle() const {
  return Given ? Given
               : special(PerThread ? cu::PerThreadStream : cu::LegacyStream);
}

bool StreamArgument::isLegacy() const {
  return handle() == special(cu::LegacyStream);
}

Stream Handles::stream(StreamArgument Argument) {
  const cu::StreamHandle Handle = Argument.handle();
  if (Argument.isLegacy()) {
    const int Device = cu::currentDevice();
    return {LegacyBit | Device, StreamKind::Legacy, Device};
  }
  if (Handle == special(cu::PerThreadStream)) {
    static constinit thread_local HandleId Thread = 0;
    Thread = Thread ? Thread : ++ThreadCount;
    const int Device = cu::currentDevice();
    return {PerThreadBit | Thread << DeviceBits | Device, StreamKind::Blocking,
            Device};
  }
  if (const auto Known = Streams.find(Handle); Known != Streams.end())
    return Known->second;
  // Such as a stream of a green context.
  unsigned Flags = 0;
  cu::StreamGetFlags(Handle, &Flags);
  created(Handle, Flags);
  return Streams[Handle];
}

bool Handles::stillNames(cu::StreamHandle Handle, Stream Known) {
  return (Handle == special(cu::LegacyStream) ||
          Handle == special(cu::PerThreadStream) || Streams.contains(Handle)) &&
         stream({Handle}) == Known;
}

void Handles::created(cu::StreamHandle Handle, unsigned Flags) {
  Streams[Handle] = {++StreamCount,
                     Flags & cu::StreamNonBlocking ? StreamKind::NonBlocking
                                                   : StreamKind::Blocking,
                     cu::currentDevice()};
}

HandleId Handles::event(cu::Event Handle) {
  HandleId &Id = Events[Handle];
  return Id ? Id : Id = privateEvent();
}

HandleId Handles::privateEvent() { return EventBit | ++EventCount; }

std::string Handles::describe(HandleId Id) {
  if (Id & PerThreadBit)
    return "a per-thread default stream";
  if (!(Id & LegacyBit))
    return "stream " + std::to_string(Id);
  const HandleId Device = Id & ~LegacyBit;
  return "the legacy default stream" +
         (Device ? " of device " + std::to_string(Device) : "");
}

} // namespace umguard
