#include "passes/ir/FunctionKinds.h"

#include "passes/frontend/link/Program.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace umguard {

bool isSystem(const Function &F) { return F.hasFnAttribute(attr::System); }

bool isKernel(const Function &F) { return F.hasFnAttribute(attr::Kernel); }

bool isBorrowed(const Function &F) { return F.hasFnAttribute(attr::Borrowed); }

bool isUserCode(const Function &F) {
  return F.getSubprogram() && !isSystem(F) && !isKernel(F) &&
         !F.hasFnAttribute(attr::Implicit);
}

OwnClass classAccessedBy(const Instruction &I) {
  return I.hasMetadataOtherThanDebugLoc() ? I.getMetadata(ClassMetadata)
                                          : nullptr;
}

OwnClass classOfThis(const Function &F) {
  for (const Argument &Parameter : F.args())
    if (Parameter.getName() == "this")
      for (const User *Member : Parameter.users())
        if (const OwnClass Class = classAccessedBy(*cast<Instruction>(Member)))
          return Class;
  return nullptr;
}

const llvm::Function *declaredCallee(const llvm::CallBase &Site) {
  const llvm::Attribute Name = Site.getFnAttr(attr::Callee);
  return Site.isIndirectCall() && Name.isValid()
             ? Site.getModule()->getFunction(Name.getValueAsString())
             : nullptr;
}

} // namespace umguard
