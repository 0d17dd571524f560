// What the passes need from the AST, as plain values: where a statement can be
// inserted, and what calls and accesses are made of.
//
// Code from a macro stands at the macro's use. A template is indexed through
// its instantiations, so several calls may stand at one offset.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_SOURCEINDEX_H
#define UMGUARD_PASSES_REWRITE_SOURCE_SOURCEINDEX_H

#include "passes/rewrite/source/Expr.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
} // namespace clang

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
  /// Only comments and directives lie between here and the statement.
  unsigned PrecedingEnd = 0;
  /// Control cannot enter between the statement and here but through it.
  unsigned SequenceEnd = 0;
  /// If it is a body without braces: where its `if`, `else` or loop begins.
  std::optional<unsigned> UnbracedIn;
  /// The statement around it may run without running this one.
  bool MayBeSkipped = false;
  /// Another statement can go before or after it.
  bool Placeable = true;
  /// It gives hints and checks them, and does nothing else.
  bool OnlyHints = false;
  std::optional<CountedLoop> Counts;
};

/// A pointer or an integer that can be reached from an argument.
struct ArgumentPart {
  /// As in `AccessPath`.
  std::vector<std::int64_t> Steps;
  Expr Value;
  bool IsPointer = false;
  /// Of what a pointer points to. 0 if that has no size.
  std::uint64_t ElementSize = 0;
};

struct Argument {
  Expr Value;
  /// Only for kernels and system functions.
  std::vector<ArgumentPart> Parts;
};

/// Where the line table puts something. For a macro's argument, Clang's
/// releases differ: some give the macro's use, and some the argument itself.
struct DebugPosition {
  unsigned Offset = 0;
  unsigned Spelt = 0;

  bool isAt(unsigned At) const { return At == Offset || At == Spelt; }
};

struct Call : DebugPosition {
  /// Unqualified.
  std::string Callee;
  bool IsKernel = false;
  bool IsSystem = false;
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
  std::array<Expr, 3> Grid, Block;
  /// Each is absent where it is spelt in the body of a macro.
  std::optional<Span> NameRange;
  std::vector<std::optional<Span>> ArgumentRanges;
  /// Its first argument is the address of a pointer to bytes.
  bool YieldsBytes = false;
};

/// Whether the CUDA function of that name prefetches, advises or discards.
bool isHintFunction(std::string_view Name);

/// Whether the library function or namespace of that name may launch, copy or
/// fill.
bool queuesGpuWork(std::string_view Name);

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

/// Where a pointer comes from, or where it goes.
struct FlowNode {
  enum Kind : std::uint8_t {
    /// A member, a global, a capture, or code whose text is not at hand.
    Elsewhere,
    Nowhere,
    Local,
    /// What a call returns or allocates.
    Result,
    /// The `Parameter` of a function of the user's.
    Argument,
    Returned,
    GpuWork,
  };

  Kind Is = Elsewhere;
  /// Those of the variable or the call.
  std::string Name = {};
  DebugPosition At = {};
  std::optional<unsigned> Parameter = {};
};

struct PointerFlow {
  FlowNode From, To;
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
  bool MayThrow = true;
  /// Another source file can call it.
  bool IsExported = false;
  /// By `Range.Begin`, so each follows those around it. The body is not one.
  std::vector<Statement> Statements;
  std::vector<Call> Calls;
  std::vector<Access> Accesses;
  std::vector<Assignment> Writes;
  /// Pointers that a statement is sure to follow.
  std::vector<LocatedExpr> Dereferences;
  std::vector<std::shared_ptr<const Variable>> Locals;
  std::vector<StatusChecker> Checkers;
  std::vector<PointerFlow> PointerFlows;
  std::vector<Precondition> Preconditions;

  /// The statements around an offset, innermost first.
  std::vector<const Statement *> statementsAt(unsigned Offset) const;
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

  /// The innermost function around an offset, or null.
  const Function *functionAt(unsigned Offset) const;
};

/// By absolute path.
using SourceIndex = std::map<std::string, FileIndex>;

/// Adds the unit's files among `Wanted`, or extends their entries.
void indexUnit(clang::ASTContext &Context,
               llvm::function_ref<bool(const std::string &)> Wanted,
               SourceIndex &Index);

} // namespace umguard::rewrite

#endif
