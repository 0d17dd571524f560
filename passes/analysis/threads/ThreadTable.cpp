#include "passes/analysis/threads/ThreadTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/GlobalVariable.h"

namespace umguard {

ThreadId ThreadTable::create() {
  auto [Known, Added] = Started.try_emplace(Stack.here(), Infos.size());
  if (Added)
    Infos.emplace_back();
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

bool shareALock(const LockSet &A, const LockSet &B) {
  return llvm::any_of(
      A, [&](std::uint64_t Lock) { return llvm::is_contained(B, Lock); });
}

} // namespace umguard
