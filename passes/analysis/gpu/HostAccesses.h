// Announces the CPU's reads and writes of memory that the GPU can reach too.

#ifndef UMGUARD_PASSES_ANALYSIS_GPU_HOSTACCESSES_H
#define UMGUARD_PASSES_ANALYSIS_GPU_HOSTACCESSES_H

#include "passes/analysis/events/Target.h"
#include "passes/analysis/threads/Interleavings.h"
#include "passes/summary/Functions.h"

namespace umguard {

struct HostAccess {
  Value Pointer = {};
  /// Undefined if it is not known.
  Value Size = {};
  bool Reads = true;
  bool Writes = false;
  /// Atomic or volatile.
  bool Atomic = false;
  /// The pointer in the IR, for its name.
  const llvm::Value *Operand = nullptr;
};

class HostAccesses {
public:
  HostAccesses(const Target &On, const Functions &Summaries, Memory &Mem,
               const CallStack &Stack, const Observers &Audience,
               ThreadTable &Threads, Interleavings &Pairs)
      : Machine(On), Summaries(Summaries), Mem(Mem), Stack(Stack),
        Audience(Audience), Threads(Threads), Pairs(Pairs) {}

  /// It does not change the bytes: that is for the caller to do.
  void announce(State &S, const HostAccess &Access);

private:
  void refill(State &S, const ObjectAccess &Access, const Value &Size);
  void announceLocated(State &S, const HostAccess &Access);
  void announceUnlocated(State &S, const HostAccess &Access);
  bool isShared(const State &S, ObjectId Object) const;
  ObjectAccess describe(const State &S, const HostAccess &Access,
                        const Targets &All, const Value &Address);

  const Target &Machine;
  const Functions &Summaries;
  Memory &Mem;
  const CallStack &Stack;
  const Observers &Audience;
  ThreadTable &Threads;
  Interleavings &Pairs;
  std::uint64_t Announced = 0;
};

} // namespace umguard

#endif
