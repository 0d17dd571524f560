#include "passes/footprint/Flatten.h"

#include "passes/footprint/Recursion.h"
#include "passes/limits/Limits.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace umguard::footprint {
namespace {

/// Copies globals on demand, so the cost does not grow with the source module.
class Importer final : public ValueMaterializer {
public:
  explicit Importer(Module &Into) : Into(Into) {}

  Function &import(const Function &F) {
    auto *Copy = cast<Function>(map(F));
    while (!Undefined.empty())
      define(*Undefined.pop_back_val());
    return *Copy;
  }

  Value *materialize(Value *V) override {
    if (auto *Alias = dyn_cast<GlobalAlias>(V))
      return map(*Alias->getAliasee());
    auto *Original = dyn_cast<GlobalObject>(V);
    if (!Original)
      return nullptr;
    if (!Original->isDeclaration())
      Undefined.push_back(Original);
    if (auto *F = dyn_cast<Function>(Original))
      return declare(*F);
    auto *Variable = dyn_cast<GlobalVariable>(Original);
    return Variable ? declare(*Variable) : nullptr;
  }

private:
  Value *map(const Value &V) {
    return MapValue(&V, Copies, RF_None, nullptr, this);
  }

  Value *declare(const Function &F) {
    Function *Copy = Function::Create(
        F.getFunctionType(), GlobalValue::ExternalLinkage, F.getName(), Into);
    if (F.isIntrinsic())
      return Copy;
    // Other attributes would block passes, or let them invent loads.
    for (const Argument &Parameter : F.args())
      if (Parameter.hasByValAttr())
        Copy->addParamAttr(Parameter.getArgNo(),
                           Parameter.getAttribute(Attribute::ByVal));
    return Copy;
  }

  Value *declare(const GlobalVariable &Variable) {
    return new GlobalVariable(
        Into, Variable.getValueType(), Variable.isConstant(),
        Variable.getLinkage(), nullptr, Variable.getName(), nullptr,
        GlobalValue::NotThreadLocal, Variable.getAddressSpace(),
        Variable.isExternallyInitialized());
  }

  void define(const GlobalObject &Original) {
    if (const auto *Variable = dyn_cast<GlobalVariable>(&Original))
      cast<GlobalVariable>(map(*Variable))
          ->setInitializer(cast<Constant>(map(*Variable->getInitializer())));
    else if (const auto *F = dyn_cast<Function>(&Original))
      if (!returnsPrivateMemory(*F))
        copyBody(*F, *cast<Function>(map(*F)));
  }

  /// Unlike `CloneFunctionInto`, this leaves all metadata behind.
  void copyBody(const Function &From, Function &To) {
    for (const Argument &Parameter : From.args())
      Copies[&Parameter] = To.getArg(Parameter.getArgNo());
    for (const BasicBlock &Block : From) {
      BasicBlock *NewBlock = BasicBlock::Create(To.getContext(), "", &To);
      Copies[&Block] = NewBlock;
      for (const Instruction &I : Block) {
        const auto *Intrinsic = dyn_cast<IntrinsicInst>(&I);
        if (Intrinsic && Intrinsic->isAssumeLikeIntrinsic() &&
            I.getType()->isVoidTy())
          continue;
        Instruction *Copy = I.clone();
        Copy->dropUnknownNonDebugMetadata();
        Copy->setDebugLoc({});
        Copy->insertInto(NewBlock, NewBlock->end());
        Copies[&I] = Copy;
      }
    }
    for (Instruction &I : instructions(To))
      RemapInstruction(&I, Copies, RF_None, nullptr, this);
  }

  Module &Into;
  ValueToValueMapTy Copies;
  SmallVector<const GlobalObject *> Undefined;
};

/// Inlines from the leaves up, so each callee is simplified only once.
class Inliner {
public:
  Inliner() {
    Analyses.registerPass([] { return AssumptionAnalysis(); });
    Analyses.registerPass([] { return DominatorTreeAnalysis(); });
    Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    Analyses.registerPass([] { return TargetIRAnalysis(); });
    Analyses.registerPass([] { return TargetLibraryAnalysis(); });
    for (int Round = 0; Round < 2; ++Round) {
      Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
      Passes.addPass(EarlyCSEPass());
      Passes.addPass(SimplifyCFGPass());
    }
  }

  void simplify(Function &F) {
    Passes.run(F, Analyses);
    Analyses.clear();
  }

  void expand(Function &F, unsigned Depth = 0) {
    if (Depth > most(Limit::InlineDepth) || !Started.insert(&F).second)
      return;
    for (unsigned Round = 0; Round < most(Limit::InlineRounds); ++Round) {
      if (!inlineCalls(F, Depth) && Round > 0)
        break;
      simplify(F);
    }
    if (replaceRecursion(F))
      simplify(F);
    Sizes[&F] = F.getInstructionCount();
  }

private:
  bool inlineCalls(Function &F, unsigned Depth) {
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Call->getCalledFunction() &&
            !Call->getCalledFunction()->isDeclaration())
          Calls.push_back(Call);
    unsigned Size = F.getInstructionCount();
    bool Changed = false;
    for (CallBase *Call : Calls) {
      Function &Callee = *Call->getCalledFunction();
      expand(Callee, Depth + 1);
      const unsigned Cost = Sizes.lookup(&Callee);
      if (Cost == 0 || Size + Cost > most(Limit::InlinedPerFunction) ||
          Spent + Cost > most(Limit::InlinedInAll))
        continue;
      InlineFunctionInfo Info;
      Changed |= InlineFunction(*Call, Info, false, nullptr,
                                /*InsertLifetime=*/false)
                     .isSuccess();
      Size += Cost;
      Spent += Cost;
    }
    return Changed;
  }

  FunctionAnalysisManager Analyses;
  FunctionPassManager Passes;
  SmallPtrSet<const Function *, 32> Started;
  /// Of the functions that are finished.
  DenseMap<const Function *, unsigned> Sizes;
  unsigned Spent = 0;
};

/// For each argument that a `printf` format consumes, whether it is a string.
SmallVector<bool> stringArguments(StringRef Format) {
  SmallVector<bool> IsString;
  while (!(Format = Format.split('%').second).empty()) {
    const StringRef Modifiers =
        Format.take_front(Format.find_first_not_of("0123456789#-+ .*hlzjtL"));
    IsString.append(Modifiers.count('*'), false);
    Format = Format.drop_front(Modifiers.size());
    if (!Format.starts_with("%"))
      IsString.push_back(Format.starts_with("s"));
    Format = Format.substr(1);
  }
  return IsString;
}

/// Replaces `vprintf(Format, Buffer)` with the reads that it makes.
void lowerPrintf(CallBase &Call) {
  IRBuilder<> Builder(&Call);
  const FunctionCallee ReadString = Call.getModule()->getOrInsertFunction(
      ReadStringName, Builder.getVoidTy(), Builder.getPtrTy());
  auto *Buffer = dyn_cast<AllocaInst>(Call.getArgOperand(1));
  auto *Layout =
      Buffer ? dyn_cast<StructType>(Buffer->getAllocatedType()) : nullptr;
  if (!Layout && !isa<ConstantPointerNull>(Call.getArgOperand(1)))
    return;
  StringRef Format;
  const bool Known = getConstantStringInfo(Call.getArgOperand(0), Format);
  const SmallVector<bool> IsString = stringArguments(Format);
  Builder.CreateCall(ReadString, Call.getArgOperand(0));
  for (unsigned I = 0; Layout && I < Layout->getNumElements(); ++I)
    if (Layout->getElementType(I)->isPointerTy() &&
        (!Known || (I < IsString.size() && IsString[I])))
      Builder.CreateCall(
          ReadString,
          Builder.CreateLoad(Builder.getPtrTy(),
                             Builder.CreateStructGEP(Layout, Buffer, I)));
  // The result must stay unknown, or a branch on it would be folded away.
  Call.replaceAllUsesWith(
      Builder.CreateCall(Call.getModule()->getOrInsertFunction(
          "__nv_printf_result", Call.getType())));
  Call.eraseFromParent();
}

/// Whether nothing but `Except` can write to the memory at `Address`.
bool isOnlyRead(const Value &Address, const User *Except = nullptr) {
  SmallVector<const Value *> Work{&Address};
  SmallPtrSet<const Value *, 16> Seen;
  while (!Work.empty())
    for (const Use &U : Work.pop_back_val()->uses()) {
      const User *By = U.getUser();
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(By)) {
        if (Seen.insert(By).second)
          Work.push_back(By);
      } else if (By != Except && !isa<LoadInst, ICmpInst>(By) &&
                 !(isa<MemTransferInst>(By) && U.getOperandNo() == 1)) {
        return false;
      }
    }
  return true;
}

/// Gives a parameter that changes a local copy, which SROA can then split.
void copyWrittenParameters(Function &Kernel) {
  IRBuilder<> Builder(&*Kernel.getEntryBlock().begin());
  for (Argument &Parameter : Kernel.args()) {
    if (!Parameter.hasByValAttr() || isOnlyRead(Parameter))
      continue;
    Type *Contents = Parameter.getParamByValType();
    AllocaInst *Copy = Builder.CreateAlloca(Contents);
    Parameter.replaceAllUsesWith(Copy);
    Builder.CreateMemCpy(
        Copy, MaybeAlign(), &Parameter, MaybeAlign(),
        Kernel.getDataLayout().getTypeAllocSize(Contents).getFixedValue());
  }
}

/// SROA keeps a struct whole if an array in it has a variable index. Where it
/// is an unchanged copy of a parameter, the parameter can stand for it.
void forwardParameterCopies(Function &Kernel) {
  for (Instruction &I : make_early_inc_range(instructions(Kernel))) {
    auto *Copy = dyn_cast<MemCpyInst>(&I);
    auto *Local = Copy ? dyn_cast<AllocaInst>(Copy->getRawDest()) : nullptr;
    if (!Local)
      continue;
    APInt Offset(64, 0);
    auto *Parameter = dyn_cast<Argument>(
        Copy->getRawSource()->stripAndAccumulateInBoundsConstantOffsets(
            Kernel.getDataLayout(), Offset));
    if (!Parameter || !Parameter->hasByValAttr() || !isOnlyRead(*Local, Copy))
      continue;
    Copy->eraseFromParent();
    IRBuilder<> Builder(Local);
    Local->replaceAllUsesWith(
        Builder.CreateInBoundsPtrAdd(Parameter, Builder.getInt(Offset)));
  }
}

} // namespace

bool returnsPrivateMemory(const Function &F) {
  // Cooperative groups find their scratch space through special registers.
  const StringRef Name = F.getName();
  return Name == "malloc" || Name.contains("get_grid_workspace") ||
         Name.contains("reserved_shared_ptr");
}

Function &flatten(const Function &Kernel, Module &Scratch) {
  Scratch.setDataLayout(Kernel.getParent()->getDataLayout());
  Scratch.setTargetTriple(Kernel.getParent()->getTargetTriple());
  Function &Copy = Importer(Scratch).import(Kernel);
  Inliner Calls;
  Calls.expand(Copy);
  for (Instruction &I : make_early_inc_range(instructions(Copy)))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (Call->getCalledOperand()->getName() == "vprintf" &&
          Call->arg_size() == 2)
        lowerPrintf(*Call);
  copyWrittenParameters(Copy);
  forwardParameterCopies(Copy);
  Calls.simplify(Copy);
  return Copy;
}

} // namespace umguard::footprint
