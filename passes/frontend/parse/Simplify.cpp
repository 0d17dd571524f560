#include "passes/frontend/parse/Simplify.h"

#include "passes/frontend/parse/Attributes.h"
#include "passes/text/Paths.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace umguard::frontend {
namespace {

void dropDeadGlobals(Module &M) {
  ModuleAnalysisManager Unused;
  GlobalDCEPass().run(M, Unused);
}

/// These lists refer to globals without using them.
void dropBookkeeping(Module &M) {
  for (StringRef Name :
       {"llvm.global.annotations", "llvm.used", "llvm.compiler.used"})
    if (GlobalVariable *List = M.getNamedGlobal(Name))
      List->eraseFromParent();
  // Files that differ in their flags must still link.
  for (StringRef Name : {"llvm.module.flags", "llvm.ident"})
    if (NamedMDNode *Node = M.getNamedMetadata(Name))
      M.eraseNamedMetadata(Node);
  M.addModuleFlag(Module::Warning, "Debug Info Version",
                  DEBUG_METADATA_VERSION);
}

/// The linker would throw away a body that is only "available externally".
void keepEveryBody(Module &M) {
  for (GlobalObject &Object : M.global_objects()) {
    Object.setComdat(nullptr);
    if (Object.hasAvailableExternallyLinkage())
      Object.setLinkage(GlobalValue::LinkOnceODRLinkage);
  }
}

/// Keeps the name of `p` in `p = f()` for messages, as `p.local`.
void nameAfterVariable(AllocaInst &Local) {
  for (User *U : Local.users())
    if (auto *Store = dyn_cast<StoreInst>(U))
      if (Value *Stored = Store->getValueOperand();
          isa<CallBase>(Stored) && Stored->getType()->isPointerTy() &&
          !Local.getName().starts_with("."))
        Stored->setName(Local.getName() + ".local");
}

void promoteLocals(Function &F) {
  DominatorTree Dominators(F);
  for (;;) {
    std::vector<AllocaInst *> Locals;
    for (Instruction &I : F.getEntryBlock())
      if (auto *Local = dyn_cast<AllocaInst>(&I))
        if (isAllocaPromotable(Local))
          Locals.push_back(Local);
    if (Locals.empty())
      return;
    for (AllocaInst *Local : Locals)
      nameAfterVariable(*Local);
    PromoteMemToReg(Locals, Dominators);
  }
}

/// Names cost memory. Those of variables and members are needed for messages,
/// and a few others tell what Clang meant (see CxxAbi.h).
void dropIdleNames(Function &F) {
  auto Tells = [](const Value &V) {
    return any_of(std::array{"vtable", "vfn", "memptr.", "terminate"},
                  [&](StringRef Start) {
                    return V.getName().ltrim('.').starts_with(Start);
                  });
  };
  auto NamesVariable = [](const Instruction &I) {
    const auto *Member = dyn_cast<GetElementPtrInst>(&I);
    return Member
               ? Member->getSourceElementType()->isStructTy()
               : I.getType()->isPointerTy() && (isa<AllocaInst, PHINode>(I) ||
                                                I.getName().contains(".local"));
  };
  for (BasicBlock &Block : F) {
    if (!Tells(Block))
      Block.setName("");
    for (Instruction &I : Block)
      if (!Tells(I) && !NamesVariable(I))
        I.setName("");
  }
}

/// Clang keeps the `..` of `#include "../common.h"`.
void normalizePaths(Module &M) {
  SmallSetVector<DIFile *, 32> Files;
  for (Function &F : M) {
    if (const DISubprogram *Scope = F.getSubprogram())
      Files.insert(Scope->getFile());
    for (Instruction &I : instructions(F))
      if (const DILocation *Loc = I.getDebugLoc())
        Files.insert(Loc->getFile());
  }
  for (DIFile *File : Files) {
    if (!File)
      continue;
    const std::string Path = text::resolvePath(File->getFilename());
    if (Path != File->getFilename())
      File->replaceOperandWith(0, MDString::get(M.getContext(), Path));
  }
}

} // namespace

std::string simplifyAndWrite(Module &M) {
  dropBookkeeping(M);
  keepEveryBody(M);
  dropDeadGlobals(M);
  for (Function &F : M)
    if (!F.isDeclaration()) {
      promoteLocals(F);
      dropIdleNames(F);
    }
  normalizePaths(M);
  std::string Bitcode;
  raw_string_ostream Out(Bitcode);
  WriteBitcodeToFile(M, Out);
  return Bitcode;
}

void dropUnusedSystemCode(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasLocalLinkage() && F.getName() != "main" &&
        F.hasFnAttribute(attr::System))
      F.setLinkage(GlobalValue::LinkOnceODRLinkage);
  dropDeadGlobals(M);
}

} // namespace umguard::frontend
