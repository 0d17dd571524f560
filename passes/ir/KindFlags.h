// Proves that a member which says how a pointer was allocated stays true.

#ifndef UMGUARD_PASSES_IR_KINDFLAGS_H
#define UMGUARD_PASSES_IR_KINDFLAGS_H

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace umguard {

/// `One` and `Other` are two releases in one function, to which `Callers` lead,
/// innermost first. Returns whether they release a member of a class, another
/// member chooses between them, and the program keeps those two in step:
/// each new pointer is chosen by the flag or comes with it, and nothing sets
/// the flag alone.
bool isChosenByFaithfulFlag(const llvm::Instruction &One,
                            const llvm::Instruction &Other,
                            llvm::ArrayRef<const llvm::Instruction *> Callers);

} // namespace umguard

#endif
