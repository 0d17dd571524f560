// Builds a trace from the interpreter's events.

#ifndef UMGUARD_PASSES_TRACE_TRACERECORDER_H
#define UMGUARD_PASSES_TRACE_TRACERECORDER_H

#include "passes/analysis/events/Observer.h"
#include "passes/trace/Trace.h"

#include <map>
#include <set>

namespace umguard {

class TraceRecorder final : public Observer {
public:
  /// Gives where the loops around an instruction begin, innermost first.
  using LoopFinder =
      std::function<std::vector<Location>(const llvm::Instruction &)>;

  TraceRecorder(const Memory &Mem, const CallStack &Stack, trace::Detail Wanted,
                LoopFinder LoopsAround)
      : Mem(Mem), Stack(Stack), Wanted(Wanted),
        LoopsAround(std::move(LoopsAround)) {}

  /// Notes that a wait for the work `Tag` would make `Access` correct.
  void noteConflict(const ObjectAccess &Access, WorkTag Tag,
                    bool AcrossThreads);
  /// Completes the trace, once the program has been run.
  trace::Trace &finish();

  bool needsAllFootprints() const override { return Wanted.AllFootprints; }
  bool needsEveryAccess() const override { return Wanted.EveryAccess; }
  void onHostAccess(ObservedPath Path, const ObjectAccess &Access,
                    const Targets &All) override;
  void onSubmission(ObservedPath Path, const Submission &Work) override;
  void onWait(ObservedPath Path, const Wait &Done) override;
  void onAllocation(ObservedPath Path, const std::string &Call,
                    ObjectId Object) override;
  void onRelease(ObservedPath Path, const Release &Freed) override;
  void onAttach(ObservedPath Path, const AttachCall &Attach) override;
  void onHint(ObservedPath Path, const HintCall &Hint) override;
  void onStreamDestruction(ObservedPath Path, const std::string &Call,
                           const StreamSet &On) override;
  void onEntry(ObservedPath Path, EntryKind) override { onLoopSummary(Path); }
  void onLoopSummary(ObservedPath Path) override;
  void onJoin(ObservedPath Path, const State &Other, bool ClosesLoop) override;

private:
  /// Each adds an event after the path's last one. The result is valid until
  /// the next, and null if the trace is full.
  trace::Event *append(ObservedPath Path);
  trace::Event *add(ObservedPath Path, trace::EventKind Kind,
                    const std::string &Name,
                    llvm::ArrayRef<DeviceUse> Uses = {},
                    const StreamSet *On = nullptr);
  std::shared_ptr<const trace::CallChain> chain(const UserFrame &Innermost);
  trace::SiteIndex site(ContextId At);
  trace::AllocationIndex allocation(ObjectId Object);
  trace::StreamIndex stream(const StreamSet &On);

  const Memory &Mem;
  const CallStack &Stack;
  const trace::Detail Wanted;
  const LoopFinder LoopsAround;
  trace::Trace Result;
  bool Finished = false;
  llvm::DenseMap<ContextId, trace::SiteIndex> Sites;
  llvm::DenseMap<const llvm::Instruction *, std::shared_ptr<const trace::Frame>>
      Frames;
  llvm::DenseMap<const llvm::Function *, std::string> Names;
  llvm::DenseMap<ContextId, std::shared_ptr<const trace::CallChain>> Callers;
  std::map<ObjectId, trace::AllocationIndex> Allocations;
  std::map<std::pair<HandleId, bool>, trace::StreamIndex> Streams;
  /// By `ObjectAccess::Serial`.
  llvm::DenseMap<std::uint64_t, trace::EventIndex> Accesses;
  std::multimap<WorkTag, trace::EventIndex> Launches;
  std::set<std::pair<trace::EventIndex, WorkTag>> Conflicts;
};

} // namespace umguard

#endif
