// Reads C++'s run-time type information, for `catch` and `dynamic_cast`.

#ifndef UMGUARD_PASSES_IR_TYPEINFO_H
#define UMGUARD_PASSES_IR_TYPEINFO_H

namespace llvm {
class Value;
} // namespace llvm

namespace umguard {

/// Whether the class with the type information `Type` is `Base` or derives from
/// it.
bool derivesFrom(const llvm::Value *Type, const llvm::Value *Base);

} // namespace umguard

#endif
