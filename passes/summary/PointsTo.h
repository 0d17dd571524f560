// Which pointers may lead to managed memory, and which functions each call may
// reach. It ignores the order of instructions, and tells callers apart only
// for small functions.

#ifndef UMGUARD_PASSES_SUMMARY_POINTSTO_H
#define UMGUARD_PASSES_SUMMARY_POINTSTO_H

#include "passes/summary/FunctionTable.h"
#include "passes/summary/TargetFilter.h"
#include "passes/summary/ValueFlow.h"

#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace umguard {

class PointerGraph;

class PointsTo {
public:
  PointsTo(const llvm::Module &Code, const FunctionTable &Table);
  /// Solves it in `Graph`, for a caller that has more to ask. Each function is
  /// then read once, for all its calls.
  PointsTo(const llvm::Module &Code, const FunctionTable &Table,
           PointerGraph &Graph);

  bool mayBeManaged(const llvm::Value &Pointer) const {
    return (originsOf(Pointer) & Origins::Managed) != Origins::None;
  }
  /// Whether nothing but managed memory, or null, is ever assigned to it.
  bool mustBeManaged(const llvm::Value &Pointer) const {
    return originsOf(Pointer) == Origins::Managed;
  }
  /// For one that may be managed: whether code out of view may have made it.
  bool mayComeFromOutside(const llvm::Value &Pointer) const {
    return (originsOf(Pointer) & Origins::Unseen) != Origins::None;
  }
  /// Whether a pointer among the arguments of a kernel's stub, or in a struct
  /// among them, may be pageable.
  bool mayPassPageable(const llvm::CallBase &Launch) const {
    return PassPageable.contains(&Launch);
  }
  /// Whether this call of a helper cannot touch managed memory, though other
  /// calls of it may.
  bool staysApart(const llvm::CallBase &Call) const {
    return Apart.contains(&Call);
  }
  /// Whether it loads where a plain `std::string` keeps its characters.
  bool loadsCharacters(const llvm::Instruction &I) const {
    return CharacterLoads.contains(&I);
  }
  /// The targets of an indirect call, or the callbacks of a described one.
  llvm::ArrayRef<const llvm::Function *>
  targetsOf(const llvm::CallBase &Call) const;
  /// Whether an indirect call may also reach code that is out of view.
  bool mayCallUnseen(const llvm::CallBase &Call) const {
    return Open.contains(&Call);
  }
  const TargetFilter &filter() const { return Filter; }

private:
  class Solver;

  Origins originsOf(const llvm::Value &Pointer) const {
    return Known.lookup(&Pointer);
  }

  TargetFilter Filter;
  /// Only those that may be managed.
  llvm::DenseMap<const llvm::Value *, Origins> Known;
  llvm::DenseMap<const llvm::CallBase *,
                 llvm::SmallVector<const llvm::Function *, 2>>
      Targets;
  llvm::DenseSet<const llvm::CallBase *> Open;
  llvm::DenseSet<const llvm::CallBase *> PassPageable;
  llvm::DenseSet<const llvm::CallBase *> Apart;
  llvm::DenseSet<const llvm::Instruction *> CharacterLoads;
};

} // namespace umguard

#endif
