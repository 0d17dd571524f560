// Turns recursion into a loop that makes the same accesses.

#ifndef UMGUARD_PASSES_FOOTPRINT_RECURSION_H
#define UMGUARD_PASSES_FOOTPRINT_RECURSION_H

namespace llvm {
class Function;
} // namespace llvm

namespace umguard::footprint {

/// Each call of `F` within itself becomes a choice. Either control goes back to
/// the start with the call's arguments, or it goes on with some result that `F`
/// can return. So every level of the recursion is an iteration of some run,
/// though the function no longer computes what it did. Returns whether `F` has
/// changed.
bool replaceRecursion(llvm::Function &F);

} // namespace umguard::footprint

#endif
