// Waits, events, attaches and the other calls that only order work.

#ifndef UMGUARD_RUNTIME_CORE_ORDERING_H
#define UMGUARD_RUNTIME_CORE_ORDERING_H

#include "runtime/core/Operation.h"

namespace umguard {

class Ordering : Operation {
public:
  using Operation::Operation;

  /// With `Polls`, the call is the query: only success proves anything.
  cu::Result awaitStream(StreamArgument On, Forward Wait, bool Polls = false);
  cu::Result awaitEvent(cu::Event Event, Forward Wait, bool Polls);
  cu::Result awaitDevice(int Device, Forward Wait);
  /// Ends all work on the device, as a crashed kernel does, though no wait
  /// succeeds again.
  void abandonWork(int Device);

  /// Work that owns no memory, but orders its stream as any work does.
  cu::Result enqueuePassive(StreamArgument On, Forward Enqueue);
  /// A blocking stream and the legacy stream wait for each other at each piece
  /// of work. Makes them do so for a call that never reaches the driver.
  void orderLikeWork(StreamArgument On);

  cu::Result attach(StreamArgument On, Address Pointer, std::size_t Length,
                    unsigned Flags, Forward Attach);

  // These follow a call that succeeded.
  void streamCreated(cu::StreamHandle Handle, unsigned Flags);
  /// In a capture, an `External` record is a node, and orders nothing yet.
  void eventRecorded(cu::Event Event, StreamArgument On, bool External);
  void contextEventRecorded(cu::Event Event, int Device);
  void contextWaitsFor(int Device, cu::Event Event);
  void streamWaitsFor(StreamArgument On, cu::Event Event);
  void captureBegan(StreamArgument On, CaptureMode Mode);
  void captureEnded(StreamArgument On);
  bool isCapturing(StreamArgument On);

  // These precede the call, since another thread can be given the handle as
  // soon as it is free.
  void forget(cu::StreamHandle Handle);
  void forget(cu::Event Handle);

private:
  void openAhead(Range Page);
  cu::Result await(const FinishedWait &IfDone, Forward Wait);
  void complete(const FinishedWait &Wait);
  void workCompleted();
  bool refusesAttach(const Allocation *A, Address Pointer,
                     AttachRequest Request, CallSite By);
};

} // namespace umguard

#endif
