#include "passes/footprint/Effects.h"

#include "passes/footprint/Flatten.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace umguard::footprint {
namespace {

const Value *byteCount(const Instruction &I, std::uint64_t Bytes) {
  return ConstantInt::get(Type::getInt64Ty(I.getContext()), Bytes);
}

const Value *sizeOf(const Instruction &I, const Value &Accessed) {
  return byteCount(
      I,
      I.getDataLayout().getTypeStoreSize(Accessed.getType()).getFixedValue());
}

/// One PTX instruction, such as `ld.global.v2.f32 {$0, $1}, [$2]`.
struct PtxStatement {
  /// The opcode, then its modifiers.
  SmallVector<StringRef> Words;
  StringRef Operands;

  explicit PtxStatement(StringRef Text) {
    constexpr StringLiteral Padding = " \t\r\n{}";
    StringRef Name;
    // Skip labels and predicates.
    do
      std::tie(Name, Text) = getToken(Text.ltrim(Padding), " \t\r\n[");
    while (Name.starts_with("@") || Name.ends_with(":"));
    Name.split(Words, '.');
    Operands = Text;
  }

  bool is(std::initializer_list<StringRef> Opcodes) const {
    return is_contained(Opcodes, Words.front());
  }

  bool has(std::initializer_list<StringRef> Modifiers) const {
    return any_of(Words, [&](StringRef Word) {
      return is_contained(Modifiers, Word.split(':').first);
    });
  }

  /// Of a load, store or atomic. 0 if unknown.
  unsigned bytes() const {
    unsigned Bits = 0;
    if (is({"cp"}) || Words.back().substr(1).getAsInteger(10, Bits))
      return 0;
    const unsigned Lanes = has({"v8"})   ? 8
                           : has({"v4"}) ? 4
                           : has({"v2"}) ? 2
                                         : 1;
    return Bits / 8 * Lanes;
  }
};

SmallVector<PtxStatement> parsePtx(const CallBase &Call) {
  const StringRef Text =
      cast<InlineAsm>(Call.getCalledOperand())->getAsmString();
  SmallVector<PtxStatement> Statements;
  for (StringRef Statement : split(Text, ';'))
    Statements.emplace_back(Statement);
  return Statements;
}

/// The argument that `$N` at the start of `Text` stands for, or null.
const Value *ptxArgument(const CallBase &Call, StringRef &Text) {
  unsigned Number = 0;
  if (!Text.consume_front("$") || Text.consumeInteger(10, Number))
    return nullptr;
  const InlineAsm::ConstraintInfoVector Constraints =
      cast<InlineAsm>(Call.getCalledOperand())->ParseConstraints();
  if (Number >= Constraints.size())
    return nullptr;
  if (Constraints[Number].hasMatchingInput())
    Number = Constraints[Number].MatchingInput;
  if (!Constraints[Number].hasArg())
    return nullptr;
  return Call.getArgOperand(
      count_if(ArrayRef(Constraints).take_front(Number),
               [](const auto &Constraint) { return Constraint.hasArg(); }));
}

class Collector {
public:
  Effects run(const Function &Kernel) {
    for (const Instruction &I : instructions(Kernel))
      visit(I);
    return std::move(Result);
  }

private:
  Access &add(const Instruction &I, const Value *Address, const Value *Size,
              bool Reads, bool Writes) {
    return Result.Accesses.emplace_back(Access{&I, Address, Size, Reads, Writes,
                                               I.isVolatile() || I.isAtomic()});
  }

  void addWrite(const Instruction &I, const Value *Address, const Value *Stored,
                bool Reads) {
    add(I, Address, sizeOf(I, *Stored), Reads, true).Stored = {Stored};
  }

  void visit(const Instruction &I) {
    if (const auto *Load = dyn_cast<LoadInst>(&I))
      add(I, Load->getPointerOperand(), sizeOf(I, I), true, false);
    else if (const auto *Store = dyn_cast<StoreInst>(&I))
      addWrite(I, Store->getPointerOperand(), Store->getValueOperand(), false);
    else if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
      addWrite(I, Update->getPointerOperand(), Update->getValOperand(), true);
    else if (const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
      addWrite(I, Swap->getPointerOperand(), Swap->getNewValOperand(), true);
    else if (const auto *Call = dyn_cast<CallBase>(&I))
      visitCall(*Call);
    else if (I.mayReadOrWriteMemory() && !isa<FenceInst>(I))
      Result.Complete = false;
  }

  void visitCall(const CallBase &Call) {
    const Function *Callee = Call.getCalledFunction();
    if (Call.isInlineAsm()) {
      for (const PtxStatement &Statement : parsePtx(Call))
        visitPtx(Call, Statement);
    } else if (const auto *Bulk = dyn_cast<MemIntrinsic>(&Call)) {
      const auto *Copy = dyn_cast<MemTransferInst>(Bulk);
      if (Copy)
        add(Call, Copy->getRawSource(), Bulk->getLength(), true, false);
      add(Call, Bulk->getRawDest(), Bulk->getLength(), false, true).CopiedFrom =
          Copy ? Copy->getRawSource() : nullptr;
    } else if (Callee && Callee->isIntrinsic()) {
      visitIntrinsic(Call, Callee->getName());
    } else if (Callee && Callee->isDeclaration()) {
      visitLibraryCall(Call, *Callee);
    } else {
      Result.Complete = false;
    }
  }

  void visitIntrinsic(const CallBase &Call, StringRef Name) {
    Name.consume_front("llvm.nvvm.");
    auto Is = [&](std::initializer_list<StringRef> Prefixes) {
      return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
    };
    if (Is({"tex.", "tld4", "suld", "sust", "cp.async.bulk.tensor"})) {
      // A handle hides which memory it was bound to.
      Result.Complete = false;
    } else if (Is({"ldg.", "ldu."})) {
      add(Call, Call.getArgOperand(0), sizeOf(Call, Call), true, false);
    } else if (Is({"atomic."})) {
      addWrite(Call, Call.getArgOperand(0),
               Call.getArgOperand(Call.arg_size() - 1), true);
      Result.Accesses.back().Synchronizes = true;
    } else if (!Call.doesNotAccessMemory() && !Name.contains("prefetch") &&
               !cast<IntrinsicInst>(Call).isAssumeLikeIntrinsic()) {
      for (unsigned I = 0; I < Call.arg_size(); ++I)
        if (Call.getArgOperand(I)->getType()->isPointerTy())
          add(Call, Call.getArgOperand(I), nullptr,
              !Call.onlyWritesMemory() && !Call.onlyWritesMemory(I),
              !Call.onlyReadsMemory() && !Call.onlyReadsMemory(I));
    }
  }

  void visitLibraryCall(const CallBase &Call, const Function &Callee) {
    const StringRef Name = Callee.getName();
    if (returnsPrivateMemory(Callee) || Name == "free" ||
        Name == "__assertfail" || Name == "__nvvm_reflect" ||
        Name.starts_with("__nv_isGlobal") || Name.starts_with("__nv_cvta"))
      return;
    const bool IsMath = Name.starts_with("__nv_") && !Name.contains("tex") &&
                        !Name.contains("memcpy") && !Name.contains("memset");
    if (!IsMath && Name != ReadStringName) {
      Result.Complete = false;
      Result.CallsUnseenCode |=
          !Name.starts_with("__") && !Name.starts_with("cuda");
      return;
    }
    // In libdevice, other pointers receive a second result, as in `sincos`.
    const bool Reads = !IsMath || Name.contains("norm") || Name.contains("nan");
    for (const Value *Argument : Call.args())
      if (Argument->getType()->isPointerTy())
        add(Call, Argument, nullptr, Reads, !Reads);
  }

  void visitPtx(const CallBase &Call, const PtxStatement &Statement) {
    if (Statement.is({"call"}))
      Result.Complete = false;
    if (!Statement.Operands.contains('[') ||
        Statement.is({"", "prefetch", "prefetchu", "mbarrier", "ldmatrix",
                      "stmatrix"}) ||
        (Statement.has({"shared", "local"}) && !Statement.has({"global"})))
      return;
    if (!Statement.is({"ld", "ldu", "st", "atom", "red", "cp"}) ||
        Statement.has({"tensor"})) {
      Result.Complete = false;
      return;
    }
    StringRef Rest = Statement.Operands;
    for (bool First = true; Rest.contains('['); First = false) {
      Rest = Rest.split('[').second.ltrim();
      visitPtxAddress(Call, Statement, Rest, First);
    }
  }

  void visitPtxAddress(const CallBase &Call, const PtxStatement &Statement,
                       StringRef Text, bool First) {
    const Value *Address = ptxArgument(Call, Text);
    // Only shared memory has addresses of 32 bits.
    if (Address && Address->getType()->isIntegerTy(32))
      return;
    if (!Address) {
      Result.Complete = false;
      return;
    }
    const bool Exact = Text.ltrim().starts_with("]") && Statement.bytes() != 0;
    const bool Atomic = Statement.is({"atom", "red"});
    const bool Stores = Statement.is({"st"}) || (Statement.is({"cp"}) && First);
    Access &New =
        add(Call, Address, Exact ? byteCount(Call, Statement.bytes()) : nullptr,
            !Stores, Stores || Atomic);
    New.Synchronizes =
        Atomic || Statement.has({"volatile", "relaxed", "acquire", "cv"});
    if (New.Writes)
      copy_if(Call.args(), std::back_inserter(New.Stored),
              [&](const Value *Argument) { return Argument != Address; });
  }

  Effects Result;
};

} // namespace

Effects collectEffects(const Function &Kernel) {
  return Collector().run(Kernel);
}

static bool anyPtx(const Instruction &I,
                   function_ref<bool(const PtxStatement &)> Test) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->isInlineAsm() && any_of(parsePtx(*Call), Test);
}

bool mayExitThread(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && !Call->isInlineAsm())
    return Call->doesNotReturn();
  return anyPtx(I, [](const PtxStatement &S) { return S.is({"exit", "ret"}); });
}

bool branchesInPtx(const Instruction &I) {
  return anyPtx(I, [](const PtxStatement &S) { return S.is({"bra"}); });
}

bool isSystemFence(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->getCalledFunction()->getName() == "llvm.nvvm.membar.sys";
  return anyPtx(I, [](const PtxStatement &S) {
    return S.is({"membar", "fence"}) && S.has({"sys"});
  });
}

} // namespace umguard::footprint
