#include "passes/analysis/threads/SharedFlags.h"

#include "llvm/ADT/STLExtras.h"

namespace umguard {

void SharedFlags::noteAccess(const State &S, const Value &Pointer,
                             bool Stores) {
  if (!Pointer.isAddress() || Pointer.Symbol)
    return;
  const Access New{Stack.enclosing().Thread, Stores, Stack.current()};
  std::set<Access> &Known = ByPlace[{Pointer.Base, Pointer.Offset}];
  for (const Access &Old : Known)
    if (Old.Stores != Stores && Old.Thread != New.Thread &&
        llvm::is_contained(S.Now->Running, Old.Thread))
      Unsettled.insert(Stores ? Old.At : New.At);
  Known.insert(New);
}

void SharedFlags::noteStoreByHostFunction(const Value &Pointer) {
  if (Pointer.isAddress() && !Pointer.Symbol)
    ByHostFunctions[{Pointer.Base, Pointer.Offset}].insert(
        *Stack.enclosing().HostFunction);
}

bool SharedFlags::awaitsHostFunction(const State &S,
                                     const Value &Pointer) const {
  if (ByHostFunctions.empty() || !Pointer.isAddress() ||
      Stack.enclosing().HostFunction)
    return false;
  const auto Writers = ByHostFunctions.find({Pointer.Base, Pointer.Offset});
  return Writers != ByHostFunctions.end() &&
         llvm::any_of(S.gpu().pending(), [&](const Work &W) {
           return W.Kind == WorkKind::HostFunction &&
                  Writers->second.contains(W.Tag);
         });
}

} // namespace umguard
