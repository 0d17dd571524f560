// The user's function definitions, and a call graph among them that goes by
// names. It has an edge wherever one function's text names another, so it also
// covers inactive `#if` arms, device code and calls that this build never
// makes.

#ifndef UMGUARD_PASSES_REWRITE_SAFETY_DEFINITIONS_H
#define UMGUARD_PASSES_REWRITE_SAFETY_DEFINITIONS_H

#include "passes/rewrite/program/Snapshot.h"

#include "llvm/ADT/StringMap.h"

#include <set>
#include <vector>

namespace umguard::rewrite {

struct Definition {
  const FileDraft *File;
  const Function *In;

  llvm::ArrayRef<text::Token> tokens() const {
    return File->current().tokensIn(In->Range);
  }
};

using FunctionSet = std::set<const Function *>;

class Definitions {
public:
  /// Indexes every file of the snapshot.
  explicit Definitions(const Snapshot &Now);

  llvm::ArrayRef<Definition> all() const { return All; }
  /// Those with this unqualified name, in any class or namespace.
  llvm::ArrayRef<Definition> named(llvm::StringRef Name) const;

  /// The functions that pass `Test`, and all that may call one of them.
  FunctionSet withCallers(llvm::function_ref<bool(Definition)> Test) const;
  /// Whether a call that does not name the function may run it. That holds for
  /// a lambda, an operator, a virtual method, and one whose address is taken.
  bool mayBeCalledIndirectly(const Function &In) const;

private:
  const Snapshot &Now;
  std::vector<Definition> All;
  llvm::StringMap<std::vector<Definition>> ByName;
  /// For the name of each function, the definitions that mention it.
  llvm::StringMap<std::vector<Definition>> Mentions;
};

} // namespace umguard::rewrite

#endif
