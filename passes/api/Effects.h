// The effects that descriptions state as data. Handlers use them too.

#ifndef UMGUARD_PASSES_API_EFFECTS_H
#define UMGUARD_PASSES_API_EFFECTS_H

#include "passes/api/Call.h"

namespace umguard::api {

/// Carries out all of a description that has no handler.
void applyDescription(Call &C);

// Effects.cpp

/// What the key `may-change` lists.
void changeOutputs(Call &C);
/// The CPU's reads and writes that the `cpu-` keys list.
void accessFromCpu(Call &C);
/// The same question about the same bytes has the same answer.
Value stableAnswer(Call &C, Range Bounds = {});

// Allocations.cpp

/// Makes what the description allocates, hands it to the caller, and returns
/// it.
Value allocate(Call &C, libraries::Resource Kind);
inline Value allocate(Call &C) { return allocate(C, C.Described.Allocates); }
/// Frees the argument in `Role::Freed`.
void deallocate(Call &C);
/// Frees managed memory because its context or its device is reset.
void destroyWithContext(Call &C, ObjectId Memory);

// Contexts.cpp

Value currentContext(Call &C);
/// Null stands for the current context. The result is -1 if it is not known.
int deviceOfContext(Call &C, const Value &Context);
/// Notes that `Memory` ends with the current context.
void addToCurrentContext(Call &C, const Value &Memory);

// Failures.cpp

/// Adds an outcome in which the call fails, if the program recovers from that
/// or cleans up after it.
void alsoFailIfHandled(Call &C);
/// The call frees managed memory. If it does so to recover from a failure, the
/// path is kept apart from then on, so that a later use is surely a fault.
void noteFreeInRecovery(Call &C);

// GraphNodes.cpp

/// Null if the program got the graph from outside.
Graph *findGraph(Call &C, const Value &Handle);
/// What stands for such a graph.
GpuWork unknownGraphWork(Call &C);
/// The nodes of `Within` that an array of `Count` handles names.
std::vector<unsigned> nodesNamed(Call &C, const Graph &Within,
                                 const Value &Array, const Value &Count);

// Groups.cpp

/// Keeps the call's work for the end of its library's group, if one is open.
bool holdForGroup(Call &C, const GpuWork &What);

// Handles.cpp

/// The object that stands for the described function's library as a whole.
Value libraryState(const Call &C);
/// The stream that `Object` has been given.
Value boundStream(Call &C, const Value &Object);
void bindStream(Call &C, const Value &Object, const Value &Stream);
/// The pointers that `Object` has been given to keep.
llvm::SmallVector<Value> keptPointers(Call &C, const Value &Object);
void keepPointer(Call &C, const Value &Object, const Value &Pointer);
/// Where the scalars of a call on `Handle` are, as `cublasSetPointerMode` says.
enum class PointerMode : std::uint8_t {
  Host,
  Device,
  /// The handle does all its work on the CPU.
  HostOnly,
  Unknown
};
PointerMode pointerMode(Call &C, const Value &Handle);

// Launches.cpp

/// The `dim3` at an offset in a struct.
Contents dimensionsAt(Call &C, const Value &Struct, std::int64_t Offset);

// LibraryWork.cpp

/// Queues the GPU work of a library, and waits as the description says.
void launchLibraryWork(Call &C);

// Pools.cpp

bool isManagedPool(Call &C, const Value &Pool);
Value newManagedPool(Call &C);

// Streams.cpp

/// Waits as the keys `syncs` and `syncs-when` say.
void wait(Call &C);
void recordEvent(Call &C, State &S, const Value &Event, const StreamSet &On);
/// Makes the stream, not the CPU, wait for the event.
void waitForEventOnStream(Call &C, State &S, const Value &Event,
                          const StreamSet &On);
void destroyStream(Call &C, const Value &Handle);
void destroyEvent(Call &C, const Value &Handle);
/// Ends the call by queueing a host function on its stream.
void queueHostFunction(Call &C, llvm::ArrayRef<Value> Arguments);
GpuWork describeHostFunction(Call &C, const Value &Function,
                             llvm::ArrayRef<Value> Arguments);

// Threads.cpp

/// Does what the key `threads` says.
void affectThreads(Call &C);

// Transfers.cpp

struct Copy {
  Value To = {};
  /// Undefined for a memset.
  Value From = {};
  /// Undefined if it is not known.
  Value Bytes = {};
  CopyDirection Direction = CopyDirection::Default;
};
/// The copy that the call's arguments ask for.
Copy copyFromArguments(Call &C);
/// The copy that a `cudaMemcpy3DParms` asks for.
Copy copyFromParameters(Call &C, const Value &Parameters);
/// Likewise for a `CUDA_MEMCPY3D`.
Copy copyFromDriverParameters3D(Call &C);
GpuWork describeTransfer(Call &C, const Copy &What);
/// Queues the copy on the call's stream, and waits if CUDA would.
void transfer(Call &C, const Copy &What);

} // namespace umguard::api

#endif
