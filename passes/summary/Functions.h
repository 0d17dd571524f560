// The call graph, and what each function may do with its callees.

#ifndef UMGUARD_PASSES_SUMMARY_FUNCTIONS_H
#define UMGUARD_PASSES_SUMMARY_FUNCTIONS_H

#include "passes/summary/PointsTo.h"
#include "passes/summary/VariableUses.h"

#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace llvm {
class Instruction;
class Loop;
class Module;
} // namespace llvm

namespace umguard {

class Functions {
public:
  Functions(const llvm::Module &Code, const libraries::Catalog &Effects);

  const FunctionInfo &operator[](const llvm::Function &F) const {
    return Infos.find(&F)->second;
  }
  const FunctionTable &table() const { return Infos; }
  const PointsTo &pointers() const { return Pointers; }
  /// The functions that a call may run before it returns, with its callbacks.
  llvm::SmallVector<const llvm::Function *, 2>
  calleesOf(const llvm::CallBase &Call) const;
  /// The traits of one instruction, with those of what it calls.
  Traits traitsOf(const llvm::Instruction &I) const;
  Traits traitsOf(const llvm::Loop &L) const;
  const VariableUses &variables() const { return Variables; }
  /// The traits that some function has.
  Traits anywhere() const { return Anywhere; }
  /// How many of the user's functions can reach CUDA.
  unsigned usersOfGpu() const { return UsersOfGpu; }

private:
  Traits launchTraits(const llvm::Instruction &I) const;
  void scan(const llvm::Function &F, FunctionInfo &Info);
  bool inheritFromCallees(const llvm::Function &F);

  FunctionTable Infos;
  PointsTo Pointers;
  /// By function type.
  llvm::DenseMap<const void *, std::vector<const llvm::Function *>>
      AddressTaken;
  VariableUses Variables;
  Traits Anywhere = {};
  unsigned UsersOfGpu = 0;
};

/// Whether `I` reads or writes a flag that threads may share.
bool isSignal(const llvm::Instruction &I);

} // namespace umguard

#endif
