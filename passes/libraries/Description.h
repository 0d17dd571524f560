// What a call of a library function does, as plain data.
//
// A description is one entry of the `libraries` key of .umguard.yaml, or of a
// file in builtin/. docs/libraries.md gives the meaning of each key. Nothing
// here knows how an analysis carries the effects out.

#ifndef UMGUARD_PASSES_LIBRARIES_DESCRIPTION_H
#define UMGUARD_PASSES_LIBRARIES_DESCRIPTION_H

#include "common/ownership/Calls.h"

#include "llvm/Support/SMLoc.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace umguard::libraries {

/// Picks arguments of a call, as they are written in the source. They count
/// from 0, and `this` is the first. `BoundCall` finds them in the IR.
struct Argument {
  enum Kind : std::uint8_t {
    /// `2`: the argument at `Position`.
    At,
    /// `2..`: the pointers from `Position` on. `all` is `0..`.
    From,
    /// `last`.
    Last,
    /// `result`: what the call returns.
    Result,
    /// `library`: no argument, but the one state that the whole library has.
    Library,
    /// `alpha`: the parameters of that name.
    Named,
    /// `(cudaStream_t)`: the parameters of that type.
    Typed,
  };

  Kind Is = At;
  unsigned Position = 0;
  std::string Text = {};
  /// Where it is written, in the text that was parsed.
  llvm::SMLoc Loc = {};

  bool operator==(const Argument &Other) const {
    return Is == Other.Is && Position == Other.Position && Text == Other.Text;
  }
};
using Arguments = std::vector<Argument>;

/// The part that one argument plays in a call.
enum class Role : std::uint8_t {
#define UMGUARD_ROLE(Name, Key, Type) Name,
#include "passes/libraries/Roles.def"
};

/// Names code in passes/api that carries out an effect which data cannot say.
enum class Handler : std::uint8_t {
  None,
#define UMGUARD_HANDLER(Name, Key) Name,
#include "passes/libraries/Handlers.def"
};

/// What a call allocates or frees.
enum class Resource : std::uint8_t {
  None,
  Managed,
  Device,
  /// Device or managed memory, as the pool that it comes from was created.
  Pooled,
  /// A handle of a pool whose memory is managed.
  ManagedPool,
  Pinned,
  /// Ordinary memory of the CPU.
  Host,
  Stream,
  Event,
  /// An opaque object, which may keep a stream and pointers.
  Handle,
};

/// What the CPU waits for before a call returns.
enum class Wait : std::uint8_t { None, Stream, Event, Device };

/// When a call does wait.
enum class Certainty : std::uint8_t {
  Always,
  /// In practice, though no manual promises it. `--strict` distrusts this.
  ByCustom,
  /// If it returns success, as a query does.
  OnSuccess,
  /// If the stream that it is given is 0.
  OnDefaultStream,
  /// It depends on the arguments, or is not documented.
  Sometimes,
};

/// What a call says about how managed memory will be used.
enum class Hint : std::uint8_t {
  None,
  Prefetch,
  Advise,
  Discard,
  DiscardAndPrefetch,
  Attach,
};

/// When a function that a call is given runs.
enum class CallbackTime : std::uint8_t {
  /// Any number of times after the call, as an event handler does.
  Later,
  /// Like `Later`, and also as each launch of a kernel returns, as a profiler's
  /// does.
  Launches,
  /// Like `Later`, on whichever of its threads the library likes.
  AnyThread,
  /// Like `Later`, in the middle of whatever the program does, as a signal's
  /// handler does.
  Interrupt,
  /// Before the call returns.
  Now,
  /// On a new thread.
  Thread,
  /// When a stream gets to it.
  Stream,
  /// When the program ends.
  Exit,
  /// When the calling thread does.
  ThreadExit,
};

/// What a call does to the threads of the CPU.
enum class ThreadEffect : std::uint8_t {
  None,
  Starts,
  Joins,
  /// For a signal from another thread.
  Waits,
  Signals,
  Locks,
  Unlocks,
  Sleeps,
};

/// What is known of a result that is no argument and no new allocation.
enum class Returned : std::uint8_t {
  Unknown,
  Zero,
  NonZero,
  /// The stream that the description names. A status, if there is one, is 0.
  Stream,
};

/// With a handler, the data says the most that the call may do, except that a
/// wait with `Certainty::Always` is sure to happen.
struct Description {
  // Which functions it describes.

  /// Globs over the qualified name, as `canonicalName` spells it.
  std::vector<std::string> Functions = {};
  /// A glob over the whole demangled name, which chooses among overloads.
  std::string Signature = {};
  /// Parameters that the function must have, which also choose among overloads.
  Arguments WithParameters = {};
  /// It leaves alone C++ functions of a matching name.
  bool CLinkage = false;
  /// The library's name, for people.
  std::string Library = {};
  /// A group has no functions of its own. Its entries inherit its other keys.
  std::vector<Description> Entries = {};
  /// A built-in entry applies even to a function that has a body. The user's
  /// entries always do.
  bool ReplacesBody = false;
  /// A built-in entry leaves alone the user's functions of a matching name.
  bool SystemOnly = false;
  /// It applies only to a container that gets its memory from the standard
  /// `operator new`, through `std::allocator`.
  bool DefaultAllocatorOnly = false;

  // What they do.

  std::map<Role, Argument> Roles = {};
  Handler HandledBy = Handler::None;

  /// The call belongs to a GPU library, even if no other key shows that.
  bool BelongsToGpu = false;
  Resource Allocates = Resource::None;
  /// What `Role::Freed` is. Managed memory stands for device memory too.
  Resource Frees = Resource::Managed;
  /// It queues GPU work: a kernel, a copy or a memset.
  bool Launches = false;
  Wait Syncs = Wait::None;
  Certainty SyncsWhen = Certainty::Always;
  /// `Role::Stream` points to a struct, which has the stream at this offset.
  std::optional<unsigned> StreamOffset = {};
  /// Stream 0 is the legacy stream, however the caller was compiled.
  bool LegacyStream = false;
  CopyDirection Direction = CopyDirection::Default;
  Hint Hints = Hint::None;

  /// What the CPU surely dereferences. It reads what it "uses", and writes that
  /// too unless the parameter points to const.
  Arguments CpuReads = {}, CpuWrites = {}, CpuUses = {};
  /// The CPU reads all the memory that these lead to, as it does with an image.
  Arguments CpuReaches = {};
  /// Given device memory, it leaves to the GPU what the CPU would have done.
  bool AcceptsDeviceMemory = false;
  /// As with the CPU, for the work that it launches.
  Arguments GpuReads = {}, GpuWrites = {}, GpuUses = {};
  /// The work may touch what these point to, or all that these lead to.
  Arguments GpuMayUse = {}, GpuMayReach = {};
  /// Scalars that the CPU or the GPU touches, as the handle's pointer mode
  /// says.
  Arguments ScalarReads = {}, ScalarWrites = {};
  /// Where these point to ordinary memory, the call may store results there.
  Arguments MayChange = {};

  /// The pointers that outlive the call. If this is not given, the call may
  /// keep every argument, change what they point to, and call any function in
  /// them.
  std::optional<Arguments> Keeps = {};
  /// The objects that hold them. If there is none, the library does.
  Arguments KeptBy = {};

  CallbackTime CallbackRuns = CallbackTime::Later;
  /// It may run the callbacks that have been registered, as an event loop does.
  bool RunsCallbacks = false;
  ThreadEffect Threads = ThreadEffect::None;
  Returned Returns = Returned::Unknown;
  /// The bytes that the call stores, or copies if no argument gives their
  /// number.
  std::optional<unsigned> ValueSize = {};
  /// `Role::Allocated` or `Role::Output` is a struct, which gets the result
  /// here.
  unsigned OutputOffset = 0;
  /// The offsets of pointers in `this` that are taken to be null after the
  /// call, so that an inline destructor finds nothing of the library's to
  /// release.
  std::vector<unsigned> NullMembers = {};
  /// It may throw for another reason than a lack of memory.
  bool Throws = false;
  /// The status with which a correct call may fail on some machine.
  std::optional<unsigned> FailsWith = {};
  /// It reports the error that an earlier CUDA call left unread.
  bool ReadsLastError = false;

  /// Where it and its key `allocates` are written, in the text that was parsed.
  llvm::SMLoc Loc = {}, AllocatesLoc = {};

  bool has(Role R) const { return Roles.contains(R); }
  /// Whether a program that calls it has anything to do with a GPU.
  bool usesGpu() const;
  bool mayAllocateManaged() const {
    return Allocates == Resource::Managed || Allocates == Resource::Pooled;
  }
  /// Whether its GPU work is a copy or a memset.
  bool transfers() const;
  /// Whether it lists the arguments that its GPU work touches. If not, the work
  /// may touch all that they lead to, and all that the library has kept.
  bool listsGpuOperands() const;
  /// Whether waiting is all that it is for, as with `cudaStreamSynchronize`.
  bool onlyWaits() const;
};

} // namespace umguard::libraries

#endif
