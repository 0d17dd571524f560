// The lines, comments and directives of a source file, which no AST has.

#ifndef UMGUARD_PASSES_REWRITE_SOURCE_OUTLINE_H
#define UMGUARD_PASSES_REWRITE_SOURCE_OUTLINE_H

#include "passes/rewrite/source/Span.h"
#include "passes/text/LineIndex.h"
#include "passes/text/Scanner.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace umguard::rewrite {

class Outline {
public:
  explicit Outline(std::string Contents);

  llvm::StringRef text() const { return *Text; }

  /// Lines and columns count from 1. Column 0 is the line's first token.
  unsigned offsetOf(unsigned Line, unsigned Column) const;
  std::pair<unsigned, unsigned> lineAndColumn(unsigned Offset) const;
  unsigned lineBegin(unsigned Offset) const;
  /// Before the line break.
  unsigned lineEnd(unsigned Offset) const;
  llvm::StringRef indentAt(unsigned Offset) const;
  /// The line break that is in use near an offset.
  llvm::StringRef newlineAt(unsigned Offset) const;

  /// The tokens that begin in a range, without comments.
  llvm::ArrayRef<text::Token> tokensIn(Span Range) const;
  /// Whether the code in a range has that identifier.
  bool mentions(Span Range, llvm::StringRef Name) const;
  bool anyName(Span Range,
               llvm::function_ref<bool(llvm::StringRef)> Test) const;
  /// The indentation of the line, or of the comment that runs into it.
  llvm::StringRef indentOfCode(unsigned Offset) const;

  // An arm is the text between two directives of one `#if`, such as from its
  // `#else` to its `#endif`.

  /// The innermost arm of an `#if` around an offset, or else the whole file.
  Span armAt(unsigned Offset) const;

  /// All arms but that of an include guard.
  std::vector<Span> conditionalArms() const;
  /// For each conditional arm around an offset, outermost first: the lines that
  /// open it, as in "#ifdef A" and "#else".
  using Conditions = std::vector<std::vector<std::string>>;
  Conditions conditionsAt(unsigned Offset) const;
  /// The macros that are defined in a range.
  std::vector<llvm::StringRef> macrosIn(Span Range) const;

  /// A launch, a call or an include that cannot be compiled without CUDA.
  struct CudaUse {
    Conditions Under;
    /// For an include: the next line.
    std::optional<unsigned> AfterInclude;
  };
  const std::vector<CudaUse> &cudaUses() const;
  /// The first use that is compiled whenever the offset is, or null.
  const CudaUse *cudaUseFor(unsigned Offset) const;
  /// Whether the file has CUDA code, and all of it is under some `#if`.
  bool isCudaOptional() const;

  /// Where lines can go in front of the statement at `Begin` without parting it
  /// from its comments and pragmas. Absent if code before `PrecedingEnd` shares
  /// its line.
  std::optional<unsigned> lineAbove(unsigned PrecedingEnd,
                                    unsigned Begin) const;
  /// The end of the line, if no more than comments follow `Offset` on it.
  std::optional<unsigned> endOfBareLine(unsigned Offset) const;

  /// Whether an arm of an `#if` in the gap before a statement ends in the head
  /// of one, such as `if (x)` or `else`. In some build, it is then that body.
  bool hasConditionalHead(Span Gap) const;
  /// The first token of code from an offset on, in whatever arm.
  llvm::StringRef nextCode(unsigned Offset) const;

  /// As they are written, without their quotes or brackets.
  std::vector<llvm::StringRef> headersIn(Span Range) const;
  bool includes(llvm::StringRef Header) const;
  /// The line at which to include a header that the code in `Users` needs.
  /// Without `AlwaysCuda`, a conditional CUDA include draws it into its arm.
  unsigned placeForInclude(Span Users, bool AlwaysCuda) const;

private:
  /// A comment, a directive, or the code on one logical line.
  struct Element {
    enum Kind : std::uint8_t { Code, Comment, Directive };
    Kind Is;
    Span Range;
    /// The name of a directive, such as "ifdef".
    llvm::StringRef Name;

    bool opensConditional() const { return Name.starts_with("if"); }
    bool switchesArm() const { return Name.starts_with("el"); }
  };

  const std::vector<Element> &elements() const;
  /// The elements that end after an offset.
  llvm::ArrayRef<Element> elementsFrom(unsigned Offset) const;
  /// The arms of every `#if`, each before those around it.
  const std::vector<Span> &arms() const;
  /// The token after a directive's name: `N` in `#define N 1`.
  llvm::StringRef subjectOf(const Element &E) const;
  /// The header that `E` includes, or empty.
  llvm::StringRef headerOf(const Element &E) const;
  unsigned nextLine(unsigned Offset) const;
  bool isIncludeGuard(const Element &E) const;
  /// Updates the conditions that hold, as `E` is passed.
  void track(const Element &E, Conditions &Open) const;
  /// Whether `E` is a pragma that applies to the next statement.
  bool bindsToStatement(const Element &E) const;

  /// On the heap, so that tokens stay valid when the outline is moved.
  std::unique_ptr<const std::string> Text;
  text::LineIndex Lines;

  // Each is computed on first use.
  mutable std::optional<std::vector<text::Token>> Tokens;
  mutable std::optional<std::vector<Span>> Arms;
  mutable std::optional<std::vector<Element>> Elements;
  mutable std::optional<std::vector<CudaUse>> CudaUses;
};

} // namespace umguard::rewrite

#endif
