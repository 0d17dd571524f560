// The C library, and the operators `new` and `delete`.
//
// Letters: the CPU reads r, writes w and updates u, for n bytes, times m. P is
// a format for `printf` and G one for `scanf`. o receives a pointer, p is one
// to release, and F is a function.

#include "passes/analysis/Calls.h"
#include "passes/api/Call.h"
#include "passes/rules/Checks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Module.h"

namespace umguard {
namespace {

Value byteCount(Call &C) {
  return C.has('m') ? C.math().multiply(C.arg('n'), C.arg('m')) : C.arg('n');
}

/// The arguments that a format's `%s` conversions read.
void readStrings(Call &C, std::size_t FormatIndex) {
  const std::string Format =
      C.M.Mem.string(C.S, C.at(FormatIndex)).value_or("");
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

void touch(Call &C) {
  const std::string_view Shape = C.Model.Shape;
  const Value Size = byteCount(C);
  const std::size_t Scans = Shape.find('G');
  for (std::size_t I = 0; I < C.Args.size(); ++I) {
    const char Letter = I > Scans ? 'w' : I < Shape.size() ? Shape[I] : '-';
    if (Letter == 'r' || Letter == 'u' || Letter == 'P')
      C.read(I, Letter == 'P' ? Value() : Size);
    if (Letter == 'P' &&
        llvm::any_of(C.Args.drop_front(I + 1), [&](const Value &V) {
          return C.M.Values.holdsAddress(V);
        }))
      readStrings(C, I);
    if (Letter != 'w' && Letter != 'u')
      continue;
    C.write(I, Size);
    if (std::optional<std::int64_t> Bytes = C.S.Path.constant(Size))
      C.M.Mem.scramble(C.S, C.Args[I], Bytes);
    else
      scrambleArgument(C.M, C.S, C.Args[I], C.Site, I);
  }
  C.Result = {};
}

void touchAndReturnFirst(Call &C) {
  touch(C);
  C.Result = C.at(0);
}

void copyBytes(Call &C) {
  C.read(1, C.arg('n'));
  C.write(0, C.arg('n'));
  C.M.Mem.copy(C.S, C.at(0), C.at(1), C.arg('n'));
  C.Result = C.at(0);
}

void setBytes(Call &C) {
  C.write(0, C.arg('n'));
  C.M.Mem.fill(C.S, C.at(0), C.has('c') ? C.arg('c') : Value::constant(0),
               C.arg('n'));
  C.Result = C.at(0);
}

/// The same question about the same bytes has the same answer.
Value answer(Call &C, Range Bounds = {}) {
  Digest Key(&C.Callee);
  for (const Value &Argument : C.Args) {
    Key.add(Argument);
    for (const Value &Address : C.M.Mem.targets(C.S, Argument).Addresses)
      Key.add(C.M.Mem.object(C.S, Address.Base).Version);
  }
  return C.M.Values.derived(Key, Bounds);
}

void inspect(Call &C) {
  touch(C);
  C.Result = answer(C);
}

void measure(Call &C) {
  constexpr std::int64_t Longest = 255;
  touch(C);
  const std::optional<std::string> Text =
      C.M.Mem.string(C.S, C.at(0), Longest + 1);
  C.Result = Text && std::ssize(*Text) <= Longest
                 ? Value::constant(std::ssize(*Text))
                 : answer(C, {0, Range::Max});
}

void compare(Call &C) {
  constexpr std::int64_t Longest = 64;
  inspect(C);
  const std::int64_t Limit =
      C.has('n') ? C.number('n').value_or(Range::Max) : Longest;
  if (Limit > Longest)
    return;
  const auto A = C.M.Mem.string(C.S, C.at(0), Limit);
  const auto B = C.M.Mem.string(C.S, C.at(1), Limit);
  // `memcmp` goes on after a NUL.
  if (A && B &&
      (*A != *B || (C.nameContains("str") ? std::ssize(*A) < Longest
                                          : std::ssize(*A) == Limit)))
    C.Result = Value::constant(A->compare(*B));
}

void search(Call &C) {
  touch(C);
  C.Result = C.math().select(answer(C, {0, 1}),
                             C.math().add(C.at(0), answer(C, {0, Range::Max})),
                             Value::constant(0));
}

void allocate(Call &C) {
  const Value Block =
      Value::address(C.create({.Kind = ObjectKind::Heap}, byteCount(C),
                              C.has('m') ? Value::constant(0) : Value()));
  if (C.has('o'))
    C.output('o', Block);
  else
    C.Result = Block;
}

void release(Call &C) {
  checkDeallocation(C.M, C.S, C.arg('p'), C.name(), MemoryKind::Pageable);
  const Targets All = C.M.Mem.targets(C.S, C.arg('p'));
  if (const Value *Only = All.only();
      Only && C.M.Mem.kind(Only->Base) == ObjectKind::Heap &&
      !C.M.Mem.object(C.S, Only->Base).Many)
    C.S.Heap.edit(Only->Base) = {};
}

/// The library's other forms of `new` and `delete` call those that the program
/// has replaced.
bool forwardToReplacement(Call &C, llvm::StringRef Array,
                          llvm::StringRef Plain) {
  if (C.Callee.getName().contains("align_val_t"))
    return false;
  for (llvm::StringRef Name : {C.nameContains("[]") ? Array : Plain, Plain})
    if (const llvm::Function *Own = C.M.Module.getFunction(Name);
        Own && !Own->isDeclaration()) {
      C.finishWith(call(C.M, C.S, C.M.Mem.valueOf(*Own, C.S.Path), C.at(0)));
      return true;
    }
  return false;
}

void newObject(Call &C) {
  if (!forwardToReplacement(C, "_Znam", "_Znwm"))
    allocate(C);
}

void deleteObject(Call &C) {
  if (!forwardToReplacement(C, "_ZdaPv", "_ZdlPv"))
    release(C);
}

void reallocate(Call &C) {
  allocate(C);
  C.M.Mem.copy(C.S, C.Result, C.arg('p'), C.arg('n'));
  if (C.arg('p') != C.Result)
    release(C);
}

void sort(Call &C) {
  touch(C);
  C.M.Callbacks.noteCall(C.M, C.S, C.Args);
}

void exitProgram(Call &C) {
  C.M.Hints.terminate(C.S, !C.at(0).isNull());
  C.finishWith({});
}

void registerExit(Call &C) {
  const std::pair Handler(C.arg('F'), C.at(1));
  if (!llvm::is_contained(C.M.ExitHandlers, Handler))
    C.M.ExitHandlers.push_back(Handler);
}

void setVariable(Call &C) {
  const std::string Name = C.M.Mem.string(C.S, C.at(0)).value_or("");
  C.M.ChoosesDevices |= Name.starts_with("CUDA_VISIBLE_DEVICES") ||
                        Name.starts_with("CUDA_MANAGED_FORCE_DEVICE_ALLOC");
}

void sleep(Call &C) {
  noteNoWait(C.M, C.S,
             "sleeping proves nothing: work counts as running until a "
             "call shows that it is complete");
}

constexpr Row Rows[] = {
    {"malloc valloc", allocate, "n"},
    {"operator%new operator%new[]", newObject, "n"},
    {"operator%delete operator%delete[]", deleteObject, "p"},
    {"calloc", allocate, "nm"},
    {"aligned_alloc memalign", allocate, "-n"},
    {"posix_memalign", allocate, "o-n"},
    {"realloc", reallocate, "pn", Traits::StoresPointers},
    {"free", release, "p"},

    {"memcpy memmove __memcpy_chk __memmove_chk", copyBytes, "--n",
     Traits::StoresPointers},
    {"memset __memset_chk", setBytes, "-cn"},
    {"bzero explicit_bzero", setBytes, "-n"},
    {"memcmp bcmp strncmp", compare, "rrn"},
    {"strcmp", compare, "rr"},
    {"strlen", measure, "r"},
    {"strcasecmp strncasecmp strcoll strspn strcspn", inspect, "rr"},
    {"strnlen wcslen atoi atol atoll atof getenv", inspect, "r"},
    {"strchr strrchr strstr strpbrk", search, "rr"},
    {"memchr memrchr", search, "r-n"},
    {"strtol strtoul strtoll strtoull strtod strtof", touch, "rw"},
    {"strcpy stpcpy __strcpy_chk", touchAndReturnFirst, "wr"},
    {"strncpy __strncpy_chk", touchAndReturnFirst, "wrn"},
    {"strcat strncat __strcat_chk __strncat_chk", touchAndReturnFirst, "ur"},
    {"strtok strtok_r", touch, "ur"},
    {"strdup strndup puts fputs fputs_unlocked perror fopen fopen64 open "
     "open64",
     touch, "r"},
    {"qsort qsort_r", sort, "unm"},
    {"bsearch", sort, "-rnm"},

    {"printf", touch, "P"},
    {"fprintf dprintf __printf_chk", touch, "-P"},
    {"__fprintf_chk", touch, "--P"},
    {"sprintf", touch, "wP"},
    {"snprintf", touch, "w-P"},
    {"__sprintf_chk", touch, "w--P"},
    {"__snprintf_chk", touch, "w---P"},
    {"scanf", touch, "G"},
    {"fscanf", touch, "-G"},
    {"sscanf", touch, "rG"},
    {"fgets fgets_unlocked __fgets_chk", touch, "w"},
    {"fread fread_unlocked", touch, "wnm"},
    {"__fread_chk", touch, "w-nm"},
    {"fwrite fwrite_unlocked", touch, "rnm"},
    {"read pread pread64 recv recvfrom __read_chk", touch, "-wn"},
    {"write pwrite pwrite64 send sendto", touch, "-rn"},

    {"exit _exit _Exit quick_exit", exitProgram},
    {"atexit __cxa_atexit", registerExit, "F"},
    {"setenv putenv", setVariable},
    {"sleep usleep nanosleep clock_nanosleep sched_yield "
     "std::this_thread::sleep_for "
     "std::this_thread::sleep_until",
     sleep, "", Traits::Sleeps | Traits::HidesBody},
};

} // namespace

llvm::ArrayRef<Row> libcRows() { return Rows; }

} // namespace umguard
