// Builds the trace, when one is wanted.

#ifndef UMGUARD_PASSES_ANALYSIS_TRACERECORDER_H
#define UMGUARD_PASSES_ANALYSIS_TRACERECORDER_H

#include "passes/analysis/State.h"
#include "passes/analysis/Trace.h"

#include <map>
#include <set>

namespace umguard {

struct DeviceUse;
struct Machine;
struct StreamSet;

/// Every member does nothing unless `enabled()`.
class TraceRecorder {
public:
  explicit TraceRecorder(Machine &M) : M(M) {}

  bool enabled() const;
  /// Adds an event at the current instruction, after the last one of `S`. The
  /// result is null if there is no trace, and valid until the next event.
  trace::Event *add(State &S, trace::EventKind Kind, const std::string &Name,
                    llvm::ArrayRef<DeviceUse> Uses = {},
                    const StreamSet *On = nullptr);
  void join(State &Into, const State &Other, bool ClosesLoop);
  /// Adds the event that later iterations come back to, or that an entry point
  /// starts from.
  void beginLoop(State &S);

  void noteLaunch(WorkTag Tag, trace::EventIndex Launch);
  void noteConflict(trace::EventIndex Access, WorkTag Tag, bool AcrossThreads);
  void markIncomplete() { Result.Complete = false; }

  trace::Trace take();

private:
  trace::Event &append(State &S);
  trace::SiteIndex site(ContextId At);
  trace::AllocationIndex allocation(ObjectId Object);
  trace::StreamIndex stream(const StreamSet &On);

  Machine &M;
  trace::Trace Result;
  llvm::DenseMap<ContextId, trace::SiteIndex> Sites;
  llvm::DenseMap<ObjectId, trace::AllocationIndex> Allocations;
  std::map<std::pair<HandleId, bool>, trace::StreamIndex> Streams;
  std::multimap<WorkTag, trace::EventIndex> Launches;
  std::set<std::pair<trace::EventIndex, WorkTag>> Conflicts;
};

} // namespace umguard

#endif
