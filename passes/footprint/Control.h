// What a kernel's accesses depend on, and what depends on them.

#ifndef UMGUARD_PASSES_FOOTPRINT_CONTROL_H
#define UMGUARD_PASSES_FOOTPRINT_CONTROL_H

#include "passes/footprint/Indexing.h"

namespace umguard::footprint {

/// Answers for the flags of `PointerUse` that have the same names.
class Control {
public:
  Control(const llvm::Function &Kernel, llvm::ArrayRef<Access> Accesses,
          Indexing &Index);

  bool isIndirect(const Access &A) const;
  bool polls(const Access &A) const;
  /// Whether the read is in a loop that only a store from outside can end, as
  /// in `while (!*go) __threadfence();`. It need not be volatile.
  bool awaitsChange(const Access &A,
                    llvm::ArrayRef<const Access *> Group) const;
  bool contends(const Access &A, llvm::ArrayRef<const Access *> Group) const;
  /// Whether some outcome of the tests on arguments avoids all of `Group`,
  /// though the pointer at `Path` is not null.
  bool isOptional(const AccessPath &Path,
                  llvm::ArrayRef<const Access *> Group) const;
  bool readsFirst(llvm::ArrayRef<const Access *> Group) const;

  /// Whether `V` is computed from data that the kernel reads.
  bool isLoaded(const llvm::Value *V) const { return Loaded.contains(V); }
  /// Whether no thread makes `B` before it first makes `A`.
  bool comesFirst(const Access &A, const Access &B) const;

private:
  using ValueSet = llvm::DenseSet<const llvm::Value *>;

  bool isSharedScalar(const Access &A) const;
  void findLoadedValues();
  void findUniformValues();
  bool walksRow(const Access &A) const;
  bool isSwitch(const llvm::Value *Test) const;
  bool canForce(Condition C, const AccessPath &Present,
                unsigned Depth = 0) const;
  bool isChosenByArguments(const Access &A) const;
  bool canAvoid(const llvm::BasicBlock &Block, const ValueSet &Doomed,
                const AccessPath &Present) const;
  bool endsOnSuccess(const llvm::Instruction &I, const llvm::Loop &L) const;
  void addDependents(const llvm::Instruction &I, const llvm::Loop &L,
                     llvm::SmallVectorImpl<const llvm::Value *> &Work) const;

  const llvm::Function &Kernel;
  llvm::ArrayRef<Access> Accesses;
  Indexing &Index;
  /// Computed from data that differs between threads or over time.
  ValueSet Loaded;
  /// Computed from the launch's arguments alone.
  ValueSet Uniform;
};

} // namespace umguard::footprint

#endif
