// From the driver's stream and event handles, which it reuses, to the model's
// names, which are never reused.

#ifndef UMGUARD_RUNTIME_STATE_HANDLES_H
#define UMGUARD_RUNTIME_STATE_HANDLES_H

#include "common/ownership/Ownership.h"
#include "runtime/driver/Abi.h"

#include <string>
#include <unordered_map>

namespace umguard {

/// A stream as a call names it.
struct StreamArgument {
  cu::StreamHandle Given = nullptr;
  /// The entry point is one in which null means the per-thread stream.
  bool PerThread = false;

  /// A handle that means the same to every entry point.
  cu::StreamHandle handle() const;
  bool isLegacy() const;
};

/// The caller serialises all use.
class Handles {
public:
  /// The default streams are those of the calling thread and its context.
  Stream stream(StreamArgument Argument);
  /// Whether a handle that was kept names the same stream now.
  bool stillNames(cu::StreamHandle Handle, Stream Known);
  void created(cu::StreamHandle Handle, unsigned Flags);
  void destroyed(cu::StreamHandle Handle) { Streams.erase(Handle); }

  HandleId event(cu::Event Handle);
  void destroyed(cu::Event Handle) { Events.erase(Handle); }
  /// An event that the program does not know of.
  HandleId privateEvent();

  /// Such as "the legacy default stream" or "stream 3". Streams are numbered in
  /// the order of their creation.
  static std::string describe(HandleId Id);

private:
  std::unordered_map<cu::StreamHandle, Stream> Streams;
  std::unordered_map<cu::Event, HandleId> Events;
  HandleId StreamCount = 0;
  HandleId ThreadCount = 0;
  HandleId EventCount = 0;
};

} // namespace umguard

#endif
