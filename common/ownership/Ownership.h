// CUDA's ordering rules: which work is pending, and who may touch managed
// memory meanwhile. Both checkers drive this one model.
//
// Ownership is logical. Work is pending from the call that queues it until a
// call proves that it is complete. Each piece of work remembers the streams and
// events that *cover* it, meaning that waiting for them waits for it too.
//
// There are no clocks: work queued again under the same tag on the same stream
// replaces its earlier instance. So a state stays small however long the
// program runs, and two states compare equal when they behave alike.

#ifndef UMGUARD_COMMON_OWNERSHIP_OWNERSHIP_H
#define UMGUARD_COMMON_OWNERSHIP_OWNERSHIP_H

#include "common/support/Confidence.h"

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace umguard {

/// Names a stream or an event. The caller picks non-zero values from one space
/// and never reuses one. Each device has its own legacy stream, and each thread
/// its own per-thread stream (a blocking one) on each device.
using HandleId = std::uint64_t;
/// Names a managed allocation.
using MemoryId = std::uint64_t;
/// Names the origin of a piece of work, such as a launch site.
using WorkTag = std::uint64_t;

enum class StreamKind : std::uint8_t { Legacy, Blocking, NonBlocking };

struct Stream {
  HandleId Id = 0;
  StreamKind Kind = StreamKind::Legacy;
  int Device = 0;

  auto operator<=>(const Stream &) const = default;
};

/// The values are those of `cudaMemAttach*`.
enum class AttachKind : std::uint8_t { Global = 1, Host = 2, Single = 4 };

struct Attachment {
  AttachKind Kind = AttachKind::Global;
  /// The owner of `Single` memory.
  HandleId Owner = 0;

  auto operator<=>(const Attachment &) const = default;
};

struct ManagedMemory {
  MemoryId Id = 0;
  /// The flag given at allocation.
  AttachKind Initial = AttachKind::Global;

  auto operator<=>(const ManagedMemory &) const = default;
};

enum class WorkKind : std::uint8_t {
  /// A kernel, or a copy or memset that reaches managed data from the device.
  Active,
  /// Work that is ordered like any other but takes ownership of nothing.
  Passive,
  HostFunction,
  Attach,
};

struct Work {
  Stream On;
  WorkTag Tag = 0;
  WorkKind Kind = WorkKind::Active;
  /// Drops to "may" once the work may have completed unobserved.
  Confidence IsPending;
  /// What an `Attach` changes when it completes.
  ManagedMemory Memory;
  Attachment To;
  /// Both sorted.
  std::vector<Stream> CoveringStreams;
  std::vector<HandleId> CoveringEvents;
  /// The pending host functions that this work is ordered ahead of and behind.
  std::vector<WorkTag> AheadOf;
  std::vector<WorkTag> Behind;

  bool operator==(const Work &) const = default;
};

class Ownership {
public:
  /// A strict model trusts only what CUDA documents. Otherwise an attach on a
  /// drained stream takes effect at once.
  explicit Ownership(bool Strict = false) : Strict(Strict) {}

  /// Queues work. Check `captureOf` first: captured work does not run.
  void enqueue(Stream S, WorkTag Tag, WorkKind Kind = WorkKind::Active);
  void recordEvent(HandleId Event, Stream S);
  void waitEvent(Stream S, HandleId Event);
  void destroyEvent(HandleId Event);
  void attach(Stream S, ManagedMemory Memory, AttachKind Kind);
  /// Memory attached to `S` gets its initial flag back when the work ends.
  void destroyStream(Stream S);
  void release(MemoryId Memory);

  /// Each also stands for the matching query when that returns success.
  void synchronizeStream(Stream S);
  void synchronizeEvent(HandleId Event);
  void synchronizeDevice(int Device);

  /// Makes `Event` stand for what the matching `synchronize` would complete
  /// now, and orders nothing. A wait during which other threads queue more work
  /// completes this event only.
  void markStream(HandleId Event, Stream S);
  void markDevice(HandleId Event, int Device);
  void markEvent(HandleId Event, HandleId Other);

  /// The work that keeps the CPU from `Memory` on a device without concurrent
  /// access, or null. Certain work is preferred.
  const Work *blocker(ManagedMemory Memory) const;
  /// Whether `W` alone would keep the CPU from `Memory`.
  bool blocks(const Work &W, ManagedMemory Memory) const;
  /// The attachment that work queued now sees.
  Attachment attachment(ManagedMemory Memory) const;
  /// Whether work queued on `S` now may touch `Memory` on such a device.
  bool deviceMayAccess(ManagedMemory Memory, Stream S) const;

  /// The state that the body of a pending host function sees: work ahead of it
  /// is complete, and work behind it has not begun.
  Ownership insideHostFunction(WorkTag Function) const;
  /// Completes a host function and the work ahead of it, as a signal from it
  /// proves.
  void completeHostFunction(WorkTag Function);

  /// Stream capture. A capture is named after the stream that began it, and
  /// spreads to streams that wait for an event recorded in it.
  void beginCapture(Stream S) { Captures[S.Id] = S.Id; }
  void endCapture(Stream S);
  std::optional<HandleId> captureOf(HandleId StreamOrEvent) const;
  bool capturing() const { return !Captures.empty(); }

  const std::vector<Work> &pending() const { return Pending; }
  /// Whether waiting for `S` would wait for `W`.
  static bool covers(Stream S, const Work &W);

  /// For static analysis: the chosen work, or all, now only may be pending.
  void doubt(const std::function<bool(const Work &)> &Chosen);
  void doubtAll() {
    doubt([](const Work &) { return true; });
  }
  /// For static analysis: takes the chosen work to be complete.
  void assumeComplete(const std::function<bool(const Work &)> &Chosen);
  /// For static analysis: keeps work that may be complete as `Passive`, so that
  /// it owns nothing but is still ordered, until `takeUp` makes it active
  /// again.
  void setAside(const std::vector<Work> &Chosen);
  void takeUp(const std::function<bool(const Work &)> &Chosen);
  /// For static analysis: the chosen work alone, with no attachment or capture.
  Ownership withOnly(const std::function<bool(const Work &)> &Chosen) const;
  /// For static analysis: whether the two differ at most in the tags of their
  /// active work, so that they let the CPU touch the same memory from now on.
  bool behavesLike(const Ownership &Other) const;
  /// For static analysis: becomes a state that stands for both. Work that only
  /// one holds stays pending, and is certain only if `KeepCertain`.
  void merge(const Ownership &Other, bool KeepCertain);

  bool operator==(const Ownership &) const = default;

private:
  void orderImplicitly(Stream S);
  void add(Work New);
  void queueAttach(Stream S, ManagedMemory Memory, Attachment To);
  void settle(ManagedMemory Memory, Attachment To);
  Attachment settled(ManagedMemory Memory) const;
  template <typename Predicate> void complete(Predicate IsDone);

  struct Override {
    AttachKind Initial;
    Attachment Current;
    bool operator==(const Override &) const = default;
  };

  bool Strict;
  /// Oldest first.
  std::vector<Work> Pending;
  /// Memory whose attachment in effect is not its initial one.
  std::map<MemoryId, Override> Attached;
  std::map<HandleId, HandleId> Captures;
};

} // namespace umguard

#endif
