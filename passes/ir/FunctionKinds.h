// Whose code a function is: the user's, a system library's, or a kernel's stub.

#ifndef UMGUARD_PASSES_IR_FUNCTIONKINDS_H
#define UMGUARD_PASSES_IR_FUNCTIONKINDS_H

namespace llvm {
class CallBase;
class Function;
class Instruction;
class MDNode;
} // namespace llvm

namespace umguard {

/// Whether `F` comes from a system header, the CUDA toolkit or umguard itself.
bool isSystem(const llvm::Function &F);
/// Whether `F` is the host stub of a kernel.
bool isKernel(const llvm::Function &F);
/// Its file was not asked for, so it matters only as far as it is called.
bool isBorrowed(const llvm::Function &F);
/// Whether the user wrote `F`, so that a finding may sit on one of its lines.
bool isUserCode(const llvm::Function &F);

/// Names a class or a lambda that the user wrote. Null is none.
using OwnClass = const llvm::MDNode *;
/// The class, if `I` computes the address of one of its members.
OwnClass classAccessedBy(const llvm::Instruction &I);
/// The class of `this`, if `F` is a method that uses a member.
OwnClass classOfThis(const llvm::Function &F);

/// The function that the source names at a virtual call, or at a call through a
/// table such as `Ops->run(X)`. It is only a declaration, named like
/// `Ops::run`, for when the real target is not known. Null for any other call.
const llvm::Function *declaredCallee(const llvm::CallBase &Site);

} // namespace umguard

#endif
