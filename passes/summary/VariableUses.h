// Which global variables a function, with its callees, reads and changes.

#ifndef UMGUARD_PASSES_SUMMARY_VARIABLEUSES_H
#define UMGUARD_PASSES_SUMMARY_VARIABLEUSES_H

#include "passes/summary/FunctionTable.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SparseBitVector.h"

namespace llvm {
class GlobalVariable;
} // namespace llvm

namespace umguard {

class VariableUses {
public:
  using List = llvm::SmallVector<const llvm::GlobalVariable *>;

  VariableUses() = default;
  /// The table has to list each function's callees, and say which are fatal.
  VariableUses(const llvm::Module &Code, const FunctionTable &Table);

  /// All that `F` may name.
  List namedBy(const llvm::Function &F) const;
  /// Those that a call which returns may name.
  List reachedBy(const llvm::Function &F) const;
  /// Whether such a call can at most read `Variable`.
  bool isOnlyRead(const llvm::GlobalVariable &Variable,
                  const llvm::Function &F) const;

private:
  using Set = llvm::SparseBitVector<>;
  struct Uses {
    Set Named, Reached, Stored;
  };

  void scan(const llvm::Function &F);
  List list(const Set &Numbers) const;

  /// A variable's number is its position. The flag says that its address is
  /// never taken.
  llvm::MapVector<const llvm::GlobalVariable *, bool> Variables;
  llvm::DenseMap<const llvm::Function *, Uses> ByFunction;
};

} // namespace umguard

#endif
