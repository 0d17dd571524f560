// What is known about a function before it runs.

#ifndef UMGUARD_PASSES_SUMMARY_FUNCTIONS_H
#define UMGUARD_PASSES_SUMMARY_FUNCTIONS_H

#include "passes/ir/FunctionNames.h"
#include "passes/libraries/Catalog.h"
#include "passes/libraries/Signature.h"
#include "passes/summary/Traits.h"

#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace llvm {
class GlobalVariable;
class Instruction;
class Loop;
class Module;
} // namespace llvm

namespace umguard {

struct FunctionInfo {
  FunctionName Name;
  /// The description that stands in for its body, if any, and the parameters
  /// that it refers to.
  const libraries::Description *Model = nullptr;
  std::optional<libraries::Signature> Declared;
  /// Those of its own instructions, and those that include its callees.
  Traits Own = {};
  Traits All = {};
  std::vector<const llvm::Function *> Callees;
};

class Functions {
public:
  Functions(const llvm::Module &Code, const libraries::Catalog &Effects);

  const FunctionInfo &operator[](const llvm::Function &F) const {
    return Infos.find(&F)->second;
  }
  /// The traits of one instruction, with those of what it calls.
  Traits traitsOf(const llvm::Instruction &I) const;
  Traits traitsOf(const llvm::Loop &L) const;
  /// The variables that `F` or its callees name.
  const std::vector<const llvm::GlobalVariable *> &
  variablesOf(const llvm::Function &F) const;
  /// The traits that some function has.
  Traits anywhere() const { return Anywhere; }

private:
  void scan(const llvm::Function &F, FunctionInfo &Info);
  void propagate(const llvm::Module &Code);

  llvm::DenseMap<const llvm::Function *, FunctionInfo> Infos;
  mutable llvm::DenseMap<const llvm::Function *,
                         std::vector<const llvm::GlobalVariable *>>
      Variables;
  /// By function type: what an indirect call may reach.
  llvm::DenseMap<const void *, std::vector<const llvm::Function *>>
      AddressTaken;
  Traits Anywhere = {};
};

/// Whether `I` reads or writes a flag that threads may share.
bool isSignal(const llvm::Instruction &I);

} // namespace umguard

#endif
