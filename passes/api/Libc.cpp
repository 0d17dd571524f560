// The C library, and the operators `new` and `delete`.

#include "passes/analysis/engine/StringComparisons.h"
#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"

namespace umguard::api {
namespace {

/// The arguments that a format's `%s` conversions read.
void readStrings(Call &C, std::size_t FormatIndex) {
  const std::string Format = C.Mem.string(C.S, C.at(FormatIndex)).value_or("");
  std::size_t Next = FormatIndex + 1;
  for (std::size_t At = Format.find('%'); At != std::string::npos;
       At = Format.find('%', At + 1)) {
    const std::size_t End =
        Format.find_first_not_of("0123456789.+-# '*hlLqjzt", At + 1);
    if (End == std::string::npos)
      break;
    Next += llvm::StringRef(Format).slice(At, End).count('*');
    if (Format[End] == 's')
      C.read(Next);
    Next += Format[End] != '%';
    At = End;
  }
}

/// The intrinsic that does the same as a function of the maths library.
llvm::Intrinsic::ID intrinsicFor(llvm::StringRef Name) {
  namespace is = llvm::Intrinsic;
  Name.consume_back("f");
  return llvm::StringSwitch<is::ID>(Name)
      .Case("cos", is::cos)
      .Case("exp", is::exp)
      .Case("log", is::log)
      .Case("log10", is::log10)
      .Case("log2", is::log2)
      .Case("pow", is::pow)
      .Case("sin", is::sin)
      .Case("sqrt", is::sqrt)
      .Default(is::not_intrinsic);
}

void compareTexts(Call &C, bool StopsAtNul) {
  constexpr std::int64_t Longest = most(Limit::ComparedLength);
  handleInspect(C);
  const std::int64_t Length =
      C.has(Role::Size) ? C.number(Role::Size).value_or(Range::Max) : Longest;
  if (Length > Longest)
    return;
  const auto A = C.Mem.string(C.S, C.at(0), Length);
  const auto B = C.Mem.string(C.S, C.at(1), Length);
  // `memcmp` goes on after a NUL.
  if (A && B &&
      (*A != *B ||
       (StopsAtNul ? std::ssize(*A) < Longest : std::ssize(*A) == Length)))
    C.Result = Value::constant(A->compare(*B));
  else if (A.has_value() != B.has_value())
    C.Result = C.math().select(
        matchesLiteral(C.Mem, C.S, C.at(A ? 1 : 0), A ? *A : *B, Length),
        Value::constant(0),
        C.Values.derived(Digest(C.Result), Range().without(0)));
}

constexpr llvm::StringLiteral PlainNew = "_Znwm";
constexpr llvm::StringLiteral ArrayNew = "_Znam";
constexpr llvm::StringLiteral PlainDelete = "_ZdlPv";
constexpr llvm::StringLiteral ArrayDelete = "_ZdaPv";

bool isAlignedForm(const llvm::Function &Operator) {
  return Operator.getName().contains("align_val_t");
}

/// The library's other forms of `new` and `delete` call those that the program
/// has replaced.
bool forwardToReplacement(Call &C, llvm::ArrayRef<llvm::StringRef> Symbols) {
  if (isAlignedForm(C.Callee))
    return false;
  for (llvm::StringRef Name : Symbols)
    if (const llvm::Function *Own = C.E.program().Code.getFunction(Name);
        Own && !Own->isDeclaration()) {
      C.finishWith(
          C.E.calls().call(C.S, C.Mem.valueOf(*Own, C.S.Path), C.at(0)));
      return true;
    }
  return false;
}

} // namespace

void handlePrint(Call &C) {
  const std::size_t Format = C.index(Role::Subject);
  for (unsigned Buffer : C.Bound.find(C.Described.CpuWrites)) {
    C.write(Buffer);
    C.havoc(Buffer);
  }
  C.read(Format);
  if (Format < C.Args.size() &&
      llvm::any_of(
          C.Args.drop_front(Format + 1),
          [&](const Value &V) { return C.Values.holdsAddress(V); }))
    readStrings(C, Format);
}

void handleInspect(Call &C) {
  accessFromCpu(C);
  C.Result = stableAnswer(C);
  if (C.Callee.arg_empty() || C.Callee.getArg(0)->getType()->isPointerTy())
    return;
  // The solver must know that `log(x)` or `isdigit(c)` depends on its argument.
  const llvm::Type &Argument = *C.Callee.getArg(0)->getType();
  const llvm::Intrinsic::ID Is = intrinsicFor(C.Callee.getName());
  C.Values.define({llvm::Instruction::Call, C.at(0),
                   Is == llvm::Intrinsic::pow ? C.at(1) : Value(),
                   Argument.getScalarSizeInBits(), Argument.isFloatingPointTy(),
                   Is, C.Result});
}

void handleReadEnvironment(Call &C) {
  handleInspect(C);
  if (C.E.options().PlainStart)
    C.Result = Value::constant(0);
}

void handleParseOptions(Call &C) {
  applyDescription(C);
  for (const Value &Flag : settingsNamedBy(C.Mem, C.S, C.arg(Role::Subject)))
    C.Mem.havoc(C.S, Flag, SettingSize);
}

void handleStringLength(Call &C) {
  constexpr std::int64_t Longest = most(Limit::StringLength) - 1;
  accessFromCpu(C);
  const std::optional<std::string> Text =
      C.Mem.string(C.S, C.at(0), Longest + 1);
  if (Text && std::ssize(*Text) <= Longest) {
    C.Result = Value::constant(std::ssize(*Text));
    return;
  }
  C.Result = stableAnswer(C, {0, Range::Max});
  // The solver must know that it is 0 just if the first letter is.
  const Value IsEmpty = C.math().compare(
      llvm::CmpInst::ICMP_EQ, C.Mem.load(C.S, C.at(0), 1), Value::constant(0));
  C.Values.define({.Opcode = llvm::Instruction::PHI,
                   .A = C.math().select(
                       IsEmpty, Value::constant(0),
                       C.Values.derived(Digest(C.Result), {1, Range::Max})),
                   .Result = C.Result});
}

void handleCompareStrings(Call &C) { compareTexts(C, /*StopsAtNul=*/true); }

void handleCompareBytes(Call &C) { compareTexts(C, /*StopsAtNul=*/false); }

void handleAllocateZeroed(Call &C) {
  C.output(Value::address(
      C.create({.Kind = ObjectKind::Heap}, C.byteCount(), Value::constant(0))));
}

void handleNew(Call &C) {
  if (!forwardToReplacement(C, {PlainNew}))
    allocate(C);
}

void handleNewArray(Call &C) {
  if (!forwardToReplacement(C, {ArrayNew, PlainNew}))
    allocate(C);
}

void handleDelete(Call &C) {
  if (!forwardToReplacement(C, {PlainDelete}))
    deallocate(C);
}

void handleDeleteArray(Call &C) {
  if (!forwardToReplacement(C, {ArrayDelete, PlainDelete}))
    deallocate(C);
}

void handleReallocate(Call &C) {
  allocate(C);
  C.Mem.copy(C.S, C.Result, C.arg(Role::Freed), C.arg(Role::Size));
  if (C.arg(Role::Freed) != C.Result)
    deallocate(C);
}

void handleSortOrSearch(Call &C) {
  accessFromCpu(C);
  // One comparison stands for all. `bsearch` has its key ahead of the array,
  // and `qsort_r` its context behind the function.
  auto AnyElement = [&] {
    return C.math().add(C.at(C.index(Role::Count) - 1),
                        C.math().multiply(C.Values.unknown({0, Range::Max}),
                                          C.arg(Role::Size)));
  };
  const Value Element = AnyElement();
  // After a sort, each element may hold the pointers of any other.
  if (!C.Described.CpuWrites.empty())
    C.Mem.copy(C.S, AnyElement(), Element, C.arg(Role::Size));
  const Value First = C.index(Role::Count) > 1 ? C.at(0) : Element;
  if (C.has(Role::ResultWithin))
    C.Result =
        C.math().select(C.Values.unknown({0, 1}), Element, Value::constant(0));
  C.continueFrom(
      C.E.calls().call(C.S, C.arg(Role::Callback),
                       {First, Element, C.at(C.index(Role::Callback) + 1)}));
}

void handleExit(Call &C) {
  C.announce(&Observer::onExit,
             C.at(0).isNull() ? ExitKind::Success : ExitKind::Failure);
  C.finishWith({});
}

/// What follows `setjmp` has been run with the work that was pending there.
void handleLongJump(Call &C) {
  if (!C.S.gpu().pending().empty() && C.E.queue().sharesMemory())
    C.E.gaps().add(GapKind::Unmodelled,
                   quoted(C.name()) +
                       " leaves GPU work pending, and the code "
                       "that it jumps to was checked without it");
  C.announce(&Observer::onExit, ExitKind::Failure);
  C.finishWith({});
}

void handleSetEnvironment(Call &C) {
  if (const std::optional<std::string> Setting = C.Mem.string(C.S, C.at(0)))
    C.E.observers().announceGlobally(&Observer::onEnvironmentChange, *Setting);
}

} // namespace umguard::api
