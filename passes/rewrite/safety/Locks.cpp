#include "passes/rewrite/safety/Locks.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard::rewrite {

static bool locks(const Call &C) {
  return C.Threads == libraries::ThreadEffect::Locks;
}

static bool unlocks(const Call &C) {
  return C.Threads == libraries::ThreadEffect::Unlocks;
}

static bool isHeldAt(const Function &In, const Call &Lock, unsigned Offset) {
  const std::vector<const Statement *> Chain = In.statementsAt(Lock.Offset);
  if (Lock.Offset >= Offset || (Lock.IsScopedLock && !Chain.empty() &&
                                Chain.front()->SequenceEnd < Offset))
    return false;
  return llvm::none_of(In.Calls, [&](const Call &C) {
    return unlocks(C) && Lock.Offset < C.Offset && !C.MayBeSkipped &&
           In.dominates(C.Offset, Offset) &&
           // After a second lock, it may release that one.
           llvm::none_of(
               In.Calls,
               [&](const Call &Other) {
                 return locks(Other) &&
                        Span{Lock.Offset + 1, C.Offset}.contains(Other.Offset);
               });
  });
}

bool holdsLock(const Snapshot &Now, const Stack &Frames) {
  return llvm::any_of(Frames, [&](const Position &At) {
    const Function *In = Now.functionAt(At);
    return In && llvm::any_of(In->Calls, [&](const Call &C) {
             return locks(C) && isHeldAt(*In, C, At.Offset);
           });
  });
}

bool mayReturnLocked(const Function &In) {
  return llvm::none_of(In.Calls, unlocks) &&
         llvm::any_of(In.Calls, [&](const Call &C) {
           const bool InitialisesMember = In.statementsAt(C.Offset).empty();
           return locks(C) && (!C.IsScopedLock || InitialisesMember);
         });
}

bool takesLock(const Function &In) { return llvm::any_of(In.Calls, locks); }

} // namespace umguard::rewrite
