#include "passes/analysis/events/GapLog.h"

#include "passes/ir/Locations.h"

namespace umguard {

void GapLog::add(GapKind Kind, std::string Reason) {
  if (const llvm::Instruction *At = Stack.userInstruction())
    add({locationOf(*At), std::move(Reason), Kind});
}

} // namespace umguard
