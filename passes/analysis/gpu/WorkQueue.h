// Queues GPU work on streams, or records it into graphs.

#ifndef UMGUARD_PASSES_ANALYSIS_GPU_WORKQUEUE_H
#define UMGUARD_PASSES_ANALYSIS_GPU_WORKQUEUE_H

#include "passes/analysis/events/Target.h"
#include "passes/analysis/gpu/Graph.h"
#include "passes/analysis/tables/HandleTables.h"
#include "passes/analysis/threads/Interleavings.h"

#include <map>

namespace umguard {

class WorkQueue {
public:
  /// Without `SharesMemory` there is nothing that both sides can use. Then no
  /// work is kept pending, and so all paths merge.
  WorkQueue(const Target &On, bool SharesMemory, Memory &Mem,
            const CallStack &Stack, const Observers &Audience, WorkTable &Works,
            Interleavings &Pairs, HandleTables &Tables)
      : Machine(On), SharesMemory(SharesMemory), Mem(Mem), Stack(Stack),
        Audience(Audience), Works(Works), Pairs(Pairs), Tables(Tables) {}

  /// Queues work other than a host function, or records it if `On` is being
  /// captured. Work that does not stay pending is complete on return.
  /// Returns the tag of work that does.
  std::optional<WorkTag> submit(State &S, const GpuWork &What,
                                const StreamSet &On, bool StaysPending = true);
  /// Returns the tag under which the caller must run it, unless it is captured.
  std::optional<WorkTag> submitHostFunction(State &S, const GpuWork &What,
                                            const StreamSet &On);
  /// Queues work that takes no ownership, but is ordered like any other.
  static void submitPassive(State &S, const StreamSet &On);

  /// Each graph, or capture in progress, by its handle.
  std::map<HandleId, Graph> &graphs() { return Graphs; }
  /// The graph into which `On` is being captured, or null.
  Graph *captureOf(const State &S, const StreamSet &On);
  bool sharesMemory() const { return SharesMemory; }

private:
  bool capture(const State &S, const GpuWork &What, const StreamSet &On);
  WorkTag tagOf(const GpuWork &What, const StreamSet &On);
  void applyWrites(State &S, const GpuWork &What);
  void dropOldest(State &S) const;

  const Target &Machine;
  const bool SharesMemory;
  Memory &Mem;
  const CallStack &Stack;
  const Observers &Audience;
  WorkTable &Works;
  Interleavings &Pairs;
  HandleTables &Tables;
  std::map<HandleId, Graph> Graphs;
};

} // namespace umguard

#endif
