// Source expressions without side effects, as plain values that can be moved to
// another place in the program and printed there.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_EXPR_H
#define UMGUARD_PASSES_REWRITE_SOURCE_EXPR_H

#include "passes/rewrite/source/Span.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace umguard::rewrite {

struct Variable;

struct Expr {
  enum Kind : std::uint8_t {
    /// Has side effects or is not understood, so it is never printed.
    Opaque,
    Literal,
    Name,
    This,
    /// `Text` is a field, or a getter with its parentheses.
    Member,
    Subscript,
    Unary,
    Binary,
    Conditional,
    /// `Text` is the type.
    Cast,
    Call,
    /// A braced temporary or a closure, whose operands are each a `Field`.
    /// Only its members can be printed.
    Aggregate,
    Field,
  };
  enum class Access : std::uint8_t {
    Public,
    /// Not public, but the function that holds the expression may use it.
    Granted,
    Denied,
  };

  Kind Op = Opaque;
  std::string Text;
  std::vector<Expr> Operands;
  /// Of a constant integer. Only a literal's is the same in every build.
  std::optional<std::int64_t> Value;
  /// What a `Name` refers to. Text that is copied verbatim, such as
  /// `sizeof(T)`, gets a nameless variable whose scope is its function.
  std::shared_ptr<const Variable> Var;
  /// `Member`: reached with `->`.
  bool Arrow = false;
  /// A `This` is implicit, or a `Subscript` indexes an array and no pointer.
  bool Direct = false;
  Access Visibility = Access::Public;

  static Expr number(std::int64_t Value);
  static Expr verbatim(std::string Text);
  /// These fold what they can, as in `*&x`, `(&s)->f` and `0 * n`.
  static Expr unary(std::string Operator, Expr Operand);
  static Expr binary(std::string Operator, Expr Left, Expr Right);
  static Expr member(Expr Base, std::string Name, bool Arrow,
                     Access Visibility = Access::Public);

  bool isNumber(std::int64_t N) const { return Op == Literal && Value == N; }
  /// Whether `Test` holds for this or for any part of it.
  bool any(llvm::function_ref<bool(const Expr &)> Test) const;
};

/// Anything that a name can refer to: a variable, a constant or a macro.
struct Variable {
  std::string Name;
  std::string File;
  /// The text in which it can be named. `Scope.Begin` also identifies it among
  /// the file's variables of that name.
  Span Scope;
  bool Global = false;
  std::optional<unsigned> Parameter;
  /// Its initial value, if it has one, is a pointer that is never null.
  bool NonNull = false;
  /// Its declared type is a template parameter, as in `Body body`.
  bool HasGenericType = false;
  Expr Initial;

  bool isSame(const Variable &Other) const {
    return Name == Other.Name && File == Other.File &&
           Scope.Begin == Other.Scope.Begin;
  }
};

/// Rebuilds `E` from its leaves up, folding as it goes. `Replace` sees each
/// node after its operands.
Expr transform(const Expr &E, llvm::function_ref<Expr(Expr)> Replace);

bool isPrintable(const Expr &E);
std::string print(const Expr &E);

/// The value in the build that was analysed.
std::optional<std::int64_t> constantValue(const Expr &E);

/// Whether assigning to `Target` may change the value of `E`.
bool dependsOn(const Expr &E, const Expr &Target);

/// `E` without its trailing subscripts: `a.rows` for `a.rows[i][j]`.
const Expr &arrayOf(const Expr &E);

/// The pointer without casts and offsets: `p` for `(char *)&p[i] + 4`.
Expr basePointer(const Expr &Pointer);

} // namespace umguard::rewrite

#endif
