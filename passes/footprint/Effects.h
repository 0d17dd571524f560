// The memory accesses that instructions make, inline PTX included.

#ifndef UMGUARD_PASSES_FOOTPRINT_EFFECTS_H
#define UMGUARD_PASSES_FOOTPRINT_EFFECTS_H

#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace llvm {
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace umguard::footprint {

struct Access {
  const llvm::Instruction *At = nullptr;
  /// A pointer, or for inline PTX possibly an integer.
  const llvm::Value *Address = nullptr;
  /// In bytes. Null if the access may lie anywhere around `Address`.
  const llvm::Value *Size = nullptr;
  bool Reads = false;
  bool Writes = false;
  /// It is volatile or atomic, so it can see another processor's writes.
  bool Synchronizes = false;
  /// What a write stores: these values, or the bytes at `CopiedFrom`.
  llvm::SmallVector<const llvm::Value *, 1> Stored = {};
  const llvm::Value *CopiedFrom = nullptr;
};

struct Effects {
  std::vector<Access> Accesses;
  /// False if some instruction may access memory in a way that is not listed.
  bool Complete = true;
  /// One of those calls a function that has no body.
  bool CallsUnseenCode = false;
};

Effects collectEffects(const llvm::Function &Kernel);

/// Whether `I` may end the thread without returning from the kernel.
bool mayExitThread(const llvm::Instruction &I);

/// Whether `I` is inline PTX with a branch, which may be a loop of its own.
bool branchesInPtx(const llvm::Instruction &I);
/// Whether `I` orders the thread's accesses with those of the CPU.
bool isSystemFence(const llvm::Instruction &I);

} // namespace umguard::footprint

#endif
