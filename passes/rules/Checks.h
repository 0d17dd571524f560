// The rules. Each has a file of its own name.

#ifndef UMGUARD_PASSES_RULES_CHECKS_H
#define UMGUARD_PASSES_RULES_CHECKS_H

#include "passes/analysis/Gpu.h"
#include "passes/analysis/HostAccess.h"

namespace umguard {

class FindingLog;

// The CPU touches memory.
void checkOwnership(Machine &M, const State &S, const Touch &T,
                    const Targets &All);
void checkRace(Machine &M, const State &S, const Touch &T);
/// Returns whether it reported.
bool checkUseAfterFree(Machine &M, const State &S, const Targets &All,
                       const Touch &T);
void checkUseAfterDiscard(Machine &M, State &S, const Touch &T);
/// The work runs on `Stream` while another thread, or a host function, touches.
void checkConcurrent(Machine &M, const Touch &T, WorkTag Tag, HandleId Stream);
void checkConcurrentOwnership(Machine &M, const Touch &T, WorkTag Tag,
                              HandleId Stream);
void checkConcurrentRace(Machine &M, const Touch &T, WorkTag Tag);

// GPU work touches memory.
void checkDeviceUses(Machine &M, State &S, const GpuWork &What,
                     const StreamSet &On);
void checkPageable(Machine &M, const State &S, const GpuWork &What,
                   const DeviceUse &Use);
void checkStream(Machine &M, const State &S, const GpuWork &What,
                 const DeviceUse &Use, const StreamSet &On);
void checkUseAfterFree(Machine &M, const State &S, const GpuWork &What,
                       const DeviceUse &Use);
void checkUseAfterDiscard(Machine &M, State &S, const GpuWork &What,
                          const DeviceUse &Use);

// Memory comes and goes.
/// Returns whether the driver accepts the attach.
bool checkAttach(Machine &M, const State &S, const Value &Pointer,
                 const Value &Length, AttachRequest Request);
/// `Releases` is the kind of memory that the function `Call` is for.
void checkDeallocation(Machine &M, const State &S, const Value &Pointer,
                       const std::string &Call, MemoryKind Releases);
void checkDoubleFree(Machine &M, const State &S, const Value &Pointer,
                     const std::string &Call);
void checkOversubscription(Machine &M, const State &S, ObjectId Allocated);
/// The current call allocates or launches on `Device`.
void checkFallback(Machine &M, State &S, int Device);

void checkPingPong(const trace::Trace &Facts, const Platform &On,
                   FindingLog &Log);

/// Reports at the current instruction, but only as a gap on a guessed path.
void reportHere(Machine &M, Rule Id, const std::string &Message,
                std::vector<Note> Notes);

// Phrases that the rules share.
/// The quoted name of an object, or a description.
std::string describe(Machine &M, ObjectId Object,
                     const llvm::Value *Operand = nullptr);
/// As in "host writes 'x'".
std::string describe(Machine &M, const Touch &T);
Note allocationNote(Machine &M, ObjectId Object);
/// Adds the notes on a launch, and on the call that does not wait for it.
void addLaunchNotes(Machine &M, const State *S, WorkTag Tag,
                    std::optional<HandleId> Stream, std::vector<Note> &Notes);
/// Groups `Found` with the other findings that a wait for `Tag` would prevent.
void blameWork(Machine &M, Finding *Found, WorkTag Tag, bool SameThread);

} // namespace umguard

#endif
