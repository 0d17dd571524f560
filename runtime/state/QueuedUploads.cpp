#include "runtime/state/QueuedUploads.h"

#include "runtime/driver/Driver.h"

#include <utility>

namespace umguard {

bool QueuedUploads::start(std::span<const Move> Moves, Stream On,
                          cu::StreamHandle Handle, bool Global) {
  Marker &Own = Markers[On.Id];
  if (!Own.Behind &&
      cu::EventCreate(&Own.Behind, cu::EventWithoutTiming) != cu::Success)
    return false;
  if (!Store.uploadOn(Handle, Moves) ||
      cu::EventRecord(Own.Behind, Handle) != cu::Success) {
    cu::StreamSynchronize(Handle);
    return false;
  }
  Own.Pending = AnyPending = true;
  if (Global)
    GlobalOn = On;
  return true;
}

void QueuedUploads::finish() {
  // A host function cannot call the driver, and is behind its own stream's.
  if (InHostFunction || !std::exchange(AnyPending, false))
    return;
  const cu::PrivateCalls Scope;
  for (auto &[Id, Each] : Markers)
    if (std::exchange(Each.Pending, false))
      cu::EventSynchronize(Each.Behind);
  GlobalOn.reset();
}

void QueuedUploads::forget(std::optional<Stream> Old) {
  finish();
  std::erase_if(Markers, [&](const auto &Entry) {
    const bool Ends = !Old || Old->Id == Entry.first;
    if (Ends && Entry.second.Behind)
      cu::EventDestroy(Entry.second.Behind);
    return Ends;
  });
}

} // namespace umguard
