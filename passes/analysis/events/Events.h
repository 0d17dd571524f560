// What the interpreter announces to its observers.

#ifndef UMGUARD_PASSES_ANALYSIS_EVENTS_EVENTS_H
#define UMGUARD_PASSES_ANALYSIS_EVENTS_EVENTS_H

#include "passes/analysis/domain/Lifetime.h"
#include "passes/analysis/events/GpuWork.h"
#include "passes/analysis/events/Streams.h"

namespace umguard {

/// The CPU reads or writes one object that the GPU can reach too. An access
/// through a pointer with two targets makes two of these.
struct ObjectAccess {
  /// Counts the accesses of one analysis, from 1.
  std::uint64_t Serial = 0;
  ObjectId Object = 0;
  ContextId At = 0;
  /// The pointer in the IR, for its name. It may be null.
  const llvm::Value *Operand = nullptr;
  bool Reads = false;
  bool Writes = false;
  /// Atomic or volatile.
  bool Atomic = false;
  /// Where it may begin, as a range and as a value.
  Range Start;
  Value Offset;
  std::optional<std::int64_t> Size;
  /// No other path has it elsewhere in the object.
  bool OnePlace = true;
  /// That it touches this object, or one of the same kind and attachment.
  Confidence Happens;
  /// "May" if the object is one of several that are not told apart.
  Confidence Identity;
  Attachment Attached;
  /// The interpreter has lost the pointer, and only the first tier says that it
  /// is managed. `Object` then stands for any allocation.
  bool Unlocated = false;

  /// All the bytes that it may touch.
  Range bytes() const {
    return Range(Start.low(), Start.high()) +
           Range(0, Size ? *Size - 1 : Range::Max);
  }
};

/// An access by one thread or host function, and work that another has queued.
struct ConcurrentAccess {
  const ObjectAccess &Access;
  WorkTag Work;
  HandleId Stream;
  /// That no lock, signal or barrier orders the two.
  Confidence Unordered;
  /// Why that is in doubt, if it is.
  enum Doubt : std::uint8_t { Signals, MayBeJoined, MayShareThread };
  Doubt Why = Signals;
};

/// The CPU looks up an object's table of virtual functions.
struct TableLookup {
  Value Object;
  Value Table;
  /// The pointer to the object in the IR, for its name.
  const llvm::Value *Operand;
};

/// Work is queued on a stream.
struct Submission {
  const GpuWork &What;
  const StreamSet &On;
  /// It is recorded into a graph, and does not run now.
  bool Captured;
  /// Its name in `State::gpu`. Absent unless it stays pending, and takes
  /// ownership.
  std::optional<WorkTag> Tag;
};

/// A call that waits for GPU work.
struct WaitCall {
  enum Purpose : std::uint8_t {
    /// As `cudaStreamSynchronize`.
    Explicit,
    /// As `cudaMemcpy`, which is called for another reason.
    SideEffect,
    /// As `cudaStreamQuery`, on the path where it returns success.
    Query,
  };
  std::string Name;
  Purpose Is = SideEffect;
};

struct Wait {
  const WaitCall &Call;
  /// It waits for one of these, or else for an event.
  const StreamSet *Stream = nullptr;
  std::optional<int> Device = {};
  llvm::SmallVector<WorkTag, 4> Completed = {};
};

/// A call is about to free what `Pointer` leads to.
struct Release {
  std::string Call;
  Value Pointer;
  /// The kind of memory that the function is for. `Managed` stands for all that
  /// `cudaFree` takes.
  MemoryKind Expects;
};

/// A call of `cudaStreamAttachMemAsync`.
struct AttachCall {
  std::string Call;
  Value Pointer;
  Value Length;
  llvm::ArrayRef<DeviceUse> Uses;
  const StreamSet &On;
  AttachKind Kind;
  /// Its arguments, and why the driver refuses them, if it does.
  AttachRequest Request;
  std::optional<std::string_view> Error;
};

/// A prefetch, advice or a discard.
struct HintCall {
  std::string Call;
  HintKind Kind;
  bool TargetsHost;
  llvm::ArrayRef<DeviceUse> Uses;
  /// Null for advice.
  const StreamSet *On;
  /// The platform refuses every hint of this kind.
  bool Unsupported;
};

/// A CUDA call returns an error, which also becomes the thread's last error.
struct Failure {
  enum Cause : std::uint8_t {
    /// The platform has no such hint.
    UnsupportedHint,
    /// A hint is given a null pointer, no bytes, or memory that is not managed.
    NullHint,
    EmptyHint,
    UnmanagedHint,
    /// Its size is 0 for some inputs, though the allocation is not empty.
    SometimesEmptyHint,
    /// A batch of hints is given the legacy stream.
    LegacyStreamHint,
  };
  std::string Call = {};
  Cause Why;
  /// The memory that the call was given, if that is the cause.
  ObjectId Object = 0;
  /// The program looks at the status.
  bool ResultIsUsed = false;
};

enum class EntryKind : std::uint8_t {
  /// The initialisers and `main`, a test, or a function that a library exports.
  Direct,
  /// Code out of view calls it, and may first have tested what it needs.
  Callback,
};

enum class ExitKind : std::uint8_t {
  /// An abort, an uncaught exception, or a status other than 0.
  Failure,
  Success,
  /// An entry point of a library returns to its caller.
  Return,
};

} // namespace umguard

#endif
