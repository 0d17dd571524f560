// Streams, queued work and waits, between the table of effects and the model.

#ifndef UMGUARD_PASSES_ANALYSIS_GPU_H
#define UMGUARD_PASSES_ANALYSIS_GPU_H

#include "passes/analysis/Memory.h"
#include "passes/analysis/Trace.h"

#include <map>

namespace llvm {
class Function;
} // namespace llvm

namespace umguard {

struct Machine;
class Program;

/// The streams that a handle may name.
struct StreamSet {
  llvm::SmallVector<Stream, 2> Streams;
  /// It stands for several, or for one that the program got from outside.
  bool Vague = false;

  bool exact() const { return !Vague && Streams.size() == 1; }
};

/// `PerThread` says what stream 0 is.
StreamSet resolveStream(Machine &M, const State &S, const Value &Handle,
                        bool PerThread);
/// Like streams, events from outside are named by their symbol.
llvm::SmallVector<HandleId, 2> resolveEvent(const Machine &M, const State &S,
                                            const Value &Handle);
bool isPerThread(const Stream &S);
/// Whether the analysis does not know where the handle came from.
bool isForeign(HandleId Id);
/// 0 for a stream that the program did not create.
ObjectId objectOf(const Stream &S);
/// As in "the default stream" or "stream 'copy'".
std::string describeStream(Machine &M, HandleId Id);

/// All devices whose number is not known count as one, with the number -1.
int deviceNumber(const State &S, const Value &Device);
int currentDevice(Machine &M, const State &S);

/// What GPU work does to one object.
struct DeviceUse {
  ObjectId Object = 0;
  bool Reads = true;
  bool Writes = true;
  /// It does dereference the pointer. Otherwise it merely could.
  bool Certain = false;
  /// It depends on what the memory held before.
  bool ReadsFirst = false;
  /// The pointer may also lead elsewhere, and, if `Vague`, to which on which
  /// path is not known.
  bool Ambiguous = false;
  bool Vague = false;
  std::optional<std::int64_t> Offset = {};
  std::optional<std::int64_t> Begin = {};
  std::optional<std::int64_t> End = {};
  std::shared_ptr<const PointerUse> Through = {};
};

struct GpuWork {
  enum Kind : std::uint8_t { Kernel, Library, Transfer, HostFunction };

  Kind Is = Kernel;
  std::string Name = {};
  std::vector<DeviceUse> Uses = {};
  /// It touches nothing but `Uses`, and, if `Exact`, all of them.
  bool Bounded = true;
  bool Exact = false;
  bool PollsHost = false;
  /// It may be complete when its call returns.
  bool MayBlock = false;
  /// What a host function calls.
  Value Function = {};
  llvm::SmallVector<Value, 3> Arguments = {};
};

struct WorkRecord {
  GpuWork What;
  ContextId At = 0;
  ThreadId Thread = 0;
  bool VagueStream = false;
};

/// Gives each kind of work from each place one tag, so that states converge.
class WorkTable {
public:
  WorkTag intern(ContextId CallPath, WorkRecord Record);
  const WorkRecord &operator[](WorkTag Tag) const { return Records[Tag]; }
  /// The nodes of a graph, or of a capture in progress, by its handle.
  std::map<HandleId, std::vector<GpuWork>> Graphs;

private:
  /// Tag 0 is work that only passes ordering on.
  std::deque<WorkRecord> Records{1};
  llvm::DenseMap<std::uint64_t, WorkTag> Tags;
};

/// Computes each kernel's footprint when it is first asked for.
class FootprintCache {
public:
  explicit FootprintCache(Program &Input) : Input(Input) {}
  /// Null if the kernel has no device code.
  std::shared_ptr<const Footprint> find(const llvm::Function &Stub);

private:
  Program &Input;
  std::map<const llvm::Function *, std::shared_ptr<const Footprint>> Known;
};

/// Adds a use for each object that `Pointer` may lead to.
void addUses(Machine &M, const State &S, const Value &Pointer,
             DeviceUse Pattern, std::vector<DeviceUse> &Into);
/// Adds a possible use for whatever else `Roots` lead to.
void addReachable(Machine &M, const State &S, llvm::ArrayRef<Value> Roots,
                  std::vector<DeviceUse> &Into);

struct KernelLaunch {
  Value Kernel;
  /// The array of the addresses of the arguments.
  Value Arguments;
  /// Three 32-bit numbers each.
  Contents Grid, Block;
};
/// There is no stream yet for the node of a graph.
GpuWork describeKernel(Machine &M, const State &S, const KernelLaunch &Launch,
                       const std::optional<StreamSet> &On);

/// Queues work other than a host function, or records it if `On` is capturing.
/// Work that does not stay pending is only checked.
void submit(Machine &M, State &S, const GpuWork &What, const StreamSet &On,
            bool StaysPending = true);
/// Queues and runs a host function, or records it.
Outcomes submitHostFunction(Machine &M, State S, const GpuWork &What,
                            const StreamSet &On);
/// Queues work that takes no ownership, but is ordered like any other.
void submitPassive(State &S, const StreamSet &On);

/// `Call` is for notes and the trace. A query is not `Blocking`.
void waitForStream(Machine &M, State &S, const StreamSet &On,
                   const std::string &Call, bool Blocking = true);
void waitForEvent(Machine &M, State &S, const Value &Event,
                  const std::string &Call, bool Blocking = true);
void waitForDevice(Machine &M, State &S, int Device, const std::string &Call);
/// Notes that the current call does not wait, though it may look as if it did.
void noteNoWait(Machine &M, State &S, const std::string &Reason);
/// The current call may wait for anything, so nothing is surely pending.
void doubtPending(Machine &M, State &S, const std::string &Call);

} // namespace umguard

#endif
