// Thrust and CUB.
//
// Thrust's own code picks the host or the device from the policy and the
// iterators, and is interpreted. The handlers stand in for its CUDA back end.

#include "passes/api/Effects.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/VariableNames.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InstIterator.h"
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

/// What the type of an algorithm's first parameter says about how it runs.
struct ThrustPolicy {
  /// A copy between the host's system and the device's.
  bool Crosses = false;
  bool FromHost = false;
  /// It holds a stream, as `par.on(Stream)` does.
  bool HasStream = false;
  /// As `par_nosync`.
  bool SkipsWaits = false;
};

ThrustPolicy policyOf(const llvm::Function &Algorithm) {
  const llvm::StringRef Symbol = Algorithm.getName();
  if (!Symbol.contains("cross_system"))
    return {.HasStream = Symbol.contains("execute_on_stream"),
            .SkipsWaits = Symbol.contains("nosync")};
  const std::string Name = llvm::demangle(Symbol);
  const llvm::StringRef From =
      llvm::StringRef(Name).rsplit("cross_system<").second.split(',').first;
  return {.Crosses = true, .FromHost = !From.contains("cuda_cub")};
}

/// Whether a copy between the systems goes through a temporary array, as it
/// does if it converts its elements. The CPU then handles the host's side
/// itself.
bool usesTemporaryArray(Call &C, const llvm::Function &F, unsigned Depth = 4) {
  if (C.E.functions()[F].Name.Base == "temporary_array")
    return true;
  return Depth > 0 &&
         llvm::any_of(llvm::instructions(F), [&](const llvm::Instruction &I) {
           const auto *Inner = llvm::dyn_cast<llvm::CallBase>(&I);
           return Inner && Inner->getCalledFunction() &&
                  usesTemporaryArray(C, *Inner->getCalledFunction(), Depth - 1);
         });
}

Value argumentNamed(Call &C, const char *Name) {
  const auto Found = C.Bound.find(
      libraries::Argument{.Is = libraries::Argument::Named, .Text = Name});
  return Found.empty() ? Value() : C.at(Found.front());
}

Value isRangeEmpty(Call &C) {
  for (const char *Name : {"count", "n", "num_items"})
    if (const Value Count = argumentNamed(C, Name); Count.defined())
      return C.math().compare(llvm::CmpInst::ICMP_EQ, Count,
                              Value::constant(0));
  const Value First = argumentNamed(C, "first");
  const Value Last = argumentNamed(C, "last");
  return First.defined() && Last.defined()
             ? C.math().compare(llvm::CmpInst::ICMP_EQ, First, Last)
             : Value::constant(0);
}

/// A launch is followed by a look at the thread's last error, which may be one
/// that an earlier call left unread. Returns that error, and clears it.
std::optional<std::int64_t> takeStaleError(Call &C) {
  if (!C.S.Now->LastError)
    return std::nullopt;
  const std::int64_t Code = C.S.Now->LastError.Code;
  C.announce(&Observer::onErrorRead);
  C.S.Now.edit().LastError = {};
  return Code;
}

} // namespace

void handleThrustAlgorithm(Call &C) {
  const ThrustPolicy Policy = policyOf(C.Callee);
  if (!Policy.Crosses && takeStaleError(C))
    return C.finishWith(
        {{C.S, Value::address(C.create({.Kind = ObjectKind::Heap})),
          /*Threw=*/true}});

  const unsigned PolicyIndex = C.Callee.hasStructRetAttr() ? 1 : 0;
  const StreamSet On =
      C.stream(Policy.HasStream ? C.Mem.load(C.S, C.at(PolicyIndex))
                                : Value::constant(0));
  const llvm::SmallVector<Value> Pointers = operands(C, PolicyIndex + 1);
  const bool Converts =
      Policy.Crosses && !Pointers.empty() && usesTemporaryArray(C, C.Callee);
  if (Converts && Policy.FromHost)
    for (const Value &Source : llvm::ArrayRef(Pointers).drop_back())
      C.E.accesses().announce(C.S, {.Pointer = Source});

  C.E.queue().submit(
      C.S,
      describe(C, Pointers,
               Policy.Crosses ? GpuWork::Transfer : GpuWork::Library),
      On);
  if (!Policy.SkipsWaits ||
      C.Described.SyncsWhen == libraries::Certainty::Always)
    C.E.waits().forStream(C.S, On, C.asWait());

  if (Converts && !Policy.FromHost)
    C.E.accesses().announce(
        C.S, {.Pointer = Pointers.back(), .Reads = false, .Writes = true});
  if (Policy.Crosses && !Pointers.empty())
    C.Mem.havoc(C.S, Pointers.back());
  returnIterator(C, Pointers);
}

/// These return at once from an empty range.
void handleThrustElementwise(Call &C) {
  const Value IsEmpty = isRangeEmpty(C);
  if (C.S.Path.truth(IsEmpty) != true) {
    // An empty input mostly fails the earlier launch too, so that is in doubt.
    if (State Skipped = C.S; !C.S.gpu().pending().empty() &&
                             Skipped.Path.assumeTruth(IsEmpty, true)) {
      Skipped.editGpu().doubtAll();
      C.alsoReturn({}) = std::move(Skipped);
    }
    return handleThrustAlgorithm(C);
  }
  C.noteNoWait(quoted(C.name()) + " does not wait when its range is empty");
  returnIterator(C, operands(C, 1));
}

/// A first call with no temporary storage only says how much is needed.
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
  if (const std::optional<std::int64_t> Error = takeStaleError(C))
    C.Result = Value::constant(*Error);
  const llvm::Argument *Stream = parameter(C, "stream");
  llvm::SmallVector<Value> Pointers = operands(C, First);
  if (First)
    Pointers.push_back(C.at(First - 2));
  C.E.queue().submit(
      C.S, describe(C, Pointers, GpuWork::Library),
      C.stream(Stream ? C.at(Stream->getArgNo()) : Value::constant(0)));
}

} // namespace umguard::api
