#include "passes/check/UserWaits.h"

#include "passes/ir/FunctionKinds.h"
#include "passes/ir/Locations.h"
#include "passes/summary/Functions.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

namespace umguard {

namespace {

/// Whether `F` is not the user's, waits for the GPU, and does nothing else with
/// it.
bool isPlainWait(const llvm::Function &F, const Functions &Summaries) {
  const FunctionInfo &Info = Summaries[F];
  if (Info.Model)
    return Info.Model->onlyWaits();
  if (!isSystem(F) || !F.getReturnType()->isVoidTy() || F.hasStructRetAttr())
    return false;
  // A body counts if it is named for waiting. Others may wait in passing.
  const llvm::StringRef Name = Info.Name.Base;
  return has(Info.All, Traits::Synchronizes) &&
         (Name.contains_insensitive("sync") ||
          Name.contains_insensitive("fence") ||
          Name.contains_insensitive("wait")) &&
         !Name.contains_insensitive("async");
}

class ProgramWithoutCalls final : public Program {
public:
  ProgramWithoutCalls(Program &Original,
                      llvm::ArrayRef<const llvm::CallBase *> Calls)
      : Original(Original) {
    llvm::ValueToValueMapTy Copies;
    Code = llvm::CloneModule(Original.host(), Copies);
    for (const llvm::CallBase *Call : Calls) {
      auto *Copy = llvm::cast<llvm::CallBase>(Copies[Call]);
      if (auto *Invoke = llvm::dyn_cast<llvm::InvokeInst>(Copy))
        Copy = llvm::changeToCall(Invoke);
      if (!Copy->use_empty())
        Copy->replaceAllUsesWith(llvm::Constant::getNullValue(Copy->getType()));
      Copy->eraseFromParent();
    }
    // A handler that only such a call could reach is now dead.
    for (const llvm::CallBase *Call : Calls)
      llvm::EliminateUnreachableBlocks(
          *Code->getFunction(Call->getFunction()->getName()));
  }

  const llvm::Module &host() const override { return *Code; }
  const llvm::Function *deviceKernel(const llvm::Function &Stub) override {
    return Original.deviceKernel(*Original.host().getFunction(Stub.getName()));
  }

private:
  Program &Original;
  std::unique_ptr<llvm::Module> Code;
};

} // namespace

std::map<Location, UserWait> findUserWaits(const Program &P,
                                           const AnalysisOptions &Options) {
  const libraries::Catalog Descriptions(Options.Libraries);
  const Functions Summaries(P.host(), Descriptions);
  std::map<Location, UserWait> Found;
  for (const llvm::Function &Caller : P.host())
    for (const llvm::Instruction &I : llvm::instructions(Caller)) {
      const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
      const llvm::Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || !isUserCode(Caller) || !isPlainWait(*Callee, Summaries))
        continue;
      UserWait &Place = Found[locationOf(I)];
      Place.Callee = Summaries[*Callee].Name.Qualified;
      Place.Calls.push_back(Call);
    }
  return Found;
}

std::unique_ptr<Program>
withoutCalls(Program &P, llvm::ArrayRef<const llvm::CallBase *> Calls) {
  return std::make_unique<ProgramWithoutCalls>(P, Calls);
}

} // namespace umguard
