// What the passes need from the AST, as plain values: where a statement can be
// inserted, and what calls and accesses are made of.
//
// Code from a macro stands at the macro's use. A template is indexed through
// its instantiations, so several calls may stand at one offset.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_SOURCEINDEX_H
#define UMGUARD_PASSES_REWRITE_SOURCE_SOURCEINDEX_H

#include "passes/rewrite/source/Expr.h"
#include "passes/rewrite/source/LibraryCalls.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace umguard::rewrite {

/// `for (Counter = First; Counter < Limit; ++Counter)`.
struct CountedLoop {
  Expr Counter, First, Limit;
};

struct Statement {
  enum Kind : std::uint8_t { Simple, Declaration, Jump, Block, Branch, Loop };

  Kind Is = Simple;
  /// With its semicolon and without its labels.
  Span Range;
  /// The end of the code before it. Only comments and directives lie between.
  unsigned PrecedingEnd = 0;
  /// The end of the code that it dominates: that of its block, or else the next
  /// label.
  unsigned SequenceEnd = 0;
  /// For a body without braces, the offset of its `if`, `else` or loop.
  std::optional<unsigned> UnbracedIn;
  /// The statement around it may run without running this one.
  bool MayBeSkipped = false;
  /// Another statement can go before or after it.
  bool Placeable = true;
  /// It gives hints and checks them, and does nothing else.
  bool OnlyHints = false;
  std::optional<CountedLoop> Counts;
  /// The statement around it, as an index of `Function::Statements`.
  std::optional<unsigned> Parent;
};

/// A pointer or an integer in an argument. A struct `s` has the parts `s.size`
/// and `s.data`, and a pointer `p` to it has `p`, `p->size` and `p->data`.
struct ArgumentPart {
  /// The byte offsets that lead to it, as in a footprint's `AccessPath`.
  std::vector<std::int64_t> Steps;
  Expr Value;
  bool IsPointer = false;
  /// The size of what a pointer points to, or 0 if that has none.
  std::uint64_t ElementSize = 0;
};

struct Argument {
  Expr Value;
  /// Only for kernels and system functions.
  std::vector<ArgumentPart> Parts;
};

/// Where debug information, and so the trace, locates a call or an access. For
/// a macro's argument, Clang's releases differ: some give the macro's use, and
/// some the argument itself.
struct DebugPosition {
  unsigned Offset = 0;
  unsigned Spelt = 0;

  bool isAt(unsigned At) const { return At == Offset || At == Spelt; }
};

/// A function by its name, or a lambda by an offset in its text. With neither,
/// the function is not known.
struct FunctionName {
  std::string Name;
  std::optional<unsigned> LambdaAt;
};

/// A call, a launch or a construction.
struct Call : DebugPosition {
  /// The unqualified name. Empty for a call through a pointer.
  std::string Callee;
  /// What a system function does. Never null.
  const libraries::Description *Does = &describeFunction("");
  libraries::ThreadEffect Threads = libraries::ThreadEffect::None;
  /// It yields an object such as a `std::lock_guard`.
  bool IsScopedLock = false;
  /// The function whose address it is given.
  FunctionName Callback;
  bool IsKernel = false;
  bool IsSystem = false;
  bool IsMethod = false;
  /// It calls a function of the user's that this unit does not define.
  bool IsUndefined = false;
  /// Its statement may run without making the call.
  bool MayBeSkipped = false;
  /// A hint in the form that the toolkit no longer has.
  bool Obsolete = false;
  /// For a launch through the API, those of the kernel.
  std::vector<Argument> Arguments;
  /// The value of `this` in the callee.
  Expr Object;
  /// The pointer that the result is assigned to.
  Expr Result;
  /// The literal 0 for the default stream.
  Expr Stream;
  /// One for each axis, or none if it is no launch or they are not known.
  std::vector<Expr> Grid, Block;
  /// Each is absent where it is spelt in the body of a macro.
  std::optional<Span> Range, NameRange;
  std::vector<std::optional<Span>> ArgumentRanges;
  /// Its first argument is the address of a pointer to bytes.
  bool YieldsBytes = false;

  bool allocates(libraries::Resource Kind) const {
    return Does->Allocates == Kind;
  }
  bool freesMemory() const;
};

/// `Pointer[Index]` or `*Pointer`.
struct Access : DebugPosition {
  Expr Pointer, Index;
  /// Its statement may run without it.
  bool MayBeSkipped = false;
};

/// `Test && ...`, whose right side lies in `Range`.
struct Precondition {
  Span Range;
  Expr Test;
};

struct LocatedExpr {
  unsigned Offset = 0;
  Expr Of;
};

struct Assignment : LocatedExpr {
  /// A loop's increment counts as being at the loop's end, but stands here.
  unsigned Spelt = 0;
};

/// A macro or function in which the user wraps CUDA calls to check them.
struct StatusChecker {
  unsigned Offset = 0;
  std::string Name;
  /// It is given the driver's status, which is not the runtime's.
  bool ForDriver = false;
};

/// A function or a lambda. Nothing inside a lambda belongs to its function.
struct Function {
  std::string Name;
  /// The class of a method.
  std::string Class;
  /// With the parameters and the member initialisers.
  Span Range;
  /// Why no CUDA call can go in it. Empty if one can.
  std::string WhyNoCudaCalls;
  bool IsLambda = false;
  bool IsVirtual = false;
  /// It is a template, or stands in one.
  bool IsTemplate = false;
  /// It is compiled for the GPU, and perhaps for the CPU too.
  bool IsDeviceCode = false;
  /// It has a loop that may wait for another thread's store.
  bool Spins = false;
  bool MayThrow = true;
  /// Another source file can call it.
  bool IsExported = false;
  /// Sorted by `Range.Begin`, so outer ones come first. The function's own
  /// braces are not among them.
  std::vector<Statement> Statements;
  std::vector<Call> Calls;
  std::vector<Access> Accesses;
  std::vector<Assignment> Writes;
  /// The pointer members that a braced list gives a value other than null.
  std::vector<LocatedExpr> ListedMembers;
  /// Pointers that a statement surely dereferences, and that are thus not null.
  std::vector<LocatedExpr> Dereferences;
  std::vector<std::shared_ptr<const Variable>> Locals;
  std::vector<StatusChecker> Checkers;
  /// The offsets of the calls that ask for the time between two events.
  std::vector<unsigned> Timers;
  std::vector<Span> DeadBranches;
  std::vector<Precondition> Preconditions;
  /// The offsets of the calls that are not the system's, sorted.
  std::vector<unsigned> UserCalls;

  /// The statements around an offset, innermost first.
  std::vector<const Statement *> statementsAt(unsigned Offset) const;
  /// Those that begin at or after an offset.
  llvm::ArrayRef<Statement> statementsFrom(unsigned Offset) const;
  bool callsUserCode(Span Within) const;
  /// Puts the statements in order, drops repeats, and sets their parents and
  /// `UserCalls`.
  void finish();
  /// Adds what another instance of the same text does. Call `finish` after it.
  void absorb(Function Other);
  /// Whether anything in `Within` may change the value of `E`.
  bool changes(const Expr &E, Span Within) const;
  /// Whether what is at `Earlier` has run whenever control is at `Later`.
  bool dominates(unsigned Earlier, unsigned Later) const;
};

/// The GPU API that a file can call, in every unit that reads it.
enum class Api : std::uint8_t {
  None,
  Driver,
  Maca,
  /// The CUDA runtime from C, which cannot include `umguard/hints.h`.
  RuntimeInC,
  Runtime,
};

struct FileIndex {
  Api Sees = Api::Runtime;
  std::map<Span, Function> Functions;
  /// The variables and members that the file declares, apart from numbers:
  /// pointers to numbers and arrays of them, and all the others.
  llvm::StringSet<> NamesOfNumberArrays, NamesOfObjects;

  /// The innermost function around an offset, or null.
  const Function *functionAt(unsigned Offset) const;
};

} // namespace umguard::rewrite

#endif
