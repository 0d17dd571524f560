// What is known about a function before it runs.

#ifndef UMGUARD_PASSES_ANALYSIS_FUNCTIONS_H
#define UMGUARD_PASSES_ANALYSIS_FUNCTIONS_H

#include "passes/analysis/Traits.h"
#include "passes/ir/FunctionKinds.h"
#include "passes/ir/FunctionNames.h"
#include "passes/ir/Locations.h"
#include "passes/ir/TypeInfo.h"
#include "passes/ir/VariableNames.h"
#include "passes/libraries/Catalog.h"
#include "passes/libraries/Signature.h"

#include "llvm/ADT/DenseMap.h"

#include <memory>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace umguard {

struct FunctionBody;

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
  std::shared_ptr<FunctionBody> Body;

  bool Reached = false;
  /// Instructions interpreted in it and its callees, and the number of calls.
  std::uint64_t Cost = 0;
  std::uint64_t Calls = 0;
};

class Functions {
public:
  Functions(const llvm::Module &Code, const libraries::Catalog &Effects);

  FunctionInfo &operator[](const llvm::Function &F) {
    return Infos.find(&F)->second;
  }
  /// The traits of one instruction, with those of what it calls.
  Traits traitsOf(const llvm::Instruction &I);
  /// The variables that `F` or its callees name.
  const std::vector<const llvm::GlobalVariable *> &
  variablesOf(const llvm::Function &F);
  /// The traits that some function has.
  Traits anywhere() const { return Anywhere; }

private:
  void scan(const llvm::Function &F, FunctionInfo &Info);
  void propagate(const llvm::Module &Code);

  llvm::DenseMap<const llvm::Function *, FunctionInfo> Infos;
  llvm::DenseMap<const llvm::Function *,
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
