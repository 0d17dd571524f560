// Uploads that run on the program's own stream, just ahead of the work that
// needs them, so that the launch does not wait.
//
// Without concurrent access, the CPU may touch that memory again only once the
// work is done, and so is the upload. Any other use has to `finish` them first.

#ifndef UMGUARD_RUNTIME_STATE_QUEUEDUPLOADS_H
#define UMGUARD_RUNTIME_STATE_QUEUEDUPLOADS_H

#include "common/ownership/Ownership.h"
#include "runtime/backing/Backing.h"

#include <map>
#include <optional>
#include <vector>

namespace umguard {

/// The caller serialises all use.
class QueuedUploads {
public:
  explicit QueuedUploads(Backing &Store) : Store(Store) {}

  /// The stream must be idle. `Global` says that other streams may use some of
  /// the memory. If this fails, the caller has to move the data itself.
  bool start(std::span<const Move> Moves, Stream On, cu::StreamHandle Handle,
             bool Global);
  /// Must precede work on `Next`.
  void finishFor(Stream Next) {
    if (GlobalOn && GlobalOn != Next)
      finish();
  }
  void finish();
  /// For a stream that is destroyed, or for all when a context ends.
  void forget(std::optional<Stream> Old = std::nullopt);

private:
  struct Marker {
    cu::Event Behind = nullptr;
    bool Pending = false;
  };

  Backing &Store;
  std::map<HandleId, Marker> Markers;
  bool AnyPending = false;
  std::optional<Stream> GlobalOn;
};

} // namespace umguard

#endif
