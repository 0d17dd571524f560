#include "passes/ir/FunctionKinds.h"

#include "passes/frontend/link/Program.h"

#include "llvm/IR/Function.h"

using namespace llvm;

namespace umguard {

bool isSystem(const Function &F) { return F.hasFnAttribute(attr::System); }

bool isKernel(const Function &F) { return F.hasFnAttribute(attr::Kernel); }

bool isUserCode(const Function &F) {
  return F.getSubprogram() && !isSystem(F) && !isKernel(F) &&
         !F.hasFnAttribute(attr::Implicit);
}

} // namespace umguard
