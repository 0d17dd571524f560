// Thrust and CUB.
//
// Thrust's own code picks the host or the device from the policy and the
// iterators, and is interpreted. The handlers stand in for its CUDA back end.

#include "passes/api/Effects.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/VariableNames.h"

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"

namespace umguard::api {
namespace {

const llvm::Argument *parameter(Call &C, llvm::StringRef Name) {
  for (const llvm::Argument &Parameter : C.Callee.args())
    if (Parameter.getName() == Name)
      return &Parameter;
  return nullptr;
}

/// The size of the iterator or functor at `Args[Index]`, if the argument is the
/// address of one, and not itself an iterator.
std::optional<std::int64_t> wrapperSize(Call &C,
                                        const llvm::Argument &Parameter) {
  if (Parameter.hasByValAttr())
    return C.Mem.layout().getTypeStoreSize(Parameter.getParamByValType());
  if (std::uint64_t Bytes = Parameter.getDereferenceableBytes())
    return Bytes;
  const Value Given = C.at(Parameter.getArgNo());
  const auto *Temporary = llvm::dyn_cast_or_null<llvm::AllocaInst>(
      Given.isAddress() ? C.Mem.info(Given.Base).Declaration : nullptr);
  if (Temporary &&
      (isSystem(*Temporary->getFunction()) || variableName(Temporary).empty()))
    return C.Mem.layout().getTypeStoreSize(Temporary->getAllocatedType());
  return std::nullopt;
}

/// The pointers in the iterators and functors from `First` on.
llvm::SmallVector<Value> operands(Call &C, unsigned First) {
  llvm::SmallVector<Value> Pointers;
  for (const llvm::Argument &Parameter : C.Callee.args()) {
    const Value Given = C.at(Parameter.getArgNo());
    if (Parameter.getArgNo() < First || Parameter.hasStructRetAttr())
      continue;
    if (const std::optional<std::int64_t> Size = wrapperSize(C, Parameter)) {
      for (std::int64_t At = 0; At + PointerSize <= *Size; At += PointerSize)
        Pointers.push_back(C.Mem.loadAt(C.S, Given, At));
    } else if (Given.Is == Value::Aggregate) {
      for (const Cell &Member : C.Values.cells(Given))
        Pointers.push_back(Member.Content);
    } else {
      Pointers.push_back(Given);
    }
  }
  llvm::erase_if(Pointers,
                 [&](const Value &V) { return !C.Values.holdsAddress(V); });
  return Pointers;
}

GpuWork describe(Call &C, llvm::ArrayRef<Value> Pointers, GpuWork::Kind Is) {
  GpuWork What{.Is = Is, .Name = C.name()};
  for (const Value &Pointer : Pointers)
    C.addUses(Pointer, {.Happens = Confidence()}, What.Uses);
  const std::size_t Direct = What.Uses.size();
  C.addReachable(Pointers, What.Uses);
  std::erase_if(What.Uses, [&](const DeviceUse &Use) {
    return !Use.Happens.certain() &&
           std::any_of(
               What.Uses.begin(), What.Uses.begin() + Direct,
               [&](const DeviceUse &U) { return U.Object == Use.Object; });
  });
  return What;
}

/// An algorithm that returns an iterator returns one into its last range.
void returnIterator(Call &C, llvm::ArrayRef<Value> Pointers) {
  C.Result = {};
  if (C.Callee.hasStructRetAttr())
    C.havoc(0);
  else if (C.Callee.getReturnType()->isPointerTy() && !Pointers.empty())
    C.Result = C.math().add(Pointers.back(), C.Values.unknown());
}

} // namespace

void handleThrustAlgorithm(Call &C) {
  // The policy's type, which is part of the symbol, says how the work is run.
  const llvm::StringRef Mangled = C.Callee.getName();
  const unsigned Policy = C.Callee.hasStructRetAttr() ? 1 : 0;
  const bool Crosses = Mangled.contains("cross_system");
  const bool AlwaysWaits =
      C.Described.SyncsWhen == libraries::Certainty::Always;
  const StreamSet On =
      C.stream(Mangled.contains("execute_on_stream") && !Crosses
                   ? C.Mem.load(C.S, C.at(Policy))
                   : Value::constant(0));
  const llvm::SmallVector<Value> Pointers = operands(C, Policy + 1);
  GpuWork What =
      describe(C, Pointers, Crosses ? GpuWork::Transfer : GpuWork::Library);
  C.E.queue().submit(C.S, What, On);
  if (Crosses)
    for (const Value &Pointer : llvm::ArrayRef(Pointers).take_back())
      C.Mem.havoc(C.S, Pointer);
  if (AlwaysWaits || Crosses || !Mangled.contains("nosync"))
    C.E.waits().forStream(C.S, On, C.asWait());
  // Thrust clears the last error as it goes.
  if (C.S.Now->LastError)
    C.S.Now.edit().LastError = {};
  returnIterator(C, Pointers);
}

void handleCubAlgorithm(Call &C) {
  unsigned First = 0;
  if (const llvm::Argument *Storage = parameter(C, "d_temp_storage")) {
    First = Storage->getArgNo() + 2;
    if (C.S.Path.truth(C.at(Storage->getArgNo())) != true) {
      C.Mem.store(C.S, C.at(First - 1), C.Values.unknown({1, Range::Max}));
      if (!C.Values.holdsAddress(C.at(Storage->getArgNo())))
        return;
    }
  }
  const llvm::Argument *Stream = parameter(C, "stream");
  llvm::SmallVector<Value> Pointers = operands(C, First);
  if (First)
    Pointers.push_back(C.at(First - 2));
  C.E.queue().submit(
      C.S, describe(C, Pointers, GpuWork::Library),
      C.stream(Stream ? C.at(Stream->getArgNo()) : Value::constant(0)));
}

} // namespace umguard::api
