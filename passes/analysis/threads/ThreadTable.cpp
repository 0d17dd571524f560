#include "passes/analysis/threads/ThreadTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/GlobalVariable.h"

namespace umguard {

ThreadId ThreadTable::create() {
  auto [Known, Added] = Started.try_emplace(Stack.here(), Infos.size());
  if (Added)
    Infos.emplace_back().StartedAt = Known->first;
  return Known->second;
}

Value ThreadTable::handleOf(ThreadId Id) {
  const ObjectId Handle =
      Mem.name(Digest(this, Id), {.Kind = ObjectKind::Handle});
  Handles[Handle] = Id;
  return Value::address(Handle);
}

Value ThreadTable::localInstance(const Value &Variable) const {
  const auto *Declared =
      llvm::dyn_cast_or_null<llvm::GlobalVariable>(Mem.declarationOf(Variable));
  if (!Declared || !Declared->isThreadLocal() || !currentId())
    return Variable;
  const ObjectInfo OfMain = Mem.info(Variable.Base);
  return Value::address(Mem.name(Digest(Declared, currentId()), OfMain),
                        Variable.Offset);
}

SyncPoint ThreadTable::now(const State &S) {
  SyncPoint Now = S.Facts.get<TimedOut>().Before.value_or(SyncPoint{
      .Locks = {}, .Waits = current().Waits, .Heard = current().Heard.size()});
  Now.Locks = S.Now->Locks;
  Now.Phase = S.Facts.get<ThreadProgress>().Phase;
  return Now;
}

bool TeamWait::covers(const Work &W) const {
  return llvm::any_of(Streams,
                      [&](Stream On) { return Ownership::covers(On, W); }) ||
         std::ranges::find_first_of(Events, W.CoveringEvents) != Events.end() ||
         llvm::any_of(W.CoveringStreams,
                      [&](Stream On) { return On.Device == Device; });
}

void widenOccasion(Occasion &Known, const Occasion &New) {
  if (Known && New)
    Known->join(*New);
  else
    Known.reset();
}

bool shareALock(const LockSet &A, const LockSet &B) {
  return llvm::any_of(
      A, [&](std::uint64_t Lock) { return llvm::is_contained(B, Lock); });
}

} // namespace umguard
