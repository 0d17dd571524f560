// The C library, and the operators `new` and `delete`.

#include "passes/analysis/engine/UnknownCalls.h"
#include "passes/api/Effects.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

namespace umguard::api {
namespace {

/// Those that its `%s` conversions read, of the arguments behind a format.
llvm::SmallVector<std::size_t> stringsIn(const std::string &Format) {
  llvm::SmallVector<std::size_t> Strings;
  std::size_t Next = 0;
  for (std::size_t At = Format.find('%'); At != std::string::npos;
       At = Format.find('%', At + 1)) {
    const std::size_t End =
        Format.find_first_not_of("0123456789.+-# '*hlLqjzt", At + 1);
    if (End == std::string::npos)
      break;
    Next += llvm::StringRef(Format).slice(At, End).count('*');
    if (Format[End] == 's')
      Strings.push_back(Next);
    Next += Format[End] != '%';
    At = End;
  }
  return Strings;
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
  // `%p` can be read back.
  for (const Value &Printed : C.Args)
    C.Values.loseTrackOf(Printed);
  const std::size_t Format = C.index(Role::Subject);
  for (unsigned Buffer : C.Bound.find(C.Described.CpuWrites)) {
    C.write(Buffer);
    C.havoc(Buffer);
  }
  C.read(Format);
  const bool TakesList = C.Described.HandledBy == libraries::Handler::PrintList;
  // A `va_list` holds what the innermost variadic function was given.
  const llvm::ArrayRef<Value> Given =
      TakesList ? C.E.stack().enclosing().VariadicArguments
                : C.Args.drop_front(std::min(Format + 1, C.Args.size()));
  if (llvm::none_of(Given,
                    [&](const Value &V) { return C.Values.holdsAddress(V); }))
    return;
  for (const std::size_t Index :
       stringsIn(C.Mem.string(C.S, C.at(Format)).value_or("")))
    if (!TakesList)
      C.read(Format + 1 + Index);
    else if (Index < Given.size())
      C.E.accesses().announce(C.S, {.Pointer = Given[Index]});
}

void handlePrintList(Call &C) { handlePrint(C); }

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

/// A pointer that goes into a file or a pipe may come back from any read.
void handleWriteOut(Call &C) {
  applyDescription(C);
  for (unsigned Index : C.Bound.find(C.Described.CpuReads))
    for (const Value &Buffer : C.Mem.targets(C.S, C.at(Index)).Addresses)
      C.Mem.object(C.S, Buffer.Base)
          .Bytes.forEachAddress(
              C.Values, C.S.Path.range(Buffer).low(), Range::Max,
              [&](const Value &Held) { C.Values.loseTrackOf(Held); });
}

/// The CPU goes through the buffers in an array of `iovec`.
static void transferVector(Call &C, bool Fills) {
  const std::optional<std::int64_t> Count = C.number(Role::Count);
  if (!Count || C.E.budget().exceeds(Limit::BatchSize, *Count))
    return applyDescription(C);
  C.read(1, Value::constant(*Count * 2 * PointerSize));
  for (std::int64_t At = 0; At < *Count * 2 * PointerSize;
       At += 2 * PointerSize) {
    const Value Buffer = C.Mem.loadAt(C.S, C.at(1), At);
    const Value Size = C.Mem.loadAt(C.S, C.at(1), At + PointerSize);
    C.E.accesses().announce(C.S, {Buffer, Size, !Fills, Fills});
    if (Fills)
      C.Mem.havoc(C.S, Buffer, C.S.Path.constant(Size));
  }
  C.Result = C.Values.unknown();
}

void handleWriteVector(Call &C) { transferVector(C, /*Fills=*/false); }

void handleReadVector(Call &C) { transferVector(C, /*Fills=*/true); }

/// Stands for the variable that the first argument names. It holds whether the
/// program has changed that, and then the new value.
static Value settingOf(Call &C) {
  const std::string Text = C.Mem.string(C.S, C.at(0)).value_or("");
  ObjectState Unchanged;
  Unchanged.Bytes.Fill = Value::constant(0);
  return Value::address(C.Mem.name(
      Digest(&C.E, llvm::xxh3_64bits(llvm::StringRef(Text).split('=').first)),
      {.Kind = ObjectKind::Handle,
       .Initial = Shared<ObjectState>(std::move(Unchanged))}));
}

static void changeSetting(Call &C, const Value &To) {
  C.Mem.store(C.S, settingOf(C), Value::constant(1));
  C.Mem.storeAt(C.S, settingOf(C), PointerSize, To);
}

void handleUnsetEnvironment(Call &C) { changeSetting(C, Value::constant(0)); }

void handleReadEnvironment(Call &C) {
  handleInspect(C);
  if (C.E.options().PlainStart)
    C.Result = Value::constant(0);
  C.Mem.markPageable(C.Result);
  const Value Setting = settingOf(C);
  C.Result = C.math().select(C.Mem.load(C.S, Setting),
                             C.Mem.loadAt(C.S, Setting, PointerSize), C.Result);
}

void handleParseOptions(Call &C) {
  applyDescription(C);
  if (C.has(Role::Subject))
    for (const Value &Flag : settingsNamedBy(C.Mem, C.S, C.arg(Role::Subject)))
      C.Mem.havoc(C.S, Flag, SettingSize);
  for (const char *Name : {"optarg", "optind", "optopt"})
    if (const llvm::GlobalVariable *Variable =
            C.E.program().Code.getNamedGlobal(Name))
      C.Mem.havoc(C.S, C.Mem.valueOf(*Variable, C.S.Path),
                  C.Mem.layout().getTypeStoreSize(Variable->getValueType()));
}

/// A program sets `errno` only to see whether the next call does. So what it
/// stores there is dropped.
void handleLocateErrno(Call &C) {
  C.Result = C.Mem.slot(Slot::Errno);
  const bool IsSet =
      C.Site && llvm::any_of(C.Site->users(), llvm::IsaPred<llvm::StoreInst>);
  if (IsSet || !C.Mem.load(C.S, C.Result, 4).defined())
    C.Mem.store(C.S, C.Result, C.Values.unknown(), 4);
  if (IsSet)
    C.Result = C.Values.unknown({1, Range::Max});
}

void handleAllocateZeroed(Call &C) {
  C.output(Value::address(
      C.create({.Kind = ObjectKind::Heap}, C.byteCount(), Value::constant(0))));
}

void handleMapMemory(Call &C) {
  constexpr std::int64_t MapShared = 1;
  C.output(Value::address(C.create(
      {.Kind = ObjectKind::Heap,
       .IsSharedMapping =
           (C.number(Role::Flags).value_or(MapShared) & MapShared) != 0},
      C.byteCount())));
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

void handleExitAtOnce(Call &C) {
  C.announce(&Observer::onExit,
             C.at(0).isNull() ? ExitKind::Success : ExitKind::Failure);
  C.finishWith({});
}

/// The handlers run later, when nothing tells any more that the way here was in
/// doubt.
void handleExit(Call &C) {
  handleExitAtOnce(C);
  const bool IsPlain =
      !C.E.threads().currentId() && C.E.stack().enclosing().Path.certain();
  if (!IsPlain)
    C.S.editGpu().doubtAll();
  if (IsPlain || !C.S.gpu().pending().empty())
    C.E.paths().add(C.E.callbacks().exitsLike(C.S), {C.S, {}});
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
  changeSetting(C, C.Values.unknown({1, Range::Max}));
  if (const std::optional<std::string> Setting = C.Mem.string(C.S, C.at(0)))
    C.E.observers().announceGlobally(&Observer::onEnvironmentChange, *Setting);
}

} // namespace umguard::api
