// The name of each function, and the description that stands in for its body.

#ifndef UMGUARD_PASSES_SUMMARY_FUNCTIONTABLE_H
#define UMGUARD_PASSES_SUMMARY_FUNCTIONTABLE_H

#include "passes/ir/FunctionNames.h"
#include "passes/libraries/Catalog.h"
#include "passes/libraries/Signature.h"
#include "passes/summary/Traits.h"

#include "llvm/ADT/DenseMap.h"

namespace llvm {
class CallBase;
class Module;
} // namespace llvm

namespace umguard {

struct FunctionInfo {
  FunctionName Name;
  /// The description, if it has one, and the parameters that this refers to.
  const libraries::Description *Model = nullptr;
  std::optional<libraries::Signature> Declared;
  /// Those of its own instructions, and those that include its callees.
  Traits Own = {};
  Traits All = {};
  std::vector<const llvm::Function *> Callees;
  /// It neither returns nor throws.
  bool IsFatal = false;
  /// It ends the program or throws, as does each hook in view that it may call.
  bool GivesUp = false;
  /// About how many instructions it would have with its callees inlined. That
  /// has no bound if it recurses.
  std::uint64_t Size = std::numeric_limits<std::uint64_t>::max();

  /// It is a function of `umguard/*.h`.
  bool isOurs() const { return Name.Qualified.starts_with("umguard::"); }
  /// The description, applied to a call of this function.
  libraries::BoundCall bind(const llvm::CallBase &Call) const;
};

using FunctionTable = llvm::DenseMap<const llvm::Function *, FunctionInfo>;

/// Fills in the names and descriptions.
FunctionTable describeFunctions(const llvm::Module &Code,
                                const libraries::Catalog &Descriptions);

/// Null for an indirect call.
const llvm::Function *directCallee(const llvm::CallBase &Call);
/// Whether the first tier reads the instructions of `F`.
bool hasOwnBody(const llvm::Function &F, const FunctionInfo &Info);

} // namespace umguard

#endif
