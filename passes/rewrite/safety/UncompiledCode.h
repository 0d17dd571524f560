// The code that another build may have, and of which this one has only the
// text: arms of an `#if` that are off, and branches that a constant rules out.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_UNCOMPILEDCODE_H
#define UMGUARD_PASSES_REWRITE_SAFETY_UNCOMPILEDCODE_H

#include "passes/rewrite/safety/Definitions.h"

#include "llvm/ADT/StringSet.h"

namespace umguard::rewrite {

/// The arms of `#if` that some unit has passed over.
std::vector<Span> skippedArms(const Snapshot &Now, const FileDraft &File);

class UncompiledCode {
public:
  explicit UncompiledCode(const Snapshot &Now);

  /// Whether any of it has such a word, itself or in a macro that it uses.
  bool mentions(llvm::function_ref<bool(llvm::StringRef)> Test) const;
  /// Whether any of it could get hold of the memory. In a function that has the
  /// pointer, that is code which names any pointer or object. Elsewhere it must
  /// name a variable or a function that leads to the pointer.
  bool mayGet(const Reach &Memory) const;

private:
  using Tokens = llvm::ArrayRef<text::Token>;
  /// It is given the tokens, and the position of a word in them.
  using WordTest = llvm::function_ref<bool(Tokens, std::size_t)>;

  struct Piece {
    const FileDraft *File;
    Span Range;

    Tokens tokens() const { return File->current().tokensIn(Range); }
  };
  struct Macro {
    Tokens Parameters, Body;
    bool IsCompiled;
  };

  void addIncludedFiles(Piece Includer);
  void addMacros(const FileDraft &File);
  bool anyWord(Tokens Text, WordTest Test, llvm::StringSet<> &Expanded,
               Tokens Parameters = {}) const;
  bool mayYieldPointer(Tokens Text, std::size_t At) const;
  bool usesOtherMacroOnPointers(Definition Holder) const;
  llvm::StringSet<> namesLeadingTo(const Reach &Memory,
                                   const FunctionSet &Holders) const;

  const Snapshot &Now;
  const Definitions Code;
  std::vector<Piece> Pieces;
  /// Every definition of each name, on either side of an `#if`.
  llvm::StringMap<std::vector<Macro>> Macros;
};

} // namespace umguard::rewrite

#endif
