// What the hooks ask of the runtime, free of any one entry point's signature.
// Each is called without the runtime's lock. A `Forward` makes the program's
// own call to the driver.

#ifndef UMGUARD_RUNTIME_CORE_OPERATIONS_H
#define UMGUARD_RUNTIME_CORE_OPERATIONS_H

#include "runtime/core/Runtime.h"

namespace umguard {

using Forward = FunctionRef<cu::Result()>;

// Allocate.cpp

cu::Result allocateManaged(Runtime &R, std::size_t Bytes, unsigned Flags,
                           Address &Out);
/// `cuMemFree` of any pointer, or with a stream `cuMemFreeAsync`.
cu::Result freeMemory(Runtime &R, Address Pointer,
                      std::optional<StreamArgument> Async, Forward Free);
/// Reports it, and returns true, if `Function` is given managed memory to free.
bool rejectForeignFree(Runtime &R, Address Pointer, const char *Function);
/// Frees the managed memory of a context that is about to end.
void endContext(Runtime &R, cu::Context Owner);
/// The driver shuts down ahead of the static destructors, which may still read
/// managed memory. Brings back what can be had cheaply.
void fetchBeforeExit(Runtime &R);

// Devices.cpp

/// What the driver knows of a pointer that is not the runtime's. `Managed` then
/// means a `__managed__` variable.
MemoryKind foreignMemoryKind(Address Pointer);
/// "stack", "heap" or "pageable host" for ordinary host memory, else null.
const char *pageableKind(Address Pointer);
/// `cuMemAlloc`, within the emulated size of the device. `Allocate` sets `Out`.
cu::Result allocateOnDevice(Runtime &R, std::size_t Bytes, const Address &Out,
                            Forward Allocate);

// These need the lock.

/// Notes that the program uses a device, and checks that it is everyone's peer.
void useDevice(Runtime &R, int Device, Origin By);
/// Checks that every device in use can reach a new allocation.
void checkPeers(Runtime &R, const Allocation &New);
/// The bytes left on the emulated device.
std::uint64_t roomOn(Runtime &R, int Device);
/// Reports it, and returns true, if the allocation cannot fit.
bool oversubscribes(Runtime &R, std::uint64_t Bytes, int Device, Origin By);

// Order.cpp

/// Each stands for the query too: only success proves anything.
cu::Result awaitStream(Runtime &R, StreamArgument On, Forward Wait);
cu::Result awaitDevice(Runtime &R, int Device, Forward Wait);
cu::Result awaitEvent(Runtime &R, cu::Event Event, Forward Wait);
/// A crashed kernel ends all work on its device, though no wait succeeds again.
void abandonWork(Runtime &R);
/// Work that owns nothing, but orders its stream as any work does.
cu::Result enqueuePassive(Runtime &R, StreamArgument On, Forward Enqueue);
/// Orders a stream on the device as a call that the runtime swallowed would.
void orderLikeWork(Runtime &R, StreamArgument On);
cu::Result attach(Runtime &R, StreamArgument On, Address Pointer,
                  std::size_t Length, unsigned Flags, Forward Attach);
cu::Result destroyStream(Runtime &R, cu::StreamHandle Handle, Forward Destroy);
bool isCapturing(Runtime &R, StreamArgument On);

// Submit.cpp

/// Work that makes the GPU active.
struct Submission {
  StreamArgument On;
  /// One of these names the work.
  const Kernel *Code = nullptr;
  const char *What = nullptr;
  /// It runs kernels, which may touch more than `Touches`.
  bool RunsKernels = false;
  std::span<const Passed> Words = {};
  std::span<const Touch> Touches = {};
  /// Receives the site's tag, under the lock and before the work can start.
  WorkTag *SiteOut = nullptr;
};

cu::Result submit(Runtime &R, const Submission &Work, Forward Launch);

// Arguments.cpp

/// Checks the managed pointers of work that is about to start. Returns the
/// words that are faulty only if the work uses them. Needs the lock.
std::vector<Passed> checkManagedArguments(Runtime &R, const Site &Next);
/// Reports those words once the work has started: as errors where it is seen to
/// write through them. Needs the lock.
void reportDoubtfulArguments(Runtime &R, const Site &Started,
                             std::span<const Passed> Words);
/// The live allocations that the words lead to, through pointers stored in
/// managed memory too. Needs the lock.
std::vector<Allocation *> reachableFrom(Runtime &R,
                                        std::span<const Passed> Words);
/// Warns of host memory among the arguments of a site's first launch.
void warnOfPageableArguments(Runtime &R, WorkTag Tag);
/// Blames an illegal address on the pending launches that can explain it.
void explainGpuFault(Runtime &R);

// Transfer.cpp

struct Operand {
  /// Which side the call says that the memory is on.
  enum class Side : std::uint8_t { Host, Device, Either };

  Address At = 0;
  std::uint64_t Bytes = 0;
  Side Declared = Side::Either;
  bool Write = false;
  /// Every one of the bytes is used.
  bool Dense = true;
  /// Set by `transfer`, which then also makes `At` fit for the driver.
  bool Managed = false;
};

struct Transfer {
  StreamArgument On;
  bool Async = false;
  /// A memset has one. A copy has pairs: a destination, then its source.
  std::span<Operand> Operands;
};

cu::Result transfer(Runtime &R, const Transfer &Work, Forward Start);
/// Only sets `Managed` and `At`, for work that runs later.
void translate(Runtime &R, Operand &O);

// Access.cpp

struct HostAccess {
  /// At least these bytes.
  Range Bytes;
  bool Write = false;
  /// The library function that makes it, or null for a fault.
  const char *By = nullptr;
  /// An atomic instruction, which cannot race.
  bool Atomic = false;
};

enum class FaultVerdict : std::uint8_t {
  /// The program has crashed by itself.
  Foreign,
  Opened,
  /// The access broke a rule. `shutAgain` should follow the one instruction.
  OpenedOnce,
};

FaultVerdict handleFault(Runtime &R, const HostAccess &Fault);
void shutAgain(Runtime &R, Address At);
/// Checks an access that a library function makes, and keeps its pages open
/// until `letGo`. Returns them; they are empty if the memory is not managed.
Range holdOpen(Runtime &R, const HostAccess &Use);
void letGo(Runtime &R, Range Held);

/// Reports it, and returns true, if the access breaks a rule. Needs the lock.
bool breaksRule(Runtime &R, Allocation &A, const HostAccess &Use);
/// Reports it, and returns true, if it reads discarded data. Needs the lock.
bool readsDiscarded(Runtime &R, const Allocation &A, const HostAccess &Use);

// Races.cpp. These need the lock.

/// Remembers what the CPU will need to prove that a kernel wrote to `A`.
void takeSnapshot(Runtime &R, Allocation &A);
/// Whether the bytes differ from the snapshot, or soon come to. False without
/// one.
bool changedSinceSnapshot(Runtime &R, Allocation &A, Range Bytes);
/// The pending work that `Use` is known to race with, or null.
const Work *findRace(Runtime &R, const Ownership &Present, Allocation &A,
                     const HostAccess &Use);

// Hints.cpp

struct Hint {
  const char *Name;
  HintKind Kind;
  /// Advice has no stream.
  std::optional<StreamArgument> On;
  Advice Given = Advice::SetReadMostly;
  bool IsBatch = false;

  struct Target {
    Address At;
    std::size_t Bytes;
    /// A device, or `cu::CpuDevice`.
    int Processor;
  };
  std::vector<Target> Targets = {};
};

cu::Result giveHint(Runtime &R, const Hint &Asked, Forward Give);
/// Reports the last hint that failed, now that the program is giving up.
void blameFailedHint(Runtime &R);

// HostFunctions.cpp

/// Holds back a thread that is far ahead of its host functions, since each
/// costs the model time in the square of their number.
void awaitRoomForHostFunction(Runtime &R, std::unique_lock<RuntimeLock> &Guard);
/// Must precede the driver call that queues a function. Returns its tag.
WorkTag enqueueHostFunction(Runtime &R, StreamArgument On);
/// Runs the body of a host function. `Finish` is called last, with the lock.
void runHostFunction(Runtime &R, WorkTag Tag, FunctionRef<void()> Body,
                     FunctionRef<void()> Finish);

} // namespace umguard

#endif
