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

} // namespace umguard
